"""Short forms of the statistics benchmark, and the tests that SciPy can check."""

import numpy as np
import pytest
from scipy import stats

from benchmarks import statistics_of_cases as simulated
from dashboards.analysis.cases import paired
from dashboards.analysis.cases.levels import fit
from evaluations.rubrics import OUT_OF_TEN


def chance():
    return np.random.default_rng(1)


@pytest.mark.parametrize(("won", "lost"), [(5, 0), (6, 0), (8, 1), (7, 2), (0, 0), (1, 9), (0, 12)])
def test_passes_and_fails_get_mcnemars_exact_test(won, lost):
    cases = np.arange(12)
    base, new = np.where(cases < won, 0.0, 10), np.where((won <= cases) & (cases < won + lost), 0.0, 10)
    size = paired.paired(paired.Sample(base, cases), paired.Sample(new, cases), OUT_OF_TEN)
    assert size.is_clear == bool(won + lost and stats.binomtest(won, won + lost).pvalue < 0.05)
    assert size.low <= size.change <= size.high
    assert size.low < size.high


def test_a_version_that_ran_only_hard_cases_keeps_its_level():
    fitted = fit(np.array([4.0, 8, 4, 9, 1]), np.array([0, 1, 0, 2, 2]), np.array([0, 0, 1, 2, 3]))
    assert fitted.adjusted == pytest.approx([6, 6, 6, 9, 1])
    assert fitted.chains[0] == fitted.chains[2] != fitted.chains[3]


def test_a_gain_is_usually_found_and_no_change_seldom_called_one():
    assert simulated.called(chance(), 500, cases=8, gain=1) > 0.7
    assert simulated.called(chance(), 1000, cases=5) < 0.06
    assert simulated.suites_called(chance(), 300, cases=20, tries=(1, 3)) < 0.07


def test_a_drifting_mix_of_cases_is_no_shift():
    assert simulated.drifting_shifts(chance(), 60, cases=6) < 0.05
    assert simulated.drifting_shifts(chance(), 20, cases=6, is_allowed_for=False) > 0.5
    assert simulated.steps_found(chance(), 60, step=1.5, before=40, after=5) > 0.7
