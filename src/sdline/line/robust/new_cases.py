"""The interval for one new case, where the spread about the line changes with x."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from sdline.core import formulas
from sdline.line.derived import t_critical
from sdline.line.residuals import residuals_in_sds
from sdline.line.robust.errors import CR2, IN_TIME
from sdline.line.sampling import scatter_of
from sdline.line.shape.trends import ranks_of

if TYPE_CHECKING:
    from sdline.line.robust.result import Robust
    from sdline.line.summary import Summary

_FEWEST_STRIPS, _MOST_STRIPS, _PAIRS_PER_STRIP = 3, 10, 50
_FAR_LESS_SURE = 2


@np.errstate(all="ignore")
def around_new_case(
    summary: Summary, robust: Robust, z_x: Any, height: Any, textbook: Any, variance: Any
) -> tuple[Any, Any]:
    """The `textbook` ends at `z_x`, or wider ones. They hold the interval for the mean.

    `variance` is the case's, as a multiple of that of a row of average precision.
    """
    shape, (low, high) = summary.checked_shape, textbook
    of_mean = robust.around_height(z_x, height)
    if shape and shape.fan:
        spread, df = spread_in_strips(summary, z_x)
        se = np.hypot(spread * np.sqrt(variance), robust.height_error(z_x)[0])
        low, high = formulas.around(height, t_critical(summary.level, df), se)
    elif _is_unsteady(summary, robust):
        own = t_critical(summary.level, summary.estimates.n - 2) * summary.residual_sd
        low, high = formulas.around(
            height, 1, np.hypot(own * np.sqrt(variance), of_mean[1] - height)
        )
    return np.minimum(low, of_mean[0]), np.maximum(high, of_mean[1])


def _is_unsteady(summary: Summary, robust: Robust) -> bool:
    """Whether time or clusters leave the line far less sure than the textbook takes it to be."""
    return robust.method in (IN_TIME, CR2) and robust.slope_se > _FAR_LESS_SURE * (
        summary.slope_se or 0
    )


@np.errstate(all="ignore")
def spread_in_strips(summary: Summary, z_x: Any) -> tuple[Any, Any]:
    """The residual SD at `z_x`, from the nearest strips of x, and its degrees of freedom."""
    n, points = summary.n or 0, scatter_of(summary)
    z, weights = points.z_scores(summary)[0], points.stands_for
    free = np.maximum(1 - points.precisions * formulas.leverage(z, n, summary.ddof), 0.01)
    strips = min(max(n // _PAIRS_PER_STRIP, _FEWEST_STRIPS), _MOST_STRIPS)
    _, strip = np.unique((ranks_of(z, weights) * strips).astype(int), return_inverse=True)
    sizes = np.bincount(strip, weights)
    centres = np.bincount(strip, weights * z) / sizes
    squares = points.weights * residuals_in_sds(summary, points) ** 2 / free
    spreads = np.sqrt(np.bincount(strip, squares) / sizes)
    spread = np.interp(z_x, centres, spreads)
    # Past an outer strip, a spread that has been growing goes on growing.
    for end, beyond in ((0, z_x < centres[0]), (-1, z_x > centres[-1])):
        growth = (spreads[end] - spreads.min()) / (centres[end] - centres[spreads.argmin()])
        spread = spread + beyond * np.nan_to_num(growth) * (z_x - centres[end])
    return spread * summary.sd_y, np.round(np.maximum(np.interp(z_x, centres, sizes), 2))
