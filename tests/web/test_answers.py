"""What the page's Python says, with no browser."""

import io
import random
import re
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest

from sdline import rtm, solve
from sdline.line import analysis
from sdline.web import made_up
from tests.web.asking import ask, buttons, words

TREATED = {"mean_x": "150", "sd_x": "8", "mean_y": "140", "sd_y": "11", "r": "0.3", "n": "40"}
CONTROLS = {f"control_{name}": text for name, text in TREATED.items()}
PAIRS = [(50 + k * 7 % 23, 52 + k * 5 % 19) for k in range(1, 31)]


def effect(**fields):
    return ask("rtm", question="effect", **fields)


def test_an_input_that_is_not_in_force_never_reaches_the_answer():
    given = {"mean_x": "60", "sd_x": "15", "r": "0.6", "cut": "10", "question": "expect"}
    others = {"cells": "a,b\n1,2", "reliability": "0.1", "x": "3", "population_mean": "9"}
    assert words(ask("rtm", **given, **others)) == words(ask("rtm", **given))


@pytest.mark.parametrize("name", ["mean_x", "sd_y", "r", "n"])
@pytest.mark.parametrize("text", ["", "many"])
@pytest.mark.parametrize("whose", ["", "control_"])
def test_a_fault_in_either_group_marks_that_groups_box(name, text, whose):
    reply = effect(have="summaries", **TREATED | CONTROLS | {whose + name: text})
    assert reply["error"]["field"] == whose + name


@pytest.mark.parametrize(("cut", "said"), [("0.1", "10% or 0.1%"), ("150", "between 0 and 100")])
def test_a_percentage_is_never_guessed(cut, said):
    reply = ask("rtm", question="expect", mean_x="60", sd_x="15", r="0.6", cut=cut)
    assert said in words(reply)
    assert reply["error"]["field"] == "cut"


def test_a_yes_and_blank_column_leads_on_to_an_answer():
    cells = "pre,post,coached\n" + "".join(
        f"{a},{b},{'yes' * (k % 2)}\n" for k, (a, b) in enumerate(PAIRS)
    )
    fields = {"cells": cells, "who": "column", "treated": "coached"}
    reply = effect(**fields)
    if "error" in reply:
        assert reply["error"]["field"] == "control_value"
        (remedy,) = buttons(reply).values()
        reply = effect(**fields, **remedy)
    assert "treat" in words(reply)
    assert reply["figure"]


@pytest.mark.parametrize("said", [{}, {"who": "rule"}, {"who": "column"}])
def test_there_is_no_verdict_until_the_user_says_who_was_treated(said):
    reply = effect(cells=made_up.SCHOOLS, **said)
    assert words(reply).startswith(("Who was", "Which column"))
    assert not reply["saves"]


@pytest.mark.parametrize(
    ("header", "first", "picked"),
    [
        ("id,spring,autumn", lambda k: 900 - 7 * k, ("spring", "autumn")),
        ("PatientID,t1,t2", lambda k: 17 * k, ("t1", "t2")),
        ("school,spring,autumn", lambda k: 101 + k, ("spring", "autumn")),
        ("age,score_post,score_pre", lambda k: 20 + k % 4, ("score_pre", "score_post")),
        ("Store,2023,2024", lambda k: f"S{k}", ("2023", "2024")),
    ],
)
def test_an_identifier_is_not_taken_for_a_measurement(header, first, picked):
    cells = header + "".join(f"\n{first(k)},{a},{b}" for k, (a, b) in enumerate(PAIRS))
    menus = effect(cells=cells)["menus"]
    assert (menus["before"]["chosen"], menus["after"]["chosen"]) == picked


@pytest.mark.parametrize(
    ("header", "picked"),
    [("n_2023,rate_2023,n_2024", ("n_2023", "n_2024")), ("group,pk1,pk5", ("pk1", "pk5"))],
)
def test_before_and_after_are_taken_to_be_the_same_measure(header, picked):
    first = (lambda k: k % 2) if "group" in header else (lambda k: 50 - k * k % 7)
    cells = header + "".join(f"\n{first(k)},{a},{b}" for k, (a, b) in enumerate(PAIRS))
    menus = effect(cells=cells)["menus"]
    assert (menus["before"]["chosen"], menus["after"]["chosen"]) == picked


def test_a_ranking_uses_the_column_of_names():
    cells = "ward,falls,beds\nAsh,9,10\nElm,2,10\nOak,5,10\nYew,1,10"
    assert "highest is Ash" in words(ask("rtm", question="shrink", cells=cells))


@pytest.mark.parametrize(
    "fields",
    [
        {"question": "shrink"},
        {"question": "case", "have": "rows"}
        | made_up.typed(n=60, mean_x=5, sd_x=3, mean_y=9, sd_y=2, r=0.7),
    ],
)
def test_guessed_names_can_be_turned_down(fields):
    cells = "ward,falls,beds\nAsh,9,10\nElm,2,10\nOak,5,10\nYew,1,10"
    guessed = ask("rtm", cells=cells, **fields)
    assert "Ash" in words(guessed)
    (none,) = (value for value, text in guessed["menus"]["label"]["options"] if text == "none")
    reply = ask("rtm", cells=cells, label=none, **fields)
    assert reply["menus"]["label"]["chosen"] == none
    assert "answer" in reply
    assert "Ash" not in words(reply)


def test_data_that_is_sent_again_is_fitted_once_and_keeps_its_buttons(monkeypatch):
    fits = Mock(wraps=analysis.analyse)
    monkeypatch.setattr(analysis, "analyse", fits)
    cells = "x,y\n" + "".join(f"{k},{-999 if k in (4, 9, 20) else k % 7}\n" for k in range(30))
    first, again = (ask("data", cells=cells, predict=at) for at in ("3", "4"))
    assert fits.call_count == 1
    assert buttons(first)["Missing codes: -999"] == {"missing": "-999"}
    assert buttons(again) == buttons(first)
    assert words(again).startswith("Where x is 4,")
    assert words(ask("data", cells=cells.replace("29,1", "29,2"), predict="4")) != words(again)


def test_a_year_is_not_taken_for_a_count_of_days():
    cells = "day,level\n" + "".join(f"{2000 + k}-01-01,{k + k % 2}\n" for k in range(20))
    assert ask("data", cells=cells, predict="2010")["error"]["field"] == "predict"
    assert "2010-07-01" in words(ask("data", cells=cells, predict="2010-07-01"))


def test_groups_keep_their_predictions_and_the_warnings_about_them():
    cells = "x,y,g\n1,2,a\n2,4,a\n3,6,a\n10,9,b\n20,8,b\n30,7,b"
    said = words(ask("data", cells=cells, by="g", predict="15"))
    assert re.search(r"\ba 30 .* b 8\.5 ", said)
    assert "Note: a:" in said
    assert "Note: b:" not in said


def test_a_workbooks_other_sheets_are_offered_when_the_first_has_no_data():
    import openpyxl

    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me first"])
    for name, slope in (("May", 2), ("June", 5)):
        sheet = book.create_sheet(name)
        for row in [("x", "y"), *((k, slope * k) for k in range(5))]:
            sheet.append(row)
    book.save(saved)
    file = "book.xlsx", saved.getvalue()
    assert ("June", "June") in ask("data", file)["menus"]["sheet"]["options"]
    assert "higher by 5" in words(ask("data", file, sheet="June"))


def test_advice_names_the_pages_own_inputs_and_is_a_button():
    reply = ask("data", cells="day,y\n01/02/2024,1\n02/03/2024,2\n03/04/2024,4")
    assert "“Date order" in words(reply)
    reply = ask("data", cells="x,y\n" + "\n".join(f"{k},{k**3}" for k in range(1, 30)))
    assert buttons(reply)["Logarithm of x"] == {"log_x": "on"}


def test_a_long_ranking_points_to_the_button_that_saves_it():
    fields = {"question": "shrink", "measure": "scores", "reliability": ".6"}
    fields["cells"] = "\n".join(["score", *(str(k * 7 % 41) for k in range(40))])
    assert "“save the table”" in words(ask("rtm", **fields)).lower()
    assert len(ask("rtm", report=True, save="table", **fields)["report"].splitlines()) == 41


@pytest.mark.parametrize(
    ("cells", "setting", "n"),
    [
        ("x,y\n1,2\n2,5\n3,5\n\nAnnual\nx,y\n1,9\n2,7\n3,1", {"stacked": "pool"}, 6),
        ("Store,2023,2024\nA,1893,2007\nB,2110,2150\nC,1750,1905", {"header_row": "1"}, 3),
        ("who,x,y\na,1,2\nb,2,5\nc,3,5\nTotal,6,12", {"keep_totals": "on"}, 4),
    ],
)
def test_the_page_can_settle_what_the_reader_doubts(cells, setting, n):
    assert f"n = {n}." in words(ask("data", cells=cells, **setting))


def test_a_report_has_the_file_the_filter_the_chosen_figure_and_what_is_made_up():
    file = "shells.csv", made_up.TORTOISES.encode()
    said = words(ask("data", file, report=True, where="length>25", figure="wrong"))
    for part in ("shells.csv", "length>25", "made up"):
        assert part in said
    assert said.index("tempting mistake") < said.index("point of averages")
    assert "made-up schools" in words(ask("rtm", report=True))


def test_typed_numbers_need_no_heavy_library():
    script = """
import sys
sys.modules.update(dict.fromkeys(["starlette", "polars", "scipy", "matplotlib", "numba"]))
from tests.web.asking import ask
assert "answer" in ask("solve") and "numpy" not in sys.modules
assert "figure" in ask("solve", r="0.5")
for tab, fields in {"explore": {}, "practice": {}, "rtm": {}, "check": {"r": ".5"}}.items():
    assert ask(tab, **fields)["answer"], tab
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_prediction_that_was_asked_for_comes_first_and_once():
    reply = ask("data", cells="x,y\n1,2\n2,4\n3,6\n4,8", predict="2.5")
    assert words(reply).startswith("Where x is 2.5, the predicted y is 5.")
    assert words(reply).count("Where x is 2.5") == 1


def test_a_suggested_missing_code_works_as_a_button_and_keeps_the_others():
    fields = {"cells": "h,w\n1,2\n2,oops\n3,5\n4,9\n5,lost\n6,9\n7,12"}
    for _ in range(2):
        (remedy,) = buttons(ask("data", **fields)).values()
        fields |= remedy
    assert re.search(r"n = 5\b", words(ask("data", **fields)))


def test_means_and_sds_are_fitted_only_on_request():
    cells = "Variable\tMean\tSD\nAge\t30\t4\nMass\t9\t2.5\nLength\t12\t3"
    reply = ask("data", cells=cells)
    assert "figure" not in reply
    (anyway,) = buttons(reply).values()
    assert "figure" in ask("data", cells=cells, **anyway)


@pytest.mark.parametrize(
    ("tab", "fields", "at_fault"),
    [
        ("solve", {"kind": "equations", "line": "y=2x+1", "other_line": "hello"}, "other_line"),
        ("solve", {"kind": "points", "table": "1 2 3\n4 5"}, "table"),
        ("solve", {"r": ".5", "more": "nonsense=3"}, "more"),
        ("data", {"cells": made_up.SCHOOLS, "where": "town=a"}, "where"),
        ("rtm", {"question": "case", "mean_x": "3"}, "sd_x"),
    ],
)
def test_a_refusal_marks_its_own_box_in_the_pages_words(tab, fields, at_fault):
    error = ask(tab, **fields)["error"]
    assert error["field"] == at_fault
    assert not re.search("NAME=VALUE|--[a-z]", error["message"])


def test_an_unreadable_answer_leaves_the_result_in_view():
    reply = ask("solve", r=".5", find="r_squared", answer="half")
    assert reply["marked"] == ["answer"]
    assert re.search("not marked.*r² = 0.25", words(reply))


def test_an_answer_is_marked_in_one_solve(monkeypatch):
    monkeypatch.setattr("sdline.solve", counted := Mock(wraps=solve))
    reply = ask("solve", kind="equations", line="y = 20 + 4.12x", x="10", answer="£61.20")
    assert "Right: ŷ = 61.2" in words(reply)
    assert counted.call_count == 1


def test_a_model_and_a_removed_point_reach_the_solver():
    fields = {"table": "1 2 3 4\n6 12 99 48", "model": "y=ab^x", "remove_point": "(3, 99)"}
    assert "a = 3 and b = 2" in words(ask("solve", kind="points", find="line", **fields))


@pytest.mark.parametrize(("coding", "y"), [("x = log m", "8"), ("x = (m-50)/10", "17")])
def test_the_value_of_x_is_in_the_original_units(coding, y):
    reply = ask("solve", kind="equations", line="y=2+3x", coded_x=coding, x="100")
    assert f"the predicted y is {y}." in words(reply)


def test_several_periods_give_the_librarys_answer_as_columns_or_as_rows():
    draw = random.Random(1)
    levels = {f"s{k}": draw.gauss(50, 10) for k in range(40)}
    paths = {name: [round(draw.gauss(at, 4), 1) for _ in range(4)] for name, at in levels.items()}
    wide = "site,a,b,c,d\n" + "".join(f"{n},{','.join(map(str, p))}\n" for n, p in paths.items())
    long = "year,site,sales\n" + "".join(
        f"{2020 + at},{name},{value}\n" for name in paths for at, value in enumerate(paths[name])
    )
    names = [f"s{k}" for k in range(8)]
    a, b, c, d = zip(*paths.values(), strict=True)
    truth = rtm.effect([a, b, c], d, treated=[name in names for name in paths])
    who = {"who": "names", "treated_units": "; ".join(names), "report": True}
    for reply in (
        effect(cells=wide, before="c", after="d", earlier="a; b", **who),
        effect(cells=long, long="on", start="2023", **who),
    ):
        (found,) = set(re.findall(r"Effect of the treatment (\S+)", words(reply)))
        assert float(found.replace("−", "-")) == pytest.approx(truth.effect, abs=0.06)


def test_groups_on_log_scales_predict_in_the_original_units():
    rows = (f"{g},{x},{k * x**2}\n" for g, k in (("a", 3), ("b", 7)) for x in (1, 2, 4, 8))
    chosen = {"x": "x", "y": "y", "by": "g", "log_x": "on", "log_y": "on", "predict": "5"}
    said = words(ask("data", cells="g,x,y\n" + "".join(rows), **chosen))
    assert re.search(r"predicts y:.* a 75 .* b 175 ", said), said


def test_rows_can_be_declared_independent():
    walks = np.random.default_rng(4).normal(size=(200, 2)).cumsum(axis=0).round(2)
    cells = "x,y\n" + "".join(f"{x},{y}\n" for x, y in walks)
    assert "order means nothing”" in words(ask("data", cells=cells))
    assert "autocorrelation" not in words(ask("data", cells=cells, independent="on"))
