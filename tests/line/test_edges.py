"""Values and operations at the edge of what floats, dates and summaries can hold."""

import datetime as dt
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import sdline
from sdline.core.formulas import sqrt

X, Y = [1, 2, 3, 4, 6, 9], [2, 1, 5, 4, 9, 7]
FIVE = {"mean_x": 30, "sd_x": 4, "mean_y": 9, "sd_y": 2.5, "r": 0.85}
DAYS = [dt.date(2024, 1, day) for day in X]


@pytest.mark.parametrize("noise", [1e-4, 1e-9, 1e-14])
@pytest.mark.parametrize("sign", [1, -1])
def test_every_intercept_of_a_close_fit_keeps_its_digits(noise, sign):
    ys = [Fraction(sign * 2 * x + noise * y) for x, y in zip(X, Y, strict=True)]
    mean_x, mean_y = Fraction(sum(X), 6), sum(ys) / 6
    sxx, syy = sum((x - mean_x) ** 2 for x in X), sum((y - mean_y) ** 2 for y in ys)
    sxy = sum((x - mean_x) * (y - mean_y) for x, y in zip(X, ys, strict=True))
    s = sdline.fit(X, [float(y) for y in ys])
    for line, slope in ((s.x_on_y, syy / sxy), (s.sd_line, sign * sqrt(syy / sxx))):
        expected = float(mean_y - slope * mean_x)
        assert line.drawn_intercept == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("offset", [10**15, 2**62])
def test_solving_for_x_far_from_zero_gives_back_the_y(offset):
    s = sdline.fit(np.array(X) + offset, Y)
    assert s.x_that_predicts(3.3).predicted_y == pytest.approx(3.3, rel=1e-14)
    assert s.x_that_predicts([3, 4]).predicted_y == pytest.approx([3, 4], rel=1e-14)
    assert [finding.kind for finding in s.predict_y(offset + 100).findings] == ["extrapolation"]


def test_a_samples_own_timestamps_are_no_extrapolation():
    for seed in range(30):
        ticks = np.random.default_rng(seed).integers(0, 10**17, 6)
        moments = np.datetime64("2024-01-01", "ns") + ticks
        assert sdline.fit(moments, Y).predict_y(moments).findings == ()


@pytest.mark.parametrize(
    "two_days",
    [dt.timedelta(2), pd.Timedelta(hours=48), np.timedelta64(172_800 * 10**9, "ns"), np.array(2.0)],
)
def test_one_duration_counts_in_days_as_a_column_does(two_days):
    expected = np.polyval(np.polyfit(X, Y, 1), 2)
    assert sdline.fit(np.array(X, "m8[D]"), Y).predict_y(two_days).value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: sdline.fit(DAYS, Y).predict_y(pd.NaT), "missing"),
        (lambda: sdline.fit(DAYS, Y).predict_y(np.datetime64("NaT", "D")), "missing"),
        (lambda: sdline.fit(DAYS, Y).predict_y("2024-01-02"), "datetime.date"),
        (lambda: sdline.fit(DAYS, Y) + sdline.fit(X, Y), "dates in one sample"),
        (lambda: sdline.fit(X, Y).rescale_x(times=1e308), "beyond what a float can hold"),
        (lambda: sdline.fit(X, Y).correct_point(3, 4), "not a point"),
        (lambda: sdline.Summary(**FIVE, n=3).remove_point(30, 9), "cannot be in this sample"),
        (lambda: sdline.Summary(**FIVE | {"r": 1 + 2**-52}), "r is 1.0000000000000002"),
    ],
)
def test_what_has_no_answer_is_refused(ask, message):
    with pytest.raises(sdline.SdlineError, match=message):
        ask()


def test_names_need_not_be_text():
    assert "y = −6.9375 + 0.53125 × 2019" in str(sdline.Summary(**FIVE, name_x=2019, name_y=None))


def test_two_series_of_one_name_are_told_apart():
    before, after = pd.Series(X, name="score"), pd.Series(Y, name="score")
    for result in (sdline.fit(before, after), sdline.fit_logs(before, after, log_x=True)):
        assert result.to_text().startswith("Where score is ")
        assert ", score (y) is higher" in result.to_text()
        assert not result.findings
    weighted = sdline.fit(before, Y, precision=1 / before**2)
    assert (weighted.name_x, weighted.weights.name) == ("score", "score (precision)")


@pytest.mark.parametrize("logs", [{}, {"log_x": True}, {"log_y": True}])
def test_one_column_as_both_x_and_y_is_pointed_out(logs):
    result = (sdline.fit_logs if logs else sdline.fit)("size", "size", {"size": X}, **logs)
    assert result.findings[0].message.startswith("x and y are both size. ")
