"""Where the line may be, and where a new case may fall."""

import numpy as np
from matplotlib.axes import Axes

from sdline.core import distributions, formulas
from sdline.core.errors import SdlineError
from sdline.views import numbers
from sdline.views.figures.kinds.request import Request
from sdline.views.figures.parts import style
from sdline.views.figures.parts.frame import Frame, span


def draw_bands(request: Request, ax: Axes) -> None:
    summary = request.summary
    if summary.n is None or summary.residual_sd is None:
        known = summary.n or "not known. Give n"
        raise SdlineError(f"Bands need 3 or more pairs, and n is {known}.", about="n")
    frame = Frame(summary, ax, limits=request.limits)
    z = np.linspace(*frame.span_x, 81)
    leverage = formulas.leverage(z, summary.n, summary.ddof)
    error = summary.residual_sd / (summary.sd_y or 1)
    quantile = distributions.t_critical(summary.level, summary.n - 2)
    mean, case = (
        formulas.around((summary.r or 0) * z, quantile, se(error, leverage))
        for se in (formulas.mean_se, formulas.prediction_se)
    )
    if request.limits is None:
        frame.span_y = span([frame.z_y.min(), frame.z_y.max(), case[0].min(), case[1].max()])
    level = numbers.percent(summary.level, 6)
    uneven = request.shape is not None and request.shape.fan is not None
    frame.dress(f"{level} bands" + ", which assume an even spread" * uneven + f": {frame.facts()}")
    if frame.scatter is not None:
        frame.cloud()
    for ends, alpha, gid in ((case, 0.08, "prediction-band"), (mean, 0.25, "confidence-band")):
        low, high = map(frame.y.at, ends)
        look = {"color": style.BLUE, "alpha": alpha, "linewidth": 0, "zorder": 1.5}
        ax.fill_between(frame.x.at(z), low, high, gid=gid, **look)  # type: ignore[arg-type]
    for edge in case:
        frame.path(z, edge, color=style.BLUE, linewidth=0.8, linestyle=(0, (4, 3)))
    frame.y_on_x()
    rising = (summary.r or 0) >= 0
    upper, lower = (30, 12) if rising else (50, 68)
    frame.dot(z[upper], case[1][upper], "band for one new case", style.BLUE, markersize=3, mew=0)
    frame.dot(z[lower], mean[0][lower], "band for the average", style.BLUE, markersize=3, mew=0)
