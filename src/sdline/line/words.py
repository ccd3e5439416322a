"""A summary as a short, calm answer: the slope in words, the three lines, then the numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sdline.core.formulas import name_of_spread
from sdline.core.moments import Interval
from sdline.line.defaults import USUAL_SDS
from sdline.line.equation import Line
from sdline.views import numbers
from sdline.views.document import Document, Facts, Paragraph, Table
from sdline.views.numbers import number, with_unit

if TYPE_CHECKING:
    from sdline.line.summary import Summary


def describe(s: Summary, *, steps: bool = False) -> Document:
    lines: Document = [Facts(equations(s)), Paragraph(intercept_sentence(s))]
    return answer(s, slope_sentence(s), lines, steps=steps)


def answer(s: Summary, meaning: str, lines: Document, *, steps: bool) -> Document:
    """What was asked, what the slope means, the `lines`, and then the numbers."""
    lead = Paragraph(meaning, lead=not s.answers.words)
    blocks: Document = [*s.answers.words, lead, *lines, *summaries(s), *inference(s)]
    if steps:
        from sdline.line.working import working

        blocks += working(s)
    return blocks


def location(summary: Summary, axis: str, value: float) -> str:
    """A value of x or y as it is read: a date, or a number with its unit."""
    sd, unit = getattr(summary, f"sd_{axis}"), getattr(summary, f"unit_{axis}")
    if getattr(summary, f"dates_{axis}"):
        return numbers.date(round(value) if sd > 30 else value)
    return with_unit(numbers.beside(value, sd), unit)


def in_sds(z_given: float, z_predicted: float, source: str, target: str) -> str:
    def sds(z: float) -> str:
        return f"{with_unit(number(abs(z)), 'SD')} {'above' if z > 0 else 'below'}"

    predicted = f"{sds(z_predicted)} in" if z_predicted else "the average"
    return f"{sds(z_given)} average in {source} predicts {predicted} {target}."


def slope_sentence(s: Summary) -> str:
    if s.slope == 0:
        return f"The line is flat: every {s.name_x} predicts {location(s, 'y', s.mean_y)}."
    size = with_unit(number(abs(s.slope)), s.unit_y)
    direction = ("later", "earlier") if s.dates_y else ("higher", "lower")
    if s.dates_x:
        change = f"{'rises' if s.slope > 0 else 'falls'} by {size} per day"
        return f"On average, {s.name_y} {change}."
    return (
        f"Where {s.name_x} is higher by {with_unit('1', s.unit_x)}, {s.name_y} is "
        f"{direction[s.slope < 0]} by {size} on average."
    )


def equations(s: Summary) -> list[tuple[str, str]]:
    """The three lines in the variables' own names."""
    rows = [("y on x", equation_of(s, s.y_on_x))]
    if s.r is None:
        return rows
    x_on_y = _equation(s.x_on_y, s.name_x, s.name_y, span_of(s, "y"), s.rms_error_x or 0, s.sd_x)
    if s.x_on_y.drawn_slope is not None:
        x_on_y += f" (drawn with slope {number(s.x_on_y.drawn_slope)})"
    return [*rows, ("x on y", x_on_y), ("SD line", equation_of(s, s.sd_line))]


def equation_of(s: Summary, line: Line) -> str:
    """Of any line that gives y from x."""
    return _equation(line, s.name_y, s.name_x, span_of(s, "x"), s.rms_error, s.sd_y)


def _equation(line: Line, left: str, right: str, span: Interval, error: float, sd: float) -> str:
    if line.slope is None or line.intercept is None:
        return numbers.UNDEFINED
    # The smaller the r.m.s. error, the more digits are printed: at most three more.
    spread = min(sd, max(10 * error, sd / 1000))
    reach = max(map(abs, span))
    return numbers.equation(left, line.slope, line.intercept, right, reach=reach, spread=spread)


def span_of(s: Summary, axis: str) -> Interval:
    mean, sd = getattr(s, f"mean_{axis}"), getattr(s, f"sd_{axis}")
    return getattr(s, f"range_{axis}") or (mean - USUAL_SDS * sd, mean + USUAL_SDS * sd)


def intercept_sentence(s: Summary) -> str:
    if s.dates_x:
        return f"{s.name_x} counts days since 1970-01-01: the intercept is the value then."
    low, high = span_of(s, "x")
    if low <= 0 <= high:
        return f"The intercept is the predicted {s.name_y} where {s.name_x} is 0."
    distance = number(abs(s.mean_x) / s.sd_x, 2, whole=False)
    where = "outside the data" if s.range_x else f"{distance} SDs from the average"
    return f"The intercept only sets the line's height: {s.name_x} = 0 is {where}."


def summaries(s: Summary) -> Document:
    rows = [
        (name, location(s, axis, mean), with_unit(number(sd), unit), _spread(error, unit))
        for axis, name, mean, sd, error, unit in (
            ("x", s.name_x, s.mean_x, s.sd_x, s.rms_error_x, s.unit_x),
            ("y", s.name_y, s.mean_y, s.sd_y, s.rms_error, s.unit_y),
        )
    ]
    line = "r is undefined"
    if s.r is not None:
        line = f"r = {numbers.correlation(s.r)}, r² = {numbers.correlation(s.r_squared)}"
    if s.n is not None:
        line += f", n = {s.n:,}"
    if s.dropped:
        line += f" ({s.dropped:,} left out for a missing value)"
    line += f". {s.weights.sentence()}" if s.weights else "."
    header = ("", "mean", "SD" if s.ddof else "SD (over n)", name_of_spread(s.n, s.ddof))
    return [Table(header, rows), Paragraph(line)]


def _spread(value: float | None, unit: str) -> str:
    return numbers.UNDEFINED if value is None else with_unit(number(value), unit)


def inference(s: Summary) -> Document:
    from sdline.line.robust.words import allowance, differ

    if s.residual_sd is None or s.n is None:
        return []
    reported, robust = s.robust or s, s.robust
    intercept_se = robust.height_error(-s.mean_x / s.sd_x)[0] if robust else s.intercept_se
    estimates = {
        "slope_ci": ("slope", _estimate(s.slope, s.slope_se), number(reported.slope_se)),
        "intercept_ci": ("intercept", _estimate(s.intercept, s.intercept_se), number(intercept_se)),
        "r_ci": ("r", numbers.correlation(s.r), ""),
        "sd_line_slope_ci": ("SD line's slope", number(s.sd_line.slope), ""),
    }
    both = {name: (getattr(reported, name), getattr(s, name)) for name in estimates}
    shown = 1 + (differ(*both["slope_ci"]) or any(differ(*pair, 2) for pair in both.values()))
    header = ("", "estimate", "SE", f"{numbers.percent(s.level, 6)} interval", "textbook's")
    rows = [
        (*estimates[name], *map(numbers.interval, pair[:shown]))
        for name, pair in both.items()
        if pair[0]
    ]
    test = f"Residual SD {_spread(s.residual_sd, s.unit_y)}"
    if weights := s.precision_weights:
        test += f" at the average precision, {number(weights.mean)}"
        sigma = weights.quantities(s.residual_sd)["sigma"]
        test += f" (sigma, at a precision of 1, is {number(sigma)})"
    test += "."
    if reported.t is not None:
        df = f"{round(robust.df if robust else s.n - 2, 1):,}".removesuffix(".0")
        t, p = number(reported.t), numbers.p_value(reported.p)
        test += f" Slope against 0: t = {t} on {df} df, {p}"
        if differ(*both["slope_ci"]):
            test += f" (textbook: t = {number(s.t)}, {numbers.p_value(s.p)})"
        test += f". {allowance(s)}"
    elif s.r is not None:
        test += " The points lie exactly on the line."
    return [Table(header[: 3 + shown], rows), Paragraph(test)]


def _estimate(value: float, se: float | None) -> str:
    return number(value, numbers.digits_for(value, se or 0, 2))
