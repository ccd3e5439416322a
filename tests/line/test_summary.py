import datetime as dt
import json
import pickle

import numpy as np
import pytest
import statsmodels.api as sm

import sdline
from sdline import ContradictionError, SdlineError, Summary
from tests.cases import load
from tests.exact import assert_matches, exact_fit

TORTOISES = {"mean_x": 30, "sd_x": 4, "mean_y": 9, "sd_y": 2.5, "r": 0.85}
X, Y = [1, 2, 3, 4, 5, 6], [2, 1, 4, 3, 7, 5]
OUR_NAMES = {
    "line_inference": {
        "resid_sd": "residual_sd",
        "se_slope": "slope_se",
        "se_intercept": "intercept_se",
        "pred_interval": "prediction_interval",
    },
    "sd_line": {name: f"sd_line_{name}" for name in ("slope", "intercept", "slope_ci")},
}


def kinds(result):
    return [finding.kind for finding in result.findings]


@pytest.mark.parametrize(
    "case", [c for c in load("methods") if c["method"] in OUR_NAMES], ids=lambda c: c["id"]
)
def test_inference_from_summaries_alone(case):
    given, names = dict(case["inputs"]), OUR_NAMES[case["method"]]
    at = given.pop("x0", 0)
    s = Summary(**given)
    answer = s.to_dict() | s.predict_y(at).to_dict()
    for name in names if case["method"] == "sd_line" else case["expected"]:
        assert answer[names.get(name, name)] == pytest.approx(case["expected"][name], rel=1e-9)


@pytest.mark.parametrize("ddof", [0, 1])
def test_intervals_match_statsmodels_with_either_divisor(ddof):
    model = sm.OLS(Y, sm.add_constant(X)).fit()
    frame = model.get_prediction([[1, 2.5], [1, 9]]).summary_frame(alpha=0.1).to_numpy()
    s = Summary(
        mean_x=np.mean(X),
        mean_y=np.mean(Y),
        sd_x=np.std(X, ddof=ddof),
        sd_y=np.std(Y, ddof=ddof),
        r=np.corrcoef(X, Y)[0, 1],
        n=6,
        ddof=ddof,
    ).at_level(0.9)
    assert np.array([s.intercept_ci, s.slope_ci]) == pytest.approx(model.conf_int(0.1))
    assert s.sse == pytest.approx(model.ssr)
    assert s.predict_y([2.5, 9]).mean_ci == pytest.approx(frame[:, 2:4])
    assert s.predict_y([2.5, 9]).prediction_interval == pytest.approx(frame[:, 4:6])


def test_three_lines_in_z_scores():
    z = Summary(**TORTOISES | {"r": -0.8}).standardize()
    assert (z.y_on_x.slope, z.x_on_y.drawn_slope, z.sd_line.slope) == (-0.8, -1.25, -1)
    assert (z.mean_x, z.mean_y, z.sd_x, z.sd_y, z.n) == (0, 0, 1, 1, None)


def test_no_n_is_assumed():
    s = Summary(**TORTOISES).swap().rescale_x(times=2)
    assert (s.n, s.p, s.residual_sd, s.predict_y(1).mean_ci) == (None,) * 4
    with pytest.raises(SdlineError, match="Give n"):
        s + s


def test_r_zero_has_no_sd_line():
    s = Summary(**TORTOISES | {"r": 0})
    assert (s.sd_line.slope, s.x_on_y.drawn_slope, s.x_on_y.slope) == (None, None, 0)
    assert kinds(s) == ["no_direction"]
    with pytest.raises(SdlineError, match="slope is 0"):
        s.x_that_predicts(9)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"r": 1.2}, "r is 1.2"),
        ({"sd_x": 0}, "constant"),
        ({"sd_y": -1}, "sd_y is -1"),
        ({"mean_x": float("nan")}, "mean_x is nan"),
        ({"mean_y": "9"}, "mean_y is '9'"),
        ({"n": 2.5}, "n is 2.5"),
        ({"n": 2}, "two points"),
        ({"ddof": 2}, "ddof is 2"),
        ({"level": 95}, "level is 95"),
        ({"sd_x": 1e-200, "sd_y": 1e200}, "slope is beyond"),
    ],
)
def test_bad_numbers_are_named(change, message):
    with pytest.raises(SdlineError, match=message):
        Summary(**TORTOISES | change)


def test_extrapolation_uses_the_range_or_three_sds():
    typed, fitted = Summary(**TORTOISES), sdline.fit(X, Y)
    assert [kinds(typed.predict_y(x)) for x in (42, 42.1)] == [[], ["extrapolation"]]
    assert [kinds(fitted.predict_y(x)) for x in (6, 6.1)] == [[], ["extrapolation"]]
    assert [kinds(fitted.predict_x(y)) for y in (7, [2, 7.1])] == [[], ["extrapolation"]]


@pytest.mark.parametrize("offset", [10**15, 2**60])
def test_predictions_far_from_zero_keep_their_digits(offset):
    s = sdline.fit([offset + x for x in X] + [offset + 9], [*Y, 9])
    near = exact_fit([*X, 9], [*Y, 9])
    expected = near["intercept"] + 3 * near["slope"]
    assert s.predict_y(offset + 3).value == pytest.approx(expected, rel=1e-12)
    assert s.predict_y([offset + 3, None]).value[0] == pytest.approx(expected, rel=1e-12)
    assert s.predict_y(np.array([offset + 3])).value[0] == pytest.approx(expected, rel=1e-12)


def test_dates_predict_per_day():
    s = sdline.fit([dt.date(2024, 2, day) for day in (1, 2, 4)], [10, 12, 16])
    assert s.predict_y(dt.date(2024, 2, 3)).value == 14
    assert s.predict_y(np.array(["2024-02-03T12"], "M8[h]")).value.tolist() == [15]
    assert "rises by 2 per day" in str(s)


def test_correcting_a_wild_point_leaves_no_trace():
    s = sdline.fit([*X, 7.3e14], [*Y, 8]).correct_point((7.3e14, 8), (7.3, 8))
    assert_matches(s, exact_fit([*X, 7.3], [*Y, 8]))


def test_a_point_that_cannot_be_in_the_sample():
    with pytest.raises(ContradictionError, match="cannot be in this sample"):
        Summary(**TORTOISES, n=10).remove_point(30, 20)


def test_removing_down_to_a_constant_is_refused():
    with pytest.raises(SdlineError, match="constant"):
        sdline.fit([0.1, 0.1, 0.1, 19], [1, 2, 4, 3]).remove_point(19, 3)


def test_pooling_refuses_mixed_units_and_swapped_axes():
    s = Summary(**TORTOISES, n=10, name_x="length", name_y="mass", unit_y="kg")
    with pytest.raises(SdlineError, match="'kg' in one sample and 'g'"):
        s + s.rescale_y(times=1000, unit="g")
    with pytest.raises(SdlineError, match="Swap one"):
        s + s.swap()


def test_rounding_level_spread_is_flagged():
    assert kinds(sdline.fit([1, 2, 3], [0.3, 0.1 + 0.2, 0.3])) == ["no_direction", "rounding"]


def test_a_pickle_holds_the_numbers_but_not_the_rows():
    s = sdline.fit(np.arange(10_000), np.arange(10_000) % 7)
    assert len(pickle.dumps(s)) < 3000
    assert pickle.loads(pickle.dumps(s)).to_dict() == s.to_dict()


def test_version_1_files_open():
    text = """{"format": "sdline-summary", "version": 1, "n": 3, "mean_x": 2.0, "mean_y": 3.0,
    "sd_x": 1.0, "sd_y": 2.0, "r": 0.5, "ddof": 1, "level": 0.95, "name_x": "a", "name_y": "b",
    "unit_x": "", "unit_y": "kg", "dates_x": false, "dates_y": false, "dropped": 1,
    "range_x": [1.0, 3.0], "range_y": [1.0, 5.0], "notes": [{"kind": "k", "message": "m"}],
    "moments": {"n": "3", "origin_x": "3/2", "origin_y": "0", "offset_x": "1/2", "offset_y": "3",
    "sxx": "2", "sxy": "2", "syy": "8", "noise_x": "0", "noise_y": "0"}}"""
    s = Summary.from_json(text)
    assert (s.slope, s.intercept, s.dropped, s.unit_y, kinds(s)) == (1, 1, 1, "kg", ["k"])
    assert json.loads(s.to_json()) == json.loads(text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "Upgrade"),
        ({"version": "1"}, "damaged: its version is '1'"),
        ({"version": 2}, "'weights' is missing"),
        ({"format": "other"}, "not a saved summary"),
        ({"mean_x": 99}, "mean_x does not match"),
        ({"moments": {"n": "1/0"}}, "damaged"),
    ],
)
def test_damaged_files_are_refused(change, message):
    saved = json.loads(sdline.fit(X, Y).to_json())
    with pytest.raises(SdlineError, match=message):
        Summary.from_json(json.dumps(saved | change))


def test_a_saved_name_that_was_blanked_takes_its_default():
    saved = json.loads(sdline.fit(X, Y, name_x="length").to_json()) | {"name_x": None}
    assert str(Summary.from_json(json.dumps(saved))).startswith("Where x is higher")


def test_saved_summaries_pool_from_the_command_line(cli, tmp_path):
    files = [tmp_path / "a.json", tmp_path / "b.json"]
    sdline.fit(X[:3], Y[:3]).save(files[0])
    sdline.fit(X[3:], Y[3:]).save(files[1])
    assert cli("pool", *files, "--save", tmp_path / "both.json").status == 0
    assert_matches(Summary.load(tmp_path / "both.json"), exact_fit(X, Y))
    assert "is an input" in cli("pool", *files, "--save", files[0]).err


@pytest.mark.parametrize("r", [0.5, 1])
def test_a_prediction_whose_interval_overflows_is_refused(r):
    with pytest.raises(SdlineError, match="too far out"):
        Summary(**TORTOISES | {"r": r}, n=10).predict_y([1, None, 1e200])
