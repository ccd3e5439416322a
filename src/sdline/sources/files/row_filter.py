"""Separates a file's rows of data from its blank rows, notes and totals."""

import re
from collections.abc import Container, Mapping, Sequence

import numpy as np
import polars as pl

from sdline.core.columns import Floats
from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.sources.files.column import ColumnReader, Parsed
from sdline.sources.files.grid import FAULT, GAP, Chunk, Grid, cell_columns, tidy_text
from sdline.sources.files.header_detection import COMMENT, COMMENT_OR_RULE, PERIOD, filled
from sdline.sources.files.options import ROW, ReadOptions, Shown
from sdline.sources.files.row_kinds import RowKind, UnusualRow, judge_row
from sdline.sources.files.row_log import RowLog
from sdline.sources.files.spelling import as_typed, kind_of
from sdline.sources.files.stacked_tables import NextTable, next_tables
from sdline.sources.files.totals import (
    FEW_BLANKS,
    FEW_ROWS,
    FURTHER_STATISTIC,
    MAXIMUM_LABEL,
    SUMMARY_LABEL,
    Mask,
    Totals,
    gives_maxima,
)
from sdline.sources.files.where import Condition

_LONGEST_FOOTER = 1000
_LONG_FILE = 2_000_000


def _text_of(frame: pl.DataFrame, at: int) -> str:
    return ", ".join(as_typed(str(c)) for c in filled(frame.select(cell_columns(frame)).row(at)))


class RowFilter:
    def __init__(
        self,
        grid: Grid,
        readers: Mapping[int, ColumnReader],
        conditions: Sequence[Condition],
        options: ReadOptions,
        log: RowLog,
    ) -> None:
        numbers = self._numbers = list(readers)
        self._grid, self._readers, self._options, self._log = grid, readers, options, log
        self.doubts: dict[int, str] = {}
        """The number and label of each row just kept although it may be a total."""
        self._tested_values = {condition.value for condition in conditions}
        kinds = grid.layout.header.kinds
        self._numeric = [at for at, kind in enumerate(kinds) if kind in ("number", "date")]
        asked_for = {c.at for c in conditions if re.match(SUMMARY_LABEL, c.value)}
        self._text_columns = grid.layout.text_columns(numbers)
        self._label_columns = [
            at for at in dict.fromkeys([0, *self._text_columns, *numbers]) if at not in asked_for
        ]
        self._largest = [0.0] * len(numbers)
        self._totals = Totals(len(numbers))
        self._held: pl.DataFrame | None = None
        self._after_blank = self._started = self.ended = False

    @property
    def expects_plain_rows(self) -> bool:
        return not (self.ended or "total" in self._log)

    def holds_only_data(self, chunk: Chunk, frame: pl.DataFrame, numbers: Sequence[Parsed]) -> bool:
        """Whether a regular chunk holds only data."""
        if not self._grid.may_hold_notes:
            return True
        if self._after_blank or (self._held is not None and len(self._held) > 1):
            return False  # what is held back may head another table
        # Reading a column of names costs a third more time. In a long file it is read only when
        # a value leaps past all before it, as a total of many rows does.
        sizes = zip(numbers, self._largest, strict=True)
        leaps = any(read.size > 1.5 * largest for read, largest in sizes)
        gaps = all(read.values.has_nulls() for read in numbers) and (
            frame.select(pl.all_horizontal(pl.exclude(ROW).is_null()).any()).item()
        )
        naming = [at for at in self._label_columns if at not in self._numbers]
        if not (gaps or leaps or self._grid.estimated_rows < _LONG_FILE):
            return True
        names = chunk.plain(dict.fromkeys(naming, pl.String)) if naming and chunk.plain else None
        if names is None:
            return not (naming or gaps)
        names = tidy_text(names.drop(ROW))
        if gaps and names.select(pl.all_horizontal(pl.all().is_null()).any()).item():
            return False
        texts = pl.concat([column.unique() for column in names])
        titles = [self._grid.layout.header.cells[at] for at in naming]
        return not (texts.str.contains(f"{SUMMARY_LABEL}|{COMMENT}") | texts.is_in(titles)).any()

    def count(self, numbers: Sequence[Parsed]) -> None:
        """Add plain rows to the running totals."""
        self._largest = [max(r.size, size) for r, size in zip(numbers, self._largest, strict=True)]
        self._totals.add([read.sum_and_count() for read in numbers])

    def data_rows(self, cells: pl.DataFrame | None, *, final: bool) -> pl.DataFrame | None:
        """The rows of data. The last few are held back, in case they end the file."""
        parts = [] if self._held is None else [self._held]
        parts += [] if cells is None else [self._without_blanks(cells)]
        self._held = None
        if not any(map(len, parts)):
            return None
        frame = pl.concat(parts, how="diagonal_relaxed")
        return self._filter(frame, final=final, plain_rows_follow=cells is None)

    def _filter(
        self, frame: pl.DataFrame, *, final: bool, plain_rows_follow: bool = False
    ) -> pl.DataFrame | None:
        values, unusual, has_value = self._survey(frame)
        labels = self._summary_labels(frame)
        plain = np.flatnonzero(has_value & ~unusual & labels.is_null().to_numpy())
        trailing = max(int(plain[-1]) + 1 if len(plain) else 0, len(frame) - _LONGEST_FOOTER)
        end = len(frame)
        if plain_rows_follow:
            trailing = end
        elif not final:
            end = max(trailing - 1, 0)  # the last row of data may be a total without a label
        keep = np.arange(len(frame)) < end
        kinds: dict[int, RowKind] = {}
        if self._grid.may_hold_notes:
            unusual[trailing:] |= ~has_value[trailing:]
            kinds = dict.fromkeys(self._headers_of_years(values[: max(trailing - 1, 0)]), "titles")
            kinds |= self._judge(frame, unusual & keep, has_value, labels, trailing)
            for table in next_tables(frame, kinds, self._grid.layout, self._numbers, trailing):
                if not (table.can_pool and self._options.stacked == "pool"):
                    self._end_before(table, frame)
                    return self._filter(frame[: table.start], final=True) if table.start else None
                kinds.setdefault(table.header, "note")
        self._held = frame[end:] if end < len(frame) else None
        kinds |= dict.fromkeys(self._maxima(frame[:end], labels, kinds, final=final), "maximum")
        keep[list(kinds)] = False
        for at, kind in sorted(kinds.items()):
            if kind != "rule":
                shown = labels[at] if kind in ("total", "maximum") else None
                topic = {"preamble": "header", "titles": "note"}.get(kind, kind)
                self._log[topic].add(frame[ROW][at], shown or _text_of(frame, at))
        if not self._options.keep_totals:
            values[~keep] = np.nan
            summaries = self._summaries(frame, values, keep, labels, trailing, final=final)
            for at, label in summaries.items():
                keep[at] = False
                self._log["total"].add(frame[ROW][at], label)
        # Given a NumPy mask, Polars would load numpy.ma, a slow import.
        return frame[:end] if keep[:end].all() else frame.filter(keep)

    def _summaries(
        self,
        frame: pl.DataFrame,
        values: Floats,
        keep: Mask,
        labels: pl.Series,
        trailing: int,
        *,
        final: bool,
    ) -> dict[int, str]:
        """The totals and the like among the rows in `keep`, with their labels. Sets `doubts`."""
        named = {at: labels[at] for at in labels.is_not_null().arg_true() if keep[at]}
        gaps = frame[GAP].arg_true().to_list()
        set_off = len(gaps) <= FEW_BLANKS and trailing in gaps
        late = {
            at
            for at in named
            if not 0 < at < trailing and self._label_follows_number(frame, at, named[at])
        }
        is_whole_file = final and not self._totals.count
        rows = self._totals.judge(values, named, trailing, set_off=set_off, after_numbers=late)
        found = {at: named.pop(at) for at in rows}
        keep[rows] = False
        doubts = {at: label for at, label in named.items() if self._totals.is_doubtful(label)}
        # A few rows under the only summaries are likely further statistics.
        below = [at for at in range(rows[0], len(frame)) if keep[at]] if final and rows else []
        if 0 < len(below) <= FEW_ROWS:
            names = frame.with_columns(name=pl.coalesce(*self._texts(frame), pl.lit("")))["name"]
            if len(below) < rows[0] and all(
                re.fullmatch(FURTHER_STATISTIC, names[at]) for at in below
            ):
                found |= {at: names[at] for at in below}
                keep[below] = False
            elif self._totals.count - len(below) > FEW_ROWS:
                doubts |= {at: self._shown(frame, at) for at in below}
        if is_whole_file and self._text_columns:
            name = str(self._text_columns[0])
            no_name = frame[name].is_null().to_numpy() if name in frame else np.zeros_like(keep)
            unlabelled = self._totals.unlabelled(values, keep, no_name)
            doubts = {at: self._shown(frame, at) for at in unlabelled} | doubts
        if final and trailing and keep[last := trailing - 1]:
            nameless = self._lacks_usual_name(frame.row(last, named=True))
            is_summary = self._totals.ends_in_summary(values, last, gaps, nameless=nameless)
            if is_summary is not False:
                (found if is_summary else doubts)[last] = self._shown(frame, last)
        self.doubts = {frame[ROW][at]: label for at, label in doubts.items()}
        return found

    def _headers_of_years(self, values: Floats) -> list[int]:
        """Rows of years as far apart as the header's, unless the data are years too."""
        layout = self._grid.layout
        if any(PERIOD.fullmatch(row[at]) for row in layout.sample[:1] for at in self._numbers):
            return []
        return layout.rows_like_years(self._numbers, values)

    def _texts(self, frame: pl.DataFrame) -> list[pl.Expr]:
        return [
            pl.col(str(at)) for at in self._label_columns if frame.schema.get(str(at)) == pl.String
        ]

    def _label_follows_number(self, frame: pl.DataFrame, at: int, label: str) -> bool:
        """Whether the row has a number or a date before its label."""
        row = frame.row(at, named=True)
        place = next(column for column in self._label_columns if row.get(str(column)) == label)
        return any(row.get(str(column)) is not None for column in self._numeric if column < place)

    def _lacks_usual_name(self, row: dict[str, object]) -> bool:
        sample = self._grid.layout.sample[:3]
        return any(
            row.get(str(at), "") is None and all(cells[at] for cells in sample)
            for at in {0, *self._text_columns[:1]}
        )

    def _shown(self, frame: pl.DataFrame, at: int) -> str:
        cells = (frame[str(column)][at] for column in self._numbers)
        return ", ".join(str(cell) for cell in cells if cell is not None)

    def _without_blanks(self, cells: pl.DataFrame) -> pl.DataFrame:
        if not self._grid.may_hold_notes or cells.is_empty():
            return cells.with_columns(pl.lit(False).alias(GAP))
        blank = cells.select(pl.all_horizontal(pl.exclude(ROW, FAULT).is_null())).to_series()
        gap = blank.shift(1, fill_value=self._after_blank)
        self._after_blank = blank[-1]
        return cells.with_columns(gap.alias(GAP)).filter(~blank)

    def _survey(self, frame: pl.DataFrame) -> tuple[Floats, Mask, Mask]:
        """The numbers, which rows need judging one by one, and which have a value."""
        values = np.full((len(frame), len(self._numbers)), np.nan)
        unusual = frame[FAULT].is_in(["misfit", "cut", "short"]).fill_null(False)
        has_value = pl.repeat(False, len(frame), eager=True)
        for index, at in enumerate(self._numbers):
            read = self._readers[at].read(frame[str(at)])
            column = read.values
            if column.dtype.is_numeric():
                values[:, index] = column.cast(pl.Float64).to_numpy()
            unusual |= read.unreadable
            has_value |= column.is_not_null()
        if not self._grid.may_hold_notes:
            return values, np.zeros(len(frame), dtype=bool), has_value.to_numpy()
        texts = cell_columns(frame)
        count = frame.select(pl.sum_horizontal(pl.col(texts).is_not_null())).to_series()
        title = self._grid.layout.header.cells[0]
        first = frame["0"].str.contains(COMMENT_OR_RULE) | (frame["0"] == title)
        nameless = frame["0"].is_null() & frame[GAP]  # years may head the next table
        unusual |= first.fill_null(False) | nameless | (~has_value & ((count == 1) | frame[GAP]))
        return values, unusual.to_numpy(writable=True), has_value.to_numpy()

    def _summary_labels(self, frame: pl.DataFrame) -> pl.Series:
        naming = self._texts(frame)
        if self._options.keep_totals or not naming:
            return pl.repeat(None, len(frame), dtype=pl.String, eager=True)
        found = (pl.when(column.str.contains(SUMMARY_LABEL)).then(column) for column in naming)
        return frame.select(pl.coalesce(found)).to_series()

    def _judge(
        self, frame: pl.DataFrame, unusual: Mask, has_value: Mask, labels: pl.Series, trailing: int
    ) -> dict[int, RowKind]:
        """The kind of each row that is not data."""
        kinds: dict[int, RowKind] = {}
        in_footer, cells = False, frame.select(cell_columns(frame))
        faults, gaps = frame[FAULT], frame[GAP]
        last_value = np.flatnonzero(has_value).max(initial=0)
        for at in np.flatnonzero(unusual).tolist():
            odd = UnusualRow(
                cells.row(at),
                misfit=faults[at] == "misfit",
                after_gap=gaps[at],
                after_heading=at - 1 in kinds or (at > 0 and len(filled(cells.row(at - 1))) == 1),
                trailing=at >= trailing,
                values_follow=at < last_value,
                misfit_follows=at < last_value and faults[at + 1] == "misfit",
                in_footer=in_footer,
                summary_label=labels[at],
            )
            if kind := judge_row(odd, self._grid.layout, self._numbers):
                kinds[at], in_footer = kind, odd.trailing and kind != "comment"
        return kinds

    def _end_before(self, table: NextTable, frame: pl.DataFrame) -> None:
        first, row = self._grid.layout.header_row, frame[ROW][table.header]
        shown = _text_of(frame, table.header)
        stacked = self._options.stacked
        is_chosen = stacked == "first" or (self._options.header_row and table.has_header)
        if table.is_rival and (stacked == "pool" or not is_chosen):
            choice = f"Read only the first with {option('stacked', 'first')}"
            if table.has_header:
                choice = (
                    f"Choose one with {option('header_row', first)} or {option('header_row', row)}"
                )
            pooling = f"or pool them with {option('stacked', 'pool')}"
            raise SdlineError(
                f"{self._grid.name} seems to hold another table, headed by row {row} "
                f"({shown[:40]!r}). {choice}, "
                f"{pooling if table.can_pool else 'since their columns differ'}.",
                about="header_row" if table.has_header else "stacked",
            )
        self._log["table" if table.has_header else "headless"].add(row, shown)
        self.ended = True

    def _maxima(
        self, frame: pl.DataFrame, labels: pl.Series, others: Container[int], *, final: bool
    ) -> set[int]:
        """A gradebook's rows of points possible: by their label, or by their place and numbers."""
        found = set(labels.head(len(frame)).str.contains(MAXIMUM_LABEL).arg_true())
        rows = range(
            len(frame) if self._grid.may_hold_notes and not self._options.keep_totals else 0
        )
        from_each_end = [rows] * (not self._started) + [rows[::-1]] * final
        self._started |= len(frame) > 0
        for end in from_each_end:
            for at in (at for at in end if at not in found and at not in others):
                if self._gives_maxima(frame, at):
                    found.add(at)
                elif labels[at] is None or abs(at - end[0]) > FEW_ROWS:
                    break
        return found

    def _gives_maxima(self, frame: pl.DataFrame, at: int) -> bool:
        row = [cell or "" for cell in frame.select(cell_columns(frame)).row(at)]
        if self._tested_values.intersection(cell or "NA" for cell in row):
            return False
        if (verdict := gives_maxima(row, self._grid.layout.sample)) is not None:
            return verdict
        column = next((at for at, cell in enumerate(row) if kind_of(cell) == "text"), None)
        column = row.index("") if column is None else column
        condition = f"{self._grid.layout.header.names[column]}!={row[column] or 'NA'}"
        raise SdlineError(
            f"Row {frame[ROW][at]} of {self._grid.name} ({_text_of(frame, at)[:50]!r}) may be data "
            f"or the points possible. Give {option('keep_totals', True)} to count it, or "
            f"{option('where', Shown(repr(condition)))} to leave it out.",
            about="keep_totals",
        )
