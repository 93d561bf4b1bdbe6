from datetime import UTC, datetime

import pytest
from django.core.files.storage import default_storage

from evaluations.models import Original, Snapshot
from evaluations.services import edits
from tests import samples
from tests.ingest.helpers import NARRATIVE, column, counts, file, reported


@pytest.fixture
def kelp(ingest, tmp_path):
    session = samples.session(tmp_path / "kelp")
    ingest(session)
    return session


def test_nothing_changes_when_nothing_changed(ingest, cli, exported, tmp_path, heard):
    file(samples.session(tmp_path / "renamed", graded=samples.reflection()), "reflection.md", NARRATIVE)
    files = {
        "skills/tidy/SKILL.md": samples.skill_md(),
        "skills/tidy/eval-report.md": samples.skill_report(),
        "result.json": samples.result_report(),
        "review.md": samples.critic_report() + samples.re_evaluation(),
        "run.log": samples.sprint_verdict() * 2,
    }
    ingest(samples.write(tmp_path, files))
    before = exported(), list(Snapshot.objects.order_by("pk").values())
    heard.clear()
    assert cli("reread", "--json").json == {"updated": 0, "unchanged": 9, "problems": []}
    assert (exported(), list(Snapshot.objects.order_by("pk").values())) == before
    assert heard == ["changed"]
    assert counts(ingest(tmp_path)) == (0, 0, 9)


def test_a_misread_run_is_mended_and_peoples_edits_are_kept(kelp, cli, project, exported, heard):
    edits.relabel(project, project.runs.all(), {"commit": "mine"})
    edits.set_excluded(project, project.runs.all(), True)
    edits.set_time(reported().get(), datetime(2025, 1, 1, tzinfo=UTC))
    before, revision = exported(), reported().get().revision
    revision.content["scores"]["coverage"]["value"] = 1
    revision.digest = "of a worse reader"
    revision.save()
    Snapshot.objects.update(metrics={"sources_total": 99})
    heard.clear()
    assert cli("reread", "--json").json["updated"] == 1
    assert (exported(), heard) == (before, ["kelp", "changed"])


@pytest.mark.parametrize("path", ["reflection.json", "state.db"])
def test_a_missing_original_is_a_problem_and_the_run_stays(kelp, cli, exported, path):
    before = exported()
    default_storage.delete(Original.objects.exclude(revision__run__judge="rules").get(path=path).storage_name)
    outcome = cli("reread", "--json")
    assert (outcome.status, column(outcome.json["problems"], "path"), exported()) == (2, ["kelp"], before)


def test_a_database_that_no_longer_opens_keeps_its_metrics(kelp, cli, exported, settings):
    file(settings.MEDIA_ROOT, Original.objects.get(path="state.db").storage_name, b"Damaged. " * 100)
    assert cli("reread").status == 2
    assert exported()[0]["metrics"]["sources_total"] == 3


def test_all_takes_every_project(kelp, ingest, cli):
    ingest(kelp, "--project", "other")
    assert [cli("reread", "--json", *more).json["unchanged"] for more in ([], ["--all"])] == [2, 4]
