"""Exact sums of the values as stored, for one sample or for many groups, in flat memory.

Every value is a whole number times a power of two. Each group keeps its sums as whole numbers at
its own lowest power: in int64 while they fit, as small counts and scores do, and as Python's
unbounded integers after that.
"""

import math
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import Floats, Indices, run_starts, split_integers
from sdline.core.moments import Estimates, Moments
from sdline.sums.grouped.moments import Codes, runs

Wholes: TypeAlias = NDArray[Any]
Weights: TypeAlias = NDArray[Any] | None

_DEGREES = ((0, 0, 1), (1, 0, 1), (0, 1, 1), (2, 0, 1), (1, 1, 1), (0, 2, 1))
"""The powers of x, y and the weight in each sum: n, Σx, Σy, Σx², Σxy and Σy²."""

_INT64_LIMIT = 2**61  # two such numbers can be added in int64
_NEARLY_WHOLE, _MOST_RECOVERED = 2.0**-6, 2**40
_PIECE_BITS, _WEIGHT_BITS, _SIGNIFICAND_BITS = 14, 12, 53
_PIECE_ROWS = 2**_PIECE_BITS
_LONG_RUN = 256  # from here, a matrix product beats unbounded integers row by row
_NO_POWER = 2000  # stands for the power of 0, which is a multiple of every power of two
_LARGEST_POWER, _LARGEST_SUM = 120, 2**240  # within these, all that is derived fits in a float


def exact_moments(x: NDArray[Any], y: NDArray[Any], weights: Weights = None) -> Moments:
    """Of one sample of complete pairs, in fractions. Arrays of fractions will do too."""
    sums = ExactSums(1)
    sums.add(x, y, weights, np.zeros(len(x), np.uint8))
    return sums.moments(0)


class ExactSums:
    """The sums of `size` groups, each times 2 to the group's `powers` of x, y and the weights."""

    def __init__(self, size: int) -> None:
        self.powers = np.full((3, size), _NO_POWER)
        self.sums: list[Wholes] = [np.zeros(size, np.int64) for _ in _DEGREES]

    def add(self, x: NDArray[Any], y: NDArray[Any], weights: Weights, groups: Any) -> None:
        """Take in complete pairs, given the group of each."""
        starts = np.zeros(1, np.intp)
        if self.powers.shape[1] > 1:
            order, starts = runs(Codes(groups, self.powers.shape[1]))
            x, y, groups = x[order], y[order], groups[order]
            weights = None if weights is None else weights[order]
        lengths = np.diff(starts, append=len(x))
        long = (lengths >= _LONG_RUN) & (x.dtype != object)

        def taken(rows: Any) -> tuple[NDArray[Any], NDArray[Any], Weights]:
            return x[rows], y[rows], None if weights is None else weights[rows]

        pieces = [
            slice(at, min(at + _PIECE_ROWS, start + length))
            for start, length in zip(starts[long], lengths[long], strict=True)
            for at in range(start, start + length, _PIECE_ROWS)
        ]
        if pieces:
            found = np.array([_sums_by_digits(*taken(rows)) for rows in pieces], object).T
            owners = groups[[rows.start for rows in pieces]]
            self._merge(owners, found[:3].astype(np.int64), list(found[3:]))
        short = np.flatnonzero(np.repeat(~long, lengths))
        for start in range(0, len(short), _PIECE_ROWS):
            rows = short[start : start + _PIECE_ROWS]
            self._merge(*_sums_by_rows(*taken(rows), groups[rows]))

    def recover(self, m: Moments) -> NDArray[np.bool_]:
        """Take in the float moments of whole numbers, where rounding gives back their exact sums.

        Returns the groups for which it does. The others are left empty.
        """
        u, v = m.n * m.offset_x, m.n * m.offset_y
        sums = np.array(
            [m.n, u, v, m.sxx + u * m.offset_x, m.sxy + u * m.offset_y, m.syy + v * m.offset_y]
        )
        wholes = np.rint(sums)
        done: NDArray[np.bool_] = (abs(sums - wholes) < _NEARLY_WHOLE).all(axis=0)
        done &= (np.maximum(m.noise_x, m.noise_y) < _NEARLY_WHOLE) & (m.n < _MOST_RECOVERED)
        done &= np.maximum(abs(m.origin_x), abs(m.origin_y)) < _INT64_LIMIT
        n, u, v, uu, uv, vv, x0, y0 = (
            np.where(done, values, 0).astype(np.int64)
            for values in (*wholes, m.origin_x, m.origin_y)
        )
        x, y = u + _times(n, x0), v + _times(n, y0)
        xx = uu + _times(x0, x) + _times(x0, u)
        xy = uv + _times(x0, y) + _times(y0, u)
        yy = vv + _times(y0, y) + _times(y0, v)
        self.sums = [n, x, y, xx, xy, yy]
        self.powers[:, done] = 0
        return done

    def _merge(self, groups: Indices, powers: Indices, sums: list[Wholes]) -> None:
        """A group may come more than once only where the sums are unbounded integers."""
        held = self.powers[:, groups]
        for own, given in zip(self.powers, powers, strict=True):
            np.minimum.at(own, groups, given)
        lowest = self.powers[:, groups]
        for at, degrees in enumerate(_DEGREES):
            old = _shifted(self.sums[at][groups], np.dot(degrees, held - lowest))
            new = _shifted(sums[at], np.dot(degrees, powers - lowest))
            if object in (old.dtype, new.dtype):
                self.sums[at] = self.sums[at].astype(object, copy=False)
            self.sums[at][groups] = old
            np.add.at(self.sums[at], groups, new.astype(self.sums[at].dtype, copy=False))

    def moments(self, group: int) -> Moments:
        """One group's moments, as fractions."""
        n, *sums = (
            total.item(group) * Fraction(2) ** int(np.dot(degrees, self.powers[:, group]))
            for total, degrees in zip(self.sums, _DEGREES, strict=True)
        )
        return Moments.from_sums(n, (Fraction(0), Fraction(0)), tuple(sums)).exact()

    def in_range(self) -> NDArray[np.bool_]:
        """Which groups `estimates` can do: all but those at the far ends of the floats' range."""
        usual = (abs(self.powers) <= _LARGEST_POWER) | (self.powers == _NO_POWER)
        in_range: NDArray[np.bool_] = usual[:2].all(axis=0)
        for squares in (self.sums[0], self.sums[3], self.sums[5]):
            if squares.dtype == object:
                in_range &= squares < _LARGEST_SUM
        return in_range

    @np.errstate(all="ignore")
    def estimates(self, which: Any, pairs: Floats, ddof: int) -> Estimates:
        """Whatever cancels is done in whole numbers, so only the last few steps round.

        Each group's weights are scaled to add up to its number of `pairs`.
        """
        n, x, y, xx, xy, yy = (total[which] for total in self.sums)
        powers = np.where(self.powers[:, which] == _NO_POWER, 0, self.powers[:, which])
        # n times sxx, sxy and syy
        a, b, c = _cross(n, xx, x, x), _cross(n, xy, x, y), _cross(n, yy, y, y)
        unexplained = _cross(a, c, b, b).astype(float)
        at_zero_x, at_zero_y = _cross(y, a, x, b).astype(float), _cross(x, c, y, b).astype(float)
        n, x, y, a, b, c = (wholes.astype(float) for wholes in (n, x, y, a, b, c))
        centred = (each / n * (pairs / n) for each in (a, b, c))
        plain = Estimates.of(Moments(pairs, x / n, y / n, 0, 0, *centred), ddof)
        return plain._replace(
            r=np.where(unexplained < a * c * 2.0**-53, np.sign(b), np.clip(plain.r, -1, 1)),
            rms_ratio=np.sqrt(unexplained / (a * c)),
            slope=b / a,
            intercept=at_zero_x / (n * a),
            slope_x_on_y=b / c,
            intercept_x_on_y=at_zero_y / (n * c),
        ).scaled(*np.ldexp(1.0, powers[:2]))


def _sums_by_rows(
    x: NDArray[Any], y: NDArray[Any], weights: Weights, groups: Indices
) -> tuple[Indices, Indices, list[Wholes]]:
    """The groups, their powers and their sums, of rows that are in order of group."""
    starts = run_starts(groups)
    lengths = np.diff(starts, append=len(groups))
    (u, power_x), (v, power_y) = (_wholes(values, starts, lengths) for values in (x, y))
    w, power_w = _wholes(np.ones(len(x), np.int64) if weights is None else weights, starts, lengths)
    wu, wv = (u, v) if weights is None else (_times(w, u), _times(w, v))
    terms = w, wu, wv, _times(wu, u), _times(wu, v), _times(wv, v)
    sums = [np.add.reduceat(_with_room(term, int(lengths.max())), starts) for term in terms]
    return groups[starts], np.array([power_x, power_y, power_w]), sums


def _sums_by_digits(x: NDArray[Any], y: NDArray[Any], weights: Weights) -> list[int]:
    """The three powers and then the sums, of one group's rows.

    Each value is cut into digits so short that every sum of their products is a whole number below
    2^53. A float matrix product of the digits is then exact (the splitting of Ozaki and others).
    """
    bits = (_SIGNIFICAND_BITS - _PIECE_BITS - (0 if weights is None else _WEIGHT_BITS)) // 2
    split = [(np.ones(len(x)), 0)], _digits(x, bits), _digits(y, bits)
    digits = np.array([digit for part in split for digit, _ in part])
    if weights is None:
        products, power_w = _unbounded(digits @ digits.T), 0
    else:
        parts = _digits(weights, _WEIGHT_BITS)
        power_w = min(power for _, power in parts)
        products = sum(_unbounded((digits * w) @ digits.T) << power - power_w for w, power in parts)
    lowest = [min((power for _, power in part), default=_NO_POWER) for part in split]
    places = [(at, power - lowest[at]) for at, part in enumerate(split) for _, power in part]
    totals = [[0] * 3 for _ in split]
    for (left, shift), row in zip(places, products.tolist(), strict=True):
        for (right, more), product in zip(places, row, strict=True):
            totals[left][right] += product << shift + more
    return [*lowest[1:], power_w, *totals[0], *totals[1][1:], totals[2][2]]


def _digits(values: NDArray[Any], bits: int) -> list[tuple[Floats, int]]:
    """Arrays of whole numbers below 2^bits, and their powers of two, that add up to `values`."""
    wide = values.dtype.kind in "iu" and values.itemsize == 8
    digits = []
    for rest in split_integers(values) if wide else [values.astype(float)]:
        while largest := max(rest.max(), -rest.min()):
            power = math.frexp(largest)[1] - bits
            digit = np.trunc(np.ldexp(rest, -power))
            rest -= np.ldexp(digit, power)
            digits.append((digit, power))
    return digits


def _unbounded(products: Floats) -> Any:
    return products.astype(np.int64).astype(object)


def _wholes(values: NDArray[Any], starts: Indices, lengths: Indices) -> tuple[Wholes, Indices]:
    """Values as whole multiples of a power of two for each run, and those powers."""
    if values.dtype.kind != "f":
        fits = values.dtype != object and _largest(values) < _INT64_LIMIT
        return values.astype(np.int64 if fits else object), np.zeros(len(starts), np.int64)
    fractions, exponents = np.frexp(values.astype(float))
    digits = np.ldexp(fractions, 53).astype(np.int64)
    zeros = np.maximum(np.frexp((digits & -digits).astype(float))[1] - 1, 0)
    powers = np.where(digits == 0, _NO_POWER, exponents - 53 + zeros).astype(np.int64)
    lowest = np.minimum.reduceat(powers, starts)
    return _shifted(digits >> zeros, powers - np.repeat(lowest, lengths)), lowest


def _largest(wholes: Wholes) -> int:
    return max(int(wholes.max(initial=0)), -int(wholes.min(initial=0)))


def _with_room(wholes: Wholes, factor: int) -> Wholes:
    """In a type that can hold `factor` times as much."""
    if wholes.dtype == object or _largest(wholes) * factor < _INT64_LIMIT:
        return wholes
    return wholes.astype(object)


def _times(a: Wholes, b: Wholes) -> Wholes:
    product: Wholes = a * b if b.dtype == object else _with_room(a, _largest(b)) * b
    return product


def _cross(a: Wholes, b: Wholes, c: Wholes, d: Wholes) -> Wholes:
    """a·b − c·d."""
    difference: Wholes = _times(a, b) - _times(c, d)
    return difference


def _shifted(wholes: Wholes, bits: Indices) -> Wholes:
    bits = np.where(wholes == 0, 0, bits)
    most = int(bits.max(initial=0))
    wholes = _with_room(wholes, 1 << most)
    return wholes << bits.astype(wholes.dtype) if most else wholes
