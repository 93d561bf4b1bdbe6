"""Grades code, a report, a plan or a table."""

import re
from collections.abc import Mapping
from decimal import Decimal

from evaluations.report import Report
from evaluations.rubrics.base import Band, Criterion, Rubric, Verdict
from evaluations.rubrics.claims import asserts

RE_EVALUATION = "re-evaluation"


def _criteria(*pairs: tuple[str, int]) -> tuple[Criterion, ...]:
    return tuple(Criterion(label, weight) for label, weight in pairs)


TYPES = {
    "code": _criteria(
        ("Correctness", 30), ("Readability", 20), ("Security", 20), ("Performance", 15), ("Testability", 15)
    ),
    "report": _criteria(("Accuracy", 30), ("Coverage", 25), ("Clarity", 20), ("Structure", 15), ("Actionability", 10)),
    "plan": _criteria(
        ("Completeness", 30),
        ("Atomicity", 25),
        ("Dependency accuracy", 20),
        ("Verifiability", 15),
        ("Realism", 10),
    ),
    "data": _criteria(("Accuracy", 35), ("Completeness", 25), ("Format consistency", 20), ("Readability", 20)),
}

_SECRET = (
    r"(?:secrets?|passwords?|credentials?|tokens?(?! (?:limit|count|budget|length|expiry|lifetime))"
    r"|(?:api|access|private|secret|aws|stripe|signing|encryption)[ _-]?keys?)\b"
)
_HARD_CODED = r"hard[ -]?cod(?:ed|es)"
_HARD_CODED_SECRET = re.compile(
    rf"\b{_HARD_CODED}\W+(?:\w+\W+){{0,2}}?\w*{_SECRET}"
    rf"|{_SECRET}\W+(?:(?!not\b|no\b|never\b|nothing\b|none\b|and\b|\w+n[’']t\b)\w+\W+){{0,4}}?{_HARD_CODED}",
    re.I,
)


class Critic(Rubric):
    key = "critic"
    title = "Critic"
    grades = "output"
    history_title = "Re-evaluation chain"
    criteria = tuple({c.key: c for group in TYPES.values() for c in group}.values())
    bands = (
        Band("ACCEPT", "great", 8, ("accepted",)),
        Band("CONDITIONAL", "fair", 6),
        Band("REJECT", "poor", 0, ("rejected",)),
    )
    details = {
        "type": "Output type",
        "decision_note": "On the decision",
        "strengths": "Strengths",
        "weaknesses": "Weaknesses",
        "improved": "Improved",
        "still_open": "Still open",
        "next_step": "Next step",
    }

    def criteria_of(self, variant: str = "") -> tuple[Criterion, ...]:
        return () if variant == RE_EVALUATION else TYPES.get(variant, self.criteria)

    def mean(self, report: Report, weights: Mapping[str, Decimal]) -> Decimal | None:
        return report.overall if report.variant == RE_EVALUATION else super().mean(report, weights)

    def decide(self, report: Report, overall: float | None) -> Verdict:
        if _cites_secret(report):
            return Verdict("REJECT", reason="A hard-coded secret rejects it whatever the score.")
        return super().decide(report, overall)


def _cites_secret(report: Report) -> bool:
    details = report.details
    said = [*details.get("weaknesses", ()), details.get("still_open", ""), details.get("decision_note", "")]
    said += [score.evidence for score in report.scores.values()]
    if asserts(_HARD_CODED_SECRET, said):
        return True
    # Advice alone proves no secret, but it does explain a rejection.
    advice = [details.get("next_step", ""), *(item.title for item in report.recommendations)]
    return report.band == "REJECT" and any(_HARD_CODED_SECRET.search(text) for text in advice)


CRITIC = Critic()
