"""The rubrics: criteria, weights, bands and audits. No Django and no I/O."""

from evaluations.rubrics.base import INCOMPLETE, SHARED_AUDIT_CODES, Band, Criterion, Finding, Grade, Rubric
from evaluations.rubrics.critic import CRITIC
from evaluations.rubrics.reflect import REFLECT
from evaluations.rubrics.result import RESULT
from evaluations.rubrics.skill import SKILL
from evaluations.rubrics.sprint import SPRINT

__all__ = ["AUDIT_CODES", "INCOMPLETE", "RUBRICS", "Band", "Criterion", "Finding", "Grade", "Rubric", "tone"]

_ALL = (REFLECT, SKILL, RESULT, CRITIC, SPRINT)

RUBRICS: dict[str, Rubric] = {rubric.key: rubric for rubric in _ALL}
AUDIT_CODES = SHARED_AUDIT_CODES | {code: title for rubric in _ALL for code, title in rubric.audit_codes.items()}

_TONES = {band.name: band.tone for rubric in _ALL for band in rubric.bands}


def tone(band: str | None) -> str:
    return _TONES.get(band or "", "none")
