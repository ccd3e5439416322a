"""Lists among the givens: the data, or several values at which to predict."""

import re
from collections.abc import Iterable, Sequence, Sized
from dataclasses import replace
from fractions import Fraction
from typing import Any

from sdline.core.errors import SdlineError
from sdline.core.typed import PLAIN_SIGNS
from sdline.relations.parsing import typed_with_unit
from sdline.relations.quantities import INTERVALS
from sdline.relations.sentences import is_equation
from sdline.relations.spellings import known_name
from sdline.solver.sample import MOST_PAIRS, Sample
from sdline.solver.tables import (
    GAP,
    NUMBER,
    THOUSANDS,
    UNKNOWN,
    Column,
    Data,
    exact,
    values_in,
    without_thousands_commas,
)

_BREAK = "\0"  # between two arguments
_CELL = rf"(?:[\d.]+-[\d.]+|{NUMBER}|\?|{GAP.pattern})"
_VALUE = rf"{_CELL}(?![\w(/=%]|\.\d|[ \0]?(?:[=*]|CI\b)|[ \0][-+][ \0])"
_RUN = rf"[\[({{]? ?{_VALUE}(?:(?:[ ]?[,;][ \0]?|[ \0]){_VALUE})+ ?[\])}}]?"
_LIST = re.compile(
    rf"(?:(?<=\0)((?:[^\W\d]\w*,? ){{1,3}}(?:[^\W\d]\w*|\([^()\0]+\)|\d))"
    r"|(?<![^ \0,;])([^\W\d][\w.]*))"
    rf"(?:[ \0]?([=:])[ \0]?|[ \0])({_RUN})[,;]?"
)
CASES = ("x", "y", "percentile_x", "percentile_y", "z_x", "z_y")
"""What may be given at several values."""
_GROUPED = re.compile(
    rf"(?<![^ ,;])([^\s=,;]+)( ?= ?[-−]?)([$£€₹])?"
    rf"({THOUSANDS})(?![,;]? ?[$£€₹]?\d)"
)
_OF_RESIDUALS = {
    **dict.fromkeys(("residuals", "errors"), "residual"),
    **dict.fromkeys(("actual", "observed", "y", "ys"), "actual"),
    **dict.fromkeys(("predicted", "predicted_y", "fitted", "yhat", "ŷ"), "predicted"),
}
_FREQUENCIES = ("f", "fs", "freq", "counts")


def lists_in(texts: Sequence[str]) -> tuple[list[Column], list[str]]:
    """Each named run of numbers, which may span arguments, and the texts without them.

    >>> lists_in(["xs=2", "4", "5", "x=8"])
    ([Column(label='xs', values=['2', '4', '5'])], ['x=8'])
    """
    lists: list[Column] = []

    def taken(match: re.Match[str]) -> str:
        label, before = match[1] or match[2], ""
        if match[1] and not match[3]:
            before, _, label = label.rpartition(" ")
        is_interval = re.search(r"(?i)(?:\b|_)(?:ci|interval)$", label)
        if is_interval or known_name(label) in (*INTERVALS, "df", "line"):
            return match[0]
        if known_name(label) == "n" and re.fullmatch(THOUSANDS, match[4].strip()):
            return match[0]
        is_short = len(re.findall(NUMBER, match[4])) < 3
        if not match[3] and (is_short or len(_LIST.findall(joined)) < 2):
            return match[0]  # numbers that a sentence mentions
        if is_short and known_name(label) not in (None, *CASES):  # a decimal comma, perhaps
            return match[0]
        lists.append(Column(label, values_in(match[4].replace(_BREAK, " "))))
        return before + _BREAK

    lines = (" ".join(line.split()) for text in texts for line in text.splitlines())
    joined = _BREAK + _BREAK.join(filter(None, lines)).translate(PLAIN_SIGNS)
    joined = re.sub(r"(?<=[\d,]),(?= ?,)", ",NA", joined)
    rest = _LIST.sub(taken, joined)
    return lists, [text for text in rest.split(_BREAK) if text.strip()] if lists else list(texts)


def without_separators(texts: Sequence[str]) -> list[str]:
    """Single numbers less commas that can only mark thousands.

    A comma is no decimal comma beside a currency sign or a decimal point, or before 000.

    >>> without_separators(["mean_y=$32,500", "x=250,500", "y = 1,200 + 3.5x", "y=8,000"])
    ['mean_y=$32500', 'x=250,500', 'y = 1200 + 3.5x', 'y=8000']
    """
    has_points = any(re.search(r"\.\d|[$£€₹]|,000", text) for text in texts)

    sizes = [len(re.findall(NUMBER, each[4])) for each in _LIST.finditer(_BREAK.join(texts))]

    def plain(given: re.Match[str]) -> str:
        size = given[4].count(",") + 1
        is_list = len(given[1]) == 1 and size > 2 and sizes.count(size) > 1  # as p=410,372,365
        is_single = known_name(given[1]) not in (None, *CASES, *INTERVALS)
        is_sure = given[3] or ",0" in given[4] or (is_single and has_points and not is_list)
        return given[0].replace(",", "") if is_sure else given[0]

    def one(text: str) -> str:
        bare = without_thousands_commas(text)
        if bare != text and has_points and is_equation(bare):
            return bare
        return _GROUPED.sub(plain, text)

    return [one(text) for text in texts]


def as_list(name: str, value: Any) -> Column | None:
    """A given that is a sequence of numbers, or the text of one."""
    if value is None or known_name(name) in (*INTERVALS, "line"):
        return None
    if isinstance(value, str):
        lists, rest = lists_in([f"{name}={value}"])
        return replace(lists[0], label=name) if lists and not rest else None
    if not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        return None
    if isinstance(value, Sized) and len(value) > MOST_PAIRS:
        raise SdlineError(f"{name} has over {MOST_PAIRS:,} values. For more, use fit.", about=name)
    return Column(name, [str(each) for each in value])


def residuals_in(lists: Sequence[Column]) -> list[Fraction]:
    """Where the only lists are of residuals, or of actual and predicted values."""
    kinds = {_OF_RESIDUALS.get(column.label.lower()): column for column in lists}
    if len(kinds) != len(lists) or {*kinds} not in ({"residual"}, {"actual", "predicted"}):
        return []
    values = {kind: [exact(c.label, each) for each in c.values] for kind, c in kinds.items()}
    if "residual" in values:
        return values["residual"]
    if len(values["actual"]) != len(values["predicted"]):
        raise SdlineError("Give one predicted value for each actual one.", about="predicted_y")
    return [a - p for a, p in zip(values["actual"], values["predicted"], strict=True)]


def data_among(lists: Sequence[Column], *, alone: bool) -> tuple[Data | None, list[Column]]:
    """The two lists that are the data, and the others. `alone` says that nothing else is given."""
    labels = [column.label.lower() for column in lists]
    counts = next((c for c in lists if c.label.lower() in _FREQUENCIES and len(lists) > 2), None)
    others = [column for column in lists if column is not counts]
    if "xs" in labels or "ys" in labels:
        for label in ("xs", "ys"):
            if labels.count(label) != 1:
                message = f"Give {label} once, as numbers alone, like {label}=2,4,5."
                raise SdlineError(message, about=label)
        pair = [lists[labels.index("xs")], lists[labels.index("ys")]]
    else:
        pair = others[:2]
        are_cases = {column.label.lower() for column in pair} <= {"x", "y"} and not alone
        sizes = {len(column.values) for column in pair}
        if len(pair) < 2 or labels[0] == labels[1] or (are_cases and min(sizes) < 3):
            return None, list(lists)
    return Data(pair[0], pair[1], counts), [c for c in others if not any(c is p for p in pair)]


def sample_of(
    x: Column, y: Column, counts: Column | None, means: dict[str, Any]
) -> tuple[Sample, list[str]]:
    """With a note on each way in which the values were read. `means` can fill in a missing one."""
    frequencies = None
    if counts is not None:
        if not all(value.isdigit() for value in counts.values):
            raise SdlineError("A frequency must be a whole number, 0 or more.", about=counts.label)
        frequencies = tuple(map(int, counts.values))
    notes, both = [], []
    for v, column in (("x", x), ("y", y)):
        name = column.label or f"{v}s"
        known = [exact(name, value) for value in column.values if value != UNKNOWN]
        if missing := len(column.values) - len(known):
            if missing > 1 or frequencies or f"mean_{v}" not in means:
                raise SdlineError(
                    f"{name} has a value missing. One can be found from mean_{v}, if it is given.",
                    about=name,
                )
            mean = typed_with_unit(f"mean_{v}", means[f"mean_{v}"])[0].exact
            found = mean * len(column.values) - sum(known, Fraction(0))
            known.insert(column.values.index(UNKNOWN), found)
            notes.append(f"The missing {v} is {float(found):.10g}, which gives the stated mean.")
        both.append(tuple(known))
    if any(re.search(r"[\d.]-", value) for value in (*x.values, *y.values)):
        notes.append("Each class is taken at its midpoint.")
    return Sample(both[0], both[1], frequencies), notes
