"""Grades code, a report, a plan or a table."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal

from evaluations.core.report import Report
from evaluations.rubrics.base import CONDITIONAL_ALIASES, INCOMPLETE, Band, Criterion, Grade, Rubric, Verdict, labels
from evaluations.rubrics.secrets import Secret, secret_in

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
    r"(?:secrets?|passwords?|credentials?|tokens?"
    r"|(?:api|access|private|secret|aws|stripe|signing|encryption)[ _-]?keys?)\b"
    # In "token limit" and "password length" the secret is not what is meant.
    r"(?![ -](?:limit|count|budget|length|expiry|lifetime|ttl|url|endpoint|name|path|policy|rules?|prompt|label"
    r"|size|type|refresh|reset|field|header|list|price|cost)s?\b)"
)
_HARD_CODED = r"hard[ -]?cod(?:ed|es)"
_QUALIFIER = r"(?!(?:for|in|of|and|but|to|with|when|while|on|at|not|no)\b)[\w/-]{1,30} "
_PLACE = r"(?: \(?(?:at|on|in|for) [\w./:]{1,40}(?: \w{1,20})?\)?| \([^()]{1,40}\))?"
_LINK = r"(?: (?:is|are|was|were|remains?|still|also|now|left|has|have|been|appears?|to be|both|directly)){0,3}"
_HARD_CODED_SECRET = re.compile(
    rf"\b{_HARD_CODED}:? (?:{_QUALIFIER}){{0,3}}?\w{{0,30}}?{_SECRET}|{_SECRET}{_PLACE}{_LINK} {_HARD_CODED}", re.I
)
EXPOSED_SECRET = re.compile(rf"{_SECRET}{_LINK} (?:committed|embedded|in plain ?text|in (?:the )?source)\b", re.I)


class Critic(Rubric):
    key = "critic"
    title = "Critic"
    grades = "output"
    history_title = "Re-evaluation chain"
    criteria = tuple({c.key: c for group in TYPES.values() for c in group}.values())
    bands = (
        Band("ACCEPT", "great", 8, ("accepted",)),
        Band("CONDITIONAL", "fair", 6, CONDITIONAL_ALIASES),
        Band("REJECT", "poor", 0, ("rejected",)),
    )
    failing_bands = ("REJECT",)
    details = {
        "type": "Output type",
        "decision_note": "On the decision",
        "improved": "Improved",
        "still_open": "Still open",
        "weaknesses": "Weaknesses",
        "strengths": "Strengths",
        "next_step": "Next step",
    }

    def criteria_of(self, variant: str = "") -> tuple[Criterion, ...]:
        return () if variant == RE_EVALUATION else TYPES.get(variant, self.criteria)

    def mean(self, report: Report, weights: Mapping[str, Decimal]) -> Decimal | None:
        return report.overall if report.variant == RE_EVALUATION else super().mean(report, weights)

    def decide(self, report: Report, overall: float | None) -> Verdict:
        secret, by_score = _cited_secret(report), super().decide(report, overall)
        if secret is Secret.FOUND:
            return Verdict("REJECT", reason="A hard-coded secret rejects it whatever the score.")
        if secret is Secret.UNCLEAR and report.band == "REJECT" and by_score.band != "REJECT":
            return Verdict(
                "REJECT", reason="The judge's REJECT stands, since its notes may report a hard-coded secret."
            )
        return by_score

    def round_off(self, report: Report, grade: Grade) -> Report:
        advice = {
            "ACCEPT": "Proceed.",
            "CONDITIONAL": "Make the suggested fixes, then proceed.",
            "REJECT": "Apply the suggestions, then evaluate it again.",
        }
        unfinished = f"Have a model or a person score {labels(self.unscored(report))} before you proceed."
        step = advice.get(grade.band, unfinished)
        if report.details.get("decision_note") and grade.band in ("ACCEPT", INCOMPLETE):  # It names a grave fault.
            step = f"Make the suggested fixes first. Then {step[0].lower()}{step[1:]}"
        return replace(report, details={**report.details, "next_step": step})


def _cited_secret(report: Report) -> Secret:
    details = report.details
    notes = [*details.get("weaknesses", ()), details.get("still_open", ""), details.get("decision_note", "")]
    notes += [score.evidence for score in report.scores.values()]
    secret = secret_in(_HARD_CODED_SECRET, notes)
    if report.band != "REJECT":
        return secret
    # Advice or looser wording proves no secret, but it does explain a rejection.
    advice = [details.get("next_step", ""), *(item.title for item in report.recommendations)]
    return max(secret, secret_in(_HARD_CODED_SECRET, advice), secret_in(EXPOSED_SECRET, notes))


CRITIC = Critic()
