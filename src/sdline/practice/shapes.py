"""Shapes of cloud that share their five summaries, after Anscombe (1973).

Each draws x and a residual whose populations have mean 0 and SD 1 and are uncorrelated, so that
r·x + √(1 − r²)·residual has SD 1 and correlation r with x whatever the shape.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from sdline.core import formulas
from sdline.core.columns import Floats

Draw: TypeAlias = Callable[[Generator, int, float], tuple[Floats, Floats]]

_HALF_RANGE = math.sqrt(3)  # of a uniform variable whose SD is 1
_NOISE = 0.25  # the residual's SD about a pattern, where there is one
_PATTERN = math.sqrt(1 - _NOISE**2)


def _normal(rng: Generator, n: int, r: float) -> tuple[Floats, Floats]:
    return rng.standard_normal(n), rng.standard_normal(n)


def _evenly(rng: Generator, n: int) -> Floats:
    """Uniform with one value in each of n slices, so that a few points still show a pattern."""
    return _HALF_RANGE * (2 * (rng.permutation(n) + rng.random(n)) / n - 1)


def _curved(rng: Generator, n: int, r: float) -> tuple[Floats, Floats]:
    x = _evenly(rng, n)
    arch = (1 - x**2) / math.sqrt(4 / 5)
    return x, _PATTERN * arch + _NOISE * rng.standard_normal(n)


def _outlier(rng: Generator, n: int, r: float) -> tuple[Floats, Floats]:
    x = _evenly(rng, n)
    spike = np.full(n, -1 / math.sqrt(n - 1))
    spike[np.argmin(np.abs(x + math.copysign(0.5, r)))] = math.sqrt(n - 1)
    return x, _PATTERN * spike + _NOISE * rng.standard_normal(n)


def _fan(rng: Generator, n: int, r: float) -> tuple[Floats, Floats]:
    x = _evenly(rng, n)
    apex = 1.1 * _HALF_RANGE
    return x, (x + apex) / math.hypot(1, apex) * rng.standard_normal(n)


def _clusters(rng: Generator, n: int, r: float) -> tuple[Floats, Floats]:
    """Two clouds with no correlation inside either: all of r comes from the gap between them."""
    side = rng.permutation(np.resize([-1.0, 1.0], n))
    between = max(0.92, abs(r))  # the share of x's variance that the gap accounts for
    gap_x, gap_y = math.sqrt(between), r / math.sqrt(between)
    x = gap_x * side + formulas.rms_ratio(gap_x) * rng.standard_normal(n)
    y = gap_y * side + formulas.rms_ratio(gap_y) * rng.standard_normal(n)
    return x, (y - r * x) / formulas.rms_ratio(r)


SHAPES: dict[str, tuple[Draw, str]] = {
    "normal": (_normal, "in an oval cloud"),
    "curved": (_curved, "along a curve"),
    "outlier": (_outlier, "with one outlier"),
    "fan": (_fan, "in a fan"),
    "clusters": (_clusters, "in two clusters"),
}
"""How each shape is drawn, and its words in a caption."""
