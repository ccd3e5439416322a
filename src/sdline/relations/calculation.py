"""Numbers found from formulas, which are kept so that the working shows what was really done."""

from collections.abc import Callable
from typing import NamedTuple

from sdline.core import formulas
from sdline.core.formulas import Value
from sdline.relations.expressions import OPERATORS, Expr, symbol
from sdline.relations.notation import LATEX, written
from sdline.views import numbers
from sdline.views.document import Equation, WorkedStep, Working
from sdline.views.formats.latex import math_number, math_text
from sdline.views.numbers import number

_DIGITS = 5
_LONGEST_LINE = 84
_FUNCTIONS = {**OPERATORS, "sqrt": formulas.sqrt, "abs": abs}
_LATEX = {"sd_x": "s_x", "sd_y": "s_y", "mean_x": r"\bar{x}", "mean_y": r"\bar{y}"}
_LATEX |= {letter: letter for letter in "mnrtxyz"}


class _Symbols:
    def __getattr__(self, name: str) -> Expr:
        return symbol(name)


q = _Symbols()
"""`q.slope` is the symbol for whatever a calculation knows as its slope."""


class _Step(NamedTuple):
    title: str
    reason: str
    formulas: dict[str, Expr | None]


class Calculation:
    r"""Named values, and the steps that led to them. A value may be an array, or an exact fraction.

    >>> work = Calculation(gap=-3, variance=4)
    >>> work.step("The test")
    >>> work.find("t", q.gap / formulas.sqrt(q.variance))
    -1.5
    >>> work.working().steps[0].equations[0].text
    't = gap / √variance = −3 / √4 = −1.5'
    """

    def __init__(self, **given: Value) -> None:
        self.values = given
        self._spreads: dict[str, float] = {}
        self._steps: list[_Step] = []

    def locate(self, spread: float, *names: str) -> None:
        """Print these with enough digits for a difference the size of `spread` to show."""
        self._spreads |= dict.fromkeys(names, spread)

    def step(self, title: str, reason: str = "") -> None:
        self._steps.append(_Step(title, reason, {}))

    def find(self, name: str, formula: Expr) -> Value:
        return self.state(name, formula.evaluate(self.values, _FUNCTIONS), formula)

    def state(self, name: str, value: Value, formula: Expr | None = None) -> Value:
        """A value that was found numerically. None is one that the formula leaves open."""
        self.values[name], self._steps[-1].formulas[name] = value, formula
        return value

    def working(self, at: int = 0, whose: str = "") -> Working:
        """Where values are arrays, for the unit `at` that place."""
        steps = []
        for title, reason, lines in self._steps:
            is_own = whose and any(_is_array(self.values[name]) for name in lines)
            equations = [each for line in lines.items() for each in self._equations(*line, at)]
            steps.append(WorkedStep(f"{title} for {whose}" if is_own else title, equations, reason))
        return Working(steps)

    def _equations(self, name: str, formula: Expr | None, at: int) -> list[Equation]:
        def shown(leaf: str) -> str:
            if (value := self.values.get(leaf)) is None:
                return leaf
            value = float(value[at] if _is_array(value) else value)
            digits = numbers.digits_for(value, self._spreads.get(leaf, 0), _DIGITS)
            return number(value, max(_DIGITS, digits))

        # The formula in symbols, then in numbers, then its value; a repeat is left out.
        forms: list[tuple[Expr | None, Callable[[str], str]]]
        forms = [(symbol(name), str), (formula, str), (formula, shown), (symbol(name), shown)]
        sides = {_side(form, leaf): None for form, leaf in forms if form is not None}
        whole = _equation(*sides)
        if len(whole.text) <= _LONGEST_LINE or len(sides) < 3:
            return [whole]
        left, in_symbols, *in_numbers = sides
        return [_equation(left, in_symbols), _equation(left, *in_numbers)]


def _is_array(value: Value) -> bool:
    return bool(getattr(value, "ndim", 0))


def _side(formula: Expr, leaf: Callable[[str], str]) -> tuple[str, str]:
    return (
        written(formula, lambda name: _text(leaf(name))),
        written(formula, lambda name: _latex(leaf(name)), LATEX),
    )


def _equation(*sides: tuple[str, str]) -> Equation:
    return Equation(*map(" = ".join, zip(*sides, strict=True)))


def _text(leaf: str) -> str:
    return leaf if leaf in _LATEX else leaf.replace("_", " ")


def _latex(leaf: str) -> str:
    if not leaf.lstrip(numbers.MINUS)[0].isdigit():
        return _LATEX.get(leaf) or math_text(_text(leaf))
    return math_number(leaf)
