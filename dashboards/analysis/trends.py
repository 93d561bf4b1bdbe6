"""Summaries of a series of runs."""

from dataclasses import dataclass

import pandas as pd

from evaluations.rubrics import Criterion, Rubric

WINDOW = 10


@dataclass(frozen=True)
class Level:
    """A mean over the latest runs, beside the mean over as many before them."""

    mean: float
    runs: int
    change: float | None


def complete(frame: pd.DataFrame) -> pd.DataFrame:
    """The runs whose overall covers every criterion."""
    return frame[frame["overall"].notna() & ~frame["partial"]]


def level(values: "pd.Series[float]") -> Level | None:
    known = values.dropna()
    if known.empty:
        return None
    recent, before = known.iloc[-WINDOW:], known.iloc[-2 * WINDOW : -WINDOW]
    change = float(recent.mean() - before.mean()) if len(before) >= 3 else None
    return Level(float(recent.mean()), len(recent), change)


def criterion_levels(frame: pd.DataFrame, rubric: Rubric) -> list[tuple[Criterion, Level]]:
    """Weakest first."""
    levels = [(c, found) for c in rubric.criteria if (found := level(frame[c.key]))]
    return sorted(levels, key=lambda pair: pair[0].merit(pair[1].mean))


def smoothed(values: "pd.Series[float]") -> "pd.Series[float]":
    """A centred median, which follows a step and ignores a single bad run."""
    return values.rolling(7, center=True, min_periods=1).median()


def thinned(frame: pd.DataFrame, column: str, most: int = 2000) -> pd.DataFrame:
    """The rows with a value. Of a long series, each stretch's lowest and highest, so outliers stay."""
    known = frame[frame[column].notna()]
    if len(known) <= most:
        return known
    stretches = known[column].groupby(pd.RangeIndex(len(known)).to_numpy() * (most // 2) // len(known))
    return known.loc[sorted({*stretches.idxmin(), *stretches.idxmax(), known.index[-1]})]
