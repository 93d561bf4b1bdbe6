"""What the result evaluator's JSON and its summary have in common."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evaluations.core.errors import Refusal, quote
from evaluations.core.report import Report, Score
from evaluations.readers.fields import advice, values
from evaluations.readers.fields.basics import common, filled, first, prose
from evaluations.readers.fields.scores import Row, read_scores
from evaluations.rubrics.result import RATINGS, RELIABILITIES, RESULT, SEVERITIES
from evaluations.text.slugs import slug

CUES = ("source reliability", "critical reflection", "accept and proceed", "revise and retry")
HEAD = (
    *("verdict", "severity", "quality_rating", "source_reliability"),
    *("subject", "name", "date", "judge", "artifact_version"),
)
OVERALL = ("overall", "overall_score", "average", "average_score")

_LEVELS = {"h": "HIGH", "high": "HIGH", "l": "LOW", "low": "LOW"} | dict.fromkeys(
    ("m", "med", "medium", "moderate"), "MEDIUM"
)
_LEVEL = r"(high|medium|low|[HML])"
_RISK_LEVEL = re.compile(
    rf"\*{{0,2}}[(\[](?:severity: )?{_LEVEL}[)\]]\*{{0,2}}"
    rf"|(?:\*{{0,2}}\bseverity\*{{0,2}}:\*{{0,2}} ?\*{{0,2}}{_LEVEL}\b\*{{0,2}})"
    rf"|(?::\*\*|[:—–]|\s-)\s{{0,20}}\*{{0,2}}{_LEVEL}\b\*{{0,2}}(?=\s{{0,20}}(?:[(—–]|- |\.?$))"
    rf"|^\*{{0,2}}{_LEVEL}\*{{0,2}}(?::\*{{0,2}}| [-–—])(?= )",
    re.I,
)


@dataclass(frozen=True)
class Lists:
    risks: list[dict[str, str]]
    guidance: list[Any]
    limitations: list[str]


def risk_level(text: str) -> str:
    return _LEVELS.get(slug(text).split("_")[0], "")


def text_risk(text: str) -> dict[str, str]:
    match = _RISK_LEVEL.search(text, 0, 5000)
    if not match:
        return {"item": text, "severity": ""}
    before = text[: match.start()].strip()
    if match[0].startswith(":**"):  # The colon was inside the item's bold.
        before = before.removeprefix("**")
    item = f"{before} {text[match.end() :].strip()}".strip()
    return {"item": item or text, "severity": risk_level(match[match.lastindex or 0])}


def reliability(head: Mapping[str, Any]) -> str | None:
    stated = head.get("source_reliability")
    if values.is_nothing(stated):
        return None
    rating = values.choice(stated, RELIABILITIES)
    # "Partly reliable" names RELIABLE too, and must not pass for it.
    if rating and slug(prose(stated)).startswith(slug(rating)):
        return rating
    raise Refusal(
        f"Source reliability is {quote(prose(stated)[:200])}, which is none of {', '.join(RELIABILITIES)}. Use one."
    )


def report(head: Mapping[str, Any], rows: list[Row], lists: Lists, line: int, other: dict[str, Any]) -> Report:
    band = values.band(head.get("verdict"), RESULT)
    rated = reliability(head)
    # The protocol stops at an UNRELIABLE source, before any scoring.
    unscored = not rows and rated == "UNRELIABLE"
    return Report(
        rubric=RESULT.key,
        scores={c.key: Score(None) for c in RESULT.criteria} if unscored else read_scores(rows, RESULT),
        name=prose(first(head, "subject", "name")),
        band=band,
        recommendations=advice.recommendations(lists.guidance),
        details=filled(
            source_reliability=rated,
            quality_rating=values.choice(head.get("quality_rating"), RATINGS),
            severity=values.choice(head.get("severity"), SEVERITIES),
            risks=lists.risks,
            limitations=lists.limitations,
            other=other,
        ),
        line=line,
        **common(head, first(head, *OVERALL)),
    )
