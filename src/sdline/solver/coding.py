"""A coding as a book states it, such as v = (x − 5)/10, and the change of units that undoes it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.relations.derivation import Source
from sdline.relations.equations import read_equation
from sdline.solver.editing import Operation, rescaling

_WORD = re.compile(r"(?<![\d.](?=[eE][-+]?\d))[^\W\d]\w*")


@dataclass(frozen=True, slots=True)
class Coding:
    """`original` = `add` + `times` × `coded`. The givens describe the coded variable."""

    text: str
    coded: str
    original: str
    times: Fraction
    add: Fraction

    def is_code(self, name: str) -> bool:
        """Case matters only where nothing else tells the two apart."""
        is_twin = self.coded.lower() == self.original.lower()
        return name == self.coded if is_twin else name.lower() == self.coded.lower()

    def undoing(self, v: str) -> tuple[Source, str, Operation]:
        formula, operation = rescaling(v, self.coded or "code", self.times, self.add)
        target = f"{self.original} = {formula.removeprefix('1·')}" if self.coded else self.original
        phrase = f"converting the givens from {self.coded or self.text} to {target}"
        return Source(f"coded_{v}", self.text), phrase, operation


def read_coding(variable: str, text: str, described: Collection[str] | None) -> Coding:
    """The coded variable is on the left, unless the givens are written in the other's letter.

    With None for `described`, they are known to be.

    >>> coding = read_coding("x", "v = (t - 5)/10", [])
    >>> coding.original, int(coding.times), int(coding.add)
    ('t', 10, 5)
    """
    about = f"coded_{variable}"
    stated = text if "=" in text else f"coded = {text}"
    words = list(dict.fromkeys(_WORD.findall(stated)))  # X may be the code for x
    try:
        if len(words) != 2:
            raise SdlineError(text)
        left, right = map(str.lower, words)
        is_usual = left in ("x", "y") and right in ("u", "v")  # as in x = 10u + 5
        is_forward = described is None or (right in described and left not in described)
        if "=" in text and (is_usual or is_forward):
            words.reverse()
        letters = dict(zip(words, "xy", strict=True))
        terms = read_equation(_WORD.sub(lambda word: letters[word[0]], stated)).terms
        if not (terms.x and terms.y):
            raise SdlineError(text)
    except SdlineError:
        example = option(about, f"({variable}-5)/10")
        raise SdlineError(
            f"The coding {text!r} is not a change of origin and scale in one variable. "
            f"Type it like {example}, or as log {variable}.",
            about=about,
        ) from None
    return Coding(text.strip(), words[0] if "=" in text else "", words[1], *terms.line("y"))
