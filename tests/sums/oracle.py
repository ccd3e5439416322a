"""The textbook's sums in Python's unbounded integers, which are far quicker than fractions."""

import math
from fractions import Fraction
from operator import mul


def _over_one_denominator(values):
    values = values.tolist() if hasattr(values, "tolist") else values
    ratios = [value.as_integer_ratio() for value in values]
    common = math.lcm(*{below for _, below in ratios})
    return [above * (common // below) for above, below in ratios], common


def centred_sums(x, y, weights=None):
    """n, both means, sxx, sxy and syy, as fractions."""
    (xs, per_x), (ys, per_y) = _over_one_denominator(x), _over_one_denominator(y)
    ws, per_w = _over_one_denominator([1] * len(xs) if weights is None else weights)
    assert len(xs) == len(ys) == len(ws)
    wx, wy = list(map(mul, ws, xs)), list(map(mul, ws, ys))
    n, sum_x, sum_y = sum(ws), sum(wx), sum(wy)
    return (
        Fraction(n, per_w),
        Fraction(sum_x, n * per_x),
        Fraction(sum_y, n * per_y),
        Fraction(n * sum(map(mul, wx, xs)) - sum_x * sum_x, n * per_w * per_x * per_x),
        Fraction(n * sum(map(mul, wx, ys)) - sum_x * sum_y, n * per_w * per_x * per_y),
        Fraction(n * sum(map(mul, wy, ys)) - sum_y * sum_y, n * per_w * per_y * per_y),
    )
