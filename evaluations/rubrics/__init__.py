"""The rubrics: criteria, weights, bands and audits. No Django and no I/O."""

from evaluations.rubrics.base import INCOMPLETE, Band, Criterion, Finding, Grade, Rubric
from evaluations.rubrics.critic import CRITIC
from evaluations.rubrics.reflect import REFLECT
from evaluations.rubrics.result import RESULT
from evaluations.rubrics.skill import SKILL
from evaluations.rubrics.sprint import SPRINT

__all__ = ["AUDIT_CODES", "INCOMPLETE", "RUBRICS", "Band", "Criterion", "Finding", "Grade", "Rubric", "tone"]

RUBRICS: dict[str, Rubric] = {rubric.key: rubric for rubric in (REFLECT, SKILL, RESULT, CRITIC, SPRINT)}

AUDIT_CODES = {
    "overall_mismatch": "Wrong overall",
    "weights_sum": "Weights do not add up",
    "band_mismatch": "Wrong band or verdict",
    "status_mismatch": "Wrong PASS or FAIL",
    "coverage_cap": "Coverage above its cap",
    "unreliable_accepted": "Unreliable result accepted",
    "metric_mismatch": "Wrong metric",
    "no_screenshot": "Approved with no screenshot",
    "no_justification": "Score with no evidence",
}

_TONES = {band.name: band.tone for rubric in RUBRICS.values() for band in rubric.bands}


def tone(band: str | None) -> str:
    return _TONES.get(band or "", "none")
