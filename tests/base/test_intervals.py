import pytest
from scipy import stats

from relrl.base.intervals import mean_interval, share_interval


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (3, 10), (100, 100), (1, 1)])
def test_share_interval_is_wilsons(hits, trials):
    assert share_interval(hits, trials) == pytest.approx(stats.binomtest(hits, trials).proportion_ci(method="wilson"))


def test_mean_interval_is_students():
    samples = [1.0, 4.0, 2.0, 8.0]
    assert mean_interval(samples) == pytest.approx(stats.ttest_1samp(samples, 0).confidence_interval())
