"""Every list is {items, count}."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from dashboards.api.common.inputs import Page

Item = TypeVar("Item")


class Listed(BaseModel, Generic[Item]):
    items: list[Item]
    count: int = Field(description="How many match, on all pages together.")

    @classmethod
    def model_parametrized_name(cls, params: tuple[Any, ...]) -> str:
        return f"{params[0].__name__}List"


def listed(
    rows: QuerySet[Any, Any] | Sequence[Any], page: Page, shape: Callable[[Any], Any] = lambda row: row
) -> dict[str, Any]:
    """Return one page of a list. `rows` must have a total order, or pages could overlap."""
    count = rows.count() if isinstance(rows, QuerySet) else len(rows)
    return {"items": [shape(row) for row in rows[page.offset : page.offset + page.limit]], "count": count}
