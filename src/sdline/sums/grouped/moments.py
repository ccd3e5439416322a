"""Float moments of many groups at once, and how those of parts are merged.

Each group's sums are taken about one of its own points, so no offset costs digits, and a column
is constant in a group exactly when the noise of its sum of squares is 0.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import Floats, Indices, run_starts
from sdline.core.formulas import Value
from sdline.core.moments import ROUNDING, Moments

_TRACE = 1e-280
"""Added to each squared deviation that is not 0, so that underflow cannot hide all variation."""


class Codes(NamedTuple):
    """Row i is in slot `values[i] - low`. Slots are in the order of the keys; some may be empty."""

    values: NDArray[Any]
    size: int
    low: int = 0

    def take(self, rows: Any) -> "Codes":
        return self._replace(values=self.values[rows])

    def slots(self) -> Indices:
        """It may be `values` itself, so do not write to it."""
        slots: Indices = self.values.astype(np.int64, copy=False)
        return slots - self.low if self.low else slots


class Reduced(NamedTuple):
    """An entry for each slot that has a row."""

    moments: Moments
    dropped: Indices
    first_rows: Indices


def take(moments: Moments, which: Any) -> Moments:
    return Moments(*(field[which] for field in moments))


def terms(weight: Value, u: Value, v: Value) -> tuple[Value, Value, Value, Value, Value]:
    """What a point at (u, v) from the origin adds to Σu, Σv, Σu², Σuv and Σv². Numba runs it."""
    wu, wv = weight * u, weight * v
    return wu, wv, wu * u + (u != 0) * _TRACE, wu * v, wv * v + (v != 0) * _TRACE


def from_sums(n: Floats, origin: tuple[Floats, Floats], sums: Sequence[Floats]) -> Moments:
    """n may be 0."""
    return Moments.from_sums(np.where(n > 0, n, 1), origin, tuple(sums), ROUNDING)._replace(n=n)


def runs(codes: Codes) -> tuple[Indices, Indices]:
    """The rows in order of slot, and where each slot's run of them starts."""
    slots: NDArray[Any] = codes.slots()
    if codes.size > 2**16 and max(codes.size, len(slots)) < 2**31:
        packed = np.sort(slots << 32 | np.arange(len(slots)))  # faster than a stable argsort
        order, ordered = packed & (2**32 - 1), packed >> 32
    else:
        if codes.size <= 2**16:  # NumPy sorts one or two bytes in linear time
            slots = slots.astype(np.min_scalar_type(max(codes.size - 1, 0)))
        order = np.argsort(slots, kind="stable")
        ordered = slots[order]
    return order, run_starts(ordered)


@np.errstate(all="ignore")
def merge_parts(parts: Sequence[tuple[Moments, Indices]], codes: Codes) -> Reduced:
    """Moments and dropped counts, laid end to end, merged wherever they share a slot."""
    order, starts = runs(codes)
    fields = zip(*((*moments, dropped) for moments, dropped in parts), strict=True)
    *ordered, dropped = (np.concatenate(field)[order] for field in fields)
    m = Moments(*ordered)
    # Each slot keeps the origin of its first part that has any points.
    total = len(order)
    anchors = np.minimum.reduceat(np.where(m.n > 0, np.arange(total), total - 1), starts)
    anchor_of_part = np.repeat(anchors, np.diff(starts, append=total))
    u, v = (
        np.where(m.n > 0, (origins - origins[anchor_of_part]) + offsets, 0)
        for origins, offsets in ((m.origin_x, m.offset_x), (m.origin_y, m.offset_y))
    )
    wu, wv, uu, uv, vv = terms(m.n, u, v)
    n, *sums, noise_x, noise_y, dropped = (
        np.add.reduceat(values, starts)
        for values in (m.n, wu, wv, uu + m.sxx, uv + m.sxy, vv + m.syy, *m[-2:], dropped)
    )
    merged = from_sums(n, (m.origin_x[anchors], m.origin_y[anchors]), sums)
    merged = merged._replace(
        noise_x=np.maximum(merged.noise_x, noise_x), noise_y=np.maximum(merged.noise_y, noise_y)
    )
    return Reduced(merged, dropped, order[starts])
