"""Expected values are from R: lm(log10(N) ~ t), lm(log10(y) ~ log10(x)), pt and qt."""

import pytest

from sdline import Changes, SdlineError, solve

GROWTH = "t=1,2,3,4,5,6 N=62,95,151,228,365,560"
POWER = "x=2,4,6,9,13,20 y=8.7,23.5,45.1,80,143,266"
LINE = "log y = 1.82 + 0.045x"
LOWER = "n=15 r=-0.47 H1:ρ<0"
CODED = {"coded_x": "x=(p-200)/10"}


@pytest.mark.parametrize(
    ("givens", "answer", "outcome"),
    [
        (LOWER, "p=0.0385", True),
        (LOWER, "p=0.0771", "wrong_tail"),
        (LOWER, "critical value = 0.4409", True),
        (LOWER, "critical value = ±0.514", "wrong_tail"),
        (LOWER, "reject H0, as it is not in the acceptance region", True),
        (LOWER, "accept H1", True),
        (LOWER, "insufficient evidence to reject H0", None),
        (LOWER, "don't reject", None),
        (f"{LOWER} critical_r=0.514", "not significant", True),
        ("n=10 Σd²=48 H1:ρ>0", "p=0.0134", True),
        (LINE, "a=66.1, b=1.11", True),
        (LINE, "k=66.1, b=1.11", True),
        (LINE, "y = 66.1 x 1.11^x", True),
        (LINE, "a=1.82, b=0.045", True),
        (LINE, "y = 66.1(1.11)^x", True),
        (f"{LINE} y=ab^x", "b=0.045", "wrong_scale"),
        (f"{LINE} y=200", "x=10.7", True),
        (f"{GROWTH} N=ab^t", "log N = 1.60 + 0.192t", True),
        (f"{GROWTH} N=ab^t t=10", "N=3280", True),
        (f"{GROWTH} N=ab^t t=10", "N=3390", True),  # 39.7 × 1.56^10
        (f"{GROWTH} N=ab^t t=10", "N=3.516", "wrong_scale"),
        (f"{GROWTH} N=ab^t t=10", "N=3900", None),
        (f"{GROWTH} y=ab^x", "p = 39.7, q = 1.56", True),
        (f"{GROWTH} y=ab^x t=10", "N = 3,280", True),
        (f"{GROWTH} N=Ae^(kt)", "k=0.442", True),
        (f"{POWER} y=ax^n", "y = 3.05x^1.49", True),
        (f"{POWER} y=ax^n y=100", "x=10.4", True),
        ("xs=2,4,5,7 ys=11,14,13,19 x=6", "y=16", "half_rounded_down"),
        ("xs=2,4,5,7 ys=11,14,13,19 x=6", "y=17", True),
        ("xs=2,4,5,7 ys=11,14,13,19 x=5", "residual=-2", True),
        ("xs=2,4,5,7 ys=11,14,13,19", "slope=0.561", "wrong_line"),
        ("A=7,8.5,6,8.5,9,5,7,4,6.5 B=6,8,6,9,8,4,7.5,5,6", "rs=0.917", True),
    ],
)
def test_verdicts(givens, answer, outcome):
    marks = solve(givens.split(), answer=answer, course="alevel").marks
    assert {mark.correct or mark.slip for mark in marks} == {outcome}
    assert None not in [mark.correct for mark in marks]


@pytest.mark.parametrize(
    ("givens", "options", "line"),
    [
        ([GROWTH], {"coded_y": "log N"}, (0.191761, 1.598420)),
        ([GROWTH, "y=ab^x"], {"changes": Changes(remove_point=["3,151"])}, (0.191945, 1.596703)),
        ([POWER, "y=ax^n"], {}, (1.492848, 0.484751)),
        (["t 1 2 3 4\nlog P 1.2 1.5 1.7 2.1", "P=ab^t"], {}, (0.29, 0.9)),
        (["t 1 2 3 4\nY 1.2 1.5 1.7 2.1"], {"coded_y": "Y = log P"}, (0.29, 0.9)),
        (["xs=1,2,3,4 ys=2,4,,8"], {}, (2, 0)),
        (["xs=1,NA,3,4 ys=2,5,6,8"], {}, (2, 0)),
    ],
)
def test_lines(givens, options, line):
    s = solve(givens, **options)
    assert (s.slope, s.intercept) == pytest.approx(line, abs=1e-6)


def test_a_model_names_its_variables():
    s = solve(["y = -0.2 + 0.02x", "g=kb^t", "t=20"], coded_y="y = log g")
    assert "So g = 10^(0.2) = 1.585." in s.to_text()


def test_logs_are_not_mixed_with_raw_changes():
    with pytest.raises(SdlineError, match="With logs"):
        solve([GROWTH, "y=ab^x"], changes=Changes(rescale_y=2))


def test_a_test_has_one_conclusion():
    text = solve(n=12, r=0.6, critical_r=0.707, tail="greater").to_text()
    assert ("do not reject" in text, "Reject" in text, "0.4973" in text) == (True, False, True)


def test_a_coded_answer_is_named():
    [mark] = solve("Sxx=42 Sxy=51.3", answer="slope=1.22", **CODED).marks
    assert (mark.correct, mark.slip) == (False, "not_converted")


def test_frequencies_need_no_products():
    assert solve("Σf=10 Σfx=30 Σfy=50").mean_y == 5


def test_letters_that_a_course_gives_to_the_line_are_not_guessed_beside_a_curve(cli):
    given = "solve", "log(y) = 1.82 + 0.045x", "--course", "ib"
    answer = "--answer", "a=66.1", "--answer", "b=1.11"
    assert "give the question's model" in cli(*given, *answer).err
    assert cli(*given, "y=ab^x", *answer).out.count("Right") == 2
    assert cli(*given, "--answer", "slope=0.045").out.count("Right") == 1


@pytest.mark.parametrize(
    ("answer", "correct"),
    [
        ("H1 accepted", True),
        ("Reject H0 that there is no correlation", True),
        ("0.47 > 0.4409, so there is evidence to suggest a negative correlation", True),
        ("There's sufficient evidence at the 5% level of significance to reject the null", True),
        ("H1 should be rejected", False),
        ("failed to reject H0", False),
        ("unable to reject H0", False),
        ("retain H0", False),
        ("insufficient evidence, at the 5% level, to reject H0", False),
        ("reject H0; there is evidence of positive correlation", False),
    ],
)
def test_a_conclusion_is_read_the_right_way_round(answer, correct):
    assert [mark.correct for mark in solve(LOWER, answer=answer).marks] == [correct]


GRAMS = "t (hours) 1 2 3 4\nN (g) 9 18 36 75"


@pytest.mark.parametrize(
    ("givens", "answer", "why"),
    [
        ([LOWER], "Reject H0. There is no evidence of correlation", "either way"),
        ([LOWER], "Reject H0, so there is no correlation", "either way"),
        ([LOWER], "evidence for H0", "either way"),
        ([LOWER], "inadequate evidence to reject H0", "either way"),
        ([LOWER], "reject the claim", "either way"),
        ([LINE], "y = 1.82 + 0.045x", "in its place"),
        ([GROWTH, "N=ab^t"], "N = 1.60 + 0.192t", "in its place"),
        ([POWER, "y=ax^n"], "log y = 0.485 + 1.49x", "in its place"),
        ([GROWTH, "N=ab^t"], "t = 39.7 × 1.56^N", "has the form"),
        ([GROWTH, "N=ab^t"], "log N = 39.7 × 1.56^t", "has the form"),
        ([GRAMS, "t=2"], "N=23.7 kg", "different units"),
        ([GRAMS, "N=ab^t", "t=5"], "N=150 kg", "different units"),
        ([GRAMS, "N=ab^t", "N=0.05 kg"], None, "different units"),
        ([GRAMS, "t=90 minutes"], None, "different units"),
        (["Age 1 2 3 4\nPrice (£1000s) 9 8 6 5", "y=£7000"], None, "different units"),
    ],
)
def test_what_would_be_misread_is_refused(givens, answer, why):
    with pytest.raises(SdlineError, match=why):
        solve(givens, answer=answer)


def test_a_decoded_line_is_not_in_the_codes_letter():
    with pytest.raises(SdlineError, match="in its place"):
        solve("y=2+3x", answer="y=-58+0.3x", **CODED)


def test_an_upper_critical_value_is_not_negative():
    [mark] = solve(n=20, r=0.6, tail="greater", answer="critical_r=-0.3783").marks
    assert mark.slip == "sign_lost"


def test_x_and_y_are_in_the_original_units_whatever_the_letters():
    assert solve(["log T = 0.2 + 1.5 log d", "x=100"]).predicted_y == pytest.approx(3.2)
    assert solve(["log M = 2.31 - 0.042t", "y=50"], answer="t=14.5").marks[0].correct
    assert solve(["y = 2 + 3x", "x=2"], coded_x="x = log m").predicted_y == 8


SPRING = "m=20,40,60,80,100,120,140 l=31.2,33.9,37.4,39.8,43.5,45.7,49.1 m=90"


@pytest.mark.parametrize(
    ("givens", "answer", "is_right"),
    [
        (SPRING, "mean of l = 40.1", True),
        (SPRING, "the mean of l = 41.6", False),
        (SPRING, "sum of l = 280.6, so the predicted l = 41.6", True),
        (SPRING, "l ≈ 45", False),
        (SPRING, "b = 1668/11200 = 0.149 (3 s.f.)", True),
        (SPRING, "l = 28.2 + 0.149m to 3sf", True),
        (LOWER, "critical value of r = -0.4409", True),
        (f"{LINE} y=ab^x", "log a = 1.82, log b = 0.045", True),
        (LINE, "log a = 66.1", False),
        ("Sxx=12,345,678 Syy=22,345,678 Sxy=1234567.8", "b = 0.1", True),
        ("d=1.2,2.5,3.1,4.4,5.0,6.3 p=410,372,365,318,322,270", "p = 442 - 26.5d", True),
    ],
)
def test_answers_as_an_exercise_book_has_them(givens, answer, is_right):
    marks = solve(givens.split(), answer=answer, course="alevel").marks
    assert {mark.correct for mark in marks} == {is_right}


@pytest.mark.parametrize(
    ("givens", "answer", "message"),
    [
        (SPRING, "it is about 45", "its name"),
        (SPRING, "square of r = 0.998", "not known"),
        (LOWER, "H0: ρ = 0, H1: ρ < 0", "not marked"),
        (f"{GROWTH} N=ab^t", "mean of N = 243.5", "not marked"),
        (f"{LINE} y=ab^x", "ln a = 4.19", "slope or intercept"),
        (f"{POWER} y=ax^n", "log n = 1.49", "slope or intercept"),
    ],
)
def test_an_answer_is_neither_ignored_nor_taken_for_another(givens, answer, message):
    with pytest.raises(SdlineError, match=message):
        solve(givens.split(), answer=answer, course="alevel")


def test_a_bare_number_answers_what_is_asked():
    [mark] = solve(SPRING.split(), find="r", answer="0.999").marks
    assert (mark.name, mark.correct) == ("r", True)
