"""Where a series changes level for good, as opposed to wandering."""

import hashlib
import threading
from collections.abc import Callable
from math import sqrt
from typing import TypeVar

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import ArrayLike

from dashboards.analysis.cases.levels import Codes, means_by, numbered, recurring
from dashboards.analysis.shifts import analytic, permutation
from dashboards.analysis.shifts.segments import MIN_SEGMENT, Values, standardised

Result = TypeVar("Result")
Runs = Values  # A row for each run: its value, and a number for its case.

MIN_RUNS = 12  # Fewer have too few orderings for any one to be this unlikely.
LONG = 300  # Shuffling more runs than this is slow, and the formulas are close by then.


def changepoints(values: ArrayLike, cases: ArrayLike | None = None) -> tuple[int, ...]:
    """Return the index of the first value at each new level. The same values always give the same answer.

    With a number for each value's case, a value is set only against those of its own case.
    """
    scores = np.asarray(values, dtype=float)
    codes = np.zeros(len(scores)) if cases is None else np.asarray(cases, dtype=float)
    return _changepoints(np.column_stack([scores, codes]))


def _by_content(work: Callable[[Runs], Result]) -> Callable[[Runs], Result]:
    """Remember a result by its values. One more run then costs only the stretches that it falls in."""
    return cached(LRUCache(20_000), lambda runs: hashlib.sha256(runs.tobytes()).digest(), threading.Lock())(work)


@_by_content
def _changepoints(runs: Runs) -> tuple[int, ...]:
    cuts: list[int] = []
    pending = [(0, len(runs))]
    while pending:
        start, end = pending.pop()
        if offsets := [start + cut for cut in _split(runs[start:end])]:
            cuts += offsets
            pending += zip([start, *offsets], [*offsets, end], strict=True)
    edges = [0, *sorted(cuts), len(runs)]
    # A cut made while other changes were still in its stretch may be a run or two off.
    for index in range(1, len(edges) - 1):
        if cut := _best_cut(runs[edges[index - 1] : edges[index + 1]]):
            edges[index] = edges[index - 1] + cut
    return tuple(edges[1:-1])


def _within_cases(runs: Runs) -> tuple[Values, Codes, Codes | None]:
    """Return each recurring case's values less its mean, their places, and their cases if there are several."""
    if (runs[:, 1] == runs[0, 1]).all():
        return runs[:, 0], np.arange(len(runs)), None
    places = np.flatnonzero(recurring(numbered(runs[:, 1])))
    values, cases = runs[places, 0], numbered(runs[places, 1])
    return values - means_by(cases, values)[cases], places, cases


@_by_content
def _best_cut(runs: Runs) -> int | None:
    values, places, _ = _within_cases(runs)
    if len(values) < 2 * MIN_SEGMENT or not (scaled := standardised(values)).any():
        return None
    return int(places[permutation.best_cut(scaled) if len(values) <= LONG else analytic.best_cut(scaled)])


@_by_content
def _split(runs: Runs) -> list[int]:
    if len(runs) < MIN_RUNS:
        return []
    values, places, cases = _within_cases(runs)
    if len(values) < MIN_RUNS or not (scaled := standardised(values)).any():
        return []
    if len(values) <= LONG:
        cuts = permutation.split(scaled, cases)
    else:
        # Taking out the cases' means leaves less spread than the noise has, which would make every step look larger.
        cuts = analytic.split(scaled, 1 if cases is None else sqrt(1 - (cases.max() + 1) / len(values)))
    return [int(places[cut]) for cut in cuts]
