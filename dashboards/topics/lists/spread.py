"""How widespread each topic is."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Max, Min, QuerySet

from dashboards import caching
from dashboards.models import Occurrence, Topic
from dashboards.queries.filters import series_sizes
from evaluations.models import Project, Run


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


class Place(NamedTuple):
    topic: int
    kind: str
    rubric: str
    judge: str


class Hits(NamedTuple):
    runs: int
    first: datetime
    last: datetime


def said_in(runs: QuerySet[Run]) -> QuerySet[Occurrence]:
    return Occurrence.objects.filter(run__in=runs.values("pk"))


def hits(project: Project, runs: QuerySet[Run]) -> dict[Place, Hits]:
    """For each topic and series, how many of these runs say it, and when."""
    return caching.summed(project, "hits", runs, _read_hits, _add_hits)


def _read_hits(runs: QuerySet[Run]) -> dict[Place, Hits]:
    rows = said_in(runs).values_list("wording__topic", "wording__topic__kind", "run__rubric", "run__judge")
    counted = rows.annotate(Count("run", distinct=True), Min("run__occurred_at"), Max("run__occurred_at"))
    return {Place(*row[:4]): Hits(*row[4:]) for row in counted}


def _add_hits(old: dict[Place, Hits], new: dict[Place, Hits]) -> dict[Place, Hits]:
    both = {
        place: Hits(was.runs + now.runs, min(was.first, now.first), max(was.last, now.last))
        for place, now in new.items()
        if (was := old.get(place))
    }
    return old | new | both


def spreads(project: Project, runs: QuerySet[Run]) -> dict[int, Spread]:
    """By topic, for those that any of these runs says."""
    key = ("spreads", caching.key_of(runs))
    return caching.remembered(project, key, lambda: _spreads(hits(project, runs), series_sizes(project, runs)))


def _spreads(places: dict[Place, Hits], sizes: Counter[tuple[str, str]]) -> dict[int, Spread]:
    found: dict[int, Spread] = {}
    counted = set()
    for place, (runs, first, last) in sorted(places.items(), key=lambda pair: (-pair[1].runs, pair[0].judge)):
        of = sizes[place.rubric, place.judge]
        if known := found.get(place.topic):
            # Several judges of one rubric grade the same artifacts, so only the one that met it most counts.
            runs, of = (0, 0) if (place.topic, place.rubric) in counted else (runs, of)
            runs, of = known.runs + runs, known.of + of
            first, last = min(first, known.first_seen or first), max(last, known.last_seen or last)
        counted.add((place.topic, place.rubric))
        found[place.topic] = Spread(runs, of, first, last)
    return found


def runs_by_bug(project: Project, runs: QuerySet[Run]) -> dict[int, frozenset[int]]:
    def read(some: QuerySet[Run]) -> dict[int, frozenset[int]]:
        found: dict[int, list[int]] = {}
        for bug, run in said_in(some).filter(wording__topic__kind=Topic.Kind.BUG).values_list("wording__topic", "run"):
            found.setdefault(bug, []).append(run)
        return {bug: frozenset(ids) for bug, ids in found.items()}

    def add(old: dict[int, frozenset[int]], new: dict[int, frozenset[int]]) -> dict[int, frozenset[int]]:
        return old | {bug: ids | old.get(bug, frozenset()) for bug, ids in new.items()}

    return caching.summed(project, "runs by bug", runs, read, add)
