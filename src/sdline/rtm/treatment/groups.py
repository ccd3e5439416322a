"""Effects that follow from each group's moments: ANCOVA, and difference-in-differences."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from sdline.core import formulas
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.moments import Moments
from sdline.relations.calculation import Calculation, q
from sdline.relations.expressions import symbol
from sdline.rtm.estimate import NOTABLE_P, Estimate, Spanning
from sdline.rtm.rows import Floats
from sdline.rtm.treatment.parts import Alternative, Counterfactual, Parts, observe, split

IMBALANCE_P = 0.01
"""Groups whose gap at the start has a smaller p are not taken for a randomised trial's."""

_ROUNDING = 1e-13
_DRAWN_SDS = 2.5
_UNEQUAL = 2
_FEWEST_FOR_WELCH = 2


def moments_of(before: Floats, after: Floats) -> Moments:
    # Measured from a value of its own, a constant column has a spread of exactly 0.
    x, y = before - before[0], after - after[0]
    offsets = x.mean(), y.mean()
    x, y = x - offsets[0], y - offsets[1]
    return Moments(len(x), before[0], after[0], *offsets, x @ x, x @ y, y @ y).exact()


def merged(treated: Moments, control: Moments) -> Moments:
    """In floats, which are enough for judging sizes, and much quicker than fractions."""
    first, second = (Moments(group.n, *map(float, group[1:])) for group in (treated, control))
    return first.merge(second)


def rounding_of(group: Moments) -> float:
    """The least standard error, so that rounding in noiseless data is never called an effect."""
    sizes = (group.mean_x, group.mean_y, math.sqrt(group.syy / group.n))
    return _ROUNDING * float(max(map(abs, sizes)))


def scatter_about(group: Moments, slope: float) -> float:
    """The sum of squared residuals from a line of this slope through the group's means."""
    b = Fraction(slope)
    return float(max(group.syy - 2 * b * group.sxy + b * b * group.sxx, 0))


def gap_at_slope(treated: Moments, control: Moments, slope: float) -> Estimate:
    """Welch's comparison of after − slope × before. At 1, it is difference-in-differences."""
    gap = treated.mean_y - control.mean_y - Fraction(slope) * (treated.mean_x - control.mean_x)
    groups, df = (treated, control), treated.n + control.n - 2
    sums = [scatter_about(group, slope) for group in groups]
    if min(treated.n, control.n) > _FEWEST_FOR_WELCH and any(sums):
        parts = [ss / (group.n - 1) / group.n for ss, group in zip(sums, groups, strict=True)]
        variance = sum(parts)
        df = 1 / sum((v / variance) ** 2 / (g.n - 1) for v, g in zip(parts, groups, strict=True))
    else:
        variance = sum(sums) / df * (1 / treated.n + 1 / control.n)
    return Estimate(float(gap), max(math.sqrt(variance), rounding_of(treated)), df)


def ancova(
    treated: Moments,
    control: Moments,
    population_mean: float | None,
    level: float,
    *,
    randomised: bool,
    lasting: float,
) -> Parts:
    """Parallel lines of after on before; the effect is the gap between them.

    Groups that began unequal may be different kinds of unit, each with its own mean to regress to
    (Lord's paradox). Unless they were `randomised`, the interval then allows for that too, which
    is a slope of `lasting`.
    """
    df = treated.n + control.n - 3
    if df < 1:
        raise SdlineError(f"The two groups hold {df + 3} complete pairs; at least 4 are needed.")
    wxx, wxy = treated.sxx + control.sxx, treated.sxy + control.sxy
    if wxx == 0:
        raise SdlineError("Before is constant within each group, so there is no line to compare.")
    work = observe(treated)
    work.values |= {"Σ_sxx": wxx, "Σ_sxy": wxy}
    work.values |= {"controls_before": control.mean_x, "controls_after": control.mean_y}
    work.step("The slope within the groups", "Each group's sums are taken about its own means.")
    slope = work.find("slope", symbol("Σ_sxy") / symbol("Σ_sxx"))
    work.step("The gap after, less what the gap before predicts")
    work.find("gap_after", q.mean_after - q.controls_after)
    gap = work.find("gap_before", q.mean_before - q.controls_before)
    effect = float(work.find("effect", q.gap_after - q.slope * q.gap_before))
    work.locate(abs(effect), "mean_before", "mean_after", "controls_before", "controls_after", "μ")
    controls_trend(work, population_mean)
    sse = max(treated.syy + control.syy - slope * wxy, Fraction(0))
    sizes = 1 / treated.n + 1 / control.n
    se = max(math.sqrt(sse / df * (sizes + gap**2 / wxx)), rounding_of(treated))
    slopes_p = _equal_slopes_p(treated, control, sse)
    imbalance = Estimate(float(gap), math.sqrt(wxx / (df + 1) * sizes), df + 1)
    estimate, did = Estimate(effect, se, df), gap_at_slope(treated, control, lasting)
    is_unequal = imbalance.p < IMBALANCE_P and not randomised
    if is_unequal:  # their scatter may differ too
        welch = gap_at_slope(treated, control, float(slope))
        se = max(se, math.sqrt(welch.se**2 + sse / df * gap**2 / wxx))
        estimate = Spanning(effect, se, min(df, welch.df), did)
    alternatives = {"ancova": estimate, "difference_in_differences": did} if is_unequal else {}
    return replace(
        split("unequal_groups" if is_unequal else "ancova", work, treated, estimate, level),
        did=did,
        method="ancova" if randomised else None,
        alternatives={name: Alternative.of(each, level) for name, each in alternatives.items()},
        untreated=control,
        slope=float(slope),
        slopes_p=slopes_p,
        population_mean=population_mean,
        counterfactual=straight_line(
            merged(treated, control), float(slope), control.mean_x, control.mean_y
        ),
        findings=tuple(_arm_findings(treated, control, slopes_p, is_unequal)),
    )


def controls_trend(work: Calculation, population_mean: float | None) -> None:
    if population_mean is None:
        work.step("The controls' change")
        work.find("trend", q.controls_after - q.controls_before)
    else:
        work.step("The change on the controls' line, at the population's mean μ")
        work.state("μ", Fraction(population_mean))
        work.find(
            "trend", formulas.height(q.slope, q.μ - q.controls_before, q.controls_after) - q.μ
        )


def _equal_slopes_p(treated: Moments, control: Moments, sse: Fraction) -> float | None:
    df = treated.n + control.n - 4
    if df < 1 or not (treated.sxx and control.sxx):
        return None
    separate = treated.sse + control.sse
    if separate <= _ROUNDING * (treated.syy + control.syy):
        return None
    return Estimate(math.sqrt(max(sse - separate, 0)), math.sqrt(separate / df), df).p


def _arm_findings(
    treated: Moments, control: Moments, slopes_p: float | None, is_unequal: bool
) -> Iterator[Finding]:
    if slopes_p is None:
        return
    if slopes_p < NOTABLE_P:
        yield Finding(
            "unequal_slopes",
            "The two groups' lines are not parallel, so the effect differs with the starting "
            "value. The figure given is an average.",
        )
    small, large = sorted((treated, control), key=lambda group: group.n)
    lopsided = small.n > 2 and large.n >= _UNEQUAL * small.n and not is_unequal
    if lopsided and small.sse / (small.n - 2) > _UNEQUAL * large.sse / (large.n - 2):
        yield Finding(
            "unequal_spread",
            "The smaller group scatters much more than the larger, so the interval is too narrow.",
        )


def straight_line(
    cloud: Moments, slope: float, through_x: float, through_y: float
) -> Counterfactual:
    centre, sd = float(cloud.mean_x), float(formulas.sd(cloud.sxx, cloud.n, 1))
    low, high = formulas.around(centre, _DRAWN_SDS, sd)
    x = np.array([min(low, through_x), max(high, through_x)], dtype=float)
    return Counterfactual(
        before=x, after=formulas.height(slope, x - float(through_x), float(through_y))
    )
