"""A seeded sample of a stream of rows, in flat memory, with the most extreme rows kept as well."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sdline.core.blocks import Block
from sdline.core.columns import Column, column
from sdline.core.errors import SdlineError
from sdline.core.points import Points
from sdline.core.row_numbers import ROWS_PER_FILE
from sdline.line.robust.dependence import looks_like_years
from sdline.line.robust.streamed import StreamedSums

if TYPE_CHECKING:
    from sdline.line.summary import Summary

Floats: TypeAlias = NDArray[np.float64]

SAMPLE_ROWS = 100_000

_PIECE_ROWS = 2**18
_ROWS_IN_CACHE = 2**15
_RUN_ROWS = 2**11  # each run of rows puts forward its own extremes
_EXTREMES_PER_SIDE = 250
_PILOT_ROWS = 512
_MOST_PINNED = 1e7
_MOST_PARTS = 256
_X, _Y, _COUNT, _ROW = range(4)  # the rows of a table, which has a column per pair


@dataclass(frozen=True, kw_only=True, eq=False)
class Scatter:
    """Points as distances from an exact origin in their midst, so that no offset costs digits."""

    origin: tuple[Fraction, Fraction]
    x: Floats
    y: Floats
    counts: Floats
    rows: NDArray[np.int64]
    random: NDArray[np.bool_]
    """Which points belong to the random sample. The others were kept for being extreme."""
    stands_for: Floats
    """How many of the source's pairs each point represents."""
    precisions: Floats | float
    """As multiples of the average."""
    sampled: bool
    from_zero: bool
    """Whether `rows` are positions counted from 0, rather than a file's row numbers."""
    files: tuple[str, ...]
    """Where there are several, `rows` are numbered as in `core.row_numbers`."""
    rounding: tuple[float, float]
    """The relative rounding of x and of y as they were stored."""

    @property
    def weights(self) -> Floats:
        """How much each point counts toward the line."""
        return self.stands_for * self.precisions

    @cached_property
    def spread(self) -> Any:
        """Each point's SD, as a multiple of that at the average precision.

        A point or two that pin the line are let go a little, or no curve could be fitted.
        """
        if not np.ndim(self.precisions):
            return 1.0
        return np.minimum(self.precisions, _MOST_PINNED * np.sort(self.precisions)[-3:][0]) ** -0.5

    def z_scores(self, summary: Summary) -> tuple[Floats, Floats]:
        moments = summary.exact_moments()
        z_x = (self.x - float(moments.mean_x - self.origin[0])) / summary.sd_x
        z_y = (self.y - float(moments.mean_y - self.origin[1])) / (summary.sd_y or 1)
        return z_x, z_y


class Sample:
    """A `Cloud` that is fed block by block. Up to `size` rows, it holds them all.

    Each row is drawn with the same chance. Whenever too many are held, the chance is lowered and
    they are thinned to match, so the sample's share of the cost falls as rows go by.
    """

    def __init__(self, size: int = SAMPLE_ROWS, *, summing: bool = True) -> None:
        """With `summing`, it also keeps the sums over every row that robust errors need."""
        self._size, self._summing = size, summing
        self.streamed: StreamedSums | None = None
        self._chance = 1.0
        self._drawn = [np.empty((4, 0))]
        self._extremes = [np.empty((4, 0))]
        self._origin = Fraction(0), Fraction(0)
        self._rounding = 0.0, 0.0
        self._from_zero = True
        self._files: tuple[str, ...] = ()
        self._position = 0
        self._pairs = self._total_precision = 0.0

    @cached_property
    def _generator(self) -> np.random.Generator:
        """A short file does not wait for `numpy.random` to load."""
        return np.random.default_rng(0)

    @np.errstate(all="ignore")
    def add(self, block: Block) -> None:
        """Take in the next rows. An infinity is the reducer's to refuse, so feed it first."""
        for start, piece in block.pieces(_PIECE_ROWS):
            self._add_piece(piece, self._position + start)
        self._position += len(block.x.values)

    def _add_piece(self, piece: Block, start: int) -> None:
        keep, counts, _ = piece.complete()
        positions = None if keep.all() else np.flatnonzero(keep)
        if positions is not None:
            piece = piece.take(positions)
        if not (length := len(piece.x.values)):
            return
        if not self._pairs:
            self._origin = _middle(piece.x), _middle(piece.y)
            self._rounding = _rounding(piece.x), _rounding(piece.y)
            self._from_zero, self._files = piece.rows is None, piece.files
        total = length if counts is None else counts.sum(dtype=float)
        self._pairs += length if piece.precision else total
        self._total_precision += total * piece.precision

        drawn = self._draw(length)
        which = np.concatenate([drawn, self._survey(piece, counts)])
        chosen, table = piece.take(which), np.empty((4, len(which)))
        table[_X], table[_Y] = chosen.x.less(self._origin[0]), chosen.y.less(self._origin[1])
        table[_COUNT] = 1 if counts is None else counts[which]
        places = start + (which if positions is None else positions[which])
        table[_ROW] = places if chosen.rows is None else chosen.rows
        self._drawn.append(table[:, : len(drawn)])
        self._extremes.append(table[:, len(drawn) :])
        held = sum(part.shape[1] for part in (*self._drawn, *self._extremes))
        if len(self._drawn) > _MOST_PARTS or held > 2 * self._size + 6 * _EXTREMES_PER_SIDE:
            self._prune()

    def _draw(self, length: int) -> NDArray[np.intp]:
        if self._chance == 1:
            return np.arange(length)
        many = self._generator.binomial(length, self._chance)
        return np.sort(self._generator.choice(length, many, replace=False, shuffle=False))

    def _survey(self, piece: Block, counts: Any) -> NDArray[np.intp]:
        """Add every row to the sums, and return the places of the extreme ones."""
        spaced = piece.take(_spaced(len(piece.x.values)))
        slope, ends = _pilot_slope(*map(_distances, (spaced.x, spaced.y), self._origin)), []
        for start in range(0, len(piece.x.values), _ROWS_IN_CACHE):
            rows = slice(start, start + _ROWS_IN_CACHE)
            x, y = map(_distances, (piece.x.take(rows), piece.y.take(rows)), self._origin)
            ends.append(start + _ends_of_runs(x, y, y - slope * x))
            if self._summing and not piece.precision:
                if self.streamed is None:
                    calendar = piece.x.dates or looks_like_years(float(self._origin[0]), x.std())
                    self.streamed = StreamedSums(x, y, slope, calendar)
                self.streamed.add(x, y, None if counts is None else counts[rows])
        return _once_each(np.concatenate(ends))

    def exchanged(self) -> Sample:
        """With x and y exchanged."""
        other, order = copy(self), [_Y, _X, _COUNT, _ROW]
        other._drawn = [table[order] for table in self._drawn]
        other._extremes = [table[order] for table in self._extremes]
        other._origin, other._rounding = self._origin[::-1], self._rounding[::-1]
        other.streamed = self.streamed and self.streamed.exchanged()
        return other

    @property
    def sampled(self) -> bool:
        """Whether it holds only some of the rows."""
        return self._chance < 1 or sum(part.shape[1] for part in self._drawn) > self._size

    def _prune(self) -> None:
        drawn, extremes = np.hstack(self._drawn), np.hstack(self._extremes)
        if drawn.shape[1] > self._size:
            keys = self._generator.uniform(0, self._chance, drawn.shape[1])
            self._chance = float(np.partition(keys, self._size)[self._size])
            drawn = drawn.compress(keys < self._chance, axis=1)
        if extremes.shape[1] > 2 * _EXTREMES_PER_SIDE:
            x, y = extremes[_X], extremes[_Y]
            orders = np.argsort([x, y, y - _pilot_slope(drawn[_X], drawn[_Y]) * x])
            ends = orders[:, :_EXTREMES_PER_SIDE], orders[:, -_EXTREMES_PER_SIDE:]
            extremes = extremes[:, _once_each(np.ravel(ends))]
        self._drawn, self._extremes = [drawn], [extremes]

    @np.errstate(all="ignore")
    def scatter(self) -> Scatter:
        self._prune()
        (table,), (extremes,) = self._drawn, self._extremes
        drawn = table.shape[1]
        if sampled := self.sampled:
            alone = _among(table, extremes)
            extremes = extremes[:, ~_among(extremes, table[:, alone])]
            table = np.hstack([table, extremes])
            alone = np.concatenate([alone, np.ones(extremes.shape[1], bool)])
        counts = table[_COUNT]
        precisions: Floats | float = 1.0
        if self._total_precision:
            counts, precisions = np.ones(len(counts)), counts * self._pairs / self._total_precision
        stands_for = counts
        if sampled:
            factor = (self._pairs - counts[alone].sum()) / counts[~alone].sum()
            stands_for = np.where(alone, counts, counts * factor)
        return Scatter(
            origin=self._origin,
            x=table[_X],
            y=table[_Y],
            counts=counts,
            precisions=precisions,
            rows=table[_ROW].astype(np.int64),
            random=np.arange(len(counts)) < drawn,
            stands_for=stands_for,
            sampled=sampled,
            from_zero=self._from_zero,
            files=self._files,
            rounding=self._rounding,
        )

    @np.errstate(all="ignore")
    def points(self, limit: int | None = None) -> Points:
        """The random sample alone, or a smaller one."""
        self._prune()
        (table,) = self._drawn
        sampled = self._chance < 1
        if limit is not None and table.shape[1] > limit:
            some = np.random.default_rng(0).choice(table.shape[1], limit, replace=False)
            table, sampled = table[:, np.sort(some)], True
        return Points(
            x=table[_X] + float(self._origin[0]),
            y=table[_Y] + float(self._origin[1]),
            weights=table[_COUNT].copy() if (table[_COUNT] != 1).any() else None,
            rows=table[_ROW].astype(np.int64) % ROWS_PER_FILE,
            sampled=sampled,
        )


def scatter_of(summary: Summary, size: int = SAMPLE_ROWS) -> Scatter:
    """The points behind a summary. Of rows in memory, at most `size` and the extremes."""
    cloud = summary.cloud
    if cloud is None:
        raise SdlineError("This needs the points, and there are only summaries. Fit the data.")
    if isinstance(cloud, Sample):
        return cloud.scatter()
    sample = Sample(size, summing=False)
    if isinstance(cloud, Block):
        sample.add(cloud)
        # A group's rows are positions too, unless they were read from a file.
        return replace(sample.scatter(), from_zero=not summary.provenance.read_from)
    points = cloud.points(size)
    weights = None if points.weights is None else column("weights", points.weights)
    sample.add(Block(column("x", points.x), column("y", points.y), weights, points.rows))
    found = sample.scatter()
    factor = (summary.n or 1) / found.counts.sum()
    return replace(found, sampled=points.sampled, stands_for=found.counts * factor)


def _distances(values: Column, origin: Fraction) -> Floats:
    """As `less`, but faster for plain numbers, whose `origin` a float holds."""
    nearest = float(origin)
    if values.origin or values.scale != 1 or abs(nearest) > 2**50:
        return values.less(origin)
    distances: Floats = np.subtract(values.values, nearest, dtype=float)
    return distances


def _middle(values: Column) -> Fraction:
    """A typical value, exactly. A mean would follow one far point away from all the rest."""
    some = np.sort(values.values[_spaced(len(values.values))])
    middle = np.nan_to_num(some[len(some) // 2], posinf=0, neginf=0)
    return Fraction(values.origin + values.scale * Fraction(middle.item()))


def _rounding(values: Column) -> float:
    return float(np.finfo(values.values.dtype).eps) if values.values.dtype.kind == "f" else 0.0


def _spaced(length: int) -> slice:
    return slice(None, None, length // _PILOT_ROWS + 1)


def _pilot_slope(x: Floats, y: Floats) -> float:
    """A rough slope that stray points cannot move: the median over pairs of distant points."""
    some = _spaced(len(x))
    order = np.argsort(x[some])
    x, y, half = x[some][order], y[some][order], len(order) // 2
    slopes = (y[len(y) - half :] - y[:half]) / (x[len(x) - half :] - x[:half])
    slopes = np.sort(slopes[np.isfinite(slopes)])
    return float(slopes[len(slopes) // 2]) if len(slopes) else 0.0


def _ends_of_runs(*columns: Floats) -> NDArray[np.intp]:
    """Where each column is least and greatest, in each run of rows."""
    length = len(columns[0])
    whole = length - length % _RUN_ROWS
    starts = np.arange(0, whole, _RUN_ROWS)
    ends = []
    for values in columns:
        runs, rest = values[:whole].reshape(-1, _RUN_ROWS), values[whole:]
        ends += [starts + runs.argmin(axis=1), starts + runs.argmax(axis=1)]
        if len(rest):
            ends.append(whole + np.array([rest.argmin(), rest.argmax()]))
    return np.concatenate(ends)


def _once_each(places: NDArray[np.intp]) -> NDArray[np.intp]:
    ordered = np.sort(places)
    return ordered[np.diff(ordered, prepend=-1) > 0]


def _among(table: Floats, others: Floats) -> NDArray[np.bool_]:
    """Which pairs of one table are in another."""
    rows = np.append(np.sort(others[_ROW]), np.inf)
    found: NDArray[np.bool_] = rows[np.searchsorted(rows, table[_ROW])] == table[_ROW]
    return found
