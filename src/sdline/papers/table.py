"""`PaperTable`: a table of means, SDs and correlations, and the regressions that it implies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from sdline.checking import check
from sdline.core import validation
from sdline.core.errors import ContradictionError, SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.core.typed import Typed
from sdline.line.questions import Questions
from sdline.line.summary import Summary
from sdline.papers.matrix import RoundedMatrix
from sdline.papers.multiple import MultipleRegression, regress
from sdline.papers.pair import Pair
from sdline.papers.stars import Stars
from sdline.papers.variables import Variable, frame_columns, place_of
from sdline.relations.conflicts import listed
from sdline.views.document import Document, Heading, Paragraph, Table
from sdline.views.numbers import MINUS
from sdline.views.result import Result

Triangle: TypeAlias = dict[tuple[int, int], Typed]
"""Correlations by the places of their two variables, the smaller first."""

_NO_STARS = Stars({}, "")
_NOT_PEARSON = re.compile(r"(?i)spearman(?!.brown)|kendall|(?:partial|rank(?:.order)?) correlation")
_CONTRADICTIONS = ("impossible", "stars_unearned")


@dataclass(frozen=True, kw_only=True)
class PaperTable(Result):
    """A paper's table of means, SDs and correlations, as read.

    Its frame has a row for each variable. `x` and `y` pick variables by number, by name, or by a
    word of the name. `n` replaces the table's own, and `standardize` answers in z-scores.
    """

    variables: tuple[Variable, ...]
    """Each with its number, name, mean, SD and reliability, as printed."""
    triangles: dict[str, Triangle]
    """One, or "lower" and "upper" while the choice between two that differ is open."""
    n: int | None = None
    """As the table states it."""
    stars: Stars = field(default=_NO_STARS, repr=False)
    """How many each correlation has, with the notes that explain them."""
    sets_of_means: int = 1
    """More than 1 while the choice between several is open."""
    unused: tuple[str, ...] = ()
    """The headings of the columns and rows that were left alone."""
    notes: tuple[Finding, ...] = ()
    """The findings of the reading itself."""
    provenance: Provenance = NO_PROVENANCE

    @property
    def two_triangles(self) -> bool:
        """Whether the choice between two triangles is open."""
        return len(self.triangles) > 1

    @cached_property
    def impossible(self) -> tuple[str, ...]:
        """Variables whose correlations no data could have together, whatever the rounding."""
        if self.two_triangles:
            return ()
        (triangle,) = self.triangles.values()
        places: list[int] = []
        for place in range(len(self.variables)):
            if all((other, place) in triangle for other in places):
                places.append(place)
        return tuple(self.variables[places[at]].name for at in self._matrix(places).culprits())

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        found = [*self.notes, *(Finding("two_groups", str(e)) for e in self._open_choices())]
        if self.impossible:
            found.append(Finding("impossible", _impossible(self.impossible)))
        if not self.two_triangles:
            (triangle,) = self.triangles.values()
            found += self.stars.findings(triangle, [each.name for each in self.variables], self.n)
        return tuple(found)

    @property
    def verdict(self) -> str:
        """Either "contradiction", "no contradiction found" or, for two triangles, "not tested"."""
        if any(finding.kind in _CONTRADICTIONS for finding in self.findings):
            return "contradiction"
        return "not tested" if self.two_triangles else "no contradiction found"

    def quantities(self) -> dict[str, Any]:
        places = range(len(self.variables))
        matrices = {
            f"correlations_{side}" if self.two_triangles else "correlations": [
                [
                    1.0 if a == b else (r := triangle.get((min(a, b), max(a, b)))) and r.value
                    for b in places
                ]
                for a in places
            ]
            for side, triangle in self.triangles.items()
        }
        return {"verdict": self.verdict, "n": self.n, "variables": self.variables, **matrices}

    def describe(self, *, steps: bool = False) -> Document:
        first, second = (variable.number for variable in self.variables[:2])
        example = f"{option('x', first)} {option('y', second)}"
        size = "" if self.n is None else f", with n = {self.n:,}"
        read = f"Read {len(self.variables)} variables{size}."
        return [
            *([Paragraph(read, lead=True)] if self.two_triangles else self._verdict_on(read)),
            *self.contents(),
            Paragraph(f"Pick variables by number or name, as in {example}."),
        ]

    def _verdict_on(self, read: str) -> Document:
        faults = []
        if self.impossible:
            faults.append(f"the correlations among {listed(self.impossible)} are impossible")
        if any(finding.kind == "stars_unearned" for finding in self.findings):
            faults.append("not all its stars are earned")
        verdict = f"The table contradicts itself: {', and '.join(faults)}."
        tested = "Tested: whether any data could have these correlations together"
        if self.stars.counts and (why := self.stars.obstacle(self.n)):
            tested += f". The stars were not tested, since {why}"
        elif self.stars.counts:
            tested += ", and the stars against n and the legend"
        return [
            Paragraph(f"{read} {verdict if faults else 'No contradiction found.'}", lead=True),
            Paragraph(f"{tested}. Means, SDs, reliabilities and any p-values were not tested."),
        ]

    def contents(self) -> Document:
        """The table as it was read."""
        variables = self.variables
        blocks: Document = []
        fields = {"mean": "mean", "sd": "SD", "reliability": "reliability"}
        shown = [name for name in fields if any(getattr(each, name) for each in variables)]
        header = ["", *(fields[name] for name in shown), *(str(v.number) for v in variables[:-1])]
        for side, triangle in self.triangles.items():
            rows = [
                [
                    f"{variable.number}. {variable.name}",
                    *(_printed(getattr(variable, name)) for name in shown),
                    *(
                        _printed(triangle.get((other, place)))
                        for other in range(len(variables) - 1)
                    ),
                ]
                for place, variable in enumerate(variables)
            ]
            if self.two_triangles:
                blocks.append(Heading(f"The {side} triangle"))
            blocks.append(Table(header, rows))
        if self.unused:
            blocks.append(Paragraph(f"Not used: {', '.join(self.unused)}."))
        return blocks

    def _frame(self) -> tuple[dict[str, list[Any]], None]:
        return frame_columns(self.to_dict()), None

    def with_n(self, n: int | None) -> "PaperTable":
        """With this sample size, if one is given, in place of the table's own."""
        return self if n is None else replace(self, n=validation.count("n", n, 2))

    def answer(
        self,
        x: Sequence[str | int] = (),
        y: str | int | None = None,
        n: int | None = None,
        *,
        standardize: bool = False,
        level: float | str = 0.95,
        population_sd_x: float | str | None = None,
        disattenuate: bool = False,
        reliability_x: float | str | None = None,
        reliability_y: float | str | None = None,
        error_ratio: float | str | None = None,
        test_slope: float | str | None = None,
        tail: str | None = None,
        calibrate: Any = None,
        **labels: str,
    ) -> "PaperTable | Pair | MultipleRegression":
        """As the command and the page ask: the table itself, one `pair`, or `regress` on several.

        The corrections, the questions of `Summary.asking` and the `labels` apply to a pair.
        """
        xs, one_x, one_y = [x] if isinstance(x, str | int) else x, option("x"), option("y")
        disattenuate = disattenuate or (reliability_x, reliability_y) != (None, None)
        asked = Questions(
            error_ratio=error_ratio, test_slope=test_slope, tail=tail, calibrate=calibrate
        )
        for_a_pair = (population_sd_x, *asked.values())
        if len(xs) != 1 and (labels or disattenuate or any(v is not None for v in for_a_pair)):
            raise SdlineError(
                "Corrections, further questions, names and units apply to one pair. Give one "
                f"{one_x} and {one_y}."
            )
        if bool(xs) != (y is not None):
            raise SdlineError(f"Give both {one_x} and {one_y}, or neither to list the variables.")
        if y is None:
            return self.with_n(n)
        if len(xs) > 1:
            return self.regress(xs, y, n, standardize=standardize, level=level)
        pair = self.pair(xs[0], y, n, standardize=standardize, level=level).named(**labels)
        pair = pair.asking(**asked)
        if population_sd_x is not None:
            pair = pair.unrestricted(population_sd_x)
        return pair.disattenuated(reliability_x, reliability_y) if disattenuate else pair

    def pair(
        self,
        x: str | int,
        y: str | int,
        n: int | None = None,
        *,
        standardize: bool = False,
        level: float | str = 0.95,
    ) -> Pair:
        """Both lines and the SD line for two variables, with the ranges that rounding allows."""
        first, second = self._places([x, y], standardize)
        across, up = self.variables[first], self.variables[second]
        printed = {"r": self._r(first, second)}
        printed["mean_x"], printed["sd_x"] = across.scale(standardize=standardize)
        printed["mean_y"], printed["sd_y"] = up.scale(standardize=standardize)
        values: dict[str, Any] = {name: typed.value for name, typed in printed.items()}
        unit = "SD" if standardize else ""
        summary = Summary(**values, n=self.n if n is None else n, level=validation.level(level))
        summary = summary.named(across.name, up.name, unit_x=unit, unit_y=unit)
        texts = {name: typed.text for name, typed in printed.items()}
        return Pair(
            x=across,
            y=up,
            summary=summary.noting(*self._notes_for(n, standardize)),
            rounding=check(texts, n=summary.n, level=summary.level),
            provenance=self.provenance,
        )

    def regress(
        self,
        xs: Sequence[str | int],
        y: str | int,
        n: int | None = None,
        *,
        standardize: bool = False,
        level: float | str = 0.95,
    ) -> MultipleRegression:
        """The multiple regression of `y` on all of `xs` at once."""
        if not xs:
            raise SdlineError("No predictor is named. Give at least one x.", about="x")
        places = self._places([*([xs] if isinstance(xs, str) else xs), y], standardize)
        chosen = [self.variables[place] for place in places]
        matrix = self._matrix(places)
        if culprits := matrix.culprits():
            raise ContradictionError(_impossible([chosen[at].name for at in culprits]))
        size = self.n if n is None else n
        return regress(
            chosen,
            matrix,
            None if size is None else validation.count("n", size, len(places) + 1),
            standardize=standardize,
            level=validation.level(level),
            notes=self._notes_for(n, standardize),
            provenance=self.provenance,
        )

    def _open_choices(self, *, standardize: bool = False) -> list[SdlineError]:
        choices = []
        if self.two_triangles:
            message = (
                "The triangles above and below the diagonal differ, as when they hold two groups. "
                f"Choose with {option('triangle', 'lower')} or {option('triangle', 'upper')}."
            )
            choices.append(SdlineError(message, about="triangle"))
        if self.sets_of_means > 1 and not standardize:
            message = (
                f"The table has {self.sets_of_means} sets of means and SDs. Choose with "
                f"{option('means', 1)} or {option('means', 2)}, counting columns from the left and "
                "then rows from the top."
            )
            choices.append(SdlineError(message, about="means"))
        return choices

    def _places(self, choices: list[str | int], standardize: bool) -> list[int]:
        for choice in self._open_choices(standardize=standardize):
            raise choice
        other = _NOT_PEARSON.search(self.stars.prose)
        if other and "pearson" not in self.stars.prose.lower():
            raise SdlineError(
                f"The table says {other[0]!r}, but a regression needs Pearson's correlations. If "
                "these are Pearson's, say so in its title."
            )
        places = [place_of(choice, self.variables) for choice in choices]
        for place in places:
            if places.count(place) > 1:
                name = self.variables[place].name
                raise SdlineError(f"{name!r} is chosen twice. Choose different variables.")
        return places

    def _r(self, first: int, second: int) -> Typed:
        (triangle,) = self.triangles.values()
        if (r := triangle.get((min(first, second), max(first, second)))) is None:
            names = self.variables[first].name, self.variables[second].name
            raise SdlineError(
                f"The table has no readable correlation of {names[0]!r} with {names[1]!r}."
            )
        return r

    def _matrix(self, places: list[int]) -> RoundedMatrix:
        printed, slack = np.eye(len(places)), np.zeros((len(places), len(places)))
        for a, b in combinations(range(len(places)), 2):
            r = self._r(places[a], places[b])
            printed[a, b] = printed[b, a] = r.value
            slack[a, b] = slack[b, a] = float(r.half_unit)
        return RoundedMatrix(printed, slack)

    def _notes_for(self, n: int | None, standardize: bool) -> tuple[Finding, ...]:
        notes = [found for found in self.with_n(n).findings if found.kind in _CONTRADICTIONS]
        if self.n is not None and n is None:
            notes.append(Finding("n_from_table", f"n = {self.n:,} is taken from the table."))
        elif self.n not in (None, n):
            notes.append(Finding("n_from_table", f"n = {n} is used; the table says {self.n:,}."))
        return (*(f for f in self.notes if not standardize or f.kind != "two_groups"), *notes)


def _impossible(names: Sequence[str]) -> str:
    return (
        f"No data could produce the correlations among {listed(names)}, "
        "even allowing for rounding. Look for a misprint or a lost minus sign, or for "
        "correlations that come from different cases."
    )


def _printed(typed: Typed | None) -> str:
    return typed.text.replace("-", MINUS) if typed else ""
