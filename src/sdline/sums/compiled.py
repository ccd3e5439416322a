"""`one_pass.shifted_sums` and the residuals in Numba, with the same results to the last bit."""

from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from sdline.core.blocks import Block
from sdline.core.columns import Floats
from sdline.sums import one_pass
from sdline.sums.compiling import kernel
from sdline.sums.one_pass import DEPTH, TILE, WIDTH, Sums
from sdline.sums.residuals import residual

_NO_BITS = np.frombuffer(b"", np.uint8)
# For each byte of a bitmap, its eight marks of "missing", as one word.
_MARKS = np.unpackbits(~np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64)

_inlined = partial(kernel, forceinline=True)
_residual = _inlined(residual)


def shifted_sums(block: Block, span: slice, origin_x: Any, origin_y: Any) -> Sums:
    if not (_compiles(block.x.values.dtype) and _compiles(block.y.values.dtype)):
        return one_pass.shifted_sums(block, span, origin_x, origin_y)
    x, y = _read_only(block.x.values[span]), _read_only(block.y.values[span])
    no_x, no_y = block.x.missing, block.y.missing
    if no_x is None and no_y is None:
        sums = _shifted_sums(x, y, None, None, origin_x, origin_y)
    elif (bits_x := _bits(no_x, span)) and (bits_y := _bits(no_y, span)):
        sums = _shifted_sums_by_bits(x, y, *bits_x, *bits_y, origin_x, origin_y)
    else:
        marks = (None if marked is None else _read_only(marked[span]) for marked in (no_x, no_y))
        sums = _shifted_sums(x, y, *marks, origin_x, origin_y)
    return cast("Sums", sums)


def residuals(x: Floats, y: Floats, slopes: Floats, intercepts: Floats, groups: Any) -> Floats:
    found = np.empty(len(x))
    _fill_residuals(found, _read_only(x), _read_only(y), slopes, intercepts, groups)
    return found


def _bits(missing: Any, span: slice) -> tuple[NDArray[np.uint8], int] | None:
    """Arrow's bitmap for the span and its first bit, where the span lies in one."""
    if missing is None:
        return _NO_BITS, 0
    if not hasattr(missing, "bitmap") or (found := missing.bitmap(span)) is None:
        return None
    bitmap, first = found
    return _NO_BITS if bitmap is None else _read_only(bitmap), first


def _compiles(dtype: np.dtype[Any]) -> bool:
    return dtype.isnative and dtype.char != "e"


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Numba would compile once more for each mix of writable and read-only arrays."""
    array = array.view()
    array.setflags(write=False)
    return array


@_inlined
def _from(array: Any, start: int) -> Any:
    return None if array is None else array[start:]


@_inlined
def _marked(missing: Any, at: int) -> Any:
    return False if missing is None else missing[at]


@_inlined
def _add_column(
    totals: Any, column: int, depth: int, x: Any, y: Any, no_x: Any, no_y: Any, origin: Any
) -> None:
    """One column of a tile. `totals` has rows for the five sums, n and the four extremes."""
    origin_x, origin_y = origin
    n = sum_u = sum_v = sum_uu = sum_uv = sum_vv = largest_x = largest_y = 0.0
    low_x, high_x = totals[6, column], totals[7, column]
    low_y, high_y = totals[8, column], totals[9, column]
    for row in range(depth):
        at = row * WIDTH + column
        a, b = x[at], y[at]
        has_x, has_y = (a == a) & (not _marked(no_x, at)), (b == b) & (not _marked(no_y, at))
        size_x, size_y = abs(np.float64(a)), abs(np.float64(b))
        largest_x = size_x if has_x & (size_x > largest_x) else largest_x
        largest_y = size_y if has_y & (size_y > largest_y) else largest_y
        keep = has_x & has_y
        a_kept, b_kept = (a if keep else origin_x), (b if keep else origin_y)
        u, v = np.float64(a_kept - origin_x), np.float64(b_kept - origin_y)
        n += 1.0 if keep else 0.0
        sum_u += u
        sum_v += v
        sum_uu += u * u
        sum_uv += u * v
        sum_vv += v * v
        real_x, real_y = np.float64(a_kept), np.float64(b_kept)
        low_x = real_x if real_x < low_x else low_x
        high_x = real_x if real_x > high_x else high_x
        low_y = real_y if real_y < low_y else low_y
        high_y = real_y if real_y > high_y else high_y
    totals[0, column] += sum_u
    totals[1, column] += sum_v
    # 0, or NaN after an infinity, even one whose partner is missing
    totals[2, column] += sum_uu + (0 * largest_x + 0 * largest_y)
    totals[3, column] += sum_uv
    totals[4, column] += sum_vv
    totals[5, column] += n
    totals[6, column], totals[7, column] = low_x, high_x
    totals[8, column], totals[9, column] = low_y, high_y


@kernel
def _shifted_sums(x: Any, y: Any, no_x: Any, no_y: Any, origin_x: Any, origin_y: Any) -> Any:
    totals = np.zeros((10, WIDTH + 8))  # rows a whole page apart would compete for the same cache
    for column in range(WIDTH):
        totals[6, column] = totals[7, column] = origin_x
        totals[8, column] = totals[9, column] = origin_y
    origin = origin_x, origin_y
    for start in range(0, len(x), TILE):
        xs, ys, no_xs, no_ys = x[start:], y[start:], _from(no_x, start), _from(no_y, start)
        if len(xs) >= TILE:
            for column in range(WIDTH):  # with a constant depth, this loop becomes vector code
                _add_column(totals, column, DEPTH, xs, ys, no_xs, no_ys, origin)
        else:
            for column in range(WIDTH):
                depth = (len(xs) - column + WIDTH - 1) // WIDTH
                _add_column(totals, column, depth, xs, ys, no_xs, no_ys, origin)
    half = WIDTH // 2
    while half:
        for total in range(10):
            near, far = totals[total], totals[total, half:]
            for column in range(half):
                a, b = near[column], far[column]
                near[column] = a + b if total < 6 else (max(a, b) if total % 2 else min(a, b))
        half //= 2
    t = totals[:, 0]
    return t[5], t[0], t[1], t[2], t[3], t[4], t[6], t[7], t[8], t[9]


@kernel
def _marks(bitmap: Any, first: int, rows: int) -> Any:
    words = np.empty((first % 8 + rows + 7) // 8, dtype=np.uint64)
    own = bitmap[first // 8 :]
    for at in range(len(words)):
        words[at] = _MARKS[own[at]] if len(bitmap) else np.uint64(0)
    return words.view(np.bool_)[first % 8 :]


@kernel
def _shifted_sums_by_bits(
    x: Any, y: Any, bits_x: Any, at_x: int, bits_y: Any, at_y: int, *about: Any
) -> Any:
    """Unpacking here, and not in NumPy, saves handing the GIL to and fro."""
    no_x, no_y = _marks(bits_x, at_x, len(x)), _marks(bits_y, at_y, len(y))
    return _shifted_sums(x, y, no_x, no_y, *about)


@kernel
def _fill_residuals(found: Any, x: Any, y: Any, slopes: Any, intercepts: Any, groups: Any) -> None:
    slope, intercept = slopes[0], intercepts[0]
    for row in range(len(x)):
        if groups is not None:
            slope, intercept = slopes[np.uint64(groups[row])], intercepts[np.uint64(groups[row])]
        found[row] = _residual(x[row], y[row], slope, intercept)
