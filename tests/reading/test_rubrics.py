"""Overalls, bands and audits."""

from dataclasses import replace
from decimal import Decimal

import pytest

from evaluations.core.report import Report, Score
from evaluations.rubrics import BUILT_IN
from tests.reading.reports import codes, grade


def report(rubric, scores, variant="", **more):
    criteria = BUILT_IN[rubric].criteria_of(variant)
    given = {c.key: s if isinstance(s, Score) else Score(s, "Seen.") for c, s in zip(criteria, scores, strict=True)}
    return Report(rubric, given, variant=variant, **more)


def weighted(*weights):
    return report("reflect", [Score(s, "Seen.", w) for s, w in zip((8, 7, 6, 8, 9, 4), weights, strict=True)])


GOOD = report("reflect", (8, 7, 6, 8, 9, 4))
PASSING = (6, 5, 6, 6, 6, 6, 6, 6, 6)
UNTRACKED = {"findings_total": 0, "gaps_total": 0, "report_exists": True}


@pytest.mark.parametrize(
    ("edge", "above", "below"),
    [(8, "Excellent", "Good"), (6, "Good", "Fair"), (4, "Fair", "Poor"), (2, "Poor", "Failed")],
)
def test_reflect_bands_come_from_the_rounded_overall(edge, above, below):
    up, down = (grade(report("reflect", [edge] * 5 + [edge - less])) for less in (1, 2))
    assert (up.overall, up.band, down.band) == (edge, above, below)


def test_the_default_weight_overall_is_kept_too():
    found = grade(weighted(0.5, 0, 0, 0, 0.5, 0))
    assert (found.overall, found.default_overall) == (8.5, 7.2)


def test_unscored_is_not_zero():
    found = grade(report("reflect", (8, 8, None, 8, None, 8)))
    assert (found.overall, found.band, found.partial) == (8.0, "INCOMPLETE", True)


@pytest.mark.parametrize(
    ("scores", "overall", "band"),
    [
        (PASSING, 5.9, "PASS"),
        ((10, 6, *[10] * 7), 9.3, "FAIL"),
        ((5.9, 0, *[10] * 7), 9.5, "FAIL"),
        ((None, 0, *[10] * 7), 10, "INCOMPLETE"),
        ((None, 0, 2, *[10] * 6), 9, "FAIL"),
    ],
)
def test_skill(scores, overall, band):
    found = grade(report("skill", scores))
    assert (found.overall, found.band) == (overall, band)


@pytest.mark.parametrize(("stated", "wrong"), [("9.0", False), ("8.1", False), ("8.5", True)])
def test_either_skill_mean_is_rightly_reported(stated, wrong):
    assert bool(codes(report("skill", (9, 1, *[9] * 7), overall=Decimal(stated)))) == wrong


RISKS = [{"item": f"Risk {n}", "severity": "LOW"} for n in range(3)]
ACCEPT, REVISE = "ACCEPT_AND_PROCEED", "REVISE_AND_RETRY"


@pytest.mark.parametrize(
    ("scores", "details", "band", "severity"),
    [
        ([9] * 6, {"source_reliability": "UNRELIABLE"}, REVISE, "CRITICAL"),
        ([4, 4, 4, 9, 9, 9], {}, REVISE, "CRITICAL"),
        ([4, 7, 7, 7, 7, 7], {}, REVISE, "MODERATE"),
        ([4, 7, 7, 7, 7, 6], {}, REVISE, "SIGNIFICANT"),
        ([4, 4, 9, 9, 9, 9], {}, REVISE, "SIGNIFICANT"),
        ([4, None, 9, 9, 9, 9], {}, REVISE, "MODERATE"),
        ([9, None, 9, 9, 9, 9], {}, "INCOMPLETE", None),
        ([8] * 6, {"risks": RISKS[:2]}, ACCEPT, None),
        ([7] * 6, {}, "CONDITIONAL", None),
        ([5] * 6, {}, REVISE, "MODERATE"),
        ([8] * 6, {"risks": RISKS}, "CONDITIONAL", None),
        ([8] * 6, {"risks": RISKS, "limitations": ["No code."]}, REVISE, "MODERATE"),
        ([8] * 6, {"source_reliability": "PARTIALLY_RELIABLE"}, "CONDITIONAL", None),
        ([7] * 6, {"source_reliability": "PARTIALLY_RELIABLE"}, "CONDITIONAL", None),
    ],
)
def test_result(scores, details, band, severity):
    found = grade(report("result", scores, details=details))
    assert (found.band, found.severity) == (band, severity)


@pytest.mark.parametrize(
    ("said", "lowered"),
    [
        ("No code provided", True),
        ("Reproducibility: the analysis code was not shared", True),
        ("Neither code nor data was supplied", True),
        ("Cannot be verified without code", True),
        ("Code is missing, so nothing was re-run", True),
        ("No missing code.", False),
        ("No code to handle blank rows", False),
        ("No code review took place", False),
        ("The plotting code is missing", False),
        ("Code was provided, but no seed", False),
        ("It would be unverifiable without code", False),
    ],
)
def test_having_no_code_lowers_a_result(said, lowered):
    band = grade(report("result", [8] * 6, details={"limitations": [said]})).band
    assert band == ("CONDITIONAL" if lowered else ACCEPT)


@pytest.mark.parametrize(
    ("variant", "weights"),
    [
        ("code", (30, 20, 20, 15, 15)),
        ("report", (30, 25, 20, 15, 10)),
        ("plan", (30, 25, 20, 15, 10)),
        ("data", (35, 25, 20, 20)),
    ],
)
def test_critic_weights(variant, weights):
    found = grade(report("critic", [7] * len(weights), variant))
    assert list(found.weights.values()) == [weight / 100 for weight in weights]


@pytest.mark.parametrize(
    ("score", "band"), [(7.95, "ACCEPT"), (7.9, "CONDITIONAL"), (6, "CONDITIONAL"), (5.9, "REJECT")]
)
def test_critic_bands(score, band):
    assert grade(report("critic", [score] * 5, "code")).band == band


FAULTY = {
    "overall_mismatch": replace(GOOD, overall=Decimal("7.3")),
    "band_mismatch": replace(GOOD, band="Excellent"),
    "status_mismatch": report("skill", [Score(value, "Seen.", passed=False) for value in PASSING]),
    "weights_sum": weighted(0.22, 0.2, 0.25, 0.2, 0.1, 0.05),
    "coverage_cap": replace(GOOD, metrics=UNTRACKED),
    "metric_mismatch": replace(GOOD, metrics={"sources_total": 9, "searches_total": 9}),
    "unreliable_accepted": report("result", [9] * 6, band=ACCEPT, details={"source_reliability": "UNRELIABLE"}),
    "no_screenshot": report("sprint", [10] * 4, band="APPROVED"),
    "no_justification": report("reflect", [Score(7, evidence) for evidence in ("", "-", "N/A", "a", "b", "c")]),
    "total_mismatch": Report("checks", details={"wrong_totals": [{"what": "The rate", "stated": 1, "found": 0.5}]}),
    "nothing_checked": Report("checks", band="PASS"),
}


@pytest.mark.parametrize("code", BUILT_IN.audit_titles)
def test_each_audit_code_is_raised_once(code):
    also = ["band_mismatch"] if code == "unreliable_accepted" else []
    assert codes(FAULTY[code], {"sources_total": 3, "searches_total": 1}) == [*also, code]


@pytest.mark.parametrize(
    ("stated", "wrong"), [("7.2", False), ("7.29", False), ("7", False), ("7.0", True), ("8", True)]
)
def test_a_whole_overall_may_be_rounded(stated, wrong):
    assert bool(codes(replace(GOOD, overall=Decimal(stated)))) == wrong


def test_weights_are_scaled_and_may_miss_by_one_percent():
    assert grade(weighted(0.4, 0.4, 0.5, 0.4, 0.2, 0.1)).overall == 7.2
    assert codes(weighted(0.21, 0.2, 0.25, 0.2, 0.1, 0.05)) == []


@pytest.mark.parametrize("files", [{"findings_total": 1}, {"gaps_total": None}, {"report_exists": False}])
def test_the_coverage_cap_needs_all_three(files):
    assert codes(replace(GOOD, metrics={"report_word_count": 90}), UNTRACKED | files) == []


def test_null_is_no_metric_mismatch():
    stated = replace(GOOD, metrics={"sources_total": None, "gaps_total": 2, "toc_files": 1})
    assert codes(stated, {"sources_total": 3, "gaps_total": None, "toc_files": 5}) == []


def test_a_band_has_one_tone_whatever_its_rubric():
    bands = [band for rubric in BUILT_IN.values() for band in rubric.bands]
    assert [band.name for band in bands if BUILT_IN.tone(band.name) != band.tone] == []


@pytest.mark.parametrize(("stated", "codes"), [(0, []), (2, []), (3, ["metric_mismatch"])])
def test_phantom_references_may_be_counted_as_the_pipelines_script_does(stated, codes):
    measured = {"report_phantom_refs": 0, "report_citations_past_list": 2}
    grade = BUILT_IN["reflect"].grade(replace(GOOD, metrics={"report_phantom_refs": stated}), measured)
    assert [finding.code for finding in grade.audit] == codes
