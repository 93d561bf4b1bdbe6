"""Summaries of a series of runs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dashboards.analysis.cases.levels import Codes, fit, mostly_recur
from dashboards.analysis.memo import per_frame

WINDOW = 10


@dataclass(frozen=True)
class Level:
    """A mean over the latest runs, beside the mean over as many before them."""

    mean: float
    runs: int
    change: float | None


def known_values(frame: pd.DataFrame, column: str) -> NDArray[np.float64]:
    """Return a copy of the column. An overall that does not cover every criterion counts as missing."""
    values = frame[column].to_numpy(float, copy=True)
    if column == "overall":
        values[frame["partial"].to_numpy(bool)] = np.nan
    return values


@per_frame
def case_numbers(frame: pd.DataFrame) -> Codes:
    """Return a number for each row's case. Runs with no case share one."""
    return np.asarray(pd.factorize(frame["case:key"])[0]) if "case:key" in frame else np.zeros(len(frame), np.intp)


def evened(values: NDArray[np.float64], cases: Codes, width: int) -> NDArray[np.float64]:
    """Return the values as if each were of the average case, where cases recur. `width` runs count as one level."""
    if not mostly_recur(cases):
        return values
    return fit(values, cases, np.arange(len(values))[::-1] // width).adjusted


@per_frame
def level(frame: pd.DataFrame, column: str, window: int = WINDOW) -> Level | None:
    values = known_values(frame, column)
    known = values[~np.isnan(values)]
    if not len(known):
        return None
    recent, before = known[-window:], known[-2 * window : -window]
    change = None
    if len(before) >= 3:
        even = evened(known[-2 * window :], case_numbers(frame)[~np.isnan(values)][-2 * window :], window)
        change = float(even[-window:].mean() - even[:-window].mean())
    return Level(float(recent.mean()), len(recent), change)


def smoothed(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return a centred median of 7, which follows a step and ignores one bad run. It narrows at each end."""
    medians = np.sort(sliding_window_view(np.pad(values, 3), 7))[:, 3]
    for place in {*range(len(values))[:3], *range(len(values))[-3:]}:
        medians[place] = np.median(values[max(place - 3, 0) : place + 4])
    return medians


def thinned(values: NDArray[np.float64], most: int = 2000) -> NDArray[np.intp]:
    """Return the places that have a value. Of a long series, each stretch's lowest and highest, so outliers stay."""
    known = np.flatnonzero(~np.isnan(values))
    if len(known) <= most:
        return known
    width = -(-len(known) // (most // 2))
    stretches = np.pad(known, (0, -len(known) % width), "edge").reshape(-1, width)
    each, inside = np.arange(len(stretches)), values[stretches]
    extremes = [stretches[each, inside.argmin(axis=1)], stretches[each, inside.argmax(axis=1)]]
    return np.unique(np.concatenate([*extremes, known[[0, -1]]]))
