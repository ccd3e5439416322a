"""Any one-dimensional run of values as a NumPy array, with no digit lost and no needless copy."""

import math
import numbers
from collections.abc import Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sdline.core.errors import SdlineError
from sdline.core.row_numbers import row_name
from sdline.core.values import TICKS_PER_DAY, days, is_date, is_duration

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]

WHOLE_FLOATS = 2**53
"""Floats hold every integer up to this size."""

_WIDEST_SPAN = 2**64
_FINEST_STEPS = 2**4096  # sums of fractions with no common step below this take too long
_LOW_BITS = 2**32 - 1


class Column(NamedTuple):
    """Each true value is `origin + scale * values[i]`. It is missing if NaN or marked `missing`."""

    name: str
    values: NDArray[Any]
    missing: NDArray[np.bool_] | None = None
    origin: Fraction | int = 0
    scale: Fraction | int = 1
    dates: bool = False
    unit: str = ""
    unrounded: NDArray[np.object_] | None = None
    """The true values as fractions, where they have too many digits for `values`."""

    def take(self, which: Any) -> "Column":
        missing, unrounded = self.missing, self.unrounded
        return self._replace(
            values=self.values[which],
            missing=None if missing is None else missing[which],
            unrounded=None if unrounded is None else unrounded[which],
        )

    def fractions(self, which: NDArray[np.bool_]) -> list[Fraction]:
        """The true values of some rows, none of them missing."""
        if self.unrounded is not None:
            return list(self.unrounded[which])
        return [self.origin + self.scale * Fraction(v) for v in self.values[which].tolist()]

    def less(self, centre: Fraction) -> Floats:
        """True values minus `centre`, as floats that are NaN where missing."""
        raw_centre = (centre - self.origin) / self.scale
        if raw_centre and self.values.dtype.kind in "iu" and self.values.itemsize == 8:
            whole = math.floor(raw_centre)
            high, low = split_integers(self.values)
            gaps = (high - float(whole & ~_LOW_BITS)) + (low - float(whole & _LOW_BITS))
            gaps -= float(raw_centre - whole)
        else:
            nearest = float(raw_centre)
            gaps = np.subtract(self.values, nearest, dtype=float)
            if rest := raw_centre - Fraction(nearest):
                gaps -= float(rest)
        if self.scale != 1:
            gaps = gaps * float(self.scale.numerator) / float(self.scale.denominator)
        return gaps if self.missing is None else np.where(self.missing, np.nan, gaps)

    def refuse_infinity(
        self, rows: NDArray[np.int64] | None = None, files: tuple[str, ...] = ()
    ) -> None:
        """`rows` and `files` are those of `row_name`."""
        infinite = np.isinf(self.values)
        if self.missing is not None:
            infinite &= ~self.missing
        if infinite.any():
            at = int(infinite.argmax())
            row = row_name(at, rows, files)
            raise SdlineError(
                f"{self.name} is infinite ({self.values[at]}) in row {row}. "
                "Correct it, or mark it as missing."
            )


def split_integers(values: NDArray[Any]) -> tuple[Floats, Floats]:
    """64-bit integers as two floats that add up to each exactly."""
    low = values & _LOW_BITS
    return (values - low).astype(float), low.astype(float)


def nearest_floats(values: NDArray[Any]) -> tuple[Floats, Any]:
    """And what they leave out: 0, or an array where integers are too long for floats."""
    floats = values.astype(float, copy=False)
    if values.dtype.kind == "f" or abs(floats).max(initial=0) < WHOLE_FLOATS:
        return floats, 0
    high, low = split_integers(values)
    return floats, (high - floats) + low


def run_starts(values: NDArray[Any]) -> NDArray[np.intp]:
    """Where each run of equal values starts."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts.nonzero()[0]


def column(name: str, values: Any) -> Column:
    """From a NumPy array, masked or not, or from any sequence of numbers, dates or durations."""
    missing = None
    if not isinstance(values, np.ndarray):
        if isinstance(values, str | bytes | Mapping | Set) or not hasattr(values, "__iter__"):
            raise SdlineError(
                f"{name} is {values!r:.60}, not a sequence of numbers. To name a column, pass "
                "data= too."
            )
        values = np.asarray(values) if hasattr(values, "__array__") else _array(list(values))
    elif type(values) is not np.ndarray and isinstance(values, np.ma.MaskedArray):  # slow import
        values, missing = values.data, np.ma.getmaskarray(values).ravel()
    if values.ndim != 1:
        if values.ndim != 2 or values.shape[1] != 1:
            raise SdlineError(f"{name} has shape {values.shape}. Give one column of values.")
        values = np.asarray(values)[:, 0]
    kind = values.dtype.kind
    if kind in "iub" or (kind == "f" and values.itemsize <= 8):
        return Column(name, values, missing)
    if kind in "Mm":
        return _from_times(name, values, missing)
    return _from_objects(name, values, missing)


def _array(items: list[Any]) -> NDArray[Any]:
    kinds = set(map(type, items))
    try:
        if kinds == {int}:
            return np.array(items, dtype=np.int64)
        if kinds <= {float, int, bool, type(None), np.float64}:
            floats = np.array(items, dtype=float)
            if int not in kinds or not (abs(floats) >= WHOLE_FLOATS).any():
                return floats
    except OverflowError:
        pass  # such integers keep their digits as objects
    return np.fromiter(items, dtype=object, count=len(items))


def _from_times(name: str, values: NDArray[Any], missing: NDArray[np.bool_] | None) -> Column:
    unit, step = np.datetime_data(values.dtype)
    if unit not in TICKS_PER_DAY or step != 1:
        unit = "ns" if unit in ("ns", "ps", "fs", "as") else "us" if unit in ("ms", "us") else "s"
        values = values.astype(f"{values.dtype.kind}8[{unit}]")
    missing = np.isnat(values) if missing is None else missing | np.isnat(values)
    scale = Fraction(1, TICKS_PER_DAY[unit])
    return Column(name, values.view(np.int64), missing, 0, scale, values.dtype.kind == "M", "day")


def _from_objects(name: str, values: NDArray[Any], masked: NDArray[np.bool_] | None) -> Column:
    """Decimals, fractions, dates and huge integers, as exact steps from the smallest of them."""
    missing = np.fromiter(map(is_missing, values), dtype=bool, count=len(values))
    if masked is not None:
        missing |= masked
    rows = np.flatnonzero(~missing)
    items = values[rows]
    exact = [_exact(name, item, int(row)) for row, item in zip(rows, items, strict=True)]
    kinds = {(is_date(item), is_duration(item)) for item in items}
    if len(kinds) > 1:
        raise SdlineError(f"{name} mixes dates, durations or numbers. Give one kind of value.")
    dates, durations = kinds.pop() if kinds else (False, False)

    origin = min(exact, default=Fraction(0))
    span = max(exact, default=origin) - origin
    steps = 1
    for denominator in {value.denominator for value in exact}:
        steps = math.lcm(steps, denominator)
        if steps >= _FINEST_STEPS:
            break
    raw: NDArray[Any]
    unrounded = None
    if span * steps < _WIDEST_SPAN and steps < _WIDEST_SPAN:
        start, scale = int(origin * steps), Fraction(1, steps)
        raw = np.zeros(len(values), dtype=np.uint64)
        whole = [value.numerator * (steps // value.denominator) - start for value in exact]
        raw[rows] = np.array(whole, dtype=np.uint64)
    else:
        origin, scale = (origin if span < abs(origin) else Fraction(0)), Fraction(1)
        raw = np.zeros(len(values))
        raw[rows] = [float(value - origin) for value in exact]
        if steps < _FINEST_STEPS:
            unrounded = np.zeros(len(values), dtype=object)
            unrounded[rows] = exact
    unit = "day" if dates or durations else ""
    return Column(name, raw, missing, origin, scale, dates, unit, unrounded)


def is_missing(item: Any) -> bool:
    """None, or any library's NaN, NaT, NA or masked value."""
    if item is None or type(item).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return True
    if isinstance(item, Decimal):  # comparing a signalling NaN would raise
        return item.is_nan()
    return (item != item) is True or (item != item) is np.True_


def _exact(name: str, item: Any, row: int) -> Fraction:
    where = f"in row {row} (counting from 0)"
    if is_date(item) or is_duration(item):
        return days(item)
    if not isinstance(item, numbers.Real | Decimal | np.bool_):
        shown = str(item) if isinstance(item, str) else item
        raise SdlineError(f"{name} is {shown!r:.60} {where}. Give numbers or dates.")
    try:
        finite = math.isfinite(item)
    except OverflowError:
        finite = False
    if not finite:
        raise SdlineError(f"{name} is infinite {where}. Correct it, or mark it as missing.")
    if isinstance(item, numbers.Integral | np.bool_):
        return Fraction(int(item))
    return Fraction(*item.as_integer_ratio())  # type: ignore[union-attr]
