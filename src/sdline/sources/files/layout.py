"""Where the table is in the first rows of a file: its header, its units and its first row."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.sources.files import limits
from sdline.sources.files.header_search import (
    GARBLED_NUMBER,
    MOST_DESCRIBING_ROWS,
    MOST_HEADER_ROWS,
    UNIT,
    HeaderSearch,
    column_kinds,
    commonest_width,
    filled,
    is_comment,
    value_positions,
)
from sdline.sources.files.names import Header, folded
from sdline.sources.files.spelling import Kind, as_typed, kind_of
from sdline.sources.files.splitting import Alignment, Record, is_spaced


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
    findings: list[Finding] = field(default_factory=list)
    alignment: Alignment | None = None
    may_be_shifted: bool = False
    """Whether the rows are numbered and a title is absent: the first, as R writes, or the last."""
    merit: tuple[int, ...] = ()
    """Larger for the delimiter or sheet that makes more sense of the file."""


def find_layout(
    records: Iterable[Record], wanted: Sequence[str], header_row: int | None, delimiter: str | None
) -> Layout:
    rows = [record for record in records if any(record.cells)]
    if max((len(row.cells) for row in rows), default=0) > limits.MOST_COLUMNS:
        raise SdlineError(
            f"The table has more than the limit of {limits.MOST_COLUMNS:,} columns. Put each "
            "variable in a column and each case in a row."
        )
    search = HeaderSearch(rows, is_spaced(delimiter))
    names = {folded(name) for name in wanted if not re.fullmatch(r"(column ?)?\d{1,3}", name)}
    if header_row is None:
        at = search.by_shape()
        if names and (at is None or not search.holds(at, names)):
            at = named if (named := search.by_names(names)) is not None else at
    else:
        at = next((at for at, row in enumerate(rows) if row.row == header_row), None)
        if header_row and at is None:
            raise SdlineError(
                f"Row {header_row} is blank or not near the top, so it cannot be the header. "
                "Give another --header-row.",
                about="header_row",
            )
    layout = _headless(search) if at is None else _headed(search, at, names, delimiter)
    body = [row for row in rows if row.row >= layout.first_row and not is_comment(row)]
    width = len(layout.header.names)
    regular = [row for row in body if len(row.cells) == width]
    if delimiter and search.spaced:
        titled = [] if at is None or is_comment(rows[at]) else [rows[at]]
        data = [row for row in regular if value_positions(row)]
        layout.alignment = Alignment(data + titled, delimiter, layout.header.kinds)
    place = layout.alignment.place if layout.alignment else lambda record: record.cells
    layout.sample = [(place(row) + [""] * width)[:width] for row in body]
    layout.above = {" ".join(filled(row.cells)) for row in rows if row.row < layout.first_row}
    if at is not None:
        _read_units(layout, [row for row in rows[at + 1 :] if row.row < layout.first_row])
    digits = sum(len(row.cells[i]) for row in body for i in value_positions(row))
    header = layout.header
    # With tabs used as padding, a title may stand over an empty column, beside its numbers.
    astray = any(
        {(bool(header.cells[i]), header.kinds[i]) for i in pair}
        == {(True, "missing"), (False, "number")}
        for pair in pairwise(range(width))
    )
    sound = width > 1 and not astray and 2 * len(regular) >= len(body) > 0
    if delimiter == "\t" and any(len(row.cells) > width and "" in row.cells for row in body):
        sound = False
    layout.merit = (
        bool(names) and at is not None and search.holds(at, names),
        width > 1 and digits > 0,
        at is not None and width > 1 and (sound or not search.spaced),
        sound and at is not None and not search.spaced,
        digits if width > 1 else -1,
        not astray,
        len(regular),
    )
    return layout


def _headless(search: HeaderSearch) -> Layout:
    rows = search.rows
    shaped = [
        r
        for r in rows
        if search.is_data(r) or (len(r.cells) == search.width > 1 and value_positions(r))
    ]
    first = next((row.row for row in shaped if not is_comment(row)), 1)
    kinds = column_kinds([row.cells for row in shaped], search.width)
    layout = Layout(Header([""] * search.width, kinds), first_row=first)
    if shaped and shaped[0].cells == ["0", "1"]:  # as pandas heads columns that have no names
        message = (
            f"Row {first} (0, 1) was read as data. If it is the header, give --header-row {first}."
        )
        layout.findings.append(Finding("header", message))
    return layout


def _headed(search: HeaderSearch, at: int, names: set[str], delimiter: str | None) -> Layout:
    header, below = search.rows[at], search.rows[at + 1 :]
    titles = search.titles(header)
    if folded(header.cells[0]) in names and len(titles) == len(header.cells):
        titles[0] = as_typed(header.cells[0])
    data = [row for row in below if value_positions(row) and not is_comment(row)]
    findings = []
    width = commonest_width(data)
    if _has_row_names(header, titles, data, search.spaced):
        titles = ["", *titles]
    elif not search.spaced and not any(any(row.cells[len(titles) :]) for row in data):
        titles += [""] * (width - len(titles))
    usual = [row.cells for row in data if len(row.cells) == len(titles) or not search.spaced]
    kinds = column_kinds(usual or [row.cells for row in data or below], len(titles))
    numeric = [i for i, kind in enumerate(kinds) if kind in ("number", "date")]

    # Units and further titles have words where the data have numbers.
    last = header
    for row in below[: MOST_HEADER_ROWS - 1] if data else ():
        over = row.cells if search.spaced else [row.cells[i] for i in numeric if i < len(row.cells)]
        words = [cell for cell in over if kind_of(cell) == "text"]
        garbled = not any(map(UNIT.fullmatch, words)) and (
            any(re.match(GARBLED_NUMBER, word) for word in words)
            or len(set(words)) == 1 < len(words)
        )
        lone_name = search.spaced and len(words) <= kinds.count("text") < len(row.cells)
        nameless = kinds[0] == "text" and not row.cells[0]
        if not _codes_columns(row, kinds) and (
            value_positions(row) or not words or (garbled and not nameless) or lone_name
        ):
            break
        last = row
    if 0 in numeric and not search.spaced:
        last = max([last, *_describing_rows(below)], key=lambda row: row.row)
    first_row = last.row + 1 + sum(cell.count("\n") for cell in last.cells) * bool(delimiter)
    if not names and all(kind_of(cell) == "number" for cell in filled(header.cells)):
        message = f"Row {header.row} was taken as the header. If it is data, give --header-row 0."
        findings.append(Finding("header", message))
    if any(
        search.is_data(r) and len(value_positions(r)) >= max(2, len(numeric))
        for r in search.rows[:at]
    ):
        message = (
            f"Row {header.row} was taken as the header, so the numbers above it were left out."
        )
        findings.append(Finding("rows_left_out", message))
    unsure = _lacks_a_title(titles, data) and _is_numbered(data)
    return Layout(
        Header(titles, kinds), header.row, first_row, findings=findings, may_be_shifted=unsure
    )


def _codes_columns(row: Record, kinds: Sequence[Kind]) -> bool:
    """Whether the row numbers the columns, as `(1) (2)`, or gives their formats, as `5s 14n`."""
    cells = filled(row.cells)
    counting = [str(n) for n in range(1, len(cells) + 1)]
    return len(cells) > 1 and (
        list(cells) == [f"({n})" for n in counting]
        or (row.cells == counting and kinds[0] == "text")
        or (all(re.fullmatch(r"\d+[sdn]", c) for c in cells) and any("n" in c for c in cells))
    )


def _describing_rows(below: list[Record]) -> list[Record]:
    """Statistical offices list each series' unit, code and release where the dates will stand."""
    labelled = takewhile(
        lambda row: kind_of(row.cells[0]) == "text" and not re.search(r"\d", row.cells[0]),
        below[:MOST_DESCRIBING_ROWS],
    )
    return [row for row in labelled if "number" not in map(kind_of, row.cells)]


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
        if known and not layout.units and not is_comment(row):
            layout.units = {
                at: re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell)
                for at, cell in enumerate(cells)
                if kind_of(cell) != "missing"
            }
        elif not is_comment(row):
            shown = ", ".join(filled(row.cells))
            message = f"Row {row.row} ({shown!r:.60}) was taken as part of the header, not as data."
            layout.findings.append(Finding("rows_left_out", message))
