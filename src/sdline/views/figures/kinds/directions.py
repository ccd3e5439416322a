"""Vertical residuals for the line of y on x, beside horizontal ones for the line of x on y."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from sdline.core.errors import SdlineError
from sdline.views.figures.kinds.request import Request
from sdline.views.figures.parts import style
from sdline.views.figures.parts.frame import Frame, points_of
from sdline.views.figures.parts.panels import panels, share_y_with_left

_MOST_RESIDUALS = 150


@dataclass(frozen=True, slots=True)
class Direction:
    """The way in which one of the two regression lines measures its errors."""

    vertical: bool

    @property
    def color(self) -> str:
        return style.BLUE if self.vertical else style.VERMILION

    def ordered(self, first: Any, second: Any) -> tuple[Any, Any]:
        """From (x, y) to (given, predicted), or back."""
        return (first, second) if self.vertical else (second, first)

    def draw_line(self, frame: Frame) -> None:
        (frame.y_on_x if self.vertical else frame.x_on_y)()


def both_directions(request: Request, ax: Axes) -> Iterator[tuple[Frame, Direction]]:
    """Yield a panel for each line, and tidy up once the caller has drawn both."""
    summary = request.summary
    if summary.r is None:
        raise SdlineError(f"{summary.name_y} is constant, so there is only one line to show.")
    scatter, (left, right) = points_of(summary), panels(ax, 2, 2)
    for panel in (left, right):
        yield (
            Frame(summary, panel, limits=request.limits, scatter=scatter),
            Direction(panel is left),
        )
    share_y_with_left(right)


def draw_directions(request: Request, ax: Axes) -> None:
    r = request.summary.r or 0.0
    for frame, direction in both_directions(request, ax):
        title = f"{'Vertical' if direction.vertical else 'Horizontal'} residuals"
        if frame.scatter is None:
            given = np.linspace(-2, 2, 9)
            error = request.summary.basis.alienation
            starts, ends = r * given - error, r * given + error
            title += ": ± one r.m.s. error"
        else:
            given, ends = direction.ordered(frame.z_x, frame.z_y)
            if len(given) > _MOST_RESIDUALS:
                pool = np.flatnonzero(frame.scatter.random)
                some = np.random.default_rng(0).permutation(pool)[:_MOST_RESIDUALS]
                given, ends = given[some], ends[some]
                title += f" of {len(some)} points"
            starts = r * given
        frame.dress(title)
        frame.cloud()
        direction.draw_line(frame)
        tips = [np.column_stack(frame.at(*direction.ordered(given, at))) for at in (starts, ends)]
        look: dict[str, Any] = {"color": direction.color, "linewidth": 1, "alpha": 0.6}
        segments = LineCollection(list(np.stack(tips, axis=1)), zorder=1.8, **look)
        segments.set_gid(f"{'vertical' if direction.vertical else 'horizontal'}-residuals")
        frame.ax.add_collection(segments, autolim=False)
        frame.averages("")
