"""The groups' one pass in Numba, with the same result as in NumPy to the last bit."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core.blocks import Block, is_bad_count, is_bad_precision
from sdline.core.columns import Floats, Indices
from sdline.core.threads import in_threads
from sdline.sums.compiling import kernel
from sdline.sums.grouped.moments import Codes, terms
from sdline.sums.grouped.one_pass import (
    ORIGIN_X,
    ORIGIN_Y,
    ROWS,
    RUN,
    RunningSums,
    refuse_bad_values,
)
from sdline.sums.grouped.prefetch import AHEAD, prefetch

_PIECE_ROWS = 2**18
_BATCH = 2**13
_LOW_BITS = 2**32 - 1

_terms, _bad_count, _bad_precision = kernel(terms), kernel(is_bad_count), kernel(is_bad_precision)


def add_rows(
    running: RunningSums, block: Block, codes: Codes, span: slice, own: tuple[int, int]
) -> Floats:
    """Add the rows of `span` whose slots are in the range `own`. Returns the finished runs."""
    finished, count = np.empty(((span.stop - span.start) // RUN + 1, ROWS + 1)), 0
    for start in range(span.start, span.stop, _PIECE_ROWS):
        rows = slice(start, min(start + _PIECE_ROWS, span.stop))
        x, y, weights, *_ = block.take(rows)
        count, suspect = _add_rows(
            *running,
            as_one_of(codes.values[rows], np.int64, np.int32),
            *(_numbers(column.values, column.missing) for column in (x, y)),
            _either_missing(x, y),
            None if weights is None else weights.less(Fraction(0)),
            block.precision,
            (codes.low, *own, start),
            finished,
            count,
        )
        if suspect or (weights is not None and weights.dates):
            refuse_bad_values(block)
    return finished[:count]


def as_one_of(values: NDArray[Any], *kinds: Any) -> NDArray[Any]:
    """Contiguous and read-only, in the first kind if in none: each variety is compiled afresh."""
    view = np.require(
        values, values.dtype if values.dtype in kinds else kinds[0], ["C", "A"]
    ).view()
    view.flags.writeable = False
    return view


def _numbers(values: NDArray[Any], missing: NDArray[np.bool_] | None) -> NDArray[Any]:
    if values.dtype.kind in "iu" and values.itemsize == 8:
        return as_one_of(values, values.dtype.type)
    if missing is not None and np.isinf(values).any():  # an infinity that is masked is missing
        values = np.where(missing, 0, values)
    return as_one_of(values, np.float64)


def _either_missing(*columns: Any) -> NDArray[np.bool_] | None:
    masks = [column.missing for column in columns if column.missing is not None]
    return masks[0] | masks[-1] if masks else None


@kernel
def _gap(value: Any, origin: float) -> Any:
    """value − origin. A 64-bit integer goes in two halves, each of which a float holds."""
    if isinstance(value, float):
        return value - origin
    low = np.int64(value) & _LOW_BITS
    return (np.float64(value - type(value)(low)) - origin) + low


@kernel
def _add_rows(
    table: Any,
    totals: Any,
    dropped: Any,
    example_rows: Any,
    codes: Any,
    x: Any,
    y: Any,
    missing: Any,
    weights: Any,
    precision: bool,
    places: tuple[int, int, int, int],
    finished: Any,
    count: int,
) -> tuple[int, bool]:
    """Also says whether it saw an infinity, or a weight that cannot be one."""
    low, first_slot, end_slot, position = places
    suspect, address = False, np.int64(table.ctypes.data)
    chosen = np.zeros(_BATCH + 1, np.uint32)
    shared = end_slot - first_slot < len(table)
    beyond_cache = len(table) > 2**13
    for start in range(0, len(codes), _BATCH):
        size = min(_BATCH, len(codes) - start)
        if shared:  # branch-free: an `if` would be mispredicted half the time
            found = 0
            for at in range(start, start + size):
                chosen[np.uint64(found)] = at
                slot = np.uint64(codes[np.uint64(at)] - low - first_slot)
                found += int(slot < np.uint64(end_slot - first_slot))
            size = found
        for at in range(size):
            row = np.uint64(chosen[np.uint64(at)]) if shared else np.uint64(start + at)
            if beyond_cache:
                soon: Any = min(at + AHEAD, size - 1)
                soon = np.int64(chosen[np.uint64(soon)]) if shared else start + soon
                prefetch(address + 64 * (codes[np.uint64(soon)] - low))
            slot, weight = np.uint64(codes[row] - low), 1.0
            counts = (x[row] - x[row]) + (y[row] - y[row]) == 0  # both are finite
            if missing is not None:
                counts &= not missing[row]
            if weights is not None:
                weight = weights[row]
                suspect |= _bad_precision(weight) if precision else _bad_count(weight)
                counts &= weight > 0
            if not counts:
                suspect |= np.isinf(x[row]) | np.isinf(y[row])
                dropped[slot] += int(weight != 0) if precision or np.isnan(weight) else int(weight)
                example_rows[slot] = example_rows[slot] or position + np.int64(row) + 1
                continue
            rows = table[slot, ROWS] + 1
            if rows == 1:
                table[slot, ORIGIN_X], table[slot, ORIGIN_Y] = x[row], y[row]
                example_rows[slot] = position + np.int64(row) + 1
            table[slot, ROWS] = rows
            if weights is not None:
                totals[slot] += weight
            u, v = _gap(x[row], table[slot, ORIGIN_X]), _gap(y[row], table[slot, ORIGIN_Y])
            added = _terms(weight, u, v)
            for place in range(ROWS):
                table[slot, place] += added[place]
            if not np.int64(rows) & (RUN - 1):
                for place in range(ROWS):
                    finished[count, place], table[slot, place] = table[slot, place], 0
                finished[count, ROWS] = slot
                count += 1
    return count, suspect


def rows_in(codes: Codes, wanted: NDArray[np.bool_]) -> Indices:
    """The positions of the rows whose slots are wanted."""

    def among(start: int) -> Any:
        piece = as_one_of(codes.values[start : start + _PIECE_ROWS], np.int64, np.int32)
        return start + _rows_in(piece, codes.low, wanted)

    return np.concatenate(in_threads(among, range(0, len(codes.values), _PIECE_ROWS)))


@kernel
def _rows_in(codes: Any, low: int, wanted: Any) -> Any:
    rows, count = np.empty(len(codes) + 1, np.int64), 0
    for row in range(len(codes)):
        rows[np.uint64(count)] = row
        count += wanted[np.uint64(codes[row] - low)]
    return rows[:count]
