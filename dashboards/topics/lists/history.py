"""What has been said of one topic, and done to it."""

import operator
from collections import Counter
from datetime import datetime
from typing import Any

from django.db.models import Min, Q, QuerySet

from dashboards import caching
from dashboards.models import Decision, Event, Occurrence, Topic
from dashboards.topics.lists.spread import NOWHERE, Spread, said_in, spreads
from evaluations.models import Run


def spread(topic: Topic) -> Spread:
    return spreads(topic.project, topic.project.runs.filter(excluded=False)).get(topic.pk, NOWHERE)


def once_a_run(topic: Topic) -> caching.Lazy[Occurrence]:
    """Each run's first mention of it, newest first."""

    def read(runs: QuerySet[Run]) -> list[tuple[datetime, int]]:
        rows = said_in(runs).filter(wording__topic=topic).values_list("run", "run__occurred_at").annotate(Min("pk"))
        return sorted(((at, pk) for _, at, pk in rows), reverse=True)

    project, loaded = topic.project, Occurrence.objects.select_related("run")
    found = caching.summed(
        project, ("mentions", topic.pk), project.runs.all(), read, lambda old, new: sorted(old + new, reverse=True)
    )
    return caching.Lazy(len(found), lambda part: caching.in_order(loaded, [pk for _, pk in found[part]]))


def mentions(topic: Topic) -> QuerySet[Occurrence]:
    return Occurrence.objects.filter(wording__topic=topic).select_related("run").order_by("-run__occurred_at", "-pk")


def events(topic: Topic) -> QuerySet[Event]:
    return Event.objects.filter(topic__in=topic.family()).select_related("topic").order_by("pk")


def wordings(topic: Topic) -> caching.Lazy[Any]:
    """Each with how many `times` it was said, commonest first."""

    def read(runs: QuerySet[Run]) -> Counter[int]:
        return Counter(said_in(runs).filter(wording__topic=topic).values_list("wording", flat=True))

    def load(part: slice) -> list[Any]:
        found: list[Any] = caching.in_order(topic.wordings.all(), order[part])
        for wording in found:
            wording.times = times[wording.pk]
        return found

    times = caching.summed(topic.project, ("wordings", topic.pk), topic.project.runs.all(), read, operator.add)
    order = sorted(times, key=lambda pk: (-times[pk], pk))
    return caching.Lazy(len(order), load)


def decisions(topic: Topic) -> QuerySet[Decision]:
    about = Decision.objects.filter(Q(topic__in=topic.family()) | Q(others=topic)).distinct()
    return about.select_related("topic").prefetch_related("others").order_by("-pk")
