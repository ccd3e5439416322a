"""People tested twice, against the band in which untreated controls fall."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from sdline.rtm.individual import Case, Cases
from sdline.views import numbers
from sdline.views.figures.parts import style
from sdline.views.figures.parts.dots import draw_points
from sdline.views.figures.parts.frame import span
from sdline.views.figures.rtm_canvas import EXPECTED, SELECTED, Canvas, axis_name, short

_USUAL_SDS = 2.5
_MOST_NAMED = 6
_LONGEST_ID = 20


def caption(result: Case | Cases) -> str:
    return (
        "Untreated controls with the same first score fall inside the band. A change is judged "
        "from the blue line, which allows for practice and for regression to the mean."
    )


def stage(people: Sequence[Case], ax: Axes, title: str) -> Canvas:
    """Axes that hold these people, with the controls' band. Call `name_lines` last."""
    canvas, controls = Canvas(ax), people[0].controls.at_level(people[0].level)
    usual = controls.mean_x + controls.sd_x * _USUAL_SDS * np.array([-1, 1])
    across = span([*usual, *(one.x for one in people)])
    x = np.linspace(*across, 61)
    low, high = np.array([controls.predict_y(at).prediction_interval for at in x]).T
    x_name = "first score" if controls.name_x == "x" else controls.name_x
    y_name = "second score" if controls.name_y == "y" else controls.name_y
    up = span([low.min(), high.max(), *(one.y for one in people)])
    x_label, y_label = axis_name(x_name, controls.unit_x), axis_name(y_name, controls.unit_y)
    canvas.dress(across, up, x_label, y_label, title)
    ax.fill_between(x, low, high, color=EXPECTED, alpha=0.12, linewidth=0, gid="band")
    for edge in (low, high):
        canvas.path(x, edge, color=EXPECTED, linewidth=0.7)
    return canvas


def name_lines(canvas: Canvas, one: Case) -> None:
    controls = one.controls.at_level(one.level)
    left, right = canvas.ax.get_xlim()
    start, end = ((x, controls.predict_y(x).value) for x in (left, right))
    canvas.line(start, end, "expected with no treatment", gid="bounce", **style.Y_ON_X)
    canvas.no_change()
    at = left + 0.2 * (right - left)
    edge = (at, controls.predict_y(at).prediction_interval[1])
    label = f"{numbers.percent(one.level, 6)} of controls"
    canvas.labels.beside(label, edge, EXPECTED, style.TEXT_SIZE)


def draw(result: Cases, ax: Axes) -> Axes:
    people = result.people
    changed = np.array([one.changed for one in people])
    by_chance = numbers.number(len(people) * (1 - people[0].level), 2, whole=False)
    title = f"Outside the controls' band: {changed.sum():,} of {len(people):,}"
    canvas = stage(people, ax, f"{title} (chance alone gives about {by_chance})")
    x, y = np.array([(one.x, one.y) for one in people]).T
    for rows, color, gid in ((~changed, style.DOTS, "unchanged"), (changed, SELECTED, "changed")):
        if rows.any():
            draw_points(ax, x[rows], y[rows], color=color, gid=gid)
    canvas.labels.avoid_dots(x, y)
    name_lines(canvas, people[0])
    for at in np.argsort([-abs(one.t) for one in people])[:_MOST_NAMED]:
        if changed[at] or len(people) <= _MOST_NAMED:
            color = SELECTED if changed[at] else style.MUTED
            canvas.labels.beside(short(result.ids[at], _LONGEST_ID), (x[at], y[at]), color)
    return ax
