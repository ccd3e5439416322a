"""Exact sums against Python's own integers, with no tolerance."""

from fractions import Fraction

import numpy as np
import pytest

from sdline.sums.exact import ExactSums, exact_moments
from tests.sums.oracle import centred_sums

KINDS = {
    "floats": lambda rng, n: rng.normal(size=n),
    "all sizes": lambda rng, n: np.r_[5e-324, 1.7e308, 0, 10.0 ** rng.uniform(-300, 300, n - 3)],
    "largest digits": lambda rng, n: -2 + rng.integers(1, 3, n) * 2.0**-52,
    "float16": lambda rng, n: rng.normal(size=n).astype(np.float16),
    "int64": lambda rng, n: rng.integers(-(2**63), 2**63, n) >> rng.integers(64, size=n),
    "near int64's limit when squared": lambda rng, n: rng.integers(2**30 - 9, 2**30, n),
    "uint64": lambda rng, n: rng.integers(2**64 - 99, 2**64, n, np.uint64),
    "booleans": lambda rng, n: rng.random(n) < 0.5,
    "zeros": lambda _, n: np.zeros(n),
}


def check(m, x, y, weights):
    assert (m.n, m.mean_x, m.mean_y, m.sxx, m.sxy, m.syy) == centred_sums(x, y, weights)


@pytest.mark.parametrize("heaviest", [None, 2**53])
@pytest.mark.parametrize("kind", KINDS)
def test_long_and_short_groups_added_in_batches(kind, heaviest):
    rng, rows = np.random.default_rng(0), 900
    x, y = KINDS[kind](rng, rows), rng.normal(size=rows)
    weights = heaviest and rng.integers(1, heaviest, rows)
    groups, sums = rng.choice(3, rows, p=[0.1, 0.85, 0.05]), ExactSums(3)
    for batch in (slice(0, 50), slice(50, 50), slice(50, 850), slice(850, None)):
        sums.add(x[batch], y[batch], heaviest and weights[batch], groups[batch])
    for group in range(3):
        own = groups == group
        check(sums.moments(group), x[own], y[own], heaviest and weights[own])


@pytest.mark.parametrize("weight", [None, 2**12 - 1])
def test_the_largest_digits_add_up_over_several_pieces(weight):
    x = KINDS["largest digits"](np.random.default_rng(1), 2**15 + 3)
    weights = weight and np.full(len(x), weight)
    check(exact_moments(x, x[::-1], weights), x, x[::-1], weights)


def test_fractions_are_summed_as_they_are():
    x = np.array([Fraction(at, 3) for at in range(300)])
    y, weights = x * x / 7 + 10**40, np.arange(1, 301)
    check(exact_moments(x, y, weights), x, y, weights)
