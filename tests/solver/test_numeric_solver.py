"""The numerical search, and that neither it nor a check needs a heavy library."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from sdline.relations import degrees_of_freedom
from sdline.solver.numeric_solver import _t_beyond

WITHOUT_LIBRARIES = """
import sys
sys.modules.update(dict.fromkeys(["scipy", "polars", "numba", "matplotlib"]))
import sdline
print(sdline.solve(slope_ci={slope_ci}, p={p}).n)
print(sdline.check(r=".28", n=50, p=".020", slope="3.5", slope_ci="0.1,6.9").verdict)
"""


@pytest.mark.parametrize("p", [0.9, 0.05, 1e-3, 1e-8])
def test_the_interpolated_t(p):
    df = np.geomspace(1, 1e12, 500)
    assert _t_beyond(p, df) == pytest.approx(stats.t.isf(p / 2, df), rel=2e-11)


def test_without_heavy_libraries():
    slope, se, n = 0.5, 0.125, 23
    slope_ci = [float(end) for end in stats.t.interval(0.95, n - 2, slope, se)]
    code = WITHOUT_LIBRARIES.format(slope_ci=slope_ci, p=2 * stats.t.sf(slope / se, n - 2))
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout.split() == [str(n), "contradiction"]


@pytest.mark.parametrize("df", [0.7, 1, 3, 28, 400, 20_000])
@pytest.mark.parametrize("t", [0.3, 2.1, 9])
def test_the_degrees_of_freedom_at_which_a_test_has_its_p(t, df):
    p = 2 * stats.t.sf(t, df)
    assert degrees_of_freedom.from_t(t, p) == pytest.approx(df, rel=1e-8)
    assert degrees_of_freedom.from_r_squared(t**2 / (t**2 + df), p) == pytest.approx(df, rel=1e-8)
