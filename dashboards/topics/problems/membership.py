"""Which topics are one problem: those with one metric, and those that someone has put together."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache

from dashboards.analysis.measures import faults
from dashboards.models import Decision, Topic
from dashboards.topics import merging
from evaluations.core.errors import Conflict, Refusal, quote
from evaluations.models import Project

Key = tuple[str, ...]  # Its first word says what holds the problem together.
METRIC, LINT, CHECK, ALONE = "metric", "lint", "check", "alone"
_MOST_LEFT = 3  # How many of its problem a topic is recorded as leaving. They stand for the rest.


class Membership:
    """The problem of each topic that has not been merged away.

    Each starts in the problem that its measure gives it. Then the moves are made again in order, so deleting one's
    `Decision` undoes it.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._fault_metric = cache(lambda measure, rubric: faults.fault_metric(measure, project.rubric(rubric)))
        self._merged_into: dict[int, int] = {}
        self.keys: dict[int, Key] = {}
        self._members: dict[Key, set[int]] = defaultdict(set)
        rows = project.topics.values_list("pk", "merged_into", "origin", "title", "measure", "series", "check_name")
        for pk, merged_into, origin, title, measure, series, check in rows:
            if merged_into:
                self._merged_into[pk] = merged_into
            elif origin == Topic.Origin.CHECK:
                self.place(pk, (CHECK, series.get("subject", ""), check))
            else:
                self.place(pk, (LINT, title) if origin == Topic.Origin.LINT else self._key(pk, measure, series))
        moves = Decision.objects.filter(topic__project=project, action__in=Decision.MOVES)
        for pk, action, topic, other in moves.order_by("pk").values_list("pk", "action", "topic", "others"):
            self._move_again(pk, action, topic, other)

    def _key(self, pk: int, measure: str, series: dict[str, str]) -> Key:
        if not (measure and series and (metric := self._fault_metric(measure, series["rubric"]))):
            return ALONE, str(pk)
        is_skill = self._project.rubric(series["rubric"]).grades == "skill"
        return METRIC, metric, series.get("subject", "") if is_skill else ""

    def _move_again(self, decision: int, action: str, topic: int, other: int | None) -> None:
        holder = self.current(topic)
        if holder != topic and not self.is_alone(holder):
            return  # What it was merged into has a problem already.
        if action == Decision.Action.LEAVE:
            self.place(holder, (ALONE, str(holder), str(decision)))
        elif other is not None:
            self.place(holder, self.keys[self.current(other)])

    def current(self, topic: int) -> int:
        while topic in self._merged_into:
            topic = self._merged_into[topic]
        return topic

    def place(self, topic: int, key: Key) -> None:
        self.drop(topic)
        self.keys[topic] = key
        self._members[key].add(topic)

    def drop(self, topic: int) -> None:
        if topic in self.keys:
            self._members[self.keys.pop(topic)].remove(topic)

    def beside(self, topic: int) -> set[int]:
        """Return the ids of a topic's problem's members, its own among them."""
        return self._members[self.keys[topic]]

    def has_metric(self, topic: int) -> bool:
        return self.keys[topic][0] == METRIC

    def is_alone(self, topic: int) -> bool:
        return len(self.beside(topic)) == 1 and not self.has_metric(topic)

    def groups(self, topics: Collection[int]) -> dict[Key, list[Topic]]:
        """Load the members of each problem that one of these topics is in, oldest first."""
        keys = {self.keys[pk] for pk in topics if pk in self.keys}
        wanted = [pk for key in keys for pk in self._members[key]]
        groups = defaultdict(list)
        for pk, topic in sorted(self._project.topics.select_related("owner").in_bulk(wanted).items()):
            groups[self.keys[pk]].append(topic)
        return groups


def move(topic: Topic, beside: Topic | None, author: str, reason: str = "") -> Decision:
    """Put a topic under another's problem, or with None take it out of the one that it is in."""
    if beside and (beside == topic or beside.project_id != topic.project_id):
        raise Refusal("Name another bug or recommendation of this project.")
    with merging.deciding(topic, *([beside] if beside else []), regroups=False):
        members = Membership(topic.project).beside(topic.pk)
        if beside and beside.pk in members:
            raise Conflict(f"{quote(topic.title)} is already under that problem.")
        if not beside and len(members) == 1:
            raise Conflict(f"{quote(topic.title)} is already a problem of its own.")
        if beside:
            return merging.join(topic, beside, author, reason)
        others = topic.project.topics.filter(pk__in=sorted(members - {topic.pk})[:_MOST_LEFT])
        return merging.leave(topic, list(others), author, reason)
