import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest

from sdline import SdlineError
from sdline.rtm.periods import read_periods
from sdline.sources.files.options import ReadOptions

MONTHS = pd.period_range("2023-11", periods=4, freq="M")
ORDERS = [
    ([-2, 0.5, 9, 10], 1),
    ([1999, 2000, 2001, 2002], "2001-01-01"),
    (["Nov 2023", "Dec 2023", "Jan 2024", "Feb 2024"], "2024-01-01"),
    (["November 2023", "December 2023", "January 2024", "February 2024"], 2024),
    (["Okt 2023", "Dez 2023", "Januar 2024", "März 2024"], "2024-01"),
    (["2023-9", "2023-10", "2024-1", "2024-03"], "Jan 2024"),
    (["2023M9", "2023M10", "2024M1", "2024M3"], dt.date(2024, 1, 1)),
    (["9/2023", "10/2023", "1/2024", "3/2024"], "2024Q1"),
    (["2023Q3", "2023Q4", "2024Q1", "2024Q2"], "Q1 2024"),
    (["Q3 2023", "Q4 2023", "Q1 2024", "Q2 2024"], "2024-01-01"),
    (["H2 2022", "H1 2023", "H2 2023", "H1 2024"], "h2 2023"),
    (["week 1", "week 2", "week 10", "week 11"], "week 5"),
    (["week -10", "week -2", "week 0", "week 3"], 0),
    (["Baseline", "1 month", "3 months", "12 months"], "2 months"),
    (["1998/99", "1999/00", "2000/01", "2001/02"], 2000),
    (["2010-11", "2011-12", "2012-13", "2013-14"], "2012-13"),
    (["2023-W9", "2023-W52", "2024-W1", "2024-W10"], "2023-W53"),
    (["13/01/2024", "01/02/2024", "02/03/2024", "01/04/2024"], "03/02/2024"),
    (["1/13/2024", "2/1/2024", "3/2/2024", "4/1/2024"], "2024-03-01"),
    (["01/11/2023", "01/12/2023", "01/01/2024", "01/02/2024"], "Jan 2024"),
    (["2024-01-01 09:00", "2024-01-01 10:00", "2024-01-02 09:00", "2024-01-03"], "2024-01-02"),
    ([202311, 202312, 202401, 202402], 202401),
    (list(MONTHS), "2024-01-01"),
    (list(MONTHS.to_timestamp()), np.datetime64("2024-01-01")),
    ([month.start_time.date() for month in MONTHS], MONTHS[2]),
]


def long_table(periods, shuffle=True):
    cells = [(f"u{unit}", p, 10 * unit + at) for unit in range(6) for at, p in enumerate(periods)]
    if shuffle:
        cells = [cells[at] for at in np.random.default_rng(0).permutation(len(cells))]
    return dict(zip("itv", map(list, zip(*cells, strict=True)), strict=True))


def read(data, **reading):
    return read_periods("i", "t", {"value": "v"}, {}, data, ReadOptions(**reading))


@pytest.mark.parametrize("route", ["dict", "pandas", "file"])
@pytest.mark.parametrize(("periods", "start"), ORDERS, ids=lambda given: str(given)[:24])
def test_periods_run_in_time_order(periods, start, route, tmp_path):
    data = long_table(periods)
    if route != "dict":
        data = pd.DataFrame(data)
    if route == "file":
        frame, data = data, tmp_path / "long.csv"
        frame.to_csv(data, index=False)
    found = read(data)
    expected = [[10 * int(name[1]) + at for at in range(4)] for name in found.ids]
    assert found.numbers["value"].tolist() == expected
    assert (found.start_at(start), found.findings) == (2, ())


@pytest.mark.parametrize(
    "periods",
    [
        ["Nov", "Dec", "Jan"],
        ["screening", "6 months", "1 year"],
        ["3 years ago", "2 years ago", "1 year ago"],
        ["t-3", "t-2", "t-1"],
        ["term 2 year 1", "term 1 year 2", "term 2 year 2"],
    ],
)
def test_labels_that_settle_no_order_take_that_of_the_rows_and_say_so(periods):
    found = read(long_table(periods, shuffle=False))
    assert (list(found.periods), found.findings[0].kind) == (periods, "period_order")
    for unclear in (long_table(periods), long_table(sorted(periods), shuffle=False)):
        with pytest.raises(SdlineError, match="order in time is not clear"):
            read(unclear)


@pytest.mark.parametrize("periods", [[11, 12, 1, 2], ["FY98", "FY99", "FY00", "FY01"]])
def test_numbers_that_go_round(periods):
    found = read(long_table(periods, shuffle=False))
    assert (found.periods, found.findings[0].kind) == (tuple(map(str, periods)), "period_order")


def test_ordered_categories():
    periods = ["thaw", "bloom", "frost"]
    data = long_table(periods)
    in_pandas = pd.DataFrame(data).astype({"t": pd.CategoricalDtype(periods, ordered=True)})
    for frame in (in_pandas, pl.DataFrame(data).cast({"t": pl.Enum(periods)})):
        assert (list(read(frame).periods), read(frame).start_at("Frost")) == (periods, 2)


def test_day_and_month_are_not_guessed(tmp_path):
    pd.DataFrame(long_table(["02/03/2024", "03/02/2024"])).to_csv(path := tmp_path / "a.csv")
    with pytest.raises(SdlineError, match="order of day and month"):
        read(path)
    assert read(path, date_order="dmy").periods == ("03/02/2024", "02/03/2024")


def test_gaps_and_further_labels():
    data = {"i": [7, 7, 3, None], "t": [2, 1, 2, None], "v": [5, 4, 6, None], "arm": [*"aabb"]}
    found = read_periods("i", "t", {"value": "v"}, {"arm": "arm"}, data)
    np.testing.assert_equal(found.numbers["value"], [[4, 5], [np.nan, 6]])
    assert found.grid(found.rows.labels["arm"].codes, -1).tolist() == [[0, 0], [-1, 1]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"i": [*"aba"], "t": [1, 1, 1], "v": [1, 2, 3]}, "Rows 0 and 2 are both i 'a' in t 1"),
        ({"i": ["a", " "], "t": [1, 2], "v": [1, 2]}, "i is missing in row 1"),
        ({"i": [*"ab"], "t": [None, 2], "v": [1, 2]}, "t is missing in row 0"),
        (dict.fromkeys("itv", np.arange(6000)), "6,000 units by 6,000 periods is too large"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(SdlineError, match=message):
        read(data)


@pytest.mark.parametrize(
    ("start", "message"), [(2019, "no period before"), (2030, "no period after"), ("x", "among")]
)
def test_a_start_outside_the_periods(start, message):
    with pytest.raises(SdlineError, match=message):
        read(long_table([2019, 2020])).start_at(start)


@pytest.mark.parametrize("periods", [[False, True], ["Before", "After"], ["pre", "post"]])
def test_two_words_for_before_and_after(periods):
    assert read(long_table(periods)).periods == tuple(map(str, periods))
