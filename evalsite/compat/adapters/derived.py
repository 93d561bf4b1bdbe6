"""Released functions on the cache, and on the counts and shifts that are now stored. Nothing here remembers."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db.models import QuerySet

from dashboards.models import ShiftReview, Topic
from dashboards.queries import counts
from dashboards.queries.filters import Series
from dashboards.queries.paging import Lazy, by_ids
from dashboards.services import shifts
from dashboards.topics.lists.ranking import by_share
from dashboards.topics.lists.spread import Spread, spreads
from evaluations.models import Project, Run

if TYPE_CHECKING:
    from pandas import DataFrame

Value = TypeVar("Value")
Runs = QuerySet[Run]


def lagging(allowed: bool = True) -> AbstractContextManager[None]:
    return nullcontext()


def key_of(rows: QuerySet[Any, Any]) -> str:
    with suppress(EmptyResultSet):
        return repr(rows.query.sql_with_params())
    return ""


def remembered(project: Project, key: Hashable, work: Callable[[], Value]) -> Value:
    return work()


def summed(
    project: Project, key: Hashable, runs: Runs, read: Callable[[Runs], Value], add: Callable[[Value, Value], Value]
) -> Value:
    return read(runs)


def count(project: Project, runs: Runs) -> int:
    return runs.count()


def ids_in(project: Project, rows: QuerySet[Any], part: slice, key: Hashable = None) -> list[int]:
    return list(rows.values_list("pk", flat=True)[part])


def run_pages(project: Project, runs: Runs) -> Lazy[Run]:
    return by_ids(runs)


def series_sizes(project: Project, runs: Runs) -> Counter[tuple[str, str]]:
    return counts.count_series(runs)


def hits(project: Project, runs: Runs) -> dict[counts.Place, counts.Hits]:
    return counts.count_topics(runs)


def ranked(
    project: Project, topics: QuerySet[Topic], runs: Runs, *, among: Collection[int] | None = None
) -> Lazy[tuple[Topic, Spread]]:
    return by_share(project, topics, spreads(project, runs), among)


def notable_shifts(series: Series, frame: "DataFrame", reviews: list[ShiftReview]) -> list[shifts.Reviewed]:
    columns = ("overall", *(criterion.key for criterion in series.rubric.criteria))
    return shifts.notable({column: shifts.reviewed_shifts(series, frame, reviews, column) for column in columns})
