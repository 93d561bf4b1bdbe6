"""Grades a running web app against a sprint contract."""

from collections.abc import Iterator

from evaluations.report import Report
from evaluations.rubrics.base import Band, Criterion, Finding, Metrics, Rubric, Verdict, labels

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
    details = {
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
        if report.band in UNGRADED:
            return Verdict(report.band)
        if report.band is None and report.details.get("reason"):
            return Verdict("BLOCKED")
        if failing := self.failing(report):
            last = report.details.get("iteration", 0) >= MAX_REJECTIONS
            escalation = " After a third rejection the story goes to a person." if last else ""
            return Verdict("REJECTED", reason=f"It fails {labels(failing)}.{escalation}")
        if report.band:
            return Verdict(report.band)
        return self.incomplete(report) if self.unscored(report) else Verdict("APPROVED")

    def audit(self, report: Report, measured: Metrics) -> Iterator[Finding]:
        if report.band == "APPROVED" and not report.details.get("screenshots"):
            yield Finding("no_screenshot", "Approved with no screenshot as proof.")


SPRINT = Sprint()
