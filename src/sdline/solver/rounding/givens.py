"""What a report printed, as the intervals that its digits allow."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sdline.core import validation
from sdline.core.errors import SdlineError
from sdline.core.typed import canonical_name, parse_number, split_pairs
from sdline.solver.quantities import INTERVALS, QUANTITIES, VOCABULARY, ends
from sdline.solver.rounding import intervals
from sdline.solver.rounding.intervals import INF, LARGEST, SMALLEST, Interval
from sdline.solver.rounding.lines import line_ranges

# Papers also print a regression's F, which is t², and its residual degrees of freedom.
_STANDS_FOR = {"f": "abs_t", "df": "n"}
NAMES = (*VOCABULARY, *(end for name in INTERVALS for end in ends(name)), *_STANDS_FOR, "line")
_ORDER = {name: place for place, name in enumerate(QUANTITIES)}
_BOUND = re.compile(r"\s*(<=|>=|[<>≤≥]|=?)\s*(.*)", re.S)
_WITH_DF = re.compile(r"(?P<name>[rtf]) ?\((?:(?P<predictors>\d{1,2}), ?)?(?P<df>\d+)\)", re.I)


@dataclass(frozen=True, slots=True)
class Given:
    name: str
    text: str
    range: Interval
    """Of its `quantity`."""
    from_line: bool = False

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


def token_pairs(tokens: Iterable[str]) -> list[tuple[str, str]]:
    """NAME=VALUE and NAME<VALUE tokens as (name, text).

    >>> token_pairs(["r(48)=.28,", "p", "<", ".05"])
    [('r', '.28'), ('p', '<.05'), ('df', '48')]
    """
    text = re.sub(r"[\s\0]*=?[\s\0]*([<>]=?|[≤≥])[\s\0]*", r"=\1", "\0".join(tokens))
    text = text.replace("<=", "≤").replace(">=", "≥")
    pairs, dfs = [], {}
    for name, value in split_pairs(text.split("\0") if text else []):
        if test := _WITH_DF.fullmatch(name):
            if test["predictors"] not in (None, "1"):
                raise SdlineError(f"{name} tests several predictors; a check takes one.", about="f")
            dfs[test["df"]] = "df"
        pairs.append((test["name"] if test else name, value))
    return pairs + [("df", df) for df in dfs]


@lru_cache(maxsize=256)
def name_of(spelling: str) -> str:
    return canonical_name(spelling, NAMES)


def read_givens(pairs: Iterable[tuple[str, Any]]) -> tuple[list[Given], float]:
    """The givens, the more basic first, and the confidence level of any intervals among them."""
    givens: dict[str, Given] = {}
    for given in _each_given(pairs):
        if earlier := givens.get(name := given.name):
            raise SdlineError(
                f"{name} is given twice, as {earlier.text} and "
                f"{'by line' if given.from_line else given.text}. Keep one.",
                about=name,
            )
        givens[name] = given
    level = givens.pop("level").range[0] if "level" in givens else 0.95
    if not givens.keys() - {"ddof"}:
        raise SdlineError("There is nothing to check. Give numbers, such as r=.28 n=50 'p<.05'.")
    return sorted(givens.values(), key=lambda given: _ORDER[given.quantity]), level


def _each_given(pairs: Iterable[tuple[str, Any]]) -> Iterator[Given]:
    lines: list[str] = []
    for spelling, value in pairs:
        name = name_of(spelling)
        if value is not None and name == "line":
            lines += map(str, value if isinstance(value, list | tuple) else [value])
        elif value is not None:
            yield from (_given(*each) for each in _texts(name, value))
    for name, value, allowed in line_ranges(lines) if lines else ():
        yield Given(name, f"{value:g}", allowed, from_line=True)


def _texts(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if name not in INTERVALS:
        yield name, str(value).strip()
        return
    parts = value
    if not isinstance(value, list | tuple):
        parts = re.split(r"[,;]|\bto\b", str(value).strip("[]() "))
    if len(parts) != 2:
        raise SdlineError(f"{name} is {value!r}; give its two ends, as in 0.42,0.64.", about=name)
    yield from zip(ends(name), (str(part).strip() for part in parts), strict=True)


def _given(name: str, text: str) -> Given:
    bare = text.removeprefix(name)  # a cell may hold p<.05 whole
    relation, digits = _BOUND.fullmatch(bare).groups()  # type: ignore[union-attr]
    relation = {"<=": "≤", ">=": "≥", "=": ""}.get(relation, relation)
    if name in ("n", "df", "ddof", "level"):
        return Given(name, text, _exact(name, text))
    digits = digits.rstrip("*∗† ")
    typed = parse_number(name, digits)
    if typed.exact and not SMALLEST <= abs(typed.value) <= LARGEST and name != "p":
        raise SdlineError(
            f"{name} is {text}; a check takes sizes from 1e-50 to 1e50. Change its units.",
            about=name,
        )
    low, high = intervals.of_typed(typed)
    if relation and not (name == "p" and relation in "<≤" and high > 0 == typed.exact):  # p < .000
        low, high = (-INF, typed.value) if relation in "<≤" else (typed.value, INF)
    bounds = QUANTITIES[_STANDS_FOR.get(name, name)].bounds
    if typed.percent and bounds.high != 1:  # a percentile, or a variable measured in percent
        low, high = intervals.mul((low, high), (100.0, 100.0))
    if name == "f" and high >= 0:
        low, high = intervals.sqrt((low, high))
    return Given(name, relation + digits, (low, high))


def _exact(name: str, text: str) -> Interval:
    value = parse_number(name, text).value
    if name == "level":
        value = validation.level(value)
    elif name == "ddof":
        value = float(validation.ddof(int(value) if value.is_integer() else value))
    else:
        lost = 2 if name == "df" else 0
        value = float(validation.count(name, value, 1 if lost else 2) + lost)
    return value, value
