"""Patterns in the residuals as a whole: a curve, and a spread that changes with x.

Each needs both evidence and size, so that a huge sample does not flag what does not matter.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from sdline.core.columns import Floats
from sdline.line.shape.polynomial import Design, Polynomial

if TYPE_CHECKING:
    from sdline.line.shape.patterns import Curve, Fan

# Degree: the chance that a normal cloud passes its test. Simple patterns get most of the risk.
_CURVE_RISKS = {2: 0.007, 3: 0.002, 6: 0.001}
_FAN_RISKS = {1: 0.005, 2: 0.001}
_PAIRS_PER_DEGREE = 5  # beyond a parabola
_LEAST_BEND = 0.03  # of the line's squared residuals
_PLAIN_BEND = 0.5  # of the line's r.m.s. error: a curve that leaves less is one, whatever its cause
_LEAST_FAN = 1.4  # the widest third's r.m.s. error over the narrowest's
_FEWEST_FOR_FAN = 10


def find_curve(fit: Callable[[int], Polynomial], time: Floats | None = None) -> Curve | None:
    """F tests of polynomials against the line. `fit` takes a degree.

    Errors that drift in `time` pass for a curve, so there the test allows for them.
    """
    line = fit(1)
    best = None
    for degree, risk in _CURVE_RISKS.items():
        if degree > 2 and line.n < _PAIRS_PER_DEGREE * degree:
            break
        curve = fit(degree)
        plain = curve.rms_error < _PLAIN_BEND * line.rms_error
        inflation = 1 if time is None or plain else curve.variance_inflation(time)
        if curve.beats(best[1] if best else line, risk, _LEAST_BEND, inflation):
            best = degree, curve
    if best is None:
        return None
    from sdline.line.shape.patterns import Curve

    return Curve(best[0], best[1].rms_error, line.rms_error)


def find_fan(x: Floats, fit: Polynomial) -> tuple[Fan, Floats] | None:
    """Glejser's test, of the residuals' sizes on the rank of x. It also gives each point's SD."""
    if fit.exact or fit.n < _FEWEST_FOR_FAN:
        return None
    counts = np.where(fit.leverage < 0.99, fit.counts, 0)
    used = counts > 0
    sizes = np.where(used, abs(fit.residuals) / fit.residual_sd / np.sqrt(1 - fit.leverage), 0)
    ranks = ranks_of(x, counts)
    third = np.clip((3 * ranks).astype(int), 0, 2)
    totals = np.bincount(third, counts, 3)
    spreads = np.sqrt(np.bincount(third, counts * sizes**2, 3) / totals)
    narrowest, widest = np.nanmin(spreads), np.nanmax(spreads)
    if widest < _LEAST_FAN * narrowest:
        return None
    on_ranks = Design(ranks, sizes, counts)
    level = Polynomial(on_ranks, 0, noise=1e-6)
    if not any(
        Polynomial(on_ranks, degree).beats(level, risk) for degree, risk in _FAN_RISKS.items()
    ):
        return None
    from sdline.line.shape.patterns import Fan

    # Ranks follow the bulk of the points, and x itself follows a long tail.
    by_rank = sizes - Polynomial(on_ranks, 2).residuals
    by_x = sizes - Polynomial(Design(x, sizes, counts), 1).residuals
    each = np.fmax(np.fmax(by_rank, by_x), max(narrowest / 2, widest / 20))
    low, middle, high = (float(spread) * fit.residual_sd for spread in spreads)
    return Fan((low, middle, high)), each


def ranks_of(x: Floats, counts: Floats) -> Floats:
    """From 0 to 1. Tied values share the middle of their ranks."""
    _, which = np.unique(x, return_inverse=True)
    tied = np.bincount(which, counts)
    return np.asarray(((tied.cumsum() - tied / 2) / tied.sum())[which])
