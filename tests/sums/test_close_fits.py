"""Close fits, which are summed about a rough line, against exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import polars as pl
import pytest

import sdline
from sdline.groups import estimates
from sdline.sums import acceleration, reduction
from sdline.sums.residuals import residual
from tests.sums.oracle import centred_sums

ROWS = 12_000


def kinds():
    generator = np.random.default_rng(0)
    z, noise = generator.uniform(-2, 2, ROWS), generator.normal(size=ROWS)
    steps = np.arange(ROWS)
    nanoseconds = 17 * 10**17 + steps * (10**13 + 1)
    return {
        "a calibration through 0": (z + 5, 3 * (z + 5) + 1e-4 * noise),
        "falling": (z + 5, 7e3 - math.pi * z + 1e-9 * noise),
        "off a line by rounding alone": (z + 5, 0.3 * (z + 5) + 1),
        "seconds since 1970": (steps, 1.7e9 + 0.1 * steps + 1e-4 * noise),
        "two clocks in nanoseconds": (nanoseconds, nanoseconds + steps * 999 + steps**2 % 4001),
        "float32": (z.astype(np.float32) + 4, (z / 3 + 1).astype(np.float32)),
        "tiny": ((z + 5) * 1e-50, (z + 7 + 1e-6 * noise) * 1e-40),
    }


KINDS = kinds()


def assert_nine_digits(found, x, y, weights=None):
    _, mean_x, mean_y, sxx, sxy, syy = centred_sums(x, y, weights)
    expected = {
        "mean_y": mean_y,
        "slope": sxy / sxx,
        "intercept": mean_y - sxy / sxx * mean_x,
        "slope_x_on_y": sxy / syy,
        "intercept_x_on_y": mean_x - sxy / syy * mean_y,
    }
    for name, value in expected.items():
        assert found[name] == pytest.approx(float(value), rel=1e-9, abs=0), name
    unexplained = float(1 - sxy**2 / (sxx * syy))
    assert (found["rms_error"] / found["sd_y"]) ** 2 == pytest.approx(unexplained, rel=1e-9, abs=0)


@pytest.fixture
def without_exact_sums(monkeypatch):
    monkeypatch.delattr(reduction, "exact_moments")
    monkeypatch.delattr(estimates.ExactSums, "add")


def test_a_residual_is_right_to_its_own_last_digits():
    x, slope, intercept = np.random.default_rng(1).normal(size=(3, 500)) * [[1e9], [1], [1e9]]
    y = intercept + slope * x
    for *given, found in zip(x, y, slope, intercept, residual(x, y, slope, intercept), strict=True):
        across, up, b, a = map(Fraction, given)
        assert found == pytest.approx(float(up - a - b * across), rel=1e-12, abs=1e-22)


@pytest.mark.parametrize("kind", KINDS)
def test_one_sample_needs_no_exact_sums(kind, without_exact_sums, monkeypatch):
    found = []
    for compiled in (False, True):
        monkeypatch.setattr(acceleration, "for_one_sample", lambda compiled=compiled: compiled)
        found.append(sdline.fit(*KINDS[kind]))
    assert found[0].moments == found[1].moments
    assert_nine_digits(found[0].quantities(), *KINDS[kind])


@pytest.mark.parametrize("weighting", [None, "counts", "precision"])
@pytest.mark.parametrize("kind", KINDS)
def test_groups_need_no_exact_sums(kind, weighting, without_exact_sums, monkeypatch):
    (x, y), key, w = KINDS[kind], np.arange(ROWS) % 3, np.arange(ROWS) % 4 + 1
    names = ["mean_y", "slope", "intercept", "slope_x_on_y", "intercept_x_on_y"]
    frames = []
    for compiled in (False, True):
        monkeypatch.setattr(acceleration, "for_groups", lambda *_, compiled=compiled: compiled)
        fits = sdline.fit_groups(x, y, by=key, **{weighting: w} if weighting else {})
        frames.append(fits.to_frame([*names, "rms_error", "sd_y"]))
    assert frames[0].equals(frames[1])
    for row in frames[0].to_dicts():
        own = key == row["group"]
        assert_nine_digits(row, x[own], y[own], w[own] if weighting else None)


def test_close_exact_and_loose_groups_in_a_file_of_several_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("sdline.groups.streamed._LEAST_ROWS", 1)
    x, y = KINDS["falling"]
    key = np.where(np.arange(ROWS) % 20 < 2, np.arange(ROWS) % 20, np.arange(ROWS) // 3000 + 2)
    y = np.choose(np.minimum(key, 2), [2 * x, y[::-1], y])
    for at, part in enumerate(pl.DataFrame({"x": x, "y": y, "k": key}).iter_slices(5000)):
        part.write_parquet(tmp_path / f"{at}.parquet")
    rows = sdline.fit_groups("x", "y", by="k", data=str(tmp_path / "*.parquet")).to_dict()
    assert len(rows) == 6
    for row in rows:
        assert_nine_digits(row, x[key == row["k"]], y[key == row["k"]])


def test_far_points_along_the_line_can_be_removed():
    x, y = KINDS["a calibration through 0"]
    far = [(1e9 + step, 3 * (1e9 + step)) for step in range(5)]
    summary = sdline.fit(*np.hstack([[x, y], np.transpose(far)]))
    for point in far:
        summary = summary.remove_point(*point)
    assert_nine_digits(summary.quantities(), x, y)
