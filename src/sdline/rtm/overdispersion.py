"""How much noisier values are than chance alone would make them."""

from typing import NamedTuple

import numpy as np

from sdline.rtm.rows import Floats

_SPREADS = np.array([0, *np.geomspace(0.01, 100, 13)])
_MOST_USED = 100_000


class Overdispersion(NamedTuple):
    """A variance is `clustering` × (chance + `spread` × size²).

    For a count, chance and size are both its mean. Events that come in clusters raise the first
    factor, and true rates that move raise the second, which more data do not average away.
    """

    clustering: float
    spread: float

    def variance(self, chance: Floats, size: Floats) -> Floats:
        return self.clustering * (chance + self.spread * size**2)


def fit_overdispersion(squares: Floats, chance: Floats, size: Floats) -> Overdispersion:
    """From squared errors, by normal pseudo-likelihood: only the variance need be right."""
    if len(squares) > _MOST_USED:
        some = np.random.default_rng(0).integers(len(squares), size=_MOST_USED)
        squares, chance, size = squares[some], chance[some], size[some]
    fits = {}
    for spread in _SPREADS * np.median(chance / size**2):
        shape = chance + spread * size**2
        factor = max(float((squares / shape).mean()), 1e-200)
        fits[np.log(shape).mean() + np.log(factor)] = Overdispersion(factor, float(spread))
    return fits[min(fits)]
