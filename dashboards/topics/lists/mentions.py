"""What the latest of some runs say about many topics, in a fixed number of queries."""

from collections import Counter, defaultdict
from functools import cached_property

from django.db.models import Exists, OuterRef, QuerySet, Window
from django.db.models.functions import RowNumber

from dashboards.models import Occurrence
from evaluations.models import Project, Run

_LATEST = 3
_RECENT_RUNS = 500


class Mentions:
    def __init__(self, project: Project, runs: QuerySet[Run]) -> None:
        self._runs = runs

    def latest(self, topics: list[int]) -> dict[int, list[Occurrence]]:
        """Return a few mentions of each topic, newest first."""
        mentions = Occurrence.objects.filter(Exists(self._runs.filter(pk=OuterRef("run"))), wording__topic__in=topics)
        place = Window(RowNumber(), partition_by="wording__topic", order_by=("-run__occurred_at", "-pk"))
        newest = Occurrence.objects.filter(
            pk__in=mentions.annotate(place=place).filter(place__lte=_LATEST).values("pk")
        )
        by_topic: dict[int, list[Occurrence]] = {topic: [] for topic in topics}
        for mention in newest.select_related("run", "wording").order_by("-run__occurred_at", "-pk"):
            by_topic[mention.wording.topic_id].append(mention)
        return by_topic

    @cached_property
    def _recent(self) -> tuple[int, dict[int, set[int]], set[tuple[int, str]]]:
        """Return how many recent runs there are, which of them say each topic, and the files that each points to."""
        recent = list(self._runs.order_by("-occurred_at", "-pk").values_list("pk", flat=True)[:_RECENT_RUNS])
        rows = Occurrence.objects.filter(run__in=recent).values_list("run", "wording__topic", "wording__topic__file")
        saying = defaultdict(set)
        for run, topic, _ in rows:
            saying[topic].add(run)
        return len(recent), saying, {(run, file) for run, _, file in rows if file}

    def files_near(self, bug: int) -> list[str]:
        """Return the files of recommendations that come with the bug, and seldom without it. A bug names none."""
        total, saying, pairs = self._recent
        hit = saying[bug]
        beside, apart = (Counter(file for run, file in pairs if (run in hit) == side) for side in (True, False))
        lift = {file: beside[file] / len(hit) - apart[file] / max(total - len(hit), 1) for file in beside}
        near = (file for file in lift if lift[file] >= 0.6 and beside[file] >= 3)
        return sorted(near, key=lambda file: (-lift[file], file))[:3]
