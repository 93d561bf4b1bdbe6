"""What several models share, and helpers for querying them."""

import secrets
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db import connection, models

T = TypeVar("T")


def sparse_index(field: str, name: str, *more_fields: str) -> models.Index:
    """Return an index for a column that may be mostly NULL, which leaves those rows out.

    With them in, a database that has statistics takes the index for useless, and one that has none uses it for IS NULL.
    """
    return models.Index(fields=[field, *more_fields], condition=models.Q(**{f"{field}__isnull": False}), name=name)


def chunks(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Yield the values in lists that are short enough for one query's parameters."""
    remaining = iter(values)
    while chunk := list(islice(remaining, size)):
        yield chunk


def new_edition() -> int:
    """Return a value for a run's `edition`. It is random, so that no rollback or restore can give it two meanings."""
    return secrets.randbits(62)


def analyze_tables() -> None:
    """Refresh PostgreSQL's statistics after many rows were loaded. SQLite picks the right indexes with none."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")


class TimeSource(models.TextChoices):
    """Where a run's time came from, most trusted first."""

    EDITED = "edited", "set by an editor"
    GIVEN = "given", "given with the upload"
    DATABASE = "database", "from the session's database"
    COMMIT = "commit", "from the commit's date"
    REPORT = "report", "from the report's own date"
    NAME = "name", "from a date in the folder's or file's name"
    FILE = "file", "from the file's modification time"
    UPLOAD = "upload", "from the time of upload"
