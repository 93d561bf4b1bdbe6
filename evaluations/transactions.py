"""Reading the database as it was at one moment."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import connection, transaction

Piece = TypeVar("Piece")


@contextmanager
def one_moment() -> Iterator[None]:
    """Run the block in a read-only transaction, which sees no later change and holds up no writer.

    Without one, each query sees another moment, so an id from one can be missing from the next.
    Inside a transaction it does nothing.
    """
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        with _sqlite_reader(), transaction.atomic():
            yield


@contextmanager
def _sqlite_reader() -> Iterator[None]:
    """Keep `atomic` from taking the write lock, and refuse writes, which would otherwise fail only now and then."""
    connection.ensure_connection()
    sqlite, usual_mode = connection.connection, connection.transaction_mode  # type: ignore[attr-defined]
    connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    sqlite.execute("PRAGMA query_only = ON")
    try:
        yield
    finally:
        connection.transaction_mode = usual_mode  # type: ignore[attr-defined]
        if connection.connection is sqlite:  # Django closes a connection that fails to roll back.
            sqlite.execute("PRAGMA query_only = OFF")


def streamed_at_one_moment(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Yield the pieces of a response that goes on reading after its view has returned."""
    with one_moment():
        yield from pieces
