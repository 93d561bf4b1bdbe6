"""Grades one case that another tool ran, by that tool's checks."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from evaluations.core.report import Report
from evaluations.rubrics.base import INCOMPLETE, Band, Finding, Grade, Metrics, Rubric, Verdict, rounded
from evaluations.text.phrasing import first_few

# These arms show what happens without the thing under test, so their failures are nobody's to fix.
BASELINE_ARMS = ("without_skill", "old_skill", "baseline")


class Checks(Rubric):
    key = "checks"
    title = "Checks"
    grades = "case"
    criteria = ()
    history_title = "This case's runs"
    bands = (Band("PASS", "great"), Band("FAIL", "poor"))
    failing_bands = ("FAIL",)
    details = {"error": "Error", "input": "Input", "output": "Output", "expected": "Expected"}
    audit_codes = {"total_mismatch": "Wrong total", "nothing_checked": "A pass with nothing checked"}

    def grade(self, report: Report, measured: Metrics | None = None) -> Grade:
        checks = counted_checks(report)
        judged = [check for check in checks if check["passed"] is not None]
        overall = None
        if judged:
            share = Decimal(10 * sum(check["passed"] for check in judged)) / len(judged)
            overall = rounded(share if report.overall is None else report.overall)
        verdict = self.decide(report, overall)
        is_partial = 0 < len(judged) < len(checks)
        audit = tuple(self.audit(report, {}))
        return Grade(overall, overall, verdict.band, None, {}, is_partial, audit, verdict.reason)

    def decide(self, report: Report, overall: float | None) -> Verdict:
        if overall is None:
            cause = "It ended in an error, so nothing" if report.details.get("error") else "Nothing"
            return Verdict(INCOMPLETE, reason=f"{cause} was checked.")
        checks = counted_checks(report)
        failed = first_few([check["name"] for check in checks if check["passed"] is False], 3, 80)
        if report.band == "PASS":
            return Verdict("PASS", reason=f"Its tool passes it, although it fails: {failed}." if failed else "")
        if failed or report.band == "FAIL":
            return Verdict("FAIL", reason=f"It fails: {failed}." if failed else "Its tool fails it.")
        if unjudged := [check["name"] for check in checks if check["passed"] is None]:
            return Verdict(INCOMPLETE, reason=f"No verdict for: {first_few(unjudged, 3, 80)}.")
        return Verdict("PASS")

    def audit(self, report: Report, measured: Metrics) -> Iterator[Finding]:
        if wrong := report.details.get("wrong_totals"):
            told = [f"{row['what']} is stated as {row['stated']:g}, but comes to {row['found']:g}." for row in wrong]
            yield Finding("total_mismatch", " ".join(told))
        if report.band == "PASS" and all(check["passed"] is None for check in counted_checks(report)):
            yield Finding("nothing_checked", "Its tool calls it a pass, but nothing was checked.")


def counted_checks(report: Report) -> list[dict[str, Any]]:
    """Return a case's checks, but for those that its tool only records."""
    return [check for check in report.details.get("checks", ()) if check.get("counts", True)]


CHECKS = Checks()
