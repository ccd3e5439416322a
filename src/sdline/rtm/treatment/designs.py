"""Which design the rows allow, and what about them deserves a note."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Literal

import numpy as np

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.moments import Interval, Moments
from sdline.core.options import in_python, option
from sdline.rtm.estimate import NOTABLE_P, Estimate
from sdline.rtm.givens import Population
from sdline.rtm.rows import Flags, Floats, left_out
from sdline.rtm.scales import Summaries, different_scales
from sdline.rtm.time_order import in_brief
from sdline.rtm.treatment.alone import against_population, treated_alone
from sdline.rtm.treatment.comparison import compare
from sdline.rtm.treatment.groups import IMBALANCE_P, ancova, merged, moments_of
from sdline.rtm.treatment.history import History, fill_gaps
from sdline.rtm.treatment.parts import MarkedPairs, Parts, on_scales
from sdline.rtm.treatment.regression import LEAST_UNTREATED, follows_a_rule, midranks
from sdline.rtm.treatment.units import Units

Method = Literal["curves", "line", "ancova"]
_SEPARATED = 0.9


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """What the user knows beyond the groups' own values, and how they want it analysed."""

    method: Method | None
    mean: float | None
    mean_after: float | None
    population: Population | None
    level: float
    unit_x: str | None
    unit_y: str | None

    def scales(self, summaries: Summaries | Population) -> str:
        return different_scales(summaries, self.unit_x, self.unit_y)

    def lasting(self, treated: Moments, control: Moments) -> tuple[float, str]:
        """The slope at which a gap between the groups lasts whole, and why if it is not 1."""
        within = _summaries(control, treated)
        # Selection narrows each group's first values, so the scale is judged by everyone's.
        reason = self.scales(within._replace(sd_x=_summaries(merged(treated, control)).sd_x))
        return within.sd_y / within.sd_x if reason and within.sd_x else 1, reason

    def alone(self, group: Moments, zone: Interval | None) -> Parts:
        if self.method not in (None, "line"):
            raise SdlineError(
                "There are no untreated to compare with. Say who was treated, or leave out "
                f"{option('randomised')} and {option('method')}.",
                about="method",
            )
        everyone, own = self.population if self.method is None else None, _summaries(group)
        known = self.scales(everyone) if everyone and self.mean_after is not None else ""
        own = own._replace(sd_x=everyone.sd_x) if everyone else own
        if not known and (reason := self.scales(own)):
            raise SdlineError(
                f"{reason} The treated alone then need everyone's means and SDs on both, with "
                f"{option('population_r')}. If they are one measure, give the same "
                f"{option('unit_x')} and {option('unit_y')}.",
                about="after",
            )
        if everyone is not None:
            found = against_population(group, everyone, zone, self.level)
            return on_scales(replace(found, assumes_no_trend=self.mean_after is None), known)
        textbook = self.method == "line"
        return treated_alone(group, self.mean, self.mean_after, zone, self.level, textbook=textbook)

    def two_groups(self, treated: Moments, control: Moments) -> Parts:
        self.refuse_population("a control group")
        refuse_unused("summaries", method=None if self.method == "ancova" else self.method)
        (lasting, reason), randomised = self.lasting(treated, control), self.method == "ancova"
        found = ancova(
            treated, control, self.mean, self.level, randomised=randomised, lasting=lasting
        )
        return on_scales(found, reason)

    def refuse_population(self, design: str) -> None:
        name = "population" if in_python() else "population_r"
        refuse_unused(design, **{name: self.population}, population_mean_after=self.mean_after)


def _summaries(group: Moments, *others: Moments) -> Summaries:
    """The first group's means, and the SDs within them all."""
    groups = (group, *others)
    df = max(sum(each.n - 1 for each in groups), 1)
    sd_x = math.sqrt(sum(each.sxx for each in groups) / df)
    sd_y = math.sqrt(sum(each.syy for each in groups) / df)
    return Summaries(float(group.mean_x), sd_x, float(group.mean_y), sd_y)


def refuse_unused(design: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise SdlineError(f"{option(name)} has no use with {design}. Leave it out.", about=name)


def from_rows(units: Units, plan: Plan) -> Parts:
    arms, row = units.arms, "unit" if units.is_long else "row"
    plan = replace(plan, unit_x=plan.unit_x or units.unit_x, unit_y=plan.unit_y or units.unit)
    has_before, has_after = (~np.isnan(part).all(axis=0) for part in (units.before, units.after))
    started = has_before & (arms.treated | arms.control)
    complete, lost = started & has_after, started & ~has_after
    if not arms.treated[complete].any():
        raise SdlineError("No treated row has both measurements, so there is no change to explain.")
    history, gaps = _history(units, complete)
    pairs = MarkedPairs(
        before=history.before[-1], after=history.mean_after(), treated=history.treated
    )
    if pairs.treated.all():
        found = plan.alone(moments_of(pairs.before, pairs.after), units.zone)
    else:
        found = _with_untreated(history, pairs, units.zone, plan)
    unmeasured, outside = "having no first measurement", "being in neither group"
    if units.is_long:
        names = in_brief([*compress(units.ids, np.logical_not(has_before))])
        outside = "being treated earlier, or in neither group"
        unmeasured = f"having no value before {units.names_after[0]}: {names}"
    starts = np.nanmean(units.before[:, started], axis=0)
    return replace(
        found,
        pairs=pairs,
        history=history,
        arms=arms.names,
        picked=units.picked,
        treated_units=tuple(compress(units.ids if units.picked else (), arms.treated)) or None,
        per=units.per,
        dropped=int((~complete).sum()),
        dropouts_treated=int((lost & arms.treated).sum()),
        dropouts_untreated=int((lost & arms.control).sum()),
        name_x=units.name_x,
        name_y=units.name_y,
        unit=units.unit,
        provenance=replace(units.rows.provenance, index=None),
        findings=(
            *units.findings,
            *left_out(int((~has_before).sum()), unmeasured, row),
            *left_out(int((has_before & ~started).sum()), outside, row),
            *gaps,
            *_dropout(starts, lost[started], arms.treated[started]),
            *found.findings,
        ),
    )


def _history(units: Units, complete: Flags) -> tuple[History, list[Finding]]:
    """A period that one group lacks altogether cannot compare the groups, and is left out."""
    treated, notes, kept = units.arms.treated[complete], [], []
    for values, names in ((units.before, units.names_before), (units.after, units.names_after)):
        values = values[:, complete]
        known = ~np.isnan(values)
        shared = known[:, treated].any(axis=1) & (known[:, ~treated].any(axis=1) | treated.all())
        if not known[shared].any(axis=0).all():
            raise SdlineError(
                "Some units were measured only in periods for which the other group has no "
                f"values, such as {names[shared.argmin()]}. Leave out those periods."
            )
        if not shared.all():
            lacking = in_brief([names[at] for at in np.flatnonzero(~shared)])
            notes.append(Finding("empty_period", f"A group has no values for {lacking}: left out."))
        kept.append((values[shared], tuple(names[at] for at in np.flatnonzero(shared))))
    (before, names_before), (after, names_after) = kept
    if treated.all() and len(before) + len(after) > 2:
        raise SdlineError(
            "Several periods help only beside untreated units, and all of these count as treated. "
            f"Say who was with {option('treated')}, {option('treated_units')} or a rule such as "
            f"{option('lowest', '10%')}; or give one period before and one after.",
            about="treated",
        )
    if count := int(np.isnan(before).sum() + np.isnan(after).sum()):
        message = (
            f"{count:,} of {before.size + after.size:,} values are missing, and were allowed for "
            "from the same unit's other periods. That holds unless they went missing for being "
            "high or low."
        )
        notes.append(Finding("gaps", message))
    history = History(
        before=fill_gaps(before),
        after=after,
        treated=treated,
        kept=complete,
        names_before=names_before,
        names_after=names_after,
    )
    return history, notes


def _with_untreated(
    history: History, pairs: MarkedPairs, zone: Interval | None, plan: Plan
) -> Parts:
    is_selected, both_ends = zone is not None, _at_both_ends(pairs)
    zone = zone or _zone_filled(pairs)
    by_rule = bool(zone or both_ends or plan.method) or follows_a_rule(
        history.terms(), pairs.treated
    )
    is_trial = plan.method == "ancova"
    if plan.method is None and not history.is_several:
        is_few = (~pairs.treated).sum() < LEAST_UNTREATED
        is_trial = (is_few and not is_selected) or not (by_rule or _began_unequal(pairs))
    ours, theirs = (
        moments_of(pairs.before[rows], pairs.after[rows])
        for rows in (pairs.treated, ~pairs.treated)
    )
    groups = ours, theirs
    if is_trial and not history.is_several:
        found = plan.two_groups(*groups)
    else:
        plan.refuse_population("rows for the untreated")
        if by_rule and not is_trial:
            refuse_unused("rows for the untreated", population_mean=plan.mean)
        method, (slope, reason) = plan.method or "curves", plan.lasting(*groups)
        lasting = None if by_rule else slope
        found = compare(history, pairs, groups, method, plan.mean, plan.level, lasting=lasting)
        found = on_scales(replace(found, zone=None if is_trial else zone), reason)
    notes = []
    if both_ends:
        message = (
            "The treated lie at both extremes, whose changes can cancel. Analyse each end on "
            f"its own, leaving out the other with {option('where')}."
        )
        notes.append(Finding("both_extremes", message))
    return replace(found, findings=(*notes, *found.findings))


def _began_unequal(pairs: MarkedPairs) -> bool:
    """By ranks, which a skewed scale cannot hide a gap from."""
    gap = _gap(midranks(pairs.before), pairs.treated)
    return gap is not None and gap.p < IMBALANCE_P


def _zone_filled(pairs: MarkedPairs) -> Interval | None:
    """The cut-offs, if no untreated row starts strictly among the treated."""
    treated, others = pairs.before[pairs.treated], pairs.before[~pairs.treated]
    low, high = float(treated.min()), float(treated.max())
    if high <= others.min() and low < others.max():
        return -math.inf, high
    if low >= others.max() and high > others.min():
        return low, math.inf
    # A band needs enough treated rows to rule out chance, and no untreated row inside it.
    apart = len(treated) >= LEAST_UNTREATED and not ((low <= others) & (others <= high)).any()
    return (low, high) if apart else None


def _at_both_ends(pairs: MarkedPairs) -> bool:
    treated, others = pairs.before[pairs.treated], pairs.before[~pairs.treated]
    under, over = int((treated < others.min()).sum()), int((treated > others.max()).sum())
    return min(under, over) > 1 and under + over > _SEPARATED * len(treated)


def _dropout(before: Floats, lost: Flags, treated: Flags) -> Iterator[Finding]:
    if not lost.any():
        return
    for whom, among in (("Those", np.ones_like(lost)), ("The treated", treated)):
        if (gap := _difference(before[among], lost[among])) is not None:
            yield Finding(
                "dropout",
                f"{whom} with no second measurement started {abs(gap):.3g} "
                f"{'higher' if gap > 0 else 'lower'} than the rest, more than chance explains. "
                "The answer holds if leaving depended on the first measurement alone, but not if "
                "it depended on how things went.",
            )
            return
    if _difference(lost.astype(float), treated) is not None:
        yield Finding(
            "dropout",
            f"{lost[treated].mean():.0%} of the treated and {lost[~treated].mean():.0%} of the "
            "untreated have no second measurement. If leaving depended on how things went, the "
            "effect is biased.",
        )


def _difference(values: Floats, marked: Flags) -> float | None:
    """The marked values' mean less the others', if a t-test finds it notable."""
    gap = _gap(values, marked)
    return gap.value if gap is not None and gap.p < NOTABLE_P else None


def _gap(values: Floats, marked: Flags) -> Estimate | None:
    if len(values) < 3 or marked.all() or not marked.any():
        return None
    line = moments_of(marked.astype(float), values)
    se = math.sqrt(max(line.sse, 0) / (line.n - 2) / line.sxx)
    return Estimate(float(line.sxy / line.sxx), se, line.n - 2)
