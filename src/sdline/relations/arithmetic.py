"""The solver's numbers: 60-digit decimals, so that typed values stay exact at any scale.

Whatever is undefined raises `ArithmeticError`.
"""

import math
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache, partial

from sdline.core import distributions
from sdline.relations import degrees_of_freedom
from sdline.relations.expressions import Functions

_WORKING = Context(prec=60)
_DIGITS_OF_A_TRUE_DIFFERENCE = 40
_SMALLEST_P = 1e-100  # below this the t quantile loses its accuracy
_HALF = Decimal("0.5")


class NoRootError(ArithmeticError):
    """The square root of a negative number, or a p that no sample size gives."""


def decimal(value: Fraction | int) -> Decimal:
    return _WORKING.divide(value.numerator, value.denominator)


def add(left: Decimal, right: Decimal) -> Decimal:
    """The sum, which is exactly 0 where only rounding is left, as in 3 × (1/3) − 1."""
    total = _WORKING.add(left, right)
    cancelled = left and total.adjusted() < left.adjusted() - _DIGITS_OF_A_TRUE_DIFFERENCE
    return Decimal(0) if cancelled else total


def subtract(left: Decimal, right: Decimal) -> Decimal:
    return add(left, right.copy_negate())


@lru_cache(maxsize=256)  # a root takes as long as fifty products, and many forms share one
def _sqrt(value: Decimal) -> Decimal:
    if value < 0:
        raise NoRootError
    return _WORKING.sqrt(value)


def _sign(value: Decimal) -> Decimal:
    if not value:
        raise ArithmeticError
    return Decimal(1).copy_sign(value)


@lru_cache(maxsize=64)
def _normal_cdf(z: Decimal) -> Decimal:
    # Working from the nearer tail keeps the digits of a share that is close to 1.
    tail = Decimal(distributions.normal_cdf(-abs(float(z))))
    return _WORKING.subtract(1, tail) if z > 0 else tail


def _normal_quantile(share: Decimal) -> Decimal:
    tail = float(min(share, _WORKING.subtract(1, share)))
    if tail <= 0:
        raise ArithmeticError
    return Decimal(distributions.normal_quantile(tail)).copy_sign(subtract(share, _HALF))


def _finite(value: float) -> Decimal:
    if not math.isfinite(value):
        raise ArithmeticError
    return Decimal(float(value))


@lru_cache(maxsize=64)  # each is worked out once for its value, and again as a check
def _two_sided_p(t: Decimal, df: Decimal) -> Decimal:
    return _finite(distributions.two_sided_p(float(t), float(df)))


@lru_cache(maxsize=64)
def _t_beyond(p: Decimal, df: Decimal) -> Decimal:
    if float(p) < _SMALLEST_P:
        raise ArithmeticError
    return _finite(distributions.t_beyond(float(p), float(df)))


def _df(search: Callable[[float, float], float], size: Decimal, p: Decimal) -> Decimal:
    if not (size and _SMALLEST_P < float(p) < 1):
        raise ArithmeticError
    df = search(float(size), float(p))
    if df == math.inf:
        raise NoRootError
    return Decimal(df)


DECIMALS: Functions = {
    "number": Decimal,
    "add": add,
    "sub": subtract,
    "mul": _WORKING.multiply,
    "div": _WORKING.divide,
    "neg": Decimal.copy_negate,
    "abs": Decimal.copy_abs,
    "square": lambda value: _WORKING.multiply(value, value),
    "sqrt": _sqrt,
    "sign": _sign,
    "tanh": lambda value: Decimal(math.tanh(value)),
    "normal_cdf": _normal_cdf,
    "normal_quantile": _normal_quantile,
    "two_sided_p": _two_sided_p,
    "t_beyond": _t_beyond,
    "df_from_t": partial(_df, degrees_of_freedom.from_t),
    "df_from_r_squared": partial(_df, degrees_of_freedom.from_r_squared),
}
STAND_INS: Functions = {
    **DECIMALS,
    "sqrt": lambda value: _sqrt(abs(value)),
    "normal_quantile": lambda share: subtract(share, _HALF),
    "two_sided_p": lambda t, df: 1 / (2 + abs(t) / df),
    "t_beyond": lambda p, df: 2 + abs(p) / df,
    "df_from_t": lambda size, p: 20 + 1 / (size * p),
    "df_from_r_squared": lambda size, p: 20 + 1 / (size * p),
}
"""For asking only whether a value is defined, at made-up givens that no data may have."""
ROOTS_FROM_ZERO: Functions = {**DECIMALS, "sqrt": lambda value: _sqrt(max(value, Decimal(0)))}


def quoted(value: Decimal | float, digits: int = 5) -> str:
    """A value as a message quotes it.

    >>> quoted(-1.5), quoted(1234567.8), quoted(2 / 3)
    ('−1.5', '1234568', '0.66667')
    """
    number = float(value) + 0.0
    if math.isinf(number):
        return f"{value:.{digits}g}".replace("-", "−")  # a decimal too large for a float
    text = f"{number:.0f}" if 10**digits <= abs(number) < 1e15 else f"{number:.{digits}g}"
    return text.replace("-", "−")


def quoted_apart(value: Decimal, other: Decimal) -> str:
    """`value`, with enough digits to be told from `other`."""
    digits = next((d for d in range(5, 15) if quoted(value, d) != quoted(other, d)), 15)
    return quoted(value, digits)
