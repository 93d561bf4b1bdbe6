"""What was sent again is neither doubled nor dropped in silence."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from evaluations.models import Artifact, ReceiptLine, Run, Upload
from evaluations.readers.fields.dates import is_date_only, parse_typed_date
from evaluations.services import edits
from tests import samples
from tests.ingest.helpers import BETTER, column, counts, file, reported

REPORT = {"a.json": samples.reflection()}
REJECTED, APPROVED = samples.sprint_verdict("REJECTED"), samples.sprint_verdict()
MARCH = datetime(2026, 3, 1, 12, tzinfo=UTC)


def undo(index):
    edits.undo(Upload.objects.order_by("pk")[index])


def notes(answer):
    return " ".join(column(answer["notes"], "message"))


@pytest.mark.parametrize(
    ("wrong", "mended", "expected"),
    [
        ("03/04/2026", "2026-04-03", (0, 1, 0)),
        ("03/04/2026", "2026-03-04", (0, 1, 0)),
        ("2199-04-03", "2026-04-03", (0, 1, 0)),
        ("last week", "2026-04-03", (0, 1, 0)),
        ("03/04/2026", "13/04/2026", (1, 0, 0)),
    ],
)
def test_a_report_whose_date_was_mended_is_the_same_run(ingest, wrong, mended, expected):
    ingest({"a.md": samples.skill_report(date=wrong)})
    assert counts(ingest({"b.md": samples.skill_report(date=mended)})) == expected
    assert Run.objects.latest("pk").time_source == "report"
    assert counts(ingest({"c.md": samples.skill_report(date="2026-04-04")})) == (1, 0, 0)


@pytest.fixture
def copies(tmp_path, settings):
    whole = samples.session(tmp_path / "kelp", graded=False)
    broken = shutil.copytree(whole, tmp_path / "first" / "kelp")
    file(broken, "state.db", b"Not a database. " * 100)
    return broken, whole


@pytest.mark.parametrize("step", [1, -1])
def test_a_session_with_no_reflection_whose_database_was_mended_is_the_same(ingest, copies, step):
    assert [counts(ingest(copy)) for copy in copies[::step] * 2] == [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 1)]
    assert Artifact.objects.count() == 1


def test_where_its_files_changed_too_the_receipt_asks(ingest, copies):
    broken, whole = copies
    ingest(broken)
    file(whole, "notes/src-2.md", "More notes.")
    assert "Is this the same session" in notes(ingest(whole))
    edits.answer(ReceiptLine.objects.get(outcome="question"), same=True)
    assert (Artifact.objects.count(), Run.objects.get().measured["sources_total"]) == (1, 3)
    assert counts(ingest(whole)) == (0, 0, 1)


@pytest.mark.parametrize("option", ["--at=2026-03-0{}", "--label=version=v{}", "--label=commit=c{}"])
def test_a_verdict_sent_again_with_another_time_or_version_is_another_trial(ingest, cli, exported, tmp_path, option):
    for _ in range(2):
        for day, log in enumerate((REJECTED, APPROVED, REJECTED), 1):
            ingest({"qa.log": log}, option.format(day))
    assert column(exported(), "band") == ["REJECTED", "APPROVED", "REJECTED"]
    export = file(tmp_path, "runs.json", json.dumps(exported()))
    assert (counts(ingest(export, "--project", "other")), counts(ingest(export))) == ((3, 0, 0), (0, 0, 3))


def test_a_log_that_has_grown_adds_only_what_is_new_whatever_its_time(ingest):
    ingest({"qa.log": REJECTED}, "--at", "2026-03-01")
    assert counts(ingest({"qa.log": REJECTED + APPROVED}, "--at", "2026-03-02")) == (1, 0, 1)


def test_labels_are_added_where_the_key_is_lacking_and_the_receipt_says_which_were_not(ingest):
    ingest(REPORT, "--label", "commit=a")
    answer = ingest(REPORT, "--label=commit=b", "--label=model=m", "--subject=s", "--at=2026-01-01")
    assert (counts(answer), Run.objects.get().label_map) == ((0, 0, 1), {"commit": "a", "model": "m"})
    assert [message.partition(" to 1 stored run (kelp)")[0] for message in column(answer["notes"], "message")] == [
        "The label “model=m” was added",
        "The label “commit=b” was not applied",
        "The subject “s” was not applied",
        "The time that was given was not applied",
    ]
    undo(1)
    assert Run.objects.get().label_map == {"commit": "a"}


def test_an_automatic_label_goes_only_on_new_runs(ingest, upload, tmp_path):
    ingest(samples.write(tmp_path / "in", REPORT))
    ingest(samples.session(tmp_path / "kelp", graded=samples.reflection([5] * 6)))
    revised = samples.files_of(samples.session(tmp_path / "kelp", graded=samples.reflection(BETTER)), "kelp/")
    sent = upload(
        REPORT | revised | {"b.md": samples.skill_report()}, labels={"commit": "c"}, automatic_labels=["commit"]
    )
    assert (counts(sent.counts()["run"]), sent.notes()) == ((1, 1, 2), [])
    assert [run.rubric for run in Run.objects.filter(labels__key="commit")] == ["skill"]


def test_undo_keeps_what_a_later_upload_also_sent_as_that_upload_described_it(ingest, tmp_path, settings, committing):
    samples.session(tmp_path / "kelp")
    samples.write(tmp_path, {"b.md": samples.skill_report("other"), "skills/tidy/SKILL.md": samples.skill_md()})
    ingest(tmp_path, "--label=commit=wrong", "--label=oops=1", "--at=2020-01-01", "--subject=wrong")
    ingest(tmp_path, "--label=commit=right")
    with committing():
        undo(0)
    assert [run.label_map["commit"] for run in Run.objects.all()] == ["right"] * 4
    assert not Run.objects.filter(labels__key="oops") and not Run.objects.filter(subject="wrong")
    assert not Run.objects.filter(time_source="given") and counts(ingest(tmp_path)) == (0, 0, 4)
    undo(1)
    undo(2)
    assert (Run.objects.count(), Artifact.objects.count()) == (0, 0)


def test_undo_keeps_only_the_report_where_only_that_was_sent_again(ingest, tmp_path):
    ingest(samples.session(tmp_path / "kelp"))
    ingest(tmp_path / "kelp" / "reflection.json")
    undo(0)
    assert (Run.objects.get().artifact, Artifact.objects.count()) == (None, 0)


def test_correcting_a_sessions_time_moves_all_of_its_runs_and_those_to_come(ingest, tmp_path, settings, client):
    ingest(samples.session(tmp_path / "kelp", graded=False))
    edits.set_time(Run.objects.get(), MARCH)
    ingest(samples.session(tmp_path / "kelp"))
    assert [run.occurred_at for run in Run.objects.all()] == [MARCH] * 2
    assert "set by an editor" in client.get(Artifact.objects.get().get_absolute_url()).text
    edits.set_time(Run.objects.latest("pk"), None)
    assert [run.time_source for run in Run.objects.all()] == ["database"] * 2


def test_a_name_and_a_subject_can_be_edited_and_outlast_revisions(ingest, tmp_path, client):
    ingest(samples.session(tmp_path / "kelp"))
    address = f"{reported().get().get_absolute_url()}edit/"
    client.post(address, {"name": "Kelp, again", "initial-name": "kelp", "subject": "nightly"})
    ingest(samples.session(tmp_path / "kelp", graded=samples.reflection(BETTER)))
    assert reported().values_list("name", "subject").get() == ("Kelp, again", "nightly")
    client.post(
        address, {"name": "", "initial-name": "Kelp, again", "subject": "nightly", "initial-subject": "nightly"}
    )
    assert reported().values_list("name", "subject").get() == ("kelp", "nightly")


class Instances:
    """The default project stands for one instance, and `source` for another."""

    def __init__(self, ingest, cli, folder):
        self._ingest, self._cli, self._folder = ingest, cli, folder
        ingest(REPORT, "--project=source", "--label=model=a", "--label=arm=x")
        self.source = Run.objects.get()

    def export(self):
        text = self._cli("export", "--project", "source", "--format", "json").out
        return file(self._folder, f"{len(list(self._folder.iterdir()))}.json", text)

    def edit(self, run, labels, at=None, excluded=None):
        this = Run.objects.filter(pk=run.pk)
        edits.relabel(run.project, this, labels)
        if at:
            edits.set_time(run, at)
        if excluded is not None:
            edits.set_excluded(run.project, this, excluded)

    @property
    def here(self):
        return Run.objects.get(project__slug="default")

    def marks(self):
        return self.here.label_map, self.here.occurred_at, self.here.excluded


@pytest.fixture
def two(ingest, cli, tmp_path):
    return Instances(ingest, cli, tmp_path)


def test_a_later_exports_corrections_apply_and_an_older_export_does_not_undo_them(two, ingest):
    ingest(first := two.export())
    before = two.marks()
    two.edit(two.source, {"model": "b", "arm": "", "seed": "1"}, MARCH, True)
    edits.rename(two.source, name="Renamed")
    assert [counts(ingest(two.export())) for _ in range(2)] == [(0, 1, 0), (0, 0, 1)]
    assert counts(ingest(first)) == (0, 0, 1)
    assert (two.marks(), two.here.name) == (({"model": "b", "seed": "1"}, MARCH, True), "Renamed")
    two.edit(two.source, {"model": "a", "arm": "x", "seed": ""}, excluded=False)
    edits.set_time(two.source, None)
    ingest(two.export())
    assert two.marks() == before


def test_what_was_edited_here_too_stays_and_the_receipt_says_so(two, ingest):
    ingest(two.export())
    two.edit(two.here, {"model": "mine"}, MARCH)
    two.edit(two.source, {"model": "theirs", "arm": "y"}, datetime(2026, 4, 1, tzinfo=UTC))
    said = notes(ingest(two.export()))
    assert two.marks() == ({"model": "mine", "arm": "y"}, MARCH, False)
    assert "export's label model was not applied" in said and "export's time was not applied" in said


def test_an_exports_corrections_can_be_undone(two, ingest):
    ingest(two.export())
    before = two.marks()
    two.edit(two.source, {"model": "b"}, MARCH, True)
    ingest(two.export())
    edits.undo(Upload.objects.latest("pk"))
    assert two.marks() == before


def test_a_projects_own_old_export_undoes_none_of_its_edits(two, ingest):
    old = two.export()
    two.edit(two.source, {"model": "", "arm": "y"}, MARCH)
    assert counts(ingest(old, "--project=source")) == (0, 0, 1)
    assert Run.objects.get().label_map == {"arm": "y"} and Run.objects.get().occurred_at == MARCH


def test_a_correction_comes_back_to_the_instance_that_the_run_was_uploaded_to(two, ingest, cli):
    ingest(two.export())
    two.edit(two.here, {"model": "b"})
    ingest({"back.json": cli("export", "--format", "json").out}, "--project=source")
    assert Run.objects.get(pk=two.source.pk).label_map == {"arm": "x", "model": "b"}


def test_a_time_corrected_to_midnight_stays_a_time_and_no_bare_date(two, ingest):
    ingest(two.export())
    midnight = parse_typed_date("2026-03-01 16:00-08:00")
    two.edit(two.source, {}, midnight)
    ingest(two.export())
    assert (two.here.occurred_at, is_date_only(midnight)) == (midnight, False)
