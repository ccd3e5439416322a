"""Each group's row against exact arithmetic on that group's own points."""

import os
import subprocess
import sys
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import sdline
from sdline.groups.estimates import imprecise_groups
from tests.sums.oracle import centred_sums
from tests.sums.test_hard_numbers import CASES, CONTAINERS


def close(value, expected):
    if expected in (None, 0):
        return value == expected
    return value == pytest.approx(float(expected), rel=1e-9, abs=0)


def check_against_fractions(row, x, y, weights=None):
    weights = [1] * len(x) if weights is None else weights
    n = sum(weights)
    assert row["n"] == n
    if n < 2:
        assert "2 complete pairs" in row["reason"]
        return
    _, mean_x, mean_y, sxx, sxy, syy = centred_sums(x, y, weights)
    if sxx == 0:
        assert "constant" in row["reason"]
        assert (row["sd_x"], row["slope"], row["r"]) == (0, None, None)
        return
    slope, sse = sxy / sxx, syy - sxy**2 / sxx
    assert close(row["slope"], slope)
    assert close(Fraction(row["sd_x"]) ** 2 * (n - 1) / sxx, 1)
    assert close(Fraction(row["rms_error"]) ** 2 * (n - 1) / (sse or 1), bool(sse))
    intercept = mean_y - slope * mean_x
    slack = 0 if sse == 0 and mean_y else 1e-14 * row["sd_y"]
    assert close(row["intercept"], intercept) or abs(row["intercept"] - intercept) < slack
    if syy == 0:
        assert row["r"] is None
    elif sse == 0:
        assert row["r"] == np.sign(slope)
    else:
        assert close(row["r"] * abs(row["r"]), sxy * abs(sxy) / (sxx * syy))


@pytest.mark.parametrize("container", ["numpy", "polars"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_hard_numbers_hold_in_interleaved_groups(case, container, either_path):
    twice = case | {axis: [v for v in case[axis] for _ in "ab"] for axis in "xy"}
    x, y = (CONTAINERS[container](twice, axis) for axis in "xy")
    by, refusal = ["a", "b"] * len(case["x"]), case.get("refuse", "")
    if "infinite" in refusal or "length" in refusal:
        with pytest.raises(sdline.SdlineError, match=r"row 12 |length"):
            sdline.fit_groups(x, y, by=by)
        return
    weights = np.repeat(case["weights"], 2) if "weights" in case else None
    fits = sdline.fit_groups(x, y, by=by, counts=weights)
    rows = fits.to_dict()
    assert [row["group"] for row in rows] == by[:2]
    for row in rows:
        if refusal:
            assert ("constant" if "constant" in refusal else "complete") in row["reason"]
            assert row["findings"][0]["kind"] == "not_fitted"
            continue
        for answer in (row, fits[row["group"]].to_dict()):
            for name, expected in case["expect"].items():
                assert answer[name] == 1 if expected == 1 else close(answer[name], expected), name
        assert close(row["within_slope"], case["expect"]["slope"])
        assert close(row["pooled_slope"], case["expect"]["slope"])
        assert row["between_slope"] is None
        if case["id"] == "one-ulp-spread":
            assert "rounding" in [finding["kind"] for finding in row["findings"]]


@pytest.mark.parametrize("source", ["frame", "csv", "parquet"])
def test_hard_numbers_as_groups_of_one_table(source, either_path, tmp_path):
    cases = {
        case["id"]: case
        for case in CASES
        if case["dtype"] == ["float64"] * 2 and "expect" in case and not case["expect"]["dropped"]
    }
    data = pl.DataFrame(
        [
            {"id": name, "x": x, "y": y, "w": w}
            for name, c in cases.items()
            for x, y, w in zip(c["x"], c["y"], c.get("weights", [1] * len(c["x"])), strict=True)
        ]
    ).sample(fraction=1, shuffle=True, seed=1)
    if source != "frame":
        getattr(data, f"write_{source}")(data := tmp_path / f"hard.{source}")
    rows = sdline.fit_groups("x", "y", by="id", counts="w", data=data).to_dict()
    assert [row["id"] for row in rows] == sorted(cases)
    for row in rows:
        for name, expected in cases[row["id"]]["expect"].items():
            assert close(row[name], expected), (row["id"], name)


VALUES = st.one_of(
    st.integers(-3, 3).map(float),
    st.integers(-30, 30).map(lambda tenths: tenths / 10),
    st.integers(0, 9).map(lambda step: 1e15 + step),
    st.floats(-1e60, 1e60).filter(lambda value: not 0 < abs(value) < 1e-60),
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 3), VALUES, VALUES, st.integers(0, 3)), min_size=1))
def test_any_points(either_path, points):
    key, x, y, weights = map(np.array, zip(*points, strict=True))
    for row in sdline.fit_groups(x, y, by=key, counts=weights).to_dict():
        own = key == row["group"]
        check_against_fractions(row, x[own].tolist(), y[own].tolist(), weights[own].tolist())


@pytest.mark.parametrize("kind", [np.int8, np.int64, np.uint64, np.float32, np.float64])
def test_scores_in_many_small_groups(kind, either_path):
    rng = np.random.default_rng(2)
    key, (x, y) = rng.integers(400, size=1500), rng.integers(0, 4, (2, 1500)).astype(kind)
    for row in sdline.fit_groups(x, y, by=key).to_dict():
        own = key == row["group"]
        check_against_fractions(row, x[own].tolist(), y[own].tolist())


@pytest.mark.parametrize("noise", [0, 1e-9, 4e-3, 1])
@pytest.mark.parametrize("start", [0, 1.7e9, 2**62])
def test_long_groups(start, noise, either_path):
    rng = np.random.default_rng(3)
    key, steps = rng.choice(3, 4000, p=[0.9, 0.09, 0.01]), rng.integers(1000, size=4000)
    x, y = start + steps, 0.003 * steps + noise * rng.normal(size=4000)
    for row in sdline.fit_groups(x, y, by=key).to_dict():
        own = key == row["group"]
        check_against_fractions(row, x[own].tolist(), y[own].tolist())


def close_fit(kind, rng, rows):
    x = rng.normal(size=rows)
    if kind == "carries":  # digits as large as they come, and of one sign
        x = -(2 - rng.integers(1, 9, rows) * 2.0**-30 - 2.0**-52)
    elif kind == "left over":
        x[::7] *= 1e-12
        x[:3] = 5e-324, 1e5, 0
    elif kind == "extreme":
        x *= 1e-60
    elif kind == "int64":
        x = rng.integers(-(2**63), 2**63, rows) >> rng.integers(64, size=rows)
    elif kind == "uint64":
        x = rng.integers(2**64 - 10**9, 2**64, rows, np.uint64)
    elif kind == "small integers":
        x = rng.integers(-9, 9, rows)
    elif kind == "float32":
        x = x.astype(np.float32)
    return x, 0.3 * x.astype(float)


@pytest.mark.parametrize(
    "kind",
    ["plain", "carries", "left over", "extreme", "int64", "uint64", "small integers", "float32"],
)
@pytest.mark.parametrize("every_group", [True, False])
def test_close_fits_of_each_kind(kind, every_group, use_numba):
    rng, rows = np.random.default_rng(7), 3000
    key, (x, y) = rng.choice([1, 2, 5], rows, p=[0.9, 0.08, 0.02]), close_fit(kind, rng, rows)
    if not every_group:
        y[key == 2] = rng.normal(size=rows)[key == 2]
    y[10::50] = np.nan
    masked = np.arange(rows) % 60 == 11
    tables = []
    for compiled in (False, True):
        use_numba(compiled)
        tables.append(sdline.fit_groups(np.ma.array(x, mask=masked), y, by=key))
    assert tables[0].to_frame().equals(tables[1].to_frame())
    for row in tables[1].to_dict():
        own = (key == row["group"]) & ~masked & ~np.isnan(y)
        check_against_fractions(row, x[own].tolist(), y[own].tolist())


def test_exact_sums_of_a_huge_group_do_not_overflow(use_numba):
    use_numba(True)
    x = [-2 + step * 2.0**-20 + 2.0**-52 for step in (1, 2, 3, 5)]
    y = [0.3 * value for value in x]
    many = np.tile(x, 150_000), np.tile(y, 150_000)
    (row,) = sdline.fit_groups(*many, by=np.zeros(600_000, int)).to_dict()
    check_against_fractions(row, x, y, [150_000] * 4)


def test_exact_sums_span_batches_and_groups_keep_all_their_points(either_path):
    x, times = [0.1, 0.7, 1.3, 2.3], 140_000
    y, key = [0.3 * value for value in x], np.tile([0, 0, 0, 0, 1, 1, 1, 1], times)
    fits = sdline.fit_groups(np.tile(x + x, times), np.tile([*y, 4, 1, 3, 9], times), by=key)
    check_against_fractions(fits.to_dict()[0], x, y, [times] * 4)
    assert np.array_equal(fits[1].cloud.points().rows, np.flatnonzero(key))


def test_rounding_does_not_pile_up_in_a_huge_group(either_path):
    x, y = [0.1, 0.7, 1.3, 2.3], [0.31, 2.09, 3.87, 6.93]
    (row,) = sdline.fit_groups(x * 100_000, y * 100_000, by=np.zeros(400_000, int)).to_dict()
    check_against_fractions(row, x, y, [100_000] * 4)


def test_pairs_singles_and_constants_need_no_second_pass():
    rng = np.random.default_rng(4)
    key = np.repeat(np.arange(400), [1, 2, 5, 5] * 100)
    x = np.where(key % 4 == 2, 0.1, rng.normal(size=len(key)))
    y = np.where(key % 4 == 3, 0.0, rng.normal(size=len(key)))
    fits = sdline.fit_groups(x, y, by=key)
    assert not len(imprecise_groups(fits._grouped.moments, fits._units))


def test_a_slope_that_no_float_holds_is_a_reason():
    x, y = [1e-200, 2e-200, 4e-200, 1, 2], [1e200, 3e200, 4e200, 1, 3]
    first, second = sdline.fit_groups(x, y, by=[1, 1, 1, 2, 2]).to_dict()
    assert "beyond what a float can hold" in first["reason"]
    assert second["slope"] == 2


@pytest.mark.parametrize("groups", [3, 50_000])
@pytest.mark.parametrize("weighting", [None, "counts", "precision"])
def test_numpy_and_numba_agree_to_the_last_bit(groups, weighting, use_numba):
    rng, rows = np.random.default_rng(5), 270_000
    key = np.where(rng.random(rows) < 0.3, 1, rng.integers(groups, size=rows))
    x = np.ma.masked_less(rng.integers(2**60, size=rows), 2**54)
    y = np.where(rng.random(rows) < 0.01, np.nan, rng.normal(size=rows))
    weights = np.ma.masked_equal(rng.integers(9, size=rows), 8)
    given = {weighting: weights / 7 if weighting == "precision" else weights} if weighting else {}
    frames = []
    for compiled in (False, True):
        use_numba(compiled)
        frames.append(sdline.fit_groups(x, y, by=key, **given).to_frame())
    assert frames[0].equals(frames[1])


@pytest.mark.parametrize(
    ("role", "bad"), [("counts", 0.5), ("precision", -1), ("precision", 1e101)]
)
def test_a_weight_that_cannot_be_one_is_refused_with_its_row(role, bad, either_path):
    with pytest.raises(sdline.SdlineError, match="in row 2 "):
        sdline.fit_groups([1, 2, 3, 4], [1, 3, 2, 5], by=[0] * 4, **{role: [1, 2, bad, 1]})


THREADED = """
import hashlib, numpy as np, sdline
rng = np.random.default_rng(6)
x, y = rng.normal(size=(2, 270_000))
few, many = rng.integers(5, size=len(x)), rng.integers(10**5, size=len(x)) * 10**6
def digest(by):
    return hashlib.sha1(sdline.fit_groups(x, y, by=by).columns["slope"].tobytes()).hexdigest()
print(digest(few), digest(many))
"""
FORKED = f"""
import multiprocessing, polars
from sdline.sums import acceleration
acceleration._GROUPED_ROWS_FIRST = 0
{THREADED}
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(digest, [many]).get(100) == digest(many)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threads_and_forks_change_nothing(use_numba, monkeypatch, capsys):
    environment = os.environ | {"NUMBA_NUM_THREADS": "3"}
    on_three = subprocess.check_output([sys.executable, "-c", FORKED], env=environment, text=True)
    use_numba(True)
    for module in ("sums.grouped.hashing", "sums.grouped.one_pass", "core.threads"):
        monkeypatch.setattr(f"sdline.{module}.thread_count", lambda: 1)
    exec(THREADED, {})
    assert capsys.readouterr().out == on_three
