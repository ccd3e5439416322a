"""A model on a log scale, as a curve in the original units. Other kinds show its straight line."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sdline.shape.logs import LogModel, LogPrediction
from sdline.shape.result import Shape
from sdline.views.answers.shape_log_prediction import written
from sdline.views.answers.shape_logs import model_equation
from sdline.views.figures import summary
from sdline.views.figures.parts import style
from sdline.views.figures.parts.dots import draw_points
from sdline.views.figures.parts.frame import Frame, span
from sdline.views.figures.parts.scales import Scale

_MOST_TRACED = 3

size = summary.size


def draw(
    result: LogModel,
    ax: Axes,
    *,
    kind: str = "model",
    predictions: Sequence[LogPrediction] = (),
    shape: Shape | None = None,
    **options: Any,
) -> Axes:
    line, on_log_scale = result.summary, [each.on_log_scale for each in predictions]
    if kind != "model":
        return summary.draw(line, ax, kind=kind, predictions=on_log_scale, shape=shape, **options)
    frame = Frame(line, ax, **options)
    x_scale, y_scale = frame.x, frame.y
    cases = [
        (each, float(z), given, value)
        for each in predictions
        if each.on_log_scale.target == "y"
        for z, given, value in np.column_stack([each.on_log_scale.z_given, each.given, each.value])
        if np.isfinite(z)
    ][:_MOST_TRACED]
    reach = [frame.z_x.min(), frame.z_x.max(), *(case[1] for case in cases)]

    def restored(z_x: Any, z_y: Any) -> tuple[Any, Any]:
        return (
            np.exp(line.mean_x + z_x * line.sd_x) if result.x.logged else x_scale.at(z_x),
            np.exp(line.mean_y + z_y * line.sd_y) if result.y.logged else y_scale.at(z_y),
        )

    z, r = np.linspace(min(reach), max(reach), 120), line.r or 0
    points, curve = restored(frame.z_x, frame.z_y), restored(z, r * z)
    # From here on the frame's own units are the original ones.
    frame.x, frame.y = (
        Scale(f"{each.name} ({each.unit})" if each.unit else each.name)
        if each.logged
        else Scale(scale.label, dates=scale.dates)
        for each, scale in ((result.x, x_scale), (result.y, y_scale))
    )
    frame.span_x, frame.span_y = options.get("limits") or (
        span(np.concatenate(pair)) for pair in zip(points, curve, strict=True)
    )
    frame.dress(model_equation(result))
    if frame.scatter is not None:
        draw_points(ax, *points, frame.scatter.stands_for)
        frame.labels.avoid_dots(*points)
    frame.path(*curve, gid="model", **style.Y_ON_X)
    for each, at, given, value in cases:
        label = f"{written(each, 'x', given)} predicts\n{written(each, 'y', value)}"
        frame.dot(*restored(at, r * at), label, style.BLUE, gid="prediction")
    return ax


def gallery(result: LogModel) -> list[dict[str, Any]]:
    on_log_scale = summary.gallery(result.summary)
    return [{"kind": "model"}, *(o for o in on_log_scale if o["kind"] in ("lines", "residuals"))]


def caption(result: LogModel, *, kind: str = "model", **options: Any) -> str:
    if kind == "model":
        return "The model, in the original units."
    return f"On the log scale. {summary.caption(result, kind=kind)}"
