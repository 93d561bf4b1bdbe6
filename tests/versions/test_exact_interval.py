import pytest
from scipy.stats import binomtest

from dashboards.analysis.cases.paired import _exact_interval


@pytest.mark.parametrize(("count", "total"), [(0, 1), (1, 1), (0, 8), (3, 8), (8, 8), (420, 1000)])
@pytest.mark.parametrize("level", [0.05, 0.001])
def test_the_interval_of_a_pass_rate_is_scipys(count, total, level):
    expected = binomtest(count, total).proportion_ci(1 - level)
    assert _exact_interval(count, total, level) == pytest.approx(tuple(expected), abs=1e-9)
