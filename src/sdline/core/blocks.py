"""Rows of x, y and weights as a source hands them over, and the complete pairs among them."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import WHOLE_FLOATS, Column
from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.core.points import Labels, Points
from sdline.core.row_numbers import row_name

_SHORTEST_SPAN, _LONGEST_SPAN = 2**14, 2**18

PRECISIONS = 1e-100, 1e100
"""Beyond these, weighted squares could leave the range of floats."""


class Block(NamedTuple):
    """Columns of equal length. Values may be missing.

    Columns in memory may be `Chunked`: only what is taken from them is an array.
    """

    x: Column
    y: Column
    weights: Column | None = None
    rows: NDArray[np.int64] | None = None
    """A file's row numbers, or a group's positions among all rows. Without them, rows are
    positions counted from 0."""
    precision: bool = False
    """Whether the weights are inverse variances, and not counts of identical rows."""
    files: tuple[str, ...] = ()
    """The source's files, where it has several: see `core.row_numbers`."""

    def row_name(self, at: int) -> str:
        return row_name(at, self.rows, self.files)

    def labels(self) -> Labels:
        x, y = self.x, self.y
        return {
            "name_x": x.name,
            "name_y": y.name,
            "unit_x": x.unit,
            "unit_y": y.unit,
            "dates_x": x.dates,
            "dates_y": y.dates,
        }

    def pieces(self, size: int) -> Iterator[tuple[int, "Block"]]:
        """Views of at most `size` rows, each with its starting position."""
        for start in range(0, len(self.x.values), size):
            yield start, self.take(slice(start, start + size))

    def spans(self) -> list[slice]:
        """Pieces of work for any number of threads, cut where long chunks meet to save a copy."""
        total = len(self.x.values)
        cuts = {total, *getattr(self.x.values, "cuts", ()), *getattr(self.y.values, "cuts", ())}
        spans, start = [], 0
        for cut in sorted(cuts):
            if cut - start >= _SHORTEST_SPAN or cut == total:
                for at in range(start, cut, _LONGEST_SPAN):
                    spans.append(slice(at, min(at + _LONGEST_SPAN, cut)))
                start = cut
        return spans

    def take(self, which: Any) -> "Block":
        weights = None if self.weights is None else self.weights.take(which)
        rows = None if self.rows is None else self.rows[which]
        return Block(self.x.take(which), self.y.take(which), weights, rows, *self[4:])

    def infinite(self) -> NDArray[np.bool_]:
        """Which rows hold an infinite x or y that is not marked as missing."""
        x, y = (np.isinf(c.values) & ~_missing(c) for c in (self.x, self.y))
        either: NDArray[np.bool_] = x | y
        return either

    def refuse_bad_values(self) -> None:
        """Name the row of an infinity, or of a weight that cannot be one."""
        for column in filter(None, (self.x, self.y, self.weights)):
            column.refuse_infinity(self.rows, self.files)
        if self.weights is None:
            return
        w = self.weights.less(Fraction(0))
        bad = is_bad_precision(w) if self.precision else is_bad_count(w)
        if bad.any() or self.weights.dates:
            at = int(bad.argmax())
            row = self.row_name(at)
            raise SdlineError(
                f"{self.weights.name} is {w[at]:.15g} in row {row}. {rule_for(self.precision)}",
                about="precision" if self.precision else "counts",
            )

    def complete(self) -> tuple[NDArray[np.bool_], NDArray[Any] | None, int]:
        """Which rows count, their weights, and how many pairs are left out as incomplete."""
        missing = _missing(self.x) | _missing(self.y)
        if self.weights is None:
            return ~missing, None, int(np.count_nonzero(missing))
        w = self.weights.less(Fraction(0))
        keep = ~missing & (w > 0)
        kept, dropped = (w, 0) if keep.all() else (w[keep], int(self.pairs_in(w[~keep]).sum()))
        return keep, kept if self.precision else kept.astype(np.int64), dropped

    def pairs_in(self, weights: NDArray[np.float64]) -> NDArray[Any]:
        """How many pairs the rows with these weights stand for. A missing weight is one."""
        return weights != 0 if self.precision else np.nan_to_num(weights, nan=1)

    def points(self, limit: int | None = None) -> Points:
        total = len(self.x.values)
        sampled = limit is not None and total > limit
        if limit is not None and sampled:
            positions = np.sort(np.random.default_rng(0).choice(total, limit, replace=False))
            block = self.take(positions)
        else:
            positions, block = np.arange(total), self.take(slice(None))
        keep, counts, _ = block.complete()
        return Points(
            x=block.x.less(Fraction(0))[keep],
            y=block.y.less(Fraction(0))[keep],
            weights=None if counts is None else counts.astype(float),
            rows=(positions if block.rows is None else block.rows)[keep],
            sampled=sampled,
        )


def is_bad_count(weight: Any) -> Any:
    """For one weight, as Numba runs it, or for an array. NaN is missing, and not bad."""
    return (weight < 0) | (weight > np.floor(weight)) | (weight > WHOLE_FLOATS)


def is_bad_precision(weight: Any) -> Any:
    return (weight != 0) & ((weight < PRECISIONS[0]) | (weight > PRECISIONS[1]))


def rule_for(precision: bool) -> str:
    """What a weight of this kind must be."""
    if precision:
        return "A precision must be 0, or a positive number from 1e-100 to 1e100."
    return (
        "A count of identical rows must be a whole number from 0 to 2^53. For inverse variances, "
        f"use {option('precision')}."
    )


def _missing(column: Column) -> NDArray[np.bool_]:
    missing: NDArray[np.bool_] = np.isnan(column.values)
    return missing if column.missing is None else missing | column.missing
