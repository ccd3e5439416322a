"""A unit that is the sum or the mean of the others. The truth is the same table without it."""

import numpy as np
import pandas as pd
import pytest

import sdline
from sdline import InMemory, ReadOptions, rtm
from tests.sources.files.helpers import read

LONG = {"id": "store", "time": "month"}
SUMMARIES = [
    {"All stores": "sum"},
    {"Total": "sum"},
    {"Company": "sum"},
    {"Chain average": "mean"},
    {"Benchmark": "mean"},
    {"Company": "sum", "Benchmark": "mean"},
]


def stores(count=20, months=10):
    rng = np.random.default_rng(1)
    sales = rng.normal(40_000, 6000, count) + rng.normal(0, 3000, (months, count))
    month, store = np.indices(sales.shape).reshape(2, -1)
    return pd.DataFrame(
        {
            "store": [f"S{at:02}" for at in store],
            "month": [f"{2024 + at // 12}-{at % 12 + 1:02}" for at in month],
            "sales": sales.ravel(),
            "ads": rng.uniform(100, 900, sales.size),
            "coached": np.where((store < 6) & (month >= months / 2), "yes", "no"),
        }
    )


def with_summaries(table, summaries, by="month", *, first=False):
    """They are worked out before the values are rounded, as in a spreadsheet."""
    months = table.groupby("month", as_index=False)[["sales", "ads"]]
    rows = [months.agg(how).assign(store=name, coached="no") for name, how in summaries.items()]
    both = pd.concat([*rows, table] if first else [table, *rows])[table.columns]
    return both.sort_values("month", kind="stable") if by == "month" else both


def file(table):
    return InMemory("t.csv", table.round().to_csv(index=False).encode())


def answers(data):
    return (
        rtm.effect(data=data, **LONG, value="sales", treated="coached"),
        rtm.shrink("sales", data, **LONG),
        sdline.fit("ads", "sales", data=data),
    )


def notes(result, kind="total_row"):
    return " ".join(found.message for found in result.findings if found.kind == kind)


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("by", ["month", "store"])
@pytest.mark.parametrize("summaries", SUMMARIES, ids="+".join)
def test_every_row_of_a_summary_is_left_out_and_reported(summaries, by, first):
    table = stores().sort_values(by, kind="stable")
    data = file(with_summaries(table, summaries, by, first=first))
    effect, shrunk, line = found = answers(data)
    right = answers(file(table))
    assert effect.effect_ci == pytest.approx(right[0].effect_ci)
    assert shrunk.shrunk == pytest.approx(right[1].shrunk)
    assert (line.n, line.slope) == pytest.approx((200, right[2].slope))
    for result in found:
        assert f"Left out {10 * len(summaries)} rows summing up" in notes(result)
        assert not notes(result, "possible_total")
    assert len(read(data.data, "ads", "sales")[0]) == 200  # which also tries the plain reader


def test_gaps_and_one_wrong_total_do_not_hide_it():
    table = with_summaries(stores().drop([3, 50, 51]), {"Company": "sum"})
    table.iloc[-1, 2:4] += 5000
    assert sdline.fit("ads", "sales", data=file(table)).n == 197


def test_a_file_of_several_blocks_with_the_year_and_month_apart():
    table = with_summaries(stores(400, 36), {"Company": "sum"}, "store", first=True)
    table.insert(0, "year", table.month.str[:4])
    table["month"] = table.month.str[5:]
    assert sdline.fit("ads", "sales", data=file(table)).n == 400 * 36


def test_a_named_total_in_a_file_too_long_to_hold():
    table = with_summaries(stores(3000, 40).round(), {"All stores": "sum"})
    assert sdline.fit("ads", "sales", data=file(table)).n == 3000 * 40


def test_parquet(tmp_path):
    with_summaries(stores(), {"Company": "sum"}).to_parquet(tmp_path / "t.parquet", index=False)
    assert sdline.fit("ads", "sales", data=tmp_path / "t.parquet").n == 200


@pytest.mark.parametrize("summaries", SUMMARIES[2:], ids="+".join)
def test_a_frame(summaries):
    found, right = answers(with_summaries(stores(), summaries, first=True)), answers(stores())
    assert found[0].effect_ci == pytest.approx(right[0].effect_ci)
    assert found[1].shrunk == pytest.approx(right[1].shrunk)
    assert all(name in notes(result) for name in summaries for result in found[:2])


@pytest.mark.parametrize(
    ("options", "n"),
    [
        ({"keep_totals": True}, 210),
        ({"where": "store=Company"}, 10),
        ({"where": "store!=Company"}, 200),
        ({"where": "store!=S03"}, 190),
        ({"where": "coached=no"}, 170),
    ],
)
def test_it_may_be_asked_for(options, n):
    data = file(with_summaries(stores(), {"Company": "sum"}))
    assert len(read(data.data, "ads", "sales", **options)[0]) == n
    assert rtm.shrink("sales", data, **LONG, reading=ReadOptions(keep_totals=True)).n == 21


def test_a_summary_that_the_arithmetic_does_not_settle_is_kept_with_a_note():
    of_more = with_summaries(stores(), {"All stores": "sum"}).query("store != 'S03'")
    of_two = with_summaries(stores(2), {"Company": "sum"})  # as revenue is of cost and profit
    midpoint = with_summaries(stores(2), {"Estimate": "mean"})  # as it is of its limits
    beside_another = pd.concat([midpoint, stores(1).assign(store="Rain", sales=9e5, ads=9e3)])
    for table in (of_more, of_two, midpoint, beside_another):
        line = sdline.fit("ads", "sales", data=file(table))
        assert line.n == len(table)
        assert "Kept 10 rows" in notes(line, "possible_total")


SIZES, MONTHS = np.array([[10], [20], [30], [40], [70], [70]]), np.arange(1, 13)
RNG = np.random.default_rng(2)
REAL = {
    "ages": SIZES + MONTHS,  # 40 is the mean of the others
    "budgets": SIZES * RNG.integers(100, 999, 12),
    "parts": np.array([[1], [2], [3], [6]]) * RNG.integers(100, 999, 12),
    "fixed": SIZES * np.ones(12),
    "thousands": 1000 * np.array([[9, 7, 7], [7, 6, 6], [6, 5, 8], [14, 10, 9]]),
    "single precision": np.float32([[9.1, 7.1], [7.1, 6.2], [6.1, 5.1], [14.1, 10]]).astype(float),
    "rare events": RNG.poisson(0.2, (60, 12)),
    "ratings": RNG.integers(2, 5, (300, 3)),
}


@pytest.mark.parametrize("values", REAL.values(), ids=REAL)
def test_a_real_unit_that_agrees_by_chance_is_kept(values):
    names = ["All Saints", *(f"S{at}" for at in range(1, len(values)))]
    rows = [f"{names[unit]},{month},{y}\n" for (unit, month), y in np.ndenumerate(values)]
    assert len(read("store,x,y\n" + "".join(rows))[0]) == values.size
