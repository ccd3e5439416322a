"""The part of a standard normal between two ends, to full precision in far tails and thin bands.

The textbook forms divide one tiny tail area by another and subtract near-equal terms. Here the
density is integrated relative to its highest point in the zone, so nothing underflows or cancels.
"""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np

from sdline.core.distributions import normal_cdf
from sdline.rtm.rows import Floats

_NEGLIGIBLE = 90  # the density falls by e^(−90/2) before it is cut off
_STEP_WIDTH = 8  # SDs over which a normal CDF rises from 0 to 1, on each side


@cache
def _gauss_legendre() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(48)


class NormalZone:
    """
    >>> zone = NormalZone(0, math.inf)
    >>> round(zone.share, 12), round(zone.mean**2 * math.pi, 12)
    (0.5, 2.0)
    """

    def __init__(self, low: float, high: float) -> None:
        self.low, self.high, self.peak = low, high, min(max(0.0, low), high)
        reach = _NEGLIGIBLE / (math.hypot(self.peak, math.sqrt(_NEGLIGIBLE)) + abs(self.peak))
        self.ends = max(low - self.peak, -reach), min(high - self.peak, reach)
        offsets, weights = self._nodes(())
        height = math.exp(-(self.peak**2) / 2) / math.sqrt(2 * math.pi)
        total = float(weights.sum())
        self.share, offset = min(1.0, height * total), float(weights @ offsets) / total
        self.mean = 0.0 if low == -high else self.peak + offset
        self.variance = float(weights @ (offsets - offset) ** 2) / total

    def share_outside(self, r: float, low: float, high: float) -> float:
        """Of the zone, the share whose second z-score, correlated `r`, is not in low to high."""
        scatter = math.sqrt(1 - r * r)
        steps = [
            (end + side * _STEP_WIDTH * scatter) / r - self.peak
            for end in (low, high)
            for side in (-1, 0, 1)
            if r
        ]
        offsets, weights = self._nodes(steps)
        outside = [
            normal_cdf((low - centre) / scatter) + normal_cdf((centre - high) / scatter)
            if scatter
            else not low <= centre <= high
            for centre in (r * (self.peak + offsets)).tolist()
        ]
        return min(1.0, float(np.average(outside, weights=weights)))

    def _nodes(self, breaks: Iterable[float]) -> tuple[Floats, Floats]:
        first, last = self.ends
        edges = np.array(sorted({first, last, *(at for at in (0, *breaks) if first < at < last)}))
        nodes, weights = _gauss_legendre()
        halves = (edges[1:] - edges[:-1])[:, None] / 2
        offsets = (edges[:-1, None] + halves * (1 + nodes)).ravel()
        return offsets, (halves * weights).ravel() * np.exp(-offsets * (self.peak + offsets / 2))
