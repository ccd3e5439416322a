"""One pass through one file: chunks of cells go in, and batches of values come out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.sources.files.asides import Examples
from sdline.sources.files.column import ColumnReader, Read, exceeds_floats
from sdline.sources.files.grid import FAULT, Chunk, Grid
from sdline.sources.files.missing import Codes, Piles
from sdline.sources.files.options import ROW, ReadOptions
from sdline.sources.files.sifting import DOUBT, Sieve
from sdline.sources.files.spelling import STORED
from sdline.sources.files.where import Condition

_MISSING_LABELS = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", ".")


@dataclass(frozen=True)
class Selection:
    """The columns to read from one file: for each name in the batches, its position."""

    grid: Grid
    numbers: dict[str, int]
    labels: dict[str, int]
    conditions: Sequence[Condition]
    verbatim: bool = False
    """Whether labels such as NA stay as typed."""


class Scan:
    def __init__(self, selection: Selection, options: ReadOptions) -> None:
        self._selection, self._options = selection, options
        grid = self._grid = selection.grid
        self._codes = Codes(options.missing)
        self._numbers = list(dict.fromkeys(selection.numbers.values()))
        self._by_value = [c for c in selection.conditions if self._compares_values(c)]
        valued = [*self._numbers, *(condition.at for condition in self._by_value)]
        self.readers = {at: ColumnReader(grid, at, options) for at in valued}
        for at in self._numbers:
            self.readers[at].check_holds_numbers()
        by_label = [c.at for c in selection.conditions if c not in self._by_value]
        self._texts = [*selection.labels.values(), *by_label]
        self._sieve = Sieve(grid, self._numbers, selection.conditions, options)
        self._piles = {name: Piles(name) for name in selection.numbers}
        self._unreadable: dict[int, Examples] = defaultdict(Examples)
        self._faults: dict[str, Examples] = defaultdict(Examples)
        self._doubts, self._undecided = Examples(), 0
        self.rows_seen = 0
        self.values_seen: dict[Condition, list[str]] = {}

    def _compares_values(self, condition: Condition) -> bool:
        kind = self._grid.layout.header.kinds[condition.at]
        if condition.orders:
            return True
        if kind == "date":
            return bool(re.match(r"\d{4}-\d\d-\d\d", condition.value))
        return kind == "number" and condition.is_number

    def batches(self) -> Iterator[pl.DataFrame]:
        for chunk in self._grid.chunks(list(dict.fromkeys([*self.readers, *self._texts]))):
            if (plain := self._plain(chunk)) is None:
                yield from self._unless_refused(self._careful(chunk.cells(), final=chunk.last))
                continue
            yield from self._unless_refused(self._careful(None, final=False))
            if not self._sieve.ended:
                self._sieve.count([plain[1][at].values for at in self._numbers])
                yield from self._unless_refused(self._batch(*plain))
        self._refuse()

    def _unless_refused(self, batch: pl.DataFrame | None) -> Iterator[pl.DataFrame]:
        """After a bad cell the pass goes on only to count the others."""
        refused = self._unreadable or {"misfit", "cut"} & self._faults.keys()
        if batch is not None and len(batch) and not refused:
            yield batch

    def _plain(self, chunk: Chunk) -> tuple[pl.DataFrame, dict[int, Read]] | None:
        """The quick way, or None if the chunk holds anything that needs a closer look."""
        if not (self._numbers and self._sieve.expects_plain_rows):
            return None
        types = {at: reader.plain_type for at, reader in self.readers.items()}
        types = self._sieve.watched | types | dict.fromkeys(self._texts, pl.String)
        if (frame := chunk.plain(types)) is None:
            return None
        reads = self._read(frame)
        for at, (values, unreadable) in reads.items():
            rounded = self._grid.has_margins and types[at] == pl.Float64 and exceeds_floats(values)
            if rounded or unreadable.any():
                return None
        if not self._sieve.passes(frame, [reads[at].values for at in self._numbers]):
            return None
        return frame, reads

    def _read(self, frame: pl.DataFrame) -> dict[int, Read]:
        return {at: reader.read(frame[str(at)]) for at, reader in self.readers.items()}

    def _careful(self, cells: pl.DataFrame | None, *, final: bool) -> pl.DataFrame | None:
        """With no cells, this releases the rows that were held back as a possible footer."""
        frame = self._sieve.sift(
            cells, lambda rows, at: self.readers[at].read(rows[str(at)]), final=final
        )
        if frame is None or frame.is_empty():
            return None
        if frame[FAULT].count():
            texts = [name for name in frame.columns if name.isdigit()]
            shown = pl.concat_str(texts, separator=self._grid.delimiter or " ", ignore_nulls=True)
            for fault, row, text in frame.drop_nulls(FAULT).select(FAULT, ROW, shown).iter_rows():
                self._faults[fault].add(row, text)
        return self._batch(frame, self._read(frame))

    def _batch(self, frame: pl.DataFrame, reads: dict[int, Read]) -> pl.DataFrame:
        self.rows_seen += len(frame)
        selection = self._selection
        keep = self._meets_conditions(frame, reads)
        for at, (_, unreadable) in reads.items():
            bad = (
                unreadable if keep is None else unreadable & keep.fill_null(at not in self._numbers)
            )
            if bad.any():
                _tally(self._unreadable[at], frame.filter(bad), str(at))
        columns = {name: self._label(frame, at) for name, at in selection.labels.items()}
        columns = {name: reads[at].values for name, at in selection.numbers.items()} | {
            name: labels for name, labels in columns.items() if name not in selection.numbers
        }
        batch = pl.DataFrame({**columns, ROW: frame[ROW]})
        if keep is not None:
            self._undecided += keep.null_count()
            batch = batch.filter(keep)
        if DOUBT in frame.columns:
            _tally(
                self._doubts,
                (frame if keep is None else frame.filter(keep)).drop_nulls(DOUBT),
                DOUBT,
            )
        for name, piles in self._piles.items():
            piles.add(batch[name])
        return batch

    def _meets_conditions(self, frame: pl.DataFrame, reads: dict[int, Read]) -> pl.Series | None:
        keep = None
        for condition in self._selection.conditions:
            cells = frame[str(condition.at)]
            if condition in self._by_value:
                values, unreadable = reads[condition.at]
                meets = condition.on_values(values, self._options.date_order)
                if not condition.orders and unreadable.any():  # text is simply unequal to a number
                    meets = condition.on_labels(cells).zip_with(unreadable, meets)
                    if condition.at not in self._numbers:
                        reads[condition.at] = Read(values, unreadable & False)
            else:
                meets = condition.on_labels(self._label(frame, condition.at))
            if condition not in self.values_seen:
                seen = cells.drop_nulls().unique(maintain_order=True).head(6).cast(pl.String)
                self.values_seen[condition] = seen.str.strip_prefix(STORED).to_list()
            keep = meets if keep is None else keep & meets
        return keep

    def _label(self, frame: pl.DataFrame, at: int) -> pl.Series:
        labels = frame[str(at)]
        if labels.dtype.is_nested():
            raise SdlineError(
                f"{self._grid.layout.header.names[at]} holds lists or records, not labels."
            )
        if labels.dtype != pl.String:
            coded = self._codes.among(labels)
            labels = labels.fill_nan(None) if labels.dtype.is_float() else labels
            return labels if coded is None else labels.set(coded, None)
        absent = ["", *self._codes.texts, *(() if self._selection.verbatim else _MISSING_LABELS)]
        codes = {row[at] for row in self._grid.layout.sample} - {""}
        if len(codes) > 8 and all(re.fullmatch("[A-Z]{2}", code) for code in codes):
            absent = [
                text for text in absent if text != "NA" or text in self._codes.texts
            ]  # Namibia
        distinct = labels.unique().drop_nulls()
        tidy = distinct.str.strip_chars().str.strip_prefix(STORED)
        tidy = tidy.set(tidy.is_in(absent), None)
        return labels if tidy.equals(distinct) else labels.replace(distinct, tidy)

    def _refuse(self) -> None:
        name, width = self._grid.name, len(self._grid.layout.header.names)
        if cut := self._faults.get("cut"):
            raise SdlineError(
                f"{name} seems cut short: it ends within {cut}. Complete or delete that row."
            )
        if misfits := self._faults.get("misfit"):
            raise SdlineError(
                f"{name} has {misfits.counted('row')} whose cells do not fit its {width} columns: "
                f"{misfits}. Quote any cell that holds the delimiter, and mark empty ones NA."
            )
        if self._unreadable:
            first = next(iter(self._unreadable.values())).first[0][1]
            problems = "; ".join(
                f"{self.readers[at].name} has {cells.counted('cell')} that cannot be read as "
                f"{self.readers[at].expected}: {cells}"
                for at, cells in self._unreadable.items()
            )
            raise SdlineError(
                f"In {name}, {problems}. Correct the file, or if that means missing, give "
                f"--missing {first.removeprefix(STORED)[:40]!r}.",
                about="missing",
            )

    def findings(self) -> list[Finding]:
        found = [*self._grid.layout.findings, *self._sieve.findings()]
        if short := self._faults.get("short"):
            message = (
                f"Cells absent from the end of {short.counted('row')} count as missing: {short}."
            )
            found.append(Finding("ragged", message))
        if remarks := self._faults.get("remark"):
            message = f"Text after the last column was ignored in {remarks.counted('row')}, from row {remarks.first[0][0]}."
            found.append(Finding("ragged", message))
        if self._doubts.count:
            message = (
                f"Kept as data {self._doubts.counted('row')} that may sum up other rows: "
                f"{self._doubts}. If so, delete such rows or leave them out with --where."
            )
            found.append(Finding("possible_total", message))
        if self._undecided:
            rows = Examples(self._undecided).counted("row")
            found.append(
                Finding("rows_left_out", f"Left out {rows} with no value for --where to test.")
            )
        found += [
            finding for reader in self.readers.values() for finding in reader.findings.values()
        ]
        return found + [finding for piles in self._piles.values() for finding in piles.findings()]


def _tally(examples: Examples, rows: pl.DataFrame, column: str) -> None:
    for row, text in rows.select(ROW, column).head(3).iter_rows():
        examples.add(row, text)
    examples.count += max(0, len(rows) - 3)
