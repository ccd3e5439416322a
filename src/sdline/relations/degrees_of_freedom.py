"""The degrees of freedom at which a test has a given p, which is how t or r, with p, fixes n.

Each result falls as either argument rises. It is 0 where p is too large for any sample, and
infinite where p is too small.
"""

import math
from collections.abc import Callable

from sdline.core.distributions import two_sided_p

_FEWEST, _MOST = 1e-3, 1e15
_MOST_STEPS, _CLOSE = 100, 1e-14


def from_t(size_of_t: float, p: float) -> float:
    """
    >>> round(from_t(2.228139, 0.05), 3), from_t(1.9, 0.05)
    (10.0, inf)
    """
    return _where_p_is(p, lambda df: size_of_t)


def from_r_squared(r_squared: float, p: float) -> float:
    odds = r_squared / (1 - r_squared) if r_squared < 1 else math.inf
    return _where_p_is(p, lambda df: math.sqrt(df * odds))


def _where_p_is(p: float, t_at: Callable[[float], float]) -> float:
    """Bisection on log df, and then the secant method, held within the same bracket."""

    def excess(df: float) -> float:
        return float(two_sided_p(t_at(df), df)) - p

    low, high = _FEWEST, _MOST
    if excess(high) >= 0:
        return math.inf
    if not (last_excess := excess(low)) >= 0:
        return 0.0
    last, df = low, math.sqrt(low * high)
    for _ in range(_MOST_STEPS):
        here = excess(df)
        low, high = (df, high) if here >= 0 else (low, df)
        guess = math.nan
        if high < 1.1 * low and here != last_excess:
            guess = df - here * (df - last) / (here - last_excess)
        if abs(guess - df) <= _CLOSE * df or high - low <= _CLOSE * df:
            break
        last, last_excess, df = df, here, guess if low < guess < high else math.sqrt(low * high)
    return df
