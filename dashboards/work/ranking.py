"""How widespread each topic is."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.utils import timezone

from dashboards.models import Occurrence, Topic
from dashboards.work import owners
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


def searched(topics: QuerySet[Topic], words: str, status: str) -> QuerySet[Topic]:
    """`status` may also be `regressed`, or `to_do` for all that needs work."""
    for word in words.replace("\0", "").split()[:10]:
        topics = topics.filter(Q(title__icontains=word) | Q(file__icontains=word))
    named = {"": Q(), "to_do": NEEDS_WORK, "regressed": Q(regressed=True)}
    return topics.filter(named.get(status, Q(status=status.replace("\0", ""), regressed=False)))


def with_owners(project: Project, topics: QuerySet[Topic]) -> list[dict[str, Any]]:
    """Most pressing first: by priority, then due date, then the runs that raise it."""
    found, rules, today = (
        spreads(topics, project.runs.filter(excluded=False)),
        owners.rules_of(project),
        timezone.localdate(),
    )
    rows: list[dict[str, Any]] = [
        {
            "topic": topic,
            "spread": found.get(topic.pk, Spread()),
            "runs": found.get(topic.pk, Spread()).runs,
            "suggested": None if topic.owner else owners.suggest(topic.file, rules),
            "overdue": topic.due and topic.due < today and topic.status in Topic.TO_DO,
        }
        for topic in topics.order_by(F("fixed_at").desc(nulls_last=True), "pk")
    ]
    return sorted(rows, key=lambda row: (row["topic"].priority, row["topic"].due or today.max, -row["runs"]))


def bug_shares(one: QuerySet[Run], other: QuerySet[Run], sizes: list[int]) -> list[dict[str, Any]]:
    bugs: dict[int, dict[str, Any]] = {}
    for side, runs in enumerate((one, other)):
        hits = Occurrence.objects.filter(run__in=runs.values("pk"), wording__topic__kind="bug")
        for pk, title, count in hits.values_list("wording__topic", "wording__topic__title").annotate(
            Count("run", distinct=True)
        ):
            bugs.setdefault(pk, {"id": pk, "title": title, "shares": [0, 0]})["shares"][side] = count / sizes[side]
    return sorted(bugs.values(), key=lambda bug: (-abs(bug["shares"][1] - bug["shares"][0]), bug["id"]))[:20]
