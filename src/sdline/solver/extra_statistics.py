"""What a course may ask for beyond the table of quantities, each answered in a sentence or two."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from sdline.relations.conflicts import listed
from sdline.relations.working import unit_of
from sdline.solver.significance import Tail, toward
from sdline.views import numbers
from sdline.views.numbers import number

if TYPE_CHECKING:
    from sdline.solver.solution import Solution

_QUARTILE_OF_NORMAL = 0.6745  # as the books round it


KEYS = (
    *("margin_of_error", "angle", "probable_error", "unexplained", "adjusted_r_squared"),
    *("df", "critical_t", "outliers", "predicted_change"),
)


def values(s: Solution) -> dict[str, Any]:
    """Under `KEYS`, with None for what does not follow."""
    found: dict[str, Any] = dict.fromkeys(KEYS)
    if s.slope_ci:
        found["margin_of_error"] = (s.slope_ci[1] - s.slope_ci[0]) / 2
    if None not in (s.slope, s.slope_x_on_y):
        rise = 0 if s.r_squared == 1 else 1 - s.slope * s.slope_x_on_y
        found["angle"] = math.degrees(math.atan2(rise, abs(s.slope + s.slope_x_on_y)))
    if s.r_squared is not None:
        found["unexplained"] = 1 - s.r_squared
    if s.n and s.r_squared is not None:
        found["probable_error"] = _QUARTILE_OF_NORMAL * found["unexplained"] / math.sqrt(s.n)
    if (s.n or 0) > 2:
        df = found["df"] = s.n - 2
        found["critical_t"] = s.test.critical_t(s.alpha, s.n)
        if s.r_squared is not None:
            found["adjusted_r_squared"] = 1 - found["unexplained"] * (s.n - 1) / df
    if s.sample is not None and s.residual_sd is not None:
        cases = zip(s.sample.xs, s.sample.ys, s.sample.residuals, s.sample.weights, strict=True)
        found["outliers"] = tuple(
            (float(x), float(y))
            for x, y, residual, count in cases
            if count and abs(residual) > 2 * s.residual_sd
        )
    if s.slope is not None and "change_x" in s.quoted:
        found["predicted_change"] = s.slope * s.quoted["change_x"]
    return found


def _margin_of_error(s: Solution) -> Iterator[str]:
    if (margin := s.margin_of_error) is not None:
        yield f"The slope's margin of error is {_in_units(s, s.number(margin), 'slope')}."


def _angle(s: Solution) -> Iterator[str]:
    if (angle := s.angle) is not None:
        tangent = (
            f", with tan θ = (1 − r²) / |byx + bxy| = {s.number(math.tan(math.radians(angle)))}"
        )
        yield f"The two regression lines meet at θ = {s.number(angle)}°{tangent * (angle != 90)}."


def _probable_error(s: Solution) -> Iterator[str]:
    if (probable := s.probable_error) is not None:
        yield (
            f"The probable error of r is 0.6745 × (1 − r²) / √n = {s.number(probable)}, from a "
            f"standard error of {s.number(probable / _QUARTILE_OF_NORMAL)}."
        )
        if s.r is not None:
            yield f"Its limits are {s.number(s.r - probable)} and {s.number(s.r + probable)}."


def _unexplained(s: Solution) -> Iterator[str]:
    if s.unexplained is not None:
        yield f"The share of variance left unexplained is 1 − r² = {s.number(s.unexplained)}."


def _adjusted_r_squared(s: Solution) -> Iterator[str]:
    if s.adjusted_r_squared is not None:
        yield f"Adjusted r² = 1 − (1 − r²)(n − 1) / (n − 2) = {s.number(s.adjusted_r_squared)}."


def _df(s: Solution) -> Iterator[str]:
    if s.df:
        yield f"df = n − 2 = {s.df:,}: the degrees of freedom."


def _critical_t(s: Solution) -> Iterator[str]:
    if s.df:
        is_both = s.test.tail == "both"
        yield (
            f"The critical t is {'±' * is_both}{s.number(s.critical_t)} on {s.df:,} df, at the "
            f"{numbers.percent(s.alpha, 6)} level for {s.test.tails_in_words}."
        )


def _outliers(s: Solution) -> Iterator[str]:
    if (outliers := s.outliers) is not None:
        far = [f"({number(x, 10)}, {number(y, 10)})" for x, y in outliers]
        subject = f"{listed(far)} lie{'s' * (len(far) == 1)}" if far else "No point lies"
        yield f"{subject} more than 2s = {s.number(2 * s.residual_sd)} from the line."


def _change(s: Solution) -> Iterator[str]:
    if s.predicted_change is not None:
        step, change = number(s.quoted["change_x"], 10), s.number(s.predicted_change)
        yield (
            f"Where {s.labels.name_x} differs by {_in_units(s, step, 'x')}, the predicted "
            f"{s.labels.name_y} differs by slope × {step} = {_in_units(s, change, 'y')}."
        )


def against_quoted(s: Solution) -> dict[str, tuple[str, float, float]]:
    """For each critical value that the question quotes: the statistic, its value and the limit."""
    t = s.test.t_of_slope(s.slope, s.slope_se) if s.test.null_slope else s.t
    r = ("rs", s.spearman) if s.test.of == "spearman" else ("r", s.r)
    both = {"critical_r": r, "critical_t": ("t", t)}.items()
    return {n: (*each, s.quoted[n]) for n, each in both if n in s.quoted and each[1] is not None}


def _tail_of(s: Solution, critical: float) -> Tail:
    return "less" if critical < 0 and s.test.tail == "both" else s.test.tail


def is_beyond(s: Solution, value: float, critical: float) -> bool:
    return toward(_tail_of(s, critical), value) >= abs(critical)


def _by_critical_t(s: Solution) -> Iterator[str]:
    if "critical_t" not in s.quoted:
        return
    critical = s.quoted["critical_t"]
    if s.slope is not None and s.slope_se and s.test.tail == "both" and critical > 0:
        margin = critical * s.slope_se
        yield (
            f"With t* = {number(critical, 10)}, the slope's interval is {s.number(s.slope)} ± "
            f"{s.number(margin)}: {s.number(s.slope - margin)} to {s.number(s.slope + margin)}."
        )
    yield from _verdict(s, "critical_t")


def _verdict(s: Solution, quoted: str) -> Iterator[str]:
    if quoted not in (known := against_quoted(s)):
        return
    name, value, critical = known[quoted]
    sign = {"both": "±", "less": "−", "greater": ""}[_tail_of(s, critical)]
    verb, verdict = (
        ("is", "reject") if is_beyond(s, value, critical) else ("is not", "do not reject")
    )
    yield (
        f"{name} = {s.number(value)} {verb} as far out as the given critical value, "
        f"{sign}{number(abs(critical), 10)}, so {verdict} H₀."
    )


def _in_units(s: Solution, text: str, name: str) -> str:
    return numbers.with_unit(text, unit_of(name, s.labels))


SENTENCES: dict[str, Callable[[Solution], Iterator[str]]] = {
    "margin_of_error": _margin_of_error,
    "angle": _angle,
    "probable_error": _probable_error,
    "unexplained": _unexplained,
    "adjusted_r_squared": _adjusted_r_squared,
    "df": _df,
    "critical_t": _critical_t,
    "outliers": _outliers,
    "by_change_x": _change,
    "by_critical_r": lambda s: _verdict(s, "critical_r"),
    "by_critical_t": _by_critical_t,
}
