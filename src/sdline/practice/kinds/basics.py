"""First problems: read a scatterplot, write and interpret a line, and fit a few points by hand."""

import statistics
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from random import Random

from sdline.core import formulas
from sdline.practice import problems as ask
from sdline.practice.problems import Choice, Discussion, Givens, Problem
from sdline.practice.scenes import (
    Measure,
    Scene,
    as_printed,
    is_short,
    pick,
    shown,
    singular,
    some_z,
    typed,
)
from sdline.relations.working import Labels
from sdline.solver import meaning
from sdline.views import numbers

_PLOTTED = 30
_CLEAR_R = Fraction(1, 2)  # in a weaker cloud, the direction is hard to see
_FARTHEST_Z = 2.5


def _z_scores(r: float, n: int, rng: Random) -> tuple[list[float], list[float]]:
    """Points from an oval cloud whose own means, SDs and r are close to 0, 1 and `r`.

    Python's generator, unlike NumPy's, promises that a seed keeps its numbers.
    """
    scatter = formulas.rms_ratio(r)
    while True:
        z_x = [rng.gauss() for _ in range(n)]
        z_y = [r * z + rng.gauss(0, scatter) for z in z_x]
        if abs(statistics.correlation(z_x, z_y) - r) < 0.03:
            z_x, z_y = _standardized(z_x), _standardized(z_y)
            if max(map(abs, z_x + z_y)) < _FARTHEST_Z:
                return z_x, z_y


def _standardized(values: list[float]) -> list[float]:
    mean = statistics.fmean(values)
    sd = formulas.sd(sum((value - mean) ** 2 for value in values), len(values), 1)
    return [formulas.z_score(value, mean, sd) for value in values]


def _measured(mean: Fraction, sd: Fraction, z_scores: list[float], per_sd: int) -> list[Fraction]:
    """Rounded to a power of ten that leaves at least `per_sd` values to an SD."""
    step = Fraction(10) ** numbers.exponent(float(sd / per_sd))
    middle, spread = float(mean / step), float(sd / step)
    return [step * round(middle + spread * z) for z in z_scores]


def scatterplot(scene: Scene, rng: Random) -> Problem:
    scene = replace(scene, r=scene.sign * max(_CLEAR_R, round(abs(scene.r), 1)))
    setting, r = scene.setting, scene.r
    z_x, z_y = _z_scores(float(r), _PLOTTED, rng)
    xs = _measured(scene.mean_x, scene.sd_x, z_x, 8)
    ys = _measured(scene.mean_y, scene.sd_y, z_y, 8)
    way = f"The cloud {'rises' if r > 0 else 'falls'} to the right"
    trend = f"Where the {setting.x.name} is higher, the {setting.y.name} tends to be"
    directions = {
        f"{trend} higher.": "" if r > 0 else f"{way}.",
        f"{trend} lower.": "" if r < 0 else f"{way}.",
        "There is no association.": f"{way}.",
    }
    if abs(r) > Fraction(3, 5):
        other = scene.sign * (abs(r) - Fraction(3, 5))
        unlike = "A correlation so near 0 would show almost no trend."
    else:
        other = scene.sign * Fraction("0.99")
        unlike = "With such a correlation, the points would lie almost on a line."
    signs = dict.fromkeys((-r, -other), f"{way}, and r has the sign of that trend.")
    sizes = {r: "", other: unlike} | signs
    axis = rng.choice("xy")
    measure, sd = getattr(setting, axis), getattr(scene, f"sd_{axis}")
    small = "Far fewer than two thirds of the points lie that close to the mean."
    large = "That is as wide as the whole range, or wider, and the range is about four SDs."
    factors = rng.choice(("1/10 1/4 1", "1/4 1 4", "1 4 8"))
    spreads = {
        measure.amount(sd if times == 1 else as_printed(sd * times, 2)): (
            "" if times == 1 else small if times < 1 else large
        )
        for times in map(Fraction, factors.split())
    }
    return Problem(
        scene,
        f"The scatterplot shows {_PLOTTED} {setting.many}.",
        (
            Choice(
                "Which describes the association?",
                ask.shuffled(directions, rng),
                "Follow the cloud from left to right.",
            ),
            Choice(
                "Which is closest to the correlation r?",
                ask.shuffled({shown(value): slip for value, slip in sizes.items()}, rng),
                "The direction gives the sign of r, and the closeness to a line gives its size.",
            ),
            Choice(
                f"Which is closest to the SD of the {measure.name}?",
                spreads,
                "Nearly all the points lie within two SDs of the mean.",
            ),
        ),
        points=tuple(zip(xs, ys, strict=True)),
    )


def equation(scene: Scene, rng: Random) -> Problem:
    givens = scene.givens()
    return ask.summarized(
        scene,
        ask.find_line(scene, givens),
        ask.predict_y(scene, scene.x_at(some_z(rng)), givens),
    )


def _slope_in_words(slope: Fraction, x: Measure, y: Measure) -> str:
    unit_y = singular(y.unit) if abs(slope) == 1 else y.unit
    labels = Labels(name_x=x.name, name_y=y.name, unit_x=singular(x.unit), unit_y=unit_y)
    return meaning.of_slope(float(slope), labels)


def interpret_slope(scene: Scene, rng: Random) -> Problem:
    setting, slope = scene.setting, scene.slope
    x, y = setting.x, setting.y
    low, high = scene.x_at(Fraction(-2)), scene.x_at(Fraction(2))
    right = _slope_in_words(slope, x, y)
    labels = Labels(name_x=x.name, name_y=y.name, unit_x=x.unit, unit_y=y.unit)
    outside, at_zero = (
        meaning.of_intercept(float(scene.intercept), labels, reached=reached)
        for reached in (False, True)
    )
    return Problem(
        scene,
        f"{ask.variables(scene)} The regression line is {ask.line_text(scene)}, from "
        f"{setting.many} whose {x.name} runs from {shown(low)} to {x.amount(high)}.",
        (
            Discussion(
                "Interpret the slope in context.",
                f"{right} This describes {setting.many} on average, and does not show that one "
                "thing causes the other.",
                {
                    right: "",
                    _slope_in_words(-slope, x, y): "The sign of the slope gives the direction.",
                    _slope_in_words(slope, y, x): "This swaps x and y: the slope is y per x.",
                    f"In every case, an increase of {x.amount(Fraction(1))} in {x.name} makes the "
                    f"{y.name} {'rise' if slope > 0 else 'fall'} by {y.amount(abs(slope))}.": (
                        "The line gives an average, and shows no cause."
                    ),
                },
                "What happens to the predicted y when x goes up by 1?",
            ),
            Discussion(
                "Interpret the intercept. Does it tell you anything useful here?",
                outside,
                {
                    outside: "",
                    f"{at_zero[:-1]}, and that is as reliable as any other prediction from the "
                    "line.": f"The data start at {x.amount(low)}; below that, the line may fail.",
                    f"The mean {y.name} of these {setting.many} is {y.amount(scene.intercept)}, "
                    "since the line passes through the point of averages.": (
                        "The line gives the mean of y at the mean of x, not at 0."
                    ),
                },
                "For which x does the line give the intercept, and were any cases near it?",
            ),
            ask.predict_y(
                scene, scene.x_at(pick(rng, "-1.5 -1 1 1.5")), scene.givens("slope intercept")
            ),
        ),
    )


def raw_table(scene: Scene, rng: Random) -> Problem:
    """Five points of about two digits each, whose line ends within a few digits."""
    setting, n = scene.setting, 5
    while True:
        z_x, z_y = _z_scores(float(scene.r), n, rng)
        xs = _measured(scene.mean_x, scene.sd_x, z_x, 2)
        ys = _measured(scene.mean_y, scene.sd_y, z_y, 2)
        xs, ys = map(list, zip(*sorted(zip(xs, ys, strict=True)), strict=True))
        mean_x = Fraction(sum(xs), n)
        sxy = sum((x - mean_x) * y for x, y in zip(xs, ys, strict=True))
        slope = Fraction(sxy / sum((x - mean_x) ** 2 for x in xs))
        if len(set(xs)) == n and slope * scene.sign > 0 and is_short(slope):
            break
    givens: Givens = {"xs": tuple(map(typed, xs)), "ys": tuple(map(typed, ys))}
    between = rng.choice([x for x in ((a + b) / 2 for a, b in pairwise(xs)) if x != mean_x])
    line = {"slope": slope, "intercept": Fraction(sum(ys), n) - slope * mean_x}
    return Problem(
        scene,
        f"The table shows {n} {setting.many}.",
        (
            ask.find_r(givens),
            ask.find_line(scene, givens),
            ask.predict_y(scene, between, line),
        ),
        (
            (setting.one.split()[1].capitalize(), *map(str, range(1, n + 1))),
            (f"x: {setting.x.heading}", *map(shown, xs)),
            (f"y: {setting.y.heading}", *map(shown, ys)),
        ),
    )
