"""A logged run, in one of the formats that an upload may hold."""

from collections.abc import Mapping
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.readers.fields.scores import criterion_named
from evaluations.rubrics import BUILT_IN


def record_of(
    case: str,
    rubric: str,
    scores: Mapping[str, float | None] | None,
    passed: bool | None,
    score: float | None,
    labels: Mapping[str, str],
) -> dict[str, Any]:
    has_verdict = passed is not None or score is not None
    if bool(scores) == has_verdict or bool(scores) != bool(rubric):
        raise Refusal("Give either a rubric and its scores, or passed or a score from 0 to 1.")
    if passed not in (None, True, False):
        raise Refusal(f"passed must be True or False, not {passed!r}.")
    if not scores:
        # A table's row belongs to the version that it names, and otherwise to its day.
        version = {key: labels[key] for key in ("version", "commit") if key in labels}
        return {"case": case, "passed": None if passed is None else bool(passed), "score": score, **version}
    if rubric == "reflect":
        criteria = BUILT_IN[rubric].criteria
        if unknown := [name for name in scores if not criterion_named(name, criteria)]:
            raise Refusal(f"reflect has no criterion {unknown[0]!r}. It has {', '.join(c.key for c in criteria)}.")
        return {"session": {"directory": case}, "overall_band": None, "dimensions": dict(scores)}
    if rubric in BUILT_IN:
        raise Refusal(f"A {rubric} report needs more than its scores. Write it to a file, and upload that.")
    return {"rubric": rubric, "name": case, "scores": dict(scores)}
