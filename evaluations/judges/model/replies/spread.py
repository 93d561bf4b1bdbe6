"""Several samples as one score, and how far apart they were."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from evaluations.core.report import Report, Score
from evaluations.rubrics import rubric_of
from evaluations.rubrics.base import exact


def middle(scores: Sequence[Score]) -> Score:
    """Return the median, with the reason of the sample nearest to it. Unscored if most samples left it so."""
    given = [(exact(score.value), score) for score in scores if score.value is not None]
    if 2 * len(given) < len(scores):
        return next(score for score in scores if score.value is None)
    value = median(value for value, _ in given)
    _, nearest = min(given, key=lambda pair: abs(pair[0] - value))
    return Score(float(value), nearest.evidence)


def rows(reports: Sequence[Report]) -> list[dict[str, Any]]:
    criteria = rubric_of(reports[0]).criteria_of(reports[0].variant)
    overalls = [None if report.overall is None else float(report.overall) for report in reports]
    return [*(_row(c.label, [report.value(c.key) for report in reports]) for c in criteria), _row("Overall", overalls)]


def _row(criterion: str, scores: list[float | None]) -> dict[str, Any]:
    given = [score for score in scores if score is not None]
    return {
        "criterion": criterion,
        "lowest": min(given, default=None),
        "highest": max(given, default=None),
        "scores": scores,
    }
