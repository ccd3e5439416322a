"""The groups' table: its columns, each computed for all groups at once, and its kinds of frame."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core import distributions
from sdline.core.columns import Indices
from sdline.core.errors import SdlineError, require
from sdline.core.moments import Estimates
from sdline.core.threads import in_threads
from sdline.groups.equal_slopes import EqualSlopes, SharedSdLine
from sdline.groups.estimates import estimates_at
from sdline.line import derived
from sdline.line.robust.errors import Errors
from sdline.line.robust.result import KEYS, Robust
from sdline.sources.frames import FRAME_LIBRARIES, library_of
from sdline.sources.keys import Keys, listed

SUMMARIES = ("n", "mean_x", "mean_y", "sd_x", "sd_y", "r", "ddof", "dropped")
LINES = tuple(derived.lines(Estimates(*np.ones(len(Estimates._fields)))))
ROBUST = {f"robust_{name}": name for name in KEYS}
COLUMNS = (*SUMMARIES, *LINES, *derived.INFERENCE, "level", *ROBUST, "reason")
ENDS = {name: (f"{name}_low", f"{name}_high") for name in COLUMNS if name.endswith("_ci")}
OVERALL = tuple(
    f"{line}_{part}" for line in ("pooled", "within", "between") for part in ("slope", "intercept")
)
CHECKED = (
    *("pairs_checked", "sampled", "outlier_rows", "slope_without_outlier"),
    *("influential_rows", "slope_without_influential", "outlier_files", "influential_files"),
)
_FEW_GROUPS = 2**15
FLAT = tuple(end for name in COLUMNS for end in ENDS.get(name, [name]))
_RESERVED = {*EqualSlopes._fields, *COLUMNS, *FLAT, *OVERALL, "robust", "read_from", "findings"}
_RESERVED |= {"weighting", "mean_precision", "sigma", *CHECKED, *SharedSdLine._fields}


class Columns(Mapping[str, Any]):
    """Arrays under the vocabulary's names, computed on first use. An interval is (lows, highs)."""

    def __init__(
        self,
        estimates: Estimates,
        dropped: Indices,
        level: float,
        name_x: str,
        refusals: dict[int, str],
        errors: Callable[[Indices | None], Errors | None],
    ) -> None:
        """`errors` gives those of some groups, or of all for None."""
        self._errors = errors
        self._estimates, self._dropped, self._level = estimates, dropped, level
        self._name_x, self._refusals = name_x, refusals

    def __iter__(self) -> Iterator[str]:
        return iter(COLUMNS)

    def __len__(self) -> int:
        return len(COLUMNS)

    def __getitem__(self, name: str) -> Any:
        b = self._estimates
        match name:
            case "n":
                return b.n.astype(np.int64)
            case "dropped":
                return self._dropped
            case "ddof" | "level":
                return np.full(len(b.n), b.ddof if name == "ddof" else self._level)
            case "p":
                return self._p
            case "reason":
                return self._reasons
        if name in ROBUST:
            robust = self.robust or Robust(b, Errors.unknown(len(b.n)), self._level)
            return getattr(robust, ROBUST[name])
        if name in SUMMARIES or name in ("slope", "intercept"):
            return getattr(b, name)
        return self._lines[name] if name in LINES else self._inference[name]

    @cached_property
    def robust(self) -> Robust | None:
        errors = self._errors(None)
        return errors and Robust(self._estimates, errors, self._level)

    @cached_property
    def _lines(self) -> dict[str, Any]:
        return derived.lines(self._estimates)

    @cached_property
    def _inference(self) -> dict[str, Any]:
        return derived.inference(self._estimates, self._lines, self._level, with_p=False)

    @cached_property
    def _p(self) -> Any:
        """Apart from the rest, since it is slow and the printed table does not need it."""
        return distributions.two_sided_p(self["t"], self._estimates.n - 2)

    @cached_property
    def _reasons(self) -> NDArray[np.object_]:
        n = self._estimates.n
        reasons = np.full(len(n), None, object)
        reasons[np.isnan(self._estimates.slope)] = (
            f"{self._name_x} is constant, so there is no line."
        )
        for count in (0, 1):
            reasons[n == count] = f"A line needs at least 2 complete pairs, but n is {count}."
        reasons[list(self._refusals)] = list(self._refusals.values())
        return reasons

    def at(self, groups: Indices) -> "Columns":
        """Those of the first few groups, without the cost of all."""
        if len(groups) == len(self._dropped):
            return self
        places = enumerate(groups.tolist())
        refusals = {at: self._refusals[group] for at, group in places if group in self._refusals}
        return Columns(
            estimates_at(self._estimates, groups),
            self._dropped[groups],
            self._level,
            self._name_x,
            refusals,
            lambda _: self._errors(groups),
        )

    def flat(self, *names: str) -> dict[str, NDArray[Any]]:
        """These columns, with each interval as two."""
        ends = {end: (name, at) for name, both in ENDS.items() for at, end in enumerate(both)}
        return {
            end: self[ends[end][0]][ends[end][1]] if end in ends else self[end]
            for name in names
            for end in ENDS.get(name, [name])
        }


def flat_columns(answers: dict[str, list[Any]]) -> dict[str, NDArray[Any]]:
    """Values for each group as arrays, with each pair of ends as two."""
    columns: dict[str, NDArray[Any]] = {}
    for name, values in answers.items():
        if name.endswith(("_ci", "_excluded")):
            ends = np.array([both or (None, None) for both in values], float).T
            columns |= {f"{name}_low": ends[0], f"{name}_high": ends[1]}
        else:
            columns[name] = np.array(values, object if name.endswith("_kind") else float)
    return columns


def key_names(names: Sequence[Any]) -> list[Any]:
    """A key that shares its name with a result is renamed, so that both are kept.

    >>> key_names(["site", "r", "group_r"])
    ['site', 'group_group_r', 'group_r']
    """
    renamed: list[Any] = []
    for name in names:
        if name in _RESERVED:
            while name in _RESERVED or name in names or name in renamed:
                name = f"group_{name}"
        renamed.append(name)
    return renamed


def frame_of(keys: Keys, columns: dict[str, NDArray[Any]], library: str) -> Any:
    """What is undefined is null, or NaN in pandas, whose floats have no null."""
    if library not in FRAME_LIBRARIES:
        raise SdlineError.unknown("library", library, FRAME_LIBRARIES)
    require(library, "A frame")
    keys = dict(zip(key_names(list(keys)), keys.values(), strict=True))
    share: Any = in_threads if len(next(iter(keys.values()))) > _FEW_GROUPS else map
    columns = dict(zip(columns, share(_cleaned, list(columns.values())), strict=True))
    if library == "pandas":
        import pandas as pd

        named = {name: _for_pandas(column) for name, column in keys.items()}
        return pd.DataFrame(named | columns, copy=False)
    if library == "pyarrow":
        import pyarrow as pa

        named = {str(name): _for_arrow(column) for name, column in keys.items()}
        for name, values in columns.items():
            kind = pa.string() if values.dtype == object else None
            named[name] = pa.array(values, kind, from_pandas=True)
        return pa.table(named)
    import polars as pl

    series = [_for_polars(column).alias(str(name)) for name, column in keys.items()]
    for name, values in columns.items():
        is_text = values.dtype == object
        series.append(
            pl.Series(name, values.tolist(), pl.String)
            if is_text
            else pl.Series(name, values, nan_to_null=True)
        )
    return pl.DataFrame(series)


def _cleaned(values: NDArray[Any]) -> NDArray[Any]:
    """A copy for the caller, with no infinity and no negative zero."""
    if values.dtype.kind != "f":
        return values.copy()
    finished: NDArray[Any] = values + 0.0
    np.putmask(finished, np.isinf(finished), np.nan)
    return finished


def _for_pandas(column: Any) -> Any:
    import pandas as pd

    if library_of(column) == "pandas":
        return column.copy()
    if isinstance(column, np.ma.MaskedArray):
        return pd.array(listed(column))
    return column.copy() if library_of(column) == "numpy" else column.to_pandas()


def _for_polars(column: Any) -> Any:
    import polars as pl

    if library_of(column) in ("polars", "pyarrow"):
        return pl.Series(column)
    if type(column) is np.ndarray and column.dtype.kind in "iufbU":
        return pl.Series(column, nan_to_null=True)
    if type(column) is np.ndarray and column.dtype.str.endswith("[ns]"):
        return pl.Series(column)
    items = [key.item() if isinstance(key, np.generic) else key for key in listed(column)]
    kinds = {type(key) for key in items if key is not None}
    if len(kinds) <= 1 or kinds == {int, float}:
        with suppress(TypeError, OverflowError):  # such as a tuple of text and a number
            return pl.Series(items, dtype=pl.Float64 if float in kinds else None)
    return pl.Series(items, dtype=pl.Object)


def _for_arrow(column: Any) -> Any:
    """Arrow has no column of mixed objects, so those become text."""
    if library_of(column) == "pyarrow":
        return column
    require("polars", "A PyArrow table with these keys")
    import polars as pl

    series = _for_polars(column)
    if series.dtype == pl.Object:
        series = pl.Series([None if key is None else str(key) for key in series])
    return series.to_arrow()
