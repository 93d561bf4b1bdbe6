"""Which metric stands for a fault, and which criterion the fault costs points in."""

from dashboards.analysis.measures import metrics, naming
from evaluations.rubrics import Rubric

# What lies behind each finding of the session rules, by its key: a metric, or else a criterion.
BEHIND_FINDING = {
    "orphaned_sources": "sources_orphaned",
    "untracked_files": "source_files_untracked",
    "metadata_mismatch": "metadata_mismatches",
    "note_mismatch": "notes_mismatches",
    "phantom_references": "report_phantom_refs",
    "missing_milestones": "journal_milestones_found",
    "unsound_sources_used": "sources_unsound_in_use",
    "failed_download_cited": "sources_cited_without_notes",
    "questions_without_findings": "coverage",
    "read_count_mismatch": "report_quality",
    "abstracts_cited_as_read": "coverage",
    "download_cascade": "infrastructure",
}

# How the names of a session's metrics begin, by the criterion that they are evidence for. The first that fits counts.
_EVIDENCE_FOR = {
    "infrastructure": ("sources_orphaned", "sources_cited_without_notes", "source_files_", "metadata_", "notes_"),
    "process_efficiency": ("searches_zero_ingested", "journal_"),
    "search_strategy": ("search",),
    "source_quality": ("source",),
    "coverage": ("findings_", "gaps_", "evidence_"),
    "report_quality": ("report_", "citations_"),
}


def fault_metric(measure: str, rubric: Rubric) -> str:
    """Return the metric in a measure, if it is narrow enough to stand for one fault. A ratio's is its numerator."""
    name = metrics.terms(measure)[0]
    if not name or not naming.is_metric(name, rubric) or metrics.is_mere_total(name):
        return ""
    map_name, _, key = name.partition(".")
    return f"{map_name}.{metrics.newest_key(map_name, key)}" if key else name


def criterion_behind(measure: str, rubric: Rubric) -> str:
    """Return the key of the criterion that a measure is, or is evidence for. Nothing if that is not known."""
    keys = [criterion.key for criterion in rubric.criteria]
    if measure in keys:
        return measure
    for key, beginnings in _EVIDENCE_FOR.items():
        if key in keys and measure.startswith(beginnings):
            return key
    return ""
