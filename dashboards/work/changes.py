"""People's changes to a topic. Each is recorded, and none overwrites another's unseen."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from dashboards.models import Event, Topic
from dashboards.work import looking, owners, upkeep
from evaluations.errors import Refusal, quote

LABELS = {
    "due": "due date",
    "fixed_at": "date of the fix",
    "pull_request": "pull request",
    "measure": "measure to watch",
    "better": "better direction",
}


class Conflict(Refusal):
    pass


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
        if changes:
            _apply(topic, author, changes)
    return topic


def _differences(topic: Topic, values: dict[str, Any]) -> dict[str, Any]:
    status = values.get("status", topic.status)
    if status not in topic.statuses:
        raise Refusal(f"A {topic.kind} is one of {', '.join(topic.statuses)}, not {quote(status)}.")
    changes = {field: value for field, value in values.items() if getattr(topic, field) != value}
    if changes.get("fixed_at") and changes["fixed_at"] > timezone.now() + timedelta(days=1):
        raise Refusal("The date of the fix is in the future. Set it when the fix has shipped.")
    fixed_anew = "status" in changes or ("status" in values and topic.regressed)
    if status not in Topic.FIXED:
        if changes.get("fixed_at"):
            raise Refusal("Only what is shipped or resolved has a date of the fix. Set the status too.")
        changes |= {"fixed_at": None} if topic.fixed_at else {}
    elif not changes.get("fixed_at") and (fixed_anew or "fixed_at" in changes):
        changes["fixed_at"] = timezone.now().replace(microsecond=0)
    return changes


def _check_unseen(topic: Topic, seen: int, changes: dict[str, Any]) -> None:
    if unseen := list(topic.events.filter(version__gt=seen, field__in=changes).order_by("pk")):
        happened = "; ".join(f"{event.author} {event.text}" for event in unseen)
        raise Conflict(f"Not saved: while you had {quote(topic.title)} open, {happened}. Save again to overrule that.")


def _apply(topic: Topic, author: str, changes: dict[str, Any]) -> None:
    topic.version += 1
    for field, value in changes.items():
        before = _shown(topic, field)
        setattr(topic, field, value)
        label, after = LABELS.get(field, field), _shown(topic, field)
        text = f"set the {label} to {after}" if after else f"cleared the {label}"
        text += f" (it was {before})" if before else ""
        Event.objects.create(topic=topic, author=author, field=field, text=text, version=topic.version)
    topic.save()
    upkeep.review(Topic.objects.filter(pk=topic.pk))
    looking.look_later(topic.project)
    topic.refresh_from_db()


def _shown(topic: Topic, field: str) -> str:
    value = getattr(topic, field)
    if isinstance(value, datetime):
        return f"{timezone.localtime(value):%Y-%m-%d %H:%M}"
    if field == "priority":
        return topic.get_priority_display().lower()
    return str(value or "").replace("_", " ") if field in ("status", "classification") else str(value or "")


def comment(topic: Topic, author: str, text: str) -> Event:
    return Event.objects.create(topic=topic, author=author, text=text, version=topic.version)
