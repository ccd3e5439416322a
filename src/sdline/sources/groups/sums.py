"""Float moments of many groups at once: from a block of rows, and from the moments of parts.

Each group's sums are taken about one of its own points, so no offset costs digits, and a column
is constant in a group exactly when the noise of its sum of squares is 0.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import split_integers
from sdline.core.moments import ROUNDING, Moments
from sdline.sources.blocks import Block

Indices: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

TRACE = 1e-280
"""Added to the square of each gap that is not 0, so that no variation vanishes by underflow."""


class Codes(NamedTuple):
    """Row i is in slot `values[i] - low`. Slots are in the order of the keys; some may be empty."""

    values: NDArray[Any]
    size: int
    low: int = 0

    def slots(self) -> Indices:
        return np.subtract(self.values, self.low, dtype=np.int64)


class Reduced(NamedTuple):
    """An entry for each slot that has a row."""

    moments: Moments
    dropped: Indices
    first_rows: Indices


def take(moments: Moments, which: Any) -> Moments:
    return Moments(*(field[which] for field in moments))


def runs(codes: Codes) -> tuple[Indices, Indices]:
    """The rows in order of slot, and where each slot's run of them starts."""
    slots: NDArray[Any] = codes.slots()
    if codes.size <= 2**16:
        slots = slots.astype(np.uint16)  # which NumPy sorts in linear time
    order = np.argsort(slots, kind="stable")
    ordered = slots[order]
    return order, np.flatnonzero(np.r_[len(order) > 0, ordered[1:] != ordered[:-1]])


@np.errstate(all="ignore")
def reduce_block(block: Block, codes: Codes) -> Reduced:
    block.refuse_bad_values()
    order, starts = runs(codes)
    counts, dropped = counts_of(block)
    counts = counts[order]
    anchors, spread = _anchors(counts, starts)
    gaps, origins = [], []
    for column in (block.x, block.y):
        values = column.values[order]
        origin = np.nan_to_num(values[anchors].astype(float))
        if values.dtype.kind in "iu" and values.itemsize == 8:
            high, low = split_integers(values)
            gap = (high - origin[spread]) + low
        else:
            gap = values - origin[spread]
        gaps.append(np.where(counts > 0, gap, 0))
        origins.append(origin)
    moments = _about(origins, starts, counts, gaps, (0, 0, 0))
    return Reduced(moments, np.add.reduceat(dropped[order], starts), order[starts])


def counts_of(block: Block) -> tuple[Floats, Indices]:
    """For each row, how many pairs it adds, and how many it leaves out as incomplete."""
    keep, kept_counts, _ = block.complete()
    if block.weights is None:
        return keep.astype(float), (~keep).astype(np.int64)
    counts = np.zeros(len(keep))
    counts[keep] = kept_counts
    weights = np.nan_to_num(block.weights.less(0), nan=1)  # type: ignore[arg-type]
    return counts, np.where(keep, 0, weights).astype(np.int64)


@np.errstate(all="ignore")
def merge_parts(parts: Sequence[tuple[Moments, Indices]], codes: Codes) -> Reduced:
    """Moments and dropped counts, laid end to end, merged wherever they share a slot."""
    order, starts = runs(codes)
    fields = zip(*((*moments, dropped) for moments, dropped in parts), strict=True)
    *ordered, dropped = (np.concatenate(field)[order] for field in fields)
    m = Moments(*ordered)
    anchors, spread = _anchors(m.n, starts)
    origins = [m.origin_x[anchors], m.origin_y[anchors]]
    gaps = [
        np.where(m.n > 0, (own - origin[spread]) + offset, 0)
        for own, origin, offset in zip(m[1:3], origins, m[3:5], strict=True)
    ]
    merged = _about(origins, starts, m.n, gaps, (m.sxx, m.sxy, m.syy))
    merged = merged._replace(
        noise_x=np.maximum(merged.noise_x, np.add.reduceat(m.noise_x, starts)),
        noise_y=np.maximum(merged.noise_y, np.add.reduceat(m.noise_y, starts)),
    )
    return Reduced(merged, np.add.reduceat(dropped, starts), order[starts])


def _anchors(counts: Floats, starts: Indices) -> tuple[Indices, Indices]:
    """The first entry of each run that counts for anything, and the run that each entry is in."""
    total = len(counts)
    counted = np.minimum.reduceat(np.where(counts > 0, np.arange(total), total - 1), starts)
    return counted, np.repeat(np.arange(len(starts)), np.diff(starts, append=total))


def _about(
    origins: list[Floats], starts: Indices, counts: Floats, gaps: list[Floats], own: tuple[Any, ...]
) -> Moments:
    """Moments of runs of points, each of which stands for `counts` with the spread `own`."""
    u, v = gaps
    wu, wv = counts * u, counts * v
    squares = wu * u + (u != 0) * TRACE, wu * v, wv * v + (v != 0) * TRACE
    terms = wu, wv, *(between + within for between, within in zip(squares, own, strict=True))
    n = np.add.reduceat(counts, starts)
    sums = tuple(np.add.reduceat(term, starts) for term in terms)
    return Moments.from_sums(np.maximum(n, 1), (origins[0], origins[1]), sums, ROUNDING)._replace(
        n=n
    )
