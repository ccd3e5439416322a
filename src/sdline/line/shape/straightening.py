"""Which log scale, if any, straightens a curve. Each is tried on the points."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from sdline.line.defaults import LOG_PREFIX
from sdline.line.sampling import Floats, Scatter
from sdline.line.shape.far_points import Mask
from sdline.line.shape.polynomial import Design, Polynomial
from sdline.line.shape.trends import find_curve

if TYPE_CHECKING:
    from sdline.line.summary import Summary

_MOST_BEND_LEFT = 0.5  # so that a bend which only slips under the test does not count as gone


def straightening_logs(summary: Summary, scatter: Scatter, far: Mask) -> tuple[str, ...]:
    """Of the scales on which no curve is found, the one whose line fits best."""
    counts = scatter.counts * scatter.random * ~far
    plain, logged = {"x": scatter.x, "y": scatter.y}, {}
    for (axis, values), origin in zip(plain.items(), scatter.origin, strict=True):
        name, span, dates = (
            getattr(summary, f"{key}_{axis}") for key in ("name", "range", "dates")
        )
        if span and span[0] > 0 and not dates and not name.startswith(LOG_PREFIX):
            logged[axis] = np.log(np.maximum(values + float(origin), span[0]))

    def fits(x: Floats, y: Floats) -> Callable[[int], Polynomial]:
        return cache(partial(Polynomial, Design(x, y, counts, scatter.spread)))

    most = _MOST_BEND_LEFT * _bend(fits(scatter.x, scatter.y))
    unexplained = {}
    for axes in (("x",), ("y",), ("x", "y")):
        if logged.keys() >= set(axes):
            fit = fits(*(logged[axis] if axis in axes else plain[axis] for axis in "xy"))
            if fit(0).rms_error and _bend(fit) < most and not find_curve(fit):
                unexplained[axes] = fit(1).rms_error / fit(0).rms_error
    # To three digits, so that a second logarithm that gains nothing is not advised.
    return min(unexplained, key=lambda axes: float(f"{unexplained[axes]:.3g}"), default=())


def _bend(fit: Callable[[int], Polynomial]) -> float:
    """The share of the variance of y that a cubic explains and a line does not."""
    line, cubic = np.divide([fit(1).rms_error, fit(3).rms_error], fit(0).rms_error)
    return float(line**2 - cubic**2)
