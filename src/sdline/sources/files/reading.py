"""Clean CSV and Parquet files."""

import csv
import io
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.sources.files.options import NO_OPTIONS, ROW, InMemory, ReadOptions, Source


@dataclass
class FileTable:
    frame: pl.DataFrame
    numbers: tuple[str, ...]
    labels: tuple[str, ...]
    findings: tuple[Finding, ...] = ()
    units: dict[str, str] = field(default_factory=dict)
    estimated_rows: int = 0

    def batches(self) -> Iterator[pl.DataFrame]:
        yield self.frame

    def collect(self) -> pl.DataFrame:
        return self.frame


def input_paths(source: Source) -> list[Path]:
    items = source if isinstance(source, list | tuple) else [source]
    return [Path(item) for item in items if not isinstance(item, InMemory)]  # type: ignore[arg-type]


def _bytes(source: Source) -> bytes:
    if isinstance(source, list | tuple):
        return _bytes(source[0])
    if isinstance(source, InMemory):
        return source.data
    try:
        return sys.stdin.buffer.read() if source == "-" else Path(str(source)).read_bytes()
    except OSError as error:
        raise SdlineError(f"Cannot read {source}: {error.strerror}.") from None


def _frame(source: Source, *, text: bool = False) -> pl.DataFrame:
    data = _bytes(source)
    if data.startswith(b"PAR1"):
        return pl.read_parquet(data).with_row_index(ROW, 1)
    frame = pl.read_csv(
        data, comment_prefix="#", null_values="NA", infer_schema=not text, infer_schema_length=None
    )
    return frame.with_row_index(ROW, 2)


def read_table(
    source: Source,
    numbers: Sequence[str | None],
    labels: Sequence[str] = (),
    options: ReadOptions = NO_OPTIONS,
) -> FileTable:
    frame = _frame(source)
    known = frame.drop(ROW).schema
    free = [n for n, t in known.items() if t.is_numeric() and n not in (*numbers, *labels)]
    if None in numbers and len(free) != list(numbers).count(None):
        raise SdlineError(f"Name the columns. Choose from {', '.join(known)}.")
    chosen = tuple(name or free.pop(0) for name in numbers)
    for name in (*chosen, *labels):
        if name not in known:
            raise SdlineError.unknown("column", name, known)
    frame = frame.select(*dict.fromkeys((*chosen, *labels, ROW)))
    frame = frame.cast({name: pl.String for name in labels if name not in chosen})
    return FileTable(frame, chosen, tuple(labels), estimated_rows=len(frame))


def read_text_table(source: Source, options: ReadOptions = NO_OPTIONS) -> FileTable:
    frame = _frame(source, text=True)
    return FileTable(frame, (), tuple(frame.drop(ROW).columns), estimated_rows=len(frame))


def list_columns(source: Source, options: ReadOptions = NO_OPTIONS) -> dict[str, str]:
    schema = _frame(source).drop(ROW).schema
    return {name: "number" if kind.is_numeric() else "text" for name, kind in schema.items()}


def read_cells(source: Source, options: ReadOptions = NO_OPTIONS) -> list[list[str]]:
    text = _bytes(source).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text), delimiter="\t" if "\t" in text else ","))
