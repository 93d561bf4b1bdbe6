"""The model judge through the command and the page, against a loopback stand-in."""

import re

from evaluations.models import Job, Run
from tests.evaluating.stand_in import Fault, Grading
from tests.pages.helpers import finish_upload, text


def test_samples_show_the_spread_and_the_output_reads_back(cli, model, kelp, tmp_path):
    model.script += [Grading(6), Grading(9), Grading(7)]
    result = cli("evaluate", "session", kelp, "--judge", "model", "--samples", 3, "--out", tmp_path / "out")
    assert re.search(r"Overall +6\.0 +9\.0", result.out), result.out
    (run,) = cli("inspect", tmp_path / "out", "--json").json["runs"]
    assert (result.status, run["judge"], run["overall"], run["audit"]) == (0, "model:stand-in", 7.0, [])


def test_a_failure_is_no_score_and_no_file(cli, db, model, kelp, tmp_path):
    model.default = Fault(401)
    result = cli("evaluate", "session", kelp, "--judge", "model", "--out", tmp_path / "out", "--save", "--json")
    assert (result.status, result.json["runs"], "401" in result.json["problems"][0]["message"]) == (2, [], True)
    assert (Run.objects.count(), (tmp_path / "out").exists()) == (0, False)


def press(client, ingest, path):
    ingest(path)
    snapshot = Run.objects.filter(judge="rules").earliest("pk").snapshot
    assert "Run the model" in text(client.get(snapshot.artifact.get_absolute_url()))
    return client.post(f"/p/default/versions/{snapshot.pk}/by-model/", {"samples": 2}).url


def test_the_button_runs_a_job(client, ingest, model, repo):
    receipt = press(client, ingest, repo)
    assert model.requests == []
    assert finish_upload().status == "done"
    run = Run.objects.get(judge="model:stand-in")
    assert (run.subject, run.overall, run.band, "judge_prompt" in run.label_map) == ("skills/bare", 8.0, "PASS", True)
    assert "Runs created 1" in text(client.get(receipt))
    assert "Input tokens 1,800" in text(client.get(run.get_absolute_url()))


def test_a_failed_job_gives_its_reason(client, ingest, model, kelp):
    model.default = Fault(401)
    receipt = press(client, ingest, kelp)
    assert finish_upload().status == "failed"
    assert re.search("The judge failed, so there is no score.*401", text(client.get(receipt)))
    assert not Run.objects.filter(judge__startswith="model").exists()


def test_with_no_model_the_page_says_what_to_set(client, ingest, kelp):
    ingest(kelp)
    snapshot = Run.objects.get(judge="rules").snapshot
    page = text(client.post(f"/p/default/versions/{snapshot.pk}/by-model/", follow=True))
    assert ("EVALSITE_JUDGE_MODEL" in page, "Run the model" in page) == (True, False)
    assert not Job.objects.filter(kind="judge").exists()
