"""Where the table is in the first rows of a file: its header, its units and its first row."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile

import numpy as np
from numpy.typing import NDArray

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.sources.files import limits
from sdline.sources.files.alignment import Alignment
from sdline.sources.files.header_detection import (
    MOST_DESCRIBING_ROWS,
    MOST_HEADER_ROWS,
    PERIOD,
    UNIT,
    HeaderSearch,
    column_kinds,
    commonest_width,
    filled,
    has_values,
    heads_table_in_comments,
    is_comment,
    last_header_row,
    value_positions,
    words_of,
)
from sdline.sources.files.names import Header, folded
from sdline.sources.files.spelling import as_typed, kind_of
from sdline.sources.files.splitting import Record
from sdline.sources.files.totals import is_maximum_label


@dataclass
class Layout:
    header: Header
    header_row: int = 0
    first_row: int = 1
    sample: list[list[str]] = field(default_factory=list)
    """The first rows of data, one cell to a column."""
    units: dict[int, str] = field(default_factory=dict)
    above: set[str] = field(default_factory=set)
    """The text of each row before the data, which recurs where files were joined."""
    header_text: str = ""
    is_commented: bool = False
    """Whether the header stands in a comment."""
    has_sections: bool = False
    """Whether a heading stands under the header, so that later headings part one table."""
    ambiguity: str = ""
    """Why the table cannot be read without an option."""
    findings: list[Finding] = field(default_factory=list)
    alignment: Alignment | None = None
    may_be_shifted: bool = False
    """Whether the rows are numbered and a title is absent: the first, as R writes, or the last."""
    score: tuple[int, ...] = ()
    """Larger for the delimiter or sheet that makes more sense of the file."""

    def placed(self, record: Record) -> list[str]:
        return self.alignment.place(record) if self.alignment else record.cells

    def text_columns(self, numbers: Sequence[int]) -> list[int]:
        """Those that may name a row. Words under no title, right of the numbers, are working."""
        titles, kinds, start = self.header.cells, self.header.kinds, min(numbers)
        return [at for at, k in enumerate(kinds) if k == "text" and (titles[at] or at < start)][:3]

    def rows_like_years(self, numbers: Sequence[int], values: NDArray[np.float64]) -> list[int]:
        """Where these columns are headed by years, the rows of years that are as far apart."""
        titles = [self.header.cells[at] for at in numbers]
        if len(titles) < 2 or not all(t.isdigit() and PERIOD.fullmatch(t) for t in titles):
            return []
        shifts = values - np.array(titles, dtype=float)
        alike = (shifts == shifts[:, :1].round()) & (abs(shifts) < 100)
        return np.flatnonzero(alike.all(1)).tolist()

    def note(self, message: str, kind: str = "rows_left_out") -> None:
        self.findings.append(Finding(kind, message))


def find_layout(
    records: Iterable[Record], wanted: Sequence[str], header_row: int | None, delimiter: str | None
) -> Layout:
    rows = [record for record in records if any(record.cells)]
    if max((len(row.cells) for row in rows), default=0) > limits.MOST_COLUMNS:
        raise SdlineError(
            f"The table has more than the limit of {limits.MOST_COLUMNS:,} columns. Put each "
            "variable in a column and each case in a row."
        )
    names = {folded(name) for name in wanted if not re.fullmatch(r"(column ?)?\d{1,3}", name)}
    whole = HeaderSearch(rows, delimiter, names)
    if header_row is None:
        at = whole.by_shape()
        at = _by_names(whole, at) if names else at
    else:
        at = next((at for at, row in enumerate(rows) if row.row == header_row), None)
        if header_row and at is None:
            raise SdlineError(
                f"Row {header_row} is blank or past the end, so it cannot be the header. "
                f"Give another {option('header_row')}.",
                about="header_row",
            )
    search = whole if at is None else _own_table(whole, at)
    if at is None:
        layout = _headless(search, is_stated=header_row == 0)
    else:
        layout = _headed(search, search.rows.index(rows[at]))
        above = [row for row in rows[:at] if search.is_data(row)]
        above = [row for row in above if len(value_positions(row)) >= max(2, len(search.numeric))]
        if above:
            message = "was taken as the header, so the numbers above it were left out."
            layout.note(f"Row {layout.header_row} {message}")
        preamble = [row for row in rows if row.row < layout.first_row]
        if above:  # a heading between two tables may also stand between the next two
            preamble = [r for r in preamble if r.row > above[-1].row and len(filled(r.cells)) > 1]
        layout.above = {words_of(row.cells) for row in preamble} - {""}
    body = [row for row in search.rows if row.row >= layout.first_row and not is_comment(row)]
    width = len(layout.header.names)
    regular = [row for row in body if len(row.cells) == width]
    if delimiter and search.spaced:
        titled = [row for row in rows[at or 0 :][:1] if row.cells == layout.header.cells]
        data = [row for row in regular if value_positions(row)]
        layout.alignment = Alignment(data + titled, delimiter, layout.header.kinds)
        if titled and not layout.alignment.lines_up:  # a long title may reach the next column
            layout.alignment = Alignment(data, delimiter, layout.header.kinds)
    layout.sample = [(layout.placed(row) + [""] * width)[:width] for row in body]
    if at is not None:
        _read_units(layout, [row for row in rows[at + 1 :] if row.row < layout.first_row])
        lead = takewhile(lambda row: not has_values(row), rows[at + 1 :])
        layout.has_sections = any(_is_heading(row, search.spaced) for row in lead)
    layout.score = _score(layout, search, body, whole.value_rows)
    return layout


def _score(
    layout: Layout, search: HeaderSearch, body: list[Record], value_rows: list[Record]
) -> tuple[int, ...]:
    header, width, has_header = layout.header, len(layout.header.names), layout.header_row > 0
    top = [row for row in search.rows if row.row == layout.header_row]
    cells = (
        cell for row in value_rows if row.row >= layout.first_row for cell in layout.placed(row)
    )
    digits = sum(len(cell) for cell in cells if kind_of(cell) in ("number", "date"))
    fitting = sum(
        len(row.cells) == width or len(filled(search.cells(row))) == width for row in body
    )
    # With tabs used as padding, a title may stand over an empty column, beside its numbers.
    misaligned = any(
        {(bool(header.cells[i]), header.kinds[i]) for i in pair}
        == {(True, "missing"), (False, "number")}
        for pair in pairwise(range(width))
    )
    sound = width > 1 and not misaligned and 2 * fitting >= len(body) > 0
    if search.delimiter == "\t" and any(len(row.cells) > width and "" in row.cells for row in body):
        sound = False
    return (
        bool(search.names) and has_header and search.holds_names(top[0]),
        width > 1 and digits > 0,
        has_header and width > 1 and (sound or not search.spaced),
        sound and has_header and not search.spaced,
        digits if width > 1 else -1,
        not misaligned,
        sum(len(row.cells) == width for row in body),
    )


def _is_heading(row: Record, spaced: bool) -> bool:
    text = row.line.strip() if spaced else " ".join(filled(row.cells))
    lone = "  " not in text if spaced else len(filled(row.cells)) == 1
    is_unit = all(map(UNIT.fullmatch, filled(row.cells)))
    return lone and text[0].isalpha() and bool(row.cells[0]) and not is_unit


def _own_table(search: HeaderSearch, at: int) -> HeaderSearch:
    """A search among the rows from this header to the next table's, if there are other tables."""
    known = {words_of(row.cells) for row in search.rows[max(0, at - MOST_HEADER_ROWS) : at + 1]}
    value_rows = {row.row for row in search.value_rows}
    rows, has_data = [search.rows[at]], False
    for is_data, group in groupby(search.rows[at + 1 :], lambda row: row.row in value_rows):
        run = list(group)
        if has_data and not is_data and (len(run) > 1 or run[0].row > rows[-1].row + 1):
            titles = [cell for cell in run[-1].cells if kind_of(cell) == "text"]
            is_new = any(words_of(row.cells) not in known for row in run)
            if is_new and len(titles) > 1 and not is_comment(run[-1]):
                break
        rows += run
        has_data |= is_data and len(run) > 1
    if sum(row.row in value_rows for row in rows) == len(value_rows):
        return search
    return HeaderSearch(rows, search.delimiter, search.names)


def _by_names(search: HeaderSearch, by_shape: int | None) -> int | None:
    """The first row that holds the names and has numbers under it. Prose may hold them too."""
    rows, words = search.rows, set(words_of(search.names).split())
    shape_holds = by_shape is not None and search.holds_names(rows[by_shape])
    for at, row in enumerate(rows[:by_shape] if shape_holds else rows):
        if not words <= set(words_of(map(as_typed, row.cells)).split()):
            continue
        own = _own_table(search, at)
        if not own.holds_names(row) or heads_table_in_comments(rows[at : at + 3]):
            continue
        size = len(own.titles(row))
        if shape_holds:  # only an earlier table with the same names comes first
            below = rows[at + 1 : by_shape][:MOST_HEADER_ROWS]
            if sum(has_values(r) and len(r.cells) == size for r in below) > 1:
                return at
        elif is_comment(row) and own.spaced:
            if size == own.width or not any(map(own.holds_names, rows[at + 1 : by_shape])):
                return at
        else:
            below = [r for r in rows[at + 1 :] if not is_comment(r)][:MOST_DESCRIBING_ROWS]
            if any(has_values(r) and (len(r.cells) >= size or not own.spaced) for r in below):
                return at
    return by_shape


def _headless(search: HeaderSearch, *, is_stated: bool) -> Layout:
    shaped = [r for r in search.value_rows if len(r.cells) == search.width > 1 or search.is_data(r)]
    first = shaped[0].row if shaped else 1
    layout = Layout(Header([""] * search.width, search.kinds), first_row=first)
    layout.above = {words_of(row.cells) for row in search.rows if row.row < first} - {""}
    for row in search.value_rows:
        if row.row < first and "text" not in map(kind_of, row.cells):
            layout.note(f"Left out row {row.row}, whose numbers do not fit the columns below.")
    if shaped and not is_stated:
        shown = f"Row {first} ({', '.join(shaped[0].cells):.60})"
        if search.is_numbered_header(search.rows.index(shaped[0])) is None:
            layout.ambiguity = (
                f"{shown} may be the header or data. Give {option('header_row', first)} if it "
                f"names the columns, or {option('header_row', 0)} if not."
            )
        elif shaped[0].cells == ["0", "1"]:  # as pandas heads columns that have no names
            message = f"{shown} was read as data. If it is the header, give "
            layout.note(f"{message}{option('header_row', first)}.", "header")
    return layout


def _headed(search: HeaderSearch, at: int) -> Layout:
    header, below, names = search.rows[at], search.rows[at + 1 :], search.names
    titles = search.titles(header)
    if folded(header.cells[0]) in names and len(titles) == len(header.cells):
        titles[0] = as_typed(header.cells[0])
    data = [row for row in search.value_rows if row.row > header.row]
    findings, ambiguity = [], ""
    width = commonest_width(data)
    if _has_row_names(header, titles, data, search.spaced):
        titles = ["", *titles]
    elif not search.spaced and not any(any(row.cells[len(titles) :]) for row in data):
        titles += [""] * (width - len(titles))
    elif is_comment(header) and data and len(titles) != search.width and search.spaced:
        if names:
            ambiguity = (
                f"Row {header.row} has {len(titles)} names for {search.width} columns, and they "
                f"do not line up. Give the columns by position, as in {option('x', 1)} "
                f"{option('y', 2)}."
            )
        titles = titles if names else [""] * search.width
    usual = [row.cells for row in data if len(row.cells) == len(titles) or not search.spaced]
    kinds = column_kinds(usual or [row.cells for row in data or below], len(titles))
    last = last_header_row(search, at, titles, kinds) if data else header
    first_row = last.row + 1 + sum(cell.count("\n") for cell in last.cells) * bool(search.delimiter)
    if not names and all(kind_of(cell) == "number" for cell in filled(header.cells)):
        message = (
            f"Row {header.row} was taken as the header. If it is data, give "
            f"{option('header_row', 0)}."
        )
        findings.append(Finding("header", message))
    return Layout(
        Header(search.joined_titles(at, titles), kinds),
        header.row,
        first_row,
        header_text=words_of(header.cells),
        is_commented=is_comment(header),
        ambiguity=ambiguity,
        findings=findings,
        may_be_shifted=_lacks_a_title(titles, data) and _is_numbered(data),
    )


def _lacks_a_title(titles: list[str], data: list[Record]) -> bool:
    return bool(data) and all(len(r.cells) == len(titles) + 1 and r.cells[-1] for r in data)


def _is_numbered(data: list[Record]) -> bool:
    first = [row.cells[0] for row in data]
    return first in ([str(n + k) for n in range(len(first))] for k in (0, 1))


def _has_row_names(header: Record, titles: list[str], data: list[Record], spaced: bool) -> bool:
    """R and pandas print no title over the rows' names."""
    if len(titles) < 2 or not _lacks_a_title(titles, data):
        return False
    first = [row.cells[0] for row in data]
    named = (
        all(kind_of(cell) != "number" for cell in first) and kind_of(data[0].cells[-1]) != "text"
    )
    if spaced and is_comment(header):
        return named  # otherwise the names may as well start at the first column
    as_r_writes = header.line.startswith('"') and data[0].line.startswith('"')
    counted = spaced and _is_numbered(data)
    indented = counted and (header.line[:1].isspace() or kind_of(data[0].cells[-1]) != "text")
    return len(set(first)) == len(first) and (named or as_r_writes or indented)


def _read_units(layout: Layout, between: list[Record]) -> None:
    for row in between:
        cells = row.cells
        if layout.alignment and len(cells) != len(layout.header.names):
            cells = layout.alignment.by_position(row.line) or []
        known = any(UNIT.fullmatch(cell) and kind_of(cell) != "number" for cell in row.cells)
        known &= not is_maximum_label(row.cells[0])
        if known and not layout.units and not is_comment(row):
            layout.units = {
                at: re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell)
                for at, cell in enumerate(cells)
                if kind_of(cell) != "missing"
            }
        elif not is_comment(row):
            shown = ", ".join(filled(row.cells))
            layout.note(
                f"Row {row.row} ({shown!r:.60}) was taken as part of the header, not as data."
            )
