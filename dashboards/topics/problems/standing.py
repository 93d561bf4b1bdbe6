"""What one fix says about the topics round it: that they may be covered, or that a bug may be back."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from dashboards.models import Event, Occurrence, Topic
from dashboards.topics.fixes import sides
from dashboards.topics.lists import suggestions
from dashboards.topics.problems.membership import CHECK, LINT, Key, Membership
from evaluations.models import Project

COVERED, MAY_BE_BACK = "may_be_covered", "may_be_back"
Similar = dict[int, list[suggestions.Suggestion]]
Suggest = Callable[[Project, str], Similar]


class Mark(NamedTuple):
    name: str
    other: Topic  # The fix that may cover it, the resolved bug that it resembles, or the bug that resembles it.


@dataclass
class Standings:
    marks: dict[int, Mark] = field(default_factory=dict)  # By topic.
    outlasted: dict[Key, Topic] = field(default_factory=dict)  # The latest fix of each problem that was seen since.


def standings(
    project: Project, membership: Membership | None = None, suggest: Suggest = suggestions.stored_suggestions
) -> Standings:
    """Work out the marks. `suggest` gives the likely repeats, and is asked only if a bug is resolved."""
    result = Standings()
    fixed = list(project.topics.filter(status__in=Topic.FIXED, merged_into=None, fixed_at__isnull=False))
    if not fixed:
        return result
    for key, members in (membership or Membership(project)).groups([topic.pk for topic in fixed]).items():
        if key[0] not in (LINT, CHECK):  # Mending one skill, or one case, does nothing for the next.
            _mark_members(result, key, members)
    resolved = {topic.pk: topic for topic in fixed if topic.state == "resolved"}
    if resolved:
        _mark_lookalikes(result, project, resolved, suggest(project, Topic.Kind.BUG))
    return result


def latest_fix(members: Iterable[Topic]) -> Topic | None:
    dated = [(topic.fixed_at, topic.pk, topic) for topic in members if topic.fixed_at]
    return max(dated)[2] if dated else None


def _mark_members(result: Standings, key: Key, members: list[Topic]) -> None:
    fix, waiting = latest_fix(members), [topic for topic in members if topic.needs_work]
    if not (fix and waiting):
        return
    counted = [topic.pk for topic in members if topic.status not in Topic.SET_ASIDE]
    if not (seen := seen_since(fix, counted)):
        # An undated report that came after the fix proves no regression, but it leaves nothing to call covered.
        if not seen_since(fix, counted, surely=False):
            added = Event.objects.filter(topic__in=counted, field="added", created_at__gt=fix.fixed_at)
            spared = {fix.pk, *added.values_list("topic", flat=True)}
            result.marks |= {topic.pk: Mark(COVERED, fix) for topic in waiting if topic.pk not in spared}
        return
    result.outlasted[key] = fix
    new_bugs = [topic for topic in waiting if topic.status == "open" and topic.pk in seen]
    resolved = [topic for topic in members if topic.state == "resolved"]
    if new_bugs and resolved:
        known = suggestions.Distinctions(fix.project)
        for old, new in product(resolved, new_bugs):
            if not known.differ(old.pk, new.pk):
                result.marks |= {old.pk: Mark(MAY_BE_BACK, new), new.pk: Mark(MAY_BE_BACK, old)}


def _mark_lookalikes(result: Standings, project: Project, resolved: dict[int, Topic], similar: Similar) -> None:
    lookalikes = defaultdict(list)
    for pk, others in similar.items():
        for other in others:
            if other.likely and other.topic in resolved:
                lookalikes[other.topic].append(pk)
    open_bugs = project.topics.filter(status="open").in_bulk([pk for ids in lookalikes.values() for pk in ids])
    for pk, ids in lookalikes.items():
        for other_id in sorted(seen_since(resolved[pk], open_bugs.keys() & ids)):
            result.marks.setdefault(other_id, Mark(MAY_BE_BACK, resolved[pk]))
            result.marks[pk] = Mark(MAY_BE_BACK, open_bugs[other_id])


def seen_since(fix: Topic, topics: Collection[int], *, surely: bool = True) -> set[int]:
    """Return those of the topics that a run from after the fix mentions."""
    assert fix.fixed_at is not None
    is_after = (sides.surely_after_fix if surely else sides.after_fix)(fix.fixed_at, fix.commit)
    later = fix.project.runs.filter(is_after, excluded=False)
    mentions = Occurrence.objects.filter(Exists(later.filter(pk=OuterRef("run"))), wording__topic=OuterRef("pk"))
    return set(Topic.objects.filter(Exists(mentions), pk__in=topics).values_list("pk", flat=True))
