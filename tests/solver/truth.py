"""Every quantity of a real data set, computed without the solver: from the points themselves."""

import numpy as np
from scipy import stats


def data_set(rng):
    n = int(rng.integers(6, 60))
    rho = rng.choice([-1, 1]) * rng.uniform(0.2, 0.9)
    z = rng.standard_normal((2, n))
    sds = 10 ** rng.uniform(-1, 2, 2)
    x = sds[0] * (rng.uniform(-8, 8) + z[0])
    y = sds[1] * (rng.uniform(-8, 8) + rho * z[0] + np.sqrt(1 - rho**2) * z[1])
    return x, y


def quantities(xs, ys, x, y, y_above, ddof=1):
    n = len(xs)
    fit, back = stats.linregress(xs, ys), stats.linregress(ys, xs)
    mx, my, sx, sy = xs.mean(), ys.mean(), xs.std(ddof=ddof), ys.std(ddof=ddof)
    errors = ys - fit.intercept - fit.slope * xs
    rms, sd_slope = errors.std(ddof=ddof), np.sign(fit.slope) * sy / sx
    predicted_y, predicted_x = fit.intercept + fit.slope * x, back.intercept + back.slope * y
    values = {
        "mean_x": mx, "mean_y": my, "sd_x": sx, "sd_y": sy, "r": fit.rvalue,
        "slope": fit.slope, "intercept": fit.intercept,
        "slope_x_on_y": back.slope, "intercept_x_on_y": back.intercept,
        "drawn_slope_x_on_y": 1 / back.slope,
        "drawn_intercept_x_on_y": -back.intercept / back.slope,
        "sd_line_slope": sd_slope, "sd_line_intercept": my - sd_slope * mx,
        "r_squared": 1 - errors.var() / ys.var(), "rms_error": rms,
        "rms_error_x": (xs - back.intercept - back.slope * ys).std(ddof=ddof),
        "residual_sd": errors.std(ddof=2), "sse": errors @ errors,
        "slope_se": fit.stderr, "intercept_se": fit.intercept_stderr,
        "t": fit.slope / fit.stderr, "p": fit.pvalue,
        "x": x, "y": y, "z_x": (x - mx) / sx, "z_y": (y - my) / sy,
        "predicted_y": predicted_y, "predicted_x": predicted_x,
        "predicted_z_y": (predicted_y - my) / sy, "predicted_z_x": (predicted_x - mx) / sx,
        "sd_line_y": my + sd_slope * (x - mx), "residual": y - predicted_y,
        "percentile_x": 100 * stats.norm.cdf(x, mx, sx),
        "predicted_percentile_y": 100 * stats.norm.cdf(predicted_y, my, sy),
        "y_above": y_above, "share_overall": stats.norm.sf(y_above, my, sy),
        "share_in_strip": stats.norm.sf(y_above, predicted_y, rms),
        "var_x": sx**2, "var_y": sy**2, "cov": np.cov(xs, ys, ddof=ddof)[0, 1],
        "sxx": (xs - mx) @ (xs - mx), "syy": (ys - my) @ (ys - my), "sxy": (xs - mx) @ (ys - my),
        "sum_x": xs.sum(), "sum_y": ys.sum(), "sum_xx": xs @ xs, "sum_yy": ys @ ys,
        "sum_xy": xs @ ys, "sd_change": (ys - xs).std(ddof=ddof),
        "paired_t": stats.ttest_rel(ys, xs).statistic,
    }  # fmt: skip
    return {"n": n} | {name: float(value) for name, value in values.items()}


def drawn(rng, ddof=1):
    xs, ys = data_set(rng)
    x, y, y_above = (v.mean() + rng.uniform(-1.5, 1.5) * v.std() for v in (xs, ys, ys))
    return quantities(xs, ys, x, y, y_above, ddof)
