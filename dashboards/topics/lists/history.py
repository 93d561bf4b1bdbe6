"""What has been said of one topic, and done to it."""

from typing import Any

from django.db.models import Count, Min, Q, QuerySet

from dashboards.models import Decision, Event, Occurrence, Topic
from dashboards.queries.paging import Lazy, by_ids
from dashboards.topics.lists.spread import NOWHERE, Spread, stored_spreads


def spread(topic: Topic) -> Spread:
    return stored_spreads(topic.project, Topic.objects.filter(pk=topic.pk)).get(topic.pk, NOWHERE)


def once_a_run(topic: Topic) -> Lazy[Occurrence]:
    """Return each run's first mention of the topic, newest first."""
    firsts = Occurrence.objects.filter(wording__topic=topic).values("run").annotate(first=Min("pk")).values("first")
    loaded = Occurrence.objects.select_related("run")
    return by_ids(Occurrence.objects.filter(pk__in=firsts).order_by("-run__occurred_at", "-pk"), loaded)


def mentions(topic: Topic) -> QuerySet[Occurrence]:
    return Occurrence.objects.filter(wording__topic=topic).select_related("run").order_by("-run__occurred_at", "-pk")


def events(topic: Topic) -> QuerySet[Event]:
    return Event.objects.filter(topic__in=topic.family()).select_related("topic").order_by("pk")


def wordings(topic: Topic) -> QuerySet[Any]:
    """Return the topic's wordings, commonest first, each with how many `times` it occurs."""
    return topic.wordings.annotate(times=Count("occurrences")).filter(times__gt=0).order_by("-times", "pk")


def decisions(topic: Topic) -> QuerySet[Decision]:
    about = Decision.objects.filter(Q(topic__in=topic.family()) | Q(pk__in=topic.decisions_about.values("pk")))
    return about.select_related("topic").prefetch_related("others").order_by("-pk")
