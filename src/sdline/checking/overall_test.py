"""R², F(k, df) and p of a whole model, which fix each other for any number of predictors."""

import re
from dataclasses import dataclass

from sdline.checking.conflicts import DiagnosedConflict
from sdline.checking.table_notes import legend
from sdline.checking.wording import span
from sdline.core import distributions
from sdline.core.errors import SdlineError
from sdline.core.typed import PLAIN_SIGNS
from sdline.relations import intervals
from sdline.relations.intervals import Interval
from sdline.relations.parsing import Given, read_givens
from sdline.relations.sentences import without_typography

_NUMBER = r"-?\d*\.?\d+(?:e[-+]?\d+)?(?![,.]?\d)"
_F = re.compile(
    rf"\bF ?\( ?(?P<k>[1-9]\d{{0,3}}), ?(?P<df>[1-9]\d{{0,8}}) ?\) ?= ?(?P<f>{_NUMBER})"
    rf"(?:[,;]? ?\(?p(?:-value)?:? ?(?P<p>(?:[=<>≤≥] ?)?{_NUMBER}))?",
    re.I,
)
_STARRED_F = rf"\bF ?\(\d+, ?\d+\) ?= ?{_NUMBER}"
_R_SQUARED = re.compile(
    r"(?P<before>adj(?:usted|\.)? ?|[Δ∆] ?|\b)R ?(?:²|\^?2|-squared)(?P<after>[ _]?adj\w*| change)?"
    rf" ?[=:] ?(?P<value>{_NUMBER}%?)",
    re.I,
)
# A robust F, or one for a step of a hierarchy or for one effect among several, does not give R².
_OTHER_F = re.compile(r"(?i)[Δ∆]|change|main effect|interaction|\brobust|cluster|\bHC\d|wald")
# R, statsmodels and Stata.
_AS_PRINTED = (
    (r"F-statistic: (\S+) on (\d+) and (\d+) DF", r"F(\2, \3) = \1"),
    (
        r"F-statistic: (\S+) .{0,80}Prob \(F-statistic\): (\S+) .{0,200}Df Residuals: (\d+) .{0,80}"
        r"Df Model: (\d+) Covariance Type: nonrobust",
        r"F(\4, \3) = \1, p = \2",
    ),
    (r"(F\( ?\d+, \d+\) = \S+) (.{0,80})Prob > F = (\S+)", r"\1, p = \3 \2"),
)


@dataclass(frozen=True, slots=True)
class OverallTest:
    predictors: int
    df: int
    givens: tuple[Given, ...]
    ranges: dict[str, Interval]
    """What F allows."""
    conflicts: tuple[DiagnosedConflict, ...]
    squares: int
    """How many values of R², plain or adjusted, were held to F."""
    rest: str | None
    """The text without these numbers.

    With one predictor it loses only adjusted R² and a second p, and is None if it had neither.
    """


def overall_test(text: str) -> OverallTest | None:
    """None unless the text holds just one F with both its degrees of freedom."""
    for count, level in legend(text).items():
        text = re.sub(rf"({_STARRED_F})\*{{{count}}}(?!\*|,? ?p ?=)", rf"\1, p < {level}", text)
    text = " ".join(without_typography(text).replace("*", "").translate(PLAIN_SIGNS).split())
    for printed, plain in _AS_PRINTED:
        text = re.sub(printed, plain, text)
    if len(tests := [*_F.finditer(text)]) != 1:
        return None
    test = tests[0]
    k, df = int(test["k"]), int(test["df"])
    [f] = read_givens({"f": test["f"]}, whole_is_exact=False).givens
    if f.exact < 0:
        raise SdlineError(f"F is {f.text}, but it cannot be negative.", about="f")
    low, high = intervals.square(f.range)
    fit = k * low / (k * low + df), k * high / (k * high + df)
    tails = distributions.f_p(high, k, df), distributions.f_p(low, k, df) + 1e-300
    ranges = {"p": intervals.widened(*tails, 1e-9)}
    claims = [("p", "p", test["p"], ranges["p"])] if test["p"] else []
    squares = [*_R_SQUARED.finditer(text)]
    adjusted = [each for each in squares if "adj" in each[0].lower()]
    if len(squares) - len(adjusted) <= 1 >= len(adjusted) and not _OTHER_F.search(text):
        if squares:
            ranges = {"r_squared": intervals.as_reported(*fit)} | ranges
        shrunk = [1 - (1 - end) * (df + k) / df for end in fit]
        for each in squares:
            label, allowed = ("adjusted R²", shrunk) if each in adjusted else ("R²", fit)
            claims.append(("r_squared", label, each["value"], intervals.as_reported(*allowed)))
        text = _R_SQUARED.sub(
            lambda each: each[0] * (k == 1 and "adj" not in each[0].lower()), text
        )
    givens, conflicts = [f], []
    for name, label, typed, allowed in claims:
        [given] = read_givens({name: typed}, whole_is_exact=False).givens
        givens += [given] * (label != "adjusted R²")
        if given.range[0] > allowed[1] or given.range[1] < allowed[0]:
            message = (
                f"{given._replace(name=label)} cannot go with F({k}, {df}) = {f.text}, which "
                f"allows {label} {span(allowed)}."
            )
            conflicts.append(DiagnosedConflict(givens=("f", name), message=message, slips=()))
    rest: str | None = _F.sub("", text)
    if k == 1:  # t and F are then one test, and a sentence about a regression may give p for both
        two_ps = squares and test["p"] and len(re.findall(r"(?i)\bp ?[=<>≤≥]", text)) == 2
        rest = _F.sub(r"F(1, \g<df>) = \g<f>", text) if two_ps else text if adjusted else None
    held = sum(name == "r_squared" for name, *_ in claims)
    return OverallTest(k, df, tuple(givens), ranges, tuple(conflicts), held, rest)
