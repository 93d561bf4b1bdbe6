"""Confirms a write in the app's own database, over a connection that cannot write."""

import re
import sqlite3
import time
from contextlib import closing
from itertools import chain
from pathlib import Path

from evaluations.core.errors import quote
from evaluations.evaluators.sprint.contract.steps import Failed, Unproven

Rows = list[tuple[object, ...]]
_MAX_ROWS = 10_000
_EXPECTED = re.compile(
    r"(?:→|\s->|\s=>) ?(?:expect |see |returns? )?"
    r"(?:(?P<rows>no|\d{1,9}) rows?|[\"“](?P<text>[^\"”]*)[\"”]|(?P<number>\d+))\.?$"
)
_READ_ACTIONS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)


def confirm(store: str, check: str, timeout: float) -> Rows:
    """Run a check's query and return its rows, or raise `Failed`. By default it expects a row other than a lone 0."""
    expected = _EXPECTED.search(check)
    query = (check[: expected.start()] if expected else check).strip().rstrip(";")
    if not store:
        raise Unproven("There is a store query, but no store was given to run it on.")
    if not re.match(r"(?:select|with)\b", query, re.I):
        raise Unproven("A store query must be one SELECT.")
    run_query = _postgres if re.match(r"postgres(?:ql)?://", store) else _sqlite
    rows = run_query(store, query, timeout)
    if not expected:
        met = bool(rows) and rows not in ([(0,)], [(None,)])
    elif expected["rows"]:
        met = len(rows) == int(expected["rows"].replace("no", "0"))
    else:
        met = (expected["number"] or expected["text"]) in map(str, chain.from_iterable(rows))
    if not met:
        noun = "row" if len(rows) == 1 else "rows"
        raise Failed(f"The store's answer is not the one expected: it has {len(rows)} {noun}.")
    return rows


def _sqlite(store: str, query: str, timeout: float) -> Rows:
    path, deadline = Path(store.removeprefix("sqlite:///")).resolve(), time.monotonic() + timeout
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=timeout)) as connection:
            connection.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_OK if action in _READ_ACTIONS else sqlite3.SQLITE_DENY
            )
            connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            return connection.execute(query).fetchmany(_MAX_ROWS)
    except sqlite3.Error as error:
        raise Unproven(f"The store {quote(path.name)} could not be queried: {error}.") from error


def _postgres(store: str, query: str, timeout: float) -> Rows:
    try:
        import psycopg
    except ImportError as error:
        raise Unproven(
            "Querying PostgreSQL needs the extra. In Evalsite's folder: pip install '.[postgres]'"
        ) from error
    try:
        with closing(psycopg.connect(store, connect_timeout=max(2, round(timeout)))) as connection:
            connection.read_only = True
            connection.execute("SELECT set_config('statement_timeout', %s, true)", [str(round(timeout * 1000))])
            # A named cursor takes one statement only, so a query cannot end the read-only transaction.
            with connection.cursor("evalsite") as cursor:
                return cursor.execute(query.encode()).fetchmany(_MAX_ROWS)
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0].replace(store, "its URL")
        raise Unproven(f"The store could not be queried: {cause}.") from error
