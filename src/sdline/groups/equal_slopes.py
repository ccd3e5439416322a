"""Whether the groups share one slope: of y on x, or of the SD line."""

import math
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from sdline.core import distributions
from sdline.core.moments import Estimates, Interval
from sdline.groups.estimates import estimates_at
from sdline.groups.robust import margin_of_average
from sdline.line.robust.errors import Errors
from sdline.line.robust.row_sums import EXACT_LINE

MOST_IN_PAIRS = 8

_MOST_STARTS = 33
_MOST_STEPS = 200


class EqualSlopes(NamedTuple):
    """Each p is None where fewer than two groups can be compared."""

    equal_slopes_p: float | None
    equal_sd_line_slopes_p: float | None
    common_sd_line_slope: float | None
    """None also where the groups' slopes differ in sign."""
    robust_equal_slopes_p: float | None = None
    robust_equal_sd_line_slopes_p: float | None = None


class SharedSdLine(NamedTuple):
    """What an answer about the SD lines adds to `EqualSlopes`."""

    equal_sd_line_slopes_lr: float | None = None
    equal_sd_line_slopes_df: int | None = None
    robust_equal_sd_line_slopes_f: float | None = None
    robust_equal_sd_line_slopes_df: tuple[int, float] | None = None
    common_sd_line_slope_ci: Interval | None = None
    robust_common_sd_line_slope_ci: Interval | None = None
    sd_line_pairs: list[dict[str, Any]] | None = None
    """Each has the `groups`' two places in the table, and `p` and `robust_p` by Holm's method."""


@np.errstate(all="ignore")
def equal_slopes(b: Estimates, errors: Errors | None, precisions: Any) -> EqualSlopes:
    fit = _CommonSlope.of(b)
    textbook = _f_test(b, precisions), fit and fit.p, fit and fit.slope
    if errors is None:
        return EqualSlopes(*textbook)
    tests = _welch(b.slope, errors.slope_se, errors.slope_df), _welch_of_sd_lines(b, errors)
    return EqualSlopes(*textbook, *(test and distributions.f_p(*test) for test in tests))


@np.errstate(all="ignore")
def shared_sd_line(b: Estimates, errors: Errors | None, level: float) -> SharedSdLine:
    if (fit := _CommonSlope.of(b)) is None:
        return SharedSdLine()
    welch = errors and _welch_of_sd_lines(b, errors)
    textbook = robust = None
    if slope := fit.slope:
        gaps = [fit.reach(side, level) for side in (-1, 1)]
        textbook = _scaled(slope, gaps)
        if own := errors and errors.at(fit.groups):
            margin = margin_of_average(fit.pulls, own.log_sd_ratio_se, own.log_sd_ratio_df, level)
            robust = _scaled(slope, np.maximum(gaps, np.arcsinh(margin))) if margin else None
    tests = fit.lr, len(fit.n) - 1, welch and welch[0], welch and welch[1:]
    return SharedSdLine(*tests, textbook, robust, _pairs(b, errors, fit.groups))


def _scaled(slope: float, log_gaps: Any) -> Interval:
    low, high = sorted((slope * np.exp([-log_gaps[0], log_gaps[1]])).tolist())
    return low, high


def _pairs(b: Estimates, errors: Errors | None, groups: Any) -> list[dict[str, Any]] | None:
    if len(groups) > MOST_IN_PAIRS:
        return None
    pairs = [[*pair] for pair in combinations(groups.tolist(), 2)]
    tests = [
        equal_slopes(estimates_at(b, at), errors and errors.at(at), 1) for at in np.array(pairs)
    ]
    textbook = _holm([test.equal_sd_line_slopes_p for test in tests])
    robust = _holm([test.robust_equal_sd_line_slopes_p for test in tests])
    return [
        {"groups": pair, "p": p, "robust_p": robust_p}
        for pair, p, robust_p in zip(pairs, textbook, robust, strict=True)
    ]


def _holm(ps: list[float | None]) -> list[float | None]:
    """
    >>> _holm([0.25, 0.125, 0.75])
    [0.5, 0.375, 0.75]
    """
    ranked = sorted(p for p in ps if p is not None)
    scaled = [(p, min((len(ps) - rank) * p, 1.0)) for rank, p in enumerate(ranked)]
    return [p and max(each for other, each in scaled if other <= p) for p in ps]


def _f_test(b: Estimates, precisions: Any) -> float | None:
    """Of one slope against a slope for each group, with one residual variance, as R's anova."""
    used = np.isfinite(b.slope)
    groups, df = int(used.sum()), float((b.n[used] - 2).sum())
    if groups < 2 or df < 1:
        return None
    size, sd_x, sd_y = ((b.n - b.ddof) * precisions)[used], b.sd_x[used], b.sd_y[used]
    unit_x, unit_y = sd_x.max(), sd_y.max()
    sxx, slopes = size * (sd_x / unit_x) ** 2, b.slope[used] * unit_x / unit_y
    sse = np.nansum(size * (b.rms_ratio[used] * sd_y / unit_y) ** 2)
    apart = sxx @ (slopes - np.average(slopes, weights=sxx)) ** 2
    return distributions.f_p(apart / (groups - 1) / (sse / df), groups - 1, df) if sse else None


class _CommonSlope(NamedTuple):
    """Warton and Weber's (2002), as R's smatr. It sees the slopes' sizes, and not their signs."""

    groups: Any
    n: Any
    unexplained: Any
    logs: Any
    signs: set[float]
    common: float = 0.0
    """Like `logs`, the log of a slope's size."""

    @classmethod
    def of(cls, b: Estimates) -> "_CommonSlope | None":
        used = np.flatnonzero((b.n > 2) & (b.rms_ratio > EXACT_LINE) & (b.sd_x > 0) & (b.sd_y > 0))
        if len(used) < 2:
            return None
        logs = np.log(b.sd_y[used]) - np.log(b.sd_x[used])
        fit = cls(used, b.n[used], b.rms_ratio[used] ** 2, logs, set(np.sign(b.r[used])))
        # Groups far apart give several minima, each near some group's own slope.
        starts = logs if len(logs) <= _MOST_STARTS else np.quantile(logs, np.linspace(0.1, 0.9, 5))
        fit = fit._replace(common=min(starts, key=lambda start: fit.n @ fit.misfits(start)))
        for _ in range(_MOST_STEPS):
            pulls = fit.pulls
            above, below = (pulls @ np.exp(side * 2 * (logs - fit.common)) for side in (1, -1))
            fit = fit._replace(common=fit.common + (step := np.log(above / below) / 4))
            if not abs(step) > 1e-12:
                break
        return fit

    def misfits(self, common: float) -> Any:
        """−ln(1 − q²), where q is the correlation between a group's residuals and its axis."""
        return np.log1p(np.sinh(self.logs - common) ** 2 / self.unexplained)

    @property
    def pulls(self) -> Any:
        """Each group's weight in the common slope."""
        return self.n / (self.unexplained + np.sinh(self.logs - self.common) ** 2)

    @property
    def slope(self) -> float | None:
        return float(np.exp(self.common) * min(self.signs)) if len(self.signs) == 1 else None

    @property
    def lr(self) -> float:
        return float((self.n - 2.5) @ self.misfits(self.common))

    @property
    def p(self) -> float:
        return distributions.f_p(self.lr / (len(self.n) - 1), len(self.n) - 1, np.inf)

    def reach(self, side: int, level: float) -> float:
        """How far the log of the slope can move before the likelihood ratio rejects it."""
        limit = self.lr + distributions.normal_critical(level) ** 2
        near, far = 0.0, float(self.pulls.sum() ** -0.5)

        def rejected(gap: float) -> bool:
            return not (self.n - 2.5) @ self.misfits(self.common + side * gap) < limit

        while far and not rejected(far):
            near, far = far, 2 * far
        while not math.isclose(near, far, rel_tol=1e-10, abs_tol=1e-16):
            middle = (near + far) / 2
            near, far = (near, middle) if rejected(middle) else (middle, far)
        return far


def _welch_of_sd_lines(b: Estimates, errors: Errors) -> tuple[float, int, float] | None:
    logs = np.where(b.rms_ratio > EXACT_LINE, np.log(b.sd_y) - np.log(b.sd_x), np.nan)
    return _welch(logs, errors.log_sd_ratio_se, errors.log_sd_ratio_df)


def _welch(estimates: Any, se: Any, df: Any) -> tuple[float, int, float] | None:
    """F and its df, for whether estimates with errors of their own are all equal (Welch, 1951)."""
    used = np.isfinite(estimates) & (se > 0) & (df > 0)
    k = int(used.sum())
    if k < 2:
        return None
    estimates, se, df = estimates[used], se[used], df[used]
    weights = (se.min() / se) ** 2
    apart = (((estimates - np.average(estimates, weights=weights)) / se) ** 2).sum()
    doubt = ((1 - weights / weights.sum()) ** 2 / df).sum() / (k * k - 1)
    return float(apart / (k - 1) / (1 + 2 * (k - 2) * doubt)), k - 1, float(1 / (3 * doubt))
