"""The figure of a question: its lines in their own units, and the case or strip in question."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from sdline.core.errors import SdlineError
from sdline.line.figures.frame import Frame
from sdline.line.figures.lines import chosen_lines, draw_residual
from sdline.line.summary import Summary
from sdline.views import numbers
from sdline.views.figures import style
from sdline.views.figures.figure import Figure
from sdline.views.figures.marks import Area, Label, Line, Panel
from sdline.views.figures.scales import Axis, axis_label, span

if TYPE_CHECKING:
    from sdline.solver.solution import Solution

_REACH = 3.2  # of a normal curve, in SDs
_STRIP, _CURVE = 0.12, 1.1  # half the strip's width and the curve's height, in SDs of x
_ABOUT_LINE = {
    "x_on_y": re.compile("x_on_y|predicted.*_x|rms_error_x|angle"),
    "sd_line": re.compile("sd_line"),
}


def gallery(s: Solution) -> list[str]:
    """A test from r alone needs no picture in z-scores, unless the course works in them."""
    kinds = _kinds(s)
    is_idle = kinds == ["z"] and "test" in s.asked and "sd_line" not in s.style.course.lines
    return [] if is_idle else kinds


def _kinds(s: Solution) -> list[str]:
    if s.conflicts:
        return []
    if s.summary is not None:
        has_strip = s.share_in_strip is not None and s.x is not None and s.summary.rms_error > 0
        return ["strip"] * (has_strip and not s.several) + s.summary.gallery()
    return ["lines"] * bool(_equations(s)) + ["z"] * (s.r is not None and abs(s.r) <= 1)


def figure(s: Solution, *, kind: str | None = None, **options: Any) -> Figure:
    kinds = _kinds(s)
    kind, summary = kind or next(iter(kinds), None), s.summary
    if kind not in kinds and (summary is None or kind == "strip"):
        raise SdlineError(
            "This figure needs more than the givens fix. A line can be drawn from its equation, "
            "z-scores from r, and the rest from both means, both SDs and r."
        )
    x, y = s.x, s.y
    if kind == "lines" and options.get("lines") is None:
        options["lines"] = _lines_to_draw(s)
    if summary is not None and kind == "strip":
        return _strip(s, summary, options.get("limits"))
    if summary is None and kind == "lines":
        drawn = _from_equations(s, chosen_lines(options["lines"]))
    else:
        if summary is None:
            standard = Summary(mean_x=0, sd_x=1, mean_y=0, sd_y=1, r=s.r)
            summary, x, y = standard.named(s.labels.name_x, s.labels.name_y), s.z_x, s.z_y
        is_residual = kind == "lines" and _has_point(s)
        case = {"point": (x, y)} if is_residual else {"x": x, "y": y if x is None else None}
        drawn = summary.figure(kind=kind, **case | options)
    if kind == "lines" and s.compared_errors and s.sample is not None:
        _proposed(drawn.panels[0], s.sample.xs, s.sample.ys, s.compared_errors)
    return drawn


def _lines_to_draw(s: Solution) -> list[str]:
    """The course's lines, or a residual's own, and any other that the question is about."""
    usual = ("y_on_x",) if _has_point(s) else s.style.course.lines
    names = {*s.asked, *s.stated} | {"predicted_x"}.intersection(s.answers)
    about = (line for line, pattern in _ABOUT_LINE.items() if any(map(pattern.search, names)))
    return [*usual, *about]


def _has_point(s: Solution) -> bool:
    return not s.several and None not in (s.x, s.y, s.residual)


def _proposed(panel: Panel, xs: Any, ys: Any, errors: Any) -> None:
    x, heights = np.array(xs, float), np.array(ys, float) - np.array(errors, float)
    ends = np.polyval(np.polyfit(x - x[0], heights, 1), np.array(panel.x.ends) - x[0])
    panel.add(Line(panel.x.ends, ends, style.FURTHER, "proposed line", id="proposed"))


def _equations(s: Solution) -> dict[str, tuple[float, float]]:
    """The slope and the intercept, as drawn, of each line that is known."""
    known = {
        "y_on_x": (s.slope, s.intercept),
        "x_on_y": (s.drawn_slope_x_on_y, s.drawn_intercept_x_on_y),
    }
    if any("sd_line" in name for name in (*s.asked, *s.stated)):
        known["sd_line"] = s.sd_line_slope, s.sd_line_intercept
    return {name: line for name, line in known.items() if None not in line}


def _from_equations(s: Solution, lines: list[str]) -> Figure:
    """With no SDs to set the scale, the view holds x = 0, the means and any case."""
    name_x, name_y, equations = s.labels.name_x, s.labels.name_y, _equations(s)
    cases = [case for case in ((s.x, s.predicted_y), (s.predicted_x, s.y)) if None not in case]
    places = [0, *(x for x, _ in cases), *([2 * s.mean_x] if s.mean_x else [])]
    ends = np.array(span(*places) if any(map(np.any, places)) else (-10, 10))
    heights = {name: slope * ends + intercept for name, (slope, intercept) in equations.items()}
    up = span(next(iter(heights.values())), *(y for _, y in cases), *[s.y] * _has_point(s))
    panel = Panel(
        Axis(axis_label(name_x, s.labels.unit_x), tuple(ends)),
        Axis(axis_label(name_y, s.labels.unit_y), up),
    )
    looks = {
        "y_on_x": (style.Y_ON_X, f"{name_y} on {name_x}"),
        "x_on_y": (style.X_ON_Y, f"{name_x} on {name_y}"),
        "sd_line": (style.SD_LINE, "SD line"),
    }
    for name in (name for name in heights if name in lines):
        panel.add(Line(ends, heights[name], *looks[name], id=name.replace("_", "-")))
    if _has_point(s):
        draw_residual(panel, s.x, s.y, s.y - s.residual, 0)
    else:
        for point in np.column_stack(cases[0]).tolist()[:3] if cases else ():
            panel.dot(point, _pair(*point), style.BLUE, id="prediction")
    if None not in (s.mean_x, s.mean_y):
        means = s.mean_x, s.mean_y
        panel.dot(means, f"averages\n{_pair(*means)}", style.INK, symbol="diamond", id="averages")
    title = "" if s.r is None else f"r = {numbers.correlation(s.r)}"
    crossing = "The two regression lines cross at the point of averages."
    return Figure([panel], title, crossing * ({"y_on_x", "x_on_y"} <= {*equations}))


def _pair(x: float, y: float) -> str:
    return f"({numbers.number(x)}, {numbers.number(y)})"


def _strip(s: Solution, summary: Summary, limits: Any) -> Figure:
    """The normal curve of y within the strip stands on its side, with the share shaded."""
    z_x, spread = s.z_x, summary.estimates.rms_ratio
    centre, toward = (summary.r or 0) * z_x, -1 if z_x > 1.5 else 1
    bounds = {name: s.values[name] for name in ("y_above", "y_below") if name in s.values}
    z_bounds = {name: (y - summary.mean_y) / summary.sd_y for name, y in bounds.items()}
    reach = [centre - _REACH * spread, centre + _REACH * spread, *z_bounds.values()]
    frame = Frame(summary, limits, include=[(z_x + toward * _CURVE, z) for z in reach])
    frame.cloud()
    across = frame.units_x.at(z_x + np.array([-_STRIP, _STRIP]))
    frame.band(across, np.transpose([frame.y.ends] * 2), style.BLUE, 0.12, "strip")
    frame.y_on_x()

    def curve(low: float, high: float) -> tuple[Any, Any]:
        low, high = np.clip([low, high], reach[0], reach[1])
        z = np.linspace(low, high, 90)
        return frame.at(z_x + toward * _CURVE * np.exp(-(((z - centre) / spread) ** 2) / 2), z)

    low, high = z_bounds.get("y_above", -np.inf), z_bounds.get("y_below", np.inf)
    x, y = curve(low, high)
    frame.add(Area([*x, s.x, s.x], [*y, y[-1], y[0]], style.GREEN, 0.45, id="share"))
    frame.add(Line(*curve(-np.inf, np.inf), style.Stroke(style.INK, 1.4), id="normal-curve"))
    for bound in bounds.values():
        frame.level(bound, style.GUIDE, numbers.beside(bound, summary.sd_y))
    share = numbers.percent(s.share_in_strip)
    frame.add(
        Label((s.x + x.mean()) / 2, np.average(y, weights=abs(x - s.x)), share, style.GREEN, 13)
    )
    average = numbers.beside(s.predicted_y, summary.sd_y)
    frame.dot(
        frame.at(z_x, centre), f"the strip's\naverage: {average}", style.BLUE, id="prediction"
    )
    caption = "Within a vertical strip, y follows a normal curve about the line."
    title = f"The strip where {frame.name_x} is {numbers.beside(s.x, summary.sd_x)}"
    return Figure([frame], title, caption)
