"""A prediction, and how far it regresses."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from sdline.line.robust.words import differ
from sdline.line.words import in_sds, location
from sdline.views import numbers
from sdline.views.document import Document, Facts, Paragraph, Table
from sdline.views.numbers import number, with_unit

if TYPE_CHECKING:
    from sdline.line.prediction import Prediction

MOST_ROWS = 20


def describe(p: Prediction) -> Document:
    return _many(p) if np.ndim(p.value) else _one(p)


def _one(p: Prediction) -> Document:
    s = p.summary
    source, target = getattr(s, f"name_{p.source}"), getattr(s, f"name_{p.target}")
    given, value = location(s, p.source, p.given), location(s, p.target, p.value)
    blocks: Document = [
        Paragraph(f"Where {source} is {given}, the predicted {target} is {value}.", lead=True)
    ]
    if p.z_given and p.z_predicted is not None:
        sentence = in_sds(p.z_given, p.z_predicted, source, target)
        if p.on_sd_line is not None and abs(s.r or 0) < 1:
            sentence += f" The SD line would give {location(s, p.target, p.on_sd_line)}."
        blocks.append(Paragraph(sentence))
    if p.mean_ci is not None:
        blocks += intervals(p, "average", lambda ends: _interval(p, ends))
    return blocks


def intervals(p: Prediction, centre: str, written: Callable[[Any], str]) -> Document:
    """`written` gives the text of an interval's ends."""
    level, rows = numbers.percent(p.summary.level, 6), []
    for subject, reported, textbook in (
        (f"the {centre}", p.robust_mean_ci or p.mean_ci, p.mean_ci),
        ("one new case", p.prediction_interval, p.textbook_prediction_interval),
    ):
        matters = differ(np.subtract(reported, p.value), np.subtract(textbook, p.value))
        beside = f" (textbook: {written(textbook)})" * matters
        rows.append((f"{level} interval for {subject}", written(reported) + beside))
    return [Facts(rows), *assumption(p)]


def assumption(p: Prediction) -> Document:
    return [Paragraph(p.case.assumption)] * bool(p.case.assumption and p.mean_ci is not None)


def _interval(p: Prediction, ends: Any) -> str:
    if getattr(p.summary, f"dates_{p.target}"):
        return " to ".join(location(p.summary, p.target, end) for end in ends)
    return with_unit(numbers.interval(ends), getattr(p.summary, f"unit_{p.target}"))


def _many(p: Prediction) -> Document:
    s = p.summary
    source, target = getattr(s, f"name_{p.source}"), getattr(s, f"name_{p.target}")
    header = [source, "in SDs", f"predicted {target}", "in SDs"]
    if p.prediction_interval is not None:
        header.append(f"{numbers.percent(s.level, 6)} interval for one new case")
    rows = []
    for at, given in enumerate(p.given[:MOST_ROWS]):
        row = ["missing"]
        if given == given:
            z_predicted = None if p.z_predicted is None else p.z_predicted[at]
            row = [location(s, p.source, given), number(p.z_given[at])]
            row += [location(s, p.target, p.value[at]), number(z_predicted)]
            if p.prediction_interval is not None:
                row.append(_interval(p, p.prediction_interval[at]))
        rows.append(row + [""] * (len(header) - len(row)))
    blocks: Document = [Table(header, rows, labels=0), *assumption(p)]
    if len(p.given) > MOST_ROWS:
        blocks.append(Paragraph(f"The first {MOST_ROWS} of {len(p.given):,} predictions."))
    return blocks
