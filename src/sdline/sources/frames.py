"""Columns of pandas, Polars and PyArrow as `Column`s, without importing any of them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sdline.core.columns import Column, column
from sdline.core.errors import SdlineError
from sdline.sources.blocks import Block

_FRAME_LIBRARIES = ("pandas", "polars", "pyarrow")


def block_of(x: Any, y: Any, weights: Any = None, data: Any = None) -> Block:
    """As in seaborn, each argument is a run of values or the name of a column of `data`."""
    given = {"x": x, "y": y} if weights is None else {"x": x, "y": y, "weights": weights}
    names = dict(zip(given, given, strict=True))
    for role, values in given.items():
        if data is not None and (isinstance(values, str) or not hasattr(values, "__iter__")):
            names[role], given[role] = str(values), pick(data, values)
        elif isinstance(name := getattr(values, "name", None), str) and name:
            names[role] = name
    columns = [any_column(names[role], values) for role, values in given.items()]
    for other in columns[1:]:
        if len(other.values) != len(columns[0].values):
            raise SdlineError(
                f"{columns[0].name} and {other.name} differ in length: {len(columns[0].values):,} "
                f"and {len(other.values):,} values. Give one of each per row."
            )
    indexes = [values.index for values in given.values() if hasattr(values, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes[1:]):
        raise SdlineError(
            "The pandas Series have different indexes, so their pairing is unclear. Align them, "
            "or pass .to_numpy() to pair them by position."
        )
    return Block(*columns)  # type: ignore[arg-type]


def pick(data: Any, name: Any) -> Any:
    """The named column of a frame, a mapping or a structured array."""
    if isinstance(data, Mapping):
        names = list(data)
    elif isinstance(data, np.ndarray) and data.dtype.names:
        names = list(data.dtype.names)
    elif hasattr(data, "columns"):
        names = list(getattr(data, "column_names", None) or data.columns)
    else:
        raise SdlineError(
            f"data is of type {type(data).__name__}. Give a frame, a dict of columns or a path."
        )
    if name not in names:
        raise SdlineError.unknown("column", name, names)
    if names.count(name) > 1:
        raise SdlineError(f"Several columns are named {name!r}. Rename them.")
    return data[name]


def any_column(name: str, values: Any) -> Column:
    library = type(values).__module__.partition(".")[0]
    if library not in _FRAME_LIBRARIES:
        return column(name, values)
    if hasattr(values, "columns"):
        raise SdlineError(f"{name} is a whole frame. Give one column, or names with data=.")
    if library == "pandas" and isinstance(values.dtype, np.dtype):
        return column(name, values.to_numpy())
    return _from_series(name, values, library)


def _from_series(name: str, values: Any, library: str) -> Column:
    import narwhals as nw

    if library == "pyarrow" and not hasattr(values, "chunks"):
        import pyarrow as pa

        values = pa.chunked_array([values])
    elif library == "pandas" and not hasattr(values, "iloc"):
        import pandas as pd

        values = pd.Series(values)
    series = nw.from_native(values, series_only=True)
    dtype = series.dtype
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype.is_float():
        return column(name, series.to_numpy())
    if (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)) or dtype == nw.Boolean:
        if not series.null_count():
            return column(name, series.to_numpy())
        filled = series.fill_null(False if dtype == nw.Boolean else 0).to_numpy()
        return column(name, np.ma.masked_array(filled, series.is_null().to_numpy()))
    if dtype in (nw.Date, nw.Datetime, nw.Duration):
        return column(name, series.to_numpy())
    return column(name, series.to_list())
