"""Tests of the slope of y on x, and of the SD line's (Pitman, 1939), against a given value."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sdline.core import distributions, formulas
from sdline.core.errors import SdlineError
from sdline.core.formulas import sqrt
from sdline.core.options import option
from sdline.line.questions import Answers
from sdline.line.questions.common import calculation_for, steps_of, typed_number
from sdline.line.robust.row_sums import EXACT_LINE
from sdline.line.robust.words import verdict_of
from sdline.relations.calculation import q
from sdline.views import numbers
from sdline.views.document import Paragraph
from sdline.views.numbers import number

if TYPE_CHECKING:
    from sdline.line.summary import Summary

_SIDES = {"less": -1, "greater": 1}
_CLAIMS = {None: "differs from", "less": "is below", "greater": "is above"}


def slope_tests(s: Summary, test_slope: Any, tail: str | None) -> Answers:
    """With a `tail` alone, the slope is tested against 0, which is also the test of r."""
    if tail not in (None, "both", *_SIDES):
        raise SdlineError.unknown("tail", tail, (*_SIDES, "both"))
    asks_for_r, tail = tail is not None, None if tail == "both" else tail
    _require_scatter(s, "tail" if test_slope is None else "test_slope")
    value = 0.0 if test_slope is None else typed_number("test_slope", test_slope)
    work = calculation_for(s, tested=value, sd_line_slope=s.sd_line_slope, rms_error=s.rms_error)
    df, robust, slope_se = (s.n or 0) - 2, s.robust, s.slope_se or 0
    if robust and not (robust.slope_se and robust.errors.log_sd_ratio_se):
        raise SdlineError("The clusters all give one line, which leaves no scatter to judge by.")

    work.step("Test the slope of y on x", f"Compare t with Student's curve on {df:,} df.")
    t = float(work.find("t", (q.slope - q.tested) / q.slope_se))
    tests = {"test": [(t, df)] + ([(t * slope_se / robust.slope_se, robust.df)] if robust else [])}
    words = [_verdict(s, "The slope of y on x", s.slope, value, tail, tests["test"])]
    if value and s.sd_line_slope is not None:
        work.step(
            "Test the SD line's slope", "The test compares sd_y / sd_x with the value's size."
        )
        sign = 1 if s.slope > 0 else -1
        work.find("ratio", abs(q.sd_line_slope / q.tested))
        gap = work.find("gap", (q.ratio - 1 / q.ratio) / 2) * sign
        t = work.find("pitman_t", q.gap * sqrt(q.n - 2) * q.sd_y / q.rms_error)
        tests["sd_line_test"] = both = [(float(t) * sign, df)]
        if robust:
            both.append((float(gap) / robust.log_sd_line_slope_se, robust.sd_line_df))
        if value * s.slope > 0:
            words.append(_verdict(s, "The SD line's slope", s.sd_line_slope, value, tail, both))
        else:
            said = f"The SD line's slope, {number(s.sd_line_slope)}, has the other sign."
            p = numbers.p_value(_p(both[-1], None))
            words.append(Paragraph(f"{said} Its test compares only their sizes: {p}."))

    values: dict[str, Any] = {}
    if test_slope is not None:
        values["test_slope"] = value
        for name in ("test", "sd_line_test"):
            found = [*tests.get(name, ()), None, None]
            for prefix, test in zip(("", "robust_"), found, strict=False):
                values[f"{prefix}{name}_p"] = test and _p(test, None)
                if tail:
                    same_sign = name == "test" or value * s.slope > 0
                    one_sided = _p(test, tail) if test and same_sign else None
                    values[f"{prefix}{name}_p_one_sided"] = one_sided
    if asks_for_r:
        size = formulas.r_from_t(
            distributions.t_beyond((1 - s.level) * (1 + bool(tail)), df), df + 2
        )
        values["critical_r"] = -size if tail == "less" else size
    if tail:
        values |= {
            "p_one_sided": _p((s.slope / slope_se, df), tail),
            "robust_p_one_sided": robust and _p((robust.t, robust.df), tail),
        }
    return Answers(values, words, steps_of(work))


def _require_scatter(s: Summary, parameter: str) -> None:
    if not s.residual_sd or s.estimates.rms_ratio <= EXACT_LINE:
        cause = "The points lie exactly on the line, which leaves no scatter to judge by."
        if s.residual_sd is None:
            cause = "Give n." if s.n is None else f"n is {s.n}."
        raise SdlineError(
            f"{option(parameter)} needs 3 or more pairs, with some scatter. {cause}",
            about="n" if s.n is None else parameter,
        )


def _p(test: tuple[float, float], tail: str | None) -> float:
    t, df = test
    if tail is None:
        return float(distributions.two_sided_p(t, df))
    return float(distributions.t_cdf(-_SIDES[tail] * t, df))


def _verdict(
    s: Summary, name: str, slope: float, value: float, tail: str | None, tests: list[Any]
) -> Paragraph:
    """`tests` holds the textbook's t and df, and then any robust ones."""
    clear, evidence = verdict_of(_p(tests[0], tail), _p(tests[-1], tail), s.level)
    claim = f"{_CLAIMS[tail]} {number(value)}"
    shown = number(slope, numbers.digits_for(slope, abs(slope - value), 2))
    said = f"{name}, {shown}, {claim}"
    if not clear:
        said = f"{name} is {shown}, with no clear evidence that it {claim}"
    return Paragraph(f"{said} ({'one-sided ' * bool(tail)}{evidence}).", lead=True)
