"""Made-up problems of the usual textbook kinds, each answered by hand or with SciPy."""

import shlex
from math import sqrt

import pytest
from scipy.stats import norm, t

MARKS = "mean_x=60 sd_x=15 mean_y=50 sd_y=20"
SUMS = "n=5 sum_x=15 sum_y=20 sum_xx=55 sum_yy=86 sum_xy=66"  # y is 2, 4, 5, 4, 5 at x = 1 to 5
TRIAL = "n=25 mean_x=40 sd_x=10 mean_y=43 sd_y=8"

PROBLEMS = {
    "line=3x+2y=26 line=6x+y=31": {"mean_x": 4, "mean_y": 7, "r": -0.5, "slope": -1.5},
    "line=6X+Y-31=0 line=3X+2Y-26=0 var_x=25": {"sd_y": 15, "cov": -37.5},
    "line=x+2y-5=0 line=2x+3y-8=0 var_x=12": {"mean_x": 1, "var_y": 4, "r": -sqrt(3) / 2},
    "line=4x-5y+33=0 line=20x-9y-107=0 var_y=16": {"sd_x": 3, "r": 0.6},
    "line=y=0.516x+33.73 line=x=0.512y+32.52": {"r": sqrt(0.516 * 0.512)},
    "line=x=4y+5 line=y=x/16+4": {"r": 0.5, "mean_x": 28, "mean_y": 5.75},
    "line=2y-x-50=0 line=3y-2x-10=0": {"mean_x": 130, "mean_y": 90, "r": sqrt(0.75)},
    "line=5y=9x-22 line=20x=9y+350 y=10": {"r": 0.9, "predicted_x": 22},
    "'line=y − 17 = 4/5 (x − 13)' 'line=x − 13 = 9/20 (y − 17)'": {"mean_y": 17, "r": 0.6},
    "'line=3*x + 12*y = 19' 'line=3*y + 9*x = 46'": {"mean_x": 5, "r": -sqrt(1 / 12)},
    "line=y=x line=4x-y=3 sum_xx=20 n=10 ddof=0": {"mean_x": 1, "r": 0.5, "sd_y": 2},
    "line=y=2x+1 line=x=0.5y-0.5": {"r": 1, "mean_x": None},
    "line=y=-x line=x=-y": {"r": -1},
    "'line=ŷ = −0.357 + 4.034x' r2=64.66% x=3": {"r": sqrt(0.6466), "predicted_y": 11.745},
    "line=y=10-.5x x=4 y=7": {"residual": -1, "r": None},
    "line=3y-5x+180=0 mean_y=44": {"mean_x": 62.4},
    "line=x=0.6y+36 var_x=9 var_y=16": {"r": 0.8},
    "line=y=(x+3)/2 predicted_y=5": {"x": 7},
    f"{MARKS} r=-0.4 x=90 y=30": {"predicted_y": 34, "predicted_x": 66, "sd_line_y": 10},
    f"{MARKS} r=0 y=90": {"predicted_x": 60, "drawn_slope_x_on_y": None, "sd_line_slope": None},
    f"{MARKS} r=-1 x=75 n=8": {"predicted_y": 30, "rms_error": 0, "slope_se": 0, "p": 0},
    f"{MARKS} r=1 y=70": {"predicted_x": 75, "intercept": -30},
    f"{MARKS} r=0.6 x=75 y_above=46 y_below=78": {"share_in_strip": norm.cdf(1) - norm.cdf(-1)},
    f"{MARKS} r=-0.6 x=75 y_below=30": {"share_in_strip": norm.cdf(-0.5)},
    f"{MARKS} r=0 x=75 y_above=70": {"share_in_strip": norm.sf(1), "share_overall": norm.sf(1)},
    f"{MARKS} r=0.5 percentile_x=25": {"predicted_y": 50 + 10 * norm.ppf(0.25)},
    f"{MARKS} rms_error=16 slope=-0.8": {"r": -0.6},
    f"{MARKS} x=75 predicted_y=60": {"r": 0.5},
    f"{MARKS} intercept=2": {"r": 0.6},
    f"{MARKS} cov=-150": {"r": -0.5, "slope_x_on_y": -0.375},
    f"{MARKS} r=0.6 x=75 residual=-4": {"y": 58},
    f"{MARKS} r=0.6 n=50 ddof=0": {"residual_sd": 16 * sqrt(50 / 48), "sxx": 11250},
    "r=-0.6 percentile_x=80": {"predicted_percentile_y": 100 * norm.cdf(-0.6 * norm.ppf(0.8))},
    "r=0 percentile_x=95": {"predicted_percentile_y": 50},
    "r=-1 percentile_x=30": {"predicted_percentile_y": 70},
    "percentile_x=50": {"predicted_percentile_y": 50},
    "r=0.6 z_x=1 mean_y=0 sd_y=1 y_above=1": {"share_in_strip": norm.sf(0.5)},
    "r=0.5 z_y=-2": {"predicted_z_x": -1},
    "z_x=2 predicted_z_y=-1.2": {"r": -0.6},
    SUMS: {"slope": 0.6, "intercept": 2.2, "sse": 2.4, "p": 2 * t.sf(sqrt(4.5), 3)},
    f"{SUMS} ddof=0": {"var_x": 2, "cov": 1.2, "slope_se": sqrt(0.08), "rms_error": sqrt(0.48)},
    "n=5 sum_x=15 sum_y=20 sum_xx=55 sum_xy=66 x=6": {"predicted_y": 5.8, "r": None},
    "n=5 mean_x=3 mean_y=4 sum_xx=55 sum_yy=86 sum_xy=66": {"r": sqrt(0.6)},
    "n=4 sum_x=10 sum_y=20 sum_xx=30 sum_yy=120 sum_xy=40": {"r": -1, "intercept": 10},
    "n=4 sum_x=0 sum_y=8 sum_xx=10 sum_yy=20 sum_xy=0": {"r": 0, "intercept": 2, "p": 1},
    "r=0.5 sxy=120 sd_y=8 sxx=90 ddof=0": {"n": 10},
    "r=0.8 sxy=60 sd_y=2.5 sxx=90 ddof=0": {"n": 10},
    "mean_x=3 mean_y=4 cov=1.2 sum_xy=66 ddof=0": {"n": 5},
    "r=0.28 cov=7.6 var_x=9": {"sd_y": 7.6 / 0.84},
    "sum_x=120 mean_x=8 sum_y=45": {"n": 15, "mean_y": 3},
    "bxy=-0.2 byx=-1.8": {"r": -0.6, "sd_line_slope": -3},
    "byx=1.6 bxy=0.4 sd_x=3": {"sd_y": 6},
    "slope=2.5 intercept=-4 mean_y=16": {"mean_x": 8},
    "slope=-0.0431 slope_se=0.0108 n=50": {"p": 2 * t.sf(431 / 108, 48)},
    "slope=1.2 t=3 n=18": {"slope_se": 0.4, "r": 0.6},
    "slope=-1.0100 slope_se=0.2500 t=-4.04 p=0.000 n=30": {"p": 2 * t.sf(4.04, 28)},
    "slope=0.5 slope_se=0.1 n=12 --level 0.9": {
        "slope_ci": [0.5 - t.ppf(0.95, 10) / 10, 0.5 + t.ppf(0.95, 10) / 10]
    },
    "slope_ci=1,3 n=22": {"slope_se": 1 / t.ppf(0.975, 20)},
    "r=0.6 t=3": {"n": 18},
    "t=2.2281 p=0.05000": {"n": 12},
    "t=-2.2281 p=0.05000": {"r": -2.2281 / sqrt(2.2281**2 + 10)},
    "r=0.57598 p=0.05000": {"n": 12},
    "sse=36 syy=100 slope=-2 n=11": {"r": -0.8, "residual_sd": 2, "sxx": 16},
    "residual_sd=3 sxx=36 slope=1": {"slope_se": 0.5, "t": 2, "n": None},
    f"{TRIAL} paired_t=2.5": {"sd_change": 6, "r": 0.8},
    f"{TRIAL} paired_t=-2.5": {"r": 0.8},
    f"{TRIAL} sd_change=18": {"r": -1},
    "sd_x=5 sd_y=5 sd_change=0": {"r": 1},
    "sd_y=10 rms_error=6": {"r_squared": 0.64, "r": None},
    "sd_x=2.5 sd_y=3.5 r=0.6 n=2e1": {"slope": 0.84},
}


@pytest.mark.parametrize(("typed", "expected"), PROBLEMS.items(), ids=list(PROBLEMS))
def test_a_textbook_problem(cli, typed, expected):
    ran = cli("solve", *shlex.split(typed), "--json")
    assert ran.status == 0, ran.out + ran.err
    for name, value in expected.items():
        assert ran.json[name] == (value and pytest.approx(value, rel=1e-9)), name
