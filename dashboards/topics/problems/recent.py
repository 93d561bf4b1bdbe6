"""The runs that say what is wrong now, and what they mention."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from dashboards.models import Occurrence
from dashboards.queries.filters import Series, all_series
from dashboards.queries.lists import current_skill_runs
from dashboards.queries.rows.batches import in_latest_versions
from dashboards.topics import grouping
from evaluations.core.report import REPORTED
from evaluations.models import Project, Run
from evaluations.rubrics.checks import CHECKS

WINDOW = 10
_SEARCHED = 500  # A series' newest runs, among which each subject's last ten are looked for.


class Mention(NamedTuple):
    topic: int
    run: Run
    said: dict[str, Any]


def _things_graded(runs: Iterable[Run]) -> dict[int, Hashable]:
    """Return what each run graded, which is the same for all of its judges. A lone report is a thing of its own."""
    things: dict[int, Hashable] = {}
    namesakes: Counter[Hashable] = Counter()
    for run in runs:
        if grouping.carries_lint(run):
            things[run.pk] = "skill", run.subject
        elif run.rules.grades == "case":
            things[run.pk] = "case", run.subject, run.case_key
        elif run.artifact_id and run.rules.grades == "session":
            things[run.pk] = "session", run.artifact_id
        elif run.snapshot_id:
            things[run.pk] = "version", run.snapshot_id
        else:  # An export brings a session's runs without it. They still share its name and its time.
            name = run.rubric, run.name, run.occurred_at
            namesakes[name, run.judge] += 1
            things[run.pk] = name, namesakes[name, run.judge]
    return things


def series_key(run: Run) -> tuple[str, ...]:
    """Return the series that a run is recent in. The skill rules' runs are one, across skills."""
    return (run.rubric, run.judge) if grouping.carries_lint(run) else tuple(grouping.series_of(run).values())


class Recent:
    """Each series' last ten runs, each suite's latest version, and the rules' run of each skill's current version.

    `among` narrows them.
    """

    def __init__(self, project: Project, among: QuerySet[Run] | None = None) -> None:
        runs = (project.runs.all() if among is None else among).filter(excluded=False)
        is_lint = Q(pk__in=current_skill_runs(project).exclude(judge=REPORTED).values("pk"))
        every = all_series(project)
        is_recent = Q(pk__in=_last_of_each_series(project, every, runs)) | is_lint
        if any(series.suite is not None for series in every):
            is_recent |= in_latest_versions(project, CHECKS.key)
        chosen = runs.filter(is_recent)
        loaded = {run.pk: run for run in chosen.defer("audit", "noted_metrics").order_by("-occurred_at", "-pk")}
        self.series: dict[tuple[str, ...], list[Run]] = defaultdict(list)  # Newest first.
        for run in loaded.values():
            run.project = project
            self.series[series_key(run)].append(run)
        self.graded = _things_graded(loaded.values())
        self.mentions: dict[int, list[Mention]] = defaultdict(list)  # By topic.
        rows = Occurrence.objects.filter(run__in=chosen.values("pk")).order_by("pk")
        for topic, run_id, said in rows.values_list("wording__topic", "run", "said"):
            if run_id in loaded:
                self.mentions[topic].append(Mention(topic, loaded[run_id], said))

    def of(self, topics: Iterable[int]) -> list[Mention]:
        """Return the mentions of these topics, newest first."""
        mentions = [mention for pk in topics for mention in self.mentions.get(pk, ())]
        return sorted(mentions, key=lambda mention: (mention.run.occurred_at, mention.run.pk), reverse=True)

    def count_beside(self, mentions: list[Mention]) -> int:
        """Count what was graded in the series that these mentions come from."""
        keys = {series_key(mention.run) for mention in mentions}
        return len({self.graded[run.pk] for key in keys for run in self.series[key]})


def _last_of_each_series(project: Project, every: list[Series], runs: QuerySet[Run]) -> list[int]:
    is_newest = Q(pk__in=[])
    for series in every:
        if series.suite is None and (series.rubric.grades != "skill" or series.judge == REPORTED):
            newest = runs.filter(**series.key).order_by("-occurred_at", "-pk")
            is_newest |= Q(pk__in=newest.values("pk")[:_SEARCHED])
    taken: dict[tuple[str, ...], list[int]] = defaultdict(list)
    rows = Run.objects.filter(is_newest).order_by("-occurred_at", "-pk")
    for pk, rubric, judge, subject in rows.values_list("pk", "rubric", "judge", "subject"):
        followed = subject if project.rubric(rubric).grades in grouping.FOLLOWED_BY_SUBJECT else ""
        taken[rubric, judge, followed].append(pk)
    return [pk for ids in taken.values() for pk in ids[:WINDOW]]
