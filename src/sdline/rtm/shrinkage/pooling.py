"""Several periods of each unit: their pooled value, its real noise, and the next period's.

Every kind of value is a rate with a size: a count over its exposure, successes over trials, or a
score with the size 1 / SE². Arrays are units by periods, and a gap has the size 0.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sdline.core import distributions
from sdline.core.errors import SdlineError
from sdline.rtm.overdispersion import Overdispersion, fit_overdispersion
from sdline.rtm.rows import Floats
from sdline.rtm.shrinkage.priors import Model

_ROUNDS = 3
_LEAST_REPEATS = 4
_DISCOUNTS = (1, 0.8, 0.6, 0.4, 0.2, 0.05)
_TRIED_PERIODS, _TRIED_UNITS = 6, 5000
_ENOUGH_TRIES = 50


@dataclass(frozen=True, slots=True, eq=False)
class History:
    """In a period, a unit whose value is v is expected at `offsets` + `factors` × v."""

    model: type[Model]
    rates: Floats
    sizes: Floats
    offsets: Floats
    factors: Floats

    def totals(self, weights: Floats) -> tuple[Floats, Floats]:
        """Each unit's rate and size, with these weights on the periods and their levels removed."""
        size = self.sizes @ (weights * self.factors)
        total = (self.sizes * self.rates) @ weights - self.sizes @ (weights * self.offsets)
        return np.clip(total / np.where(size > 0, size, 1), *self.model.RANGE), size

    def expected(self, values: Floats, periods: slice | int = slice(None)) -> Floats:
        at = self.offsets[periods] + np.multiply.outer(values, self.factors[periods])
        return np.clip(at, *self.model.RANGE)


class Pooled(NamedTuple):
    history: History
    scatter: Overdispersion
    sized: bool
    """Whether the sizes are known, so that nothing can be steadier than chance."""
    raw: Floats
    worth: Floats
    """The size at which chance alone would make each `raw` as noisy as it is."""
    dispersion: float
    """The typical unit's variance over that of chance alone."""


def pool(model: type[Model], rates: Floats, sizes: Floats, *, sized: bool) -> Pooled:
    """`sized` is False for scores whose standard errors are unknown."""
    history, present = _with_levels(model, rates, sizes), sizes > 0
    telling = present & (history.factors > 0)  # a period with no events at all shows no noise
    repeated = telling & (telling.sum(axis=1) > 1)[:, None]
    df = int(repeated.sum() - repeated.any(axis=1).sum())
    if df < _LEAST_REPEATS:
        raise SdlineError(
            "Noise is learnt from units with a second period that shows any. There are "
            f"{df} such repeats, but at least {_LEAST_REPEATS} are needed.",
            about="time",
        )
    values, standard = history.totals(np.ones(rates.shape[1]))
    total, safe = sizes.sum(axis=1), np.where(present, sizes, 1)
    standard = np.maximum(standard, 1e-9 * total)
    shares, mean = sizes / total[:, None], float(np.average(values, weights=standard))
    # Each unit's value and each period's level were fitted, which hides some of the scatter.
    hidden = (1 - sizes * history.factors / standard[:, None]) * (1 - sizes / sizes.sum(axis=0))
    squares = ((rates - history.expected(values)) ** 2 / np.maximum(hidden, 1e-9))[repeated]

    def noise_at(centres: Floats) -> tuple[Overdispersion, Floats, Floats]:
        means = model.inside(history.expected(centres), mean)
        unit = model.unit_variance(means)
        chance = unit / safe
        scatter = fit_overdispersion(squares, chance[repeated], unit[repeated])
        noise = np.maximum(scatter.variance(chance, unit), sized * chance)
        return scatter, (shares**2 * noise).sum(axis=1), (shares**2 * chance).sum(axis=1)

    scatter, noise, chance = noise_at(np.full_like(values, mean))
    gaps = (values - mean) ** 2
    if not sized and noise.max() <= max(1e-20 * gaps.mean(), 1e-190):
        raise SdlineError("No unit's scores vary but with everyone's, so there is no noise to see.")
    if math.isfinite(model.RANGE[0]):
        # Noise grows with a unit's rate, but a lucky unit must not pass for a steady one. So its
        # own rate counts only as far as it would with the noise of an average unit.
        between = 0.0
        for _ in range(_ROUNDS):
            weights = (noise.max() / (between + noise)) ** 2
            between = max(float(np.average(gaps - noise, weights=weights)), 0)
        kept = np.minimum(between / (between + noise), 0.9999)
        scatter, noise, chance = noise_at(mean + kept * (values - mean))
    if present.all():
        values, standard = (shares * rates).sum(axis=1), total
    doubt = (distributions.t_critical(0.95, df) / distributions.normal_critical(0.95)) ** 2
    worth = standard * chance / (doubt * noise)
    return Pooled(history, scatter, sized, values, worth, float(np.median(noise / chance)))


def _with_levels(model: type[Model], rates: Floats, sizes: Floats) -> History:
    """Periods shift scores, and multiply rates, or the rates of failure where that is rarer."""
    count, amounts = sizes.sum(axis=0), (sizes * rates).sum(axis=0)
    history = History(model, rates, sizes, np.zeros(len(count)), np.ones(len(count)))
    anchor = float(model.RANGE[1] == 1 and amounts.sum() > count.sum() / 2)
    for _ in range(1 if sizes.all() and not np.ptp(sizes, axis=1).any() else 5 * _ROUNDS):
        fitted = history.totals(np.ones(len(count)))[0] @ sizes
        if math.isinf(model.RANGE[0]):
            history.offsets[:] = (amounts - fitted) / count
            history.offsets[:] -= np.average(history.offsets, weights=count)
        else:
            seen, due = (abs(total - anchor * count) for total in (amounts, fitted))
            history.factors[:] = np.divide(seen, due, out=np.ones_like(due), where=due > 0)
            history.factors[:] /= np.average(history.factors, weights=count)
            history.offsets[:] = anchor * (1 - history.factors)
    return history


def forecast(pooled: Pooled, mean: float, sd: float, level: float) -> tuple[Floats, Floats, Floats]:
    """Each unit's next value, its variance, and the size that is assumed: that of its last period.

    The latest periods are each forecast from those before them. That shows how fast old periods
    go stale, and how wide an interval must be to hold `level` of what really followed.
    """
    history, count = pooled.history, pooled.history.rates.shape[1]
    some = slice(None, None, math.ceil(len(pooled.raw) / _TRIED_UNITS))
    fewer = replace(history, rates=history.rates[some], sizes=history.sizes[some])
    sample = pooled._replace(history=fewer, worth=pooled.worth[some])
    tried = {each: _errors(sample, each, mean, sd) for each in _DISCOUNTS}
    discount = min(tried, key=lambda each: tried[each].sum())
    errors = np.sort(tried[discount])
    rank = min(math.ceil(level * (len(errors) + 1)), len(errors)) - 1
    widening = (errors[rank] / distributions.normal_critical(level)) ** 2 if len(errors) else 1
    if len(errors) < _ENOUGH_TRIES or not widening:
        widening = max(widening, 1)
    # Units share a period's shocks, and only so many periods were seen.
    widening *= 1 + 0.5 / min(max(count - 1, 1), _TRIED_PERIODS)
    last = count - 1 - (history.sizes[:, ::-1] > 0).argmax(axis=1)
    sizes = history.sizes[np.arange(len(last)), last]
    centre, variance = _forecast_of(pooled, count, sizes, discount, mean, sd)
    return centre, widening * variance, sizes


def _errors(pooled: Pooled, discount: float, mean: float, sd: float) -> Floats:
    """How many of their standard errors the latest periods lay from their forecasts."""
    history, errors = pooled.history, []
    for at in range(1, history.rates.shape[1])[-_TRIED_PERIODS:]:
        sizes = history.sizes[:, at]
        known = (sizes > 0) & history.sizes[:, :at].any(axis=1)
        centre, variance = _forecast_of(pooled, at, np.where(known, sizes, 1), discount, mean, sd)
        each = (values[known] for values in (history.rates[:, at], centre, variance))
        errors.append(abs(history.model.z_score(*each)))
    return np.concatenate(errors)


def _forecast_of(
    pooled: Pooled, at: int, sizes: Floats, discount: float, mean: float, sd: float
) -> tuple[Floats, Floats]:
    """Period `at`, from those before it, at the general level of the last that had events."""
    history, model = pooled.history, pooled.history.model
    age = at - 1 - np.arange(history.rates.shape[1])
    recent, _ = history.totals(np.maximum(discount ** abs(age), 1e-30) * (age >= 0))
    worth = pooled.worth * (history.sizes @ (1.0 * (age >= 0))) / history.sizes.sum(axis=1)
    prior_worth = float(model.unit_variance(np.array(mean))) / sd**2
    values = (prior_worth * mean + worth * recent) / (prior_worth + worth)
    latest = int(((history.factors > 0) & (age >= 0)).cumsum().argmax())
    centre = model.inside(history.expected(values, latest), mean)
    doubt = history.factors[latest] ** 2 * model.unit_variance(values) / (prior_worth + worth)
    unit = model.unit_variance(centre)
    noise = np.maximum(pooled.scatter.variance(unit / sizes, unit), pooled.sized * unit / sizes)
    return centre, doubt + noise
