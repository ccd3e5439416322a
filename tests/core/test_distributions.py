import math

import pytest
from scipy import stats

from sdline.core import distributions


@pytest.mark.parametrize("df", [99_999, 100_000, 1e6, 10**9])
def test_the_series_for_many_degrees_of_freedom_match_scipy(df):
    for t in (-math.inf, -37.0, -8.0, -1.96, 0.0, 0.3, 5.0, math.inf):
        assert distributions.t_cdf(t, df) == pytest.approx(stats.t.cdf(t, df), rel=1e-10, abs=0)
    for level in (0.5, 0.95, 1 - 1e-9):
        expected = stats.t.isf((1 - level) / 2, df)
        assert distributions.t_critical(level, df) == pytest.approx(expected, rel=1e-10)
