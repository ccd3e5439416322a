"""What a fit's intervals allow for, in a few words, and when the textbook's are worth showing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sdline.core.options import option
from sdline.line.robust.errors import BY_ROW, JACKKNIFE
from sdline.views import numbers

if TYPE_CHECKING:
    from sdline.line.summary import Summary

ALLOWED = "The intervals allow for uneven spread and heavy tails (jackknife)"
NEIGHBOURS_ALIKE = "neighbouring rows being alike (autocorrelation)"
ASSUMED = "assume independent rows and an even, roughly normal spread"

_NOTABLY_OTHER_P = 3


def differ(robust: Any, textbook: Any, wider: float = 1.25) -> bool:
    """Whether two intervals differ enough to matter: in width, or in whether they hold 0."""
    if robust is None or textbook is None:
        return False
    narrow, wide = sorted(high - low for low, high in (robust, textbook))
    holds_zero = {bool(low <= 0 <= high) for low, high in (robust, textbook)}
    return bool(wide > wider * narrow) or len(holds_zero) > 1


def verdict_of(textbook: float, robust: float | None, level: float) -> tuple[bool, str]:
    """Whether a test rejects, and its p: the robust one, with the textbook's where that differs."""
    p = textbook if robust is None else robust
    beside = f"; textbook: {numbers.p_value(textbook)}" * p_values_differ(p, textbook, level)
    return p < 1 - level, numbers.p_value(p) + beside


def p_values_differ(one: float, other: float, level: float) -> bool:
    low, high = sorted((one, other))
    return high > max(_NOTABLY_OTHER_P * low, 0.0001) or low < 1 - level <= high


def unless_independent() -> str:
    return f"If the order of the rows means nothing, give {option('independent', True)}."


def allowance(s: Summary) -> str:
    if s.robust is None:
        if s.cloud is None:
            return f"Without the points, the intervals {ASSUMED}."
        if s.moments is None:  # points that were typed into `solve`
            return f"The intervals {ASSUMED}."
        return f"The columns have changed since the fit, so the intervals {ASSUMED}."
    if clusters := s.robust.errors.clusters:
        return (
            f"The intervals allow for rows with the same {clusters.name} being alike, and for "
            f"uneven spread (CR2, {clusters.count:,} clusters)."
        )
    if s.robust.method == JACKKNIFE:
        return f"{ALLOWED}."
    if s.robust.method == BY_ROW:
        return f"{ALLOWED}, and for {NEIGHBOURS_ALIKE}. {unless_independent()}"
    return f"{ALLOWED}, and for rows close in {s.name_x} being alike (autocorrelation)."
