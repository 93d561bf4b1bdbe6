"""A criterion that the rubric lacks is kept. It counts only where the judge sets the weights and gave it one."""

import json

import pytest

from evaluations.writers import WRITERS, sprint
from tests import samples
from tests.reading.reports import CRITIC, NARRATIVE, REFLECTION, RESULT, SKILL, SUMMARY, changed, grade, read, refusal

SCORES = list(zip(samples.DIMENSIONS, (8, 7, 6, 8, 9, 4), strict=True))
RESULT_SCORES = [(name, 8) for name in ("Accuracy", "Completeness", "Robustness", "Relevance", "Methodology")]
RESULT_SCORES += [("Critical Reflection", 8)]
LISTS = [
    "- {}: {}/10\n",
    "- **{}**: {} — Seen\n",
    "{}: {}/10\n",
    "{}: {}\n",
    "1. {} — {}/10\n",
    "- {}: {}/10\n  - Cites 3\n",
]


def with_dimension(weights=samples.WEIGHTS, **dimension):
    report = json.loads(samples.reflection(weights=weights))
    report["dimensions"].append({"name": "House Style", "score": 2, "justification": "Seen", **dimension})
    return json.dumps(report)


def after(text, line_end, row):
    return changed(text, line_end, line_end + row)


UNWEIGHTED = {
    "reflection": (samples.reflection(), with_dimension()),
    "narrative": (NARRATIVE, after(NARRATIVE, "Empty notes. |\n", "| House Style | – | 2/10 | Seen |\n")),
    "skill": (SKILL, changed(SKILL, "| Determinism", "| **House style** | 2/10 | FAIL | Seen |\n| Determinism")),
    "result": (RESULT, changed(RESULT, '"accuracy"', '"house_style": 2, "accuracy"')),
    "summary, first": (SUMMARY, changed(SUMMARY, "Accuracy 8", "House Style 2, Accuracy 8")),
    "summary, within": (SUMMARY, changed(SUMMARY, "Accuracy 8", "Accuracy 8, House Style 2")),
    "summary, wrapped": (SUMMARY, changed(SUMMARY, "Relevance 9", "House Style 2, Relevance 9")),
    "summary, last": (SUMMARY, after(SUMMARY, "Reflection 6", ", House Style: 2/10 (FAIL)")),
    "critic": (CRITIC, after(CRITIC, "Global state |\n", "| House Style | 2/10 | Seen |\n")),
    "after a gap": (CRITIC, after(CRITIC, "Reads twice |\n", "\n| House Style | 2/10 | Seen |\n")),
    "own table": (
        CRITIC,
        after(
            CRITIC,
            "Global state |\n",
            "\n### More\n| Criterion | Score | Note |\n|-|-|-|\n| House Style | 2 | Seen |\n",
        ),
    ),
}


@pytest.mark.parametrize("layout", UNWEIGHTED)
def test_it_is_kept_and_changes_no_grade(layout):
    plain, extended = map(read, UNWEIGHTED[layout])
    assert extended.scores == plain.scores | {"house_style": extended.scores["house_style"]}
    assert extended.value("house_style") == 2 and grade(extended) == grade(plain)


@pytest.mark.parametrize("layout", UNWEIGHTED)
def test_it_is_written_and_read_back(layout):
    report = read(UNWEIGHTED[layout][1])
    for write in WRITERS[report.rubric].values():
        assert read(write(report)).value("house_style") == 2


def test_a_weight_makes_it_count_but_not_by_default_weights():
    result = grade(read(with_dimension((0.2, 0.2, 0.15, 0.2, 0.1, 0.05), weight=0.1)))
    assert (result.overall, result.default_overall, result.weights["house_style"], result.audit) == (6.8, 7.2, 0.1, ())


def test_a_weight_in_the_narrative_counts_too():
    text = after(changed(NARRATIVE, "25%", "15%"), "Empty notes. |\n", "| House Style | 10% | 2/10 | Seen |\n")
    assert grade(read(text)).overall == 6.8


@pytest.mark.parametrize("item", [*LISTS, "### {}: {}/10\n\nIt cites 3\n\n", "**{}: {}/10**\n\nSound work.\n\n"])
@pytest.mark.parametrize("place", [0, 3, 6])
def test_in_a_list(item, place):
    scores = [*SCORES[:place], ("House Style", 2), *SCORES[place:]]
    listed = "".join(item.format(*score) for score in scores)
    report = read(f"# Session Reflection: kelp\n\n## Dimension Scores\n\n{listed}\n## Bugs\n\n- Retries: 3\n")
    assert {key: score.value for key, score in report.scores.items()} == {
        name.lower().replace(" ", "_"): value for name, value in scores
    }


@pytest.mark.parametrize("item", LISTS)
def test_in_a_summarys_list(item):
    listed = "".join(item.format(*score) for score in [*RESULT_SCORES, ("House Style", 2), ("Threshold", 5)])
    report = read(f"Verdict: ACCEPT_AND_PROCEED\nSource Reliability: RELIABLE\n\nDimension Scores:\n{listed}")
    assert (len(report.scores), report.value("house_style")) == (7, 2)


@pytest.mark.parametrize("remark", [" — checked, Cohort 3", " (Cohort 3)", " - Cohort 3", ", see Table 3", ", Mean 7"])
def test_a_number_in_a_summarys_evidence_is_no_criterion(remark):
    assert len(read(after(SUMMARY, "Reflection 6", remark)).scores) == 6


def test_facts_beside_a_list_are_no_criteria():
    listed = "".join(f"{name}: {value}/10\n" for name, value in SCORES)
    text = f"# Session Reflection: kelp\nSearches: 9\n{listed}Overall: 7.2/10\nPass threshold: 6/10\nSources: 8\n"
    assert len(read(text).scores) == 6


def test_its_score_is_checked_as_any_other():
    assert "House Style" in refusal(with_dimension(score=12)).cause


def test_a_renamed_criterion_leaves_the_rubrics_unscored():
    report = read(changed(REFLECTION, '"Coverage"', '"Novelty"'))
    assert (report.value("novelty"), report.value("coverage"), grade(report).band) == (6, None, "INCOMPLETE")


def test_its_key_never_hides_a_field_of_the_run():
    assert read(with_dimension(name="Subject")).value("subject_score") == 2


def test_a_sprint_verdict_keeps_those_it_passes_and_fails():
    passed = ["functional", "visual", "resilience", "console_clean", "Speed"]
    failure = {"criterion": "Accessibility", "description": "No labels."}
    report = read(samples.sprint_verdict("REJECTED", criteria_passed=passed, failures=[failure]))
    assert (report.value("speed"), report.value("accessibility")) == (10, 0)
    assert report.scores["accessibility"].evidence == "No labels."
    assert (grade(report).overall, grade(report).band) == (10, "REJECTED")
    assert read(sprint.write(report)) == report


def test_an_approval_that_fails_an_extra_criterion_is_a_rejection():
    assert grade(read(samples.sprint_verdict(criteria_failed=["accessibility"]))).band == "REJECTED"


def test_failing_only_an_extra_criterion_proves_none_of_the_four():
    report = read(samples.sprint_verdict("REJECTED", criteria_failed=["speed"], failures=[]))
    assert grade(report).overall is None
