"""Tells the database what its tables are like, so that it picks the right indexes.

SQLite's own survey gives one average for each index. An index whose column is mostly empty then looks useless, and
each lookup by it reads the whole table. So SQLite gets fixed figures, which also make its plans the same at any size.
"""

from typing import Any

from django.db import connection
from django.db.models import BigIntegerField, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

_ROWS, _FEW = 1_000_000, 10
# Columns with few values, which narrow a search but little.
_BROAD = ("project_id", "rubric", "judge", "kind", "status")
_INDEXES = """
    SELECT t.name, i.name, i."unique", i.partial, (SELECT group_concat(name) FROM pragma_index_info(i.name))
    FROM sqlite_master t, pragma_index_list(t.name) i
    WHERE t.type = 'table' AND (t.name LIKE 'evaluations%' OR t.name LIKE 'dashboards%')
"""


def after_migrating(**_: Any) -> None:
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_master")  # Makes the table of figures, and later reloads it.
        cursor.execute(_INDEXES)
        rows = [(table, index, _figures(*shape)) for table, index, *shape in cursor.fetchall()]
        cursor.execute("DELETE FROM sqlite_stat1")
        cursor.executemany("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", rows)
        cursor.execute("ANALYZE sqlite_master")


def _figures(unique: bool, partial: bool, columns: str) -> str:
    """The index's rows, then how many share each longer run of its leading columns."""
    names = columns.split(",")
    figures = [_FEW if partial else _ROWS]
    for name in names:
        is_broad = name in _BROAD and names[0] == "project_id"
        figures.append(max(figures[-1] // 4, 1) if is_broad else min(figures[-1], _FEW))
    return " ".join(map(str, [*figures[:-1], 1 if unique else figures[-1]]))


def after_loading() -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")


def lacking(rows: QuerySet[Any], link: str) -> QuerySet[Any]:
    """Those whose `link` is null, found without its index, since most rows may be like that."""
    return rows.filter(Exact(Coalesce(link, 0, output_field=BigIntegerField()), 0))
