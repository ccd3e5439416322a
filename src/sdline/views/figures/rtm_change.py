"""Change against baseline, with the slope that would appear even if the two were unrelated."""

import math
from dataclasses import replace

from matplotlib.axes import Axes

from sdline.core.summary import Summary
from sdline.rtm.baseline import Change
from sdline.views.answers.rtm_phrases import Scale
from sdline.views.figures.parts import style
from sdline.views.figures.parts.frame import points_of
from sdline.views.figures.rtm_canvas import EXPECTED, SELECTED, Canvas, Look, dressed_frame, short

_SLOPES = Scale(1)
_LONGEST_NAME = 26


def caption(result: Change) -> str:
    return (
        "The baseline is part of the change, so its error tilts this cloud downward. Judge the "
        "observed slope against the slope that this alone would give, not against a flat line."
    )


def draw(result: Change, ax: Axes) -> Axes:
    line, crude = result.summary, result.crude.value
    before = "before" if line.name_x == "x" else short(line.name_x, _LONGEST_NAME)
    after = "after" if line.name_y == "y" else short(line.name_y, _LONGEST_NAME)
    changes = Summary(
        mean_x=line.mean_x,
        sd_x=line.sd_x,
        mean_y=line.mean_y - line.mean_x,
        sd_y=math.hypot(crude * line.sd_x, line.rms_error),
        r=max(-1, min(1, result.r_change_baseline)),
        name_x=before,
        name_y=f"change: {after} minus {before}",
        unit_x=line.unit_x,
        unit_y=line.unit_y,
    )
    scatter = points_of(line)
    if scatter is not None:
        x, y = scatter.origin
        scatter = replace(scatter, origin=(x, y - x), y=scatter.y - scatter.x)

    slopes: list[tuple[str, float, Look]] = [
        ("observed", crude, {"color": SELECTED, "linewidth": 2.4, "gid": "observed"})
    ]
    artefact = style.X_ON_Y | {"color": EXPECTED, "gid": "artefact"}
    title = f"Change on baseline: slope {_SLOPES.signed(crude)}"
    if result.reliability is not None and result.blomqvist is not None:
        true = result.blomqvist.value
        slopes.append(("error alone", result.reliability - 1, artefact))
        slopes.append(("corrected", true, {"color": style.GREEN, "linewidth": 2.4, "gid": "true"}))
        title += f"; allowing for error, {_SLOPES.signed(true)}"
    elif not result.selected and line.r is not None:
        slopes.append(("arithmetic alone", line.r - 1, artefact))
        title += f"; arithmetic alone gives {_SLOPES.signed(line.r - 1)}"

    frame = dressed_frame(changes, ax, title, scatter=scatter)
    for name, slope, look in slopes:
        frame.line(
            (1, slope * line.sd_x / changes.sd_y), f"{name}: {_SLOPES.signed(slope)}", **look
        )
    zero = frame.y.at(-changes.mean_y / changes.sd_y)
    Canvas(ax, frame.labels).level(zero, "no change", gid="no-change", **style.SD_LINE)
    frame.explain_ellipse()
    return ax
