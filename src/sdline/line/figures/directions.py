"""Two panels: the line of y on x, which looks up and down, beside that of x on y."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from sdline.core.errors import SdlineError
from sdline.core.formulas import name_of_spread
from sdline.line.figures.frame import Frame, Limits, points_of
from sdline.views.figures import style
from sdline.views.figures.figure import Figure
from sdline.views.figures.marks import Dots, Floats, Line

if TYPE_CHECKING:
    from sdline.line.summary import Summary

_MOST_RESIDUALS = 150
_MOST_DISTINCT = 20  # up to this many values, each has a strip of its own
_NORMAL_EDGES = np.arange(-2.5, 3)


def side_by_side(
    summary: Summary, limits: Limits | None, fill: Callable[[Frame, bool], None]
) -> Figure:
    """`fill` draws one panel, and is told whether that is the one for y on x."""
    if summary.r is None:
        raise SdlineError(f"{summary.name_y} is constant, so there is only one line to show.")
    scatter = points_of(summary)
    left, right = (Frame(summary, limits, scatter=scatter) for _ in range(2))
    fill(left, True)
    fill(right, False)
    return Figure([left, right], size=(9.5, 4.8), columns=2)


def _ordered(vertical: bool, first: Any, second: Any) -> tuple[Any, Any]:
    """From (x, y) to (given, predicted), or back."""
    return (first, second) if vertical else (second, first)


def residuals(frame: Frame, vertical: bool) -> None:
    way = "vertical" if vertical else "horizontal"
    heading = f"{way.title()} residuals"
    if frame.scatter is None:
        given, error = np.linspace(-2, 2, 9), frame.summary.rms_error / frame.summary.sd_y
        starts, ends = frame.r * given - error, frame.r * given + error
        heading += f": ± one {name_of_spread(frame.summary.n, frame.summary.ddof)}"
    else:
        given, ends = _ordered(vertical, frame.z_x, frame.z_y)
        if len(given) > _MOST_RESIDUALS:
            pool = np.flatnonzero(frame.scatter.random)
            some = np.random.default_rng(0).permutation(pool)[:_MOST_RESIDUALS]
            given, ends = given[some], ends[some]
            heading += f" of {len(some)} points"
        starts = frame.r * given
    frame.heading = (heading,)
    frame.cloud()
    tips = frame.at(*_ordered(vertical, given[:, None], np.column_stack([starts, ends])))
    stroke = style.Stroke(style.BLUE if vertical else style.VERMILION, opacity=0.6)
    frame.add(Line(*tips, stroke, id=f"{way}-residuals"))
    (frame.y_on_x if vertical else frame.x_on_y)()
    frame.averages()


def graph_of_averages(frame: Frame, vertical: bool) -> None:
    if frame.scatter is None:
        edges, given = _NORMAL_EDGES, _NORMAL_EDGES[1:] - 0.5
        means, counts = frame.r * given, np.ones(len(given))
    else:
        columns = _ordered(vertical, frame.z_x, frame.z_y)
        edges, given, means, counts = _strip_means(*columns, frame.scatter.weights)
    strip = "column" if vertical else "row"
    frame.heading = (f"{strip.title()} means",)
    frame.cloud(style.FAINT_DOTS)
    rule, units = (frame.upright, frame.units_x) if vertical else (frame.level, frame.units_y)
    for edge in edges:
        rule(units.at(edge), style.Stroke(style.DOTS, 0.6, opacity=0.35))
    (frame.y_on_x if vertical else frame.x_on_y)()
    frame.sd_line()
    x, y = frame.at(*_ordered(vertical, given, means))
    sizes = np.sqrt(25 + 65 * counts / counts.max())
    rim = style.Stroke(style.BLUE if vertical else style.VERMILION, 2)
    frame.add(
        Dots(x, y, style.WHITE, sizes, "circle" if vertical else "square", rim, id=f"{strip}-means")
    )


def _strip_means(given: Floats, other: Floats, counts: Floats) -> tuple[Floats, ...]:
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
