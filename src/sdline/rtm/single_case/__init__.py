"""Did this one person change? (Crawford and Garthwaite; Jacobson and Truax.)"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core import distributions, formulas, validation
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.core.provenance import NO_PROVENANCE
from sdline.core.reliability import check_against_r
from sdline.line.summary import Summary
from sdline.relations.calculation import Calculation, q
from sdline.rtm.givens import (
    SAMPLE,
    SUMMARIES,
    Givens,
    Share,
    either,
    location,
    read_givens,
    refuse_file_options,
    require,
    sample,
    summary_of,
)
from sdline.rtm.pairs import Pairs, fit_pairs, pairs_in
from sdline.rtm.rows import Floats, left_out, read_pairs
from sdline.rtm.scales import different_scales, no_change
from sdline.rtm.single_case.norms import Norm, VaryingSpread, share_intervals, varying_spread
from sdline.rtm.single_case.result import Case, Cases
from sdline.sources.files.options import NO_OPTIONS, ReadOptions, is_file_source

MOST_PEOPLE = 100_000
_FAR_SDS = 3


def case(
    controls: Any = None,
    before: Any = None,
    after: Any = None,
    data: Any = None,
    *,
    givens: Givens | None = None,
    label: Any = None,
    control_before: str | None = None,
    control_after: str | None = None,
    control_where: str | Sequence[str] = (),
    even_spread: bool = False,
    reliability: Share | None = None,
    level: Share = 0.95,
    reading: ReadOptions = NO_OPTIONS,
    name_x: str | None = None,
    name_y: str | None = None,
    unit_x: str | None = None,
    unit_y: str | None = None,
) -> Case | Cases:
    """Did this person change more than untreated controls do when they are tested twice?

    - `controls` is a `Summary`, two runs of values as (before, after), or a frame or file. Its
      columns are `control_before` and `control_after`, or are named as the people's are, and
      `control_where` picks among a file's rows.
    - `before` and `after` are two numbers, which give a `Case`; or runs of values or columns of
      `data`, which give `Cases`, with the names in `label`.
    - Typed `givens` describe the controls, and one person as x and y.
    - Where the controls' rows are known, as a fit's are, the spread varies with the first score,
      unless `even_spread` asks for Crawford and Garthwaite's own test.
    - `reliability` serves only the Jacobson-Truax index, and defaults to the controls' r.
    - `level` is the confidence level, and `reading` says how a file is read.
    - `name_x`, `name_y`, `unit_x` and `unit_y` label before and after.

    >>> manual = Summary(n=12, mean_x=100, sd_x=15, mean_y=102, sd_y=14, r=0.5)
    >>> found = case(manual, 130, 92)
    >>> found.predicted_y, round(found.p, 3), found.changed, found.reliable_change
    (116.0, 0.148, False, True)
    """
    typed = read_givens(givens or {}, (*SAMPLE, "x", "y", "reliability"))
    reliability = either("reliability", reliability, typed)
    if typed.keys() & set(SAMPLE) or (controls is None and givens is not None):
        summary = {"givens": summary_of(typed, "the controls")}
        controls = either("controls", controls, summary, "givens")
    has_rows = not (controls is None or isinstance(controls, Summary))
    is_typed = givens is not None and data is None and (before is None or isinstance(before, str))
    is_one = is_typed or (data is None and not hasattr(before, "__iter__"))
    pairs: Pairs | None
    if has_rows:
        first, second = (
            given if given is not None else name if isinstance(name, str) else None
            for given, name in ((control_before, before), (control_after, after))
        )
        where = (*(reading.where if is_one else ()), *ReadOptions(where=control_where).where)
        controls, pairs = _read_controls(
            controls, first, second, replace(reading, where=where), is_one
        )
    else:
        of_controls = {"control_before": control_before, "control_after": control_after}
        refuse_file_options(NO_OPTIONS, **of_controls, control_where=control_where or None)
        pairs = None if even_spread else pairs_in(sample(controls, "the controls"))
    if is_typed:
        if not has_rows:
            refuse_file_options(reading, before=before, after=after)
        refuse_file_options(NO_OPTIONS, label=label)
        require(typed, ("x", "y"), "the person")
        before, after = typed["x"], typed["y"]
    elif typed.keys() & {"x", "y"}:
        raise SdlineError("Give one person's x and y, or a file of people, but not both.")
    controls = sample(controls, "the controls").at_level(level)
    controls = controls.named(name_x, name_y, unit_x=unit_x, unit_y=unit_y)
    reliability, doubts = _reliability(reliability, controls)
    spread = None if even_spread else varying_spread(pairs)
    scales = different_scales(controls, controls.unit_x, controls.unit_y)
    if has_rows:
        doubts += tuple(replace(n, message=f"In the controls: {n.message}") for n in controls.notes)
    if scales:
        doubts += (no_change(scales),)
    shared: dict[str, Any] = {"controls": controls, "level": controls.level}
    shared |= {"spread": spread, "same_scale": not scales}
    index_reliability = None if scales else reliability
    if is_one:
        x, y = np.array([location("x", before)]), np.array([location("y", after)])
        work, values, notes = _test(controls, spread, x, y, index_reliability)
        values["share_below_ci"] = share_intervals(work.values, controls.level)
        person: dict[str, Any] = {
            name: tuple(each[0].tolist()) if each.ndim > 1 else each.item()
            for name, each in values.items()
        }
        df = work.values["df"]
        return Case(
            **person,
            **shared,
            df=df.item() if spread else df,
            reliability=reliability,
            calculation=work,
            provenance=replace(controls.provenance, index=None) if has_rows else NO_PROVENANCE,
            findings=(*doubts, *notes),
        )
    rows = read_pairs(before, after, data, reading, {"label": label})
    kept = rows.complete()
    if kept.sum() > MOST_PEOPLE:
        raise SdlineError(f"There are {kept.sum():,} people; the limit is {MOST_PEOPLE:,}.")
    x, y = rows.numbers["before"][kept], rows.numbers["after"][kept]
    work, values, notes = _test(controls, spread, x, y, index_reliability)
    dropped = int((~kept).sum())
    return Cases(
        **shared,
        ids=rows.ids(kept),
        _tests=values,
        dropped=dropped,
        calculation=work,
        provenance=rows.provenance_of(kept),
        findings=(*rows.findings, *left_out(dropped), *doubts, *notes),
    )


def _read_controls(
    source: Any, before: Any, after: Any, reading: ReadOptions, is_only_source: bool
) -> tuple[Summary, Pairs]:
    if is_file_source(source):
        return fit_pairs(before, after, source, reading)
    if not is_only_source:  # the other options may be for the people's file
        reading = ReadOptions(where=reading.where)
    if isinstance(source, tuple | list) and len(source) == 2:
        return fit_pairs(source[0], source[1], None, reading)
    if before is None or after is None:
        raise SdlineError(
            f"The controls are of type {type(source).__name__}. Give an sdline.Summary, two runs "
            f"of values as (before, after), or a table with {option('control_before')} and "
            f"{option('control_after')}.",
            about="controls",
        )
    return fit_pairs(before, after, source, reading)


def _reliability(given: Share | None, controls: Summary) -> tuple[float, tuple[Finding, ...]]:
    assert controls.r is not None
    if abs(controls.r) == 1:
        raise SdlineError(
            f"r is {controls.r:g}, which leaves no scatter to judge a change by. Give the test's "
            "retest correlation.",
            about="r",
        )
    if given is None:
        return controls.r, ()
    if (value := validation.between("reliability", given, 0, 1)) == 1:
        raise SdlineError("reliability is 1; it must be below 1.", about="reliability")
    remedy = "Check it, or leave it out to use r."
    return value, check_against_r((value,), controls.r, controls.n, "reliability", remedy)


def _test(
    controls: Summary, spread: VaryingSpread | None, x: Floats, y: Floats, reliability: float | None
) -> tuple[Calculation, dict[str, NDArray[Any]], list[Finding]]:
    given = {name: getattr(controls, name) for name in SUMMARIES[:6]}
    work, level = Calculation(**given, x=x, y=y, df=given["n"] - 2), controls.level
    work.locate(controls.sd_x, "x", "mean_x")
    work.locate(controls.sd_y, "y", "mean_y", "predicted")
    if spread is None:
        _even_steps(work, controls.residual_sd, controls.ddof)
    else:
        _varying_steps(work, spread)
    predicted, scatter, leverage, df = (
        work.values[name] for name in ("predicted", "residual_SD", "leverage", "df")
    )
    se = work.find("SE", formulas.prediction_se(q.residual_SD, q.leverage))
    work.step(
        "The test", "The area of the t curve to the left of this is the share who score lower."
    )
    t = work.find("t", formulas.z_score(q.y, q.predicted, q.SE))
    index = None
    if reliability is not None:
        work.step("The Jacobson-Truax index", "It takes the second SD to equal the first.")
        work.state("reliability", reliability)
        work.find("SD_of_change", q.sd_x * formulas.sd_change(1, 1, q.reliability).tidied())
        index = work.find("index", (q.y - q.x) / q.SD_of_change)

    p, notes = distributions.two_sided_p(t, df), []
    z_x = formulas.z_score(x, controls.mean_x, controls.sd_x)
    if far := int(np.sum(abs(z_x) > _FAR_SDS)):
        message = (
            f"{f'For {far:,}, the' if len(x) > 1 else 'The'} first score is over {_FAR_SDS} SDs "
            "from the controls' mean, where few controls are found. The test assumes that their "
            "line holds that far."
        )
        notes.append(Finding("extrapolation", message))
    ends = Norm(predicted, scatter, leverage, df).band(level)
    critical = distributions.normal_critical(level)
    columns = {
        "changed": p < 1 - level,
        "reliable_change": None if index is None else abs(index) > critical,
        "x": x,
        "y": y,
        "predicted_y": predicted,
        "residual": y - predicted,
        "prediction_se": se,
        "prediction_interval": np.transpose(ends),
        "t": t,
        "p": p,
        "share_below": distributions.t_cdf(t, df),
        "reliable_change_index": index,
    }
    return work, {name: each for name, each in columns.items() if each is not None}, notes


def _even_steps(work: Calculation, residual_sd: float | None, ddof: int) -> None:
    work.step("What the controls predict")
    work.find("slope", formulas.slope(q.r, q.sd_x, q.sd_y))
    work.find("predicted", formulas.height(q.slope, q.x - q.mean_x, q.mean_y))
    work.step("How far one new person strays from the prediction")
    work.state("residual_SD", residual_sd)
    work.find("z", formulas.z_score(q.x, q.mean_x, q.sd_x))
    work.find("leverage", formulas.leverage(q.z, q.n, q.ddof).fixing("ddof", ddof))


def _varying_steps(work: Calculation, spread: VaryingSpread) -> None:
    norm = spread.at(work.values["x"])
    work.step("What the controls predict", "Their line gives less weight where they scatter more.")
    work.state("slope", spread.slope)
    work.state("height_at_mean", spread.at(np.array([work.values["mean_x"]])).centre.item())
    work.locate(work.values["sd_y"], "height_at_mean")
    work.find("predicted", formulas.height(q.slope, q.x - q.mean_x, q.height_at_mean))
    work.step(
        "How far one new person strays from the prediction",
        "These are fitted to the controls' rows, at this first score.",
    )
    work.state("residual_SD", norm.scatter)
    work.state("leverage", norm.leverage)
    work.state("df", norm.df)
