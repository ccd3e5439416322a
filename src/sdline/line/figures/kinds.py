"""The figures of one summary, by kind."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.line.figures import directions, residuals
from sdline.line.figures import lines as straight
from sdline.line.figures.frame import Limits
from sdline.line.prediction import Prediction
from sdline.line.shape.result import Shape
from sdline.views.figures.figure import Figure
from sdline.views.result import Result

if TYPE_CHECKING:
    from sdline.line.summary import Summary

_FEWEST_FOR_AVERAGES = 40  # with fewer pairs, the strips' means are mostly noise
_CAPTIONS = {
    "lines": "Each regression line predicts one variable from the other, and passes through the "
    "point of averages.",
    "scatter": "The points alone.",
    "z": "In z-scores the slope of y on x is r. Any gap between that line and the SD line is "
    "regression to the mean.",
    "averages": "Where a line belongs, each regression line follows the means of its own strips.",
    "directions": "Each line makes its own kind of residual as small as it can be.",
    "wrong": "The slope of x on y is x per y. Drawn with x across, it must be turned over.",
    "bands": "The inner band is for the average at each x, and the outer for one new case.",
    "residuals": "What the line of y on x leaves over. Where a line belongs, there is no pattern.",
}


def figure(
    summary: Summary,
    *others: Result,
    kind: str = "lines",
    x: Any = None,
    y: Any = None,
    limits: Limits | None = None,
    lines: str | Iterable[str] | None = None,
    point: tuple[float, float] | None = None,
) -> Figure:
    """`x` and `y` are values whose predictions are traced, as are any among the `others`.

    In the figure of the lines, `lines` chooses among them and `point` is shown with its residual.
    """
    if kind != "lines" and lines is not None:
        raise SdlineError(f"{option('lines')} is for the figure of the lines, not for {kind}.")
    asked = [(summary.predict_y, x), (summary.predict_x, y)]
    traced = [other for other in others if isinstance(other, Prediction)]
    traced += [predict(given) for predict, given in asked if given is not None]
    shape = next((other for other in others if isinstance(other, Shape)), None)
    chosen = straight.chosen_lines(lines)
    match kind:
        case "lines":
            drawn = straight.three_lines(summary, limits, traced, shape, chosen, point)
        case "scatter":
            drawn = straight.scatterplot(summary, limits)
        case "z":
            drawn = straight.z_scores(summary, limits, traced)
        case "averages":
            drawn = directions.side_by_side(summary, limits, directions.graph_of_averages)
        case "directions":
            drawn = directions.side_by_side(summary, limits, directions.residuals)
        case "wrong":
            drawn = straight.wrong_line(summary, limits)
        case "bands":
            drawn = straight.bands(summary, limits)
        case "residuals":
            drawn = residuals.residual_plot(summary, limits, shape)
        case _:
            raise SdlineError.unknown("figure", kind, _CAPTIONS)
    return replace(drawn, caption=_CAPTIONS[kind])


def gallery(summary: Summary) -> list[str]:
    varies, has_points = summary.r is not None, summary.cloud is not None
    shown = {
        "lines": True,
        "residuals": varies and has_points,
        "bands": varies and summary.residual_sd is not None,
        "z": varies,
        "averages": varies and has_points and (summary.n or 0) >= _FEWEST_FOR_AVERAGES,
    }
    return [kind for kind, wanted in shown.items() if wanted]
