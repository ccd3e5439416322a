"""The residual plot, and the rings that mark flagged points on any figure."""

import numpy as np
from matplotlib.axes import Axes

from sdline.core.errors import SdlineError
from sdline.shape.checking import check_shape
from sdline.shape.result import Shape
from sdline.shape.robust import residuals_in_sds
from sdline.views.figures.kinds.request import Request
from sdline.views.figures.parts import style
from sdline.views.figures.parts.frame import Frame, span
from sdline.views.figures.parts.scales import Scale

_MOST_NAMED = 5
_MOST_RINGED = 100
_ROUNDING = 1e-9  # in SDs of y: smaller residuals are drawn as the zeros that they are
_PATTERNS = {"curved": "a curve", "fan": "a fan", "outlier": "outliers", "influential": "influence"}


def draw_residuals(request: Request, ax: Axes) -> None:
    summary = request.summary
    frame = Frame(summary, ax, limits=request.limits)
    if frame.scatter is None:
        raise SdlineError("A residual plot needs the points, and there are only summaries.")
    shape = request.shape or check_shape(summary)
    frame.z_y = residuals_in_sds(summary, frame.scatter)
    unit = f" ({'days' if summary.unit_y == 'day' else summary.unit_y})" * bool(summary.unit_y)
    frame.y = Scale(f"residual of {summary.name_y}{unit}", 0, frame.y.sd)
    reach = abs(frame.z_y).max()
    frame.span_y = span([-reach, reach] if reach > _ROUNDING else [-1, 1])
    if request.limits is not None:
        frame.span_y = frame.y.z(request.limits[1][0]), frame.y.z(request.limits[1][1])
    found = [_PATTERNS[finding.kind] for finding in shape.findings]
    verdict = f"flagged for {', '.join(found)}" if found else "nothing flagged"
    sample = " (from a sample)" * frame.scatter.sampled
    frame.dress(f"Residuals{sample}" + f": {verdict}" * bool(shape.pairs_checked))
    frame.cloud()
    frame.line((1, 0), gid="y-on-x", color=style.BLUE, linewidth=1.6)
    ring_flagged(frame, shape, tilt=summary.r or 0)


def ring_flagged(frame: Frame, shape: Shape, tilt: float = 0) -> None:
    """`tilt` is the slope, in z-scores, that has been taken out of the points."""
    for kind, flagged in (("outlier", shape.outliers), ("influential", shape.influential)):
        if flagged is None:
            continue
        z_x, z_y = np.array(flagged.z_scores[:_MOST_RINGED]).T
        x, y = frame.at(z_x, z_y - tilt * z_x)
        look = {"color": style.PURPLE, "markersize": 12, "mfc": "none", "mew": 1.6, "zorder": 5}
        frame.ax.plot(x, y, "o", gid=kind, **look)  # type: ignore[arg-type]
        for row, *point in zip(flagged.rows[:_MOST_NAMED], x, y, strict=False):
            frame.labels.beside(f"row {row}: {kind}", (point[0], point[1]), style.PURPLE)
