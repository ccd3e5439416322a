"""The reference for property tests: the textbook's sums, in exact fractions."""

import math
from decimal import Context, Decimal
from fractions import Fraction

import pytest

WIDE = Context(prec=60)


def root(value):
    return float(WIDE.sqrt(WIDE.divide(Decimal(value.numerator), Decimal(value.denominator))))


def _whole(values):
    """Whole numbers, whose sums are quick, and their common denominator."""
    values = list(map(Fraction, values))
    common = math.lcm(*(value.denominator for value in values))
    return [value.numerator * (common // value.denominator) for value in values], common


def exact_fit(xs, ys, weights=None):
    """None where x or y is constant."""
    (xs, per_x), (ys, per_y) = _whole(xs), _whole(ys)
    rows = list(zip(xs, ys, weights or [1] * len(xs), strict=True))
    n = sum(w for _, _, w in rows)
    sum_x, sum_y = (sum(row[at] * row[2] for row in rows) for at in (0, 1))
    mean_x, mean_y = Fraction(sum_x, n * per_x), Fraction(sum_y, n * per_y)
    sxx = Fraction(sum(w * x * x for x, _, w in rows), per_x**2) - n * mean_x**2
    syy = Fraction(sum(w * y * y for _, y, w in rows), per_y**2) - n * mean_y**2
    sxy = Fraction(sum(w * x * y for x, y, w in rows), per_x * per_y) - n * mean_x * mean_y
    if not (sxx and syy):
        return None
    slope = sxy / sxx
    intercept = mean_y - slope * mean_x
    sse = syy - slope * sxy
    return {
        "n": n,
        "mean_x": float(mean_x),
        "mean_y": float(mean_y),
        "sd_x": root(sxx / (n - 1)),
        "sd_y": root(syy / (n - 1)),
        "r": root(sxy**2 / (sxx * syy)) * (1 if sxy >= 0 else -1),
        "slope": float(slope),
        "intercept": float(intercept),
        "slope_x_on_y": float(sxy / syy),
        "residual_sd": root(sse / (n - 2)),
        "slope_se": root(sse / (n - 2) / sxx),
        "intercept_se": root(sse / (n - 2) * (Fraction(1, n) + mean_x**2 / sxx)),
    }


def assert_matches(summary, expected):
    """To nine digits. A location that cancels to nearly 0 is judged against its spread."""
    floors = {
        "mean_x": expected["sd_x"],
        "mean_y": expected["sd_y"],
        "intercept": expected["sd_y"] * (expected["intercept"] != 0),
    }
    answer = summary.to_dict()
    for name, value in expected.items():
        floor = 1e-14 * floors.get(name, 0)
        assert answer[name] == pytest.approx(value, rel=1e-9, abs=floor), name
