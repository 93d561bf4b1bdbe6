"""Watches a shipped recommendation's measure, before and after."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from django.db.models import QuerySet
from django.utils import timezone

from dashboards.analysis import fixes, measures
from dashboards.models import Event, Topic
from evaluations.models import Run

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

    @property
    def means(self) -> list[float | None]:
        return [sum(p.value for p in side) / len(side) if side else None for side in (self.before, self.after)]

    @property
    def is_final(self) -> bool:
        return len(self.after) == fixes.WINDOW


def watched_runs(topic: Topic) -> QuerySet[Run]:
    return Run.objects.filter(project_id=topic.project_id, excluded=False, **topic.series)


def _points(runs: Iterable[Run], measure: str, most: int) -> list[Point]:
    points = (Point(run, value) for run in runs if (value := _value(run, measure)) is not None)
    return list(islice(points, most))


def _value(run: Run, measure: str) -> float | None:
    if measure == "overall":
        return None if run.partial else run.overall
    value: float | None = (run.numbers if measures.is_metric(measure, run.rules) else run.scores).get(measure)
    return value


def watch(topic: Topic, shipped_at: datetime) -> Watch:
    runs = watched_runs(topic)
    later = runs.filter(occurred_at__gt=shipped_at).order_by("occurred_at", "pk")
    after = _points(later[:_LOOK_AT].iterator(20), topic.measure, fixes.WINDOW)
    before = _baseline(topic, runs.filter(occurred_at__lte=shipped_at).order_by("-occurred_at", "-pk"))
    values = ([point.value for point in side] for side in (before, after))
    return Watch(before, after, topic.better and fixes.verdict(*values, lower_is_better=topic.better == measures.LOWER))


def _baseline(topic: Topic, earlier: QuerySet[Run]) -> list[Point]:
    """The runs chosen at shipping stay. Others only fill places that are empty."""
    kept = _points(earlier.filter(pk__in=topic.baseline), topic.measure, fixes.WINDOW)
    if len(kept) < fixes.WINDOW:
        recent = _points(earlier[:_LOOK_AT].iterator(20), topic.measure, fixes.WINDOW + 1)
        # The run that prompted a fix was picked for being bad, so any later run would tend to beat it.
        mentions = earlier.filter(pk__in=[point.run.pk for point in recent], occurrences__wording__topic=topic)
        left_out = {*topic.baseline, mentions.values_list("pk", flat=True).last()}
        kept += [point for point in recent if point.run.pk not in left_out][: fixes.WINDOW - len(kept)]
    return sorted(kept, key=lambda point: (point.run.occurred_at, point.run.pk))


def update(topic: Topic) -> None:
    found = watch(topic, topic.fixed_at) if topic.status == "shipped" and topic.fixed_at else Watch([], [], "")
    baseline = [point.run.pk for point in found.before]
    if found.verdict != topic.verdict:
        topic.verdict_at = timezone.now()
        if found.verdict not in ("", fixes.TOO_FEW):
            counts = f"{len(found.before)} runs before and {len(found.after)} after"
            text = f"gave the verdict “{Topic.VERDICTS[found.verdict]}” on {topic.measure}, from {counts}"
            Event.objects.create(topic=topic, field="verdict", text=text, version=topic.version)
    if (found.verdict, baseline) != (topic.verdict, topic.baseline):
        topic.verdict, topic.baseline = found.verdict, baseline
        topic.save(update_fields=["verdict", "verdict_at", "baseline"])


def shipped_alongside(topic: Topic, found: Watch) -> QuerySet[Topic]:
    """Other fixes within the runs compared, which may share the credit or the blame."""
    others = Topic.objects.filter(project_id=topic.project_id, status="shipped", merged_into=None).exclude(pk=topic.pk)
    others = others.filter(fixed_at__gte=found.before[0].run.occurred_at if found.before else topic.fixed_at)
    if found.is_final:
        others = others.filter(fixed_at__lt=found.after[-1].run.occurred_at)
    return others.filter(series__rubric=topic.series["rubric"]).select_related("project").order_by("fixed_at")
