"""Close fits: sums of the residuals about a rough line, which keep the digits that syy loses.

Any line near the true one will do, since the moments of (x, y − a − b·x) map back to those of
(x, y). What matters is that each residual is right to its own last digits.
"""

from typing import Any

import numpy as np

from sdline.core.blocks import Block
from sdline.core.columns import Floats, Indices, nearest_floats
from sdline.core.formulas import Value
from sdline.core.moments import Estimates, Moments
from sdline.sums.two_pass import LEAST_INTERCEPT, keeps_spread

_SPLITTER = 2.0**27 + 1
_ROWS_IN_CACHE = 2**13
_LEAST_SPREAD = 2.0**-56  # of the line's terms; `residual` is right to about 2^-105 of them


def residual(x: Value, y: Value, slope: Value, intercept: Value) -> Value:
    """With the rounding of the product (Dekker, 1971) and of the difference (Knuth) put back.

    Numba runs it too.
    """
    x_high = _SPLITTER * x - (_SPLITTER * x - x)
    slope_high = _SPLITTER * slope - (_SPLITTER * slope - slope)
    x_low, slope_low = x - x_high, slope - slope_high
    product = slope * x
    lost_from_product = (
        slope_high * x_high - product + slope_high * x_low + slope_low * x_high + slope_low * x_low
    )
    gap = y - product
    taken = y - gap
    lost_from_gap = (y - (gap + taken)) + (taken - product)
    return (gap - intercept) + (lost_from_gap - lost_from_product)


class _Residuals:
    """Stands in for a block's values of y. A slice of it gives those rows' residuals.

    Without `groups`, which gives each row's line, `slopes` and `intercepts` hold only one.
    """

    dtype = np.dtype(float)

    def __init__(
        self,
        block: Block,
        slopes: Floats,
        intercepts: Floats,
        groups: Indices | None,
        compiled: bool,
    ) -> None:
        self._x, self._y, self._groups = block.x.values, block.y.values, groups
        self._slopes, self._intercepts, self._compiled = slopes, intercepts, compiled
        self.cuts = getattr(self._y, "cuts", ())

    def __len__(self) -> int:
        return len(self._y)

    @np.errstate(all="ignore")
    def __getitem__(self, rows: slice) -> Floats:
        fill = _residuals
        if self._compiled:
            from sdline.sums.compiled import residuals as fill
        (x, rest_x), (y, rest_y) = nearest_floats(self._x[rows]), nearest_floats(self._y[rows])
        groups = None if self._groups is None else self._groups[rows]
        found = fill(x, y, self._slopes, self._intercepts, groups)
        if np.ndim(rest_x) or np.ndim(rest_y):
            found += rest_y - self._slopes[0 if groups is None else groups] * rest_x
        return found


def with_residuals(
    block: Block, slopes: Floats, intercepts: Floats, groups: Indices | None, compiled: bool
) -> Block:
    """With y replaced by its residuals, which are worked out as pieces of it are taken."""
    values: Any = _Residuals(block, slopes, intercepts, groups, compiled)
    return block._replace(y=block.y._replace(values=values))


def _residuals(x: Floats, y: Floats, slopes: Floats, intercepts: Floats, groups: Any) -> Floats:
    found = np.empty(len(x))
    for start in range(0, len(x), _ROWS_IN_CACHE):
        rows = slice(start, start + _ROWS_IN_CACHE)
        line = 0 if groups is None else groups[rows]
        found[rows] = residual(x[rows], y[rows], slopes[line], intercepts[line])
    return found


def is_close_fit(m: Moments) -> Value:
    """Whether float sums show a close line, and hold the SDs and means, if not the residuals.

    Like the other tests here, it takes one sample's floats or arrays of them.
    """
    least = LEAST_INTERCEPT**2 / m.n
    return (
        keeps_spread(m._replace(sxy=0))
        & (2 * m.sxy * m.sxy > m.sxx * m.syy)
        & (m.mean_x * m.mean_x > least * m.sxx)
        & (m.mean_y * m.mean_y > least * m.syy)
    )


def keeps_residuals(m: Moments, slope: Value, intercept: Value) -> Value:
    """Whether the moments of x and the residuals about this rough line can be trusted."""
    terms = abs(intercept) + abs(slope) * (abs(m.mean_x) + (m.sxx / m.n) ** 0.5)
    return keeps_spread(m) & ((m.syy / m.n) ** 0.5 > _LEAST_SPREAD * terms)


def keeps_intercepts(b: Estimates, summed: Value) -> Value:
    """`keeps_line` for a close fit, where what was `summed` has this share of y's SD."""
    least = LEAST_INTERCEPT * summed
    terms_y = abs(b.mean_y) + abs(b.slope * b.mean_x) + b.sd_y
    terms_x = abs(b.mean_x) + abs(b.slope_x_on_y * b.mean_y) + b.sd_x
    return (abs(b.intercept) > least * terms_y) & (abs(b.intercept_x_on_y) > least * terms_x)
