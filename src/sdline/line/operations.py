"""Exact operations on summaries: the arithmetic is in fractions, and only the result is rounded."""

from collections.abc import Sized
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from sdline.core import formulas
from sdline.core.errors import SdlineError
from sdline.core.moments import Moments, representable
from sdline.core.options import option
from sdline.core.percentages import in_unit
from sdline.core.provenance import Provenance
from sdline.core.values import exact_value
from sdline.line.weighting import Weights

if TYPE_CHECKING:
    from sdline.core.moments import Interval
    from sdline.line.summary import Summary

_PER_AXIS = ("name", "unit", "dates", "range")


def swap(summary: "Summary") -> "Summary":
    exchanged = {
        f"{field}_{axis}": getattr(summary, f"{field}_{other}")
        for field in _PER_AXIS
        for axis, other in ("xy", "yx")
    }
    return _rebuild(summary, summary.exact_moments().swap(), **exchanged)


def rescale(
    summary: "Summary", axis: Literal["x", "y"], add: Any, times: Any, unit: str
) -> "Summary":
    add, times = exact_value("add", add, typed=True), exact_value("times", times, typed=True)
    if times == 0:
        raise SdlineError(f"times is 0, which would make {axis} constant. Use another factor.")
    moments = summary.exact_moments()
    span = getattr(summary, f"range_{axis}")
    if span is not None:
        span = tuple(sorted(representable(axis, add + times * Fraction(end)) for end in span))
    changes = {f"unit_{axis}": unit, f"dates_{axis}": False, f"range_{axis}": span}
    mapped = moments.map_x(add, times) if axis == "x" else moments.map_y(add, times)
    return _rebuild(summary, mapped, **changes)


def standardize(summary: "Summary") -> "Summary":
    if summary.r is None:
        raise SdlineError(f"{summary.name_y} is constant (sd_y is 0), so it has no z-scores.")
    moments = summary.exact_moments()
    sd_x, sd_y = (formulas.sd(ss, moments.n, summary.ddof) for ss in (moments.sxx, moments.syy))
    standard_x = rescale(summary, "x", -moments.mean_x / sd_x, 1 / sd_x, "SD")
    return rescale(standard_x, "y", -moments.mean_y / sd_y, 1 / sd_y, "SD")


def pool(first: "Summary", second: "Summary") -> "Summary":
    for summary in (first, second):
        _require_n(summary, "Pooling")
    changes: dict[str, Any] = {}
    for axis in "xy":
        if getattr(first, f"dates_{axis}") != getattr(second, f"dates_{axis}"):
            raise SdlineError(
                f"{axis} holds dates in one sample and numbers in the other. Pool like with like."
            )
        unit, other_unit = (getattr(summary, f"unit_{axis}") for summary in (first, second))
        if unit and other_unit and unit != other_unit:
            raise SdlineError(
                f"{axis} is in {unit!r} in one sample and {other_unit!r} in the other. "
                f"Convert one with rescale_{axis} before pooling."
            )
        changes[f"unit_{axis}"] = unit or other_unit
        changes[f"range_{axis}"] = _span(*(getattr(s, f"range_{axis}") for s in (first, second)))
    if (first.name_x, first.name_y) == (second.name_y, second.name_x) != (second.name_x,) * 2:
        raise SdlineError(
            f"One sample has {first.name_x!r} as x and the other has it as y. Swap one of them "
            "before pooling."
        )
    moments, changes["weights"] = _pooled(first, second)
    counted = [summary.dropped for summary in (first, second) if summary.dropped is not None]
    return _rebuild(
        first,
        moments,
        ddof=max(first.ddof, second.ddof),
        dropped=sum(counted) if counted else None,
        notes=tuple(dict.fromkeys(first.notes + second.notes)),
        **changes,
    )


def _pooled(first: "Summary", second: "Summary") -> tuple[Moments, Weights | None]:
    """Precisions are taken to be on one scale, as they would be in one column."""
    a, b = first.exact_moments(), second.exact_moments()
    own, other = first.precision_weights, second.precision_weights
    if own and other:
        both = a.reweighted(a.n * Fraction(own.mean)).merge(
            b.reweighted(b.n * Fraction(other.mean))
        )
        return both.reweighted(a.n + b.n), own._replace(mean=float(both.n / (a.n + b.n)))
    if own or other:
        raise SdlineError(
            "One sample is weighted by precision and the other is not, so their rows cannot be "
            f"weighed against each other. Fit both with {option('precision')}."
        )
    return a.merge(b), None


def edit(
    summary: "Summary",
    *,
    add: tuple[Any, Any] | None = None,
    remove: tuple[Any, Any] | None = None,
) -> "Summary":
    """With one point added, one removed, or both."""
    _require_n(summary, "Adding or removing a point")
    if weights := summary.precision_weights:
        raise SdlineError(
            f"The rows are weighted by {weights.name}, and a bare point has no precision. "
            "Change the rows, and fit again."
        )
    moments, range_x, range_y = summary.exact_moments(), summary.range_x, summary.range_y
    if add is not None:
        x, y = _point(summary, add)
        moments = moments.merge(Moments.point(x, y))
        range_x, range_y = _span(range_x, (float(x),) * 2), _span(range_y, (float(y),) * 2)
    if remove is not None:
        x, y = _point(summary, remove)
        moments = moments.without(x, y)
        # Without one of its ends, a range is no longer known.
        range_x = None if float(x) in (range_x or ()) else range_x
        range_y = None if float(y) in (range_y or ()) else range_y
    return _rebuild(summary, moments, range_x=range_x, range_y=range_y)


def _point(summary: "Summary", point: tuple[Any, Any]) -> tuple[Fraction, Fraction]:
    if not isinstance(point, Sized) or len(point) != 2:
        raise SdlineError(f"{point!r} is not a point. Give it as (x, y).")
    typed = summary.range_x is None and summary.dropped is None
    x, y = in_unit("x", point[0], summary.unit_x), in_unit("y", point[1], summary.unit_y)
    return (
        exact_value("x", x, typed=typed, dates=summary.dates_x),
        exact_value("y", y, typed=typed, dates=summary.dates_y),
    )


def _span(first: "Interval | None", second: "Interval | None") -> "Interval | None":
    return (min(first[0], second[0]), max(first[1], second[1])) if first and second else None


def _require_n(summary: "Summary", purpose: str) -> None:
    if summary.n is None:
        raise SdlineError(f"{purpose} needs the number of pairs. Give n.", about="n")


def _rebuild(summary: "Summary", moments: Moments, **changes: Any) -> "Summary":
    carried = [f"{field}_{axis}" for field in _PER_AXIS for axis in "xy"]
    carried += ["ddof", "level", "dropped", "notes", "weights"]
    known = {name: getattr(summary, name) for name in carried}
    known["provenance"] = Provenance(library=summary.provenance.library)
    return type(summary).from_moments(moments, counted=summary.n is not None, **known | changes)
