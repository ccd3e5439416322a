"""A p among the givens is that of the question's test. Expected values are SciPy's."""

import pytest
from scipy import stats

from sdline import SdlineError, check, solve


def p_of(r, n, tail):
    t = r * ((n - 2) / (1 - r * r)) ** 0.5
    return stats.t.sf(t if tail == "greater" else -t, n - 2)


def assumed(solution):
    return " ".join(each.lead for each in solution.findings if each.kind == "assumed")


@pytest.mark.parametrize("tail", ["greater", "less"])
@pytest.mark.parametrize(("r", "n"), [(0.376, 25), (-0.376, 25), (0.052, 40), (-0.811, 6)])
def test_any_two_of_n_r_and_a_one_sided_p_give_the_third(r, n, tail):
    p = p_of(r, n, tail)
    rounded = solve(n=n, r=r, p=f"{p:.3f}", tail=tail, course="alevel")
    assert (rounded.conflicts, assumed(rounded)) == ((), "")
    assert (rounded.p_one_sided, rounded.p) == pytest.approx((p, 2 * min(p, 1 - p)))
    backward = solve(n=n, p=p, tail=tail)
    assert (backward.r, backward.p_one_sided) == pytest.approx((r, p))
    assert "one tail" in assumed(backward)
    assert solve(r=r, p=p, tail=tail).n == n


def test_a_p_that_fits_only_two_tails_is_said_to_be_two_sided():
    s = solve("n=25 r=0.376 p=0.064 H1: ρ > 0")
    assert s.p_one_sided == pytest.approx(p_of(0.376, 25, "greater"))
    assert "two-sided" in assumed(s)


def test_the_note_on_rounding_quotes_the_p_that_was_typed():
    text = " ".join(solve(n=25, r=0.376, p="0.03", tail="greater").to_text().split())
    assert f"one-sided p = {p_of(0.376, 25, 'greater'):.6f} (typed as 0.03)" in text


@pytest.mark.parametrize(
    ("r", "p", "why"),
    [(0.376, 0.01, "two-sided p would be 0.06397, not 0.02"), (-0.376, 0.032, "lean the way")],
)
def test_a_p_that_fits_neither_way_is_a_contradiction(r, p, why):
    [conflict] = solve(n=25, r=r, p=p, tail="greater").conflicts
    assert f"one-sided p = {p}" in conflict.message
    assert why in conflict.message


def test_with_no_side_p_is_two_sided():
    for tail in (None, "both"):
        assert solve(n=25, r=0.376, p=0.032, tail=tail).conflicts
        assert solve(r=0.376, p=0.064, tail=tail).n == 25


def test_a_programs_p_and_that_beside_another_slope_stay_two_sided():
    output = "Predictor Coef SE Coef T P\nConstant 7.50 2.10 3.57 0.003\nHours 1.50 0.40 3.75 0.002"
    assert solve(output, tail="greater").p == 0.002
    s = solve("n=25 slope=3 p=0.064 H1: β > 2")
    assert s.t == pytest.approx(stats.t.isf(0.032, 23))
    assert "slope of 0" in assumed(s)


@pytest.mark.parametrize("tail", [None, "greater"])
def test_a_rank_correlations_p_is_not_taken_for_pearsons(tail):
    s = solve(n=10, spearman=0.6, p=0.037, tail=tail)
    assert (s.r, s.t) == (None, None)
    assert "left_out" in [each.kind for each in s.findings]


def test_a_one_sided_bound_is_not_sent_to_check():
    assert check("n=25 r=0.376 p<0.05").conflicts
    with pytest.raises(SdlineError, match="leave it out for the test to find"):
        solve("n=25 r=0.376 p<0.05", tail="greater")


@pytest.mark.parametrize(
    ("n", "r", "tail", "alpha"),
    [
        (20, 0.4448, "both", 0.05),
        (20, -0.4448, "both", 0.05),
        (72, 0.234, "both", 0.05),
        (5, 0.8759, "both", 0.05),
        (14, -0.4552, "less", 0.05),
        (25, 0.4645, "greater", 0.01),
    ],
)
def test_rounding_r_does_not_overturn_the_conclusion_of_a_given_p(n, r, tail, alpha):
    def p_at(r):
        return 2 * p_of(abs(r), n, "greater") if tail == "both" else p_of(r, n, tail)

    is_rejected = p_at(r) < alpha
    assert is_rejected != (p_at(round(r, 2)) < alpha)
    answer = "reject" if is_rejected else "do not reject"
    s = solve(n=n, r=f"{r:.2f}", p=f"{p_at(r):.4f}", tail=tail, alpha=alpha, answer=answer)
    assert s.marks[0].correct
    assert s.r == pytest.approx(r, abs=0.001)


def test_a_p_that_is_called_two_tailed_is_halved():
    s = solve("n = 20, b = 2, p = .08 (two-tailed)", tail="greater")
    assert (s.t, s.p_one_sided) == pytest.approx((stats.t.isf(0.04, 18), 0.04))


@pytest.mark.parametrize("given", ["t=1.82", "F=3.3"])
def test_a_statistic_beside_another_slope_is_said_to_test_zero(given):
    assert "tests a slope of 0" in assumed(solve(f"b=1.31 {given} n=16 H1: β > 1"))


def test_t_and_p_may_both_be_rounded():
    t = -2.306
    s = solve(n=26, t=f"{t:.2f}", p=f"{stats.t.sf(t, 24):.2f}", tail="greater")
    assert not s.conflicts


@pytest.mark.parametrize("more", ["t=0.02", "p=0.98", "p=0.49 H1: ρ > 0"])
def test_an_r_that_is_rounded_to_zero_fixes_no_residual_sd(more):
    s = solve(f"n=98 r=0.00 {more}")
    assert (s.conflicts, s.residual_sd) == ((), None)
