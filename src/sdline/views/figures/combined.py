"""Several answers share one figure: the first part's, with the others' predictions and flags."""

from typing import Any

from matplotlib.axes import Axes

from sdline.core.combined import Combined
from sdline.core.errors import SdlineError
from sdline.core.prediction import Prediction
from sdline.core.result import Result
from sdline.core.summary import Summary
from sdline.shape.logs import LogModel, LogPrediction
from sdline.shape.result import Shape
from sdline.views import plotting


def _subject(result: Combined) -> Result | None:
    return next((part for part in result.parts if plotting.has_figure(part)), None)


def draw(result: Combined, ax: Axes, **options: Any) -> Axes:
    subject = _subject(result)
    if subject is None:
        raise SdlineError("This answer has no figure.")
    if isinstance(subject, Prediction):
        subject = subject.summary
    if isinstance(subject, Summary | LogModel):
        parts = result.parts
        options = {
            "predictions": [part for part in parts if isinstance(part, Prediction | LogPrediction)],
            "shape": next((part for part in parts if isinstance(part, Shape)), None),
        } | options
    return plotting.plot(subject, ax, **options)


def gallery(result: Combined) -> list[dict[str, Any]]:
    subject = _subject(result)
    return [] if subject is None else plotting.gallery(subject)


def size(result: Combined, **options: Any) -> tuple[float, float]:
    return plotting.size_of(_subject(result) or result.parts[0], **options)


def caption(result: Combined, **options: Any) -> str:
    return plotting.caption(_subject(result) or result.parts[0], **options)
