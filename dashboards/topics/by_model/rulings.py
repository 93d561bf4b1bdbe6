"""Turns a model's or an agent's rulings into merges and moves, as far as people's own decisions allow."""

from collections import Counter
from itertools import product

from django.db.models import Exists, OuterRef

from dashboards.models import Event, Topic
from dashboards.models.topics import BY_MACHINE
from dashboards.topics import merging
from dashboards.topics.by_model.asking import Ruling
from dashboards.topics.lists.suggestions import Distinctions
from dashboards.topics.problems.membership import Membership
from evaluations.models import Project

MERGED, MOVED, HELD_BACK = "merged", "moved", "held_back"


def store(project: Project, rulings: dict[int, Ruling], author: str) -> Counter[str]:
    """Store one reply's rulings, and count what came of them. Hold the project's lock."""
    outcomes: Counter[str] = Counter()
    # People and other workers may have dealt with some of these while the model was thinking.
    unread = project.topics.filter(pk__in=rulings, read_by_model=False, merged_into=None).in_bulk()
    if not unread:
        return outcomes
    with merging.deciding(*unread.values()):
        project.topics.filter(pk__in=unread).update(read_by_model=True)
        for pk, ruling in rulings.items():
            if pk in unread and ruling.match is not None:
                outcomes.update(_follow(project, pk, ruling, author))
    return outcomes + Counter(read=len(unread))


def store_one(topic: Topic, ruling: Ruling, author: str) -> list[str]:
    """Store a ruling on a topic, whether or not it has been read before, and return what came of it."""
    with merging.deciding(topic):
        topic.project.topics.filter(pk=topic.pk).update(read_by_model=True)
        return [] if ruling.match is None else _follow(topic.project, topic.pk, ruling, author)


def _follow(project: Project, pk: int, ruling: Ruling, author: str) -> list[str]:
    known = Distinctions(project)
    by_people = Event.objects.filter(topic=OuterRef("pk")).exclude(author="").exclude(BY_MACHINE)
    topics = project.topics.annotate(
        is_touched=Exists(by_people),
        is_placed=Exists(by_people.filter(field=merging.MOVED)),
        is_unmerged=Exists(by_people.filter(field=merging.UNMERGED)),
    )
    new, match = (topics.filter(pk=known.current(one or 0)).first() for one in (pk, ruling.match))
    if new is None or match is None or new == match:
        return []
    membership = Membership(project)
    ours, theirs = membership.beside(new.pk), membership.beside(match.pk)
    pairs = [(new.pk, match.pk)] if ours is theirs else product(ours, theirs)
    if new.is_placed or any(known.are_ruled_out(*pair) or known.were_parted(*pair) for pair in pairs):
        return [HELD_BACK]
    if (new.is_unmerged or match.is_unmerged) and new.is_touched and match.is_touched:  # A person may have parted them.
        return [HELD_BACK]
    can_merge = new.kind == match.kind and not known.differ(new.pk, match.pk) and _skill(new) == _skill(match)
    # What a person has worked on stays as they left it. So two such topics can only share a problem.
    if ruling.is_repeat and can_merge and not (new.is_touched and (match.is_touched or not match.needs_work)):
        kept, gone = (new, match) if new.is_touched else (match, new)
        merging.merge_into(kept, gone, author, ruling.reason)
        return [MERGED]
    if ours is theirs:
        return []
    movers, target = _smaller_move(membership, new, match)
    moving = topics.filter(pk__in=movers).order_by("pk")
    if any(topic.is_placed for topic in moving):
        return [HELD_BACK]
    for topic in moving:
        merging.join(topic, target, author, ruling.reason)
    return [MOVED] * len(moving)


def _smaller_move(membership: Membership, new: Topic, match: Topic) -> tuple[set[int], Topic]:
    """Return who moves, and to whom. A shared metric is surer than a model, so nothing leaves a metric's problem."""
    if membership.is_alone(new.pk):
        return {new.pk}, match
    if not membership.has_metric(match.pk):
        return membership.beside(match.pk), new
    return ({new.pk} if len(membership.beside(new.pk)) == 1 else set()), match


def _skill(topic: Topic) -> str:
    return topic.skill if topic.kind == Topic.Kind.RECOMMENDATION else ""
