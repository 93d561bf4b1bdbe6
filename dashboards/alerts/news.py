"""What has happened in a project that is recent and has not been told."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Max
from django.utils import timezone

from dashboards.analysis import fixes
from dashboards.filters import Series, all_series
from dashboards.frames import run_frame
from dashboards.models import Alert, Event, Occurrence, Person, Topic
from dashboards.shifts import Reviewed, standing_shifts
from dashboards.work import verdicts
from evaluations.errors import quote
from evaluations.export import timestamp
from evaluations.models import Project
from evaluations.report import fingerprint

RECENT = timedelta(days=7)  # News that rests on older runs is history.
_YOUNG = 30  # A level that has held for more runs than this is no news either.
_KINDS = {"owner": Alert.Kind.ASSIGNMENT, "regressed": Alert.Kind.REGRESSION, "verdict": Alert.Kind.VERDICT}


@dataclass(frozen=True)
class News:
    alert: Alert  # Not yet saved.
    at: datetime
    owner: Person | None = None  # Who should hear of it directly.


def of_topics(project: Project) -> Iterator[News]:
    since = timezone.now() - RECENT
    told = set(project.alerts.filter(created_at__gte=since).values_list("key", flat=True))
    events = Event.objects.filter(
        topic__project=project, topic__merged_into=None, field__in=_KINDS, created_at__gte=since
    )
    # Only the last word on each field still holds.
    last = events.values("topic", "field").annotate(last=Max("pk")).values("last")
    for event in (
        Event.objects.filter(pk__in=last).select_related("topic__project", "topic__owner__user").order_by("pk")
    ):
        if (key := f"event:{event.pk}") in told or not (text := _text(event, since)):
            continue
        topic, owner = event.topic, event.topic.owner
        facts = {topic.kind: topic.pk, "title": topic.title, "owner": owner and owner.name, "verdict": topic.verdict}
        alert = Alert(project=project, kind=_KINDS[event.field], key=key, text=text, path=topic.get_absolute_url())
        alert.facts = {name: value for name, value in facts.items() if value}
        did_it = owner and owner.user and owner.user.username == event.author
        yield News(alert, event.created_at, None if did_it else owner)


def _text(event: Event, since: datetime) -> str:
    topic, title = event.topic, quote(event.topic.title, 160)
    if event.field == "owner":
        return f"{event.author} assigned the {topic.kind} {title} to {topic.owner.name}." if topic.owner else ""
    if event.field == "regressed":
        lately = Occurrence.objects.filter(wording__topic=topic, run__occurred_at__gte=since, run__excluded=False)
        return f"The bug {title} is back, in a run dated after its fix." if topic.regressed and lately.exists() else ""
    if topic.verdict in ("", fixes.TOO_FEW) or topic.fixed_at is None:
        return ""
    watch = verdicts.watch(topic, topic.fixed_at)
    if not (watch.before and watch.after) or watch.after[-1].run.occurred_at < since:
        return ""
    before, after = watch.means
    moved = f"The mean of {topic.measure} went from {before:.4g} to {after:.4g}."
    return f"Verdict on the fix {title}: {Topic.VERDICTS[topic.verdict].lower()}. {moved}"


def of_shifts(project: Project) -> Iterator[News]:
    now = timezone.now()
    for series in all_series(project):
        if not series.runs.filter(occurred_at__gte=now - RECENT).exists():
            continue
        frame = run_frame(series.runs, series.rubric)
        for found in standing_shifts(series, frame):
            shift, times = found.shift, frame["occurred_at"]
            is_news = times[shift.after[-1]] >= now - RECENT and (
                len(shift.after) <= _YOUNG or found.at >= now - RECENT
            )
            if is_news and not _was_told(series, found, times[shift.before[len(shift.before) // 2]]):
                yield News(_shift_alert(series, found), now)


def _strand(series: Series, found: Reviewed) -> dict[str, str]:
    return {**series.key, "subject": found.shift.subject, "direction": "up" if found.shift.rose else "down"}


def _was_told(series: Series, found: Reviewed, since: datetime) -> bool:
    """Its start is an estimate that moves, so any alert the same way from the middle of the old level on is this."""
    strand = {f"facts__{key}": value for key, value in _strand(series, found).items()}
    starts = series.project.alerts.filter(kind=Alert.Kind.SHIFT, **strand).values_list("facts", flat=True)
    return any(facts["at"] >= timestamp(since) for facts in starts)


def _shift_alert(series: Series, found: Reviewed) -> Alert:
    size, subject = found.shift.size, found.shift.subject
    what = f"The {series.rubric.title.lower()} score ({series.judge}{f', {quote(subject)}' if subject else ''})"
    text = (
        f"{what} {'rose' if found.shift.rose else 'fell'} from {size.before:.1f} to {size.after:.1f} "
        f"at {quote(found.name)}, and has stayed there for {size.runs_after} runs."
    )
    levels = {"before": round(size.before, 2), "after": round(size.after, 2)}
    facts = {**_strand(series, found), "run": found.run, "at": timestamp(found.at), **levels}
    key = fingerprint([_strand(series, found), found.run, facts["at"]])
    return Alert(project=series.project, kind=Alert.Kind.SHIFT, key=key, text=text, path=found.url, facts=facts)
