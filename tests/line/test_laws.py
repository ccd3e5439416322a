"""Seeded properties: agreement with exact fractions, and the laws of the operations."""

import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import sdline
from tests.exact import assert_matches, exact_fit


def awkward_cloud(seed):
    """Any mix of offset, scale, closeness of fit, skew, rounding and one far point."""
    draw = np.random.default_rng(seed)
    n = int(draw.choice([3, 4, 7, 30, 200]))
    x = draw.lognormal(size=n) if draw.random() < 0.3 else draw.normal(size=n)
    y = draw.normal() * x + 10.0 ** draw.choice([1, 0, -2, -3, -6, -12]) * draw.normal(size=n)
    if draw.random() < 0.2:
        x[0] *= 1e9
    if draw.random() < 0.3:
        x, y = np.round(x * 3), np.round(y * 3)
    x, y = (
        (v + draw.choice([0, 0, 1e3, 1.7e9, -1e15])) * 10.0 ** draw.choice([0, 0, -140, -9, 140])
        for v in (x, y)
    )
    return x.tolist(), y.tolist()


clouds = st.integers(0, 2**32).map(awkward_cloud).filter(lambda cloud: exact_fit(*cloud))


@pytest.mark.parametrize("seed", range(600))
def test_fit_agrees_with_exact_fractions(seed):
    x, y = awkward_cloud(seed)
    weights = None
    if seed % 3 == 0:
        weights = [random.Random(seed + k).choice([1, 2, 9, 10**9]) for k in range(len(x))]
    if expected := exact_fit(x, y, weights):
        assert_matches(sdline.fit(x, y, counts=weights), expected)
    elif len(set(x)) == 1:
        with pytest.raises(sdline.SdlineError, match="constant"):
            sdline.fit(x, y, counts=weights)
    else:
        assert sdline.fit(x, y, counts=weights).r is None


integers = st.integers(-(2**63), 2**63 - 1) | st.integers(-9, 9)


@given(
    st.lists(st.tuples(integers, integers), min_size=3, max_size=12), st.sampled_from([0, 2**70])
)
def test_integers_that_span_64_bits_at_any_offset(rows, offset):
    x, y = ([offset + value for value in values] for values in zip(*rows, strict=True))
    assume(expected := exact_fit(x, y))
    assert_matches(sdline.fit(x, y), expected)


@given(clouds)
def test_swapping_is_fitting_the_other_way(cloud):
    x, y = cloud
    assert_matches(sdline.fit(x, y).swap(), exact_fit(y, x))


@given(clouds)
def test_the_two_slopes_multiply_to_r_squared(cloud):
    s = sdline.fit(*cloud)
    assert abs(s.r) <= 1
    assert s.y_on_x.slope * s.x_on_y.slope == pytest.approx(s.r_squared, rel=1e-12, abs=0)


@given(clouds, st.sampled_from(["32", "-0.5"]), st.sampled_from(["1.8", "-2.54", "0.001"]))
def test_rescaling_is_fitting_rescaled_points(cloud, add, times):
    x, y = cloud
    mapped = [Fraction(add) + Fraction(times) * Fraction(value) for value in x]
    rescaled = sdline.fit(x, y).rescale_x(add=float(add), times=float(times))
    assert_matches(rescaled, exact_fit(mapped, y))
    mirrored = sdline.fit(y, x).rescale_y(add=float(add), times=float(times))
    assert_matches(mirrored, exact_fit(y, mapped))


@given(clouds, st.randoms(use_true_random=False))
def test_samples_merge_in_any_order(cloud, shuffler):
    x, y = cloud
    parts = [(x[start::3], y[start::3]) for start in range(3)]
    assume(all(len(set(xs)) > 1 for xs, _ in parts))
    summaries = [sdline.fit(*part) for part in parts]
    pooled = sum(summaries)
    assert_matches(pooled, exact_fit(x, y))
    shuffler.shuffle(summaries)
    assert (summaries[0] + (summaries[1] + summaries[2])).to_dict() == pooled.to_dict()


@given(clouds)
def test_adding_and_removing_a_point(cloud):
    x, y = cloud
    assume(len(x) > 4 and (rest := exact_fit(x[1:], y[1:])))
    assert_matches(sdline.fit(x[1:], y[1:]).add_point(x[0], y[0]), exact_fit(x, y))
    assert_matches(sdline.fit(x, y).remove_point(x[0], y[0]), rest)


@given(clouds)
def test_saving_loses_nothing(cloud):
    s = sdline.fit(*cloud, name_x="größe", unit_y="kg", level=0.9)
    loaded = sdline.Summary.from_json(s.to_json())
    assert loaded == s
    assert loaded.to_dict() == s.to_dict() | {"robust": None}
    assert (loaded + loaded).to_dict() == (s + s).to_dict()
