"""The rows that were left out, doubted or unreadable, gathered over a pass and put into words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.sources.files.column import ColumnReader
from sdline.sources.files.deferred import pl
from sdline.sources.files.grid import FAULT, Grid, cell_columns
from sdline.sources.files.options import ROW, Shown
from sdline.sources.files.spelling import STORED, as_typed

_MOST_SHOWN = 3
_LONGEST_TEXT = 40
_MESSAGES = {
    "total": "Left out {rows} summing up others: {shown}. {keep} counts such rows as data.",
    "maximum": "Left out {rows} of points possible or the like: {shown}. {keep} counts them.",
    "note": "Left out {rows} of notes or headings: {shown}.",
    "comment": "Left out {rows} marked as comment: {shown}.",
    "header": "Left out {rows} repeating the header: {shown}.",
    "table": "Left out what looks like another table, from {shown} on. {header} reads it.",
    "headless": "Left out what looks like another table, from {shown} on.",
    "short": "Cells absent from the end of {rows} count as missing: {shown}.",
    "remark": "Text after the last column was ignored in {rows}, from row {shown.first[0][0]}.",
    "doubt": "Kept {rows} that may sum up other rows: {shown}. If so, delete such rows or leave "
    "them out with {where}.",
    "untested": "Left out {rows} with no value for {where} to test.",
}
_KINDS = {"total": "total_row", "short": "ragged", "remark": "ragged", "doubt": "possible_total"}


def _counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass
class Examples:
    """A count of rows, with the numbers and text of the first few."""

    count: int = 0
    first: list[tuple[int, str]] = field(default_factory=list)

    def add(self, row: int, text: str) -> None:
        self.count += 1
        if len(self.first) < _MOST_SHOWN:
            self.first.append((row, text.replace(STORED, "")))

    def add_all(self, rows_and_texts: pl.DataFrame) -> None:
        for row, text in rows_and_texts.head(_MOST_SHOWN).iter_rows():
            self.add(row, text)
        self.count += max(0, len(rows_and_texts) - _MOST_SHOWN)

    def __str__(self) -> str:
        shown = ", ".join(f"row {row} ({_short(text)!r})" for row, text in sorted(self.first))
        more = self.count - len(self.first)
        return f"{shown} and {more:,} more" if more else shown


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"


class RowLog(defaultdict[str, Examples]):
    """By topic: a key of `_MESSAGES`, or a fault."""

    def __init__(self, grid: Grid) -> None:
        super().__init__(Examples)
        self._grid = grid
        self.unreadable: dict[int, Examples] = defaultdict(Examples)

    @property
    def is_fatal(self) -> bool:
        return bool(self.unreadable or {"misfit", "cut"} & self.keys())

    def add_faults(self, frame: pl.DataFrame) -> None:
        separator = self._grid.delimiter or " "
        line = pl.concat_str(cell_columns(frame), separator=separator, ignore_nulls=True)
        for (fault,), rows in frame.drop_nulls(FAULT).group_by(FAULT):
            self[str(fault)].add_all(rows.select(ROW, line))

    def refuse(self, readers: Mapping[int, ColumnReader]) -> None:
        name, width = self._grid.name, len(self._grid.layout.header.names)
        if cut := self.get("cut"):
            raise SdlineError(
                f"{name} seems cut short: it ends within {cut}. Complete or delete that row."
            )
        if misfits := self.get("misfit"):
            raise SdlineError(
                f"{name} has {_counted(misfits.count)} whose cells do not fit its {width} columns: "
                f"{misfits}. Name every column, quote any cell that holds the delimiter, and mark "
                "empty ones NA."
            )
        if self.unreadable:
            _, first = next(iter(self.unreadable.values())).first[0]
            problems = "; ".join(
                f"{readers[at].name} has {_counted(cells.count, 'cell')} that cannot be read as "
                f"{readers[at].expected}: {cells}"
                for at, cells in self.unreadable.items()
            )
            for at in self.unreadable:
                if conflict := readers[at].decimal.conflict:
                    raise SdlineError(f"In {name}, {problems}. {conflict}", about="decimal")
            raise SdlineError(
                f"In {name}, {problems}. Correct the file, or if that means missing, give "
                f"{option('missing', Shown(repr(as_typed(first)[:40])))}.",
                about="missing",
            )

    def findings(self) -> list[Finding]:
        keep, header, where = option("keep_totals", True), option("header_row"), option("where")
        return [
            Finding(
                _KINDS.get(topic, "rows_left_out"),
                _MESSAGES[topic].format(
                    rows=_counted(rows.count), shown=rows, keep=keep, header=header, where=where
                ),
            )
            for topic, rows in self.items()
            if rows.count
        ]
