"""Watches the measure of a shipped recommendation or a resolved bug, before and after."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from dashboards.analysis import fixes
from dashboards.analysis.measures import metrics, naming
from dashboards.models import Event, Occurrence, Topic, Wording
from dashboards.topics.fixes import sides
from dashboards.topics.fixes.pairing import Pairs, Point, pair
from evaluations.models import Run

LOOK_AT = 300  # Runs on each side, where many lack the measure.
_TWO_DAYS = timedelta(days=2)


@dataclass(frozen=True)
class Watch:
    before: list[Point]
    after: list[Point]
    verdict: str  # Empty until someone says which way is better.
    undated: int = 0  # Runs from the day of the fix, where the run or the fix has no time of day.
    lacking: int = 0  # Runs after the fix that were passed over for having no value.
    prompt: Run | None = None  # The run that prompted the fix, which is left out of `before`.
    pairs: Pairs | None = None  # Set where the same cases ran on both sides. `before` and `after` are then its runs.
    unpaired: int = 0  # Runs after the fix that were left out, since their case did not run before it.
    window: int = 0  # How many runs after the fix are compared in the end, where pairing changed `before`.

    @property
    def means(self) -> list[float | None]:
        if self.pairs:
            return self.pairs.means
        return [sum(p.value for p in side) / len(side) if side else None for side in (self.before, self.after)]

    @property
    def fewest_after(self) -> int | None:
        return fixes.fewest_after(len(self.before))

    @property
    def most_after(self) -> int:
        return self.window or fixes.most_after(len(self.before))

    @property
    def is_final(self) -> bool:
        return len(self.after) + self.unpaired == self.most_after


def watched_runs(topic: Topic) -> QuerySet[Run]:
    return Run.objects.filter(project_id=topic.project_id, excluded=False, **topic.series)


def says(topic: Topic) -> Exists:
    # For filtering a few runs. A join would start from the topic's occurrences, which may be very many.
    topics = Subquery(Wording.objects.filter(pk=OuterRef("wording")).values("topic"))
    return Exists(Occurrence.objects.alias(topic=topics).filter(run=OuterRef("pk"), topic=topic.pk))


def _points(runs: QuerySet[Run], measure: str, most: int) -> tuple[list[Point], int]:
    """Return the first runs that have the measure, and how many were passed over to find them."""
    points, lacking = [], 0
    for run in runs[:LOOK_AT].iterator(20):
        value = value_of(run, measure)
        if value is None:
            lacking += 1
            continue
        points.append(Point(run, value))
        if len(points) == most:
            break
    return points, lacking


def value_of(run: Run, measure: str) -> float | None:
    return metrics.value_in(run.numbers | run.scores | {"overall": None if run.partial else run.overall}, measure)


def watch(topic: Topic, shipped_at: datetime) -> Watch:
    runs = watched_runs(topic)
    is_before, is_after = sides.before_fix(shipped_at, topic.commit), sides.after_fix(shipped_at, topic.commit)
    earlier = runs.filter(is_before).order_by("-occurred_at", "-pk")
    before, prompt = _baseline(topic, earlier)
    later = runs.filter(is_after).order_by("occurred_at", "pk")
    after, lacking = _points(later, topic.measure, fixes.most_after(len(before)))
    values = ([point.value for point in side] for side in (before, after))
    verdict = topic.better and fixes.verdict(*values, lower_is_better=topic.better == naming.LOWER)
    around = runs.filter(occurred_at__range=(shipped_at - _TWO_DAYS, shipped_at + _TWO_DAYS))
    watched = Watch(before, after, verdict, around.exclude(is_before | is_after).count(), lacking, prompt)
    return _paired(topic, watched, earlier) or watched


def _paired(topic: Topic, watched: Watch, earlier: QuerySet[Run]) -> Watch | None:
    """Return the same watch with each case set against itself, if the same cases ran before and after."""
    cases = {point.run.case_key for point in watched.after} - {""}
    if len(cases) < 2:
        return None
    same_cases = earlier.filter(case_key__in=cases).exclude(pk=watched.prompt.pk if watched.prompt else 0)
    pairs = pair(_points(same_cases, topic.measure, LOOK_AT)[0], watched.before, watched.after)
    if pairs is None:
        return None
    rubric = topic.project.rubric(topic.series["rubric"])
    scale = rubric.scale if rubric.is_known and not naming.is_metric(topic.measure, rubric) else None
    is_lower_better = topic.better == naming.LOWER
    return replace(
        watched,
        before=pairs.before,
        after=pairs.after,
        verdict=topic.better and pairs.verdict(scale, lower_is_better=is_lower_better, is_final=watched.is_final),
        pairs=pairs,
        unpaired=len(watched.after) - len(pairs.after),
        window=watched.most_after,
    )


def _baseline(topic: Topic, earlier: QuerySet[Run]) -> tuple[list[Point], Run | None]:
    """Return the runs to compare with, oldest first, and the run that prompted the fix.

    The date of the fix freezes them: later runs never enter, and the order of uploads does not matter.
    """
    recent, _ = _points(earlier, topic.measure, fixes.WINDOW + 1)
    # The run that prompted a fix was picked for being bad, so any later run would tend to beat it.
    mentions = set(Run.objects.filter(says(topic), pk__in=[p.run.pk for p in recent]).values_list("pk", flat=True))
    prompt = next((point.run for point in reversed(recent) if point.run.pk in mentions), None)
    return [point for point in recent if point.run != prompt][: fixes.WINDOW][::-1], prompt


def update(topic: Topic) -> None:
    watched = watch(topic, topic.watched_since) if topic.watched_since else Watch([], [], "")
    if watched.verdict == topic.verdict:
        return
    Topic.objects.filter(pk=topic.pk).update(verdict=watched.verdict, verdict_at=timezone.now())
    if watched.verdict not in ("", fixes.TOO_FEW):
        counts = f"{len(watched.before)} runs before and {len(watched.after)} after"
        text = f"gave the verdict “{Topic.VERDICTS[watched.verdict]}” on {topic.watching}, from {counts}"
        Event.objects.create(topic=topic, field="verdict", text=text, version=topic.version)


def shipped_alongside(topic: Topic, found: Watch) -> QuerySet[Topic]:
    """Other fixes within the runs compared, which may share the credit or the blame."""
    others = Topic.objects.filter(project_id=topic.project_id, status="shipped", merged_into=None).exclude(pk=topic.pk)
    others = others.filter(fixed_at__gte=found.before[0].run.occurred_at if found.before else topic.fixed_at)
    if found.is_final:
        others = others.filter(fixed_at__lt=found.after[-1].run.occurred_at)
    return others.filter(series__rubric=topic.series["rubric"]).select_related("project").order_by("fixed_at")
