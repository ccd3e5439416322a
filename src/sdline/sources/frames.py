"""Columns of pandas, Polars and PyArrow as `Column`s, without importing any of them."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sdline.core.columns import Column, column
from sdline.core.errors import SdlineError
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.sources.forking import polars_runs
from sdline.sums.two_pass import SHORT_ROWS

FRAME_LIBRARIES = ("pandas", "polars", "pyarrow")
_FROM_LIBRARY = {None: NO_PROVENANCE} | {name: Provenance(None, name) for name in FRAME_LIBRARIES}
_POLARS_DIGITS = 38
_PLAIN_POLARS = {"Float64", "Float32", "Int64", "Int32"}
_PLAIN_ARROW = {"DoubleArray": np.float64, "FloatArray": np.float32, "Int64Array": np.int64}


class _Kind(NamedTuple):
    library: str
    indexed: bool
    whole_frame: bool


@lru_cache
def _kind(of: type) -> _Kind:
    """Cached, since to ask a frame for what it lacks takes longer than a short fit's sums."""
    homes = (base.__module__.partition(".")[0] for base in of.__mro__)
    library = next((home for home in homes if home in FRAME_LIBRARIES), "numpy")
    return _Kind(library, hasattr(of, "iloc"), hasattr(of, "columns"))


def is_name(given: Any) -> bool:
    """Whether it could name a column: text, or a single value that is no Polars expression."""
    return isinstance(given, str) or not (
        hasattr(given, "__iter__") or library_of(given) == "polars"
    )


def named_values(role: str, values: Any, data: Any) -> tuple[str, Any]:
    """The name and the values, where `values` may be the name of a column of `data`."""
    if data is not None and (is_name(values) or _names_levels(values, data)):
        return str(values), pick(data, values)
    name = getattr(values, "name", None)
    return name if isinstance(name, str) and name else role, values


def _names_levels(given: Any, data: Any) -> bool:
    """Under a pandas MultiIndex of columns, as `pivot` and `agg` leave, a name is a tuple."""
    levels = getattr(getattr(data, "columns", None), "nlevels", 1) if type(given) is tuple else 1
    return levels > 1 and len(given) == levels


def refuse_frame(source: Any, remedy: str) -> None:
    """Where only a file will do: a frame would pass for a list of paths, one for each column."""
    if is_frame(source):
        raise SdlineError(f"This takes a file, not a {type(source).__name__}. {remedy}")


def is_frame(values: Any) -> bool:
    return _kind(values.__class__).whole_frame or isinstance(values, Mapping)


def library_of(values: Any) -> str:
    """One of `FRAME_LIBRARIES`, or else "numpy"."""
    return _kind(values.__class__).library


def provenance_of(columns: Iterable[Any]) -> Provenance:
    """The library of the first column that has one, and the index that pandas' columns share."""
    library = index = None
    for values in columns:
        kind = _kind(values.__class__)
        if library is None and kind.library != "numpy":
            library = kind.library
        if not kind.indexed:
            continue
        if index is None:
            index = values.index
        elif not index.equals(values.index):
            raise SdlineError(
                "The pandas Series have different indexes, so their pairing is unclear. Align "
                "them, or pass .to_numpy() to pair them by position."
            )
    return _FROM_LIBRARY[library] if index is None else Provenance(None, library, index)


def pick(data: Any, name: Any) -> Any:
    """The named column of a frame, a mapping or a structured array."""
    library, _, whole_frame = _kind(data.__class__)
    if library == "polars" and whole_frame and name in data.columns:  # whose names are unique
        return data.get_column(name)
    if library == "pyarrow" and whole_frame:
        names = data.schema.names
    elif not whole_frame and isinstance(data, Mapping):
        names = list(data)
    elif (columns := getattr(data, "columns", None)) is not None:
        names = columns.tolist() if hasattr(columns, "tolist") else list(columns)
    elif isinstance(data, np.ndarray) and data.dtype.names:
        names = list(data.dtype.names)
    else:
        raise SdlineError(
            f"data is of type {type(data).__name__}. Give a frame, a dict of columns or a path."
        )
    if name is None and None not in names:
        raise SdlineError('Name the columns to fit, as in fit("length", "mass", data=frame).')
    if name not in names:
        raise SdlineError.unknown("column", name, names)
    if names.count(name) > 1:
        raise SdlineError(f"Several columns are named {name!r}. Rename them.")
    return data[name]


def any_column(name: str, values: Any) -> Column:
    return _array_view(name, values) or _from_series(name, values)


def column_view(name: str, values: Any) -> Column:
    """`any_column`, but Arrow's chunks and nulls are not copied into one array."""
    return _array_view(name, values) or _chunked_view(name, values) or any_column(name, values)


def _array_view(name: str, values: Any) -> Column | None:
    """Whatever is no frame's column, or has a NumPy array inside it."""
    library, _, whole_frame = _kind(values.__class__)
    if library not in FRAME_LIBRARIES:
        return column(name, values)
    if whole_frame:
        raise SdlineError(f'{name} is a whole frame. Name its columns: ("x", "y", data=frame).')
    if not hasattr(values, "__len__"):
        raise SdlineError(f"{name} is of type {type(values).__name__}. Give a column of values.")
    if library == "pandas":
        if isinstance(values.dtype, np.dtype):
            return column(name, values.to_numpy())
        array = getattr(values, "array", values)
        if hasattr(array, "_mask"):  # Int64, Float64 and the like, whose public routes all copy
            return Column(name, array._data, array._mask)
    elif library == "polars" and (kind := type(values.dtype).__name__) in _PLAIN_POLARS:
        short = kind != "Int64" and len(values) <= SHORT_ROWS  # a copy, with NaN for null, is quick
        if short or (not values.has_nulls() and values.n_chunks() == 1):
            return Column(name, values.to_numpy())
    elif library == "pyarrow" and 0 < len(values) <= SHORT_ROWS:
        return _short_arrow(name, values)
    return None


def _short_arrow(name: str, values: Any) -> Column | None:
    """From the buffers of a single chunk, since `to_numpy` would load pandas."""
    if getattr(values, "num_chunks", 0) == 1:
        values = values.chunk(0)
    if not (dtype := _PLAIN_ARROW.get(type(values).__name__)):
        return None
    (bitmap, stored), start = values.buffers(), values.offset
    stop, missing = start + len(values), None
    if values.null_count:
        bits = ~np.frombuffer(bitmap, np.uint8, (stop + 7) // 8)[start // 8 :]
        missing = np.unpackbits(bits, bitorder="little")[start % 8 :][: len(values)].view(bool)
    return Column(name, np.frombuffer(stored, dtype, stop)[start:], missing)


def _chunked_view(name: str, values: Any) -> Column | None:
    library = library_of(values)
    if library == "pandas":
        array = getattr(values, "array", values)
        if not hasattr(array.dtype, "pyarrow_dtype"):
            return None
        values = array.__arrow_array__()
    elif library == "polars" and not (values.dtype.is_numeric() or values.dtype.is_temporal()):
        return None
    from sdline.sources.arrow import chunked_column

    return chunked_column(name, values)


def _from_series(name: str, values: Any) -> Column:
    library = library_of(values)
    if library == "polars" and not (values.dtype.is_temporal() or polars_runs()):
        return column(name, values.to_list())
    if library == "polars" and (found := _from_polars(name, values)):
        return found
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
    if isinstance(dtype, nw.Decimal) and library != "polars" and dtype.precision <= _POLARS_DIGITS:
        return any_column(name, series.to_polars())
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


def _from_polars(name: str, values: Any) -> Column | None:
    """The kinds that files hold, which should not wait for narwhals to load."""
    import polars as pl

    dtype = values.dtype
    if dtype.is_float() or dtype in (pl.Date, pl.Datetime, pl.Duration):
        return column(name, values.to_numpy())
    if not (dtype.is_decimal() or dtype == pl.Int64):
        return None
    steps = values.to_physical().cast(pl.Int64, strict=False)
    if steps.null_count() > values.null_count():
        return None
    missing = steps.is_null().to_numpy() if steps.has_nulls() else None
    scale = Fraction(1, 10**dtype.scale) if dtype.is_decimal() else 1
    return Column(name, steps.fill_null(0).to_numpy(), missing, scale=scale)
