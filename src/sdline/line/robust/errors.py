"""From the sums over the rows to a standard error and degrees of freedom for each estimate."""

from typing import Any, NamedTuple

import numpy as np

from sdline.line.derived import t_critical
from sdline.line.robust.cr2 import Clusters
from sdline.line.robust.dependence import Inflation, inflation
from sdline.line.robust.row_sums import ESTIMATES, RowSums

METHODS = JACKKNIFE, BY_ROW, IN_TIME, CR2 = (
    "jackknife",
    "jackknife, autocorrelation by row",
    "jackknife, autocorrelation in time",
    "CR2",
)

# Satterthwaite's degrees of freedom are 2n / (kurtosis − 1). Here they fall only once the changes
# have heavier tails than normal data give them, and then faster, since a real sample often lacks
# the far points of its population. The constants were chosen on real data: see docs/intervals.md.
_USUAL_KURTOSIS = {"slope": 13, "height": 4, "fisher_z": 15, "log_sd_ratio": 10}
_DF_PER_ROW = 0.35
_FEWEST_DF = 2
_COMPARED_AT = 0.95  # one level for all, so that neither an error nor p depends on the level


class Errors(NamedTuple):
    """Floats for one sample, or arrays for groups, with NaN for what is undefined."""

    slope_se: Any
    slope_df: Any
    height_se: Any
    height_df: Any
    fisher_z_se: Any
    fisher_z_df: Any
    log_sd_ratio_se: Any
    log_sd_ratio_df: Any
    slope_with_height: Any
    """The correlation of the errors of the slope and of the height at the mean of x."""
    method: Any
    """A place in `METHODS`."""
    clusters: Clusters | None = None

    @classmethod
    def joined(cls, parts: list["Errors"]) -> "Errors":
        """Those of several sets of groups, end to end."""
        return cls._make([*map(np.concatenate, zip(*(p[:-1] for p in parts), strict=True)), None])

    @classmethod
    def unknown(cls, groups: int) -> "Errors":
        return cls._make([*[np.full(groups, np.nan)] * (len(cls._fields) - 1), None])

    def at(self, groups: Any) -> "Errors":
        return Errors(*(each[groups] for each in self[:-1]))

    def only(self, known: Any) -> "Errors":
        """With NaN for the other groups."""
        return Errors._make([*(np.where(known, each, np.nan) for each in self[:-1]), None])


@np.errstate(all="ignore")
def errors_of(sums: RowSums, independent: bool) -> Errors:
    """For each estimate, the textbook's or the jackknife's, whichever gives the wider interval."""
    n, totals = np.where(sums.n > 2, sums.n, np.nan), sums.totals
    of_slope, of_height, timed = inflation(sums, independent)
    rms_error, usual = sums.rms_ratio * sums.sd_y, 1 / np.sqrt(n - 2)
    fisher = np.where(n > 3, 1 / np.sqrt(n - 3), np.nan)
    # Fisher's z stays normal, with the variance 1 / (n − 3) at the effective n.
    of_r = Inflation(
        of_slope.factor * (1 - 1 / (n - 2)) / (1 - 1 / of_slope.df), np.full(len(n), np.inf)
    )
    usual_t = t_critical(_COMPARED_AT, n - 2)
    student, normal = (n - 2, usual_t), (np.inf, t_critical(_COMPARED_AT, np.inf))
    plans: tuple[tuple[Any, Any, Inflation, Any], ...] = (
        (usual, student, of_slope, rms_error / sums.sd_x),
        (usual, student, of_height, rms_error),
        (fisher, normal, of_r, 1),
        (usual, student, of_slope, sums.rms_ratio),
    )
    found, chosen = [], {}
    for name, (se, (df, critical), (factor, most_df), unit) in zip(ESTIMATES, plans, strict=True):
        squares = totals[name]
        excess = np.maximum(totals[f"{name}_fourth"] / squares**2 - _USUAL_KURTOSIS[name] / n, 0)
        own_df = np.round(np.fmin(np.maximum(_DF_PER_ROW / excess, _FEWEST_DF), n - 2))
        own_se = np.sqrt(squares * (n - 1) / n)
        # Quantiles are slow. Fewer df only widen an interval, so one that is wider needs none.
        wider = usual_t * own_se > critical * se
        unsure = np.flatnonzero(~wider & (own_df < n - 2))
        own_t = t_critical(_COMPARED_AT, own_df[unsure])
        wider[unsure] = own_t * own_se[unsure] > (critical * se)[unsure]
        se, df = np.where(wider, own_se, se), np.where(wider, own_df, df)
        found += [se * np.sqrt(factor) * unit, np.minimum(df, np.round(most_df))]
        chosen[name] = wider
    correlation = totals["slope_by_height"] / np.sqrt(totals["slope"] * totals["height"])
    dependent = (of_slope.factor > 1) | (of_height.factor > 1)
    found += [np.where(chosen["slope"], np.nan_to_num(correlation), 0), dependent * (1.0 + timed)]
    return Errors(*found)
