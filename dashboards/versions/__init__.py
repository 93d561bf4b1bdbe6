"""Answers "did this change help?" by comparing two sets of runs, case by case."""

from typing import Any


def case_title(case: dict[str, Any]) -> str:
    """Return the name of a case in a comparison's JSON, with whatever tells it from its namesakes."""
    return " · ".join(case[key] for key in ("case", "subject", "arm", "model") if case.get(key))
