"""Marking accepts what a fair teacher would, and no more.

The learners are simulated in plain floats, apart from the solver. Run this file for the two rates.
"""

import random
from collections import defaultdict
from math import exp, sqrt
from statistics import NormalDist

import pytest
from scipy import stats

from sdline import SdlineError, solve

CDF, QUANTILE = NormalDist().cdf, NormalDist().inv_cdf
TORTOISES = {"mean_x": 30, "sd_x": 4, "mean_y": 9, "sd_y": 2.5, "r": 0.85}
SUMS = {"n": 5, "sum_x": 15, "sum_y": 20, "sum_xx": 55, "sum_yy": 86, "sum_xy": 66}


def nearest(z, step):
    return round(z / step + 1e-9) * step


def figures(value, count=3):
    return float(f"{value * (1 + 1e-12):.{count}g}")


def attempts(seed):
    """(kind, whether it is fair, givens, answer) for one made-up problem."""
    rng = random.Random(seed)
    mx, my, n = rng.randint(30, 170), rng.randint(30, 170), rng.randint(5, 12)
    sx, sy = rng.randint(25, 150) / 10, rng.randint(25, 150) / 10
    r = rng.choice([-1, 1, 1]) * rng.randint(30, 88) / 100
    five = {"mean_x": mx, "sd_x": sx, "mean_y": my, "sd_y": sy, "r": r}
    x, rank = (
        round(mx + rng.choice([-1, 1]) * rng.uniform(0.7, 2) * sx),
        rng.choice([5, 20, 75, 90]),
    )
    b, z, rms = r * sy / sx, (x - mx) / sx, sy * sqrt(1 - r * r)
    a, y, b2, b3 = my - b * mx, my + r * z * sy, nearest(b, 0.01), figures(b)
    limit = round(y + rng.choice([-1, 1]) * rng.uniform(0.4, 1.6) * rms)
    u, a3 = (limit - y) / rms, figures(my - b3 * mx)
    share, at, ranked = 1 - CDF(u), five | {"x": x}, {"r": r, "percentile_x": rank}
    strip, sums = at | {"y_above": limit}, {"n": n, "sxx": rng.randint(40, 900)}
    true_rank = 100 * CDF(r * QUANTILE(rank / 100))
    table = {s: 100 * CDF(nearest(r * nearest(QUANTILE(rank / 100), s), s)) for s in (0.01, 0.05)}
    rough_u = (limit - nearest(y, 0.01)) / (nearest(sqrt(1 - r * r), 0.01) * sy)
    p, s, w = "predicted_percentile_y=", "share_in_strip=", "predicted_y="
    fair = {
        "rounded": (at, f"{w}{y:.1f}"),
        "percent without its sign": (strip, f"{s}{100 * share:.0f}"),
        "percent": (strip, f"{s}{100 * share:.0f}%"),
        "share": (strip, f"{s}{share:.2f}"),
        "percentile as a share": (ranked, f"{p}{true_rank / 100:.2f}"),
        "r squared in percent": (five, f"r_squared={100 * r * r:.1f}"),
        "percentile, z to 0.01": (ranked, f"{p}{table[0.01]:.2f}"),
        "percentile, z to 0.05": (ranked, f"{p}{table[0.05]:.0f}"),
        "share, z to 0.01": (strip, f"{s}{1 - CDF(nearest(u, 0.01)):.4f}"),
        "share, z to 0.05": (strip, f"{s}{100 - 100 * CDF(nearest(u, 0.05)):.1f}%"),
        "share, all rounded": (strip, f"{s}{1 - CDF(nearest(rough_u, 0.01)):.4f}"),
        "intercept, slope to 2 places": (five, f"intercept={my - b2 * mx:.2f}"),
        "prediction, line to 3 figures": (at, f"{w}{a3 + b3 * x:.2f}"),
        "prediction, z to 2 places": (at, f"{w}{my + r * nearest(z, 0.01) * sy:.2f}"),
        "root to 2 places": (five, f"rms_error={nearest(sqrt(1 - r * r), 0.01) * sy:.2f}"),
        "3 figures": (five | {"mean_y": 977 * my}, f"intercept={figures(977 * my - b * mx):.0f}"),
        "fraction": (five, f"slope={round(100 * r) * round(10 * sy)}/{round(1000 * sx)}"),
        "equation": (five, f"y = {b:.2f}x {a:+.1f}"),
        "equation, carried": (five, f"y = {my - b2 * mx:.2f} {b2:+.2f}x"),
        "point and slope": (five, f"y - {my} = {b:.3f}(x - {mx})"),
        "general form": (five, f"{b:.3f}x - y {a:+.2f} = 0"),
        "named": (five, f"mass = {a:.1f} {b:+.3f} length"),
        "x on y": (five, f"x = {r * sx / sy:.3f}y {mx - r * sx / sy * my:+.2f}"),
    }
    wrong = {
        "SD line": (at, f"{w}{my + z * sy * r / abs(r):.1f}"),
        "r squared for r": (at, f"{w}{my + r * abs(r) * z * sy:.1f}"),
        "a third of an SD out": (at, f"{w}{y + sy / 3:.1f}"),
        "slope 5% out": (five, f"slope={b * 1.05:.3f}"),
        "other tail": (strip, f"{s}{100 - 100 * share:.0f}"),
        "share 4 points out": (strip, f"{s}{100 * share + 4:.0f}%"),
        "no regression": (ranked, f"{p}{rank}"),
        "percentile 4 out": (ranked, f"{p}{true_rank + 4:.0f}"),
        "r times the percentile": (ranked, f"{p}{50 + r * (rank - 50) * 0.6:.0f}"),
        "root forgotten": (five, f"rms_error={sy * (1 - r * r):.2f}"),
        "other divisor": (sums, f"sd_x={sqrt(sums['sxx'] / n):.2f}"),
        "slope ten times too big": (five, f"slope={10 * b:.2f}"),
        "equation, sign lost": (five, f"y = {b:.2f}x {my + b * mx:+.1f}"),
        "equation, exchanged": (five, f"y = {a:.1f}x {b:+.2f}"),
        "equation, SD line": (five, f"y - {my} = {b / abs(r):.2f}(x - {mx})"),
        "equation, means exchanged": (five, f"y - {mx + 200} = {b:.2f}(x - {my})"),
    }
    for is_fair, kinds in ((True, fair), (False, wrong)):
        for kind, (givens, answer) in kinds.items():
            yield kind, is_fair, givens, answer


def accepted(seeds):
    found = {True: defaultdict(list), False: defaultdict(list)}
    for seed in seeds:
        for kind, is_fair, givens, answer in attempts(seed):
            try:
                marks = solve(givens, answer=answer).marks
            except SdlineError:
                marks = ()
            found[is_fair][kind].append(bool(marks) and all(mark.correct for mark in marks))
    return found


def test_fair_answers_pass_and_wrong_ones_fail():
    found = accepted(range(6))
    assert [kind for kind, each in found[True].items() if not all(each)] == []
    assert [kind for kind, each in found[False].items() if any(each)] == []


@pytest.mark.parametrize(
    ("givens", "answer", "slip", "allowed"),
    [
        # Φ(0.6 × 1.2816) is 77.9%, and Φ(0.8) is 78.8%.
        ({"r": 0.6, "percentile_x": 90}, "predicted_percentile_y=79", None, "table"),
        (TORTOISES | {"y_above": 14}, "share_overall=2.5%", None, "table"),
        (TORTOISES | {"y_above": 14}, "share_overall=2", None, None),
        (TORTOISES | {"y_above": 14}, "share_overall=98", "wrong_tail", None),
        (TORTOISES, "intercept=-6.90", None, "rounding"),
        (TORTOISES, "intercept=-6.0", "rounded_early", None),
        ({"slope": 0.667, "sd_x": 1, "sd_y": 1}, "r=2/3", None, None),
        # Sxx is 10, Syy 6 and Sxy 6.
        (SUMS, "sd_x=1.41", "other_divisor", None),
        (SUMS | {"ddof": 0}, "sd_x=1.58", "other_divisor", None),
        (SUMS, "cov=1.2", "other_divisor", None),
        (SUMS, "r=0.620", "other_divisor", None),
        (SUMS, "residual_sd=0.775", "other_divisor", None),
    ],
)
def test_a_mark_says_why(givens, answer, slip, allowed):
    [mark] = solve(givens, answer=answer).marks
    assert (mark.correct, mark.slip, mark.allowed) == (slip is None, slip, allowed)


@pytest.mark.parametrize(
    ("answer", "more", "slips"),
    [
        ("y = 0.53x - 6.9", {}, {"slope": None, "intercept": None}),
        ("17x - 32y = 222", {}, {"slope": None, "intercept": None}),
        ("0.53x - 6.9 = y", {}, {"slope": None, "intercept": None}),
        ("ŷ = 17/32 x − 111/16", {}, {"slope": None, "intercept": None}),
        (
            "0.53 len - 6.9 = wt",
            {"name_x": "len", "name_y": "wt"},
            {"slope": None, "intercept": None},
        ),
        ("x = 1.882y + 13.06", {"find": "slope"}, {"slope": None, "intercept": None}),
        ("y = 0.53x + 6.9", {}, {"slope": None, "intercept": "sign_lost"}),
        (
            "x = 1.88y + 13.1",
            {},
            dict.fromkeys(["slope_x_on_y", "intercept_x_on_y"], "line_inverted"),
        ),
    ],
)
def test_each_coefficient_of_an_equation_is_marked(answer, more, slips):
    marks = solve(TORTOISES, answer=answer, **more).marks
    assert {mark.name: mark.slip for mark in marks} == slips
    assert [mark.correct for mark in marks] == [slip is None for slip in slips.values()]


@pytest.mark.parametrize(
    ("givens", "answer", "name", "correct"),
    [
        *(
            ("y=20+4.12x, x=10", answer, "predicted_y", True)
            for answer in ("61.2", "£61.20", "£ 61.20", "61.2kg", "61.2 m", "61.20 pounds")
        ),
        ("y=20+4.12x, x=10", "-£61.20", "predicted_y", False),
        ("y=20+4.12x, x=1000", "£4,140", "predicted_y", True),
        ("y=20+4.12x, y=61.2", "10 cm", "x", True),
        ("r=0.6 percentile_x=90", "78th", "predicted_percentile_y", True),
        ("slope=0.32 sd_x=5 sd_y=2", "0.8", "r", True),
    ],
)
def test_a_bare_number_is_for_what_leads_the_answer(givens, answer, name, correct):
    [mark] = solve(givens, answer=answer).marks
    assert (mark.name, mark.correct) == (name, correct)


POINTS = {"xs": [48, 33, 40, 9, 16, 17, 65, 24], "ys": [13, 14, 24, 6, 15, 4, 20, 9]}
RS, PEARSON = stats.spearmanr(*POINTS.values())[0], stats.pearsonr(*POINTS.values())[0]


@pytest.mark.parametrize(
    ("givens", "answer", "slips"),
    [
        (SUMS, "y = 0.6 + 2.2x", ["swapped"] * 2),
        (SUMS, "a=0.6, b=2.2", ["swapped"] * 2),
        ("slope=2.04 mean_x=0 mean_y=2", "slope=2.0", [None]),
        (POINTS, f"rs={RS:.3f}", [None]),
        (POINTS, f"rs={PEARSON:.3f}", ["not_ranked"]),
        (POINTS, f"rs={1 - RS:.3f}", ["one_minus_forgotten"]),
        ("n=8 sum_d2=50", f"rs={6 * 50 / (8 * 63):.3f}", ["one_minus_forgotten"]),
        (["log y = 1.8 + 0.05x", "x=4"], f"y={exp(2):.2f}", ["wrong_base"]),
        (["log y = 1.8 + 0.05x", "x=4"], f"{exp(2):.2f}", ["wrong_base"]),
        (["log y = 1.8 + 0.05x", "x=4"], "2", [None]),
        (["ln y = 1.8 + 0.05x", "x=4"], "y=100", ["wrong_base"]),
        (["log y = 1.8 + 0.05x"], f"a={exp(1.8):.2f}, b={exp(0.05):.3f}", ["wrong_base"] * 2),
        (["log y = 1.8 + 0.05x", "y=ab^x"], "a=1.12, b=63.1", ["swapped"] * 2),
    ],
)
def test_slips_with_lines_ranks_and_logs_are_named(givens, answer, slips):
    marks = solve(givens, answer=answer).marks
    assert [(mark.correct, mark.slip) for mark in marks] == [(not slip, slip) for slip in slips]


@pytest.mark.parametrize("givens", [SUMS, TORTOISES, TORTOISES | {"x": 34, "y": 12}])
def test_a_bare_number_that_may_be_for_several_results_is_refused(givens):
    with pytest.raises(SdlineError, match="its name"):
        solve(givens, answer="0.875")


@pytest.mark.parametrize(
    ("givens", "right_for_another"),
    [
        (["y=2+3x", "x=4", "change_x=5"], 3 * 5),
        (TORTOISES | {"z_x": 2}, 0.85 * 2),
        (TORTOISES | {"percentile_x": 90}, round(9 + 2.5 * 0.85 * QUANTILE(0.9), 1)),
    ],
)
def test_a_bare_number_for_a_later_result_is_not_called_wrong(givens, right_for_another):
    with pytest.raises(SdlineError, match="its name"):
        solve(givens, answer=str(right_for_another))


@pytest.mark.parametrize(
    "answer", [["99", "11.125"], "r=0.5, r=0.85", ["reject", "do not reject"], ["b=9", "y=1+2x"]]
)
def test_of_two_different_answers_neither_is_passed_over(answer):
    with pytest.raises(SdlineError, match="answered twice"):
        solve(TORTOISES, n=20, x=34, answer=answer)


def test_an_answer_may_be_repeated_with_fewer_digits():
    slope = 0.85 * 2.5 / 4
    marks = solve(TORTOISES, answer=[f"b={slope}", f"y = -6.94 + {slope:.3f}x"]).marks
    assert [mark.correct for mark in marks] == [True, True]


@pytest.mark.parametrize(
    ("answer", "verdicts"),
    [
        (["log y=9.9", "y=32"], [False, True]),
        (["y=99", "log y=1.505"], [False, True]),
        (["log y = 0.4 + 0.301x", "a=1, b=2"], [True, False, True, True]),
    ],
)
def test_answers_in_logs_and_without_are_both_marked(answer, verdicts):
    marks = solve("y=ab^x", xs=[1, 2, 3, 4], ys=[2, 4, 8, 16], x=5, answer=answer).marks
    assert [mark.correct for mark in marks] == verdicts


if __name__ == "__main__":
    import sys

    for is_fair, kinds in accepted(range(*map(int, sys.argv[1:]))).items():
        every = [each for kind in kinds.values() for each in kind]
        print(f"{'fair' if is_fair else 'wrong'}: {sum(every)} of {len(every)} accepted")
        print({k: sum(each) for k, each in kinds.items() if sum(each) != is_fair * len(each)})
