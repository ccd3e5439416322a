"""A typed value is used or owned up to, no answer is dropped, and advice keeps its word."""

import json
import re

import numpy as np
import pytest

from sdline import SdlineError, check, solve
from sdline.web.answering import answer as page_answer
from tests.solver.test_completeness import subset
from tests.solver.truth import drawn

FIVE = ["mean_x", "sd_x", "mean_y", "sd_y", "r"]
TWO_SAMPLES = "n=20 mean_x=50.2 sd_x=8.1 mean_y=54.0 sd_y=9.3"


def notes(solution):
    return " ".join(finding.message for finding in solution.findings)


@pytest.mark.parametrize(
    "givens",
    [
        "slope=0.32 sd_x=5 sd_y=2 r=0.7",
        "slope=0.32 sd_x=0.5 sd_y=0.2 r=0.7",
        "slope=1.1 sd_x=1.0 sd_y=1.2 r=0.80",
        "slope=2 sd_x=1 sd_y=3 r=0.5",
        "cov=6 sd_x=3 sd_y=4 r=0.6",
        "sd_x=3 var_x=10",
        "n=10 sum_x=123 mean_x=12",
        "mean_x=3 mean_y=8 slope=2 intercept=1",
        "line=y=2x+1 x=3 predicted_y=8",
        "mean_x=9 mean_y=9 sd_x=5 sd_y=2 r=0.2 slope=0.098",
        "r=0.0 sd_x=5 sd_y=2 slope=0.3",
    ],
)
def test_a_wide_gap_is_a_contradiction_and_is_not_called_rounding(givens):
    [conflict] = solve(givens.split()).conflicts
    assert "explain" not in conflict.message


def test_check_reads_whole_numbers_as_rounded_and_solve_points_to_it():
    assert not check("slope=0.32 sd_x=5 sd_y=2 r=0.7").conflicts
    assert "sdline check" not in solve("slope=0.32 sd_x=5 sd_y=2 r=0.7").conflicts[0].message
    assert "sdline check" in solve("n=7 sum_x=174 mean_x=24.8").conflicts[0].message
    assert not solve("n=7 sum_x=1.74e2 mean_x=24.8").conflicts


def test_a_rounded_number_gives_way_before_a_whole_one():
    solution = solve("slope=0.33 sd_x=3 sd_y=2 r=0.5")
    assert (solution.sd_x, solution.sd_y, solution.slope) == (3, 2, pytest.approx(1 / 3))
    assert "slope = 0.33333 (typed as 0.33)" in notes(solution)


@pytest.mark.parametrize("digits", [2, 3, 5])
def test_every_typed_value_is_used_or_named(digits):
    rng = np.random.default_rng(digits)
    replaced = 0
    for _ in range(30):
        truth = drawn(rng)
        names = [*FIVE, "x", *subset(rng, sorted(truth))]
        typed = {name: f"{truth[name]:.{digits - 1}e}" for name in names} | {"n": truth["n"]}
        solution = solve(typed)
        for name, text in () if solution.conflicts else typed.items():
            if solution.values[name] != pytest.approx(float(text), rel=1e-8, abs=0):
                replaced += 1
                symbol = re.escape(solution.said(name))
                assert re.search(
                    rf"(?<!\w){symbol} (is given as|= \S+ \(typed as)", notes(solution)
                )
    assert replaced > 30


def test_a_mean_of_0_is_among_the_answers_however_the_rounding_falls():
    rng = np.random.default_rng(0)
    for _ in range(40):
        n, sd_x, sd_y = rng.integers(5, 60), rng.integers(1, 5), rng.integers(6, 20)
        r = rng.choice([-0.8, -0.3, 0.3, 0.8])
        sd_change = (sd_x**2 + sd_y**2 - 2 * r * sd_x * sd_y) ** 0.5
        solution = solve(
            n=n,
            sd_x=sd_x,
            r2=f"{r * r:.2f}",
            sd_change=f"{sd_change:.2f}",
            sum_yy=(n - 1) * sd_y**2,
        )
        answers = [{**solution.values, **other} for other in solution.alternatives or [{}]]
        assert any(
            answer["r"] == pytest.approx(r, abs=0.005) and abs(answer["mean_y"]) < sd_y / 20
            for answer in answers
        )


def test_two_roots_that_rounding_has_just_lost_are_one():
    # The least sd_change that these allow is 10 × √(1 − 0.7²) = 7.1414, at sd_y = 7.
    assert solve("sd_x=10 r=0.70 sd_change=7.14").sd_y == pytest.approx(7)
    assert solve("sd_x=10 r=0.70 sd_change=6.9").conflicts


@pytest.mark.parametrize("ask", [solve, check])
@pytest.mark.parametrize("beside", ["Sxx=370.6", "n=9 Σx=20 Σx²=90", "sse=12 n=9"])
def test_se_beside_sums_of_squares_is_asked_about(ask, beside):
    with pytest.raises(SdlineError, match="residual_sd or slope_se"):
        ask(f"b=2.9 Se=0.96 {beside}")


def test_se_is_otherwise_the_slopes():
    assert solve("b=3 se=1.5 n=20").t == 2
    assert solve("b=3 se=1.5 Sxx=4 s_e=3").t == 2
    assert str(solve("b=3 se=1.5 n=20 sd_x=2")).startswith("Assuming that se is the slope's")


@pytest.mark.parametrize("command", ["solve", "check"])
@pytest.mark.parametrize("test", ["t=2.5", "p=.022", "t=2.5 r=0.90"])
def test_which_t_was_assumed_comes_first(cli, command, test):
    arguments = (command, *TWO_SAMPLES.split(), *test.split())
    assert re.match(
        "Assuming that [tp] tests the slope, and is not from a paired", cli(*arguments).out
    )
    assert "paired_t" in cli(*arguments, "--json").json["findings"][0]["message"]


def test_nothing_is_assumed_of_a_t_that_is_plain():
    assert "Assuming" not in str(solve(f"{TWO_SAMPLES} paired_t=2.5")) + str(solve("t=2.5 n=20"))


@pytest.mark.parametrize(
    "givens",
    [
        *("r=0 z_x=2", "r=0 sd_x=2", "slope=0 mean_y=4", "r=0", "r=1 sd_x=2", "r=-1 z_x=1"),
        *("sd_y=0 mean_y=3", "r=0.5 z_x=0", "r2=0.25 sd_x=2", "mean_y=4 intercept=4", "r=0.4 n=3"),
    ],
)
def test_what_advice_promises_follows(givens):
    more = {"mean_x": 0, "sd_x": 2, "mean_y": 4, "sd_y": 3, "r": 0.5, "n": 12, "x": 7, "y": 5}
    promises = [([name], gains) for name, gains in solve(givens).unlocks.items()]
    for wanted in ("sd_y", "predicted_y", "sd_line_slope", "slope_x_on_y", "t"):
        if keys := re.search(r"It would with (.*?)\.", notes(solve(givens, find=wanted))):
            promises += [(re.split(", | and ", k), [wanted]) for k in keys[1].split(", or with ")]
    for names, gains in promises:
        if set(names) <= more.keys():
            after = solve(givens, **{name: more[name] for name in names})
            assert set(gains) <= set(after.values).union(*after.alternatives), names


def test_advice_knows_what_r_of_0_gives_and_what_it_does_not():
    assert "It would with mean_y=…" in notes(solve("r=0 z_x=2", find="predicted_y"))
    assert "sd_y" not in solve("r=0 z_x=2").unlocks.get("sd_x", ())
    assert "sy does not follow" in notes(solve("r=0 sd_x=2", find="sd_y"))


def test_an_r_of_minus_1_is_among_the_answers_that_are_found_numerically():
    # From 48 points on one falling line
    solution = solve(
        "n=48 var_y=0.028690 cov=-0.086117 sum_xx=692.97 paired_t=48.664 sum_xy=-183.87"
    )
    assert min(answer["r"] for answer in solution.alternatives) == pytest.approx(-1, abs=1e-3)


def test_a_value_that_rests_on_dividing_by_a_rounded_0_is_flagged():
    # mean_y is 0.02 as typed, and may be 0, when sum_xy says nothing of mean_x.
    givens = "n=10 sxy=50.0 sum_xy=50.1 y=3.02 z_y=1.5 sd_y=2.0"
    assert "Trust x̄ only if" in notes(solve(givens))
    assert "Trust" not in notes(solve(givens.replace("y=3.02", "y=9.02")))


def test_r_of_0_gives_no_mean_of_x_through_an_r_squared_that_rounding_left():
    solution = solve("n=20 bxy=0 y=-1.8621 residual=-0.35972 residual_sd=0.26728 syy=1.2859")
    assert (solution.r, solution.r_squared, solution.mean_x) == (0, 0, None)


def test_a_mean_of_0_is_among_the_answers_that_are_found_numerically():
    # From points with mean_y = 0, sd_x = 17.534 and sd_y = 19.389. The SDs also fit swapped.
    solution = solve("n=50 sum_yy=1.8422e4 sd_change=29.941 cov=-106.53 r2=0.098186")
    assert any(
        (answer["mean_y"], answer["sd_y"]) == pytest.approx((0, 19.389), abs=0.01)
        for answer in solution.alternatives
    )


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("slope=0.32 sd_x=5 sd_y=2 r=0.7", "cannot all be right"),
        ("slope=0.53 sd_x=4 sd_y=2.5 r=0.85*", "(typed as 0.53)"),
        ("n=70 Sxx=370.628 se=0.961", "residual_sd or slope_se"),
        (f"{TWO_SAMPLES} t=2.5", "Assuming that t tests the slope"),
        ("r(58) = .31, b = 2.1, 95% CI [0.4, 3.8]", "t = 2.483"),
        ("'mass = -12 + 2.5 length' x=10", "predicted mass"),
    ],
)
def test_the_page_says_the_same(more, said):
    assert said in str(page_answer("solve", json.dumps({"fields": {"more": more}}).encode()))


@pytest.mark.parametrize(
    ("givens", "name"),
    [
        ({"r": "0.00001", "r_squared": "0.000000000104"}, "r_squared"),
        ({"r": "1.0e-7", "r_squared": "1.05e-14"}, "r_squared"),
        ({"r": "0.50", "z_x": "1.0e-10", "predicted_z_y": "0.52e-10"}, "z_x"),
    ],
)
def test_a_tiny_value_is_not_replaced_in_silence(givens, name):
    solution = solve(givens)
    assert not solution.conflicts
    assert any(
        solution.said(name) in finding.message
        for finding in solution.findings
        if finding.kind != "incomplete"
    )


def test_tiny_values_can_contradict():
    assert solve(r="1.0e-7", r_squared="9.0e-12").conflicts[0].givens == ("r", "r_squared")


def test_a_percentage_with_units_keeps_its_number_as_in_a_file():
    givens = {
        "mean_x": "30.0",
        "sd_x": "4.0",
        "mean_y": "72%",
        "sd_y": "10%",
        "r": "50%",
        "x": "34",
    }
    solution = solve(givens, answer={"predicted_y": "77%"})
    assert (solution.predicted_y, solution.marks[0].correct) == (77, True)
    assert "percent" not in [finding.kind for finding in solution.findings]
    assert check(givens).ranges["mean_y"] == pytest.approx((71.5, 72.5))
    assert check(givens).ranges["r"] == pytest.approx((0.495, 0.505))


@pytest.mark.parametrize("question", [solve, check])
def test_a_percentage_beside_a_plain_number_gets_a_note(question):
    [note] = [f for f in question(mean_y="72%", sd_y="0.1").findings if f.kind == "percent"]
    assert "taken as 72" in note.message
    assert re.search("Check that (sd_y|sy) is", note.message)


@pytest.mark.parametrize(
    "text",
    ["n=20 sd_y=3 r=0.6 se=2.485", "n=20 var_y=9 r2=0.35 se=2.485", "n=20 r=0.6 se=2.485"],
)
def test_a_bare_se_opens_with_its_assumption(text):
    assert solve(text.split()).to_text().startswith("Assuming that se is the slope's")


@pytest.mark.parametrize(
    "text",
    [
        "slope=0.26 sd_x=5 sd_y=2 r=0.7",
        "r=0.1 slope=0.14 sd_x=1 sd_y=1",
        "mean_x=100 mean_y=51 line=y=0.5x+5",
        "mean_x=2000 mean_y=650 slope=0.3 intercept=10",
        "n=30 r=0.3 t=1.9",
    ],
)
def test_an_r_or_slope_of_one_decimal_is_not_overruled_by_its_own_results(text):
    [conflict] = solve(text.split()).conflicts
    assert "is rounded, type more digits" in conflict.message


@pytest.mark.parametrize(
    "text",
    [
        "mean_x=30.57 sd_x=10.29 mean_y=46.25 sd_y=7.61 r=0.04 slope=0.03 intercept=45.29",
        "sd_x=12 sd_y=4 r=0.4 slope=0.1",
        "r=0.6 r2=0.39 slope=1.0",
        "sxx=100 syy=100 sxy=34 r=0.3",
        "z_x=1 percentile_x=84 r=0.4",
        "mean_x=500 sd_x=100 x=600 percentile_x=84",
    ],
)
def test_a_rounded_result_is_recomputed_with_a_note(text):
    solution = solve(text.split())
    assert not solution.conflicts
    assert {"rounding", "recomputed"} & {finding.kind for finding in solution.findings}


def test_a_typed_n_is_not_blamed_for_being_a_fraction():
    [conflict] = solve(n=10, sum_y=123, mean_y=12).conflicts
    assert "ȳ would be 12.3, not 12" in conflict.message


def test_the_noise_of_floats_is_no_contradiction():
    noise = {"z_x": 4.632358954849204e-16, "predicted_z_y": 3.4527616959731936e-16}
    assert not solve(noise, r=0.6776292688969043).conflicts


def test_the_divisor_is_tried_however_the_interface_spells_it():
    givens = "n=5 sxx=10 var_x=2"
    assert solve(givens).ddof == 0
    shown = str(page_answer("solve", json.dumps({"fields": {"more": givens}}).encode()))
    assert "Assuming that the SDs divide by n" in shown
