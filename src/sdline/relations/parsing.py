"""The one parser of givens, for `solve` and `check`: names, numbers with their digits, lines."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from sdline.core import validation
from sdline.core.courses import NO_COURSE, Course
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.typed import Typed, parse_number
from sdline.relations import equations, intervals
from sdline.relations.intervals import INF, Interval
from sdline.relations.quantities import INTERVALS, P_VALUES, QUANTITIES, SETTINGS, ends
from sdline.relations.sentences import Statements, read_statements
from sdline.relations.spellings import divides_by_n, letters_of_line, name_of
from sdline.relations.units import NO_UNITS, Units, shared_units, split_unit

Pairs: TypeAlias = str | Mapping[str, Any] | Iterable[str | tuple[str, Any]]
"""Values by name, or text such as "r(58) = .31, p = .016"."""

_BOUND = re.compile(r"\s*(<=|>=|[<>≤≥]|=?)\s*(.*)", re.S)
_BETWEEN_ENDS = re.compile(r"\s*(?:,|;|\bto\b|\.\.)\s*")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+")
_STANDS_FOR = {"f": "abs_t", "df": "n", "beta": "r"}
_ORDER = {name: place for place, name in enumerate(QUANTITIES)}
_NEVER_ROUNDED = ("n", "df", *SETTINGS)
_AS_PERCENTAGE = {"level": r"[5-9]\d(?:\.\d+)?|5|10", "alpha": r"1|2\.5|2|5|10"}
_TWO_SUMS = {
    "ssr": ("regression's", "residuals'", "SSE"),
    "ess": ("regression's", "residuals'", "SSE"),
    "rss": ("residuals'", "regression's", "SSreg"),
}
"""Books use these letters for either sum of squares: the one taken, the other, and its name."""
_SUMS = ("sxx", "syy", "sxy", "sse", "sum_x", "sum_xx")


class Given(NamedTuple):
    """One number that was given. An interval makes two, and so does a line."""

    name: str
    text: str
    """As typed, after one of < > ≤ ≥ if it is only a limit."""
    exact: Fraction
    half_unit: Fraction
    """How far rounding may have moved it."""
    range: Interval
    """Every value of its `quantity` that its digits allow."""
    line: equations.Equation | None = None
    """The equation, where it is a coefficient of one."""
    units: Units = NO_UNITS
    """Those that were typed with it."""

    @property
    def quantity(self) -> str:
        return _STANDS_FOR.get(self.name, self.name)

    @property
    def is_bound(self) -> bool:
        return self.text[0] in "<>≤≥"

    def __str__(self) -> str:
        if self.is_bound:
            return f"{self.name} {self.text[0]} {self.text[1:]}"
        return f"{self.name} = {self.text}"


@dataclass(frozen=True, slots=True)
class Assumption(Finding):
    """Which of two meanings a given was taken to have. An answer opens with its `lead`."""

    lead: str


BETA_AS_SLOPE = Assumption(
    "assumed",
    "If β is standardized, give it as r: with one predictor they are equal.",
    "Assuming that β is the slope in the variables' own units:",
)


@dataclass(frozen=True, slots=True)
class Parsed:
    givens: tuple[Given, ...]
    """The more basic first. A line may repeat a typed slope or intercept."""
    lines: Mapping[str, equations.Equation]
    """By the variable that each predicts."""
    names: tuple[str, str]
    """Of x and y, which an equation may supply."""
    units: Units
    """Those that were stated, or else typed with the values."""
    findings: tuple[Finding, ...]


def items_of(pairs: Pairs) -> list[str | tuple[str, Any]]:
    if isinstance(pairs, str):
        return [pairs]
    return [*pairs.items()] if isinstance(pairs, Mapping) else [*pairs]


def spelled_pairs(
    pairs: Pairs, letters: Collection[str] = ()
) -> tuple[list[tuple[str, Any]], list[Finding]]:
    """Less what is None or blank, as a form's fields are; and what a sentence had to spare."""
    items = items_of(pairs)
    texts = [item for item in items if isinstance(item, str)]
    read = read_statements(texts, letters) if texts else Statements()
    listed = [*read.pairs, *(item for item in items if not isinstance(item, str))]
    given = [
        (n, v)
        for n, v in listed
        if (n in letters or name_of(n)) and v is not None and str(v).strip()
    ]
    return given, read.findings()


def read_givens(
    pairs: Pairs,
    name_x: str = "x",
    name_y: str = "y",
    *,
    whole_is_exact: bool,
    asked: Iterable[str] = (),
    course: Course = NO_COURSE,
    units: Units = NO_UNITS,
) -> Parsed:
    """A textbook's whole numbers are exact, and a paper's are rounded.

    `asked` holds the names that are sought, as typed, since a σ among them settles the divisor.
    Failing that and ddof, the `course` does. Any unit typed with a value must match `units`.
    """
    items, _ = without_printouts(items_of(pairs), bounds=not whole_is_exact)
    others = [item for item in items if not isinstance(item, str)]
    sentences, letters = letters_of_line(item for item in items if isinstance(item, str))
    spelled, left_out = spelled_pairs([*sentences, *others], course.letters)
    letters = letters or _letters_among([spelling for spelling, _ in spelled], course)
    letters = {spelling: letters[spelling] for spelling, _ in spelled if spelling in letters}
    spelled = [(letters.get(spelling, spelling), value) for spelling, value in spelled]
    spellings = {spelling: name_of(spelling) for spelling, _ in spelled}
    if (
        whole_is_exact
        and "ddof" not in spellings.values()
        and divides_by_n([*spellings, *asked], course)
    ):
        spelled.append(("ddof", 0))
        spellings["ddof"] = "ddof"
    refuse_ambiguous_se(spellings)
    beta = "r" if "slope" in spellings.values() else "slope"
    typed: dict[str, Given] = {}
    texts: list[str] = []
    for spelling, value in spelled:
        name = spellings[spelling]
        if name == "line":
            texts += map(str, value if isinstance(value, list | tuple) else [value])
            continue
        name = beta if name == "beta" else name
        for part, bound, number in _numbers(name, value):
            given = _given(part, bound, *typed_with_unit(name, number), whole_is_exact)
            earlier = typed.setdefault(part, given)
            may_repeat = part == "level" or ("beta" in spellings.values() and earlier == given)
            if earlier is not given and not (may_repeat and earlier.exact == given.exact):
                raise SdlineError(
                    f"{part} is given twice, as {earlier.text} and {given.text}. Keep one.",
                    about=part,
                )
    read, names = equations.read_equations([t for t in texts if t.strip()], name_x, name_y)
    lines = equations.roles(read) if read else {}
    givens = [*typed.values(), *_coefficients(lines, whole_is_exact)]
    givens.sort(key=lambda given: _ORDER[given.quantity])
    findings = [
        *_assumptions(spellings),
        *_lone_b(letters, spellings),
        *_mixed_percentages(givens),
        *left_out,
    ]
    units = shared_units(((given.name, given.units) for given in givens), units)
    return Parsed(tuple(givens), lines, names, units, tuple(findings))


def without_printouts(
    items: Iterable[str | tuple[str, Any]], *, bounds: bool
) -> tuple[list[str | tuple[str, Any]], tuple[str, str | None] | None]:
    """With a program's pasted output turned into its givens; and its names for x and y."""
    plain: list[str | tuple[str, Any]] = []
    names = None
    for item in items:
        if isinstance(item, str) and "LinReg" in item:
            item = _from_calculator(item)
        elif isinstance(item, str) and "\n" in item.strip():
            from sdline.relations.printouts import read_printout

            if printout := read_printout(item):
                plain += (printout.values if bounds else printout.without_bounds()).items()
                plain += printout.beside
                names = printout.name_x, printout.name_y
                continue
        plain.append(item)
    return plain, names


def _from_calculator(screen: str) -> str:
    """A TI's screen, less its title, and less a p that is one-sided."""
    if re.search(r"[βρ] ?[<>] ?0", screen):
        screen = re.sub(r"\bp ?= ?\S+", "", screen)
    screen = re.sub(r"LinReg\w*(?:\(.*?\))?|[βρ] ?[≠<>] ?0(?: (?:and|&))?|[↓↑]", " ", screen)
    return re.sub(r"\((\S+, ?\S+)\)", r"slope_ci=\1", screen).replace("ᴇ", "e")


def _letters_among(spellings: Collection[str], course: Course) -> dict[str, str]:
    """What b and α stand for in y = mx + b and in y = α + βx; or else the course's letters."""
    if "m" in spellings:
        return {} if "c" in spellings else {"b": "intercept"}
    if "β" in spellings and "α" in spellings:
        return {"α": "intercept"}
    return course.letters


def _given(name: str, bound: str, typed: Typed, units: Units, whole_is_exact: bool) -> Given:
    text, exact = bound + typed.text, typed.exact
    if name in _NEVER_ROUNDED:
        value = _count_or_setting(name, typed)
        return Given(name, text, exact, Fraction(0), (value, value))
    whole = "." not in text and not typed.percent and exact.denominator == 1
    if whole and whole_is_exact and "percentile" not in name:  # a z of 1 is "the 84th"
        typed = replace(typed, half_unit=Fraction(0))
    low, high = intervals.of_typed(typed)
    if bound and not (name in P_VALUES and bound in "<≤" and high > 0 == exact):  # p < .000
        low, high = (-INF, typed.value) if bound in "<≤" else (typed.value, INF)
    if name == "f" and high >= 0:
        low, high = intervals.sqrt((low, high))
    return Given(name, text, exact, typed.half_unit, (low, high), units=units)


def _count_or_setting(name: str, typed: Typed) -> float:
    if name == "level":
        return validation.level(typed.value)
    if name == "ddof":
        return float(validation.ddof(typed.exact if typed.value.is_integer() else typed.value))
    if name == "df":
        return validation.count(name, typed.exact, 1) + 2.0
    return float(validation.count(name, typed.exact, 2))


def _coefficients(lines: Mapping[str, equations.Equation], whole_is_exact: bool) -> Iterator[Given]:
    for variable, line in lines.items():
        both = line.coefficients(variable, whole_is_exact=whole_is_exact)
        for name, values in zip(("slope", "intercept"), both, strict=True):
            value, low, high = values[0], min(values), max(values)
            yield Given(
                name + "_x_on_y" * (variable == "x"),
                f"{float(value):g}",
                value,
                max(value - low, high - value),
                intervals.as_reported(float(low), float(high)),
                line,
            )


def typed_number(name: str, value: Any) -> Typed:
    """A number or its text, less any stars. A percentile may be typed as 90, 90% or 90th.

    Where a quantity has units, % is its unit, as it is in a file.

    >>> typed_number("r_squared", "72%").value, typed_number("mean_y", "72%").value
    (0.72, 72.0)
    """
    if not isinstance(value, str):
        validation.finite(name, value)
    text = str(value).strip().rstrip("*∗†‡ ")
    if "percentile" in name:
        text = re.sub(r"(%|st|nd|rd|th)$", "", text)
    if name in ("n", "df") and _THOUSANDS.fullmatch(text):
        text = text.replace(",", "")
    if name in ("level", "alpha") and re.fullmatch(_AS_PERCENTAGE[name], text):
        text += "%"
    typed = parse_number(name, text)
    quantity = QUANTITIES.get(ends(name)[0]) if typed.percent else None
    if typed.percent and (quantity is None or any(quantity.units)):
        return replace(typed, exact=100 * typed.exact, half_unit=100 * typed.half_unit)
    return typed


def typed_with_unit(name: str, value: Any) -> tuple[Typed, Units]:
    number, units = split_unit(name, value.strip()) if isinstance(value, str) else (value, NO_UNITS)
    return typed_number(name, number), units


def _mixed_percentages(givens: Sequence[Given]) -> Iterator[Finding]:
    """Beside mean_y=72%, whoever types sd_y=0.1 may mean 10%."""
    for percent in (given for given in givens if given.text.endswith("%")):
        for axis, power in enumerate(QUANTITIES[percent.quantity].units):
            alike = (given for given in givens if power and QUANTITIES[given.quantity].units[axis])
            if plain := [given.name for given in alike if not given.text.endswith("%")]:
                message = f"{percent} is taken as {percent.text[:-1].strip()}, with % as its unit."
                yield Finding("percent", f"{message} Check that {plain[0]} is on that scale.")
                return


def refuse_ambiguous_se(spellings: Mapping[str, str]) -> None:
    """Textbooks that work from sums of squares write the residual SD as se."""
    names = set(spellings.values())
    if _has_bare_se(spellings) and (beside := [name for name in _SUMS if name in names]):
        raise SdlineError(
            f"Beside {beside[0]}, se could be the residual SD or the slope's standard error. "
            "Which is it? Type residual_sd or slope_se in its place.",
            about="se",
        )


def _has_bare_se(spellings: Mapping[str, str]) -> bool:
    bare = any(spelling.strip().lower() == "se" for spelling in spellings)
    return bare and "residual_sd" not in spellings.values()


def _lone_b(letters: Mapping[str, str], spellings: Mapping[str, str]) -> Iterator[Assumption]:
    if letters.get("b") == "intercept" and "slope" not in spellings.values():
        yield Assumption(
            "assumed",
            "If b is the slope, give it as slope=…",
            "Assuming that b is the intercept, as in y = ax + b:",
        )


def not_paired(test: str) -> Assumption:
    return Assumption(
        "assumed",
        f"If {test} comes from a paired test of the two means, give its t as paired_t=…",
        f"Assuming that {test} tests the slope, and is not from a paired t test:",
    )


def _assumptions(spellings: Mapping[str, str]) -> Iterator[Assumption]:
    names = set(spellings.values())

    def has(*choices: Collection[str]) -> bool:
        return all(names.intersection(choice) for choice in choices)

    spread_x, spread_y = ("sd_x", "var_x"), ("sd_y", "var_y")
    two_samples = has(["mean_x"], ["mean_y"], spread_x, spread_y) and not has(
        ["paired_t", "slope_se"]
    )
    if two_samples and (has(["t"]) or (has(["p"]) and not has(["r", "slope", "line"]))):
        yield not_paired("t" if "t" in names else "p")
    # As in "b = 0.53, SE = 0.07", a slope with no SD beside it leaves little doubt.
    doubtful = has([*spread_x, *spread_y, "rms_error"]) or not has(["slope", "line", "beta"])
    if _has_bare_se(spellings) and doubtful and not has(["t", "p", "slope_ci"]):
        yield Assumption(
            "assumed",
            "If se is the residual SD and not the slope's standard error, give it as residual_sd=…",
            "Assuming that se is the slope's standard error:",
        )
    for spelling in spellings:
        if spelling.lower() in _TWO_SUMS and not (name_of(spelling) == "ssr" and has(["sse"])):
            taken, other, name = _TWO_SUMS[spelling.lower()]
            yield Assumption(
                "assumed",
                f"If {spelling} is the {other} sum of squares, give it as {name}.",
                f"Assuming that {spelling} is the {taken} sum of squares:",
            )
    if {"s", "S"} & {*spellings} and not has(["slope", "line", "sse", "sst", "sxx", "r_squared"]):
        yield Assumption(
            "assumed",
            "If s is the SD of x or of y, give it as sd_x=… or sd_y=…",
            "Assuming that s is the residual SD:",
        )
    if "a" in spellings:
        yield Assumption(
            "assumed",
            "If a is the slope, add y=ax+b to the givens.",
            "Assuming that the line is y = a + bx:",
        )
    if has(["sxy"], spread_x, spread_y) and not has(["sxx", "syy", "r", "cov", "slope", "sum_xy"]):
        yield Assumption(
            "assumed",
            "If Sxy is the covariance, give it as cov=…",
            "Assuming that Sxy is the sum of products of deviations:",
        )
    if "beta" in names and "slope" not in names:
        yield BETA_AS_SLOPE


def _numbers(name: str, value: Any) -> Iterator[tuple[str, str, Any]]:
    """Each with its name and any sign that makes it a bound."""
    if name in INTERVALS:
        parts = _BETWEEN_ENDS.split(value.strip("[]() ")) if isinstance(value, str) else value
        both = list(parts) if isinstance(parts, Iterable) else []
        if len(both) != 2:
            raise SdlineError(
                f"{name} is {value!r}; give its low end and then its high end, like 0.2,0.9.",
                about=name,
            )
        for end, part in zip(ends(name), both, strict=True):
            yield end, "", part
    elif isinstance(value, str) and name not in _NEVER_ROUNDED:
        bare = value.strip().removeprefix(name)  # a cell may hold p<.05 whole
        bound, digits = _BOUND.fullmatch(bare).groups()  # type: ignore[union-attr]
        bound = {"<=": "≤", ">=": "≥", "=": ""}.get(bound, bound)
        yield name, bound, digits
    else:
        yield name, "", value
