"""Axes set up for one summary. Everything is given in z-scores, which no scale can overflow."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes

from sdline.core.errors import SdlineError
from sdline.core.summary import Summary
from sdline.sources.sampling import Scatter, scatter_of
from sdline.views import numbers
from sdline.views.figures.parts import style
from sdline.views.figures.parts.dots import MOST_DOTS, draw_points, stacked
from sdline.views.figures.parts.labels import Labels, Pair
from sdline.views.figures.parts.scales import Scale

Limits: TypeAlias = Sequence[Sequence[float]]
"""((left, right), (bottom, top)), in the units of the axes."""

ELLIPSE_RADIUS = 2.4477  # √(−2 ln 0.05): it holds 95% of a normal cloud

_MOST_ROWS = 500_000
_REACH_OF_SUMMARIES = 3.0
_MARGIN = 0.07
_LONGEST_PAIR_OF_NAMES = 26


def points_of(summary: Summary) -> Scatter | None:
    return None if summary.cloud is None else scatter_of(summary, _MOST_ROWS)


def span(values: Any) -> Pair:
    """From the least to the greatest, with a margin."""
    low, high = float(np.min(values)), float(np.max(values))
    margin = (high - low) * _MARGIN or 1
    return low - margin, high + margin


def _checked(limits: Limits) -> Limits:
    ends = np.array(limits, dtype=float)
    if ends.shape != (2, 2) or not (np.isfinite(ends).all() and (ends[:, 0] < ends[:, 1]).all()):
        raise SdlineError(
            f"limits is {limits}. Give ((left, right), (bottom, top)), each pair in rising order."
        )
    return limits


class Frame:
    """`include` lists further points, in z-scores, that must be in view."""

    def __init__(
        self,
        summary: Summary,
        ax: Axes,
        *,
        standard: bool = False,
        limits: Limits | None = None,
        include: Iterable[Pair] = (),
        scatter: Scatter | None = None,
    ) -> None:
        self.summary, self.ax, self.labels = summary, ax, Labels(ax)
        self.x = Scale.of(summary, "x", standard=standard)
        self.y = Scale.of(summary, "y", standard=standard)
        self.scatter = scatter or points_of(summary)
        if self.scatter is None:
            self.z_x = self.z_y = np.array([-1, 1]) * _REACH_OF_SUMMARIES
        else:
            self.z_x, self.z_y = self.scatter.z_scores(summary)
        more = np.array(list(include), dtype=float).reshape(-1, 2).T
        self.span_x = span([self.z_x.min(), self.z_x.max(), *more[0]])
        self.span_y = span([self.z_y.min(), self.z_y.max(), *more[1]])
        if standard:
            reach = max(map(abs, self.span_x + self.span_y))
            self.span_x = self.span_y = -reach, reach
            ax.set_aspect("equal")
        if limits is not None:
            (left, right), (bottom, top) = _checked(limits)
            self.span_x = self.x.z(left), self.x.z(right)
            self.span_y = self.y.z(bottom), self.y.z(top)
        ax.patch.set_gid("frame")

        names = style.one_line(summary.name_x), style.one_line(summary.name_y)
        self.name_x, self.name_y = names
        if sum(map(len, names)) > _LONGEST_PAIR_OF_NAMES or names[0] == names[1]:
            # Such names would not fit along a line, so the axes say what x and y stand for.
            self.name_x, self.name_y = "x", "y"
            self.x, self.y = (
                scale if name == letter else replace(scale, label=f"{letter}: {scale.label}")
                for scale, name, letter in zip((self.x, self.y), names, "xy", strict=True)
            )

    def dress(self, title: str) -> None:
        """Fix the limits and name the axes. Call it before drawing anything."""
        self.ax.set_xlim(*map(self.x.at, self.span_x))
        self.ax.set_ylim(*map(self.y.at, self.span_y))
        self.ax.apply_aspect()
        style.dress(self.ax, self.x.label, self.y.label, title)
        width, height = style.room(self.ax)
        self.x.mark(self.ax.xaxis, *self.ax.get_xlim(), width)
        self.y.mark(self.ax.yaxis, *self.ax.get_ylim(), height)

    def facts(self) -> str:
        """r and n, and what the grey stands for where it is not one dot per pair."""
        summary, scatter = self.summary, self.scatter
        facts = [f"{self.name_y} is constant"]
        if summary.r is not None:
            facts = [f"r = {numbers.correlation(summary.r)}"]
        if summary.n is not None:
            facts.append(f"n = {summary.n:,}")
        if scatter is not None and len(scatter.x) > MOST_DOTS:
            facts.append("darker is denser" + " (from a sample)" * scatter.sampled)
        elif scatter is not None:
            *_, counts = stacked(scatter.x, scatter.y, scatter.counts)
            facts += ["larger dots count more"] * bool(counts is not None and np.ptp(counts))
        return ", ".join(facts)

    def at(self, z_x: Any, z_y: Any) -> tuple[Any, Any]:
        return self.x.at(z_x), self.y.at(z_y)

    def path(self, z_x: Any, z_y: Any, **look: Any) -> None:
        """A line through given points, which labels keep clear of."""
        x, y = self.at(np.asarray(z_x, dtype=float), np.asarray(z_y, dtype=float))
        self.ax.plot(x, y, zorder=look.pop("zorder", 3), **look)
        self.labels.avoid_path(x, y)

    def line(self, direction: Pair, label: str = "", **look: Any) -> None:
        """A line through the point of averages, right across the frame."""
        step = np.array(direction) / np.hypot(*direction)
        reach = np.hypot(max(map(abs, self.span_x)), max(map(abs, self.span_y)))
        z_x, z_y = np.outer(step, [-reach, reach])
        if label:
            self.ax.plot(*self.at(z_x, z_y), zorder=3, **look)
            start, end = zip(*self.at(z_x, z_y), strict=True)
            self.labels.along(label, start, end, look["color"])
        else:
            self.path(z_x, z_y, **look)

    def y_on_x(self, more: str = "") -> None:
        label = f"{self.name_y} on {self.name_x}{more}"
        self.line((1, self.summary.r or 0), label, gid="y-on-x", **style.Y_ON_X)

    def x_on_y(self, more: str = "") -> None:
        if (r := self.summary.r) is not None:
            label = f"{self.name_x} on {self.name_y}{more}"
            self.line((abs(r), -1 if r < 0 else 1), label, gid="x-on-y", **style.X_ON_Y)

    def sd_line(self, more: str = "") -> None:
        if r := self.summary.r:
            self.line((1, np.sign(r)), f"SD line{more}", gid="sd-line", **style.SD_LINE)

    def dot(self, z_x: float, z_y: float, label: str, color: str, **look: Any) -> None:
        marker: style.Look = {
            "marker": "o",
            "markersize": 8,
            "mec": "white",
            "mew": 1.2,
            "zorder": 5.5,
        }
        self.ax.plot(*self.at(z_x, z_y), color=color, **marker | look)
        if label:
            self.labels.beside(label, self.at(z_x, z_y), color)

    def averages(self, label: str = "point of averages") -> None:
        self.dot(0, 0, label, style.INK, marker="D", gid="averages")

    def cloud(self, *, faint: bool = False) -> None:
        """The points or, from summaries alone, the ellipse that they imply."""
        if self.scatter is not None:
            x, y = self.at(self.z_x, self.z_y)
            color = style.FAINT_DOTS if faint else style.DOTS
            draw_points(self.ax, x, y, self.scatter.stands_for, color=color)
            self.labels.avoid_dots(x, y)
        elif self.summary.r is not None:
            angle = np.linspace(0, 2 * np.pi, 121)
            z_x = ELLIPSE_RADIUS * np.cos(angle)
            z_y = ELLIPSE_RADIUS * np.cos(angle - np.arccos(self.summary.r))
            look: style.Look = {"facecolor": style.PALE, "edgecolor": style.DOTS, "linewidth": 0.8}
            self.ax.fill(*self.at(z_x, z_y), gid="ellipse", zorder=1, **look)

    def explain_ellipse(self) -> None:
        if self.scatter is None and (r := self.summary.r) is not None and abs(r) < 0.995:
            side = ELLIPSE_RADIUS * np.sqrt((1 - abs(r)) / 2)
            edge = self.at(side if r < 0 else -side, side)
            self.labels.beside("95% of a\nnormal cloud", edge, style.MUTED)
