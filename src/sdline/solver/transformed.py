"""A line in ln y, log x or √y. The transformed variable goes by one word, such as ln_y."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from sdline.core.errors import SdlineError
from sdline.relations.parsing import typed_with_unit
from sdline.views.numbers import number

_APPLIED = re.compile(r"(?<![^\W\d])(ln|log(?:10|₁₀)?|sqrt)(?: ?\( ?([^()=]+?) ?\)| ([^\W\d]\w*))")
_ONE_WORD = re.compile(r"(ln|log10|sqrt)_(\w+)")
_LARGEST_LOG = 300
_HAT = re.compile(r"(?i)[-_ ]?hat$|[\u0302^]$|^predicted ")


class Scale(NamedTuple):
    forward: Callable[[float], float]
    back: Callable[[float], float]
    undone: str
    """The formula of `back`."""

    def of(self, name: str, value: object) -> str:
        typed, _ = typed_with_unit(name, value)
        try:
            return repr(self.forward(typed.value))
        except ValueError:
            raise SdlineError(f"{name} is {value}, which has no log or root.", about=name) from None


_SCALES = {
    "ln": Scale(math.log, math.exp, "e^({})"),
    "log10": Scale(math.log10, lambda value: math.pow(10, value), "10^({})"),
    "sqrt": Scale(math.sqrt, lambda value: math.sqrt(value) ** 4, "({})²"),
}


def as_one_word(text: str) -> str:
    """
    >>> as_one_word("log(ŷ) = 1.2 + 0.3 ln x")
    'log10_y = 1.2 + 0.3 ln_x'
    """

    def word(applied: re.Match[str]) -> str:
        name = _HAT.sub("", (applied[2] or applied[3]).replace("ŷ", "y"))
        is_name = re.fullmatch(r"[^\W\d][\w ]*", name)
        function = "log10" if applied[1].startswith("log") else applied[1]
        return f"{function}_{name.replace(' ', '_')}" if is_name else applied[0]

    return _APPLIED.sub(word, text) if "=" in text else text


def scale_of(name: str) -> Scale | None:
    word = _ONE_WORD.fullmatch(name)
    return _SCALES[word[1]] if word else None


def curve(name_x: str, name_y: str, slope: float, intercept: float) -> str | None:
    """The power or exponential that a line in logs stands for.

    >>> curve("t", "log10_P", 1, 2), curve("ln_x", "ln_y", 1.5, 0)
    ('P = 100 × 10^t', 'y = 1 × x^1.5')
    """
    of_x, of_y = scale_of(name_x), scale_of(name_y)
    if of_y is None or of_y is _SCALES["sqrt"] or of_x not in (None, of_y):
        return None
    if max(abs(slope), abs(intercept)) > _LARGEST_LOG:
        return None
    factor = f"{inner(name_x)}^{number(slope)}" if of_x else f"{number(of_y.back(slope))}^{name_x}"
    return f"{inner(name_y)} = {number(of_y.back(intercept))} × {factor}"


def inner(name: str) -> str:
    """The variable that was transformed, or else the name itself."""
    word = _ONE_WORD.fullmatch(name)
    return word[2] if word else name
