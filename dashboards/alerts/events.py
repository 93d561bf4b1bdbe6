"""What has happened in a project that is recent and has not been told."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Max
from django.utils import timezone

from dashboards.alerts.sending import account_of
from dashboards.analysis import fixes
from dashboards.models import Alert, Event, Person, Topic
from dashboards.queries.filters import Series, all_series
from dashboards.queries.frames import run_frame
from dashboards.services.shifts import Reviewed, standing_shifts
from dashboards.topics.fixes import cautions, sides, verdicts
from evaluations.core.errors import quote
from evaluations.core.report import fingerprint, judge_title
from evaluations.models import Project
from evaluations.text.printing import timestamp

RECENT = timedelta(days=7)  # News that rests on older runs is history.
_YOUNG = 30  # A level that has held for more runs than this is no news either.


@dataclass(frozen=True)
class News:
    alert: Alert  # Not yet saved.
    at: datetime
    owner: Person | None = None  # Who should hear of it directly.


def of_topics(project: Project) -> Iterator[News]:
    since = timezone.now() - RECENT
    yield from _regressions(project, since)
    told = set(project.alerts.filter(created_at__gte=since).values_list("key", flat=True))
    events = Event.objects.filter(
        topic__project=project, topic__merged_into=None, field__in=("owner", "verdict"), created_at__gte=since
    )
    # Only the last word on each field still holds.
    last = events.values("topic", "field").annotate(last=Max("pk")).values("last")
    for event in (
        Event.objects.filter(pk__in=last).select_related("topic__project", "topic__owner__user").order_by("pk")
    ):
        topic, key = event.topic, f"event:{event.pk}"
        if key in told:
            continue
        if event.field == "owner" and topic.owner:
            text = f"{event.author} assigned the {topic.kind} {quote(topic.title, 160)} to {topic.owner.name}."
            account = account_of(topic.owner)
            did_it = account is not None and account.username == event.author
            yield News(
                _alert(topic, Alert.Kind.ASSIGNMENT, key, text), event.created_at, None if did_it else topic.owner
            )
        elif event.field == "verdict" and (text := _verdict(topic, since)):
            alert = _alert(topic, Alert.Kind.VERDICT, key, text, measure=topic.measure, guessed=topic.guessed)
            if not _repeats(alert):
                yield News(alert, event.created_at, topic.owner)


def _alert(topic: Topic, kind: str, key: str, text: str, **more: str) -> Alert:
    facts: dict[str, object] = {
        topic.kind: topic.pk,
        "title": topic.title,
        "owner": topic.owner and topic.owner.name,
        **more,
    }
    facts |= {"verdict": topic.verdict, "fixed_at": topic.fixed_at and timestamp(topic.fixed_at)}
    facts = {name: value for name, value in facts.items() if value}
    return Alert(project=topic.project, kind=kind, key=key, text=text, path=topic.get_absolute_url(), facts=facts)


def _regressions(project: Project, since: datetime) -> Iterator[News]:
    """Once for each fix, however often the runs that show it are undone, excluded or brought back."""
    for bug in (
        project.topics.filter(regressed=True, is_past=False, merged_into=None)
        .select_related("owner__user")
        .order_by("pk")
    ):
        lately = sides.regressing_runs(bug).filter(occurred_at__gte=since).order_by("-occurred_at")
        if seen := lately.values_list("occurred_at", flat=True).first():
            key = fingerprint(["regression", bug.pk, bug.fixed_at and timestamp(bug.fixed_at)])
            text = f"The bug {quote(bug.title, 160)} is back, in a run from after its fix."
            last_regressed = bug.events.filter(field="regressed").aggregate(last=Max("created_at"))["last"]
            yield News(_alert(bug, Alert.Kind.REGRESSION, key, text), max(seen, last_regressed or seen), bug.owner)


def _verdict(topic: Topic, since: datetime) -> str:
    if topic.verdict in ("", fixes.TOO_FEW) or topic.fixed_at is None:
        return ""
    watch = verdicts.watch(topic, topic.fixed_at)
    if not (watch.before and watch.after) or watch.after[-1].run.occurred_at < since:
        return ""
    before, after = watch.means
    moved = f"The mean of {topic.measure} went from {before:.4g} to {after:.4g}."
    verdict = f"Verdict on the fix {quote(topic.title, 160)}: {Topic.VERDICTS[topic.verdict].lower()}."
    return f"{verdict} {moved} {cautions.plain_count(topic, topic.fixed_at)} {topic.question}".rstrip()


def _repeats(alert: Alert) -> bool:
    # A verdict that lapsed and came back, as when an upload is undone and sent again, has not changed.
    last = alert.project.alerts.filter(kind=alert.kind, path=alert.path).order_by("pk").last()
    return last is not None and all(last.facts.get(k) == alert.facts.get(k) for k in ("verdict", "measure", "fixed_at"))


def of_shifts(project: Project) -> Iterator[News]:
    now = timezone.now()
    for series in all_series(project):
        if not series.runs.filter(occurred_at__gte=now - RECENT).exists():
            continue
        frame = run_frame(series)
        for reviewed in standing_shifts(series, frame):
            shift, times = reviewed.shift, frame["occurred_at"]
            is_news = times.iloc[shift.after[-1]] >= now - RECENT and (
                len(shift.after) <= _YOUNG or reviewed.at >= now - RECENT
            )
            if is_news and not _was_told(series, reviewed, times.iloc[shift.before[len(shift.before) // 2]]):
                yield News(_shift_alert(series, reviewed), now)


def _strand(series: Series, found: Reviewed) -> dict[str, str]:
    return {**series.key, "subject": found.shift.subject, "direction": "up" if found.shift.rose else "down"}


def _was_told(series: Series, found: Reviewed, since: datetime) -> bool:
    # Its start is an estimate that moves, so any alert the same way from the middle of the old level on is this.
    strand = {f"facts__{key}": value for key, value in _strand(series, found).items()}
    starts = series.project.alerts.filter(kind=Alert.Kind.SHIFT, **strand).values_list("facts", flat=True)
    return any(facts["at"] >= timestamp(since) for facts in starts)


def _shift_alert(series: Series, found: Reviewed) -> Alert:
    size, subject = found.shift.size, found.shift.subject
    what = f"The {series.rubric.title} score ({judge_title(series.judge)}{f', {quote(subject)}' if subject else ''})"
    text = (
        f"{what} {'rose' if found.shift.rose else 'fell'} from {size.before:.1f} to {size.after:.1f} "
        f"at {quote(found.name)}, and has stayed there for {size.runs_after} runs."
    )
    levels = {"before": round(size.before, 2), "after": round(size.after, 2)}
    facts = {**_strand(series, found), "run": found.run, "at": timestamp(found.at), **levels}
    key = fingerprint([_strand(series, found), found.run, facts["at"]])
    return Alert(project=series.project, kind=Alert.Kind.SHIFT, key=key, text=text, path=found.url, facts=facts)
