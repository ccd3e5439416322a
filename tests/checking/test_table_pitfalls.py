"""Honest tables that are easy to misread, and errors that are easy to pass over in silence.

The right numbers are R's, from lm on swiss and from glm on mtcars.
"""

import pytest
from scipy import stats

from sdline import InMemory, SdlineError, check, check_file
from sdline.checking.coefficient_tables import is_table

NONE, WRONG = "no contradiction found", "contradiction"
LEGEND = "* p < .05, ** p < .01, *** p < .001"


def checked(text):
    assert is_table(text)
    return check_file(InMemory("table", text.encode()))


def verdicts(text):
    return [row.verdict for row in checked(text).rows]


def unchecked(text):
    return ", ".join(checked(text).carried)


WITH_T = "Education -0.672**\n(-3.47)\nAgriculture -0.180*\n(-2.23)\n" + LEGEND + "\n"


@pytest.mark.parametrize(
    "note",
    [
        "t-statistics based on robust\nstandard errors are in parentheses.",
        "t statistics based on robust standard errors in parentheses\n* p-value < .05",
        "t-statistics, computed from\nNewey-West standard errors, are in parentheses.",
    ],
)
def test_a_wrapped_note(note):
    assert verdicts(WITH_T + note) == [NONE, NONE]
    assert verdicts(WITH_T.replace("2.23", "1.23") + note) == [NONE, WRONG]


@pytest.mark.parametrize(
    "table",
    [
        WITH_T + "Standard errors are robust, and t-statistics are in parentheses.",
        WITH_T + "Robust standard errors give the t values in parentheses.",
        f"A -0.672**\n(0.194)\nB -0.180*\n(0.081)\n{LEGEND}\n"
        "Stars are from t-statistics, with standard errors in parentheses.",
        f"A 0.036*\n(0.041)\nB -8.083**\n(0.008)\n{LEGEND}\n"
        "Standard errors are robust and p-values are in parentheses.",
        f"A -0.672**\n[-0.518]\n(-3.47)\nB -0.180*\n[-0.328]\n(-2.23)\n{LEGEND}\n"
        "t-statistics in parentheses, below the standardized effects.",
    ],
)
def test_brackets_with_two_possible_meanings(table):
    with pytest.raises(SdlineError):
        checked(table)


@pytest.mark.parametrize("title", ["ORs", "Odds-ratios", "Logit (OR)", "Relative risks", "IRR"])
def test_ratios_with_errors_in_brackets(title):
    with pytest.raises(SdlineError, match="log scale"):
        checked(f"{title}\nwt 0.018**\n(0.026)\nb 1.1\n(0.2)\nSEs in parentheses. {LEGEND}")


def test_standardized_estimates_over_raw_errors():
    rows = "Education -0.518**\n(0.194)\nExamination -0.509**\n(0.247)\n"
    notes = f"Standardized beta coefficients; Standard errors in parentheses\n{LEGEND}"
    assert WRONG not in verdicts(rows + notes)
    assert "only its sign" in checked(rows + notes).rows[1].message
    assert WRONG in verdicts(rows + notes.replace("Standardized beta", "Unstandardized"))


@pytest.mark.parametrize("name", ["z", "t"])
def test_a_normal_test_in_brackets(name):
    """Stata's esttab calls it t. 2 * pnorm(-2.63) is .0085, but 2 * pt(-2.63, 30) is .013."""
    notes = f"Observations 32\n{name} statistics in parentheses\n{LEGEND}"
    assert verdicts(f"wt -8.083**\n(-2.63)\nhp 0.036*\n(2.04)\n{notes}") == [NONE, NONE]
    assert verdicts(f"wt -8.083**\n(-2.63)\nhp 0.036**\n(2.04)\n{notes}") == [NONE, WRONG]


@pytest.mark.parametrize(
    "table",
    [
        "Term\tb\tSE\nx1*x2\t-0.020{}\t0.021",
        "Term b SE\nTime 2 * Group -0.020{} 0.021",
        "Predictor\tb\tSE\tr\nAgriculture\t-0.020{}\t0.021\t.35*",
        "Predictor\tb\tSE\tΔR²\nAgriculture\t-0.020{}\t0.021\t.44***",
        "Term\tb\t\tSE\nAgriculture\t-0.020\t{}\t0.021",
        "log(x)*z -0.020{}\n(0.021)\nb 0.017\n(0.011)\nStandard errors in parentheses.",
    ],
)
def test_only_the_estimates_own_stars_count(table):
    assert WRONG not in verdicts(f"{table.format('')}\n{LEGEND}")
    assert WRONG in verdicts(f"{table.format('*')}\n{LEGEND}")


@pytest.mark.parametrize("gap", ["\t", " "])
@pytest.mark.parametrize(
    "name",
    ["Sex (male = 0, female = 1)", "Significant other", "Notes taken", "N", "R-rated", "Age: 30 y"],
)
def test_a_predictor_whose_name_looks_like_a_note(name, gap):
    table = f"Term\tb\tSE\tt\nA\t-0.672\t0.194\t-3.47\n{name}\t-0.180\t0.081\t{{}}"
    table = table.replace("\t", gap)
    assert verdicts(table.format("-2.23")) == [NONE, NONE]
    assert verdicts(table.format("-3.23")) == [NONE, WRONG]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("A -0.672**\n(0.194)\nt = -9.47\nB -0.180*\n(0.081)", "row 3"),
        ("A -0.672** -0.862***\n(0.194) (0.145)\nB 0 -0.020***\n(.) (0.021)", "rows 3 and 4"),
        ("A -0.672**\n(0.194)\nC 0.017\n(0.011)\nB -20***\n(21)", "row 5"),
    ],
)
def test_rows_that_were_not_read_are_listed(rows, said):
    assert said in unchecked(f"{rows}\nStandard errors in parentheses. {LEGEND}")


@pytest.mark.parametrize(
    "row",
    ["B -0.180* (0.081) 0.93", "B -0.180* <.001\n(0.081)", "Wave 2 -0.180* 0.017a\n(0.081) (0.11)"],
)
def test_numbers_left_over_beside_the_brackets(row):
    table = f"A -0.672** (0.194)\n{row}\nStandard errors in parentheses. {LEGEND}"
    assert verdicts(table) == [NONE, "unreadable"]


@pytest.mark.parametrize(
    "table",
    [
        "Term\tb\tSE\tp\nA\t-0.020**\t0.021\t.33\n" + LEGEND,
        "Term\tb\tSE\tt\nA\t-0.020***\t0.021\t-0.98\n* p < .05",
        "Term\tb\tSE\tt\nA\t-0.020†\t0.021\t-0.98\n† p < .10, * p < .05",
    ],
)
def test_stars_that_were_not_tested_are_listed(table):
    assert any(words in unchecked(table) for words in ("the stars", "the marks"))


ROWS = "Term\tb\tSE\tt\nA\t-0.020\t0.021\t-0.98\nB\t0.017\t0.011\t1.49\n"


@pytest.mark.parametrize(
    "notes",
    [
        "R²\t.51\t\t\nF(2, 44) = 1.19, p = .314",
        "Change in mortality. R² = .51, F(2, 44) = 1.19, p = .314",
        "R² = .05, F(2, 44) = 1.19\nAdjusted R²\t.31\t\t",
    ],
)
def test_an_r_squared_that_was_not_tested_is_listed(notes):
    assert "R²" in unchecked(ROWS + notes)
    assert "R²" not in unchecked(ROWS + "R² = .05, adjusted R² = .01, F(2, 44) = 1.19")


@pytest.mark.parametrize(
    "note", ["Note. Alphas .81 .82 .83", "Significance: *0.10, **0.05, ***0.01", "M: 2.1 3.2 4.3"]
)
def test_a_note_with_as_many_numbers_as_a_row(note):
    assert verdicts(ROWS.replace("\t", " ") + note) == [NONE, NONE]


@pytest.mark.parametrize("row", ["LR chi2 (df) 21.0** (8)", "Intercept variance 0.12** (0.08)"])
def test_stars_from_another_kind_of_test(row):
    table = f"A -0.672** (0.194)\n{row}\nStandard errors in parentheses. {LEGEND}"
    assert verdicts(table) == [NONE, "not tested"]
    assert "the stars of" in unchecked(table)


def test_the_stars_of_f():
    assert verdicts(f"{ROWS}R² = .05, F(2, 44) = 1.19**. {LEGEND}")[-1] == WRONG
    assert verdicts(f"{ROWS}R² = .557, F(3, 43) = 18.0***. {LEGEND}")[-1] == NONE


def test_rules_between_the_rows():
    rule = "\n+-----+-----+\n"
    rows = ["| | (1) |", "| (Intercept) | 20.274*** |", "| | (1.045) |", "| A | -0.020{} |"]
    table = rule.join([*rows, "| | (0.021) |", f"| {LEGEND} |", "| SEs in parentheses. |"])
    assert verdicts(table.format("")) == [NONE, "not tested"]
    assert verdicts(table.format("*")) == [NONE, WRONG]


def test_intervals_below_the_estimates_are_refused_as_such():
    with pytest.raises(SdlineError, match="numbers in brackets"):
        checked("(Intercept) 99.8 ***\n[85.4; 114.2]\nEducation -0.67 **\n[-1.06; -0.28]")


def test_a_printout_of_one_predictor_says_what_it_leaves_out():
    printout = (
        "Estimate Std. Error t value Pr(>|t|)\n(Intercept) 79.610 2.104 7.84 <2e-16\n"
        "Education -0.862 0.145 -5.95 3.7e-07\n"
        "Multiple R-squared: 0.441, Adjusted R-squared: 0.628"
    )
    assert any("Adjusted R²" in each.message for each in check(printout).findings)


@pytest.mark.parametrize("second", ["", "Agriculture -0.0665 0.0800 -0.830 0.411 -0.201 0.068\n"])
@pytest.mark.parametrize("headings", ["[0.05 0.95]", "Lower 90% Upper 90%"])
@pytest.mark.parametrize(("level", "is_wrong"), [(0.90, False), (0.95, True)])
def test_an_interval_has_the_level_of_its_headings(second, headings, level, is_wrong):
    low, high = stats.t.interval(level, 44 if second else 45, -0.8624, 0.1448)
    text = (
        f"Observations 47\ncoef std err t P>|t| {headings}\n"
        "const 79.6101 2.104 37.836 0.000 76.076 83.144\n"
        f"Education -0.8624 0.1448 -5.956 0.000 {low:.3f} {high:.3f}\n{second}"
    )
    found = WRONG in verdicts(text) if second else bool(check(text).conflicts)
    assert found == is_wrong


def test_brackets_that_hold_marginal_effects_are_not_errors():
    note = "\nStandard errors are robust and marginal effects are in parentheses.\n" + LEGEND
    with pytest.raises(SdlineError):
        checked("Education -0.672**\n(0.90)\nAgriculture -0.180*\n(0.40)" + note)


def test_a_printouts_level_may_be_repeated_but_not_changed():
    text = "coef std err [0.025 0.975]\nconst 79.61 2.10 75.37 83.85\nx -0.862 0.145 -1.154 -0.571"
    assert not check(text, n=47, level=0.95).conflicts
    with pytest.raises(SdlineError, match="level is given twice"):
        check(text, n=47, level=0.9)
