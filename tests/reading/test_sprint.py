import json
import re

import pytest

from evaluations.core.report import Bug
from evaluations.readers import read_reports
from tests.reading.reports import SPRINT, changed, codes, grade, outcomes, read, refusal, values
from tests.samples import sprint_verdict


def test_rejected():
    report = read(SPRINT)
    assert (report.name, values(report), report.bugs) == ("S-1", [10, 0, 10, 10], (Bug("The menu covers the form."),))
    assert (grade(report).overall, grade(report).band) == (7.5, "REJECTED")
    assert [item.title for item in report.recommendations] == ["Move the cafe menu."]


@pytest.mark.parametrize(
    "marker",
    [
        "**EVALUATOR_REJECTED:**\n```json\n",
        "## ❌ Evaluator rejected\n",
        "\x1b[31mEVALUATOR_REJECTED\x1b[0m: ",
        "My verdict is EVALUATOR\\_REJECTED: ",
    ],
)
def test_markers(marker):
    assert read(changed(SPRINT, "EVALUATOR_REJECTED: ", marker)) == read(SPRINT)


def test_each_verdict_in_a_log_is_a_run():
    log = f'Opening "page\n{SPRINT}retry\n10:02:11 [qa] EVALUATOR_BLOCKED: port closed\n{sprint_verdict()}'
    found = outcomes(log)
    assert [report.band for report in found] == ["REJECTED", "BLOCKED", "APPROVED"]
    assert found[1].details == {"reason": "port closed"}


def test_a_ci_log_dates_its_verdicts():
    report = read(re.sub(r"(?m)^", "2026-02-13T09:30:00.123Z ", SPRINT))
    assert (report.date.hour, report.bugs) == (9, read(SPRINT).bugs)


@pytest.mark.parametrize(
    "text",
    [
        "If it is down, print EVALUATOR_BLOCKED: and a reason.",
        "- `EVALUATOR_BLOCKED:` means that the app is down",
        json.dumps({"prompt": "EVALUATOR_BLOCKED: down"}),
    ],
)
def test_talk_about_verdicts_is_none(text):
    assert read_reports(text.encode()) == []


def test_a_marker_inside_a_verdict_is_part_of_it():
    assert read(sprint_verdict(notes="Was EVALUATOR_REJECTED: {x} before")).band == "APPROVED"


def test_a_cut_off_verdict_does_not_lose_the_next():
    cut, whole = outcomes(SPRINT[:70] + "\n" + sprint_verdict())
    assert "cut off" in cut.cause and whole.band == "APPROVED"


def test_failures_keyed_by_criterion():
    report = read(sprint_verdict("REJECTED", failures={"Visual": ["Clipped", "Faint"], "console clean": "A TypeError"}))
    assert (values(report), len(report.bugs)) == ([10, 0, 10, 0], 3)


@pytest.mark.parametrize("iteration", [3, "3", "3/3", "3 of 3"])
def test_a_third_rejection_stays_rejected(iteration):
    report = read(sprint_verdict("REJECTED", iteration=iteration))
    assert (report.details["iteration"], grade(report).band, codes(report)) == (3, "REJECTED", [])


@pytest.mark.parametrize("band", ["ESCALATE", "BLOCKED"])
def test_ungraded_verdicts_have_no_overall(band):
    found = grade(read(sprint_verdict(band)))
    assert (found.overall, found.band, found.audit) == (None, band, ())


def test_an_approval_with_a_failed_criterion_is_a_rejection():
    report = read(sprint_verdict(criteria_failed="visual"))
    assert (grade(report).band, codes(report)) == ("REJECTED", ["band_mismatch"])


def test_a_partly_listed_approval_keeps_its_band():
    found = grade(read(sprint_verdict(criteria_passed=["functional"])))
    assert (found.band, found.partial) == ("APPROVED", True)


@pytest.mark.parametrize(
    "fields",
    [
        {"criteria_untested": ["resilience"]},
        {"criteria_not_tested": "Resilience"},
        {"criteria_passed": ["functional", "resilience (not tested)", "console_clean"]},
    ],
)
def test_a_criterion_said_to_be_untested_is_unscored(fields):
    report = read(sprint_verdict("REJECTED", criteria_failed=["visual"], failures=[], **fields))
    assert (values(report), grade(report).partial) == ([10, 0, None, 10], True)


def test_an_extra_criterion_or_a_sentence_may_be_untested():
    fields = {
        "criteria_passed": ["functional", "speed (skipped)"],
        "criteria_skipped": ["All that needs a mail to be sent out"],
    }
    report = read(sprint_verdict(**fields))
    assert (report.value("functional"), report.scores["speed"].value) == (10, None)


def test_a_sentence_in_place_of_a_criterion_is_refused():
    verdict = sprint_verdict("REJECTED", criteria_failed=["The list shows each of the saved notes"])
    assert "not a criterion" in refusal(verdict).cause
