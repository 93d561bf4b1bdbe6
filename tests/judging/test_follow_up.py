"""Re-evaluations and iterations, and that their files read back as the same runs."""

import json
from dataclasses import replace

import pytest

from evaluations.core.evidence import Check, Evidence, Place
from evaluations.core.report import Bug, Score
from evaluations.judges import conclude, rules
from evaluations.judges.follow_up import follow
from evaluations.readers import read_reports
from evaluations.rubrics import BUILT_IN
from evaluations.writers import critic, sprint

CRITERIA = ("functional", "visual", "resilience", "console_clean")


def trial(version, *failing):
    checks = {key: (Check(key, f"{key} was tried.", float(key not in failing)),) for key in CRITERIA}
    failures = [{"criterion": key, "description": f"{key} broke."} for key in failing]
    details = {"screenshots": ["a.png"], "failures": failures, "steps": [{"step": "Open /", "outcome": "passed"}]}
    bugs = tuple(Bug(failure["description"]) for failure in failures)
    return Evidence("sprint", "US1", checks, details=details, bugs=bugs, version=version)


def blocked(version):
    return Evidence(
        "sprint", "US1", {}, dict.fromkeys(CRITERIA, "No app."), details={"reason": "Down"}, version=version
    )


def table(version, accuracy, issues, *unscored):
    keys = ("accuracy", "completeness", "format_consistency", "readability")
    checks = {key: (Check(key, "Checked.", accuracy if key == "accuracy" else 1),) for key in keys}
    details = {"type": "Data", "issues": issues, "weaknesses": list(issues.values())}
    why = dict.fromkeys(unscored, "Not checked.")
    return Evidence("critic", "t.csv", checks, why, details=details, variant="data", version=version)


def chain(*evidence):
    reports = []
    for each in evidence:
        reports.append(follow(rules.judge(each), reversed(reports)))
    return reports


def test_evidence_survives_being_stored():
    checks = {"accuracy": (Check("sum", "Wrong.", 0, places=(Place("t.csv", 3, "Here"),)),)}
    evidence = replace(trial("v", "visual"), checks=checks, ceilings={"accuracy": (4, "Capped.")})
    assert Evidence.from_json(json.loads(json.dumps(evidence.to_json()))) == evidence


def test_the_third_rejection_escalates_and_an_approval_starts_again():
    bad = ["functional"]
    reports = chain(trial("a", *bad), blocked("b"), trial("c", *bad), trial("d", *bad), trial("e"), trial("f", *bad))
    assert [(report.band, report.details.get("iteration")) for report in reports] == [
        *(("REJECTED", 1), ("BLOCKED", None), ("REJECTED", 2), ("ESCALATE", 3), ("APPROVED", 4), ("REJECTED", 1))
    ]
    assert [BUILT_IN["sprint"].grade(report).overall for report in reports] == [7.5, None, 7.5, None, 10, 7.5]


def test_one_failed_check_fails_a_sprint_criterion():
    checks = (*(Check("ok", "Fine.", 1),) * 30, Check("bad", "It broke.", 0))
    evidence = replace(trial("a"), checks={**trial("a").checks, "visual": checks})
    assert rules.judge(evidence).scores["visual"] == Score(0.0, "It broke.", passed=False)


def test_a_persons_verdict_decides_which_failures_stand():
    scores = {key: Score(0.0 if key == "visual" else 10.0, "I looked.") for key in CRITERIA}
    report = conclude(trial("a", "functional"), "manual", scores)
    assert report.details["failures"] == [{"criterion": "visual", "description": "I looked."}]
    assert [bug.description for bug in report.bugs] == ["I looked."]


def test_a_re_evaluation_says_what_improved_and_what_is_open():
    before = {"sum": "The total at line 5 is wrong.", "null": "A cell at line 2 is empty."}
    _, again = chain(table("a", 0.2, before), table("b", 1, {"null": "A cell at line 3 is empty.", "unit": "Mixed."}))
    assert (again.previous_overall, float(again.overall)) == (7.2, 10)
    assert again.details["improved"] == "Accuracy (2 to 10); mended: The total at line 5 is wrong"
    assert again.details["still_open"] == "A cell at line 3 is empty; new: Mixed"


@pytest.mark.parametrize("unscored", [(), ("readability",)])
def test_a_written_re_evaluation_reads_back_with_its_band(unscored):
    reports = chain(*(table(v, met, {}, *unscored) for v, met in (("a", 0.2), ("b", 1), ("a", 0.2))))
    read = read_reports("\n".join(map(critic.write, reports)).encode())
    assert critic.write(reports[1]).startswith("RE-EVALUATION")
    assert [report.digest() for report in read] == [report.digest() for report in reports]
    assert len({report.digest() for report in read}) == 3
    assert [BUILT_IN["critic"].grade(report).audit for report in read] == [()] * 3
    assert read[1].band == ("INCOMPLETE" if unscored else "ACCEPT")


def test_written_verdicts_read_back_as_the_same_runs():
    reports = chain(blocked("z"), *(trial(version, "visual") for version in "abc"), trial("d"))
    read = read_reports("\n".join(map(sprint.write, reports)).encode())
    assert [report.digest() for report in read] == [report.digest() for report in reports]
    assert read[-1].details["steps"] == reports[-1].details["steps"]
