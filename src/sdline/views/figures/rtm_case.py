"""One person tested twice, against the band in which untreated controls fall."""

from matplotlib.axes import Axes

from sdline.rtm.individual import Case
from sdline.views import numbers
from sdline.views.figures.parts import style
from sdline.views.figures.rtm_canvas import EXPECTED, SELECTED
from sdline.views.figures.rtm_cases import caption, name_lines, stage

__all__ = ["caption", "draw"]


def draw(result: Case, ax: Axes) -> Axes:
    where = "outside" if result.changed else "within"
    title = f"This change is {where} the controls' range"
    canvas = stage([result], ax, f"{title} ({numbers.p_value(result.p)})")
    x, y, expected = (
        numbers.beside(value, result.controls.sd_y)
        for value in (result.x, result.y, result.predicted_y)
    )
    canvas.path([result.x] * 2, [result.y, result.predicted_y], color=style.INK, linewidth=1.2)
    person = f"this person: {x} to {y}"
    canvas.dot((result.x, result.y), person, SELECTED, marker="D", zorder=5.6, gid="observed")
    canvas.dot((result.x, result.predicted_y), f"expected: {expected}", EXPECTED, gid="expected")
    name_lines(canvas, result)
    return ax
