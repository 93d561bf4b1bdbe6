"""How widespread each topic is."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, OuterRef, QuerySet

from dashboards.models import Occurrence, Topic, Wording
from dashboards.queries import counts
from evaluations.models import Project, Run
from evaluations.rubrics.checks import CHECKS


@dataclass(frozen=True, slots=True)
class Spread:
    runs: int = 0
    of: int = 0  # The runs of every series in which it occurs.
    first_seen: datetime | None = None
    last_seen: datetime | None = None

    @property
    def share(self) -> float:
        return self.runs / self.of if self.of else 0


NOWHERE = Spread()


def spreads(project: Project, runs: QuerySet[Run]) -> dict[int, Spread]:
    """Return the spread among these runs of each topic that they mention."""
    hits = counts.count_topics(runs)
    return _combine(hits, counts.count_series(runs), _suite_sizes(project, runs, hits))


def stored_spreads(project: Project, topics: QuerySet[Topic] | None = None, **series: str) -> dict[int, Spread]:
    """Return `spreads` of the runs that are not excluded, from the stored counts. Choose by `rubric` and `judge`."""
    hits = counts.topic_counts(project, topics, excluded=False, **series)
    in_suites = _suite_sizes(project, project.runs.filter(excluded=False), hits)
    return _combine(hits, counts.series_counts(project, excluded=False, **series), in_suites)


def _suite_sizes(project: Project, runs: QuerySet[Run], hits: Collection[counts.Place]) -> dict[int, int]:
    """Return, for each failing check, how many of the runs are of its suite."""
    if all(place.rubric != CHECKS.key for place in hits):
        return {}
    tested = runs.filter(rubric=CHECKS.key, is_baseline=False).order_by()
    sizes = dict(tested.values_list("subject").annotate(Count("pk")))
    checks = project.topics.filter(origin=Topic.Origin.CHECK).values_list("pk", "series")
    return {pk: sizes[series["subject"]] for pk, series in checks if series.get("subject") in sizes}


def _combine(
    hits: dict[counts.Place, counts.Hits], sizes: Counter[tuple[str, str]], in_suites: dict[int, int]
) -> dict[int, Spread]:
    by_topic: dict[int, Spread] = {}
    counted = set()
    for place, (runs, first, last) in sorted(hits.items(), key=lambda pair: (-pair[1].runs, pair[0].judge)):
        of = max(in_suites[place.topic], runs) if place.topic in in_suites else sizes[place.rubric, place.judge]
        if known := by_topic.get(place.topic):
            # Several judges of one rubric grade the same artifacts, so only the one that met it most counts.
            runs, of = (0, 0) if (place.topic, place.rubric) in counted else (runs, of)
            runs, of = known.runs + runs, known.of + of
            first, last = min(first, known.first_seen or first), max(last, known.last_seen or last)
        counted.add((place.topic, place.rubric))
        by_topic[place.topic] = Spread(runs, of, first, last)
    return by_topic


def runs_by_bug(
    project: Project, runs: QuerySet[Run], bugs: Collection[int] | None = None
) -> dict[int, frozenset[int]]:
    """Return the ids of the runs that have each bug, or each of `bugs`."""
    wordings = Wording.objects.filter(project=project, topic__kind=Topic.Kind.BUG)
    wordings = wordings if bugs is None else wordings.filter(topic__in=bugs)
    is_chosen = Exists(runs.filter(pk=OuterRef("run")))
    ids = defaultdict(list)
    for bug, run in Occurrence.objects.filter(is_chosen, wording__in=wordings).values_list("wording__topic", "run"):
        ids[bug].append(run)
    return {bug: frozenset(run_ids) for bug, run_ids in ids.items()}
