"""Check one report's numbers against each other, allowing for rounding."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from sdline.checking import readings
from sdline.checking.conflicts import DiagnosedConflict, find_conflicts, overlap
from sdline.checking.narrowing import POSSIBLE, EmptyRange, contradict, ranges_of
from sdline.checking.overall_test import OverallTest, overall_test
from sdline.checking.rules import BEFORE_AND_AFTER, Box
from sdline.checking.wording import outward, span
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import advice
from sdline.relations.conflicts import listed
from sdline.relations.intervals import INF, Interval
from sdline.relations.parsing import (
    Assumption,
    Given,
    Pairs,
    Parsed,
    items_of,
    read_givens,
    spelled_pairs,
    without_printouts,
)
from sdline.relations.quantities import (
    BEYOND_THE_TABLE,
    NORMAL_CLOUD,
    P_VALUES,
    QUANTITIES,
    SETTINGS,
)
from sdline.relations.sentences import refuse_long
from sdline.relations.spellings import name_of
from sdline.views.document import Document, Heading, Paragraph, Table
from sdline.views.result import Result

REPORT_TITLE = "Do these numbers agree?"
_ALPHA = 0.05
_DF = Given("df", "≥10", Fraction(10), Fraction(0), (12, INF))
_PART_OF_PRINTOUT = Finding(
    "left_out", "Adjusted R², the p of F, and the intercept's t, p and interval are not checked."
)
_SMALLEST, _LARGEST = 1e-50, 1e50  # which leaves room for products of givens
_REPORTED = tuple(name for name, q in QUANTITIES.items() if not (q.helper or name in SETTINGS))
_PASTED = re.compile(r"\s[=<>≤≥]|[,;] ?[^\W\d]")
_OTHER_MODEL = re.compile(
    r"\b(?:paired|independent|welch|standardi[sz]ed|controll(?:ing|ed for)"
    r"|adjust(?:ed|ing|ment) for|multi(?:ple|variable) (?:linear )?regression)\b",
    re.I,
)
_WELCH_DF = re.compile(r"(?:(?<=t\()|(?<=t\*\()|(?<=df = ))(\d+)\.\d+")
_R_AFTER_T = re.compile(r"(?is)(?!.*(?:correlat|regress)).*\bt\W{0,2}\(\d.*\br[*_]? ?=")
# They follow from any report, but few readers want them.
_MINOR = (
    *("sum_", "sxx", "syy", "sxy", "var_", "cov"),
    *("ss", "mse", "f", "drawn_", "sd_line_slope_ci"),
)


@dataclass(frozen=True, kw_only=True)
class Check(Result):
    """What a report's digits allow, and where they contradict each other.

    Finding no contradiction does not prove that the report is right.
    """

    _givens: tuple[Given, ...] = field(repr=False)
    _tested: bool = field(repr=False)
    ranges: dict[str, Interval]
    """By name, the lowest and highest value that data behind the report could have."""
    conflicts: tuple[DiagnosedConflict, ...] = ()
    """Each is a smallest set of `givens` that clash, with a `message` and any likely `slips`."""
    set_aside: tuple[str, ...] = ()
    """The givens, one from each conflict, that the ranges do without."""
    findings: tuple[Finding, ...] = ()
    report_title = REPORT_TITLE

    @property
    def givens(self) -> dict[str, str]:
        """Each number as it was printed, by name."""
        typed = {given.name: given.text for given in self._givens if not given.line}
        return {given.name: given.text for given in self._givens} | typed

    @property
    def verdict(self) -> str:
        """Either "contradiction" or "no contradiction found"."""
        return "contradiction" if self.conflicts else "no contradiction found"

    def quantities(self) -> dict[str, Any]:
        keys = ("verdict", "givens", "conflicts", "set_aside", "ranges")
        return {key: getattr(self, key) for key in keys}

    def _frame(self) -> tuple[dict[str, list[Any]], None]:
        from sdline.views.frames import range_columns

        return {"verdict": [self.verdict], **range_columns(self.ranges, [self.ranges])}, None

    def describe(self, *, steps: bool = False) -> Document:
        blocks: Document = [Paragraph(f.lead) for f in self.findings if isinstance(f, Assumption)]
        if self.conflicts:
            verdict = "These numbers contradict each other, even allowing for rounding."
            blocks += [
                Paragraph(verdict, lead=True),
                *(Paragraph(c.message) for c in self.conflicts),
            ]
        else:
            but = ", but nothing was compared: no given follows from the others"
            blocks.append(
                Paragraph(f"No contradiction found{but * (not self._tested)}.", lead=True)
            )
        names = [
            name
            for name in self.ranges
            if steps or name in self.givens or not (name.startswith(_MINOR) or "percentile" in name)
        ]
        if not names:
            return blocks
        without = f", without {listed(self.set_aside)}" if self.set_aside else ""
        blocks += [Heading(f"What the digits allow{without}"), ranges_table(self, names)]
        return blocks + [
            Paragraph(f"{name} = {text} counts as rounded. If it is exact, type {text}/1.")
            for name, text in self.givens.items()
            if name in ("x", "y") and text.isdigit()
        ]


def check(report: Pairs | None = None, /, **givens: Any) -> Check:
    """The range of all that follows from printed numbers, and any contradiction among them.

    Give them as text, since their digits matter: "0.80" says more than "0.8". n is exact, and
    `p="<.05"` is a bound. The SDs may divide by n or by n − 1, unless `ddof` is given.
    The names are those of `solve`. In place of keywords, `report` may be a mapping, a sentence
    such as "r(58) = .31, p = .016", or a program's regression output. Names describe a regression
    with one predictor. A sentence without r may also be from a larger model, or a paired test.

    >>> low, high = check(r=".28", n=50).ranges["p"]
    >>> round(low, 3), round(high, 3)
    (0.045, 0.053)
    >>> check(r="0.85", sd_x="4.0", sd_y="2.5", slope="0.63").conflicts[0].givens
    ('sd_x', 'sd_y', 'r', 'slope')
    """
    items, printout = without_printouts([*items_of(report or ()), *givens.items()], bounds=True)
    result = _check_items(items)
    return replace(result, findings=(*result.findings, _PART_OF_PRINTOUT)) if printout else result


def _check_items(items: list[str | tuple[str, Any]]) -> Check:
    text = " ".join(item for item in items if isinstance(item, str))
    refuse_long(text)
    overall = overall_test(text)
    one_predictor = None if _PASTED.search(text) else True
    if not overall or overall.rest is None:
        return check_test(items, one_predictor=one_predictor)
    whole = check_overall(overall)
    rest: list[Any] = [overall.rest, *(item for item in items if not isinstance(item, str))]
    if overall.predictors == 1:
        part = check_test(rest, one_predictor=one_predictor)
        return replace(part, conflicts=part.conflicts or whole.conflicts)
    pairs, notes = spelled_pairs(rest)
    if all(name_of(name) in ("n", "r_squared") for name, _ in pairs):
        notes += [Finding("left_out", f"{name} = {text} was not checked.") for name, text in pairs]
        return replace(whole, findings=tuple(notes))
    part = check_test(rest, one_predictor=False)
    return replace(part, conflicts=whole.conflicts + part.conflicts, _tested=True)


def check_overall(test: OverallTest) -> Check:
    tested = len(test.givens) > 1 or bool(test.conflicts)
    return Check(_givens=test.givens, _tested=tested, ranges=test.ranges, conflicts=test.conflicts)


def check_test(items: list[str | tuple[str, Any]], *, one_predictor: bool | None) -> Check:
    """Under the first reading that fits. `one_predictor` is None where the report does not say."""
    text = " ".join(item if isinstance(item, str) else f"{item[0]}=" for item in items)
    welch = _WELCH_DF.search(text)
    if welch or _OTHER_MODEL.search(text):
        plain = [
            _WELCH_DF.sub(r"\1", _OTHER_MODEL.sub("", item)) if isinstance(item, str) else item
            for item in items
        ]
        parsed = readings.without_resampled_interval(read_givens(plain, whole_is_exact=False), text)
        if welch:  # its df lies between two whole numbers
            wider = (
                g._replace(text=welch[0], range=(g.range[0], g.range[0] + 1))
                if g.name == "df"
                else g
                for g in parsed.givens
            )
            parsed = replace(parsed, givens=tuple(wider))
        if general := [*readings.in_any_model(parsed, text)]:
            return _first_to_fit(general)
    parsed = readings.without_resampled_interval(read_givens(items, whole_is_exact=False), text)
    general = [] if one_predictor else [*readings.in_any_model(parsed, text)]
    if general and one_predictor is False:
        return _first_to_fit(general)
    simple = _first_to_fit(readings.in_simple_regression(parsed))
    blames_r = simple.conflicts and all("r" in each.givens for each in simple.conflicts)
    if blames_r and one_predictor is None and _R_AFTER_T.match(text):
        raise SdlineError(
            "r does not go with this t test, but it need not if the test is paired, or if r is an "
            "effect size with no sign. Leave r out or, if t tests r, add the word 'correlation'."
        )
    if not (general and simple.conflicts):
        is_accused = simple.conflicts and simple.givens.keys() & {"t", "slope"}
        assumed = [readings.ONE_PREDICTOR] * bool(general or (is_accused and one_predictor is None))
        return replace(simple, findings=(*simple.findings, *assumed))
    result = _first_to_fit(general)
    if result.conflicts or readings.AS_RATIO in result.findings:
        return result
    clash = listed(g for g in simple._givens if g.name in simple.conflicts[0].givens)
    note = Finding("not_simple", f"In a regression with one predictor, {clash} would clash.")
    return replace(result, findings=(*result.findings, note))


def _first_to_fit(choices: Iterable[Parsed]) -> Check:
    """Or else the conflicts of the first."""
    choices = list(choices)
    fitting = (each for each in choices if not contradict(*_checkable(each)))
    return _checked(next(fitting, choices[0]) if len(choices) > 1 else choices[0])


def _checkable(parsed: Parsed) -> tuple[list[Given], float]:
    """The givens, and the confidence level of any intervals among them."""
    for given in parsed.givens:
        name = given.name
        if name in BEYOND_THE_TABLE:
            what = "Spearman's correlation" if name == "spearman" else name
            raise SdlineError(f"A check does not take {what}. Leave it out.", about=name)
        if (
            name not in P_VALUES
            and (size := abs(float(given.exact)))
            and not _SMALLEST <= size <= _LARGEST
        ):
            raise SdlineError(
                f"{name} is {given.text}; a check takes sizes from 1e-50 to 1e50. "
                "Change its units.",
                about="line" if given.line else name,
            )
    level = next((given.range[0] for given in parsed.givens if given.name == "level"), 0.95)
    givens = [given for given in parsed.givens if given.name != "level"]
    if all(given.name == "ddof" for given in givens):
        raise SdlineError("There is nothing to check. Give numbers, such as r=.28 n=50 'p<.05'.")
    return givens, level


def _checked(parsed: Parsed) -> Check:
    givens, level = _checkable(parsed)
    conflicts: list[DiagnosedConflict] = []
    kept, is_any_test = givens, readings.ANY_TEST in parsed.findings
    box = ranges_of(givens, level)
    if isinstance(box, EmptyRange):
        conflicts, kept = find_conflicts(givens, level, one_predictor=not is_any_test)
        box = ranges_of(kept, level)
    assert not isinstance(box, EmptyRange)
    names = {given.name for given in givens}
    findings = [*_findings(kept, box, level)]
    unasked: tuple[str, ...] = () if names & BEFORE_AND_AFTER else tuple(BEFORE_AND_AFTER)
    if box.get("r") == POSSIBLE["r"]:
        unasked += ("r_ci_low", "r_ci_high")
    if is_any_test:
        shown = {"t", "p"} if readings.AS_RATIO in parsed.findings else readings.OF_ANY_TEST
        unasked = tuple(set(_REPORTED) - shown)
        findings = [f for f in findings if f.kind == "rounding_decides" and "df" in names]
    # Whatever n is, a test's size sets limits to its p.
    sizes = ({"t"}, {"f"}, {"slope", "slope_se"}, {"slope_ci_low", "slope_ci_high"})
    limits_p = "p" in names and any(size <= names for size in sizes)
    if limits_p and not conflicts and not names & {"n", "df"} and contradict([*givens, _DF], level):
        findings.append(readings.FEW_CASES)
    numbers = [given for given in givens if given.name != "beta"]
    return Check(
        _givens=tuple(givens),
        _tested=bool(conflicts) or limits_p or overlap(numbers),
        ranges={
            name: held
            for name in _REPORTED
            if (held := box.get(name)) and held != POSSIBLE[name] and name not in unasked
            if math.isfinite(held[1] - held[0])
        },
        conflicts=tuple(conflicts),
        set_aside=tuple(given.name for given in givens if given not in kept),
        findings=(*parsed.findings, *findings),
    )


def _findings(givens: list[Given], box: Box, level: float) -> Iterator[Finding]:
    p = box.get("p")
    others = [given for given in givens if given.name != "p"]
    if p and _ALPHA in p and len(others) < len(givens):  # a bound cut the range off at .05
        without = ranges_of(others, level, every=False)
        p = None if isinstance(without, EmptyRange) else without.get("p")
    bounded = any(given.is_bound for given in others)
    known_n = any(
        given.quantity == "n" or (given.name == "p" and not given.is_bound) for given in givens
    )
    if p and p[0] < _ALPHA < p[1] and known_n and not bounded:
        yield Finding(
            "rounding_decides",
            f"Rounding alone decides whether p is below .05: the digits allow p {span(p)}.",
        )
    if box.get("sign_r") == (-1, 1) and box.get("r_squared", (0, 0))[0] > 0:
        yield Finding(
            "sign_unknown", "Nothing gives the sign of r, so the ranges cover both directions."
        )
    if any(given.name in NORMAL_CLOUD for given in givens):
        yield Finding("normal_cloud", "Percentiles and shares assume a normal, oval cloud.")


def _in_words(name: str) -> str:
    meaning = QUANTITIES[name].meaning if name in QUANTITIES else name
    return meaning.format(x="x", y="y").removeprefix("the ")


def ranges_table(result: Check, names: Iterable[str]) -> Table:
    shown = [name for name in names if name in result.ranges]
    rows = [
        (
            advice(name, page=_in_words(name)),
            result.givens.get(name, ""),
            *outward(result.ranges[name]),
        )
        for name in shown
    ]
    if any(row[1] for row in rows):
        return Table(("", "given", "from", "to"), rows)
    return Table(("", "from", "to"), [(name, *ends) for name, _, *ends in rows])
