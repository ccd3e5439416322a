"""Givens with too few digits to work from: b = 0.00, r = 1.00, or a program's .001."""

from collections.abc import Iterable, Mapping

from sdline.relations.arithmetic import quoted
from sdline.relations.derivation import Derivation, Premise
from sdline.relations.quantities import FIVE, TEST_RESULTS
from sdline.solver.conflicts import Clash, called
from sdline.solver.rounding import SMALL_GAP, relative_gap, span, without

_ZERO_WITH_R = ("r", "r_squared", "slope", "slope_x_on_y", "cov", "sxy", "t", "f", "sign_r")
_ERRORS = ("slope_se", "intercept_se")
_ZERO_WITHOUT_SCATTER = (*_ERRORS, "residual_sd", "rms_error", "rms_error_x", "sse", "mse")


def rounded_to_extremes(found: Derivation) -> list[Premise]:
    """Givens that claim no correlation, or no scatter, only because they are rounded."""
    rounded = [given for given in found.givens.values() if given.half_unit]
    zeros = [given for given in rounded if not given.value]
    all_five = all(name in found.givens for name in FIVE)
    flat = [g for g in zeros if g.name in _ZERO_WITH_R and not (all_five and g.name == "r")]
    perfect = [given for given in zeros if given.name in _ZERO_WITHOUT_SCATTER]
    perfect += [g for g in rounded if g.name in ("r", "r_squared") and abs(g.value) == 1]
    if not (flat or perfect):
        return []
    rest = without(found, *flat, *perfect).values
    if rest.get("sd_y") == 0:
        return []  # where y is constant, they are exact
    is_correlated = any(map(rest.get, _ZERO_WITH_R)) or rest.get("p", 1) < 1
    is_scattered = any(map(rest.get, (*_ZERO_WITHOUT_SCATTER, *TEST_RESULTS)))
    is_scattered |= rest.get("r_squared", 1) < 1
    # A standard error may be small only because of its units, and the slope with it.
    has_no_error = any(given.name in _ERRORS for given in perfect)
    return [
        *(given for given in flat if is_correlated or (has_no_error and given.name == "slope")),
        *(given for given in perfect if is_scattered or given.name in _ERRORS),
    ]


def leaving_out(givens: Mapping[str, Premise], extremes: list[Premise]) -> dict[str, Premise]:
    """An r of −1.00 still gives its sign."""
    rest = {name: given for name, given in givens.items() if given not in extremes}
    for r in (given for given in extremes if given.name == "r" and given.value):
        rest.setdefault("sign_r", Premise("sign_r", r.value, sources=r.sources, firm=True))
    return rest


def clash_with(found: Derivation, extremes: Iterable[Premise]) -> Clash | None:
    """Where `found` implies one of them, and its digits leave that too far from what was typed."""
    for given in (given for given in extremes if given.name in found.values):
        low, high = span(found, name := given.name)
        if low > given.value + given.half_unit or high < given.value - given.half_unit:
            why = f"{called(name)} would be {quoted(found.values[name])}, not {quoted(given.value)}"
            sources = dict.fromkeys((*found.sources([name]), *given.sources))
            return Clash(tuple(sources), why, found.steps([name]))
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
