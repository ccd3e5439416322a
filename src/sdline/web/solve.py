"""The Solve tab: whatever is known, by kind of question, and all that follows."""

import shlex
from functools import partial
from typing import Any

import sdline
from sdline.core.errors import SdlineError
from sdline.views.document import Paragraph
from sdline.views.numbers import number
from sdline.web.form import Form
from sdline.web.inputs import Fold, Input, Items, Lines, Menu, Radio, Tick, When, examples, givens
from sdline.web.made_up import TORTOISE_MOMENTS, TORTOISE_NAMES, typed
from sdline.web.reply import Reply
from sdline.web.shared_inputs import COURSES, NAMES, WHICH_LINE

TITLE = "Solve"
WELCOME = "Fill in whatever you know. The lines, the figure and the working follow as you type."
_KINDS = {
    "summaries": "Summaries",
    "points": "A table of points",
    "sums": "Sums",
    "equations": "Equations",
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
    "outliers": "any outliers",
    "slope": "the slope, or gradient",
    "intercept": "the intercept",
    "slope_x_on_y": "the slope of x on y",
    "sd_line_slope": "the SD line's slope",
    "r": "r, the correlation (PMCC)",
    "r_squared": "r²",
    "rms_error": "the r.m.s. error",
    "residual_sd": "the residual SD, s",
    "sse": "the residual sum of squares",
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
    "critical_r": "the critical value",
    "t": "t",
    "p": "p",
}
_TABLE = "hours  2   4   5   7   9\nscore  12  17  11  21  19"
_OUTPUT = """Predictor   Coef     SE Coef   T       P
Constant    -6.909   1.309     -5.28   0.000
length      0.5303   0.0432    12.27   0.000
S = 1.329   R-Sq = 72.2%"""
_TAILS = {"": "no test", "both": "two tails", "greater": "H₁: ρ > 0", "less": "H₁: ρ < 0"}
_MODELS = {"": "a straight line", "y=ab^x": "y = abˣ", "y=ax^n": "y = axⁿ", "y=ae^(kx)": "y = aeᵏˣ"}
_EDITS = ("correct_point", "remove_point", "add_point")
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
        Input(
            "line",
            "One line",
            "given",
            example="8x − 10y + 66 = 0, or log y = 1.8 + 0.05x",
            wide=True,
        ),
        Input("other_line", "The other line, if any", "own", example="40x − 18y = 214", wide=True),
        *givens(var_x="Variance of x", var_y="Variance of y"),
    ),
    *givens(x="A value of x", y="A value of y"),
    Menu("find", "Find", choices=_FOUND),
    Menu("course", "Course", choices=COURSES, kept=True),
    Menu("tail", "Test", choices=_TAILS),
    When("kind=points|sums|equations", Menu("model", "Model", "own", choices=_MODELS)),
    Input("answer", "Check my answer", "own", example="r = 0.84, or an equation", wide=True),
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
        "Significance level, or a coding",
        Input("alpha", "Significance level", "given", example="5%"),
        Input("coded_x", "Coding of x", example="(x−5)/10"),
        Input("coded_y", "Coding of y", example="log y"),
    ),
    Fold(
        "Remove, add or correct a point",
        Items("remove_point", "Remove", "own", example="3,40; 5,9"),
        Items("add_point", "Add", "own", example="3,4"),
        Items("correct_point", "Correct, wrong:right", "own", example="3,40:3,4"),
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
    coded = {v: f"original_{v}" for v in "xy" if form.text(f"coded_{v}")}
    known += [*((coded.get(name, name), text) for name, text in form.givens().items()), *more]
    other = [("line", line) for line in [form.text("other_line")] if line]
    if not (known or other):
        return Reply()
    known += filter(None, [form.text("model")])
    free = next(filter(form.text, ("more", "table", "output")), "")  # it may hold any given
    edits: dict[str, Any] = {name: form.value(name) or () for name in _EDITS}
    solve = partial(sdline.solve, changes=sdline.Changes(**edits), **form.options())
    answer, refusal = form.text("answer"), None
    try:
        try:
            solution = solve(known + other, answer=answer)
        except SdlineError as error:
            if not answer:
                raise
            solution, refusal = solve(known + other), error  # unless the givens are at fault
    except SdlineError as error:
        if error.about and error.about == form.text("find") and not form.text(error.about):
            error.about = "find"
        elif error.about == "line" and other and not _has_bad_line(known):
            error.about = "other_line"
        elif not form.text(error.about or ""):
            error.about = free or error.about
        raise
    if solution.conflicts:
        clashing = [name for conflict in solution.conflicts for name in conflict.givens]
        clashing += ["other_line"] * ("line" in clashing)
        return Reply(result=solution, marked=[n if form.text(n) else free for n in clashing])
    if refusal:
        note = Paragraph(f"Your answer is not marked. {refusal}")
        return Reply(result=solution, lead=[note], marked=["answer"])
    values = {n: v for n, v in solution.values.items() if isinstance(v, int | float) and not answer}
    return Reply(result=solution, hints={n: number(values[n]) for n in form.inputs if n in values})


def _has_bad_line(known: list[Any]) -> bool:
    try:
        sdline.solve(known)
    except SdlineError as error:
        return error.about == "line"
    return False
