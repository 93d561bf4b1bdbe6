"""Where a series changes level for good, as opposed to wandering."""

import hashlib
import threading
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import ArrayLike

from dashboards.analysis.shifts import analytic, permutation
from dashboards.analysis.shifts.segments import Values, standardised

Result = TypeVar("Result")

MIN_RUNS = 12  # Fewer have too few orderings for any one to be this unlikely.
LONG = 300  # Shuffling more runs than this is slow, and the formulas are close by then.


def changepoints(values: ArrayLike) -> tuple[int, ...]:
    """Return the index of the first value at each new level. The same values always give the same answer."""
    return _changepoints(np.ascontiguousarray(values, dtype=float))


def _by_content(work: Callable[[Values], Result]) -> Callable[[Values], Result]:
    """Remember a result by its values. One more run then costs only the stretches that it falls in."""
    return cached(LRUCache(20_000), lambda values: hashlib.sha256(values.data).digest(), threading.Lock())(work)


@_by_content
def _changepoints(values: Values) -> tuple[int, ...]:
    cuts: list[int] = []
    pending = [(0, len(values))]
    while pending:
        start, end = pending.pop()
        if offsets := [start + cut for cut in _split(values[start:end])]:
            cuts += offsets
            pending += zip([start, *offsets], [*offsets, end], strict=True)
    edges = [0, *sorted(cuts), len(values)]
    # A cut made while other changes were still in its stretch may be a run or two off.
    for index in range(1, len(edges) - 1):
        if cut := _best_cut(values[edges[index - 1] : edges[index + 1]]):
            edges[index] = edges[index - 1] + cut
    return tuple(edges[1:-1])


@_by_content
def _best_cut(values: Values) -> int | None:
    if not (scaled := standardised(values)).any():
        return None
    return permutation.best_cut(scaled) if len(values) <= LONG else analytic.best_cut(scaled)


@_by_content
def _split(values: Values) -> list[int]:
    if len(values) < MIN_RUNS or not (scaled := standardised(values)).any():
        return []
    return permutation.split(scaled) if len(values) <= LONG else analytic.split(scaled)
