"""What some givens fix, even where no one form of the table gives it.

Every quantity is a function of ten free numbers. Givens fix a quantity, up to a few alternatives,
just where its gradient lies in the span of theirs.
"""

import cmath
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from operator import mul
from typing import NamedTuple

from sdline.relations.derivation import Derivation, general_routes
from sdline.relations.expressions import OPERATORS, Functions
from sdline.relations.quantities import P_VALUES, QUANTITIES
from sdline.relations.relation import Band

FREE = ("sd_x", "sd_y", "r", "n", "mean_x", "mean_y", "x", "y", "y_above", "y_below")
_ORDINARY_POINT = (1.363, 0.625, 0.551, 11.97, 1.821, -0.581, 2.873, -0.929, -0.765, 0.097)
_ORDINARY_DIRECTION = tuple(math.sin(k * k) for k in range(1, len(FREE) + 1))
_NOT_SOUGHT = ("ssr", "mean_change", "se_change", "paired_p")  # alone, not worth a slow search
_WIDEST_EXPONENT = 30  # beyond it, products of the gradients overflow in a search
_COMPLEX_STEP = 1e-30j
_ZERO = 1e-10

# The rank depends only on the arguments of a distribution, so a simpler function stands in for it.
_COMPLEX: Functions = {
    **OPERATORS,
    "sqrt": cmath.sqrt,
    "abs": lambda z: z if z.real > 0 else -z,
    "sign": lambda z: math.copysign(1, z.real),
    "tanh": cmath.tanh,
    "normal_cdf": lambda z: (1 + cmath.tanh(z)) / 2,
    "normal_quantile": lambda share: 2 * share,
    "two_sided_p": lambda t, df: (1 + t * t / df) ** (-df / 3),
    "t_beyond": lambda p, df: (1 - p) * (2 + 3 / df),
}


class Span(NamedTuple):
    independent: tuple[str, ...]
    """The givens that do not follow from those before them."""
    fixed: tuple[str, ...]
    """All that they fix."""


def jointly_fixed(found: Derivation) -> list[str]:
    """What the givens fix, and the table has not reached."""
    values = found.values
    if values.get("r_squared") in (0, 1) or values.get("sd_y") == 0 or values.get("n") == 2:
        return []  # what is missing then is undefined
    sizes = (abs(given.value.adjusted()) for given in found.givens.values() if given.value)
    if max(sizes) > _WIDEST_EXPONENT:
        return []
    # Without the sign of r, values on the SD line are ambiguous, so they are not sought.
    undirected = () if "sign_r" in values else ("sd_line_x", "sd_line_y")
    return [
        name
        for name in span_of_givens(found).fixed
        if name not in values and name not in (*undirected, *_NOT_SOUGHT)
        if not (QUANTITIES[name].helper or name.endswith(("_low", "_high")))
    ]


def span_of_givens(found: Derivation) -> Span:
    """A table's p of 0.000 says only that p is small, so it is no equation."""
    names = (name for name, given in found.givens.items() if name not in P_VALUES or given.value)
    return span_of(tuple(names), found.band)


@lru_cache(maxsize=4096)
def span_of(names: tuple[str, ...], band: Band | None) -> Span:
    """By Gram-Schmidt. What is fixed does not change along a direction that changes no given."""
    gradients = _gradients(band)
    basis: dict[str, Sequence[float]] = {}

    def across(vector: Sequence[float]) -> Sequence[float]:
        for unit in basis.values():
            along = _dot(vector, unit)
            vector = [v - along * u for v, u in zip(vector, unit, strict=True)]
        return vector

    for name in names:
        if name in gradients and math.hypot(*(rest := across(gradients[name]))) > _ZERO:
            basis[name] = _unit(across(rest))  # a second pass restores the digits that cancelled
    free = across(_ORDINARY_DIRECTION)
    fixed = (name for name, gradient in gradients.items() if abs(_dot(gradient, free)) < _ZERO)
    return Span(tuple(basis), tuple(fixed))


@cache
def _gradients(band: Band | None) -> dict[str, Sequence[float]]:
    """Unit vectors at an ordinary point, by the complex step, which loses no digits."""
    nudged = []
    for free in FREE:
        values: dict[str, complex] = dict(zip(FREE, _ORDINARY_POINT, strict=True))
        values |= {"ddof": 1, "level": 0.95, free: values[free] * (1 + _COMPLEX_STEP)}
        for name, form in general_routes(frozenset(FREE), band).items():
            values[name] = form.expr.evaluate(values, _COMPLEX)
        nudged.append(values)
    rows = {name: [values.get(name, 0).imag for values in nudged] for name in QUANTITIES}
    return {name: _unit(row) for name, row in rows.items() if any(row)}


def _dot(one: Sequence[float], other: Sequence[float]) -> float:
    return float(sum(map(mul, one, other)))


def _unit(vector: Sequence[float]) -> list[float]:
    size = math.hypot(*vector)
    return [each / size for each in vector]
