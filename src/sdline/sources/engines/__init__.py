"""Fits that run inside Polars, DuckDB, Spark or a database, with only a row per group coming back.

Importing this package loads no engine and no narwhals.
"""

from typing import TYPE_CHECKING, Any

from sdline.sources.engines.database import hide_password, is_database_url, open_table

if TYPE_CHECKING:
    from sdline.core.summary import Summary

__all__ = ["fit_engine", "hide_password", "is_database_url", "is_engine", "open_table"]


def is_engine(data: Any) -> bool:
    library, kind = type(data).__module__.partition(".")[0], type(data).__name__
    return library in ("duckdb", "_duckdb", "ibis", "pyspark") or kind == "LazyFrame"


def fit_engine(data: Any, x: Any, y: Any, weights: Any, ddof: int, **known: Any) -> "Summary":
    """`known` holds further fields of the summary; those that are None come from the columns."""
    from sdline.sources.engines.results import summary_of

    return summary_of(data, x, y, weights, ddof, known)
