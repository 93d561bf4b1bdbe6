"""Which topics a list holds, and in what order. Only those that are shown are loaded."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from dashboards import caching
from dashboards.caching import Lazy
from dashboards.models import Topic
from dashboards.topics import owners
from dashboards.topics.lists.spread import NOWHERE, Spread, spreads
from evaluations.models import Project, Run

NEEDS_WORK = Q(status__in=Topic.TO_DO) | Q(regressed=True)
Row = TypeVar("Row")


def topics_of(project: Project, kind: str) -> QuerySet[Topic]:
    return project.topics.filter(kind=kind, merged_into=None).select_related("owner")


def _rows(project: Project, ids: list[int], shape: Callable[[Topic], Row]) -> Lazy[Row]:
    topics = project.topics.select_related("owner")
    return Lazy(len(ids), lambda part: list(map(shape, caching.in_order(topics, ids[part]))))


def ranked(
    project: Project, topics: QuerySet[Topic], runs: QuerySet[Run], *, among: Collection[int] | None = None
) -> Lazy[tuple[Topic, Spread]]:
    """By the share of these runs that each hits, largest first. Those that hit none come last."""
    found = spreads(project, runs)
    ids = (pk for pk in topics.values_list("pk", flat=True) if among is None or pk in among)
    order = sorted((-(spread := found.get(pk, NOWHERE)).share, -spread.runs, pk) for pk in ids)
    return _rows(project, [pk for _, _, pk in order], lambda topic: (topic, found.get(topic.pk, NOWHERE)))


def searched(topics: QuerySet[Topic], words: str, status: str) -> QuerySet[Topic]:
    """`status` may also be `regressed`, or `to_do` for all that needs work."""
    for word in words.replace("\0", "").split()[:10]:
        topics = topics.filter(Q(title__icontains=word) | Q(file__icontains=word))
    named = {"": Q(), "to_do": NEEDS_WORK, "regressed": Q(regressed=True)}
    return topics.filter(named.get(status, Q(status=status.replace("\0", ""), regressed=False)))


def with_owners(project: Project, topics: QuerySet[Topic]) -> Lazy[dict[str, Any]]:
    """Most pressing first: by priority, then due date, then the runs that raise it."""
    found, rules = spreads(project, project.runs.filter(excluded=False)), owners.rules_of(project)
    today = timezone.localdate()

    def shape(topic: Topic) -> dict[str, Any]:
        spread = found.get(topic.pk, NOWHERE)
        return {
            "topic": topic,
            "spread": spread,
            "runs": spread.runs,
            "suggested": None if topic.owner else owners.suggest(topic.file, rules),
            "overdue": topic.due and topic.due < today and topic.status in Topic.TO_DO,
        }

    rows = topics.order_by(F("fixed_at").desc(nulls_last=True), "pk").values_list("pk", "priority", "due")
    order = sorted(rows, key=lambda row: (row[1], row[2] or today.max, -found.get(row[0], NOWHERE).runs))
    return _rows(project, [pk for pk, _, _ in order], shape)


def bug_shares(project: Project, one: QuerySet[Run], other: QuerySet[Run], sizes: list[int]) -> list[dict[str, Any]]:
    """The bugs whose shares of two groups of runs differ most."""
    sides = [spreads(project, runs) for runs in (one, other)]
    shares = {
        pk: [side.get(pk, NOWHERE).runs / size for side, size in zip(sides, sizes, strict=True)]
        for pk in topics_of(project, Topic.Kind.BUG).values_list("pk", flat=True)
        if any(pk in side for side in sides)
    }
    widest = sorted(shares, key=lambda pk: (-abs(shares[pk][1] - shares[pk][0]), pk))[:20]
    bugs = caching.in_order(project.topics.all(), widest)
    return [{"id": bug.pk, "title": bug.title, "shares": shares[bug.pk]} for bug in bugs]
