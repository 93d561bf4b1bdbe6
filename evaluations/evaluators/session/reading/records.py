"""The rows of state.db as plain values. SQLite lets any cell hold any type, so each is coerced here."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from evaluations.core.storable import storable
from evaluations.readers.sessions import qualities
from evaluations.readers.sessions.database import State, json_list

_LONGEST_TEXT = 4000
_MERGED = re.compile(r"\[Also relevant to:", re.I)
_POINTER = re.compile(r"\W*see (?:also )?(?:the )?Q\d", re.I)
_FROM_ABSTRACT = re.compile(r"\(abstracts?[- ]only\b", re.I)
# "Q3 has thin coverage", but not "Q3 2025 revenue".
_LEADING_QUESTION = re.compile(r"Q\d{1,3}\b(?! (?:FY ?)?\d{2})")
_DESCRIPTORS = ("authors", "year", "doi", "venue", "url")


class Access(Enum):
    """How much of a source's text the pipeline got."""

    FULL = "full"
    UNTRIED = "untried"  # Or tried in vain: the pipeline leaves both pending.
    ABSTRACT = "abstract"
    FAILED = "failed"
    DEGRADED = "degraded"
    MISMATCHED = "mismatched"


_ACCESS_BY_QUALITY = {
    qualities.INACCESSIBLE: Access.FAILED,
    qualities.ABSTRACT_ONLY: Access.ABSTRACT,
    qualities.DEGRADED: Access.DEGRADED,
    qualities.MISMATCHED: Access.MISMATCHED,
}


@dataclass(frozen=True)
class Search:
    provider: str
    query: str
    mode: str
    kind: str
    results: float | None
    ingested: float | None

    @property
    def is_recovery(self) -> bool:
        """Return whether this looked for another copy of a source that did not download."""
        return self.kind == "recovery"

    @property
    def has_yield(self) -> bool:
        """Return whether the two counts say anything. The pipeline's search tool writes one number to both."""
        return self.ingested is not None and self.ingested != self.results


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
    merged_from: str = ""  # The questions of the duplicates that this one absorbed, as the pipeline lists them.
    has_evidence: bool = False

    @property
    def is_pointer(self) -> bool:
        """Return whether this only refers to another question's findings, as loggers may do with no sources."""
        return not self.sources and bool(_POINTER.match(self.text))

    @property
    def is_from_abstract(self) -> bool:
        """Return whether this says that it rests on an abstract, which needs no download, note or evidence unit."""
        return bool(_FROM_ABSTRACT.search(self.text))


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
    logged = ("provider", "query", "search_mode", "search_type", "result_count", "ingested_count")
    searches = tuple(_search(*row) for row in state.rows("searches", *logged))
    sought = {_as_sought(search.query) for search in searches if search.is_recovery} - {""}
    tracked = ("id", "title", "type", "provider", "status", "quality", "is_read", "content_file")
    linked = _findings_with_evidence(state)
    about = ("id", "text", "question", "question_id")
    return Records(
        columns=state.columns,
        brief=_brief(state),
        searches=searches,
        sources=tuple(_source(row, sought) for row in state.rows("sources", *tracked, *_DESCRIPTORS)),
        findings=tuple(_finding(row, linked) for row in state.rows("findings", *about, "sources")),
        gaps=tuple(_gap(*row) for row in state.rows("gaps", *about, "status")),
    )


def _search(provider: Any, query: Any, mode: Any, kind: Any, results: Any, ingested: Any) -> Search:
    return Search(_key(provider), _text(query), _key(mode), _key(kind), _number(results), _number(ingested))


def _as_sought(title: str) -> str:
    """Return a title, or a recovery query for it, in a form that is the same for both."""
    return title.casefold().removesuffix('" pdf').strip('"')[:100]


def _source(row: tuple[Any, ...], sought: set[str]) -> Source:
    key, title, kind, provider, status, quality, is_read, content_file, *cells = row
    described = {}
    for name, cell in zip(_DESCRIPTORS, cells, strict=True):
        if _text(cell) not in ("", "[]", "0"):  # The pipeline's year is 0 where it found none.
            described[name] = _text(cell)
    access = _access(_key(status), quality, has_text=is_read == 1 or bool(content_file))
    if access is Access.UNTRIED and _as_sought(_text(title)) in sought:
        access = Access.FAILED  # The pipeline looked for a copy by title, and still has none.
    provider = "" if provider == "unknown" else _key(provider)
    return Source(_text(key), _text(title), _key(kind), provider, access, is_read == 1, described)


def _access(status: str, quality: Any, *, has_text: bool) -> Access:
    rating = _number(quality)
    name = qualities.current_quality(_key(quality) if rating is None else rating)
    if name in _ACCESS_BY_QUALITY:
        return _ACCESS_BY_QUALITY[name]
    if re.search("fail|error|paywall", status):  # No tool writes these, but an agent may set any status.
        return Access.FAILED
    return Access.FULL if has_text or status in ("downloaded", "reader_validated") else Access.UNTRIED


def _findings_with_evidence(state: State) -> set[str]:
    active = {key for key, status in state.rows("evidence_units", "id", "status") if status == "active"}
    links = state.rows("finding_evidence", "finding_id", "evidence_id")
    return {_text(finding) for finding, unit in links if unit in active}


def _finding(row: tuple[Any, ...], linked: set[str]) -> Finding:
    key, text, question, question_id, sources = row
    listed = (item.get("id") if isinstance(item, dict) else item for item in json_list(sources))
    ids = (part.strip() for item in listed for part in _text(item).split(","))
    # Each merge appends one more list of questions.
    claim, *merges = _MERGED.split(text) if isinstance(text, str) else [text]
    return Finding(
        id=_text(key),
        text=_text(claim),
        question=_text(question),
        question_id=_text(question_id),
        sources=tuple(filter(None, ids)),
        merged_from="; ".join(_text(merge.rpartition("]")[0] or merge) for merge in merges[:100]),
        has_evidence=_text(key) in linked,
    )


def _gap(key: Any, text: Any, question: Any, question_id: Any, status: Any) -> Gap:
    is_open = _key(status) in ("open", "")
    # The pipeline's agents are told to name the question in the gap's text.
    if not (question or question_id) and (named := _LEADING_QUESTION.match(_text(text))):
        question_id = named[0]
    return Gap(_text(key), _text(text), _text(question), _text(question_id), is_open)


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
