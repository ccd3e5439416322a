"""Givens with too few digits to work from: one that is rounded to 0, or a program's .001."""

from collections.abc import Iterable

from sdline.relations.arithmetic import quoted
from sdline.relations.derivation import Derivation, Premise
from sdline.relations.quantities import FIVE
from sdline.solver.conflicts import Clash, called
from sdline.solver.rounding import SMALL_GAP, relative_gap, span, without

_ZERO_WITH_R = ("r", "r_squared", "slope", "slope_x_on_y", "cov", "sxy", "t", "f", "sign_r")


def inexact_zeros(found: Derivation) -> list[Premise]:
    """Givens such as b = 0.00 that are small but not 0."""
    kept = FIVE if all(name in found.givens for name in FIVE) else ()
    zeros = [g for g in found.givens.values() if g.half_unit and not g.value and g.name not in kept]
    errors = [given for given in zeros if given.name in ("slope_se", "intercept_se")]
    with_r = [given for given in zeros if given.name in _ZERO_WITH_R]
    if not (errors or with_r):
        return []
    rest = without(found, *errors, *with_r).values
    if rest.get("sd_y") == 0:
        return []  # where y is constant, they are exact
    is_correlated = any(map(rest.get, _ZERO_WITH_R)) or rest.get("p", 1) < 1
    return errors + [g for g in with_r if is_correlated or (errors and g.name == "slope")]


def clash_with_zeros(found: Derivation, zeros: Iterable[Premise]) -> Clash | None:
    """Where `found` implies one of them, and its digits leave that too far from 0."""
    for zero in (zero for zero in zeros if zero.name in found.values):
        low, high = span(found, name := zero.name)
        if low > zero.half_unit or high < -zero.half_unit:
            why = f"{called(name)} would be {quoted(found.values[name])}, not 0"
            return Clash((*found.sources([name]), *zero.sources), why, found.steps([name]))
    return None


def too_coarse(printed: Iterable[Premise]) -> Premise | None:
    """A program's slope or its SE, if it has so few digits that their ratio is not the t."""
    named = {given.name: given for given in printed}
    if not {"slope", "slope_se", "t"} <= named.keys():
        return None
    slope, error, t = named["slope"], named["slope_se"], named["t"]
    if error.value and relative_gap(slope.value, error.value * t.value) <= SMALL_GAP:
        return None
    coarsest = min((t, error, slope), key=lambda g: abs(g.value) / (g.half_unit or 1))
    return None if coarsest is t else coarsest
