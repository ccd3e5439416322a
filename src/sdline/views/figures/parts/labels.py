"""Labels that find their own places, clear of each other and inside the frame.

They are placed each time the figure is drawn, because only then are its size and limits final.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Text
from numpy.typing import ArrayLike, NDArray

from sdline.views.figures.parts import style

Pair = tuple[float, float]
Floats = NDArray[np.float64]

# Distances are in points. Costs are relative: covering one dot costs about 1.
_GAP = 3.0
_STEP = 3.0
_CROSSING_COST = 3.0
_CROWDING_COST = 0.7
_INTERRUPTING_COST = 3.0
_STRAYING_COST = 6.0
_MOST_DOTS = 300
_RINGS = (9.0, 20.0, 38.0, 60.0, 90.0, 125.0)
_BACKING = {"facecolor": "white", "alpha": 0.6, "linewidth": 0, "pad": 0.8}
_SHRINKING = (1.0, 0.85, 0.7)


class _Places(NamedTuple):
    """Where a label might go: centres, one angle for all, and how unwelcome each is."""

    centres: Floats
    angle: float
    costs: Floats


@dataclass(frozen=True, slots=True)
class _Label:
    text: Text
    size: float
    anchors: Floats
    """A point, or the two ends of a line."""
    leader: Line2D | None = None


class Labels(Artist):
    """The labels of one axes. Those added first get the best places.

    Give coordinates in the data's units. A label for which there is no room at all is left out.
    """

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._labels: list[_Label] = []
        self._paths: list[Floats] = []
        self._dots = np.empty((0, 2))
        self.set_zorder(-1)  # drawn, and so placed, before any of its texts
        self.set_in_layout(False)
        ax.add_artist(self)

    def along(
        self, text: str, start: Pair, end: Pair, color: str, size: float = style.TEXT_SIZE
    ) -> None:
        """Write along a straight line, as near to its `end` as there is room."""
        anchors = np.array([start, end], dtype=float)
        self._labels.append(_Label(self._text(text, color), size, anchors))
        self._paths.append(anchors)

    def beside(
        self, text: str, point: Pair, color: str = style.INK, size: float = style.SMALL_SIZE
    ) -> None:
        """Write near a point, with a leader if it has to be some way off."""
        leader = Line2D([], [], color=color, linewidth=0.6, transform=self._ax.transAxes, zorder=5)
        leader.set_in_layout(False)
        self._ax.add_artist(leader)
        anchors = np.array([point], dtype=float)
        self._labels.append(_Label(self._text(text, color), size, anchors, leader))
        self._paths.append(np.repeat(anchors, 2, axis=0))

    def avoid_path(self, x: ArrayLike, y: ArrayLike) -> None:
        self._paths.append(np.column_stack([x, y]).astype(float))

    def avoid_dots(self, x: ArrayLike, y: ArrayLike) -> None:
        dots = np.column_stack([x, y])
        self._dots = np.concatenate([self._dots, dots[:: len(dots) // _MOST_DOTS + 1]])

    def _text(self, text: str, color: str) -> Text:
        written = self._ax.text(
            0.5,
            0.5,
            "\n".join(map(style.one_line, text.split("\n"))),
            transform=self._ax.transAxes,
            color=color,
            ha="center",
            va="center",
            rotation_mode="anchor",
            parse_math=False,
            zorder=6,
        )
        written.set_in_layout(False)
        return written

    def _in_points(self, data: Floats) -> Floats:
        pixels = self._ax.transData.transform(data) - self._ax.bbox.p0
        return np.asarray(pixels * 72 / self._ax.figure.dpi)

    def draw(self, renderer: RendererBase) -> None:
        frame = np.array(style.room(self._ax))
        dots, taken = self._in_points(self._dots), np.empty((0, 2))
        traces = [_trace(self._in_points(path), frame) for path in self._paths]
        for label in self._labels:
            anchors = self._in_points(label.anchors)
            # A line's label may sit on it, and is misread if it lies closer to another line.
            pairs = zip(self._paths, traces, strict=False)
            others = [trace for path, trace in pairs if path is not label.anchors]
            lines = np.concatenate([taken, *others, *traces[len(self._paths) :]])
            found = _best_place(label, anchors, frame, taken, lines, dots)
            label.text.set_visible(found is not None)
            if label.leader:
                label.leader.set_data([], [])
            if found is None:
                continue
            centre, angle, size, half = found
            # A label that interrupts its own line hides it; any other lets the points show.
            astride = not label.leader and abs((centre - anchors[0]) @ _turn(angle)[1]) < 1
            label.text.set_bbox(_BACKING | {"alpha": 1, "pad": 2} if astride else _BACKING)
            label.text.set(position=centre / frame, rotation=np.degrees(angle), fontsize=size)
            taken = np.concatenate([taken, centre + _filled(half) @ _turn(angle)])
            leader = np.array([anchors[0], np.clip(anchors[0], centre - half, centre + half)])
            if label.leader and np.hypot(*(leader[1] - leader[0])) > _RINGS[0] + _GAP:
                label.leader.set_data(*(leader / frame).T)
                traces.append(_trace(leader, frame))


def _best_place(
    label: _Label, anchors: Floats, frame: Floats, taken: Floats, lines: Floats, dots: Floats
) -> tuple[Floats, float, float, Floats] | None:
    """A centre, an angle, a type size, and half of the label's width and height."""
    for size in label.size * np.array(_SHRINKING):
        half = np.array(style.extent(label.text.get_text(), size)) / 2
        places = (_around if label.leader else _along)(anchors, half, frame)
        reach = half @ abs(_turn(places.angle)) + 1
        free = ((places.centres >= reach) & (places.centres <= frame - reach)).all(axis=1)
        free &= _covered(places, half + _GAP, taken) == 0
        free &= bool(((anchors >= 0) & (anchors <= frame)).all()) or not label.leader
        if free.any():
            costs = places.costs + np.sqrt(_covered(places, half, dots))
            costs += _CROSSING_COST * np.sqrt(_covered(places, half, lines))
            costs += _CROWDING_COST * np.sqrt(_covered(places, half + 2 * _GAP, lines))
            return places.centres[np.where(free, costs, np.inf).argmin()], places.angle, size, half
    return None


def _turn(angle: float) -> Floats:
    """Its rows are the unit vectors along and across a text at this angle."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, sin], [-sin, cos]])


def _covered(places: _Places, half: Floats, points: Floats) -> NDArray[Any]:
    """How many of `points` the label would cover, at each place."""
    turn = _turn(places.angle).T
    centres, points = places.centres @ turn, points @ turn
    inside = abs(centres[:, :1] - points[:, 0]) < half[0]
    inside &= abs(centres[:, 1:] - points[:, 1]) < half[1]
    return np.asarray(inside.sum(axis=1))


def _filled(half: Floats) -> Floats:
    """Points all over a label, too close together for another to slip between them."""
    along, across = (np.linspace(-h, h, int(h / _GAP) + 2) for h in half)
    return np.stack(np.meshgrid(along, across), axis=-1).reshape(-1, 2)


def _visible(start: Floats, end: Floats, frame: Floats) -> Floats:
    """The ends of the part of a segment that is inside the frame, if any part is."""
    step = np.where(end == start, 1e-12, end - start)
    crossings = np.array([(-1e-6 - start) / step, (frame + 1e-6 - start) / step])
    first, last = max(0, *crossings.min(axis=0)), min(1, *crossings.max(axis=0))
    return np.asarray(start + np.outer([first, last] if first <= last else [], end - start))


def _trace(path: Floats, frame: Floats) -> Floats:
    """Evenly spaced points along a path."""
    path = _visible(path[0], path[1], frame) if len(path) == 2 else np.clip(path, -9, frame + 9)
    if not len(path):
        return path
    travelled = np.concatenate([[0], np.hypot(*np.diff(path, axis=0).T).cumsum()])
    stops = np.arange(0, travelled[-1] + _STEP, _STEP)
    return np.column_stack([np.interp(stops, travelled, values) for values in path.T])


def _along(anchors: Floats, half: Floats, frame: Floats) -> _Places:
    ends = _visible(anchors[0], anchors[1], frame)
    if not len(ends):
        return _Places(ends, 0.0, np.empty(0))
    run, rise = ends[1] - ends[0]
    angle = float(np.arctan(rise / run)) if abs(run) > 1e-6 else np.pi / 2
    shares = np.linspace(1, 0, 41)
    on_line = ends[0] + np.outer(shares, ends[1] - ends[0])
    aside = _turn(angle)[1] * (half[1] + _GAP)
    # Lines that cross in the middle are easiest to tell apart at their ends.
    costs = 14 * np.minimum(shares + 0.08, 1 - shares)
    return _Places(
        np.concatenate(
            [on_line + aside, on_line - aside, on_line, *(on_line + k * aside for k in (2, -2))]
        ),
        angle,
        np.concatenate([costs, costs, costs + _INTERRUPTING_COST, *[costs + _STRAYING_COST] * 2]),
    )


def _around(anchors: Floats, half: Floats, frame: Floats) -> _Places:
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    clearance = half * np.clip(2 * directions, -1, 1)
    centres = np.concatenate([anchors[0] + ring * directions + clearance for ring in _RINGS])
    return _Places(centres, 0.0, np.repeat(_RINGS, len(angles)) / 22)
