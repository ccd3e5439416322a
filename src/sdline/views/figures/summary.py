"""The figures of one summary, by kind."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from sdline.core.errors import SdlineError
from sdline.core.prediction import Prediction
from sdline.core.summary import Summary
from sdline.shape.result import Shape
from sdline.views.figures.kinds import averages, bands, directions, lines, residuals
from sdline.views.figures.kinds.request import Request
from sdline.views.figures.parts.frame import Limits
from sdline.views.plotting import SIZE

_KINDS = {
    "lines": lines.draw_lines,
    "z": lines.draw_z_scores,
    "averages": averages.draw_averages,
    "directions": directions.draw_directions,
    "wrong": lines.draw_wrong_line,
    "bands": bands.draw_bands,
    "residuals": residuals.draw_residuals,
}
_SIZES = {
    "z": (6.2, 6.2),
    "averages": (9.5, 4.8),
    "directions": (9.5, 4.8),
    "residuals": (7.5, 4.2),
}

_FEWEST_FOR_AVERAGES = 40  # with fewer pairs, the strips' means are mostly noise
_CAPTIONS = {
    "lines": "Each regression line predicts one variable from the other, and passes through the "
    "point of averages.",
    "z": "In z-scores the slope of y on x is r. Any gap between that line and the SD line is "
    "regression to the mean.",
    "averages": "Where a line belongs, each regression line follows the means of its own strips.",
    "bands": "The inner band is for the average at each x, and the outer for one new case.",
    "residuals": "What the line of y on x leaves over. Where a line belongs, there is no pattern.",
    "directions": "Each line makes its own kind of residual as small as it can be.",
    "wrong": "The slope of x on y is x per y. Drawn with x across, it must be turned over.",
}


def draw(
    result: Summary,
    ax: Axes,
    *,
    kind: str = "lines",
    x: Any = None,
    y: Any = None,
    predictions: Sequence[Prediction] = (),
    shape: Shape | None = None,
    limits: Limits | None = None,
) -> Axes:
    """`x` and `y` are values whose predictions are traced, as are any ready `predictions`.

    The points that `shape` flags are ringed.
    """
    if kind not in _KINDS:
        raise SdlineError.unknown("figure", kind, _KINDS)
    asked = [(result.predict_y, x), (result.predict_x, y)]
    traced = [*predictions, *(predict(given) for predict, given in asked if given is not None)]
    _KINDS[kind](Request(result, traced, shape, limits), ax)
    return ax


def gallery(result: Summary) -> list[dict[str, Any]]:
    varies, has_points = result.r is not None, result.cloud is not None
    shown = {
        "lines": True,
        "residuals": varies and has_points,
        "bands": varies and result.residual_sd is not None,
        "z": varies,
        "averages": varies and has_points and (result.n or 0) >= _FEWEST_FOR_AVERAGES,
    }
    return [{"kind": kind} for kind, wanted in shown.items() if wanted]


def size(result: object, *, kind: str = "lines", **options: Any) -> tuple[float, float]:
    return _SIZES.get(kind, SIZE)


def caption(result: object, *, kind: str = "lines", **options: Any) -> str:
    return _CAPTIONS.get(kind, "")
