"""Float moments by the corrected two-pass method, and the tests of when floats can be trusted."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import Floats
from sdline.core.formulas import Value
from sdline.core.moments import ROUNDING, Interval, Moments

# Each bound keeps nine good digits in what is derived from the sums.
_SMALLEST_SUM, _LARGEST_SUM = 1e-140, 1e140
_LEAST_UNEXPLAINED = 1e-5 / ROUNDING
_LEAST_R_SQUARED = 1e-13
LEAST_INTERCEPT = 1e-6

SHORT_ROWS = 10_000
"""BLAS shares a longer dot product among threads, whose number then changes its last digits."""

_PIECE_ROWS = 2**12
_ONES = np.ones(SHORT_ROWS)


class SampleMoments(NamedTuple):
    """What some rows are reduced to. Without a complete pair, only `dropped` is known."""

    moments: Moments | None = None
    dropped: int = 0
    range_x: Interval = (math.inf, -math.inf)
    range_y: Interval = (math.inf, -math.inf)
    rows: int = 0
    """Under precisions, whose sum is the moments' n: how many are positive."""

    def merge(self, other: "SampleMoments") -> "SampleMoments":
        a, b = self.moments, other.moments
        ranges = (self.range_x, other.range_x), (self.range_y, other.range_y)
        x, y = ((min(p[0], q[0]), max(p[1], q[1])) for p, q in ranges)
        moments = a.exact().merge(b.exact()) if a and b else a or b
        return SampleMoments(moments, self.dropped + other.dropped, x, y, self.rows + other.rows)


def two_pass_moments(x: Floats, y: Floats, weights: NDArray[Any] | None) -> Moments:
    n = len(x)
    dot: Any = np.ndarray.dot if n <= SHORT_ROWS else _dot_in_pieces
    if weights is None:
        counts = _ONES[:n] if n <= SHORT_ROWS else np.ones(n)
    else:
        n, counts = weights.sum().item(), weights.astype(float, copy=False)
    origin_x, origin_y = float(dot(x, counts)) / n, float(dot(y, counts)) / n
    u, v = x - origin_x, y - origin_y
    wu, wv = (u, v) if weights is None else (u * counts, v * counts)
    sums = dot(u, counts), dot(v, counts), dot(wu, u), dot(wu, v), dot(wv, v)
    return Moments.from_sums(n, (origin_x, origin_y), tuple(map(float, sums)), ROUNDING)


def _dot_in_pieces(a: Floats, b: Floats) -> Any:
    pieces = (slice(start, start + _PIECE_ROWS) for start in range(0, len(a), _PIECE_ROWS))
    return np.sum([a[rows].dot(b[rows]) for rows in pieces])


def keeps_spread(m: Moments) -> Value:
    """Whether float sums hold both SDs and the residuals: no constant, overflow or near-exact fit.

    Like `keeps_line`, it takes one sample's moments or arrays of them, and is false on NaN.
    """
    unexplained = m.sxx * m.syy - m.sxy * m.sxy
    return (
        ((m.sxx > _SMALLEST_SUM) & (m.sxx < _LARGEST_SUM))
        & ((m.syy > _SMALLEST_SUM) & (m.syy < _LARGEST_SUM))
        & (2 * unexplained > _LEAST_UNEXPLAINED * (m.noise_x * m.syy + m.noise_y * m.sxx))
    )


def keeps_line(m: Moments) -> Value:
    """Whether r and both intercepts stand clear of the rounding in what cancelled to give them."""
    mean_x, mean_y = m.mean_x, m.mean_y
    return (
        (m.sxy * m.sxy > _LEAST_R_SQUARED * m.sxx * m.syy)
        & (abs(mean_y * m.sxx - mean_x * m.sxy) >= LEAST_INTERCEPT * abs(mean_y * m.sxx))
        & (abs(mean_x * m.syy - mean_y * m.sxy) >= LEAST_INTERCEPT * abs(mean_x * m.syy))
    )
