"""One pass through one file: chunks of cells go in, and batches of values come out."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial

import numpy as np
import polars as pl

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.sources.files.column import ColumnReader, Parsed
from sdline.sources.files.grid import FAULT, Chunk, Grid, Types, tidy_text
from sdline.sources.files.labels import LabelReader
from sdline.sources.files.missing import CodeDetector, Codes
from sdline.sources.files.options import ROW, ReadOptions
from sdline.sources.files.row_filter import RowFilter
from sdline.sources.files.row_log import RowLog
from sdline.sources.files.spelling import STORED, as_text
from sdline.sources.files.summary_units import MOST_SEARCHED_ROWS, key_columns, summary_rows
from sdline.sources.files.where import Condition

_CHUNKS_AHEAD = 2
_VALUES_SHOWN = 6


class Scan:
    def __init__(
        self,
        grid: Grid,
        numbers: Sequence[str],
        labels: Sequence[str],
        options: ReadOptions,
        are_minutes: Callable[[str], bool],
    ) -> None:
        self._grid, header, codes = grid, grid.layout.header, Codes(options.missing)
        self._conditions = [Condition.parse(text, header) for text in options.where]
        self._number_at = {name: header.find(name) for name in numbers}
        self._label_at = {name: header.find(name) for name in labels}
        self._numbers = list(dict.fromkeys(self._number_at.values()))
        self._by_value = [c for c in self._conditions if c.compares_values(header)]
        valued = [*self._numbers, *(condition.at for condition in self._by_value)]
        self._new_reader = partial(
            ColumnReader, grid, codes=codes, options=options, are_minutes=are_minutes
        )
        self._readers = {at: self._new_reader(at) for at in valued}
        used = {at: self._readers[at] for at in self._numbers}
        for reader in used.values():
            reader.check_holds_numbers()
        self.units = {
            name: grid.layout.units.get(at) or used[at].unit for name, at in self._number_at.items()
        }
        by_label = [c.at for c in self._conditions if c not in self._by_value]
        self._labels = {
            at: LabelReader(grid, at, codes) for at in (*self._label_at.values(), *by_label)
        }
        self._log = RowLog(grid)
        self._filter = RowFilter(grid, used, self._conditions, options, self._log)
        self._detectors = {at: CodeDetector(reader.name) for at, reader in used.items()}
        self._seeks_summaries = not options.keep_totals and grid.estimated_rows < MOST_SEARCHED_ROWS
        self._summaries: dict[int, str] = {}
        self._doubts: dict[int, str] = {}
        self.rows_seen = 0
        self.yet_to_drop = set(options.drop_rows)
        self._values_seen: dict[Condition, list[str]] = {}

    def batches(self) -> Iterator[pl.DataFrame]:
        """After a bad cell the pass goes on only to count the others."""
        if self._seeks_summaries:
            with suppress(SdlineError):  # the pass itself refuses, if the fault is in its rows
                self._find_summary_units()
        for chunk, plain in self._parsed_ahead():
            for batch in self._batches_of(chunk, plain):
                if len(batch) and not self._log.is_fatal:
                    yield batch
            if self._filter.ended:
                break
        self._log.refuse(self._readers)

    def _find_summary_units(self) -> None:
        """A first pass, since a unit's rows may all come before those that they sum up."""
        names, keys = key_columns(self._grid.layout, self._numbers)
        if not names:
            return
        equalities = [condition for condition in self._conditions if not condition.orders]
        needed = sorted({*keys, *(condition.at for condition in equalities)})
        parts = []
        for chunk in self._grid.chunks(needed):
            plain = chunk.plain(dict.fromkeys(needed, pl.String)) if chunk.plain else None
            part = chunk.cells() if plain is None else tidy_text(plain)
            parts.append(part.select(ROW, *map(str, needed)))
        frame = pl.concat(parts, how="vertical_relaxed") if parts else pl.DataFrame()
        if frame.is_empty():
            return
        repeating = {
            at: hashes.to_numpy()
            for at in keys
            if not frame[str(at)].dtype.is_nested()
            and (hashes := frame[str(at)].hash()).n_unique() < 0.7 * len(frame)
        }
        if len(repeating) < 2:
            return
        reads = (self._new_reader(at).read(frame[str(at)]).values for at in self._numbers)
        columns = [read.cast(pl.Float64).to_numpy() for read in reads if read.dtype.is_numeric()]
        for at, sure, doubtful in summary_rows(repeating, names, columns) if columns else ():
            wanted = np.ones(len(frame), dtype=bool)
            for condition in equalities:
                wanted &= condition.on_labels(frame[str(condition.at)]).fill_null(False).to_numpy()
            if np.delete(wanted, [*sure, *doubtful]).any():  # or else they were asked for
                labels = frame.select(ROW, pl.col(str(at)).cast(pl.String).fill_null(""))
                self._summaries |= dict(labels[sure].iter_rows())
                self._doubts |= dict(labels[doubtful].iter_rows())

    def _plain_types(self) -> Types:
        types = {at: reader.plain_type for at, reader in self._readers.items()}
        return types | dict.fromkeys(self._labels, pl.String)

    def _parsed_ahead(self) -> Iterator[tuple[Chunk, pl.DataFrame | None]]:
        """Polars parses the next chunks while this one is used. The first shows their types."""
        waiting: deque[tuple[Chunk, Future[pl.DataFrame | None]]] = deque()
        with ThreadPoolExecutor(_CHUNKS_AHEAD) as pool:
            for chunk in self._grid.chunks([*self._plain_types()]):
                quick = chunk.plain if self._filter.expects_plain_rows else None
                if quick:
                    waiting.append(
                        (chunk, pool.submit(copy_context().run, quick, self._plain_types()))
                    )
                while len(waiting) > (_CHUNKS_AHEAD if quick else 0):
                    earlier, parsed = waiting.popleft()
                    yield earlier, parsed.result()
                if not quick:
                    yield chunk, None

    def _batches_of(self, chunk: Chunk, plain: pl.DataFrame | None) -> Iterator[pl.DataFrame]:
        if plain is not None and self._filter.expects_plain_rows:
            reads = self._read(plain)
            rounded = self._grid.may_hold_notes and any(r.exceeds_floats for r in reads.values())
            numbers = [reads[at] for at in self._numbers]
            sound = not rounded and not any(read.unreadable.any() for read in reads.values())
            if sound and self._filter.holds_only_data(chunk, plain, numbers):
                yield from self._filtered(None, final=False)
                if not self._filter.ended:
                    self._filter.count(numbers)
                    yield self._batch(plain, reads)
                return
        yield from self._filtered(chunk.cells(), final=chunk.last)

    def _read(self, frame: pl.DataFrame) -> dict[int, Parsed]:
        return {at: reader.read(frame[str(at)]) for at, reader in self._readers.items()}

    def _filtered(self, cells: pl.DataFrame | None, *, final: bool) -> Iterator[pl.DataFrame]:
        """With no cells, this releases the rows that were held back as a possible footer."""
        frame = self._filter.data_rows(cells, final=final)
        if frame is not None and len(frame):
            if frame[FAULT].count():
                self._log.add_faults(frame)
            yield self._batch(frame, self._read(frame))

    def _batch(self, frame: pl.DataFrame, reads: dict[int, Parsed]) -> pl.DataFrame:
        self.rows_seen += len(frame)
        if self.yet_to_drop:
            dropped = frame[ROW].cast(pl.Int64).is_in(list(self.yet_to_drop))
            self.yet_to_drop -= set(frame[ROW].filter(dropped))
            frame = frame.filter(~dropped)
            reads = {at: read.filter(~dropped) for at, read in reads.items()}
        if self._conditions:
            keep = self._meets_conditions(frame, reads)
            self._log["untested"].count += keep.null_count()
            frame = frame.filter(keep)
            reads = {at: reads[at].filter(keep) for at in self._numbers}
        if self._summaries:
            is_summary = frame[ROW].is_in(list(self._summaries))
            for row in frame[ROW].filter(is_summary):
                self._log["total"].add(row, self._summaries[row])
            frame = frame.filter(~is_summary)
            reads = {at: reads[at].filter(~is_summary) for at in self._numbers}
        for at in self._numbers:
            self._add_unreadable(frame, at, reads[at].unreadable)
            self._detectors[at].add(reads[at].numbers, reads[at].ends)
        if doubts := self._doubts | self._filter.doubts:
            for row in frame[ROW].filter(frame[ROW].is_in(list(doubts))):
                self._log["doubt"].add(row, doubts[row])
        columns = {name: reads[at].values for name, at in self._number_at.items()}
        for name, at in self._label_at.items():
            if name not in columns:
                columns[name] = self._labels[at].read(frame[str(at)])
        return pl.DataFrame({**columns, ROW: frame[ROW]})

    def _add_unreadable(self, frame: pl.DataFrame, at: int, bad: pl.Series) -> None:
        if bad.any():
            self._log.unreadable[at].add_all(frame.filter(bad).select(ROW, str(at)))

    def _meets_conditions(self, frame: pl.DataFrame, reads: dict[int, Parsed]) -> pl.Series:
        """Null where a condition has no value to test, and no other rules the row out."""
        keep = pl.repeat(True, len(frame), eager=True)
        for condition in self._conditions:
            cells = frame[str(condition.at)]
            if condition in self._by_value:
                read, reader = reads[condition.at], self._readers[condition.at]
                meets = condition.on_values(
                    read.values, reader.decimal.mark, reader.order, reader.in_minutes
                )
                if not condition.orders and read.unreadable.any():  # text just differs from 1
                    meets = condition.on_labels(cells).zip_with(read.unreadable, meets)
            else:
                meets = condition.on_labels(self._labels[condition.at].read(cells))
            if condition not in self._values_seen:
                seen = cells.drop_nulls().unique(maintain_order=True).head(_VALUES_SHOWN)
                self._values_seen[condition] = as_text(seen).str.strip_prefix(STORED).to_list()
            keep &= meets
        for at in {condition.at for condition in self._by_value if condition.orders}:
            self._add_unreadable(frame, at, reads[at].unreadable & keep.is_null())
        return keep

    def what_is_held(self) -> str:
        """The first values of each column that a condition tests."""
        names = self._grid.layout.header.names
        return "; ".join(
            f"{names[condition.at]} holds {', '.join(map(repr, values)) or 'nothing'}"
            + (" and perhaps more" if len(values) == _VALUES_SHOWN else "")
            for condition, values in self._values_seen.items()
        )

    def findings(self) -> list[Finding]:
        return [
            *self._grid.layout.findings,
            *self._log.findings(),
            *(finding for reader in self._readers.values() for finding in reader.findings.values()),
            *(finding for labels in self._labels.values() for finding in labels.findings()),
            *(finding for detector in self._detectors.values() for finding in detector.findings()),
        ]
