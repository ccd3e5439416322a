"""The reference for property tests: the textbook's sums, in exact fractions."""

from decimal import Context, Decimal
from fractions import Fraction

import pytest

WIDE = Context(prec=60)


def root(value):
    return float(WIDE.sqrt(WIDE.divide(Decimal(value.numerator), Decimal(value.denominator))))


def exact_fit(xs, ys, weights=None):
    """None where x or y is constant."""
    rows = [
        (Fraction(x), Fraction(y), w)
        for x, y, w in zip(xs, ys, weights or [1] * len(xs), strict=True)
    ]
    n = sum(w for _, _, w in rows)
    mean_x, mean_y = (sum(row[at] * row[2] for row in rows) / n for at in (0, 1))
    sxx = sum(w * (x - mean_x) ** 2 for x, _, w in rows)
    syy = sum(w * (y - mean_y) ** 2 for _, y, w in rows)
    sxy = sum(w * (x - mean_x) * (y - mean_y) for x, y, w in rows)
    if not (sxx and syy):
        return None
    slope = sxy / sxx
    intercept = mean_y - slope * mean_x
    sse = sum(w * (y - intercept - slope * x) ** 2 for x, y, w in rows)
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
