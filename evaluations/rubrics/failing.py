"""Which verdicts fail a build, for `evaluate` and `gate` alike."""

from evaluations.rubrics import INCOMPLETE, tone


def is_failing(band: str) -> bool:
    """INCOMPLETE neither passes nor fails. Any other band that is not a pass fails, as BLOCKED does."""
    return band != INCOMPLETE and tone(band) not in ("great", "good", "fair")
