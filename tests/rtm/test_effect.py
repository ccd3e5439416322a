import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import sdline
from benchmarks.rtm import normal
from sdline import SdlineError, rtm
from sdline.rtm.treatment.regression import Regressions

EARLIER, BEFORE, AFTER = 60 + 15 * normal(np.random.default_rng(5), 300, 3)
LOW = np.quantile(BEFORE, 0.1) >= BEFORE
COIN = np.arange(300) % 2 == 0
DESIGNS = {
    "curves": {"lowest": 0.1},
    "line": {"lowest": 0.1, "method": "line"},
    "earlier": {"lowest": 0.1, "earlier": EARLIER},
    "band": {"above": 40, "below": 50},
    "ancova": {"treated": COIN},
    "ancova with a mean": {"treated": COIN, "population_mean": 55},
    "alone": {"population_mean": 70, "population_mean_after": 67},
}
each_design = pytest.mark.parametrize("options", DESIGNS.values(), ids=DESIGNS)


def kinds(result):
    return [finding.kind for finding in result.findings]


@each_design
def test_an_added_effect_and_an_added_trend_land_in_their_own_parts(options):
    plain = rtm.effect(BEFORE, AFTER, **options)
    moved = dict(options)
    if "population_mean_after" in moved:
        moved["population_mean_after"] += 3
    found = rtm.effect(BEFORE, AFTER + 3 + 5 * plain.pairs.treated, **moved)
    parts = (found.trend, found.rtm_change, found.effect)
    assert parts == pytest.approx((plain.trend + 3, plain.rtm_change, plain.effect + 5))
    assert sum(parts) == pytest.approx((AFTER + 8 - BEFORE)[plain.pairs.treated].mean())
    assert found.estimate.se == pytest.approx(plain.estimate.se)


@each_design
def test_p_is_the_level_at_which_the_interval_touches_zero(options):
    p = rtm.effect(BEFORE, AFTER, **options).p
    ends = rtm.effect(BEFORE, AFTER, **options, level=1 - p).effect_ci
    assert min(map(abs, ends)) == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize(("times", "add"), [(1e-30, 0), (1e30, 0), (1, 1e9), (-1, 0)])
def test_units_and_order_do_not_matter(times, add):
    before = np.round(BEFORE / 5)
    plain = rtm.effect(before, AFTER, lowest=0.1)
    side = "lowest" if times > 0 else "highest"
    found = rtm.effect(before[::-1] * times + add, AFTER[::-1] * times + add, **{side: 0.1})
    assert (found.effect / times, found.p) == pytest.approx((plain.effect, plain.p), rel=1e-5)


def test_the_straight_line_matches_statsmodels():
    fitted = sm.OLS(AFTER[~LOW], sm.add_constant(BEFORE[~LOW])).fit(cov_type="HC3")
    after = AFTER + LOW * np.linspace(-200, 200, 300)
    gaps = after[LOW] - fitted.predict(sm.add_constant(BEFORE[LOW]))
    line_se = fitted.get_prediction([[1, BEFORE[LOW].mean()]]).se_mean[0]
    found = rtm.effect(BEFORE, after, lowest=0.1, method="line")
    assert found.effect == pytest.approx(gaps.mean())
    assert found.estimate.se == pytest.approx(np.hypot(line_se, stats.sem(gaps)))
    assert found.paired.p == pytest.approx(stats.ttest_rel(after[LOW], BEFORE[LOW]).pvalue)


def test_the_default_effect_averages_the_weighted_fits():
    found = rtm.effect(np.exp(BEFORE / 10), np.exp(AFTER / 10), lowest=0.1)
    gaps = [fit.value for name, fit in found.alternatives.items() if name not in ("line", "ancova")]
    assert (len(gaps), found.effect) == (4, pytest.approx(np.mean(gaps)))


def test_the_near_curve_matches_one_weighted_regression_on_all_rows():
    ranks = (stats.rankdata(BEFORE) - 0.5) / 300
    after = AFTER + LOW * np.linspace(-50, 50, 300)
    weights = (1 - np.maximum(ranks, ranks[~LOW].min())) ** 2
    weights /= Regressions(BEFORE[None], after, LOW).spread ** 2
    terms = np.column_stack([LOW, BEFORE, ranks, np.ones(300)])
    slopes = sm.WLS(after, terms, weights).fit().params[1:]
    gap = rtm.effect(BEFORE, after, lowest=0.1).alternatives["near_curve"]
    assert gap.value == pytest.approx((after - terms[:, 1:] @ slopes)[LOW].mean())


def test_ancova_matches_statsmodels_from_rows_and_from_summaries():
    fitted = sm.OLS(AFTER, np.column_stack([COIN, BEFORE, np.ones(300)])).fit()
    arms = [sdline.fit(BEFORE[arm], AFTER[arm], ddof=0) for arm in (COIN, ~COIN)]
    for found in (rtm.effect(BEFORE, AFTER, treated=COIN), rtm.effect(arms[0], control=arms[1])):
        assert found.effect_ci == pytest.approx(tuple(fitted.conf_int()[0]))
        assert found.p == pytest.approx(fitted.pvalues[0])


def test_the_design_follows_from_the_data():
    def design(treated):
        return rtm.effect(BEFORE, AFTER, treated=treated).design

    with_exceptions = LOW ^ (np.arange(300) < 3)
    assert design(COIN) == "ancova"
    assert design(LOW) == design(with_exceptions) == "treated_extremes"
    assert design((BEFORE > 55) & (BEFORE < 65)) == "treated_extremes"
    assert design(np.ones(300)) == "unknown_mean"
    assert "both_extremes" in kinds(rtm.effect(BEFORE, AFTER, treated=abs(BEFORE - 60) > 25))
    by_column, by_share = (
        rtm.effect(BEFORE, AFTER, **o) for o in ({"treated": LOW}, {"lowest": 0.1})
    )
    assert by_column.to_dict() == by_share.to_dict()


@pytest.mark.parametrize(
    ("yes", "no", "options"),
    [
        (1, 0, {}),
        ("1.0", "0.0", {}),
        (True, False, {}),
        ("TRUE", "false", {}),
        ("Yes", " no", {}),
        ("drug", "Placebo", {}),
        ("treatment", "usual", {}),
        ("CBT", "TAU", {}),
        ("A", "B", {"treated_value": "a"}),
        ("A", "B", {"control_value": "B"}),
        (0, 1, {"treated_value": 0}),
        (2, 1, {"treated_value": "2"}),
        ("yes", None, {}),
        ("X", "", {}),
        ("x", None, {"treated_value": "x", "control_value": "blank"}),
    ],
)
@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_ways_to_mark_the_treated(yes, no, options, frame):
    data = frame({"a": BEFORE, "b": AFTER, "arm": [yes if flag else no for flag in COIN]})
    found = rtm.effect("a", "b", data=data, treated="arm", **options)
    assert found.effect == rtm.effect(BEFORE, AFTER, treated=COIN).effect


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        (["A", "B"], "unclear who was treated"),
        ([1, 2], "unclear who was treated"),
        (["F", "M"], "unclear who was treated"),
        (["control", "low", "high"], "unclear who was treated"),
        (["treated", "low", "high"], "unclear who the controls are"),
        (["A", None], "unclear who was treated"),
        ([None], "blank in every row"),
        ([0], "nobody is treated"),
    ],
)
def test_unclear_arms_are_refused(marks, cause):
    with pytest.raises(SdlineError, match=cause):
        rtm.effect(BEFORE, AFTER, treated=(marks * 300)[:300])


def test_a_third_arm_is_left_out_and_counted():
    found = rtm.effect(BEFORE, AFTER, treated=["control", "a", "b"] * 100, treated_value="b")
    assert (found.treated.n, found.untreated.n, found.dropped) == (100, 100, 100)


def test_ties_at_the_cut_off_are_selected():
    before = np.arange(300) % 5
    found = rtm.effect(before, before + AFTER / 50, lowest=0.1)
    assert (found.treated.n, kinds(found)) == (60, ["ties", "proportional_trend"])
    assert rtm.effect(before, AFTER, above=3).treated.n == 120
    assert rtm.effect(np.arange(300), AFTER, highest=0.07).treated.n == 21


def test_dropouts_are_counted_and_flagged_when_they_depend_on_the_first_measurement():
    found = rtm.effect(BEFORE, np.where(np.arange(300) % 10, AFTER, np.nan), lowest=0.1)
    assert found.dropouts_treated == LOW[::10].sum()
    assert (found.dropouts_untreated, kinds(found)) == (30 - LOW[::10].sum(), [])
    lost = COIN & (BEFORE > 70)
    assert "dropout" in kinds(rtm.effect(BEFORE, np.where(lost, np.nan, AFTER), lowest=0.1))


def test_the_detectable_effect_has_four_chances_in_five():
    found = rtm.effect(BEFORE, AFTER, treated=COIN)
    df, shift = found.estimate.df, found.detectable_effect / found.estimate.se
    assert stats.nct.sf(stats.t.isf(0.025, df), df, shift) == pytest.approx(0.8, abs=0.002)


def test_a_groups_own_mean_given_as_the_populations_is_flagged():
    group = sdline.fit(BEFORE[LOW], AFTER[LOW])
    assert "selected_sample" in kinds(rtm.effect(group, population_mean=group.mean_x))
    assert "selected_sample" in kinds(rtm.effect(group, population_mean=39, below=40))
    with pytest.raises(SdlineError, match="Population"):
        rtm.expect(group, lowest=0.1)
    with pytest.raises(SdlineError, match="Summary"):
        rtm.effect(rtm.Population(mean_x=60, sd_x=15, r=0.6))


@each_design
def test_rounding_in_noiseless_data_is_no_effect(options):
    if "earlier" in options:
        options = options | {"earlier": BEFORE - 2}
    if "population_mean_after" in options:
        options = options | {"population_mean_after": 72}
    found = rtm.effect(BEFORE, BEFORE + 2, **options)
    assert found.verdict == "no_evidence"
    assert found.trend == pytest.approx(2)


@given(
    st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 3, 50, None])] * 3, st.booleans()), max_size=25),
    st.sampled_from(["lowest", "highest", "treated", "earlier", "population_mean", "level"]),
)
def test_small_tied_panels_get_a_whole_answer_or_a_refusal(rows, way):
    earlier, before, after, flags = zip(*rows, strict=True) if rows else ((),) * 4
    special = {"treated": {"treated": flags}, "earlier": {"earlier": earlier, "lowest": 0.2}}
    try:
        found = rtm.effect(before, after, **special.get(way, {way: 0.2}))
    except SdlineError:
        return
    values = json.loads(found.to_text("json"))
    assert found.to_text(steps=True)
    if found.design != "unknown_mean":
        low, high = values["effect_ci"]
        assert low <= values["effect"] <= high
        assert (values["p"] < 1 - found.level) == (low > 0 or high < 0)


def test_a_masked_mark_is_in_neither_group():
    assert rtm.effect(BEFORE, AFTER, treated=np.ma.masked_array(COIN, LOW)).dropped == 30


def test_a_lazy_frame_is_refused():
    with pytest.raises(SdlineError, match="Collect"):
        rtm.effect("a", "b", data=pl.LazyFrame({"a": BEFORE, "b": AFTER}), lowest=0.1)
