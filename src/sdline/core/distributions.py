"""The normal and t distributions. SciPy is slow to load, so only t loads it, on use."""

import math
from statistics import NormalDist

from sdline.core.formulas import Value

_MANY_DF, _MOST_DF = 1e5, 1e100


def normal_cdf(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def normal_quantile(share: float) -> float:
    return NormalDist().inv_cdf(share)


def normal_critical(level: float) -> float:
    """The z that leaves `level` in the middle."""
    return -normal_quantile((1 - level) / 2)


def t_cdf(t: Value, df: Value) -> Value:
    if isinstance(t, float) and _is_many(df):  # Hill's Algorithm 395, to its first correction
        y = (df - 0.5) * math.log1p(t * t / df)
        return normal_cdf(math.copysign(math.sqrt(y) * (1 + (y + 3) / (48 * (df - 0.5) ** 2)), t))
    from scipy.special import stdtr

    return stdtr(df * 1.0, t)


def t_critical(level: Value, df: Value) -> Value:
    """The t that leaves `level` in the middle."""
    if isinstance(level, float) and 0 < level < 1 and _is_many(df):  # Fisher's expansion
        z = normal_critical(level)
        return z + (z**3 + z) / (4 * df) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * df * df)
    from scipy.special import stdtrit

    return -stdtrit(df * 1.0, (1 - level) / 2)


def _is_many(df: Value) -> bool:
    """Here short series match SciPy, whose import would be much of the time for a long file."""
    return isinstance(df, int | float) and _MANY_DF <= df < _MOST_DF


def two_sided_p(t: Value, df: Value) -> Value:
    return 2 * t_cdf(-abs(t), df)
