"""An engine's table cut down to numeric `x`, `y` and `w`, and keys `key0`, `key1`, …"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import narwhals as nw

from sdline.core.errors import SdlineError
from sdline.core.values import TICKS_PER_DAY
from sdline.sources.engines.database import check_columns, first_line, ibis_backend, quoted
from sdline.sources.engines.passwords import hide_password
from sdline.sources.forking import require_polars


@dataclass(frozen=True, slots=True)
class Variable:
    """A true value is `scale` times the engine's."""

    name: str
    scale: Fraction = Fraction(1)
    dates: bool = False
    unit: str = ""


@dataclass(frozen=True, slots=True)
class Pairs:
    frame: nw.LazyFrame[Any]
    x: Variable
    y: Variable
    weights: str | None
    keys: tuple[str, ...]
    restore: dict[str, Callable[[Any], Any]]
    """For each key that travels in another type than its own, the way back."""
    precision: bool = False


def double(value: float) -> nw.Expr:
    """A float in every engine. Written as a number, 0.5 would be a decimal in SQL."""
    return nw.lit(repr(value)).cast(nw.Float64)


def as_duration(microseconds: Any) -> Any:
    return nw.from_native(microseconds, series_only=True).cast(nw.Duration("us")).to_native()


def pairs_of(data: Any, x: Any, y: Any, weights: Any, by: Sequence[str] = ()) -> Pairs:
    require_polars()
    frame = nw.from_native(data, pass_through=True)
    if not isinstance(frame, nw.LazyFrame):
        raise SdlineError(f"data is of type {type(data).__name__}. Give a table or a relation.")
    keys = {f"key{at}": name for at, name in enumerate(by)}
    numbers = {"x": x, "y": y} | ({} if weights is None else {"w": weights})
    in_ibis = frame.implementation.is_ibis()  # whose other columns may be of types unknown here
    check_columns(numbers | keys, data.columns if in_ibis else frame.collect_schema())
    casts: dict[str, Any] = {}
    if ibis_backend(data) == "postgres":
        from sdline.sources.engines.postgres import plainly_typed

        with engine_errors():
            chosen = data.select(**{role: data[name] for role, name in (numbers | keys).items()})
            table, casts = plainly_typed(chosen, tuple(keys))
        frame = nw.from_native(table)
    else:
        frame = _renamed(frame, numbers | keys)

    schema, variables = frame.collect_schema(), {}
    for role, name in numbers.items():
        dtype, seconds_of = schema[role], casts[role].seconds_of if casts else None
        variables[role] = Variable(name)
        if role == "w" and (seconds_of or dtype.is_temporal()):
            raise SdlineError(f"{name} holds dates or times. Give numbers as the weights.")
        if seconds_of:
            scale = Fraction(1, TICKS_PER_DAY["s"])
            variables[role] = Variable(name, scale, seconds_of == "date", "day")
        elif dtype in (nw.Date, nw.Datetime):
            frame, unit = _as_ticks(frame, role, dtype)
            variables[role] = Variable(name, Fraction(1, TICKS_PER_DAY[unit]), True, "day")
        elif isinstance(dtype, nw.Decimal) and role != "w" and _spark_would_round(frame, dtype):
            frame = _in_last_places(frame, role, dtype)
            variables[role] = Variable(name, Fraction(1, 10**dtype.scale))
        elif dtype.is_numeric() or dtype == nw.Boolean:
            frame = frame.with_columns(_as_number(role, dtype).alias(role))
        else:
            raise SdlineError(f"{name} is of type {dtype}. Cast it to a number or a date first.")
    if floats := [key for key in keys if schema[key].is_float()]:
        frame = frame.with_columns(_without_nan(nw.col(key)).alias(key) for key in floats)
    if weights is None:
        frame = frame.with_columns(w=double(1))
    restore = {key: cast.restore for key, cast in casts.items() if cast.restore}
    for key in keys:
        if frame.implementation.is_duckdb() and schema[key] == nw.Duration:
            frame, _ = _as_ticks(frame, key, schema[key])  # Polars cannot take in an interval
            restore[key] = as_duration
    return Pairs(frame, variables["x"], variables["y"], weights, tuple(keys), restore)


@contextmanager
def engine_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each engine has its own family of errors
        cause = hide_password(first_line(error))
        raise SdlineError(f"The engine could not run the fit: {cause}") from error


def _renamed(frame: nw.LazyFrame[Any], roles: dict[str, str]) -> nw.LazyFrame[Any]:
    """Spark and DuckDB would read a dot in a bare name as a path, so theirs are quoted."""
    native, engine = frame.to_native(), frame.implementation
    if engine.is_duckdb():
        chosen = native.project(", ".join(f"{quoted(n)} AS {role}" for role, n in roles.items()))
    elif engine.is_spark_like():
        chosen = native.select(*(native[quoted(n, "`")].alias(role) for role, n in roles.items()))
    else:
        return frame.select(nw.col(name).alias(role) for role, name in roles.items())
    renamed: nw.LazyFrame[Any] = nw.from_native(chosen)
    return renamed


def _as_number(role: str, dtype: nw.dtypes.DType) -> nw.Expr:
    """Wide enough for the arithmetic, with NaN as null."""
    value = nw.col(role)
    if dtype.is_float():
        return _without_nan(value).cast(nw.Float64)
    if dtype == nw.Boolean:
        return value.cast(nw.Int32).cast(nw.Int64)
    return (
        value if dtype in (nw.Decimal, nw.UInt64, nw.Int128, nw.UInt128) else value.cast(nw.Int64)
    )


def _without_nan(value: nw.Expr) -> nw.Expr:
    return nw.when(~value.is_nan()).then(value)


def _spark_would_round(frame: nw.LazyFrame[Any], dtype: nw.Decimal) -> bool:
    """Spark widens a decimal at each step, and past 38 digits gives up its last places."""
    return frame.implementation.is_spark_like() and dtype.scale > 0 and dtype.precision > 36


def _in_last_places(frame: nw.LazyFrame[Any], role: str, dtype: nw.Decimal) -> nw.LazyFrame[Any]:
    """Whole numbers, made through text, since to multiply would itself round or overflow."""
    from pyspark.sql.functions import expr

    digits = f"S{'0' * (dtype.precision - dtype.scale)}.{'0' * dtype.scale}"
    sql = f"CAST(replace(to_char({role}, '{digits}'), '.') AS DECIMAL(38, 0))"
    whole: nw.LazyFrame[Any] = nw.from_native(frame.to_native().withColumn(role, expr(sql)))
    return whole


def _as_ticks(
    frame: nw.LazyFrame[Any], role: str, dtype: nw.dtypes.DType
) -> tuple[nw.LazyFrame[Any], str]:
    """Whole ticks since 1970-01-01 UTC, and their unit. narwhals has this for Polars alone."""
    native, engine = frame.to_native(), frame.implementation
    unit = "ns" if getattr(dtype, "time_unit", "") == "ns" else "us"
    if engine.is_duckdb():
        native = native.project(f"* REPLACE (epoch_{unit}({role}) AS {role})")
    elif engine.is_spark_like():
        from pyspark.sql.functions import expr

        sql = f"unix_micros({role})"
        if getattr(dtype, "time_zone", None) is None:
            since = f"TIMESTAMP_NTZ '1970-01-01 00:00:00', CAST({role} AS TIMESTAMP_NTZ)"
            sql = f"timestampdiff(MICROSECOND, {since})"
        native, unit = native.withColumn(role, expr(sql)), "us"
    elif engine.is_ibis():
        native, unit = native.mutate(**{role: _ibis_microseconds(native[role])}), "us"
    else:
        return frame.with_columns(nw.col(role).dt.timestamp(unit)), unit  # type: ignore[arg-type]
    return nw.from_native(native), unit


def _ibis_microseconds(moment: Any) -> Any:
    """From calendar parts, because Ibis's epoch_seconds is a 32-bit count of rounded seconds."""
    years = moment.year().cast("int64") - 1
    days = 365 * years + years // 4 - years // 100 + years // 400 + moment.day_of_year() - 719_163
    if moment.type().is_date():
        return days * TICKS_PER_DAY["us"]
    seconds = ((days * 24 + moment.hour()) * 60 + moment.minute()) * 60 + moment.second()
    return seconds * 10**6 + moment.microsecond() % 10**6
