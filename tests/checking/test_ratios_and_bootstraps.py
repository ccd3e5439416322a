"""Intervals that are not symmetric, and journals' table layouts. The numbers are from R."""

import pytest

from sdline import InMemory, SdlineError, check, check_file
from sdline.checking.coefficient_tables import is_table, legend

FINE, WRONG = "no contradiction found", "contradiction"


def table(text):
    return check_file(InMemory("table.txt", text.encode()))


def verdicts(text):
    return [row.verdict for row in table(text).rows]


def test_unlabelled_odds_ratios_are_tested_on_a_log_scale():
    text = (
        "Variable\tEstimate (95% CI)\tP\nAge\t0.96 (0.90–1.03)\t0.285\nSmoker\t1.97 (1.03–3.78)\t"
    )
    assert verdicts(text + "0.041") == [FINE, FINE]
    assert verdicts(text + "0.004") == [FINE, WRONG]
    assert "Assuming a ratio" in table(text + "0.041").to_text()


def test_a_ratio_shows_no_logarithm_as_its_slope():
    result = check("b = 1.97, 95% CI 1.03 to 3.78, p = 0.041")
    assert (result.verdict, set(result.ranges)) == (FINE, {"t", "p"})
    assert check("b = 1.79, 95% CI 1.03 to 3.78, p = 0.041").conflicts
    assert check(slope="1.97", slope_ci="1.03,3.78").conflicts


def test_a_bootstrap_interval_is_skipped_and_the_rest_is_not():
    numbers = "b = 0.12, SE = 0.05, 95% CI [0.04, 0.23]"
    assert check(numbers).conflicts
    result = check(f"The indirect effect was significant, {numbers}")
    assert not result.conflicts
    assert "interval was not checked" in result.to_text()
    assert not check("r(28) = .43, BCa 95% CI [.15, .64], p = .019").conflicts
    assert check("r(28) = .43, BCa 95% CI [.15, .64], p = .19").conflicts
    row = "\t0.12\t0.05\t[0.04, 0.23]\n"
    assert verdicts(f"Path\tb\tSE\t95% CI\nDirect{row}Indirect{row}") == [WRONG, "not tested"]


def test_an_interval_under_a_merged_heading():
    head = "Effect\tEstimate\tSE\t95% CI\t\tp\n\t\t\tLL\tUL\t\n"
    row = "Age\t−0.203\t0.071\t−0.347\t{}\t.007\n"
    assert verdicts(head + row.format("−0.060") + row.format("0.060")) == [FINE, WRONG]


def test_eviews_headings():
    head = "Variable Coefficient Std. Error t-Statistic Prob.\n"
    row = "POP -1.835408 0.998400 -1.838350 {}\n"
    assert verdicts(head + row.format("0.0725") + row.format("0.0125")) == [FINE, WRONG]


@pytest.mark.parametrize(
    "note",
    [
        "***, ** and * denote significance at the 1%, 5% and 10% levels, respectively.",
        "*, **, and *** indicate statistical significance at the 10, 5, and 1 percent level.",
    ],
)
def test_a_legend_in_percentages(note):
    assert legend(note) == {1: "0.10", 2: "0.05", 3: "0.01"}


def test_refusals_say_what_to_do():
    text = "VARIABLES\tSaving\nConstant\t28.125***\n\t(6.754)\nGrowth\t0.428**\n\t(0.171)"
    assert is_table(text)
    with pytest.raises(SdlineError, match="Standard errors in parentheses"):
        table(text)
    with pytest.raises(SdlineError, match="Write b"):
        check("It is small (coefficient = -0.042, s.e. = 0.062, p = 0.50)")
