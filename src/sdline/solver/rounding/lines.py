"""The slopes and intercepts that a printed equation's digits allow."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product

from sdline.core.errors import SdlineError
from sdline.solver import equations
from sdline.solver.equations import Equation
from sdline.solver.rounding import intervals
from sdline.solver.rounding.intervals import Interval

_NUMBER = re.compile(r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]{1,3})?)", re.I)
_MOST_ROUNDED = 6


def line_ranges(texts: Sequence[str]) -> Iterator[tuple[str, float, Interval]]:
    """Each coefficient's name, its value as printed, and its range."""
    if len(texts) > 2:
        raise SdlineError(f"line is given {len(texts)} times; give it once or twice.", about="line")
    for variable, equation in equations.roles([*map(equations.read_equation, texts)]).items():
        corners = list(_corners(equation))
        own = [getattr(corner.terms, variable) for corner in corners]
        if min(own) <= 0 <= max(own):
            raise SdlineError(
                f"line is {equation.text!r}, whose digits may leave no {variable} in it. "
                "Type more digits.",
                about="line",
            )
        for at, name in enumerate(("slope", "intercept")):
            values = [each.solved_for(variable)[at][0] for each in (equation, *corners)]
            if max(map(abs, values)) > intervals.LARGEST:
                raise SdlineError(
                    f"line is {equation.text!r}, whose sizes are out of range.", about="line"
                )
            ends = intervals.as_reported(float(min(values)), float(max(values)))
            yield name + "_x_on_y" * (variable == "x"), float(values[0]), ends


def _corners(equation: Equation) -> Iterator[Equation]:
    """With each rounded number at either of its ends, which is where the extremes lie.

    Fractions are exact, and so are the whole coefficients of a form such as 8x − 10y + 66 = 0.
    """
    parts = _NUMBER.split(equation.text)
    choices = [[part] for part in parts]
    for at in range(1, len(parts), 2):
        in_fraction = parts[at - 1].rstrip().endswith("/") or parts[at + 1].lstrip().startswith("/")
        if "." in parts[at] or (equation.subject and not in_fraction):
            number = Decimal(parts[at])
            half = Decimal(5).scaleb(int(number.as_tuple().exponent) - 1)
            choices[at] = [f"({number - half})", f"({number + half})"]
    if sum(len(each) > 1 for each in choices) > _MOST_ROUNDED:
        raise SdlineError(
            f"line has over {_MOST_ROUNDED} rounded numbers. Type it like y=0.53x-6.94.",
            about="line",
        )
    for texts in product(*choices):
        yield equations.read_equation("".join(texts))
