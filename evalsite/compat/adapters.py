"""Thin adapters that give a released signature to what has replaced it. Each has a row in `moved.MOVED`.

This module is imported only when one of its names is asked for.
"""

from collections.abc import Collection

from dashboards.analysis.asked import read_asked
from evaluations.rubrics import Rubric


def measure_in(text: str, rubric: Rubric, metrics: Collection[str]) -> tuple[str, str]:
    asked = read_asked(text, rubric, metrics)
    return asked.measure, asked.better
