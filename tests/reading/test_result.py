"""The result evaluator's JSON and summary."""

import pytest

from tests import samples
from tests.reading.reports import RESULT, SUMMARY, SUMMARY_TOP, changed, codes, grade, read, refusal, values

SCORES = SUMMARY[SUMMARY.index("Dimension Scores") : SUMMARY.index("RISK")]
PAIRS = [("Accuracy", 8), ("Completeness", 7), ("Robustness", 6), ("Relevance", 9), ("Methodology", 7)]
PAIRS += [("Critical reflection", 6)]


def scores_as(layout):
    return "".join(layout.format(*pair) for pair in PAIRS) + "\n\n"


def test_json():
    report = read(RESULT)
    assert (values(report), report.band, codes(report)) == ([9, 8, 8, 9, 8, 8], "ACCEPT_AND_PROCEED", [])
    assert report.details["risks"] == [{"item": "Small sample", "severity": "MEDIUM"}]


def test_summary():
    report = read(SUMMARY)
    assert (values(report), report.band, codes(report)) == ([8, 7, 6, 9, 7, 6], "CONDITIONAL", [])
    assert report.details["risks"] == [{"item": "Sample size (one cafe)", "severity": "HIGH"}]
    assert [item.title for item in report.recommendations] == ["Add a second site"]


@pytest.mark.parametrize(
    "scores",
    [
        "Dimension Scores:\n" + scores_as("- **{}**: {}/10\n"),
        "Dimension Scores: " + scores_as("{} {} "),
        "Dimension Scores: " + scores_as("{}={} · "),
        "Dimension Scores: " + scores_as("{} ({}), "),
        "## Scores\n| Dimension | Score |\n|--|--|\n" + scores_as("| {} | {} |\n"),
        scores_as("{}: {}\n"),
    ],
    ids=range(6),
)
def test_score_layouts(scores):
    assert read(changed(SUMMARY, SCORES, scores)) == read(SUMMARY)


@pytest.mark.parametrize(
    "verdict",
    [
        "**Verdict:** ⚠️ Conditional",
        "## Verdict\n\n**CONDITIONAL**\n",
        "Final verdict: ACCEPT with stated limitations",
        "- Verdict: RELIABLE\n\nVerdict: CONDITIONAL",
    ],
)
def test_verdict_layouts(verdict):
    assert read(changed(SUMMARY, "Verdict: CONDITIONAL", verdict)) == read(SUMMARY)


def test_scores_before_the_verdict():
    assert read(SCORES + changed(SUMMARY, SCORES, "\n")) == read(SUMMARY)


def test_a_number_in_the_evidence_is_no_score():
    scores = "Dimension Scores:\n" + scores_as("- {}: {} (PASS) — model accuracy 3 points up\n")
    report = read(changed(SUMMARY, SCORES, scores))
    assert values(report) == [8, 7, 6, 9, 7, 6]
    assert {(s.evidence, s.passed) for s in report.scores.values()} == {("model accuracy 3 points up", True)}


def test_an_average_with_its_working():
    assert str(read(SUMMARY_TOP + "Average: (8+7+6+9+7+6)/6 = 7.2 → ACCEPTABLE\n").overall) == "7.2"


@pytest.mark.parametrize(
    ("risks", "levels"),
    [
        ("Risks: none", []),
        ("RISK Items: 0", []),
        ("Risk items: No significant risks identified.", []),
        ("Risks: power (H); drift (L)", ["HIGH", "LOW"]),
        ("Risks:\n- **Power:** HIGH\n- **Date:** unclear (LOW)", ["HIGH", "LOW"]),
        ("RISK Items: 2\n- [High] power\n- **LOW**: drift", ["HIGH", "LOW"]),
        ("Risks:\n- power\n  - Severity: HIGH\n- Low-dose arm is small", ["HIGH", ""]),
        ("## Risks\n| Severity | Risk |\n|--|--|\n| H | power |\n| L | drift |", ["HIGH", "LOW"]),
    ],
)
def test_risk_layouts(risks, levels):
    details = read(f"{SUMMARY_TOP}{risks}\n").details
    assert [risk["severity"] for risk in details.get("risks", [])] == levels
    assert "severity" not in details


@pytest.mark.parametrize(
    ("line", "passed"),
    [
        ("All dimensions: PASS", [True] * 6),
        ("All dimensions: PASS except Robustness", [None] * 6),
        ("Failed dimensions: Accuracy (4) and Relevance", [False, True, True, False, True, True]),
    ],
)
def test_statuses(line, passed):
    assert [score.passed for score in read(f"{SUMMARY_TOP}{line}\n").scores.values()] == passed


def test_an_unreliable_result_needs_no_scores():
    found = grade(read("Verdict: REVISE_AND_RETRY\nSource Reliability: UNRELIABLE\n"))
    assert (found.overall, found.band, found.severity) == (None, "REVISE_AND_RETRY", "CRITICAL")


@pytest.mark.parametrize("stated", ["not reliable", "Mostly reliable"])
def test_an_unknown_reliability_is_refused(stated):
    assert "Source reliability" in refusal(samples.result_report(source_reliability=stated)).cause


def test_an_out_of_range_score_is_refused():
    assert "Relevance" in refusal(changed(SUMMARY, "Relevance 9", "Relevance 12")).cause
