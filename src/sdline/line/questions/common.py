"""What the further answers share: their inputs, their working, and unbounded intervals."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from sdline.core import validation
from sdline.core.moments import Interval
from sdline.core.typed import parse_number
from sdline.line.robust.words import differ
from sdline.relations.calculation import Calculation
from sdline.relations.style import PLAIN
from sdline.views import numbers
from sdline.views.document import Equation, WorkedStep
from sdline.views.formats.latex import math_text

if TYPE_CHECKING:
    from sdline.line.summary import Summary

_SYMBOLS: dict[str, tuple[str, str]] = {
    **{
        name: PLAIN.symbol(name)
        for name in ("slope_se", "sd_line_slope", "rms_error", "t_critical", "slope")
    },
    "s": PLAIN.symbol("residual_sd"),
    "covariance": ("covariance", "s_{xy}"),
    "robust_se": ("robust SE", r"\mathrm{SE}_{\mathrm{robust}}"),
    "tested": ("b₀", "b_0"),
    "pitman_t": ("Pitman's t", r"t_{\mathrm{Pitman}}"),
    "error_ratio": ("L", "L"),
    "deming_slope": ("Deming's slope", r"b_{\mathrm{D}}"),
    "deming_intercept": ("Deming's intercept", r"a_{\mathrm{D}}"),
    "readings_ss": ("SS of readings", r"SS_{\mathrm{readings}}"),
    "calibrated_x": ("calibrated x", r"\hat{x}_0"),
    "reading": ("reading", r"\bar{y}_0"),
}


class ConfidenceSet(NamedTuple):
    """The values that a test does not reject. For a ratio, they need not be bounded."""

    ends: Interval | None
    """None where every value is in the set."""
    outside: bool = False
    """The set is the two rays that lie outside the ends."""

    @property
    def bounded(self) -> Interval | None:
        return None if self.outside else self.ends

    def values(self, name: str) -> dict[str, Any]:
        kind = "two_rays" if self.outside else "bounded" if self.ends else "everything"
        excluded = self.ends if self.outside else None
        return {f"{name}_ci": self.bounded, f"{name}_ci_kind": kind, f"{name}_excluded": excluded}

    def through(self, rising: Callable[[Any], Any]) -> ConfidenceSet:
        return self._replace(ends=self.ends and (rising(self.ends[0]), rising(self.ends[1])))

    def __str__(self) -> str:
        if self.ends is None:
            return "unbounded, ruling out no value"
        return "unbounded, ruling out only " * self.outside + numbers.interval(self.ends)


def interval_phrase(level: float, textbook: ConfidenceSet, robust: ConfidenceSet | None) -> str:
    """The robust interval where there is one, with the textbook's where that differs."""
    reported = robust or textbook
    phrase = f"{numbers.percent(level, 6)} interval {reported}"
    if differ(reported.bounded, textbook.bounded) or bool(reported.bounded) != bool(
        textbook.bounded
    ):
        phrase += f"; textbook: {textbook}"
    return phrase


def typed_number(name: str, given: Any) -> float:
    """Text may be a fraction, such as 3/4."""
    if isinstance(given, str):
        return parse_number(name, given).value
    return validation.finite(name, given)


def calculation_for(s: Summary, **more: Any) -> Calculation:
    """In fractions, so that no difference cancels and no square overflows."""
    known = {name: getattr(s, name) for name in ("mean_x", "mean_y", "sd_x", "sd_y", "r", "n")}
    known |= {"slope": s.slope, "s": s.residual_sd, "slope_se": s.slope_se, **more}
    work = Calculation(**{name: Fraction(v) for name, v in known.items() if v is not None})
    work.locate(s.sd_x, "mean_x")
    work.locate(s.sd_y, "mean_y")
    return work


def steps_of(work: Calculation) -> list[WorkedStep]:
    """Its working, with symbols for the names that a calculation would spell out."""

    def in_symbols(line: Equation) -> Equation:
        text, latex = line.text, line.latex
        for name, symbol in _SYMBOLS.items():
            spelled = name.replace("_", " ")
            text = re.sub(rf"\b{spelled}\b", symbol[0], text)
            latex = latex.replace(math_text(spelled), symbol[1])
        return Equation(text, latex)

    return [
        WorkedStep(step.title, [*map(in_symbols, step.equations)], step.reason)
        for step in work.working().steps
    ]
