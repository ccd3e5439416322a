"""A row for each group, then the lines of all groups together, or what their SD lines share."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from sdline.core.findings import Finding
from sdline.core.formulas import name_of_spread
from sdline.core.options import advice, option
from sdline.groups.equal_slopes import MOST_IN_PAIRS
from sdline.groups.statistics import MOST_CHECKED, GroupStatistics
from sdline.groups.table import Columns
from sdline.line.defaults import FEWEST_PAIRS
from sdline.line.questions.common import ConfidenceSet, interval_phrase
from sdline.line.robust.errors import BY_ROW, JACKKNIFE
from sdline.line.robust.words import (
    ALLOWED,
    ASSUMED,
    NEIGHBOURS_ALIKE,
    differ,
    p_values_differ,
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
_DIFFER = {True: "differ", False: "do not clearly differ"}
_WIDENED_BY = {
    JACKKNIFE: "uneven spread and heavy tails",
    BY_ROW: f"{NEIGHBOURS_ALIKE}, as when they are sorted by group",
}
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
    sd_lines, tests = result.about_sd_lines, _test_columns(result)
    compared = _sd_line_comparison(result) if sd_lines else _comparison(result)
    blocks = [*_answers(result, bool(tests)), *blocks, *map(Paragraph, compared)]
    columns = result.columns.at(np.arange(min(len(result), MOST_ROWS)))
    blocks += [_table(result, columns, tests), Paragraph(_allowance(columns))]
    blocks += map(Paragraph, _remarks(result))
    if sd_lines:
        blocks += map(Paragraph, _uncorrelated(result))
    elif len(result) > 1:
        blocks += _overall(result)
    blocks += map(Paragraph, checks)
    if steps and not sd_lines and result.pooled and result.within and result.between:
        blocks.append(_working(result.pooled, result.within, result.between))
    return blocks


def _answers(fits: GroupStatistics, tested_in_table: bool) -> Iterator[Paragraph]:
    shown = fits.answers[:MOST_ROWS]
    if tested_in_table and fits.questions.given.keys() <= {"test_slope", "tail"}:
        shown = [own._replace(words=()) for own in shown]
    keys = zip(*fits.key_columns(np.arange(len(shown))), strict=True)
    for key, own in zip(keys, shown, strict=True):
        if said := [each.text for each in own.words] + [each.message for each in own.findings]:
            yield Paragraph(f"{key_text(key)}: {' '.join(said)}")


def checked_names(fits: GroupStatistics) -> list[str]:
    """A finding may quote a slope, which is never the SD line's."""
    line = " (y on x)" * fits.about_sd_lines
    return [key_text(key) + line for key in zip(*fits.key_columns(), strict=True)]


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
    keys = checked_names(fits)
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


def _comparison(fits: GroupStatistics) -> Iterator[str]:
    """Of as many groups as are shown, so that printing does not go back to all the rows."""
    if len(fits) > MOST_ROWS:
        return
    found, said = fits.comparison, []
    if found.equal_slopes_p is not None:
        clear, evidence = verdict_of(found.equal_slopes_p, found.robust_equal_slopes_p, fits.level)
        said.append(f"The slopes {_DIFFER[clear]} ({evidence}).")
    if verdict := _sd_line_verdict(fits):
        _, claim, evidence = verdict
        said.append(f"{claim} ({evidence}); to see them, use {option('lines', 'sd')}.")
    if said:
        yield " ".join((*said, *_unkeyed(fits)))


def _unkeyed(fits: GroupStatistics) -> Iterator[str]:
    if pairs := int(fits.estimates.n[fits.lacks_key].sum()):
        counted, by = f"{pairs:,} pair{'s' * (pairs > 1)}", " or ".join(map(str, fits.by))
        yield f"The comparison leaves out {counted} with no {by}."


def _sd_line_verdict(fits: GroupStatistics) -> tuple[bool, str, str] | None:
    found = fits.comparison
    if (p := found.equal_sd_line_slopes_p) is None:
        return None
    clear, evidence = verdict_of(p, found.robust_equal_sd_line_slopes_p, fits.level)
    size = " in size" * (not found.common_sd_line_slope)
    return clear, f"The SD lines' slopes {_DIFFER[clear]}{size}", evidence


def _sd_line_comparison(fits: GroupStatistics) -> Iterator[str]:
    if (verdict := _sd_line_verdict(fits)) is None:
        return
    (clear, claim, _), found, shared = verdict, fits.comparison, fits.shared_sd_line
    evidence = (
        f"likelihood ratio {number(shared.equal_sd_line_slopes_lr)} on "
        f"{shared.equal_sd_line_slopes_df:,} df, {numbers.p_value(found.equal_sd_line_slopes_p)}"
    )
    if df := shared.robust_equal_sd_line_slopes_df:
        evidence = (
            f"Welch's F = {number(shared.robust_equal_sd_line_slopes_f)} on {df[0]:,} and "
            f"{number(df[1], 3)} df, {numbers.p_value(found.robust_equal_sd_line_slopes_p)}; "
            f"textbook: {evidence}"
        )
    common = "They do not all have one sign, so there is no common slope."
    if ends := shared.common_sd_line_slope_ci:
        robust = shared.robust_common_sd_line_slope_ci
        interval = interval_phrase(
            fits.level, ConfidenceSet(ends), robust and ConfidenceSet(robust)
        )
        common = "If they shared one slope, it would be" if clear else "Their common slope is"
        common += f" {number(found.common_sd_line_slope)} ({interval})."
    yield " ".join((f"{claim} ({evidence}).", common, *_unkeyed(fits)))
    compared = (shared.equal_sd_line_slopes_df or 0) + 1
    if left := int((~fits.lacks_key).sum()) - compared:
        yield f"The test leaves out {_groups(left)} with under 3 pairs or no scatter."
    if clear and compared > 2:
        yield _pairs(fits)


def _pairs(fits: GroupStatistics) -> str:
    if (pairs := fits.shared_sd_line.sd_line_pairs) is None:
        return f"To see which pairs differ, compare at most {MOST_IN_PAIRS} groups."
    named: dict[bool, list[str]] = {True: [], False: []}
    for pair in pairs:
        clear, evidence = verdict_of(pair["p"], pair["robust_p"], fits.level)
        if clear or pair["p"] < 1 - fits.level:
            one, other = (_who(fits, np.array([at])) for at in pair["groups"])
            named[clear].append(f"{one} from {other} ({evidence})")
    sizes = "" if fits.comparison.common_sd_line_slope else " and ignoring signs"
    said = f"Of the {len(pairs)} pairs of groups, with Holm's adjustment{sizes}, "
    said += f"these differ: {'; '.join(named[True])}." if named[True] else "none clearly differs."
    return said + f" By the textbook's test alone: {'; '.join(named[False])}." * bool(named[False])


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
    text = f"{fits.name_y} on {fits.name_x}"
    if fits.about_sd_lines:
        text = f"SD lines (standardized major axes) of {fits.name_y} against {fits.name_x}"
    text += f", in {_groups(len(fits))}"
    text += "" if by == "group" else f" by {by}"
    slopes = fits.columns["sd_line_slope" if fits.about_sd_lines else "slope"]
    if len(slopes := slopes[~np.isnan(slopes)]) < 2:
        return text + "."
    low, high = number(slopes.min()), number(slopes.max())
    span = f"every slope is {low}" if low == high else f"slopes run from {low} to {high}"
    unit = f" {fits.unit_y} per {fits.unit_x}" if fits.unit_y and fits.unit_x else ""
    return f"{text}: {span}{unit or (' per day' if fits.dates_x else '')}."


def _table(fits: GroupStatistics, columns: Columns, tests: dict[str, list[str]]) -> Table:
    shown, line = np.arange(len(columns["n"])), "sd_line_" * fits.about_sd_lines
    keys = fits.key_columns(shown)
    textbook, led = (np.transpose(columns[f"{way}{line}slope_ci"]) for way in ("", "robust_"))
    led = np.where(np.isnan(led), textbook, led)
    beside = any(map(differ, led, textbook))
    counted = ["n", "dropped"] if fits.columns["dropped"].any() else ["n"]
    names = f"{line}slope", f"{line}intercept", "mean_x", "sd_y"
    rows = []
    for at in shown:
        row = [key_text(column[at]) for column in keys]
        row += [f"{columns[name][at]:,}" for name in counted]
        slope, intercept = _line_cells(*(float(columns[name][at]) for name in names))
        r = None if math.isnan(columns["r"][at]) else float(columns["r"][at])
        rest = [numbers.correlation(r), number(float(columns["rms_error"][at]))]
        if line:
            rest = [numbers.correlation(r and r * r), *(cells[at] for cells in tests.values())]
        intervals = [_interval(ends[at].tolist()) for ends in (led, textbook)[: 1 + beside]]
        rows.append(
            [*row, slope, *intervals, intercept, *(cell * bool(intercept) for cell in rest)]
        )
    headings = [f"{numbers.percent(fits.level, 6)} interval", "textbook's"][: 1 + beside]
    spread = name_of_spread(int(columns["n"].sum()), fits.ddof)
    first, *last = ("SD-line slope", "r²", *tests) if line else ("slope", "r", spread)
    header = [*map(str, fits.by), *counted, first, *headings, "intercept", *last]
    return Table(header, rows, labels=len(keys))


def _test_columns(fits: GroupStatistics) -> dict[str, list[str]]:
    """Each SD line's test against a value, by heading. There are none in a table of y on x."""
    answers = [own.values for own in fits.answers[:MOST_ROWS]]
    value = next((own["test_slope"] for own in answers if "test_slope" in own), 0)
    if not (fits.about_sd_lines and value):
        return {}
    sign = {"less": "<", "greater": ">"}.get(fits.questions.given.get("tail", ""), "≠")
    key = "sd_line_test_p" + "_one_sided" * (sign != "≠")
    led, textbook, beside = [], [], False
    for own, slope in zip(answers, fits.columns["sd_line_slope"], strict=False):
        usual, robust = own.get(key), own.get(f"robust_{key}")
        cells = ["other sign" * bool(slope * value < 0), ""]  # the test sees only sizes
        if usual is not None and not cells[0]:
            both = usual if robust is None else robust, usual
            cells = [numbers.p_value(p).removeprefix("p ").removeprefix("= ") for p in both]
            beside |= p_values_differ(*both, fits.level)
        led.append(cells[0])
        textbook.append(cells[1])
    return {f"p (slope {sign} {number(value)})": led} | (
        {"textbook's p": textbook} if beside else {}
    )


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


def _line_cells(slope: float, intercept: float, mean_x: float, sd_y: float) -> tuple[str, str]:
    if math.isnan(slope):
        return "no line", ""
    # Far from x = 0, slope and intercept need more digits to give the predictions back.
    reach = min(abs(slope * mean_x), np.finfo(float).max)
    return number(slope, numbers.digits_for(reach, sd_y)), numbers.beside(intercept, sd_y)


def _who(fits: GroupStatistics, groups: Any) -> str:
    keys = zip(*fits.key_columns(groups[:3]), strict=True)
    return "; ".join(map(key_text, keys)) if len(groups) <= 3 else _groups(len(groups))


def _uncorrelated(fits: GroupStatistics) -> Iterator[str]:
    """An SD line's interval never holds 0, so it would pass for evidence of a relation."""
    low, high = fits.columns["slope_ci"]
    if len(groups := np.flatnonzero((low < 0) & (high > 0))):
        yield f"An SD line means little where there is no clear correlation: {_who(fits, groups)}."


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
        remarks.append(f"Not fitted: {_who(fits, groups)}. {reason}")
    if len(fits) <= MOST_ROWS and _only_first_rows_have_keys(fits):
        remarks.append(
            "Each name has one row, and the other rows have none. If a name also stands for the "
            "rows below it, fill it down."
        )
    if dropped := int(fits.columns["dropped"].sum()):
        pairs = (
            "pair with a missing value was" if dropped == 1 else "pairs with a missing value were"
        )
        remarks.append(f"{dropped:,} {pairs} left out.")
    return remarks


def _only_first_rows_have_keys(fits: GroupStatistics) -> bool:
    rows, unkeyed = fits.columns["n"] + fits.columns["dropped"], fits.lacks_key
    return bool(0 < rows[~unkeyed].sum() == (~unkeyed).sum() < rows[unkeyed].sum())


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
    why = ""
    if led is not textbook and differ(led[0], textbook[0]) and (robust := fits.robust_pooled):
        cause = _WIDENED_BY.get(robust.method, NEIGHBOURS_ALIKE)
        why = f" The pooled interval is wider than the textbook's because it allows for {cause}."
    return [
        Table(("all groups", "line", "r", *columns), rows, labels=2),
        Paragraph(
            "The pooled line ignores the groups. The line within groups compares points of the "
            f"same group; the line between groups compares the groups' means.{why}"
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
