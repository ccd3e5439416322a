"""How many events the treated sites would have had untreated, and a ratio's interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sdline.core import distributions
from sdline.core.moments import Interval
from sdline.rtm.overdispersion import Overdispersion, fit_overdispersion
from sdline.rtm.rows import Flags, Floats

_ROUNDS = 8
_HALVINGS = 50
_LOG_RANGE = 60


@dataclass(frozen=True, slots=True)
class Ratio:
    """Observed over expected events, as a negative binomial quasi-likelihood.

    Unlike an estimate plus or minus its errors, that stays right for few events, and for none.
    """

    observed: float
    expected: float
    relative_variance: float
    """The relative variance of the expected count."""
    clustering: float = 1.0
    """A count's variance over its mean, at a known rate."""
    df: float = math.inf

    def t(self, ratio: float) -> float:
        """The signed root of the deviance, were this the true ratio."""
        count, mean = self.observed / self.clustering, ratio * self.expected / self.clustering
        shape = 1 / max(self.relative_variance, 1e-12)
        deviance = count * math.log(count / mean) if count else 0.0
        gap = (count - mean) / (mean + shape)
        log = math.log1p(gap) if gap > -0.5 else math.log((count + shape) / (mean + shape))
        return math.copysign(math.sqrt(2 * max(deviance - (count + shape) * log, 0)), gap)

    @property
    def p(self) -> float:
        return float(distributions.two_sided_p(self.t(1), self.df))

    def interval(self, level: float) -> Interval:
        critical = distributions.t_critical(level, self.df)
        low = _positive_root(lambda ratio: self.t(ratio) - critical) if self.observed else 0.0
        return low, _positive_root(lambda ratio: self.t(ratio) + critical)


def _positive_root(falling: Callable[[float], float]) -> float:
    at, step = 0.0, _LOG_RANGE / 2
    for _ in range(_HALVINGS):
        at, step = at + (step if falling(math.exp(at)) > 0 else -step), step / 2
    return math.exp(at)


def gamma_prior(counts: Floats, exposures: Floats) -> tuple[float, float]:
    """The true rates' mean, and their overdispersion k, at which Pearson's χ² is its df.

    k is held a standard error away from 0, since sites that look alike need not be.
    """
    pairs, repeats = np.unique(counts + 1j * exposures, return_counts=True)
    counts, exposures = pairs.real, pairs.imag
    overall = (repeats @ counts) / (repeats @ exposures)

    def mean_at(k: float) -> float:
        weights = repeats / (1 + k * overall * exposures)
        return float(weights @ counts / (weights @ exposures))

    def excess(k: float) -> float:
        means = mean_at(k) * exposures
        return float(repeats @ ((counts - means) ** 2 / (means + k * means**2)) - repeats.sum() + 1)

    k = max(_positive_root(excess), math.sqrt(2 / (repeats @ (overall * exposures) ** 2)))
    return mean_at(k), k


class FollowUp(NamedTuple):
    """What followed at the untreated sites: trend × (usual + lasting × (estimate − usual))."""

    trend: float
    lasting: float
    scatter: Overdispersion
    variance: float
    """Of the treated sites' expected total, from the fit alone."""


def follow_up(after: Floats, usual: Floats, estimate: Floats, treated: Flags) -> FollowUp:
    """A weighted straight line of the untreated sites' later counts on their estimates.

    Empirical Bayes itself takes `lasting` to be 1. That serves as a weak prior, with an SD of 1,
    which decides only where the untreated cannot, as when all of them began at 0.
    """
    terms = np.column_stack([usual, estimate - usual])
    target, terms, counts = terms[treated].sum(axis=0), terms[~treated], after[~treated]
    # Past this, a site with no events before would be expected to have fewer than none.
    most = 0.999 / max(1 - float((estimate / usual).min()), 1e-9)
    start = trend = counts.sum() / terms.sum()
    prior = np.outer([1, -1], [1, -1]) / start**2
    lasting, scatter = 1.0, Overdispersion(1.0, 0.0)
    means = trend * estimate[~treated]
    for at in range(_ROUNDS):
        # A site that is expected to have next to nothing must not get next to all the weight.
        sizes = np.maximum(means, 0.02 * np.median(means))
        weights = 1 / scatter.variance(sizes, sizes)
        inverse = np.linalg.pinv((terms.T * weights) @ terms + prior, hermitian=True, rtol=1e-14)
        level, slope = inverse @ (terms.T @ (weights * counts))
        lasting = float(np.clip(slope / level, 0, most)) if level > 0 else most * (slope > 0)
        shape = terms @ [1, lasting]
        trend = (weights * shape) @ counts / ((weights * shape) @ shape)
        means = trend * shape
        if at in (1, _ROUNDS // 2):
            squares = (counts - means) ** 2 * len(counts) / (len(counts) - 2)
            scatter = fit_overdispersion(np.maximum(squares, 1e-6 * means), means, means)
    influence = inverse @ target
    leverage = np.minimum(((terms @ inverse) * terms).sum(axis=1) * weights, 0.9)
    left_out = terms @ influence * weights * (counts - means) / (1 - leverage)
    variance = max(target @ influence, left_out @ left_out + influence @ prior @ influence)
    return FollowUp(float(trend), lasting, scatter, float(variance))


def own_relative_variance(after: Floats, expected: Floats, clustering: float) -> float:
    """The relative variance of the total that the sites' own scatter shows, beyond chance."""
    total, shares = after.sum(), expected / expected.sum()
    if len(after) < 2 or not total:
        return 0.0
    squares = ((after - total * shares) ** 2 / np.maximum(1 - shares, 1e-9)).sum()
    return float((squares - clustering * total) / total**2)
