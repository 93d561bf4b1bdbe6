"""The counts that describe a session."""

from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from evaluations.readers.sessions.citations import citations_past_list, read_citations
from evaluations.readers.sessions.database import State, json_list
from evaluations.readers.sessions.journal import milestones
from evaluations.readers.sessions.support import support_metrics
from evaluations.rubrics.base import rounded
from evaluations.text.words import count_spaced_words

Metrics = dict[str, Any]
_ACTIVE = "status = 'active'"

# The metrics that count rows: each one's table, the columns that it needs, and which rows count.
COUNTED_ROWS: dict[str, tuple[str, tuple[str, ...], str]] = {
    "searches_total": ("searches", (), "1"),
    "searches_zero_ingested": (
        "searches",
        ("result_count", "ingested_count"),
        "result_count > 0 AND coalesce(ingested_count, 0) = 0",
    ),
    "sources_total": ("sources", (), "1"),
    "sources_downloaded": ("sources", ("status",), "status = 'downloaded'"),
    "sources_with_notes": ("sources", ("is_read",), "is_read = 1"),
    "sources_with_doi": ("sources", ("doi",), "doi != ''"),
    "sources_with_venue": ("sources", ("venue",), "venue != ''"),
    "sources_with_citations": ("sources", ("citation_count",), "citation_count IS NOT NULL"),
    "findings_total": ("findings", (), "1"),
    "findings_cross_question": ("findings", ("text",), "text LIKE '%[Also relevant to:%'"),
    "gaps_total": ("gaps", (), "1"),
    "gaps_resolved": ("gaps", ("status",), "status = 'resolved'"),
    "gaps_open": ("gaps", ("status",), "status = 'open'"),
    "evidence_units_total": ("evidence_units", ("status",), _ACTIVE),
    "evidence_units_with_spans": (
        "evidence_units",
        ("status", "line_start", "line_end"),
        f"{_ACTIVE} AND line_start IS NOT NULL AND line_end IS NOT NULL",
    ),
}
# The metrics that count files: each one's folder and suffix. The pipeline has two names for some.
COUNTED_FILES = {
    "source_md_files": ("sources", ".md"),
    "toc_files": ("sources", ".toc"),
    "evidence_json_files": ("evidence", ".json"),
    "notes_md_files": ("notes", ".md"),
    "notes_on_disk": ("notes", ".md"),
    "metadata_json_files": ("sources/metadata", ".json"),
    "metadata_json_count": ("sources/metadata", ".json"),
}
_LIVE_LINK = f"evidence_id IN (SELECT id FROM evidence_units WHERE {_ACTIVE})"
LINKED_FINDINGS = f"id IN (SELECT finding_id FROM finding_evidence WHERE {_LIVE_LINK})"


def _counts(state: State, *names: str) -> Metrics:
    counts = {}
    for name in names:
        table, needs, where = COUNTED_ROWS[name]
        counts[name] = state.count(table, *needs, where=where)
    return counts


def database_metrics(state: State, paths: Collection[str]) -> Metrics:
    return _searches(state) | _sources(state, paths) | _coverage(state) | _evidence(state) | support_metrics(state)


def _searches(state: State) -> Metrics:
    def used(column: str) -> list[str]:
        return sorted(state.tally("searches", column, f"{column} != ''"))

    return {
        **_counts(state, "searches_total"),
        "searches_distinct_queries": state.count("searches", "query", what="DISTINCT lower(trim(query))"),
        **_counts(state, "searches_zero_ingested"),
        "search_providers": used("provider"),
        "search_modes": used("search_mode"),
        "search_types": used("search_type"),
        "searches_by_provider": state.tally("searches", "provider"),
    }


def _sources(state: State, paths: Collection[str]) -> Metrics:
    checkable = state.has("sources", "status", "content_file")
    return {
        **_counts(state, "sources_total", "sources_downloaded", "sources_with_notes"),
        **_counts(state, "sources_with_doi", "sources_with_venue", "sources_with_citations"),
        "sources_orphaned": len(orphaned_sources(state, paths)) if checkable else None,
        "source_files_untracked": len(untracked_files(state, paths)) if state.has("sources", "id") else None,
        **{f"sources_by_{c}": state.tally("sources", c) for c in ("provider", "type", "quality", "status")},
        "sources_by_year": dict(sorted(state.tally("sources", "year", "year != ''").items(), reverse=True)),
    }


def _within_session(content_file: Any, paths: Collection[str]) -> str | None:
    """Return the session's own file that a row names. Rows may hold the path that it had on another machine."""
    parts = str(content_file or "").replace("\\", "/").split("/")[-8:]
    tails = ["/".join(parts[start:]) for start in range(max(len(parts) - 1, 1))]
    return next((tail for tail in (*tails, f"sources/{tails[0]}") if tail in paths), None)


def is_orphaned(status: Any, content_file: Any, paths: Collection[str]) -> bool:
    return status == "downloaded" and not _within_session(content_file, paths)


def orphaned_sources(state: State, paths: Collection[str]) -> list[str]:
    rows = state.rows("sources", "id", "content_file", "status")
    return [str(key) for key, file, status in rows if is_orphaned(status, file, paths)]


def untracked_files(state: State, paths: Collection[str]) -> list[str]:
    """Content files that no source row names, by path or by id."""
    files = set(files_in(paths, "sources", ".md"))
    for key, file in state.rows("sources", "id", "content_file"):
        files -= {f"sources/{key}.md", _within_session(file, paths)}
    return sorted(files)


def _coverage(state: State) -> Metrics:
    unsourced = sum(not json_list(sources) for (sources,) in state.rows("findings", "sources"))
    return {
        **_counts(state, "findings_total"),
        "findings_by_question": state.tally("findings", "question"),
        "findings_unsourced": unsourced if state.has("findings", "sources") else None,
        **_counts(state, "findings_cross_question", "gaps_total", "gaps_resolved", "gaps_open"),
    }


def _evidence(state: State) -> Metrics:
    table = "evidence_units"
    if not state.has(table, "status"):
        state = state.without(table)  # There is no telling which units are active.
    total = state.count(table, where=_ACTIVE)
    sources = state.count(table, "source_id", what="DISTINCT source_id", where=_ACTIVE)
    by_question: Counter[str] = Counter()
    for primary, listed in state.rows(table, "primary_question_id", "question_ids", where=_ACTIVE):
        by_question.update({str(question) for question in (primary, *json_list(listed)) if question})
    return {
        "evidence_units_total": total,
        "evidence_units_by_claim_type": state.tally(table, "claim_type", _ACTIVE),
        "evidence_units_by_question": dict(sorted(by_question.items())),
        "evidence_units_by_source": state.tally(table, "source_id", _ACTIVE),
        **_counts(state, "evidence_units_with_spans"),
        "evidence_units_avg_per_source": None if sources is None else rounded(Decimal(total or 0) / (sources or 1)),
        **_evidence_links(state),
    }


def _evidence_links(state: State) -> Metrics:
    links = backed = findings = None
    if state.has("finding_evidence", "finding_id", "evidence_id") and state.has("evidence_units", "id"):
        links = state.count("finding_evidence", where=_LIVE_LINK)
        backed = state.count("findings", "id", where=LINKED_FINDINGS)
        findings = state.count("findings")
    return {
        "evidence_link_count": links,
        "findings_with_evidence": backed,
        "findings_without_evidence": None if backed is None or findings is None else findings - backed,
    }


def files_in(paths: Collection[str], folder: str, suffix: str) -> list[str]:
    return [path for path in paths if path.rpartition("/")[0] == folder and path.endswith(suffix)]


def file_metrics(paths: Collection[str]) -> Metrics:
    return {name: len(files_in(paths, folder, suffix)) for name, (folder, suffix) in COUNTED_FILES.items()}


def report_metrics(text: str | None) -> Metrics:
    citations = read_citations(text or "")
    instances = citations.cited.total()
    density = Decimal(500 * instances) / citations.body_words if citations.body_words else None
    return {
        "report_exists": text is not None,
        "report_word_count": count_spaced_words(text or ""),
        "report_section_count": len(citations.sections),
        "report_reference_count": len(citations.listed),
        "report_unique_citations": len(citations.cited),
        "report_citation_instances": instances,
        "report_citations_per_500_words": rounded(density),
        "report_max_citation": max(citations.cited, default=0),
        "report_phantom_refs": len(citations.phantoms),
        "report_citations_past_list": citations_past_list(text or ""),
    }


def journal_metrics(text: str | None) -> Metrics:
    reached = milestones(text or "")
    return {
        "journal_exists": text is not None,
        "journal_char_count": len(text or ""),
        "journal_milestones_found": sum(reached.values()),
        "journal_milestones_detail": reached,
    }
