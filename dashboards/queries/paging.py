"""Long lists, of which only the page that is shown is loaded."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, overload

from django.db.models import Model, QuerySet

Row = TypeVar("Row")
Stored = TypeVar("Stored", bound=Model)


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
    """Return the rows with these ids, leaving out any that has been deleted."""
    by_id = rows.order_by().in_bulk(ids)
    return [by_id[pk] for pk in ids if pk in by_id]


def by_ids(rows: QuerySet[Stored], loaded: QuerySet[Stored] | None = None) -> Lazy[Stored]:
    """Return the rows as a lazy list. Ids are sorted and cut first, so that the database never sorts whole rows."""
    ids = rows.values_list("pk", flat=True)
    return Lazy(rows.count(), lambda part: in_order(rows if loaded is None else loaded, list(ids[part])))
