"""People's rulings on what is the same topic. All can be undone, and all hold for later uploads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction

from dashboards import schedule
from dashboards.models import Decision, Event, Occurrence, Topic, Wording
from dashboards.queries import counts
from dashboards.topics import inheritance, upkeep
from dashboards.topics.grouping import new_topic
from evaluations.core.errors import Refusal, quote
from evaluations.core.report import Bug, Recommendation

Action = Decision.Action


@contextmanager
def _deciding(*topics: Topic, regroups: bool = True) -> Iterator[None]:
    with transaction.atomic():
        topics[0].project.lock()
        for topic in topics:
            topic.refresh_from_db()
            if topic.merged_into_id:
                raise Refusal(f"{quote(topic.title)} has already been merged into {quote(topic.current().title)}.")
        yield
        project = topics[0].project
        if regroups:
            counts.update(project, from_scratch=True)
            schedule.refresh_later(project)
        upkeep.review(project.topics.all())


def _record(action: str, topic: Topic, others: Sequence[Topic], author: str, wordings: Sequence[int] = ()) -> Decision:
    decision = Decision.objects.create(action=action, topic=topic, author=author)
    decision.others.set(others)
    decision.wordings.set(wordings)
    return decision


def _note(topic: Topic, author: str, text: str) -> None:
    Event.objects.create(topic=topic, author=author, field="grouping", text=text, version=topic.version)


def merge(one: Topic, other: Topic, author: str) -> Topic:
    """Merge two topics. Return the one that stays: the one whose work has gone further, or that is in more runs."""
    if one.pk == other.pk or (one.kind, one.project_id) != (other.kind, other.project_id):
        raise Refusal(f"A {one.kind} can be merged only with another {one.kind} of its project.")
    with _deciding(one, other):
        gone, kept = sorted((one, other), key=_weight)
        decision = _record(Action.MERGE, gone, [kept], author, list(gone.wordings.values_list("pk", flat=True)))
        gone.wordings.update(topic=kept)
        Topic.objects.filter(pk=gone.pk).update(merged_into=kept)
        _note(kept, author, f"merged in {quote(gone.title, 120)}, which was {_standing(gone)}")
        decision.inherited = inheritance.inherit(kept, gone, author)
        decision.save()
    return Topic.objects.get(pk=kept.pk)


def _weight(topic: Topic) -> tuple[int, bool, int, int]:
    # Setting something aside must not hide a live topic that turns out to be the same.
    progress = -1 if topic.status in ("ignored", "dismissed") else topic.statuses.index(topic.status)
    occurrences = Occurrence.objects.filter(wording__topic=topic).count()
    return progress, topic.owner_id is not None, occurrences, -topic.pk


def _standing(topic: Topic) -> str:
    return topic.status.replace("_", " ") + (f" and owned by {topic.owner}" if topic.owner else "")


def reject(topic: Topic, others: Sequence[Topic], author: str, *, done: bool = False) -> None:
    """Stop suggesting these for each other. `done` also takes `topic` out of the triage queue."""
    with _deciding(topic, regroups=False):
        _record(Action.REJECT, topic, others, author)
        Topic.objects.filter(pk=topic.pk).update(triaged=done or topic.triaged)


def split(wording: Wording, author: str, *, exact: bool = False) -> Topic:
    """Make a topic of this wording, with those that differ from it only in masked parts unless `exact`."""
    old = wording.topic
    with _deciding(old):
        moving = old.wordings.filter(pk=wording.pk) if exact else old.wordings.filter(mask=wording.mask)
        ids = list(moving.values_list("pk", flat=True))
        first = Occurrence.objects.filter(wording__in=moving).order_by("run__occurred_at").first()
        if first is None or len(ids) == old.wordings.count():
            raise Refusal("There is nothing to split this wording from.")
        topic = new_topic(first.run, (Bug if old.kind == Topic.Kind.BUG else Recommendation)(**first.said))
        topic.triaged = True
        topic.save()
        moving.update(topic=topic, apart=exact)
        _record(Action.SPLIT, topic, [old], author, ids)
        _note(old, author, f"split off {quote(topic.title, 120)}")
        _note(topic, author, f"split this from {quote(old.title, 120)}")
    return topic


def undo(decision: Decision, author: str) -> Topic:
    """Undo a decision, and return the topic that is worth looking at afterwards."""
    with _deciding(decision.topic.current()):
        if not Decision.objects.filter(pk=decision.pk).exists():
            raise Refusal("That has already been undone.")
        topic = Topic.objects.get(pk=decision.topic_id)
        if decision.action == Action.REJECT:
            Topic.objects.filter(pk=topic.pk).update(triaged=False)
        elif decision.action == Action.MERGE:
            _undo_merge(decision, topic, author)
        else:
            topic = _undo_split(decision, topic, author)
        decision.delete()
    return topic


def _undo_merge(decision: Decision, topic: Topic, author: str) -> None:
    holder = topic.current()
    moved = decision.wordings.all()
    # Texts that arrived since, and joined through one of these, go back with them.
    arrived = holder.wordings.filter(mask__in=moved.filter(apart=False).values("mask"), apart=False)
    ids = {*moved.filter(topic=holder).values_list("pk", flat=True), *arrived.values_list("pk", flat=True)}
    if not ids and moved.exists():
        raise Refusal("What was merged has been split off since. Undo that split first.")
    inheritance.give_back(decision, holder, author)
    Wording.objects.filter(pk__in=ids).update(topic=topic)
    # Later merges carried these along, and undoing those must not fetch them back.
    later = Decision.objects.filter(action=Action.MERGE, pk__gt=decision.pk)
    Decision.wordings.through.objects.filter(decision__in=later, wording__in=ids).delete()
    Topic.objects.filter(pk=topic.pk).update(merged_into=None)
    holder.refresh_from_db()
    _note(holder, author, f"undid the merge of {quote(topic.title, 120)}")


def _undo_split(decision: Decision, topic: Topic, author: str) -> Topic:
    origin = decision.others.get().current()
    if topic.merged_into_id or origin == topic:
        raise Refusal("What was split off has been merged since. Undo that merge first.")
    decision.wordings.update(apart=False)
    topic.wordings.update(topic=origin)
    Topic.objects.filter(pk=topic.pk).update(merged_into=origin)
    _note(origin, author, f"undid the split of {quote(topic.title, 120)}, which was {_standing(topic)}")
    inheritance.inherit(origin, topic, author)
    return origin
