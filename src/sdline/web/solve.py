"""The Solve tab: whatever is known, by kind of question, and all that follows."""

import shlex
from typing import Any

import sdline
from sdline.core.errors import SdlineError
from sdline.views.numbers import number
from sdline.web.form import Form
from sdline.web.inputs import Fold, Input, Lines, Menu, Radio, Tick, When, examples, givens
from sdline.web.made_up import TORTOISE_MOMENTS, TORTOISE_NAMES, typed
from sdline.web.reply import Reply
from sdline.web.shared_inputs import COURSES, NAMES, WHICH_LINE

TITLE = "Solve"
WELCOME = "Fill in whatever you know. The lines, the figure and the working follow as you type."
_KINDS = {
    "summaries": "Summaries",
    "points": "A table of points",
    "sums": "Sums",
    "equations": "Two equations",
    "percentiles": "Percentiles",
    "output": "Regression output",
}
_FOUND = {
    "": "what is asked",
    "line": "the line of y on x",
    "line_x_on_y": "the line of x on y",
    "predicted_y": "y, predicted from x",
    "predicted_x": "x, predicted from y",
    "residual": "the residual",
    "residuals": "every residual",
    "slope": "the slope",
    "intercept": "the intercept",
    "slope_x_on_y": "the slope of x on y",
    "sd_line_slope": "the SD line's slope",
    "r": "r",
    "r_squared": "r²",
    "rms_error": "the r.m.s. error",
    "residual_sd": "the residual SD, s",
    "mean_x": "the mean of x",
    "mean_y": "the mean of y",
    "sd_x": "the SD of x",
    "sd_y": "the SD of y",
    "sxx": "Sxx",
    "syy": "Syy",
    "sxy": "Sxy",
    "cov": "the covariance",
    "predicted_percentile_y": "the percentile of y",
    "share_in_strip": "the share of the strip",
    "spearman": "Spearman's rank correlation",
    "meaning": "what the numbers mean",
    "test": "a test of the correlation",
    "t": "t",
    "p": "p",
}
_TABLE = "hours  2   4   5   7   9\nscore  12  17  11  21  19"
_OUTPUT = """Predictor   Coef     SE Coef   T       P
Constant    -6.909   1.309     -5.28   0.000
length      0.5303   0.0432    12.27   0.000
S = 1.329   R-Sq = 72.2%"""
_OF_A_CASE = ("predicted_", "residual", "share_")
_TAILS = {"": "no test", "both": "two tails", "greater": "H₁: ρ > 0", "less": "H₁: ρ < 0"}
FORM = (
    Radio(
        "kind",
        "Kind of question",
        "own",
        choices=_KINDS,
        default="summaries",
        kept=True,
        afresh=True,
    ),
    When(
        "kind=points",
        Lines("table", "Two rows, two columns or (x, y) pairs", "own", example="(2, 11), (4, 14)"),
        Input("compare_line", "A line to compare", example="y = 8 + 1.5x", wide=True),
    ),
    When("kind=output", Lines("output", "As R, Minitab, Excel or a calculator prints it", "own")),
    When(
        "kind=percentiles",
        *givens(percentile_x="Percentile of x", percentile_y="Percentile of y"),
        *givens(y_above="Share with y above", y_below="Share with y below"),
    ),
    When(
        "kind=summaries|percentiles",
        *givens(mean_x="Mean of x", mean_y="Mean of y", sd_x="SD of x", sd_y="SD of y"),
        *givens(r="Correlation r", n="Sample size n"),
    ),
    When("kind=summaries", *givens(slope="Slope", intercept="Intercept")),
    When(
        "kind=sums",
        *givens(sum_x="Σx", sum_y="Σy", sum_xx="Σx²", sum_yy="Σy²", sum_xy="Σxy"),
        *givens(n="Sample size n", sxx="Sxx", syy="Syy", sxy="Sxy", cov="Covariance"),
    ),
    When(
        "kind=equations",
        Input("line", "One line", "given", example="8x − 10y + 66 = 0", wide=True),
        Input("other_line", "The other line", "own", example="40x − 18y = 214", wide=True),
        *givens(var_x="Variance of x", var_y="Variance of y"),
    ),
    *givens(x="A value of x", y="A value of y"),
    Menu("find", "Find", choices=_FOUND),
    Menu("course", "Course", choices=COURSES, kept=True),
    Input("answer", "Check my answer", "own", wide=True),
    Tick("all", "Show all that follows"),
    examples(
        {
            "kind=summaries": typed(**TORTOISE_MOMENTS, r=0.6, x=38) | TORTOISE_NAMES,
            "kind=points": {"table": _TABLE, "x": "6"},
            "kind=output": {"output": _OUTPUT, "x": "34"},
            "kind=sums": typed(n=5, sum_x=15, sum_y=30, sum_xx=55, sum_yy=220, sum_xy=105),
            "kind=equations": {"line": "3x + 2y = 26", "other_line": "6x + y = 31", "var_x": "25"},
            "kind=percentiles": {"percentile_x": "90", "r": "0.6"},
        }
    ),
    Fold(
        "Other givens, and digits",
        Input("more", "Other givens", "own", example="r2=72% t=3.1", wide=True),
        Input("digits", "Significant figures", example="3"),
        Menu(
            "ddof", "SDs divide by", "given", choices={"": "the course's", "0": "n", "1": "n − 1"}
        ),
    ),
    Fold(
        "A test, or a coding",
        Menu("tail", "Test", choices=_TAILS),
        Input("alpha", "Significance level", "given", example="5%"),
        Input("coded_x", "Coding of x", example="(x−5)/10"),
        Input("coded_y", "Coding of y"),
    ),
    WHICH_LINE,
    NAMES,
)


def reply(form: Form) -> Reply:
    try:
        more = shlex.split(form.text("more") or "")
    except ValueError as error:
        raise SdlineError(str(error).rstrip(".") + ".", about="more") from None
    known: list[Any] = [*filter(None, map(form.text, ("table", "output")))]
    known += [*form.givens().items(), *more]
    known += [("line", line) for line in [form.text("other_line")] if line]
    if not known:
        return Reply()
    free = next(filter(form.text, ("more", "table", "output")), "")  # it may hold any given
    try:
        solution = sdline.solve(known, answer=_attempt(form, known), **form.options())
    except SdlineError as error:
        if error.about and error.about == form.text("find") and not form.text(error.about):
            error.about = "answer" if form.text("answer") else "find"
        elif error.about == "line" and repr(form.text("other_line")) in str(error):
            error.about = "other_line"
        elif not form.text(error.about or ""):
            error.about = free or error.about
        raise
    values = {} if solution.conflicts or solution.marks else solution.values
    clashing = [name for conflict in solution.conflicts for name in conflict.givens]
    clashing += ["other_line"] * ("line" in clashing)
    return Reply(
        result=solution,
        marked=[name if form.text(name) else free for name in clashing],
        hints={n: number(values[n]) for n in form.inputs if isinstance(values.get(n), int | float)},
    )


def _attempt(form: Form, known: list[Any]) -> list[Any]:
    if (answer := form.text("answer")) is None:
        return []
    if "=" in answer and form.text("find") in (None, "line", "line_x_on_y"):
        return [answer]
    if asked := form.text("find"):
        return [(asked, answer)]
    # A question that gives a case asks for its prediction, which leads the answer.
    plain = sdline.solve(known, **form.options())
    if plain.conflicts:
        return []
    values = [name for name in plain.asked if isinstance(plain.values.get(name), int | float)]
    if values and (len(plain.asked) == 1 or values[0].startswith(_OF_A_CASE)):
        return [(values[0], answer)]
    raise SdlineError("To have your answer checked, choose what it is the answer to.", about="find")
