"""`Robust`: the intervals and the test that a fit's answer leads with."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sdline.core import distributions, formulas
from sdline.core.moments import Estimates
from sdline.line.derived import t_critical
from sdline.line.robust.errors import METHODS, Errors
from sdline.views.plain import plain

KEYS = ("slope_ci", "intercept_ci", "r_ci", "sd_line_slope_ci", "p", "method", "slope_se", "df")


@dataclass(frozen=True, eq=False, repr=False)
class Robust:
    """Inference that allows for uneven spread, heavy tails and autocorrelation.

    For one fit the values are floats, or None where undefined. For groups they are arrays, with
    NaN, and an interval is (lows, highs).
    """

    estimates: Estimates
    """The fit's means, SDs, r and lines."""
    errors: Errors
    """The standard errors and degrees of freedom from which the intervals are made."""
    level: float
    """The confidence level of the intervals."""

    @property
    def slope_se(self) -> Any:
        """The slope's standard error."""
        return _defined(self.errors.slope_se)

    @property
    def df(self) -> Any:
        """The degrees of freedom that go with `slope_se`."""
        return _defined(self.errors.slope_df + 0 * self.errors.slope_se)

    @property
    def log_sd_line_slope_se(self) -> Any:
        """Of the log of the SD line's slope b. Against b0, t is sinh(ln(b / b0)) over this."""
        return _defined(self.errors.log_sd_ratio_se + 0 * self.estimates.r)

    @property
    def sd_line_df(self) -> Any:
        """The degrees of freedom that go with `log_sd_line_slope_se`."""
        return _defined(self.errors.log_sd_ratio_df + 0 * self.estimates.r)

    @np.errstate(all="ignore")
    def height_error(self, z_x: Any) -> tuple[Any, Any]:
        """The standard error of the line's height at `z_x` SDs from the mean of x, and its df."""
        e = self.errors
        if e.clusters:
            return e.clusters.error(1, z_x)
        tilt = e.slope_se * self.estimates.sd_x * np.asarray(z_x)
        size = np.hypot(e.height_se, tilt)
        level, tilt = (np.where(size > 0, part / size, 0) for part in (e.height_se, tilt))
        # Cancelling is not relied on: the height is never surer than at the mean.
        se = np.maximum(size * np.sqrt(1 + 2 * e.slope_with_height * level * tilt), e.height_se)
        return se[()], np.round(1 / ((1 - tilt**2) / e.height_df + tilt**2 / e.slope_df))

    def around_height(self, z_x: Any, height: Any) -> tuple[Any, Any]:
        """The ends of the interval for the average y at `z_x`, where the line has this height."""
        se, df = self.height_error(z_x)
        return formulas.around(height, t_critical(self.level, df), se)

    @cached_property
    def slope_ci(self) -> Any:
        """The slope's interval, at `level`."""
        return _ends(*formulas.around(self.estimates.slope, 1, self._slope_margin))

    @cached_property
    def _slope_margin(self) -> Any:
        return t_critical(self.level, self.errors.slope_df) * self.errors.slope_se

    @cached_property
    def intercept_ci(self) -> Any:
        """The intercept's interval."""
        b = self.estimates
        with np.errstate(all="ignore"):
            return _ends(*self.around_height(np.divide(-b.mean_x, b.sd_x), b.intercept))

    @cached_property
    def r_ci(self) -> Any:
        """The interval for r, on Fisher's scale. It holds 0 just where the slope's does."""
        b, e = self.estimates, self.errors
        width = t_critical(self.level, e.fisher_z_df) * e.fisher_z_se
        with np.errstate(all="ignore"):
            # sinh(z) is the slope times sd_x over the r.m.s. error. So the end that faces 0 stays
            # within a factor of the slope's own, even where one outlier makes the width huge.
            ratio, sign = np.divide(np.abs(b.r), b.rms_ratio), np.where(b.r < 0, -1, 1)
            end = ratio - self._slope_margin * np.divide(b.sd_x, b.sd_y * b.rms_ratio)
            least = np.minimum(end / (1 + width), end * (1 + width))
            z = np.arcsinh(ratio)
            near = np.clip(z - width, np.arcsinh(least), np.arcsinh(end))
            ends = sign * np.tanh([np.where(b.rms_ratio > 0, near, z + 0 * width), z + width])
        return _ends(np.minimum(*ends), np.maximum(*ends))

    @cached_property
    def sd_line_slope_ci(self) -> Any:
        """The interval for the SD line's slope, in Pitman's form."""
        b, e = self.estimates, self.errors
        with np.errstate(all="ignore"):
            slope = formulas.sd_line_slope(b.r / np.abs(b.r), b.sd_x, b.sd_y)
            width = t_critical(self.level, e.log_sd_ratio_df) * e.log_sd_ratio_se
            factor = np.exp(np.arcsinh(width))
            ends = slope / factor, slope * factor
        return _ends(np.minimum(*ends), np.maximum(*ends))

    @cached_property
    def t(self) -> Any:
        """For a slope of 0, on `df` degrees of freedom."""
        return _defined(self._t)

    @property
    def _t(self) -> Any:
        with np.errstate(all="ignore"):
            return np.divide(self.estimates.slope, self.errors.slope_se)

    @cached_property
    def p(self) -> Any:
        """Two-sided, for a slope of 0."""
        return _defined(distributions.two_sided_p(self._t, self.errors.slope_df))

    @cached_property
    def method(self) -> Any:
        """CR2 for clusters. Otherwise the jackknife, and any order that was allowed for."""
        places = np.nan_to_num(self.errors.method, nan=len(METHODS)).astype(int)
        return np.array([*METHODS, None], object)[places]

    def to_dict(self) -> dict[str, Any]:
        """The object that JSON holds."""
        return {name: plain(getattr(self, name)) for name in KEYS}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Robust) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(self.level)

    def __repr__(self) -> str:
        return f"Robust({', '.join(f'{name}={getattr(self, name)!r}' for name in KEYS)})"


def _defined(value: Any) -> Any:
    return value if np.ndim(value) else plain(value)


def _ends(low: Any, high: Any) -> Any:
    ends = _defined(low), _defined(high)
    return None if ends[0] is None or ends[1] is None else ends
