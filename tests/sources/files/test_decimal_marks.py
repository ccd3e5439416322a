"""No odd cell may scale the others by 1,000."""

import re

import pytest

from sdline import SdlineError
from sdline.sources.files import InMemory, read_table
from tests.sources.files.helpers import pairs, xlsx
from tests.sources.files.test_cells import tabbed, xs
from tests.sources.files.test_large import small_blocks  # noqa: F401

SWAP = str.maketrans(".,", ",.")
EIGHTHS = ["1.125", "1.250", "1.375", "1.625"]


def assert_refused_and_then_read(cells, delimiter):
    with pytest.raises(SdlineError, match="--decimal") as refusal:
        xs(*cells, delimiter=delimiter)
    mark = re.search("--decimal (point|comma)", str(refusal.value))[1]
    thousands, decimal = ",." if mark == "point" else ".,"
    meant = [float(cell.replace(thousands, "").replace(decimal, ".")) for cell in cells]
    assert xs(*cells, delimiter=delimiter, decimal=mark) == meant


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(("before", "after"), [(0, 1), (1, 0), (125, 100)])
@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (EIGHTHS, "1,5"),
        (EIGHTHS, "1,500"),
        (EIGHTHS, "0,125"),
        (["101.125", "102.250", "103.375"], "101,5"),
        (["1.125", "20.250", "500.375"], "400,5"),
        (["1.5", "2.25", "3"], "1,125"),
        (["0.125", "1.125", "2.250"], "1,375"),
    ],
)
def test_a_cell_with_the_other_mark_is_refused(
    usual, odd, before, after, swapped, delimiter, monkeypatch
):
    monkeypatch.setattr("sdline.sources.files.text.BLOCK_BYTES", 3500)  # 125 repeats fill a block
    cells = [*usual * before, odd, *usual * after]
    cells = [cell.translate(SWAP) if swapped else cell for cell in cells]
    assert_refused_and_then_read(cells, delimiter)


def test_one_such_cell_among_thousands_is_refused():
    assert_refused_and_then_read([*EIGHTHS * 500, "1,5", *EIGHTHS * 900], ",")


def test_the_refusal_shows_the_odd_cell_and_a_condition_can_leave_it_out():
    text = tabbed(*EIGHTHS, "1,5", delimiter=",")
    with pytest.raises(SdlineError, match=r"row 6 \('1,5'\).* to read 1.125 as 1125"):
        pairs(text)
    assert [x for x, _ in pairs(text, where=["y<4"])] == [1.125, 1.25, 1.375, 1.625]


@pytest.mark.parametrize(
    ("cells", "delimiter"),
    [(["1,234", "2,345", "987", "1,5"], ","), (["1.234", "987", "2.345", "1.5"], ";")],
)
def test_one_decimal_does_not_divide_the_thousands(cells, delimiter):
    with pytest.raises(SdlineError, match=r"row 5 .*--decimal"):
        xs(*cells, delimiter=delimiter)


def beside(x, other, delimiter):
    rows = (delimiter.join([f'"{a}"', "1", f'"{b}"']) for a, b in zip(x, other, strict=True))
    return "\n".join([delimiter.join("xyz"), *rows])


def test_an_odd_cell_in_another_column_or_file_changes_nothing():
    meant = [(float(cell), 1) for cell in EIGHTHS]
    assert pairs(beside(EIGHTHS, ["1", "1,5", "2", "3"], ",")) == meant
    assert pairs(beside(EIGHTHS, ["1.5", "1,5", "2.5", "3"], ",")) == meant
    commas = [cell.translate(SWAP) for cell in EIGHTHS]
    assert pairs(beside(commas, ["1", "1.5", "2", "3"], ";")) == meant
    for delimiter in ";\t":
        with pytest.raises(SdlineError, match="--decimal"):
            pairs(beside(EIGHTHS, ["1", "1,5", "2", "3"], delimiter))
    files = [InMemory("a", b"x,y\n1.125,1\n"), InMemory("b", b'x,y\n"1,5",1\n')]
    assert read_table(files, ["x", "y"]).collect()["x"].to_list() == [1.125, 1.5]


def test_an_odd_cell_in_a_workbook():
    with pytest.raises(SdlineError, match="--decimal"):
        pairs(xlsx(a=[["x", "y"], *([cell, 1] for cell in [*EIGHTHS, "1,5"])]))


@pytest.mark.parametrize(
    ("cells", "delimiter", "values"),
    [
        (["1200", "1,350", "1400"], ",", [1200, 1350, 1400]),
        (["1200", "1.350", "1400"], ";", [1200, 1350, 1400]),
        (["987.5", "1,234", "12.5"], "\t", [987.5, 1234, 12.5]),
        (["987,5", "1.234", "12,5"], ";", [987.5, 1234, 12.5]),
        (["1,234", "2,345", "1,234,567"], "\t", [1234, 2345, 1234567]),
        (["1,125", "1,250", "1,375", "1,5"], ";", [1.125, 1.25, 1.375, 1.5]),
    ],
)
def test_ordinary_columns_are_still_read(cells, delimiter, values):
    assert xs(*cells, delimiter=delimiter) == values


def test_gaps_and_late_surprises_among_decimal_commas():
    cells = ["1,5", "NA", " 2,25", "", "-3"] * 2000
    values = [1.5, None, 2.25, None, -3] * 2000
    assert xs(*cells, "1.234,5", *cells, delimiter=";") == [*values, 1234.5, *values]
    with pytest.raises(SdlineError, match=r"row 10002 \('2.5'\)"):
        xs(*cells, "2.5", *cells, delimiter=";")
