"""Watches a shipped recommendation's measure, before and after."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from dashboards.analysis import fixes, measures
from dashboards.models import Event, Occurrence, Topic, Wording
from evaluations.models import Run, TimeSource

_LOOK_AT = 300  # Runs on each side, where many lack the measure.


@dataclass(frozen=True)
class Point:
    run: Run
    value: float


@dataclass(frozen=True)
class Watch:
    before: list[Point]
    after: list[Point]
    verdict: str  # Empty until someone says which way is better.
    undated: int = 0

    @property
    def means(self) -> list[float | None]:
        return [sum(p.value for p in side) / len(side) if side else None for side in (self.before, self.after)]

    @property
    def is_final(self) -> bool:
        return len(self.after) == fixes.WINDOW


def watched_runs(topic: Topic) -> QuerySet[Run]:
    return Run.objects.filter(project_id=topic.project_id, excluded=False, **topic.series)


def says(topic: Topic) -> Exists:
    """For filtering a few runs. A join would start from the topic's occurrences, which may be very many."""
    topics = Subquery(Wording.objects.filter(pk=OuterRef("wording")).values("topic"))
    return Exists(Occurrence.objects.alias(topic=topics).filter(run=OuterRef("pk"), topic=topic.pk))


def _points(runs: Iterable[Run], measure: str, most: int) -> list[Point]:
    points = (Point(run, value) for run in runs if (value := _value(run, measure)) is not None)
    return list(islice(points, most))


def _value(run: Run, measure: str) -> float | None:
    if measure == "overall":
        return None if run.partial else run.overall
    value: float | None = (run.numbers if measures.is_metric(measure, run.rules) else run.scores).get(measure)
    return value


def watch(topic: Topic, shipped_at: datetime) -> Watch:
    # A report that gives only the day of the fix may be from either side of it.
    midnight = shipped_at.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    undated = Q(occurred_at=midnight, time_source__in=(TimeSource.REPORT, TimeSource.NAME))
    runs = watched_runs(topic).exclude(undated)
    later = runs.filter(occurred_at__gt=shipped_at).order_by("occurred_at", "pk")
    after = _points(later[:_LOOK_AT].iterator(20), topic.measure, fixes.WINDOW)
    before = _baseline(topic, runs.filter(occurred_at__lte=shipped_at).order_by("-occurred_at", "-pk"))
    values = ([point.value for point in side] for side in (before, after))
    verdict = topic.better and fixes.verdict(*values, lower_is_better=topic.better == measures.LOWER)
    return Watch(before, after, verdict, watched_runs(topic).filter(undated).count())


def _baseline(topic: Topic, earlier: QuerySet[Run]) -> list[Point]:
    """The date of the fix freezes it: later runs never enter, and the order of uploads does not matter."""
    recent = _points(earlier[:_LOOK_AT].iterator(20), topic.measure, fixes.WINDOW + 1)
    # The run that prompted a fix was picked for being bad, so any later run would tend to beat it.
    mentions = set(Run.objects.filter(says(topic), pk__in=[p.run.pk for p in recent]).values_list("pk", flat=True))
    prompt = next((point.run.pk for point in reversed(recent) if point.run.pk in mentions), None)
    return [point for point in recent if point.run.pk != prompt][: fixes.WINDOW][::-1]


def update(topic: Topic) -> None:
    found = watch(topic, topic.fixed_at) if topic.status == "shipped" and topic.fixed_at else Watch([], [], "")
    if found.verdict == topic.verdict:
        return
    Topic.objects.filter(pk=topic.pk).update(verdict=found.verdict, verdict_at=timezone.now())
    if found.verdict not in ("", fixes.TOO_FEW):
        counts = f"{len(found.before)} runs before and {len(found.after)} after"
        text = f"gave the verdict “{Topic.VERDICTS[found.verdict]}” on {topic.measure}, from {counts}"
        Event.objects.create(topic=topic, field="verdict", text=text, version=topic.version)


def shipped_alongside(topic: Topic, found: Watch) -> QuerySet[Topic]:
    """Other fixes within the runs compared, which may share the credit or the blame."""
    others = Topic.objects.filter(project_id=topic.project_id, status="shipped", merged_into=None).exclude(pk=topic.pk)
    others = others.filter(fixed_at__gte=found.before[0].run.occurred_at if found.before else topic.fixed_at)
    if found.is_final:
        others = others.filter(fixed_at__lt=found.after[-1].run.occurred_at)
    return others.filter(series__rubric=topic.series["rubric"]).select_related("project").order_by("fixed_at")
