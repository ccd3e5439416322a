"""A small sample that was typed out: its exact sums, their table, and its residuals."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import TYPE_CHECKING, TypeAlias

from sdline.core.errors import SdlineError
from sdline.relations.arithmetic import decimal, quoted
from sdline.relations.derivation import Premise, Source
from sdline.views.document import Table
from sdline.views.numbers import number

if TYPE_CHECKING:
    from sdline.core.points import Points

_Columns: TypeAlias = Mapping[str, Sequence[Fraction | int]]

MOST_PAIRS = 2000
_SOURCE = Source("xs", "")
_ALL_DIGITS = 12


@dataclass(frozen=True)
class Sample:
    xs: tuple[Fraction, ...]
    ys: tuple[Fraction, ...]
    counts: tuple[int, ...] | None = None
    """How often each pair occurs, where they come from a table of frequencies."""

    def __post_init__(self) -> None:
        sizes = [len(self.xs), len(self.ys), *([len(self.counts)] if self.counts else [])]
        if len(set(sizes)) > 1:
            raise SdlineError(
                f"The lists have {' and '.join(map(str, sizes))} values. Give one y for each x.",
                about="ys",
            )
        if len(self.xs) > MOST_PAIRS:
            raise SdlineError(
                f"{len(self.xs):,} pairs are given; the limit is {MOST_PAIRS:,}. Use fit.",
                about="xs",
            )
        if self.n < 2:
            raise SdlineError("A line needs two pairs or more.", about="xs")
        if len({x for x, count in zip(self.xs, self.weights, strict=True) if count}) == 1:
            raise SdlineError(
                f"x is always {quoted(decimal(self.xs[0]))}, so there is no line. Use an x that "
                "varies.",
                about="xs",
            )

    @property
    def weights(self) -> Sequence[int]:
        return self.counts or (1,) * len(self.xs)

    @property
    def n(self) -> int:
        return sum(self.weights)

    def total(self, values: Iterable[Fraction]) -> Fraction:
        return sum(map(mul, values, self.counts) if self.counts else values, Fraction(0))

    @cached_property
    def _columns(self) -> dict[str, Sequence[Fraction]]:
        xs, ys = self.xs, self.ys
        products = {"xx": (xs, xs), "yy": (ys, ys), "xy": (xs, ys)}
        return {"x": xs, "y": ys} | {name: [*map(mul, *both)] for name, both in products.items()}

    def premises(self) -> list[Premise]:
        """n and the five totals, which no other given may overrule."""
        sums = {f"sum_{name}": self.total(column) for name, column in self._columns.items()}
        return [
            Premise(name, decimal(value), sources=(_SOURCE,), firm=True)
            for name, value in {"n": Fraction(self.n), **sums}.items()
        ]

    def table_of_sums(self) -> Table:
        columns = {
            name.replace("xx", "x²").replace("yy", "y²"): column
            for name, column in self._columns.items()
        }
        if self.counts is None:
            return _totalled({}, columns)
        weighted = {f"f·{name}": [*map(mul, self.counts, col)] for name, col in columns.items()}
        return _totalled({"x": self.xs, "y": self.ys}, {"f": self.counts, **weighted})

    def table_of_z_scores(self, values: Mapping[str, float]) -> Table:
        """`values` holds the means and the SDs."""
        zx, zy = (
            [
                (each - Fraction(values[f"mean_{v}"])) / Fraction(values[f"sd_{v}"])
                for each in column
            ]
            for v, column in (("x", self.xs), ("y", self.ys))
        )
        return self.table({"zx": zx, "zy": zy}, "zx × zy", map(mul, zx, zy), times=" × ")

    def errors(self, slope: Fraction, intercept: Fraction) -> list[Fraction]:
        return [y - intercept - slope * x for x, y in zip(self.xs, self.ys, strict=True)]

    @cached_property
    def residuals(self) -> list[Fraction]:
        """About the line of y on x, exactly."""
        return self.errors(*self._line())

    def _line(self) -> tuple[Fraction, Fraction]:
        x, y, xx, _, xy = map(self.total, self._columns.values())
        slope = (self.n * xy - x * y) / (self.n * xx - x * x)
        return slope, (y - slope * x) / self.n

    def lines_if_rounded(self) -> Iterator[tuple[float, float]]:
        """The slope and the intercept, with the values rounded to 2 and to 3 places."""
        for places in (2, 3):
            xs, ys = (tuple(round(v, places) for v in column) for column in (self.xs, self.ys))
            if len({*xs}) == len({*self.xs}):
                slope, intercept = replace(self, xs=xs, ys=ys)._line()
                yield float(slope), float(intercept)

    def table_of_errors(self, errors: Sequence[Fraction], word: str) -> Table:
        """Each point's miss by a line, and the sum of their squares."""
        heights = [y - error for y, error in zip(self.ys, errors, strict=True)]
        columns = {"predicted": heights, word: errors}
        return self.table(columns, f"{word}²", map(mul, errors, errors))

    def table(
        self, columns: _Columns, heading: str, terms: Iterable[Fraction], times: str = "·"
    ) -> Table:
        """The points and further columns, and last the terms that are added up."""
        points: _Columns = {"x": self.xs, "y": self.ys}
        if not self.counts:
            return _totalled({**points, **columns}, {heading: [*terms]})
        weighted = {f"f{times}{heading}": [*map(mul, terms, self.counts)]}
        return _totalled({**points, "f": self.counts, **columns}, weighted)

    def points(self, limit: int | None = None) -> "Points":
        import numpy as np

        from sdline.core.points import Points

        x, y = (np.array(column, dtype=float) for column in (self.xs, self.ys))
        weights = None if self.counts is None else np.array(self.counts, dtype=float)
        return Points(x=x, y=y, weights=weights, rows=np.arange(len(x)), sampled=False)


def _totalled(plain: _Columns, summed: _Columns) -> Table:
    """Columns, with a last row for the totals of those that are `summed`."""
    columns = [[*_cells(column), ""] for column in plain.values()]
    columns += [_cells([*column, sum(column)]) for column in summed.values()]
    labels = [""] * (len(columns[0]) - 1) + ["total"]
    return Table(("", *plain, *summed), list(zip(labels, *columns, strict=True)))


def _cells(column: Sequence[Fraction | int]) -> list[str]:
    """Typed values and their products are shown whole. Those that run on are rounded."""
    floats = [float(decimal(value)) for value in column]  # a square may be too large for a float
    if all(10**_ALL_DIGITS % value.denominator == 0 for value in column):
        return [number(value, 15) for value in floats]
    return [number(value, whole=False) for value in floats]
