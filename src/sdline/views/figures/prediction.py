from typing import Any

from matplotlib.axes import Axes

from sdline.core.prediction import Prediction
from sdline.views.figures import summary


def draw(result: Prediction, ax: Axes, **options: Any) -> Axes:
    return summary.draw(result.summary, ax, predictions=[result], **options)


def gallery(result: Prediction) -> list[dict[str, Any]]:
    return summary.gallery(result.summary)


size, caption = summary.size, summary.caption
