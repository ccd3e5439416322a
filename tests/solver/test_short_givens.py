"""Givens with few digits or none, as papers and SPSS print them. Expected values are SciPy's."""

import pytest
from scipy import stats

from sdline import solve

SPSS = "Model B Std. Error Beta t Sig.\n1 (Constant) 12.345 1.234  10.004 .000\nincome {}"


def r_of(t, n):
    return t / (t * t + n - 2) ** 0.5


def notes(solution):
    return " ".join(each.message for each in solution.findings if each.kind == "rounding")


@pytest.mark.parametrize("zeros", ["b=0.00", "b=-0.000 slope_se=0.000", "line=y=3.1+0.00x"])
@pytest.mark.parametrize(
    "rest", ["t=-2.5", f"r={r_of(-2.5, 30)}", f"p={stats.t.cdf(-2.5, 28)} H1: ρ < 0"]
)
def test_a_slope_that_is_rounded_to_zero_gives_way_to_its_test(zeros, rest):
    s = solve([*zeros.split(), "n=30", rest])
    assert not s.conflicts
    assert (s.t, s.r) == pytest.approx((-2.5, r_of(-2.5, 30)))
    assert (s.slope, s.slope_se, s.slope_ci, s.residual_sd) == (None,) * 4
    assert "slope is rounded to 0" in notes(s)


def test_a_two_sided_p_leaves_the_sign_of_such_a_slope_open():
    s = solve("n=30 b=0.00 p=0.02")
    assert s.r_squared == pytest.approx(r_of(stats.t.isf(0.01, 28), 30) ** 2)
    assert (s.r, s.residual_sd) == (None, None)


@pytest.mark.parametrize("slope", ["0.00", "0.03"])
def test_a_standard_error_that_is_rounded_to_zero_gives_no_test(slope):
    s = solve(n=30, slope=slope, slope_se="0.00")
    assert (s.conflicts, s.t, s.p, s.r, s.slope_ci) == ((), None, None, None, None)


def test_a_rounded_zero_takes_its_digits_from_the_rest():
    s = solve("n=34 r=-0.00 t=-0.02")
    assert s.r == pytest.approx(r_of(-0.02, 34))
    assert solve("slope=0.00 sd_x=1000 sd_y=2 r=0.5").slope == pytest.approx(0.001)


@pytest.mark.parametrize(
    "givens", ["n=30 r=0.00 p=0.02", "n=30 b=0.00 slope_se=0.10 t=2.50", "n=30 b=0 t=2.5"]
)
def test_a_zero_that_the_rest_rules_out_is_a_contradiction(givens):
    assert solve(givens).conflicts


def test_a_zero_that_nothing_doubts_is_taken_at_its_word():
    assert solve("r=0.00 mean_x=3 mean_y=5 sd_x=1 sd_y=2 x=9").predicted_y == 5
    constant = solve(slope=0.0, slope_se=0.0, sd_y=0.0, mean_y=3, n=10)
    assert (constant.slope, constant.slope_se, constant.intercept) == (0, 0, 3)
    assert "Trust r only if" in notes(solve("slope=0.00 sd_x=1000 sd_y=2"))


@pytest.mark.parametrize(
    ("row", "t"),
    [
        (".000 .000 .412 3.133 .003", 3.133),
        (".002 .001 .412 3.133 .003", 3.133),
        (".001 .004 .048 .333 .741", 0.333),
    ],
)
def test_a_programs_t_outranks_a_ratio_of_single_digits(row, t):
    s = solve(SPSS.format(row), n=50)
    assert (s.t, s.r) == pytest.approx((t, r_of(t, 50)))
    assert "too few digits" in notes(s)


def test_a_short_t_does_not_outrank_the_ratio():
    s = solve(SPSS.format(".0512 1.400 .005 .04 .971"), n=50)
    assert s.r == pytest.approx(r_of(0.0512 / 1.4, 50))


@pytest.mark.parametrize(("n", "r"), [(106, 0.1643), (180, -0.0671), (3043, 0.0538)])
def test_a_small_r_of_two_decimals_agrees_with_its_p(n, r):
    p = 2 * stats.t.sf(abs(r) * ((n - 2) / (1 - r * r)) ** 0.5, n - 2)
    s = solve(n=n, r=f"{r:.2f}", p=f"{p:.5f}")
    assert not s.conflicts
    assert s.r == pytest.approx(r, abs=2e-4)


@pytest.mark.parametrize(
    ("n", "slope", "error"), [(107, 0.0151, 0.0343), (31, 0.0058, 0.0123), (400, -0.0847, 0.0256)]
)
@pytest.mark.parametrize("result", ["t", "f", "p", "r"])
def test_a_slope_and_error_of_one_figure_give_way_to_their_test(n, slope, error, result):
    t = slope / error
    true = {"t": t, "f": t * t, "p": 2 * stats.t.sf(abs(t), n - 2), "r": r_of(t, n)}
    s = solve(f"n={n} slope={slope:.2f} slope_se={error:.2f} {result}={true[result]:.6f}")
    assert not s.conflicts
    assert s.t == pytest.approx(t, rel=1e-3)


@pytest.mark.parametrize("rest", ["t=1.02", "t=0.41", "p=0.300", "r=0.12"])
def test_one_figure_excuses_no_more_than_its_rounding(rest):
    assert solve(f"n=107 slope=0.02 slope_se=0.03 {rest}").conflicts  # t is 0.43 to 1


@pytest.mark.parametrize(("n", "r"), [(10_000, 0.016), (400, 0.0958), (72, 0.234), (209, -0.1354)])
@pytest.mark.parametrize("result", ["t", "f", "p"])
def test_the_r_of_five_summaries_does_not_overturn_a_given_test(n, r, result):
    def t_at(r):
        return r * ((n - 2) / (1 - r * r)) ** 0.5

    p, rounded = (2 * stats.t.sf(abs(t_at(each)), n - 2) for each in (r, round(r, 2)))
    assert (p < 0.05) != (rounded < 0.05)
    true = {"t": t_at(r), "f": t_at(r) ** 2, "p": p}
    s = solve(f"n={n} mx=5 my=2 sd_x=7 sd_y=5 r={r:.2f} {result}={true[result]:.4f}", tail="both")
    assert (s.r, s.p, s.summary.r) == pytest.approx((r, p, r), rel=2e-3)


def test_an_r_of_one_figure_takes_its_digits_from_the_slope():
    five = "n=10000 mx=5 my=2 sd_x=7 sd_y=5 r=0.02"
    assert solve(f"{five} slope=0.011").r == pytest.approx(0.011 * 7 / 5)
    assert solve(f"{five} slope=0.014").r == 0.02


@pytest.mark.parametrize(("typed", "sign"), [("1.00", 1), ("-1.00", -1)])
@pytest.mark.parametrize("more", ["", "sd_x=2 mean_x=3 mean_y=4"])
def test_an_r_that_is_rounded_to_one_gives_way_to_the_scatter(typed, sign, more):
    s = solve(f"n=30 r={typed} sd_y=10 residual_sd=0.5 {more}")
    assert s.residual_sd == 0.5
    assert s.r == pytest.approx(sign * (1 - 0.5**2 * 28 / (10**2 * 29)) ** 0.5)


def test_a_rounded_perfect_fit_fixes_neither_n_nor_an_interval():
    assert solve("r=1.00 t=80").n is None
    s = solve("r=1.00 n=10 residual_sd=0.3 b=4")
    assert (s.residual_sd, s.slope_ci) == (0.3, None)
    assert "r is rounded to 1" in notes(s)
    assert solve("n=30 r=0.4 residual_sd=0.00 b=0.01").sd_y is None


def test_a_programs_r_squared_of_100_percent_gives_way_to_its_t():
    output = "Predictor Coef SE Coef T\nConstant 0.012 0.010 1.20\nConc 2.0030 0.0040 500.75\n"
    s = solve(output + "S = 0.0150 R-Sq = 100.0%", n=10)
    assert 1 - s.r == pytest.approx(1 - r_of(500.75, 10))


@pytest.mark.parametrize("givens", ["n=30 r=1.00 t=5", "n=30 r=-1.00 t=80"])
def test_a_perfect_fit_that_the_rest_rules_out_is_a_contradiction(givens):
    [conflict] = solve(givens).conflicts
    assert "one-sided" not in conflict.message
