"""Finds a stretch's best cut or dip, and how likely one as marked is by chance, by shuffling it."""

from collections.abc import Callable

import numpy as np

from dashboards.analysis.cases.levels import Codes
from dashboards.analysis.shifts.segments import EPISODE_LEVEL, MIN_SEGMENT, STEP_LEVEL, Values, widths, window_sums

_PERMUTATIONS = 2000


def best_cut(scaled: Values) -> int:
    return MIN_SEGMENT + int(_steps(scaled[None]).argmax())


def split(scaled: Values, cases: Codes | None = None) -> list[int]:
    """Return where the stretch changes level, if anywhere. With `cases`, values are shuffled only within their own."""
    if _is_unlikely(scaled, _steps, STEP_LEVEL, cases):
        return [best_cut(scaled)]
    if _is_unlikely(scaled, _episodes, EPISODE_LEVEL, cases):
        width = widths(len(scaled))[int(_episodes(scaled[None]).argmax())]
        start = MIN_SEGMENT + int(_windows(scaled[None].cumsum(axis=1), width).argmax())
        return [start, start + width]
    return []


def _steps(rows: Values) -> Values:
    """Return, for each row, the standardised CUSUM at every place where it could be cut."""
    size = rows.shape[1]
    before = np.arange(MIN_SEGMENT, size - MIN_SEGMENT + 1)
    result: Values = np.abs(rows.cumsum(axis=1)[:, MIN_SEGMENT - 1 : size - MIN_SEGMENT]) / np.sqrt(
        before * (size - before) / size
    )
    return result


def _windows(sums: Values, width: int) -> Values:
    size = sums.shape[1]
    result: Values = np.abs(window_sums(sums, width)) / np.sqrt(width * (size - width) / size)
    return result


def _episodes(rows: Values) -> Values:
    """Return, for each row and width, how far its most unusual inner stretch stands from the rest."""
    sums = rows.cumsum(axis=1)
    return np.stack([_windows(sums, width).max(axis=1) for width in widths(rows.shape[1])], axis=1)


def _is_unlikely(scaled: Values, statistic: Callable[[Values], Values], level: float, cases: Codes | None) -> bool:
    observed = statistic(scaled[None]).max()
    shuffler = np.random.default_rng(0)
    done, as_large = 0, 1  # The real order counts as one of the shuffles.
    while done < _PERMUTATIONS:
        # Most stretches are plainly noise after a few shuffles.
        batch = min(max(done // 2, 16), 200, _PERMUTATIONS - done)
        done += batch
        shuffled = _shuffled(np.tile(scaled, (batch, 1)), cases, shuffler)
        as_large += int((statistic(shuffled).max(axis=1) >= observed - 1e-9).sum())
        if as_large > level * _PERMUTATIONS:
            return False
    return True


def _shuffled(rows: Values, cases: Codes | None, shuffler: np.random.Generator) -> Values:
    if cases is None:
        return shuffler.permuted(rows, axis=1)
    # Both orders go case by case, but one is random within each case.
    random_order = np.argsort(cases + shuffler.random(rows.shape), axis=1)
    rows[:, np.argsort(cases, kind="stable")] = np.take_along_axis(rows, random_order, axis=1)
    return rows
