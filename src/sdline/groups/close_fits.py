"""The lines of groups that are close fits, from a second pass that sums their residuals."""

import sys

import numpy as np

from sdline.core import formulas
from sdline.core.columns import Floats, Indices
from sdline.core.moments import Estimates, Moments
from sdline.groups.rows import Rows
from sdline.sums import acceleration
from sdline.sums.grouped.moments import Codes, merge_parts
from sdline.sums.grouped.one_pass import reduce_groups
from sdline.sums.residuals import keeps_intercepts, keeps_residuals, with_residuals


def close_fits(rough: Moments, rows: Rows, groups: Indices, ddof: int) -> tuple[Estimates, Indices]:
    """Given the float moments of `groups`: their estimates, and which of those can be trusted.

    All are in the units in which the values are stored.
    """
    first = Estimates.of(rough, ddof)
    m = _residual_moments(rows, groups, first.slope, first.intercept).reweighted(rough.n)
    left = Estimates.of(m, ddof)
    slope, intercept = first.slope + left.slope, first.intercept + left.intercept
    rms_ratio = np.sqrt(m.sse / rough.syy)
    r_squared = 1 - rms_ratio**2
    slope_x_on_y = r_squared / slope
    estimates = first._replace(
        r=np.sign(slope) * np.sqrt(r_squared),
        rms_ratio=rms_ratio,
        slope=slope,
        intercept=intercept,
        slope_x_on_y=slope_x_on_y,
        # mean_x − slope_x_on_y · mean_y, with what cancels taken out
        intercept_x_on_y=formulas.intercept(slope_x_on_y, intercept, rms_ratio**2 * first.mean_x),
    )
    trusted = keeps_residuals(m, first.slope, first.intercept)
    return estimates, np.flatnonzero(trusted & keeps_intercepts(estimates, left.sd_y / first.sd_y))


def _residual_moments(rows: Rows, groups: Indices, slopes: Floats, intercepts: Floats) -> Moments:
    size = len(groups)
    total = Moments(*np.zeros((len(Moments._fields), size))), np.zeros(size, np.int64)
    for block, places in rows.of_groups(groups, sys.maxsize):
        compiled = acceleration.for_groups(len(places))
        block = with_residuals(block, slopes, intercepts, places, compiled)
        part = reduce_groups(block, Codes(places, size), compiled)
        slots = np.concatenate([np.arange(size), places[part.first_rows]])
        total = merge_parts([total, part[:2]], Codes(slots, size))[:2]
    return total[0]
