"""Regressions of after on the periods before, which say where the treated would have ended.

Nobody untreated need stand where the treated do, so the answer is an extrapolation, and real
clouds bend and fan out. Rows are therefore weighted by their precision, and the regression is run
several ways that a bend affects differently.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from sdline.core.distributions import normal_quantile
from sdline.core.errors import SdlineError
from sdline.rtm.estimate import Estimate
from sdline.rtm.rows import Flags, Floats

LEAST_UNTREATED = 6
SMALL_GROUP = 6

# These four were set on real panels in which nobody was treated.
_BEND = 0.03  # the SD of a bias that no fit can see, as a share of the distance extrapolated
_OUTSIDE = 2  # the variance of the fits' shared bias, over the variance among them
_OLDER_SLOPE_SD = 0.25  # the ridge's prior for an older period's coefficient
_BANDWIDTH = 0.15  # in ranks, for smoothing the residuals' size
_BINS = 50
_KNOTS = 61
_NOISE = np.array([normal_quantile((at + 0.5) / 200) for at in range(200)])
_LEAST_SPREAD = 0.1  # of the mean spread, so that rows stuck at a floor cannot rule the fit
_LEAST_SEEN = 0.2  # of an effect in proportion to size, for the rest to be restored
_NEGLIGIBLE = 0.25  # in standard errors
_EXCEPTIONS = 0.1  # the share of the treated who may break a rule that still counts as one
_NEWTON_STEPS = 14
_EXACT_FIT = 1e-6
_COLLINEAR = 1e-12


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Fit:
    gap: float
    """The treated rows' mean after, less what the fit predicts for them."""
    predicted: Floats
    """Each row's after, with no treatment."""
    influence: Floats
    """Each row's weight in the gap."""
    residuals: Floats
    freedom: Floats
    """1 less each row's leverage."""


def midranks(values: Floats) -> Floats:
    """The share of rows below each, with ties halved."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = ((np.cumsum(counts) - counts / 2) / len(values))[places]
    return ranks


def _normal_cdf(z: Floats) -> Floats:
    """`core.distributions` would load SciPy for so many, which takes far longer than the answer."""
    tails: Floats = np.fromiter(map(math.erfc, (z / -math.sqrt(2)).ravel().data), float, z.size)
    return tails.reshape(z.shape) / 2


def follows_a_rule(before: Floats, treated: Flags) -> bool:
    """Whether a cut-off on some weighted sum of the periods, one to a row, picks the treated."""
    centred = before - before.mean(axis=1, keepdims=True)
    if len(before) == 1:
        score = centred[0] * np.sign(centred[0, treated].mean())
    else:  # logistic regression, whose score runs along such a sum if there is one
        axes = np.linalg.svd(centred.T, full_matrices=False)
        kept = math.sqrt(_COLLINEAR) * axes.S[0] < axes.S
        design = np.vstack([np.ones(len(treated)), axes.U.T[kept] * math.sqrt(len(treated))])
        score = np.zeros(len(treated))
        for _ in range(_NEWTON_STEPS):
            chance = (1 + np.tanh(score / 2)) / 2
            curvature = design * (chance * (1 - chance)) @ design.T
            curvature += _EXACT_FIT * np.eye(len(design))
            score += np.linalg.solve(curvature, design @ (treated - chance)) @ design
    count = int(treated.sum())
    cutoff = np.partition(score, -count)[-count]
    exceptions = max((score[treated] < cutoff).sum(), (score[~treated] > cutoff).sum())
    tied = (score[~treated] == cutoff).sum() > count + treated[score > cutoff].sum()
    return bool(exceptions <= _EXCEPTIONS * min(count, len(treated) - count) and not tied)


class Regressions:
    """`before` has a row for each period, oldest first, and a column for each unit."""

    def __init__(self, before: Floats, after: Floats, treated: Flags) -> None:
        others = before[:, ~treated]
        if others.shape[1] < LEAST_UNTREATED:
            raise SdlineError(
                f"Only {others.shape[1]} untreated rows are complete; at least "
                f"{LEAST_UNTREATED} are needed to learn what happens without treatment."
            )
        if not np.ptp(others, axis=1).any():
            raise SdlineError(
                f"The untreated all start at {others[-1, 0]:g}, so they cannot show how after "
                "depends on before. Ties at a cut-off are selected; select fewer."
            )
        self.before, self.after, self.treated = before, after, treated
        self._last, self._older = before[-1], before[:-1] - before[-1]
        self._terms = np.vstack([self._last, self._older])
        self._even, self._ours = np.ones(len(after)), np.flatnonzero(treated)
        self.ancova = self._fit(self._terms, self._even)
        """Ordinary least squares, with parallel lines for the two groups."""

    @cached_property
    def line(self) -> Fit:
        """The textbook correction: ordinary least squares in the untreated alone."""
        return self._fit(self._terms, np.where(self.treated, 0.0, 1.0))

    def curves(self, *, by_rule: bool) -> dict[str, Fit]:
        """An effect that is alike for all leaves the treated's slope alone, so most fits use it.

        A cut-off on a single period leaves the longest extrapolation, so there the near fits also
        follow the shape of the scale.
        """
        precision, near = self.spread**-2, self._nearness
        bent = np.vstack([self._terms, self._level_ranks])
        fits = {
            "weighted_line": self._fit(self._terms, precision * ~self.treated, ridge=True),
            "near_curve": self._fit(bent, precision * near**2, ridge=True),
        }
        if not by_rule or len(self.before) > 1:
            return fits | {"near_line": self._fit(self._terms, precision * near, ridge=True)}
        shaped = np.vstack([self._copula_curve(), self._level_ranks])
        return fits | {
            "shaped_line": self._fit(shaped[:1], precision * near),
            "shaped_curve": self._fit(shaped, precision * near**2),
        }

    def evened(self, *fits: Fit) -> "tuple[Regressions, float] | None":
        """The same rows with an effect that grows with size made even, and how that scales errors.

        Such an effect tilts the treated's slope, which the `fits` mistake for a bend. The tilt is
        taken out, but only as far as an effect in strict proportion to size could explain it.
        """
        line = fits[0]
        sizes = line.predicted[self._ours]
        if len(sizes) < SMALL_GROUP or sizes.min() <= 0 or self.after.min() < 0:
            return None
        leads, gap = sizes - sizes.mean(), np.mean([fit.gap for fit in fits])
        leak = np.mean([fit.influence[self._ours] @ leads for fit in fits]) / sizes.mean()
        if not (gap and leads.any()) or 1 + leak < _LEAST_SEEN:
            return None
        proportion = gap / sizes.mean() / (1 + leak)
        share = np.clip(leads @ line.residuals[self._ours] / (leads @ leads) / proportion, 0, 1)
        lost = abs(share * proportion * leak * sizes.mean())
        if not lost or lost <= _NEGLIGIBLE * self.estimate(*fits).se:
            return None
        after = self.after.copy()
        after[self._ours] -= share * proportion * leads
        return Regressions(self.before, after, self.treated), float(1 / (1 + share * leak))

    def trial(self) -> Estimate:
        """ANCOVA's own estimate, with the textbook's error."""
        fit = self.ancova
        df = round(float(fit.freedom.sum()))
        se = math.sqrt(fit.residuals @ fit.residuals / df * (fit.influence @ fit.influence))
        return Estimate(fit.gap, se, df)

    def lasting_gap(self, slope: float) -> Fit:
        """With slopes that sum to 1, nothing regresses: difference-in-differences, generalised.

        Between different scales, the `slope` that they sum to is the ratio of the SDs.
        """
        return self._fit(self._older, self._even, offset=slope * self._last)

    def estimate(self, *fits: Fit) -> Estimate:
        """The fits' mean, with its HC3 error and Satterthwaite's degrees of freedom."""
        errors = np.add.reduce([self.errors(fit) for fit in fits]) / len(fits)
        variance, treated, count = float(errors @ errors), self.treated, len(self._ours)
        # A few treated rows say little of their own scatter, so they borrow their neighbours'.
        borrowed = 2 * max(SMALL_GROUP - count, 0)
        if borrowed:
            own = float(errors[treated] @ errors[treated])
            usual = self._borrowed_variance / count
            variance = float(errors[~treated] @ errors[~treated])
            variance += max(own, ((count - 1) * own + borrowed * usual) / (count - 1 + borrowed))
        shares = np.where(treated, count / (count + borrowed), 1)
        squares = [fit.influence**2 for fit in fits]
        df = fmean(each.sum() ** 2 / (each**2 @ shares) for each in squares)
        return Estimate(fmean(fit.gap for fit in fits), math.sqrt(variance), df)

    def disagreement(self, *fits: Fit) -> float:
        """How far the fits' gaps differ beyond sampling error. The truth may lie outside them."""
        by_chance = np.var([self.errors(fit) for fit in fits], axis=0, ddof=1).sum()
        by_chance *= 1 - 0.5 / len(self.before)  # one period is poor at telling the two apart
        by_chance *= np.ptp(self._terms[:, self.treated], axis=1).any()  # tied, they show no bend
        excess = max(np.var([fit.gap for fit in fits], ddof=1) - by_chance, 0)
        return math.sqrt(_OUTSIDE * excess)

    def unseen_bend(self) -> float:
        """The least error of an extrapolation, however many rows there are."""
        predicted, weights = self.ancova.predicted, self._nearness / self.spread**2 * ~self.treated
        reach = predicted[self.treated].mean() - np.average(predicted, weights=weights)
        return _BEND * abs(float(reach)) * self._has_scatter

    @cached_property
    def _borrowed_variance(self) -> float:
        """That of a residual at the treated's level, and more if their past was more volatile."""
        variance = math.pi / 2 * float(np.mean(self.spread[self.treated] ** 2)) * self._has_scatter
        if len(self.before) > 1:
            changes = np.diff(self.before, axis=0)
            changes -= np.median(changes, axis=1, keepdims=True)
            volatility = np.mean(changes**2, axis=0) / self.spread**2
            if usual := float(volatility[~self.treated].mean()):
                variance *= max(float(volatility[self.treated].mean()) / usual, 1)
        return variance

    @cached_property
    def spread(self) -> Floats:
        """The mean size of a residual at each row's level, by a kernel over the ranks."""
        if not self._has_scatter:
            return self._even
        free = self.ancova.freedom > _EXACT_FIT
        sizes = abs(self.ancova.residuals[free]) / np.sqrt(self.ancova.freedom[free])
        bins = np.rint(self._level_ranks[free] * _BINS).astype(int)
        grid = np.linspace(0, 1, _BINS + 1)
        kernel = np.exp(-(((grid[:, None] - grid) / _BANDWIDTH) ** 2) / 2)
        total, count = (kernel @ np.bincount(bins, each, _BINS + 1) for each in (sizes, None))
        smooth = np.maximum(
            (total + sizes.mean() / 2) / (count + 0.5), _LEAST_SPREAD * sizes.mean()
        )
        spread: Floats = np.interp(self._level_ranks, grid, smooth)
        return spread

    @cached_property
    def _has_scatter(self) -> bool:
        return bool(self.ancova.residuals.std() > _COLLINEAR * (self.after.std() or math.inf))

    @cached_property
    def _level_ranks(self) -> Floats:
        return self._ranks_of(self.ancova.predicted)

    def _ranks_of(self, score: Floats) -> Floats:
        """Of a sum of the periods. It is rounded, so that equal histories stay tied."""
        if len(self.before) == 1:
            return np.asarray(self._ranks[0])
        return midranks(np.round((score - score.mean()) / (score.std() or 1), 9))

    @cached_property
    def _ranks(self) -> Floats:
        return np.array([midranks(period) for period in self.before])

    @cached_property
    def _nearness(self) -> Floats:
        """Weights that fall to 0 for the histories least like the treated's. Ranks ignore skew."""
        centred = self._ranks - 0.5
        likeness = np.linalg.pinv(centred @ centred.T, _COLLINEAR) @ (centred @ self.treated)
        ranks = self._ranks_of(likeness @ centred)
        centre = ranks[self.treated].mean()
        weights: Floats = max(centre, 1 - centre) - abs(ranks - centre)
        weights[self.treated] = weights[~self.treated].max()
        return weights

    def _copula_curve(self) -> Floats:
        """The curve if after has the shape of before, and regression is straight in normal scores.

        Everyone's before is untreated, so it shows the skew, floor or ceiling of the scale among
        the treated too. For normal data the curve is straight.
        """
        ordered, ranks, predicted = np.sort(self._last), self._ranks[0], self.ancova.predicted
        signal = math.copysign(predicted.std(), (predicted - predicted.mean()) @ (ranks - 0.5))
        if abs(signal) < _EXACT_FIT * self.ancova.residuals.std() or not self._has_scatter:
            return np.asarray(self._last)
        r = signal / math.hypot(signal, self.ancova.residuals.std())
        knots = np.linspace(normal_quantile(ranks.min()), normal_quantile(ranks.max()), _KNOTS)
        shares = _normal_cdf(r * knots[:, None] + math.sqrt(1 - r * r) * _NOISE)
        afters = np.interp(shares * len(ordered) - 0.5, np.arange(len(ordered)), ordered)
        return np.asarray(np.interp(ranks, _normal_cdf(knots), afters.mean(axis=1)))

    def errors(self, fit: Fit) -> Floats:
        """Each row's part in the error. One that fixes the fit has a residual that says nothing."""
        free = fit.freedom > _EXACT_FIT
        errors: Floats = self.spread * (math.sqrt(math.pi / 2) * self._has_scatter)
        np.divide(fit.residuals, fit.freedom, out=errors, where=free)
        errors *= fit.influence
        errors[self._ours] *= math.sqrt(1 - 1 / len(self._ours))  # HC3 overstates a mean's
        return errors

    def _fit(
        self, terms: Floats, weights: Floats, *, offset: Floats | float = 0, ridge: bool = False
    ) -> Fit:
        """Weighted least squares, each group about its own means.

        So the treated bear on the slopes but not on the height, and count equally in the gap.
        """
        ours, others = self._ours, weights.copy()
        others[ours] = 0
        others /= others.sum()
        own = weights[ours] / weights[ours].sum() if weights[ours].any() else np.zeros(len(ours))
        design, after = terms - (terms @ others)[:, None], self.after - offset
        after -= (origin := after @ others)
        inside, outcomes = design[:, ours], after[ours]
        apart = inside @ own
        design[:, ours] -= apart[:, None]
        weighted = design * weights
        products = weighted @ design.T
        if ridge:
            older = np.arange(1, len(self.before))
            noise = weights @ self.ancova.residuals**2 / np.count_nonzero(weights)
            products[older, older] += noise / _OLDER_SLOPE_SD**2
        # Scaled by each term's whole size, so that one which only rounding moves is dropped.
        scales = np.sqrt(products.diagonal() + apart**2 * weights[ours].sum())
        scales = np.outer(*[np.where(scales > 0, scales, 1)] * 2)
        solver = np.linalg.pinv(products / scales, _COLLINEAR) / scales @ weighted
        slopes = solver @ after - solver[:, ours].sum(axis=1) * (outcomes @ own)
        fitted = slopes @ design
        fitted[ours] = slopes @ inside
        # In place from here, which halves the time for a million rows.
        after -= fitted
        after[ours] -= (gap := float(after[ours].mean()))
        fitted += origin + offset
        influence, freedom = (
            -inside.mean(axis=1) @ solver,
            np.einsum("ij,ij->j", solver, design),
        )
        influence -= others
        influence[ours] += 1 / len(ours)
        freedom += others
        freedom[ours] += 1 / len(ours)
        np.subtract(1, freedom, out=freedom)
        return Fit(
            gap=gap,
            predicted=fitted,
            influence=influence,
            residuals=after,
            freedom=freedom,
        )
