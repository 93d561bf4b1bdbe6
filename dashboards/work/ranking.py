"""How widespread each topic is."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, Min, Q, QuerySet

from dashboards.models import Occurrence, Topic
from evaluations.models import Project, Run

NEEDS_WORK = Q(status__in=Topic.TO_DO) | Q(regressed=True)


@dataclass
class Spread:
    runs: int = 0
    of: int = 0  # The runs of every series in which it occurs.
    first_seen: datetime | None = None
    last_seen: datetime | None = None

    @property
    def share(self) -> float:
        return self.runs / self.of if self.of else 0


def topics_of(project: Project, kind: str) -> QuerySet[Topic]:
    return project.topics.filter(kind=kind, merged_into=None).select_related("owner")


def spreads(topics: QuerySet[Topic], runs: QuerySet[Run]) -> dict[int, Spread]:
    totals = {
        (rubric, judge): n for rubric, judge, n in runs.values_list("rubric", "judge").annotate(Count("pk")).order_by()
    }
    hits = Occurrence.objects.filter(wording__topic__in=topics.values("pk"), run__in=runs.values("pk"))
    rows = hits.values_list("wording__topic", "run__rubric", "run__judge").annotate(
        Count("run", distinct=True), Min("run__occurred_at"), Max("run__occurred_at")
    )
    found: dict[int, Spread] = {}
    counted = set()
    for topic, rubric, judge, count, first, last in sorted(rows, key=lambda row: (-row[3], row[2])):
        spread = found.setdefault(topic, Spread(0, 0, first, last))
        # Several judges of one rubric grade the same artifacts, so only the one that met it most counts.
        if (topic, rubric) not in counted:
            counted.add((topic, rubric))
            spread.runs += count
            spread.of += totals.get((rubric, judge), count)
        spread.first_seen, spread.last_seen = (
            min(first, spread.first_seen or first),
            max(last, spread.last_seen or last),
        )
    return found


def ranked(topics: QuerySet[Topic], runs: QuerySet[Run]) -> list[tuple[Topic, Spread]]:
    """By the share of these runs that each hits, largest first. Those that hit none come last."""
    found = spreads(topics, runs)
    pairs = [(topic, found.get(topic.pk, Spread())) for topic in topics]
    return sorted(pairs, key=lambda pair: (-pair[1].share, -pair[1].runs, pair[0].pk))
