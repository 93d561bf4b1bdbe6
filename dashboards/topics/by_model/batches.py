"""Chooses what the model reads: a few new topics at a time, beside the earlier ones that are most like them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from dashboards.models import Occurrence, Topic, Wording
from dashboards.topics.by_model import asking
from dashboards.topics.by_model.asking import Item
from dashboards.topics.lists import suggestions
from dashboards.topics.lists.ranking import NEEDS_WORK
from evaluations.judges.model.config import Config
from evaluations.models import Project


def _readable(project: Project) -> QuerySet[Topic]:
    occurs = Exists(Occurrence.objects.filter(wording__topic=OuterRef("pk")))
    topics = project.topics.filter(occurs | Q(origin=Topic.Origin.PERSON), merged_into=None)
    return topics.exclude(origin__in=(Topic.Origin.LINT, Topic.Origin.CHECK))  # Neither is ever reworded.


def new_topics(project: Project) -> QuerySet[Topic]:
    return _readable(project).filter(NEEDS_WORK, read_by_model=False)


def with_detail(topics: QuerySet[Topic]) -> QuerySet[Any]:
    """Give each topic a `detail`: the reproduction, or the file and behaviours, of its first wording."""
    detail = Subquery(Wording.objects.filter(topic=OuterRef("pk")).order_by("pk").values("context")[:1])
    return topics.annotate(detail=detail)


def _items(topics: QuerySet[Topic]) -> list[Item]:
    rows = with_detail(topics).values_list("pk", "kind", "title", "detail")
    return [Item(pk, kind, title, detail or "") for pk, kind, title, detail in rows]


def _known(project: Project) -> list[Item]:
    """Return the newest of what is not new. That includes what is fixed or ignored, which may come back reworded."""
    earlier = _readable(project).filter(Q(read_by_model=True) | ~NEEDS_WORK)
    return _items(earlier.order_by("-pk")[: suggestions.MOST_TEXTS])


def batches(project: Project, config: Config, most: int) -> Iterator[tuple[list[Item], list[Item]]]:
    """Yield new items and known ones. Store each batch's rulings before taking the next, which then builds on them."""
    waiting = _items(new_topics(project).order_by("-pk")[:most])[::-1]
    shortlist, room = _Shortlist(project, waiting), asking.room_in(config)
    while waiting:
        new = asking.fitting(waiting[: asking.MOST_NEW], room // 2) or waiting[:1]
        waiting = waiting[len(new) :]
        known = [item for item in _known(project) if item.id not in {one.id for one in new}]
        left = room - sum(len(item.line) + 1 for item in new)
        if len(asking.fitting(known[: asking.MOST_KNOWN], left)) < len(known):
            known = shortlist.likeliest_first(new, known)
        yield new, sorted(asking.fitting(known[: asking.MOST_KNOWN], left), key=lambda item: item.id)


class _Shortlist:
    """Compares the texts once, and only if the known items do not all fit in a request."""

    def __init__(self, project: Project, waiting: list[Item]) -> None:
        self._project, self._waiting = project, waiting

    @cached_property
    def _nearest(self) -> dict[int, list[tuple[int, float]]]:
        from dashboards.analysis.text.similarity import neighbours

        items = {*self._waiting, *_known(self._project)}
        return neighbours(tuple((item.id, f"{item.text} {item.detail}"[:2000]) for item in items), suggestions.method())

    def likeliest_first(self, new: list[Item], known: list[Item]) -> list[Item]:
        """Order the known items so that each new item's nearest comes before any one's second nearest."""
        holder, ids = suggestions.Distinctions(self._project).current, {item.id for item in known}
        places: dict[int, int] = {}
        for item in new:
            near = [pk for other, _ in self._nearest.get(item.id, ()) if (pk := holder(other)) in ids]
            for place, pk in enumerate(near):
                places[pk] = min(place, places.get(pk, place))
        return sorted(known, key=lambda item: (item.id not in places, places.get(item.id, 0), -item.id))
