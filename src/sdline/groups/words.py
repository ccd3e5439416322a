"""A row for each group, then the lines of all groups together."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from sdline.core.findings import Finding
from sdline.core.formulas import name_of_spread
from sdline.core.options import advice, option
from sdline.groups.statistics import MOST_CHECKED, GroupStatistics
from sdline.groups.table import Columns
from sdline.line.defaults import FEWEST_PAIRS
from sdline.line.robust.errors import BY_ROW, JACKKNIFE
from sdline.line.robust.words import (
    ALLOWED,
    ASSUMED,
    NEIGHBOURS_ALIKE,
    differ,
    unless_independent,
    verdict_of,
)
from sdline.line.summary import Summary
from sdline.line.words import equations
from sdline.views import numbers
from sdline.views.document import Document, Equation, Paragraph, Table, WorkedStep, Working
from sdline.views.numbers import number

MOST_ROWS = 60
MISSING_KEY = "(missing)"
_R_FROM_ROUNDING = 1e-12
_MOST_FINDINGS, _MOST_NAMED, _MANY_CHECKED = 5, 8, 10
_PATTERNS = {
    "curved": "A curve",
    "outlier": "Outliers",
    "influential": "Influential points",
    "fan": "Uneven spread",
}


def describe(result: GroupStatistics, *, steps: bool = False) -> Document:
    blocks: Document = [Paragraph(_headline(result), lead=True)]
    if not len(result):
        return blocks
    checks = list(_shapes(result))  # first, so that one pass gives the robust errors to both
    blocks = [*_answers(result), *blocks, *_comparison(result)]
    columns = result.columns.at(np.arange(min(len(result), MOST_ROWS)))
    blocks += [_table(result, columns), Paragraph(_allowance(columns))]
    blocks += map(Paragraph, _remarks(result))
    if len(result) > 1:
        blocks += _overall(result)
    blocks += map(Paragraph, checks)
    if steps and result.pooled and result.within and result.between:
        blocks.append(_working(result.pooled, result.within, result.between))
    return blocks


def _answers(fits: GroupStatistics) -> Iterator[Paragraph]:
    shown = fits.answers[:MOST_ROWS]
    keys = zip(*fits.key_columns(np.arange(len(shown))), strict=True)
    for key, own in zip(keys, shown, strict=True):
        if said := [each.text for each in own.words] + [each.message for each in own.findings]:
            yield Paragraph(f"{key_text(key)}: {' '.join(said)}")


def _shapes(fits: GroupStatistics) -> Iterator[str]:
    """A few findings in full. More are only named, since many groups give some by chance."""
    checked = {at: shape for at, shape in enumerate(fits.shapes) if shape and shape.pairs_checked}
    if not checked:
        why = f"Groups of under {FEWEST_PAIRS} pairs are" if fits.shapes else "The groups were"
        if len(fits) > MOST_CHECKED:
            why = f"More than {MOST_CHECKED} groups are"
        if fits.checks:
            yield f"{why} not checked for curves, far points or uneven spread."
        return
    keys = [key_text(key) for key in zip(*fits.key_columns(), strict=True)]
    found = [(keys[at], each) for at, shape in checked.items() for each in shape.findings]
    if len(found) <= _MOST_FINDINGS:
        yield from (f"{key}: {finding.message}" for key, finding in found)
    else:
        for kind, pattern in _PATTERNS.items():
            if named := [key for key, finding in found if finding.kind == kind]:
                more = f"; and {len(named) - _MOST_NAMED} more" * (len(named) > _MOST_NAMED)
                yield f"{pattern} in {_groups(len(named))}: {'; '.join(named[:_MOST_NAMED])}{more}."
    said = []
    if not found:
        said.append("The checks found no curve, outlier, influential point or fan in any group.")
    if found and len(checked) >= _MANY_CHECKED:
        said.append("The checks flag about 3 groups in 100 by chance.")
    if len(found) > _MOST_FINDINGS:
        way = advice(f"use {option('json', True)}, or ", page="", python="use .to_dict(), or ")
        said.append(f"For each finding and its rows, {way}fit one group.")
    if small := sum(bool(shape and not shape.pairs_checked) for shape in fits.shapes):
        said.append(f"Not checked, with under {FEWEST_PAIRS} pairs: {_groups(small)}.")
    if sampled := sum(shape.sampled for shape in checked.values()):
        said.append(f"Checked on a sample and the most extreme rows: {_groups(sampled)}.")
    if said:
        yield " ".join(said)


def _comparison(fits: GroupStatistics) -> Iterator[Paragraph]:
    """Of as many groups as are shown, so that printing does not go back to all the rows."""
    found, said = fits.comparison if len(fits) <= MOST_ROWS else None, []
    for name, slopes in (("slopes", "The slopes"), ("sd_line_slopes", "The SD lines' slopes")):
        textbook, robust = (getattr(found, f"{way}equal_{name}_p", None) for way in ("", "robust_"))
        if textbook is not None:
            clear, evidence = verdict_of(textbook, robust, fits.level)
            size = " in size" * (name != "slopes" and not getattr(found, "common_sd_line_slope", 1))
            said.append(f"{slopes} {'' if clear else 'do not clearly '}differ{size} ({evidence}).")
    if said:
        yield Paragraph(" ".join(said))


def reversal(fits: GroupStatistics) -> Iterator[Finding]:
    pooled, within = fits.pooled, fits.within
    if pooled is None or within is None or pooled.r is None or within.r is None:
        return
    if pooled.r * within.r > 0 or min(abs(pooled.r), abs(within.r)) < _R_FROM_ROUNDING:
        return
    slopes = fits.estimates.slope[~np.isnan(fits.estimates.slope)]
    agreeing = int((np.sign(slopes) == np.sign(within.slope)).sum())
    inside, together = ("rises", "falls") if within.slope > 0 else ("falls", "rises")
    share = "every group" if agreeing == len(fits) else f"{agreeing:,} of {len(fits):,} groups"
    message = (
        f"Pooling reverses the sign (Simpson's paradox). Within groups, {fits.name_y} {inside} "
        f"with {fits.name_x}, as it does in {share}; pooled, it {together}, because of the "
        "differences between the groups."
    )
    if (ends := fits.within_slope_ci) and ends[0] <= 0 <= ends[1]:
        message += " The slope within groups is too uncertain for its sign to be relied on."
    yield Finding("reversal", message)


def key_text(key: Any) -> str:
    """One group's key, or tuple of keys, as it is read."""
    if isinstance(key, tuple):
        return ", ".join(map(key_text, key))
    return MISSING_KEY if key is None else str(key)


def _groups(count: int) -> str:
    return f"{count:,} group{'' if count == 1 else 's'}"


def _headline(fits: GroupStatistics) -> str:
    by = " and ".join(map(str, fits.by))
    text = f"{fits.name_y} on {fits.name_x}, in {_groups(len(fits))}"
    text += "" if by == "group" else f" by {by}"
    slopes = fits.estimates.slope[~np.isnan(fits.estimates.slope)]
    if len(slopes) < 2:
        return text + "."
    low, high = number(slopes.min()), number(slopes.max())
    span = f"every slope is {low}" if low == high else f"slopes run from {low} to {high}"
    unit = f" {fits.unit_y} per {fits.unit_x}" if fits.unit_y and fits.unit_x else ""
    return f"{text}: {span}{unit or (' per day' if fits.dates_x else '')}."


def _table(fits: GroupStatistics, columns: Columns) -> Table:
    shown = np.arange(len(columns["n"]))
    keys = fits.key_columns(shown)
    textbook, led = np.transpose(columns["slope_ci"]), np.transpose(columns["robust_slope_ci"])
    led = np.where(np.isnan(led), textbook, led)
    beside = any(map(differ, led, textbook))
    counted = ["n", "dropped"] if fits.columns["dropped"].any() else ["n"]
    rows = []
    for at in shown:
        row = [key_text(column[at]) for column in keys]
        row += [f"{columns[name][at]:,}" for name in counted]
        values = {name: float(columns[name][at]) for name in _IN_A_ROW}
        slope, *rest = _line_cells(**values)
        intervals = [_interval(ends[at].tolist()) for ends in (led, textbook)[: 1 + beside]]
        rows.append([*row, slope, *intervals, *rest])
    headings = [f"{numbers.percent(fits.level, 6)} interval", "textbook's"][: 1 + beside]
    spread = name_of_spread(int(columns["n"].sum()), fits.ddof)
    header = [*map(str, fits.by), *counted, "slope", *headings, "intercept", "r", spread]
    return Table(header, rows, labels=len(keys))


_IN_A_ROW = ("slope", "intercept", "r", "rms_error", "mean_x", "sd_x", "sd_y")


def _interval(ends: list[float]) -> str:
    return numbers.interval(ends) if all(map(math.isfinite, ends)) else ""


def _allowance(columns: Columns) -> str:
    methods = columns["robust_method"][~np.isnan(columns["slope"])].tolist()
    if None in methods or not methods:
        return f"Without the points, the intervals {ASSUMED}."
    dependent = len(methods) - methods.count(JACKKNIFE)
    more = f", and in {_groups(dependent)} for {NEIGHBOURS_ALIKE}"
    hint = f" {unless_independent()}" * (BY_ROW in methods)
    return f"{ALLOWED}{more * bool(dependent)}.{hint}"


def _line_cells(**value: float) -> list[str]:
    if math.isnan(value["slope"]):
        return ["no line", "", "", ""]
    slope, intercept, spread = value["slope"], value["intercept"], value["sd_y"]
    # Far from x = 0, slope and intercept need more digits to give the predictions back.
    reach = min(abs(slope * value["mean_x"]), np.finfo(float).max)
    return [
        number(slope, numbers.digits_for(reach, spread)),
        numbers.beside(intercept, spread),
        numbers.correlation(None if math.isnan(value["r"]) else value["r"]),
        number(value["rms_error"]),
    ]


def _remarks(fits: GroupStatistics) -> list[str]:
    remarks = [fits.weights.sentence()] if fits.weights else []
    if len(fits) > MOST_ROWS:
        output = option("output", "FILE")
        way = advice(f"{output}, or .to_frame() in Python", page=output, python=".to_frame()")
        remarks.append(
            f"These are the first {MOST_ROWS} of {len(fits):,} groups. For all of them, use {way}."
        )
    lineless = np.flatnonzero(np.isnan(fits.estimates.slope))
    reasons = fits.columns["reason"][lineless]
    for reason in dict.fromkeys(reasons):
        groups = lineless[reasons == reason]
        keys = zip(*fits.key_columns(groups[:3]), strict=True)
        who = "; ".join(map(key_text, keys)) if len(groups) <= 3 else _groups(len(groups))
        remarks.append(f"Not fitted: {who}. {reason}")
    if dropped := int(fits.columns["dropped"].sum()):
        pairs = (
            "pair with a missing value was" if dropped == 1 else "pairs with a missing value were"
        )
        remarks.append(f"{dropped:,} {pairs} left out.")
    return remarks


def _overall(fits: GroupStatistics) -> Document:
    """Robust intervals only where all the groups are shown, as for `_comparison`."""
    textbook = fits.pooled and fits.pooled.slope_ci, fits.within_slope_ci, None
    led = textbook
    if len(fits) <= MOST_ROWS:
        led = fits.robust_pooled_slope_ci, fits.robust_within_slope_ci, None
    heading = f"{numbers.percent(fits.level, 6)} interval"
    columns = {heading: led, "textbook's": textbook}
    if led is textbook or not any(led):
        columns = {f"textbook's {heading}": textbook}
    elif not any(
        differ(own, usual) or (usual and not own) for own, usual in zip(led, textbook, strict=True)
    ):
        columns = {heading: led}
    lines = {"pooled": fits.pooled, "within groups": fits.within, "between groups": fits.between}
    rows = [
        (
            name,
            equations(s)[0][1],
            numbers.correlation(s.r),
            *(numbers.interval(e) if e else "" for e in ends),
        )
        for (name, s), *ends in zip(lines.items(), *columns.values(), strict=True)
        if s is not None
    ]
    if not rows:
        return []
    return [
        Table(("all groups", "line", "r", *columns), rows, labels=2),
        Paragraph(
            "The pooled line ignores the groups. The line within groups compares points of the "
            "same group; the line between groups compares the groups' means."
        ),
    ]


def _working(pooled: Summary, within: Summary, between: Summary) -> Working:
    inside, across = within.exact_moments().sxx, between.exact_moments().sxx
    share, rest = (number(float(part / (inside + across))) for part in (inside, across))

    def equation(text: str) -> Equation:
        latex = text.replace("×", r"\times").replace(numbers.MINUS, "-")
        return Equation(text, latex)

    terms = f"{share} × ({number(within.slope)}) + {rest} × ({number(between.slope)})"
    return Working(
        [
            WorkedStep(
                "Split the spread of x",
                [equation(f"w = {share}"), equation(f"1 {numbers.MINUS} w = {rest}")],
                "w is the share of x's sum of squares that lies within groups.",
            ),
            WorkedStep(
                "Average the two slopes",
                [equation(f"b = {terms} = {number(pooled.slope)}")],
                "The pooled slope b is w times the slope within groups, plus 1 − w times the slope "
                "between them.",
            ),
        ]
    )
