"""Does change depend on the baseline? (Pitman and Morgan; Oldham; Blomqvist.)"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sdline.core import formulas, validation
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.core.reliability import check_against_r, is_too_low
from sdline.line.summary import Summary
from sdline.relations.calculation import Calculation, q
from sdline.rtm.baseline.result import Change, true_slope
from sdline.rtm.cut_off import SUSPECT_SD_RATIO, CutOff, find_cut_off
from sdline.rtm.estimate import Estimate, exact_summaries
from sdline.rtm.givens import (
    SAMPLE,
    Givens,
    Share,
    either,
    read_givens,
    refuse_file_options,
    require_one_source,
    sample,
    spread,
    summary_of,
)
from sdline.rtm.pairs import fit_pairs, pairs_in
from sdline.rtm.scales import different_scales
from sdline.sources.files.options import NO_OPTIONS, ReadOptions

_RELIABILITIES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def change(
    before: Any = None,
    after: Any = None,
    data: Any = None,
    *,
    givens: Givens | None = None,
    reliability: Share | None = None,
    error_sd: float | None = None,
    population_sd: float | None = None,
    selected: bool = False,
    unselected: bool = False,
    level: Share = 0.95,
    reading: ReadOptions = NO_OPTIONS,
    name_x: str | None = None,
    name_y: str | None = None,
    unit_x: str | None = None,
    unit_y: str | None = None,
) -> Change:
    """Does change depend on the baseline, beyond what arithmetic and measurement error would give?

    - `before` and `after` are runs of values, or columns of `data`. In their place, give one
      `Summary` or typed `givens`.
    - Blomqvist's slope needs the baseline's `reliability` in the unselected population, or the SD
      of its measurement error, `error_sd`.
    - `selected` says that the group was picked for its baseline. Then `error_sd` needs
      `population_sd`, the SD before that selection. Rows are searched for an entry threshold
      anyway, unless the group is said to be `unselected`.
    - `level` is the confidence level, and `reading` says how a file is read.
    - `name_x`, `name_y`, `unit_x` and `unit_y` label before and after.

    >>> found = change(Summary(n=30, mean_x=50, sd_x=10, mean_y=48, sd_y=10, r=0.5))
    >>> found.r_change_baseline, found.r_from_arithmetic, found.pitman_p
    (-0.5, -0.5, 1.0)
    """
    typed = read_givens(givens or {}, (*SAMPLE, "reliability", "error_sd"))
    reliability = either("reliability", reliability, typed)
    error_sd = either("error_sd", error_sd, typed)
    level = validation.level(level)
    summaries = {name: value for name, value in typed.items() if name in SAMPLE}
    require_one_source(before, data, None if givens is None else summaries)
    if summaries:
        refuse_file_options(reading, before=before, after=after)
        before = summary_of(summaries, "the group")
    if isinstance(before, Summary):
        line, pairs = before, pairs_in(before)
    else:
        line, pairs = fit_pairs(before, after, data, reading)
    line = sample(line, "the group").at_level(level)
    line = line.named(name_x, name_y, unit_x=unit_x, unit_y=unit_y)
    if reason := different_scales(line, line.unit_x, line.unit_y):
        raise SdlineError(
            f"{reason} Their difference is not a change. Convert one; or, if they are one "
            f"measure, give the same {option('unit_x')} and {option('unit_y')}.",
            about="after",
        )
    n, rms_ratio, ratio = line.n or 0, line.estimates.rms_ratio, line.sd_y / line.sd_x
    if rms_ratio < 1e-12:
        raise SdlineError(
            f"r is {line.r:g}: after is an exact function of before, so there is nothing to test.",
            about="r",
        )
    population_sd = None if population_sd is None else spread("population_sd", population_sd)
    selected = selected or population_sd is not None
    if selected and unselected:
        raise SdlineError(
            f"{option('unselected', True)} contradicts {option('selected', True)} and "
            f"{option('population_sd')}. Keep one.",
            about="unselected",
        )
    cut_off = find_cut_off(*pairs) if pairs and not unselected else None
    findings = () if selected or unselected else tuple(_findings(ratio, cut_off))
    selected = selected or cut_off is not None
    reliability = _reliability(reliability, error_sd, population_sd, line.sd_x, selected)
    overall = _unselected(line, population_sd)
    doubts = check_against_r(
        () if reliability is None else (reliability,),
        *overall,
        "reliability" if error_sd is None else "error_sd",
        f"Check the {'reliability' if error_sd is None else 'error SD'}; if the group is more "
        f"varied than the population that it describes, give {option('population_sd')}.",
    )
    work = _calculate(line, reliability, selected)
    found = {name: float(value) for name, value in work.values.items() if value is not None}
    test = None if selected else Estimate(found["gap"], found["SE"], n - 2)
    crude = Estimate(found["crude_slope"], line.slope_se or 0, n - 2)
    factor = formulas.sd_line_slope_factor(crude.critical(level), rms_ratio, n)
    return Change(
        summary=line,
        sd_change=found["SD_of_change"],
        r_change_baseline=found["correlation"],
        r_from_arithmetic=found["with_equal_SDs"],
        crude=crude,
        reliability=reliability,
        plausible_reliabilities=tuple(
            each for each in _RELIABILITIES if not is_too_low((each,), *overall)
        ),
        selected=selected,
        cut_off=cut_off.value if cut_off else None,
        cut_off_side=cut_off.side if cut_off else None,
        spread_test=test,
        oldham_r=None if test is None else test.value / math.hypot(test.value, 2 * rms_ratio),
        variance_ratio=ratio**2,
        variance_ratio_ci=None if selected else ((ratio / factor) ** 2, (ratio * factor) ** 2),
        level=level,
        calculation=work,
        provenance=replace(line.provenance, index=None),
        findings=(*line.notes, *doubts, *findings),
    )


def _calculate(line: Summary, reliability: float | None, selected: bool) -> Calculation:
    sd_x, sd_y, r = exact_summaries(line.exact_moments(), line.ddof)
    work = Calculation(n=line.n, sd_x=sd_x, sd_y=sd_y, r=r, reliability=reliability)
    work.step(
        "The correlation of change with baseline",
        "The baseline is part of the change, with a minus sign.",
    )
    work.find("SD_of_change", formulas.sd_change(q.sd_x, q.sd_y, q.r))
    work.find("correlation", (q.r * q.sd_y - q.sd_x) / q.SD_of_change)
    work.find("with_equal_SDs", -formulas.sqrt((1 - q.r) / 2))
    if not selected:
        work.step("Did the spread change?")
        work.find("gap", q.sd_y / q.sd_x - q.sd_x / q.sd_y)
        work.find("SE", 2 * formulas.rms_ratio(q.r) / formulas.sqrt(q.n - 2))
        work.find("t", q.gap / q.SE)
    work.step("From the slope of after to the slope of change")
    work.find("slope", formulas.slope(q.r, q.sd_x, q.sd_y))
    work.find("crude_slope", q.slope - 1)
    if reliability is not None:
        work.find("true_slope", true_slope(q.slope, q.reliability))
    return work


def _unselected(line: Summary, population_sd: float | None) -> tuple[float, float]:
    """r in the whole population, and the number of unselected pairs that would know it as well."""
    assert line.r is not None
    assert line.n is not None
    if population_sd is None:
        return line.r, line.n
    explained = line.slope * population_sd  # selection leaves the slope and its scatter alone
    r = explained / math.hypot(explained, line.rms_error)
    # By the delta method, a narrow group's error in that slope adds this much to Fisher's variance.
    inflation = max(1, r**2 + (1 - r**2) * (population_sd / line.sd_x) ** 2)
    return r, 3 + (line.n - 3) / inflation


def _reliability(
    given: Share | None,
    error_sd: float | None,
    population_sd: float | None,
    sd_x: float,
    selected: bool,
) -> float | None:
    if given is not None:
        if error_sd is not None:
            raise SdlineError("reliability and error_sd say the same thing. Keep one.")
        return validation.between("reliability", given, 1e-6, 1)
    if error_sd is None:
        return None
    if selected and population_sd is None:
        raise SdlineError(
            "The group was picked for its baseline, so its own SD is too small to give a "
            "reliability. Give "
            f"{option('population_sd')}.",
            about="population_sd",
        )
    sd = sd_x if population_sd is None else population_sd
    if (error_sd := validation.between("error_sd", error_sd, 0, math.inf)) >= sd:
        raise SdlineError(
            f"error_sd is {error_sd:g}, but the baseline's whole SD is only {sd:g}. If the group "
            f"was selected, give {option('population_sd')}.",
            about="error_sd",
        )
    return 1 - (error_sd / sd) ** 2


def _findings(ratio: float, cut_off: CutOff | None) -> Iterator[Finding]:
    if cut_off:
        yield Finding(
            "selected_sample",
            "The first values stop short at a threshold and the second trail past it, so the "
            "group is taken as picked for its baseline. If it was not, give "
            f"{option('unselected', True)}.",
        )
    elif ratio > SUSPECT_SD_RATIO:
        yield Finding(
            "selected_sample",
            "The second SD is much larger than the first, as it is in a group picked for its "
            "baseline. If so, the test of spread misleads: say so with "
            f"{option('selected', True)}.",
        )
