"""The figures of one summary, by kind."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from sdline.core.errors import SdlineError
from sdline.core.prediction import Prediction
from sdline.core.summary import Summary
from sdline.views.figures.kinds import lines
from sdline.views.figures.parts.frame import Limits

_KINDS = {
    "lines": lines.draw_lines,
    "z": lines.draw_z_scores,
}


def draw(
    result: Summary,
    ax: Axes,
    *,
    kind: str = "lines",
    x: Any = None,
    y: Any = None,
    predictions: Sequence[Prediction] = (),
    limits: Limits | None = None,
) -> Axes:
    """`x` and `y` are values whose predictions are traced, as are any ready `predictions`."""
    if kind not in _KINDS:
        raise SdlineError.unknown("figure", kind, _KINDS)
    asked = [(result.predict_y, x), (result.predict_x, y)]
    traced = [*predictions, *(predict(given) for predict, given in asked if given is not None)]
    _KINDS[kind](result, ax, traced, limits)
    return ax


def gallery(result: Summary) -> list[dict[str, Any]]:
    return [{"kind": "lines"}] + [{"kind": "z"}] * (result.r is not None)
