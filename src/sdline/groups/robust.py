"""The robust errors of many groups, from one more pass over their rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sdline.core import formulas
from sdline.core.errors import SdlineError
from sdline.core.moments import Estimates, Interval, Moments
from sdline.groups.estimates import Units
from sdline.groups.rows import Sorted
from sdline.line.derived import t_critical
from sdline.line.robust.dependence import is_calendar
from sdline.line.robust.errors import Errors, errors_of
from sdline.line.robust.row_sums import PIECE_ROWS, RowSums
from sdline.sums.grouped.one_pass import gaps_from


@np.errstate(all="ignore")
def errors_of_groups(
    batches: Iterable[Sorted],
    moments: Moments,
    estimates: Estimates,
    units: Units,
    dates_x: bool,
    independent: bool,
    mean_precision: Any,
) -> Errors | None:
    """The arrays are those of the groups in `batches`. NaN for one whose rows have changed."""
    sums, precisions = RowSums(estimates, is_calendar(estimates, dates_x)), None
    try:
        for batch in batches:
            for start, block in batch.block.pieces(PIECE_ROWS):
                complete, counts, _ = block.complete()
                keep = slice(None) if complete.all() else complete
                at = batch.places[start : start + PIECE_ROWS][keep]
                x = gaps_from(block.x.values[keep], moments.origin_x[at]) - moments.offset_x[at]
                y = gaps_from(block.y.values[keep], moments.origin_y[at]) - moments.offset_y[at]
                if block.precision:
                    counts, precisions = None, counts / mean_precision[at]
                sums.add(x * float(units.scale_x), y * float(units.scale_y), counts, precisions, at)
    except (SdlineError, OSError, IndexError):  # the file has gone, or the keys have changed
        return None
    return errors_of(sums, independent).only(sums.are_of_the_fit())


@np.errstate(all="ignore")
def within_interval(
    slope: float, b: Estimates, errors: Errors, precisions: Any, level: float
) -> Interval | None:
    """For the slope within groups: an average of their slopes, each with its own robust error."""
    used = np.isfinite(b.slope)
    sxx = ((b.n - b.ddof) * precisions * (b.sd_x / b.sd_x[used].max()) ** 2)[used]
    margin = margin_of_average(sxx, errors.slope_se[used], errors.slope_df[used], level)
    return formulas.around(slope, 1, margin) if margin else None


def margin_of_average(weights: Any, ses: Any, dfs: Any, level: float) -> float | None:
    """Half the interval's width, for a weighted average of independent estimates."""
    parts = ses * weights / weights.sum()
    se = float(np.hypot.reduce(parts))
    if not 0 < se < np.inf:  # as where a group has only two pairs
        return None
    return float(t_critical(level, formulas.satterthwaite_df(parts, dfs))) * se
