"""Empirical Bayes: the spread of the units' true values, estimated from all of them.

Each model has two parameters, a centre and the log of a spread. Plain maximum likelihood often puts
the spread of a few units at 0, which ties them all and claims certainty. So the likelihood is
multiplied by the spread, which moves it off 0 and matters less as units are added.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy import optimize, special

from sdline.core import distributions, formulas
from sdline.rtm.rows import Floats

_BOUNDS = ((-40, 40), (-9, 25))
_STEP = 0.02


class Model(Protocol):
    @property
    def start(self) -> tuple[float, float]: ...

    def log_likelihood(self, centre: float, log_spread: float) -> float:
        """With the log of the spread added."""

    def prior(self, centre: float, log_spread: float) -> tuple[float, float]:
        """Its mean and SD."""

    def posterior(self, centre: float, log_spread: float) -> tuple[Floats, Floats, Floats]:
        """For each unit: the mean, the variance and the weight that its own value keeps."""

    def interval(self, mean: Floats, variance: Floats, level: float) -> tuple[Floats, Floats]: ...


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Posterior:
    prior_mean: float
    prior_sd: float
    mean: Floats
    se: Floats
    kept: Floats
    low: Floats
    high: Floats


def fit_prior(model: Model, level: float) -> Posterior:
    start: Floats = np.clip(model.start, *np.transpose(_BOUNDS) * 0.9)
    options: Any = {"initial_simplex": [start, *(start + np.eye(2) / 2)], "xatol": 1e-7, "fatol": 1}
    loss: Callable[..., float] = lambda at: -model.log_likelihood(*at)  # noqa: E731
    best = optimize.minimize(
        loss,
        start,
        method="Nelder-Mead",
        bounds=_BOUNDS,
        options=options,
    ).x
    mean, variance, kept = model.posterior(*best)
    peak = model.log_likelihood(*best)
    # The prior is itself uncertain: move each parameter by its standard error, and add the result.
    for axis in np.eye(2):
        sides = (model.log_likelihood(*(best + side * _STEP * axis)) for side in (-1, 1))
        move = axis * _STEP / math.sqrt(max(2 * peak - sum(sides), _STEP**2))
        swing = model.posterior(*(best + move))[0] - model.posterior(*(best - move))[0]
        variance = variance + (swing / 2) ** 2
    low, high = model.interval(mean, variance, level)
    prior_mean, prior_sd = map(float, model.prior(*best))
    return Posterior(
        prior_mean=prior_mean,
        prior_sd=prior_sd,
        mean=mean,
        se=np.sqrt(variance),
        kept=kept,
        low=low,
        high=high,
    )


class NormalMeans:
    """Normal true values, each measured with a known standard error."""

    def __init__(self, values: Floats, errors: Floats) -> None:
        self.values, self.variances = values, errors**2
        self.origin = float(np.median(values))
        self.scale = max(float(errors.min()), float(np.median(abs(values - self.origin))))
        self.start = (0.0, 0.0)

    def prior(self, centre: float, log_spread: float) -> tuple[float, float]:
        return self.origin + centre * self.scale, math.exp(log_spread) * self.scale

    def log_likelihood(self, centre: float, log_spread: float) -> float:
        mean, sd = self.prior(centre, log_spread)
        total = self.variances + sd**2
        return log_spread - float((np.log(total) + (self.values - mean) ** 2 / total).sum()) / 2

    def posterior(self, centre: float, log_spread: float) -> tuple[Floats, Floats, Floats]:
        mean, sd = self.prior(centre, log_spread)
        kept = sd**2 / (sd**2 + self.variances)
        return formulas.height(kept, self.values - mean, mean), kept * self.variances, kept

    def interval(self, mean: Floats, variance: Floats, level: float) -> tuple[Floats, Floats]:
        return formulas.around(mean, distributions.normal_critical(level), np.sqrt(variance))


class _Counted:
    """Counts and their sizes. The likelihood needs each distinct pair only once."""

    def __init__(self, counts: Floats, sizes: Floats) -> None:
        self.counts, self.sizes = counts, sizes
        pairs, self.repeats = np.unique(counts + 1j * sizes, return_counts=True)
        self.distinct = pairs.real, pairs.imag
        self.overall = float(counts.sum() / sizes.sum())


class BetaBinomial(_Counted):
    """Successes out of trials, with true rates from a beta distribution."""

    @property
    def start(self) -> tuple[float, float]:
        return float(special.logit(self.overall)), -math.log(float(self.sizes.mean())) / 2

    def _shapes(self, centre: float, log_spread: float) -> tuple[float, float]:
        total = math.exp(-2 * log_spread) / float(special.expit(-abs(centre)))
        return total * float(special.expit(centre)), total * float(special.expit(-centre))

    def prior(self, centre: float, log_spread: float) -> tuple[float, float]:
        a, b = self._shapes(centre, log_spread)
        return a / (a + b), math.sqrt(a * b / (a + b + 1)) / (a + b)

    def log_likelihood(self, centre: float, log_spread: float) -> float:
        (a, b), (hits, trials) = self._shapes(centre, log_spread), self.distinct
        terms = special.betaln(a + hits, b + trials - hits) - special.betaln(a, b)
        return float(self.repeats @ terms) - math.log1p(a + b) / 2

    def posterior(self, centre: float, log_spread: float) -> tuple[Floats, Floats, Floats]:
        a, b = self._shapes(centre, log_spread)
        total = a + b + self.sizes
        mean = (a + self.counts) / total
        return mean, mean * (1 - mean) / (total + 1), self.sizes / total

    def interval(self, mean: Floats, variance: Floats, level: float) -> tuple[Floats, Floats]:
        total = np.maximum(mean * (1 - mean) / variance - 1, 1e-3)
        a, b, tail = mean * total, (1 - mean) * total, (1 - level) / 2
        low, high = special.betaincinv(a, b, [[tail], [1 - tail]])
        return low, high


class GammaPoisson(_Counted):
    """Counts over exposures, with true rates from a gamma distribution."""

    start = (0.0, -1.0)

    def prior(self, centre: float, log_spread: float) -> tuple[float, float]:
        mean = self.overall * math.exp(centre)
        return mean, mean * math.exp(log_spread)

    def log_likelihood(self, centre: float, log_spread: float) -> float:
        shape, (counts, exposures) = math.exp(-2 * log_spread), self.distinct
        odds = self.prior(centre, log_spread)[0] * exposures / shape
        terms = -special.betaln(shape, counts + 1) - np.log(shape + counts)
        terms -= counts * np.log1p(1 / odds) + shape * np.log1p(odds)
        return log_spread + float(self.repeats @ terms)

    def posterior(self, centre: float, log_spread: float) -> tuple[Floats, Floats, Floats]:
        shape = math.exp(-2 * log_spread)
        total = shape / self.prior(centre, log_spread)[0] + self.sizes
        mean = (shape + self.counts) / total
        return mean, mean / total, self.sizes / total

    def interval(self, mean: Floats, variance: Floats, level: float) -> tuple[Floats, Floats]:
        shape, scale, tail = mean**2 / variance, variance / mean, (1 - level) / 2
        return special.gammaincinv(shape, tail) * scale, special.gammainccinv(shape, tail) * scale
