"""Points: one dot each while they can be told apart, and shades of density beyond that."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdline.views.figures.marks import MOST_DOTS, Dots, Floats, Panel, Points
from sdline.views.figures.scales import Pair

_FEWEST_TIES = 10
_CELL_POINTS = 3.0  # the side of one cell of the density
_SHADES = 47


class Shades(NamedTuple):
    """How many points fall in each cell of a grid, from the bottom row up."""

    totals: Floats
    across: Pair
    up: Pair
    color: str
    id: str

    def pixels(self) -> NDArray[np.uint8]:
        """RGBA, from the top row down. The palest is plain to see, as a lone point matters most."""
        depth = np.round(_SHADES * (self.totals / max(self.totals.max(), 1)) ** 0.6) / _SHADES
        pixels = np.empty((*depth.shape, 4), np.uint8)
        pixels[..., :3] = list(bytes.fromhex(self.color[1:]))
        pixels[..., 3] = 255 * (0.35 + 0.65 * depth) * (self.totals > 0)
        return pixels[::-1]


def stacked(x: Floats, y: Floats, counts: Floats | None) -> tuple[Floats, Floats, Floats | None]:
    """With tied points as one, where so many are tied that equal dots would mislead."""
    places, which = np.unique(x + 1j * y, return_inverse=True)  # far faster than by rows
    if len(x) - len(places) < max(_FEWEST_TIES, len(x) / 5):
        return x, y, counts
    return places.real, places.imag, np.bincount(which, counts).astype(float)


def dots_or_shades(points: Points, panel: Panel, width: float, height: float) -> Dots | Shades:
    if len(points.x) > points.most_dots:
        return _shades(points, panel, width, height)
    x, y, counts = stacked(points.x, points.y, points.counts)
    size = np.clip(width / 350, 0.6, 1) * np.interp(
        len(x), [10, 30, 300, MOST_DOTS], [8, 6.5, 4.5, 2.8]
    )
    if counts is not None and len(x) and counts.max() > counts.min():
        size = np.sqrt(np.maximum(counts * min(size**2, 260 / counts.max()), 3))
    opacity = float(np.interp(len(x), [30, 1000], [0.85, 0.5]))
    return Dots(x, y, points.color, size, opacity=opacity, id=points.id)


def _cells(values: Floats, low: float, high: float, length: float) -> tuple[float, float, int]:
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


def _shades(points: Points, panel: Panel, width: float, height: float) -> Shades:
    left, right, columns = _cells(points.x, *panel.x.ends, width)
    bottom, top, rows = _cells(points.y, *panel.y.ends, height)
    across, up = (points.x - left) / (right - left), (points.y - bottom) / (top - bottom)
    shown = (across >= 0) & (across < 1) & (up >= 0) & (up < 1)
    cells = (up[shown] * rows).astype(int) * columns + (across[shown] * columns).astype(int)
    counts = None if points.counts is None else points.counts[shown]
    totals = np.bincount(cells, counts, rows * columns).reshape(rows, columns).astype(float)
    return Shades(totals, (left, right), (bottom, top), points.color, points.id)
