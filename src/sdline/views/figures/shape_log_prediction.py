from typing import Any

from matplotlib.axes import Axes

from sdline.shape.logs import LogPrediction
from sdline.views.figures import shape_logs


def draw(result: LogPrediction, ax: Axes, **options: Any) -> Axes:
    return shape_logs.draw(result.model, ax, predictions=[result], **options)
