"""A measure is the overall, a criterion or a metric. This says what it is called and which way is better."""

from dashboards.analysis.measures import metrics
from evaluations.rubrics import Rubric

HIGHER, LOWER = metrics.HIGHER, metrics.LOWER


def title(measure: str, rubric: Rubric) -> str:
    return next((c.title for c in rubric.criteria if c.key == measure), "Overall" if measure == "overall" else measure)


def label(criterion: str, rubric: Rubric) -> str:
    return next(c.label for c in rubric.criteria if c.key == criterion)


def is_metric(measure: str, rubric: Rubric) -> bool:
    return measure != "overall" and all(c.key != measure for c in rubric.criteria)


def known_way(measure: str, rubric: Rubric) -> str:
    """Return `HIGHER` or `LOWER` where that is certain, and otherwise nothing."""
    if is_metric(measure, rubric):
        return metrics.known_way(measure)
    return LOWER if any(c.key == measure and c.lower_is_better for c in rubric.criteria) else HIGHER


def better_way(measure: str, rubric: Rubric) -> str:
    """Return the known way, or else the one that the name suggests, if any."""
    return known_way(measure, rubric) or metrics.likely_way(measure)


def judgement(change: float | None, way: str) -> str:
    """Return whether a change is "better" or "worse"; nothing if it is neither."""
    if not change or not way:
        return ""
    return "better" if (change > 0) == (way == HIGHER) else "worse"
