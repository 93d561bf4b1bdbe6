"""Grades a running web app against a sprint contract."""

from collections.abc import Iterator
from dataclasses import replace

from evaluations.core.report import Bug, Report
from evaluations.rubrics.base import INCOMPLETE, Band, Criterion, Finding, Grade, Metrics, Rubric, Verdict, labels
from evaluations.text.phrasing import first_few

UNGRADED = ("ESCALATE", "BLOCKED")
MAX_REJECTIONS = 3


class Sprint(Rubric):
    key = "sprint"
    title = "Sprint"
    grades = "story"
    history_title = "This story's iterations"
    pass_or_fail = True
    criteria = (
        Criterion("Functional"),
        Criterion("Visual"),
        Criterion("Resilience"),
        Criterion("Console Clean", aliases=("Console",)),
    )
    bands = (
        Band("APPROVED", "great"),
        Band("REJECTED", "poor"),
        Band("ESCALATE", "failed"),
        Band("BLOCKED", "none"),
    )
    failing_bands = ("REJECTED", "ESCALATE", "BLOCKED")
    audit_codes = {"no_screenshot": "Approved with no screenshot"}
    details = {
        "title": "Title",
        "iteration": "Iteration",
        "reason": "Blocked because",
        "failures": "Failures",
        "notes": "Notes",
        "screenshots": "Screenshots",
    }

    def subject(self, report: Report, file_name: str) -> str:
        return report.name

    def passes(self, criterion: Criterion, value: float) -> bool:
        return value == 10

    def decide(self, report: Report, overall: float | None) -> Verdict:
        if report.band == "ESCALATE":
            return Verdict(report.band, reason=_why_escalated(report))
        if report.band == "BLOCKED" or (report.band is None and report.details.get("reason")):
            return Verdict("BLOCKED", reason=report.details.get("reason", "The report does not say what blocked it."))
        if failing := self.failing(report):
            last = report.details.get("iteration", 0) >= MAX_REJECTIONS
            escalation = " After a third rejection the story goes to a person." if last else ""
            return Verdict("REJECTED", reason=f"It fails {labels(failing)}.{escalation}")
        if not self.unscored(report):
            return Verdict(report.band or "APPROVED")
        # A trial lists what it could not prove among its failures, and what is unproven rejects a story.
        band = report.band or ("REJECTED" if report.details.get("failures") else INCOMPLETE)
        return replace(self.incomplete(report), band=band)

    def round_off(self, report: Report, grade: Grade) -> Report:
        """Keeps the failures of the criteria that this judge did not pass, and adds any that only the judge saw."""
        failed = {c.key: report.scores[c.key].evidence for c in self.failing(report)}
        seen = report.details.get("failures", ())
        failures = [failure for failure in seen if report.value(failure["criterion"]) != 10]
        overruled = {failure["description"] for failure in seen} - {failure["description"] for failure in failures}
        unseen = [key for key in failed if all(failure["criterion"] != key for failure in seen)]
        failures += [{"criterion": key, "description": failed[key]} for key in unseen]
        details = {key: value for key, value in {**report.details, "failures": failures}.items() if value != []}
        bugs = [bug for bug in report.bugs if failures and bug.description not in overruled]
        bugs += [Bug(failed[key]) for key in unseen]
        advice = () if grade.band == "APPROVED" else report.recommendations
        return replace(report, details=details, bugs=tuple(bugs), recommendations=advice)

    def audit(self, report: Report, measured: Metrics) -> Iterator[Finding]:
        if report.band == "APPROVED" and not report.details.get("screenshots"):
            yield Finding("no_screenshot", "Approved with no screenshot as proof.")


def _why_escalated(report: Report) -> str:
    times, failures = report.details.get("iteration"), report.details.get("failures", ())
    cause = f"It was rejected {times} times, so" if times and times > 1 else "The judge gave up on it, so"
    sentences = [f"{cause} it goes to a person, and has no score.", report.details.get("reason", "")]
    if failures:
        sentences.append(f"Still failing: {first_few([failure['description'] for failure in failures], 3, 160)}")
    return " ".join(filter(None, sentences))


SPRINT = Sprint()
