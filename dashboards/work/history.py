"""What has been said of one topic, and done to it."""

from typing import Any

from django.db.models import Count, Q, QuerySet

from dashboards.models import Decision, Event, Occurrence, Topic
from dashboards.work.ranking import Spread, ranked


def spread(topic: Topic) -> Spread:
    return ranked(topic.project.topics.filter(pk=topic.pk), topic.project.runs.filter(excluded=False))[0][1]


def mentions(topic: Topic) -> QuerySet[Occurrence]:
    return Occurrence.objects.filter(wording__topic=topic).select_related("run").order_by("-run__occurred_at", "-pk")


def events(topic: Topic) -> QuerySet[Event]:
    return Event.objects.filter(topic__in=topic.family()).select_related("topic").order_by("pk")


def wordings(topic: Topic) -> QuerySet[Any]:
    """Each with how many `times` it was said."""
    return topic.wordings.annotate(times=Count("occurrences")).filter(times__gt=0).order_by("-times", "pk")


def decisions(topic: Topic) -> QuerySet[Decision]:
    about = Decision.objects.filter(Q(topic__in=topic.family()) | Q(others=topic)).distinct()
    return about.select_related("topic").prefetch_related("others").order_by("-pk")
