"""Reads a deep-research session directory without writing to it. No Django."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from evaluations.core.errors import Problem, Refusal
from evaluations.core.files import File, Folder
from evaluations.readers.fields.dates import as_time_of_day, parse_date
from evaluations.readers.sessions import metrics
from evaluations.readers.sessions.database import State, open_database, open_export, read_export
from evaluations.readers.sessions.signature import SIGNATURE_METRICS
from evaluations.text.decoding import decode

_NO_EXPORT = {"session_id": None, "query": None}


@dataclass
class Session:
    files: dict[str, File]
    metrics: dict[str, Any] = field(default_factory=dict)  # Every key, as `evalsite metrics` prints them.
    measured: dict[str, Any] = field(default_factory=dict)  # Only the keys whose file could be read.
    id: str = ""
    query: str = ""
    created_at: datetime | None = None
    problems: list[Problem] = field(default_factory=list)
    has_database: bool = False

    @property
    def signature(self) -> dict[str, Any]:
        """Return the measured metrics that stand for the database in a snapshot's digest."""
        return {key: value for key, value in self.measured.items() if key in SIGNATURE_METRICS}


def is_session(folder: Folder) -> bool:
    if folder.named("state.db") or (folder.named("report.md") and folder.named("journal.md")):
        return True
    return bool(folder.named("state.json")) and read_export(folder.named("state.json")) is not None


def read_session(folder: Folder) -> Session:
    session = Session(dict(folder.walk()))
    _read_state(folder, session)
    session.measured |= metrics.file_metrics(session.files)
    session.metrics |= session.measured
    _read_text(folder, session, "report", metrics.report_metrics)
    _read_text(folder, session, "journal", metrics.journal_metrics)
    return session


def open_state(folder: Folder) -> AbstractContextManager[State]:
    """state.db, or state.json where there is no state.db."""
    if folder.named("state.db"):
        return open_database(folder)
    return open_export(read_export(folder.named("state.json")) or _NO_EXPORT)


def _read_state(folder: Folder, session: Session) -> None:
    try:
        with open_state(folder) as state:
            session.metrics = metrics.database_metrics(state, session.files)
            _identify(session, state)
            session.has_database = bool(folder.named("state.db"))
            # In state.json, a list that is missing says nothing about the session.
            known = {key: value for key, value in session.metrics.items() if value not in (None, [], {})}
            session.measured = dict(session.metrics) if session.has_database else known
    except Refusal as refusal:
        session.problems.append(Problem("state.db", str(refusal)))
        # state.json may be older than the database, so it only says which session this is.
        export = read_export(folder.named("state.json")) or _NO_EXPORT
        with open_export({key: export.get(key) for key in ("session_id", "query", "created_at")}) as state:
            session.metrics = metrics.database_metrics(state, session.files)
            _identify(session, state)


def _identify(session: Session, state: State) -> None:
    rows = state.rows("sessions", "id", "query", "created_at")
    key, query, created_at = max(rows, key=lambda row: str(row[2] or ""), default=(None, None, None))
    session.id, session.query = str(key or ""), str(query or "")
    with suppress(Refusal):
        session.created_at = as_time_of_day(parse_date(str(created_at or "")))


def _read_text(folder: Folder, session: Session, name: str, measure: Callable[[str | None], dict[str, Any]]) -> None:
    file = folder.named(f"{name}.md")
    try:
        text_metrics = measure(decode(file.read()) if file else None)
    except Refusal as refusal:
        session.problems.append(Problem(f"{name}.md", str(refusal)))
        text_metrics, file = {**dict.fromkeys(measure(None)), f"{name}_exists": True}, None
    session.metrics |= text_metrics
    session.measured |= text_metrics if file else {f"{name}_exists": text_metrics[f"{name}_exists"]}
