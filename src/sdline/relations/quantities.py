"""Every quantity that the solver knows: its name, meaning, symbol, units and possible values."""

import math
from dataclasses import dataclass, replace
from typing import Any

_INF = math.inf


@dataclass(frozen=True, slots=True)
class Bounds:
    low: float = -_INF
    high: float = _INF
    open: bool = False
    """Whether the ends themselves are impossible."""


@dataclass(frozen=True, slots=True)
class Quantity:
    name: str
    meaning: str
    """A noun phrase, in which {x} and {y} stand for the variables' names."""
    latex: str
    units: tuple[int, int] = (0, 0)
    """The powers of x's unit and of y's."""
    bounds: Bounds = Bounds()
    helper: bool = False
    """Met only in the working: neither given nor reported."""


_POSITIVE, _SIZE = Bounds(0, open=True), Bounds(0)
_SHARE, _INSIDE, _RANK = Bounds(0, 1), Bounds(0, 1, open=True), Bounds(0, 100, open=True)
_NONE, _X, _Y, _XY = (0, 0), (1, 0), (0, 1), (1, 1)
_XX, _YY, _Y_PER_X, _X_PER_Y = (2, 0), (0, 2), (-1, 1), (1, -1)

INTERVALS = {
    "slope_ci": ("the slope's interval", "b", _Y_PER_X),
    "intercept_ci": ("the intercept's interval", "a", _Y),
    "r_ci": ("the interval for r", "r", _NONE),
    "sd_line_slope_ci": ("the interval for the SD line's slope", r"b_{\mathrm{SD}}", _Y_PER_X),
    "change_ci": ("the interval for the mean change", r"\mu_d", _Y),
    "mean_ci": ("the interval for the average {y} at this {x}", r"\mu", _Y),
    "prediction_interval": ("the interval for one new case", "y", _Y),
}
"""Each is two quantities, NAME_low and NAME_high."""

_Q = Quantity
# Where givens repeat each other, those that stand earlier here are the ones used.
_ALL: tuple[Quantity, ...] = (
    _Q("ddof", "what the SDs' divisor takes from n", r"\mathrm{ddof}", _NONE, _SHARE),
    _Q("level", "the confidence level", r"\mathrm{level}", _NONE, _INSIDE),
    _Q("n", "the number of pairs", "n", _NONE, Bounds(2)),
    _Q("mean_x", "the mean of {x}", r"\bar{x}", _X),
    _Q("mean_y", "the mean of {y}", r"\bar{y}", _Y),
    _Q("sd_x", "the SD of {x}", "s_x", _X, _POSITIVE),
    _Q("sd_y", "the SD of {y}", "s_y", _Y, _SIZE),
    _Q("r", "the correlation", "r", _NONE, Bounds(-1, 1)),
    _Q("x", "this case's {x}", "x", _X),
    _Q("y", "this case's {y}", "y", _Y),
    _Q("y_above", "the value that {y} must be above", r"y_{\mathrm{above}}", _Y),
    _Q("y_below", "the value that {y} must be below", r"y_{\mathrm{below}}", _Y),
    _Q("sum_x", "the sum of {x}", r"\Sigma x", _X),
    _Q("sum_y", "the sum of {y}", r"\Sigma y", _Y),
    _Q("sum_xx", "the sum of squares of {x}", r"\Sigma x^2", _XX, _POSITIVE),
    _Q("sum_yy", "the sum of squares of {y}", r"\Sigma y^2", _YY, _SIZE),
    _Q("sum_xy", "the sum of products", r"\Sigma xy", _XY),
    _Q("sxx", "the centred sum of squares of {x}", "S_{xx}", _XX, _POSITIVE),
    _Q("syy", "the centred sum of squares of {y}", "S_{yy}", _YY, _SIZE),
    _Q("sst", "the total sum of squares", r"\mathrm{SST}", _YY, _SIZE),
    _Q("sxy", "the centred sum of products", "S_{xy}", _XY),
    _Q("var_x", "the variance of {x}", r"\mathrm{var}_x", _XX, _POSITIVE),
    _Q("var_y", "the variance of {y}", r"\mathrm{var}_y", _YY, _SIZE),
    _Q("cov", "the covariance", r"\mathrm{cov}", _XY),
    _Q("slope", "the slope of {y} on {x}", "b", _Y_PER_X),
    _Q("intercept", "the intercept of {y} on {x}", "a", _Y),
    _Q("slope_x_on_y", "the slope of {x} on {y}", "b_{xy}", _X_PER_Y),
    _Q("intercept_x_on_y", "the intercept of {x} on {y}", "a_{xy}", _X),
    _Q("drawn_slope_x_on_y", "the drawn slope of {x} on {y}", r"b_{\mathrm{drawn}}", _Y_PER_X),
    _Q("drawn_intercept_x_on_y", "the drawn intercept of {x} on {y}", r"a_{\mathrm{drawn}}", _Y),
    _Q("sd_line_slope", "the SD line's slope", r"b_{\mathrm{SD}}", _Y_PER_X),
    _Q("sd_line_intercept", "the SD line's intercept", r"a_{\mathrm{SD}}", _Y),
    _Q("r_squared", "the share of variance explained", "R^2", _NONE, _SHARE),
    _Q("rms_error", "the r.m.s. error in predicting {y}", r"\mathrm{rms}_y", _Y, _SIZE),
    _Q("rms_error_x", "the r.m.s. error in predicting {x}", r"\mathrm{rms}_x", _X, _SIZE),
    _Q("sse", "the sum of squared residuals", r"\mathrm{SSE}", _YY, _SIZE),
    _Q("ssr", "the regression's sum of squares", r"\mathrm{SSR}", _YY, _SIZE),
    _Q("mse", "the residual mean square", r"\mathrm{MSE}", _YY, _SIZE),
    _Q("residual_sd", "the residual SD", "s_e", _Y, _SIZE),
    _Q("slope_se", "the slope's standard error", r"\mathrm{SE}_b", _Y_PER_X, _SIZE),
    _Q("intercept_se", "the intercept's standard error", r"\mathrm{SE}_a", _Y, _SIZE),
    _Q("t", "the t statistic", "t"),
    _Q("f", "the F statistic", "F", _NONE, _SIZE),
    _Q("mean_change", "the mean change", r"\bar{d}", _Y),
    _Q("sd_change", "the SD of the change", "s_d", _Y, _SIZE),
    _Q("se_change", "the mean change's standard error", r"\mathrm{SE}_d", _Y, _SIZE),
    _Q("paired_t", "the paired t", r"t_{\mathrm{paired}}"),
    _Q("z_x", "the z-score of {x}", "z_x"),
    _Q("z_y", "the z-score of {y}", "z_y"),
    _Q("predicted_y", "the predicted {y}", r"\hat{y}", _Y),
    _Q("predicted_x", "the predicted {x}", r"\hat{x}", _X),
    _Q("predicted_z_y", "the predicted z-score of {y}", r"\hat{z}_y"),
    _Q("predicted_z_x", "the predicted z-score of {x}", r"\hat{z}_x"),
    _Q("sd_line_y", "the SD line's {y}", r"y_{\mathrm{SD}}", _Y),
    _Q("sd_line_x", "the SD line's {x}", r"x_{\mathrm{SD}}", _X),
    _Q("residual", "the residual", "e", _Y),
    _Q("percentile_x", "the percentile of {x}", "P_x", _NONE, _RANK),
    _Q("percentile_y", "the percentile of {y}", "P_y", _NONE, _RANK),
    _Q("predicted_percentile_y", "the predicted percentile of {y}", r"\hat{P}_y", _NONE, _RANK),
    _Q("predicted_percentile_x", "the predicted percentile of {x}", r"\hat{P}_x", _NONE, _RANK),
    _Q("share_overall", "the share of all cases", r"\mathrm{share}", _NONE, _SHARE),
    _Q(
        "share_in_strip",
        "the share in the strip",
        r"\mathrm{share}_{\mathrm{strip}}",
        _NONE,
        _SHARE,
    ),
    *(
        _Q(
            f"{name}_{end}",
            f"the {end} end of {meaning}",
            rf"{{{latex}}}^{{\mathrm{{{end}}}}}",
            units,
            Bounds(-1, 1) if name == "r_ci" else Bounds(),
        )
        for name, (meaning, latex, units) in INTERVALS.items()
        for end in ("low", "high")
    ),
    _Q("p", "the two-sided p-value", "p", _NONE, _SHARE),
    _Q("paired_p", "the paired test's two-sided p-value", r"p_{\mathrm{paired}}", _NONE, _SHARE),
)
_BEYOND_THE_TABLE = (
    _Q("alpha", "the significance level", r"\alpha", _NONE, _INSIDE),
    _Q("p_one_sided", "the one-sided p-value", r"p_{\mathrm{one}}", _NONE, _SHARE),
    _Q("critical_r", "the critical value of r", "r^*", _NONE, Bounds(-1, 1)),
    _Q("sum_d2", "the sum of squared differences in rank", r"\Sigma d^2", _NONE, _SIZE),
    _Q("spearman", "Spearman's rank correlation", "r_s", _NONE, Bounds(-1, 1)),
    _Q("spearman_p", "the p-value of the rank correlation", "p_s", _NONE, _SHARE),
    _Q("critical_spearman", "the critical rank correlation", "r_s^*", _NONE, Bounds(-1, 1)),
    _Q("compared_sse", "the proposed line's sum of squared errors", r"\mathrm{SSE}'", _YY, _SIZE),
)
BEYOND_THE_TABLE = tuple(quantity.name for quantity in _BEYOND_THE_TABLE)
"""What rests on the points or on a choice of test. No relation holds these; `solve` adds them."""
_ALL += _BEYOND_THE_TABLE

_HELPERS: tuple[tuple[Any, ...], ...] = (
    ("sign_r", "the sign of r", r"\mathrm{sign}(r)", _NONE, Bounds(-1, 1)),
    ("sd_ratio", "the SD of {y} over the SD of {x}", "k", _Y_PER_X, _SIZE),
    ("abs_t", "the size of t", r"t_{\mathrm{size}}", _NONE, _SIZE),
    ("t_critical", "the t for this confidence level", "t^*", _NONE, _POSITIVE),
    ("t_change", "the t for the change's interval", "t^*_d", _NONE, _POSITIVE),
    ("t_alpha", "the critical t", r"t_{\alpha}", _NONE, _SIZE),
    ("sum_zz", "the sum of the z-scores' products", r"\Sigma z_x z_y"),
    ("r_margin", "the margin for r", "w", _NONE, _SHARE),
    ("sd_line_factor", "the factor for the SD line's interval", "f", _NONE, Bounds(1)),
    ("leverage", "the leverage of this {x}", "h", _NONE, _POSITIVE),
    ("mean_se", "the standard error of the line here", r"\mathrm{SE}_{\mathrm{line}}", _Y, _SIZE),
    ("case_se", "the standard error for a new case", r"\mathrm{SE}_{\mathrm{case}}", _Y, _SIZE),
    *(
        (f"{prefix}_{side}", f"the {limit} limit as a z-score{at}", rf"{z}_{{\mathrm{{{side}}}}}")
        for prefix, at, z in (("z", "", "z"), ("strip_z", " in the strip", "u"))
        for side, limit in (("above", "lower"), ("below", "upper"))
    ),
)

QUANTITIES = {q.name: q for q in (*_ALL, *(replace(_Q(*row), helper=True) for row in _HELPERS))}
FIVE = ("mean_x", "sd_x", "mean_y", "sd_y", "r")
SETTINGS = ("ddof", "level")
USUAL_RESULTS = (
    *("slope", "intercept", "slope_x_on_y", "intercept_x_on_y", "drawn_slope_x_on_y"),
    *("sd_line_slope", "sd_line_intercept", "r_squared", "rms_error", "rms_error_x"),
    *("residual_sd", "slope_se", "intercept_se", "t", "p", "slope_ci"),
)
"""What the working leads to when nothing is asked for, in a teacher's order."""
P_VALUES = ("p", "paired_p", "p_one_sided", "spearman_p")
TEST_RESULTS = ("p", "t", "f")
ANOVA = ("sst", "ssr", "sse", "mse", "f")
OF_CHANGE = ("mean_change", "sd_change", "se_change", "paired_t", "paired_p", "change_ci")
NORMAL_CLOUD = tuple(name for name in QUANTITIES if "percentile" in name or "share" in name)
"""What holds only for a normal, oval cloud."""

VOCABULARY = (
    *(q.name for q in _ALL if not q.name.endswith(("_low", "_high"))),
    *INTERVALS,
)
"""The names that a user gives, asks for and gets back."""


def ends(name: str) -> tuple[str, ...]:
    """The quantities behind a name of the vocabulary: two for an interval, otherwise itself."""
    return (f"{name}_low", f"{name}_high") if name in INTERVALS else (name,)
