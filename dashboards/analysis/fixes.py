"""Did a fix move its metric?"""

from collections import Counter
from collections.abc import Sequence
from math import comb

WINDOW = 10
LEVEL = 0.015  # Lower than usual, because the test is looked at again after every run.

TOO_FEW, IMPROVED, WORSE, NOT_SHOWN = "too_few_runs", "improved", "worse", "not_shown"


def verdict(before: Sequence[float], after: Sequence[float], *, lower_is_better: bool) -> str:
    """From the last ten values before the fix and the first ten after it."""
    before, after = before[-WINDOW:], after[:WINDOW]
    if 1 / comb(len(before) + len(after), len(after)) > LEVEL:
        return TOO_FEW  # Even if every run after beat every run before, chance could explain it.
    higher, lower = tails(before, after)
    better, worse = (lower, higher) if lower_is_better else (higher, lower)
    return IMPROVED if better <= LEVEL else WORSE if worse <= LEVEL else NOT_SHOWN


def tails(before: Sequence[float], after: Sequence[float]) -> tuple[float, float]:
    """The exact chances that the runs after would rank this high, and this low, had the fix done nothing.

    Counted here because SciPy's exact rank test does not allow for ties, and counts are full of them.
    """
    pool = [*before, *after]
    # Twice the mid-rank, which is a whole number even for ties.
    ranks = [2 * sum(other < value for other in pool) + pool.count(value) for value in pool]
    ways: list[Counter[int]] = [Counter({0: 1}), *(Counter() for _ in after)]  # By how many are picked, then their sum.
    for rank in ranks:
        for picked in range(len(after), 0, -1):
            for total, number in ways[picked - 1].items():
                ways[picked][total + rank] += number
    observed, sums = sum(ranks[len(before) :]), ways[-1]
    at_least = sum(number for total, number in sums.items() if total >= observed)
    return at_least / sums.total(), (sums.total() - at_least + sums[observed]) / sums.total()
