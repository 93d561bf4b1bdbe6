"""Stored counts, shifts and suggestions equal what a rebuild gives, and nothing answers from old ones."""

from collections import Counter
from random import Random

import pytest

from dashboards.analysis.text import similarity
from dashboards.models import Decision, Likeness, SeriesCount, StoredShift, Topic, TopicCount
from dashboards.queries import counts
from dashboards.topics import merging
from evaluations.core.errors import Refusal
from evaluations.models import Run
from evaluations.services import edits
from tests import samples
from tests.loop.helpers import day, runs
from tests.pages.helpers import figures, finish_jobs, points, text

BUGS = [
    "The download of sources timed out",
    "Downloading the sources timed out twice",
    "The report cites a paper that was never read",
    "A paper that nobody read is cited in the report",
    "The journal has no milestones",
]


def stored_counts():
    topics = TopicCount.objects.values_list("topic", "rubric", "judge", "excluded", "runs", "first_seen", "last_seen")
    return sorted(SeriesCount.objects.values_list("rubric", "judge", "excluded", "runs")), sorted(topics)


def stored_by_the_job():
    shifts = StoredShift.objects.values_list("stamp__name", "measure", "run", "review")
    return set(shifts), dict(Likeness.objects.values_list("topic", "nearest"))


class Team:
    """People who change a project at random."""

    def __init__(self, project, ingest, folder, seed):
        self.project, self.ingest, self.folder, self.chance = project, ingest, folder, Random(seed)

    def some_runs(self):
        ids = list(self.project.runs.order_by("pk").values_list("pk", flat=True))
        return self.project.runs.filter(pk__in=self.chance.sample(ids, min(2, len(ids))))

    def upload(self):
        first = self.chance.randrange(40)
        self.ingest(runs([4 if first < 20 else 8] * 4, first, bugs=lambda _: self.chance.sample(BUGS, 2)))

    def revise_a_session(self):
        graded = samples.reflection((self.chance.randint(3, 9),) * 6, bugs=self.chance.sample(BUGS, 2))
        self.ingest(samples.session(self.folder / "kelp", graded=graded))

    def upload_a_skill(self):
        files = {"skills/tidy/SKILL.md": samples.skill_md(body=f"Read {self.chance.randrange(9)} tables.")}
        self.ingest(files | {"eval-report.md": samples.skill_report(date=f"2026-02-0{self.chance.randint(1, 9)}")})

    def exclude(self):
        edits.set_excluded(self.project, self.some_runs(), self.chance.random() < 0.7)

    def change_a_time(self):
        for run in self.some_runs():
            edits.set_time(run, day(self.chance.randrange(60)))

    def delete(self):
        edits.delete_runs(self.project, self.some_runs())

    def undo_an_upload(self):
        edits.undo(self.chance.choice(list(self.project.uploads.order_by("pk"))[1:] or [self.project.uploads.get()]))

    def merge(self):
        bugs = list(Topic.objects.filter(kind="bug", merged_into=None).order_by("pk"))
        if len(bugs) > 1:
            merging.merge(*self.chance.sample(bugs, 2), "ann")

    def undo_a_merge(self):
        if decision := Decision.objects.order_by("pk").last():
            merging.undo(decision, "ann")


@pytest.mark.parametrize("seed", range(4))
def test_a_rebuild_gives_what_was_stored_after_any_changes(project, ingest, cli, tmp_path, seed):
    ingest(runs([4] * 20 + [8] * 20, bugs=lambda number: [BUGS[number % 5]]))
    team = Team(project, ingest, tmp_path, seed)
    actions = [team.upload, team.revise_a_session, team.upload_a_skill, team.exclude, team.change_a_time] * 2
    actions += [team.delete, team.undo_an_upload, team.merge, team.merge, team.undo_a_merge]
    team.chance.shuffle(actions)
    for action in actions:
        try:
            action()
        except Refusal:
            continue  # Such as undoing the same thing twice.
        after_the_change = stored_counts()
        counts.update(project, from_scratch=True)
        assert after_the_change == stored_counts(), action.__name__
        if team.chance.random() < 0.3:
            finish_jobs()
    finish_jobs()
    before = stored_counts(), *stored_by_the_job()
    assert all(before)
    for model in (SeriesCount, TopicCount, StoredShift, Likeness):
        model.objects.all().delete()
    assert cli("rebuild").status == 0
    assert (stored_counts(), *stored_by_the_job()) == before


def test_a_plain_save_leaves_nothing_stale(client, ingest, project):
    ingest(runs([7] * 3, bugs=BUGS[:1]))
    assert len(points(figures(client.get("/p/default/trends/"))[0])["y"]) == 3
    run = Run.objects.earliest("pk")
    run.excluded = True
    run.save()
    assert len(points(figures(client.get("/p/default/trends/"))[0])["y"]) == 2
    assert counts.series_counts(project, excluded=False) == Counter({("reflect", "reported"): 2})
    assert [hits.runs for hits in counts.topic_counts(project).values()] == [2]


def test_commands_need_no_worker_to_be_up_to_date(ingest, cli):
    ingest(runs([4] * 10, bugs=BUGS[:1]))
    finish_jobs()
    assert cli("trend", "--json").json["shifts"] == []
    ingest(runs([8] * 10, 10, bugs=BUGS[1:2]))
    assert not StoredShift.objects.exists()
    without_a_worker = cli("trend", "--json").json, cli("bugs", "--json").json
    assert len(without_a_worker[0]["shifts"]) == 1
    finish_jobs()
    assert StoredShift.objects.filter(measure="overall").count() == 1
    assert (cli("trend", "--json").json, cli("bugs", "--json").json) == without_a_worker


def test_no_page_works_out_similarity(client, ingest, monkeypatch):
    ingest(runs([7] * 2, bugs=lambda number: [BUGS[number]]))
    pages = [
        "/p/default/",
        "/p/default/bugs/",
        "/p/default/bugs/triage/",
        Topic.objects.earliest("pk").get_absolute_url(),
    ]
    with monkeypatch.context() as patch:
        patch.setattr(similarity, "neighbours", lambda *_: pytest.fail("A page worked out similarity."))
        before = [text(client.get(page)) for page in pages]
    finish_jobs()
    assert (BUGS[1] in before[-1], BUGS[1] in text(client.get(pages[-1]))) == (False, True)
