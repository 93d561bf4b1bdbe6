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


def database_metrics(state: State, paths: Collection[str]) -> Metrics:
    return _searches(state) | _sources(state, paths) | _coverage(state) | _evidence(state) | support_metrics(state)


def _searches(state: State) -> Metrics:
    def used(column: str) -> list[str]:
        return sorted(state.tally("searches", column, f"{column} != ''"))

    fruitless = "result_count > 0 AND coalesce(ingested_count, 0) = 0"
    return {
        "searches_total": state.count("searches"),
        "searches_distinct_queries": state.count("searches", "query", what="DISTINCT lower(trim(query))"),
        "searches_zero_ingested": state.count("searches", "result_count", "ingested_count", where=fruitless),
        "search_providers": used("provider"),
        "search_modes": used("search_mode"),
        "search_types": used("search_type"),
        "searches_by_provider": state.tally("searches", "provider"),
    }


def _sources(state: State, paths: Collection[str]) -> Metrics:
    checkable = state.has("sources", "status", "content_file")
    return {
        "sources_total": state.count("sources"),
        "sources_downloaded": state.count("sources", "status", where="status = 'downloaded'"),
        "sources_with_notes": state.count("sources", "is_read", where="is_read = 1"),
        "sources_with_doi": state.count("sources", "doi", where="doi != ''"),
        "sources_with_venue": state.count("sources", "venue", where="venue != ''"),
        "sources_with_citations": state.count("sources", "citation_count", what="citation_count"),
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


def orphaned_sources(state: State, paths: Collection[str]) -> list[str]:
    rows = state.rows("sources", "id", "content_file", "status")
    return [str(key) for key, file, status in rows if status == "downloaded" and not _within_session(file, paths)]


def untracked_files(state: State, paths: Collection[str]) -> list[str]:
    """Content files that no source row names, by path or by id."""
    files = set(files_in(paths, "sources", ".md"))
    for key, file in state.rows("sources", "id", "content_file"):
        files -= {f"sources/{key}.md", _within_session(file, paths)}
    return sorted(files)


def _coverage(state: State) -> Metrics:
    unsourced = sum(not json_list(sources) for (sources,) in state.rows("findings", "sources"))
    return {
        "findings_total": state.count("findings"),
        "findings_by_question": state.tally("findings", "question"),
        "findings_unsourced": unsourced if state.has("findings", "sources") else None,
        "findings_cross_question": state.count("findings", "text", where="text LIKE '%[Also relevant to:%'"),
        "gaps_total": state.count("gaps"),
        "gaps_resolved": state.count("gaps", "status", where="status = 'resolved'"),
        "gaps_open": state.count("gaps", "status", where="status = 'open'"),
    }


def _evidence(state: State) -> Metrics:
    table = "evidence_units"
    active = "status = 'active'"
    if not state.has(table, "status"):
        state = state.without(table)  # There is no telling which units are active.
    total = state.count(table, where=active)
    sources = state.count(table, "source_id", what="DISTINCT source_id", where=active)
    by_question: Counter[str] = Counter()
    for primary, listed in state.rows(table, "primary_question_id", "question_ids", where=active):
        by_question.update({str(question) for question in (primary, *json_list(listed)) if question})
    spans = f"{active} AND line_start IS NOT NULL AND line_end IS NOT NULL"
    return {
        "evidence_units_total": total,
        "evidence_units_by_claim_type": state.tally(table, "claim_type", active),
        "evidence_units_by_question": dict(sorted(by_question.items())),
        "evidence_units_by_source": state.tally(table, "source_id", active),
        "evidence_units_with_spans": state.count(table, "line_start", "line_end", where=spans),
        "evidence_units_avg_per_source": None if sources is None else rounded(Decimal(total or 0) / (sources or 1)),
        **_evidence_links(state, active),
    }


def _evidence_links(state: State, active: str) -> Metrics:
    links = backed = findings = None
    if state.has("finding_evidence", "finding_id", "evidence_id") and state.has("evidence_units", "id"):
        live = f"evidence_id IN (SELECT id FROM evidence_units WHERE {active})"
        links = state.count("finding_evidence", where=live)
        backed = state.count("findings", "id", where=f"id IN (SELECT finding_id FROM finding_evidence WHERE {live})")
        findings = state.count("findings")
    return {
        "evidence_link_count": links,
        "findings_with_evidence": backed,
        "findings_without_evidence": None if backed is None or findings is None else findings - backed,
    }


def files_in(paths: Collection[str], folder: str, suffix: str) -> list[str]:
    return [path for path in paths if path.rpartition("/")[0] == folder and path.endswith(suffix)]


def file_metrics(paths: Collection[str]) -> Metrics:
    notes, metadata = len(files_in(paths, "notes", ".md")), len(files_in(paths, "sources/metadata", ".json"))
    return {
        "source_md_files": len(files_in(paths, "sources", ".md")),
        "toc_files": len(files_in(paths, "sources", ".toc")),
        "evidence_json_files": len(files_in(paths, "evidence", ".json")),
        # The pipeline reports each of these under two names.
        "notes_md_files": notes,
        "notes_on_disk": notes,
        "metadata_json_files": metadata,
        "metadata_json_count": metadata,
    }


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
