"""Measuring, wrapping and shortening text, with no font at hand."""

import unicodedata
from functools import lru_cache

from sdline.views.figures.style import LINE_SPACING, TEXT_SIZE

_LONGEST_TEXT = 400
# In ems, for DejaVu Sans, which both painters ask for. The usual stand-ins are narrower.
_WIDTHS = {
    0.29: "'ijlIJ",
    0.34: " ,./:;\\|f·",
    0.40: "!()-[]rt²",
    0.54: '"*?_`csz',
    0.60: "FLPkvxy",
    0.64: "$0123456789ESTY{}abdeghnopqu",
    0.70: "ABCKRVXZ",
    0.78: "&DGHNOQU",
    0.85: "#+<=>M^w~−×±",
    1.00: "%@Wm…○●▬",
}
_WIDTH_OF = {letter: width for width, letters in _WIDTHS.items() for letter in letters}


@lru_cache(maxsize=4096)
def _ems(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    guess = 1 if unicodedata.east_asian_width(letter) in "WF" else 0.85 - 0.15 * letter.islower()
    return _WIDTH_OF.get(unicodedata.normalize("NFD", letter)[0], guess)


@lru_cache(maxsize=1024)  # a layout is tried at several sizes
def extent(text: str, size: float) -> tuple[float, float]:
    """The width and height of a text, in points."""
    lines = text.splitlines()
    width = max((sum(map(_ems, line)) for line in lines), default=0)
    return width * size, len(lines) * size * LINE_SPACING


def one_line(text: str) -> str:
    """Without line breaks or control characters, which an SVG file cannot hold."""
    if len(text) > _LONGEST_TEXT:
        text = text[: _LONGEST_TEXT // 2] + "…" + text[-_LONGEST_TEXT // 2 :]
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _elided(text: str, width: float, size: float) -> str:
    """Cut in the middle, since the end often holds the unit, or what tells two names apart."""
    for kept in range(int(len(text) * width / extent(text, size)[0]), 1, -1):
        short = text[: kept - kept // 2].rstrip() + "…" + text[-(kept // 2) :].lstrip()
        if extent(short, size)[0] <= width:
            return short
    return "…"


def fitted(text: str, width: float, size: float = TEXT_SIZE, lines: int = 2) -> str:
    """Wrapped to `width` points, in at most `lines` lines."""
    rest, done = one_line(text), list[str]()
    while len(rest) > 1 and (needed := extent(rest, size)[0]) > width:
        end = max(1, int(len(rest) * width / needed))
        while end > 1 and extent(rest[:end], size)[0] > width:
            end -= 1
        if len(done) == lines - 1:
            rest = _elided(rest, width, size)
            break
        space = rest.rfind(" ", end // 2, end + 1)
        end = space if space > 0 else end
        done.append(rest[:end])
        rest = rest[end:].lstrip()
    return "\n".join([*done, rest])


def short(text: str, letters: int = 60) -> str:
    """On one line, no wider than about so many letters."""
    return fitted(text, 6 * letters, lines=1)
