"""Groups in a file, read batch by batch in memory that grows with the groups, not the rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
import polars as pl

from sdline.core.blocks import Block
from sdline.core.columns import Column, Indices
from sdline.groups.rows import (
    Grouped,
    all_whole,
    from_zero,
    group_block,
    in_units_of,
)
from sdline.line.logs.scales import Logs
from sdline.sources.files import FileTable
from sdline.sources.files.labels import labels_as_numbers
from sdline.sources.forking import require_polars
from sdline.sources.keys import Keys, encode, take_keys
from sdline.sources.streaming import block_of_batch, watched_batches
from sdline.sums import acceleration
from sdline.sums.grouped.moments import merge_parts, take

_FEW_ENTRIES = 2**16
_LEAST_ROWS, _ROWS_PER_GROUP = 2**19, 4


@dataclass(slots=True, eq=False)
class RowsInFile:
    table: FileTable
    precision: bool = False
    logs: Logs | None = None
    model: Block | None = None
    """No rows, but the way of storing x and y that every batch is brought to."""
    keys: Keys = field(default_factory=dict)
    """Of each group, as the reader gives them."""
    seen_only_wholes: bool = True
    compiled: bool = False

    def group(self) -> Grouped | None:
        """One pass. None if the file has no rows."""
        parts: list[Grouped] = []
        rows = 0
        for batch in self._gathered(lambda: len(parts[0].dropped) if parts else 0):
            rows += len(batch)
            to_come = max(self.table.estimated_rows - rows, 0)
            self.compiled |= acceleration.for_groups(len(batch), to_come)
            block = self._block(batch)
            self.seen_only_wholes = self.seen_only_wholes and all_whole(block)
            parts.append(group_block(block, self._keys(batch), self.compiled)[0])
            # Merging only when the entries have doubled keeps the total work linear.
            merged, *fresh = (len(part.dropped) for part in parts)
            if sum(fresh) > max(merged, _FEW_ENTRIES):
                parts[:] = [_merged(parts, self.compiled)]
        if not parts:
            return None
        return self._with_typed_keys(_merged(parts, self.compiled))

    def _gathered(self, groups: Callable[[], int]) -> Iterator[pl.DataFrame]:
        """Batches joined until they hold several rows per group, or little would be reduced."""
        held: list[pl.DataFrame] = []
        for batch in filter(len, watched_batches(self.table)):
            enough = sum(map(len, held)) >= max(_ROWS_PER_GROUP * groups(), _LEAST_ROWS)
            if held and (enough or batch.schema != held[0].schema):
                yield pl.concat(held)
                held = []
            held.append(batch)
        if held:
            yield pl.concat(held)

    def _with_typed_keys(self, grouped: Grouped) -> Grouped:
        typed = {name: labels_as_numbers(column) for name, column in grouped.keys.items()}
        self.keys = grouped.keys
        if all(typed[name] is column for name, column in grouped.keys.items()):
            return grouped
        order = np.argsort(encode(typed).slots())
        self.keys = take_keys(grouped.keys, order)
        counted = (None if each is None else each[order] for each in grouped[2:])
        return Grouped(take_keys(typed, order), take(grouped.moments, order), *counted)  # type: ignore[arg-type]

    def whole(self) -> bool:
        return self.seen_only_wholes

    def blocks(self) -> Iterator[Block]:
        return map(self._block, watched_batches(self.table))

    def of_groups(self, groups: Indices, batch_rows: int = 0) -> Iterator[tuple[Block, Indices]]:
        require_polars()
        wanted = take_keys(self.keys, groups)
        for batch in self._gathered(lambda: len(groups)):
            codes = encode(_joined([wanted, self._keys(batch)]), self.compiled)
            of_groups, of_rows = np.split(codes.slots(), [len(groups)])
            place_of_slot = np.full(codes.size, -1)
            place_of_slot[of_groups] = np.arange(len(groups))
            places = place_of_slot[of_rows]
            if (found := places >= 0).all():
                yield self._block(batch), places
            elif found.any():
                yield self._block(batch.filter(found)), places[found]

    def _keys(self, batch: pl.DataFrame) -> Keys:
        columns = (batch[name] for name in self.table.labels)
        return {c.name: c.fill_nan(None) if c.dtype.is_float() else c for c in columns}

    def _block(self, batch: pl.DataFrame) -> Block:
        block = block_of_batch(self.table, batch, self.precision)
        if self.logs:
            block = self.logs(block)
        if self.model is None:
            logged = (self.logs.log_x, self.logs.log_y) if self.logs else (False, False)
            x, y = (
                column if on_log_scale else _in_last_places(column, batch[name].dtype)
                for column, name, on_log_scale in zip(
                    block[:2], self.table.numbers, logged, strict=False
                )
            )
            self.model = block._replace(x=x, y=y).take(np.zeros(0, int))
        return block._replace(
            x=in_units_of(block.x, self.model.x), y=in_units_of(block.y, self.model.y)
        )


def _in_last_places(column: Column, dtype: pl.DataType) -> Column:
    """Decimals in steps of their last place, which later batches can be brought to exactly."""
    if isinstance(dtype, pl.Decimal):
        column = in_units_of(column, column._replace(scale=Fraction(1, 10**dtype.scale)))
    return from_zero(column)


def _joined(parts: list[Keys]) -> Keys:
    return pl.concat(map(pl.DataFrame, parts), how="vertical_relaxed").to_dict()


def _merged(parts: list[Grouped], compiled: bool) -> Grouped:
    if len(parts) == 1:
        return parts[0]
    keys = _joined([part.keys for part in parts])
    codes, rows = encode(keys, compiled), None
    merged = merge_parts([part[1:3] for part in parts], codes)
    if counted := [part.rows for part in parts if part.rows is not None]:
        slots = codes.slots()
        rows = np.bincount(slots, np.concatenate(counted))[slots[merged.first_rows]].astype(
            np.int64
        )
    return Grouped(take_keys(keys, merged.first_rows), merged.moments, merged.dropped, rows)
