"""The classic slips of learners, each as the wrong formula that it puts in place of a right one."""

from collections.abc import Iterator
from typing import NamedTuple

from sdline.core import formulas
from sdline.relations.expressions import Expr, symbol
from sdline.relations.relation import q


class Slip(NamedTuple):
    """A learner who makes this slip takes `quantity` to be `instead`."""

    quantity: Expr
    instead: Expr
    kind: str
    message: str


SIGN_LOST = "A sign seems to be lost on the way."
_UPSIDE_DOWN = "The SDs look upside down: "
_NO_R = "r seems to be forgotten, so this is the SD line and not the regression line."
_NO_R_IN_SPREAD = "r seems to be forgotten: about the line, the spread is less than sd_y."
_NO_SDS = "The SDs seem to be forgotten: r is the slope only in z-scores."
_NO_ROOT = "The square root of 1 − r² seems to be forgotten."
_VARIANCE = "A variance seems to stand where an SD should: take its square root."
_NOT_THE_SD_LINE = "This is the regression line; the SD line has no r in it."
_NOT_AS_DRAWN = "This is x per y. Drawn with x across, the slope is 1 over it."
_BACKWARD = "This predicts x from y. To find the x that predicts this y, solve the line of y on x."
_ADDED = "A sign seems to be lost: subtract slope × mean_x."
_SIGNED = (
    *(q.r, q.slope, q.slope_x_on_y, q.intercept),
    *(q.z_x, q.z_y, q.predicted_z_y, q.predicted_z_x),
)


def _in_predicting(v: str, u: str, slope: Expr, other: Expr, ratio: Expr) -> Iterator[Slip]:
    """The variable `v` from the variable `u`, where `ratio` is the SD of v over that of u."""
    z, predicted_z, sd, var = map(symbol, (f"z_{u}", f"predicted_z_{v}", f"sd_{v}", f"var_{v}"))
    inverted = (
        f"The line looks inverted: the line of {u} on {v} was solved for {v}, but predicting {v} "
        f"takes the line of {v} on {u}."
    )
    yield Slip(slope, q.r / ratio, "sds_upside_down", f"{_UPSIDE_DOWN}sd_{v} goes on top.")
    for quantity, without_r, over_r in ((slope, ratio, 1 / other), (predicted_z, z, z / q.r)):
        yield Slip(quantity, without_r, "r_forgotten", _NO_R)
        yield Slip(quantity, q.sign_r * without_r, "sd_line_used", _NO_R)
        yield Slip(quantity, over_r, "line_inverted", inverted)
    yield Slip(slope, q.r_squared * ratio, "r_squared_for_r", "r² seems to stand where r should.")
    yield Slip(slope, q.r, "sds_forgotten", _NO_SDS)
    yield Slip(sd, var, "variance_for_sd", _VARIANCE)


def _slips() -> Iterator[Slip]:
    yield from _in_predicting("y", "x", q.slope, q.slope_x_on_y, q.sd_ratio)
    yield from _in_predicting("x", "y", q.slope_x_on_y, q.slope, 1 / q.sd_ratio)
    r_is, y_on_top = f"{_UPSIDE_DOWN}r is slope × sd_x / sd_y.", f"{_UPSIDE_DOWN}sd_y goes on top."
    x_from_y = formulas.height(q.slope_x_on_y, q.predicted_y - q.mean_y, q.mean_x)
    no_intercept = "The intercept seems to be forgotten."
    yield Slip(q.r, q.slope * q.sd_ratio, "sds_upside_down", r_is)
    yield Slip(q.r, q.r_squared, "r_squared_for_r", "This is r²: take its square root.")
    yield Slip(q.r_squared, abs(q.r), "r_squared_for_r", "This is r: square it.")
    yield Slip(q.sd_y, q.slope * q.sd_x, "r_forgotten", "r seems to be forgotten.")
    yield Slip(q.sd_x, q.sd_y / q.slope, "r_forgotten", "r seems to be forgotten.")
    yield Slip(q.sd_line_slope, q.sign_r / q.sd_ratio, "sds_upside_down", y_on_top)
    yield Slip(q.sd_line_slope, q.slope, "wrong_line", _NOT_THE_SD_LINE)
    yield Slip(q.sd_line_y, q.predicted_y, "wrong_line", _NOT_THE_SD_LINE)
    yield Slip(q.drawn_slope_x_on_y, q.slope_x_on_y, "line_inverted", _NOT_AS_DRAWN)
    yield Slip(q.x, x_from_y, "wrong_line", _BACKWARD)
    yield Slip(q.predicted_y, q.slope * q.x, "intercept_forgotten", no_intercept)
    yield Slip(q.intercept, q.mean_y + q.slope * q.mean_x, "sign_lost", _ADDED)
    yield Slip(q.rms_error, q.sd_y * (1 - q.r_squared), "root_forgotten", _NO_ROOT)
    yield Slip(q.rms_error, q.sd_y, "r_forgotten", _NO_R_IN_SPREAD)
    yield Slip(q.predicted_percentile_y, q.percentile_x, "r_forgotten", _NO_R)
    for share in (q.share_overall, q.share_in_strip):
        yield Slip(share, 1 - share, "wrong_tail", "This is the area on the other side.")
    mixed = "One divisor seems to be n and another n − 1: the covariance and SDs must share one."
    yield Slip(q.cov, q.sxy / (q.n - 1 + q.ddof), "other_divisor", mixed)
    for divisor in (q.n, q.n - 1):
        wrong = formulas.sqrt(q.sse / divisor)
        yield Slip(q.residual_sd, wrong, "other_divisor", "The residual SD divides by n − 2.")
    for quantity in _SIGNED:
        yield Slip(quantity, -quantity, "sign_lost", SIGN_LOST)


SLIPS = tuple(_slips())
