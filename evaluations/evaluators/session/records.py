"""The rows of state.db as plain values. SQLite lets any cell hold any type, so each is coerced here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from evaluations.readers.text import storable
from evaluations.sessions.database import State, json_list

_LONGEST_TEXT = 4000
_DESCRIPTORS = ("authors", "year", "doi", "venue", "url")


class Access(Enum):
    """How much of a source's text the pipeline got."""

    FULL = "full"
    UNTRIED = "untried"
    ABSTRACT = "abstract"
    PAYWALLED = "paywalled"
    FAILED = "failed"
    DEGRADED = "degraded"
    MISMATCHED = "mismatched"


@dataclass(frozen=True)
class Search:
    provider: str
    query: str
    mode: str
    kind: str
    results: float | None
    ingested: float | None


@dataclass(frozen=True)
class Source:
    id: str
    title: str
    kind: str
    provider: str
    access: Access
    is_read: bool
    described: dict[str, str]  # Only the descriptors that have a value.


@dataclass(frozen=True)
class Finding:
    id: str
    text: str
    question: str
    question_id: str
    sources: tuple[str, ...]


@dataclass(frozen=True)
class Gap:
    id: str
    text: str
    question: str
    question_id: str
    is_open: bool


@dataclass(frozen=True)
class Brief:
    scope: str = ""
    questions: tuple[tuple[str, str], ...] = ()  # Each id and text.
    criteria: str = ""


@dataclass(frozen=True)
class Records:
    columns: Mapping[str, set[str]] = field(default_factory=dict)
    brief: Brief = Brief()
    searches: tuple[Search, ...] = ()
    sources: tuple[Source, ...] = ()
    findings: tuple[Finding, ...] = ()
    gaps: tuple[Gap, ...] = ()

    def has(self, table: str, *columns: str) -> bool:
        return table in self.columns and self.columns[table].issuperset(columns)

    def with_access(self, *kinds: Access) -> list[Source]:
        return [source for source in self.sources if source.access in kinds]


def read_records(state: State) -> Records:
    searches = state.rows(
        "searches", "provider", "query", "search_mode", "search_type", "result_count", "ingested_count"
    )
    sources = state.rows("sources", "id", "title", "type", "provider", "status", "quality", "is_read", *_DESCRIPTORS)
    about = ("id", "text", "question", "question_id")
    return Records(
        columns=state.columns,
        brief=_brief(state),
        searches=tuple(_search(*row) for row in searches),
        sources=tuple(map(_source, sources)),
        findings=tuple(_finding(*row) for row in state.rows("findings", *about, "sources")),
        gaps=tuple(_gap(*row) for row in state.rows("gaps", *about, "status")),
    )


def _search(provider: Any, query: Any, mode: Any, kind: Any, results: Any, ingested: Any) -> Search:
    return Search(_key(provider), _text(query), _key(mode), _key(kind), _number(results), _number(ingested))


def _source(row: tuple[Any, ...]) -> Source:
    key, title, kind, provider, status, quality, is_read, *cells = row
    read = is_read == 1
    described = {name: _text(cell) for name, cell in zip(_DESCRIPTORS, cells, strict=True) if cell not in (None, "[]")}
    described = {name: value for name, value in described.items() if value}
    access = _access(_key(status), quality, read)
    return Source(_text(key), _text(title), _key(kind), _key(provider), access, read, described)


def _access(status: str, quality: Any, is_read: bool) -> Access:
    tier = _key(quality)
    if "paywall" in status + tier:
        return Access.PAYWALLED
    if "fail" in status or status == "error" or tier in ("inaccessible", "empty"):
        return Access.FAILED
    if status != "downloaded" and not is_read:
        return Access.UNTRIED
    if "mismatch" in tier:
        return Access.MISMATCHED
    score = _number(quality)  # The oldest schema rates quality from 0 to 1.
    if tier == "degraded" or (score is not None and score < 0.5):
        return Access.DEGRADED
    return Access.ABSTRACT if tier == "abstract_only" else Access.FULL


def _finding(key: Any, text: Any, question: Any, question_id: Any, sources: Any) -> Finding:
    listed = (item.get("id") if isinstance(item, dict) else item for item in json_list(sources))
    ids = (part.strip() for item in listed for part in _text(item).split(","))
    return Finding(_text(key), _text(text), _text(question), _text(question_id), tuple(filter(None, ids)))


def _gap(key: Any, text: Any, question: Any, question_id: Any, status: Any) -> Gap:
    return Gap(_text(key), _text(text), _text(question), _text(question_id), _key(status) in ("open", ""))


def _brief(state: State) -> Brief:
    rows = list(state.rows("brief", "scope", "questions", "completeness_criteria"))
    scope, listed, criteria = rows[-1] if rows else (None, None, None)
    questions = []
    for number, item in enumerate(json_list(listed)[:100], 1):
        fields = item if isinstance(item, dict) else {"text": item}
        if text := _text(fields.get("text") or fields.get("question")):
            questions.append((_text(fields.get("id"))[:20] or f"Q{number}", text))
    return Brief(_text(scope), tuple(questions), _text(criteria))


def _text(cell: Any) -> str:
    if cell is None:
        return ""
    text = cell.decode("utf-8", "replace") if isinstance(cell, bytes) else str(cell)
    return storable(" ".join(text[:_LONGEST_TEXT].split()))


def _key(cell: Any) -> str:
    return _text(cell)[:40].lower().replace("-", "_").replace(" ", "_")


def _number(cell: Any) -> float | None:
    try:
        number = float(cell) if cell is not None else math.nan
    except ValueError:
        return None
    return number if math.isfinite(number) else None
