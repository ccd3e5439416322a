"""Problems that start from variances, sums, a regression table or a paired study."""

from dataclasses import replace
from fractions import Fraction
from random import Random

from sdline.core import formulas
from sdline.practice import problems as ask
from sdline.practice.problems import Givens, Problem, Question
from sdline.practice.scenes import Scene, as_printed, pick, shown


def _centred_sums(scene: Scene, n: int) -> dict[str, Fraction]:
    sxx, syy = (
        formulas.sum_of_squares(sd, n, scene.course.ddof) for sd in (scene.sd_x, scene.sd_y)
    )
    return {"sxx": sxx, "syy": syy, "sxy": scene.slope * sxx}


def covariance(scene: Scene, rng: Random) -> Problem:
    var_x, var_y = scene.sd_x**2, scene.sd_y**2
    cov = scene.slope * var_x
    givens = {"var_x": var_x, "var_y": var_y, "cov": cov}
    return Problem(
        scene,
        f"{ask.variables(scene)} The variance of x is {shown(var_x)}, the variance of y is "
        f"{shown(var_y)}, and their covariance is {shown(cov)}.",
        (
            ask.find_r(givens),
            ask.find_slope(givens),
            Question(
                "Find the slope of the regression line of x on y (x per unit of y).",
                "slope_x_on_y",
                givens,
                "It is not 1 over the slope of y on x.",
            ),
        ),
    )


def centred_sums(scene: Scene, rng: Random) -> Problem:
    n = rng.choice((10, 20, 25, 40)) + scene.course.ddof
    sums = _centred_sums(scene, n)
    givens: Givens = {**sums, **scene.size(n)}
    return Problem(
        scene,
        f"{ask.variables(scene)} These are the sums for {n} {scene.setting.many}. {scene.divisor}",
        (ask.find_slope(givens), ask.find_r(givens), Question("Find the SD of y.", "sd_y", givens)),
        (tuple(map(scene.symbol, sums)), tuple(map(shown, sums.values()))),
    )


def raw_sums(scene: Scene, rng: Random) -> Problem:
    n = rng.choice((5, 10, 20))
    centred = _centred_sums(scene, n + scene.course.ddof)  # n times each variance, to stay short
    sums = {
        "sum_x": n * scene.mean_x,
        "sum_y": n * scene.mean_y,
        "sum_xx": centred["sxx"] + n * scene.mean_x**2,
        "sum_yy": centred["syy"] + n * scene.mean_y**2,
        "sum_xy": centred["sxy"] + n * scene.mean_x * scene.mean_y,
    }
    givens: Givens = {**sums, "n": n}
    return Problem(
        scene,
        f"{ask.variables(scene)} These are the sums for {n} {scene.setting.many}.",
        (ask.find_slope(givens), ask.find_intercept(givens), ask.find_r(givens)),
        (("Σx", "Σy", "Σx²", "Σy²", "Σxy"), tuple(map(shown, sums.values()))),
    )


def missing_n(scene: Scene, rng: Random) -> Problem:
    sums = _centred_sums(scene, rng.choice((10, 15, 20, 25, 30, 40)) + scene.course.ddof)
    told = {name: sums[name] for name in ("sxx", "sxy")}
    divisor = {} if scene.course.ddof else {"ddof": 0}
    givens: Givens = {**scene.givens("r sd_y"), **told, **divisor}
    sxx, sxy = (f"{scene.symbol(name)} = {shown(value)}" for name, value in told.items())
    return Problem(
        scene,
        f"{ask.variables(scene)} The notes show r = {shown(scene.r)}, {sxx} and {sxy}. "
        f"The SD of y is {scene.setting.y.amount(scene.sd_y)}. {scene.divisor}",
        (
            Question(f"Find {scene.symbol('syy')}.", "syy", givens),
            Question(f"How many {scene.setting.many} were there?", "n", givens),
        ),
    )


def regression_table(scene: Scene, rng: Random) -> Problem:
    # A t between about 1.5 and 3.5 gives a p that a printed table can show.
    wanted_t = pick(rng, "1.6 2 2.5 3 3.2")
    n = max(6, 2 + round(wanted_t**2 * (1 - scene.r**2) / scene.r**2))
    t = formulas.t(scene.r, formulas.rms_ratio(scene.r), Fraction(n))
    se = as_printed(scene.slope / t, 2)
    givens: Givens = {"slope": scene.slope, "slope_se": se, "n": n}
    return Problem(
        scene,
        f"{ask.variables(scene)} Software prints this row for the regression of y on x, from "
        f"{n} {scene.setting.many}.",
        (
            Question("Find t for the test that the true slope is 0.", "t", givens),
            Question("Find the two-sided p-value, with a calculator or software.", "p", givens),
            ask.find_r(givens),
        ),
        (
            ("Term", "Estimate", "Standard error", "t", "p"),
            (scene.setting.x.name, shown(scene.slope), shown(se), "?", "?"),
        ),
    )


def change_sd(scene: Scene, rng: Random) -> Problem:
    setting = scene.setting
    sd_change = as_printed(formulas.sd_change(scene.sd_x, scene.sd_y, scene.r), 2)
    givens = scene.givens("mean_x sd_x mean_y sd_y") | {"sd_change": sd_change}
    return Problem(
        scene,
        f"The SD of the changes (y − x) is {setting.x.amount(sd_change)}.",
        (ask.find_r(givens), ask.find_slope(givens)),
        ask.summary_table(scene),
    )


def paired_t(scene: Scene, rng: Random) -> Problem:
    n = rng.choice((16, 25, 36))
    change = rng.choice((-1, 1)) * max(1, round(scene.sd_x * pick(rng, "0.25 0.4 0.5")))
    scene = replace(scene, mean_y=scene.mean_x + change)
    sd_change = formulas.sd_change(scene.sd_x, scene.sd_y, scene.r)
    t = as_printed(change * formulas.sqrt(Fraction(n - 1 + scene.course.ddof)) / sd_change, 2)
    givens: Givens = {**scene.givens("mean_x sd_x mean_y sd_y"), **scene.size(n), "paired_t": t}
    return Problem(
        scene,
        f"For {n} {scene.setting.many}, a paired t-test of the changes (y − x) gives "
        f"t = {shown(t)}. {scene.divisor}",
        (Question("Find the SD of the changes.", "sd_change", givens), ask.find_r(givens)),
        ask.summary_table(scene),
    )
