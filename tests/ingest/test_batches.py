"""Storing many at once gives what storing one at a time gives."""

import io

import pytest

from dashboards.models import Occurrence
from evalsite.config.storage import DurableStorage
from evaluations.ingest import pipeline
from evaluations.ingest.storage.runs import write
from evaluations.models import Project
from tests import samples
from tests.ingest.helpers import NARRATIVE, counts
from tests.loop.helpers import runs


def stored(name):
    project = Project.named(name)
    said = Occurrence.objects.filter(run__project=project).order_by("run__name", "wording__text")
    lines = project.uploads.get().lines.order_by("pk")
    return (
        [(r.name, r.overall, r.label_map, r.revision.originals.count()) for r in project.runs.order_by("pk")],
        list(said.values_list("run__name", "wording__text", "wording__topic__title")),
        list(lines.values_list("path", "outcome", "run__name")),
    )


def test_twins_narratives_and_problems_in_one_batch(ingest, tmp_path, monkeypatch):
    files = runs([7] * 6, bugs=lambda n: [f"Lost {n + 2} sources", "Stalled"])
    files |= {"003-copy.json": files["003.json"], "004-bad.json": files["004.json"][:300], "z/told.md": NARRATIVE}
    files |= {"a/reflection.json": samples.reflection(), "a/told.md": NARRATIVE}
    files |= {"qa.log": samples.sprint_verdict() + "\n" + samples.sprint_verdict(story="S-2")}
    samples.write(tmp_path, files)
    monkeypatch.setattr(pipeline, "_BATCH_SECONDS", 60)
    assert counts(ingest(tmp_path, "--project", "together", "--label", "model=m")) == (9, 0, 2)
    monkeypatch.setattr(pipeline, "_BATCH_ITEMS", 1)
    ingest(tmp_path, "--project", "apart", "--label", "model=m")
    assert stored("together") == stored("apart")


def test_one_report_that_cannot_be_stored_spoils_none_of_its_batch(ingest, project, monkeypatch):
    derive = write.derive
    monkeypatch.setattr(
        write, "derive", lambda run, found, joins: 1 / 0 if found[0].name == "day-2" else derive(run, found)
    )
    answer = ingest(runs([7] * 5))
    assert [problem["path"][-8:] for problem in answer["problems"]] == ["002.json"]
    assert sorted(project.runs.values_list("name", flat=True)) == ["day-0", "day-1", "day-3", "day-4"]


def test_a_batch_of_files_appears_at_its_end_or_not_at_all(tmp_path):
    storage = DurableStorage(tmp_path)
    with storage.batch() as save:
        save("a/1", io.BytesIO(b"one"))
        save("b/2", io.BytesIO(b"two"))
        assert not storage.exists("a/1")
    with pytest.raises(KeyError), storage.batch() as save:
        save("a/3", io.BytesIO(b"three"))
        raise KeyError
    assert sorted(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()) == [b"one", b"two"]


def test_one_more_upload_makes_no_more_work_for_sqlite_among_many_runs(ingest, tmp_path, sqlite_steps):
    def steps(name):
        files = {f"{name}/SKILL.md": samples.skill_md(name), "eval-report.md": samples.skill_report(name)}
        folder = samples.write(tmp_path / name, files | {"r.json": samples.reflection(name=name, bugs=["Stalled"])})
        samples.session(folder / f"{name}-session", key=name)
        with sqlite_steps() as ticks:
            assert ingest(folder)["created"] == 5
        return len(ticks)

    ingest(runs([7] * 20, bugs=["Stalled"]))
    small = steps("first")
    ingest(runs([7] * 600, 20, bugs=["Stalled"]))
    assert steps("second") < 1.2 * small
