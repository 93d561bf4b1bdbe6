import shutil

import pytest

from evaluations.models import Artifact
from evaluations.services import edits
from tests import samples
from tests.ingest.helpers import BETTER, NARRATIVE, column, counts, file, reported


@pytest.fixture
def kelp(tmp_path):
    return samples.session(tmp_path / "kelp")


def test_a_session_is_a_reported_run_with_its_metrics_and_one_by_the_rules(ingest, exported, kelp):
    assert counts(ingest(kelp, "--label", "commit=abc")) == (2, 0, 0)
    assert sorted(column(exported(), "judge")) == ["reported", "rules"]
    (run,) = exported("reported")
    assert (run["name"], run["overall"], run["band"], run["labels"]) == ("kelp", 7.2, "Good", {"commit": "abc"})
    assert run["metrics"]["sources_total"] == 3


def test_the_same_session_again_changes_nothing(ingest, exported, kelp, tmp_path):
    ingest(kelp)
    before = exported()
    archive = file(tmp_path, "copy.zip", samples.zipped(samples.files_of(kelp, "renamed/")))
    assert counts(ingest(archive, "--at", "2020-01-01")) == (0, 0, 2)
    assert exported() == before


def test_a_session_with_no_reflection_is_stored_with_only_the_rules_run(ingest, exported, tmp_path):
    answer = ingest(samples.session(tmp_path / "kelp", graded=False))
    assert (counts(answer), counts(answer["sessions"]), answer["problems"]) == ((1, 0, 0), (1, 0, 0), [])
    assert column(exported(), "judge") == ["rules"]
    assert Artifact.objects.get().snapshot.metrics["sources_total"] == 3


def test_a_session_that_is_graded_later_stays_one_session(ingest, tmp_path):
    ingest(samples.session(tmp_path / "kelp", graded=False))
    answer = ingest(samples.session(tmp_path / "kelp"))
    assert (counts(answer), counts(answer["sessions"])) == ((1, 0, 1), (0, 0, 1))


def test_a_changed_reflection_is_a_revision_and_the_old_one_is_kept(ingest, kelp):
    ingest(kelp)
    file(kelp, "reflection.json", samples.reflection(BETTER))
    assert counts(ingest(kelp)) == (0, 1, 1)
    run = reported().get()
    assert (run.overall, [r.report.value("coverage") for r in run.revisions.order_by("pk")]) == (9, [6, 9])


def test_an_old_reflection_sent_again_does_not_come_back(ingest, kelp, tmp_path):
    ingest(kelp)
    ingest(samples.session(tmp_path / "new" / "kelp", graded=samples.reflection(BETTER)))
    assert (counts(ingest(kelp)), reported().get().overall) == ((0, 0, 2), 9)


def test_changed_files_with_the_same_reflection_are_a_revision(ingest, exported, kelp):
    ingest(kelp)
    assert counts(ingest(samples.session(kelp, sources=5))) == (0, 2, 0)
    assert [run["metrics"]["sources_total"] for run in exported()] == [5, 5]


def test_a_topic_run_again_in_one_directory_is_a_new_run(ingest, kelp):
    ingest(kelp)
    assert counts(ingest(samples.session(kelp, key="s-2", at="2026-02-02T10:00:00Z"))) == (2, 0, 0)


def test_without_a_database_a_changed_reflection_is_a_new_run(ingest, kelp):
    (kelp / "state.db").unlink()
    ingest(kelp)
    file(kelp, "reflection.json", samples.reflection(BETTER))
    assert (counts(ingest(kelp)), counts(ingest(kelp))) == ((1, 0, 1), (0, 0, 2))


def test_a_lone_reflection_gains_its_session(ingest, exported, kelp):
    ingest(kelp / "reflection.json")
    assert counts(ingest(kelp)) == (1, 1, 0)
    (run,) = exported("reported")
    assert (run["occurred_at"], run["metrics"]["sources_total"]) == ("2026-02-01T10:00:00Z", 3)


def test_a_reflection_sent_alone_after_its_session_adds_nothing(ingest, kelp):
    ingest(kelp)
    assert counts(ingest(kelp / "reflection.json")) == (0, 0, 1)


def test_a_revised_reflection_that_came_alone_joins_its_sessions_run(ingest, project, kelp):
    ingest(kelp)
    ingest(file(kelp, "reflection.json", samples.reflection(BETTER)), "--label", "grader=b")
    edits.set_excluded(project, project.runs.filter(overall=9), True)
    assert counts(ingest(kelp)) == (0, 1, 1)
    run = reported().get()
    assert (run.overall, run.label_map, run.excluded, run.measured["sources_total"]) == (9, {"grader": "b"}, True, 3)


@pytest.mark.parametrize("in_session", [True, False])
def test_a_narrative_beside_its_json_is_no_second_run(ingest, kelp, in_session):
    files = samples.files_of(kelp) if in_session else {"reflection.json": samples.reflection()}
    assert counts(ingest(files | {"reflection.md": NARRATIVE})) == (2 if in_session else 1, 0, 0)
    assert reported().get().revision.originals.get(role="narrative").path == "reflection.md"


@pytest.mark.parametrize("first", ["reflection.md", "reflection.json"])
def test_a_narrative_and_its_json_join_whichever_came_first(ingest, first):
    both = {"reflection.md": NARRATIVE, "reflection.json": samples.reflection()}
    assert [counts(ingest(files)) for files in ({first: both[first]}, both, both)] == [(1, 0, 0), (0, 1, 0), (0, 0, 1)]


def test_a_grown_log_adds_only_what_is_new(ingest, exported):
    log = "starting\n" + samples.sprint_verdict("REJECTED")
    ingest({"run.log": log})
    assert counts(ingest({"run.log": f"{log}again\n{samples.sprint_verdict()}"})) == (1, 0, 1)
    assert column(exported(), "band") == ["REJECTED", "APPROVED"]


def test_the_same_verdict_twice_in_a_log_is_two_runs(ingest):
    log = {"run.log": samples.sprint_verdict("REJECTED") * 2}
    assert (counts(ingest(log)), counts(ingest(log))) == ((2, 0, 0), (0, 0, 2))


def test_a_report_saved_another_way_is_the_same_and_is_not_kept_twice(ingest, stored_files):
    text = samples.critic_report()
    ingest({"review.md": text})
    assert counts(ingest({"copy.txt": text.replace("\n", "\r\n").encode("utf-16")})) == (0, 0, 1)
    assert stored_files() == [text.encode()]


def test_projects_do_not_share_runs(ingest, kelp):
    ingest(kelp)
    assert counts(ingest(kelp, "--project", "other")) == (2, 0, 0)


def test_a_corrupt_database_does_not_lose_the_reflection(ingest, exported, kelp):
    file(kelp, "state.db", b"Not a database. " * 100)
    answer = ingest(kelp)
    assert (counts(answer), column(answer["problems"], "path")) == ((2, 0, 0), [str(kelp / "state.db")])
    assert column(exported("reported"), "overall") == [7.2]


@pytest.mark.parametrize("order", [("corrupt", "whole"), ("whole", "corrupt")])
def test_a_corrupt_and_a_whole_copy_are_one_session(ingest, kelp, tmp_path, order):
    copies = {"whole": kelp, "corrupt": shutil.copytree(kelp, tmp_path / "copy" / "kelp")}
    file(copies["corrupt"], "state.db", b"Not a database. " * 100)
    assert [counts(ingest(copies[which])) for which in order * 2] == [(2, 0, 0), (0, 2, 0), (0, 0, 2), (0, 0, 2)]
    file(kelp, "reflection.json", samples.reflection(BETTER))
    assert (counts(ingest(kelp)), Artifact.objects.count()) == ((0, 1, 1), 1)


def test_of_sources_and_bulky_files_only_names_and_sizes_are_kept(ingest, kelp):
    file(kelp, "figure.pdf", b"%PDF")
    ingest(kelp)
    snapshot = Artifact.objects.get().snapshot
    assert {o.path for o in snapshot.originals.all()} == {"journal.md", "notes/src-1.md", "report.md", "state.db"}
    assert (snapshot.manifest["figure.pdf"], snapshot.manifest["sources/src-1.md"]) == (4, 5)


def test_the_directory_is_left_as_it_was(ingest, kelp):
    before = samples.files_of(kelp)
    ingest(kelp)
    assert samples.files_of(kelp) == before


def test_only_new_reports_are_announced(ingest, kelp, heard):
    ingest(kelp)
    ingest(kelp)
    ingest(samples.session(kelp, graded=samples.reflection(BETTER)))
    assert heard == ["kelp", "kelp", "changed", "changed", "kelp", "changed"]
