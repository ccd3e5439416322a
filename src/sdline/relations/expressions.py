"""Formulas as small trees, so that one statement can be computed, rearranged and printed."""

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from sdline.core.formulas import Value

Functions: TypeAlias = Mapping[str, Callable[..., Any]]

OPERATORS: Functions = {
    "number": lambda value: value,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "square": lambda value: value**2,
}
"""A kind of number adds its own sqrt, abs, sign, tanh, normal_cdf(z), normal_quantile(share),
two_sided_p(t, df) and t_beyond(p, df), the positive t with that two-sided p."""

EITHER_SIGN = "±"
"""The symbol that stands for +1 or −1 in a form with two answers."""


_Operator: TypeAlias = Callable[["Expr", "Expr | int"], "Expr"]


def _both_ways(op: str) -> tuple[_Operator, _Operator]:
    """An operator, and its reflection for a number on the left."""
    return lambda self, other: Expr(op, self, other), lambda self, other: Expr(op, other, self)


class Expr:
    """A node: "symbol" holds a name, "number" an integer, and any other `op` further nodes."""

    __slots__ = ("args", "name", "op")

    def __init__(self, op: str, *args: Any) -> None:
        self.op = op
        self.name: str = args[0] if op == "symbol" else ""
        self.args: tuple[Any, ...] = (
            args
            if op in ("symbol", "number")
            else tuple(arg if isinstance(arg, Expr) else Expr("number", arg) for arg in args)
        )

    def __repr__(self) -> str:
        if self.op in ("symbol", "number"):
            return str(self.args[0])
        return f"{self.op}({', '.join(map(repr, self.args))})"

    __add__, __radd__ = _both_ways("add")
    __sub__, __rsub__ = _both_ways("sub")
    __mul__, __rmul__ = _both_ways("mul")
    __truediv__, __rtruediv__ = _both_ways("div")

    def __neg__(self) -> "Expr":
        return Expr("neg", self)

    def __abs__(self) -> "Expr":
        return Expr("abs", self)

    def __pow__(self, power: float) -> "Expr":
        return Expr({2: "square", 0.5: "sqrt"}[power], self)

    def names(self) -> Iterator[str]:
        """Its symbols from left to right, with repeats."""
        if self.op == "symbol":
            yield self.args[0]
        elif self.op != "number":
            for arg in self.args:
                yield from arg.names()

    def evaluate(self, values: Mapping[str, Value], functions: Functions) -> Value:
        """
        >>> (symbol("a") ** 2 - 1).evaluate({"a": 3}, OPERATORS)
        8
        """
        if self.name:
            return values[self.name]
        op, first, last = self.op, self.args[0], self.args[-1]
        if op == "number":
            return functions[op](first)
        # Half of all nodes are symbols, so looking them up here halves the calls.
        left = values[first.name] if first.name else first.evaluate(values, functions)
        if len(self.args) == 1:
            return functions[op](left)
        right = values[last.name] if last.name else last.evaluate(values, functions)
        return functions[op](left, right)

    def fixing(self, name: str, value: int) -> "Expr":
        """With one symbol set to a number, and then tidied.

        >>> (symbol("n") - (1 - symbol("ddof"))).fixing("ddof", 1)
        n
        """
        if self.op in ("symbol", "number"):
            return Expr("number", value) if self.args[0] == name else self
        return Expr(self.op, *(arg.fixing(name, value) for arg in self.args)).tidied()

    def tidied(self) -> "Expr":
        """Without terms of 0 or factors of ±1.

        >>> (symbol("a") + 0 + symbol("b") * -1 / symbol("n")).tidied()
        sub(a, div(b, n))
        """
        op = self.op
        if op in ("symbol", "number"):
            return self
        args: list[Expr] = [arg.tidied() for arg in self.args]
        left, right = args[0], args[-1]
        a, b = (arg.args[0] if arg.op == "number" else None for arg in (left, right))
        if op in ("add", "sub") and a is not None and b is not None:
            return Expr("number", OPERATORS[op](a, b))
        if op in ("add", "sub") and b == 0:
            return left
        if op == "add" and a == 0:
            return right
        if op == "add" and (b == -1 or right.op == "neg"):
            return left - (1 if b == -1 else right.args[0])
        if op == "mul" and (a in (1, -1) or b in (1, -1)):
            sign, rest = (a, right) if a in (1, -1) else (b, left)
            return rest if sign == 1 else -rest
        if op == "div" and left.op == "neg":
            return -Expr("div", left.args[0], right)
        return Expr(op, *args)


def symbol(name: str) -> Expr:
    return Expr("symbol", name)


def isolate(name: str, side: Expr, other: Expr, *, signed: bool) -> Expr:
    """Solve `side` = `other` for a symbol that stands once in `side`, by undoing each operation.

    Undoing a square gives two answers if what was squared is `signed`.

    >>> isolate("r", symbol("r") * symbol("sd_y") / symbol("sd_x"), symbol("b"), signed=True)
    div(mul(b, sd_x), sd_y)
    """
    while side.op != "symbol":
        first = name in side.args[0].names()
        inner, rest = (side.args[0], side.args[-1]) if first else side.args[::-1]
        match side.op:
            case "add":
                other = other - rest
            case "sub":
                other = other + rest if first else rest - other
            case "mul":
                other = other / rest
            case "div":
                other = other * rest if first else rest / other
            case "neg":
                other = -other
            case "sqrt":
                other = other**2
            case "square":
                other = symbol(EITHER_SIGN) * other**0.5 if signed else other**0.5
            case "normal_cdf":
                other = Expr("normal_quantile", other)
            case _:
                raise ValueError(f"{side.op} cannot be undone")
        side = inner
    return other
