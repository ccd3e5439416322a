"""The normal and t distributions. SciPy is slow to load, so only t loads it, on use."""

import math
from statistics import NormalDist

from sdline.core.formulas import Value


def normal_cdf(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def normal_quantile(share: float) -> float:
    return NormalDist().inv_cdf(share)


def normal_critical(level: float) -> float:
    """The z that leaves `level` in the middle."""
    return -normal_quantile((1 - level) / 2)


def t_cdf(t: Value, df: Value) -> Value:
    from scipy.special import stdtr

    return stdtr(df * 1.0, t)


def t_critical(level: Value, df: Value) -> Value:
    """The t that leaves `level` in the middle."""
    from scipy.special import stdtrit

    return -stdtrit(df * 1.0, (1 - level) / 2)


def two_sided_p(t: Value, df: Value) -> Value:
    return 2 * t_cdf(-abs(t), df)
