"""Colours, type and axes. The hues are Okabe and Ito's, which colour-blind readers tell apart."""

from functools import lru_cache
from typing import Any, TypeAlias

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

BLUE, VERMILION, GREEN, PURPLE = "#0072b2", "#c85200", "#007f5f", "#a8508a"
INK, MUTED, DOTS, PALE = "#222222", "#595959", "#7d8791", "#eceff2"
FAINT_DOTS = "#aab2ba"

Look: TypeAlias = dict[str, Any]
"""Keywords for matplotlib."""

# The lines differ in dash as well as hue, for printing in black and white.
Y_ON_X: Look = {"color": BLUE, "linewidth": 2.4}
X_ON_Y: Look = {"color": VERMILION, "linewidth": 2.2, "linestyle": (0, (6, 1.5))}
SD_LINE: Look = {"color": INK, "linewidth": 1.5, "linestyle": (0, (2.5, 2.5))}
GUIDE: Look = {"color": MUTED, "linewidth": 0.9, "linestyle": (0, (1, 2))}

TITLE_SIZE, TEXT_SIZE, SMALL_SIZE = 12.0, 11.0, 9.5
LINE_SPACING = 1.2

_LONGEST_TEXT = 400


def dress(ax: Axes, x_label: str = "", y_label: str = "", title: str = "") -> None:
    """Style the axes and name them. Users' text is safe here: it is wrapped, and never maths."""
    for side in ("top", "right"):
        ax.spines[side].set_visible(False)
    for side in ("left", "bottom"):
        ax.spines[side].set_color(MUTED)
    ax.tick_params(colors=MUTED, labelsize=SMALL_SIZE, length=3)
    width, height = room(ax)
    text: Look = {"parse_math": False, "color": INK, "fontsize": TEXT_SIZE}
    ax.set_xlabel(fitted(x_label, 0.9 * width), **text)
    ax.set_ylabel(fitted(y_label, 0.85 * height), **text)
    entitle(ax, title)


def entitle(ax: Axes, title: str, pad: float = 8) -> None:
    text = fitted(title, 0.97 * room(ax)[0], TITLE_SIZE, lines=3)
    # A fixed y spares matplotlib from measuring every tick label to place the title.
    ax.set_title(text, loc="left", y=1, pad=pad, fontsize=TITLE_SIZE, color=INK, parse_math=False)


def room(ax: Axes) -> tuple[float, float]:
    """The width and height of the axes, in points."""
    box, scale = ax.get_window_extent(), 72 / ax.figure.dpi
    return box.width * scale, box.height * scale


@lru_cache(maxsize=4096)
def _unit_width(line: str) -> float:
    font = FontProperties(size=100)
    return float(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]) / 100


def extent(text: str, size: float) -> tuple[float, float]:
    """The width and height of a text, in points."""
    lines = text.split("\n")
    return max(map(_unit_width, lines)) * size, len(lines) * size * LINE_SPACING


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
