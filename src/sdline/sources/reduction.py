"""Reduce each block to moments, then merge. Only the reducer differs between paths."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import WHOLE_FLOATS, Column
from sdline.core.moments import Moments
from sdline.core.summary import Interval, Summary
from sdline.sources.blocks import Block
from sdline.sources.reducers.exact import reduce_exactly
from sdline.sources.reducers.quick import keeps_line, keeps_spread, reduce_quickly

_PIECE_ROWS = 2**16
_MOST_FROM_ONE_POINT = 0.999


@dataclass(slots=True)
class Tally:
    """What is known of the rows so far."""

    moments: Moments | None = None
    dropped: int = 0
    range_x: Interval | None = None
    range_y: Interval | None = None

    def add(self, moments: Moments, range_x: Interval, range_y: Interval) -> None:
        if self.moments is not None and self.range_x and self.range_y:
            moments = self.moments.exact().merge(moments.exact())
            range_x = min(range_x[0], self.range_x[0]), max(range_x[1], self.range_x[1])
            range_y = min(range_y[0], self.range_y[0]), max(range_y[1], self.range_y[1])
        self.moments, self.range_x, self.range_y = moments, range_x, range_y


def summarize(blocks: Callable[[], Iterable[Block]], ddof: int, **known: Any) -> Summary:
    """One pass over `blocks()`; a second, exact one only where floats cannot be trusted."""
    tally = _reduce(blocks(), exactly=False)
    if tally.moments is not None and not _settled(tally.moments):
        tally = _reduce(blocks(), exactly=True)
    return Summary.from_moments(
        tally.moments,
        ddof,
        dropped=tally.dropped,
        range_x=tally.range_x,
        range_y=tally.range_y,
        **known,
    )


def _settled(moments: Moments) -> bool:
    if not (moments.noise_x or moments.noise_y):
        return True
    try:
        rounded = moments if type(moments.sxx) is float else Moments(*map(float, moments))
    except OverflowError:
        return False
    return bool(keeps_line(rounded))


@np.errstate(all="ignore")
def _reduce(blocks: Iterable[Block], *, exactly: bool) -> Tally:
    tally = Tally()
    for block in blocks:
        if block.weights is not None:
            block.refuse_bad_values()
        for _, piece in block.pieces(_PIECE_ROWS):
            x, y, counts = piece.x.values, piece.y.values, None
            if np.isinf(x).any() or np.isinf(y).any():
                block.refuse_bad_values()
            keep, counts, dropped = piece.complete()
            tally.dropped += dropped
            if not keep.all():
                x, y = x[keep], y[keep]
            if len(x):
                _add_pairs(tally, piece, x, y, counts, exactly)
    return tally


def _add_pairs(
    tally: Tally,
    piece: Block,
    x: NDArray[Any],
    y: NDArray[Any],
    counts: NDArray[np.int64] | None,
    exactly: bool,
) -> None:
    ends_x, ends_y = (x.min().item(), x.max().item()), (y.min().item(), y.max().item())
    moments = None
    if not exactly and (counts is None or counts.sum(dtype=float) < WHOLE_FLOATS):
        (u, start_x), (v, start_y) = _floats(x, ends_x), _floats(y, ends_y)
        moments = reduce_quickly(u, v, counts)
        if not keeps_spread(moments):
            moments = None
        elif start_x or start_y:
            moments = moments.exact().map_x(start_x, 1).map_y(start_y, 1)
    if (
        moments is None
        or _one_point_dominates(moments.n, moments.mean_x, moments.sxx, ends_x)
        or _one_point_dominates(moments.n, moments.mean_y, moments.syy, ends_y)
    ):
        moments = reduce_exactly(x, y, counts)
    if (piece.x.origin, piece.x.scale, piece.y.origin, piece.y.scale) != (0, 1, 0, 1):
        moments = moments.exact().map_x(piece.x.origin, piece.x.scale)
        moments = moments.map_y(piece.y.origin, piece.y.scale)
    tally.add(moments, _true_range(piece.x, ends_x), _true_range(piece.y, ends_y))


def _floats(values: NDArray[Any], ends: tuple[Any, Any]) -> tuple[NDArray[np.float64], int]:
    """The values as floats, less a start that saves the last digits of huge integers."""
    low, high = ends
    if values.dtype.kind == "f" or max(-low, high) <= WHOLE_FLOATS:
        return values.astype(float, copy=False), 0
    # Unsigned subtraction wraps round, so it is right even where high − low overflows int64.
    return (values.astype(np.uint64) - np.uint64(low % 2**64)).astype(float), low


def _one_point_dominates(n: int, mean: Any, squares: Any, ends: tuple[Any, Any]) -> bool:
    """Such a point is often removed next, and only exact sums survive that."""
    farthest = max(mean - ends[0], ends[1] - mean)
    return bool(farthest * farthest * n > _MOST_FROM_ONE_POINT * squares * (n - 1))


def _true_range(column: Column, ends: tuple[Any, Any]) -> Interval:
    if column.origin == 0 and column.scale == 1:
        return float(ends[0]), float(ends[1])
    low, high = (float(column.origin + column.scale * Fraction(end)) for end in ends)
    return low, high
