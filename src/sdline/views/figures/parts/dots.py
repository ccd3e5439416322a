"""Points: one dot each while they can be told apart, and shades of density beyond that."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm, to_rgba
from numpy.typing import NDArray

from sdline.views.figures.parts import style

MOST_DOTS = 3000

_FEWEST_TIES = 10
_CELL_POINTS = 3.0  # the side of one cell of the density


def stacked(
    x: NDArray[np.float64], y: NDArray[np.float64], counts: NDArray[np.float64] | None
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64] | None]:
    """With tied points as one, where so many are tied that equal dots would mislead."""
    places, which = np.unique(np.column_stack([x, y]), axis=0, return_inverse=True)
    if len(x) - len(places) < max(_FEWEST_TIES, len(x) / 5):
        return x, y, counts
    return places[:, 0], places[:, 1], np.bincount(which, counts).astype(float)


def draw_points(
    ax: Axes,
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    counts: NDArray[np.float64] | None = None,
    *,
    color: str = style.DOTS,
    gid: str = "points",
    most_dots: int = MOST_DOTS,
) -> None:
    """Set the axes' limits first. A dot's area grows with its count."""
    if len(x) > most_dots:
        _draw_density(ax, x, y, counts, color, gid)
        return
    x, y, counts = stacked(x, y, counts)
    scale = min(1.0, max(0.6, style.room(ax)[0] / 350))
    size = scale * float(np.interp(len(x), [30, 300, MOST_DOTS], [6.5, 4.5, 2.8]))
    alpha = float(np.interp(len(x), [30, 1000], [0.85, 0.5]))
    if counts is not None and len(x) and counts.max() > counts.min():
        areas = np.maximum(counts * min(size**2, 260 / counts.max()), 3)
        ax.scatter(x, y, s=areas, color=color, alpha=alpha, linewidths=0, gid=gid, zorder=2)
    else:
        ax.plot(x, y, "o", color=color, alpha=alpha, markersize=size, mew=0, gid=gid, zorder=2)


def _cells(
    values: NDArray[np.float64], low: float, high: float, length: float
) -> tuple[float, float, int]:
    """The two ends of a row of cells, and their number.

    Rounded values would fall unevenly into cells and make false stripes, so there each cell is a
    whole number of rounding steps wide.
    """
    cells = int(np.clip(length / _CELL_POINTS, 10, 200))
    side = (high - low) / cells
    distinct = np.unique(values[:: len(values) // 5000 + 1])
    gaps = np.diff(distinct)
    if len(gaps) and gaps.min() > side / 10:
        step = gaps.min()
        side = step * round(side / step) if step < side else step / np.ceil(step / side / 3)
        edge = distinct[0] - min(step, side) / 2
        low = edge - side * np.ceil((edge - low) / side)
        cells = int(np.ceil((high - low) / side))
    return low, low + cells * side, cells


def _draw_density(
    ax: Axes,
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    counts: NDArray[np.float64] | None,
    color: str,
    gid: str,
) -> None:
    width, height = style.room(ax)
    left, right, columns = _cells(x, *ax.get_xlim(), width)
    bottom, top, rows = _cells(y, *ax.get_ylim(), height)
    across, up = (x - left) / (right - left), (y - bottom) / (top - bottom)
    shown = (across >= 0) & (across < 1) & (up >= 0) & (up < 1)
    cells = (up[shown] * rows).astype(int) * columns + (across[shown] * columns).astype(int)
    totals = np.bincount(cells, None if counts is None else counts[shown], rows * columns)
    # The palest shade is still plain to see, since a lone far point matters most.
    shades = LinearSegmentedColormap.from_list(
        "density", [to_rgba(color, 0.35), to_rgba(color)], N=48
    )
    ax.imshow(
        np.ma.masked_equal(totals.reshape(rows, columns), 0),
        cmap=shades,
        norm=PowerNorm(0.6, 0, max(totals.max(), 1)),
        extent=(left, right, bottom, top),
        origin="lower",
        aspect=ax.get_aspect(),
        interpolation="none",
        gid=gid,
        zorder=1,
    )
