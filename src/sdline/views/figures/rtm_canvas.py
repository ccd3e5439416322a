"""What the before-and-after figures share: axes in the data's units, and the marks that recur.

Throughout, vermilion is the selected group, blue is what to expect with no treatment, and the
dashed black line is no change.
"""

from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from sdline.core.errors import SdlineError
from sdline.core.summary import Interval, Summary
from sdline.views.figures.parts import style
from sdline.views.figures.parts.frame import Frame
from sdline.views.figures.parts.labels import Labels, Pair
from sdline.views.figures.parts.scales import Scale

Look: TypeAlias = dict[str, Any]

SELECTED, EXPECTED = style.VERMILION, style.BLUE

_ON_TOP: Look = {"zorder": 3}
_MARKER: Look = {"marker": "o", "markersize": 10, "mec": "white", "mew": 1.4, "zorder": 5.5}
_LONGEST_NAME = 60
_LETTER_WIDTH = 6  # in points, as is the next
_SHORTEST_ARROW = 22


def check_kind(kind: str, kinds: Collection[str]) -> None:
    if kind not in kinds:
        raise SdlineError.unknown("figure", kind, kinds)


def short(text: str, length: int = _LONGEST_NAME) -> str:
    """Users' text on one line, about as wide as `length` letters at most."""
    return style.fitted(text, length * _LETTER_WIDTH, style.TEXT_SIZE, lines=1)


def axis_name(name: str, unit: str) -> str:
    return f"{short(name)} ({unit})" if unit and unit not in name.split() else short(name)


def dressed_frame(cloud: Summary, ax: Axes, title: str, **options: Any) -> Frame:
    """With its cloud drawn. No line here is named after x or y, so the axes need no letters."""
    frame = Frame(cloud, ax, **options)
    frame.x, frame.y = Scale.of(cloud, "x"), Scale.of(cloud, "y")
    frame.dress(title)
    frame.cloud()
    return frame


class Canvas:
    def __init__(self, ax: Axes, labels: Labels | None = None) -> None:
        self.ax, self.labels = ax, labels or Labels(ax)

    def dress(self, across: Pair, up: Pair, x_label: str, y_label: str, title: str) -> None:
        """Fix the limits and name the axes, before anything is drawn."""
        self.ax.set(xlim=across, ylim=up)
        style.dress(self.ax, x_label, y_label, title)
        width, height = style.room(self.ax)
        Scale("").mark(self.ax.xaxis, *across, width)
        Scale("").mark(self.ax.yaxis, *up, height)

    def name_ticks(self, axis: Axis, places: Any, names: list[str], size: float) -> None:
        axis.set_ticks(places, names, parse_math=False, fontsize=size, color=style.INK)
        axis.set_tick_params(length=0)

    def path(self, x: Any, y: Any, **look: Any) -> None:
        self.ax.plot(x, y, **_ON_TOP | look)
        self.labels.avoid_path(x, y)

    def line(self, start: Pair, end: Pair, label: str, **look: Any) -> None:
        self.ax.plot(*zip(start, end, strict=True), **_ON_TOP | look)
        self.labels.along(label, start, end, look["color"])

    def level(self, y: float, label: str, **look: Any) -> None:
        left, right = self.ax.get_xlim()
        self.line((left, y), (right, y), label, **look)

    def upright(self, x: float, label: str, **look: Any) -> None:
        bottom, top = sorted(self.ax.get_ylim())
        self.line((x, bottom), (x, top), label, **look)

    def no_change(self, gap: float = 0) -> None:
        """After = before. `gap` is how far apart the two axes' origins are."""
        left, right = self.ax.get_xlim()
        self.line(
            (left, left + gap), (right, right + gap), "no change", gid="no-change", **style.SD_LINE
        )

    def zone(self, zone: Interval, names: list[str]) -> None:
        """Shade the selected range of x, and name each cut-off that is in view."""
        left, right = self.ax.get_xlim()
        low, high = np.clip(zone, left, right)
        self.ax.axvspan(low, high, color=SELECTED, alpha=0.07, linewidth=0, zorder=1.5, gid="zone")
        for end, name in zip(zone, names, strict=True):
            if left < end < right:
                self.upright(end, f"cut-off {name}", color=style.MUTED, linewidth=1)

    def dot(self, point: Pair, label: str, color: str, **look: Any) -> None:
        self.ax.plot(*point, color=color, **_MARKER | look)
        if label:
            self.labels.beside(label, point, color, style.TEXT_SIZE)

    def bounce(self, start: Pair, end: Pair) -> None:
        """An upright arrow up to the edge of a dot, or a plain stroke where no head would fit."""
        length = abs(end[1] - start[1]) / np.ptp(self.ax.get_ylim()) * style.room(self.ax)[1]
        if length < _SHORTEST_ARROW:
            self.path(*zip(start, end, strict=True), color=EXPECTED, linewidth=2.2, zorder=5)
            return
        look = {"arrowstyle": "-|>", "color": EXPECTED, "linewidth": 2.2, "mutation_scale": 14}
        look |= {"shrinkA": 0, "shrinkB": 6}
        self.ax.annotate("", end, start, arrowprops=look, zorder=5).set_in_layout(False)
        self.labels.avoid_path(*zip(start, end, strict=True))
