"""What a relation is: one equation, its reason, and the forms in which it is solved."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Literal, TypeAlias

from sdline.relations.expressions import EITHER_SIGN, Expr, isolate, symbol
from sdline.relations.quantities import QUANTITIES

Band: TypeAlias = Literal["above", "below", "between"]
"""Where the values of y lie whose share is asked for."""


def band_of(names: Container[str]) -> Band | None:
    above, below = "y_above" in names, "y_below" in names
    return "between" if above and below else "above" if above else "below" if below else None


@dataclass(frozen=True, slots=True, eq=False)
class Form:
    """`target` = `expr`. It says nothing where it divides by 0 or takes the sign of 0."""

    target: str
    expr: Expr
    inputs: tuple[str, ...]
    needs: frozenset[str]
    """The same as a set."""
    reason: str
    rule: str
    """The name of the relation that it solves."""
    cost: float
    """How much it lengthens a derivation: 1 for a textbook step, more for a roundabout one."""
    two_valued: bool
    """Whether `expr` holds the symbol `EITHER_SIGN`, which is not among the `inputs`."""
    when_zero: Expr | None
    """If there is one, the form holds only where this is exactly 0."""


@dataclass(frozen=True, slots=True, eq=False)
class Relation:
    forms: tuple[Form, ...]
    """The first is the equation as stated."""
    band: Band | None = None
    """If there is one, it holds only where the shares are of that kind."""


def relation(
    target: Expr,
    expr: Expr | int,
    reason: str,
    solved_for: str = "",
    *,
    cost: float = 1,
    rearranged: float = 0.05,
    band: Band | None = None,
    when_zero: Expr | None = None,
    **by_hand: Expr,
) -> Relation:
    """`target` = `expr`, also solved for each name in `solved_for`, and for those `by_hand`.

    Those forms cost `rearranged` more, so that a formula as stated is preferred.
    """
    stated = expr if isinstance(expr, Expr) else Expr("number", expr)
    solved = {target.args[0]: stated, **by_hand}
    for name in solved_for.split():
        solved[name] = isolate(name, stated, target, signed=QUANTITIES[name].bounds.low < 0)
    condition = () if when_zero is None else tuple(when_zero.names())
    rule = f"{target} from {', '.join(dict.fromkeys((*stated.names(), *condition)))}"
    forms: list[Form] = []
    for name, form in solved.items():
        names = dict.fromkeys((*form.names(), *condition))
        inputs = tuple(used for used in names if used != EITHER_SIGN)
        length = cost + (rearranged if forms else 0)
        two_valued = EITHER_SIGN in names
        forms.append(
            Form(name, form, inputs, frozenset(inputs), reason, rule, length, two_valued, when_zero)
        )
    return Relation(tuple(forms), band)


class _Symbols:
    def __getattr__(self, name: str) -> Expr:
        if name not in QUANTITIES:
            raise AttributeError(name)
        return symbol(name)


q = _Symbols()
"""`q.slope` is the symbol of that quantity."""
