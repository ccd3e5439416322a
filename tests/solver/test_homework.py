"""Questions as courses set them, typed as a student would. Answers are from R, or by hand."""

import io
import json
import shlex
import sys

import numpy as np
import pytest

from sdline.cli.app import run

LISTS = "xs=2,4,5,7,9,10,12 ys=11,14,13,19,22,21,28"
# Σx = 18, Σy = 57, Sxx = 13, Sxy = 19.5 and Syy = 34.75.
SMALL = {"n": 4, "slope": 1.5, "intercept": 7.5, "r": 19.5 / (13 * 34.75) ** 0.5}
T_ON_H = {"slope": -0.25, "intercept": 32.5}
CODED = {"slope": 1.688 / 57.53, "predicted_y": 4.2704154354249955}
ABOUT_35_AND_31 = {"r": 102 / (159.5 * 182) ** 0.5, "slope": 102 / 159.5}
SUMS = "n=20 Σx=200 Σy=174 Σx²=6201 Σy²=5102 Σxy=5200"
BEFORE_AND_AFTER = "sd_x=15 sd_y=16 n=40"

QUESTIONS = {
    f"{LISTS} x=8": {
        "slope": 1.631578947368421,
        "r": 0.969088050050419,
        "predicted_y": 19.917293233082706,
    },
    f"{LISTS} --compare-line y=7+1.5x": {
        "residuals": [gap / 133 for gap in (116, 81, -269, 95, 60, -290, 207)],
        "compared_sse": 18.75,
    },
    "xs=48,33,40,9,16,16,65,24 ys=13,13,24,6,15,4,20,9 --find spearman": {
        "spearman": 0.6626506024096386,
        "sum_d2": 28,
    },
    "n=8 sum_d2=50 --find spearman": {"spearman": 0.40476190476190477},
    "spearman=2/3 Σd²=55": {"n": 10},
    "rs=0.5 n=7": {"sum_d2": 28},
    "n=12 r=-0.456 --tail less": {
        "p_one_sided": 0.06812216532667635,
        "critical_r": -0.4972647451836453,
    },
    "n=12 r=-0.456 --tail greater": {"p_one_sided": 1 - 0.06812216532667635},
    "n=40 r=0.2705 --find critical_r": {"critical_r": 0.3120063686684675},
    "n=11 --tail greater --alpha 1%": {"critical_r": 0.6850953517516405},
    "n=11 r=.8 α=0.01": {"critical_r": 0.7347863373910579},
    "n=11 --find critical_r --level 0.99": {"critical_r": 0.7347863373910579},
    "n=11 --find critical_r --level 1%": {"critical_r": 0.7347863373910579, "level": 0.95},
    "slope=2.1 p=0.04 --tail greater": {"p_one_sided": 0.04, "p": 0.08},
    "xs=1,2,3 ys=2,4,6 --tail less": {"p_one_sided": 1},
    "r=0.5 sxy=120 σy=8 sxx=90 --find n": {"n": 10},
    "'Σ(x-x̄)²=90' 'Σ(x − x̄)(y − ȳ) = 120' σy=8 r=0.5": {"n": 10},
    "'Cov(x,y)=12' 'Var(x)=9' σy²=25": {"r": 0.8},
    "n=14 SST=500 SSE=120": {"r_squared": 0.76, "f": 38, "ssr": 380},
    "n=14 SST=500 SSR=380": {"sse": 120, "mse": 10},
    "n=14 TSS=500 RSS=120": {"ssr": 380},
    "n=8 sumx=42.4 sumx2=314.5 --find σx²": {"var_x": 11.2225},
    "Snn=100 Snt=80 Stt=100 n=11": {"t": 4},
    "'x 1 2\ny 5 9'": {"slope": 4},
    """'x,y\n1,"1,100"\n2,"2,300"\n3,"3,500"'""": {"slope": 1200},
    "'In 2019 we found at 3 sites that\nover 12 weeks it held,\nr = .6, n = 18'": {"t": 3},
    "F=38 n=14": {"r_squared": 0.76},
    "SSxx=19.6 SSxy=9.8 SSyy=8 n=10": {"slope": 0.5, "ssr": 4.9, "sse": 3.1, "sst": 8},
    "S=2 SSxx=16 b=1.5": {"t": 3},
    "b=-2.20 slope_se=0.07 residual_sd=0.76 r2=99.0% --find t": {"t": -31.428571428571427},
    "mean_x=30 sd_x=4 mean_y=9 sd_y=2.5 r=0.85 x=34 --find y": {"predicted_y": 11.125},
    "a=3 b=2 x=4": {"predicted_y": 11},
    "y=ax+b a=3 b=2 x=4": {"predicted_y": 14},
    "m=3 b=2 x=4": {"predicted_y": 14},
    "m=3 c=2 x=4": {"predicted_y": 14},
    # Equations
    "'5y = 9x - 22' '20x = 9y + 350'": {"r": 0.9},
    "5y = 9x - 22 20x = 9y + 350": {"r": 0.9},
    "'5y = 9x - 22 and 20x = 9y + 350'": {"r": 0.9},
    "8x-10y+66=0 40x-18y=214 'V(x)=9'": {"r": 0.6, "sd_y": 4},
    "3p+2q=26 6p+q=31": {"r": -0.5, "mean_x": 4, "mean_y": 7},
    "-2x+y=3 x=4": {"predicted_y": 11},
    "y = 2 + 3 x x = 8": {"predicted_y": 26},
    "'WEIGHT = -212 + 61.9 WIDTH' WIDTH=6.5": {"predicted_y": 190.35},
    "WEIGHT = -212 + 61.9 WIDTH width=6.5 weight=200": {"residual": 9.65},
    "'predicted cost = 900 - 0.25(km run)' 'km run=1000'": {"predicted_y": 650},
    "'p = 454 - 15t' t=11.2,12": {"x": [11.2, 12], "predicted_y": [286, 274]},
    "'ŷ = -170 + 5x' x=73 x=66": {"predicted_y": [195, 160], "slope": 5},
    "'x = 2 + 3y' y=1,2,4": {"predicted_x": [5, 8, 14]},
    # The question's own letters, and codings
    "Shh=1200 Sht=-300 hbar=50 tbar=20 h=60": T_ON_H | {"predicted_y": 17.5},
    "Sth=-300 Stt=150 Shh=1200 h̄=50 t̄=20 --find 't on h'": T_ON_H,
    "Sth=-300 Stt=150 Shh=1200 hbar=50 tbar=20 --name-y t": T_ON_H,
    "Stt=100 Sss=400 Sst=100": {"r": 0.5},
    "'n = 5, ∑ t = 35, ∑ u = 54, ∑ t^2 = 285, ∑u^2 = 758, ∑tu = 460'": {"slope": 2.05},
    "n=10 'Σ(x-35)=5' 'Σ(y-31)=-20' 'Σ(x-35)²=162' 'Σ(y-31)²=222' 'Σ(x-35)(y-31)=92'": (
        ABOUT_35_AND_31 | {"mean_x": 35.5, "mean_y": 29}
    ),
    "n=10 Σdx=5 Σdy=-20 Σdx²=162 Σdy²=222 Σdxdy=92": ABOUT_35_AND_31,
    "Σf=10 Σfu=5 Σfv=-20 Σfu²=162 Σfv²=222 Σfuv=92": ABOUT_35_AND_31,
    "Sxy=1.688 Sxx=5.753 ybar=3.22 xbar=4.42 --coded-x (x-5)/10 x=85 --find predicted_y": CODED,
    "Sxy=1.688 Sxx=5.753 ybar=3.22 xbar=4.42 --coded-x v=(x-5)/10 x=85": CODED,
    "Svy=1.688 Svv=5.753 ybar=3.22 vbar=4.42 --coded-x x=10v+5 v=8": CODED,
    "q=2+3p --coded-x p=x/10 --coded-y q=y-100": {"slope": 0.3, "intercept": 102},
    f"{SUMS} --coded-x x=p-30 --coded-y y=q-50 p=46": {"predicted_y": 58.7 + 6 * 3460 / 4201},
    f"{SUMS} --coded-x p=x+30 --coded-y q=y+50 p=46 --find 'q on p'": {
        "predicted_y": 58.7 + 6 * 3460 / 4201
    },
    # Lists
    "xs=2 4 5 7 ys=11 14 13 19 x=8": SMALL | {"predicted_y": 19.5},
    "'xs=2 4 5 7' 'ys=11, 14, 13, 19'": SMALL,
    "y=11,14,13,19 x=2,4,5,7 x=6": SMALL | {"predicted_y": 16.5},
    "hours=2,4,5,7 score=11,14,13,19 hours=3,6": SMALL | {"predicted_y": [12, 16.5]},
    "score=11,14,13,19 t=2,4,5,7 --name-x t": SMALL,
    "x 2 4 5 7 y 11 14 13 19": SMALL,
    "'x: 2 4 5 7' 'y: 11 14 13 19'": SMALL,
    "'(2,11), (4, 14), (5,13) and (7,19)'": SMALL,
    "'xs=2,000 4,000 5,000 7,000' ys=11,14,13,19": {"slope": 0.0015},
    "xs=2,4,5,7 ys=11,?,13,19 ybar=14.25": SMALL,
    "xs=2,4,5,7,9 ys=11,14,13,19,0 --remove-point 9,0": SMALL | {"residuals": None},
    "xs=1,2,3 ys=2,5,4 f=3,1,2": {"n": 6, "slope": 31 / 29},
    "xs=1e12,1000000000001,1000000000002 ys=0.1,0.2,0.3": {"r": 1, "slope": 0.1},
    # Before and after: r = (15² + 16² − sd_change²) / (2 × 15 × 16)
    f"{BEFORE_AND_AFTER} se_change=2": {"r": 321 / 480},
    f"{BEFORE_AND_AFTER} change_ci=-12,-4": {"r": (481 - 40 * (4 / 2.0226909200367604) ** 2) / 480},
    f"{BEFORE_AND_AFTER} mean_x=140 mean_y=132 change_ci=4,12 --level 0.9": {
        "r": (481 - 40 * (4 / 1.6848751217112248) ** 2) / 480
    },
    f"{BEFORE_AND_AFTER} mean_x=140 mean_y=136 paired_p=1/20": {
        "r": (481 - 40 * (4 / 2.0226909200367604) ** 2) / 480
    },
}


def answered(capsys, arguments):
    status = run(["solve", *arguments])
    captured = capsys.readouterr()
    return status, " ".join((captured.out + captured.err).split())


def assert_holds(text, expected):
    found = json.loads(text)
    assert {name: found[name] for name in expected} == {
        name: value and pytest.approx(value, rel=1e-9) for name, value in expected.items()
    }


@pytest.mark.parametrize("typed", QUESTIONS)
def test_questions(typed, capsys):
    status, text = answered(capsys, [*shlex.split(typed), "--json"])
    assert status == 0, text
    assert_holds(text, QUESTIONS[typed])
    for format in ("text", "latex"):
        assert answered(capsys, [*shlex.split(typed), "--steps", "--format", format])[0] == 0


TABLES = [
    "x 2 4 5 7\ny 11 14 13 19",
    "y 11 14 13 19\nx 2 4 5 7",
    "2 4 5 7\n11 14 13 19",
    "x,2,4,5,7\r\ny,11,14,13,19\r\n",
    "x: 2, 4, 5, 7\ny: 11, 14, 13, 19",
    "Age, t (years) | 2 | 4 | 5 | 7\n---|---\nMass, m (kg) | 11 | 14 | 13 | 19",
    "Pupil\tA\tB\tC\tD\nMarks in Art (Y)\t11\t14\t13\t19\nMarks in Latin (X)\t2\t4\t5\t7",
    "Pupil 1 2 3 4\nTest 1 2 4 5 7\nTest 2 11 14 13 19",
    "$x$ & 2 & 4 & 5 & 7 \\\\\n$y$ & 11 & 14 & 13 & 19 \\\\",
    "X\n2\n4\n5\n7\nY\n11\n14\n13\n19",
    "x,y\n2,11\n4,14\n5,13\n7,19",
    "x,,y,\n2,,11,\n4,,14,\n5,,13,\n7,,19,",
    "Shop 2019 2020\nA 2 11\nB 4 14\nC 5 13\nD 7 19",
    "x;y\n2;11\n4;14\n5;13\n7;19",
    "2 11\n4 14\n5 13\n7 19",
    "y x\n11 2\n14 4\n13 5\n19 7\nTotal 57 18",
    "Name\tAge\tPrice\nAl B\t2\t$11\nBo\t4\t$14\nCy\t5\t$13\nDi\t7\t$19",
    "| No. | Age | Price |\n|---|---|---|\n| 1 | 2 | 11 |\n| 2 | 4 | 14 |\n| 3 | 5 | 13 |\n"
    "| 4 | 7 | 19 |",
]


@pytest.mark.parametrize("table", TABLES)
def test_a_table_in_an_argument_a_file_or_standard_input(table, capsys, tmp_path, monkeypatch):
    (tmp_path / "table.txt").write_bytes(table.encode("utf-16"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(table.encode())))
    for given in (table, str(tmp_path / "table.txt"), "-"):
        assert_holds(answered(capsys, [given, "x=6", "--json"])[1], SMALL | {"predicted_y": 16.5})


@pytest.mark.parametrize(
    "table",
    [
        "x\\y 0-10 10-20 20-30\n1 4 2 -\n2 1 5 3\n3 - 2 6",
        "y\\x\t1\t2\t3\n0–10\t4\t1\t\n10–20\t2\t5\t2\n20–30\t\t3\t6",
        "Marks | Age | Total\nMarks | 1 | 2 | 3 | Total\n0 - 10 | 4 | 1 | 0 | 5\n"
        "10 - 20 | 2 | 5 | 2 | 9\n20 - 30 | 0 | 3 | 6 | 9\nTotal | 6 | 9 | 8 | 23",
    ],
)
def test_a_table_of_frequencies(table, capsys):
    counts = [4, 2, 1, 5, 3, 2, 6]
    x, y = np.repeat([1, 1, 2, 2, 2, 3, 3], counts), np.repeat([5, 15, 5, 15, 25, 15, 25], counts)
    expected = {"n": 23, "r": np.corrcoef(x, y)[0, 1], "slope": np.polyfit(x, y, 1)[0]}
    assert_holds(answered(capsys, [table, "--json"])[1], expected)


@pytest.mark.parametrize(
    "table", ["Judge 1 1 2 3 4 5\nJudge 2 2 1 4 3 5", "First: B D A C E\nSecond: B A D E C"]
)
def test_two_judges(table, capsys):
    assert_holds(answered(capsys, [table, "--json"])[1], {"n": 5, "sum_d2": 4, "spearman": 0.8})


@pytest.mark.parametrize(
    ("typed", "start"),
    [
        ("xs=2,4,5,7 ys=11,14,13,19 --find line", "y = 7.5 + 1.5 × x"),
        ("xs=2,4,5,7 ys=11,14,13,19 --find residuals", "The residuals about y = 7.5 + 1.5 × x"),
        ("r=0.4 percentile_x=90 --find percentile_y", "The predicted percentile of y is 69.59"),
        ("y=2+3x x=4 residual=1 --find y", "y = 15"),
        ("y=2+3x x=4 --answer y=14", "Right"),
        ("n=8 sum_d2=50 --answer rs=0.405", "Right"),
        ("y=2+3x x=1,2 --find y", "x predicted y 1 5 2 8"),
        ("n=12 r=-0.456 --tail less", "Do not reject H₀: at the 5% level, there is not enough"),
        ("n=12 r=-0.5 --tail less", "Reject H₀: at the 5% level, there is evidence of a negative"),
        ("n=12 r=-0.5 --tail both", "Do not reject H₀"),
        ("n=12 r=0.9 --tail less", "Do not reject H₀"),
        ("n=8 rs=0.65 --tail greater", "Reject H₀"),
        ("n=8 rs=0.63 --tail greater", "Do not reject H₀"),
        (
            "cost=20+3km --unit-y dollars --interpret",
            "For each increase of 1 in km, the predicted ",
        ),
        ("r2=0.64 --find meaning", "64% of the variation in y"),
        ("SST=500 SSR=380", "Assuming that SSR is the regression's sum of squares"),
        ("a=3 b=2 x=4", "Assuming that the line is y = a + bx"),
        ("Shh=1200 Sht=-300 Stt=150", "Taking h as x, and t as y"),
        ("sxy=12 sx=3 sy=5", "Assuming that Sxy is the sum of products"),
    ],
)
def test_the_answer_leads(typed, start, capsys):
    status, text = answered(capsys, shlex.split(typed))
    assert status == 0
    assert text.startswith(start), text


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("xs=2,4,5,7 ys=11,14,13,19 --find r --steps", "7 19 49 361 133 total 18 57 94 847 276"),
        ("xs=2,4,5,7 ys=11,14,13,19 --find r --steps", "r = 19.5 / √(13 × 34.75)"),
        ("xs=2,4,5,7 ys=11,14,13,19 --find rs --steps", "5 13 3 2 1 1 7 19 4 4 0 0 total 2"),
        ("xs=2,4,5,7 ys=11,14,13,19 x=9", "x = 9 is outside the data"),
        # Σd² = 0.5 with one tie: 1 − 3/60, and 1 − 6/60.
        ("xs=1,2,2,4 ys=1,2,3,4 --find spearman", "gives 0.95. With"),
        ("xs=1,2,2,4 ys=1,2,3,4 --find spearman", "0.5 in all, it gives 0.9."),
        ("n=12 r=0.5 --find p_one_sided", "give --tail less or --tail greater"),
        ("n=12 r=0.5 --find residuals", "needs the points"),
        # Syy − Sxy²/Sxx = 53/6 − (31/6)²/(29/6) = 96/29
        ("xs=1,2,3 ys=2,5,4 f=3,1,2 --find residuals", "total 3.31"),
        ("n=4 rs=1 --tail both", "4 pairs are too few"),
    ],
)
def test_the_answer_says(typed, words, capsys):
    assert words in answered(capsys, shlex.split(typed))[1]


@pytest.mark.parametrize(
    ("typed", "status", "words"),
    [
        ("xs=1,2,3 ys=2,5", 2, "3 and 2 values"),
        ("xs=1,2,3", 2, "Give ys once"),
        ("xs=2,2,2 ys=1,2,3", 2, "x is always 2"),
        ("xs=1,000,2,000 ys=1,2", 2, "thousands"),
        ("'xs=1,5 2,5 3,5' ys=1,2,3", 2, "could be one number or two"),
        ("y=2+3x x=1,200", 2, "thousands"),
        ("σx=3 sy=4 r=.5", 2, "divides by n"),
        ("Shh=1 Stt=2 Sww=3", 2, "3 variables"),
        ("Syx=3 n=10", 2, "no quantity"),
        ("r=.5 --compare-line y=x", 2, "needs the points"),
        ("r=.5 n=9 --tail up", 2, "less or greater"),
        ("r=.5 n=9 --alpha 0.95", 2, "significance level"),
        ("slope=2 --coded-x x^2", 2, "not a change of origin and scale"),
        ("r=.5 --fnd r", 2, "Did you mean '--find'"),
        ("'A 1 2 3 4\nB 2 1 4 3\nC 1 3 2 4'", 2, "3 lists of numbers"),
        ("'x;y\n1,5;5,2\n2,5;9,1\n3,1;10,4' x=2", 2, "use a decimal point"),
        ("xs=1,2,3 ys=5,9,10 y=2+3x x=4", 1, "give it as --compare-line"),
        ("'age,cost\n2,ten\n4,14\n5,13\n7,19'", 2, "row '2 ten'"),
        ("absent.txt", 2, "There is no file absent.txt"),
        ("'x 1 2 3 4\ny 5 six 7 8'", 2, "holds 'six'"),
        ("'x\\y 1 2 Total\n1 4 2 7\n2 1 5 6'", 2, "adds up to 6"),
        ("xs=2,4,5,7 ys=11,14,13,19 r=0.5", 1, "The data and r = 0.5 cannot both be right"),
        ("n=5 sum_d2=50", 1, "below −1"),
        ("spearman=0.50 sum_d2=70", 1, "cannot both be right"),
    ],
)
def test_refusals(typed, status, words, capsys):
    found, text = answered(capsys, shlex.split(typed))
    assert (found, words in text) == (status, True), text


def test_what_is_answered_in_a_sentence_is_in_the_json_too(cli):
    found = cli("solve", "n=16", "slope=0.8", "bxy=0.45", "change_x=5", "--json").json
    expected = {
        "angle": 27.112446,  # atan(1 / 0.45) − atan(0.8), in degrees
        "probable_error": 0.6745 * 0.64 / 4,
        "adjusted_r_squared": 1 - 0.64 * 15 / 14,
        "critical_t": 2.144787,  # R: qt(0.975, 14)
        "predicted_change": 4,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-6)
    assert (found["df"], found["outliers"]) == (14, None)
