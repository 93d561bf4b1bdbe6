"""People's changes to a topic. Each is recorded, and none overwrites another's unseen."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from dashboards import schedule, times
from dashboards.analysis.measures import metrics, naming, targets
from dashboards.models import Event, Topic
from dashboards.models.topics import series_title
from dashboards.topics import owners, upkeep
from dashboards.topics.fixes import sides
from evaluations.core.errors import Conflict, Refusal, quote
from evaluations.core.labels import is_same_commit

LABELS = {
    "due": "due date",
    "fixed_at": "date of the fix",
    "pull_request": "pull request",
    "measure": "measure to watch",
    "better": "better direction",
    "series": "series to watch",
}


def change(topic: Topic, author: str, seen: int | None = None, /, **values: Any) -> Topic:
    """Set these fields; an owner is given by name. `seen` is the version that the author was looking at.

    Raises `Conflict`, and changes nothing, if someone has since set one of the same fields otherwise.
    """
    with transaction.atomic():
        topic.project.lock()
        topic = Topic.objects.select_related("project", "owner").get(pk=topic.pk)
        if topic.merged_into_id:
            raise Conflict(f"{quote(topic.title)} has been merged into {quote(topic.current().title)}.")
        if "owner" in values:
            values["owner"] = owners.person_named(topic.project, values["owner"])
        changes = _differences(topic, values)
        if seen is not None:
            _check_unseen(topic, seen, changes)
        record(topic, author, changes)
    return topic


def _differences(topic: Topic, values: dict[str, Any]) -> dict[str, Any]:
    status = values.get("status", topic.status)
    if status not in topic.statuses:
        raise Refusal(f"A {topic.kind} is one of {', '.join(topic.statuses)}, not {quote(status)}.")
    series = values.get("series", topic.series)
    if series != topic.series and not topic.project.runs.filter(**series).exists():
        raise Refusal(f"No run is in the series {quote(series_title(series))}.")
    values = values | _watching(topic, values)
    changes = {field: value for field, value in values.items() if getattr(topic, field) != value}
    if changes.get("fixed_at") and changes["fixed_at"] > timezone.now() + timedelta(days=1):
        raise Refusal("The date of the fix is in the future. Set it when the fix has shipped.")
    if status not in Topic.FIXED:
        if changes.get("fixed_at"):
            raise Refusal("Only what is shipped or resolved has a date of the fix. Set the status too.")
        return changes | ({"fixed_at": None, "last_fixed_at": topic.fixed_at} if topic.fixed_at else {})
    if "status" in changes and not changes.get("fixed_at") and _is_the_last_fix(topic, changes):
        return changes | {"fixed_at": topic.last_fixed_at}
    fixed_anew = "status" in changes or ("status" in values and topic.regressed)
    if not changes.get("fixed_at") and (fixed_anew or "fixed_at" in changes):
        changes["fixed_at"] = timezone.now().replace(microsecond=0)
    if fixed_anew and "commit" not in values and _failed_at_its_commit(topic):
        changes["commit"] = ""  # Its runs would regress the new fix too.
    return changes


def _is_the_last_fix(topic: Topic, changes: dict[str, Any]) -> bool:
    """Say whether a topic is going back to the fix that it had, rather than getting a new one."""
    commit = changes.get("commit") or topic.commit
    if topic.last_fixed_at is None or (topic.commit and not is_same_commit(topic.commit, commit)):
        return False
    since = sides.surely_after_fix(topic.last_fixed_at, topic.commit)
    return topic.kind == Topic.Kind.RECOMMENDATION or not sides.runs_with(topic).filter(since).exists()


def _failed_at_its_commit(topic: Topic) -> bool:
    was_fixed = topic.kind == Topic.Kind.BUG and bool(topic.fixed_at or topic.last_fixed_at)
    return was_fixed and sides.runs_with(topic).filter(sides.of_commit(topic.commit)).exists()


def _watching(topic: Topic, values: dict[str, Any]) -> dict[str, str]:
    """Return the measure, its direction and what is still a guess, once a person has given either of the two."""
    if "measure" not in values:
        return {"guessed": ""} if values.get("better") and topic.guessed == targets.DIRECTION else {}
    measure = metrics.tidied(values["measure"])
    if not measure:
        return {"measure": "", "better": "", "guessed": ""}
    rubric = topic.project.rubric(values.get("series", topic.series)["rubric"])
    known = naming.known_way(measure, rubric)
    if "better" in values:
        better = known = values["better"]
    elif measure == topic.measure:
        better = topic.better
        known = known if topic.guessed else better
    else:
        better = naming.better_way(measure, rubric)  # The old direction was for the old measure.
    return {"measure": measure, "better": better, "guessed": "" if better and better == known else targets.DIRECTION}


def _check_unseen(topic: Topic, seen: int, changes: dict[str, Any]) -> None:
    if unseen := list(topic.events.filter(version__gt=seen, field__in=changes).order_by("pk")):
        happened = "; ".join(f"{event.author} {event.text}" for event in unseen)
        raise Conflict(f"Not saved: while you had {quote(topic.title)} open, {happened}. Save again to overrule that.")


def record(topic: Topic, author: str, values: dict[str, Any]) -> None:
    """Save these values as they are, and note each change in the history. The caller holds the project's lock."""
    changes = {field: value for field, value in values.items() if getattr(topic, field) != value}
    if not changes:
        return
    topic.version += 1
    for attribute, value in changes.items():
        field = attribute.removesuffix("_id")
        before = _shown(topic, field)
        setattr(topic, attribute, value)
        label, after = LABELS.get(field, field), _shown(topic, field)
        text = f"set the {label} to {after}" if after else f"cleared the {label}"
        text += f" (it was {before})" if before else ""
        if changes == {"guessed": ""}:
            field, text = "measure", f"confirmed the measure {topic.watching}"
        if field not in ("guessed", "last_fixed_at"):
            Event.objects.create(topic=topic, author=author, field=field, text=text, version=topic.version)
    topic.save()
    upkeep.review(Topic.objects.filter(pk=topic.pk))
    schedule.look_later(topic.project)
    topic.refresh_from_db()


def _shown(topic: Topic, field: str) -> str:
    value = getattr(topic, field)
    if isinstance(value, datetime):
        return times.shown(value)
    if field == "series":
        return topic.series_title
    if field == "priority":
        return topic.get_priority_display().lower()
    return str(value or "").replace("_", " ") if field in ("status", "classification") else str(value or "")


def comment(topic: Topic, author: str, text: str) -> Event:
    return Event.objects.create(topic=topic, author=author, text=text, version=topic.version)
