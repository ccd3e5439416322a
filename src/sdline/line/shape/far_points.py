"""Points that lie far from the line, and points that move it."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sdline.core import distributions
from sdline.core.columns import Floats
from sdline.line.shape.polynomial import ARITHMETIC_NOISE, Polynomial, Scaled

Mask: TypeAlias = NDArray[np.bool_]
Fitter: TypeAlias = Callable[[Floats], Polynomial]
"""From counts to a fit. A count of 0 leaves a point out."""

# The chance that a normal cloud has any point beyond the limit, shared among its points.
_OUTLIER_RISK = 0.008
_RISK_AFTER_A_GUESS = 0.002
_FAR_X_RISK = 0.004
_LEAST_RISK = 1e-15  # below this, 1 − risk rounds to 1
_MOST_DF = 40  # a cap on the test's df, so that slightly heavy tails pass in a large sample

_PAIRS_PER_GUESS = 12
_MOST_GUESSES = 8
_MOST_ROUNDS = 16
_MASKING_ENDS = 2000  # in a larger sample, a few outliers cannot mask each other
_SUSPECT = 2.3
_LEAST_KEPT = 0.75

_MOST_FAR_IN_X = 3
_ALONE = 3  # times as far out as any other point
_DISAGREEMENT = 2.5  # SEs
_HIGH_LEVERAGE = 3  # times the average
_LEAST_CHANGE = 0.1  # of the slope
_LEAST_EFFECT = 0.05  # residual SDs per SD of x


def _beyond(t: Floats, risk: float, n: float, df: float) -> Mask:
    level = 1 - max(risk / n, _LEAST_RISK)
    limit = distributions.normal_critical(level)
    if t.max() > limit:  # t's limit is higher still, and slower to find
        limit = distributions.t_critical(level, min(df, _MOST_DF))
    return t > limit


def outliers(fit: Fitter, counts: Floats, n: int, margin: float = 1) -> Mask:
    """Bonferroni's test on studentized residuals, among `n` pairs in all.

    As in Rosner's generalized ESD test, the worst point is set aside on a guess even if it
    passes, in case it and its neighbours hide each other. `margin` widens the limit.
    """
    trial, cleared, guesses = counts.copy(), fit(counts), 0
    current = cleared
    for _ in range(_MOST_ROUNDS):
        t = np.where(trial > 0, current.studentized, 0)
        beyond = _beyond(t, _RISK_AFTER_A_GUESS if guesses else _OUTLIER_RISK, n, current.df - 1)
        may_guess = guesses < min(n // _PAIRS_PER_GUESS, _MOST_GUESSES) and n < _MASKING_ENDS
        if beyond.any():
            trial = np.where(beyond, 0, trial)
        elif may_guess and t.max() > _SUSPECT:
            trial, guesses = trial - (np.arange(len(t)) == t.argmax()), guesses + 1
        else:
            break
        if trial.sum() < _LEAST_KEPT * counts.sum():
            break
        current = fit(trial)
        if beyond.any():
            cleared = current
        if current.df < 3:
            break
    suspects = (cleared.counts < counts) | (counts == 0)
    return np.asarray(
        suspects & _beyond(cleared.studentized / margin, _OUTLIER_RISK, n, cleared.df)
    )


def far_in_x(x: Floats, counts: Floats, weights: Floats, n: int) -> Mask:
    """Up to three pairs that lie far from the rest in x, by Bonferroni's test again.

    `counts` are those of the random sample; `weights` say how many pairs each point stands for.
    """
    nearness = -abs(x)  # x is measured from a typical value
    farthest = np.argpartition(nearness, range(min(_MOST_FAR_IN_X, len(x))))[:_MOST_FAR_IN_X]
    for many in range(len(farthest), 0, -1):
        far = np.zeros(len(x), dtype=bool)
        far[farthest[:many]] = True
        if weights[far].sum() > min(_MOST_FAR_IN_X, 1 + n // _PAIRS_PER_GUESS):
            continue
        rest = counts * ~far
        if _beyond(_studentized(x, rest, far), _FAR_X_RISK, n, rest.sum() - 1).all():
            return far
    return np.zeros(len(x), dtype=bool)


def _studentized(x: Floats, counts: Floats, far: Mask) -> Floats:
    """How far the `far` values lie from the mean of those that count, in their own SEs."""
    used, n = counts > 0, counts.sum()
    rest = Scaled(x, x[used], counts[used])
    sd = max(np.sqrt(counts[used] @ rest.used**2 / max(n - 1, 1)), ARITHMETIC_NOISE)
    t = abs(rest.of(x[far])) / (sd * np.sqrt(1 + 1 / n))
    return np.where(np.isnan(t), np.inf, t)


def stand_alone(x: Floats, points: Mask) -> bool:
    """Whether a wide gap lies before them. Otherwise they are only the end of a long tail."""
    return bool(abs(x[points]).min() > _ALONE * abs(x[~points]).max())


def disagree(whole: Polynomial, rest: Polynomial) -> bool:
    """Whether the slope changes by more than it would if all points followed one line."""
    change_se = rest.slope_se * np.sqrt(share_of_spread(whole, rest))
    return bool(abs(whole.slope - rest.slope) > _DISAGREEMENT * change_se)


def share_of_spread(whole: Polynomial, rest: Polynomial) -> float:
    """How much of the sum of squares in x goes with the points that `rest` leaves out."""
    return 1 - (rest.sd_x / whole.sd_x) ** 2 * rest.n / whole.n


def has_leverage(whole: Polynomial) -> Mask:
    return whole.leverage > _HIGH_LEVERAGE * 2 / whole.n


def moves_the_line(whole: Polynomial, rest: Polynomial) -> bool:
    """Whether the slope changes by enough to matter, and by more than twice its SE."""
    change = abs(whole.slope - rest.slope)
    return bool(
        change > _LEAST_CHANGE * abs(whole.slope)
        and change > 2 * min(whole.slope_se, rest.slope_se)
        and change * rest.sd_x > _LEAST_EFFECT * rest.residual_sd
    )


def carries_the_line(whole: Polynomial, rest: Polynomial) -> bool:
    """Whether the other points give no slope at all, or cannot tell a clear slope from 0."""
    return bool(np.isnan(rest.slope) or 4 * whole.slope_se < abs(whole.slope) < 2 * rest.slope_se)
