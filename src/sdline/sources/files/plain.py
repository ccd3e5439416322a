"""A plain table, read without Polars: one header, and under it nothing but rows of data.

The layout, the spellings and the judgement of a row are the full reader's own. Where that would
leave a row out, or doubt one, this refuses. So it gives the same values or none.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.sources.files.column import ColumnReader
from sdline.sources.files.deferred import needs_full_reader
from sdline.sources.files.delimited import DelimitedGrid
from sdline.sources.files.header_detection import COMMENT_OR_RULE, filled
from sdline.sources.files.labels import LabelReader
from sdline.sources.files.limits import MOST_PLAIN_ROWS
from sdline.sources.files.missing import CodeDetector, Codes
from sdline.sources.files.options import ReadOptions
from sdline.sources.files.read_from import read_from, refuse_absent_rows, row_range
from sdline.sources.files.row_kinds import UnusualRow, judge_row
from sdline.sources.files.row_log import RowLog
from sdline.sources.files.spelling import STORED
from sdline.sources.files.summary_units import key_columns, summary_rows
from sdline.sources.files.totals import SUMMARY_LABEL, Totals, gives_maxima, is_maximum_label
from sdline.sources.files.where import Condition

_END_ROWS = 7
_is_marked = re.compile(COMMENT_OR_RULE).match
_is_summary_label = re.compile(SUMMARY_LABEL).match


class PlainTable:
    """`columns` holds the numbers, masked where missing, and the labels."""

    def __init__(
        self,
        grid: DelimitedGrid,
        numbers: Sequence[str],
        labels: Sequence[str],
        options: ReadOptions,
    ) -> None:
        self._grid, self._options, self._log = grid, options, RowLog(grid)
        self.numbers, self.labels = numbers, labels
        layout, codes = grid.layout, Codes(options.missing)
        header = layout.header
        self._conditions = [Condition.parse(text, header) for text in options.where]
        by_value = [c.at for c in self._conditions if c.compares_values(header)]
        by_label = [c.at for c in self._conditions if not c.compares_values(header)]
        used = {name: header.find(name) for name in numbers}
        self._used = list(dict.fromkeys(used.values()))
        self._readers = {
            at: ColumnReader(grid, at, codes, options, lambda name: False)
            for at in (*self._used, *by_value)
        }
        for at in self._used:
            self._readers[at].check_holds_numbers()
        grid.refuse_ambiguous_header()
        self.units = {
            name: layout.units.get(at) or self._readers[at].unit or "" for name, at in used.items()
        }
        self._split()
        cells = list(zip(*self._cells, strict=True))
        reads = self._reads = {at: r.read_plain(cells[at]) for at, r in self._readers.items()}
        values = np.full((len(self._rows), len(self._used)), np.nan)
        for place, read in enumerate(reads[at] for at in self._used):
            if read.values.dtype.kind != "M":
                values[:, place] = np.where(read.missing, np.nan, read.values)
        self._refuse_other_rows(values, np.any([reads[at].unreadable for at in self._used], axis=0))
        named = {at: LabelReader(grid, at, codes) for at in (*map(header.find, labels), *by_label)}
        keep = self._kept({at: named[at].read_plain(cells[at]) for at in by_label})
        for at, read in reads.items():
            for index in np.flatnonzero(read.unreadable & (keep | (at in by_value))):
                self._log.unreadable[at].add(self._rows[index], cells[at][index])
        self._log.refuse(self._readers)
        if not keep.any():
            name = "where" if options.where else "drop_rows"
            raise SdlineError(f"{option(name)} leaves no rows.", about=name)
        if not options.keep_totals:
            self._refuse_summary_units(cells, values, keep)

        self.rows = np.array(self._rows, dtype=np.int64)[keep]
        self.columns = {name: reads[at].masked()[keep] for name, at in used.items()}
        for name in (name for name in labels if name not in used):
            at = header.find(name)
            kept = [cells[at][index] for index in np.flatnonzero(keep)]
            self.columns[name] = np.array(named[at].read_plain(kept), dtype=object)
        self.findings = (
            *layout.findings,
            *self._log.findings(),
            *(found for reader in self._readers.values() for found in reader.findings.values()),
            *(found for reader in named.values() for found in reader.findings()),
            *(found for at in self._used for found in self._likely_codes(at, keep).findings()),
        )
        self.read_from = read_from(
            [(grid.name, None)],
            row_range(len(self.rows), int(self.rows[0]), int(self.rows[-1])),
            columns=list(dict.fromkeys([*numbers, *labels])),
            options=options,
        )

    def _split(self) -> None:
        """The cells and the number of each row that is not blank, and the rows after a blank."""
        grid = self._grid
        if grid.estimated_rows > 2 * MOST_PLAIN_ROWS:
            raise needs_full_reader(f"{grid.name} has over {MOST_PLAIN_ROWS:,} rows")
        self._cells: list[list[str]] = []
        self._rows: list[int] = []
        self._gaps: set[int] = set()
        self._short: set[int] = set()
        for record in grid.records():
            cells, fault = grid.fitted(record)
            if not any(cells):
                self._gaps.add(len(self._rows))
                continue
            if fault in ("misfit", "cut") or STORED in record.line:
                raise needs_full_reader(f"Row {record.row} does not fit the {len(cells)} columns")
            if fault:
                self._log[fault].add(record.row, grid.delimiter.join(filled(cells)))
                self._short.add(len(self._rows))
            self._cells.append(cells)
            self._rows.append(record.row)
        self._gaps.discard(len(self._rows))
        if not self._rows:
            raise SdlineError(f"{grid.name} has no rows of data.")
        if len(self._rows) > MOST_PLAIN_ROWS:
            raise needs_full_reader(f"{grid.name} has over {MOST_PLAIN_ROWS:,} rows")

    def _refuse(self, at: int, what: str) -> SdlineError:
        shown = ", ".join(filled(self._cells[at]))[:40]
        return needs_full_reader(f"Row {self._rows[at]} ({shown!r}) may be {what}")

    def _refuse_other_rows(
        self, values: NDArray[np.float64], unreadable: NDArray[np.bool_]
    ) -> None:
        """A row is refused if the full reader could take it for no data, in any surroundings."""
        layout, rows = self._grid.layout, self._cells
        titles = layout.header.cells
        has_value = ~np.all([self._reads[at].missing for at in self._used], axis=0)
        texts = layout.text_columns(self._used)
        naming = list(dict.fromkeys([0, *texts, *self._used])) * (not self._options.keep_totals)
        found = (next(filter(_is_summary_label, (row[at] for at in naming)), "") for row in rows)
        labels = {at: label for at, label in enumerate(found) if label}
        odd = [
            at
            for at, row in enumerate(rows)
            if unreadable[at]
            or at in self._short
            or (at in self._gaps and not (row[0] and has_value[at]))
            or (not has_value[at] and len(filled(row)) == 1)
            or (row[0] and (row[0] == titles[0] or _is_marked(row[0])))
        ]
        plain = {*np.flatnonzero(has_value).tolist()} - {*odd, *labels}
        trailing = max(plain, default=-1) + 1
        for at in sorted({*odd, *(at for at in range(trailing, len(rows)) if not has_value[at])}):
            for after_heading, values_follow in product((False, True), repeat=2):
                row = UnusualRow(
                    [cell or None for cell in rows[at]],
                    misfit=False,
                    after_gap=at in self._gaps,
                    after_heading=after_heading and len(filled(rows[at - 1])) == 1,
                    trailing=at >= trailing,
                    values_follow=values_follow,
                    misfit_follows=False,
                    in_footer=False,
                    summary_label=labels.get(at),
                )
                if judge_row(row, layout, self._used):
                    raise self._refuse(at, "a note, a total or a heading")
        self._refuse_second_table(values, trailing)
        if not self._options.keep_totals:
            self._refuse_totals(values, labels, trailing, texts)

    def _refuse_second_table(self, values: NDArray[np.float64], trailing: int) -> None:
        layout, rows = self._grid.layout, self._cells
        opening = [row[0] for row in layout.sample[:2]]
        for at in (at for at, row in enumerate(rows) if len(filled(row)) == 1):
            if [row[0] for row in rows[at + 1 : at + 3]] == opening:
                raise self._refuse(at, "the heading of another table")
        if alike := layout.rows_like_years(self._used, values[: max(trailing - 1, 0)]):
            raise self._refuse(alike[0], "the header of another table")

    def _refuse_totals(
        self, values: NDArray[np.float64], labels: dict[int, str], trailing: int, texts: list[int]
    ) -> None:
        rows, sample = self._cells, self._grid.layout.sample
        for end in (range(len(rows)), range(len(rows))[::-1]):
            for at in end[:_END_ROWS]:
                if gives_maxima(rows[at], sample) is not False:
                    raise self._refuse(at, "the points possible")
                if at not in labels:
                    break
        totals = Totals(values.shape[1])
        suspects = totals.judge(
            values.copy(), labels, trailing, set_off=trailing in self._gaps, after_numbers=()
        )
        suspects += [
            at
            for at, label in labels.items()
            if totals.is_doubtful(label) or is_maximum_label(label)
        ]
        if texts:
            no_name = np.array([not row[texts[0]] for row in rows])
            suspects += totals.unlabelled(values, np.ones_like(no_name), no_name)
        if trailing:
            last = trailing - 1
            nameless = not all(rows[last][at] for at in (0, *texts[:1]))
            if totals.ends_in_summary(values, last, self._gaps, nameless=nameless) is not False:
                suspects.append(last)
        if suspects:
            raise self._refuse(min(suspects), "a total or an average of other rows")

    def _refuse_summary_units(
        self, cells: Sequence[Sequence[str]], values: NDArray[np.float64], keep: NDArray[np.bool_]
    ) -> None:
        names, places = key_columns(self._grid.layout, self._used)
        keys = {at: np.fromiter(map(hash, cells[at]), np.int64) for at in places if names}
        for _, sure, doubtful in summary_rows(keys, names, list(values.T)):
            kept = [at for at in (*sure, *doubtful) if keep[at]]
            if 0 < len(kept) < keep.sum():
                raise self._refuse(min(kept), "a total or an average of other rows")

    def _kept(self, labels: dict[int, list[str | None]]) -> NDArray[np.bool_]:
        """The rows that are not dropped, and meet every condition."""
        dropped = self._options.drop_rows
        refuse_absent_rows({*dropped} - {*self._rows}, self._grid.name)
        tests: list[Sequence[Any]] = [[row not in dropped for row in self._rows]]
        for condition in self._conditions:
            at = condition.at
            if not condition.compares_values(self._grid.layout.header):
                tests.append(condition.on_plain_labels(labels[at]))
            elif self._reads[at].values.dtype.kind == "M":
                raise needs_full_reader(f"{condition.text} is a condition on dates")
            else:
                mark = self._readers[at].decimal.mark
                tests.append(condition.on_plain_values(self._reads[at].masked().tolist(), mark))
        rows = list(zip(*tests, strict=True))
        self._log["untested"].count += sum(None in row and False not in row for row in rows)
        return np.array([all(row) for row in rows], dtype=bool)

    def _likely_codes(self, at: int, keep: NDArray[np.bool_]) -> CodeDetector:
        detector, read = CodeDetector(self._readers[at].name), self._reads[at]
        numbers = read.values[keep & ~read.missing]
        if numbers.dtype.kind != "M" and len(numbers):
            detector.add(numbers, (float(numbers.min()), float(numbers.max())))
        return detector


plain_table = lru_cache(maxsize=1)(PlainTable)
"""The last table is kept, since the site asks for it again at every key."""
