"""Staggered starts, counts of the worst, and an answer in the file's own words."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from benchmarks.rtm import staggered
from sdline import ReadOptions, SdlineError, rtm
from tests.web.asking import ask, words

EXAMPLES = Path(__file__).parents[2] / "examples"
COLUMNS = {"id": "store", "time": "month", "value": "sales"}
WAVES = pd.read_csv(EXAMPLES / "waves.csv", comment="#")
WAVES["sales"] = WAVES.sales.str[1:].astype(float)
WAVES["on"] = WAVES.month >= WAVES.coached_from.fillna("9999")
SALES = WAVES.pivot_table("sales", "store", "month").to_numpy()
BEGAN = WAVES.groupby("store").on.agg(lambda on: (~on).sum()).to_numpy()


def pooled(data=WAVES, **options):
    return rtm.effect(data=data, **COLUMNS | {"treated": "on"} | options)


def test_each_wave_is_set_against_the_not_yet_treated_until_the_next():
    fits = []
    for start, end in ((3, 5), (5, 8)):
        sales, treated = SALES[start <= BEGAN], BEGAN[start <= BEGAN] == start
        design = np.column_stack([treated, sales[:, :start], np.ones(len(sales))])
        fits.append(sm.OLS(sales[:, start:end].mean(axis=1), design).fit())
    found, effects = pooled(method="ancova"), [fit.params[0] for fit in fits]
    assert [wave["effect"] for wave in found.waves] == pytest.approx(effects)
    assert found.effect == pytest.approx(np.mean(effects))
    assert found.effect_se >= np.hypot(*(fit.bse[0] for fit in fits)) / 2 - 1e-6
    assert pooled(method="ancova", start="2024-04").effect == pytest.approx(effects[0])
    assert found.figure().title.endswith("per store per month")


@pytest.mark.parametrize(
    "starts", [WAVES.coached_from.fillna("never"), pd.to_datetime(WAVES.coached_from)]
)
def test_a_column_may_hold_the_starts(starts):
    assert pooled(WAVES.assign(on=starts)).effect_ci == pytest.approx(pooled().effect_ci)


STARTS = pd.to_datetime(WAVES.coached_from)
MONTHS = pd.to_datetime(WAVES.month)


@pytest.mark.parametrize("row", ["2024-01", "2024-06", "2024-08"])
def test_a_start_may_be_typed_in_one_row_of_its_unit(row):
    found = pooled(WAVES.assign(on=WAVES.coached_from.where(WAVES.month == row)))
    assert (found.effect, found.findings) == (pooled().effect, ())


@pytest.mark.parametrize("months", ["%Y-%m", "%b-%y", "%Y-%m-%d"])
@pytest.mark.parametrize(("starts", "order"), [("%m/%d/%Y", "mdy"), ("%d/%m/%Y", "dmy")])
def test_the_order_of_day_and_month_in_a_start_is_not_guessed(months, starts, order, tmp_path):
    rows = WAVES.assign(month=MONTHS.dt.strftime(months), on=STARTS.dt.strftime(starts))
    rows.to_csv(file := tmp_path / "starts.csv", index=False)
    with pytest.raises(SdlineError, match=r"on has .* order of day and month"):
        pooled(file)
    with pytest.raises(SdlineError, match="order of day and month"):
        pooled(file, treated=None, lowest=6, start=rows.on.dropna().iloc[0])
    assert pooled(file, reading=ReadOptions(date_order=order)).effect == pooled().effect


@pytest.mark.parametrize("shift", [0, 3])
def test_a_partly_treated_period_does_not_count_as_before(shift):
    days = pd.Timedelta(days=1)
    with pytest.raises(SdlineError, match="may fall inside"):
        pooled(WAVES.assign(month=MONTHS + shift * days, on=STARTS + 9 * days))
    month_ends = WAVES.assign(month=MONTHS + pd.offsets.MonthEnd(0), on=STARTS)
    assert pooled(month_ends).effect == pooled().effect


def test_a_note_names_its_wave_and_its_cause():
    text = " ".join(
        pooled(WAVES.assign(on=WAVES.on | (WAVES.month == "2024-08"))[1:]).to_text().split()
    )
    assert "In the wave of 2024-04: 1 of 200 values" in text
    assert "2024-08 are left out. No untreated units were left" in text


def test_a_wave_without_controls_and_the_always_treated_are_left_out():
    found = pooled(WAVES.assign(on=WAVES.on | (WAVES.month == "2024-08") | (WAVES.store == "S01")))
    assert [(wave["n_treated"], wave["n_untreated"]) for wave in found.waves] == [(6, 33), (6, 27)]
    assert {"wave_left_out", "dropped"} <= {finding.kind for finding in found.findings}


def test_counts_take_one_wave_over_its_own_periods():
    rows = WAVES.assign(sales=WAVES.sales // 1000)
    one = rows[rows.month < "2024-06"]
    assert pooled(rows, exposure=1, start="2024-04").ratio == pooled(one, exposure=1).ratio


def test_waves_picked_on_recent_lows_cover_a_planted_effect():
    covered, found, error = staggered(20, 0.1)
    assert covered >= 0.9
    assert found > 0.6
    assert abs(error) < 0.5


def test_a_count_picks_that_many_and_names_them():
    found = rtm.effect(data=EXAMPLES / "monthly.csv", **COLUMNS, lowest=7, start="2024-05")
    april = pd.read_csv(EXAMPLES / "monthly.csv", comment="#").query("month == '2024-04'")
    assert set(found.treated_units) == set(april.sort_values("sales").store[:7])
    assert "the 7 lowest of 40, by sales in 2024-04" in " ".join(found.to_text().split())


@pytest.mark.parametrize("size", [2.5, "100%", "1000%", 40, 0])
def test_what_is_neither_a_share_nor_a_count_is_refused(size):
    with pytest.raises(SdlineError, match="lowest is"):
        rtm.effect(*SALES.T[:2], lowest=size)


def test_a_count_is_a_share_of_the_rows_to_expect_from():
    by_count, by_share = (rtm.expect(*SALES.T[:2], highest=size) for size in (7, 7 / 40))
    assert by_count.to_dict() == by_share.to_dict()


def test_a_proportional_season_is_not_split_from_regression():
    before = np.linspace(50, 150, 60)
    after = 1.3 * before + np.random.default_rng(0).normal(size=60)  # nothing regresses
    found = rtm.effect(before, after, lowest=10)
    assert found.proportional_trend == pytest.approx(0.3 * before[:10].mean(), rel=0.02)
    assert "General trend" not in found.to_text()


def test_the_command_says_what_another_layout_needs(cli, tmp_path):
    (paper := tmp_path / "t.csv").write_text("arm,pre,post\na,24(5.2),15(6.1)\nb,23(5.0),21(6.3)\n")
    assert "mean_x=" in cli("rtm", "effect", paper, "-x", "pre", "-y", "post").err
    (long := tmp_path / "l.csv").write_text("shop,year,sales\na,2020,5\na,2021,7\nb,2020,4\n")
    assert "--id shop --time year --value sales" in cli("rtm", "effect", long).err


def test_the_page_takes_a_count_or_a_percent_and_knows_summaries():
    fields = {"question": "effect", "long": "on", "who": "rule", "start": "2024-05", **COLUMNS}
    fields["cells"] = (EXAMPLES / "monthly.csv").read_text()
    assert "the 10 lowest of 40" in words(ask("rtm", **fields, how_many="10"))
    assert "the 4 lowest of 40" in words(ask("rtm", **fields, cut="10"))
    assert "not both" in words(ask("rtm", **fields, cut="10", how_many="10"))
    paper = "arm\tn\tpre\tpost\nNew drug\t30\t24 (5.2)\t15 (6.1)\nNone\t31\t23 (5.0)\t21 (6.3)"
    assert "means and SDs" in words(ask("rtm", question="effect", cells=paper))


LATER = MONTHS + pd.DateOffset(months=8)  # from September to April


@pytest.mark.parametrize(
    ("name", "moments", "part"),
    [
        ("month", LATER, LATER.dt.month),
        ("month", LATER, LATER.dt.month_name()),
        ("period", LATER, LATER.dt.strftime("%b")),
        ("week", LATER, LATER.dt.month),
        ("quarter", None, (MONTHS.dt.month - 1) % 4 + 1),
        ("quarter", None, "Q" + ((MONTHS.dt.month - 1) % 4 + 1).astype(str)),
    ],
)
def test_the_year_may_have_its_own_column(name, moments, part, cli, tmp_path):
    year = 2024 + (MONTHS.dt.month > 4) if moments is None else moments.dt.year
    table = WAVES.assign(year=year, **{name: part})
    for rows in (table, table.sample(frac=1, random_state=0)):
        found = rtm.effect(data=rows, **COLUMNS | {"time": [name, "year"]}, treated="on")
        assert found.effect_ci == pytest.approx(pooled().effect_ci)
        assert found.per == ("store", name)
    table.to_csv(path := tmp_path / "t.csv", index=False)
    given = path, "--id", "store", "--json", "--time"
    said = cli("rtm", "effect", *given, f"year,{name}", "--value", "sales", "--treated", "on")
    assert json.loads(said.out)["effect"] == pytest.approx(pooled().effect)
    said = cli("rtm", "shrink", *given, "year", "--time", name, "--score", "sales")
    right = rtm.shrink("sales", WAVES, id="store", time="month")
    assert json.loads(said.out)["prior_sd"] == pytest.approx(right.prior_sd)


def test_a_start_is_typed_as_one_date_when_the_year_is_apart():
    table = WAVES.assign(year=LATER.dt.year, month=LATER.dt.month)
    found = pooled(table, time=["year", "month"], start="Dec 2024")
    assert found.effect == pytest.approx(pooled(start="2024-04").effect)


@pytest.mark.parametrize("months", [[1, 2, 3, 4], ["Jan", "Feb", "Mar", "Apr"]])
def test_months_that_repeat_point_to_the_year(months):
    table = WAVES.assign(month=np.array(months)[(MONTHS.dt.month - 1) % 4])
    with pytest.raises(SdlineError, match=r"time=\['year', 'month'\]"):
        pooled(table)


@pytest.mark.parametrize(
    ("year", "time", "message"),
    [
        (2025, ["year", "month"], "from 2025 Dec to 2025 Jan"),
        (25, ["year", "month"], "years in full"),
        (2025, ["year", "month", "on"], "one column, or two"),
    ],
)
def test_years_that_the_calendar_cannot_place_are_refused(year, time, message):
    with pytest.raises(SdlineError, match=message):
        pooled(WAVES.assign(year=year, month=LATER.dt.strftime("%b")), time=time)
