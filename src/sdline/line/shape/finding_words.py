"""Each pattern as a finding: a plain sentence with its size."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import repeat
from typing import TYPE_CHECKING

from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.line.shape.patterns import Curve, Fan, Flagged
from sdline.line.shape.polynomial import ARITHMETIC_NOISE
from sdline.line.shape.result import Shape

if TYPE_CHECKING:
    from sdline.line.summary import Summary

_MOST_ROWS_NAMED = 6


def findings_of(shape: Shape, *, from_zero: bool) -> Iterator[Finding]:
    s = shape.summary
    if shape.curve:
        yield Finding("curved", _curved(s, shape.curve, shape.straightened_by))
    if flagged := shape.outliers:
        rows, one = _rows(flagged, from_zero, shape.sampled), len(flagged.rows) == 1
        side = "above" if flagged.size > 0 else "below"
        if math.isinf(flagged.size):
            where = f"{side if one else 'off'} a line that fits the other points exactly"
        else:
            sds = f"{_shown(abs(flagged.size), 2)} residual SDs"
            where = f"{sds} {side}" if one else f"up to {sds} from"
            where += " the line through the other points" + _allowing(s)
        yield Finding("outlier", f"{rows} lie{'s' * one} {where}. {_without(s, flagged)}")
    if flagged := shape.influential:
        rows, ending = _rows(flagged, from_zero, False), "s" * (len(flagged.rows) == 1)
        share = "nearly all" if flagged.size > 0.99 else f"{_shown(100 * flagged.size, 2)}%"
        yield Finding(
            "influential",
            f"{rows} steer{ending} the line, lying far out in {s.name_x} with "
            f"{'all' if flagged.slope_without is None else share} of its variance. "
            + _without(s, flagged),
        )
    if shape.fan:
        yield Finding("fan", _fan(s, shape.fan))


def _allowing(s: Summary) -> str:
    return f", allowing for {s.precision_weights.name}" if s.precision_weights else ""


def _shown(value: float, digits: int = 3) -> str:
    text = f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:.{digits}g}"
    return text.replace("e+", "e").replace("-", "−")


def _rows(flagged: Flagged, from_zero: bool, maybe_more: bool) -> str:
    worst = sorted(zip(flagged.files or repeat(""), flagged.rows[:_MOST_ROWS_NAMED], strict=False))
    last_rows = dict(worst)  # a file is named once, after its rows
    named = [
        f"{row} of {file}" if file and last_rows[file] == row else str(row) for file, row in worst
    ]
    if (more := len(flagged.rows) - len(named)) > 0:
        named.append(f"{'at least ' * maybe_more}{more:,} more")
    text = f"Rows {', '.join(named[:-1])} and {named[-1]}" if named[1:] else f"Row {named[0]}"
    remarks = ["counting from 0"] * from_zero
    remarks += [f"{flagged.pairs:,} pairs"] * (flagged.pairs > len(flagged.rows))
    return f"{text} ({'; '.join(remarks)})" if remarks else text


def _without(s: Summary, flagged: Flagged) -> str:
    without = "Without it" if len(flagged.rows) == 1 else "Without them"
    if flagged.slope_without is None:
        return f"{without} {s.name_x} is constant, and there is no slope."
    slope, before = _shown(flagged.slope_without, 4), _shown(s.slope, 4)
    if slope == before:
        return f"{without} the slope is still {slope}."
    return f"{without} the slope is {'about ' * flagged.estimated}{slope}, against {before}."


def _curved(s: Summary, curve: Curve, logs: tuple[str, ...]) -> str:
    left = curve.rms_error / curve.line_rms_error
    gain = "almost nothing" if left < 0.01 else _shown(curve.rms_error)
    message = (
        f"The points follow a curve, which would cut the r.m.s. error in {s.name_y} from "
        f"{_shown(curve.line_rms_error)} to {gain}."
    )
    if not logs:
        return f"{message} One slope does not describe them."
    options = " and ".join(option(f"log_{axis}", True) for axis in logs)
    return f"{message} A log scale straightens them: try {options}."


def _fan(s: Summary, fan: Fan) -> str:
    places = zip(fan.thirds, ("low", "middling", "high"), strict=True)
    thirds = [(spread, place) for spread, place in places if not math.isnan(spread)]
    (narrow, here), (wide, there) = min(thirds), max(thirds)
    narrow = narrow if narrow > ARITHMETIC_NOISE * wide else 0
    if s.dates_x:
        here, there = ({"low": "early", "high": "late"}.get(word, word) for word in (here, there))
    return (
        f"The spread in {s.name_y} is uneven{_allowing(s)}: the r.m.s. error is {_shown(narrow)} "
        f"where {s.name_x} is {here} and {_shown(wide)} where it is {there}."
    )
