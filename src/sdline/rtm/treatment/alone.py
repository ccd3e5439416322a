"""The effect on a treated group that has no untreated rows beside it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from sdline.core import formulas
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.moments import Interval, Moments
from sdline.core.options import option
from sdline.relations.calculation import q
from sdline.rtm.estimate import Estimate, exact_summaries, widened
from sdline.rtm.givens import Population
from sdline.rtm.treatment.groups import rounding_of, scatter_about, straight_line
from sdline.rtm.treatment.parts import Parts, observe, split
from sdline.rtm.treatment.unknown_mean import OWN_BEND, SLOPES, UnknownMean

# The SD of a slope's bias, set on real panels with no treatment.
_POPULATION_BEND = 0.1  # per SD of before, in residual SDs
_LEAST_UNEXPLAINED = 0.15  # added to 1 − r², since a tight cloud can bend too
_OWN_MEAN_SDS = 0.25
_FAR_SDS = 3
_LEAST_ROWS = 3


def _require_rows(group: Moments) -> None:
    if group.n < _LEAST_ROWS:
        raise SdlineError(f"The treated group has {group.n} complete pairs; at least 3 are needed.")


def against_population(
    group: Moments, everyone: Population, zone: Interval | None, level: float
) -> Parts:
    """The population's line, read at the group's first mean."""
    _require_rows(group)
    work = observe(group)
    work.values |= {"μ": Fraction(everyone.mean_x), "μ_after": Fraction(everyone.mean_y)}
    work.values |= {"sd_x": everyone.sd_x, "sd_y": everyone.sd_y, "r": everyone.r, "n": group.n}
    work.locate(everyone.sd_x, "μ", "μ_after", "expected")
    work.step("Where the population's line leads from the group's first mean")
    slope = float(work.find("slope", formulas.slope(q.r, q.sd_x, q.sd_y)))
    work.find("trend", q.μ_after - q.μ)
    work.find("expected", formulas.height(q.slope, q.mean_before - q.μ, q.μ_after))
    effect = float(work.find("effect", q.mean_after - q.expected))
    z = formulas.z_score(float(group.mean_x), everyone.mean_x, everyone.sd_x)
    unexplained = 1 - everyone.r**2
    variance = scatter_about(group, slope) / (group.n - 1) / group.n
    if everyone.n is not None:
        variance += everyone.sd_y**2 * unexplained * formulas.leverage(z, everyone.n, 1)
    bend = _POPULATION_BEND * abs(z) * everyone.sd_y * math.sqrt(unexplained + _LEAST_UNEXPLAINED)
    if group.sxx:  # a slope of their own, beyond chance, shows that the cloud does bend
        chance = max(group.sse, 0) / (group.n - 2) / group.sxx
        tilt = math.sqrt(max((group.sxy / group.sxx - slope) ** 2 - chance, 0))
        bend = math.hypot(bend, OWN_BEND * tilt * z * everyone.sd_x)
    work.step(
        "The group's scatter about that line, and an allowance for bend",
        "The allowance grows with the group's distance from the population's mean.",
    )
    noise = work.state("sampling_error", max(math.sqrt(variance), rounding_of(group)))
    work.state("bend", bend)
    se = work.find("SE", formulas.sqrt(q.sampling_error**2 + q.bend**2))
    estimate = widened(Estimate(effect, noise, group.n - 1), se)
    return replace(
        split("known_population", work, group, estimate, level),
        slope=slope,
        population_mean=everyone.mean_x,
        zone=zone,
        counterfactual=straight_line(group, slope, everyone.mean_x, everyone.mean_y),
        findings=tuple(_own_mean(abs(z), everyone.mean_x, zone)),
    )


def treated_alone(
    group: Moments,
    mean: float | None,
    mean_after: float | None,
    zone: Interval | None,
    level: float,
    *,
    textbook: bool,
) -> Parts:
    """The group's own line, read at the population's mean, where nobody regresses.

    The `textbook` trusts that line however far and however steep.
    """
    _require_rows(group)
    if group.sxx == 0:
        raise SdlineError(
            "The treated all have the same first value, so alone they give no line. Add the rows "
            "of the untreated."
        )
    trend = 0.0 if mean is None or mean_after is None else mean_after - mean
    work, (sd_x, sd_y, r) = observe(group), exact_summaries(group)
    work.values |= {"n": group.n, "sd_x": sd_x, "sd_y": sd_y, "r": r, "μ": mean, "trend": trend}
    work.locate(float(sd_x), "μ")
    work.step(
        "The group's own line of after on before",
        "Picking by the first measurement changes r and the SDs, but not this line.",
    )
    own = float(work.find("slope", formulas.slope(q.r, q.sd_x, q.sd_y)))
    slope = own if textbook else min(max(own, SLOPES[0]), SLOPES[1])
    if slope != own:
        work.step("The nearest slope that a population could have")
        work.state("held_slope", slope)
    sse = max(group.sse, 0) if slope == own else scatter_about(group, slope)
    scatter = max(float(formulas.sd(sse, group.n, 2)), rounding_of(group))
    by_mean = UnknownMean(
        n=group.n,
        mean_before=float(group.mean_x),
        sd_before=float(sd_x),
        change=float(work.values["change"]) - trend,
        slope=slope,
        residual_sd=work.state("residual_SD", scatter),
        bend=0 if textbook or mean is None else OWN_BEND,
    )
    work.step(
        "The change, less any trend, at the population's mean μ",
        "The effect is significant for the means μ at which it exceeds t × SE in size."
        if mean is None
        else "Someone who starts at the population's mean has nowhere to regress to.",
    )
    symbols: dict[str, Any] = {"n": q.n, "mean_before": q.mean_before, "sd_before": q.sd_x}
    symbols |= {"change": q.change - q.trend if trend else q.change, "residual_sd": q.residual_SD}
    symbols["slope"] = q.slope if slope == own else q.held_slope
    formula: Any = UnknownMean(**symbols).on_line(q.μ)
    estimate = None if mean is None else by_mean.at(mean)
    work.state("effect", estimate and estimate.value, formula.value)
    se = formula.se
    if mean is not None and estimate is not None and by_mean.bend:
        on_line = work.state("sampling_error", by_mean.on_line(mean).se, se)
        work.step("Allow for a bend between the group and that mean", "It grows with the distance.")
        work.state("bend", math.sqrt(max(estimate.se**2 - on_line**2, 0)))
        se = formulas.sqrt(q.sampling_error**2 + q.bend**2)
    work.state("SE", estimate and estimate.se, se)
    return replace(
        split("unknown_mean" if mean is None else "mee_chua", work, group, estimate, level),
        slope=slope,
        by_mean=by_mean,
        method="line" if textbook else None,
        population_mean=mean,
        assumes_no_trend=mean_after is None,
        zone=zone,
        counterfactual=None if mean is None else straight_line(group, slope, mean, mean + trend),
        findings=tuple(_findings(by_mean, own, mean, zone)),
    )


def _findings(
    group: UnknownMean, own_slope: float, mean: float | None, zone: Interval | None
) -> Iterator[Finding]:
    if own_slope != group.slope:
        yield Finding(
            "implausible_slope",
            f"The group's own slope of after on before is {own_slope:.3g}, but a population "
            f"measured twice on one scale has one from {SLOPES[0]:g} to {SLOPES[1]:g}. So "
            f"{group.slope:g} is used. To trust their own, give {option('method', 'line')}.",
        )
    if mean is None:
        return
    distance = abs(formulas.z_score(mean, group.mean_before, group.sd_before))
    yield from _own_mean(distance, mean, zone)
    if distance > _FAR_SDS and not group.bend:
        yield Finding(
            "extrapolation",
            f"The population mean is {distance:.2g} of the group's SDs from the group, so the "
            "answer rests on its line staying straight that far.",
        )


def _own_mean(distance: float, mean: float, zone: Interval | None) -> Iterator[Finding]:
    inside = zone is not None and zone[0] <= mean <= zone[1]
    if inside or distance < _OWN_MEAN_SDS:
        where = "inside the selected zone" if inside else "close to the treated group's own"
        yield Finding(
            "selected_sample",
            f"The population mean, {mean:g}, is {where}. It must be the mean of everyone who was "
            "screened; the group's own hides all regression to the mean.",
        )
