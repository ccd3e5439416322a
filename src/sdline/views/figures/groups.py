"""Small multiples: a panel per group on common axes, each with the line of all groups behind it."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sdline.core.errors import SdlineError
from sdline.core.summary import Summary
from sdline.sources.groups.result import GroupFits
from sdline.views import numbers
from sdline.views.answers.groups import key_text
from sdline.views.figures.parts import style
from sdline.views.figures.parts.dots import MOST_DOTS, draw_points
from sdline.views.figures.parts.frame import Frame, span
from sdline.views.figures.parts.panels import panels, share_y_with_left
from sdline.views.figures.parts.scales import Scale

MOST_PANELS = 16

_HEADING_POINTS = 36.0  # room for a panel's two-line heading


def _places(result: GroupFits) -> list[int]:
    """The largest groups that have a line, in the order of their keys."""
    fitted = np.flatnonzero(~np.isnan(result.basis.slope))
    largest = np.argsort(-result.basis.n[fitted], kind="stable")[:MOST_PANELS]
    return sorted(fitted[largest].tolist())


def _columns(count: int) -> int:
    return count if count < 4 else 2 if count == 4 else 3 if count < 10 else 4


def gallery(result: GroupFits) -> list[dict[str, Any]]:
    return [{}] if _places(result) else []


def size(result: GroupFits, **options: Any) -> tuple[float, float]:
    count = max(len(_places(result)), 1)
    columns = _columns(count)
    return min(4.5 + 1.5 * columns, 10), 1.6 + 2.3 * -(-count // columns)


def draw(result: GroupFits, ax: Axes) -> Axes:
    places, pooled = _places(result), result.pooled
    if not places or pooled is None:
        raise SdlineError("No group has a line, so there is nothing to draw.")
    columns, keys = _columns(len(places)), result.keys()
    summaries = [summary for summary in result.summaries(places) if summary is not None]
    axes = panels(ax, len(places), columns, _HEADING_POINTS + 10)
    frames = [_on_common_axes(s, panel, pooled) for s, panel in zip(summaries, axes, strict=True)]
    spans_x = span([frame.x.at(z) for frame in frames for z in (frame.z_x.min(), frame.z_x.max())])
    spans_y = span([frame.y.at(z) for frame in frames for z in (frame.z_y.min(), frame.z_y.max())])
    for at, (place, frame) in enumerate(zip(places, frames, strict=True)):
        frame.span_x = frame.x.z(spans_x[0]), frame.x.z(spans_x[1])
        frame.span_y = frame.y.z(spans_y[0]), frame.y.z(spans_y[1])
        _draw_panel(frame, key_text(keys[place]), pooled, MOST_DOTS // len(places))
        if at % columns:
            share_y_with_left(frame.ax)
        if at + columns < len(places):
            frame.ax.tick_params(labelbottom=False)
            frame.ax.xaxis.get_offset_text().set_visible(False)
    title = f"{frames[0].name_y} on {frames[0].name_x} by {', '.join(map(str, result.by))}"
    if len(places) < len(result):
        title = f"The {len(places)} largest of {len(result):,} groups: {title}"
    style.dress(ax, Scale.of(pooled, "x").label, Scale.of(pooled, "y").label)
    # The holder has no ticks, so its names must step over those of the panels.
    ticks = axes[0].yaxis.get_major_formatter().format_ticks(list(axes[0].get_yticks()))
    ax.yaxis.labelpad = 12 + max(style.extent(tick, style.SMALL_SIZE)[0] for tick in ticks)
    ax.xaxis.labelpad = 34 if result.dates_x else 22
    style.entitle(ax, f"{title}. Dashed: all groups together.", pad=_HEADING_POINTS + 4)
    return ax


def _on_common_axes(summary: Summary, ax: Axes, pooled: Summary) -> Frame:
    frame = Frame(summary, ax)
    own, whole = summary.exact_moments(), pooled.exact_moments()
    x, y = Scale.of(pooled, "x"), Scale.of(pooled, "y")
    frame.x = replace(x, centre=x.centre + float(own.mean_x - whole.mean_x), sd=summary.sd_x)
    frame.y = replace(
        y, centre=y.centre + float(own.mean_y - whole.mean_y), sd=summary.sd_y or y.sd
    )
    return frame


def _draw_panel(frame: Frame, key: str, pooled: Summary, most_dots: int) -> None:
    summary, ax = frame.summary, frame.ax
    frame.dress("")
    ax.set(xlabel="", ylabel="")
    facts = f"slope {numbers.number(summary.slope, 3, whole=False)}, n = {summary.n:,}"
    width, size = style.room(ax)[0], style.SMALL_SIZE + 0.5
    heading = "\n".join(style.fitted(line, width, size, lines=1) for line in (key, facts))
    ax.set_title(heading, loc="left", y=1, pad=4, fontsize=size, color=style.INK, parse_math=False)
    if frame.scatter is None:
        frame.cloud()
    else:
        points = frame.at(frame.z_x, frame.z_y)
        draw_points(ax, *points, frame.scatter.stands_for, most_dots=max(most_dots, 600))
    x, y, ends = Scale.of(pooled, "x"), Scale.of(pooled, "y"), np.array(ax.get_xlim())
    look: style.Look = style.SD_LINE | {"color": style.MUTED, "linewidth": 1.1}
    ax.plot(ends, y.at((pooled.r or 0) * x.z(ends)), zorder=2.5, **look)
    own = np.array([frame.z_x.min(), frame.z_x.max()])
    frame.path(own, (summary.r or 0) * own, **style.Y_ON_X)
