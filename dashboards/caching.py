"""Keeps what has been worked out from a project's runs, so that a large project is not read again for each page.

Each use first asks the database for the project's edition and its newest run, so nothing is stale unless `lagging`
allows it. Values are shared between threads, so they must not be changed.
"""

import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast, overload
from uuid import UUID

from cachetools import LRUCache
from django.core.exceptions import EmptyResultSet
from django.db.models import Model, QuerySet, Subquery

from evaluations.models import Project, Run

Value = TypeVar("Value")
Row = TypeVar("Row")
Stored = TypeVar("Stored", bound=Model)

# An entry weighs as many rows as it holds, within these bounds.
_ROOM, _LIGHTEST, _HEAVIEST = 1_000_000, 1000, 150_000
_LIGHTEST_FRAME = 15_000  # Its charts are kept with it.
LAG_SECONDS = 20
_may_lag = ContextVar("may_lag", default=False)


@dataclass
class _Entry:
    lock: threading.RLock = field(default_factory=threading.RLock)  # So that many readers work it out once.
    edition: UUID | None = None
    newest: int = 0
    made_at: float = 0
    value: Any = None

    def weight(self) -> int:
        least = _LIGHTEST_FRAME if hasattr(self.value, "columns") else _LIGHTEST
        return min(max(len(self.value) if isinstance(self.value, Sized) else 0, least), _HEAVIEST)


_entries: LRUCache[Hashable, _Entry] = LRUCache(_ROOM, _Entry.weight)
_entries_lock = threading.Lock()


def clear() -> None:
    with _entries_lock:
        _entries.clear()


@contextmanager
def lagging(allowed: bool = True) -> Iterator[None]:
    """Lets a value lack the last few seconds of an upload that is still being stored.

    Without it, each of that upload's batches would have every page worked out again.
    """
    before = _may_lag.set(allowed)
    try:
        yield
    finally:
        _may_lag.reset(before)


def _state(project: Project) -> tuple[UUID | None, int, bool]:
    """Its edition, its newest run, and whether that run's upload is unfinished."""
    newest = Run.objects.filter(project=project.pk).order_by("-pk")[:1]
    columns = (Subquery(newest.values(column)) for column in ("pk", "revision__upload__finished_at"))
    rows = Project.objects.filter(pk=project.pk).order_by().values_list("edition", *columns)
    edition, run, finished_at = next(iter(rows), (None, None, None))
    return edition, run or 0, finished_at is None


def _current(project: Project, key: Hashable, work: Callable[[_Entry | None, int], Value]) -> Value:
    """`work` is given the newest run's id, and the old entry if runs have only been added since."""
    with _entries_lock:
        entry = _entries.setdefault((project.pk, key), _Entry())
    with entry.lock:
        edition, newest, is_loading = _state(project)
        unedited = edition is not None and edition == entry.edition
        will_do = is_loading and _may_lag.get() and time.monotonic() - entry.made_at < LAG_SECONDS
        if not (unedited and (newest == entry.newest or will_do)):
            with lagging(False):  # What is kept as current must rest on current values.
                entry.value = work(entry if unedited and newest > entry.newest else None, newest)
            entry.edition, entry.newest, entry.made_at = edition, newest, time.monotonic()
            with _entries_lock:
                _entries[project.pk, key] = entry  # To weigh it again.
        return cast(Value, entry.value)


def key_of(rows: QuerySet[Any, Any]) -> str:
    try:
        return repr(rows.query.sql_with_params())
    except EmptyResultSet:
        return ""


def remembered(project: Project, key: Hashable, work: Callable[[], Value]) -> Value:
    """What `work` gives, which is worked out again once any run is added, altered or deleted."""
    return _current(project, key, lambda *_: work())


def summed(
    project: Project,
    key: Hashable,
    runs: QuerySet[Run],
    read: Callable[[QuerySet[Run]], Value],
    add: Callable[[Value, Value], Value],
) -> Value:
    """What `read(runs)` gives. After an upload only the new runs are read, and `add` joins that to the old value."""

    def work(old: _Entry | None, newest: int) -> Value:
        # A project's writers take turns, so no run can appear later with a lower id.
        known = runs.filter(pk__lte=newest)
        return add(old.value, read(known.filter(pk__gt=old.newest))) if old else read(known)

    return _current(project, (key, key_of(runs)), work)


def count(project: Project, runs: QuerySet[Run]) -> int:
    return summed(project, "count", runs.order_by(), QuerySet.count, int.__add__)


class Lazy(Sequence[Row]):
    """A long list of which only the part that is asked for is loaded."""

    def __init__(self, size: int, load: Callable[[slice], list[Row]]) -> None:
        self._size, self._load = size, load

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            assert index.step is None
            return self._load(slice(*index.indices(self._size)[:2]))
        place = range(self._size)[index]
        return self._load(slice(place, place + 1))[0]

    def __iter__(self) -> Iterator[Row]:
        return iter(self[:])


def in_order(rows: QuerySet[Stored], ids: Sequence[int]) -> list[Stored]:
    """Without any that has been deleted since the ids were found."""
    found = rows.order_by().in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def ids_in(project: Project, rows: QuerySet[Any], part: slice, key: Hashable = None) -> list[int]:
    """Ids are sorted and cut first, so that the database never sorts whole rows."""
    ids = rows.values_list("pk", flat=True)[part]
    return remembered(project, (key, key_of(ids)), lambda: list(ids))


def run_pages(project: Project, runs: QuerySet[Run]) -> Lazy[Run]:
    return Lazy(count(project, runs), lambda part: in_order(runs, ids_in(project, runs, part)))
