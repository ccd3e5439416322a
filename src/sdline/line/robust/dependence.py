"""How much less rows say where they resemble their neighbours, in time or in the file's order.

For two series with lag-1 autocorrelations a and b, the variance of their correlation is
(1 + ab) / (1 − ab) times that of independent rows (Bartlett, 1935). That is applied to the rows,
and to the means of stretches of them, which show a slow drift that noise or seasons would hide.
The constants were chosen on real samples and series: see docs/intervals.md.
"""

from typing import Any, NamedTuple

import numpy as np

from sdline.core.columns import Floats
from sdline.core.moments import Estimates
from sdline.line.robust.row_sums import FEWEST_IN_A_SERIES, Cells, RowSums

_YEARS = 1600, 2150
_FEWEST_EFFECTIVE = 4
_EVIDENCE_IN_ROWS, _EVIDENCE_IN_TIME = 2.0, 0.6  # in standard errors
_CURVE_ALONE = 0.6  # the autocorrelation that a bend may give the residuals of sorted rows
_MOST_TIES = 0.2
_STEADY_STEPS = 1.6  # their mean square is 1 if they are even, and 2 or more in a sorted sample
_MOST_BEYOND_RESIDUALS = 8
_LEAST_INFLATION = 1.1


class Inflation(NamedTuple):
    """A factor for a variance, and the degrees of freedom that are left."""

    factor: Floats
    df: Floats

    def where(self, applies: Any, otherwise: "Inflation") -> "Inflation":
        return Inflation(*(np.where(applies, *both) for both in zip(self, otherwise, strict=True)))


def looks_like_years(mean: Any, sd: Any) -> Any:
    return (mean - 2 * sd > _YEARS[0]) & (mean + 2 * sd < _YEARS[1])


@np.errstate(all="ignore")
def is_calendar(estimates: Estimates, dates_x: bool) -> Any:
    return dates_x | looks_like_years(estimates.mean_x, estimates.sd_x)


@np.errstate(all="ignore")
def inflation(sums: RowSums, independent: bool) -> tuple[Inflation, Inflation, Any]:
    """That of the slope, that of the line's height, and whether x was taken as the time."""
    n, timed = sums.n, sums.timed()
    none = Inflation(np.ones(len(n)), np.where(n > 2, n - 2, np.nan))
    testable = (n >= FEWEST_IN_A_SERIES) & (sums.per_rms > 0) & (not independent)
    periods = _Stretches(sums.periods, n, testable & timed)
    trend = periods.of_a_trend(periods.sums[0], none).where(testable, none)
    series = testable & ~timed & _is_a_series(sums)
    slope, height = _in_row_order(sums, none, series) if series.any() else (none, none)
    slope, height = (trend.where(timed, each.where(series, none)) for each in (slope, height))
    return slope, height, timed


class _Stretches:
    """The cells that hold any rows, of the groups that are `wanted`."""

    def __init__(self, cells: Cells, n: Floats, wanted: Any) -> None:
        sizes = cells.sizes * wanted
        groups = np.repeat(np.arange(len(n)), sizes)
        places = np.arange(len(groups)) + (cells.starts + sizes - sizes.cumsum())[groups]
        held = cells.sums[0, places] > 0
        self._counts, *self.sums = cells.sums[:, places[held]]
        self._groups, self._n = groups[held], n
        self.number = self._total(np.ones(len(self._groups)))
        # Scaled by their precisions, the rows no longer add up to 0.
        self.sums = [
            each - self._counts * self.of_each(self._total(each) / n) for each in self.sums
        ]

    def _total(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._groups, values, len(self._n)), float)

    def variance(self, sums: Floats) -> Floats:
        """Of the stretches' sums, as a multiple of what independent rows would give."""
        return self._total(sums * sums) / self._n

    def autocorrelation(self, sums: Floats) -> Floats:
        means = sums / self._counts
        steps = np.diff(means, prepend=0) * (np.diff(self._groups, prepend=-1) == 0)
        return 1 - self._total(steps * steps) / (2 * self._total(means * means))

    def of_a_trend(self, residuals: Floats, none: Inflation) -> Inflation:
        """Of a mean, or of a slope against time, where it is beyond what chance often gives."""
        k, n = self.number, self._n
        lag_one = self.autocorrelation(residuals) * (1 + 3 / k)  # fitting a line biases it down
        df = np.maximum(k / _bartlett(lag_one), _FEWEST_EFFECTIVE) - 2
        factor = self.variance(residuals) * (n - 2) / n * k / df
        evident = np.log(factor) > _EVIDENCE_IN_TIME * np.sqrt(6 / k)
        return Inflation(factor, df).where(evident & (k >= _FEWEST_EFFECTIVE), none)

    def of_two_series(self, first: Floats, second: Floats) -> Floats:
        """Moulton's factor for rows in one stretch, and Bartlett's for neighbouring stretches."""
        rows, a, b = self._n / self.number, self.variance(first), self.variance(second)
        within = np.where(rows > 1, (a - 1) * (b - 1) / (rows - 1), 0)
        between = _bartlett(self.autocorrelation(first) * self.autocorrelation(second)) - 1
        return np.asarray(1 + within + a * b / rows * between)

    def of_each(self, values: Floats) -> Floats:
        return np.asarray(values[self._groups])


def _bartlett(product: Floats) -> Floats:
    product = np.clip(product, 0, 1 - 1e-9)
    return (1 + product) / (1 - product)


def _lag_one(sums: RowSums, of_u: Any, of_e: Any) -> Floats:
    """The autocorrelation of a mix of u and e with variance 1, by von Neumann's ratio."""
    uu, ue, ee = (sums.totals[name] for name in ("du_du", "du_de", "de_de"))
    mean = (of_u * sums.totals["scaled_u"] + of_e * sums.totals["scaled_e"]) / sums.n
    steps = of_u**2 * uu + 2 * of_u * of_e * ue + of_e**2 * ee
    return np.asarray(1 - steps / (2 * sums.n * (1 - mean**2)))


def _is_a_series(sums: RowSums) -> Any:
    """Either line's residuals follow their neighbours, and not merely as x or y was sorted."""
    n, totals, r, rms_ratio = sums.n, sums.totals, sums.r, sums.rms_ratio
    of_y_on_x, of_x_on_y = _lag_one(sums, 0, 1), _lag_one(sums, rms_ratio, -r)
    evident = np.maximum(of_y_on_x, of_x_on_y) * np.sqrt(n) > _EVIDENCE_IN_ROWS
    series = evident & (totals["rows"] == n)  # a table of counts has no order of its own
    for axis, mix, residuals in (("x", (1, 0), of_y_on_x), ("y", (r, rms_ratio), of_x_on_y)):
        rises, falls = totals[f"{axis}_rises"], totals[f"{axis}_falls"]
        tied = rises + falls < (1 - _MOST_TIES) * (n - 1)
        steady = (1 - _lag_one(sums, *mix)) * n * n / 6 < _STEADY_STEPS
        series &= (np.minimum(rises, falls) > 0) | steady | ((residuals > _CURVE_ALONE) & ~tied)
    return series


def _in_row_order(sums: RowSums, none: Inflation, wanted: Any) -> tuple[Inflation, Inflation]:
    n, runs = sums.n, _Stretches(sums.runs, sums.n, wanted)
    u, e = runs.sums
    zero, one = np.zeros(len(n)), np.ones(len(n))
    x, y = (one, zero), (sums.r, sums.rms_ratio)
    left_in_y, left_in_x = (zero, one), (sums.rms_ratio, -sums.r)

    def between(*mixes: tuple[Floats, Floats]) -> Floats:
        in_rows = _bartlett(_lag_one(sums, *mixes[0]) * _lag_one(sums, *mixes[1]))
        both = (runs.of_each(of_u) * u + runs.of_each(of_e) * e for of_u, of_e in mixes)
        return np.asarray(np.fmax(in_rows, runs.of_two_series(*both)))

    def with_df(factor: Floats) -> Inflation:
        df = np.maximum(n / factor, _FEWEST_EFFECTIVE) - 2
        return Inflation((n - 2) / df, df).where(factor > _LEAST_INFLATION, none)

    # A chance fit between two drifting series takes the drift out of the residuals, so y itself
    # is the safer guide. But a real slope passes the drift of x on to y, hence the upper limit.
    least = np.maximum(between(x, left_in_y), between(y, left_in_x))
    most = least * np.minimum(least**2, _MOST_BEYOND_RESIDUALS)
    in_rows, in_runs = with_df(_bartlett(_lag_one(sums, 0, 1))), runs.of_a_trend(e, none)
    height = in_runs.where(in_runs.factor > in_rows.factor, in_rows)
    return with_df(np.clip(between(x, y), least, most)), height
