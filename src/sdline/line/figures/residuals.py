"""The residual plot, and the rings that mark flagged points on any figure."""

from __future__ import annotations

from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np

from sdline.core.errors import SdlineError
from sdline.line.figures.frame import Frame, Limits, Units
from sdline.line.residuals import residuals_in_sds
from sdline.line.shape.checking import check_shape
from sdline.line.shape.result import Shape
from sdline.views.figures import style
from sdline.views.figures.figure import Figure
from sdline.views.figures.marks import Dots, Label
from sdline.views.figures.scales import span

if TYPE_CHECKING:
    from sdline.line.summary import Summary

_MOST_NAMED = 5
_MOST_RINGED = 100
_ROUNDING = 1e-9  # in SDs of y: smaller residuals are drawn as the zeros that they are
_PATTERNS = {"curved": "a curve", "fan": "a fan", "outlier": "outliers", "influential": "influence"}


def residual_plot(summary: Summary, limits: Limits | None, shape: Shape | None) -> Figure:
    frame = Frame(summary, limits)
    if frame.scatter is None:
        raise SdlineError("A residual plot needs the points, and there are only summaries.")
    shape = shape or check_shape(summary)
    frame.z_y = residuals_in_sds(summary, frame.scatter) * np.sqrt(frame.scatter.precisions)
    weighted = "weighted " * np.ndim(frame.scatter.precisions)
    frame.scatter = replace(frame.scatter, precisions=1.0)
    unit = f" ({'days' if summary.unit_y == 'day' else summary.unit_y})" * bool(summary.unit_y)
    frame.units_y = Units(f"{weighted}residual of {summary.name_y}{unit}", 0, frame.units_y.sd)
    reach = abs(frame.z_y).max()
    frame.set_axes(
        frame.x, frame.units_y.axis(span(-reach, reach) if reach > _ROUNDING else (-1, 1))
    )
    frame.cloud()
    frame.level(0, style.Stroke(style.BLUE, 1.6), id="y-on-x")
    ring_flagged(frame, shape, tilt=frame.r)
    found = [_PATTERNS[finding.kind] for finding in shape.findings]
    verdict = f": flagged for {', '.join(found)}" if found else ": nothing flagged"
    title = "Residuals" + " (from a sample)" * frame.scatter.sampled
    return Figure([frame], title + verdict * bool(shape.pairs_checked), size=(7.5, 4.2))


def ring_flagged(frame: Frame, shape: Shape, tilt: float | None = None) -> None:
    """`tilt` is the slope, in z-scores, that has been taken out of a residual plot's points."""
    for kind, flagged in (("outlier", shape.outliers), ("influential", shape.influential)):
        if flagged is not None:
            z_x, z_y = np.array(flagged.z_scores[:_MOST_RINGED]).T
            if tilt is not None:
                z_y = (z_y - tilt * z_x) * np.sqrt(flagged.precisions[:_MOST_RINGED])
            x, y = frame.at(z_x, z_y)
            frame.add(Dots(x, y, None, 12, edge=style.Stroke(style.PURPLE, 1.6), id=kind))
            for at, row in enumerate(flagged.rows[:_MOST_NAMED]):
                whose = f" of {PurePath(flagged.files[at]).name}" if flagged.files else ""
                frame.add(Label(x[at], y[at], f"row {row}{whose}: {kind}", style.PURPLE))
