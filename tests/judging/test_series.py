"""Things that share only a placeholder or a subject are not one series."""

from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dashboards.demo import trial
from dashboards.services import grading
from evaluations.core.report import Score
from evaluations.models import ReceiptLine, Run, Snapshot, Upload
from evaluations.services import edits, evaluate, judging
from tests import samples
from tests.pages.helpers import finish_upload

WRONG = "Item,Cost\nGreen tea,2\nPlum jam,3\nRye bread,4\nSalted butter,5\nTotal,15\n"
MENDED = WRONG.replace("15", "14")
OTHER = "Town,People\nAsh,10\nElm,20\nTotal,30\n"


@pytest.fixture
def paste(client):
    return lambda text: client.post("/p/default/evaluate/", {"text": text}, follow=True)


def series():
    return len(set(Run.objects.values_list("subject", flat=True)))


def test_unrelated_pastes_are_two_series_and_the_same_paste_is_one_run(paste):
    for text in (WRONG, OTHER, WRONG):
        page = paste(text)
    assert (Run.objects.count(), series(), Run.objects.exclude(previous_overall=None).count()) == (2, 2, 0)
    assert "Join them" not in page.text


def test_a_paste_like_an_earlier_one_asks(paste):
    paste(WRONG)
    assert "Join them" in paste(MENDED).text
    edits.answer(ReceiptLine.objects.get(outcome="question"), same=True)
    paste(MENDED)
    assert (Run.objects.count(), series()) == (2, 1)


def test_pasted_reports_are_two_series(client):
    for scores in ((9, 8, 8, 9, 8, 8), (5, 8, 8, 9, 8, 8)):
        client.post("/p/default/uploads/", {"text": samples.result_report(scores)})
        finish_upload()
    assert series() == 2


def test_loose_analyses_are_two_series(client):
    for text in ("# Rain\n\nThe mean is 3 mm a day.\n", "# Churn\n\nOne customer in nine leaves.\n"):
        sent = {"file": SimpleUploadedFile("results.md", text.encode())}
        client.post("/p/default/evaluate/?protocol=result", sent)
        finish_upload()
    assert series() == 2


def test_stories_that_share_a_subject_count_their_own_iterations(project, client):
    failed = trial._tried(is_mended=False)
    for story in ("US1", "US1", "US2"):
        upload = Upload.objects.create(project=project, subject="notes app")
        evaluate.store(upload, replace(failed, evidence=replace(failed.evidence, name=story)), "rules")
    told = [(run.name, run.subject, run.report.details["iteration"]) for run in Run.objects.order_by("pk")]
    assert told == [("US1", "notes app", 1), ("US1", "notes app", 2), ("US2", "notes app", 1)]
    assert project.artifacts.count() == 2


def test_files_of_one_name_in_one_command_are_two_things(cli, project, tmp_path):
    samples.write(tmp_path, {"a/costs.csv": WRONG, "b/costs.csv": OTHER})
    cli("evaluate", "output", tmp_path / "a/costs.csv", tmp_path / "b/costs.csv", "--save")
    assert (series(), len(cli("gate", "--json").json["runs"])) == (2, 2)


def test_a_file_that_shares_only_its_name_asks_and_parting_forgets_what_was_mended(cli, project, tmp_path):
    for text in (WRONG, OTHER):
        answer = cli("evaluate", "output", samples.write(tmp_path, {"t.csv": text}) / "t.csv", "--save", "--json").json
    assert "share little but their name" in answer["notes"][0]["message"]
    edits.answer(ReceiptLine.objects.get(outcome="question"), same=False)
    last = Run.objects.latest("pk")
    assert (series(), last.previous, last.report.details.get("improved")) == (2, None, None)
    for text, subject in ((OTHER + "\n\n", "t.csv (2)"), (MENDED, "t.csv")):
        answer = cli("evaluate", "output", samples.write(tmp_path, {"t.csv": text}) / "t.csv", "--save", "--json").json
        [run] = answer["runs"]
        assert (run["subject"], "mended" in run["details"]["improved"], answer["notes"]) == (
            subject,
            text == MENDED,
            [],
        )


def test_two_peoples_hand_grades_both_count_by_name(ingest, project, cli, tmp_path):
    ingest(samples.session(tmp_path / "kelp", graded=False))
    snapshot = Snapshot.objects.get()
    evidence = judging.evidence_on(snapshot)
    for person, score in (("ann", 4), ("bob", 8), ("ann", 8)):
        scores = {key: Score(float(score), "Read it.") for key in evidence.checks}
        grading.save_by_hand(snapshot, evidence, scores, person, None)
    assert [(run.judged_by, run.revisions.count()) for run in Run.objects.filter(judge="manual").order_by("pk")] == [
        ("manual: ann", 2),
        ("manual: bob", 1),
    ]
    assert ("manual: ann", "manual: bob") in [pair.judges for _, pair in grading.agreement(project)]
    export = samples.write(tmp_path, {"runs.json": cli("export", "--format", "json").out}) / "runs.json"
    assert ingest(export, "--project", "other")["created"] == 3
