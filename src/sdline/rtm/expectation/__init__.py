"""How much change will appear with no treatment? (Gardner and Heady; Davis.)"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from sdline.core import distributions, formulas, validation
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.line.summary import Summary
from sdline.rtm.cut_off import SUSPECT_SD_RATIO, find_cut_off
from sdline.rtm.expectation.observed import as_observed
from sdline.rtm.expectation.result import MOST_BASELINES, Expectation
from sdline.rtm.expectation.screening import Screening
from sdline.rtm.givens import (
    SUMMARIES,
    Givens,
    Population,
    Share,
    both_sources,
    either,
    location,
    population_of,
    read_givens,
    refuse_file_options,
    sample,
)
from sdline.rtm.pairs import fit_pairs
from sdline.rtm.scales import different_scales, no_change
from sdline.rtm.selection import selection_of
from sdline.sources.files.options import NO_OPTIONS, ReadOptions

_RARE = 1e-4
_CUT_OFF = Finding(
    "selected_sample",
    "These rows seem to be cut off at an entry threshold already. If so, the answer is too small: "
    "give the rows of everyone who was screened.",
)
_NO_CHANGE: dict[str, Any] = {
    **dict.fromkeys(("trend", "rtm_change", "rtm_change_se", "rtm_change_ci")),
    **dict.fromkeys(("sd_change", "share_leaving")),
    "rtm_change_by_baselines": {},
}


def expect(
    population: Any = None,
    after: Any = None,
    data: Any = None,
    *,
    before: Any = None,
    givens: Givens | None = None,
    below: float | None = None,
    above: float | None = None,
    lowest: Share | None = None,
    highest: Share | None = None,
    group_mean: float | None = None,
    baselines: int = 1,
    under: float | None = None,
    group_size: int | None = None,
    level: Share = 0.95,
    reading: ReadOptions = NO_OPTIONS,
    name_x: str = "",
    name_y: str = "",
    unit_x: str = "",
    unit_y: str = "",
) -> Expectation:
    """How much will a group that was picked for its baseline change, with no treatment?

    - Describe everyone who was screened: as a `population`, by typed `givens`, or by their
      untreated rows. Those are `before` (which may come first) and `after`, as runs of values or
      as columns of `data`.
    - Pick the group by the cut-offs `below` and `above`, or as the `lowest` or `highest`: a share,
      or a count out of n.
      Or give its known baseline `group_mean`, which needs no normal curve.
    - `baselines` readings are averaged before picking. `under` asks how many would keep regression
      to the mean within that size.
    - `group_size` asks how far the mean change of so many can stray.
    - `level` is the confidence level, and `reading` says how a file is read.
    - `name_x`, `name_y`, `unit_x` and `unit_y` label before and after.

    >>> found = expect(Population(mean_x=60, sd_x=15, r=0.6), below=40, under=4)
    >>> round(found.mean_before, 2), round(found.mean_after, 2), found.baselines_needed
    (33.03, 43.82, 4)
    """
    typed = read_givens(givens or {}, (*SUMMARIES, "x"))
    group_mean = either("group_mean", group_mean, typed, "x")
    line = pairs = None
    if isinstance(population, Population | Summary) or typed.keys() - {"x"}:
        if data is not None:
            raise both_sources(data)
        refuse_file_options(reading, before=before, after=after)
    elif data is not None or not (after is None or isinstance(after, str)):
        before = either(
            "before", before, {} if population is None else {"population": population}, "population"
        )
        line, pairs = fit_pairs(before, after, data, reading)
        population = Population.from_unselected(sample(line, "everyone", 4))
        unit_x, unit_y = unit_x or line.unit_x, unit_y or line.unit_y
    if givens is not None and line is None:
        population = either("population", population, {"givens": population_of(typed)}, "givens")
    if not isinstance(population, Population):
        raise SdlineError(
            "expect needs an rtm.Population: the summaries of everyone screened, since a selected "
            "group's own give a far wrong answer. If this Summary does describe everyone, pass "
            "rtm.Population.from_unselected(summary). For rows, give before, after and any data."
        )
    scales = different_scales(population, unit_x, unit_y)
    if scales and (under is not None or group_size is not None):
        asked = "under" if group_size is None else "group_size"
        raise SdlineError(f"{scales} So there is no change for {option(asked)}.", about=asked)
    selection = selection_of(below, above, lowest, highest)
    selection = selection and selection.as_share(population.n)
    if selection is None and group_mean is None:
        raise SdlineError(
            f"Say who is selected: {option('below')}, {option('above')}, {option('lowest')} or "
            f"{option('highest')}, or give {option('group_mean')}."
        )
    level, baselines = validation.level(level), validation.count("baselines", baselines, 1)
    validation.between("baselines", baselines, 1, MOST_BASELINES)
    under = None if under is None else validation.positive("under", under)
    group_size = None if group_size is None else validation.count("group_size", group_size, 1)
    group_mean = None if group_mean is None else location("group_mean", group_mean)
    r, sd_y = population.r, population.sd_y
    if r < 0 and (baselines > 1 or under is not None):
        raise SdlineError(f"r is {r:g}; averaging baselines needs an r of 0 or more.", about="r")
    screening = Screening(
        population.mean_x, population.sd_x, sd_y, r, baselines, selection, group_mean
    )

    @cache
    def with_baselines(count: int) -> float:
        return screening._replace(baselines=count).rtm_change()

    work = screening.calculate(population.mean_y, same_scale=not scales)
    sd, slope, rtm_change = work.values["SD"], work.values["slope"], with_baselines(baselines)
    trend, z = population.mean_y - population.mean_x, distributions.normal_critical(level)
    se = None if population.n is None else screening.centred().rtm_change_se(population.n)
    needed = None
    if under is not None:  # each is tried, since more baselines can overshoot
        counts = range(1, MOST_BASELINES + 1)
        needed = next((count for count in counts if abs(with_baselines(count)) <= under), None)
    shown = sorted({1, 2, 3, 4, baselines, needed or 1}) if r >= 0 else [1]
    r_baseline = min(1.0, work.values["R"])
    scatter = formulas.rms_error(sd_y, formulas.rms_ratio(r_baseline))
    zone = share = leaving = sd_before = sd_after = sd_change = r_selected = None
    if selection is not None:
        zone, part = selection.zone_of_normal(screening.mean, sd), screening.normal_zone(sd)
        ends = (formulas.z_score(end, population.mean_y, sd_y) for end in zone)
        share, leaving = part.share, part.share_outside(r_baseline, *ends)
        sd_before = sd * math.sqrt(part.variance)
        sd_after = math.hypot(slope * sd_before, scatter)
        r_selected = slope * sd_before / sd_after if sd_after else None
        sd_change = formulas.sd_change(sd_before, sd_after, r_selected or 0)
    stray = scatter if sd_change is None or group_mean is not None else sd_change
    found = Expectation(
        population=population,
        selection=selection,
        group_mean=group_mean,
        zone=zone,
        share_selected=share,
        share_leaving=leaving,
        mean_before=work.values["mean_before"],
        mean_after=work.values["mean_after"],
        trend=trend,
        rtm_change=rtm_change,
        rtm_change_se=se,
        rtm_change_ci=None if se is None else formulas.around(rtm_change, z, se),
        sd_before=sd_before,
        sd_after=sd_after,
        sd_change=sd_change,
        r_selected=r_selected,
        baselines=baselines,
        sd_baseline=sd,
        slope=slope,
        rtm_change_by_baselines={str(count): with_baselines(count) for count in shown},
        under=under,
        baselines_needed=needed,
        group_size=group_size,
        group_change_range=None
        if group_size is None
        else formulas.around(trend + rtm_change, z, stray / math.sqrt(group_size)),
        name=name_x or name_y,
        unit=unit_x or unit_y,
        level=level,
        calculation=work,
        basis="normal" if group_mean is None else "line",
        same_scale=not scales,
    )
    if pairs and group_mean is None and baselines == 1 and under is None:
        found = as_observed(found, pairs)
    notes = [*_findings(found, has_rows=pairs is not None), *found.findings]
    if line and pairs:
        found = replace(found, provenance=replace(line.provenance, index=None))
        notes = [*line.notes, *notes, *([_CUT_OFF] if find_cut_off(*pairs) else [])]
    if scales:
        notes.append(no_change(scales))
        found = replace(found, **_NO_CHANGE)
    return replace(found, findings=tuple(notes))


def _findings(found: Expectation, *, has_rows: bool) -> Iterator[Finding]:
    zone, share = found.zone, found.share_selected
    cutoffs = found.selection.cutoffs if found.selection else (-math.inf, math.inf)
    holds_mean = any(map(math.isfinite, cutoffs)) and cutoffs[0] <= found.mean_x <= cutoffs[1]
    if holds_mean and not has_rows:
        yield Finding(
            "selected_sample",
            f"The population's mean, {found.mean_x:g}, lies inside the selected zone. If these are "
            "the selected group's own summaries, the answer is far too small: use those of "
            "everyone who was screened.",
        )
    elif found.sd_y > SUSPECT_SD_RATIO * found.sd_x and found.same_scale and not has_rows:
        yield Finding(
            "selected_sample",
            "The second SD is much larger than the first, as it is within a selected group. Make "
            "sure that these summaries describe everyone who was screened.",
        )
    outward = (found.rtm_change or 0) * (found.mean_before - found.mean_x) > 0
    if found.slope > 1 and found.same_scale and (outward or not has_rows):
        yield Finding(
            "spreading",
            "The population spreads out so much that the group moves away from the mean in these "
            "units, though it still moves toward it in SDs.",
        )
    if zone and found.group_mean is not None and not zone[0] <= found.group_mean <= zone[1]:
        yield Finding("zone", "The group's mean lies outside the selected zone. Check both.")
    if share is not None and share < _RARE and found.basis != "rows":
        yield Finding(
            "extrapolation",
            "Fewer than 1 in 10,000 are selected. Real data seldom follow the normal curve so far.",
        )
