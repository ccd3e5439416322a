"""The effect on treated extremes, with rows for everyone."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

import numpy as np

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.rtm.curves import Curves, Fit, midranks
from sdline.rtm.estimate import Estimate
from sdline.rtm.groups import moments_of, paired_test, rounding_of
from sdline.rtm.parts import Bounce, Effect, Pairs
from sdline.rtm.rows import Flags, Floats

TRUSTED = ("near_line", "near_curve", "joint_line", "joint_curve")
"""The fits that a bend misleads least."""

_DRAWN_POINTS = 200
_FEW_TREATED = 5
_MOST_DF = 1e9


def treated_extremes(pairs: Pairs, method: str, level: float) -> Effect:
    curves = Curves(pairs)
    fits = {
        "line": curves.line,
        "near_line": curves.near_line(),
        "curve": curves.curve(),
        "near_curve": curves.near_curve(),
        "joint_line": curves.joint_line(),
        "joint_curve": curves.joint_curve(),
    }
    alternatives = {name: fit.gap for name, fit in fits.items()}
    if method == "line":
        estimate, between, predicted = curves.line.gap, None, curves.line.predicted
    else:
        estimate, between = _combined(fits)
        predicted = np.mean([fit.predicted for fit in fits.values()], axis=0)
    found = _effect(curves, estimate, predicted, alternatives, level)
    findings = (*found.findings, *_curvature(estimate, alternatives, method))
    return replace(found, method=method, between_curves=between, findings=findings)


def _combined(fits: dict[str, Fit]) -> tuple[Estimate, float]:
    """As in model averaging, the variance between the curves adds to that within them.

    The mean of every estimate is the steadiest, but an interval has to answer for bias, so it is
    centred on the `TRUSTED` ones. From a level of 50% up it always holds that mean.
    """
    trusted, every = [fits[name].gap for name in TRUSTED], [fit.gap for fit in fits.values()]
    centre = fmean(each.value for each in trusted)
    # Averaging cancels the part of each fit's sampling error that the others do not share.
    unshared = np.var([fits[name].influence for name in TRUSTED], axis=0).sum()
    within = max(fmean(each.se**2 for each in trusted) - float(unshared), 0)
    between = sum((each.value - centre) ** 2 for each in every) / (len(every) - 1)
    df = fmean(each.df for each in trusted) * (1 + between / within) ** 2 if within else _MOST_DF
    value, se = fmean(each.value for each in every), math.sqrt(within + between)
    return Estimate(value, se, min(df, _MOST_DF), centre), math.sqrt(between)


def against_earlier(
    pairs: Pairs, complete: Flags, first: Floats, second: Floats, level: float
) -> Effect:
    """Select the same ranks in an untreated period, and allow for what the line missed there.

    `first` and `second` cover all rows, and `complete` marks those that are in `pairs`.
    """
    curves = Curves(pairs)
    known = ~np.isnan(first) & ~np.isnan(second)
    if not known.any():
        raise SdlineError("No row has both values of the earlier period.", about="earlier")
    _, ranks, places = midranks(first[known])
    treated_by_rank = pairs.treated[np.argsort(pairs.before, kind="stable")]
    picked = treated_by_rank[(ranks * len(treated_by_rank)).astype(int)][places]
    if not picked.any():
        raise SdlineError(
            "The earlier period has too few rows, or too many ties, to select a group like the "
            "treated. Leave it out.",
            about="earlier",
        )
    try:
        then = Curves(Pairs(before=first[known], after=second[known], treated=picked)).line
    except SdlineError as error:
        raise SdlineError(f"In the earlier period: {error}", about="earlier") from None
    now = curves.line
    # The same units appear in both periods, so the two errors are correlated.
    covariance = float(now.influence[known[complete]] @ then.influence[complete[known]])
    variances = now.gap.se**2, then.gap.se**2
    share = variances[0] / sum(variances) if any(variances) else 0
    estimate = Estimate(
        now.gap.value - then.gap.value,
        math.sqrt(max(sum(variances) - 2 * covariance, 0)),
        1 / (share**2 / now.gap.df + (1 - share) ** 2 / then.gap.df),
    )
    predicted = now.predicted.copy()
    predicted[np.unique(curves.treated)] += then.gap.value
    alternatives = {"line": now.gap, "earlier_line": then.gap}
    return replace(_effect(curves, estimate, predicted, alternatives, level), method="earlier")


def _effect(
    curves: Curves,
    estimate: Estimate,
    predicted: Floats,
    alternatives: dict[str, Estimate],
    level: float,
) -> Effect:
    pairs = curves.pairs
    treated = moments_of(pairs.before[pairs.treated], pairs.after[pairs.treated])
    untreated = moments_of(pairs.before[~pairs.treated], pairs.after[~pairs.treated])
    everyone = treated.merge(untreated)
    drawn = np.linspace(curves.values[0], curves.values[-1], _DRAWN_POINTS)
    findings = []
    if treated.n < _FEW_TREATED:
        findings.append(
            Finding(
                "few_treated",
                f"With only {treated.n} treated, the interval assumes that they scatter much as "
                "the untreated do.",
            )
        )
    return Effect(
        design="treated_extremes",
        treated=treated,
        untreated=untreated,
        # Everyone's mean change, with the effect taken back out of the treated.
        trend=float(everyone.mean_y - everyone.mean_x) - estimate.value * treated.n / everyone.n,
        estimate=replace(estimate, se=max(estimate.se, rounding_of(everyone))),
        paired=paired_test(treated),
        alternatives=alternatives,
        slope=curves.line.slope,
        bounce=Bounce(before=drawn, after=np.interp(drawn, curves.values, predicted)),
        level=level,
        findings=tuple(findings),
    )


def _curvature(estimate: Estimate, fits: dict[str, Estimate], method: str) -> Iterator[Finding]:
    values = [fit.value for fit in fits.values()]
    noise = max(fit.se for fit in fits.values())
    if max(values) - min(values) > 2 * noise > 1e-9 * abs(estimate.value):
        remedy = (
            "This interval does not allow for that; the default method does."
            if method == "line"
            else "The interval is wider to allow for that. An earlier untreated period, or a few "
            "untreated units among the extremes, would settle it."
        )
        yield Finding(
            "curved",
            "The cloud bends, or the effect differs with the starting value, so the answer depends "
            f"on the curve drawn. {remedy}",
        )
