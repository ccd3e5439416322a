"""Without Polars a table gives the same values, rows and notes, or a refusal.

`helpers.table` puts every case of the other files here to the same test.
"""

import itertools
import random

import polars as pl
import pytest

import sdline
from sdline import rtm
from sdline.sources import files
from sdline.sources.files import InMemory, ReadOptions
from sdline.sources.files.decimal_marks import Evidence
from sdline.sources.files.spelling import respell, respell_cell
from tests.sources.files.helpers import xlsx
from tests.sources.files.plain import compare, without_polars


def text(content):
    return InMemory("the pasted text", content.encode())


def _spellings():
    parts = [
        ["", "-", "(", "$", "−€ ", "$(", "'", "''"],
        ["1", "1,234", "1.234", "0,5", "12.", "1,234.5", "1.234,5", "1 234", "1,23,456", "1.2.3"],
        ["", "e3", "D+2"],
        ["", "%", " kg", ")", "-", "*", " €)"],
    ]
    parts[1] += ["9,876", "0,123", "10,000", "１２"]  # the first has the shape of an earlier one
    return ["".join(cell) for cell in itertools.product(*parts)]


@pytest.mark.parametrize("mark", ["point", "comma"])
def test_one_cell_is_respelled_as_a_column_is(mark):
    cells = _spellings()
    assert [respell_cell(cell, mark) for cell in cells] == respell(pl.Series(cells), mark).rows()


def test_cells_in_a_list_give_the_evidence_that_they_give_in_a_column():
    draw, spellings = random.Random(0), _spellings()
    for _ in range(150):
        cells = draw.choices(spellings[:: draw.choice([1, 21])], k=draw.randint(1, 6))
        assert Evidence.of(cells) == Evidence.of(pl.Series(cells)), cells


@pytest.mark.parametrize(
    "content",
    [
        "x\ty\n1\t2,5\n2\t\n3\t4,25\n4\tn/a\n5\t7",
        "x;y\r\n1.200,5;12 %\r\n2.300,0;15 %\r\n900;9,5 %\r\n",
        'x,y\n"$1,200",1.234\n"$2,350.50",2.345\n$900,0.5\n',
        "x,y\n2024-01-05,1\n2024-02-11 10:30,3\n,4\n2024-03-01T08:00+02:00,7\n",
        "x,y\nJan 2024,1\nFeb 2024,3\nMar 2024,4\n",
        "x,y\n13/01/24,yes\n02/02/24,no\n03/03/24,yes\n",
        "A title\n\nname,x,y\n,cm,kg\nMax,1,2\nAl,2,5\n\nBo,3,4\nCy,4\nDi,5,9\n\n",
        "x y\n1 2\n2 5\n3 4\n",
    ],
)
def test_plain_tables_are_read(content):
    assert compare(text(content), ("x", "y")) == "equal"


@pytest.mark.parametrize(
    "options",
    [{"where": "g=a"}, {"where": ["x>1", "g!=b"]}, {"missing": -99}, {"drop_rows": "3,5"}],
)
def test_options_apply(options):
    content = "x,y,g\n1,2,a\n2,-99,b\n3,5,a\n4,4,\n,7,a\n6,9,a\n"
    assert compare(text(content), ("x", "y"), ["g"], ReadOptions(**options)) == "equal"


@pytest.mark.parametrize(
    "source",
    [
        text("who,x,y\na,1,2\nb,2,5\nc,3,5\nTotal,6,12\n"),
        text("who,x,y\na,1,2\nb,2,5\nc,3,5\nd,5,1\n,11,13\n"),
        text("x,y\n1,2\n2,5\n3,5\nSource: a survey\n"),
        text("x,y\n" + "1,2\n" * 50_001),
        InMemory("a.xlsx", xlsx(a=[["x", "y"], [1, 2], [2, 5]])),
    ],
)
def test_the_rest_points_to_the_installed_version(source):
    assert compare(source, ("x", "y")) == "refused"


def _random_table(draw):
    mark, delimiter = draw.choice([".,", ".\t", ",\t", ",;", ".;"])
    size, places = draw.choice([5, 60, 2000]), draw.choice([0, 1, 3])
    form = draw.choice(["{}", "{}", "{}%", "€{}"])
    names = ["Al", "Bo", "Cy", "Max", "n", "SD", "Average", "Total", "", "# x", "who"]

    def cell():
        if draw.random() < 0.06:
            return draw.choice(["", "", "", "NA", "-99", "1,234", "1.234", "7*", "oops", "(3)"])
        return form.format(f"{draw.gauss(size, size / 3):.{places}f}".replace(".", mark))

    rows = [["who", "x", "y"]]
    for _ in range(draw.randint(3, 14)):
        row = [draw.choice(names[: draw.choice([3, 3, 3, 3, 11])]), cell(), cell()]
        rows.append(row if draw.random() > 0.04 else row[: draw.randrange(3)])
    start = draw.randrange(2)
    return "\n".join(delimiter.join(row[start:]) for row in rows) + draw.choice(["", "\n"])


def test_random_tables_are_equal_or_refused():
    outcomes = [compare(text(_random_table(random.Random(n))), ("x", "y")) for n in range(200)]
    assert outcomes.count("equal") > outcomes.count("refused") > 0


def _cells():
    draw = random.Random(3)
    rows = ["id,x,y,dose,day,treated"]
    for at in range(60):
        x = draw.gauss(50, 9)
        y = "" if at == 9 else f"{x + draw.gauss(0, 4) + 60 * (at == 20):.1f}"
        day = f"2024-{1 + at % 12:02}-{1 + at // 3:02}"
        rows.append(f"p{at},{x:.1f},{y},{(2, 10, 1)[at % 3]},{day},{'y' if x < 45 else 'n'}")
    return text("\n".join(rows))


@pytest.mark.parametrize(
    "ask",
    [
        lambda data: sdline.fit("x", "y", data=data),
        lambda data: sdline.fit("day", "y", data=data),
        lambda data: sdline.fit_logs("x", "y", data=data, log_y=True),
        lambda data: sdline.check_shape(sdline.fit("x", "y", data=data)),
        lambda data: sdline.fit_groups("x", "y", by="dose", data=data),
        lambda data: sdline.check_shape(sdline.fit_groups("x", "y", by="dose", data=data)[1]),
        lambda data: sdline.fit_groups("x", "y", by=["treated", "dose"], data=data),
        lambda data: rtm.effect("x", "y", treated="treated", data=data),
        lambda data: rtm.effect(["dose", "x"], "y", lowest=0.3, data=data),
        lambda data: rtm.change("x", "y", data=data),
        lambda data: sdline.make_table(data),
    ],
)
def test_answers_read_the_same(ask):
    expected = ask(_cells()).to_text()
    with without_polars():
        assert ask(_cells()).to_text() == expected


def test_a_preview_shows_how_the_file_was_understood():
    book = xlsx(notes=[["About"]], may=[["Sales"], ["x", "y"], [1, 2.5], [2, 4]])
    found = files.preview(InMemory("a.xlsx", book))
    assert (found.sheets, found.sheet, found.header_row) == (["notes", "may"], "may", 2)
    assert found.rows == [["1", "2.5"], ["2", "4"]]
    assert files.preview(InMemory("a", book), ReadOptions(sheet="may")).sheets == found.sheets
    lines = files.preview(text('{"x": 1.5, "g": "a"}\n{"x": 2.5, "g": null}\n'))
    assert (lines.columns, lines.rows) == (
        {"x": "number", "g": "text"},
        [["1.5", "a"], ["2.5", ""]],
    )
    with without_polars():
        months = files.preview(text("Store\tJan 2024\tFeb 2024\nA\t1893\t2007\nB\t2110\t2150\n"))
    assert list(months.columns) == ["Store", "Jan 2024", "Feb 2024"]


def test_a_month_may_be_named_in_a_case_to_predict_for():
    from sdline.line.typed_cases import read_cases

    assert read_cases(["Jan 2024", "y=5 March 2024"]) == read_cases(["2024-01-01", "y=2024-03-05"])
