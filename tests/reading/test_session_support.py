"""The metrics of the pipeline's newest schema."""

import json

import pytest

from evaluations.core.report import fingerprint
from evaluations.readers.sessions.metrics import report_metrics
from tests import samples
from tests.reading.test_sessions import FIRST, THIRD, absent, build, measure

TABLES = """
CREATE TABLE source_flags (source_id, flag, applies_to_type, applies_to_id);
CREATE TABLE report_targets (target_id, citation_refs, source_ids, not_grounded_reason, claim_type, is_ungrounded);
CREATE TABLE report_target_findings (target_id, finding_id);
CREATE TABLE report_target_evidence (target_id, evidence_id);
CREATE TABLE citation_audits (support_classification, recommended_action);
CREATE TABLE review_issues (target_id, status, dimension, contradiction_type);
"""
ROWS = """
INSERT INTO source_flags VALUES
    ('src-1', 'undated', 'brief', 'Q1'), ('src-2', 'undated', 'finding', 'f-2'),
    ('src-2', 'low_relevance', 'citation', '[4]'), ('src-3', 'potentially_stale', 'report_target', 'p-5');
INSERT INTO report_targets VALUES
    ('p-1', '["[1]"]', '["src-1"]', NULL, 'quantitative', 0),
    ('p-2', '["[2]"]', '["src-2"]', NULL, 'High stakes', 0),
    ('p-3', '["[4]"]', '["src-2"]', '', NULL, 0),
    ('p-4', '["[2]"]', '["src-2", "src-3"]', 'A transition.', NULL, 0),
    ('p-5', '[]', '["src-3"]', 'Nothing matched.', NULL, 1);
INSERT INTO report_target_findings VALUES ('p-1', 'f-1'), ('p-1', 'f-2'), ('p-2', 'f-2');
INSERT INTO report_target_evidence VALUES ('p-1', 'e-1');
INSERT INTO citation_audits VALUES
    ('supported', 'keep'), ('supported', 'split-claim'), ('Weak support', 'keep'), ('unresolved', NULL);
INSERT INTO review_issues VALUES
    ('p-1', 'resolved', 'limitation', NULL), ('', 'accepted_as_limitation', 'style', NULL),
    ('p-2', 'open', 'style', 'direct_conflict'), (NULL, NULL, 'missing_context', ''),
    ('p-3', 'partially_resolved', 'style', NULL);
"""
EXPECTED = {
    "source_caution_flags_total": 4,
    "source_caution_flags_by_flag": {"undated": 2, "low_relevance": 1, "potentially_stale": 1},
    "source_caution_flags_by_scope": {"brief": 1, "finding": 1, "citation": 1, "report_target": 1},
    "sources_with_caution_flags": 3,
    "report_targets_total": 5,
    "report_targets_with_declared_finding_links": 2,
    "report_targets_with_declared_evidence_links": 1,
    "report_targets_without_grounding": 2,
    "quantitative_or_fragile_targets_without_structured_evidence": 1,
    "report_targets_depending_on_flagged_sources": 4,
    "citations_audited": 4,
    "citations_weakened_or_rejected": 3,
    "citations_classified_weak_overstated_or_topically_related_only": 1,
    "reviewer_issues_with_target_ids": 3,
    "reviewer_issues_resolved_before_delivery": 2,
    "unresolved_issues_before_delivery": 3,
    "unresolved_contradictions_or_limitations_disclosed": 1,
    "unresolved_contradictions_or_limitations_needing_review": 2,
}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (THIRD + TABLES + ROWS, EXPECTED),
        (THIRD + TABLES, {key: type(value)() for key, value in EXPECTED.items()}),
        (THIRD, absent(EXPECTED)),
    ],
    ids=["rows", "empty tables", "no tables"],
)
def test_support_metrics(tmp_path, script, expected):
    metrics = measure(build(tmp_path, script)).metrics
    assert {key: metrics[key] for key in expected} == expected


def test_qualities_are_counted_under_their_current_names(tmp_path):
    qualities = (0.2, 0.5, "degraded", "empty", "paywall_page", "paywall_stub", "mismatched", "reader_validated", "odd")
    rows = ", ".join(f"({quality!r})" for quality in (*qualities, "metadata_incomplete", "title_content_mismatch"))
    metrics = measure(build(tmp_path, f"{THIRD} INSERT INTO sources (quality) VALUES {rows}")).metrics
    assert metrics["sources_by_access_quality"] == {
        "unknown": 4,
        "ok": 3,
        "degraded_extraction": 2,
        "inaccessible": 2,
        "title_content_mismatch": 2,
        "abstract_only": 1,
        "metadata_incomplete": 1,
    }
    assert metrics["sources_with_extraction_access_quality_warnings"] == 8


def test_a_schema_with_no_quality_has_no_count_of_warnings(tmp_path):
    assert measure(build(tmp_path, FIRST)).metrics["sources_with_extraction_access_quality_warnings"] is None


@pytest.mark.parametrize(("flags", "count"), [([], 0), ([{"source_id": "src-1", "flag": "undated"}], 1)])
def test_cautions_are_read_from_state_json(tmp_path, flags, count):
    export = {"session_id": "s-2", "query": "Kelp?", "source_flags": flags}
    metrics = measure(samples.write(tmp_path, {"state.json": json.dumps(export)})).metrics
    assert (metrics["source_caution_flags_total"], metrics["sources_with_caution_flags"]) == (count, count)


@pytest.mark.parametrize(
    ("report", "past_list", "phantoms"),
    [
        ("Kelp [1][5].\n\n## References\n\n[1] A.\n[5] B.\n\n## Further Reading\n\n- C.\n", 3, 0),
        ("Kelp [2].\n\n## References\n\n[1] A.\n[3] B.\n", 0, 1),
        ("Kelp [1][5].\n\n## Sources\n\n[1] A.\n", 0, 1),
    ],
)
def test_the_pipelines_estimate_of_phantoms_is_kept_beside_the_true_count(report, past_list, phantoms):
    metrics = report_metrics(report)
    assert (metrics["report_citations_past_list"], metrics["report_phantom_refs"]) == (past_list, phantoms)


def test_the_signature_is_what_stored_snapshots_hold(tmp_path):
    samples.write(tmp_path, {"report.md": "Kelp [1].\n\n## References\n\n[1] A.\n", "journal.md": "# Journal\n"})
    signature = measure(build(tmp_path, THIRD + TABLES + ROWS)).signature
    assert fingerprint(signature)[:16] == "b2481171f6008be2"
