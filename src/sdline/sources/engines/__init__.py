"""Fits that run inside Polars, DuckDB, Spark or a database, with only a row per group coming back.

Importing this package loads no engine and no narwhals.
"""

from typing import Any

from sdline.sources.engines.database import SqliteTable, ibis_backend, is_database_url, open_table
from sdline.sources.engines.passwords import hide_password

__all__ = [
    "hide_password",
    "is_database_url",
    "is_engine",
    "is_sqlite",
    "open_table",
]
_KINDS = ("LazyFrame", SqliteTable.__name__)


def is_engine(data: Any) -> bool:
    library, kind = type(data).__module__.partition(".")[0], type(data).__name__
    return library in ("duckdb", "_duckdb", "ibis", "pyspark") or kind in _KINDS


def is_sqlite(data: Any) -> bool:
    return isinstance(data, SqliteTable) or ibis_backend(data) == "sqlite"
