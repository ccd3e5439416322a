"""Calibration: the x behind an observed y, with Fieller's (1954) interval."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from sdline.core import distributions, formulas
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.formulas import sqrt
from sdline.core.options import option
from sdline.core.percentages import in_unit
from sdline.line.logs.scales import Variable
from sdline.line.questions import Answers
from sdline.line.questions.common import (
    ConfidenceSet,
    calculation_for,
    interval_phrase,
    steps_of,
    typed_number,
)
from sdline.line.robust.new_cases import spread_in_strips
from sdline.line.weighting import new_case
from sdline.line.words import span_of
from sdline.relations.calculation import q
from sdline.views import numbers
from sdline.views.document import Paragraph
from sdline.views.numbers import with_unit

if TYPE_CHECKING:
    from sdline.line.summary import Summary

_MOST_READINGS = 10_000
_ONE_NUMBER = re.compile(r"[-−]?(?:[1-3]?\d(?:,\d{3})+(?:\.\d*)?|\d+,0\d+|0,\d+)")  # 1,200 or 0,5
_DISAGREEING = 0.001
_LARGEST_LOG = 700


def calibration(
    s: Summary, calibrate: Any, scales: tuple[Variable, Variable] | None, precision: Any
) -> Answers:
    """Readings and the answer are in the original units, where the line is on a log scale."""
    if s.dates_x or s.dates_y:
        raise SdlineError(
            f"{option('calibrate')} is for measurements, not dates.", about="calibrate"
        )
    if s.slope == 0:
        raise SdlineError("The line is flat, so a reading says nothing of x.", about="calibrate")
    scale_x, scale_y = scales or (
        Variable(s.name_x, s.unit_x, False),
        Variable(s.name_y, s.unit_y, False),
    )
    typed = _readings(calibrate, scale_y.unit)
    if scale_y.logged and min(typed) <= 0:
        raise SdlineError("On a log scale, each reading must be above 0.", about="calibrate")
    readings = [Fraction(math.log(each) if scale_y.logged else each) for each in typed]
    m = len(readings)
    mean_reading = sum(readings) / m
    work = calculation_for(s, reading=mean_reading, m=m)
    work.locate(s.sd_y, "reading")
    work.step("Solve the line of y on x for x", "The standards' x are known, and only y errs.")
    gap = work.find("gap", q.reading - q.mean_y)
    x = float(work.find("calibrated_x", q.mean_x + q.gap / q.slope))

    def restored(value: float) -> float:
        return math.exp(min(value, _LARGEST_LOG)) if scale_x.logged else value

    shown = ", ".join(with_unit(numbers.number(each, 6), scale_y.unit) for each in typed[:6])
    read = (
        f"A reading of {shown} puts" if m == 1 else f"{m} readings ({shown}{', …' * (m > 6)}) put"
    )
    values: dict[str, Any] = {"calibrated_x": restored(x)}
    values |= dict.fromkeys([*ConfidenceSet(None).values("calibrated_x"), "robust_calibrated_x_ci"])
    findings, interval, spread = [*_outside(s, x)], "", 0.0
    case = new_case(s, (x - s.mean_x) / s.sd_x, precision, "reading")
    if s.n is not None and s.residual_sd is not None:
        df, own = s.n + m - 3, sum((each - mean_reading) ** 2 for each in readings)
        share = 1 / q.m
        if case.assumption:
            work.values["variance_ratio"] = Fraction(case.variance)
            own, share = own / Fraction(case.variance), q.variance_ratio / q.m
        work.values |= {
            "readings_ss": own,
            "t_critical": Fraction(distributions.t_critical(s.level, df)),
        }
        work.step(
            "Find Fieller's interval",
            "It holds each mean_x + u for which (gap − slope·u)² ≤ at the mean + (per unit·u)².",
        )
        pooled = (q.s**2 * (q.n - 2) + q.readings_ss) / (q.n + q.m - 3)
        margin = work.find("margin", q.t_critical * sqrt(pooled))
        at_mean = work.find("at_the_mean", q.margin**2 * (share + 1 / q.n))
        per_unit = work.find("per_unit", formulas.slope_se(q.margin, q.sd_x, q.n, s.ddof))
        textbook = _fieller(s, gap, at_mean, Fraction(0), per_unit).through(restored)
        robust = _robust(s, x, gap, margin, m, case.variance)
        robust = robust and robust.through(restored)
        values |= textbook.values("calibrated_x")
        values["robust_calibrated_x_ci"] = robust and robust.bounded
        interval = f" ({interval_phrase(s.level, textbook, robust)})"
        if ends := (robust or textbook).bounded:
            spread = ends[1] - ends[0]
        else:
            findings.append(Finding("unbounded", "The slope may be 0, so x cannot be pinned down."))
        findings += _disagreeing(s, own, m)
    estimate = with_unit(numbers.beside(restored(x), spread), scale_x.unit)
    lead = Paragraph(f"{read} {scale_x.name} at {estimate}{interval}.", lead=True)
    words = [lead] + [Paragraph(case.assumption)] * bool(case.assumption and interval)
    return Answers(values, words, steps_of(work), findings)


def _readings(given: Any, unit: str) -> list[float]:
    if isinstance(given, str):
        if _ONE_NUMBER.fullmatch(given.strip()):
            raise SdlineError(
                f"{option('calibrate')} is {given!r}, which may be one reading or several. Type "
                "one with no comma, or part several with semicolons.",
                about="calibrate",
            )
        given = re.findall(r"[^,;\s]+" if ";" not in given else r"[^;\s]+", given)
    several = isinstance(given, Iterable) and getattr(given, "ndim", None) != 0
    readings = list(given) if several else [given]
    if not 0 < len(readings) <= _MOST_READINGS:
        raise SdlineError(f"Give from 1 to {_MOST_READINGS:,} readings.", about="calibrate")
    return [typed_number("calibrate", in_unit("calibrate", each, unit)) for each in readings]


def _fieller(
    s: Summary, gap: Fraction, at_mean: Fraction, cross: Fraction, per_unit: Fraction
) -> ConfidenceSet:
    """Each mean_x + u for which (gap − slope·u)² ≤ at_mean + 2·cross·u + (per_unit·u)²."""
    slope = Fraction(s.slope)
    a, half_b, c = slope**2 - per_unit**2, slope * gap + cross, gap**2 - at_mean
    if a == 0 or half_b**2 < a * c:
        return ConfidenceSet(None)
    roots = ((half_b + side * sqrt(half_b**2 - a * c)) / a for side in (-1, 1))
    low, high = sorted(float(Fraction(s.mean_x) + u) for u in roots)
    return ConfidenceSet((low, high), outside=a < 0)


def _robust(
    s: Summary, x: float, gap: Fraction, margin: Fraction, m: int, variance: float
) -> ConfidenceSet | None:
    """With the line's robust errors and, under a fan, the spread of readings near `x`."""
    if s.robust is None:
        return None
    if s.checked_shape and s.checked_shape.fan:
        spread, df = spread_in_strips(s, (x - s.mean_x) / s.sd_x)
        margin = Fraction(distributions.t_critical(s.level, df) * spread)
    e = s.robust.errors
    height, per_unit = (
        Fraction(distributions.t_critical(s.level, df) * se)
        for se, df in ((e.height_se, e.height_df), (e.slope_se, e.slope_df))
    )
    cross = Fraction(float(e.slope_with_height)) * height * per_unit
    return _fieller(s, gap, margin**2 * Fraction(variance) / m + height**2, cross, per_unit)


def _outside(s: Summary, x: float) -> Iterator[Finding]:
    low, high = span_of(s, "x")
    if not low <= x <= high:
        message = "The reading lies beyond the standards, where the line may not hold."
        yield Finding("extrapolation", message)


def _disagreeing(s: Summary, own: Any, m: int) -> Iterator[Finding]:
    if m > 1 and s.n and s.residual_sd:
        f = min(own / (m - 1) / Fraction(s.residual_sd) ** 2, 10**100)
        if distributions.f_p(float(f), m - 1, s.n - 2) < _DISAGREEING:
            yield Finding(
                "readings_differ",
                "The readings differ far more than the standards scatter, yet were taken to be "
                "of one unknown. Calibrate each unknown on its own.",
            )
