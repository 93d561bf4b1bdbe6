from datetime import UTC, datetime

import pytest

from evaluations.models import Artifact, Run, Upload
from evaluations.services import edits
from tests import samples
from tests.ingest.helpers import BETTER, column, counts, file, reported

TIDY = {"skills/tidy/SKILL.md": samples.skill_md()}
REPORT = {"eval-report.md": samples.skill_report()}


@pytest.fixture
def undo(committing):
    """Undoes the project's first upload for 0, its second for 1, and so on."""

    def run(index):
        with committing():
            edits.undo(Upload.objects.order_by("pk")[index])

    return run


@pytest.fixture
def revise(ingest, tmp_path):
    """Stores one session with this score for every criterion."""
    return lambda score, *options: ingest(
        samples.session(tmp_path / "kelp", graded=samples.reflection([score] * 6)), *options
    )


def test_undo_removes_all_that_was_created(ingest, undo, stored_files, tmp_path):
    samples.session(tmp_path / "kelp")
    ingest(samples.write(tmp_path, TIDY | REPORT))
    undo(0)
    assert (Run.objects.count(), Artifact.objects.count(), stored_files()) == (0, 0, [])
    assert counts(ingest(tmp_path)) == (4, 0, 0)


def test_undo_puts_back_what_was_updated(ingest, undo, exported, stored_files, tmp_path, heard):
    ingest(samples.session(tmp_path / "kelp"), "--label", "commit=a")
    before = exported(), stored_files()
    changed = samples.session(tmp_path / "kelp", sources=5, graded=samples.reflection(BETTER))
    ingest(changed, "--label", "commit=b", "--label", "model=m", "--at", "2026-09-09", "--subject", "s")
    heard.clear()
    undo(1)
    assert (exported(), stored_files()) == before
    assert heard == ["kelp", "kelp", "changed"]


def test_undoing_an_upload_that_changed_nothing_changes_nothing(revise, undo):
    revise(5)
    revise(5)
    undo(1)
    assert reported().get().overall == 5


def test_undoing_the_first_upload_keeps_a_later_revision_and_its_session(revise, undo):
    revise(5, "--label", "commit=a", "--label", "model=m")
    revise(6, "--label", "model=m")
    undo(0)
    run = reported().get()
    assert (run.overall, run.label_map, run.measured["sources_total"]) == (6, {"model": "m"}, 3)


def test_an_undone_label_does_not_come_back(revise, undo):
    for score, commit in enumerate("abc", 5):
        revise(score, "--label", f"commit={commit}")
    undo(1)
    undo(2)
    assert reported().get().label_map == {"commit": "a"}


def test_undo_keeps_a_label_that_a_person_changed(revise, undo, project):
    revise(5, "--label", "commit=a")
    revise(6, "--label", "commit=b")
    edits.relabel(project, project.runs.all(), {"commit": "mine"})
    undo(1)
    assert reported().get().label_map == {"commit": "mine"}


def test_undoing_a_session_leaves_its_lone_reflection(ingest, undo, exported, tmp_path):
    session = samples.session(tmp_path / "kelp")
    ingest(session / "reflection.json")
    before = exported()
    ingest(session)
    undo(1)
    assert (exported(), Artifact.objects.count()) == (before, 0)


def test_undoing_a_skill_unlinks_its_report(ingest, undo):
    ingest(REPORT)
    ingest(TIDY)
    undo(1)
    assert (reported().get().subject, Artifact.objects.count()) == ("tidy", 0)


def test_undoing_a_skills_version_goes_back_to_the_one_before(ingest, undo):
    ingest(TIDY)
    first = Artifact.objects.get().snapshot
    ingest({"skills/tidy/SKILL.md": samples.skill_md(body="Shorter.")})
    ingest(REPORT)
    undo(1)
    assert (Artifact.objects.get().snapshot, reported().get().snapshot) == (first, first)


def test_deleting_a_run_removes_its_session_and_originals(revise, project, committing, stored_files):
    revise(5)
    revise(6)
    with committing():
        edits.delete_runs(project, project.runs.all())
    assert (Artifact.objects.count(), stored_files()) == (0, [])


def test_a_file_stays_while_another_run_needs_it(ingest, project, committing, stored_files):
    log = samples.sprint_verdict("REJECTED") + samples.sprint_verdict()
    ingest({"run.log": log})
    with committing():
        edits.delete_runs(project, project.runs.filter(band="REJECTED"))
    assert stored_files() == [log.encode()]


def test_deleting_a_skill_takes_its_runs_and_originals(ingest, committing, stored_files):
    ingest(TIDY | REPORT)
    with committing():
        edits.delete_artifact(Artifact.objects.get())
    assert (Run.objects.count(), stored_files()) == (0, [])


def test_deleting_a_project_leaves_only_the_others_files(ingest, stage, project, committing, stored_files, settings):
    ingest(TIDY | REPORT)
    ingest(REPORT, "--project", "other")
    stage(TIDY)
    file(settings.MEDIA_ROOT, f"originals/{project.pk}/ab/abcd", "Left by an interrupted ingest.")
    with committing():
        edits.delete_project(project)
    assert stored_files() == [REPORT["eval-report.md"].encode()]


def test_an_edited_time_outlasts_revisions_until_it_is_cleared(revise, exported):
    revise(5)
    edits.set_time(reported().get(), datetime(2025, 1, 1, tzinfo=UTC))
    revise(6, "--at", "2026-09-09")
    assert column(exported(), "occurred_at") == ["2025-01-01T00:00:00Z"] * 2
    edits.set_time(reported().get(), None)
    assert column(exported("reported"), "occurred_at") == ["2026-09-09T00:00:00Z"]
    assert column(exported("rules"), "occurred_at") == ["2026-02-01T10:00:00Z"]  # That upload left it unchanged.


def test_every_edit_is_announced(revise, project, heard):
    revise(5)
    heard.clear()
    edits.relabel(project, project.runs.all(), {"commit": "a"})
    edits.set_excluded(project, project.runs.all(), True)
    edits.set_time(reported().get(), datetime(2025, 1, 1, tzinfo=UTC))
    edits.delete_runs(project, project.runs.all())
    assert heard == ["changed", "changed", "kelp", "kelp", "changed", "changed"]
