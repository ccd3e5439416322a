"""The ways to read a file: chosen columns, a list of its columns, or bare cells and lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.sources.files.deferred import has_polars, needs_full_reader
from sdline.sources.files.delimited import DelimitedGrid, text_cells
from sdline.sources.files.grid import Grid
from sdline.sources.files.opening import RawFile, raw_files
from sdline.sources.files.options import NO_OPTIONS, ReadOptions, Source
from sdline.sources.files.spelling import as_typed
from sdline.sources.files.text import TextFile

if TYPE_CHECKING:
    from sdline.sources.files.plain import PlainTable
    from sdline.sources.files.table import FileTable

_SIGNATURES = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "read_sav": rb"\$FL[23]",
    "read_dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "read_sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "read_xport": rb"HEADER RECORD\*{7}LIB",
    "json_lines": rb'(?:\xef\xbb\xbf)?(?:[#/`].*\n)?\s*\{\s*"',
    "json_array": rb"(?:\xef\xbb\xbf)?\s*\[\s*\{",
    "document": rb"(?i)(?:\xef\xbb\xbf)?\s*(?:<!doctype|<html|<\?xml|<table|%PDF-|\{\\rtf)",
}


def read_table(
    source: Source,
    numbers: Sequence[str | None],
    labels: Sequence[str] = (),
    options: ReadOptions = NO_OPTIONS,
) -> "FileTable":
    """Columns by name or by position from 1. A None is filled in if only one column could be meant.

    >>> from sdline.sources.files import InMemory
    >>> table = read_table(InMemory("a.csv", b"Trial\\nx;y\\n1;2,5\\n2;n/a\\n"), [None, None])
    >>> table.numbers, table.collect().rows()
    (('x', 'y'), [(1, 2.5, 3), (2, None, 4)])
    """
    from sdline.sources.files.table import FileTable

    return FileTable(*_chosen(source, numbers, labels, options), options)


def read_plain_table(
    source: Source, numbers: Sequence[str | None], labels: Sequence[str], options: ReadOptions
) -> "PlainTable":
    """`read_table` without Polars: the same values, or a refusal."""
    from sdline.sources.files.plain import plain_table

    (grid, *others), found, labels = _chosen(source, numbers, labels, options)
    if others or not isinstance(grid, DelimitedGrid):
        raise needs_full_reader("This is more than one file of text")
    return plain_table(grid, tuple(found), tuple(labels), options)


def _chosen(
    source: Source, numbers: Sequence[str | None], labels: Sequence[str], options: ReadOptions
) -> tuple[list[Grid], list[str], list[str]]:
    """Each file's grid, and the names of the numbers and the labels as the first spells them."""
    named = [None if name is None else str(name) for name in numbers]
    labels = [str(name) for name in labels]
    first, *others = raw_files(source)
    grid = _open_grid(first, [name for name in (*named, *labels) if name], options)
    header = grid.layout.header
    labelled = [header.find(name) for name in labels]
    chosen = header.choose(named, labelled)
    found = [header.names[at] for at in chosen]
    labels = [header.names[at] for at in labelled]
    grids = [grid, *(_open_grid(raw, [*found, *labels], options) for raw in others)]
    return grids, found, labels


def list_columns(source: Source, options: ReadOptions = NO_OPTIONS) -> dict[str, str]:
    """Each column's name, and `number`, `date` or `text`, as judged from the first rows."""
    return preview(source, options, 0).columns


@dataclass(frozen=True, slots=True, kw_only=True)
class Preview:
    sheets: list[str]
    """Empty unless the file is a workbook."""
    sheet: str | None
    header_row: int
    """From 1; 0 if there is none."""
    ambiguity: str
    """Why the user must say whether the first row is the header, if they must."""
    columns: dict[str, str]
    """Each name, and `number`, `date` or `text`."""
    rows: list[list[str]]
    """The first rows under the header, with a cell for each of `columns`."""

    @property
    def cells(self) -> dict[str, tuple[str, ...]]:
        """Those rows by column; empty if there are none."""
        return dict(zip(self.columns, zip(*self.rows, strict=True), strict=False))


def preview(source: Source, options: ReadOptions = NO_OPTIONS, rows: int = 8) -> Preview:
    """How the file is understood, before any column is chosen.

    >>> from sdline.sources.files import InMemory
    >>> text = b"Sales\\nStore,2023,2024\\nA,1893,2007\\nB,2110,2150\\n"
    >>> found = preview(InMemory("a.csv", text))
    >>> found.header_row, found.columns, found.rows[0]
    (2, {'Store': 'text', '2023': 'number', '2024': 'number'}, ['A', '1893', '2007'])
    """
    grid = _open_grid(raw_files(source)[0], (), options)
    layout = grid.layout
    columns = layout.header.listed()
    shown = [at for at, name in enumerate(layout.header.names) if name in columns]
    first = layout.sample[:rows]
    if not grid.may_hold_notes and rows:  # the sample of a typed file holds only its text
        cells = (chunk.cells().head(rows) for chunk in islice(grid.chunks(shown), 1))
        named = (row for frame in cells for row in frame.iter_rows(named=True))
        first = [
            [_shown(row.get(str(at))) for at in range(len(layout.header.names))] for row in named
        ]
    return Preview(
        sheets=list(grid.sheets),
        sheet=grid.sheet,
        header_row=layout.header_row,
        ambiguity=layout.ambiguity,
        columns={name: "text" if kind == "missing" else kind for name, kind in columns.items()},
        rows=[[as_typed(row[at]) for at in shown] for row in first],
    )


def _shown(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


class Cells:
    """One file as typed, with no search for a header. It is opened once, so a pipe will do."""

    def __init__(self, source: Source, options: ReadOptions = NO_OPTIONS) -> None:
        raw, *others = raw_files(source)
        if others:
            raise SdlineError(f"{1 + len(others)} files are named. Give one.")
        self.name, self._options = raw.name, options
        self.sheet: str | None = None
        self.lines: list[str] | None = None
        """The lines of a text file, without their ends; None for any other format."""
        found = _format_of(raw, options)
        if found == "text":
            self.lines = [x.removesuffix("\n") for x in TextFile(raw, options.encoding).lines()]
        elif found == "workbook":
            from sdline.sources.files.workbook import Workbook

            self.sheet, self.rows = Workbook(raw, options.sheet).cells()
        else:
            grid = _open_grid(raw, (), options)
            names = grid.layout.header.names
            self.rows = [names]
            for chunk in grid.chunks(range(len(names))):
                rows = chunk.cells().select(map(str, range(len(names)))).iter_rows()
                self.rows += ([*map(_shown, row)] for row in rows)

    @cached_property
    def rows(self) -> list[list[str]]:
        """Every cell. Item i is row i + 1, and [] if blank. Text is split only on request."""
        return text_cells([f"{line}\n" for line in self.lines or ()], self._options)


def _format_of(raw: RawFile, options: ReadOptions) -> str:
    """Judged by the first bytes, and never by the name."""
    start = raw.start(256)
    if not start:
        raise SdlineError(f"{raw.name} is empty.")
    found = next((name for name, magic in _SIGNATURES.items() if re.match(magic, start)), "text")
    if found == "document":
        raise SdlineError(
            f"{raw.name} is a web page or a document, not a table. Save the table as CSV or xlsx."
        )
    if found != "text" and not has_polars():
        kind = "a workbook" if found == "workbook" else "not plain text"
        raise needs_full_reader(f"{raw.name} is {kind}")
    if options.sheet is not None and found != "workbook":
        raise SdlineError(
            f"{raw.name} is not a workbook. Leave out {option('sheet')}.", about="sheet"
        )
    return found


@lru_cache(maxsize=2)
def _kept_grid(raw: RawFile, wanted: tuple[str, ...], options: ReadOptions, spelling: str) -> Grid:
    """The site is sent the same text at every key. Its notes depend on how options are spelled."""
    return DelimitedGrid(TextFile(raw, options.encoding), wanted, options)


def _open_grid(raw: RawFile, wanted: Sequence[str], options: ReadOptions) -> Grid:
    found = _format_of(raw, options)
    if isinstance(raw.content, bytes) and not has_polars():
        return _kept_grid(raw, tuple(wanted), options, option("header_row"))
    if found == "text":
        return DelimitedGrid(TextFile(raw, options.encoding), wanted, options)
    if found == "workbook":
        from sdline.sources.files.workbook import Workbook

        return Workbook(raw, options.sheet).grid(wanted, options)
    from sdline.sources.files import typed

    if found == "parquet":
        return typed.parquet_grid(raw, [*wanted, *options.where])
    if found == "json_lines":
        return typed.JsonLinesGrid(TextFile(raw, options.encoding))
    if found == "json_array":
        return typed.json_array_grid(TextFile(raw, options.encoding))
    from sdline.sources.files.stat_packages import stat_package_grid

    return stat_package_grid(raw, found, options.encoding)
