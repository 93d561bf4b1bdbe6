"""A kept frame that follows the edits equals one that is read afresh."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import pytest
from django.db import connection
from pandas.testing import assert_frame_equal

from dashboards.queries import frames
from dashboards.queries.filters import Series
from evaluations.core.errors import Refusal
from evaluations.models import Label, Run
from tests import samples
from tests.loop.helpers import day, runs
from tests.loop.test_derived import Team


def kept_frame(project, **options):
    return frames.run_frame(Series(project, project.rubric("reflect"), "reported"), **options)


def assert_current(project, **options):
    kept = kept_frame(project, **options)
    frames.forget_frames()
    assert_frame_equal(kept, kept_frame(project, **options), check_dtype=False)


@pytest.mark.parametrize("seed", range(3))
def test_after_any_changes(project, ingest, tmp_path, seed):
    ingest(runs([4] * 6 + [8] * 6))
    team = Team(project, ingest, tmp_path, seed)

    def label():
        for run in team.some_runs():
            run.labels.update_or_create(key="commit", defaults={"value": f"c{team.chance.randrange(3)}"})

    def unlabel():
        Label.objects.filter(run__in=team.some_runs()).delete()

    actions = [team.upload, team.revise_a_session, team.exclude, team.change_a_time, label, label, unlabel] * 2
    actions += [team.delete, team.undo_an_upload]
    team.chance.shuffle(actions)
    kept_frame(project, metrics=["sources_total"])
    for action in actions:
        with suppress(Refusal):
            action()
        assert_current(project, metrics=["sources_total"])


def test_an_edit_reads_only_its_own_run_and_keeps_ties_in_order(project, ingest, monkeypatch):
    ingest(runs([7] * 5))
    Run.objects.update(occurred_at=day(1))
    ids, read, sizes = kept_frame(project)["id"].tolist(), frames._read, []
    monkeypatch.setattr(frames, "_read", lambda runs, *rest: sizes.append(runs.count()) or read(runs, *rest))
    run = Run.objects.get(pk=ids[1])
    run.name = "renamed"
    run.save(update_fields=["name"])
    frame = kept_frame(project)
    assert (frame["id"].tolist(), frame["name"][1], sizes) == (ids, "renamed", [1])


def test_an_edit_in_another_series_leaves_the_very_same_frame(project, ingest):
    ingest(runs([7] * 3) | {"eval-report.md": samples.skill_report()})
    frame = kept_frame(project)
    Run.objects.filter(rubric="skill").update(excluded=True)
    assert kept_frame(project) is frame


def test_a_label_that_is_moved_shows_on_its_new_run(project, ingest):
    ingest(runs([7] * 3))
    first, _, last = Run.objects.order_by("occurred_at")
    first.labels.create(key="commit", value="abc")
    assert kept_frame(project)["label:commit"].tolist() == ["abc", "", ""]
    first.labels.update(run=last)
    assert kept_frame(project)["label:commit"].tolist() == ["", "", "abc"]


def test_marking_the_project_shows_what_was_changed_behind_its_back(project, ingest):
    ingest(runs([7] * 3))
    kept_frame(project)
    Run._base_manager.update(overall=2)
    project.mark_edited()
    assert kept_frame(project)["overall"].tolist() == [2, 2, 2]


def test_an_extra_criterion_goes_with_its_last_run(project, ingest):
    ingest(runs([7] * 3))
    run = Run.objects.earliest("pk")
    Run.objects.filter(pk=run.pk).update(scores=run.scores | {"wit": 9})
    assert "wit" in kept_frame(project)
    run.delete()
    assert "wit" not in kept_frame(project)


@pytest.mark.django_db(transaction=True)
def test_a_slow_read_holds_up_only_those_who_want_the_same_frame(project, ingest, monkeypatch):
    ingest(runs([7] * 3))
    read, begun, may_end, slow_reads = frames._read, Event(), Event(), []

    def slow_read(runs, rubric, default_weights, *rest):
        if default_weights:
            slow_reads.append(rubric.key)
            begun.set()
            assert may_end.wait(60)
        return read(runs, rubric, default_weights, *rest)

    def slow_frame():
        try:
            return kept_frame(project, default_weights=True)
        finally:
            connection.close()

    monkeypatch.setattr(frames, "_read", slow_read)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.submit(slow_frame), pool.submit(slow_frame)
        assert begun.wait(60)
        assert len(kept_frame(project)) == 3
        may_end.set()
    assert first.result() is second.result()
    assert slow_reads == ["reflect"]
