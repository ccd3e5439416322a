"""Several periods, unequal groups and the treated alone."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import sdline
from benchmarks.rtm import PANELS, PICKS, normal, several_periods
from sdline import SdlineError, rtm

VALUES = 60 + 15 * normal(np.random.default_rng(3), 120, 6)
YEARS = [str(year) for year in range(2015, 2021)]
LOW = VALUES[2:4].sum(axis=0) <= np.quantile(VALUES[2:4].sum(axis=0), 0.2)
WIDE = pd.DataFrame(dict(zip(YEARS, VALUES, strict=True)))
WIDE = WIDE.assign(shop=[f"s{at}" for at in range(120)], coached=LOW)
LONG = WIDE.melt(["shop", "coached"], var_name="year", value_name="sales").astype({"year": int})
LONG["on"] = np.where(LONG.coached & (LONG.year >= 2019), "yes", "")
COLUMNS = {"id": "shop", "time": "year", "value": "sales"}
NAMES = WIDE.shop[LOW].tolist()
PUPILS = sdline.Summary(n=40, mean_x=150, sd_x=8, mean_y=140, sd_y=11, r=0.3)


def wide(data=WIDE, **options):
    return rtm.effect(YEARS[:4], YEARS[4:], data=data, **(options or {"treated": "coached"}))


@pytest.mark.parametrize(
    "who",
    [
        {"treated": "coached", "start": 2019},
        {"treated": "on"},
        {"treated": "on", "start": "2019"},
        {"treated": NAMES, "start": 2019},
        {"treated_units": ",".join(NAMES).upper(), "start": 2019},
    ],
)
def test_a_long_table_in_any_order_gives_the_wide_answer(who):
    found = rtm.effect(data=LONG.sample(frac=1, random_state=1), **COLUMNS, **who)
    assert found.design == "several_periods"
    assert found.effect_ci == pytest.approx(wide().effect_ci)


def test_a_missing_row_is_a_blank_cell():
    gaps = np.random.default_rng(1).random(VALUES.shape) < 0.15
    blanked = WIDE.assign(**dict(zip(YEARS, np.where(gaps, np.nan, VALUES), strict=True)))
    found = rtm.effect(data=LONG[~gaps.ravel()], **COLUMNS, treated="coached", start=2019)
    assert found.effect_ci == pytest.approx(wide(blanked).effect_ci)
    assert "gaps" in [finding.kind for finding in found.findings]


def test_the_command_takes_columns_dates_and_names(cli, tmp_path):
    WIDE.rename(columns={"2020": "last, final"}).to_csv(tmp_path / "w.csv", index=False)
    LONG.assign(year=LONG.year.astype(str) + "-03-01").to_csv(tmp_path / "l.csv", index=False)
    long = ["--id", "shop", "--time", "year", "--value", "sales", "--start", "2019-01-01"]
    columns = ["-x", ",".join(YEARS[:4]), "-y", "2019", "-y", "last, final"]
    for words in (
        [tmp_path / "w.csv", *columns, "--treated", "coached"],
        [tmp_path / "l.csv", *long, "--treated-units", ",".join(NAMES)],
    ):
        assert cli("rtm", "effect", *words, "--json").json["p"] == pytest.approx(wide().p)


def test_earlier_columns_are_periods_before():
    listed = rtm.effect(YEARS[:3], "2018", data=WIDE, lowest=0.2)
    older = {"earlier": "2015", "earlier_after": "2016"}
    assert rtm.effect("2017", "2018", data=WIDE, lowest=0.2, **older).p == listed.p


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"treated": "late", "exposure": 1}, "staggered, and counts take one wave"),
        ({"treated": "late", "start": 2017}, "turns on in 2019, 2020"),
        ({"treated": "on", "start": 2018}, "turns on in 2019"),
        ({"treated": "coached"}, "when the treatment began"),
        ({"treated_units": ["s1", "s999"], "start": 2019}, "no shop 's999'"),
        ({"treated": "on", "lowest": 0.1}, "Keep one"),
        ({"start": 2019}, "only beside untreated"),
    ],
)
def test_what_a_long_table_cannot_answer_is_refused(change, cause):
    late = LONG.coached & (LONG.year >= 2019 + (LONG.shop == NAMES[0]))
    with pytest.raises(SdlineError, match=cause):
        rtm.effect(data=LONG.assign(late=late), **COLUMNS, **change)


def test_a_gap_at_the_start_is_not_a_staggered_start():
    rows = LONG[(LONG.shop != NAMES[0]) | (LONG.year != 2019)]
    assert rtm.effect(data=rows, **COLUMNS, treated="on").periods_after == ("2019", "2020")


def test_a_trial_with_history_and_difference_in_differences_match_the_textbook():
    after, found = VALUES[4:].mean(axis=0), wide(treated="coached", randomised=True)
    fitted = sm.OLS(after, np.column_stack([LOW, *VALUES[:4], np.ones(120)])).fit()
    assert found.effect_ci == pytest.approx(tuple(fitted.conf_int()[0]))
    change = after - VALUES[:4].mean(axis=0)
    welch = stats.ttest_ind(change[LOW], change[~LOW], equal_var=False)
    assert found.did_ci == pytest.approx(tuple(welch.confidence_interval()))


def test_the_path_shows_each_periods_own_effect():
    plain = wide().path
    found = wide(WIDE.assign(**{"2020": WIDE["2020"] + 30 * LOW}))
    assert [step.treated for step in plain] == pytest.approx(VALUES[:, LOW].mean(axis=1))
    assert [s.expected for s in found.path[4:]] == pytest.approx([s.expected for s in plain[4:]])
    assert found.path[-1].treated > found.path[-1].expected_ci[1]
    (line,) = (mark for mark in found.figure().panels[0].marks if mark.id == "expected")
    assert line.y[-1] == found.path[-1].expected


@pytest.mark.parametrize(("name", "pick"), list(zip([*PANELS, *PANELS], PICKS, strict=False)))
def test_several_periods_cover_a_planted_effect(name, pick):
    covered, power, _ = several_periods(name, pick, 100)
    assert covered >= 0.92
    assert power > 0.7 or PANELS[name][0] < 200


@given(
    st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 50, None])] * 5, st.booleans()), max_size=30),
    st.sampled_from([{}, {"randomised": True}, {"method": "line"}]),
)
def test_small_gappy_histories_get_a_whole_answer_or_a_refusal(rows, options):
    *periods, flags = map(list, zip(*rows, strict=True)) if rows else [[]] * 6
    try:
        found = rtm.effect(periods[:3], periods[3:], treated=flags, **options)
    except SdlineError:
        return
    low, high = found.effect_ci
    assert low <= found.effect <= high
    assert found.to_text(steps=True)
    assert found.figure()


def test_lords_paradox_is_left_open_unless_the_trial_was_randomised():
    group = np.arange(400) < 200
    before, after = normal(np.random.default_rng(1), 400) + group
    fitted = sm.OLS(after, np.column_stack([group, before, np.ones(400)])).fit()
    treated, control = (sdline.fit(before[arm], after[arm]) for arm in (group, ~group))
    for columns, who in (((before, after), {"treated": group}), ((treated,), {"control": control})):
        found = rtm.effect(*columns, **who)
        assert (found.design, found.verdict) == ("unequal_groups", "no_evidence")
        assert found.effect_ci[0] < found.did_effect < fitted.params[0] < found.effect_ci[1]
        assert "cannot settle" in found.to_text()
        trial = rtm.effect(*columns, **who, randomised=True)
        assert trial.effect_ci == pytest.approx(tuple(fitted.conf_int()[0]))
    clear = rtm.effect(before, after + 0.3 * group, treated=group)
    touching = rtm.effect(before, after + 0.3 * group, treated=group, level=1 - clear.p)
    assert touching.effect_ci[0] == pytest.approx(0, abs=1e-8)


def test_the_populations_line_gives_the_effect():
    everyone = rtm.Population(mean_x=130, sd_x=15, mean_y=133, sd_y=18, r=0.5)
    found = rtm.effect(PUPILS, population=everyone)
    assert (found.effect, found.trend) == pytest.approx((140 - 133 - 0.6 * 20, 3))
    typed = {"mean": 130, "mean_after": 133, "sd": 15, "sd_after": 18, "r": 0.5}
    assert rtm.effect(PUPILS, **{f"population_{k}": v for k, v in typed.items()}).p == found.p
    assert "assuming no" not in found.to_text()
    assert "assuming no general" in rtm.effect(PUPILS, population_mean=130).to_text()


@pytest.mark.parametrize(("r", "slope"), [(-0.5, 0), (0.95, 1.2)])
@pytest.mark.parametrize("mean", [100, 140, 170])
def test_a_slope_that_no_population_has_is_not_extrapolated(r, slope, mean):
    group = sdline.Summary(n=40, mean_x=150, sd_x=8, mean_y=140, sd_y=11, r=r)
    found = rtm.effect(group, population_mean=mean)
    assert found.effect == pytest.approx(140 - mean - slope * (150 - mean))
    assert rtm.effect(group, population_mean=mean, method="line").slope == pytest.approx(r * 11 / 8)
    zones = getattr(found, f"means_where_{found.verdict}", None)
    inside = [
        low < mean < high for low, high in found.means_where_raised + found.means_where_lowered
    ]
    assert any(inside) == bool(zones) == (found.p < 0.05)


def test_framinghams_hypertensives_alone_show_no_effect(reference_data):
    rows = pd.read_csv(reference_data / "prepost/framingham_sbp.csv")
    x, y = rows[["SYSBP_1", "SYSBP_2"]].dropna().to_numpy().T
    high, everyone = x >= 160, rtm.Population.from_unselected(sdline.fit(x, y))
    assert rtm.effect(x[high], y[high], population_mean=x.mean()).verdict == "no_evidence"
    assert abs(rtm.effect(x[high], y[high], population=everyone).effect) < 2


@pytest.mark.parametrize(
    ("long", "totals"),
    [
        ({"exposure": "size"}, {"exposure": 8, "exposure_after": 4}),
        ({"exposure": 2}, {"exposure": 8, "exposure_after": 4}),
        (
            {"predicted": "size", "overdispersion": 0.3},
            {"predicted": 8, "predicted_after": 4, "overdispersion": 0.3},
        ),
    ],
)
def test_counts_in_a_long_table_are_added_up_on_each_side(long, totals):
    counts = np.random.default_rng(1).poisson(VALUES.mean(axis=0) / 30, VALUES.shape)
    rows = LONG.assign(sales=counts.ravel(), size=2)
    found = rtm.effect(data=rows, **COLUMNS, treated="on", **long)
    summed = rtm.effect(counts[:4].sum(axis=0), counts[4:].sum(axis=0), treated=LOW, **totals)
    assert found.ratio_ci == pytest.approx(summed.ratio_ci)
