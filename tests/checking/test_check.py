import csv
from itertools import combinations

import narwhals as nw
import openpyxl
import pytest

import sdline
from sdline.sources.files import InMemory
from tests.cases import load

TORTOISES = {"mean_x": "30.0", "sd_x": "4.00", "mean_y": "9.00", "sd_y": "2.50", "r": "0.850"}


def test_the_reference_bounds():
    (case,) = (case for case in load("methods") if case["method"] == "rounding_bounds")
    ranges = sdline.check(**case["inputs"]).ranges
    for name, ends in case["expected"].items():
        assert ranges[name] == pytest.approx(ends, rel=1e-9)


def test_digits_matter():
    assert not sdline.check(r="0.8", r_squared="0.70").conflicts
    assert sdline.check(r="0.80", r_squared="0.70").conflicts


@pytest.mark.parametrize("p", [{}, {"p": "<.05"}, {"p": "> .05"}, {"p": ".05"}])
def test_rounding_alone_decides(p):
    result = sdline.check(r=".28", n=50, **p)
    assert not result.conflicts
    assert [finding.kind for finding in result.findings] == ["rounding_decides"]


@pytest.mark.parametrize("givens", [{"r": ".30", "n": 50}, {"r": ".28", "n": 50, "p": ".047"}])
def test_rounding_does_not_decide(givens):
    assert not sdline.check(givens).findings


def test_a_stated_divisor_is_held_to():
    report = {"n": 5, "sd_x": "2.000", "sxx": "20.00"}
    assert not sdline.check(report).conflicts
    assert not sdline.check(report, ddof=0).conflicts
    assert [slip.kind for slip in sdline.check(report, ddof=1).conflicts[0].slips] == ["divisor"]


@pytest.mark.parametrize(
    ("wrong", "kind"),
    [
        ({"slope": "1.36"}, "swapped"),
        ({"slope": "1.36", "intercept": "17.8"}, "swapped"),
        ({"slope": "0.735"}, "inverted"),
        ({"slope_x_on_y": "1.88"}, "inverted"),
        ({"slope": "0.625"}, "sd_line"),
        ({"slope": "0.531", "sd_y": "0.500", "n": 25}, "se_for_sd"),
        ({"slope": "0.531", "sd_x": "16.0"}, "variance_for_sd"),
        ({"r_squared": "0.85"}, "r_for_r_squared"),
        ({"r": "0.72", "slope": "0.531"}, "r_for_r_squared"),
        ({"r": "-0.850", "slope": "0.531"}, "sign"),
        ({"intercept": "6.94"}, "sign"),
        ({"n": 6, "p": ".016"}, "one_sided"),
        ({"n": 6, "r_squared": ".653"}, "adjusted"),
    ],
)
def test_the_likely_slip(wrong, kind):
    conflicts = sdline.check(TORTOISES | wrong).conflicts
    assert conflicts[0].slips[0].kind == kind


@pytest.mark.parametrize(
    "report",
    [
        TORTOISES | {"n": 25, "slope": "0.531", "slope_se": "0.069", "t": "5.1"},
        TORTOISES | {"n": 25, "slope": "-0.531", "intercept": "-6.94", "p": "<.001"},
        {"slope": "3.0", "sd_x": "1.0", "sd_y": "2.0", "n": 9, "mean_x": "3"},
        {"r_squared": ".50", "n": 50, "p": ".90", "sd_x": "2"},
        {"t": "1.20", "p": "<.05", "slope": "2"},
        {"f": "4.10", "df": 48, "p": "<.01"},
        {"r": ".50", "n": 2},
    ],
)
def test_the_set_is_the_smallest(report):
    names = sdline.check(report).conflicts[0].givens
    assert sdline.check({name: report[name] for name in names}).conflicts
    for fewer in combinations(report, len(names) - 1):
        assert not sdline.check({name: report[name] for name in fewer}).conflicts


def test_separate_errors_are_each_reported():
    result = sdline.check(r=".50", r_squared=".60", mean_x="3.0", n=10, sum_x="45")
    assert {frozenset(conflict.givens) for conflict in result.conflicts} == {
        frozenset({"r", "r_squared"}),
        frozenset({"mean_x", "n", "sum_x"}),
    }


@pytest.mark.parametrize("bound", [["p<.01"], ["p", "<", ".01"], ["p=<.01"], ["p<=.01"], ["p≤.01"]])
def test_a_bound_on_the_command_line(cli, bound):
    ran = cli("check", *bound, "r=.28", "n=50", "--json")
    assert ran.status == 1
    assert set(ran.json["conflicts"][0]["givens"]) == {"r", "n", "p"}
    assert ran.json["ranges"]["p"] == pytest.approx([0.0448, 0.0533], abs=1e-4)


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "html", "json"])
def test_no_report_is_called_consistent(cli, format):
    ran = cli("check", "r=.28", "n=50", "--format", format)
    assert ran.status == 0
    assert "no contradiction found" in ran.out.lower()
    assert "consistent" not in ran.out.lower()


@pytest.mark.parametrize(
    "tokens",
    [
        "",
        "r=abc",
        "line=y=x*x",
        "line=0.2y-0.1y=x+1",
        "n=2.5",
        "n<5",
        "rr=1",
        "r=.1 r=.2",
        "slope=1e99",
        "p<",
    ],
)
def test_bad_input(cli, tokens):
    ran = cli("check", *tokens.split())
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)


ROWS = """study,r,R2,n,p
=first,0.8,0.70,,
second,0.80,0.70,,
third,oops,,20,
fourth,.28,,50,<.05
"""


def test_a_file_of_reports(cli, tmp_path):
    (path := tmp_path / "reports.csv").write_text(ROWS)
    ran = cli("check", path, "--json")
    verdicts = ["no contradiction found", "contradiction", "unreadable", "no contradiction found"]
    assert ran.status == 1
    assert [row["verdict"] for row in ran.json] == verdicts
    assert [row["r"] for row in ran.json] == ["0.8", "0.80", "oops", ".28"]
    assert "row 4" in cli("check", path).out
    assert cli("check", path, "--output", path).status == 2
    saved = tmp_path / "out.csv"
    assert cli("check", path, "--output", saved).status == 1
    rows = list(csv.DictReader(saved.read_text().splitlines()))
    assert [row["verdict"] for row in rows] == verdicts
    assert (rows[0]["study"], rows[1]["r"]) == ("'=first", "0.80")
    assert float(rows[3]["p_min"]) == pytest.approx(0.0448, abs=1e-4)


def test_awkward_rows_and_decimal_commas():
    text = "study;r;n;p\nabc;x;9;z\nA;0,280*;50;<0,05\nB;0,30;1.050;NA\nTotal;0,50;1 020;0,900"
    rows = sdline.check_file(InMemory("reports.csv", text.encode())).rows
    assert [row.verdict[:3] for row in rows] == ["unr", "no ", "not", "con"]
    assert rows[2].result.ranges["n"] == (1050, 1050)


def test_every_row_gets_an_answer():
    text = 'r,n,p\nabc,x,y\n.5,20,.025,7\n"oops,20\n# a comment\n.5,20,p<.01\n1.5,20\n.5,20,.025\n'
    result = sdline.check_file(InMemory("reports.csv", text.encode()))
    verdicts = {row.row: row.verdict[:3] for row in result.rows}
    assert verdicts == {2: "unr", 3: "unr", 4: "unr", 6: "con", 7: "con", 8: "no "}
    assert "5" in result.findings[0].message


def test_a_short_row_between_spaces_is_not_guessed_at():
    result = sdline.check_file(InMemory("reports.txt", b"r n p\n.5 20\n.5 20 .025\n"))
    assert [row.verdict[:3] for row in result.rows] == ["unr", "no "]


@pytest.mark.parametrize("where", ["study=fourth", "n>30"])
def test_rows_can_be_chosen(cli, tmp_path, where):
    (path := tmp_path / "reports.csv").write_text(ROWS)
    assert [row["study"] for row in cli("check", path, "--where", where, "--json").json] == [
        "fourth"
    ]


@pytest.mark.parametrize("given", ["r=1.5", "sd_x=-1", "p=1.2", "f=-3", "r_squared=-.50"])
def test_an_impossible_number_is_a_contradiction(cli, given):
    for others in ([], ["n=20"]):
        ran = cli("check", given, *others, "--json")
        assert ran.status == 1
        assert [conflict["givens"] for conflict in ran.json["conflicts"]] == [[given.split("=")[0]]]


@pytest.mark.parametrize(
    ("report", "clashes"),
    [
        ({"slope_ci": "-0.30,1.30", "p": "<.05"}, True),
        # t is 0.625 of its critical value, so p is least at 1 df: 2 * pt(-7.94, 1) = .080
        ({"slope_ci": "-0.30,1.30", "p": ".05"}, True),
        ({"slope_ci": "-0.30,1.30", "p": ".08"}, False),
        ({"slope_ci": "-0.30,1.30", "p": "<.05", "level": 0.99}, False),
        ({"slope_ci": "0.00,1.30", "p": ">.05"}, False),
        ({"slope_ci": "0.01,1.30", "p": ">.05"}, True),
        ({"slope_ci": "0.7,0.3"}, True),
        ({"slope_ci": "0.30,0.70", "slope_se": "0.50"}, True),
        ({"r": ".50", "r_ci": ".60,.80"}, True),
    ],
)
def test_an_interval_is_checked_without_n(report, clashes):
    assert bool(sdline.check(report).conflicts) == clashes


def test_no_slip_is_named_that_would_mend_anything():
    assert sdline.check(slope="0.9", slope_ci="0.3,0.7").conflicts[0].slips == ()


@pytest.mark.parametrize("p", [".000", "<.000"])
def test_a_p_printed_as_zero(p):
    assert not sdline.check(r=".90", n=50, p=p).conflicts
    assert sdline.check(r=".40", n=50, p=p).conflicts


def test_lines():
    ranges = sdline.check(line="y - 9.0 = 0.5(x - 30.0)").ranges
    assert ranges["intercept"] == pytest.approx((8.95 - 0.55 * 30.05, 9.05 - 0.45 * 29.95))
    ranges = sdline.check(line=["8x-10y+66=0", "40x-18y=214"]).ranges
    assert ranges["r"] == pytest.approx((0.6, 0.6))
    assert not sdline.check(TORTOISES, line="y=0.53x-7").conflicts
    (conflict,) = sdline.check(TORTOISES, line="y=0.53x+6.94").conflicts
    assert "line" in conflict.givens
    assert conflict.slips[0].kind == "sign"


def test_tests_typed_with_their_degrees_of_freedom(cli):
    assert cli("check", "r(48)=.28,", "F(1,48)=4.08", "--json").json["ranges"]["n"] == [50, 50]
    assert cli("check", "F(2,48)=4.08", "p=.05").status == 1


def test_a_workbook_gains_no_digits(tmp_path):
    book = openpyxl.Workbook()
    for row in (["r", "sd_x", "sd_y", "slope"], [0.85, 4.0, 2.5, 0.6], [0.85, 4.1, 2.5, 0.52]):
        book.active.append(row)
    book.save(path := tmp_path / "reports.xlsx")
    assert sdline.check_file(path).count("no contradiction found") == 2


def test_rules_and_code_fences_are_not_reports(cli, tmp_path):
    path = tmp_path / "pasted.csv"
    path.write_text("```\nstudy,r,n\n-,-,-\nA,.28,50\nB,.40,120\n```\n")
    ran = cli("check", path, "--json")
    assert (ran.status, [row["study"] for row in ran.json]) == (0, ["A", "B"])


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_frame_keeps_each_cell_as_typed(library):
    text = b'1,0,CI,slope,slope_ci\na,b,wide,0.30,"0.10,0.50"\n'
    result = sdline.check_file(InMemory("reports.csv", text))
    row = nw.from_native(result.to_frame(library=library)).row(0)
    assert row[:7] == ("a", "b", "wide", "0.30", "0.10,0.50", 2, "no contradiction found")


def test_a_file_says_which_rows_were_checked():
    text = b"study,r,n\nA,.3,20\nB,.4,30\nC,.5,40\n"
    reading = sdline.ReadOptions(where=("n>25",))
    result = sdline.check_file(InMemory("reports.csv", text), reading=reading)
    assert result.read_from == "reports.csv: 2 of rows 2 to 4, where n>25"
