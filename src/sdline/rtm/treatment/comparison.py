"""The effect on the treated, from rows for the untreated too."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sdline.core import formulas
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.moments import Interval, Moments
from sdline.relations.calculation import Calculation, q
from sdline.relations.expressions import symbol
from sdline.rtm.estimate import Estimate, Spanning, widened
from sdline.rtm.rows import Floats
from sdline.rtm.treatment.groups import controls_trend, gap_at_slope, moments_of, rounding_of
from sdline.rtm.treatment.history import History
from sdline.rtm.treatment.parts import (
    Alternative,
    Counterfactual,
    Design,
    MarkedPairs,
    Parts,
    observe,
    split,
)
from sdline.rtm.treatment.regression import SMALL_GROUP, Fit, Regressions

_DRAWN_POINTS = 200
_MOST_SORTED = 20_000
_CLEAR_T = 2
_GAP = "The treated group's mean after, less what the regression predicts for it"


class Step(NamedTuple):
    """One period of the treated group's path."""

    period: str
    treated: float
    untreated: float
    expected: float | None = None
    """The treated's mean with no treatment; None before it began."""
    expected_ci: Interval | None = None


def compare(
    history: History,
    pairs: MarkedPairs,
    groups: tuple[Moments, Moments],
    method: str,
    population_mean: float | None,
    level: float,
    *,
    lasting: float | None,
) -> Parts:
    """Unless a rule on the history picked the treated, their gap may last, at slope `lasting`."""
    treated, untreated = groups
    everyone, work, regressions = treated.merge(untreated), observe(treated), history.regressions
    gaps = {name: _textbook(regressions, name) for name in ("line", "ancova")}
    if method == "curves":
        estimate, used, curves = _over_curves(regressions, work, lasting)
        gaps = {name: used.estimate(fit) for name, fit in curves.items()} | gaps
        predicted = np.mean([fit.predicted for fit in curves.values()], axis=0)
    else:
        estimate, predicted = gaps[method], getattr(regressions, method).predicted
        work.step(_GAP)
        work.state("effect", estimate.value)
    if isinstance(estimate, Spanning):
        gaps["difference_in_differences"] = estimate.rival
    estimate = replace(estimate, se=max(estimate.se, rounding_of(everyone)))
    slope = float(untreated.sxy / untreated.sxx) if untreated.sxx else 0.0
    design: Design = "treated_extremes" if lasting is None else "unequal_groups"
    design = "several_periods" if history.is_several else design
    if design == "unequal_groups" or population_mean is not None:
        work.values |= {"controls_before": untreated.mean_x, "controls_after": untreated.mean_y}
        work.values["slope"] = slope
        controls_trend(work, population_mean)
    else:
        work.values |= {"change_of_all": float(everyone.mean_y - everyone.mean_x)}
        work.values |= {"treated": treated.n, "n": everyone.n}
        work.step("Everyone's mean change, with the effect taken out of the treated")
        work.find("trend", q.change_of_all - q.effect * q.treated / q.n)
    is_one = len(history.before) == 1
    # With several periods, it sets the mean of all those after against that of all those before.
    means = history.before.mean(axis=0)
    arms = (moments_of(means[rows], pairs.after[rows]) for rows in (pairs.treated, ~pairs.treated))
    ours, theirs = (treated, untreated) if is_one else arms
    return replace(
        split(design, work, treated, estimate, level),
        untreated=untreated,
        method=method,
        did=gap_at_slope(ours, theirs, 1),
        alternatives={name: Alternative.of(each, level) for name, each in gaps.items()},
        slope=slope,
        population_mean=population_mean,
        counterfactual=_curve(pairs.before, predicted) if is_one else None,
        findings=tuple(_findings(regressions, method, estimate)),
    )


def _textbook(regressions: Regressions, method: str) -> Estimate:
    return regressions.estimate(regressions.line) if method == "line" else regressions.trial()


def _over_curves(
    regressions: Regressions, work: Calculation, lasting: float | None
) -> tuple[Estimate, Regressions, dict[str, Fit]]:
    """The mean effect of several curves; the regressions that gave them; and the curves."""
    regressions, curves, stretch = _curves(regressions, by_rule=lasting is None)
    work.step(_GAP, "The effect grows with size, so it is first made even." * (stretch != 1))
    for name, fit in curves.items():
        work.state(name, fit.gap)
    first, *others = map(symbol, curves)
    work.find("effect", sum(others, first) / len(curves))
    work.step(
        "Join the sampling error with an allowance for not knowing the curve",
        "The disagreement is that among the fits, beyond what chance explains.",
    )
    mean = regressions.estimate(*curves.values())
    mean = replace(mean, se=work.state("sampling_error", stretch * mean.se))
    work.state("disagreement", stretch * regressions.disagreement(*curves.values()))
    se = work.find("SE", formulas.sqrt(q.sampling_error**2 + q.disagreement**2))
    if se < (least := regressions.unseen_bend()):
        work.step("No extrapolation is that sure", "This is 3% of the distance extrapolated.")
        se = work.state("least_SE", least)
    estimate = widened(mean, se)
    if lasting is not None:
        rival = regressions.estimate(regressions.lasting_gap(lasting))
        estimate = Spanning(estimate.value, estimate.se, estimate.df, rival)
    return estimate, regressions, curves


def _curves(
    regressions: Regressions, *, by_rule: bool
) -> tuple[Regressions, dict[str, Fit], float]:
    """An effect that grows with size is made even first, if that shows it to be a clear one."""
    curves = regressions.curves(by_rule=by_rule)
    if evened := regressions.evened(*curves.values()):
        even, stretch = evened
        again = even.curves(by_rule=by_rule)
        mean = even.estimate(*again.values())
        se = stretch * math.hypot(mean.se, even.disagreement(*again.values()))
        if abs(mean.value) > _CLEAR_T * se:
            return even, again, stretch
    return regressions, curves, 1


def path(result: Parts) -> list[Step]:
    """Each period after is estimated on its own, from the units that have it."""
    history = result.history
    assert history is not None
    treated, terms, last = history.treated, history.terms(), history.before[-1]
    steps = [
        Step(name, float(values[treated].mean()), float(values[~treated].mean()))
        for name, values in zip(history.names_before, history.before, strict=True)
    ]
    lasting = 1 if isinstance(result.estimate, Spanning) else None
    for name, values in zip(history.names_after, history.after, strict=True):
        has = ~np.isnan(values)
        if not (has & treated).any():
            continue
        # As a change, so that those who are missing do not move the path.
        ours, theirs = (
            float((values - last)[has & rows].mean() + last[rows].mean())
            for rows in (treated, ~treated)
        )
        estimate = result.estimate
        if len(history.after) > 1:
            try:
                regressions = Regressions(terms[:, has], values[has], treated[has])
            except SdlineError:  # too few of the untreated have this period
                continue
            if result.method == "curves":
                estimate, _, _ = _over_curves(regressions, Calculation(), lasting)
            else:
                estimate = _textbook(regressions, result.method or "ancova")
        assert estimate is not None
        low, high = estimate.interval(result.level)
        steps.append(Step(name, ours, theirs, ours - estimate.value, (ours - high, ours - low)))
    return steps


def _curve(before: Floats, predicted: Floats) -> Counterfactual:
    some = np.arange(0, len(before), len(before) // _MOST_SORTED + 1)
    some = np.append(some, [before.argmin(), before.argmax()])
    order = some[before[some].argsort()]
    drawn = np.linspace(before.min(), before.max(), _DRAWN_POINTS)
    return Counterfactual(before=drawn, after=np.interp(drawn, before[order], predicted[order]))


def _findings(regressions: Regressions, method: str, estimate: Estimate) -> Iterator[Finding]:
    count = int(regressions.treated.sum())
    if count < SMALL_GROUP and method != "ancova":
        yield Finding(
            "few_treated",
            f"With only {count} treated, the interval borrows the scatter of the untreated at "
            "their level. It is too narrow if these few are much noisier.",
        )
    if method != "line":
        return
    gaps = [estimate.value, *(fit.gap for fit in regressions.curves(by_rule=True).values())]
    if np.ptp(gaps) > 2 * estimate.se and not math.isclose(min(gaps), max(gaps)):
        yield Finding(
            "curved",
            "The cloud bends, or the effect differs with the starting value, so the answer depends "
            "on the curve drawn. This interval does not allow for that; the default method does.",
        )
