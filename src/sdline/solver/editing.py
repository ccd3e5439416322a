"""The operations that were asked for, read as typed and applied in a fixed order."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from sdline.core.errors import SdlineError
from sdline.line.summary import Summary
from sdline.relations.arithmetic import decimal, quoted
from sdline.relations.derivation import Derivation, Premise, Source
from sdline.relations.equations import read_rescaling
from sdline.relations.parsing import Pairs, typed_number
from sdline.relations.quantities import FIVE
from sdline.solver import changes

if TYPE_CHECKING:
    from sdline.solver.sample import Sample

Point: TypeAlias = str | Sequence[Any]
"""(3, 4), or "3,4"."""
_Exact: TypeAlias = tuple[Decimal, Decimal]
Operation: TypeAlias = Callable[..., dict[str, Premise]]

_MOST_CHANGES = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    """What `solve` does to the sample before solving, in the order of these fields.

    >>> from sdline import solve
    >>> solve(n=3, mean_x=2, mean_y=5, changes=Changes(add_point=[(6, 9)])).mean_x
    3.0
    """

    correct_point: Sequence[str | tuple[Point, Point]] = ()
    """Points to put right, each as (wrong, right) or as "3,40:3,4"."""
    remove_point: Sequence[Point] = ()
    """Points to take out, each as (3, 4) or as "3,4"."""
    add_point: Sequence[Point] = ()
    """Points to put in."""
    pool: Sequence[Summary | Pairs] = ()
    """Further samples to pool with, as summaries or as givens."""
    rescale_x: str | float | None = None
    """The new x, such as "1.8x+32", or a factor."""
    rescale_y: str | float | None = None
    """The new y."""
    swap: bool = False
    """Whether x and y change places."""
    standardize: bool = False
    """Whether both become z-scores."""

    def redefines(self, v: str) -> bool:
        """Whether x, or y, is in another unit afterwards."""
        return self.swap or self.standardize or getattr(self, f"rescale_{v}") is not None

    def differences_in_rank(self) -> list[tuple[int, int]]:
        """The corrections, if they are the only changes and each is of one number, as 3:7 is."""
        found = [re.fullmatch(r"(\d{1,9}):(\d{1,9})", str(pair)) for pair in self.correct_point]
        is_alone = all(found) and not replace(self, correct_point=()).has_any()
        return [(int(pair[1]), int(pair[2])) for pair in found if pair and is_alone]

    def has_any(self) -> bool:
        return any(getattr(self, each.name) for each in fields(self))

    def of_points(self, sample: "Sample") -> "tuple[Sample, list[str]] | None":
        """The points as edited, and what was done; or None if more than points is to change."""
        rest = replace(self, correct_point=(), remove_point=(), add_point=())
        if rest.has_any() or not self.has_any() or sample.counts:
            return None
        points = [*zip(sample.xs, sample.ys, strict=True)]
        done = []
        for source, phrase, old, new in self._point_edits():
            place = len(points)
            if old:
                if (exact := (Fraction(old[0]), Fraction(old[1]))) not in points:
                    raise SdlineError(f"{_shown(old)} is not among the points.", about=source.name)
                place = points.index(exact)
            points[place : place + 1] = [(Fraction(new[0]), Fraction(new[1]))] if new else []
            done.append(phrase)
        return replace(sample, xs=tuple(x for x, _ in points), ys=tuple(y for _, y in points)), done

    def respelled(self, in_x_and_y: Callable[[str], str]) -> "Changes":
        """For rescalings that are typed in a question's own letters."""
        both = (self.rescale_x, self.rescale_y)
        x, y = (  # the e of 1e-3 is no variable
            in_x_and_y(each)
            if isinstance(each, str) and not re.search(r"\d[eE][-+]\d", each)
            else each
            for each in both
        )
        return replace(self, rescale_x=x, rescale_y=y)

    def new_variables(self) -> dict[str, str]:
        """The rescalings, if they are the only changes and name their results, as in p = x + 30."""
        both = {"x": self.rescale_x, "y": self.rescale_y}
        named = {v: str(text) for v, text in both.items() if "=" in _formula(v, text)}
        rest = replace(self, **dict.fromkeys(f"rescale_{v}" for v in named))  # type: ignore[arg-type]
        return {} if rest.has_any() else named

    def _point_edits(self) -> Iterator[tuple[Source, str, _Exact | None, _Exact | None]]:
        """Each with the point that it takes out, and the one that it puts in."""
        count = sum(map(len, (self.correct_point, self.remove_point, self.add_point, self.pool)))
        if count > _MOST_CHANGES:
            raise SdlineError(
                f"{count} changes are asked for; the limit is {_MOST_CHANGES}. "
                "For more, fit the points afresh."
            )
        for pair in self.correct_point:
            both = pair.replace("->", ":").split(":") if isinstance(pair, str) else pair
            if len(both) != 2:
                raise SdlineError(
                    f"correct_point is {pair!r}; give the wrong point and the right one, "
                    "like 3,40:3,4.",
                    about="correct_point",
                )
            wrong, right = (_point("correct_point", point) for point in both)
            text = f"{_shown(wrong)} to {_shown(right)}"
            yield Source("correct_point", text), f"correcting the point {text}", wrong, right
        for old in (_point("remove_point", point) for point in self.remove_point):
            text = _shown(old)
            yield Source("remove_point", text), f"removing the point {text}", old, None
        for new in (_point("add_point", point) for point in self.add_point):
            yield Source("add_point", _shown(new)), f"adding the point {_shown(new)}", None, new

    def operations(
        self, solved: Callable[[Pairs], Derivation]
    ) -> Iterator[tuple[Source, str, Operation]]:
        """Each with what to call it in a conflict, and a phrase that says what was done."""
        for source, phrase, old, new in self._point_edits():
            if old and new:
                yield source, phrase, partial(changes.corrected, wrong=old, right=new)
            elif point := old or new:
                yield source, phrase, partial(changes.with_point, point=point, removed=not new)
        for other in self.pool:
            second = solved(givens_of(other) if isinstance(other, Summary) else other)
            phrase = f"pooling with a sample of {quoted(second.values.get('n', 0))}"
            yield Source("pool", "another sample"), phrase, partial(changes.pooled, second=second)
        for v, formula in (("x", self.rescale_x), ("y", self.rescale_y)):
            if formula is not None:
                text, operation = rescaling(v, v, *read_rescaling(v, _formula(v, formula)))
                yield Source(f"rescale_{v}", text), f"replacing {v} by {text}", operation
        if self.swap:
            yield Source("swap", "yes"), "swapping x and y", changes.swapped
        if self.standardize:
            yield Source("standardize", "yes"), "changing to z-scores", changes.standardized


def _formula(v: str, rescaling: object) -> str:
    """Less a left side that keeps the name, as in x = 2x."""
    return re.sub(rf"^ ?(?:new )?{v} ?=(?=.*{v})", "", str(rescaling))


def rescaling(v: str, letter: str, times: Fraction, add: Fraction) -> tuple[str, Operation]:
    """The new variable as a formula in `letter`, and the operation that puts it in place of `v`."""
    text = f"{quoted(decimal(times), 8)}·{letter}"
    text += f" {'+' if add > 0 else '−'} {quoted(decimal(abs(add)), 8)}" if add else ""
    return text, partial(changes.rescaled, v=v, times=decimal(times), add=decimal(add))


def givens_of(summary: Summary) -> Mapping[str, Any]:
    return {name: getattr(summary, name) for name in (*FIVE, "n", "ddof")}


def _point(name: str, point: Point) -> _Exact:
    parts = point.strip("()[] ").split(",") if isinstance(point, str) else point
    if not hasattr(parts, "__len__") or len(parts) != 2:
        raise SdlineError(f"{name} holds {point!r}; give a point as x,y, like 3,4.", about=name)
    x, y = (decimal(typed_number(name, part).exact) for part in parts)
    return x, y


def _shown(point: _Exact) -> str:
    return f"({quoted(point[0], 15)}, {quoted(point[1], 15)})"


NO_CHANGES = Changes()
