"""Findings that follow from a summary alone."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.line.defaults import LOG_PREFIX

if TYPE_CHECKING:
    from sdline.line.summary import Summary

_FEW_STEPS = 16  # between neighbouring floats
_R_FROM_ROUNDING = 1e-14


def cautions(summary: "Summary") -> Iterator[Finding]:
    x, y = summary.name_x, summary.name_y
    if x == y or f"{LOG_PREFIX}{x})" == y or f"{LOG_PREFIX}{y})" == x:
        yield Finding(
            "same_name",
            f"x and y are both {min(x, y, key=len)}. Choose two different columns or, if they do "
            f"differ, name them with {option('name_x')} and {option('name_y')}.",
        )
    if summary.r is None:
        yield Finding(
            "constant",
            f"{y} is constant, so its line is flat, and r, the SD line and the line of {x} on {y} "
            "are undefined.",
        )
    elif summary.r == 0:
        yield Finding(
            "no_direction",
            f"r is 0, so the SD line has no direction, and the line of {x} on {y} is vertical "
            f"when {x} runs across.",
        )
    elif abs(summary.r) < _R_FROM_ROUNDING:
        yield Finding(
            "no_direction",
            "r differs from 0 only in the last stored digits, so the SD line's direction means "
            "nothing.",
        )
    if summary.n == 2:
        yield Finding(
            "two_points", "A line passes through any two points, so there is no test or interval."
        )
    for name, mean, sd in ((x, summary.mean_x, summary.sd_x), (y, summary.mean_y, summary.sd_y)):
        # Where neighbouring floats are whole numbers apart, the values are counts or ticks.
        if 0 < sd < _FEW_STEPS * math.ulp(mean) < _FEW_STEPS:
            yield Finding(
                "rounding",
                f"{name} varies only in its last stored digits. If that is rounding error, "
                f"{name} is really constant and the lines mean nothing.",
            )
