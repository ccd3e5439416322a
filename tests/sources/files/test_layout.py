"""One made-up table, laid out in each way that people lay tables out."""

import pytest

from sdline import SdlineError
from sdline.sources.files import Cells, InMemory, list_columns
from tests.sources.files.helpers import collected, pairs, read, table

PAIRS = [(1, 2.5), (2, 4), (4, 7.25), (8, 9)]
BODY = "1,2.5\n2,4\n4,7.25\n8,9\n"
CLEAN = "x,y\n" + BODY
NAMED = "who,x,y\nAl,1,2.5\nBo,2,4\nCy,4,7.25\nDi,8,9\n"
SPACED = BODY.replace(",", " ")
ALIGNED = """\
city          x      y
New York      1   2.50
Oslo          2   4.00
Rio de Oro    4   7.25
Rome          8   9.00
"""
LAYOUTS = {
    "clean": CLEAN,
    "no last line end": CLEAN.strip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr cr lf": CLEAN.replace("\n", "\r\r\n"),
    "bom": "\ufeff" + CLEAN,
    "end-of-file mark": CLEAN + "\x1a",
    "tabs": CLEAN.replace(",", "\t"),
    "tabs that align": "x\t\ty\n" + BODY.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded": CLEAN.replace(",", " , "),
    "quoted": '"x","y"\n"1","2.5"\n"2", "4"\n"4","7.25"\n"8","9"\n',
    "markdown": "| x | y |\n|---|--:|\n" + "".join(f"| {x} | {y} |\n" for x, y in PAIRS),
    "trailing delimiter": "x,y\n" + BODY.replace("\n", ",\n"),
    "margin": ",,\n" + "".join(f",{line}\n" for line in CLEAN.split()),
    "title": "My results\n\n" + CLEAN,
    "padded title": "My results,\nYear,2019\n,\n" + CLEAN,
    "prose with commas": "We measured x, y and more; see p. 3, 4.\n" + CLEAN.replace(",", "\t"),
    "prose with the names": "Plot of x and y\nx y\n" + SPACED,
    "stray quote in title": '"Results, unclosed\n' + CLEAN,
    "long preamble": "A line of prose\n" * 500 + CLEAN,
    "comments": "# one, two\n#\nx,y\n1,2.5\n# 3,3\n2,4\n4,7.25\n8,9\n# end\n",
    "commented header": "# About\n# x y\n" + SPACED,
    "commented csv header": "# x,y\n" + BODY,
    "units": "x,y\ncm,kg\n" + BODY,
    "units in brackets": "x,y\n(cm),\n" + BODY,
    "rule": "x   y\n--- ---\n" + SPACED,
    "blank rows": "\n\nx,y\n\n1,2.5\n,\n2,4\n  \n4,7.25\n8,9\n,\n\n",
    "footer": CLEAN + "\nSource: a survey, 2019\nAll rights reserved\n",
    "footer without a gap": CLEAN + "Exported on 5 May 2024\n",
    "footer with commas": NAMED + "Note: one, two, three, and four\n",
    "footer of a query": NAMED + "(4 rows)\n",
    "headings": "x,y\nNorthern sites,\n1,2.5\n2,4\nSouthern sites,\n4,7.25\n8,9\n",
    "repeated header": "x,y\n1,2.5\n2,4\nx,y\n4,7.25\n8,9\n",
    "second table": CLEAN + "\nheight,mass\n100,200\n300,100\n",
    "total": NAMED + "Total,15,22.75\n",
    "total in x": CLEAN + "Total,22.75\n",
    "total then blanks": NAMED + ",,\nTOTAL:,15,22.75\n,,\nSource: us,,\n",
    "total first": NAMED.replace("Al,", "Total,15,22.75\nAl,"),
    "total without a label": NAMED + ",15,22.75\n",
    "total with more words": NAMED + "Total (all sites),15,22.75\n",
    "statistics": NAMED + "Average,3.8,5.7\nSD,3.1,3\nMax,8,9\n",
    "subtotals": "who,x,y\nAl,1,2.5\nBo,2,4\nA Total,3,6.5\nCy,4,7.25\nDi,8,9\nB Total,12,16.25\n",
    "subtotal of one row": NAMED.replace("Bo", "A Total,1,2.5\nBo") + "B Total,14,20.25\n",
    "all first": NAMED.replace("Al,", "All persons,15,22.75\nAl,"),
    "rounded total first": NAMED.replace("Al,", '"Total, all sites",16,24\nAl,'),
    "weighted average": NAMED + "National average,3.1,5.2\n",
    "margin from pandas": NAMED + "All,3.1,5.2\n",
    "further statistics": NAMED + "n,4,4\nSEM,1.5,1.5\nCV,0.8,0.5\n",
    "numbered footnote": NAMED + '\nFootnotes:\n1,"Rounded, see page 2",\n',
    "labels beside the table": "x,y,,\n1,2.5,Total,\n2,4,,\n4,7.25,,\n8,9,Mean,\n",
    "columns numbered in brackets": NAMED.replace("Al,", ",(1),(2)\nAl,"),
    "columns numbered": NAMED.replace("Al,", "1,2,3\nAl,"),
    "formats of the columns": NAMED.replace("Al,", "5s,14n,14n\nAl,"),
    "units that start with digits": NAMED.replace("Al,", ",1000 t,2015=100\nAl,"),
    "statistics after a gap": NAMED + "\nCount,4,4\n",
    "mean with its SD": NAMED + "Mean (SD),3.8 (3.1),5.7 (3)\n",
    "code fence": "```csv\n" + NAMED + "```\n",
    "wider table below": CLEAN + "\naaa,bbb,ccc\n1,2,3\n",
    "working beside the table": CLEAN.replace("\n", ",,,\n").replace("2,4,,,", "2,4,,slope,0.9"),
    "line break in a cell": NAMED.replace("Bo", '"B\no"'),
    "line break in the header": NAMED.replace("who", '"who\nit is"'),
    "inch marks": NAMED.replace("Al", 'A 5" nail').replace("Cy", 'A 7" nail'),
    "ditto marks": NAMED.replace("Bo", '"').replace("Di", '"'),
    "remark": CLEAN.replace("2,4", "2,4,checked twice"),
    "row names from R": '"x" "y"\n"1" 1 2.5\n"2" 2 4\n"3" 4 7.25\n"4" 8 9\n',
    "printed frame": "   x     y\n0  1  2.50\n1  2  4.00\n2  4  7.25\n3  8  9.00\n",
    "index from pandas": ",x,y\n0,1,2.5\n1,2,4\n2,4,7.25\n3,8,9\n",
    "aligned, with spaces in cells": ALIGNED,
    "names of several words": "city x y\nNew York 1 2.5\nOslo 2 4\nRio 4 7.25\nRome 8 9\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("names", [("x", "y"), (None, None)], ids=["named", "unnamed"])
def test_gives_the_clean_table(layout, names):
    found, frame = collected(LAYOUTS[layout], *names)
    assert found.numbers == ("x", "y")
    assert frame.select("x", "y").rows() == PAIRS


@pytest.mark.parametrize("text", [BODY, SPACED, "A title\n" + BODY, "# a note\n" + BODY])
def test_columns_without_a_header_go_by_position(text):
    assert pairs(text, None, None) == pairs(text, "1", "2") == PAIRS
    with pytest.raises(SdlineError, match="no header was found"):
        pairs(text)


def test_a_bad_row_is_not_the_header_of_a_headless_file():
    with pytest.raises(SdlineError, match=r"row 5 \('abc'\)"):
        pairs(BODY + "abc,def\n" + BODY, None, None)


def test_further_rows_of_titles_are_reported():
    rows, findings = read('x,y\nHow old?,How tall?\n{"id":1},{"id":2}\n' + BODY)
    assert rows == PAIRS
    assert "Row 2 ('How old?, How tall?') was taken as part of the header" in findings


def test_years_may_be_names():
    text = "Growth\nland,2013,2014\nA,1,2.5\nB,2,4\nland,2013,2014\nC,4,7.25\nD,8,9\n"
    assert pairs(text, "2013", "2014") == pairs(text, None, None) == PAIRS


def test_header_row_overrides_the_search():
    assert pairs("0,1\n" + BODY, None, None, header_row=1) == PAIRS


def test_names_match_across_case_spaces_and_unicode_form():
    found = table(" Cafe\u0301 ,MASS\n" + BODY, "café", " mass")
    assert found.numbers == ("Cafe\u0301", "MASS")


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        ("a,b,c,who\n1,2,3,Al\n", (None, None), "Numbers: 'a', 'b', 'c'. Text: 'who'"),
        ("height,y\n1,2\n", ("hieght", "y"), "Did you mean 'height'"),
        ("x,y,x\n1,2,3\n", ("x", "y"), "position instead: 1 or 3"),
        (NAMED, ("who", "y"), "who holds text, such as 'Al'"),
        ("x,y\n", ("x", "y"), "no rows of data"),
        (CLEAN.replace("2,4", "2,000,4"), ("x", "y"), r"do not fit its 2 columns: row 3"),
        (NAMED.replace("Bo", "Bo, Jr"), ("x", "y"), r"do not fit its 3 columns: row 3"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", ("x", "y"), "2 rows whose cells do not fit"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n", ("x", "y"), "do not fit"),
        (NAMED + "Ed,3", ("x", "y"), "cut short"),
        (NAMED + 'Ed,3,"4', ("x", "y"), "cut short"),
        (CLEAN + "about 5,5\n", ("x", "y"), r"row 6 \('about 5'\)"),
        (NAMED.replace("1,2.5", "lost,lost"), ("x", "y"), r"row 2 \('lost'\)"),
        (NAMED.replace("Bo,2,4", "\nBo,lost,lost"), ("x", "y"), r"row 4 \('lost'\)"),
        (NAMED + "Isle of Man,3 q,4 q\n", ("x", "y"), r"row 6 \('3 q'\)"),
        ("x,y,g\n1,5,2,a\n2,7,3,b\n", ("x", "y"), "Name every column"),
        (NAMED + "Ed,3,abc\n", ("x", "y"), r"row 6 \('abc'\)"),
        (NAMED.replace("Al,1,2.5", "Al,<1,<2"), ("x", "y"), r"row 2 \('<1'\)"),
    ],
)
def test_refusals_name_the_cause(text, names, message):
    with pytest.raises(SdlineError, match=message):
        pairs(text, *names)


def test_units_come_from_their_row_or_from_the_cells():
    assert table(LAYOUTS["units"]).units == {"x": "cm", "y": "kg"}
    assert table("x,y\n$1,2%\n$2,5%\n").units == {"x": "$", "y": "%"}


def test_a_blank_in_an_aligned_table_keeps_its_column():
    assert pairs(ALIGNED.replace("Oro    4", "Oro     "))[2] == (None, 7.25)
    assert pairs(ALIGNED.replace("Oslo          2", "Oslo           "))[1] == (None, 4)


@pytest.mark.parametrize(
    ("layout", "report"),
    [
        ("total", "row 6 ('Total')"),
        ("footer", "row 7 ('Source: a survey, 2019')"),
        ("second table", "another table, from row 7"),
        ("comments", "2 rows marked as comment"),
    ],
)
def test_rows_left_out_are_reported(layout, report):
    assert report in read(LAYOUTS[layout])[1]


@pytest.mark.parametrize(
    "name", ["Max", "SD", "Total Recall", "Mean Girls", "#1", "All Saints", "Above average"]
)
def test_a_name_that_resembles_a_summary_is_data(name):
    assert read(NAMED.replace("Di", name)) == read(NAMED.replace("Al", name)) == (PAIRS, "")


def test_average_may_be_a_grade():
    assert pairs(NAMED.replace("Bo", "Average").replace("Di", "Average")) == PAIRS


def test_a_total_that_adds_nothing_up_is_kept_with_a_caution():
    rows, findings = read(NAMED.replace("Bo", "Total"))
    assert rows == PAIRS
    assert "[possible_total]" in findings


@pytest.mark.parametrize("last", ["Average", "Note: checked"])
def test_a_grade_or_remark_after_the_numbers_does_not_make_a_summary(last):
    assert pairs(f"x,y,g\n1,2.5,Good\n2,4,Poor\n4,7.25,Good\n8,9,{last}\n") == PAIRS
    assert pairs(NAMED.replace("\n", ",ok\n").replace("9,ok", f"9,{last}")) == PAIRS


def test_a_lone_average_among_the_rows_gets_a_caution():
    assert "[possible_total]" in read(NAMED.replace("Bo", "Average"))[1]


def test_a_last_row_that_adds_up_many_others_is_a_total_under_any_name():
    rows, findings = read(NAMED + "Ed,3,1\nFlo,5,2\nWorld,23,25.75\n")
    assert rows == [*PAIRS, (3, 1), (5, 2)]
    assert "[total_row]" in findings
    assert len(pairs("x,y\n1,2\n2,4\n3,6\n6,12\n")) == 4


def test_a_few_rows_under_a_summary_get_a_caution():
    findings = read(NAMED + "Ed,3,1\nFlo,6,0.25\nMean,4,4\nSkew,0.5,0.4\n")[1]
    assert "Kept 1 row that may sum up other rows: row 9" in findings


def test_rows_that_describe_each_series_belong_to_the_header():
    about = "Code,AB,CD\nKind,Flow,Flow\nMultiplier,1,1\nCurrency,NA,NA\nRelease,2024-01-31,\n"
    body = "".join(f"{2001 + at}-01,{x},{y}\n" for at, (x, y) in enumerate(PAIRS))
    rows, findings = read(f"Title,x,y\n{about}{body}")
    assert rows == PAIRS
    assert "Row 4 ('Multiplier, 1, 1')" in findings


def test_a_header_of_numbers_alone_is_reported():
    assert "--header-row 0" in read("2001,1950\n" + BODY, None, None)[1]


@pytest.mark.parametrize(
    "text",
    [
        NAMED.replace("Al,", "World,15,22.75\nAl,"),
        NAMED + ",15,22.75\nEd,1,1\nFlo,2,5\nGus,3,3\n",
        CLEAN + "6,1\n3,2\n1,3\n3.57,4.11\n",
    ],
    ids=["first", "nameless", "mean"],
)
def test_a_likely_summary_with_no_label_gets_a_caution(text):
    assert "[possible_total] Kept 1 row" in read(text)[1]


def test_totals_can_be_asked_for():
    assert pairs(LAYOUTS["total"], keep_totals=True) == [*PAIRS, (15, 22.75)]
    assert pairs(LAYOUTS["total"], where=["who=Total"]) == [(15, 22.75)]


def test_rows_are_numbered_as_in_an_editor():
    text = 'Title\n\nwho,x,y\n"A\nB",1,2\n\nC,3,4\n'
    assert table(text).collect()["__row__"].to_list() == [4, 7]


def test_the_other_ways_to_read():
    file = InMemory("t", b"Title\n\nstudy;r;day\nA;0,80;2024-01-31\nB;NA;2024-02-01\n")
    assert list_columns(file) == {"study": "text", "r": "number", "day": "date"}
    assert Cells(file).rows[:4:3] == [["Title"], ["A", "0,80", "2024-01-31"]]
    listed = InMemory("t", b'[{"study": " A", "r": "0,80"}, {"study": "B", "r": null}]')
    assert Cells(listed).rows == [["study", "r"], ["A", "0,80"], ["B", ""]]


@pytest.mark.parametrize("label", ["% urban", "# of farms"])
def test_a_label_may_start_like_a_comment(label):
    for name in ("Al", "Bo", "Di"):
        assert read(NAMED.replace(name, label)) == (PAIRS, "")


def test_high_and_low_are_statistics_only_under_a_summary():
    more = NAMED + "Ed,3,1\nFlo,6,0.25\n"
    assert len(pairs(more + "Mean,4,4\nMedian,3.5,3.25\nHigh,8,9\nLow,1,0.25\n")) == 6
    assert len(pairs(more + "High,8,9\nLow,1,0.25\n")) == 8


def test_bytes_that_are_utf8_by_chance_do_not_mix_encodings():
    rows, _ = read(NAMED.replace("Al", "„Groß“").encode("cp1252"), labels=["who"])
    assert rows[0] == (1, 2.5, "„Groß“")


def test_one_digit_may_be_a_sum_by_chance():
    text = "cereal,x,y\nOats,2,53\nRice,1,55\nTotal Bran,3,{}\nWheat,1,80\nCorn,2,25\n"
    rows, findings = read(text.format(35))
    assert rows == [(2, 53), (1, 55), (3, 35), (1, 80), (2, 25)]
    assert "[possible_total]" in findings
    assert pairs(text.format(108)) == [(2, 53), (1, 55), (1, 80), (2, 25)]
