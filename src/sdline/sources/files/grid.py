"""What every format is turned into: a layout, and chunks of rows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from sdline.core.errors import SdlineError
from sdline.sources.files.deferred import pl
from sdline.sources.files.layout import Layout
from sdline.sources.files.options import ROW
from sdline.sources.files.spelling import Kind, as_text, kind_of
from sdline.sources.files.splitting import Record, is_spaced, split_lines

GAP = "__gap__"
"""Whether a blank row comes before this one."""
FAULT = "__fault__"
Fault: TypeAlias = Literal["misfit", "cut", "short", "remark"]
"""A misfit's cells cannot be matched to the columns. A remark is text after the last column."""


class CommaFloat:
    """Numbers with a decimal comma, which come as floats where that is safe, or else as text."""


Types: TypeAlias = "Mapping[int, type[pl.DataType | CommaFloat]]"


class Chunk(NamedTuple):
    """Some rows, as frames with `ROW` and with columns named by position: "0", "1" and so on."""

    cells: Callable[[], pl.DataFrame]
    """Every column, and `FAULT`. Text is stripped, and null if empty."""
    plain: Callable[[Types], pl.DataFrame | None] | None = None
    """Just these columns in these types, or None if anything in the chunk is irregular."""
    last: bool = False


class Grid(ABC):
    name: str
    layout: Layout
    estimated_rows: int
    delimiter: str | None = None
    sheet: str | None = None
    sheets: Sequence[str] = ()
    labels_are_exact = False
    """Whether a program wrote them, so that "a" and "a " are different on purpose."""
    may_hold_notes = True
    """Whether titles, notes and blank rows may stand among the data."""

    @abstractmethod
    def chunks(self, needed: Sequence[int]) -> Iterator[Chunk]:
        """The rows under the header. Columns that are not `needed` may be left out."""

    def refuse_ambiguous_header(self) -> None:
        if self.layout.ambiguity:
            raise SdlineError(f"In {self.name}: {self.layout.ambiguity}", about="header_row")

    def column(self, at: int, missing: Sequence[str], *, strip: bool = True) -> Iterator[pl.Series]:
        """One whole column as text, to settle how it is spelled."""
        for chunk in self.chunks([at]):
            frame = chunk.plain({at: pl.String}) if chunk.plain else None
            cells = (chunk.cells() if frame is None else frame)[str(at)]
            cells = as_text(cells).str.strip_chars() if strip or missing else as_text(cells)
            yield cells.filter(~cells.is_in(missing)) if missing else cells

    def are_duplicates(self, columns: Sequence[int]) -> bool:
        """Whether these columns hold the same in every row, apart from notes and totals."""
        cells = [pl.col(str(at)) for at in columns]
        differ = pl.any_horizontal(cells[0].ne_missing(other) for other in cells[1:])
        if self.layout.header.kinds[columns[0]] == "number":
            differ &= ~pl.any_horizontal(cell.str.contains(r"\pL{4}") for cell in cells)
        in_table = pl.col(FAULT).ne_missing("misfit") & (
            pl.sum_horizontal(pl.exclude(ROW, FAULT).is_not_null()) > 1
        )
        return all(c.cells().filter(differ & in_table).is_empty() for c in self.chunks(columns))

    def frame_of(self, records: Iterable[Record]) -> pl.DataFrame:
        width = len(self.layout.header.kinds)
        rows, numbers, faults = [], [], []
        for record in records:
            cells, fault = self.fitted(record)
            rows.append(cells)
            numbers.append(record.row)
            faults.append(fault)
        columns = zip(*rows, strict=True) if rows else [()] * width
        return pl.DataFrame(
            [
                *(pl.Series(str(at), cells, pl.String) for at, cells in enumerate(columns)),
                pl.Series(FAULT, faults, pl.String),
                row_numbers(numbers),
            ]
        ).pipe(tidy_text)

    def fitted(self, record: Record) -> tuple[list[str], Fault | None]:
        """One cell to a column, and what was wrong with the row."""
        kinds = self.layout.header.kinds
        cells, width = self.layout.placed(record), len(kinds)
        if len(cells) == 1 < width:
            cells = self._unwrapped(cells[0], kinds)
        if len(cells) == width and not record.open_quote:
            return cells, None
        fault = self._fault(record, cells, kinds)
        if fault == "misfit" and len(cells) > width:  # keep all its text to show
            cells = [*cells[: width - 1], (self.delimiter or " ").join(cells[width - 1 :])]
        return (cells + [""] * width)[:width], fault

    def _unwrapped(self, cell: str, kinds: Sequence[Kind]) -> list[str]:
        """A spreadsheet that took a whole line for one cell saves it in quotes."""
        if self.delimiter and not is_spaced(self.delimiter) and kind_of(cell) == "text":
            cells = next(split_lines([cell], self.delimiter)).cells
            if (
                len(cells) == len(kinds)
                and _agree(cells, kinds)
                and "number" in map(kind_of, cells)
            ):
                return cells
        return [cell]

    def _fault(self, record: Record, cells: list[str], kinds: Sequence[Kind]) -> Fault | None:
        width = len(kinds)
        ends_file = bool(record.line) and not record.line.endswith("\n")
        if not any(cells):
            return None
        if record.open_quote and ends_file:
            return "cut"
        if len(cells) >= width and not any(cells[width:]):
            # 1,234,5, under x,y,note is shifted, though its surplus cell is empty.
            shifted = len(cells) > width and not _agree(cells, kinds)
            return "misfit" if shifted else None
        if not _agree(cells, kinds):
            return "misfit"
        if len(cells) > width:
            wordy = all(kind_of(cell) == "text" for cell in cells[width : width + 1] if cell)
            return "remark" if wordy and not self.layout.may_be_shifted else "misfit"
        if is_spaced(self.delimiter) and set(kinds[len(cells) :]) != {"text"}:
            return "misfit"
        usually_full = all(row[-1] for row in self.layout.sample[:-1])
        return "cut" if ends_file and usually_full else "short"


def _agree(cells: Sequence[str], kinds: Sequence[Kind]) -> bool:
    pairs = zip(map(kind_of, cells), kinds, strict=False)
    return all(found == usual or "missing" in (found, usual) for found, usual in pairs)


def row_numbers(rows: Sequence[int]) -> pl.Series:
    return pl.Series(ROW, rows, pl.Int64 if rows and rows[-1] >= 2**32 else pl.UInt32)


def numbered(frame: pl.DataFrame, row: int) -> pl.DataFrame:
    if row + len(frame) < 2**32:
        return frame.with_row_index(ROW, row)
    return frame.with_columns(row_numbers(range(row, row + len(frame))))


def cell_columns(frame: pl.DataFrame) -> list[str]:
    return [name for name in frame.columns if name.isdigit()]


def tidy_text(frame: pl.DataFrame) -> pl.DataFrame:
    text = pl.col(pl.String).str.strip_chars()
    return frame.with_columns(pl.when(text != "").then(text).name.keep())
