"""Counts of how well a report is supported: warnings on sources, grounding, citation audits and review issues."""

from collections import Counter, defaultdict
from typing import Any

from evaluations.readers.sessions import qualities
from evaluations.readers.sessions.database import State, json_list

_FRAGILE_CLAIMS = {"citation_sensitive", "current", "fragile", "high_stakes", "quantitative"}
_LOOSE_CITATIONS = {"overstated", "topically_related_only", "weak_support"}
_FAULTY_CITATIONS = _LOOSE_CITATIONS | {
    "missing_specific_fact",
    "needs_additional_source",
    "partially_supported",
    "unresolved",
    "unsupported",
    "unverifiable",
    "weak",
}
_REPAIRS = {"add_source", "mark_unresolved", "replace_source", "split_claim", "weaken_wording"}
_DISCLOSED = "accepted_as_limitation"
_SETTLED = {"rejected_with_rationale", "resolved"}
_LIMITING_DIMENSIONS = {"internal_contradiction", "limitation", "missing_context"}


def support_metrics(state: State) -> dict[str, Any]:
    """Return the counts. One whose table or column this schema lacks is None."""
    return _qualities(state) | _cautions(state) | _targets(state) | _audits(state) | _review_issues(state)


def _qualities(state: State) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    warnings = None
    if state.has("sources", "quality"):
        counts.update(qualities.current_quality(quality) for (quality,) in state.rows("sources", "quality"))
        warnings = sum(counts[name] for name in qualities.WARNINGS)
    return {
        "sources_by_access_quality": dict(counts.most_common()),
        "sources_with_extraction_access_quality_warnings": warnings,
    }


def _cautions(state: State) -> dict[str, Any]:
    total = state.count("source_flags")
    return {
        "source_caution_flags_total": total,
        "source_caution_flags_by_flag": state.tally("source_flags", "flag"),
        "source_caution_flags_by_scope": state.tally("source_flags", "applies_to_type"),
        # An empty list in state.json names no columns.
        "sources_with_caution_flags": total and state.count("source_flags", "source_id", what="DISTINCT source_id"),
    }


def _targets(state: State) -> dict[str, Any]:
    """Count the report's paragraphs, which the pipeline calls targets, by what the writer says they rest on."""
    findings: dict[str, set[str]] = defaultdict(set)
    for target, finding in state.rows("report_target_findings", "target_id", "finding_id"):
        findings[target].add(str(finding))
    with_evidence = {target for (target,) in state.rows("report_target_evidence", "target_id")}
    ungrounded = fragile = 0
    rows = state.rows("report_targets", "target_id", "is_ungrounded", "not_grounded_reason", "claim_type")
    for target, is_ungrounded, excuse, claim_type in rows:
        if is_ungrounded == 1 or not (excuse or target in findings or target in with_evidence):
            ungrounded += 1
        if _label(claim_type) in _FRAGILE_CLAIMS and target not in with_evidence:
            fragile += 1
    counts = {
        "report_targets_total": state.count("report_targets"),
        "report_targets_with_declared_finding_links": len(findings),
        "report_targets_with_declared_evidence_links": len(with_evidence),
        "report_targets_without_grounding": ungrounded,
        "quantitative_or_fragile_targets_without_structured_evidence": fragile,
        "report_targets_depending_on_flagged_sources": _flagged_targets(state, findings),
    }
    tables = ("report_targets", "report_target_findings", "report_target_evidence")
    return counts if all(state.has(table, "target_id") for table in tables) else dict.fromkeys(counts)


def _flagged_targets(state: State, findings: dict[str, set[str]]) -> int | None:
    """Count the targets that use a source with a caution, where that caution's scope takes them in."""
    if not state.has("source_flags", "source_id", "applies_to_type", "applies_to_id"):
        return None
    scopes: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for source, kind, subject in state.rows("source_flags", "source_id", "applies_to_type", "applies_to_id"):
        scopes[source].add(("run", "") if kind in ("run", "brief") else (kind, subject or ""))
    flagged = set()
    for target, citations, sources in state.rows("report_targets", "target_id", "citation_refs", "source_ids"):
        within = {("run", ""), ("report_target", target)}
        within.update(("finding", finding) for finding in findings.get(target, ()))
        within.update(("citation", str(citation)) for citation in json_list(citations))
        if any(within & scopes[str(source)] for source in json_list(sources)):
            flagged.add(target)
    return len(flagged)


def _audits(state: State) -> dict[str, Any]:
    columns = ("support_classification", "recommended_action")
    faulty = loose = 0
    for verdict, action in state.rows("citation_audits", *columns):
        if _label(verdict) in _FAULTY_CITATIONS or _label(action) in _REPAIRS:
            faulty += 1
        if _label(verdict) in _LOOSE_CITATIONS:
            loose += 1
    counts = {
        "citations_audited": state.count("citation_audits"),
        "citations_weakened_or_rejected": faulty,
        "citations_classified_weak_overstated_or_topically_related_only": loose,
    }
    return counts if state.has("citation_audits", *columns) else dict.fromkeys(counts)


def _review_issues(state: State) -> dict[str, Any]:
    columns = ("target_id", "status", "dimension", "contradiction_type")
    targeted = closed = disclosed = still_open = open_limitations = 0
    for target, status, dimension, contradiction in state.rows("review_issues", *columns):
        if target:
            targeted += 1
        if status == _DISCLOSED:
            disclosed += 1
        elif status in _SETTLED:
            closed += 1
        else:
            still_open += 1
            if contradiction or dimension in _LIMITING_DIMENSIONS:
                open_limitations += 1
    counts = {
        "reviewer_issues_with_target_ids": targeted,
        "reviewer_issues_resolved_before_delivery": closed + disclosed,
        "unresolved_issues_before_delivery": still_open,
        "unresolved_contradictions_or_limitations_disclosed": disclosed,
        "unresolved_contradictions_or_limitations_needing_review": open_limitations,
    }
    return counts if state.has("review_issues", *columns) else dict.fromkeys(counts)


def _label(cell: object) -> str:
    """Return a label that a model wrote, such as "Weak support", in snake case."""
    return str(cell or "").strip().lower().translate(str.maketrans(" -", "__"))
