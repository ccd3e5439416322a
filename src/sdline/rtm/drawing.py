"""The marks that recur, and the bars of a change that is split into its parts.

Throughout, vermilion is the selected group, blue is what to expect with no treatment, and the
dashed black line is no change.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sdline.core.moments import Interval
from sdline.rtm.answer import Scale, interval_name
from sdline.views import numbers
from sdline.views.figures import style
from sdline.views.figures.marks import Area, Dots, Heading, Line, Panel
from sdline.views.figures.scales import Axis, Pair, axis_label, span
from sdline.views.figures.text import short

SELECTED, EXPECTED = style.VERMILION, style.BLUE
BOUNCE, CUT_OFF = style.Stroke(EXPECTED, 2.2), style.Stroke(style.MUTED)
NO_TREATMENT = "expected with no treatment"


def axis(name: str, unit: str, ends: Pair, note: str = "") -> Axis:
    return Axis(axis_label(short(name), unit), ends, note=note)


def no_change(panel: Panel, gap: float = 0) -> None:
    """After = before. `gap` is how far apart the two axes' origins are."""
    x = np.array(panel.x.ends)
    panel.add(Line(x, x + gap, style.SD_LINE, "no change", id="no-change"))


def shade_zone(panel: Panel, zone: Interval, spread: float, origin: float = 0) -> None:
    """Shade the selected range of x, and name each cut-off that is in view."""
    low, high = np.clip(np.subtract(zone, origin), *panel.x.ends)
    panel.add(Area([low, high, high, low], np.repeat(panel.y.ends, 2), SELECTED, 0.07, id="zone"))
    for end in zone:
        if 0 < panel.x.share(end - origin) < 1:
            panel.upright(end - origin, CUT_OFF, f"cut-off {numbers.beside(end, spread)}")


class Bar(NamedTuple):
    name: str
    value: float
    color: str
    interval: Interval | None = None


def bar_chart(bars: Sequence[Bar], across: Axis) -> Panel:
    """From the top down, each under its name, with a whisker for any interval."""
    panel = Panel(across, Axis("", (0.6 - len(bars), 0.75), names={}))
    whisker = style.Stroke(style.INK, 2)
    for at, (name, value, color, interval) in enumerate(bars):
        sides = np.repeat([-0.2 - at, 0.2 - at], 2)
        panel.add(Area([0, value, value, 0], sides, color, id=f"bar-{at}"))
        panel.add(Line(0, [-at - 0.26, -at + 0.26], style.Stroke(style.INK, 1.2)))
        if interval is not None:
            panel.add(Line(interval, -at, whisker, id="interval"))
            panel.add(Dots(interval, -at, None, 14, "tick", whisker))
        panel.add(Heading(0.3 - at, name, style.INK if color == style.DOTS else color))
    return panel


def parts_of_change(
    bars: Sequence[Bar],
    scale: Scale,
    level: float,
    what: str = "change in the mean, after minus before",
) -> Panel:
    """The first bar is the whole. Every bar starts at 0, so an interval is read against 0."""

    def with_value(bar: Bar) -> Bar:
        ends = f" ({interval_name(level)} {scale.interval(bar.interval)})" if bar.interval else ""
        return bar._replace(name=f"{bar.name}: {scale.signed(bar.value)}{ends}")

    reach = span(0, *(end for bar in bars for end in (bar.value, *(bar.interval or ()))))
    across = axis(what, scale.unit, reach)
    panel = bar_chart([*map(with_value, bars)], across)
    panel.level(-0.36, style.Stroke(style.DOTS, 0.8))
    return panel
