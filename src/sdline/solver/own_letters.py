"""Symbols in a question's own letters, such as Shh, Σht and t̄, and sums about assumed means."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from sdline.relations.spellings import known_name

_LETTER = "([dD][xyXY]|[a-zA-Z])"
_SQUARED = r"(?:²|\^?2)"
_SUM = "(?:Σ|∑|sum_)"
_SYMBOLS = tuple(
    (re.compile(pattern), name)
    for pattern, name in (
        (rf"{_SUM}{_LETTER}", "sum_{0}"),
        (rf"{_SUM}{_LETTER}{_SQUARED}", "sum_{0}{0}"),
        (rf"{_SUM}{_LETTER}[.·*]?{_LETTER}", "sum_{0}{1}"),
        (r"(?!sum|std|sem|.*yx)(?:SS|S|s)_?\{?([a-z])([a-z])\}?", "s{0}{1}"),
        (r"S_?(?!YX)([A-Z])([A-Z])", "s{0}{1}"),
        (r"(?i:mean_|avg_|ave_|average_|μ_?)(\w+)", "mean_{0}"),
        (r"(\w+?)(?:_?bar|\u0304|\u0305)", "mean_{0}"),
        (r"(?i:sd_)(\w+)", "sd_{0}"),
        (r"var_(\w+)", "var_{0}"),
        (r"σ_?([a-zA-Z])", "σ{0}"),
        (rf"σ_?([a-zA-Z]){_SQUARED}", "σ{0}²"),
        (r"s_([a-zA-Z])", "s_{0}"),
    )
)
_SHIFTED = r"\( ?([a-zA-Z]) ?([-−–+]) ?([\d.]+) ?\)"


class Symbol(NamedTuple):
    template: str
    letters: tuple[str, ...]

    def in_x_and_y(self, roles: Mapping[str, str]) -> str:
        return self.template.format(*sorted(roles[letter.lower()] for letter in self.letters))


def symbols_among(spellings: Iterable[str], variables: Collection[str]) -> dict[str, Symbol]:
    """Those that are written in the variables' letters, which may be x and y.

    A name of the vocabulary, such as Sst, keeps its meaning unless its letters are met elsewhere.

    >>> [*symbols_among(["Sst", "Stt", "sse", "n"], [])]
    ['Sst', 'Stt']
    """
    spellings = list(spellings)
    counted = any(re.fullmatch("[Σ∑]f(?:[a-z]{2}|d[xy]d[xy])", s) for s in spellings)
    sums = {s[1:] for s in spellings if s[:1] in "Σ∑"}  # a variable f would come with Σx or Σf²
    counted |= {"f"} < sums and all(re.match("f$|f[a-eg-z]", each) for each in sums)
    symbols = {}
    for spelling in spellings:
        plain = unicodedata.normalize("NFD", spelling)
        plain = re.sub("^([Σ∑])f(?=.)", r"\1", plain) if counted else plain
        if counted and plain[1:] == "f":
            symbols[spelling] = Symbol("n", ())
        elif found := next(((m, n) for p, n in _SYMBOLS if (m := p.fullmatch(plain))), None):
            symbols[spelling] = Symbol(found[1], found[0].groups())
    sure = {
        spelling
        for spelling, symbol in symbols.items()
        if known_name(spelling) is None or {*map(str.lower, symbol.letters)} <= {"x", "y"}
    }
    met = {letter.lower() for s in sure for letter in symbols[s].letters} | {*variables}
    return {
        spelling: symbol
        for spelling, symbol in symbols.items()
        if spelling in sure
        or (re.fullmatch("S_?[a-z]{2}", spelling) and met & {*symbol.letters} and "x" not in met)
        or {*symbol.letters} <= met
    }


def in_likely_order(symbols: Collection[Symbol]) -> list[str]:
    """The letters, with x's first: a question gives x's sum of squares, and writes Sxy, not Syx."""
    squares = [
        s.letters[0]
        for s in symbols
        if "{0}{0}" in s.template or s.letters[:1] == s.letters[1:] != ()
    ]
    products = [letter for s in symbols if len({*s.letters}) == 2 for letter in s.letters]
    every = [letter for symbol in symbols for letter in symbol.letters]
    ordered = [*(squares if len({*squares}) == 1 else ()), *products, *every]
    return list({letter.lower(): letter for letter in ordered}.values())


def without_assumed_means(texts: Iterable[str]) -> tuple[list[str], dict[str, set[str]]]:
    """With Σ(x − 35)² as Σx², and each letter's codings, such as x-35."""
    shifts: dict[str, set[str]] = {}

    def plain(total: re.Match[str]) -> str:
        for letter, sign, shift in re.findall(_SHIFTED, total[0]):
            shifts.setdefault(letter.lower(), set()).add(f"{letter}{sign}{shift}")
        return re.sub(_SHIFTED, r"\1", total[0]).replace(" ", "")

    return [re.sub(rf"[Σ∑] ?(?:{_SHIFTED} ?){{1,2}}", plain, text) for text in texts], shifts
