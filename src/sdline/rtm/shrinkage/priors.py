"""Kelley's estimate, and empirical Bayes: the spread of true values, estimated from all the units.

Each model has two parameters, a centre and the log of a spread. Plain maximum likelihood often puts
the spread of a few units at 0, which ties them all and claims certainty. So the likelihood is
multiplied by the spread, which moves it off 0 and matters less as units are added.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from sdline.core import distributions, formulas
from sdline.core.formulas import Value
from sdline.core.moments import Interval
from sdline.relations.calculation import Calculation, q
from sdline.relations.expressions import Expr, symbol
from sdline.rtm.rows import Floats

Ends: TypeAlias = tuple[Floats, Floats]

_BOUNDS = ((-40, 40), (-9, 25))
_STEP = 0.02
_NUDGE, _LONGEST_STEP, _MOST_STEPS = 0.004, 2, 200
_PRIOR = "How the true values spread"
_FITTED = "These make the data of all the units most likely, with the SD held away from 0."


class Posterior(NamedTuple):
    """`work` holds the prior's `mean` and `true_SD`, and each unit's `raw`, `kept` and `shrunk`."""

    work: Calculation
    se: Floats
    ends: Ends


def kelley(scores: Floats, reliability: float, mean: float, sd: float, level: float) -> Posterior:
    work = Calculation(raw=scores, reliability=reliability, SD=sd)
    work.step(_PRIOR, "The observed SD holds measurement error too.")
    work.state("mean", mean)
    work.find("true_SD", q.SD * formulas.sqrt(q.reliability))
    shrunk = _keep(work, q.reliability)
    se = np.full_like(scores, sd * math.sqrt(reliability * (1 - reliability)))
    return Posterior(work, se, formulas.around(shrunk, distributions.normal_critical(level), se))


def _keep(work: Calculation, share: Expr, shrunk: Expr | None = None) -> Value:
    work.locate(work.values["true_SD"], "mean", "raw", "shrunk")
    work.step("How much is signal")
    work.find("kept", share)
    work.step("Keep that share of the distance from the mean")
    return work.find("shrunk", shrunk or formulas.height(q.kept, q.raw - q.mean, q.mean))


class Model(ABC):
    RANGE: ClassVar[Interval] = (-math.inf, math.inf)
    start = (0.0, 0.0)

    @abstractmethod
    def __init__(self, values: Floats, sizes: Floats) -> None: ...

    @staticmethod
    def unit_variance(mean: Floats) -> Floats:
        """What chance alone gives at a size of 1: one trial, a unit of exposure, or an SE of 1."""
        return np.ones_like(mean)

    @staticmethod
    def z_score(value: Floats, mean: Floats, variance: Floats) -> Floats:
        """A z score, on a scale on which such values are near normal."""
        return (value - mean) / np.sqrt(variance)

    @classmethod
    def inside(cls, values: Floats, mean: float) -> Floats:
        """Off the ends of the range, where there would be no variance."""
        low, high = (end if math.isinf(end) else end + (mean - end) * 1e-9 for end in cls.RANGE)
        return np.clip(values, low, high)

    @classmethod
    def outcomes(cls, mean: Floats, variance: Floats, sizes: Floats, level: float) -> Ends:
        """The interval for what will be seen at these sizes."""
        return cls.interval(mean, variance, level)

    @abstractmethod
    def log_likelihood(self, centre: float, log_spread: float) -> float:
        """With the log of the spread added."""

    @abstractmethod
    def posterior(self, centre: float, log_spread: float) -> tuple[Calculation, Floats]:
        """The work that leads to each unit's mean, and each unit's variance."""

    @staticmethod
    @abstractmethod
    def interval(mean: Floats, variance: Floats, level: float) -> Ends: ...

    def fit(self, level: float) -> Posterior:
        best = _maximize(self.log_likelihood, self.start)
        (work, variance), peak = self.posterior(*best), self.log_likelihood(*best)
        # The prior is itself uncertain: move each parameter by its standard error, and add that.
        for direction in np.eye(2):
            sides = (self.log_likelihood(*(best + side * _STEP * direction)) for side in (-1, 1))
            move = direction * _STEP / math.sqrt(max(2 * peak - sum(sides), _STEP**2))
            up, down = (
                self.posterior(*at)[0].values["shrunk"] for at in (best + move, best - move)
            )
            variance = variance + ((up - down) / 2) ** 2
        return Posterior(
            work, np.sqrt(variance), self.interval(work.values["shrunk"], variance, level)
        )


def _maximize(height: Callable[..., float], start: tuple[float, float]) -> Floats:
    """Newton's method on differences, which needs a third of the simplex method's passes."""
    low, high = np.transpose(_BOUNDS)
    at: Floats = np.clip(start, 0.9 * low, 0.9 * high)
    here = height(*at)
    for _ in range(_MOST_STEPS):
        moves = _NUDGE * np.array([[1, 0], [0, 1], [1, 1]])
        up, down = (np.array([height(*to) for to in at + side * moves]) for side in (1, -1))
        slope, (a, b, both) = (up - down)[:2] / (2 * _NUDGE), (2 * here - up - down) / _NUDGE**2
        free = ~(((at <= low) & (slope < 0)) | ((at >= high) & (slope > 0)))
        cross = (both - a - b) / 2 * free.all()
        bends, axes = np.linalg.eigh([[a, cross], [cross, b]])
        along = (slope * free) @ axes / np.maximum(abs(bends), 1e-9)
        step = axes @ np.clip(along, -_LONGEST_STEP, _LONGEST_STEP)
        while abs(step).max() > 1e-6:
            if (there := height(*(to := np.clip(at + step, low, high)))) > here:
                break
            step /= 4
        else:
            break
        at, here = to, there
        if abs(along).max() < 1e-3:  # the error that is left is about its square
            break
    return at


def _with_prior(mean: float, sd: float, **units: Floats) -> Calculation:
    work = Calculation(**units)
    work.step(_PRIOR, _FITTED)
    work.state("mean", float(mean))
    work.state("true_SD", float(sd))
    return work


class NormalMeans(Model):
    """Normal true values, each measured with a known standard error."""

    def __init__(self, values: Floats, errors: Floats) -> None:
        self.values, self.errors, self.variances = values, errors, errors**2
        self.origin = float(np.median(values))
        self.scale = max(float(errors.min()), float(np.median(abs(values - self.origin))))

    def _prior(self, centre: float, log_spread: float) -> tuple[float, float]:
        return self.origin + centre * self.scale, math.exp(log_spread) * self.scale

    def log_likelihood(self, centre: float, log_spread: float) -> float:
        mean, sd = self._prior(centre, log_spread)
        total = self.variances + sd**2
        return log_spread - float((np.log(total) + (self.values - mean) ** 2 / total).sum()) / 2

    def posterior(self, centre: float, log_spread: float) -> tuple[Calculation, Floats]:
        work = _with_prior(*self._prior(centre, log_spread), raw=self.values, SE=self.errors)
        _keep(work, q.true_SD**2 / (q.true_SD**2 + q.SE**2))
        return work, work.values["kept"] * self.variances

    @staticmethod
    def interval(mean: Floats, variance: Floats, level: float) -> Ends:
        return formulas.around(mean, distributions.normal_critical(level), np.sqrt(variance))


class _Counted(Model):
    """Counts and their sizes. The likelihood needs each distinct pair only once."""

    def __init__(self, counts: Floats, sizes: Floats) -> None:
        self.counts, self.sizes = counts, sizes
        pairs, self.repeats = np.unique(counts + 1j * sizes, return_counts=True)
        self.distinct = pairs.real, pairs.imag
        self.overall = float(counts.sum() / sizes.sum())

    @classmethod
    def outcomes(cls, mean: Floats, variance: Floats, sizes: Floats, level: float) -> Ends:
        """Whole counts."""
        low, high = (np.round(end * sizes) / sizes for end in cls.interval(mean, variance, level))
        return np.minimum(low, mean), np.maximum(high, mean)

    def _pool(self, work: Calculation, **prior: float) -> Value:
        """The prior acts as so much more data: a count and then a size, each under its name."""
        work.step("The prior is worth this much data")
        for (name, amount), own in zip(prior.items(), (self.counts, self.sizes), strict=True):
            work.state(f"prior_{name}", amount)
            work.values[name] = own
        work.values["raw"] = self.counts / self.sizes
        count, size = (symbol(f"prior_{name}") + symbol(name) for name in prior)
        return _keep(work, size.args[1] / size, count / size)


class BetaBinomial(_Counted):
    """Successes out of trials, with true rates from a beta distribution."""

    RANGE = (0, 1)

    @staticmethod
    def unit_variance(mean: Floats) -> Floats:
        return mean * (1 - mean)

    @staticmethod
    def z_score(value: Floats, mean: Floats, variance: Floats) -> Floats:
        gap = np.arcsin(np.sqrt(value)) - np.arcsin(np.sqrt(mean))
        z: Floats = 2 * gap * np.sqrt(mean * (1 - mean) / variance)
        return z

    def __init__(self, counts: Floats, sizes: Floats) -> None:
        super().__init__(counts, sizes)
        self.start = math.log(counts.sum() / (sizes - counts).sum()), -math.log(sizes.mean()) / 2

    def _shapes(self, centre: float, log_spread: float) -> tuple[float, float]:
        smaller = math.exp(-2 * log_spread)
        return smaller * math.exp(max(centre, 0)), smaller * math.exp(max(-centre, 0))

    def log_likelihood(self, centre: float, log_spread: float) -> float:
        (a, b), (hits, trials) = self._shapes(centre, log_spread), self.distinct
        terms = distributions.log_beta(a + hits, b + (trials - hits)) - distributions.log_beta(a, b)
        return float(self.repeats @ terms) - math.log1p(a + b) / 2

    def posterior(self, centre: float, log_spread: float) -> tuple[Calculation, Floats]:
        a, b = self._shapes(centre, log_spread)
        work = _with_prior(a / (a + b), math.sqrt(a * b / (a + b + 1)) / (a + b))
        mean = self._pool(work, successes=a, trials=a + b)
        return work, mean * (1 - mean) / (a + b + self.sizes + 1)

    @staticmethod
    def interval(mean: Floats, variance: Floats, level: float) -> Ends:
        total = np.maximum(mean * (1 - mean) / variance - 1, 1e-3)
        return distributions.beta_interval(mean * total, (1 - mean) * total, level)


class GammaPoisson(_Counted):
    """Counts over exposures, with true rates from a gamma distribution."""

    RANGE = (0, math.inf)
    start = (0.0, -1.0)

    @staticmethod
    def unit_variance(mean: Floats) -> Floats:
        return mean

    @staticmethod
    def z_score(value: Floats, mean: Floats, variance: Floats) -> Floats:
        z: Floats = 2 * (np.sqrt(value) - np.sqrt(mean)) * np.sqrt(mean / variance)
        return z

    def log_likelihood(self, centre: float, log_spread: float) -> float:
        shape, (counts, exposures) = math.exp(-2 * log_spread), self.distinct
        odds = self.overall * math.exp(centre) * exposures / shape
        terms = -distributions.log_beta(shape, counts + 1) - np.log(shape + counts)
        terms -= counts * np.log1p(1 / odds) + shape * np.log1p(odds)
        return log_spread + float(self.repeats @ terms)

    def posterior(self, centre: float, log_spread: float) -> tuple[Calculation, Floats]:
        shape, prior_mean = math.exp(-2 * log_spread), self.overall * math.exp(centre)
        work = _with_prior(prior_mean, prior_mean * math.exp(log_spread))
        mean = self._pool(work, count=shape, exposure=shape / prior_mean)
        return work, mean / (shape / prior_mean + self.sizes)

    @staticmethod
    def interval(mean: Floats, variance: Floats, level: float) -> Ends:
        return distributions.gamma_interval(mean**2 / variance, variance / mean, level)


MODELS: dict[str, type[Model]] = {
    "normal": NormalMeans,
    "beta_binomial": BetaBinomial,
    "gamma_poisson": GammaPoisson,
}
