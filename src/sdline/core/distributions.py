"""The normal, t and F distributions, and a few others.

A few values are worked out here, since SciPy takes longer to load than most answers take. More
go to SciPy where it is installed. As there, an argument outside the domain gives NaN.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.util import find_spec
from statistics import NormalDist
from typing import Any

from sdline.core.formulas import Value

_NORMAL_DF = 1e25  # from here on, t is normal to the last digit of every tail that a float holds
_LOG_LARGEST = 709.0
_MOST_STEPS = 100_000
_STIRLING = (1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188)
_STIRLING_FROM = 20
_NUDGE = 1e-4
_FEW = 32


def normal_cdf(z: Value) -> Value:
    return _evaluate(lambda z: math.erfc(-z / math.sqrt(2)) / 2, lambda s, z: s.ndtr(z), z)


def normal_quantile(share: Value) -> Value:
    return _evaluate(_normal_quantile, lambda s, share: s.ndtri(share), share)


def normal_critical(level: float) -> float:
    """The z that leaves `level` in the middle."""
    return -_normal_quantile((1 - level) / 2)


def two_sided_p(t: Value, df: Value) -> Value:
    """
    >>> round(two_sided_p(1, df=1), 12)
    0.5
    """
    return _evaluate(_two_sided_p, lambda s, t, df: 2 * s.stdtr(df * 1.0, -abs(t)), t, df)


def t_cdf(t: Value, df: Value) -> Value:
    tail = two_sided_p(t, df) / 2
    return (t > 0) * (1 - tail) + (t <= 0) * tail


def t_beyond(p: Value, df: Value) -> Value:
    """The positive t whose two-sided p this is."""
    return _evaluate(_t_beyond, lambda s, p, df: -s.stdtrit(df * 1.0, p / 2), p, df)


def t_critical(level: Value, df: Value) -> Value:
    """The t that leaves `level` in the middle."""
    return t_beyond(1 - level, df)


def f_p(f: float, df_model: float, df_error: float) -> float:
    """The upper tail of F."""
    if not (f >= 0 and df_model > 0 and df_error > 0):
        return math.nan
    df_error = min(df_error, _NORMAL_DF)
    return math.exp(_log_beta_tail(df_error / 2, df_model / 2, math.sqrt(f * df_model / df_error)))


def noncentrality(t: Value, df: Value, below: Value) -> Value:
    """That of the noncentral t which has the share `below` to the left of `t`."""
    return _evaluate(_noncentrality, _noncentrality_in_scipy, t, df, below)


def _noncentrality_in_scipy(special: Any, t: Value, df: Value, below: Value) -> Value:
    rough = special.nctdtrinc(df, below, t)
    # That inverse is good to about six digits, and one secant step doubles them.
    here, next_to_it = special.nctdtr(df, rough, t), special.nctdtr(df, rough + _NUDGE, t)
    return rough + _NUDGE * (below - here) / (next_to_it - here)


def beta_interval(a: Value, b: Value, level: float) -> tuple[Value, Value]:
    """The middle `level` of a beta distribution."""
    tail = (1 - level) / 2
    return (
        _evaluate(lambda *v: 1 / (1 + _beta_odds(*v)), lambda s, *v: s.betaincinv(*v), a, b, tail),
        _evaluate(
            lambda a, b: 1 / (1 + 1 / _beta_odds(b, a, tail)),
            lambda s, a, b: s.betaincinv(a, b, 1 - tail),
            a,
            b,
        ),
    )


def gamma_interval(shape: Value, scale: Value, level: float) -> tuple[Value, Value]:
    """The middle `level` of a gamma distribution."""
    tail, b = (1 - level) / 2, _NORMAL_DF  # a beta's odds, times so large a b, are a gamma
    low = _evaluate(
        lambda a: b / _beta_odds(a, b, tail), lambda s, a: s.gammaincinv(a, tail), shape
    )
    high = _evaluate(
        lambda a: b * _beta_odds(b, a, tail), lambda s, a: s.gammainccinv(a, tail), shape
    )
    return low * scale, high * scale


def log_beta(a: Value, b: Value) -> Value:
    def single(a: float, b: float) -> float:
        return math.lgamma(min(a, b)) - _log_gamma_ratio(max(a, b), min(a, b))

    return _evaluate(single, lambda s, a, b: s.betaln(a, b), a, b)


def _evaluate(single: Callable[..., float], in_scipy: Callable[..., Any], *values: Value) -> Value:
    if not any(getattr(value, "ndim", 0) for value in values):
        return single(*map(float, values))
    if max(getattr(value, "size", 1) for value in values) > _FEW and _has_scipy():
        from scipy import special

        return in_scipy(special, *values)
    import numpy as np

    with np.errstate(all="ignore"):
        return np.vectorize(lambda *each: single(*map(float, each)), otypes=[float])(*values)


@cache
def _has_scipy() -> bool:
    return find_spec("scipy") is not None


def _normal_quantile(share: float) -> float:
    if 0 < share < 1:
        return NormalDist().inv_cdf(share)
    return {0.0: -math.inf, 1.0: math.inf}.get(share, math.nan)


def _two_sided_p(t: float, df: float) -> float:
    if math.isnan(t) or not df > 0:
        return math.nan
    df = min(df, _NORMAL_DF)
    return math.exp(_log_beta_tail(df / 2, 0.5, abs(t) / math.sqrt(df)))


@lru_cache(maxsize=1024)
def _t_beyond(p: float, df: float) -> float:
    """Newton's method on log p against log t. That curve is concave, so the method cannot stray."""
    if not (0 < p < 1 and df > 0):
        return {0.0: math.inf, 1.0: 0.0}.get(p, math.nan) if df > 0 else math.nan
    df = min(df, _NORMAL_DF)
    t = -_normal_quantile(max(p / 2, math.ulp(0)))
    for _ in range(_MOST_STEPS):
        ratio = t / math.sqrt(df)
        log_p = _log_beta_tail(df / 2, 0.5, ratio)
        step = (log_p - math.log(p)) * math.exp(log_p - _log_beta_density(df / 2, 0.5, ratio)) / 2
        if step + max(math.log(t), 0) > _LOG_LARGEST:
            return math.inf
        t *= math.exp(step)
        if abs(step) < 1e-8:  # the error that is left is about its square
            break
    return t


def _noncentrality(t: float, df: float, below: float) -> float:
    """The share below t is the mean of Φ(t·s − δ), where s is the SD of a sample with this df.

    That mean is taken by the trapezoidal rule in log s, and solved for δ by Newton's method on its
    z-score, within a bracket.
    """
    if not (math.isfinite(t) and df > 0 and 0 < below < 1):
        return math.nan
    if below > 0.5:
        return -_noncentrality(-t, df, 1 - below)
    reach = 6 / math.sqrt(df)
    step = min(0.6 / math.hypot(math.sqrt(2 * df), abs(t) * (1 + reach / 2)), 0.1)
    logs = [k * step for k in range(-int((reach + 36 / df) / step), int(min(reach, 3) / step) + 1)]
    weights = [math.exp(df * (u - math.expm1(2 * u) / 2)) for u in logs]
    total, places = math.fsum(weights), [t * math.exp(u) for u in logs]
    low, high, goal = min(places) - 40, max(places) + 40, _normal_quantile(below)
    delta = t - goal * math.sqrt(1 + t * t / (2 * df))
    for _ in range(200):
        gaps = [(w, (delta - at) / math.sqrt(2)) for w, at in zip(weights, places, strict=True)]
        z = _normal_quantile(math.fsum(w * math.erfc(gap) for w, gap in gaps) / (2 * total))
        low, high = (delta, high) if z > goal else (low, delta)
        slope = math.fsum(w * math.exp(-gap * gap) for w, gap in gaps) / total
        move = (z - goal) * math.exp(-z * z / 2) / slope if slope else math.nan
        if abs(move) < 1e-8 and abs(z - goal) < 1e-6:
            return delta + move
        delta = delta + move if low < delta + move < high else (low + high) / 2
    return delta


def _beta_odds(a: float, b: float, tail: float) -> float:
    """(1 − x) / x, where a beta has `tail` below x. Newton's method, as in `_t_beyond`."""
    log_odds = math.log(b / a)
    for _ in range(_MOST_STEPS):
        ratio = math.exp(log_odds / 2)
        log_p = _log_beta_tail(a, b, ratio)
        step = (log_p - math.log(tail)) * math.exp(log_p - _log_beta_density(a, b, ratio))
        log_odds += min(step, 5)
        if abs(step) < 1e-8 or abs(log_odds) > _LOG_LARGEST - 10:
            break
    return math.exp(log_odds)


def _log_beta_tail(a: float, b: float, ratio: float) -> float:
    """The log of the incomplete beta function I_x(a, b), at x = 1 / (1 + ratio²).

    `ratio` keeps the digits of both x and 1 − x, and the log keeps those of a far tail.
    """
    if ratio in (0, math.inf):
        return -ratio
    x, y = (1 / (1 + side * side) for side in (ratio, 1 / ratio))
    log_density = _log_beta_density(a, b, ratio)
    if (a + 1) * y > (b + 1) * x:
        return log_density - math.log(_continued_fraction(a, b, x, y))
    return math.log1p(-math.exp(log_density) / _continued_fraction(b, a, y, x))


def _log_beta_density(a: float, b: float, ratio: float) -> float:
    """The log of x^a (1 − x)^b / B(a, b)."""
    shared = math.log1p(min(ratio, 1 / ratio) ** 2)
    log_x, log_y = (-shared - 2 * max(sign * math.log(ratio), 0) for sign in (1, -1))
    return a * log_x + b * log_y + _log_gamma_ratio(max(a, b), min(a, b)) - math.lgamma(min(a, b))


def _log_gamma_ratio(a: float, b: float) -> float:
    """log Γ(a + b) − log Γ(a). For a large a the two would cancel, so Stirling's series is used."""
    if a < _STIRLING_FROM:
        return math.lgamma(a + b) - math.lgamma(a)
    series = sum(c * ((a + b) ** -(2 * k + 1) - a ** -(2 * k + 1)) for k, c in enumerate(_STIRLING))
    return (a - 0.5) * math.log1p(b / a) + b * math.log(a + b) - b + series


def _continued_fraction(a: float, b: float, x: float, y: float) -> float:
    """The even part of the incomplete beta's fraction, in which a large a cancels no digits.

    `y` is 1 − x. It is evaluated from the top down, by Lentz's method.
    """
    excess = a * y - b * x + 1
    value = upper = a * excess / (a + 1)
    lower = 0.0
    for m in range(1, _MOST_STEPS):
        shared = m * (b - m) * x / (a + 2 * m - 1)
        numerator = shared * x * (a + m - 1) * (a + b + m - 1) / (a + 2 * m - 1)
        denominator = m + shared + (a + m) * (excess + m * (1 + y)) / (a + 2 * m + 1)
        upper, lower = denominator + numerator / upper, 1 / (denominator + numerator * lower)
        value *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return value
