"""Columns of keys, of any type and from any library, as codes that keep their order.

Keys stay in their own kind of column throughout, so that a table gets them back unchanged.
Missing keys (null, None, NaN, NaT) form one group, which comes last.
"""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import Indices, is_missing
from sdline.core.errors import SdlineError
from sdline.core.threads import in_threads
from sdline.sources.forking import polars_runs
from sdline.sources.frames import library_of
from sdline.sums.grouped.moments import Codes

Keys: TypeAlias = dict[Any, Any]
"""Each key's name and its column: a NumPy array, or a column of pandas, Polars or PyArrow."""

_PIECE_ROWS = 2**19
_FEW_SLOTS = 2**12
_MOST_SLOTS = 2**62


def key_column(name: Any, values: Any, role: str = "by") -> Any:
    library = library_of(values) if hasattr(values, "__len__") else "numpy"
    if hasattr(values, "columns"):
        raise SdlineError(
            f"{role} is a whole frame. Give its columns, or names with data=.", about=role
        )
    if library == "pandas":
        import pandas as pd

        flat = values.to_flat_index() if isinstance(values, pd.MultiIndex) else values
        return pd.Series(flat, copy=False)
    if library == "pyarrow":
        import pyarrow as pa

        return values if hasattr(values, "chunks") else pa.chunked_array([values])
    if library == "polars":
        return values
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise SdlineError(
            f"{role} is {values!r:.60}, not a key for each row. To name a column, pass data= too.",
            about=role,
        )
    array = np.asanyarray(values) if hasattr(values, "__array__") else _array(list(values))
    if array.ndim != 1:
        raise SdlineError(f"{name} has shape {array.shape}. Give one key per row.", about=role)
    return array


def _array(items: list[Any]) -> NDArray[Any]:
    kinds = set(map(type, items))
    if len(kinds) == 1 and kinds <= {int, float, bool}:
        with suppress(OverflowError):
            return np.array(items, dtype=kinds.pop())
    return np.fromiter(items, dtype=object, count=len(items))


def take_keys(keys: Keys, rows: Indices) -> Keys:
    return {name: _take(column, rows) for name, column in keys.items()}


def _take(column: Any, rows: Indices) -> Any:
    library = library_of(column)
    if library == "pandas":
        import pandas as pd

        return pd.Series(column.array.take(rows), dtype=column.dtype, copy=False)
    if library == "pyarrow":
        import pyarrow as pa

        if pa.types.is_string_view(column.type):  # PyArrow cannot take from views
            return column.cast(pa.large_string()).take(rows).cast(column.type)
        return column.take(rows)
    return column[rows]


def listed(column: Any) -> list[Any]:
    """As Python's own values, with None for what is missing."""
    library = library_of(column)
    if library == "pandas":
        return [None if gap else key for key, gap in zip(column, column.isna(), strict=True)]
    if library == "numpy" and column.dtype.kind in "Mm" and column.dtype.str.endswith("[ns]"):
        items = list(column)  # tolist would give bare counts of nanoseconds
    elif library == "pyarrow":
        items = column.to_pylist()
    else:
        items = column.to_list() if library == "polars" else column.tolist()
    return [None if is_missing(item) else item for item in items]


def encode(keys: Keys, compiled: bool = False) -> Codes:
    """One code for each row's combination of keys. `compiled` allows the use of Numba."""
    codes, *others = (_column_codes(name, column, compiled) for name, column in keys.items())
    for other in others:
        if codes.size * other.size > _MOST_SLOTS:
            codes = _number_codes(codes.values, compiled)
        combined = codes.slots() * other.size
        combined += other.slots()
        codes = Codes(combined, codes.size * other.size)
    if others and not _dense(codes.size, len(codes.values)):
        return _number_codes(codes.values, compiled)
    return codes


def _dense(slots: int, rows: int) -> bool:
    """Whether a slot for every whole number in the keys' range costs less than finding the keys."""
    return slots <= max(rows // 4, _FEW_SLOTS)


def _may_be_dense(values: NDArray[Any]) -> bool:
    return _dense(int(values[:100].max()) - int(values[:100].min()), len(values))


def _column_codes(name: Any, column: Any, compiled: bool) -> Codes:
    if not len(column):
        return Codes(np.zeros(0, np.int64), 0)
    try:
        return _ENCODERS[library_of(column)](column, compiled)
    except TypeError:
        raise SdlineError(
            f"{name} holds values that cannot be told apart as keys. Give text, numbers or dates.",
            about="by",
        ) from None


def _number_codes(values: NDArray[Any], compiled: bool) -> Codes:
    """For whole numbers, and for floats other than NaN."""
    if values.dtype.kind != "f" and _may_be_dense(values):
        pieces = [values[at : at + _PIECE_ROWS] for at in range(0, len(values), _PIECE_ROWS)]
        lows, highs = zip(
            *in_threads(lambda piece: (piece.min(), piece.max()), pieces), strict=True
        )
        low, high = int(min(lows)), int(max(highs))
        if _dense(high - low + 1, len(values)) and high < _MOST_SLOTS:
            signed = values.view(np.int64) if values.dtype == np.uint64 else values
            return Codes(signed, high - low + 1, low)
    if compiled:
        from sdline.sums.grouped.hashing import number_codes

        return number_codes(values)
    distinct, slots = np.unique(values, return_inverse=True)
    return Codes(slots, len(distinct))


def _with_missing(values: NDArray[Any], missing: NDArray[np.bool_], compiled: bool) -> Codes:
    if not missing.any():
        return _number_codes(values, compiled)
    stand_in = 0 if missing.all() else values[missing.argmin()]
    codes = _number_codes(np.where(missing, stand_in, values), compiled)
    return Codes(np.where(missing, codes.size, codes.slots()), codes.size + 1)


def _numpy_codes(column: NDArray[Any], compiled: bool) -> Codes:
    kind, values = column.dtype.kind, np.ma.getdata(column)
    if kind not in "iubfMm" or values.itemsize > 8:
        return _object_codes(column.tolist())
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    missing = np.ma.getmask(column)
    if kind in "fMm":
        missing = missing | np.isnan(values)
    values = values.view({"b": np.uint8, "M": np.int64, "m": np.int64}.get(kind, values.dtype))
    return _with_missing(values, np.asarray(missing), compiled)


def _object_codes(items: list[Any]) -> Codes:
    try:
        distinct = dict.fromkeys(items)
    except TypeError:
        items = [hashable(item) for item in items]
        distinct = dict.fromkeys(items)
    present = [key for key in distinct if not is_missing(key)]
    try:
        present.sort()
    except TypeError:
        present.sort(key=lambda key: (type(key).__name__, str(key)))
    slot_of = dict.fromkeys(distinct, len(present)) | {key: at for at, key in enumerate(present)}
    slots = np.fromiter(map(slot_of.__getitem__, items), np.int64, len(items))
    return Codes(slots, len(present) + 1)


def hashable(item: Any) -> Any:
    if isinstance(item, dict):
        item = list(item.items())
    return tuple(map(hashable, item)) if isinstance(item, list | tuple | np.ndarray) else item


def _pandas_codes(column: Any, compiled: bool) -> Codes:
    import pandas as pd

    if isinstance(column.dtype, np.dtype):
        return _numpy_codes(column.to_numpy(), compiled)
    if isinstance(column.array, pd.arrays.ArrowExtensionArray):
        return _arrow_codes(column.array.__arrow_array__(), compiled)
    if isinstance(column.dtype, pd.CategoricalDtype):
        slots = column.array.codes
    else:
        slots, _ = pd.factorize(column, sort=True)
    return _with_missing(slots, slots < 0, compiled)


def _polars_codes(column: Any, compiled: bool) -> Codes:
    import polars as pl

    if not polars_runs():
        ordered = column if isinstance(column.dtype, pl.Categorical) else column.to_physical()
        return _object_codes(ordered.to_list())
    if isinstance(column.dtype, pl.Categorical):  # its codes are in no order
        labels = column.unique().drop_nulls().sort()
        known = labels.to_physical().to_numpy()
        slot_of = np.full(int(known.max(initial=0)) + 2, len(labels), np.int32)
        slot_of[known] = np.arange(len(labels))
        physical = column.to_physical().cast(pl.UInt32).fill_null(len(slot_of) - 1)
        return Codes(slot_of[physical.to_numpy()], len(labels) + 1)
    physical = column.to_physical()
    dtype = physical.dtype
    if dtype == pl.String and compiled:
        from sdline.sums.grouped.hashing import text_codes

        if codes := text_codes(column):
            return codes
    if dtype == pl.String:
        return _polars_codes(column.cast(pl.Categorical(pl.Categories.random())), compiled)
    if dtype == pl.Boolean:
        physical = physical.cast(pl.UInt8)
    elif dtype in (pl.Binary, pl.Int128, pl.UInt128):
        physical = physical.rank("dense")
    elif not dtype.is_numeric():
        return _object_codes(column.to_list())
    if not physical.null_count():
        return _numpy_codes(physical.to_numpy(), compiled)
    masked = np.ma.masked_array(physical.fill_null(0).to_numpy(), physical.is_null().to_numpy())
    return _numpy_codes(masked, compiled)


def _arrow_codes(column: Any, compiled: bool) -> Codes:
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        whole = column.unify_dictionaries().combine_chunks()
        labels = pa.concat_arrays([whole.dictionary, pa.nulls(1, whole.dictionary.type)])
        of_labels = _arrow_codes(pa.chunked_array([labels]), False)
        places = whole.indices.cast(pa.int32()).fill_null(len(labels) - 1).to_numpy()
        return Codes(of_labels.slots()[places], of_labels.size)
    if pa.types.is_integer(column.type) and not column.null_count:
        return _number_codes(column.to_numpy(), compiled)
    unusual = pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType)
    if unusual or not (find_spec("polars") and polars_runs()):
        return _object_codes(column.to_pylist())
    import polars as pl

    return _polars_codes(pl.Series(column), compiled)


_ENCODERS = {
    "numpy": _numpy_codes,
    "pandas": _pandas_codes,
    "polars": _polars_codes,
    "pyarrow": _arrow_codes,
}
