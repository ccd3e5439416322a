"""Data as people really have them: effects that grow with size, two scales, untidy labels."""

import re

import numpy as np
import pandas as pd
import pytest

from sdline import SdlineError, rtm
from sdline.rtm.periods import read_periods

LONG = {"id": "shop", "time": "month", "value": "sales", "treated": "coached"}


@pytest.mark.parametrize("periods", [1, 5])
@pytest.mark.parametrize("kind", ["rise", "fall", "even"])
def test_an_effect_on_the_largest_is_recovered(periods, kind):
    random, shares = np.random.default_rng(0), []
    for _ in range(25):
        values = random.normal(100, 8, (periods + 1, 200)) * random.lognormal(0, 1, 200)
        treated = values[-2] > np.quantile(values[-2], 0.85)
        planted = values[-1, treated] * (-0.25 if kind == "fall" else 0.25)
        values[-1, treated] += planted.mean() if kind == "even" else planted
        found = rtm.effect(list(values[:-1]), values[-1], treated=treated)
        shares.append(found.effect / planted.mean())
    assert np.median(shares) == pytest.approx(1, abs=0.15)


def exams():
    random = np.random.default_rng(1)
    exam = random.normal(1100, 150, 300)
    return random, exam, 3 + (exam - 1100) / 600 + random.normal(0, 0.4, 300)


@pytest.mark.parametrize("how", ["chance", "cut-off", "judgement"])
def test_no_change_is_spoken_of_between_two_scales(how):
    random, exam, grade = exams()
    score = {"chance": 0 * exam, "cut-off": 1e9 * exam, "judgement": exam}[how]
    score = score + random.normal(0, 150, 300)
    treated = score < np.quantile(score, 0.3)
    found = rtm.effect(exam, grade + 0.8 * treated, treated=treated)
    assert (found.verdict, found.same_scale) == ("raised", False)
    assert 0.4 < found.effect_ci[0] < 0.8 < found.effect_ci[1] < 1.5
    changes = ("observed_change", "trend", "rtm_change", "paired_p", "did_effect")
    assert [found.to_dict()[key] for key in changes] == [None] * 5
    assert "fell by" not in str(found)
    assert all("fell by" not in found.figure(kind=kind).title for kind in found.gallery())


def test_the_treated_alone_on_two_scales_need_the_population_on_both():
    _, exam, grade = exams()
    low = exam < 1000
    with pytest.raises(SdlineError, match="different scales"):
        rtm.effect(exam[low], grade[low], population_mean=1100)
    everyone = rtm.Population(mean_x=1100, sd_x=150, mean_y=3, sd_y=0.47, r=0.53)
    found = rtm.effect(exam[low], grade[low], population=everyone)
    expected = 3 + 0.53 * 0.47 / 150 * (exam[low].mean() - 1100)
    assert found.effect == pytest.approx(grade[low].mean() - expected)
    assert found.observed_change is None
    assert rtm.effect(exam, grade, lowest=0.2, unit_x="points", unit_y="points").same_scale


def shops(months="%b %Y"):
    random = np.random.default_rng(2)
    labels = pd.date_range("2023-10-01", periods=6, freq="MS").strftime(months)
    return pd.DataFrame(
        {
            "shop": np.repeat([f"Shop {at}" for at in range(30)], 6),
            "month": np.tile(labels, 30),
            "sales": random.normal(50, 9, 30).repeat(6) + random.normal(0, 4, 180),
            "coached": np.repeat(np.arange(30) < 8, 6),
        }
    )


def test_a_name_spelled_two_ways_is_one_unit(tmp_path):
    table = shops()
    clean = rtm.effect(data=table, start="Feb 2024", **LONG)
    table.loc[::7, "shop"] = table.shop.str.upper().str.replace(" ", "  ")
    table.to_csv(path := tmp_path / "shops.csv", index=False)
    found = rtm.effect(data=path, start="Feb 2024", **LONG)
    assert found.effect_ci == pytest.approx(clean.effect_ci)
    assert not found.findings


def test_names_that_share_a_period_stay_apart():
    assert read_periods(list("aaAA"), [1, 2, 1, 2], {"value": [1, 2, 3, 4]}, {}, None).ids == (
        "a",
        "A",
    )


@pytest.mark.parametrize("start", ["Feb-24", "feb 24", "2024-02-01"])
def test_months_with_short_years_in_any_order(start):
    found = rtm.effect(data=shops("%b-%y").sample(frac=1, random_state=0), start=start, **LONG)
    assert found.periods_before == ("Oct-23", "Nov-23", "Dec-23", "Jan-24")
    assert not found.findings


def test_days_of_a_month_are_not_taken_for_years():
    days = ["Jan-24", "Jan-31", "Feb-07", "Feb-14"]
    found = read_periods(list("aaaabbbb"), days * 2, {"value": range(8)}, {}, None)
    assert list(found.periods) == days


def test_a_start_inside_a_period_is_refused():
    with pytest.raises(SdlineError, match=r"inside Jan 2024.*Jan 2024 or Feb 2024"):
        rtm.effect(data=shops(), start="2024-01-15", **LONG)


def test_a_start_between_two_dates_is_pointed_out():
    found = rtm.effect(data=shops("%Y-%m-10"), start="2024-01-15", **LONG)
    assert "inside 2024-01-10" in found.findings[0].message


def test_the_range_of_means_says_what_a_bend_would_leave():
    givens = {"n": 415, "mean_x": 176.6, "sd_x": 16, "mean_y": 170.5, "sd_y": 23, "r": 0.34}
    assert rtm.effect(givens=givens, population_mean=132).verdict == "no_evidence"
    straight, bent = " ".join(str(rtm.effect(givens=givens)).split()).split("Allowing for a bend")
    pattern = r"raised the result if that mean is ([\d.]+) or below"
    assert float(re.findall(pattern, straight)[0]) > 132
    assert all(float(mean) < 132 for mean in re.findall(pattern, bent))


@pytest.mark.parametrize(("n", "mean_y", "r"), [(40, 140, 0.3), (60, 138, 0.1), (100, 142, 0.05)])
def test_allowing_for_a_bend_never_claims_more(n, mean_y, r):
    givens = {"n": n, "mean_x": 150, "sd_x": 8, "mean_y": mean_y, "sd_y": 11, "r": r}
    text = " ".join(str(rtm.effect(givens=givens)).split())
    straight, bent = re.findall(r"lowered the result if that mean is ([\d.]+) or above", text)
    assert float(bent) >= float(straight)
    line = rtm.effect(givens=givens, population_mean=float(straight), method="line")
    assert line.p == pytest.approx(0.05, abs=0.002)


def test_hauers_interval_is_given_by_name():
    found = rtm.effect([12], [3], predicted=4, predicted_after=4, overdispersion=0.25)
    index = 3 / 8 / (1 + 1 / 16)
    margin = 1.959964 * index * (1 / 3 + 1 / 16) ** 0.5 / (1 + 1 / 16)
    assert found.hauer_ci == pytest.approx((index - margin, index + margin))
    assert "Highway Safety Manual" in " ".join(str(found).split())


def test_randomised_counts_need_not_allow_for_a_lasting_lead():
    random = np.random.default_rng(3)
    before, after = random.poisson(random.gamma(3, 2, 60), (2, 60))
    plain, trial = (
        rtm.effect(before, after, treated=np.arange(60) < 20, exposure=1, randomised=chance)
        for chance in (False, True)
    )
    assert trial.ratio == plain.ratio
    assert np.ptp(trial.ratio_ci) < np.ptp(plain.ratio_ci)
