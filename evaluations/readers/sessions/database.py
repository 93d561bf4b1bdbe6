"""Opens a copy of a session's state.db, whichever generation of the schema it has."""

import copy
import json
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from evaluations.core import bounds, limits
from evaluations.core.errors import Refusal
from evaluations.core.files import File, Folder
from evaluations.core.storable import storable
from evaluations.readers import loose_json
from evaluations.readers.fields import values
from evaluations.text.decoding import decode

TABLES = (
    "sessions",
    "brief",
    "searches",
    "sources",
    "findings",
    "gaps",
    "evidence_units",
    "finding_evidence",
    "source_flags",
    "report_targets",
    "report_target_findings",
    "report_target_evidence",
    "citation_audits",
    "review_issues",
)
_LONGEST_LIST = 1_000_000
_ADVICE = "Copy the session's state.db again."


class State:
    """The pipeline's tables. A query that needs a missing table or column has no answer."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        schema = connection.execute("SELECT lower(name), type, sql FROM sqlite_master WHERE type != 'index'")
        self.columns: dict[str, set[str]] = {}
        for name, kind, sql in schema.fetchall():
            if name in TABLES:
                # Either would run the file's own SQL.
                if kind == "view" or "VIRTUAL" in str(sql).upper().split()[:3]:
                    raise Refusal(
                        f"“{name}” is not an ordinary table, so this is not the pipeline's database. {_ADVICE}"
                    )
                self.columns[name] = {row[1].lower() for row in connection.execute(f"PRAGMA table_info({name})")}

    def has(self, table: str, *columns: str) -> bool:
        return table in self.columns and self.columns[table].issuperset(columns)

    def without(self, table: str) -> "State":
        other = copy.copy(self)
        other.columns = {name: columns for name, columns in self.columns.items() if name != table}
        return other

    def rows(self, table: str, *columns: str, where: str = "1") -> Iterator[tuple[Any, ...]]:
        """Rows of these columns, with NULL for any that this generation lacks."""
        if self.has(table):
            names = ", ".join(f'"{name}"' if self.has(table, name) else "NULL" for name in columns)
            yield from self._connection.execute(f"SELECT {names} FROM {table} WHERE {where}")

    def count(self, table: str, *needs: str, where: str = "1", what: str = "*") -> int | None:
        if not self.has(table, *needs):
            return None
        return int(self._connection.execute(f"SELECT count({what}) FROM {table} WHERE {where}").fetchone()[0])

    def tally(self, table: str, column: str, where: str = "1") -> dict[str, int]:
        """Rows for each value, most first. NULL and the empty string count as "null"."""
        if not self.has(table, column):
            return {}
        value = f"coalesce(nullif(cast({column} AS TEXT), ''), 'null')"
        query = f"SELECT {value}, count(*) FROM {table} WHERE {where} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5000"
        return dict(self._connection.execute(query).fetchall())


@contextmanager
def open_database(folder: Folder) -> Iterator[State]:
    """Raises `Refusal` if state.db, or any query on it, fails."""
    with tempfile.TemporaryDirectory(prefix="evalsite-") as scratch:
        # The -shm file is only an index of the log, and SQLite rebuilds it.
        for name in ("state.db", "state.db-wal", "state.db-journal"):
            if file := folder.named(name):
                with file.open() as source, Path(scratch, name).open("wb") as target:
                    shutil.copyfileobj(source, target)
        deadline = time.monotonic() + limits.DATABASE_SECONDS.value
        try:
            with closing(sqlite3.connect(Path(scratch, "state.db"))) as connection:
                connection.text_factory = lambda data: storable(data.decode("utf-8", "replace"))
                connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 20 * limits.MIB)
                connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
                connection.executescript("PRAGMA trusted_schema=OFF; PRAGMA query_only=ON; PRAGMA synchronous=OFF")
                if (verdict := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    raise sqlite3.DatabaseError(verdict.splitlines()[-1])
                state = State(connection)
                if not state.columns.keys() & {"searches", "sources", "findings"}:
                    raise Refusal(
                        f"The database is empty or another tool's: it has no searches, sources or findings. {_ADVICE}"
                    )
                yield state
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if time.monotonic() > deadline:
                raise limits.DATABASE_SECONDS.exceeded() from error
            raise Refusal(f"The database is corrupt or is not SQLite: {error}. {_ADVICE}") from error


def read_export(file: File | None) -> dict[str, Any] | None:
    """Return the pipeline's state.json, or None for any other file of that name."""
    try:
        text = decode(file.read()) if file else ""
        data = _parse_export(text) if "session_id" in text else None
    except Refusal:
        return None
    return data if isinstance(data, dict) and {"session_id", "query"} <= data.keys() else None


def _parse_export(text: str) -> Any:
    if text.count(",") < bounds.JSON_TOKENS.value and text.count("[") + text.count("{") < bounds.JSON_TOKENS.value:
        with suppress(ValueError, RecursionError):
            return json.loads(text)  # Far quicker, and the pipeline's own file is strict.
    return values.plain(next((fragment.value for fragment in loose_json.fragments(text)), None))


@contextmanager
def open_export(export: dict[str, Any]) -> Iterator[State]:
    """state.json as a database, so that the same queries serve both."""
    session = {"id": export["session_id"], "query": export["query"], "created_at": export.get("created_at")}
    tables = {**export, "sessions": [session], "brief": [export.get("brief")]}
    with closing(sqlite3.connect(":memory:")) as connection:
        for table in TABLES:
            if isinstance(tables.get(table), list):
                _load(connection, table, [row for row in tables[table] if isinstance(row, dict)])
        yield State(connection)


def _load(connection: sqlite3.Connection, table: str, rows: list[dict[str, Any]]) -> None:
    keys = {key for row in rows for key in row if key.isascii() and key.isidentifier() and key.islower()}
    columns = sorted(keys)[:200] or ["id", "status", "sources"]  # With no rows, these counts are truly 0.
    names = ", ".join(f'"{column}"' for column in columns)
    connection.execute(f"CREATE TABLE {table} ({names})")
    cells = ([_cell(row.get(column)) for column in columns] for row in rows)
    connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", cells)


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict) or (isinstance(value, int) and abs(value) >= 2**63):
        return json.dumps(value)
    return storable(value) if isinstance(value, str) else value


def json_list(cell: Any) -> list[Any]:
    # A column that holds a JSON list. A bare value is a list of one.
    try:
        value = json.loads(cell[:_LONGEST_LIST] if isinstance(cell, str | bytes) else cell) if cell else None
    except (ValueError, TypeError, RecursionError):
        value = str(cell or "")[:_LONGEST_LIST].strip()
    return [item for item in (value if isinstance(value, list) else [value]) if item]
