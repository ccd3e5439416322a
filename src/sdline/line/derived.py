"""Everything that follows from `Estimates`, for one sample or for whole arrays of groups."""

from typing import Any

import numpy as np

from sdline.core import distributions, formulas
from sdline.core.formulas import Value
from sdline.core.moments import Estimates

INFERENCE = (
    *("residual_sd", "sse", "slope_se", "intercept_se", "t", "p"),
    *("slope_ci", "intercept_ci", "r_ci", "sd_line_slope_ci", "sd_line_intercept_ci"),
)

_FEW_SIZES = 100
_CLOSE_FIT = 1e-3  # √(1 − r²)


@np.errstate(all="ignore")
def lines(estimates: Estimates) -> dict[str, Any]:
    """The three lines and the spread about them. What is undefined is NaN."""
    mean_x, mean_y, sd_x, sd_y = estimates.mean_x, estimates.mean_y, estimates.sd_x, estimates.sd_y
    directed_r = np.where(estimates.r == 0, np.nan, estimates.r)
    drawn_slope = formulas.drawn_slope_x_on_y(directed_r, sd_x, sd_y)
    sd_line_slope = formulas.sd_line_slope(np.sign(directed_r), sd_x, sd_y)

    def intercept_of(other_slope: Value, steeper_by: Value) -> Value:
        """`steeper_by` is its excess over the slope of y on x, as a share of itself."""
        # In a close fit the lines nearly coincide, and one intercept is known to every digit.
        beside = formulas.intercept(other_slope * steeper_by, mean_x, estimates.intercept)
        fresh = formulas.intercept(other_slope, mean_x, mean_y)
        return np.where(estimates.rms_ratio < _CLOSE_FIT, beside, fresh)

    unexplained = estimates.rms_ratio**2

    return {
        "slope": estimates.slope,
        "intercept": estimates.intercept,
        "slope_x_on_y": estimates.slope_x_on_y,
        "intercept_x_on_y": estimates.intercept_x_on_y,
        "drawn_slope_x_on_y": drawn_slope,
        "drawn_intercept_x_on_y": intercept_of(drawn_slope, unexplained),
        "sd_line_slope": sd_line_slope,
        "sd_line_intercept": intercept_of(sd_line_slope, unexplained / (1 + abs(estimates.r))),
        "r_squared": estimates.r**2,
        "rms_error": formulas.rms_error(sd_y, estimates.rms_ratio),
        "rms_error_x": np.where(sd_y > 0, formulas.rms_error(sd_x, estimates.rms_ratio), np.nan),
    }


@np.errstate(all="ignore")
def inference(
    estimates: Estimates, line: dict[str, Any], level: float, *, with_p: bool = True
) -> dict[str, Any]:
    """What a regression table shows, given `lines(estimates)`. An interval is (lows, highs)."""
    ddof = estimates.ddof
    n = np.where(estimates.n > 2, estimates.n * 1.0, np.nan)[()]  # for one sample, a scalar
    quantile = t_critical(level, n - 2)
    residual_sd = formulas.residual_sd(line["rms_error"], n, ddof)
    slope_se = formulas.slope_se(residual_sd, estimates.sd_x, n, ddof)
    z_at_zero = formulas.z_score(0, np.asarray(estimates.mean_x), estimates.sd_x)
    intercept_se = formulas.mean_se(residual_sd, formulas.leverage(z_at_zero, n, ddof))
    t = formulas.t(estimates.r, estimates.rms_ratio, n)
    fisher_width = distributions.normal_critical(level) / np.sqrt(np.where(n > 3, n - 3, np.nan))
    factor = formulas.sd_line_slope_factor(quantile, estimates.rms_ratio, n)
    sd_line_ends = line["sd_line_slope"] / factor, line["sd_line_slope"] * factor
    sd_line_intercept_se = line["rms_error"] * formulas.sd_line_intercept_factor(
        abs(estimates.r), z_at_zero, n, ddof
    )
    sse = formulas.sum_of_squares(np.asarray(line["rms_error"]), estimates.n, ddof)
    return {
        "residual_sd": residual_sd,
        "sse": np.where((sse == 0) & (line["rms_error"] > 0), np.nan, sse),  # too small to hold
        "slope_se": slope_se,
        "intercept_se": intercept_se,
        "t": t,
        "p": distributions.two_sided_p(t, n - 2) if with_p else None,
        "slope_ci": formulas.around(estimates.slope, quantile, slope_se),
        "intercept_ci": formulas.around(estimates.intercept, quantile, intercept_se),
        "r_ci": formulas.r_interval(estimates.r, np.tanh(fisher_width)),
        "sd_line_slope_ci": (np.minimum(*sd_line_ends), np.maximum(*sd_line_ends)),
        "sd_line_intercept_ci": formulas.around(
            line["sd_line_intercept"], quantile, sd_line_intercept_se
        ),
    }


def t_critical(level: float, df: Value) -> Value:
    """Quantiles are slow, and many groups share few sizes. A few are not worth loading SciPy."""
    if np.ndim(df) == 0:
        return distributions.t_critical(level, df)
    sizes = np.unique(df)
    if len(sizes) <= _FEW_SIZES:
        quantiles = np.array([distributions.t_critical(level, size) for size in sizes])
    else:
        quantiles = distributions.t_critical(level, sizes)
    places = np.fmax(sizes, 0)  # an unknown df has no quantile, and nor has 0
    if not np.all((places < np.size(df)) & (places == np.floor(places))):
        return quantiles[np.searchsorted(sizes, df)]
    table = np.empty(np.size(df))  # quicker than a search, where there are many groups
    table[places.astype(np.intp)] = quantiles
    return table[np.fmax(df, 0).astype(np.intp)]
