from collections.abc import Sequence
from dataclasses import dataclass

from sdline.core.prediction import Prediction
from sdline.core.summary import Summary
from sdline.shape.result import Shape
from sdline.views.figures.parts.frame import Limits


@dataclass(frozen=True, slots=True)
class Request:
    """What any kind of figure is drawn from. Each uses what concerns it."""

    summary: Summary
    predictions: Sequence[Prediction] = ()
    shape: Shape | None = None
    limits: Limits | None = None
