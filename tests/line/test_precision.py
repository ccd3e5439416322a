"""Precision weights, against R's values, exact fractions and weighted least squares by matrices."""

import json
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import sdline
from sdline import SdlineError, Summary
from sdline.line.apa import sentence

CASES = json.loads((Path(__file__).parents[1] / "cases/weights.json").read_text())


def made_up(n=80, seed=0):
    rng = np.random.default_rng(seed)
    x, w = rng.normal(10, 2, n), rng.lognormal(0, 1.2, n)
    return x, 3 + 0.5 * x + rng.normal(size=n) / np.sqrt(w), w


def wls(x, y, w):
    """Coefficients, their covariance and sigma."""
    design = np.column_stack([np.ones(len(x)), x])
    inverse = np.linalg.inv((design.T * w) @ design)
    b = inverse @ (design.T * w) @ y
    variance = w @ (y - design @ b) ** 2 / (len(x) - 2)
    return b, variance * inverse, np.sqrt(variance)


def saved(tmp_path, **columns):
    pl.DataFrame(columns).write_parquet(path := tmp_path / "rows.parquet")
    return path


def assert_same(first, second):
    first, second = first.to_dict(), second.to_dict()
    assert first.pop("method") == second.pop("method")
    for name, value in first.items():
        assert second[name] == pytest.approx(value, rel=1e-9), name


@pytest.mark.parametrize(
    "case", [c for c in CASES if "sigma" in c["expect"]], ids=lambda c: c["id"]
)
def test_values_from_r(case, request):
    data = request.getfixturevalue("reference_data") / case["file"] if "file" in case else None
    s = sdline.fit(case["x"], case["y"], data, precision=case["options"]["weights"])
    expected = dict(case["expect"])
    n, hc3 = expected.pop("df") + 2, expected.pop("se_hc3")
    for name, value in expected.items():
        assert s.to_dict()[{"se": "slope_se"}.get(name, name)] == pytest.approx(value, rel=1e-9)
    jackknife = hc3 * np.sqrt((n - 1) / n)
    assert s.robust.slope_se == pytest.approx(max(jackknife, s.slope_se), rel=1e-9)


def test_robust_errors_are_those_of_leaving_out_each_row():
    x, y, w = made_up(40)
    y = y + np.random.default_rng(1).normal(size=40) * (x - 10) ** 2

    def estimates(keep):
        (sxx, sxy), (_, syy) = np.cov(x[keep], y[keep], aweights=w[keep])
        return np.array([sxy / sxx, np.arctanh(sxy / np.sqrt(sxx * syy)), np.log(syy / sxx) / 2])

    changes = [estimates(np.arange(40) != row) - estimates(slice(None)) for row in range(40)]
    e = sdline.fit(x, y, precision=w).robust.errors
    assert e.method == 0
    expected = np.sqrt(np.square(changes).sum(axis=0) * 39 / 40)
    assert [e.slope_se, e.fisher_z_se, e.log_sd_ratio_se] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("factor", [1e-90, 1e-7, 3, 1e90])
def test_the_scale_of_the_precisions_changes_no_inference(factor):
    x, y, w = made_up()
    y[5] += 30
    first, second = (sdline.fit(x, y, precision=each) for each in (w, w * factor))
    for name, value in first.quantities().items():
        if name not in ("robust", "weighting", "sigma", "mean_precision"):
            assert getattr(second, name) == pytest.approx(value, rel=1e-9), name
    assert second.sigma == pytest.approx(first.sigma * factor**0.5)
    assert_same(first.robust, second.robust)
    assert first.checked_shape.findings == second.checked_shape.findings != ()
    ends = (s.predict_y(12).prediction_interval for s in (first, second))
    assert next(ends) == pytest.approx(next(ends))


def test_equal_precisions_are_no_weights():
    _, y, _ = made_up()
    y = np.cumsum(y - y.mean())
    plain, weighted = sdline.fit(range(80), y), sdline.fit(range(80), y, precision=[0.3] * 80)
    assert "autocorrelation" in plain.robust.method
    assert_same(plain.robust, weighted.robust)


@pytest.mark.parametrize("rows", [7, 600])
@pytest.mark.parametrize("decades", [1, 40])
def test_a_close_fit_far_from_zero_keeps_its_digits(rows, decades):
    rng = np.random.default_rng(rows)
    x, w = 1e9 + rng.normal(size=rows), 10 ** rng.uniform(-decades, decades, rows)
    y = 3 * x + 1e-5 * rng.normal(size=rows)
    a, b, c = (np.array([*map(Fraction, each)]) for each in (x, y, w))
    a, b = a - c @ a / c.sum(), b - c @ b / c.sum()
    slope = c @ (a * b) / (c @ (a * a))
    variance = c @ (b - slope * a) ** 2 / (rows - 2)
    groups = sdline.fit_groups([*x, 1], [*y, 1], by=[0] * rows + [1], precision=[*w, 1])
    for s in (sdline.fit(x, y, precision=w), groups[0]):
        assert (s.n, s.slope) == (rows, pytest.approx(float(slope), rel=1e-9))
        assert s.sigma**2 == pytest.approx(float(variance), rel=1e-8, abs=0)
        assert s.slope_se**2 == pytest.approx(float(variance / (c @ (a * a))), rel=1e-8, abs=0)


@pytest.mark.parametrize("rows", [300, 130_000])
def test_a_file_gives_what_memory_does(tmp_path, rows):
    x, y, w = made_up(rows)
    w[3], x[4], w[5], y[6] = 0, np.nan, np.nan, 1e4
    memory = sdline.fit(x, y, precision=w)
    file = sdline.fit("x", "y", saved(tmp_path, x=x, y=y, w=w), precision="w")
    assert (file.n, file.dropped) == (memory.n, memory.dropped) == (rows - 3, 2)
    assert_same(memory.robust, file.robust)
    assert file.predict_x(9).robust_mean_ci == pytest.approx(memory.predict_x(9).robust_mean_ci)
    rest = w > 0
    rest[[4, 6]] = False
    shape = file.checked_shape
    assert (shape.outliers or shape.influential).slope_without == pytest.approx(
        wls(x[rest], y[rest], w[rest])[0][1]
    )


def test_the_checks_allow_for_each_rows_precision():
    rng = np.random.default_rng(3)
    x = rng.uniform(1, 30, 200)
    y, w = x + x * rng.normal(size=200) / 5, 1 / x**2
    assert sdline.fit(x, y).checked_shape.fan
    assert not sdline.fit(x, y, precision=w).checked_shape.findings
    y[at := np.argsort(x)[20]] += 8  # nothing beside the spread at large x
    assert sdline.fit(x, y, precision=w).checked_shape.outliers.rows == (at,)


def test_precisions_that_go_with_the_values_are_not_autocorrelation():
    x, y, _ = made_up(50_000)
    assert sdline.fit(x, y, precision=np.exp(x / 3 + np.tanh(y - 8))).robust.method == "jackknife"


def test_a_new_case_has_a_stated_precision():
    x, y, w = made_up()
    b, covariance, sigma = wls(x, y, w)
    at = np.array([1, 12])
    for given, precision, said in ((None, w.mean(), "average precision"), (7, 7, "precision of 7")):
        p = sdline.fit(x, y, precision=w, new_precision=given).predict_y(12)
        half = stats.t.ppf(0.975, 78) * np.sqrt(sigma**2 / precision + at @ covariance @ at)
        assert p.prediction_interval == pytest.approx((at @ b - half, at @ b + half))
        assert said in " ".join(p.to_text().split())
    with pytest.raises(SdlineError, match="for a fit with precision="):
        sdline.fit(x, y, new_precision=2)


def test_a_reading_has_the_precision_of_the_standards_beside_it():
    x = np.repeat([1.0, 2, 5, 10, 50, 100], 3)
    y, w = 2 * x * (1 + 0.03 * np.random.default_rng(0).normal(size=18)), 1 / x**2
    b, covariance, sigma = wls(x, y, w)
    s = sdline.fit(x, y, precision=w, calibrate=150)
    for end in s.calibrated_x_ci:  # where Fieller's t is at its limit
        at = np.array([1, end])
        se = np.sqrt((sigma * s.calibrated_x) ** 2 + at @ covariance @ at)
        assert abs(150 - at @ b) / se == pytest.approx(stats.t.ppf(0.975, 16))
    assert "precision of the rows at its x" in s.to_text(steps=True)


def test_pooling_saving_and_pickling_keep_the_precisions():
    x, y, w = made_up()
    w[:30] *= 50
    whole = sdline.fit(x, y, precision=w)
    parts = [sdline.fit(x[p], y[p], precision=w[p]) for p in (slice(30), slice(30, None))]
    first, second = (Summary.from_json(part.to_json()) for part in parts)
    for s in (first + second, pickle.loads(pickle.dumps(whole)), whole.swap().swap()):
        for name in ("n", "slope", "slope_se", "intercept_se", "sigma", "mean_precision"):
            assert getattr(s, name) == pytest.approx(getattr(whole, name), rel=1e-12)
    with pytest.raises(SdlineError, match="weighted by precision and the other is not"):
        sdline.fit(x, y) + first
    for change in (first.add_point, first.remove_point):
        with pytest.raises(SdlineError, match="no precision"):
            change(x[0], y[0])


def test_only_precisions_need_the_second_format():
    x, y, w = made_up()
    fits = (sdline.fit(x, y, **how) for how in ({}, {"counts": np.ceil(w)}, {"precision": w}))
    assert [json.loads(s.to_json())["version"] for s in fits] == [1, 1, 2]


def test_the_answer_names_the_weighting():
    data = dict(zip("xyw", made_up(), strict=True)) | {"k": [2] * 80}
    s = sdline.fit("x", "y", data, precision="w")
    assert "weighted by w" in sentence(s)
    assert "Scale the precisions" in s.to_text(steps=True)
    assert (
        "inverse variances" in sdline.fit_logs("x", "y", data, log_x=True, precision="w").to_text()
    )
    assert sdline.fit("x", "y", data, counts="k").weighting == "counts"
    assert "larger dots count more" in s.figure().title


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, 2, 3]}, "counts=.*precision="),
        ({"counts": [1, 2.5, 3]}, r"2\.5 in row 1.*use precision="),
        ({"precision": [1, -2, 3]}, "-2 in row 1"),
        ({"precision": [1, np.inf, 3]}, "infinite"),
        ({"precision": [1, 2, 3], "counts": [1, 2, 3]}, "not both"),
    ],
)
def test_refusals(options, message):
    for function, more in (
        (sdline.fit, {}),
        (sdline.fit_logs, {"log_y": True}),
        (sdline.fit_groups, {"by": [1, 1, 1]}),
    ):
        with pytest.raises(SdlineError, match=message):
            function([1, 2, 3], [2, 1, 4], **options, **more)


def test_the_command_refuses_weights(cli):
    ran = cli("fit", "rows.csv", "--weights", "w")
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert "--counts" in ran.err
    assert "--precision" in ran.err


@pytest.mark.parametrize("in_file", [False, True])
def test_groups_and_their_overall_lines(tmp_path, in_file):
    x, y, w = made_up(120)
    key = np.arange(120) % 3
    x, y, w = x + key, y - 2 * key, w * 10.0**-key / 100
    data = {"x": [*x, 1, 2], "y": [*y, 1, np.nan], "w": [*w, 0, 5], "k": [*key, 3, 0]}
    data = saved(tmp_path, **{n: np.array(v) for n, v in data.items()}) if in_file else data
    fits = sdline.fit_groups("x", "y", data, by="k", precision="w")
    assert (fits.n.tolist(), fits.dropped.tolist()) == ([40, 40, 40, 0], [1, 0, 0, 0])
    for k, record in enumerate(fits.to_dict()[:3]):
        own = sdline.fit(x[key == k], y[key == k], precision=w[key == k])
        for name in ("slope", "slope_se", "p", "sigma", "residual_sd", "mean_precision"):
            assert record[name] == pytest.approx(getattr(own, name), rel=1e-9)
            assert getattr(fits[k], name) == pytest.approx(record[name])
        assert_same(own.robust, fits[k].robust)
        assert record["robust"]["slope_ci"] == pytest.approx(own.robust.slope_ci)
    assert fits.to_frame(["sigma"])["sigma"][0] == fits.to_frame()["sigma"][0] == fits.sigma[0]
    b, covariance, sigma = wls(x, y, w)
    pooled = fits.pooled.slope, fits.pooled.slope_se, fits.pooled.sigma
    assert pooled == pytest.approx((b[1], covariance[1, 1] ** 0.5, sigma))

    def solved(design):
        return np.linalg.lstsq(design * np.sqrt(w)[:, None], y * np.sqrt(w))[:2]

    levels = np.eye(3)[key]
    one = np.column_stack([x, levels])
    (common, (sse,)), (_, (sse_apart,)) = (
        solved(one),
        solved(np.hstack([levels * x[:, None], levels])),
    )
    half = stats.t.ppf(0.975, 116) * np.sqrt(sse / 116 * np.linalg.inv((one.T * w) @ one)[0, 0])
    assert fits.within_slope_ci == pytest.approx((common[0] - half, common[0] + half))
    assert fits.equal_slopes_p == pytest.approx(stats.f.sf((sse / sse_apart - 1) * 57, 2, 114))
    totals = w @ levels
    means = [(w * values) @ levels / totals for values in (x, y)]
    assert fits.between.slope == pytest.approx(wls(*means, totals)[0][1])


def test_the_residual_plot_scales_each_residual_and_its_ring():
    x, y, w = made_up()
    y[w.argmin()] += 60
    b = wls(x, y, w)[0]
    expected = (y - b[0] - b[1] * x) * np.sqrt(w / w.mean())
    (panel,) = sdline.fit(x, y, precision=w).figure(kind="residuals").panels
    drawn = {mark.id: mark.y for mark in panel.marks}
    assert drawn["points"] == pytest.approx(expected)
    assert drawn["outlier"] == pytest.approx([expected[w.argmin()]])


def test_groups_in_a_long_file_are_those_in_memory(tmp_path):
    x, y, w = made_up(1_200_000)
    w[::7] = 0
    data = {"x": x, "y": y, "w": w, "k": np.where(np.arange(len(x)) % 5, "10", "9")}
    file = sdline.fit_groups("x", "y", saved(tmp_path, **data), by="k", precision="w")
    own = data["k"] == "9"
    memory = sdline.fit(x[own], y[own], precision=w[own])
    (group,) = (file[key] for key in file if str(key) == "9")
    assert (group.n, group.sigma) == (memory.n, pytest.approx(memory.sigma))
    assert_same(memory.robust, group.robust)


@pytest.mark.parametrize("heavy", [1e8, 1e16, 1e22])
def test_a_point_that_pins_the_line_fakes_no_pattern(heavy):
    x, y, w = made_up()
    w[7], y[7] = heavy, 3 + 0.5 * x[7]
    shape = sdline.fit(x, y, precision=w).checked_shape
    assert (shape.curve, shape.fan) == (None, None)
