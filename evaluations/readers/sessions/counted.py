"""The rows, files and citations behind a session's counts."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from evaluations.core.errors import Refusal, quote
from evaluations.core.files import Folder
from evaluations.readers.sessions import metrics, open_state, qualities
from evaluations.readers.sessions.citations import read_citations
from evaluations.readers.sessions.database import State, json_list
from evaluations.text.decoding import decode

Record = dict[str, Any]
Test = Callable[[Record, Collection[str]], bool]  # Of a row, given the paths of the session's files.

# The columns worth showing, of which a session's generation of the schema has some.
_COLUMNS = {
    "searches": ("query", "provider", "search_mode", "result_count", "ingested_count"),
    "sources": ("id", "title", "year", "type", "provider", "status", "quality", "content_file"),
    "findings": ("id", "text", "question", "sources"),
    "gaps": ("id", "text", "question", "status"),
    "evidence_units": ("id", "claim_text", "claim_type", "source_id"),
    "source_flags": ("source_id", "flag", "applies_to_type", "rationale"),
}
_QUERIES = {name: (table, where) for name, (table, _, where) in metrics.COUNTED_ROWS.items()} | {
    "searches_distinct_queries": ("searches", "query IS NOT NULL GROUP BY lower(trim(query))"),
    "findings_with_evidence": ("findings", metrics.LINKED_FINDINGS),
    "findings_without_evidence": ("findings", f"NOT coalesce({metrics.LINKED_FINDINGS}, 0)"),
    "source_caution_flags_total": ("source_flags", "1"),
}
_TESTS: dict[str, tuple[str, Test]] = {
    "findings_unsourced": ("findings_total", lambda row, _: not json_list(row["sources"])),
    "sources_orphaned": (
        "sources_total",
        lambda row, paths: metrics.is_orphaned(row["status"], row["content_file"], paths),
    ),
    "sources_with_extraction_access_quality_warnings": (
        "sources_total",
        lambda row, _: qualities.current_quality(row["quality"]) in qualities.WARNINGS,
    ),
}
# The metrics that are maps: the count that each divides up, and by which column.
_MAPS = {
    "searches_by_provider": ("searches_total", "provider"),
    **{
        f"sources_by_{column}": ("sources_total", column)
        for column in ("provider", "type", "quality", "status", "year")
    },
    "sources_by_access_quality": ("sources_total", "quality"),
    "findings_by_question": ("findings_total", "question"),
    "evidence_units_by_claim_type": ("evidence_units_total", "claim_type"),
    "evidence_units_by_source": ("evidence_units_total", "source_id"),
    "source_caution_flags_by_flag": ("source_caution_flags_total", "flag"),
    "source_caution_flags_by_scope": ("source_caution_flags_total", "applies_to_type"),
}
_CITATIONS = ("report_phantom_refs", "report_unique_citations", "report_reference_count")
NAMES = frozenset({*_QUERIES, *_TESTS, *_MAPS, *_CITATIONS, *metrics.COUNTED_FILES, "source_files_untracked"})


@dataclass(frozen=True)
class Listing:
    table: str
    records: list[Record]


def counted_by(folder: Folder, name: str, key: str | None = None) -> Listing:
    """Return what one of `NAMES` counts in a session. Of a map, `key` chooses one of its counts."""
    if name not in NAMES:
        raise Refusal(f"{quote(name)} is not a count that can be opened.")
    paths = dict(folder.walk())
    if name in metrics.COUNTED_FILES:
        return _files(metrics.files_in(paths, *metrics.COUNTED_FILES[name]))
    if name in _CITATIONS:
        return _citations(folder, name)
    with open_state(folder) as state:
        if name == "source_files_untracked":
            return _files(metrics.untracked_files(state, paths))
        whole = (_TESTS.get(name) or _MAPS.get(name) or (name,))[0]
        table, where = _QUERIES[whole]
        records = _records(state, table, where)
        shown = [column for column in _COLUMNS[table] if state.has(table, column)]
    if name in _TESTS:
        records = [record for record in records if _TESTS[name][1](record, paths)]
    elif name in _MAPS and key is not None:
        records = [record for record in records if _key_of(record[_MAPS[name][1]], name) == key]
    return Listing(table, [{column: _shown(column, record[column]) for column in shown} for record in records])


def _records(state: State, table: str, where: str) -> list[Record]:
    columns = _COLUMNS[table]
    return [dict(zip(columns, row, strict=True)) for row in state.rows(table, *columns, where=where)]


def _key_of(cell: Any, name: str) -> str:
    if name == "sources_by_access_quality":
        return qualities.current_quality(cell)
    return "null" if cell in (None, "") else str(cell)


def _shown(column: str, cell: Any) -> Any:
    if column == "sources":
        return json_list(cell)
    return str(cell) if (column in ("id", "year") and cell is not None) or isinstance(cell, bytes) else cell


def _files(paths: list[str]) -> Listing:
    return Listing("files", [{"file": path} for path in paths])


def _citations(folder: Folder, name: str) -> Listing:
    report = folder.named("report.md")
    citations = read_citations(decode(report.read()) if report else "")
    numbers = dict(zip(_CITATIONS, (citations.phantoms, citations.cited, citations.listed), strict=True))[name]
    records = []
    for number in sorted(numbers):
        is_listed = number in citations.listed
        records.append({"citation": f"[{number}]", "times_cited": citations.cited[number], "in_references": is_listed})
    return Listing("citations", records)
