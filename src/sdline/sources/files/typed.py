"""Formats that name their own columns: Parquet, JSON, and the files of SPSS, Stata and SAS."""

import functools
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from sdline.core.errors import SdlineError
from sdline.sources.files.grid import FAULT, Chunk, Grid, Types, numbered, row_numbers, tidy_text
from sdline.sources.files.header_search import column_kinds
from sdline.sources.files.layout import Layout
from sdline.sources.files.names import Header
from sdline.sources.files.opening import RawFile
from sdline.sources.files.options import ROW
from sdline.sources.files.spelling import Kind
from sdline.sources.files.text import Place, TextFile, count_byte, lines_of

_SAMPLE_ROWS = 300
_CHUNK_ROWS = 2**19
_TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)


def _layout(head: pl.DataFrame) -> Layout:
    kinds: list[Kind] = []
    texts = []
    for column in head:
        is_text = column.dtype in _TEXT_TYPES
        cells = column.cast(pl.String).fill_null("").str.strip_chars().to_list() if is_text else []
        texts.append(cells or [""] * len(head))
        if is_text:
            kinds += column_kinds([[cell] for cell in cells], 1)
        else:
            dtype = column.dtype
            kinds.append(
                "number" if dtype.is_numeric() else "date" if dtype.is_temporal() else "text"
            )
    return Layout(Header(head.columns, kinds), sample=[list(r) for r in zip(*texts, strict=True)])


def _chunk(frame: pl.DataFrame, place: Place) -> Chunk:
    def cells() -> pl.DataFrame:
        return frame.with_columns(pl.lit(None, pl.String).alias(FAULT))

    def plain(types: Types) -> pl.DataFrame:
        return frame

    return Chunk(cells, plain) if place == "middle" else Chunk(cells, last=place == "last")


class FrameGrid(Grid):
    has_margins = False
    delimiter = ","  # programs write these files, with decimal points

    def __init__(self, raw: RawFile, frame: pl.LazyFrame) -> None:
        self.name, self._raw, self._frame = raw.name, raw, frame
        with self._reading():
            self._names = frame.collect_schema().names()
            self.estimated_rows = frame.select(pl.len()).collect().item()
        self.layout = self._first_layout()

    def _first_layout(self) -> Layout:
        with self._reading():
            schema = self._frame.collect_schema()
            texts = [name for name in schema if schema[name] in _TEXT_TYPES]
            head = self._frame.select(pl.selectors.by_name(texts)).head(_SAMPLE_ROWS).collect()
        blank = pl.DataFrame(schema=schema).clear(len(head))
        return _layout(blank.with_columns(head))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            raise self._raw.damaged() from None

    def _chunk(self, frame: pl.DataFrame, row: int, place: Place) -> Chunk:
        # An alias or a cast in the lazy plan would let Polars read far ahead, and fill the memory.
        frame = frame.rename({name: str(self._names.index(name)) for name in frame.columns})
        if any(dtype in (pl.Categorical, pl.Enum) for dtype in frame.dtypes):
            frame = frame.cast({pl.Categorical: pl.String, pl.Enum: pl.String})
        return _chunk(numbered(frame, row), place)

    def chunks(self, needed: Sequence[int]) -> Iterator[Chunk]:
        """The last rows come with the first text column, in which a total would be labelled."""
        kinds = self.layout.header.kinds
        labelled = {*needed, *([kinds.index("text")] if "text" in kinds else [])}
        tail = self.estimated_rows - _SAMPLE_ROWS if self.estimated_rows > _CHUNK_ROWS else 0
        row = 1
        with self._reading():
            if tail:
                body = self._frame.select(pl.nth(*set(needed))).head(tail)
                for frame in body.collect_batches(chunk_size=_CHUNK_ROWS):
                    yield self._chunk(frame, row, "middle")
                    row += len(frame)
            last = self._frame.select(pl.nth(*labelled)).slice(tail).collect()
            yield self._chunk(last, row, "last")


class JsonLinesGrid(Grid):
    """Every value is read as text, so that a late string or decimal cannot break a guessed type."""

    has_margins = False
    delimiter = ","

    def __init__(self, file: TextFile) -> None:
        self.name, self._file = file.raw.name, file
        lines = file.head[: 10 * _SAMPLE_ROWS]
        self._keys = list({key: None for record in self._records(lines, 1) for key in record})
        head = self._parse("".join(lines[:_SAMPLE_ROWS]).encode(), 1, range(len(self._keys)))
        self.layout = _layout(head.drop(ROW).rename(lambda at: self._keys[int(at)]))
        self.estimated_rows = round(file.raw.estimated_size() * len(lines) / len("".join(lines)))

    def _records(self, lines: list[str], first_row: int) -> Iterator[dict[str, Any]]:
        for row, line in enumerate(lines, first_row):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise SdlineError(
                    f"Line {row} of {self.name} is cut short or is not a JSON object: "
                    f"{line.strip()!r:.60}. Give one object to a line."
                )
            yield record

    def _parse(self, block: bytes, row: int, columns: Sequence[int]) -> pl.DataFrame:
        names = {self._keys[at]: str(at) for at in columns}
        read = functools.partial(pl.read_ndjson, schema=dict.fromkeys(names, pl.String))
        try:
            frame = read(block)
        except pl.exceptions.PolarsError:  # such as Python's bare NaN, which is not JSON
            records = self._records(lines_of(self._file.decode(block)), row)
            cells = [[_json_text(record.get(key)) for key in names] for record in records]
            frame = pl.DataFrame(cells, dict.fromkeys(names, pl.String), orient="row")
        if len(frame) == count_byte(block, "\n") + (not block.endswith(b"\n")):
            return numbered(frame.rename(names), row)
        rows = [at for at, line in enumerate(block.split(b"\n"), row) if line.strip()]
        if len(rows) != len(frame):
            raise self._file.raw.damaged()
        return frame.rename(names).with_columns(row_numbers(rows))

    def chunks(self, needed: Sequence[int]) -> Iterator[Chunk]:
        row = 1
        for block, place in self._file.blocks(0):
            frame = self._parse(block, row, needed if place == "middle" else range(len(self._keys)))
            yield _chunk(frame, place)
            row += count_byte(block, "\n")


def _json_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)


def json_array_grid(file: TextFile) -> Grid:
    try:
        records = json.loads("".join(file.lines()))
        keys = list({key: None for record in records for key in record.keys()})  # noqa: SIM118
    except (ValueError, RecursionError, AttributeError):
        raise SdlineError(
            f"{file.raw.name} is cut short or is not a list of JSON objects."
        ) from None
    columns = [pl.Series(k, [_json_text(r.get(k)) for r in records], pl.String) for k in keys]
    return FrameGrid(file.raw, pl.DataFrame(columns).lazy())


def parquet_grid(raw: RawFile) -> Grid:
    return FrameGrid(raw, pl.scan_parquet(raw.whole(), glob=False, hive_partitioning=False))


def statistics_grid(raw: RawFile, reader: str, encoding: str | None) -> Grid:
    """pyreadstat makes the missing values that a file declares null."""
    try:
        import pyreadstat
    except ImportError:
        raise SdlineError.missing_extra("formats", f"Reading {raw.name}") from None
    raw.check_unpacked(raw.estimated_size())
    try:
        with raw.whole_stream() as stream:
            data = io.BytesIO(stream.read())
        frame, _ = getattr(pyreadstat, reader)(data, output_format="polars", encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        raise raw.damaged() from None
    return FrameGrid(raw, tidy_text(frame).lazy())
