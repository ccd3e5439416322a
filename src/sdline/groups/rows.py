"""Rows with their keys, held in memory: reduced to groups once, and looked up by group later."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from sdline.core.blocks import Block
from sdline.core.columns import Column, Indices
from sdline.core.moments import Interval, Moments
from sdline.core.threads import one_ahead
from sdline.line.sampling import SAMPLE_ROWS, Sample
from sdline.line.summary import SummaryFields
from sdline.sources.keys import Keys, encode, take_keys
from sdline.sums.grouped.moments import Codes, runs
from sdline.sums.grouped.one_pass import reduce_groups

_LEAST_SAMPLE = 2_000
_ROWS_IN_CACHE = 2**18
_LOOKUPS_TO_REPAY_A_SORT = 10  # a loop over the groups would otherwise scan every row for each
_ROWS_PER_GROUP = 32  # in a batch; with fewer, the work for each group outweighs that for its rows


class Rows(Protocol):
    """A source that can go back to its rows."""

    def blocks(self) -> Iterator[Block]: ...

    def whole(self) -> bool:
        """Whether every x and y is stored as a whole number."""
        ...

    def of_groups(self, groups: Indices, batch_rows: int = ...) -> Iterator[tuple[Block, Indices]]:
        """The rows of some groups in batches, and each row's place among `groups`.

        A file comes in its own batches, whatever is asked.
        """
        ...


class Grouped(NamedTuple):
    """An entry for each group, in the order of the keys."""

    keys: Keys
    moments: Moments
    dropped: Indices
    rows: Indices | None = None
    """Under precisions, whose sum is the moments' n: how many are positive."""


class Sorted(NamedTuple):
    """Rows in order of group, each one's place among the groups, and where each group starts."""

    block: Block
    places: Indices
    starts: Indices


@dataclass(eq=False)
class RowsInMemory:
    block: Block
    codes: Codes
    first_rows: Indices
    compiled: bool
    _lookups: int = 0

    def blocks(self) -> Iterator[Block]:
        yield self.block

    def whole(self) -> bool:
        return all_whole(self.block)

    def of_groups(
        self, groups: Indices, batch_rows: int = 2**20
    ) -> Iterator[tuple[Block, Indices]]:
        slots = self.codes.take(self.first_rows[groups]).slots()
        self._lookups += len(groups) == 1
        if len(groups) == 1 and self._lookups > _LOOKUPS_TO_REPAY_A_SORT:
            order, starts, of_runs = self._sorted
            run = int(of_runs.searchsorted(slots[0]))
            rows = order[slice(*starts[run : run + 2])]
            yield self._numbered(rows), np.zeros(len(rows), np.int64)
            return
        places, wanted = np.empty(self.codes.size, np.int64), np.zeros(self.codes.size, bool)
        places[slots], wanted[slots] = np.arange(len(groups)), True
        total = len(self.codes.values)
        size = max(batch_rows, _ROWS_PER_GROUP * len(self.first_rows))
        slots_are_places = np.array_equal(slots, np.arange(len(slots)))
        for start in range(0, total, size):
            taken: Any = slice(start, min(start + size, total))
            if len(groups) < len(self.first_rows):
                taken = start + self._rows_in(self.codes.take(taken), wanted)
            if len(of_rows := self.codes.take(taken).slots()):
                yield self._numbered(taken), of_rows if slots_are_places else places[of_rows]

    @cached_property
    def _sorted(self) -> tuple[Indices, Indices, Indices]:
        """The rows in order of slot, where each slot's run starts and ends, and each run's slot."""
        order, starts = runs(self.codes)
        return order, np.append(starts, len(order)), self.codes.take(order[starts]).slots()

    def _numbered(self, taken: slice | Indices) -> Block:
        """A block without `rows` counts them from 0, which suits the first."""
        block = self.block.take(taken)
        if isinstance(taken, slice):
            if not taken.start:
                return block
            taken = np.arange(taken.start, taken.stop)
        return block._replace(rows=taken) if block.rows is None else block

    def _rows_in(self, codes: Codes, wanted: NDArray[np.bool_]) -> Indices:
        if not self.compiled:
            return np.flatnonzero(wanted[codes.slots()])
        from sdline.sums.grouped.compiled import rows_in

        return rows_in(codes, wanted)


def all_whole(block: Block) -> bool:
    floats = [column.values for column in (block.x, block.y) if column.values.dtype.kind == "f"]
    pieces = (values[at : at + 2**15] for values in floats for at in range(0, len(values), 2**15))
    return not any((piece > np.floor(piece)).any() for piece in pieces)


def group_block(block: Block, keys: Keys, compiled: bool) -> tuple[Grouped, RowsInMemory]:
    codes = encode(keys, compiled)
    reduced = reduce_groups(block, codes, compiled)
    grouped = Grouped(take_keys(keys, reduced.first_rows), reduced.moments, reduced.dropped)
    if block.precision:
        slots, keep = codes.slots(), block.take(slice(None)).complete()[0]
        rows = np.bincount(slots[keep], minlength=codes.size)[slots[reduced.first_rows]]
        grouped = grouped._replace(rows=rows)
    return grouped, RowsInMemory(block, codes, reduced.first_rows, compiled)


def by_group(rows: Rows, groups: Indices, *, as_points: bool = False) -> Iterator[Sorted]:
    """One pass over the rows of some groups.

    `as_points` keeps the rows' numbers, and gives rows in memory as one batch.
    """

    def in_order(block: Block, places: Indices) -> Sorted:
        order, starts = runs(Codes(places, len(groups)))
        places = places[order[starts]].repeat(np.diff(starts, append=len(order)))
        numbers = None
        if as_points:
            numbers = order if block.rows is None else block.rows[order]
        return Sorted(block._replace(rows=None).take(order)._replace(rows=numbers), places, starts)

    size = sys.maxsize if as_points else _ROWS_IN_CACHE
    batches = starmap(in_order, rows.of_groups(groups, size))
    # A file is read ahead already, and one batch would not repay a thread.
    is_long = isinstance(rows, RowsInMemory) and len(rows.codes.values) > size
    return one_ahead(batches) if is_long else batches


class GroupPoints:
    """Gathers each group's points and their ranges, from `by_group(..., as_points=True)`.

    A `sample` size is for the checks alone, which need no ranges and no sums for robust errors.
    """

    def __init__(self, rows: Rows, groups: Indices, sample: int | None = None) -> None:
        self.found = {group: SummaryFields() for group in groups.tolist()}
        size = sample or max(SAMPLE_ROWS // len(groups), _LEAST_SAMPLE)
        self._samples = defaultdict[int, Sample](lambda: Sample(size, summing=not sample))
        self._groups, self._ranged = groups, not sample
        self._keeps_all = isinstance(rows, RowsInMemory) and rows.block.rows is None

    def add(self, batch: Sorted) -> Sorted:
        """Hands the batch on, so that one pass can serve another purpose too."""
        for start, end in pairwise([*batch.starts, len(batch.places)]):
            group, own = int(self._groups[batch.places[start]]), batch.block.take(slice(start, end))
            fields = self.found[group]
            if not self._keeps_all:
                self._samples[group].add(own)
            fields["cloud"] = own if self._keeps_all else self._samples[group]
            if self._ranged and (keep := own.complete()[0]).any():
                own = own if keep.all() else own.take(keep)
                fields["range_x"] = _widened(fields.get("range_x"), own.x)
                fields["range_y"] = _widened(fields.get("range_y"), own.y)
        return batch


def _widened(ends: Interval | None, column: Column) -> Interval:
    outermost = column.take([column.values.argmin(), column.values.argmax()])
    values = np.append(outermost.less(Fraction(0)), ends or ())
    return float(values.min()), float(values.max())


def in_units_of(column: Column, model: Column) -> Column:
    """The same values, stored with `model`'s origin and scale: exactly, if int64 allows."""
    if (column.origin, column.scale) == (model.origin, model.scale):
        return column
    values = _exactly_in_units(column, model)
    if values is None:
        values = column.less(model.origin) / float(model.scale)  # type: ignore[arg-type]
    return column._replace(values=values, origin=model.origin, scale=model.scale)


def from_zero(column: Column) -> Column:
    """With origin 0 where that loses nothing. A far origin would cost groups near 0 digits."""
    values = _exactly_in_units(column, column._replace(origin=0)) if column.origin else None
    return column if values is None else column._replace(values=values, origin=0)


def _exactly_in_units(column: Column, model: Column) -> NDArray[Any] | None:
    times = Fraction(column.scale) / model.scale
    add = Fraction(column.origin - model.origin) / model.scale
    if column.values.dtype.kind != "i" or times.denominator != 1 or add.denominator != 1:
        return None
    largest = max(int(column.values.max(initial=1)), -int(column.values.min(initial=0)))
    if largest * times + abs(add) >= 2**63:
        return None
    return column.values.astype(np.int64) * int(times) + int(add)
