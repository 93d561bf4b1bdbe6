"""Did a fix move its metric?"""

from collections import Counter
from collections.abc import Sequence
from math import comb

WINDOW = 10
LONG_WINDOW = 20  # Runs after a fix that had few before it.
FEW_BEFORE = 5
FEWEST_BEFORE = 2  # With one, even a long window could not beat chance.
LEVEL = 0.015  # Lower than usual, because the test is looked at again after every run.
PAIRED_LEVEL = 0.02  # For both ends of its interval together. It can decide sooner, so it is looked at more often.

TOO_FEW, IMPROVED, WORSE, NOT_SHOWN = "too_few_runs", "improved", "worse", "not_shown"


def most_after(runs_before: int) -> int:
    """Return how many runs after a fix are compared."""
    return LONG_WINDOW if runs_before <= FEW_BEFORE else WINDOW


def fewest_after(runs_before: int) -> int | None:
    """Return how many runs after a fix it takes to beat chance, if every one of them beats every run before."""
    for runs_after in range(1, most_after(runs_before) + 1):
        if 1 / comb(runs_before + runs_after, runs_after) <= LEVEL:
            return runs_after
    return None


def verdict(before: Sequence[float], after: Sequence[float], *, lower_is_better: bool) -> str:
    """Compare the last ten values before the fix with the first ten after it, or twenty if few came before."""
    before, after = before[-WINDOW:], after[: most_after(len(before))]
    needed = fewest_after(len(before))
    if needed is None or len(after) < needed:
        return TOO_FEW
    higher, lower = tails(before, after)
    better, worse = (lower, higher) if lower_is_better else (higher, lower)
    return IMPROVED if better <= LEVEL else WORSE if worse <= LEVEL else NOT_SHOWN


def tails(before: Sequence[float], after: Sequence[float]) -> tuple[float, float]:
    """Return the exact chances that the runs after would rank this high, and this low, had the fix done nothing.

    Counted here because SciPy's exact rank test does not allow for ties, and counts are full of them.
    """
    if len(after) > len(before):  # Picking the smaller side gives the same chances, with far fewer sums to count.
        before_high, before_low = tails(after, before)
        return before_low, before_high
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
