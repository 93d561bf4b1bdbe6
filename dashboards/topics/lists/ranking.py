"""Which topics a list holds, and in what order. Only those that are shown are loaded."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from dashboards.models import Topic
from dashboards.queries.counts import occurrences_in
from dashboards.queries.finding.matching import in_any, words_in
from dashboards.queries.lists import current_skill_runs
from dashboards.queries.paging import Lazy, in_order
from dashboards.topics import owners
from dashboards.topics.lists.spread import NOWHERE, Spread, spreads, stored_spreads
from evaluations.core.labels import case_key
from evaluations.models import Project, Run

NEEDS_WORK = (Q(status__in=Topic.TO_DO) | Q(regressed=True)) & Q(is_past=False)
UNACCEPTED_LINT = Q(origin=Topic.Origin.LINT, status="proposed", owner=None, priority=Topic.Priority.NORMAL, due=None)
Row = TypeVar("Row")


def topics_of(project: Project, kind: str) -> QuerySet[Topic]:
    """Return the topics of a kind. The skill rules' advice lapses with its version, unless someone took it up."""
    topics = project.topics.filter(kind=kind, merged_into=None).select_related("owner")
    if kind == Topic.Kind.BUG:
        return topics
    is_current = Q(pk__in=occurrences_in(current_skill_runs(project)).values("wording__topic"))
    return topics.filter(~UNACCEPTED_LINT | is_current)


def _rows(project: Project, ids: list[int], shape: Callable[[Topic], Row]) -> Lazy[Row]:
    topics = project.topics.select_related("owner")
    return Lazy(len(ids), lambda part: list(map(shape, in_order(topics, ids[part]))))


def by_share(
    project: Project, topics: QuerySet[Topic], by_topic: dict[int, Spread], among: Collection[int] | None = None
) -> Lazy[tuple[Topic, Spread]]:
    """Return the topics with their spreads, widest first. Those that hit no run come last."""
    order = []
    for pk in topics.values_list("pk", flat=True):
        if among is None or pk in among:
            spread = by_topic.get(pk, NOWHERE)
            order.append((-spread.share, -spread.runs, pk))
    return _rows(project, [pk for _, _, pk in sorted(order)], lambda topic: (topic, by_topic.get(topic.pk, NOWHERE)))


def searched(topics: QuerySet[Topic], words: str, status: str) -> QuerySet[Topic]:
    """Filter topics by words and status. `status` may also be `regressed`, `past` or `to_do`."""
    for word in words_in(words):
        topics = topics.filter(in_any(word, "title", "file"))
    named = {"": Q(), "to_do": NEEDS_WORK, "regressed": Q(regressed=True, is_past=False)}
    named |= {"open": Q(status="open", is_past=False), "past": Q(is_past=True) & (Q(status="open") | Q(regressed=True))}
    return topics.filter(named.get(status, Q(status=status.replace("\0", ""), regressed=False)))


def of_case(topics: QuerySet[Topic], project: Project, case: str) -> QuerySet[Topic]:
    """Keep the topics that a run of this case raises. With no case, keep all."""
    if not (key := case_key(case)):
        return topics
    return topics.filter(pk__in=occurrences_in(project.runs.filter(case_key=key)).values("wording__topic"))


def with_owners(
    project: Project, topics: QuerySet[Topic], marks: Mapping[int, object] | None = None
) -> Lazy[dict[str, Any]]:
    """Return cards for the topics, most pressing first: by priority, then due date, then the runs that raise it."""
    by_topic, rules = stored_spreads(project, topics), owners.rules_of(project)
    today = timezone.localdate()

    def shape(topic: Topic) -> dict[str, Any]:
        spread = by_topic.get(topic.pk, NOWHERE)
        return {
            "topic": topic,
            "mark": marks and marks.get(topic.pk),
            "spread": spread,
            "runs": spread.runs,
            "suggested": None if topic.owner else owners.suggest(topic.file, rules),
            "overdue": topic.is_overdue,
        }

    rows = topics.order_by(F("fixed_at").desc(nulls_last=True), "pk").values_list("pk", "priority", "due")
    order = sorted(rows, key=lambda row: (row[1], row[2] or today.max, -by_topic.get(row[0], NOWHERE).runs))
    return _rows(project, [pk for pk, _, _ in order], shape)


def bug_shares(project: Project, one: QuerySet[Run], other: QuerySet[Run], sizes: list[int]) -> list[dict[str, Any]]:
    """Return the bugs whose shares of two groups of runs differ most."""
    sides = [spreads(project, runs) for runs in (one, other)]
    shares = {
        pk: [side.get(pk, NOWHERE).runs / size for side, size in zip(sides, sizes, strict=True)]
        for pk in topics_of(project, Topic.Kind.BUG).values_list("pk", flat=True)
        if any(pk in side for side in sides)
    }
    widest = sorted(shares, key=lambda pk: (-abs(shares[pk][1] - shares[pk][0]), pk))[:20]
    bugs = in_order(project.topics.all(), widest)
    return [{"id": bug.pk, "title": bug.title, "shares": shares[bug.pk]} for bug in bugs]
