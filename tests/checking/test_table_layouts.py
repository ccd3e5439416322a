"""Tables as programs and journals lay them out. The right numbers are R's, for its swiss data."""

import pytest

from sdline import InMemory, SdlineError, check, check_file, solve
from sdline.checking.coefficient_tables import is_table
from sdline.checking.table_notes import legend

NONE, WRONG, UNTESTED = "no contradiction found", "contradiction", "not tested"


def checked(text):
    assert is_table(text)
    return check_file(InMemory("table", text.encode()))


def verdicts(text):
    return [row.verdict for row in checked(text).rows]


SPSS = {
    "tabs": "Model\t\tUnstandardized Coefficients\t\tStandardized Coefficients\tt\tSig.\n"
    "\t\tB\tStd. Error\tBeta\t\t\n"
    "1\t(Constant)\t85.253\t3.085\t\t27.630\t.000\n"
    "\tEducation\t-.539\t{}\t-.415\t-2.803\t.007",
    "merged cells": "Model\tUnstandardized Coefficients\tStandardized Coefficients\tt\tSig.\n"
    "B\tStd. Error\tBeta\n"
    "(Constant)\t85.253\t3.085\t\t27.630\t.000\n"
    "Education\t-.539\t{}\t-.415\t-2.803\t.007",
    "spaces": "Model Unstandardized Coefficients Standardized Coefficients t Sig.\n"
    "B Std. Error Beta\n"
    "1 (Constant) 85.253 3.085 27.630 .000\n"
    "Education -.539 {} -.415 -2.803 .007",
}


@pytest.mark.parametrize("layout", SPSS)
def test_the_se_under_a_heading_of_two_rows(layout):
    assert verdicts(SPSS[layout].format(".192")) == [NONE, NONE]
    assert verdicts(SPSS[layout].format(".129")) == [NONE, WRONG]


def test_whatever_is_not_checked_is_listed():
    table = "Term\tb\t\tt\nA\t-0.54**\t0.13\t-2.80\nB\t-0.56*\t0.23\t-2.40\nR² .51"
    column, stars = "column 3, which has no heading", "the stars, which no note"
    said = str(checked(table))
    assert all(words in " ".join(said.split()) for words in (column, stars, "R² and F"))


STACKED = """\
                 (1)         (2)        (3)
Education     -0.862***   -0.539***
               (0.145)     ({})
Age 25-34                 -0.557**   -0.975***
                           (0.232)    (0.201)
Constant      79.610***     0.253    56.168***
               (2.104)     (3.085)   (11.095)
Observations     4,700        47         32
R2              0.441       0.505      0.510
AIC            346.42      342.6      228.91
Standard errors in parentheses. *** p<0.01, ** p<0.05, * p<0.1
"""


@pytest.mark.parametrize("gap", ["  ", "\t", " & ", " | "])
def test_standard_errors_on_lines_of_their_own(gap):
    table = STACKED.replace("  ", gap)
    honest = [NONE] * 5 + [UNTESTED, NONE]
    assert verdicts(table.format("0.192")) == honest
    [wrong] = [row for row in checked(table.format("0.292")).rows if row.verdict == WRONG]
    assert (wrong.row, wrong.cells["term"]) == (2, "Education [-0.539***]")


def test_brackets_that_do_not_pair_off_are_reported():
    table = STACKED.format("0.192").replace("(0.145)", "")
    assert verdicts(table)[0] == "unreadable"


@pytest.mark.parametrize("sign", ["-", ""])
def test_t_in_brackets(sign):
    table = f"Education -0.862*** ({sign}5.95) -0.539*** ({sign}{{}})\nMortality 1.501*** (2.82)\n"
    notes = "t-statistics in parentheses. * significant at 10%; *** significant at 1%"
    assert verdicts(table.format("2.80") + notes) == [NONE] * 3
    assert verdicts(table.format("2.08") + notes) == [NONE, WRONG, NONE]


@pytest.mark.parametrize(
    "notes",
    [
        "",
        "Means, with standard errors in parentheses.",
        "Standard deviations in parentheses.",
        "Standard errors in parentheses; p-values in brackets.",
    ],
)
def test_brackets_of_unknown_meaning_are_not_guessed(notes):
    with pytest.raises(SdlineError, match="add a note"):
        checked(f"A 0.05** 0.21\n(0.04) (0.03)\nB 0.3 0.4\n(0.1) (0.1)\n{notes} ** p<.05")


def test_models_side_by_side():
    table = (
        "\tModel 1\t\t\tModel 2\t\t\nVariable\tB\tSE\tp\tB\tSE\tp\n"
        "Education\t-0.86\t0.14\t<.001\t-0.54\t0.19\t{}\n"
        "Examination\t\t\t\t-0.56\t0.23\t.021\nR²\t.44\t\t\t.51\t\t\nNote. N = 47."
    )
    assert verdicts(table.format(".007")) == [NONE] * 3
    rows = checked(table.format(".07")).rows
    assert [(row.cells["term"], row.verdict) for row in rows] == [
        ("Education (1)", NONE),
        ("Education (2)", WRONG),
        ("Examination (2)", NONE),
    ]
    with pytest.raises(SdlineError, match="one model at a time"):
        checked("Variable\tB\tSE\tB\tt\nA\t0.1\t0.2\t0.3\t0.4")


def test_a_range_of_sizes_gives_no_n():
    table = "Term\tb\tSE\tp\nA\t0.20\t0.10\t.046\nB\t0.1\t0.1\t.3\nN = 12,045-13,000."
    assert verdicts(table) == [NONE, NONE]


def statsmodels(r_squared, rows, model, kind="nonrobust"):
    f, p, df, k, adjusted = model
    return f"""OLS Regression Results
Dep. Variable:  Fertility   R-squared:  {r_squared}
Model:  OLS   Adj. R-squared:  {adjusted}
Method:  Least Squares   F-statistic:  {f}
Date:  Mon, 04 Jan 2027   Prob (F-statistic):  {p}
No. Observations:  47   AIC:  346.4
Df Residuals:  {df}   BIC:  350.1
Df Model:  {k}
Covariance Type:  {kind}
              coef    std err          t      P>|t|      [0.025      0.975]
{rows}
Omnibus:  4.586   Durbin-Watson:  0.691
Prob(Omnibus):  0.101   Jarque-Bera (JB):  2.612
"""


def test_statsmodels_with_two_predictors():
    rows = (
        "Intercept   85.2533  3.085  27.630  0.000  79.035  91.472\n"
        "Education   -0.5395  0.192  -2.803  0.007  -0.927  -0.152\n"
        "Examination -0.5572  0.232  -2.402  0.021  -1.025  -0.090"
    )
    model = "22.49", "1.87e-07", 44, 2, "0.483"
    assert verdicts(statsmodels("0.505", rows, model)) == [NONE] * 4
    assert verdicts(statsmodels("0.550", rows, model)) == [NONE] * 3 + [WRONG]
    assert WRONG not in verdicts(statsmodels("0.550", rows, model, "cluster"))


def test_statsmodels_with_one_predictor():
    rows = (
        "Intercept   79.6101  2.104  37.836  0.000  75.372  83.848\n"
        "Education   -0.8624  0.145  -5.954  0.000  -1.154  -0.571"
    )
    model = "35.45", "3.66e-07", 45, 1, "0.428"
    assert not check(statsmodels("0.441", rows, model)).conflicts
    assert check(statsmodels("0.414", rows, model)).conflicts
    assert solve(statsmodels("0.441", rows, model)).r == pytest.approx(-0.66379, abs=5e-4)
    with pytest.raises(SdlineError, match="ordinary least-squares"):
        solve(statsmodels("0.441", rows, model, "HC3"))


@pytest.mark.parametrize(
    "note",
    [
        "* indicates p < .05. ** indicates p < .01.",
        "* = p < .05, ** = p < .01",
        "* significant at 5%; ** significant at the 1% level",
    ],
)
def test_legends(note):
    assert {stars: float(level) for stars, level in legend(note).items()} == {1: 0.05, 2: 0.01}


@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("t(45) = -5.95, p < .001. R² = .44, F(1, 45) = {}, p < .001.", "35.45", "53.45"),
        ("t(45) = -2.40, p = .021. R² = .11, F(1, 45) = 5.76, p = {}.", ".021", ".012"),
        ("t(45) = -2.40, p = {}. R² = .11, F(1, 45) = 5.76, p = .021.", ".021", ".012"),
        ("R² = .441, adjusted R² = {}, F(1, 45) = 35.45, b = -0.86, SE = 0.14", ".428", ".418"),
        ("R² = .441, adjusted R² = .428, F(1, 45) = 35.45, b = -0.86, SE = {}", "0.14", "0.24"),
    ],
)
def test_a_sentence_with_both_tests_of_one_predictor(sentence, right, wrong):
    assert [check(sentence.format(each)).verdict for each in (right, wrong)] == [NONE, WRONG]


@pytest.mark.parametrize(
    "words", ["After adjusting for age", "With adjustment for age", "In a multiple regression"]
)
def test_words_for_further_predictors(words):
    result = check(f"{words}, b = -1.90, 95% CI -2.99 to -0.81, P = .001")
    assert str(result).startswith("Assuming a t test from any model")
    assert "r" not in result.ranges


@pytest.mark.parametrize(
    "report", ["b = 0.53, SE = 0.07, p = .08", "b = -1.90, 95% CI -2.99 to -0.81, P = .001"]
)
def test_no_range_passes_what_is_possible(report):
    ranges = check(report).ranges
    assert all(abs(end) <= 1 for name in ("r_ci_low", "r_ci_high") for end in ranges.get(name, ()))


def test_a_p_that_needs_a_tiny_sample_is_said_to():
    """R: 2 * pt(-0.53 / 0.07, 1) is 0.084, and 2 * pt(-0.53 / 0.27, 40) is 0.057."""
    assert "Assuming under 10 degrees of freedom" in str(check("b = 0.53, SE = 0.07, p = .08"))
    assert "under 10" not in str(check("b = 0.53, SE = 0.27, p = .057"))
