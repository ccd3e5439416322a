"""What the before-and-after answers share: their members, their rounding and their phrases."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

from numpy.typing import NDArray

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.moments import Interval
from sdline.core.options import in_python, option
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.relations.calculation import Calculation
from sdline.views import numbers
from sdline.views.document import Document, Working
from sdline.views.figures.figure import Figure
from sdline.views.numbers import number
from sdline.views.result import Result

T = TypeVar("T")

_FIXED_PLACES = range(9)


class Part(Generic[T]):
    """An attribute that lies at a dotted `path` within the answer; None if any of the path is.

    A method at the end of the path, such as an estimate's `interval`, is given the answer's level.
    """

    def __init__(self, path: str) -> None:
        self.path = path.split(".")

    def __get__(self, answer: "Answer | None", owner: type) -> T:
        if answer is None:
            return cast(T, self)
        found: Any = answer
        for name in self.path:
            found = None if found is None else getattr(found, name)
        return cast(T, found(answer.level) if callable(found) else found)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Answer(Result):
    """A subclass names the attributes that are its keys, and captions each kind of its figures."""

    _KEYS: ClassVar[str]
    _CAPTIONS: ClassVar[Mapping[str, str]]

    level: float
    """The confidence level of the intervals."""
    calculation: Calculation = field(compare=False)
    """The formulas that gave the numbers, which the working prints."""
    provenance: Provenance = field(default=NO_PROVENANCE, compare=False)
    """Where the rows came from."""
    findings: tuple[Finding, ...] = ()
    """Notes on the data and on the assumptions."""

    def quantities(self) -> dict[str, Any]:
        """The values behind `to_dict()`, each of which is an attribute too."""
        return {name: getattr(self, name) for name in self._KEYS.split()}

    def __repr__(self) -> str:
        values = (f"{name}={getattr(self, name)!r}" for name in self._KEYS.split())
        return f"{type(self).__name__}({', '.join(values)})"

    @property
    def report_title(self) -> str:
        return "Regression to the mean"

    def describe(self, *, steps: bool = False) -> Document:
        return [*self._words(), self._working()] if steps else self._words()

    def figure(self, *others: Result, **options: Any) -> Figure:
        kind = options.pop("kind", None) or self.gallery()[0]
        if kind not in self._CAPTIONS:
            raise SdlineError.unknown("figure", kind, self._CAPTIONS)
        return self._draw(kind, self._CAPTIONS[kind], **options)

    def gallery(self) -> list[str]:
        return list(self._CAPTIONS)

    def _words(self) -> Document:
        raise NotImplementedError

    def _working(self) -> Working:
        return self.calculation.working()

    def _draw(self, kind: str, caption: str) -> Figure:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PerUnit(Answer):
    """An answer with a row for each person or unit."""

    ids: tuple[str, ...]
    """What each is called: its label, or else its pandas index or its row."""
    dropped: int
    """The number of rows left out."""

    if TYPE_CHECKING:

        @property
        def columns(self) -> Mapping[str, NDArray[Any]]:
            """The values for each, in the order of the input's complete rows."""

    @property
    def n(self) -> int:
        """The number of complete rows."""
        return len(self.ids)

    def _frame(self) -> tuple[Mapping[str, Any], Any]:
        return {"id": self.ids, **self.columns}, self.provenance.index

    def _records(self) -> list[dict[str, Any]]:
        rows = zip(self.ids, *(values.tolist() for values in self.columns.values()), strict=True)
        return [dict(zip(("id", *self.columns), row, strict=True)) for row in rows]

    def _where_the_rest_are(self) -> str:
        output = option("output")
        return "to_frame() holds all." if in_python() else f"{output.capitalize()} saves all."


@dataclass(frozen=True, slots=True)
class Scale:
    """Rounds alike all the amounts in one answer, so that they can be added by eye."""

    size: float
    """An amount that must show three digits."""
    unit: str = ""

    @property
    def is_money(self) -> bool:
        return bool(self.unit) and unicodedata.category(self.unit[-1]) == "Sc"

    def bare(self, value: float) -> str:
        """With no unit after it.

        >>> Scale(500, "kg").bare(-4973.2), Scale(500, "$").bare(-4973.2)
        ('−4973', '−$4,973')
        """
        places = max(2 - numbers.exponent(self.size), 0)
        if places in _FIXED_PLACES and abs(value) < 1e15:
            return self._priced(numbers.fixed(value, places))
        return self._priced(numbers.beside(value, self.size))

    def _priced(self, text: str) -> str:
        if not self.is_money:
            return text
        return re.sub(
            r"\d[\d,]*", lambda m: f"{self.unit}{int(m[0].replace(',', '')):,}", text, count=1
        )

    def amount(self, value: float) -> str:
        return numbers.with_unit(self.bare(value), "" if self.is_money else self.unit)

    def signed(self, value: float) -> str:
        text = self.bare(value)
        return "+" * (value > 0 and text != self.bare(0)) + text

    def interval(self, ends: Interval) -> str:
        """An end is never rounded to 0, since its side of 0 is the verdict."""
        return " to ".join(
            "+" * (end > 0) + self._priced(number(end, 1, whole=False))
            if end and self.bare(end) == self.bare(0)
            else self.signed(end)
            for end in ends
        )


def interval_name(level: float) -> str:
    return f"{numbers.percent(level, 6)} interval"


def zone_phrase(zone: Interval, size: float) -> str:
    """
    >>> zone_phrase((-math.inf, 40), 15), zone_phrase((95, 105), 8)
    ('40 or below', '95 to 105')
    """
    low, high = (numbers.beside(end, size) if math.isfinite(end) else None for end in zone)
    if low and high:
        return f"{low} to {high}"
    return f"{low} or above" if low else f"{high} or below" if high else "anything"
