"""Results that need not come from one predictor. The right numbers are R's, for bundled data."""

import pytest

from sdline import InMemory, SdlineError, check, check_file
from tests.web.asking import ask

NONE, WRONG = "no contradiction found", "contradiction"


@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("b = 0.64, SE = 0.12, β = .70, t(27) = {}, p < .001", "5.43", "4.43"),
        ("b = 0.64, SE = 0.12, β = {}, t(27) = 5.43", ".70", "-.70"),
        ("b = 6.4, β = .70, SE = {}, t(27) = 5.43", "0.13", "0.33"),
        ("b = -0.33, SE = 0.08, β = -.15, p {}, N = 900", "< .001", "= .081"),
        ("b = 0.64, 95% CI [0.40, 0.89], p {}", "< .001", "= .081"),
        ("b = 0.64, 95% CI [0.40, 0.89], t = 5.43, p {}", "< .001", "= .031"),
        ("t = -1.86, df = 17.78, p = {}", ".079", ".049"),
        ("R² = .71, ΔR² = .03, F(1, 27) = 2.47, p = {}", ".128", ".028"),
        ("b = 0.64, t(27) = 5.43, R² = {}", ".71", ".17"),
        ("b = 0.64, β = .70, 95% CI [{}, .97], t(27) = 5.43", ".44", ".24"),
        ("Weight rose, t(28) = 2.22, p = {}, N = 29", ".035", ".017"),
        ("A paired test gave t = 4.18, p = {}, n = 17", ".0007", ".07"),
        ("Welch's t(17.78) = -1.86, p = {}", ".079", ".049"),
        ("R² = {}, F(2, 27) = 32.74, p < .001", ".71", ".69"),
        ("R² = .71, adjusted R² = {}, F(2, 27) = 32.74", ".69", ".66"),
        ("F(2, 27) = 4.85, p = {}", ".016", ".036"),
        ("b = 0.21, t(27) = 1.57, p = {}, R² = .71, F(2, 27) = 32.74, p < .001", ".128", ".028"),
        ("n=17 sd_x=5.02 sd_y=8.48 sd_change=7.16 paired_t=4.18 p={}", ".0007", ".007"),
    ],
)
def test_only_the_wrong_number_is_accused(sentence, right, wrong):
    assert [check(sentence.format(each)).verdict for each in (right, wrong)] == [NONE, WRONG]


def test_the_answer_says_what_it_assumed():
    assert str(check("t(28) = 2.22, p = .035")).startswith("Assuming a regression with one")
    paired = check("t(28) = 2.22, p = .035, N = 29")
    assert str(paired).startswith("Assuming a t test from any model")
    assert paired.ranges.keys() == {"t", "p"}
    assert check("t=2.22 df=28 n=29").conflicts
    assert check("In a simple regression, t(28) = 2.22, N = 29").conflicts


TABLES = {
    "Word": "Table 2\nPredictor\tB\tSE B\tβ\tt\tp\t95% CI\n"
    "Constant\t9.87\t7.06\t\t1.40\t.174\t[−4.62, 24.36]\n"
    "Learning\t0.21\t0.13\t.20\t1.57\t{}\t[−0.06, 0.49]",
    "PDF": "Predictor B SE β p\nStep 1\nConstant 9.87 7.06 .174\nGrade 10 0.21 0.13 .20 {}\n"
    "Note. N = 30.",
    "Markdown": "| Term | β (95% CI) | P value |\n|---|---|---|\n"
    "| A | 9.87 (-4.62 to 24.36) | .174 |\n| B | 0.21 (-0.06–0.49) | {} |",
    "LaTeX": "\\begin{{tabular}}{{lcc}}\n & $b$ ($SE$) & Pr($>$$|$t$|$) \\\\\n\\hline\n"
    "A & $9.87$ (7.06) & .174 \\\\\nB & $0.21$ (0.13) & {} \\\\\n\\end{{tabular}}",
    "CSV": 'term,b,95% CI,p\nA,9.87,"-4.62, 24.36",.174\nB,0.21,"-0.06, 0.49",{}',
}


def verdicts(text):
    return [row.verdict for row in check_file(InMemory("table", text.encode())).rows]


@pytest.mark.parametrize("source", TABLES)
def test_each_row_of_a_table(source):
    assert verdicts(TABLES[source].format(".128")) == [NONE, NONE]
    assert verdicts(TABLES[source].format(".028")) == [NONE, WRONG]


def test_the_notes_say_what_the_columns_are():
    rows = "Variable\tB\tSE\tLL\tUL\tp\nA\t0.21\t0.13\t-0.02\t0.44\t.064\nN = 30. "
    assert verdicts(rows + "Limits are of the 90% CI, and p is one-tailed.") == [NONE]
    assert verdicts(rows) == [WRONG]


def test_a_cell_of_words_is_no_number():
    assert verdicts("Term\tb\tSE\tt\nA\t#DIV/0!\t0.12\t5.43") == ["unreadable"]


def test_a_wrapped_sentence_is_no_table(cli):
    assert cli("check", "The 120 men and 80 women differed,\nt(198) = 2.1, p = .37.").status == 1


def test_stars_and_notes():
    rows = "\tb (SE)\nA\t0.64*** (0.12)\nB\t0.21* (0.13)\nC\t0.1 (0.2)\n"
    notes = "R² = .51, F(3, 26) = 32.74. *p < .05, ***p < .001"
    assert verdicts(rows + notes) == [NONE, WRONG, "not tested", WRONG]


def test_the_command_takes_a_table_as_text_and_clears_no_lone_number(cli):
    assert cli("check", TABLES["Word"].format(".028")).status == 1
    ran = cli("check", "study,p\nA,.03\nB,.81")
    assert (ran.status, "Nothing was tested." in ran.out) == (2, True)


def test_a_table_of_correlations_is_sent_on():
    with pytest.raises(SdlineError, match="read_table"):
        verdicts("Measure 1 2\n1. A — −.46**\n\n2. B —\nNote. N = 50. *p < .05.")


def test_the_page_takes_a_table_in_the_sentences_box():
    table = TABLES["Markdown"].format(".028")
    assert "Contradictions in 1 of 2" in ask("check", sentence=table)["answer"]


# Birth weights, from R's MASS. Each table is honest, but only its note or heading shows that.
@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("Term\tB\tSE\t{}\tdf\tp\nSmoking\t0.679\t0.332\t4.18\t1\t.041", "Wald"),
        ("{}\nTerm\tb\tSE\tz\t95% CI\nBP\t1.79\t0.69\t2.61\t[0.48, 3.23]", "Logistic regression"),
        ("Term\tb\tt\tp\nSmoking\t-262.97\t2.53\t.012\n{}", "Absolute t-statistics."),
        ("Term\tb\tt\tp\nWeight\t5.16\t2.96\t.014\nN = 189. {}", "Adjusted for multiple tests."),
        ("Term\tb\tSE\tp\nWeight\t5.16\t1.68\t.011\nN = 189. {}", "SEs are clustered by clinic."),
        ("Term\tb\tSE\nAge\t5.56\t12.01\nR2 = 0.106, F(4, 184) = 6.41. {}", "Robust SEs."),
    ],
)
def test_words_that_change_what_is_tested(table, words):
    assert WRONG in verdicts(table.format("Other"))
    assert {*verdicts(table.format(words))} <= {NONE, "not tested"}


def test_ratios_are_not_taken_for_slopes():
    with pytest.raises(SdlineError, match="log scale"):
        verdicts("Odds ratios\nTerm\tEstimate\tSE\tz\nSmoking\t1.97\t0.65\t2.05")
    with pytest.raises(SdlineError, match="log scale"):
        check("b = 0.68, SE = 0.33, OR = 1.97, 95% CI [1.03, 3.80]")
    assert not check("B = 0.68, SE = 0.33, Wald χ2(1) = 4.18, p = .041").conflicts


def test_r_after_t_need_not_be_what_t_tests():
    for sentence in ("Weight rose, t(16) = 4.18, r = .54", "t(187) = -2.65, p = .009, r = .19"):
        with pytest.raises(SdlineError, match="effect size"):
            check(sentence)
        assert check(f"For the correlation: {sentence}").conflicts


def test_f_of_one_effect_gives_no_r_squared():
    assert check("F(2, 185) = 5.29, p = .006").ranges.keys() == {"p"}
    assert not check("A main effect, F(2, 185) = 5.29, p = .006, R² = .12").conflicts


def test_an_estimate_in_brackets_may_be_negative():
    assert verdicts("Term,b,SE,t\nSmoking,(262.97),104.07,-2.53") == ["unreadable"]


@pytest.mark.parametrize("comma", [",", ", "])
def test_a_file_of_reports_keeps_its_columns_and_its_range_of_r(comma):
    text = "model,year,b,se,n,p\nA,2001,0.20,0.10,30,.055".replace(",", comma)
    [row] = check_file(InMemory("reports.csv", text.encode())).rows
    assert (row.cells["model"], row.cells["year"]) == ("A", "2001")
    assert row.ranges["r"] == pytest.approx((0.354, 0.354), abs=0.002)
    assert verdicts("n,r2,F\n50,.30,4.08") == [WRONG]
