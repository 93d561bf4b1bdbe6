"""What nothing tested has no score, and is never approved."""

import pytest

from evaluations.core.files import File
from evaluations.evaluators.sprint import read_contract
from evaluations.readers import read_reports
from evaluations.rubrics.sprint import SPRINT
from evaluations.writers.sprint import write
from tests.evaluating.sprint.app import pages
from tests.evaluating.sprint.helpers import BRIEF, approved, trial

SITE = {"/": "Welcome", "/notes": "Notes"}


def scores(report):
    return [score.value for score in report.scores.values()]


@pytest.mark.parametrize(
    ("criterion", "more"),
    [
        ("No edit is ever lost", ""),
        ("Navigate to /notes", ""),
        ('Navigate to /notes → see "${MISSING}"', ""),
        ('see "Welcome"', "- Roles: admin, editor"),
        ("No edit is ever lost", '- Edge cases covered: go to /notes → see "Notes"'),
    ],
)
def test_a_trial_that_tested_no_criterion_has_no_scores(criterion, more):
    report = trial(pages(SITE), criterion, more=more).report
    [read_back] = read_reports(write(report).encode())
    for copy in (report, read_back):
        grade = SPRINT.grade(copy)
        assert (scores(copy), grade.overall, grade.band, grade.audit) == ([None] * 4, None, "REJECTED", ())
        assert "unproven" in copy.bugs[0].description and copy.recommendations


def test_the_front_page_is_not_graded_in_place_of_a_page_that_is_missing():
    verdict = trial(pages(SITE), "It feels fast", 'Navigate to /absent → see "Notes"', timeout=BRIEF)
    assert scores(verdict.report)[:3] == [0, None, None]


def test_a_page_that_cannot_be_loaded_again_leaves_its_audits_unscored():
    site = pages({**SITE, "/gone": (404, "Nothing here", {})})
    report = trial(site, 'Navigate to /gone → see "Nothing here"', known_errors=("404",)).report
    [read_back] = read_reports(write(report).encode())
    assert scores(report) == scores(read_back) == [10, None, None, 10]
    assert (report.band, SPRINT.grade(report).partial) == ("REJECTED", True)


def test_the_steps_under_a_criterion_prove_it():
    steps = "Evaluator steps:\n    1. Open `/notes` in a browser.\n    2. Assert the page contains `Notes`."
    verdict = approved(trial(pages(SITE), f"The list opens.\n    {steps}", more="## Definition of done\n- Reviewed"))
    assert verdict.outcomes("Criterion 1") == ["passed", "passed"]
    assert "Not tried, since it is not among the acceptance criteria: Reviewed." in verdict.details["notes"]


@pytest.mark.parametrize("name", ["sprint-contract.md", "with-heading.md"])
def test_the_prose_contracts_of_the_corpus_have_one_criterion(corpus, name):
    assert len(read_contract(File.at(corpus / "faults/prose-contracts" / name)).criteria) == 1
