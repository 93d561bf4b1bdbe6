"""Released names that looked a rubric or a band up with no project. They answer for the built-in rubrics."""

from evaluations.rubrics import BUILT_IN

AUDIT_CODES = BUILT_IN.audit_titles
RUBRICS = dict(BUILT_IN)


def tone(band: str | None) -> str:
    return BUILT_IN.tone(band)


def is_failing(band: str) -> bool:
    return all(rubric.is_failing(band) for rubric in BUILT_IN.values())
