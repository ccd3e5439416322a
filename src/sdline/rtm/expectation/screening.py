"""Regression to the mean in a normal population, from which a group is picked by its baseline."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sdline.core import formulas
from sdline.core.errors import SdlineError
from sdline.relations.calculation import Calculation, q
from sdline.relations.expressions import symbol
from sdline.rtm.expectation.normal_zone import NormalZone
from sdline.rtm.selection import Selection

_FARTHEST_Z = 1e6
_NUDGE = 1e-5
_MEAN_OF_ZONE = (symbol("φ(A)") - symbol("φ(B)")) / (symbol("Φ(B)") - symbol("Φ(A)"))


class Screening(NamedTuple):
    """A population, and how a group is picked from the mean of its baseline readings."""

    mean: float
    sd_x: float
    sd_y: float
    r: float
    baselines: int
    selection: Selection | None
    group_mean: float | None

    def calculate(self, mean_y: float, *, same_scale: bool) -> Calculation:
        """SD and R are those of the mean of the baselines, which for one are sd_x and r."""
        work = Calculation(mean_x=self.mean, mean_y=mean_y, sd_x=self.sd_x, sd_y=self.sd_y)
        work.values |= {"r": self.r, "R": self.r, "SD": self.sd_x, "m": self.baselines}
        r, sd = (q.r, q.sd_x) if self.baselines == 1 else (q.R, q.SD)
        if self.baselines > 1:
            work.step(
                f"The SD of the mean of m = {self.baselines} baselines, and its r with after",
                "Averaging shrinks the luck in a reading, but not the lasting part.",
            )
            work.find("SD", q.sd_x * formulas.sqrt(q.r + (1 - q.r) / q.m))
            work.find("R", q.r * q.sd_x / q.SD)
        work.locate(work.values["SD"], "mean_x", "mean_y", "mean_before", "mean_after")
        if self.group_mean is None:
            work.step(
                "Where the selected start",
                "A and B are the zone's ends in SDs from the mean. φ is the height of the normal "
                "curve, and Φ the area to its left.",
            )
            part = self.normal_zone(work.values["SD"])
            work.state("A", part.low)
            work.state("B", part.high)
            work.state("mean_z", part.mean, _MEAN_OF_ZONE)
            work.find("lead", q.mean_z * sd)
            work.find("mean_before", q.mean_x + q.lead)
        else:
            work.step("Where the group starts")
            work.state("mean_before", self.group_mean)
            work.find("lead", q.mean_before - q.mean_x)
        work.step("How much of a lead lasts")
        work.find("slope", formulas.slope(r, sd, q.sd_y))
        work.step("Where they end up")
        work.find("mean_after", formulas.height(q.slope, q.lead, q.mean_y))
        if same_scale:
            work.find("regression", (q.slope - 1) * q.lead)
        return work

    def normal_zone(self, sd: float) -> NormalZone:
        assert self.selection is not None
        zone = self.selection.zone_of_normal(self.mean, sd)
        low, high = (formulas.z_score(end, self.mean, sd) for end in zone)
        if low > _FARTHEST_Z or high < -_FARTHEST_Z or low == high:
            raise SdlineError(
                "Nobody is selected: the zone is too thin, or over a million SDs from the mean. "
                "Check the cut-offs and their units."
            )
        return NormalZone(low, high)

    def rtm_change(self) -> float:
        return float(self.calculate(self.mean, same_scale=True).values["regression"])

    def centred(self) -> "Screening":
        """Measured from the mean, so that a small move of it is not lost to rounding."""

        def moved(value: float | None) -> float | None:
            return None if value is None else value - self.mean

        old = self.selection
        selection = old and replace(old, below=moved(old.below), above=moved(old.above))
        return self._replace(mean=0.0, selection=selection, group_mean=moved(self.group_mean))

    def rtm_change_se(self, n: int) -> float:
        """The delta method, for summaries of n unselected normal pairs. Equal SDs move as one."""
        scales = {"mean": self.sd_x, "sd_x": self.sd_x, "sd_y": self.sd_y, "r": 1 - self.r**2}

        def nudged(name: str, by: float) -> float:
            return self._replace(**{name: getattr(self, name) + by * scales[name]}).rtm_change()

        rises = [nudged(name, _NUDGE) - nudged(name, -_NUDGE) for name in scales]
        gradient = np.array(rises) / (2 * _NUDGE)
        r, shared = self.r, 1 if self.sd_x == self.sd_y else self.r**2
        covariance = np.array([[2, 0, 0, 0], [0, 1, shared, r], [0, shared, 1, r], [0, r, r, 2]])
        return math.sqrt(max(0, gradient @ covariance @ gradient) / (2 * n))
