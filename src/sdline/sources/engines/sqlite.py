"""SQLite's columns hold any type, whatever they declare, so the file reader judges their cells."""

import io
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from itertools import chain
from typing import Any

import polars as pl

from sdline.core.columns import WHOLE_FLOATS
from sdline.core.errors import SdlineError
from sdline.sources.engines.database import SqliteTable, check_columns, first_line, quoted
from sdline.sources.files import InMemory
from sdline.sources.files.names import Header
from sdline.sources.files.where import Condition
from sdline.sources.forking import require_polars


def as_file(data: Any, roles: dict[str, Any], conditions: Sequence[str]) -> InMemory:
    """The columns that are used, of a `SqliteTable` or an Ibis table, as Parquet in memory."""
    require_polars()
    check_columns(roles, data.columns)
    header = Header(data.columns, ["text"] * len(data.columns))
    tested = [data.columns[Condition.parse(text, header).at] for text in conditions]
    names, stream = list(dict.fromkeys([*roles.values(), *tested])), io.BytesIO()
    cells = _cells(data, names)
    columns = [_column(name, cells[at :: len(names)]) for at, name in enumerate(names)]
    pl.DataFrame(columns).write_parquet(stream, compression="uncompressed")
    del cells, columns
    return InMemory(data.name if isinstance(data, SqliteTable) else "table", stream.getvalue())


def _cells(data: Any, names: Sequence[str]) -> list[Any]:
    """Row after row, from the driver: Ibis would cast each cell to its column's declared type."""
    try:
        if isinstance(data, SqliteTable):
            with closing(data.connect(data.path)) as connection:
                query = f"SELECT {', '.join(map(quoted, names))} FROM {quoted(data.name)}"
                return list(chain.from_iterable(connection.execute(query)))
        with closing(data.get_backend().raw_sql(data.select(names).compile())) as cursor:
            return list(chain.from_iterable(cursor))
    except sqlite3.Error as error:
        raise SdlineError(f"SQLite could not read the table: {first_line(error)}") from error


def _column(name: str, cells: list[Any]) -> pl.Series:
    """As numbers where that loses nothing, and otherwise as text."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {int}:
        return pl.Series(name, cells, pl.Int64)
    integers = (cell for cell in cells if type(cell) is int) if int in kinds else ()
    if kinds <= {int, float} and all(abs(cell) <= WHOLE_FLOATS for cell in integers):
        return pl.Series(name, cells, pl.Float64)
    return pl.Series(name, cells if kinds == {str} else list(map(_text, cells)), pl.String)


def _text(cell: Any) -> str | None:
    if isinstance(cell, bytes):
        return f"x'{cell.hex()}'"
    return None if cell is None else str(cell)
