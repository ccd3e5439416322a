"""The Explore tab: a made-up cloud whose r is on a slider and whose points can be dragged."""

import math
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sdline
from sdline.core import validation
from sdline.core.errors import SdlineError
from sdline.core.typed import parse_number
from sdline.views import numbers
from sdline.web.form import Form
from sdline.web.inputs import Button, Help, Hidden, Row, Slider, Tick
from sdline.web.made_up import TORTOISE_MOMENTS, TORTOISE_NAMES
from sdline.web.reply import Reply

if TYPE_CHECKING:
    from sdline.line.summary import Summary
    from sdline.views.figures.figure import Figure

TITLE = "Explore"
WELCOME = "Two regression lines, and the SD line between them."
FORM = (
    Slider("r", "Correlation r", default="0.6", ends=(-1, 1), step=0.01, clears=("moved",)),
    Tick("z", "Show z-scores"),
    Hidden("moved", "Moved points"),
    Row(Button("Put the points back", {"moved": ""})),
    Help(
        "Drag any of the 30 made-up tortoises. By keyboard: Tab to the figure, press Space to "
        "pick a point, and move it with the arrow keys."
    ),
)

_POINTS = 30
_SEED = 4
_REACH, _REACH_IN_Z = 3.4, 3.0  # SDs from the middle of the frame to its edge
_MEANS_AND_SDS = [(TORTOISE_MOMENTS[f"mean_{v}"], TORTOISE_MOMENTS[f"sd_{v}"]) for v in "xy"]
_LIMITS = tuple((mean - _REACH * sd, mean + _REACH * sd) for mean, sd in _MEANS_AND_SDS)
# A point's place in the data, and how far across and up it now is: in z-scores' frame with a z.
_MOVE = re.compile(r"(\d{1,2})_([01](?:\.\d+)?)_([01](?:\.\d+)?)(_z)?")


def reply(form: Form) -> Reply:
    r = validation.between("r", parse_number("r", form.fields["r"]).value, -1, 1)
    target = sdline.Summary(**TORTOISE_MOMENTS, r=r, n=_POINTS)
    cloud = sdline.simulate(target, seed=_SEED)
    x, y = cloud.x.copy(), cloud.y.copy()
    moved = dict(_move(move, x, y) for move in (form.text("moved") or "").split())
    summary = sdline.fit(x, y, **TORTOISE_NAMES)
    if not moved:  # the points give r only to rounding, and at r = 0 that would invent a direction
        summary = target.named(**TORTOISE_NAMES).over(summary.cloud)
    if form.text("z") and summary.r is not None:
        figure = summary.figure(kind="z", limits=((-_REACH_IN_Z, _REACH_IN_Z),) * 2)
        summary = summary.standardize()
    else:
        figure = summary.figure(limits=_LIMITS)
    return Reply(
        html=_key(summary),
        figure=replace(_unlabelled(figure), caption=_lesson(summary.r)),
        hints={"r": f"{summary.r or 0:.2f}"},
        tidied={"moved": " ".join(f"{at}_{place}" for at, place in moved.items())},
    )


def _move(move: str, x: Any, y: Any) -> tuple[int, str]:
    """Move a point, and say where it now is in the frame of the original units."""
    if not (match := _MOVE.fullmatch(move)) or (at := int(match[1])) >= _POINTS:
        raise SdlineError("The moved points are damaged. Put the points back.")
    shares = []
    for values, (low, high), text in zip((x, y), _LIMITS, match.groups()[1:3], strict=True):
        share = min(float(text), 1)
        if match[4]:
            value = _value_with_z_score(values, at, _REACH_IN_Z * (2 * share - 1))
            share = round(min(max((value - low) / (high - low), 0.01), 0.99), 4)
        values[at] = low + (high - low) * share
        shares.append(f"{share:.4f}")
    return at, "_".join(shares)


def _value_with_z_score(values: Any, at: int, z: float) -> float:
    """A point moves the mean and the SD that it is measured by, so this allows for that."""
    others, n = [value for place, value in enumerate(values) if place != at], len(values)
    mean = math.fsum(others) / (n - 1)
    squares, kept = math.fsum((value - mean) ** 2 for value in others), (n - 1) / n
    return mean + z * math.sqrt(squares / (kept * (kept * (n - 1) - z**2)))


def _unlabelled(figure: "Figure") -> "Figure":
    """Labels would jump about as the lines move, so the key over the figure names the lines."""
    from sdline.views.figures.marks import Dots, Label, Line, Points

    (panel,) = figure.panels
    marks, panel.marks = panel.marks, []
    for mark in marks:
        if isinstance(mark, Points):  # large enough to take hold of
            panel.add(Dots(mark.x, mark.y, mark.color, 7.5, opacity=0.85, id=mark.id))
        elif not isinstance(mark, Label):
            panel.add(replace(mark, label="") if isinstance(mark, Line) else mark)
    return replace(figure, title="")


def _key(s: "Summary") -> str:
    r = numbers.UNDEFINED if s.r is None else numbers.fixed(s.r, 2)
    lines = {"mass on length": s.y_on_x, "SD line": s.sd_line, "length on mass": s.x_on_y}
    slopes = "".join(
        f"<div><dt>{name}</dt><dd><small>slope</small> "
        f"{'none' if line.drawn_slope is None else numbers.fixed(line.drawn_slope, 2)}</dd></div>"
        for name, line in lines.items()
    )
    return f'<div class="key"><strong>r = {r}</strong><dl>{slopes}</dl></div>'


def _lesson(r: float | None) -> str:
    if not r:
        return "Each line predicts the average, so one is flat and the other is vertical."
    if abs(r) == 1:
        return "The points lie on a line, so all three lines are the same."
    return (
        f"2 SDs above average in length predicts {numbers.fixed(2 * abs(r), 2)} SDs "
        f"{'above' if r > 0 else 'below'} average in mass. The nearer r is to ±1, the closer both "
        "lines are to the SD line. Slopes are as drawn, with length across."
    )
