"""The lines, in original units or in z-scores, with their predictions and their bands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sdline.core import distributions, formulas
from sdline.core.errors import SdlineError
from sdline.line.figures.frame import Frame, Limits
from sdline.line.figures.residuals import ring_flagged
from sdline.line.prediction import Prediction
from sdline.line.robust.new_cases import around_new_case
from sdline.line.weighting import new_case
from sdline.views import numbers
from sdline.views.figures import style
from sdline.views.figures.figure import Figure
from sdline.views.figures.marks import Dots, Line, Panel
from sdline.views.figures.scales import Pair, span

if TYPE_CHECKING:
    from sdline.line.shape.result import Shape
    from sdline.line.summary import Summary

_LINES = ("y_on_x", "x_on_y", "sd_line")
_EXAMPLE_SDS = 2.0
_MOST_TRACED, _MOST_MARKED = 3, 50


class _Case(NamedTuple):
    target: str
    """Which variable is predicted."""
    z: float
    """The other's z-score."""
    label: str = ""

    def on(self, slope: float) -> Pair:
        return (self.z, slope * self.z) if self.target == "y" else (slope * self.z, self.z)


def three_lines(
    summary: Summary,
    limits: Limits | None,
    traced: Sequence[Prediction],
    shape: Shape | None,
    lines: Sequence[str],
    point: Pair | None,
) -> Figure:
    cases = [case for prediction in traced for case in _cases(prediction)]
    cases += _calibrated(summary)
    in_view = [case.on(summary.r or 0) for case in cases]
    if point is not None:
        z_x = (point[0] - summary.mean_x) / summary.sd_x
        z_y = (point[1] - summary.mean_y) / (summary.sd_y or 1)
        in_view += [(z_x, z_y), (z_x, (summary.r or 0) * z_x)]
    frame = Frame(summary, limits, include=in_view)
    frame.cloud()
    for line in lines:
        getattr(frame, line)()
    if point is not None:
        (x, y), (_, predicted) = (frame.at(*each) for each in in_view[-2:])
        draw_residual(frame, x, y, predicted, summary.sd_y)
    _deming(frame, summary)
    for case in cases:
        _trace(frame, case, case.label if len(cases) <= _MOST_TRACED else "")
    if shape is not None:
        ring_flagged(frame, shape)
    frame.averages("point of averages")
    frame.explain_ellipse()
    return Figure([frame], frame.facts())


def chosen_lines(lines: str | Iterable[str] | None) -> list[str]:
    """
    >>> chosen_lines("y-on-x, SD")
    ['y_on_x', 'sd_line']
    """
    if lines is None:
        return [*_LINES]
    typed = lines.split(",") if isinstance(lines, str) else lines
    names = [re.sub("[- ]", "_", name.strip().lower()) for name in typed]
    names = ["sd_line" if name == "sd" else name for name in names if name not in ("", "none")]
    for name in {*names} - {*_LINES}:
        raise SdlineError.unknown("line", name, _LINES)
    return [line for line in _LINES if line in names]


def scatterplot(summary: Summary, limits: Limits | None) -> Figure:
    frame = Frame(summary, limits, names_lines=False)
    frame.cloud(style.BLUE)
    frame.explain_ellipse()
    return Figure([frame])


def draw_residual(panel: Panel, x: float, y: float, predicted: float, sd_y: float) -> None:
    residual = "+" * bool(y > predicted) + numbers.beside(y - predicted, sd_y)
    panel.add(Line([x, x], [predicted, y], style.Stroke(style.PURPLE, 2.2), id="residual"))
    panel.dot((x, y), f"residual {residual}", style.PURPLE, id="case")
    panel.dot((x, predicted), f"predicted {numbers.beside(predicted, sd_y)}", style.BLUE, 6)


def _deming(frame: Frame, s: Summary) -> None:
    if (slope := s.answers.values.get("deming_slope")) is not None:
        name = "major axis" if s.answers.values["error_ratio"] == 1 else "Deming's line"
        frame.line((1, slope * s.sd_x / (s.sd_y or 1)), style.FURTHER, name, "deming")


def _calibrated(s: Summary) -> list[_Case]:
    if (x := s.answers.values.get("calibrated_x")) is None or s.questions.scales:
        return []
    return [_Case("y", (x - s.mean_x) / s.sd_x, f"calibrated:\n{numbers.beside(x, s.sd_x)}")]


def wrong_line(summary: Summary, limits: Limits | None) -> Figure:
    """The classic slip: the slope of x on y, which is x per y, drawn as if it were y per x."""
    if summary.r is None:
        raise SdlineError(f"{summary.name_y} is constant, so there is no line of x on y.")
    frame = Frame(summary, limits)
    frame.cloud()
    wrong = summary.r * np.clip(summary.sd_x / summary.sd_y, 1e-100, 1e100) ** 2
    stroke = style.Stroke(style.PURPLE, 2.6, (1, 1))
    frame.line((1, wrong), stroke, "WRONG: slope r·sd_x/sd_y", "wrong-line")
    frame.y_on_x()
    frame.x_on_y()
    frame.averages()
    slope, x, y = numbers.number(summary.x_on_y.slope), frame.name_x, frame.name_y
    return Figure([frame], f"A tempting mistake: {slope} is {x} per {y}, not {y} per {x}")


def z_scores(summary: Summary, limits: Limits | None, traced: Sequence[Prediction]) -> Figure:
    r = summary.standardize().r or 0.0  # refuses a constant y
    case = next((case for each in traced for case in _cases(each)), _Case("y", _EXAMPLE_SDS))
    frame = Frame(summary, limits, standard=True, include=[case.on(r)])
    for rule in (frame.level, frame.upright):
        rule(0, style.Stroke(style.DOTS, 0.6, opacity=0.8))
    frame.cloud()
    frame.y_on_x(": slope r")
    frame.x_on_y(": slope 1/r" if r else "")
    frame.sd_line(f": slope {numbers.number(np.sign(r))}")
    given, predicted = (numbers.number(z, 3, whole=False) for z in (case.z, r * case.z))
    _trace(frame, case, f"{numbers.with_unit(given, 'SD')} out\npredicts {predicted}")
    if r and case.z:
        on_sd_line = case.on(np.sign(r))
        x, y = zip(case.on(r), on_sd_line, strict=True)
        frame.add(Line(x, y, style.Stroke(style.GREEN, 3), id="regression-effect"))
        frame.add(Dots(*on_sd_line, style.WHITE, 6, edge=style.Stroke(style.INK, 1.2)))
    frame.averages()
    return Figure([frame], f"In z-scores: {frame.facts()}", size=(6.2, 6.2), square=True)


def bands(summary: Summary, limits: Limits | None) -> Figure:
    """Where the line may be, and where a new case may fall."""
    if summary.n is None or summary.residual_sd is None:
        known = summary.n or "not known. Give n"
        raise SdlineError(f"Bands need 3 or more pairs, and n is {known}.", about="n")
    frame = Frame(summary, limits)
    x = np.linspace(*frame.x.ends, 81)
    z = frame.units_x.z(x)
    leverage = formulas.leverage(z, summary.n, summary.ddof)
    error = summary.residual_sd / (summary.sd_y or 1)
    quantile = distributions.t_critical(summary.level, summary.n - 2)
    variance = new_case(summary, z, summary.questions.given.get("new_precision")).variance
    line, sd = frame.r * z, summary.sd_y
    mean_se = formulas.mean_se(error, leverage)
    case_se = formulas.prediction_se(error, leverage, variance)
    mean, case = (np.array(formulas.around(line, quantile, se)) for se in (mean_se, case_se))
    if sd and (robust := summary.robust):
        textbook = (case - line) * sd
        mean = line + np.array(robust.around_height(z, 0)) / sd
        case = line + np.array(around_new_case(summary, robust, z, 0, textbook, variance)) / sd
    frame.set_axes(frame.x, frame.units_y.axis(span(frame.z_y, case)))
    mean, case = frame.units_y.at(mean), frame.units_y.at(case)
    if frame.scatter is not None:
        frame.cloud()
    frame.band(x, case, style.BLUE, 0.08, "prediction-band")
    frame.band(x, mean, style.BLUE, 0.25, "confidence-band")
    frame.add(Line(x, case, style.Stroke(style.BLUE, 0.8, (4, 3))))
    frame.y_on_x()
    upper, lower = (30, 12) if frame.r >= 0 else (50, 68)
    frame.dot((x[upper], case[1, upper]), "band for one new case", style.BLUE, 3.5)
    frame.dot((x[lower], mean[0, lower]), "band for the average", style.BLUE, 3.5)
    level, kind = numbers.percent(summary.level, 6), "robust" if summary.robust else "textbook"
    return Figure([frame], f"{level} {kind} bands: {frame.facts()}")


def _cases(prediction: Prediction) -> list[_Case]:
    """The first few, passing over those with a missing value."""
    s = prediction.summary if prediction.target == "y" else prediction.summary.swap()

    def written(value: float, sd: float, unit: str, is_date: bool) -> str:
        if is_date:
            return numbers.date(value)
        return numbers.with_unit(numbers.beside(value, sd), unit if len(unit) <= 12 else "")

    table = np.column_stack([prediction.z_given, prediction.given, prediction.value]).astype(float)
    return [
        _Case(
            prediction.target,
            z,
            f"{written(given, s.sd_x, s.unit_x, s.dates_x)} predicts\n"
            + written(value, s.sd_y, s.unit_y, s.dates_y),
        )
        for z, given, value in table[np.isfinite(table[:, 0])][:_MOST_MARKED].tolist()
    ]


def _trace(frame: Frame, case: _Case, label: str) -> None:
    """From the given value's axis to the line, and on to the other axis."""
    x, y = frame.at(*case.on(frame.r))
    color = style.BLUE if case.target == "y" else style.VERMILION
    if label:
        guide = style.GUIDE._replace(color=color)
        frame.add(Line([x, x, frame.x.ends[0]], [frame.y.ends[0], y, y], guide))
    frame.dot((x, y), label, color, id="prediction" * bool(label))
