from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import statistics
from dashboards.analysis import fixes
from dashboards.analysis.intervals import difference
from dashboards.analysis.measures.naming import better_way
from dashboards.analysis.shifts.changepoints import changepoints
from evaluations.rubrics import BUILT_IN


def noisy(*stretches):
    levels = np.concatenate([np.full(length, level) for level, length in stretches])
    return levels + np.random.default_rng(3).normal(0, 0.3, len(levels))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (noisy((7, 60)), ()),
        ([7.0] * 30, ()),
        ([], ()),
        (noisy((8, 4), (4, 4)), ()),
        (noisy((7, 30), (1, 1), (7, 30)), ()),
        (noisy((7.5, 30), (6, 20)), (30,)),
        ([10.0] * 10 + [5.0] * 10, (10,)),
        (noisy((7.5, 26), (5.5, 8), (7.5, 26)), (26, 34)),
        (noisy((4, 15), (6, 15), (8, 15)), (15, 30)),
        (noisy((7, 5000), (6, 5000)), (5000,)),
        (noisy((7, 3000), (5, 12), (7, 3000)), (3000, 3012)),
        ([10.0] * 2000 + [5.0] * 6, (2000,)),
    ],
)
def test_changepoints(values, expected):
    assert changepoints(values) == expected


def test_error_rates_on_a_small_seeded_sample():
    chance = np.random.default_rng(5)
    assert statistics.false_shifts(chance, 200) <= 0.02
    assert statistics.found(chance, 60, 1.5, 40, 5) >= 0.8
    assert statistics.ever_improved(chance, 200) <= 0.05


@pytest.mark.parametrize("counts", [False, True])
@pytest.mark.parametrize("runs_before", [2, 3, 5])
def test_a_long_window_seldom_calls_nothing_an_improvement(runs_before, counts):
    assert statistics.ever_improved(np.random.default_rng(5), 200, counts=counts, runs_before=runs_before) <= 0.05


@pytest.mark.parametrize("runs", [250, 2000])
def test_a_score_that_is_nearly_always_the_same_raises_few_false_shifts(runs):
    assert statistics.long_alarms(np.random.default_rng(5), 100, runs, lopsided=True) <= 0.02


@given(*[st.lists(st.integers(0, 3), min_size=1, max_size=5)] * 2)
def test_tails_equal_counting_every_split(before, after):
    ranks = stats.rankdata(before + after)
    sums, observed = [sum(picked) for picked in combinations(ranks, len(after))], ranks[len(before) :].sum()
    expected = (np.mean([s >= observed for s in sums]), np.mean([s <= observed for s in sums]))
    assert fixes.tails(before, after) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([5, 6, 7], [0, 0, 0], "too_few_runs"),
        ([5] * 10, [0, 0], "too_few_runs"),
        ([], [], "too_few_runs"),
        ([5], [0] * 40, "too_few_runs"),
        ([5, 6], [0] * 10, "too_few_runs"),
        ([5, 6], [0] * 11, "improved"),
        ([5, 6], [0] * 20 + [9] * 20, "improved"),
        ([5, 6, 7, 8], [0, 0, 1, 0], "improved"),
        ([0] * 10, [4, 5, 6], "worse"),
        ([3, 4, 5, 6, 7], [2, 4, 5, 6, 6], "not_shown"),
        ([0] * 10, [0] * 10, "not_shown"),
    ],
)
def test_verdicts_where_lower_is_better(before, after, expected):
    assert fixes.verdict(before, after, lower_is_better=True) == expected


def test_the_interval_is_welchs():
    before, after = [7.1, 7.4, 6.8, 7.9], [5.0, 6.5, 4.1, 6.0, 5.5, float("nan")]
    size, expected = (
        difference(before, after),
        stats.ttest_ind(after[:5], before, equal_var=False).confidence_interval(),
    )
    assert (size.low, size.high, size.runs_after) == pytest.approx((expected.low, expected.high, 5))
    assert difference([7], [5, 6]).low is None
    assert not difference([7, 7], [8, 8]).is_clear


def test_token_efficiency_is_better_lower():
    assert better_way("token_efficiency", BUILT_IN["skill"]) == "lower"
