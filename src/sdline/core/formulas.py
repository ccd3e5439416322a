"""The formulas of the straight line, each written once.

They use arithmetic operators alone, so the same function serves floats, exact fractions, arrays
of groups, intervals and symbols. `rms_ratio` is √(1 − r²); it is passed in because data can
give it more digits than r holds. Source: Freedman, Pisani and Purves, Statistics, ch. 10-12.
"""

import math
from fractions import Fraction
from typing import Any, TypeAlias

Value: TypeAlias = Any
"""Anything with + − * / and **."""

_ROOT_BITS = 160


def sqrt(value: Value) -> Value:
    """The square root; that of a fraction is a fraction, good to 160 bits at any scale."""
    if type(value) is Fraction:
        product = value.numerator * value.denominator
        return Fraction(math.isqrt(product << 2 * _ROOT_BITS), value.denominator << _ROOT_BITS)
    return value**0.5


def slope(r: Value, sd_x: Value, sd_y: Value) -> Value:
    """Of y on x. With the SDs exchanged it is the slope of x on y."""
    return r * sd_y / sd_x


def intercept(slope: Value, mean_x: Value, mean_y: Value) -> Value:
    """Of any line through the point of averages."""
    return mean_y - slope * mean_x


def drawn_slope_x_on_y(r: Value, sd_x: Value, sd_y: Value) -> Value:
    return sd_y / (r * sd_x)


def sd_line_slope(sign: Value, sd_x: Value, sd_y: Value) -> Value:
    return sign * sd_y / sd_x


def height(slope: Value, deviation_x: Value, mean_y: Value) -> Value:
    """Of a line through the point of averages, at `deviation_x` from the mean of x."""
    return mean_y + slope * deviation_x


def z_score(value: Value, mean: Value, sd: Value) -> Value:
    return (value - mean) / sd


def predicted_z(r: Value, z: Value) -> Value:
    return r * z


def correlation(sxy: Value, sxx: Value, syy: Value) -> Value:
    return sxy / sqrt(sxx * syy)


def sd(sum_of_squares: Value, n: Value, ddof: Value) -> Value:
    return sqrt(sum_of_squares / (n - ddof))


def sum_of_squares(sd: Value, n: Value, ddof: Value) -> Value:
    return (n - ddof) * sd**2


def rms_ratio(r: Value) -> Value:
    return sqrt(1 - r**2)


def rms_error(sd_y: Value, rms_ratio: Value) -> Value:
    return sd_y * rms_ratio


def name_of_spread(n: int | None, ddof: int) -> str:
    """What to call `rms_error`, which is the residuals' r.m.s. only if the SDs divide by n."""
    return "SD about the line" if n and ddof else "r.m.s. error"


def residual_sd(rms_error: Value, n: Value, ddof: Value) -> Value:
    return rms_error * sqrt((n - ddof) / (n - 2))


def slope_se(residual_sd: Value, sd_x: Value, n: Value, ddof: Value) -> Value:
    return residual_sd / (sd_x * sqrt(n - ddof))


def leverage(z_x: Value, n: Value, ddof: Value) -> Value:
    return 1 / n + z_x**2 / (n - ddof)


def mean_se(residual_sd: Value, leverage: Value) -> Value:
    """Of the line's height; at x = 0, of the intercept."""
    return residual_sd * sqrt(leverage)


def prediction_se(residual_sd: Value, leverage: Value, variance: Value = 1) -> Value:
    """Of one new case, whose `variance` is that many times the residual SD's square."""
    return residual_sd * sqrt(variance + leverage)


def t(r: Value, rms_ratio: Value, n: Value) -> Value:
    return r * sqrt(n - 2) / rms_ratio


def r_from_t(t: Value, n: Value) -> Value:
    return t / sqrt(t**2 + (n - 2))


def sd_change(sd_x: Value, sd_y: Value, r: Value) -> Value:
    """Of y − x, in a form that cannot go negative or cancel when r is near 1."""
    return sqrt((sd_y - sd_x) ** 2 + 2 * (1 - r) * sd_x * sd_y)


def r_from_sd_change(sd_x: Value, sd_y: Value, sd_change: Value) -> Value:
    return (sd_x**2 + sd_y**2 - sd_change**2) / (2 * sd_x * sd_y)


def pooled_mean(mean_1: Value, mean_2: Value, n_1: Value, n_2: Value, n: Value) -> Value:
    """Of two samples, n pairs in all. A point is a sample of 1, or of −1 if it is removed."""
    return (n_1 * mean_1 + n_2 * mean_2) / n


def pooled_sum(sum_1: Value, sum_2: Value, gaps: Value, n_1: Value, n_2: Value, n: Value) -> Value:
    """A centred sum of squares or products of two samples (Chan, Golub and LeVeque).

    `gaps` is the like square or product of the gaps between their means.
    """
    return sum_1 + sum_2 + gaps * n_1 * n_2 / n


def around(centre: Value, quantile: Value, se: Value) -> tuple[Value, Value]:
    return centre - quantile * se, centre + quantile * se


def satterthwaite_df(ses: Value, dfs: Value) -> Value:
    """For a sum of independent estimates, given arrays of their errors and their own df."""
    shares = (ses / ses.max()) ** 2
    return shares.sum() ** 2 / (shares**2 / dfs).sum()


def r_interval(r: Value, half_width_tanh: Value) -> tuple[Value, Value]:
    """Fisher's tanh(atanh r ± w), by the addition formula, which also holds at r = ±1."""
    w = half_width_tanh
    return (r - w) / (1 - r * w), (r + w) / (1 + r * w)


def sd_line_slope_factor(quantile: Value, rms_ratio: Value, n: Value) -> Value:
    """The SD line's slope times and over this is its interval (Warton and others, 2006)."""
    b = (quantile * rms_ratio) ** 2 / (n - 2)
    return sqrt(b + 1) + sqrt(b)


def sd_line_intercept_factor(size_of_r: Value, z_at_zero: Value, n: Value, ddof: Value) -> Value:
    """The standard error of the SD line's intercept, in r.m.s. errors (the same source)."""
    return sqrt((2 * (n - ddof) / (n * (1 + size_of_r)) + z_at_zero**2) / (n - 2))
