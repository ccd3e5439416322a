"""The steps from the data to an effect."""

import math

from sdline.rtm.parts import Effect
from sdline.views.answers.rtm_phrases import step, term
from sdline.views.document import WorkedStep, Working
from sdline.views.numbers import interval, number, p_value

FITS = {
    "line": "Straight line, all untreated",
    "near_line": "Straight line, nearest untreated",
    "curve": "Curve, all untreated",
    "near_curve": "Curve, nearest untreated",
    "earlier_line": "The same, in the earlier period",
}


def working(e: Effect) -> Working:
    change = f"{term(e.mean_after)} − {term(e.mean_before)} = {number(e.observed_change, 5)}"
    steps = [step("The treated group's change", f"observed change = {change}")]
    steps += {"ancova": _ancova, "treated_extremes": _extremes}.get(e.design, _alone)(e)
    if e.estimate is not None:
        value, se, df = e.estimate.value, e.estimate.se, e.estimate.df
        margin = f"{term(e.estimate.critical(e.level))} × {term(se)}"
        parts = f"{term(e.observed_change)} − {term(e.trend)} − {term(value)}"
        steps += [
            step(
                "Test and interval",
                f"t = {term(value)} / {term(se)} = {number(e.estimate.t)} on "
                f"{number(round(df, 1))} degrees of freedom, {p_value(e.p)}",
                f"interval = {term(value)} ± {margin} = {interval(e.effect_ci)}",
            ),
            step(
                "What is left is regression to the mean",
                f"observed change − trend − effect = {parts} = {number(e.rtm_change, 5)}",
            ),
        ]
    return Working(steps)


def _ancova(e: Effect) -> list[WorkedStep]:
    assert e.untreated is not None
    wxy, wxx = float(e.treated.sxy + e.untreated.sxy), float(e.treated.sxx + e.untreated.sxx)
    after = f"({term(e.mean_after)} − {term(float(e.untreated.mean_y))})"
    before = f"({term(e.mean_before)} − {term(float(e.untreated.mean_x))})"
    return [
        step(
            "The slope within the groups",
            f"slope = Σsxy / Σsxx = {term(wxy)} / {term(wxx)} = {number(e.slope, 5)}",
            reason="Each group's sums are taken about its own means.",
        ),
        step(
            "The gap after, less what the gap before predicts",
            f"effect = {after} − {term(e.slope)} × {before} = {number(e.effect, 5)}",
        ),
    ]


def _alone(e: Effect) -> list[WorkedStep]:
    line = e.by_mean
    assert line is not None
    mean = "μ" if e.population_mean is None else term(e.population_mean)
    distance = f"({mean} − {term(line.mean_before)})"
    effect = f"effect = {term(line.change)} + ({term(line.slope)} − 1) × {distance}"
    se = f"SE = {term(line.residual_sd)} × √(1 / {line.n} + {distance}² / "
    se += f"{term(float(e.treated.sxx))})"
    if e.estimate is None:
        reason = "The effect is significant for the means μ at which it exceeds t × SE in size."
    else:
        effect += f" = {number(e.estimate.value, 5)}"
        se += f" = {number(e.estimate.se, 5)}"
        reason = "Someone who starts at the population's mean has nowhere to regress to."
    return [
        step(
            "The group's own line of after on before",
            f"slope = r × sd_y / sd_x = {number(line.slope, 5)}",
            f"residual SD = {number(line.residual_sd, 5)}",
            reason="Picking by the first measurement changes r and the SDs, but not this line.",
        ),
        step("The change, less any trend, at the population's mean", effect, se, reason=reason),
    ]


def _extremes(e: Effect) -> list[WorkedStep]:
    assert e.estimate is not None
    gaps = {name: fit.value for name, fit in e.alternatives.items()}
    effect = number(e.effect, 5)
    if e.between_curves is not None:
        within = math.sqrt(max(e.estimate.se**2 - e.between_curves**2, 0))
        combined = step(
            "Average the two that follow the nearest rows",
            f"effect = ({term(gaps['near_line'])} + {term(gaps['near_curve'])}) / 2 = {effect}",
            f"SE = √({term(within)}² + {term(e.between_curves)}²) = {number(e.estimate.se, 5)}",
            reason="The first term is their sampling error; the second, the scatter of all four.",
        )
    elif "earlier_line" in gaps:
        difference = f"{term(gaps['line'])} − {term(gaps['earlier_line'])}"
        combined = step(
            "Take off the gap that arose untreated", f"effect = {difference} = {effect}"
        )
    else:
        combined = step("Take the straight line's gap", f"effect = {effect}")
    return [
        step(
            "The treated group's mean after, less what the untreated predict for it",
            *(f"{FITS[name]}: {number(gap, 5)}" for name, gap in gaps.items()),
        ),
        combined,
        step(
            "Everyone's mean change, with the effect taken out of the treated",
            f"trend = {number(e.trend, 5)}",
        ),
    ]
