"""Grades an analysis: its results, method, data and code."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evaluations.core.report import Recommendation, Report
from evaluations.rubrics.base import (
    CONDITIONAL_ALIASES,
    Band,
    Criterion,
    Finding,
    Grade,
    Metrics,
    Rubric,
    Verdict,
    exact,
    labels,
)
from evaluations.text.negation import asserts

ACCEPT, CONDITIONAL, REVISE = "ACCEPT_AND_PROCEED", "CONDITIONAL", "REVISE_AND_RETRY"
RELIABILITIES = ("PARTIALLY_RELIABLE", "UNRELIABLE", "RELIABLE")
RATINGS = ("ROBUST", "ACCEPTABLE", "NEEDS_IMPROVEMENT")
SEVERITIES = ("MODERATE", "SIGNIFICANT", "CRITICAL")
GATE = "Source reliability"
ENTITY_CHECK = "Identifier authenticity"  # The part of the gate that only a model judge can do.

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
    failing_bands = (REVISE,)
    audit_codes = {"unreliable_accepted": "Unreliable result accepted"}
    details = {
        "source_reliability": "Source reliability",
        "quality_rating": "Reported quality rating",
        "severity": "Reported severity",
        "risks": "Risks",
        "limitations": "Limitations",
        "domain": "Domain",
        "gate": "Source reliability checks",
        "statistical_audit": "Statistical audit",
        "alignment": "Results and criteria",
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

    def round_off(self, report: Report, grade: Grade) -> Report:
        # A rating is given only where the gate and every dimension pass.
        is_rated = report.details.get("source_reliability") != "UNRELIABLE" and not self.failing(report)
        rating = dict(zip((ACCEPT, CONDITIONAL, REVISE), RATINGS, strict=True)).get(grade.band) if is_rated else None
        stated = {"severity": grade.severity, "quality_rating": rating}
        details = {key: value for key, value in {**report.details, **stated}.items() if value or key not in stated}
        return replace(report, details=details, recommendations=self._guidance(report))

    def _guidance(self, report: Report) -> tuple[Recommendation, ...]:
        """Return the three most urgent. Each belongs to the dimension or risk that its title begins with."""
        scores = sorted(self.scored(report), key=lambda pair: pair[1])
        risks = [(risk["severity"], risk["item"].partition(":")[0]) for risk in report.details.get("risks", ())]
        failed = [c for c, value in scores if not self.passes(c, value)]
        is_unreliable = report.details.get("source_reliability") == "UNRELIABLE"
        topics = [
            *([GATE] if is_unreliable else []),
            *(c.label for c in failed),
            *(name for severity, name in risks if severity == "HIGH"),
            GATE,
            *(c.label for c, value in scores if value < 7),
            *(name for severity, name in risks if severity == "MEDIUM"),
            "",  # A judge's own advice, which names no topic.
            *(c.label for c, _ in scores),
            *(name for _, name in risks),
        ]

        def topic(item: Recommendation) -> str:
            name = item.title.partition(":")[0]
            return name if name in topics else ""

        items = list(report.recommendations)
        for criterion in failed:
            if criterion.label not in map(topic, items):
                title = f"{criterion.label}: Mend what keeps it under 5."
                items.append(Recommendation(title, current_behavior=report.scores[criterion.key].evidence))
        distinct: dict[str, Recommendation] = {}
        for item in sorted(items, key=lambda item: topics.index(topic(item))):
            distinct.setdefault(item.desired_behavior or item.title, item)
        return tuple(distinct.values())[:3]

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
    statements = [risk["item"] for risk in report.details.get("risks", ())] + report.details.get("limitations", [])
    return asserts(_NO_CODE, statements)


RESULT = Result()
