"""A number with its standard error, from which its interval and its p both come."""

import math
from dataclasses import dataclass
from fractions import Fraction

from sdline.core import distributions, formulas
from sdline.core.moments import Interval, Moments

POWER = 0.8
"""The chance of detection that makes an effect count as detectable."""
NOTABLE_P = 0.05
"""Below this p, a check of an assumption becomes a finding."""

_MOST_GROWTH = 30


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    se: float
    df: float

    @property
    def t(self) -> float:
        if self.se == 0:
            return math.copysign(math.inf, self.value) if self.value else 0.0
        return self.value / self.se

    @property
    def p(self) -> float:
        """Two-sided, against 0."""
        return float(distributions.two_sided_p(self.t, self.df))

    def interval(self, level: float) -> Interval:
        return formulas.around(self.value, self.critical(level), self.se)

    def critical(self, level: float) -> float:
        return float(distributions.t_critical(level, self.df))

    def detectable(self, level: float) -> float:
        """The true size that would be significant with a chance of about `POWER`."""
        low, high = self.interval(level)
        return (high - low) / 2 + self.critical(2 * POWER - 1) * self.se


@dataclass(frozen=True, slots=True)
class Spanning(Estimate):
    """An estimate with a `rival` that the data cannot rule out. The interval spans both of theirs.

    >>> Spanning(3, 1, 1e9, Estimate(-1, 1, 1e9)).p
    1.0
    """

    rival: Estimate

    @property
    def own(self) -> Estimate:
        return Estimate(self.value, self.se, self.df)

    @property
    def t(self) -> float:
        """That which gives the larger of the two p-values, or 0 if their signs differ."""
        if self.value * self.rival.value <= 0:
            return 0.0
        if self.own.p >= self.rival.p:
            return self.own.t
        return math.copysign(distributions.t_beyond(self.rival.p, self.df), self.value)

    def interval(self, level: float) -> Interval:
        ends = (*self.own.interval(level), *self.rival.interval(level))
        return min(ends), max(ends)


@dataclass(frozen=True, slots=True)
class Bounded(Estimate):
    """An estimate whose error, apart from `noise`, can reach only so far `down` and `up`."""

    noise: float
    down: float
    up: float

    @property
    def t(self) -> float:
        """The critical value at which the interval touches 0."""
        beyond = max(self.value**2 - (self.down if self.value > 0 else self.up) ** 2, 0)
        held = Estimate(math.copysign(math.sqrt(beyond), self.value), self.noise, self.df)
        return max(Estimate(self.value, self.se, self.df).t, held.t, key=abs)

    def interval(self, level: float) -> Interval:
        t = self.critical(level)
        down, up = (min(t * self.se, math.hypot(t * self.noise, to)) for to in (self.down, self.up))
        return self.value - down, self.value + up


def widened(estimate: Estimate, se: float) -> Estimate:
    """With a larger `se`. What is added is not estimated, so the degrees of freedom grow."""
    growth = min(se / estimate.se, _MOST_GROWTH) if estimate.se else 1
    return Estimate(estimate.value, se, estimate.df * growth**4)


def exact_summaries(group: Moments, ddof: int = 1) -> tuple[Fraction, Fraction, Fraction]:
    """sd_x, sd_y and r as fractions, so that 1 − r keeps its digits. With no spread, r is 0."""
    sd_x, sd_y = (formulas.sd(squares, group.n, ddof) for squares in (group.sxx, group.syy))
    r = formulas.correlation(group.sxy, group.sxx, group.syy) if sd_x and sd_y else 0
    return sd_x, sd_y, Fraction(max(-1, min(1, r)))
