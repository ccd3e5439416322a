"""A line in ln y, log x or √y, and the curve that it stands for, such as y = ab^x.

While the givens are read, a transformed variable goes by one word, such as ln_y.
"""

import math
import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from sdline.core.errors import SdlineError
from sdline.views.numbers import number

_FUNCTION = r"(ln|lg|log(?:_?10|₁₀)?|sqrt)"
_APPLIED = re.compile(
    rf"(?<![^\W\d]){_FUNCTION}"
    r"(?:[ \0]?\( ?([^()=]+?) ?\)|[ \0]([^\W\d]\w*)|([a-rt-zA-Z])\b)"
)
_HEADING = re.compile(rf"(?:\w ?= ?)?{_FUNCTION}(?: ?[a-zA-Z]| ?\([a-zA-Z]\)|\([\w ]+\))")
_CODING = re.compile(r"(?:(\w+) ?= ?)?(ln|log10|sqrt)(?:_(\w+))?")
_NAME = re.compile(r"(ln|log10|sqrt)_(\w+)|(ln|log|sqrt)\((\w+)\)")
_LARGEST_LOG = 300
_HAT = re.compile(r"(?i)[-_ ]?hat$|[\u0302^]$|^predicted ")
_TERM = r"(?:[-−]?(?:\d+\.?\d*|\.\d+)|-?[a-zA-Z])"
_MODEL = (
    rf"(?<![^ \0,;])(?P<y>[^\W\d]\w*)~=~(?P<factor>{_TERM})~(?:[*×·]|x )?~(?:"
    rf"e\^[({{]?(?P<rate>{_TERM})~[*×]?~(?P<x>[a-zA-Z]+)[)}}]?|"
    rf"\(?(?P<base>{_TERM}|[a-zA-Z]+)\)?~\^~[({{]?(?P<power>{_TERM}|[a-zA-Z]+)[)}}]?\)?"
    r")(?![^ \0,;])[,;]?"
).replace("~", r"[ \0]?")
_RAISED = str.maketrans({"ˣ": "^x", "ᵗ": "^t", "ⁿ": "^n"})
COEFFICIENTS = {"factor": "intercept", "base": "slope", "power": "slope", "rate": "slope"}
"""The coefficient of the line in logs that gives each constant of a curve."""


class Scale(NamedTuple):
    forward: Callable[[float], float]
    back: Callable[[float], float]
    undone: str
    """The formula of `back`."""

    def of(self, name: str, value: float) -> float:
        try:
            return self.forward(value)
        except ValueError:
            message = f"{name} is {number(value, 10)}, which has no log or root."
            raise SdlineError(message, about=name) from None


_SCALES = {
    "ln": Scale(math.log, math.exp, "e^({})"),
    "log10": Scale(math.log10, lambda value: math.pow(10, value), "10^({})"),
    "sqrt": Scale(math.sqrt, lambda value: math.sqrt(value) ** 4, "({})²"),
}


class Model(NamedTuple):
    """y = factor × base^power, or factor × e^(rate × x), as typed: in letters or in numbers."""

    y: str
    factor: str
    base: str | None
    power: str | None
    rate: str | None
    x: str | None

    def parts(self, names_of_x: Collection[str]) -> tuple[str, dict[str, str]]:
        """The variable, and the constants by their parts in the curve."""
        if not (self.base and self.power):
            return self.x or "x", {"factor": self.factor, "rate": self.rate or ""}
        base, power = (  # how much each looks like the variable
            (each[-1].isalpha(), each == "x", each.lower() in names_of_x, each not in "abkn")
            for each in (self.base, self.power)
        )
        if base > power:
            return self.base, {"factor": self.factor, "power": self.power}
        return self.power, {"factor": self.factor, "base": self.base}


def without_model(text: str) -> tuple[str, Model | None]:
    """
    >>> without_model("N = ab^t t=9")[1].parts([])
    ('t', {'factor': 'a', 'base': 'b'})
    """
    raised = text.translate(_RAISED)
    found = re.search(_MODEL, raised) if "^" in raised else None
    if not found or not re.search("[a-zA-Z]", found[0].partition("=")[2]):  # as in p = 2×10^-3
        return text, None
    return raised.replace(found[0], ""), Model(**found.groupdict())


def as_one_word(text: str) -> str:
    """
    >>> as_one_word("log(ŷ) = 1.2 + 0.3 ln x")
    'log10_y = 1.2 + 0.3 ln_x'
    """

    def word(applied: re.Match[str]) -> str:
        name = _HAT.sub("", (applied[2] or applied[3] or applied[4]).replace("ŷ", "y"))
        is_name = re.fullmatch(r"[^\W\d][\w ]*", name)
        function = applied[1] if applied[1] in _SCALES else "log10"
        return f"{function}_{name.replace(' ', '_')}" if is_name else applied[0]

    return _APPLIED.sub(word, text)


def heading(label: str) -> str:
    """A heading such as log N is one word, but "log length" may be about timber."""
    return as_one_word(label).rpartition("=")[2].strip() if _HEADING.fullmatch(label) else label


def coding(text: str) -> tuple[str, str, str] | None:
    """The coded letter, the function and the original letter. Either letter may be left out.

    >>> coding("Y = log N"), coding("ln"), coding("x - 5")
    (('Y', 'log10', 'N'), ('', 'ln', ''), None)
    """
    found = _CODING.fullmatch(re.sub("^l(?:o?g|og₁₀)$", "log10", as_one_word(text.strip())))
    return (found[1] or "", found[2], found[3] or "") if found else None


def scale_of(name: str) -> Scale | None:
    word = _NAME.fullmatch(name)
    return _SCALES.get(word[1] or word[3], _SCALES["log10"]) if word else None


def inner(name: str) -> str:
    """The variable that was transformed, or else the name itself."""
    word = _NAME.fullmatch(name)
    return word[2] or word[4] if word else name


def written(name: str) -> str:
    """
    >>> written("log10_N"), written("mass")
    ('log(N)', 'mass')
    """
    word = _NAME.fullmatch(name)
    return f"{word[1].removesuffix('10')}({word[2]})" if word and word[1] else name


def to_constants(name_x: str, name_y: str) -> dict[str, Callable[[float], float]]:
    """How each constant of the curve follows from its coefficient. Empty if there is no curve."""
    of_x, of_y = scale_of(name_x), scale_of(name_y)
    if of_y is None or of_y is _SCALES["sqrt"] or of_x not in (None, of_y):
        return {}
    if of_x:
        return {"factor": of_y.back, "power": float}
    return {"factor": of_y.back, "base": of_y.back, "rate": lambda b: b / of_y.forward(math.e)}


def constants(name_x: str, name_y: str, line: Mapping[str, float]) -> dict[str, float]:
    """Of the power or exponential that a line in logs stands for.

    >>> constants("ln_x", "ln_y", {"slope": 1.5, "intercept": 0})
    {'factor': 1.0, 'power': 1.5}
    """
    if any(abs(line.get(name, math.inf)) > _LARGEST_LOG for name in COEFFICIENTS.values()):
        return {}
    return {part: of(line[COEFFICIENTS[part]]) for part, of in to_constants(name_x, name_y).items()}
