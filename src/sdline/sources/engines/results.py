"""Run the query, and turn the rows that come back into moments."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from sdline.core.errors import SdlineError
from sdline.core.formulas import Value
from sdline.core.moments import ROUNDING, Moments
from sdline.core.summary import Interval, Summary
from sdline.sources.engines.database import first_line, hide_password
from sdline.sources.engines.pairs import Pairs, Variable, pairs_of
from sdline.sources.engines.query import SUMS, reduction

if TYPE_CHECKING:
    import polars as pl

_STEP_ERROR = Fraction(1, 2**51)  # of one residual, relative to the value that it came from
_FRAME = ("centre", "tilt", "base")


def run(pairs: Pairs) -> "pl.DataFrame":
    try:
        options = {"engine": "streaming"} if pairs.frame.implementation.is_polars() else {}
        rows: pl.DataFrame = reduction(pairs).collect("polars", **options).to_native()
    except Exception as error:  # each engine has its own family of errors
        cause = hide_password(first_line(error))
        raise SdlineError(f"The engine could not run the fit: {cause}") from error
    return rows


def fault(pairs: Pairs, code: int) -> str:
    """An engine's rows have no order, so no row can be named."""
    if code == 1:
        return f"{pairs.weights} holds a weight that is not a whole number from 0 to 2^53."
    name = pairs.x.name if code == 3 else pairs.y.name
    return f"{name} holds an infinite value. Filter out its row, or make it null."


def scaled_moments(row: dict[str, Value]) -> Moments:
    """The moments of (u, v), from those about the pilot line: of fractions, or of whole arrays."""
    centre, tilt, base = (row[name] for name in _FRAME)
    m = Moments.from_sums(row["n"], (centre, base), tuple(row[name] for name in SUMS))
    sxy = m.sxy + tilt * m.sxx
    return m._replace(
        offset_y=m.offset_y + tilt * m.mean_x, sxy=sxy, syy=m.syy + tilt * (m.sxy + sxy)
    )


def exact_moments(row: dict[str, Any], pairs: Pairs) -> Moments | None:
    """One group's moments in fractions, with what is below the engine's rounding set to 0."""
    if not row["n"]:
        return None
    m = scaled_moments({name: Fraction(row[name]) for name in ("n", *_FRAME, *SUMS)})
    if m.sxx > 0 and m.sse <= _STEP_ERROR**2 * (m.syy + m.n * m.mean_y**2 + m.n * m.origin_y**2):
        m = m._replace(syy=m.syy - m.sse)
    if m.sxy**2 <= _STEP_ERROR**2 * m.sxx * m.syy:
        m = m._replace(sxy=0)
    m = m._replace(noise_x=ROUNDING * m.sxx, noise_y=ROUNDING * m.syy).exact()
    m = m.map_x(*(Fraction(row[name]) * pairs.x.scale for name in ("origin_x", "unit_x")))
    return m.map_y(*(Fraction(row[name]) * pairs.y.scale for name in ("origin_y", "unit_y")))


def labels(pairs: Pairs) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for axis, variable in (("x", pairs.x), ("y", pairs.y)):
        named[f"name_{axis}"], named[f"dates_{axis}"] = variable.name, variable.dates
        named[f"unit_{axis}"] = "day" if variable.dates else ""
    return named


def _range(row: dict[str, Any], axis: str, variable: Variable) -> Interval | None:
    if not row["n"]:
        return None
    low, high = (float(Fraction(row[f"{end}_{axis}"]) * variable.scale) for end in ("low", "high"))
    return low, high


def summary_of(
    data: Any, x: Any, y: Any, weights: Any, ddof: int, known: dict[str, Any]
) -> Summary:
    pairs = pairs_of(data, x, y, weights)
    row = run(pairs).row(0, named=True)
    if row["worst_fault"]:
        raise SdlineError(fault(pairs, row["worst_fault"]))
    return Summary.from_moments(
        exact_moments(row, pairs),
        ddof,
        dropped=int(row["dropped"] or 0),
        range_x=_range(row, "x", pairs.x),
        range_y=_range(row, "y", pairs.y),
        **labels(pairs) | {name: value for name, value in known.items() if value is not None},
    )
