"""The summaries that the questions take: as objects, or as typed NAME=VALUE pairs."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

from sdline.core import formulas, validation
from sdline.core.errors import ContradictionError, SdlineError
from sdline.core.options import advice, option
from sdline.core.percentages import value_of
from sdline.core.typed import parse_givens
from sdline.line.summary import Summary
from sdline.relations.calculation import q
from sdline.relations.expressions import OPERATORS, isolate
from sdline.sources.files.options import ReadOptions

Givens: TypeAlias = Mapping[str, str | float] | Iterable[tuple[str, str]]
"""Summaries by name, as on the command line: {"mean_x": 60, "sd_x": "15", "r": ".6"}."""
Share: TypeAlias = float | str
"""Such as 0.1, or "10%"."""

SUMMARIES = ("mean_x", "sd_x", "mean_y", "sd_y", "r", "n", "sd_change", "paired_t")
SAMPLE = (*SUMMARIES, "ddof")
SMALLEST, LARGEST = 1e-60, 1e60
"""Sizes whose fourth powers, which degrees of freedom need, still fit in a float."""

_SOURCES_OF_R = ("r", "sd_change", "paired_t")
_SPELLINGS = {
    "mean": "mean_x",
    "sd": "sd_x",
    "before": "x",
    "after": "y",
    "score": "x",
    **{f"{name}_{when}": f"{name}_x" for name in ("mean", "sd") for when in ("before", "pre")},
    **{f"{name}_{when}": f"{name}_y" for name in ("mean", "sd") for when in ("after", "post")},
}
_R_FROM_SD_CHANGE = isolate("r", formulas.sd_change(q.sd_x, q.sd_y, q.r), q.sd_change, signed=False)


@dataclass(frozen=True, kw_only=True, init=False)
class Population:
    """Everyone who was measured, before any selection and with no treatment.

    >>> Population(mean_x=60, sd_x=15, r=0.6).sd_y
    15.0
    """

    mean_x: float
    """The first mean."""
    sd_x: float
    """The first SD."""
    r: float
    """The correlation of two untreated measurements, as far apart in time as before and after."""
    mean_y: float
    """The second mean; by default the first."""
    sd_y: float
    """The second SD; by default the first."""
    n: int | None
    """The number of unselected pairs behind the summaries, which gives an answer its interval."""

    def __init__(
        self,
        *,
        mean_x: float,
        sd_x: float,
        r: float,
        mean_y: float | None = None,
        sd_y: float | None = None,
        n: int | None = None,
    ) -> None:
        vars(self).update(
            mean_x=location("mean_x", mean_x),
            sd_x=spread("sd_x", sd_x),
            r=validation.between("r", r, -1, 1),
            mean_y=location("mean_y", mean_x if mean_y is None else mean_y),
            sd_y=spread("sd_y", sd_x if sd_y is None else sd_y),
            n=None if n is None else validation.count("n", n, 4),
        )

    @classmethod
    def from_unselected(cls, summary: Summary) -> Self:
        """Vouch that `summary` describes everyone, not a group picked for its first values."""
        names = ("mean_x", "sd_x", "r", "mean_y", "sd_y", "n")
        return cls(**{name: getattr(summary, name) for name in names})


def location(name: str, value: Any) -> float:
    return validation.between(name, value, -LARGEST, LARGEST)


def spread(name: str, value: Any) -> float:
    number = validation.positive(name, value)
    return validation.between(name, number, SMALLEST, LARGEST)


def sample(value: Any, whose: str, least: int = 3) -> Summary:
    """A `Summary` with an n, as every test needs."""
    if not isinstance(value, Summary):
        raise SdlineError(
            f"The summaries of {whose} are of type {type(value).__name__}. Give an sdline.Summary."
        )
    if value.n is None:
        raise SdlineError(f"n is missing for {whose}. Give it: no n is assumed.", about="n")
    validation.count("n", value.n, least)
    location("mean_x", value.mean_x)
    location("mean_y", value.mean_y)
    spread("sd_x", value.sd_x)
    spread("sd_y", value.sd_y)
    return value


def pairs_of(givens: Givens) -> list[tuple[str, str]]:
    pairs = givens.items() if isinstance(givens, Mapping) else givens
    return [(name, str(value)) for name, value in pairs]


def read_givens(givens: Givens, known: Collection[str]) -> dict[str, float]:
    """
    >>> read_givens({"mean_before": "60%", "rho": "60%"}, SUMMARIES)
    {'mean_x': 60.0, 'r': 0.6}
    """
    respelled = ((_SPELLINGS.get(name.lower(), name), text) for name, text in pairs_of(givens))
    return {name: value_of(name, typed) for name, typed in parse_givens(respelled, known).items()}


def either(name: str, value: Any, typed: Mapping[str, Any], *spellings: str) -> Any:
    """The `value` of a parameter that may also be typed among the givens."""
    found = {each: typed[each] for each in spellings or [name] if each in typed}
    found |= {} if value is None else {option(name): value}
    if len(found) > 1:
        raise SdlineError(f"{' and '.join(found)} say the same thing here. Keep one.", about=name)
    return next(iter(found.values()), None)


def both_sources(data: Any) -> SdlineError:
    named = f"{data[0]!r} is not NAME=VALUE. " if isinstance(data, list) and data else ""
    return SdlineError(f"{named}Give a file or summaries, but not both.")


def require_one_source(before: Any, data: Any, givens: Givens | None) -> None:
    is_named = givens is not None and isinstance(before, str)
    has_rows = data is not None or not (before is None or is_named)
    if has_rows and givens:
        raise both_sources(data)
    if not (has_rows or givens):
        raise SdlineError(
            f"Give a file or summaries: the columns {option('before')} and {option('after')}, or "
            "n, mean_x, sd_x, mean_y, sd_y and r."
        )


def refuse_file_options(reading: ReadOptions, **columns: Any) -> None:
    """Where typed summaries stand in place of a file."""
    changed = (f.name for f in fields(reading) if getattr(reading, f.name) != f.default)
    for name in (*(name for name, column in columns.items() if column is not None), *changed):
        raise SdlineError(f"{option(name)} is about a file, but none is named.", about=name)


def population_of(givens: Mapping[str, float]) -> Population:
    require(givens, ("mean_x", "sd_x"), "the whole population")
    known = {"mean_y": givens["mean_x"], "sd_y": givens["sd_x"], **givens}
    values: dict[str, Any] = {name: known.get(name) for name in SUMMARIES[:6]}
    values["r"] = _correlation(known, "the whole population")
    return Population(**values)


def summary_of(givens: Mapping[str, float], whose: str) -> Summary:
    require(givens, ("mean_x", "sd_x", "mean_y", "sd_y", "n"), whose)
    values: dict[str, Any] = {name: givens.get(name) for name in SUMMARIES[:6]}
    values |= {"r": _correlation(givens, whose), "ddof": givens.get("ddof", 1)}
    return Summary(**values, name_x="before", name_y="after")


def require(givens: Mapping[str, float], names: Iterable[str], whose: str) -> None:
    if absent := [name for name in names if name not in givens]:
        typed = f"{', '.join(absent)}. Give each as NAME=VALUE; x is before and y is after"
        missing = advice(typed, page=", ".join(map(option, absent)))
        raise SdlineError(f"Missing for {whose}: {missing}.", about=absent[0])


def _correlation(givens: Mapping[str, float], whose: str) -> float:
    """r, or what papers print in its place."""
    given = [name for name in _SOURCES_OF_R if name in givens]
    if not given:
        raise SdlineError(
            f"Missing for {whose}: r, the correlation of before with after. Give it, or else "
            "sd_change or paired_t.",
            about="r",
        )
    if len(given) > 1:
        raise SdlineError(f"{' and '.join(given)} each fix r. Keep one.", about=given[-1])
    (source,) = given
    if source == "r":
        return givens["r"]
    sd_x, sd_y = spread("sd_x", givens["sd_x"]), spread("sd_y", givens["sd_y"])
    if source == "sd_change":
        sd_change = validation.between(source, givens[source], 0, math.inf)
    else:
        require(givens, ("n",), whose)
        change = givens["mean_y"] - givens["mean_x"]
        if change == 0 or givens[source] == 0:
            raise SdlineError(
                "paired_t cannot give r when it or the mean change is 0. Give r or sd_change.",
                about=source,
            )
        divisor = validation.count("n", givens["n"], 2) - 1 + givens.get("ddof", 1)
        sd_change = math.sqrt(divisor) * abs(change / givens[source])
    known = {"sd_x": sd_x, "sd_y": sd_y, "sd_change": min(sd_change, LARGEST**2)}
    r: float = _R_FROM_SD_CHANGE.evaluate(known, OPERATORS)
    if abs(r) > 1 + 1e-12:
        raise ContradictionError(
            f"{source} = {givens[source]:g} with SDs of {sd_x:g} and {sd_y:g} implies r = {r:.4g}, "
            "which no data can have. Check that all describe the same people.",
            about=source,
        )
    return max(-1.0, min(1.0, r))
