"""What the printed answer says, for questions typed as a student first would.

Expected values are from R or by hand.
"""

import shlex

import pytest

from sdline.cli.app import run

SUMS = "n=20 Σx=200 Σy=174 Σx²=6201 Σy²=5102 Σxy=5200"
EXAMS = "mean_x=50 sd_x=25 mean_y=55 sd_y=15 r=0.60"
TWO_LINES = "y=0.46x+1.62 x=0.93y+8.24 n=12"
POINTS = "xs=1,2,3,4 ys=2,4,5,9"
LINE = "y = −0.5 + 2.2 × x"  # of those points
PEOPLE = "'Name,Age,Height,Mass\nJo,2,30,4\nAl,4,61,6\nBo,5,80,\nCy,9,93,11'"

SHOWN = {
    # The other parts of a question.
    "n=10 sum_x=104.5 sum_y=113.6 sum_xx=1954.1 sum_yy=2100.6 bxy=0.8": ["Σxy = 1835"],
    "x+2y-5=0 2x+3y-8=0 'V(x)=12'": ["Var(y) = 4"],
    "N=10 ∑X=56 ∑Y=55 ∑XY=369 ∑X2=390 ∑Y2=385 --course cbse": ["σx = 2.764", "σy = 2.872"],
    f"{EXAMS} --course freedman": ["r.m.s. error = 12"],
    "mean_x=25 mean_y=22 sd_x=4 sd_y=5 r=0.8 y=12": ["18.6", "x = 10.92 + 0.64 × y"],
    "n=170 b0=43.5755 b1=0.2863 R^2=0.09 x=69": ["r = 0.3"],
    POINTS: [LINE, "n = 4", "r² = 0.9308", "s = 0.9487"],
    "2x+3y=10 4x+y=5 --course cbse": ["byx = −0.6667", "bxy = −0.25"],
    f"{POINTS} x=5 y=8 --course ib": ["predicted y is 10.5", "predicted x is 49/13"],
    f"{EXAMS} --interpret": ["y = 37 + 0.36 × x"],
    f"{POINTS} --all": ["SST = 26", "SSR = 24.2"],
    "n=12 b=0.99340 SEb=0.06523 --level 99% --tail both": ["0.7867 to 1.2"],
    "'slope_ci=(2.1, 4.5)'": ["3.3", "margin of error is 1.2"],
    "n=10 ∑d²=14 --interpret": ["strong positive association between the ranks"],
    "n=20 Σx=200 Σx²=2125 Σy=240 Σy²=8245 r=-0.992": ["− 0.1514 × y"],
    "x̄=10 ȳ=90 σx=3 σy=12 r=0.8 x=15 --course cbse": ["106", "x = 0.2y − 8"],
    "predicted_y=4.6 residual=-0.6": ["y = 4", "overestimates"],
    f"{POINTS} x=3 --find line": [LINE, "6.1"],
    f"{POINTS} x=3,5 --find r": ["6.1", "10.5"],
    # Beyond the table of quantities.
    "xs=-1,-2,-3,-4 ys=2,6,7,10 --find se": ["error is 0.3873", "s = 0.866"],
    "x+2y-5=0 2x+3y-8=0 --find angle": ["7.125°", "= 0.125"],
    "r=0 sd_x=1 sd_y=2 --find angle": ["90°"],
    "r=0.6 n=64 --find pe,unexplained,adj_r2,df": ["0.05396", "= 0.64", "0.3497", "= 62"],
    "n=12 --find critical_t --tail less": ["−1.812"],
    "xs=1,2,3,4,5,6,7,8,9 ys=1,2,3,4,15,6,7,8,9 --find outliers": ["(5, 15) lies", "7.127"],
    "y=2x+1 change_x=5": ["= 10"],
    "slope=2.5 slope_se=0.8 t*=2.101": ["0.8192 to 4.1808", "so reject"],
    "slope=2.5 slope_se=0.8 n=20 t*=1.734 'H1: β>2'": ["t = 0.625 is not", "so do not reject"],
    "r=-0.72 critical_r=0.707": ["so reject"],
    "r=-0.72 critical_r=0.62 --tail greater": ["so do not reject"],
    "r=0.72 critical_r=-0.62": ["so do not reject"],
    "'y = 2 + bx' mean_x=10 mean_y=20": ["y = 2 + 1.8 × x"],
    "'y = a - 0.5x' mean_x=10 mean_y=20 --find a": ["is 25"],
    "x=4y+5 y=kx+4 r=0.5 --find k": ["0.0625"],
    "'y = 2 + bx' mean_x=10 --find mean_y": ["does not follow"],
    "r=0.5 z_x=-1.5,2.5": ["−0.75", "1.25"],
    f"{POINTS} y=8 --find 'x on y and pearson'": ["49/13", "0.9648"],
    "'u = -3.55 + 2.05t' --rescale-x 2t --rescale-y u+4": ["0.45 + 1.025"],
    "bxy=0.4 r=0.6 σx=4": ["σy = 6", "slope = 0.9"],
    "r=0.8 --find rms_error": ["0.6 SDs of y"],
    "r=-0.541 n=20 --alpha 0.01": ["r = ±0.5614 or t = ±2.878"],
    # Residuals.
    "actual=2,4,5,9 predicted=2.1,3.9,6,8": ["−0.1, 0.1, −1, 1", "2.02", "s = 1.005"],
    "residuals=1,-2,0.5,0.5 --find s": ["s = 1.658"],
    f"{POINTS} y=2x+1": ["tried on them", "errors is 6"],
    f"{POINTS} --remove-point 4,9 --find residuals": ["After removing", "0.3333", "total 0.1667"],
    f"{POINTS} --correct-point 4,9:4,3 --add-point 5,9 --find spearman": ["rs = 0.7"],
    # Tests.
    f"{POINTS} --tail greater --course ap": ["H₁: β > 0"],
    f"{TWO_LINES} --alpha 5": ["Reject", "r = 0.6541", "r = ±0.576"],
    "r=0.615 --tail greater --find n": ["if n is 9 or more"],
    "r=-0.259 n=27 --find critical_r": ["0.3809", "Do not reject"],
    "slope_ci=9016.4,14244.8 df=19 --test-slope 15000 --alpha 0.05": ["t = −2.698", "p = 0.0143"],
    "n=12 b=2.1 SE=0.4 'H0: β=1' 'Ha: β>1'": ["is above 1", "t = 2.75", "p = 0.0102"],
    "Shh=10 Sht=5 Stt=8 --find line": ["is 0.5", "equation also needs the intercept"],
    "Shh=10 Sht=5 Stt=8 --find 'h on t'": ["is 0.625", "equation also needs the intercept"],
    "Shh=10 Stt=8 --find line": ["cannot be found from these givens", "It would with"],
    "n=20 p=0.04 slope=2 --tail greater": ["Assuming that p is for the test's one tail"],
    f"{POINTS} --alpha 0.05": ["H₀: ρ = 0"],
    "slope_ci=-0.181,1.529 --level 90": ["0.674"],
    # Spellings.
    f"{EXAMS} x=80 y>80": ["0.1183"],
    "ave_x=650 sd_x=80 ave_y=65 sd_y=10 r=0.6 x=730 61<y<81": ["0.7887", "ŷ = 71"],
    "mean=68 sd=3 r=0.95 x=78": ["same mean", "77.5", "0.9367"],
    "mean=68 sd=3 mean=63 sd=2.5 r=0.25 x=72": ["63.83"],
    "r=0.60 percentile_x=90%,30%": ["77.9", "37.65"],
    "t=2,5,7,1 n=50,48,63,15 t=4": ["45.49"],
    "'c=2 d=3' y=4 --course ib": ["predicted x is 11"],
    "b=0.5 sd_x=2 sd_y=4 --course ib": ["b is the intercept"],
    "'predicted_price = 50 + 0.12 * size'": ["the predicted price rises by 0.12"],
    "'y = 5 + 2x' '(3, 12)'": ["residual is 1."],
    "actual=90 predicted=85": ["residual is 5."],
    f"{POINTS} --find 'coefficient of determination' --course isc": ["0.9308"],
    "N=15 sd_x=3.01 sxx=136 syy=138 sxy=122 --find r": ["divide by n", "r = 0.8905"],
    f"{POINTS} --interpret --digits 2": ["r = 0.96,", "93% of", "about 0.95"],
    "'ŷ = 32.5 – 0.45x' x̄=29.8 --find ȳ": ["19.09"],
    "byx=1.8 bxy=0.2 var_x=4 --find sd_y cov": ["sy = 6", "7.2"],
    "n=10 spearman=0.5 --correct-point 3:7 --steps": ["0.2576", "82.5 − 9 + 49 = 122.5"],
    "d=1,-1,0,2,-2": ["rs = 0.5"],
    "n=5 d=1,-1,0,2,-2 --find rs": ["rs = 0.5"],
    "avg_x=14 SD_x=2.4 avg_y=$32,000 SD_y=$26,000 r=0.34 x=12": ["24633"],
    "mean_x=12.5 sd_x=3 mean_y=30,000 sd_y=24,500 r=.25 --find slope": ["2042"],
    "'ŷ = −20,000 + 4000x' sx=2.0 sy=16,000 --find r": ["r = 0.5"],
    "y=2+0.5x x=12,000": ["6002"],
    "y=2+0.5x x=250,500": ["127", "252"],
    "xs=$1,200 $1,400 $1,600 ys=1 2 3 --find slope": ["0.005"],
    # Lines run backward, in logs, and in codes.
    "'WEIGHT = -212 + 61.9 WIDTH' WEIGHT=150": ["WIDTH = 5.848", "poor estimate"],
    "x=2+0.5y x=10 --find y": ["y = 16"],
    "'ln(ŷ) = 1.2 + 0.3x' x=4,5": ["11.02", "14.88"],
    "'log(mass) = -1.9 + 3.05 log(length)' length=36": ["base 10", "702.6"],
    "'log y = 0.3 + 0.2t'": ["y = 1.995 × 1.585^t"],
    f"{SUMS} --rescale-x p=x+30 --rescale-y q=y+50 p=46": ["63.64", "q = 25.76 + 0.8236 × p"],
    f"{SUMS} --rescale-x p=x+30 --rescale-y q=y+50 x=16": ["Where p is 46", "63.64"],
    "Y=3+2X --coded-x 'X=(x-5)/10' --coded-y Y=y-100 x=25": ["is 107"],
    "Y=3+2X --coded-x 'X=(x-5)/10' --coded-y Y=y-100 X=2": ["x is 25", "is 107"],
    f"{POINTS} --coded-x '(t-5)/10' --find residuals": ["35 5 6.1 −1.1"],
    f"{POINTS} --coded-x u=5-t --find rs": ["rs = −1"],
    # Tables.
    "'x 1 2 3 4 Total\ny 2 4 5 9 20'": [LINE],
    "'Item A B C D Total\nx 1 2 3 4 10\ny 2 4 5 9 20'": [LINE],
    "'x y\n1 2\n2 4\n3 5\n4 9\n10 20'": [LINE, "left out as the totals"],
    "'x y\n1 2\n2 4\n3 5\n4 9\nMean 2.5 5'": [LINE, "n = 4"],
    "x=0,1,2,3,6 y=1,1,2,4,8": ["n = 5"],
    "'x,y,remark\n1,2,ok\n2,4,\n3,5,late\n4,9,ok'": [LINE],
    "'x y z\n1 2 3\n2 4 6\n3 5 8\n4 9 13'": [LINE],
    "'x y xy x²\n1 2 2 1\n2 4 8 4\n3 5 15 9\n4 9 36 16'": [LINE],
    "'Student Quiz Total\n1 2 30\n2 4 61\n3 5 80\n4 9 93'": ["Total = 23.5 + 8.5 × Quiz"],
    "'x,y\n1,2\n7,\n2,4\nNA,1\n3,5\n4,9'": [LINE, "left out: 2"],
    f"{PEOPLE} --find 'Mass on Age'": ["Mass = 2 + 1 × Age"],
    "'Rank x 1 2 3 4 5\nRank y 2 1 4 3 5'": ["rs = 0.8"],
    "'x (exam score) 1 2 3\ny (final score) 2 4 6' x=2": ["exam score is 2, the"],
    "'Year 1 2 3\nSales (000) 2 4 6' Year=2": ["Sales (000) is 4."],
}
REFUSED = {
    "'y = 2 - bx' mean_x=10": "bx has a letter",
    "'y = 2 + 3kx' mean_x=10": "kx has a letter",
    "'w = 2 + bt' mean_t=10": "letter for its coefficient",
    f"{POINTS} --remove-point 4,8 --find residuals": "not among the points",
    "actual=1,2,3 predicted=1,2": "one predicted value for each",
    "r=0.5 critical_r=2.1": "past ±1",
    "xs=1,200,1,350 ys=3,4,5,6": "one number or two",
    "'xs=1,5;2,5' 'ys=2,1;4,3'": "one number or two",
    "'xs=1 1/2, 2, 3' 'ys=4 1/2, 5, 7'": "one number or two",
    PEOPLE: "Choose two",
    "slope=1,250 sd_x=2 sd_y=3": "decimal point",
    "n=12 b=2.1 SE=0.4 --test-slope 1 --answer t=2.75": "zero slope",
    "n=12 r=0.5 'H0: ρ=0.3'": "against 0",
    "'y = 1 + 2 ln(x)' x=-1": "no log",
}


def printed(capsys, question):
    status = run(["solve", *shlex.split(question)])
    captured = capsys.readouterr()
    return status, " ".join((captured.out + captured.err).split())


@pytest.mark.parametrize("question", SHOWN)
def test_the_answer_is_shown(capsys, question):
    status, text = printed(capsys, question)
    assert (status, [part for part in SHOWN[question] if part not in text]) == (0, []), text


@pytest.mark.parametrize("question", REFUSED)
def test_what_could_be_misread_is_refused(capsys, question):
    status, text = printed(capsys, question)
    assert (status, REFUSED[question] in text) == (2, True), text


@pytest.mark.parametrize(
    ("question", "absent"),
    [
        (f"{POINTS} --find r", "Also"),
        ("n=21 slope=9 slope_se=2 --test-slope 8 --alpha 0.05", "= 0 and"),
        ("n=12 b=2.1 SE=0.4 --test-slope 1 --find t,p", "5.25"),
        ("'log_y = 1.2 + 0.3x' x=4", "10^"),  # a name does not say what its base is
    ],
)
def test_nothing_else_is_answered(capsys, question, absent):
    assert absent not in printed(capsys, question)[1]


def test_a_report_holds_the_full_working(capsys, tmp_path):
    _, text = printed(capsys, f"{EXAMS} x=80 --steps --report {tmp_path / 'r.html'}")
    step = "Find the slope of x on y"
    assert step in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert step not in text
