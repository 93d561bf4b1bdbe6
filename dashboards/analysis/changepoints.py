"""Where a series changes level for good, as opposed to wandering."""

import hashlib
import threading
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import ArrayLike, NDArray

Values = NDArray[np.float64]
Result = TypeVar("Result")

MIN_SEGMENT = 3
MIN_RUNS = 12  # Fewer have too few orderings for any one to be this unlikely.
STEP_LEVEL = 0.005
EPISODE_LEVEL = 0.002
_PERMUTATIONS = 2000
_CLIP = 2.5
_OBVIOUS = 7.0  # No shuffle of bounded values comes near this many standard errors.


def changepoints(values: ArrayLike) -> tuple[int, ...]:
    """The index of the first value at each new level. The same values always give the same answer."""
    return _changepoints(np.ascontiguousarray(values, dtype=float))


def _by_content(work: Callable[[Values], Result]) -> Callable[[Values], Result]:
    """One more run then costs only the stretches that it falls in."""
    return cached(LRUCache(20_000), lambda values: hashlib.sha256(values.data).digest(), threading.Lock())(work)


@_by_content
def _changepoints(values: Values) -> tuple[int, ...]:
    cuts: list[int] = []
    pending = [(0, len(values))]
    while pending:
        start, end = pending.pop()
        if found := [start + cut for cut in _split(values[start:end])]:
            cuts += found
            pending += zip([start, *found], [*found, end], strict=True)
    edges = [0, *sorted(cuts), len(values)]
    # A cut made while other changes were still in its stretch may be a run or two off.
    for index in range(1, len(edges) - 1):
        if cut := _best_cut(values[edges[index - 1] : edges[index + 1]]):
            edges[index] = edges[index - 1] + cut
    return tuple(edges[1:-1])


@_by_content
def _best_cut(values: Values) -> int | None:
    scaled = _standardised(values)
    return MIN_SEGMENT + int(_steps(scaled[None]).argmax()) if scaled.any() else None


@_by_content
def _split(values: Values) -> list[int]:
    if len(values) < MIN_RUNS or not (scaled := _standardised(values)).any():
        return []
    if _is_unlikely(scaled, _steps, STEP_LEVEL):
        return [MIN_SEGMENT + int(_steps(scaled[None]).argmax())]
    # A drop and its recovery cancel out in any single split, so look for the pair too.
    if _is_unlikely(scaled, _episodes, EPISODE_LEVEL):
        widths = _widths(len(values))
        width = widths[int(_episodes(scaled[None]).argmax())]
        start = MIN_SEGMENT + int(_windows(scaled[None].cumsum(axis=1), width).argmax())
        return [start, start + width]
    return []


def _standardised(values: Values) -> Values:
    """Outliers pulled in, then scaled to a mean of 0 and a deviation of 1."""
    middle = np.median(values)
    reach = _CLIP * np.abs(values - middle).mean()
    clipped = np.clip(values, middle - reach, middle + reach)
    spread = clipped.std()
    return (clipped - clipped.mean()) / spread if spread > 1e-9 else np.zeros(len(values))


def _steps(rows: Values) -> Values:
    """For each row, the standardised CUSUM at every place where it could be cut."""
    size = rows.shape[1]
    before = np.arange(MIN_SEGMENT, size - MIN_SEGMENT + 1)
    result: Values = np.abs(rows.cumsum(axis=1)[:, MIN_SEGMENT - 1 : size - MIN_SEGMENT]) / np.sqrt(
        before * (size - before) / size
    )
    return result


def _widths(size: int) -> list[int]:
    return sorted({int(width) for width in np.geomspace(MIN_SEGMENT + 1, size - 2 * MIN_SEGMENT, 16).round()})


def _windows(sums: Values, width: int) -> Values:
    size = sums.shape[1]
    inside = (
        sums[:, MIN_SEGMENT - 1 + width : size - MIN_SEGMENT] - sums[:, MIN_SEGMENT - 1 : size - MIN_SEGMENT - width]
    )
    result: Values = np.abs(inside) / np.sqrt(width * (size - width) / size)
    return result


def _episodes(rows: Values) -> Values:
    """For each row and width, how far its most unusual inner stretch stands from the rest."""
    sums = rows.cumsum(axis=1)
    return np.stack([_windows(sums, width).max(axis=1) for width in _widths(rows.shape[1])], axis=1)


def _is_unlikely(scaled: Values, statistic: Callable[[Values], Values], level: float) -> bool:
    observed = statistic(scaled[None]).max()
    if observed > _OBVIOUS:
        return True
    shuffler = np.random.default_rng(0)
    done, as_large = 0, 1  # The real order counts as one of the shuffles.
    while done < _PERMUTATIONS:
        # Most stretches are plainly noise after a few shuffles.
        batch = min(max(done // 2, 16), max(500_000 // len(scaled), 1), _PERMUTATIONS - done)
        done += batch
        shuffled = shuffler.permuted(np.tile(scaled, (batch, 1)), axis=1)
        as_large += int((statistic(shuffled).max(axis=1) >= observed - 1e-9).sum())
        if as_large > level * _PERMUTATIONS:
            return False
    return True
