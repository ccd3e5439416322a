"""The checks' own figure is the residual plot."""

from typing import Any

from matplotlib.axes import Axes

from sdline.shape.result import Shape
from sdline.views.figures import summary


def draw(result: Shape, ax: Axes, *, kind: str = "residuals", **options: Any) -> Axes:
    return summary.draw(result.summary, ax, kind=kind, shape=result, **options)


def size(result: Shape, *, kind: str = "residuals", **options: Any) -> tuple[float, float]:
    return summary.size(result, kind=kind)
