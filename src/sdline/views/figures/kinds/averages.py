"""The graph of averages: each regression line follows the means of its own strips."""

import numpy as np
from matplotlib.axes import Axes

from sdline.sources.sampling import Floats
from sdline.views.figures.kinds.directions import Direction, both_directions
from sdline.views.figures.kinds.request import Request
from sdline.views.figures.parts import style
from sdline.views.figures.parts.frame import Frame

_MOST_DISTINCT = 20  # up to this many values, each has a strip of its own
_MARKER_SHARE = 0.02  # of the frame
_DIAMOND = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)])
_NORMAL_EDGES = np.arange(-2.5, 3)


def draw_averages(request: Request, ax: Axes) -> None:
    for frame, direction in both_directions(request, ax):
        strips = "Column" if direction.vertical else "Row"
        frame.dress(f"{strips} means")
        frame.cloud(faint=True)
        direction.draw_line(frame)
        frame.sd_line()
        _draw_strips(frame, direction)


def strip_means(given: Floats, other: Floats, counts: Floats) -> tuple[Floats, ...]:
    """The strips' edges; then, for those that hold points, both means and the count."""
    distinct = np.unique(given)
    if 1 < len(distinct) <= min(_MOST_DISTINCT, counts.sum() / 3):
        between = (distinct[1:] + distinct[:-1]) / 2
        edges = np.concatenate(
            [[2 * distinct[0] - between[0]], between, [2 * distinct[-1] - between[-1]]]
        )
    else:
        many = int(np.clip(np.sqrt(counts.sum()) * 0.8, 3, 12))
        edges = np.linspace(distinct[0], distinct[-1], many + 1)
    strip = np.searchsorted(edges[1:-1], given, side="right")
    totals = np.bincount(strip, counts)
    held = totals > 0
    means = (np.bincount(strip, counts * values)[held] / totals[held] for values in (given, other))
    return edges, *means, totals[held]


def _draw_strips(frame: Frame, direction: Direction) -> None:
    if frame.scatter is None:
        edges, given = _NORMAL_EDGES, _NORMAL_EDGES[1:] - 0.5
        means, counts = (frame.summary.r or 0) * given, np.ones(len(given))
    else:
        columns = direction.ordered(frame.z_x, frame.z_y)
        edges, given, means, counts = strip_means(*columns, frame.scatter.stands_for)
    for edge in edges:
        rule = frame.ax.axvline if direction.vertical else frame.ax.axhline
        scale = frame.x if direction.vertical else frame.y
        rule(scale.at(edge), color=style.DOTS, alpha=0.35, linewidth=0.6, zorder=1.5)
    x, y = frame.at(*direction.ordered(given, means))
    areas = 25 + 65 * counts / counts.max()
    gid = "column-means" if direction.vertical else "row-means"
    look: style.Look = {"facecolor": "white", "edgecolor": direction.color, "linewidths": 2}
    frame.ax.scatter(
        x, y, areas, marker="o" if direction.vertical else "s", gid=gid, zorder=7, **look
    )
    reach = _MARKER_SHARE * np.array([np.ptp(frame.ax.get_xlim()), np.ptp(frame.ax.get_ylim())])
    for point in np.column_stack([x, y]):
        frame.labels.avoid_path(*(point + reach * _DIAMOND).T)
