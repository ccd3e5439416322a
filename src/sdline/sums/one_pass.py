"""Float moments of long columns: one pass, about an origin taken from a few of the rows.

The order of every addition is fixed. The rows are laid out in tiles, DEPTH by WIDTH; each column
of a tile is added from the top, and then to that column's total; the totals are added pairwise.
NumPy here and Numba in `compiled` keep to that order, so they agree to the last bit, on any number
of threads.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core.blocks import Block
from sdline.core.columns import WHOLE_FLOATS
from sdline.core.moments import ROUNDING, Moments
from sdline.core.threads import in_threads
from sdline.sums import acceleration
from sdline.sums.two_pass import SampleMoments, keeps_spread

DEPTH, WIDTH = 8, 512  # a row of a tile is one page of memory, which the processor reads ahead
TILE = DEPTH * WIDTH

_ROWS_IN_CACHE = 2**15
_ROWS_SAMPLED = 48
_WIDEST_INTEGER_SPAN = 2.0**62
_MOST_NOISE = 16 * ROUNDING  # reached by sums about an origin 4 SDs from the mean

Sums = tuple[float, ...]
"""n, Σu, Σv, Σu², Σuv and Σv²; the lowest and highest x; the lowest and highest y."""


@np.errstate(all="ignore")
def one_pass_moments(block: Block) -> SampleMoments | None:
    """Of rows without weights. None where the origin or the width of integers would cost digits."""
    add_up, spans = shifted_sums, block.spans()
    if acceleration.for_one_sample():
        from sdline.sums.compiled import shifted_sums as add_up
    origin = _origin(block, spans)
    if origin is None:
        return None
    each = in_threads(lambda span: add_up(block, span, *origin), spans)
    counts, *parts, low_x, high_x, low_y, high_y = zip(*each, strict=True)
    n, sums = int(sum(counts)), tuple(np.array(parts).sum(axis=1).tolist())
    ends_x, ends_y = (min(low_x), max(high_x)), (min(low_y), max(high_y))
    for values, (low, high) in ((block.x.values, ends_x), (block.y.values, ends_y)):
        if values.dtype.kind == "u" and high >= WHOLE_FLOATS:
            return None
        if values.dtype.kind == "i" and high - low > _WIDEST_INTEGER_SPAN:
            return None
    m = Moments.from_sums(n, (origin[0].item(), origin[1].item()), sums, ROUNDING)
    if m.noise_x > _MOST_NOISE * m.sxx or m.noise_y > _MOST_NOISE * m.syy:
        return None
    beyond_floats = float(m.origin_x) != m.origin_x or float(m.origin_y) != m.origin_y
    m = m.exact() if beyond_floats and keeps_spread(m) else Moments(n, *map(float, m[1:]))
    return SampleMoments(m, len(block.x.values) - n, ends_x, ends_y)


def _origin(block: Block, spans: list[slice]) -> tuple[Any, Any] | None:
    """The medians of a few complete pairs near the middle, which suits sorted rows too."""
    middle = sum(2 * span.stop <= spans[-1].stop for span in spans)
    for span in spans[middle:] + spans[:middle]:
        piece = block.take(span)
        # The step is odd: an even one would sample only one kind of alternating rows.
        for step in ((span.stop - span.start) // _ROWS_SAMPLED | 1, 1):
            sample = piece.take(slice(None, None, step))
            keep, _, _ = sample.complete()
            if keep.any():
                return _median(sample.x.values[keep]), _median(sample.y.values[keep])
    return None


def _median(values: NDArray[Any]) -> Any:
    """One of the values. 64-bit integers are subtracted as such, and so lose no digits."""
    values.sort()
    wide = values.dtype.kind == "i" and values.itemsize == 8
    return (np.int64 if wide else np.float64)(values[len(values) // 2])


@np.errstate(all="ignore")
def shifted_sums(block: Block, span: slice, origin_x: Any, origin_y: Any) -> Sums:
    """An incomplete pair is moved to the origin, where it adds nothing. An infinity gives NaN."""
    piece, rows = block.take(span), span.stop - span.start
    tiles = np.empty((5, -(-rows // TILE), WIDTH))
    terms = np.empty((3, _ROWS_IN_CACHE))
    dropped, ends = 0, []
    for start in range(0, rows, _ROWS_IN_CACHE):
        run = piece.take(slice(start, start + _ROWS_IN_CACHE))
        x, y = run.x.values, run.y.values
        extremes = x.min(), x.max(), y.min(), y.max()
        if run.x.missing is not None or run.y.missing is not None or np.isnan(extremes).any():
            keep, _, incomplete = run.complete()
            if incomplete:
                dropped += incomplete
                keep |= run.infinite()
                x, y = np.where(keep, x, origin_x), np.where(keep, y, origin_y)
                extremes = x.min(), x.max(), y.min(), y.max()
        ends.append(extremes)

        count = -(-len(x) // TILE)
        u, v, product = terms[:, : count * TILE]
        np.subtract(x, origin_x, out=u[: len(x)])
        np.subtract(y, origin_y, out=v[: len(x)])
        u[len(x) :] = v[len(x) :] = 0
        into = tiles[:, start // TILE : start // TILE + count]
        for at, factors in enumerate(((u,), (v,), (u, u), (u, v), (v, v))):
            term = np.multiply(*factors, out=product) if len(factors) == 2 else factors[0]
            np.add.reduce(term.reshape(count, DEPTH, WIDTH), axis=1, out=into[at])
    low_x, high_x, low_y, high_y = np.array(ends, dtype=float).T.tolist()
    totals = tiles.sum(axis=1)
    while half := totals.shape[1] // 2:
        totals = totals[:, :half] + totals[:, half:]
    return rows - dropped, *totals[:, 0].tolist(), min(low_x), max(high_x), min(low_y), max(high_y)
