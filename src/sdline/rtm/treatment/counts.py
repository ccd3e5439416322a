"""Did it work, for counts of events? Empirical-Bayes before and after (Hauer 1997).

`options` holds those of exposure, exposure_after, predicted, predicted_after and overdispersion
that the caller gave, each as one number for all or as a column.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sdline.core import distributions, formulas
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.relations.calculation import Calculation, q
from sdline.rtm.givens import location
from sdline.rtm.rows import Flags, Floats, Rows, left_out
from sdline.rtm.treatment.arms import Arms
from sdline.rtm.treatment.counts_model import Ratio, follow_up, gamma_prior, own_relative_variance
from sdline.rtm.treatment.counts_result import CountEffect, Sites

_PREDICTIONS = ("predicted", "predicted_after", "overdispersion")
_LEAST_UNTREATED = 8
_BEND = 0.04
"""The line's likely error, as a share of the log of how far the treated lie from the others."""
_DRIFT = 0.1
"""How much of the log of the sites' lead over their predictions may fade or grow by itself."""
_PLAIN_SCATTER_P = 0.01


class _Expected(NamedTuple):
    work: Calculation
    sites: Sites
    ratios: tuple[Ratio, ...]
    unregressed: float
    """The treated sites' count before, carried forward by exposure and trend alone."""
    findings: tuple[Finding, ...] = ()


def count_columns(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the options that must be read with the rows."""
    predictions = [role for role in _PREDICTIONS if role in given]
    if predictions and (missing := [role for role in _PREDICTIONS if role not in given]):
        raise SdlineError(
            f"{option(predictions[0])} needs {' and '.join(map(option, missing))} too.",
            about=missing[0],
        )
    if predictions and len(given) > len(predictions):
        raise SdlineError(
            f"Predictions allow for exposure already. Leave {option('exposure')} out.",
            about="exposure",
        )
    if not predictions and "exposure" not in given:
        raise SdlineError(
            f"{option('exposure_after')} needs {option('exposure')} too.", about="exposure"
        )
    return {role: value for role, value in given.items() if not isinstance(value, Real)}


def count_effect(
    rows: Rows, arms: Arms, options: Mapping[str, Any], level: float, *, randomised: bool
) -> CountEffect:
    """A row in neither arm is left out, as are the untreated where predictions are given."""
    rows, treated, control = _checked(rows, options), arms.treated, arms.control
    numbers, is_given = rows.numbers, "predicted" in rows.numbers
    sizes = ("predicted", "predicted_after") if is_given else ("exposure", "exposure_after")
    wanted = treated if is_given else treated | control
    usable = rows.complete("before", "after", *sizes, *["overdispersion"] * is_given)
    kept = wanted & usable & (numbers[sizes[0]] > 0) & (numbers[sizes[1]] > 0)
    if not treated[kept].any():
        raise SdlineError("No treated site has both its counts and its exposure.", about="treated")
    before, after, size, size_after = (numbers[role][kept] for role in ("before", "after", *sizes))
    sites = Sites(before, after, size, size_after, treated[kept], expected=size_after)
    work, sites, ratios, unregressed, notes = (
        _from_predictions(sites, numbers["overdispersion"][kept])
        if is_given
        else _from_untreated(sites, randomised=randomised)
    )
    if is_given and control.any():
        message = (
            "The untreated sites were not used. To learn the trend and the noise from them, give "
            f"the predictions as {option('exposure')} and {option('exposure_after')}."
        )
        notes = (*notes, Finding("untreated_unused", message))
    lost = int((wanted & ~kept).sum())
    found = CountEffect(
        method="predicted" if is_given else "untreated_sites",
        sites=sites,
        ratios=ratios,
        ratio=float(work.values["ratio"]),
        ratio_se=float(work.values["SE"]) if "SE" in work.values else None,
        unregressed=unregressed,
        dropped=int((~kept).sum()),
        name_x=rows.names["before"],
        name_y=rows.names["after"],
        level=level,
        calculation=work,
        provenance=replace(rows.provenance, index=None),
        findings=(*rows.findings, *left_out(lost, "a missing value or an exposure of 0"), *notes),
    )
    work.step("The interval", "These are the ratios under which the observed count is plausible.")
    for name, end in zip(("low", "high"), found.ratio_ci, strict=True):
        work.state(name, end)
    return found


def _checked(rows: Rows, options: Mapping[str, Any]) -> Rows:
    numbers, names = dict(rows.numbers), dict(rows.names)
    for role, value in options.items():
        if isinstance(value, Real) and role not in numbers:
            if location(role, value) < 0 or (value == 0 and role != "overdispersion"):
                raise SdlineError(f"{role} is {value}; it must be above 0.", about=role)
            numbers[role], names[role] = np.full(len(rows.positions), float(value)), role
    if "exposure" in numbers and "exposure_after" not in numbers:
        numbers["exposure_after"], names["exposure_after"] = numbers["exposure"], names["exposure"]
    rows = replace(rows, numbers=numbers, names=names)
    for role in options.keys() & numbers.keys():
        rows.refuse(role, numbers[role] < 0, "It cannot be negative.")
    for role, ending in (("before", ""), ("after", "_after")):
        size = ("exposure" if "exposure" in numbers else "predicted") + ending
        rows.refuse_uncounted(role)
        bad = (numbers[role] > 0) & (numbers[size] == 0)
        rows.refuse(role, bad, f"Its {names[size]} is 0, so it must be 0 too.")
    return rows


def _from_predictions(sites: Sites, k: Floats) -> _Expected:
    """The Highway Safety Manual's method (2010, chapter 9)."""
    work = Calculation(k=k, predicted=sites.exposure, count=sites.before)
    work.values["predicted_after"] = sites.exposure_after
    work.step("Weigh each site's count against its prediction", "Shown for the first site.")
    work.find("weight", 1 / (1 + q.k * q.predicted))
    work.find("estimate", q.weight * q.predicted + (1 - q.weight) * q.count)
    work.step("Carry the estimate into the later period")
    growth = work.find("growth", q.predicted_after / q.predicted)
    expected = work.find("site_expected", q.growth * q.estimate)
    variance = work.find("site_variance", q.growth**2 * (1 - q.weight) * q.estimate)
    work.step("Add up the treated sites")
    observed = work.state("observed", float(sites.after.sum()))
    total = work.state("expected", float(expected.sum()))
    work.state("variance", float(variance.sum()))
    work.step("The ratio", "Dividing by 1 + u removes the bias of an uncertain denominator.")
    relative_variance = work.find("u", q.variance / q.expected**2)
    work.find("ratio", q.observed / q.expected / (1 + q.u))
    drift = (_DRIFT * math.log(total / sites.exposure_after.sum())) ** 2
    ratios, notes = [Ratio(observed, total, relative_variance + drift)], []
    if observed:
        work.find("SE", q.ratio * formulas.sqrt(1 / q.observed + q.u) / (1 + q.u))
    if observed and (df := len(expected) - 1):
        scale = observed / total
        squares = (sites.after - scale * expected) ** 2 / (scale * expected + scale**2 * variance)
        factor = float(squares.sum()) / df
        if distributions.f_p(factor, df, math.inf) < _PLAIN_SCATTER_P:
            relative_variance = max(
                relative_variance * factor, own_relative_variance(sites.after, expected, factor)
            )
            # If that much of the variance before was noise too, the counts deserve less weight.
            weight = np.minimum(factor * work.values["weight"], 1)
            less = float(growth @ (weight * sites.exposure + (1 - weight) * sites.before))
            ratios = [
                Ratio(observed, each, relative_variance + drift, factor, df)
                for each in (total, less)
            ]
            message = (
                f"The later counts vary {factor:.1f} times as much as the predictions allow, as "
                "when events come in clusters. The interval is widened for that."
            )
            notes.append(Finding("overdispersed", message))
    sites = sites._replace(expected=expected)
    return _Expected(work, sites, tuple(ratios), float(growth @ sites.before), tuple(notes))


def _from_untreated(sites: Sites, *, randomised: bool) -> _Expected:
    before, after, exposure, exposure_after, treated, _ = sites
    others = int((~treated).sum())
    if others < _LEAST_UNTREATED or not (before.any() and after[~treated].any()):
        has = f"There are {others}" if others < _LEAST_UNTREATED else "They have no events"
        raise SdlineError(
            f"Untreated sites must show what would have happened anyway. {has}: give at least "
            f"{_LEAST_UNTREATED}, with events before and after, or else {option('predicted')}.",
            about="treated",
        )
    # The untreated alone would be a sample cut off at the top, and nobody was treated before.
    mean, k = gamma_prior(before, exposure)
    order = np.argsort(~treated, kind="stable")
    work = Calculation(count=before[order], exposure=exposure[order])
    work.values["exposure_after"] = exposure_after[order]
    work.step("How true rates spread", "From the counts before, at all the sites.")
    work.state("mean_rate", mean)
    work.state("k", k)
    work.step("Weigh each site's rate against the mean", "Shown for the first treated site.")
    work.find("weight", 1 / (1 + q.k * q.mean_rate * q.exposure))
    rates = work.find("estimate", q.weight * q.mean_rate + (1 - q.weight) * q.count / q.exposure)
    usual, estimate = mean * exposure_after, rates[order.argsort()] * exposure_after
    line = follow_up(after, usual, estimate, treated)
    work.step("What followed at the untreated sites", "A line of later counts on the estimates.")
    work.state("trend", line.trend)
    work.state("lasting", line.lasting)
    rate = q.mean_rate + q.lasting * (q.estimate - q.mean_rate)
    expected = work.find("site_expected", q.exposure_after * q.trend * rate)[order.argsort()]
    work.step("Add up the treated sites")
    observed = work.state("observed", float(after[treated].sum()))
    total = work.state("expected", float(expected[treated].sum()))
    work.find("ratio", q.observed / q.expected)

    clustering, own = max(line.scatter.clustering, 1.0), expected[treated]
    scatter = line.scatter.clustering * line.scatter.spread * float(own @ own) / total**2
    reach = total / usual[treated].sum() / (after[~treated].sum() / usual[~treated].sum())
    relative_variance = max(scatter, own_relative_variance(after[treated], own, clustering))
    relative_variance += line.variance / total**2 + (_BEND * math.log(reach)) ** 2
    work.step(
        "The noise", "u is the expected count's relative variance; lone events have clustering 1."
    )
    work.state("clustering", clustering)
    work.state("u", float(relative_variance))
    if observed:
        work.find("SE", q.ratio * formulas.sqrt(q.clustering / q.observed + q.u))
    ratios = [Ratio(observed, total, float(relative_variance), clustering, others - 2)]
    carried = before * exposure_after / exposure
    ours, theirs = float(carried[treated].sum()), float(carried[~treated].sum())
    is_explained = randomised or _is_cut(before, treated) or _is_cut(before / exposure, treated)
    if ours and theirs and not is_explained:
        # If more than the count picked the sites, none of their lead need be luck.
        ratios.append(
            replace(
                ratios[0],
                expected=ours * float(after[~treated].sum()) / theirs,
                relative_variance=float(relative_variance + clustering / before[treated].sum()),
            )
        )
    unregressed = ours * float(expected.sum() / carried.sum())
    return _Expected(work, sites._replace(expected=expected), tuple(ratios), unregressed)


def _is_cut(values: Floats, treated: Flags) -> bool:
    ours, theirs = values[treated], values[~treated]
    return bool(ours.min() >= theirs.max() or ours.max() <= theirs.min())
