"""Staggered starts: each wave against the not yet treated, and the waves' effects pooled.

The never treated alone would not do as controls: they are those who did not do badly later. For the
same reason a wave is followed only until the next begins, and takes the worst of its controls.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress

import numpy as np

from sdline.core import formulas
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.moments import Moments
from sdline.relations.calculation import q
from sdline.rtm.estimate import Estimate, Spanning
from sdline.rtm.rows import Floats, left_out
from sdline.rtm.time_order import in_brief
from sdline.rtm.treatment.designs import Plan, from_rows, refuse_unused
from sdline.rtm.treatment.parts import Parts, observe, split
from sdline.rtm.treatment.units import Units

_CARRIED_OVER = ("gaps", "dropout")


def pool_waves(waves: Sequence[Units], plan: Plan) -> Parts:
    """Each treated unit counts once, with its wave's effect."""
    refuse_unused("staggered starts", population=plan.population, population_mean=plan.mean)
    plan = replace(plan, unit_x="one", unit_y="one")  # one wave's after is the next one's before
    parts_by_start, errors, failed = {}, [], dict[str, SdlineError]()
    for units in waves:
        try:
            if not units.arms.control.any():
                raise SdlineError("No untreated units were left to compare them with.")
            part = from_rows(units, plan)
            errors.append(_errors(part))
            parts_by_start[units.names_after[0]] = part
        except SdlineError as error:
            failed[units.names_after[0]] = error
    if not (parts := [*parts_by_start.values()]):
        raise next(iter(failed.values()))
    treated = reduce(Moments.merge, (part.treated for part in parts))
    weights = np.array([part.n_treated for part in parts]) / treated.n
    weighted = weights[:, None] * errors
    shared = max(float(np.sum(weighted.sum(axis=0) ** 2) - np.sum(weighted**2)), 0)
    owns = [part.estimate for part in parts if part.estimate]
    sampling = [part.calculation.values.get("sampling_error", part.effect_se) for part in parts]
    estimate, noise, bend = _mean(owns, np.array(sampling), weights, shared)
    if any(isinstance(own, Spanning) for own in owns):
        rivals = [own.rival if isinstance(own, Spanning) else own for own in owns]
        rival, _, _ = _mean(rivals, np.array([each.se for each in rivals]), weights, shared)
        estimate = Spanning(estimate.value, estimate.se, estimate.df, rival)
    work = observe(treated)
    work.step("The means over the waves", "Each wave counts by its number of treated.")
    work.state("effect", estimate.value)
    work.state("trend", float(weights @ [part.trend for part in parts]))
    work.step(
        "Join the sampling error with an allowance for not knowing the curve",
        "The first includes the covariance from shared controls. The second does not average out.",
    )
    work.values |= {"sampling_error": noise, "allowance": bend}
    work.find("SE", formulas.sqrt(q.sampling_error**2 + q.allowance**2))
    notes = {
        note.kind: replace(note, message=f"In the wave of {began}: {note.message}")
        for began, part in reversed(parts_by_start.items())
        for note in part.findings
        if note.kind in _CARRIED_OVER
    }
    if failed:
        message = f"Those who began in {in_brief([*failed])} are left out. {[*failed.values()][-1]}"
        notes["wave"] = Finding("wave_left_out", message)
    first = parts[0]
    unused = np.all([~part.history.kept for part in parts if part.history], axis=0)
    reason = f"having no before and after to compare: {in_brief([*compress(waves[0].ids, unused)])}"
    return replace(
        split("staggered", work, treated, estimate, plan.level),
        by_wave=tuple(parts),
        untreated=first.untreated,
        method=plan.method or "curves",
        arms=first.arms,
        dropouts_treated=sum(part.dropouts_treated or 0 for part in parts),
        dropouts_untreated=first.dropouts_untreated,
        dropped=int(unused.sum()),
        name_y=first.name_y,
        unit=first.unit,
        per=first.per,
        provenance=first.provenance,
        findings=(
            *waves[0].findings,
            *left_out(int(unused.sum()), reason, "unit"),
            *notes.values(),
        ),
    )


def _errors(part: Parts) -> Floats:
    """Each unit's part in the wave's error, and 0 for those that it does not use."""
    assert part.history is not None
    history, errors = part.history, np.zeros(len(part.history.kept))
    errors[history.kept] = history.regressions.errors(history.regressions.ancova)
    return errors


def _mean(
    estimates: Sequence[Estimate], sampling: Floats, weights: Floats, shared: float
) -> tuple[Estimate, float, float]:
    """Also the two parts of its SE. What is not `sampling` error may be a bias that all share."""
    values, ses, dfs = np.array([(each.value, each.se, each.df) for each in estimates]).T
    noise = math.sqrt(np.sum((weights * sampling) ** 2) + shared)
    bend = float(weights @ np.sqrt(np.maximum(ses**2 - sampling**2, 0)))
    df = formulas.satterthwaite_df(weights * ses, dfs)
    return Estimate(float(weights @ values), math.hypot(noise, bend), float(df)), noise, bend
