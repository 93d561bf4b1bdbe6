"""What a person should know beside a verdict: the plain counts, what stands in its way, and what it leaves out."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from math import inf

from django.db.models import Q, QuerySet
from django.template.defaultfilters import pluralize

from dashboards import times
from dashboards.analysis import fixes
from dashboards.analysis.measures import metrics, naming
from dashboards.models import Topic
from dashboards.models.topics import series_title
from dashboards.queries.frames import breakdown_names
from dashboards.topics.fixes import sides, verdicts
from dashboards.topics.fixes.verdicts import LOOK_AT, Watch
from evaluations.models import Run

_MOST_NAMED = 3


@dataclass(frozen=True)
class Count:
    """In how many runs on each side of a fix something was seen."""

    before: int
    of_before: int
    since: int
    of_since: int

    def __str__(self) -> str:
        before = f"{self.before} of {self.of_before} run{pluralize(self.of_before)} before"
        return f"seen in {before}, {self.since} of {self.of_since} since"


def _nearest(runs: QuerySet[Run], fixed_at: datetime, commit: str) -> list[QuerySet[Run]]:
    before = runs.filter(sides.before_fix(fixed_at, commit)).order_by("-occurred_at", "-pk")
    since = runs.filter(sides.after_fix(fixed_at, commit)).order_by("occurred_at", "pk")
    return [before[:LOOK_AT], since[:LOOK_AT]]


def _counted(before: list[bool], since: list[bool]) -> Count:
    return Count(sum(before), len(before), sum(since), len(since))


def _runs_for_bug(bug: Topic, fixed_at: datetime) -> QuerySet[Run]:
    """Return the runs of the series that last had a bug, less those that could be on either side of its fix."""
    series = sides.runs_with(bug).order_by("-occurred_at").values("rubric", "judge").first()
    is_placed = sides.before_fix(fixed_at, bug.commit) | sides.surely_after_fix(fixed_at, bug.commit)
    runs = Run.objects.filter(is_placed, project_id=bug.project_id, excluded=False)
    return runs.filter(**series) if series else runs.none()


def _has_had(bug: Topic) -> Q:
    return Q(subject__in=sides.runs_with(bug).values("subject"))


def times_raised(topic: Topic, fixed_at: datetime) -> Count:
    """Count the runs that raise a topic. A bug's are those of the subjects that have had it."""
    if topic.kind == Topic.Kind.BUG:
        runs = _runs_for_bug(topic, fixed_at).filter(_has_had(topic))
    else:
        runs = verdicts.watched_runs(topic)
    nearest = _nearest(runs, fixed_at, topic.commit)
    return _counted(*(list(side.values_list(verdicts.says(topic), flat=True)) for side in nearest))


def times_above_zero(topic: Topic, fixed_at: datetime) -> Count | None:
    """Count the runs that have any of the watched fault. None if the measure is no count of faults."""
    if topic.better != naming.LOWER or not metrics.counts_faults(topic.measure):
        return None
    flags = []
    for side in _nearest(verdicts.watched_runs(topic), fixed_at, topic.commit):
        values = [metrics.value_in(numbers, topic.measure) for numbers in side.values_list("numbers", flat=True)]
        flags.append([value > 0 for value in values if value is not None])
    return _counted(*flags) if any(flags) else None


def plain_count(topic: Topic, fixed_at: datetime) -> str:
    """Say how often the fault was seen, which needs no statistics. The run that prompted the fix counts here."""
    raised, measured = times_raised(topic, fixed_at), times_above_zero(topic, fixed_at)
    sentences = [] if measured is None else [f"The fault ({topic.measure} above 0) was {measured}."]
    if raised != measured and (raised.before or raised.since or topic.origin != Topic.Origin.PERSON):
        sentences.append(f"This {topic.kind} was {raised}.")
    if topic.kind == Topic.Kind.BUG:
        since = _runs_for_bug(topic, fixed_at).filter(sides.after_fix(fixed_at, topic.commit))
        if others := since.exclude(_has_had(topic)).count():
            sentences.append(f"Not counted: {_runs(others)} since, of subjects that never had it.")
    return " ".join(sentences)


def at_shipping(topic: Topic) -> list[str]:
    """List what needs a person before a fix can get a verdict that means something."""
    if topic.watched_since is None:
        return []
    return [text for text in (topic.question, obstacle(topic, verdicts.watch(topic, topic.watched_since))) if text]


def before_shipping(topic: Topic) -> list[str]:
    """Warn of a measure that a person typed and no recent run has, which may be a misspelling."""
    if topic.origin != Topic.Origin.PERSON or not (topic.measure and topic.needs_work):
        return []
    runs = verdicts.watched_runs(topic).order_by("-occurred_at")[:LOOK_AT]
    if any(verdicts.value_of(run, topic.measure) is not None for run in runs):
        return []
    return [f"No recent run has a number for {topic.measure}. Check its spelling, or there can be no verdict."]


def obstacle(topic: Topic, watch: Watch) -> str:
    """Say why no number of later runs could show an improvement, if none could."""
    before = [point.value for point in watch.before]
    if not before and not watch.prompt:
        keys = [name for name in breakdown_names(verdicts.watched_runs(topic)) if name.startswith(f"{topic.measure}.")]
        advice = f"Watch one of its keys, such as {keys[0]}." if keys else "Watch another measure or series."
        return f"No verdict can ever come: no run before the fix has a number for {topic.measure}. {advice}"
    if len(before) < fixes.FEWEST_BEFORE:
        besides = " besides the one that prompted it" if watch.prompt else ""
        return (
            f"No verdict can ever come: it takes {fixes.FEWEST_BEFORE} runs before the fix{besides}, and this has "
            f"{len(before)}. Upload earlier runs, or go by the plain count."
        )
    # Pairs can show a gain in a few cases, though most of the runs before had no room for one.
    if not topic.better or (watch.pairs and len(set(before)) > 1):
        return ""
    return _no_room(topic, before, watch.most_after)


def _no_room(topic: Topic, before: list[float], runs_after: int) -> str:
    """Warn if so many runs before the fix were at the measure's best that perfect runs could not beat them."""
    is_lower_better, condition = topic.better == naming.LOWER, ""
    rubric = topic.project.rubric(topic.series["rubric"])
    if rubric.is_known and not naming.is_metric(topic.measure, rubric):
        best = rubric.scale.lowest if is_lower_better else rubric.scale.highest
    elif is_lower_better:
        best = 0 if min(before) >= 0 else -inf
    else:
        best = metrics.ceiling(topic.measure) or inf
        if best < max(before):
            best = inf  # These reports count it in another way.
        elif best == inf and max(before) in (1, 100):  # Most likely a share or a flag, but its name does not prove it.
            best, condition = max(before), f" unless the measure can go above {max(before):g}"
    if fixes.verdict(before, [best] * runs_after, lower_is_better=is_lower_better) == fixes.IMPROVED:
        return ""
    return (
        f"“Improved” can never come{condition}: {topic.measure} was already {best:g} in {before.count(best)} of the "
        f"{len(before)} runs compared before the fix. Watch another measure, or go by the plain count."
    )


def notes(topic: Topic, fixed_at: datetime, watch: Watch) -> list[str]:
    """List the runs that a verdict leaves out, or may have put on the wrong side."""
    sentences = [_outside(topic, fixed_at)]
    if watch.lacking:
        sentences.append(f"Left out: {_runs(watch.lacking)} since the fix with no number for {topic.measure}.")
    if watch.unpaired:
        besides = ", besides the run that prompted the fix" if watch.prompt else ""
        sentences.append(
            f"Left out: {_runs(watch.unpaired)} since the fix with no earlier run of the same case{besides}."
        )
    if watch.undated:
        sentences.append(
            f"Left out: {_runs(watch.undated)} from the day of the fix, which could be on either side of it. "
            "Give both the run and the fix a time of day, or name the fix's commit."
        )
    compared = Run.objects.filter(pk__in=[point.run.pk for point in watch.after])
    if undated := compared.filter(sides.UNDATED).exclude(sides.of_commit(topic.commit)).count():
        sentences.append(f"Counted as after by the time of a file or an upload alone: {_runs(undated)} with no date.")
    if watch.after:
        first = watch.after[0].run.occurred_at
        if late := sum(point.run.occurred_at > first for point in watch.before):
            sentences.append(
                f"Counted as before, though later than the first run of commit {topic.commit}: {_runs(late)}. "
                f"If the fix was in from then on, date it {times.shown(first)}."
            )
    return [sentence for sentence in sentences if sentence]


def _runs(number: int) -> str:
    return f"{number:,} run{pluralize(number)}"


def _outside(topic: Topic, fixed_at: datetime) -> str:
    same_rubric = Run.objects.filter(project_id=topic.project_id, excluded=False, rubric=topic.series["rubric"])
    outside = same_rubric.filter(sides.after_fix(fixed_at, topic.commit)).exclude(**topic.series)
    keys = [key for key in ("rubric", "judge", "subject") if key in topic.series]
    sizes = Counter(series_title(series) for series in outside.order_by("occurred_at").values(*keys)[:LOOK_AT])
    if not sizes:
        return ""
    named = [f"{_runs(size)} of {title}" for title, size in sizes.most_common(_MOST_NAMED)]
    more = ", and others" if len(sizes) > _MOST_NAMED or sizes.total() == LOOK_AT else ""
    return f"Since the fix but outside the watched series, and so not counted: {'; '.join(named)}{more}."
