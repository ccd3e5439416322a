"""A step of the working, as data. Text, Markdown, LaTeX and HTML are views of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from sdline.relations.expressions import Expr
from sdline.relations.notation import written
from sdline.relations.quantities import QUANTITIES, Quantity

# Besides the quantities of the table, the working speaks of these.
_OTHERS = (
    Quantity("times", "the factor", "c"),
    Quantity("add", "the shift", "d"),
    Quantity("A", "the coefficient of x", "A"),
    Quantity("B", "the coefficient of y", "B"),
    Quantity("C", "the constant", "C"),
)
_SYMBOLS = QUANTITIES | {quantity.name: quantity for quantity in _OTHERS}


def quantity_of(name: str) -> Quantity:
    """A name may end in a tag that tells two of a kind apart, such as mean_x_old or n_2."""
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    return _SYMBOLS[name.rpartition("_")[0]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """`quantity` = `formula` at `inputs` = `value`, because of `reason`."""

    quantity: str
    value: float
    formula: Expr | None
    """None where the value was found numerically."""
    inputs: Mapping[str, float]
    rule: str
    title: str
    reason: str
    stage: str = ""
    """Where a sample is changed, the earlier sample that this step describes."""
    is_update: bool = False
    """Whether it carries a value through a change to the sample."""
    case: str = ""
    """Where the givens allow several answers, the one that this step belongs to: "r = 0.8"."""
    root: int = 0
    """In a formula with ±, the sign that was taken."""
    settled_at: float | None = None
    """Where rounded givens leave `value` just off a whole n or r = ±1, the value carried on."""

    def naming(self, x: str, y: str, said: Callable[[str], str] = str) -> Self:
        """With the variables' own names in its sentences, once `said` has reworded them."""
        title, reason = (said(text).format(x=x, y=y) for text in (self.title, self.reason))
        return replace(self, title=title, reason=reason)

    def to_dict(self) -> dict[str, Any]:
        return {
            "quantity": self.quantity,
            "value": self.value,
            "formula": self.formula and written(self.formula),
            "inputs": dict(self.inputs),
            "rule": self.rule,
            "stage": self.stage,
            "case": self.case,
            "title": self.title,
            "reason": self.reason,
        }


def title_for(name: str) -> str:
    return f"Find {quantity_of(name).meaning}"


def distinct(steps: list[Step]) -> tuple[Step, ...]:
    """Each step once, where it is first needed."""
    first: dict[tuple[Any, ...], Step] = {}
    for step in steps:
        first.setdefault(
            (step.stage, step.quantity, step.rule, step.value, *step.inputs.values()), step
        )
    return tuple(first.values())
