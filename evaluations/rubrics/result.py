"""Grades an analysis: its results, method, data and code."""

import re
from collections.abc import Iterator

from evaluations.report import Report
from evaluations.rubrics.base import (
    CONDITIONAL_ALIASES,
    Band,
    Criterion,
    Finding,
    Metrics,
    Rubric,
    Verdict,
    exact,
    labels,
)
from evaluations.rubrics.claims import asserts

ACCEPT, CONDITIONAL, REVISE = "ACCEPT_AND_PROCEED", "CONDITIONAL", "REVISE_AND_RETRY"
RELIABILITIES = ("PARTIALLY_RELIABLE", "UNRELIABLE", "RELIABLE")
RATINGS = ("ROBUST", "ACCEPTABLE", "NEEDS_IMPROVEMENT")
SEVERITIES = ("MODERATE", "SIGNIFICANT", "CRITICAL")

_CODE = r"(?:(?:the|any|analysis|source|executable|runnable) ){0,2}(?:data n?or )?(?:code|scripts?)(?: n?or data)?"
_SUPPLIED = r"(?:provided|supplied|included|available|shared|attached|given|submitted)"
_IS = r"(?:was |is |were |has been )?"
_ENDS = r"(?= ?(?:$|[.,;:()—–]|- |so\b))"
_NO_CODE = re.compile(
    rf"\b(?:no|neither|without|missing|lacks?|(?:lack|absence) of) {_CODE}"
    rf"(?:{_ENDS}| to (?:run|re-?run|check|verify|reproduce|review|inspect)\b| {_IS}{_SUPPLIED})"
    # "The plotting code is missing" is about a part, so nothing else may qualify the word.
    rf"|(?:^ ?|(?<=[:,(—–-] )|(?<=[(—])|\b(?:and|as|because|since) ){_CODE} "
    rf"(?:{_IS}(?:not|never) {_SUPPLIED}|(?:was|is)n[’']t {_SUPPLIED}|{_IS}(?:missing|absent|unavailable){_ENDS})",
    re.I,
)


class Result(Rubric):
    key = "result"
    title = "Result"
    grades = "analysis"
    history_title = "This analysis's runs"
    criteria = (
        Criterion("Accuracy"),
        Criterion("Completeness"),
        Criterion("Robustness"),
        Criterion("Relevance"),
        Criterion("Methodology"),
        Criterion("Critical Reflection"),
    )
    bands = (
        Band(ACCEPT, "great", 8, ("accept", "accepted")),
        Band(CONDITIONAL, "fair", 6, CONDITIONAL_ALIASES),
        Band(REVISE, "poor", 0, ("revise",)),
    )
    details = {
        "source_reliability": "Source reliability",
        "quality_rating": "Reported quality rating",
        "severity": "Reported severity",
        "risks": "Risks",
        "limitations": "Limitations",
    }

    def passes(self, criterion: Criterion, value: float) -> bool:
        return value >= 5

    def decide(self, report: Report, overall: float | None) -> Verdict:
        if report.details.get("source_reliability") == "UNRELIABLE":
            return Verdict(REVISE, "CRITICAL", "Its sources are rated UNRELIABLE.")
        if failing := self.failing(report):
            return Verdict(REVISE, self._severity(report, failing), f"Under 5: {labels(failing)}.")
        if overall is None or self.unscored(report):
            return self.incomplete(report)
        return self._rate(report, overall)

    def audit(self, report: Report, measured: Metrics) -> Iterator[Finding]:
        if report.details.get("source_reliability") == "UNRELIABLE" and report.band in (ACCEPT, CONDITIONAL):
            yield Finding("unreliable_accepted", f"Reported {report.band} though rated UNRELIABLE.")

    def _severity(self, report: Report, failing: list[Criterion]) -> str:
        others = [exact(value) for c, value in self.scored(report) if c not in failing]
        if len(failing) >= 3:
            return "CRITICAL"
        return "MODERATE" if len(failing) == 1 and others and sum(others) >= 7 * len(others) else "SIGNIFICANT"

    def _rate(self, report: Report, overall: float) -> Verdict:
        order = [band.name for band in self.bands]
        reasons = []
        if len(risks := report.details.get("risks", ())) >= 3:
            reasons.append(f"{len(risks)} risk items lower it one level.")
        if _lacks_code(report):
            reasons.append("Having no code lowers it one level.")
        band = order[min(order.index(self.band_at(overall)) + len(reasons), 2)]
        if band == ACCEPT and report.details.get("source_reliability") == "PARTIALLY_RELIABLE":
            return Verdict(CONDITIONAL, reason="PARTIALLY_RELIABLE sources are at best CONDITIONAL.")
        return Verdict(band, "MODERATE" if band == REVISE else None, " ".join(reasons))


def _lacks_code(report: Report) -> bool:
    # The format has no field for it: a judge records it as a risk or a limitation.
    said = [risk["item"] for risk in report.details.get("risks", ())] + report.details.get("limitations", [])
    return asserts(_NO_CODE, said)


RESULT = Result()
