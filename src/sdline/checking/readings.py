"""What a report's numbers may mean, where the report does not say.

In any t test the estimate, its SE, t, df, p and the interval are tied as a simple regression's
are. So a test from some other model needs no rules of its own, only fewer or looser givens.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from sdline.checking.rules import BEFORE_AND_AFTER, plan_for
from sdline.core.findings import Finding
from sdline.relations.intervals import INF, add
from sdline.relations.parsing import BETA_AS_SLOPE, Assumption, Given, Parsed, not_paired
from sdline.relations.quantities import ends

OF_ANY_TEST = frozenset(("slope", "slope_se", "t", "p", *ends("slope_ci")))
IN_ANY_MODEL = OF_ANY_TEST | {"n", "df", "level", "beta", "f", "r_squared", "slope_ci"}
_OF_THE_INTERCEPT = {"intercept", "intercept_se"}
ANY_TEST = Assumption(
    "any_test",
    "Only what holds in any two-sided t test was checked.",
    "Assuming a t test from any model, such as a multiple regression or a paired test:",
)
ONE_PREDICTOR = Assumption(
    "assumed",
    "With other predictors, or in a paired test, some of this would not follow.",
    "Assuming a regression with one predictor:",
)
AS_RATIO = Assumption(
    "assumed",
    "These numbers agree only on a log scale. If the estimate is no ratio, they are wrong.",
    "Assuming a ratio, such as an odds ratio, where numbers would otherwise contradict:",
)
FEW_CASES = Assumption(
    "few_cases",
    "With 10 or more degrees of freedom, p would be too large. Give n or df to test it.",
    "Assuming under 10 degrees of freedom, as p would otherwise contradict the other numbers:",
)
RESAMPLED = r"\bboot(?:strap|SE|LL|UL|\b)|\bBCa\b|monte carlo|indirect (?:effect|path)"
_RESAMPLED_CI = Finding("left_out", "The interval was not checked, as it may be a bootstrap's.")
_BETA_AS_R = Assumption(
    "assumed",
    "As the slope in the variables' own units, β would contradict the other numbers.",
    "Assuming that β is standardized, so that it is r:",
)
_PAIRED_P = Assumption(
    "assumed",
    "As the test of the slope, p would contradict the other numbers.",
    "Assuming that p is from the paired test:",
)
_BETA_SIGN = Finding("assumed", "β is taken as standardized, so only its sign was checked.")
_CI_OF_BETA = Finding("left_out", "The interval is taken as that of β, and was not checked.")
_SE_OF_BETA = Finding("left_out", "The SE fits β and not b, so b was not checked.")
_BARE_F = Finding("left_out", "F was not checked. Give its degrees of freedom, as in F(2, 27).")


def in_simple_regression(parsed: Parsed) -> Iterator[Parsed]:
    """As it stands; then with p from a paired test; or with β as r, where that is put to a test."""
    yield parsed
    names = {given.quantity for given in parsed.givens}
    of_the_line = {"r", "r_squared", "slope", "t", "abs_t", "paired_p"}
    if "p" in names and names & BEFORE_AND_AFTER and not names & of_the_line:
        kept = (f for f in parsed.findings if f != not_paired("p"))
        yield replace(parsed, givens=_renamed(parsed, "p", "paired_p"), findings=(*kept, _PAIRED_P))
    if BETA_AS_SLOPE in parsed.findings and "r" in plan_for(frozenset(names) - {"slope"}).reached:
        findings = (_BETA_AS_R if found == BETA_AS_SLOPE else found for found in parsed.findings)
        yield replace(parsed, givens=_renamed(parsed, "slope", "r"), findings=tuple(findings))


def _renamed(parsed: Parsed, old: str, new: str) -> tuple[Given, ...]:
    return tuple(g._replace(name=new) if g.name == old and not g.line else g for g in parsed.givens)


def in_any_model(parsed: Parsed, text: str) -> Iterator[Parsed]:
    """Nothing, if the report's `text` speaks of one predictor, or gives what only one has."""
    by_name = {given.name: given for given in parsed.givens if given.name not in _OF_THE_INTERCEPT}
    beta = None
    if re.search("(?i)β|beta", text) and not re.search(r"\br[*_]? ?[(=₍]", text):
        beta = by_name.pop("r", None)
    is_square_of_t = re.search(r"F[*_]? ?[(₍]?[1₁] ?,", text)
    if (
        parsed.lines
        or not by_name.keys() <= IN_ANY_MODEL
        or not by_name.keys() & {*OF_ANY_TEST, "f"}
        or (is_square_of_t and "r_squared" in by_name and not re.search("[Δ∆]", text))
        or re.search(r"(?i)\b(?:simple|bivariate) (?:linear )?regression", text)
    ):
        return
    notes = [ANY_TEST, *parsed.findings]
    if "f" in by_name and not is_square_of_t:
        del by_name["f"]
        notes.append(_BARE_F)
    if whole := by_name.get("r_squared"):  # one predictor's partial r² is at most R²
        low, high = whole.range
        by_name["r_squared"] = whole._replace(range=(0 if high >= 0 and low <= 1 else low, high))
    _loosen_n(by_name)
    if beta and _is_interval_of(beta, by_name) and not _is_interval_of(by_name["slope"], by_name):
        by_name = {name: given for name, given in by_name.items() if "_ci_" not in name}
        notes.append(_CI_OF_BETA)
    yield replace(parsed, givens=(*by_name.values(), *_sign(beta)), findings=tuple(notes))
    ratios = [by_name[name] for name in ("slope", *ends("slope_ci")) if name in by_name]
    if len(ratios) == 3 and "slope_se" not in by_name and all(g.range[0] > 0 for g in ratios):
        logs = {
            g.name: g._replace(range=(math.log(g.range[0]), math.log(g.range[1]))) for g in ratios
        }
        findings = (*(found for found in notes if found != BETA_AS_SLOPE), AS_RATIO)
        yield replace(parsed, givens=(*(by_name | logs).values(), *_sign(beta)), findings=findings)
    se_follows = re.search(r"(?:β|beta)[^a-zA-Z]*(?:SE|slope_se)", text)
    if beta and se_follows and beta.exact * by_name["slope"].exact >= 0:
        swapped = by_name | {"slope": beta._replace(name="slope")}
        yield replace(parsed, givens=tuple(swapped.values()), findings=(*notes, _SE_OF_BETA))
    # Papers often print a standardized β beside the SE of the slope in its own units.
    lone = by_name.pop("slope") if BETA_AS_SLOPE in notes else None
    if lone and abs(lone.exact) <= 1 and "slope_se" in by_name and "slope_ci_low" not in by_name:
        findings = tuple(_BETA_SIGN if found == BETA_AS_SLOPE else found for found in notes)
        yield replace(parsed, givens=(*by_name.values(), *_sign(lone)), findings=findings)


def without_resampled_interval(parsed: Parsed, text: str) -> Parsed:
    kept = tuple(given for given in parsed.givens if "_ci_" not in given.name)
    if kept == parsed.givens or not re.search(RESAMPLED, text, re.I):
        return parsed
    return replace(parsed, givens=kept, findings=(*parsed.findings, _RESAMPLED_CI))


def _loosen_n(by_name: dict[str, Given]) -> None:
    """The rules know df as n − 2, so n's range is that of df + 2."""
    size = by_name.pop("n", None)
    if not size or "df" in by_name:  # with repeated measures, df may even be above n
        return
    n = size.range[0]
    # Without a slope, n may count one of two groups. With one and no t, the test may be a z test.
    most = 2 * n if "slope" not in by_name else n if "t" in by_name else INF
    by_name["n"] = size._replace(range=(max(3, n // 2), max(3, most)))


def _is_interval_of(estimate: Given, by_name: dict[str, Given]) -> bool:
    if not {"slope_ci_low", "slope_ci_high"} <= by_name.keys():
        return False
    low, high = add(by_name["slope_ci_low"].range, by_name["slope_ci_high"].range)
    return low <= 2 * estimate.range[1] and 2 * estimate.range[0] <= high


def _sign(beta: Given | None) -> list[Given]:
    """A standardized slope has the sign of the partial r, and may be beyond ±1."""
    if beta is None or not beta.exact:
        return []
    low, high = sorted((0.0, math.copysign(1, beta.exact)))
    return [beta._replace(name="beta", range=(low, high))]
