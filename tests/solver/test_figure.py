"""A question's figure shows what the question is about."""

import numpy as np
import pytest

import sdline

FIVE = {"mean_x": 30, "sd_x": 4, "mean_y": 9, "sd_y": 2.5, "r": 0.6}


def marks(result, **options):
    return {mark.id: mark for mark in result.figure(**options).panels[0].marks}


def coefficients(line):
    return np.polyfit(line.x, line.y, 1)


def area(x, y):
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def test_two_equations_alone_are_drawn_in_their_own_units():
    drawn = marks(sdline.solve(["8x - 10y + 66 = 0", "40x - 18y = 214"]))
    assert coefficients(drawn["y-on-x"]) == pytest.approx([0.8, 6.6])
    assert coefficients(drawn["x-on-y"]) == pytest.approx([40 / 18, -214 / 18])
    assert drawn["averages"].xy.tolist() == [[13, 17]]


@pytest.mark.parametrize("givens", [FIVE, {"slope": 0.375, "intercept": -2.25}])
def test_a_residual_runs_from_the_line_to_the_point(givens):
    residual = marks(sdline.solve(givens, x=34, y=20))["residual"]
    assert residual.xy == pytest.approx(np.array([[34, 10.5], [34, 20]]))


@pytest.mark.parametrize(
    ("bounds", "share"),
    [
        ({"y_above": 12.5}, 0.1587),
        ({"y_below": 12.5}, 0.8413),
        ({"y_above": 8.5, "y_below": 12.5}, 0.6827),
    ],
)
def test_the_shaded_part_of_a_strip_is_its_share(bounds, share):
    drawn = marks(sdline.solve(FIVE | bounds, x=34))
    shaded, curve = drawn["share"], drawn["normal-curve"]
    whole = area(np.array([*curve.x, 34, 34]), np.array([*curve.y, curve.y[-1], curve.y[0]]))
    assert area(shaded.x, shaded.y) / whole == pytest.approx(share, abs=0.002)


@pytest.mark.parametrize("case", [{}, {"x": 34, "y": 20}])
@pytest.mark.parametrize("course", ["ap", "alevel"])
@pytest.mark.parametrize(
    ("find", "more"),
    [
        ("line", set()),
        ("line_x_on_y", {"x-on-y"}),
        ("slope_x_on_y", {"x-on-y"}),
        ("angle", {"x-on-y"}),
        ("sd_line", {"sd-line"}),
        ("sd_line_slope", {"sd-line"}),
    ],
)
def test_a_line_that_is_asked_for_is_drawn_whatever_the_course(find, more, course, case):
    solution = sdline.solve(FIVE | case, find=find, course=course)
    for options in ({}, {"lines": None}):
        drawn = marks(solution, **options).keys() & {"y-on-x", "x-on-y", "sd-line"}
        assert drawn == {"y-on-x", *more}


def test_the_sd_line_of_two_equations():
    drawn = marks(sdline.solve(["8x - 10y + 66 = 0", "40x - 18y = 214"], find="sd_line"))
    assert coefficients(drawn["sd-line"]) == pytest.approx([4 / 3, 17 - 13 * 4 / 3])


def test_a_proposed_line_is_drawn():
    solution = sdline.solve(xs=[2, 4, 5, 7], ys=[11, 14, 13, 19], compare_line="y=7+1.5x")
    assert coefficients(marks(solution)["proposed"]) == pytest.approx([1.5, 7])


def test_any_chosen_lines_or_none(cli, tmp_path):
    fit, lines = sdline.fit([1, 2, 4], [2, 1, 5]), {"y-on-x", "x-on-y", "sd-line"}
    assert marks(fit, lines="x-on-y,sd").keys() & lines == {"x-on-y", "sd-line"}
    assert marks(fit, kind="scatter").keys() == {"points"}
    plot = tmp_path / "a.svg"
    assert cli("solve", "xs=1,2,4", "ys=2,1,5", "--plot", plot, "--lines", "sd").status == 0
    assert {line for line in lines if line in plot.read_text()} == {"sd-line"}
    assert "y_on_x" in cli("solve", "xs=1,2,4", "ys=2,1,5", "--plot", plot, "--lines", "y").err
