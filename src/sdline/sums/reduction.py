"""One sample's moments: each block is reduced in floats if they will do, and the blocks merged."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core import formulas
from sdline.core.blocks import Block
from sdline.core.columns import WHOLE_FLOATS, Column
from sdline.core.errors import SdlineError
from sdline.core.moments import ROUNDING, Estimates, Interval, Moments
from sdline.core.threads import in_threads
from sdline.sums import acceleration
from sdline.sums.exact import exact_moments
from sdline.sums.one_pass import one_pass_moments
from sdline.sums.residuals import is_close_fit, keeps_intercepts, keeps_residuals, with_residuals
from sdline.sums.two_pass import (
    SHORT_ROWS,
    SampleMoments,
    keeps_line,
    keeps_spread,
    two_pass_moments,
)

_MOST_FROM_ONE_POINT = 0.999  # such a point is often removed next, and only exact sums survive that
_MOST_FROM_ONE_IN_A_CLOSE_FIT = 0.001  # its noise would not show that x's spread had been removed
_LARGEST_VALUE = 1e100  # sums of the squares of such values cannot overflow


def sample_moments(blocks: Callable[[], Iterable[Block]]) -> SampleMoments:
    """One pass over `blocks()`; a second, exact one only where floats cannot be trusted."""
    for exactly in (False, True):
        total = None
        for block in blocks():
            found = _reduce_block(block, exactly)
            total = found if total is None else total.merge(found)
        if total is None or total.moments is None or _line_is_precise(total.moments):
            break
    return total or SampleMoments()


def _line_is_precise(moments: Moments) -> bool:
    if not (moments.noise_x or moments.noise_y):
        return True
    try:
        rounded = moments if type(moments.sxx) is float else Moments(*map(float, moments))
    except OverflowError:
        return False
    if keeps_line(rounded):
        return True
    # Blocks that were summed about a rough line have less noise than their spread would give.
    shares = moments.noise_x / moments.sxx, moments.noise_y / moments.syy
    summed = math.sqrt(max(max(shares) / ROUNDING, moments.sse / moments.syy))
    return summed < 0.5 and bool(keeps_intercepts(Estimates.rounded(moments, 0), summed))


def _reduce_block(block: Block, exactly: bool) -> SampleMoments:
    """Try the quickest method that applies, and fall back on those that take any input."""
    if block.x.unrounded is not None or block.y.unrounded is not None:
        return _reduce_unrounded(block.take(slice(None)))
    rows = len(block.x.values)
    if rows and not exactly and block.weights is None:
        found = _reduce_short(block) if rows <= SHORT_ROWS else one_pass_moments(block)
        if found and _spread_is_precise(found.moments, found.range_x, found.range_y):
            return _in_true_units(found, block.x, block.y)
        if found and rows > SHORT_ROWS and (close := _reduce_close_fit(block, found)):
            return _in_true_units(close, block.x, block.y)
        exactly = found is not None
    try:
        parts = in_threads(lambda span: _reduce_any(block.take(span), exactly), block.spans())
    except SdlineError:
        block.take(slice(None)).refuse_bad_values()  # again, to count rows from the block's start
        raise
    return _in_true_units(reduce(SampleMoments.merge, parts, SampleMoments()), block.x, block.y)


def _reduce_close_fit(block: Block, rough: SampleMoments) -> SampleMoments | None:
    """A second pass, over the residuals about the `rough` line. None where it would not do."""
    m = Moments(*map(float, rough.moments or ()))
    if not is_close_fit(m):
        return None
    if _largest_share(m.n, m.mean_x, m.sxx, rough.range_x) > _MOST_FROM_ONE_IN_A_CLOSE_FIT:
        return None
    slope = m.sxy / m.sxx
    intercept = formulas.intercept(slope, m.mean_x, m.mean_y)
    line = np.array([slope]), np.array([intercept])
    left = one_pass_moments(with_residuals(block, *line, None, acceleration.for_one_sample()))
    if not (left and left.moments and _spread_is_precise(left.moments, left.range_x, left.range_y)):
        return None
    if not keeps_residuals(left.moments, slope, intercept):
        return None
    moments = left.moments.exact().plus_line(Fraction(slope), Fraction(intercept))
    return rough._replace(moments=moments)


def _reduce_unrounded(block: Block) -> SampleMoments:
    """Python's integers and decimals may have more digits than any array of numbers holds."""
    block.refuse_bad_values()
    keep, counts, dropped = block.complete()
    if not keep.any():
        return SampleMoments(dropped=dropped)
    x, y = (np.array(column.fractions(keep), object) for column in (block.x, block.y))
    range_x, range_y = ((float(values.min()), float(values.max())) for values in (x, y))
    rows = len(x) * block.precision
    return SampleMoments(exact_moments(x, y, counts), dropped, range_x, range_y, rows)


def _reduce_short(block: Block) -> SampleMoments | None:
    """Pairs of modest size, with as few calls as will do. None for any others."""
    x, y = _contiguous(block.x.values), _contiguous(block.y.values)
    ends_x, ends_y, dropped = _ends(x), _ends(y), 0
    marks = block.x.missing, block.y.missing
    if marks[0] is not None or marks[1] is not None or math.isnan(ends_x[0] + ends_y[0]):
        missing = np.isnan(x) | np.isnan(y)
        for marked in marks:
            if marked is not None:
                missing |= marked[:]
        left_out = missing.nonzero()[0]
        dropped = len(left_out)
        if dropped == len(x) or np.count_nonzero(np.isinf(x[left_out]) | np.isinf(y[left_out])):
            return None
        keep = ~missing
        x, y = x[keep], y[keep]
        ends_x, ends_y = _ends(x), _ends(y)
    for low, high in (ends_x, ends_y):
        limit = _LARGEST_VALUE if type(low) is float else WHOLE_FLOATS
        if not -limit < low <= high < limit:
            return None
    moments = two_pass_moments(np.asarray(x, float), np.asarray(y, float), None)
    return SampleMoments(moments, dropped, ends_x, ends_y)


@np.errstate(all="ignore")
def _reduce_any(piece: Block, exactly: bool) -> SampleMoments:
    x, y, counts, dropped = piece.x.values, piece.y.values, None, 0
    ends_x, ends_y = _ends(x), _ends(y)
    marked = any(c is not None for c in (piece.x.missing, piece.y.missing, piece.weights))
    if marked or not all(map(math.isfinite, ends_x + ends_y)):
        piece.refuse_bad_values()
        keep, counts, dropped = piece.complete()
        if not keep.any():
            return SampleMoments(dropped=dropped)
        if not keep.all():
            x, y = x[keep], y[keep]
            ends_x, ends_y = _ends(x), _ends(y)

    rows = len(x) * piece.precision
    if not exactly and (counts is None or rows or counts.sum(dtype=float) < WHOLE_FLOATS):
        (u, start_x), (v, start_y) = _floats(x, ends_x), _floats(y, ends_y)
        moments = two_pass_moments(u, v, counts)
        shifted = [
            (low - at, high - at) for (low, high), at in ((ends_x, start_x), (ends_y, start_y))
        ]
        if keeps_spread(moments) if rows else _spread_is_precise(moments, *shifted):
            if start_x or start_y:
                moments = moments.exact().map_x(start_x, 1).map_y(start_y, 1)
            return SampleMoments(moments, dropped, ends_x, ends_y, rows)
    return SampleMoments(exact_moments(x, y, counts), dropped, ends_x, ends_y, rows)


def _contiguous(values: NDArray[Any]) -> NDArray[Any]:
    """A short column as one plain array, which NumPy would otherwise copy at every step."""
    values = values[:]  # joins any chunks
    return values if values.flags.carray else values.copy()


def _ends(values: NDArray[Any]) -> tuple[Any, Any]:
    """The lowest and highest, or NaN if there is one. On short arrays `min` is slower to call."""
    if len(values) <= SHORT_ROWS:
        return values.item(values.argmin()), values.item(values.argmax())
    return np.minimum.reduce(values).item(), np.maximum.reduce(values).item()


def _spread_is_precise(m: Moments | None, ends_x: Interval, ends_y: Interval) -> bool:
    return (
        m is not None
        and keeps_spread(m)
        and _largest_share(m.n, m.mean_x, m.sxx, ends_x) <= _MOST_FROM_ONE_POINT
        and _largest_share(m.n, m.mean_y, m.syy, ends_y) <= _MOST_FROM_ONE_POINT
    )


def _floats(values: NDArray[Any], ends: tuple[Any, Any]) -> tuple[NDArray[np.float64], int]:
    """The values as floats, less a start that saves the last digits of huge integers."""
    low, high = ends
    if values.dtype.kind == "f" or max(-low, high) <= WHOLE_FLOATS:
        return values.astype(float, copy=False), 0
    # Unsigned subtraction wraps round, so it is right even where high − low overflows int64.
    return (values.astype(np.uint64) - np.uint64(low % 2**64)).astype(float), low


def _largest_share(n: int, mean: Any, squares: Any, ends: tuple[Any, Any]) -> Any:
    """Of the sum of squares, what would go with the farthest point."""
    farthest = max(mean - ends[0], ends[1] - mean)
    return farthest * farthest * n / (squares * (n - 1))


def _in_true_units(stored: SampleMoments, x: Column, y: Column) -> SampleMoments:
    moments, dropped, ends_x, ends_y, rows = stored
    if moments is None:
        return stored
    if (x.origin, x.scale, y.origin, y.scale) != (0, 1, 0, 1):
        moments = moments.exact().map_x(x.origin, x.scale).map_y(y.origin, y.scale)
    return SampleMoments(moments, dropped, _range(x, ends_x), _range(y, ends_y), rows)


def _range(column: Column, ends: tuple[Any, Any]) -> Interval:
    if column.origin == 0 and column.scale == 1:
        return float(ends[0]), float(ends[1])
    low, high = (float(column.origin + column.scale * Fraction(end)) for end in ends)
    return low, high
