"""The treated group alone: Mee and Chua's test at every population mean (Ostermann and others)."""

import math
from dataclasses import dataclass
from itertools import pairwise

from sdline.core import formulas
from sdline.core.distributions import normal_critical, t_critical
from sdline.core.formulas import Value
from sdline.core.moments import Interval
from sdline.rtm.estimate import Bounded, Estimate

SLOPES = (0.0, 1.2)
"""Of after on before, those that a population measured twice on one scale can plausibly have."""
FARTHEST_SDS = 10
"""A population's mean is not looked for more of the group's SDs away than this."""
OWN_BEND = 0.2
"""The SD of the bias in a group's own slope, set on real panels with no treatment."""


@dataclass(frozen=True, slots=True, kw_only=True)
class UnknownMean:
    n: int
    mean_before: float
    sd_before: float
    change: float
    """The observed change, less any known trend."""
    slope: float
    residual_sd: float
    bend: float = 0
    """The SD of the gap between the group's own slope and that which leads to the mean."""

    def at(self, mean: float) -> Estimate:
        """The effect, if the untreated population's mean is `mean`."""
        line, reach = self.on_line(mean), mean - self.mean_before
        if not self.bend:
            return line
        noise = self.residual_sd / math.sqrt(self.n)
        down, up = sorted((slope - self.slope) * reach for slope in SLOPES)
        se = math.hypot(line.se, self.bend * reach * self._as_if_known)
        return Bounded(line.value, se, line.df, noise, -down, up)

    @property
    def _as_if_known(self) -> float:
        """The allowance is not estimated, so it need not pay for a small group's wide t."""
        return normal_critical(0.95) / float(t_critical(0.95, self.n - 2))

    def on_line(self, mean: Value) -> Estimate:
        """With no allowance for bend. It works on symbols too."""
        z = formulas.z_score(mean, self.mean_before, self.sd_before)
        se = formulas.mean_se(self.residual_sd, formulas.leverage(z, self.n, 1))
        effect = formulas.height(self.slope - 1, mean - self.mean_before, self.change)
        return Estimate(effect, se, self.n - 2)

    @property
    def mean_of_no_effect(self) -> float | None:
        return None if self.slope == 1 else self.mean_before - self.change / (self.slope - 1)

    def significant(self, level: float) -> tuple[list[Interval], list[Interval]]:
        """The means at which the interval lies above 0, and those at which it lies below."""
        t = self.on_line(self.mean_before).critical(level)
        margin, bend = t * self.residual_sd, t * self.bend * self._as_if_known * self.sd_before
        rooms = [(slope - self.slope) * self.sd_before for slope in SLOPES if self.bend]
        tilt = (self.slope - 1) * self.sd_before
        # effect² = (q·SE)² is a quadratic in the mean's distance from the group's, in SDs.
        terms = self.change * tilt, self.change**2 - margin**2 / self.n
        growths = [math.hypot(margin / math.sqrt(self.n - 1), bend), *rooms]
        roots = sorted({root for each in growths for root in _roots(tilt**2 - each**2, *terms)})
        raised: list[Interval] = []
        lowered: list[Interval] = []
        beyond = 2 * max(map(abs, roots), default=0) + 1
        for ends in pairwise([-math.inf, *roots, math.inf]):
            inside = (max(ends[0], -beyond) + min(ends[1], beyond)) / 2
            low, high = self.at(self._mean_at(inside)).interval(level)
            if low > 0 or high < 0:
                zones, (start, end) = raised if low > 0 else lowered, map(self._mean_at, ends)
                zones.append((zones.pop()[0] if zones and zones[-1][1] == start else start, end))
        return raised, lowered

    def where_raised(self, level: float) -> list[Interval]:
        return self.significant(level)[0]

    def where_lowered(self, level: float) -> list[Interval]:
        return self.significant(level)[1]

    def _mean_at(self, z: float) -> float:
        return self.mean_before + z * self.sd_before


def _roots(a: float, half_b: float, c: float) -> list[float]:
    """Of a·z² + 2·half_b·z + c, in the form that stays accurate as `a` nears 0."""
    discriminant = half_b**2 - a * c
    if discriminant < -1e-14 * half_b**2:
        return []
    q = -(half_b + math.copysign(math.sqrt(max(discriminant, 0)), half_b))
    return sorted({top / bottom for top, bottom in ((q, a), (c, q)) if bottom})
