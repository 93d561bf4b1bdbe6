"""The difference between two groups' means, and how sure it is."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Difference:
    before: float
    after: float
    runs_before: int
    runs_after: int
    low: float | None  # A 95% interval for `change`; None under two runs a side.
    high: float | None
    effect: float  # The change in standard deviations of all the values, for ranking unlike metrics.

    @property
    def change(self) -> float:
        return self.after - self.before

    @property
    def is_clear(self) -> bool:
        """Return whether the interval leaves out zero. Two or three equal values give a falsely narrow one."""
        if self.low is None or self.high is None:
            return False
        too_alike = self.low == self.high and min(self.runs_before, self.runs_after) < 4
        return (self.low > 0 or self.high < 0) and not too_alike


def difference(
    before: ArrayLike, after: ArrayLike, *, level: float = 0.05, least_spread: float = 0
) -> Difference | None:
    """Return Welch's interval, which lets the groups differ in size and spread. Missing values are left out."""
    from scipy.special import stdtrit

    first, second = (values[np.isfinite(values)] for values in (np.asarray(group, float) for group in (before, after)))
    if not (len(first) and len(second)):
        return None
    change = round(float(second.mean() - first.mean()), 9)
    low = high = None
    if min(len(first), len(second)) > 1:
        one, two = (max(float(group.var(ddof=1)), least_spread**2) / len(group) for group in (first, second))
        margin = 0.0
        if one + two > 1e-18:
            share = one / (one + two)
            freedom = 1 / (share**2 / (len(first) - 1) + (1 - share) ** 2 / (len(second) - 1))
            margin = float(stdtrit(freedom, 1 - level / 2)) * sqrt(one + two)
        low, high = change - margin, change + margin
    effect = change / float(np.concatenate([first, second]).std()) if change else 0.0
    return Difference(float(first.mean()), float(second.mean()), len(first), len(second), low, high, effect)
