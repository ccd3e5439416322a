"""A model on a log scale, as a curve in the original units. Other kinds show its straight line."""

from dataclasses import replace
from typing import Any

import numpy as np

from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.line.figures.frame import Frame
from sdline.line.logs.model import LogModel, LogPrediction
from sdline.line.logs.prediction_words import written
from sdline.line.logs.words import model_equation
from sdline.views.figures import style
from sdline.views.figures.figure import Figure
from sdline.views.figures.marks import Line, Points
from sdline.views.figures.scales import Axis, axis_label, span
from sdline.views.result import Result

_MOST_TRACED = 3


def figure(model: LogModel, *others: Result, kind: str = "model", **options: Any) -> Figure:
    line = model.summary
    predictions = [other for other in others if isinstance(other, LogPrediction)]
    if kind != "model":
        on_log_scale = (each.on_log_scale for each in predictions)
        drawn = line.figure(*others, *on_log_scale, kind=kind, **options)
        return replace(drawn, caption=f"On the log scale. {drawn.caption}")
    for name in options.keys() - {"limits"}:
        raise SdlineError(f"The model's figure has no {option(name)}.", about=name)
    frame = Frame(line, names_lines=False, **options)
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
            np.exp(line.mean_x + z_x * line.sd_x) if model.x.logged else frame.units_x.at(z_x),
            np.exp(line.mean_y + z_y * line.sd_y) if model.y.logged else frame.units_y.at(z_y),
        )

    z, r = np.linspace(min(reach), max(reach), 120), line.r or 0
    points, curve = restored(frame.z_x, frame.z_y), restored(z, r * z)
    x, y = (
        Axis(axis_label(each.name, each.unit), ends) if each.logged else replace(axis, ends=ends)
        for each, axis, ends in zip(
            (model.x, model.y), (frame.x, frame.y), map(span, points, curve), strict=True
        )
    )
    frame.set_axes(x, y)
    if frame.scatter is not None:
        frame.add(Points(*points, frame.scatter.weights, id="points"))
    frame.add(Line(*curve, style.Y_ON_X, id="model"))
    for each, at, given, value in cases:
        label = f"{written(each, 'x', given)} predicts\n{written(each, 'y', value)}"
        frame.dot(restored(at, r * at), label, style.BLUE, id="prediction")
    return Figure([frame], model_equation(model), "The model, in the original units.")
