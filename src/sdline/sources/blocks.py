"""Rows of x, y and weights as a source hands them over, and the complete pairs among them."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import WHOLE_FLOATS, Column
from sdline.core.errors import SdlineError
from sdline.core.points import Points


class Block(NamedTuple):
    """Columns of equal length. Values may be missing."""

    x: Column
    y: Column
    weights: Column | None = None
    rows: NDArray[np.int64] | None = None
    """A file's row numbers; without them, rows are positions counted from 0."""

    def pieces(self, size: int) -> Iterator[tuple[int, "Block"]]:
        """Views of at most `size` rows, each with its starting position."""
        if len(self.x.values) <= size:
            yield 0, self
            return
        for start in range(0, len(self.x.values), size):
            yield start, self.take(slice(start, start + size))

    def take(self, which: Any) -> "Block":
        def of(c: Column) -> Column:
            missing = None if c.missing is None else c.missing[which]
            return c._replace(values=c.values[which], missing=missing)

        rows = None if self.rows is None else self.rows[which]
        return Block(of(self.x), of(self.y), self.weights and of(self.weights), rows)

    def refuse_bad_values(self) -> None:
        """Name the row of an infinity, or of a weight that is not a count."""
        for column in filter(None, (self.x, self.y, self.weights)):
            column.refuse_infinity(self.rows)
        if self.weights is None:
            return
        counts = self.weights.less(Fraction(0))
        bad = (counts < 0) | (counts > np.floor(counts)) | (counts > WHOLE_FLOATS)
        if bad.any() or self.weights.dates:
            at = int(bad.argmax())
            row = f"{at} (counting from 0)" if self.rows is None else self.rows[at]
            raise SdlineError(
                f"{self.weights.name} is {counts[at]:.15g} in row {row}. Weights count identical "
                "rows, so each must be a whole number from 0 to 2^53."
            )

    def complete(self) -> tuple[NDArray[np.bool_], NDArray[np.int64] | None, int]:
        """Which rows count, their weights, and how many pairs are left out as incomplete."""
        missing = _missing(self.x) | _missing(self.y)
        if self.weights is None:
            return ~missing, None, int(np.count_nonzero(missing))
        counts = self.weights.less(Fraction(0))
        dropped = int(np.nan_to_num(counts[missing | np.isnan(counts)], nan=1).sum())
        keep = ~missing & (counts > 0)
        return keep, counts[keep].astype(np.int64), dropped

    def points(self, limit: int | None = None) -> Points:
        total = len(self.x.values)
        sampled = limit is not None and total > limit
        if limit is not None and sampled:
            positions = np.sort(np.random.default_rng(0).choice(total, limit, replace=False))
            block = self.take(positions)
        else:
            positions, block = np.arange(total), self
        keep, counts, _ = block.complete()
        return Points(
            x=block.x.less(Fraction(0))[keep],
            y=block.y.less(Fraction(0))[keep],
            weights=None if counts is None else counts.astype(float),
            rows=(positions if block.rows is None else block.rows)[keep],
            sampled=sampled,
        )


def _missing(column: Column) -> NDArray[np.bool_]:
    missing: NDArray[np.bool_] = np.isnan(column.values)
    return missing if column.missing is None else missing | column.missing
