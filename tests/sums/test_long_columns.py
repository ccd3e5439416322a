"""Each kind of hard number, at sizes that reach each reducer, against sums of fractions."""

import gc
import math
import tracemalloc
from fractions import Fraction
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sdline
from sdline.sums import acceleration
from sdline.sums.exact import exact_moments
from tests.sums.oracle import centred_sums

DISTINCT = 300
LONG = 2**18 + 12_345


@pytest.fixture(params=["numpy", "numba"])
def path(request, monkeypatch):
    use(request.param, monkeypatch)


def use(name, monkeypatch):
    monkeypatch.setattr(acceleration, "for_one_sample", lambda: name == "numba")


def kinds():
    generator = np.random.default_rng(1)
    z, noise = generator.normal(size=(2, DISTINCT))
    y, whole = z + noise + 3, generator.integers(-1000, 1000, DISTINCT)
    level = np.arange(DISTINCT) - (DISTINCT - 1) / 2
    return {
        "ordinary": (z + 5, y),
        "offset 1e15": (1e15 + whole, whole + 500 * noise),
        "integers past 2^53": (2**60 + 1 + whole, whole + 500 * noise),
        "nanoseconds over years": (17 * 10**17 + whole * (10**14 + 1), whole + 500 * noise),
        "the ends of int64": (whole * 9 * 10**15, whole + 500 * noise),
        "the top of uint64": (2**64 - 2001 + (whole + 1000).astype(np.uint64), whole + noise),
        "int32": ((whole * 2 * 10**6).astype(np.int32), whole + 500 * noise),
        "float32": ((1e7 + whole).astype(np.float32), (whole + 500 * noise).astype(np.float32)),
        "float16 and big-endian": (z.astype(np.float16), y.astype(">f8")),
        "booleans": (z > 0, y),
        "scale 1e200": (z * 1e200, y * 1e200),
        "scale 1e-200": (z * 1e-200, y * 1e-200),
        "scale 1e-160": (z * 1e-160, y),
        "all sizes at once": (z * 10.0 ** (whole // 8), y),
        "near-perfect": (z, 3 * z + 1 + 1e-9 * noise),
        "close": (whole + 2000, 3 * (whole + 2000) + 1e-3 * noise),
        "close, with any slope": (z + 5, 7e3 - math.pi * z + 1e-7 * noise),
        "close, far from 0": (1.7e9 + 1e4 * z, 1e12 + 1e3 * z + 0.1 * noise),
        "close, in float32": (z.astype(np.float32) + 4, (z / 3 + 1).astype(np.float32)),
        "off a line by rounding alone": (z + 5, 0.3 * (z + 5) + 1),
        "close, through the origin": (
            np.r_[whole, whole] + 2000,
            3 * np.r_[whole, whole] + 6000 + np.r_[whole % 5, -(whole % 5)] / 1024,
        ),
        "just short of near-perfect": (z, z + 1 + 6e-3 * noise),
        "drifting clock": (2**60 + whole * 10**14, 2**60 + whole * (10**14 + 7) + whole % 3),
        "exact line": (whole / 4, 2 - 3 * whole / 4),
        "constant y": (z, np.full(DISTINCT, 0.1)),
        "through the origin": (np.r_[z, z] + 9, np.r_[z + 9 + noise, z + 9 - noise]),
        "r of 0": (level, level**2 + 0.25),
    }


KINDS = kinds()


@cache
def shuffled(distinct, times):
    return np.random.default_rng(2).permutation(times * distinct) % distinct


def repeated(values, times):
    """Each value so many times, in an order that is the same for every column."""
    return values[shuffled(len(values), times)]


def by_fractions(x, y, times=1):
    n, mean_x, mean_y, sxx, sxy, syy = centred_sums(x, y, [times] * len(x))

    def root(value):
        return Fraction(math.isqrt(int(value * 4**1000)), 2**1000)

    return {
        "n": n,
        "mean_x": mean_x,
        "mean_y": mean_y,
        "sd_x": root(sxx / (n - 1)),
        "sd_y": root(syy / (n - 1)),
        "slope": sxy / sxx,
        "intercept": mean_y - sxy / sxx * mean_x,
        "r": root(sxy**2 / (sxx * syy)) * (1 if sxy > 0 else -1) if syy else None,
        "residual_sd": root((syy - sxy**2 / sxx) / (n - 2)),
    }


def assert_matches(summary, expected):
    for name, value in expected.items():
        if value in (None, 0, 1, -1):
            assert getattr(summary, name) == value, name
        else:
            assert getattr(summary, name) == pytest.approx(float(value), rel=1e-9, abs=0), name


@pytest.mark.parametrize("rows", [9_000, 12_000, LONG])
@pytest.mark.parametrize("kind", KINDS)
def test_hard_kinds(kind, rows, path):
    x, y = KINDS[kind]
    times = rows // len(x)
    summary = sdline.fit(repeated(x, times), repeated(y, times))
    assert_matches(summary, by_fractions(x, y, times))
    assert summary.range_x == (float(x.min()), float(x.max()))
    assert summary.range_y == (float(y.min()), float(y.max()))


def chunked(values, missing, size):
    """Slices of one array, so that most chunks start in the middle of a bitmap's byte."""
    whole = pa.array(values, mask=missing)
    return pa.chunked_array([whole[at : at + size] for at in range(0, len(whole), size)])


CONTAINERS = {
    "nan": lambda values, missing, _: np.where(missing, np.nan, values),
    "strided": lambda values, missing, _: np.repeat(np.where(missing, np.nan, values), 2)[::2],
    "masked": lambda values, missing, _: np.ma.masked_array(values, missing),
    "pandas": lambda values, missing, _: pd.Series(pd.arrays.FloatingArray(values, missing)),
    "pandas-arrow": lambda *given: pd.Series(pd.arrays.ArrowExtensionArray(chunked(*given))),
    "polars": lambda values, missing, _: pl.from_arrow(pa.array(values, mask=missing)),
    "polars chunks": lambda *given: pl.from_arrow(chunked(*given), rechunk=False),
    "arrow chunks": chunked,
    "arrow crumbs": lambda values, missing, _: chunked(values, missing, 999),
}


@pytest.mark.parametrize("kind", ["ordinary", "near-perfect", "close"])
@pytest.mark.parametrize("container", CONTAINERS)
def test_missing_values_in_each_container(container, kind, path):
    x, y = KINDS[kind]
    times, at = LONG // DISTINCT, np.arange(DISTINCT)
    no_x, no_y = at % 7 == 0, at % 11 == 3
    columns = [
        CONTAINERS[container](
            repeated(np.where(missing, np.inf, values), times),  # hidden, so harmless
            repeated(missing, times),
            size,
        )
        for values, missing, size in ((x, no_x, 50_001), (y, no_y, 70_003))
    ]
    summary, keep = sdline.fit(*columns), ~(no_x | no_y)
    assert_matches(summary, by_fractions(x[keep], y[keep], times))
    assert summary.dropped == times * np.count_nonzero(~keep)
    assert summary.range_y == (y[keep].min(), y[keep].max())
    for limit in (None, 1000):
        points = summary.cloud.points(limit)
        assert np.array_equal(points.y, repeated(y, times)[points.rows])
        assert repeated(keep, times)[points.rows].all()


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64, np.int32])
@pytest.mark.parametrize("wrap", [lambda a: a, lambda a: pa.chunked_array([a]), pl.from_arrow])
def test_short_slices_with_nulls(wrap, dtype):
    x, y = KINDS["integers past 2^53"]
    x, missing = (x if dtype is np.int64 else x % 9973).astype(dtype), np.arange(DISTINCT) % 7 == 0
    summary = sdline.fit(wrap(pa.array(x, mask=missing)[13:290]), wrap(pa.array(y)[13:290]))
    keep = np.flatnonzero(~missing[13:290]) + 13
    assert_matches(summary, by_fractions(x[keep], y[keep]))
    assert summary.dropped == 277 - len(keep)


@pytest.mark.parametrize("dtype", [pl.Date, pl.Datetime("ns", "Asia/Tokyo"), pl.Datetime("ms")])
def test_dates_with_nulls_count_days(dtype, path):
    days = np.arange(20_000) + 100
    y = np.random.default_rng(4).normal(days, 5000)
    x = pl.Series(days).cast(pl.Date).cast(dtype).scatter(0, None)
    summary = sdline.fit(x, y)
    assert_matches(summary, by_fractions(days[1:], y[1:]))
    assert (summary.dates_x, summary.unit_x, summary.dropped) == (True, "day", 1)


@pytest.mark.parametrize(
    "x", [pl.Series(["1", "2", "3"], dtype=pl.Categorical), pa.array(["a"] * 3)]
)
def test_codes_of_categories_are_not_taken_for_numbers(x):
    x = x.dictionary_encode() if isinstance(x, pa.Array) else x
    with pytest.raises(sdline.SdlineError, match="Give numbers"):
        sdline.fit(x, [1, 2, 4])


@pytest.mark.parametrize("partner", [1.0, np.nan])
@pytest.mark.parametrize("container", ["nan", "arrow chunks"])
def test_an_infinity_is_refused_with_its_row(container, partner, path):
    x, y = np.random.default_rng(5).normal(size=(2, LONG))
    x[LONG - 5], y[LONG - 5] = partner, -np.inf
    columns = (CONTAINERS[container](values, np.isnan(values), 50_000) for values in (x, y))
    with pytest.raises(sdline.SdlineError, match=f"y is infinite .* row {LONG - 5} "):
        sdline.fit(*columns)


def test_refusals_of_long_columns(path):
    varying = np.arange(LONG, dtype=float)
    with pytest.raises(sdline.SdlineError, match=r"constant at 0\.1 "):
        sdline.fit(np.full(LONG, 0.1), varying)
    with pytest.raises(sdline.SdlineError, match=f"n is 0 after leaving out {LONG:,}"):
        sdline.fit(np.full(LONG, np.nan), varying)
    with pytest.raises(sdline.SdlineError, match=f"-1 in row {LONG - 1} "):
        sdline.fit(varying, varying, counts=np.r_[np.ones(LONG - 1), -1])


def test_a_few_complete_pairs_among_many(path):
    x, y = np.full((2, LONG), np.nan)
    x[-300:], y[-300:] = KINDS["ordinary"]
    assert_matches(sdline.fit(x, y), by_fractions(*KINDS["ordinary"]))


def test_an_origin_far_from_the_mean_costs_no_digits(path):
    x, y = np.tile(KINDS["ordinary"], LONG // DISTINCT)
    seen = slice(None, None, 2**18 // 48 | 1)  # the very rows from which the origin is taken
    x[seen] += 1e6
    expected = exact_moments(x, y, None)
    assert sdline.fit(x, y).sse == pytest.approx(float(expected.sse), rel=1e-13)
    assert sdline.fit(x, y).slope == pytest.approx(float(expected.sxy / expected.sxx), rel=1e-12)


def test_a_point_that_holds_all_the_spread_can_be_removed(path):
    times = LONG // DISTINCT
    x, y = np.tile(KINDS["ordinary"], times)
    summary = sdline.fit(np.r_[x, 1e12], np.r_[y, 2.0]).remove_point(1e12, 2.0)
    assert_matches(summary, by_fractions(*KINDS["ordinary"], times))


@pytest.mark.parametrize("slope", [3, -math.e / 1000])
def test_a_close_fit_can_be_pooled_and_shortened(slope, path):
    x = np.arange(20_000)
    y = slope * (x + np.random.default_rng(7).normal(size=len(x)))
    summary, expected = sdline.fit(x, y), by_fractions(x, y)
    assert_matches(summary, expected)
    assert_matches(
        sdline.fit(x[:12_000], y[:12_000]) + sdline.fit(x[12_000:], y[12_000:]), expected
    )
    assert_matches(summary.remove_point(x[-1], y[-1]), by_fractions(x[:-1], y[:-1]))


def test_the_one_point_off_a_line_can_be_removed(path):
    x = np.arange(LONG)
    y = x / 8 + 1
    y[5] += 1
    assert sdline.fit(x, y).remove_point(5, y[5]).sse == 0


def test_long_weights_are_repeated_rows():
    times = LONG // DISTINCT
    x, y = KINDS["offset 1e15"]
    counts = np.arange(DISTINCT) % 4
    summary = sdline.fit(np.tile(x, times), np.tile(y, times), counts=np.tile(counts, times))
    assert_matches(summary, by_fractions(np.repeat(x, counts), np.repeat(y, counts), times))


@pytest.mark.parametrize("rows", [10_001, 40_960, 3 * 2**18 + 513])
@pytest.mark.parametrize("noise", [1, 1e-5, 1e-9])
def test_numpy_and_numba_agree_to_the_last_bit(rows, noise, monkeypatch):
    generator = np.random.default_rng(rows)
    x = generator.lognormal(size=rows)
    y = generator.normal(x + 2, noise)
    y[generator.random(rows) < 0.05] = np.nan
    answers = []
    for name in ("numpy", "numba"):
        use(name, monkeypatch)
        answers.append(sdline.fit(x, y).moments)
    assert answers[0] == answers[1]


@pytest.mark.parametrize("container", ["nan", "masked", "pandas", "polars", "arrow chunks"])
def test_columns_are_not_copied(container, monkeypatch):
    use("numba", monkeypatch)
    x, y = np.random.default_rng(6).normal(size=(2, 2_000_000))
    columns = [CONTAINERS[container](values, values > 2, 100_000) for values in (x, x + y)]
    sdline.fit(*columns)
    tracemalloc.start()
    summary = sdline.fit(*columns)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.nbytes / 2
    if container == "polars":  # its memory is not traced
        own = columns[0].to_arrow().buffers()[1].address
        assert summary.cloud.x.values[:9].ctypes.data == own


@pytest.mark.parametrize("start", [0, 10**15, 10**30])
def test_decimals_keep_every_digit(start):
    steps, y = np.arange(1, 9) ** 2, np.array([2.0, 1, 4, 3, 7, 5, 9, 8])
    x = pl.Series([f"{start}.{step:02}" for step in steps] + [None]).cast(pl.Decimal(38, 2))
    exact = np.array([start + Fraction(int(step), 100) for step in steps])
    for column in (x, x.to_arrow(), x.to_arrow().cast(pa.decimal256(50, 2))):
        assert_matches(sdline.fit(column, np.r_[y, 0]), by_fractions(exact, y))


def test_a_summary_keeps_arrows_memory_for_as_long_as_it_needs_it(request):
    gc.freeze()  # older objects are then neither searched nor freed
    request.addfinalizer(gc.unfreeze)
    before = pa.total_allocated_bytes()
    x = pa.array([None, *range(20_000)])
    summary = sdline.fit(x, x)
    del x
    gc.collect()
    assert pa.total_allocated_bytes() - before >= 8 * 20_000
    del summary
    gc.collect()
    assert pa.total_allocated_bytes() == before
