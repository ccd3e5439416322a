"""Predictions from a line on a log scale, in the original units."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from sdline.line.prediction_words import MOST_ROWS, intervals
from sdline.line.words import location
from sdline.views import numbers
from sdline.views.document import Document, Paragraph, Table

if TYPE_CHECKING:
    from sdline.line.logs.model import LogPrediction


def written(p: LogPrediction, axis: str, value: float) -> str:
    variable = getattr(p.model, axis)
    if not variable.logged:
        return location(p.model.summary, axis, value)
    spread = value * min(1, getattr(p.model.summary, f"sd_{axis}"))
    return numbers.with_unit(numbers.beside(value, spread), variable.unit)


def describe(result: LogPrediction) -> Document:
    source, target = result.on_log_scale.source, result.on_log_scale.target
    given, predicted = getattr(result.model, source), getattr(result.model, target)

    def interval(ends: Any) -> str:
        return " to ".join(written(result, target, end) for end in predicted.restored(ends))

    blocks: Document
    if np.ndim(result.value):
        cases = zip(result.given[:MOST_ROWS], result.value, strict=False)
        rows = [
            (written(result, source, a), written(result, target, b)) if a == a else ("missing", "")
            for a, b in cases
        ]
        blocks = [Table((given.name, f"predicted {predicted.name}"), rows, labels=0)]
        if len(result.value) > MOST_ROWS:
            blocks.append(Paragraph(f"The first {MOST_ROWS} of {len(result.value):,}."))
    else:
        sentence = (
            f"Where {given.name} is {written(result, source, result.given)}, the predicted "
            f"{predicted.name} is {written(result, target, result.value)}."
        )
        blocks = [Paragraph(sentence, lead=True)]
        if result.on_log_scale.mean_ci is not None:
            centre = "typical value" if predicted.logged else "average"
            blocks += intervals(result.on_log_scale, centre, interval)
    if predicted.logged:
        blocks.append(Paragraph("A log scale predicts the geometric mean; the average is higher."))
    return blocks
