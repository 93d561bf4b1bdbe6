"""What the topic that stays takes over in a merge, and gives back when the merge is undone."""

from typing import Any

from dashboards.analysis.measures import targets
from dashboards.models import Decision, Topic
from dashboards.models.topics import MACHINE_MARK
from dashboards.topics import changes

_WATCHED = ("measure", "better", "guessed")


def inheritance(kept: Topic, gone: Topic) -> dict[str, Any]:
    """Return the values that `kept` takes: what only `gone` had filled in, the higher priority and the later fix."""
    fields = [f for f in ("owner_id", "due", "pull_request", "file") if getattr(gone, f) and not getattr(kept, f)]
    if gone.priority < kept.priority:
        fields.append("priority")
    if kept.fixed_at and gone.fixed_at and gone.fixed_at > kept.fixed_at:
        fields += ["fixed_at", "commit"]
    same_rubric = kept.series.get("rubric") == gone.series.get("rubric")
    if same_rubric and _sureness(gone) > _sureness(kept):
        fields += _WATCHED
    return {field: getattr(gone, field) for field in fields}


def _sureness(topic: Topic) -> tuple[bool, bool]:
    return bool(topic.measure), bool(topic.measure) and topic.guessed != targets.MEASURE


def inherit(kept: Topic, gone: Topic, author: str) -> dict[str, list[str | None]]:
    """Save what `kept` takes over, and return the record of it that a `Decision` keeps."""
    values = inheritance(kept, gone)
    if MACHINE_MARK in author and kept.events.filter(field="measure").exists():
        values = {field: value for field, value in values.items() if field not in _WATCHED}  # A person may have chosen.
    record = _record(kept, values)
    changes.record(kept, author, values)
    return record


def _as_text(value: Any) -> str | None:
    return None if value is None else str(value)


def _record(kept: Topic, values: dict[str, Any]) -> dict[str, list[str | None]]:
    return {field: [_as_text(getattr(kept, field)), _as_text(value)] for field, value in values.items()}


def _value(field: str, text: str | None) -> Any:
    return next(f for f in Topic._meta.fields if f.attname == field).to_python(text)


def give_back(undone: Decision, holder: Topic, author: str) -> None:
    """Leave the topics merged into `holder` as if this merge had never been. What people changed since stays.

    Later merges may have passed its values on, or been passed over for them, so those are undone too and made again.
    """
    family = holder.family()
    topics = Topic.objects.in_bulk(family)
    merges = Decision.objects.filter(action=Decision.Action.MERGE, topic__in=family, pk__gte=undone.pk)
    steps = [(merge, topics[topics[merge.topic_id].merged_into_id]) for merge in merges.order_by("pk")]
    restored = set()
    for merge, kept in reversed(steps):
        for field, (before, after) in merge.inherited.items():
            if getattr(kept, field) == _value(field, after):
                setattr(kept, field, _value(field, before))
                restored.add(field)
    for merge, kept in steps[1:]:
        values = {f: value for f, value in inheritance(kept, topics[merge.topic_id]).items() if f in restored}
        merge.inherited = _record(kept, values)
        merge.save()
        for field, value in values.items():
            setattr(kept, field, value)
    for stored in Topic.objects.filter(pk__in={kept.pk for _, kept in steps}):
        changes.record(stored, author, {field: getattr(topics[stored.pk], field) for field in sorted(restored)})
