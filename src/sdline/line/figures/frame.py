"""A panel for one summary. Positions are computed in z-scores, so that no scale overflows."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np

from sdline.core.errors import SdlineError
from sdline.line.sampling import Scatter, scatter_of
from sdline.views import numbers
from sdline.views.figures import style
from sdline.views.figures.density import stacked
from sdline.views.figures.marks import MOST_DOTS, Area, Label, Line, Panel, Points
from sdline.views.figures.scales import CALENDAR, Axis, Pair, axis_label, span
from sdline.views.figures.text import one_line

if TYPE_CHECKING:
    from sdline.line.summary import Summary

Limits: TypeAlias = Sequence[Sequence[float]]
"""((left, right), (bottom, top)), in the units of the axes."""

_ELLIPSE_RADIUS = 2.4477  # √(−2 ln 0.05): it holds 95% of a normal cloud
_LEAST_DOT = 0.4  # of the average precision, so that no row is too small to see
_MOST_ROWS = 500_000
_REACH_OF_SUMMARIES = 3.0
_LONGEST_PAIR_OF_NAMES = 26
_FARTHEST_MEAN = 1e7  # in SDs from zero; beyond it, ticks would be too long to read
_SHORTEST_DAYS = 1e-6


@dataclass(frozen=True, slots=True)
class Units:
    """Where a z-score falls on an axis."""

    label: str
    centre: float = 0.0
    sd: float = 1.0
    dates: bool = False

    @classmethod
    def of(cls, summary: Summary, axis: Literal["x", "y"], *, standard: bool = False) -> Self:
        """The original units, less a round number if the values are very far from zero."""
        name, unit, mean, sd, is_date = (
            getattr(summary, f"{field}_{axis}") for field in ("name", "unit", "mean", "sd", "dates")
        )
        if standard:
            return cls(f"{name} (SDs from average)")
        sd = sd or (1.0 if is_date else abs(mean) / 10 or 1.0)
        if is_date and sd > _SHORTEST_DAYS and CALENDAR[0] + 9 * sd < mean < CALENDAR[1] - 9 * sd:
            return cls(name, mean, sd, dates=True)
        if abs(mean) > _FARTHEST_MEAN * sd:
            places = -math.ceil(math.log10(sd)) - 1
            exact = getattr(summary.exact_moments(), f"mean_{axis}")
            origin = round(exact, places)
            size = str(abs(origin)) if places <= 0 and abs(mean) < 1e21 else abs(float(origin))
            name += f" {numbers.MINUS if origin > 0 else '+'} {size}"
            mean = float(exact - Fraction(origin))
        return cls(axis_label(name, {"day": "days", "SD": "SDs"}.get(unit, unit)), mean, sd)

    def at(self, z: Any) -> Any:
        return self.centre + z * self.sd

    def z(self, position: Any) -> Any:
        return (position - self.centre) / self.sd

    def axis(self, z_ends: Pair) -> Axis:
        return Axis(self.label, (self.at(z_ends[0]), self.at(z_ends[1])), self.dates)


def points_of(summary: Summary) -> Scatter | None:
    return None if summary.cloud is None else scatter_of(summary, _MOST_ROWS)


class Frame(Panel):
    """`include` lists further points, in z-scores, that must be in view."""

    def __init__(
        self,
        summary: Summary,
        limits: Limits | None = None,
        *,
        standard: bool = False,
        include: Iterable[Pair] = (),
        scatter: Scatter | None = None,
        names_lines: bool = True,
    ) -> None:
        self.summary, self.limits, self.scatter = summary, limits, scatter or points_of(summary)
        self.r = summary.r or 0.0
        self.units_x = Units.of(summary, "x", standard=standard)
        self.units_y = Units.of(summary, "y", standard=standard)
        names = self.name_x, self.name_y = one_line(summary.name_x), one_line(summary.name_y)
        if names_lines and (sum(map(len, names)) > _LONGEST_PAIR_OF_NAMES or names[0] == names[1]):
            # Such names would not fit along a line, so the axes say what x and y stand for.
            self.name_x, self.name_y = "x", "y"
            self.units_x, self.units_y = (
                units if name == letter else replace(units, label=f"{letter}: {units.label}")
                for units, name, letter in zip(
                    (self.units_x, self.units_y), names, "xy", strict=True
                )
            )
        if self.scatter is None:
            self.z_x = self.z_y = np.array([-1, 1]) * _REACH_OF_SUMMARIES
        else:
            self.z_x, self.z_y = self.scatter.z_scores(summary)
        more = np.array(list(include), dtype=float).reshape(-1, 2).T
        across, up = span(self.z_x, *more[0]), span(self.z_y, *more[1])
        if standard:
            reach = max(map(abs, across + up))
            across = up = -reach, reach
        super().__init__(self.units_x.axis(across), self.units_y.axis(up))
        self.set_axes(self.x, self.y)

    def set_axes(self, x: Axis, y: Axis) -> None:
        """The caller's limits, if there are any, overrule their ends."""
        self.x, self.y = x, y
        if self.limits is not None:
            ends = np.array(self.limits, dtype=float)
            if ends.shape != (2, 2) or not (np.isfinite(ends).all() and (np.diff(ends) > 0).all()):
                raise SdlineError(
                    f"limits is {self.limits}. "
                    "Give ((left, right), (bottom, top)), each pair in rising order."
                )
            self.x, self.y = replace(x, ends=tuple(ends[0])), replace(y, ends=tuple(ends[1]))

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
            *_, counts = stacked(scatter.x, scatter.y, scatter.counts * scatter.precisions)
            facts += ["larger dots count more"] * bool(counts is not None and np.ptp(counts))
        return ", ".join(facts)

    def at(self, z_x: Any, z_y: Any) -> tuple[Any, Any]:
        return self.units_x.at(z_x), self.units_y.at(z_y)

    def line(self, direction: Pair, stroke: style.Stroke, label: str = "", id: str = "") -> None:
        """Through the point of averages and right across the frame. `direction` is in z-scores."""
        axes = (self.units_x, self.x), (self.units_y, self.y)
        reach = np.hypot(*(abs(units.z(np.array(axis.ends))).max() for units, axis in axes))
        ends = np.outer(np.array(direction) / np.hypot(*direction), [-reach, reach])
        self.add(Line(*self.at(*ends), stroke, label, id=id))

    def y_on_x(self, more: str = "") -> None:
        label = f"{self.name_y} on {self.name_x}{more}"
        self.line((1, self.r), style.Y_ON_X, label, "y-on-x")

    def x_on_y(self, more: str = "") -> None:
        if (r := self.summary.r) is not None:
            label = f"{self.name_x} on {self.name_y}{more}"
            self.line((abs(r), -1 if r < 0 else 1), style.X_ON_Y, label, "x-on-y")

    def sd_line(self, more: str = "") -> None:
        if self.r:
            self.line((1, np.sign(self.r)), style.SD_LINE, f"SD line{more}", "sd-line")

    def averages(self, label: str = "") -> None:
        self.dot(self.at(0, 0), label, style.INK, symbol="diamond", id="averages")

    def cloud(self, color: str = style.DOTS, most_dots: int = MOST_DOTS) -> None:
        """The points or, from summaries alone, the ellipse that they imply."""
        if self.scatter is not None:
            counts = self.scatter.weights.clip(_LEAST_DOT * (len(self.z_x) <= most_dots))
            self.add(Points(*self.at(self.z_x, self.z_y), counts, color, most_dots, id="points"))
        elif self.summary.r is not None:
            angle = np.linspace(0, 2 * np.pi, 121)
            x, y = self.at(*_ELLIPSE_RADIUS * np.cos([angle, angle - np.arccos(self.summary.r)]))
            self.add(Area(x, y, style.PALE, edge=style.Stroke(style.DOTS, 0.8), id="ellipse"))

    def explain_ellipse(self) -> None:
        if self.scatter is None and (r := self.summary.r) is not None and abs(r) < 0.995:
            side = _ELLIPSE_RADIUS * np.sqrt((1 - abs(r)) / 2)
            edge = self.at(side if r < 0 else -side, side)
            self.add(Label(*edge, "95% of a\nnormal cloud", style.MUTED))
