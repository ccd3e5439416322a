"""Several answers share one figure: the first part's, with the other parts' predictions on it."""

from typing import Any

from matplotlib.axes import Axes

from sdline.core.combined import Combined
from sdline.core.errors import SdlineError
from sdline.core.prediction import Prediction
from sdline.core.result import Result
from sdline.core.summary import Summary
from sdline.views import plotting


def _subject(result: Combined) -> Result | None:
    return next((part for part in result.parts if plotting.has_figure(part)), None)


def draw(result: Combined, ax: Axes, **options: Any) -> Axes:
    subject = _subject(result)
    if subject is None:
        raise SdlineError("This answer has no figure.")
    if isinstance(subject, Summary | Prediction):
        predictions = [part for part in result.parts if isinstance(part, Prediction)]
        subject = subject.summary if isinstance(subject, Prediction) else subject
        options = {"predictions": predictions} | options
    return plotting.plot(subject, ax, **options)


def gallery(result: Combined) -> list[dict[str, Any]]:
    subject = _subject(result)
    return [] if subject is None else plotting.gallery(subject)


def size(result: Combined, **options: Any) -> tuple[float, float]:
    return plotting.size_of(_subject(result) or result.parts[0], **options)
