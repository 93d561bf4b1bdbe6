"""What the latest of some runs say about many topics, in a fixed number of queries."""

import heapq
from collections import Counter, defaultdict
from datetime import datetime
from functools import cached_property

from django.db.models import QuerySet

from dashboards import caching
from dashboards.models import Occurrence
from dashboards.topics.lists.spread import said_in
from evaluations.models import Project, Run

_LATEST = 3
_RECENT_RUNS = 500
_Newest = dict[int, list[tuple[datetime, int]]]  # By topic: the time and the id of its latest occurrences.


def _read(runs: QuerySet[Run]) -> _Newest:
    found: _Newest = defaultdict(list)
    for topic, at, pk in said_in(runs).values_list("wording__topic", "run__occurred_at", "pk").iterator(5000):
        newest = found[topic]
        (heapq.heappush if len(newest) < _LATEST else heapq.heappushpop)(newest, (at, pk))
    return dict(found)


def _add(old: _Newest, new: _Newest) -> _Newest:
    return old | {topic: heapq.nlargest(_LATEST, old.get(topic, []) + newest) for topic, newest in new.items()}


class Mentions:
    def __init__(self, project: Project, runs: QuerySet[Run]) -> None:
        self._project, self._runs = project, runs

    def latest(self, topics: list[int]) -> dict[int, list[Occurrence]]:
        """A few for each topic, newest first."""
        newest = caching.summed(self._project, "newest mentions", self._runs, _read, _add)
        ids = {topic: [pk for _, pk in sorted(newest.get(topic, ()), reverse=True)] for topic in topics}
        found = Occurrence.objects.select_related("run").in_bulk([pk for own in ids.values() for pk in own])
        return {topic: [found[pk] for pk in own if pk in found] for topic, own in ids.items()}

    @cached_property
    def _recent(self) -> tuple[int, dict[int, set[int]], set[tuple[int, str]]]:
        """How many recent runs there are, which of them say each topic, and the files that each points to."""
        recent = list(self._runs.order_by("-occurred_at", "-pk").values_list("pk", flat=True)[:_RECENT_RUNS])
        rows = Occurrence.objects.filter(run__in=recent).values_list("run", "wording__topic", "wording__topic__file")
        saying = defaultdict(set)
        for run, topic, _ in rows:
            saying[topic].add(run)
        return len(recent), saying, {(run, file) for run, _, file in rows if file}

    def files_near(self, bug: int) -> list[str]:
        """A bug names no file, but recommendations that come with it, and seldom without it, do."""
        total, saying, pairs = self._recent
        hit = saying[bug]
        beside, apart = (Counter(file for run, file in pairs if (run in hit) == side) for side in (True, False))
        lift = {file: beside[file] / len(hit) - apart[file] / max(total - len(hit), 1) for file in beside}
        near = (file for file in lift if lift[file] >= 0.6 and beside[file] >= 3)
        return sorted(near, key=lambda file: (-lift[file], file))[:3]
