"""A line on a log scale: first what it says in the original units, then the line itself."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from sdline.line import words
from sdline.views import numbers
from sdline.views.document import Document, Facts, Paragraph
from sdline.views.numbers import number, with_unit

if TYPE_CHECKING:
    from sdline.line.logs.model import LogModel

_LARGEST_EXPONENT = 700
_LONGEST_FACTOR = 30  # as a logarithm; beyond it, x is measured against a typical value


def describe(model: LogModel, *, steps: bool = False) -> Document:
    s = model.summary
    lines: Document = [
        Facts([("model", model_equation(model)), ("as a line", words.equation_of(s, s.y_on_x))]),
        Paragraph("The numbers below are on the scale of that line; ln is the natural logarithm."),
    ]
    return words.answer(s, _meaning(model), lines, steps=steps)


def _exp(power: float, digits: int) -> str:
    if abs(power) > _LARGEST_EXPONENT:
        return f"exp({number(power, digits + 4)})"
    return number(math.exp(power), digits)


def _meaning(model: LogModel) -> str:
    s, x, y = model.summary, model.x, model.y
    change = s.slope * (math.log(2) if x.logged else 1)
    step = f"is higher by {with_unit('1', x.unit)}"
    step = "is twice as large" if x.logged else "is a day later" if s.dates_x else step
    if not y.logged:
        size = f"{'higher' if change >= 0 else 'lower'} by {with_unit(number(abs(change)), y.unit)}"
        return f"Where {x.name} {step}, {y.name} is {size} on average."
    size = f"{_exp(change, 4)} times as large"
    if abs(change) < math.log(2):
        size = f"{numbers.percent(abs(math.expm1(change)))} {'higher' if change >= 0 else 'lower'}"
    return f"Where {x.name} {step}, {y.name} is typically {size}."


def model_equation(model: LogModel) -> str:
    """With digits enough to reproduce the predictions."""
    s, x, y = model.summary, model.x, model.y
    if not y.logged:
        return words.equation_of(s, s.y_on_x)
    ends = s.range_x or (s.mean_x - s.sd_x, s.mean_x + s.sd_x)
    digits = max(5, 5 - numbers.exponent(s.sd_y))
    if x.logged:
        reach = abs(s.slope) * max(map(abs, ends))
        power = number(s.slope, digits + max(0, numbers.exponent(reach)))
        if abs(s.intercept) < _LONGEST_FACTOR or abs(s.mean_x) > _LARGEST_EXPONENT:
            return f"{y.name} = {_exp(s.intercept, digits)} × {x.name}^{power}"
        base = float(f"{math.exp(s.mean_x):.{3 - min(0, numbers.exponent(s.sd_x))}g}")
        factor = _exp(s.mean_y + s.slope * (math.log(base) - s.mean_x), digits)
        return f"{y.name} = {factor} × ({x.name} / {number(base, 15)})^{power}"
    # Measured from a far-off 0, as years are, the factor in front would be absurdly small.
    start, term = 0.0, x.name
    if s.dates_x or abs(s.mean_x) > 10 * s.sd_x:
        start = round(ends[0], 0 if s.dates_x else -numbers.exponent(s.sd_x))
        sign = numbers.MINUS if start > 0 else "+"
        term = f"({x.name} {sign} {number(abs(start), 15)})"
        if s.dates_x:
            term = f"days since {numbers.date(start)}"
    height = s.mean_y + s.slope * (start - s.mean_x)
    return f"{y.name} = {_exp(height, digits)} × exp({number(s.slope, digits + 1)} × {term})"
