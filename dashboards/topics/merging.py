"""Rulings on what is the same topic, or the same problem. All can be undone, and all hold for later uploads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Q

from dashboards import schedule
from dashboards.models import Decision, Event, Occurrence, Topic, Wording
from dashboards.queries import counts
from dashboards.topics import inheritance, upkeep
from dashboards.topics.grouping import new_topic
from evaluations.core.errors import Refusal, quote
from evaluations.core.report import Bug, Recommendation

Action = Decision.Action
MOVED = "problem"  # The field of the events that tell of moves between problems.
UNMERGED = "unmerged"


@contextmanager
def deciding(*topics: Topic, regroups: bool = True) -> Iterator[None]:
    """Make some decisions about these topics as one change. What is derived from them is worked out once, after."""
    with transaction.atomic():
        topics[0].project.lock()
        project = topics[0].project
        for topic in topics:
            topic.refresh_from_db()
            if topic.merged_into_id:
                raise Refusal(f"{quote(topic.title)} has already been merged into {quote(topic.current().title)}.")
        yield
        if regroups:
            counts.update(project, from_scratch=True)
            schedule.refresh_later(project)
        upkeep.review(project.topics.all())


def _record(
    action: str, topic: Topic, others: Sequence[Topic], author: str, wordings: Sequence[int] = (), reason: str = ""
) -> Decision:
    decision = Decision.objects.create(action=action, topic=topic, author=author, reason=reason)
    decision.others.set(others)
    decision.wordings.set(wordings)
    return decision


def _note(topic: Topic, author: str, text: str, field: str = "grouping") -> None:
    Event.objects.create(topic=topic, author=author, field=field, text=text, version=topic.version)


def merge(one: Topic, other: Topic, author: str, reason: str = "") -> Topic:
    """Merge two topics. Return the one that stays: the one whose work has gone further, or that is in more runs."""
    return merge_all([one, other], author, reason)


def merge_all(
    topics: Sequence[Topic], author: str, reason: str = "", differ: Sequence[Topic] = (), *, done: bool = False
) -> Topic:
    """Merge a cluster, mark it as different from those in `differ`, and with `done` take it out of triage."""
    first = topics[0]
    if len(set(topics)) < len(topics) or any((t.kind, t.project_id) != (first.kind, first.project_id) for t in topics):
        raise Refusal(f"A {first.kind} can be merged only with another {first.kind} of its project.")
    with deciding(*topics):
        *others, kept = sorted(topics, key=_weight)
        decisions = [merge_into(kept, gone, author, reason) for gone in others]
        if differ:
            decisions.append(_record(Action.REJECT, kept, differ, author))
            Topic.objects.filter(pk=kept.pk).update(triaged=done or kept.triaged)
        # Sharing one moment is what lets them be undone as one answer.
        Decision.objects.filter(pk__in=[one.pk for one in decisions]).update(created_at=decisions[0].created_at)
    return Topic.objects.get(pk=kept.pk)


def merge_into(kept: Topic, gone: Topic, author: str, reason: str) -> Decision:
    """Merge `gone` into `kept`. Call it inside `deciding`."""
    decision = _record(Action.MERGE, gone, [kept], author, list(gone.wordings.values_list("pk", flat=True)), reason)
    gone.wordings.update(topic=kept)
    gone.merged_into = kept
    gone.save(update_fields=["merged_into"])
    _note(kept, author, f"merged in {quote(gone.title, 120)}, which was {_standing(gone)}")
    decision.inherited = inheritance.inherit(kept, gone, author)
    decision.save()
    return decision


def leave(topic: Topic, others: Sequence[Topic], author: str, reason: str) -> Decision:
    """Make a topic a problem of its own, apart from these others. Call it inside `deciding`."""
    _note(topic, author, "made this a problem of its own", MOVED)
    return _record(Action.LEAVE, topic, others, author, reason=reason)


def join(topic: Topic, beside: Topic, author: str, reason: str) -> Decision:
    """Put a topic under another's problem. Call it inside `deciding`."""
    _note(topic, author, f"put this under the problem of {quote(beside.title, 120)}", MOVED)
    return _record(Action.JOIN, topic, [beside], author, reason=reason)


def _weight(topic: Topic) -> tuple[int, bool, int, int]:
    # Setting something aside must not hide a live topic that turns out to be the same.
    progress = -1 if topic.status in Topic.SET_ASIDE else topic.statuses.index(topic.status)
    occurrences = Occurrence.objects.filter(wording__topic=topic).count()
    return progress, topic.owner_id is not None, occurrences, -topic.pk


def _standing(topic: Topic) -> str:
    return topic.status.replace("_", " ") + (f" and owned by {topic.owner}" if topic.owner else "")


def reject(topic: Topic, others: Sequence[Topic], author: str, *, done: bool = False) -> None:
    """Stop suggesting these for each other. `done` also takes `topic` out of the triage queue."""
    with deciding(topic, regroups=False):
        Topic.objects.filter(pk=topic.pk).update(triaged=done or topic.triaged)
        _record(Action.REJECT, topic, others, author)


def split(wording: Wording, author: str, *, exact: bool = False) -> Topic:
    """Make a topic of this wording, with those that differ from it only in masked parts unless `exact`."""
    old = wording.topic
    with deciding(old):
        moving = old.wordings.filter(pk=wording.pk) if exact else old.wordings.filter(mask=wording.mask)
        ids = list(moving.values_list("pk", flat=True))
        first = Occurrence.objects.filter(wording__in=moving).order_by("run__occurred_at").first()
        if first is None or len(ids) == old.wordings.count():
            raise Refusal("There is nothing to split this wording from.")
        topic = new_topic(first.run, (Bug if old.kind == Topic.Kind.BUG else Recommendation)(**first.said))
        topic.triaged = topic.read_by_model = True
        topic.save()
        moving.update(topic=topic, apart=exact)
        _record(Action.SPLIT, topic, [old], author, ids)
        _note(old, author, f"split off {quote(topic.title, 120)}")
        _note(topic, author, f"split this from {quote(old.title, 120)}")
    return topic


def undo(decision: Decision, author: str) -> Topic:
    """Undo a decision, and return the topic that is worth looking at afterwards."""
    with deciding(decision.topic.current()):
        if not Decision.objects.filter(pk=decision.pk).exists():
            raise Refusal("That has already been undone.")
        topic = Topic.objects.get(pk=decision.topic_id)
        if decision.action == Action.REJECT:
            Topic.objects.filter(pk=topic.pk).update(triaged=False)
        elif decision.action == Action.MERGE:
            _undo_merge(decision, topic, author)
        elif decision.action == Action.SPLIT:
            topic = _undo_split(decision, topic, author)
        else:
            _note(topic, author, "undid its move to another problem", MOVED)
        decision.delete()
    return topic


def _undo_merge(decision: Decision, topic: Topic, author: str) -> None:
    holder = topic.current()
    moved = decision.wordings.all()
    # Texts that arrived since, and joined through one of these, go back with them.
    leading = moved.filter(apart=False)
    is_alike = Q(mask__in=leading.values("mask")) | Q(change__in=leading.values("change"))
    began_there = holder.wordings.exclude(pk__in=moved).order_by("pk").values("pk")[:1]
    arrived = holder.wordings.filter(is_alike, apart=False).exclude(pk__in=began_there)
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
    _note(topic, author, f"took this out of {quote(holder.title, 120)} again", UNMERGED)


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
