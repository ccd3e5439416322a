"""CSV and its kin. Polars parses each block that is regular, and Python's `csv` any other."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from sdline.core.errors import SdlineError
from sdline.sources.files.deferred import pl
from sdline.sources.files.grid import FAULT, Chunk, CommaFloat, Grid, Types, numbered, tidy_text
from sdline.sources.files.layout import Layout, find_layout
from sdline.sources.files.options import ReadOptions
from sdline.sources.files.splitting import SPACES, WIDE_SPACES, Record, is_spaced, split_lines
from sdline.sources.files.text import HEAD_BYTES, TextFile, count_byte, lines_of

_DELIMITERS = ("\t", ";", "|", ",")
_SPELLED = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
_FIRST_LINES = 300
_LINES_ABOVE = 20
_COMMON_NULLS = ["NA", "N/A", "NULL", "null", "#N/A"]


def _candidates(lines: Sequence[str], stated: str | None) -> list[str]:
    if stated is None:
        text = "".join(lines)
        found = [delimiter for delimiter in _DELIMITERS if delimiter in text]
        spaced = (" " in text or "\t" in text) and not _spaces_are_inside_cells(lines, found)
        return [*found, SPACES, WIDE_SPACES] if spaced else found or [","]
    delimiter = _SPELLED.get(stated.lower(), stated)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n':
        raise SdlineError(
            f"The delimiter is {stated!r}. Give one character such as ';', or tab or space.",
            about="delimiter",
        )
    return [SPACES, WIDE_SPACES] if delimiter == SPACES else [delimiter]


def _spaces_are_inside_cells(lines: Sequence[str], delimiters: Sequence[str]) -> bool:
    """As in `24 (5.2)`, where the first line has none and is delimited just as every other is."""
    first, *rest = [line.strip() for line in lines if line.strip()] or [""]
    return " " not in first and any(
        each in first
        and all(len(cell.split()) == 1 for cell in first.split(each))
        and all(line.count(each) == first.count(each) for line in rest)
        for each in delimiters
    )


def _single_spaced(block: bytes) -> bytes:
    """With one space between cells, and none at either end of a line."""
    codes = np.frombuffer(block.replace(b"\t", b" ").replace(b"\r\n", b"\n"), np.uint8)
    space, line_end = codes == ord(" "), codes == ord("\n")
    codes = codes[~(space & np.append(True, (space | line_end)[:-1]))]
    return bytes(codes).replace(b" \n", b"\n")


def text_cells(lines: Sequence[str], options: ReadOptions) -> list[list[str]]:
    """Split by the first delimiter that gives most rows the same few cells."""
    head = [line for line in lines[:_FIRST_LINES] if line.strip()]

    def regularity(delimiter: str) -> tuple[int, float]:
        widths = [len(record.cells) for record in split_lines(head, delimiter)]
        split = Counter(width for width in widths if width > 1)
        if 2 * split.total() <= len(widths):
            return 0, 0
        rank = {"\t": 4, WIDE_SPACES: 2, SPACES: 1}.get(delimiter, 3)
        return rank, max(split.values())

    rows: list[list[str]] = []
    for record in split_lines(lines, max(_candidates(head, options.delimiter), key=regularity)):
        rows += [[] for _ in range(record.row - 1 - len(rows))]
        rows.append(record.cells if any(record.cells) else [])
    return rows


class DelimitedGrid(Grid):
    delimiter: str

    def __init__(self, file: TextFile, wanted: Sequence[str], options: ReadOptions) -> None:
        self.name, self._file = file.raw.name, file
        head, skipped = file.head, 0
        if (options.header_row or 0) > _FIRST_LINES:  # a later table may lie beyond the head
            skipped = (options.header_row or 0) - _LINES_ABOVE
            blocks = (lines_of(block) for block, _ in file.blocks(skipped))
            head = list(islice(chain.from_iterable(blocks), 2 * _FIRST_LINES))
        for lines in (head[: _FIRST_LINES + (options.header_row or 0)], head):
            layouts: dict[str, Layout] = {
                each: find_layout(
                    split_lines(lines, each, skipped + 1), wanted, options.header_row, each
                )
                for each in _candidates(lines, options.delimiter)
            }
            self.delimiter, self.layout = max(layouts.items(), key=lambda item: item[1].score)
            header = self.layout.header
            found = "number" in header.kinds and all(name in header for name in wanted)
            if len(lines) == len(head) or (found and len(self.layout.sample) > 100):
                break  # otherwise a long preamble may hide the table
        header.are_duplicates = self.are_duplicates
        # Where words are aligned, a cell's place on its line may decide its column.
        aligned_words = "text" in header.kinds and any("  " in line for line in lines[-50:])
        self._suits_polars = not is_spaced(self.delimiter) or (
            self.delimiter == SPACES and not aligned_words and "date" not in header.kinds
        )
        self._ends: dict[str, Callable[[], pl.DataFrame]] = {}  # they are slow to split again
        line_length = sum(map(len, file.head)) / len(file.head)
        self.estimated_rows = round(file.raw.estimated_size() / line_length)

    def chunks(self, needed: Sequence[int]) -> Iterator[Chunk]:
        row = self.layout.first_row
        for block, place in self._file.blocks(row - 1):
            lines = count_byte(block, "\n")
            cells: Callable[[], pl.DataFrame] = functools.partial(self._cells, block, row, lines)
            if place == "middle" and self._suits_polars:
                yield Chunk(cells, functools.partial(self._parse, block, row, lines))
            else:
                if len(block) <= 2 * HEAD_BYTES and place != "middle":
                    cells = self._ends.setdefault(place, functools.cache(cells))
                yield Chunk(cells, last=place == "last")
            row += lines

    def records(self) -> Iterator[Record]:
        """The rows under the header, all at once."""
        row = self.layout.first_row
        return split_lines(self._file.lines()[row - 1 :], self.delimiter, row)

    def _cells(self, block: bytes, row: int, lines: int) -> pl.DataFrame:
        every = dict.fromkeys(range(len(self.layout.header.names)), pl.String)
        worthwhile = lines > _FIRST_LINES and self._suits_polars
        if worthwhile and (frame := self._parse(block, row, lines, every)) is not None:
            return tidy_text(frame).with_columns(pl.lit(None, pl.String).alias(FAULT))
        return self.frame_of(split_lines(lines_of(block), self.delimiter, row))

    def _parse(self, block: bytes, row: int, lines: int, types: Types) -> pl.DataFrame | None:
        """None unless each line is one row with a cell for each column."""
        quoted = b'"' in block
        if self.delimiter == SPACES:
            if quoted:
                return None
            block = _single_spaced(block)
        width = len(self.layout.header.names)
        if len(types) < width and b"#" in block and (b"\n#" in block or block.startswith(b"#")):
            return None  # a comment may look like data in the columns that are asked for
        if quoted and b" " in block and f'{self.delimiter} "'.encode() in block:
            return None  # Polars would keep these quotes
        # Told of decimal commas, Polars takes either mark, and in every column.
        wanted = set(types.values())
        commas = CommaFloat in wanted and pl.Float64 not in wanted and b"." not in block
        usable = pl.Float64 if commas else pl.String
        kinds: dict[int, Any] = {at: usable if k is CommaFloat else k for at, k in types.items()}
        nulls = {str(at): self._null for at, kind in kinds.items() if kind != pl.String}
        try:
            frame = pl.read_csv(
                block,
                has_header=False,
                separator=self.delimiter,
                schema={str(at): kinds.get(at, pl.String) for at in range(width)},
                columns=sorted(types),
                null_values=nulls or None,
                decimal_comma=commas,
            )
        except pl.exceptions.PolarsError:
            return None
        if len(frame) != lines:
            return None
        # Polars pads a short row, and sees a long one only if it parses every column. If one of
        # the two kinds is ruled out, the number of delimiters rules out the other.
        none_short = width - 1 in types and not frame[str(width - 1)].has_nulls()
        if not quoted and (none_short or len(types) == width):
            regular = count_byte(block, self.delimiter) == lines * (width - 1)
        else:
            regular = self._is_regular(block, width)
        return numbered(frame, row) if regular else None

    @functools.cached_property
    def _null(self) -> str:
        """The spelling of missing that Polars is told of. Any other takes the slower way."""
        counts = Counter(cell for cells in self.layout.sample for cell in cells)
        return max(_COMMON_NULLS, key=counts.__getitem__)

    def _is_regular(self, block: bytes, width: int) -> bool:
        """Whether every line has `width` cells."""
        marks = block.translate(None, self._other_bytes)
        if b'"' in marks:
            codes = np.frombuffer(marks, np.uint8)
            quotes = codes == ord('"')
            marks = codes[~(np.logical_xor.accumulate(quotes) | quotes)].tobytes()
        line = self.delimiter.encode() * (width - 1) + b"\n"
        return marks == line * (len(marks) // width)

    @functools.cached_property
    def _other_bytes(self) -> bytes:
        return bytes(code for code in range(256) if chr(code) not in f'{self.delimiter}"\n')
