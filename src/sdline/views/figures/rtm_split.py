"""A change split into its parts. Every bar starts at 0, so an interval is read against 0."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes

from sdline.core.summary import Interval
from sdline.views.answers.rtm_phrases import Scale, interval_name
from sdline.views.figures.parts import style
from sdline.views.figures.parts.frame import span
from sdline.views.figures.rtm_canvas import Canvas, Look, axis_name

_THICKNESS = 0.4


class Bar(NamedTuple):
    name: str
    value: float
    color: str
    interval: Interval | None = None


def draw_split(ax: Axes, bars: Sequence[Bar], scale: Scale, level: float, title: str) -> None:
    """The first bar is the whole, and the others add up to it."""
    canvas = Canvas(ax)
    reach = [0, *(end for bar in bars for end in (bar.value, *(bar.interval or ())))]
    name = axis_name("change in the mean, after minus before", scale.unit)
    canvas.dress(span(reach), (0.6 - len(bars), 0.75), name, "", title)
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
    ax.axhline(-0.36, color=style.DOTS, linewidth=0.8)
    for at, bar in enumerate(bars):
        ax.barh(-at, bar.value, _THICKNESS, color=bar.color, gid=f"bar-{at}")
        ax.vlines(0, -at - 0.26, -at + 0.26, color=style.INK, linewidth=1.2, zorder=3)
        text = f"{bar.name}: {scale.signed(bar.value)}"
        if bar.interval is not None:
            text += f" ({interval_name(level)} {scale.interval(bar.interval)})"
            whisker: Look = {"marker": "|", "markersize": 14, "mew": 2, "linewidth": 2}
            ax.plot(bar.interval, [-at, -at], color=style.INK, gid="interval", **whisker)
        ax.text(
            0,
            -at + 0.3,
            style.fitted(text, style.room(ax)[0], style.TITLE_SIZE, 1),
            transform=ax.get_yaxis_transform(),
            fontsize=style.TITLE_SIZE,
            color=style.INK if bar.color == style.DOTS else bar.color,
            va="bottom",
            parse_math=False,
        )
