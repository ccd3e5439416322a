"""`check_shape`: the four checks, in an order that keeps one pattern from passing for another."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from sdline.core.errors import SdlineError
from sdline.core.moments import Moments
from sdline.core.row_numbers import ROWS_PER_FILE
from sdline.line.defaults import FEWEST_PAIRS
from sdline.line.robust.dependence import is_calendar
from sdline.line.sampling import SAMPLE_ROWS, Floats, Scatter, scatter_of
from sdline.line.shape import far_points
from sdline.line.shape.far_points import Mask
from sdline.line.shape.polynomial import Design, Polynomial
from sdline.line.shape.result import Shape
from sdline.line.shape.trends import find_curve, find_fan

if TYPE_CHECKING:
    from sdline.line.shape.patterns import Curve, Fan, Flagged
    from sdline.line.summary import Summary


_CURVE_MISFIT = 0.05  # of the line's error: a polynomial only approximates the true curve
_FAN_MARGIN = 1.3  # each point's own SD is only roughly known
_LEAST_LEFT = 1e-6  # of a sum of squares, for what remains of it to have digits to spare


@np.errstate(all="ignore")
def check_shape(summary: Summary, *, sample: int = SAMPLE_ROWS) -> Shape:
    """Look at the points behind a fit for a curve, outliers, influential points and a fan.

    `summary` is what `fit` returned. Of more rows in memory than `sample`, that many are drawn at
    random, and the most extreme are looked at too. A file was sampled as it was read.

    >>> import sdline
    >>> line = sdline.fit(range(10), [0.1, 0.9, 2.1, 2.9, 4.1, 15, 5.9, 7.1, 7.9, 9.1])
    >>> shape = check_shape(line)
    >>> [finding.kind for finding in shape.findings], shape.outliers.rows
    (['outlier'], (5,))
    """
    if not hasattr(type(summary), "cloud"):
        raise SdlineError("check_shape takes what fit returns: check_shape(fit(x, y)).")
    scatter = scatter_of(summary, sample)
    checks = _Checks(summary, scatter)
    if checks.counts.sum() < FEWEST_PAIRS:
        return Shape(summary=summary, pairs_checked=0)
    shape = Shape(summary=summary, pairs_checked=int(checks.counts.sum()), sampled=scatter.sampled)
    if summary.r is None:
        return shape

    # Far points would fake a curve or a fan, so those are sought among the rest.
    far = far_points.far_in_x(scatter.x, checks.counts, scatter.stands_for, checks.n)
    influential = checks.influential(far)
    outlying = checks.outliers(influential)
    curve, fan, spread = checks.trends(far | outlying)
    if outlying.any() and (curve or fan):
        # In turn, the tip of a curve and the wide end of a fan are not outliers.
        kept = outlying & checks.outliers(influential, curve, spread)
        if (kept != outlying).any():
            outlying, (curve_again, fan_again, _) = kept, checks.trends(far | kept)
            curve, fan = curve_again or curve, fan_again or fan
    influential = influential | checks.with_leverage(outlying, influential)
    if not (curve or fan or outlying.any() or influential.any()):
        return shape

    from sdline.line.shape.finding_words import findings_of
    from sdline.line.shape.straightening import straightening_logs

    shape = replace(
        shape,
        curve=curve,
        fan=fan,
        straightened_by=straightening_logs(summary, scatter, far | outlying) if curve else (),
        outliers=checks.flag_outliers(outlying & ~influential, influential),
        influential=checks.flag_influential(influential),
    )
    return replace(shape, findings=tuple(findings_of(shape, from_zero=scatter.from_zero)))


class _Checks:
    def __init__(self, summary: Summary, scatter: Scatter) -> None:
        self.summary, self.scatter, self.n = summary, scatter, summary.n or 0
        self.x, self.y = scatter.x, scatter.y
        self.counts = scatter.counts * scatter.random
        self.nothing = np.zeros(len(self.x), dtype=bool)
        self._design: Design | None = None

    def fit(
        self, counts: Floats, degree: int = 1, spread: Floats | float = 1.0, misfit: float = 0.0
    ) -> Polynomial:
        """The last design and its fits are kept, for the next check of the same points."""
        design, spread = self._design, spread * self.scatter.spread
        if design is None or not design.has(counts, spread):
            design = self._design = Design(self.x, self.y, counts, spread)
            self._fit = cache(partial(Polynomial, design))
        return self._fit(degree, max(self._rounding_in_y(design), misfit))

    def fit_of(
        self, curve: Curve | None, counts: Floats, spread: Floats | float = 1.0
    ) -> Polynomial:
        """The curve if there is one, and otherwise the line."""
        if curve is None:
            return self.fit(counts, 1, spread)
        return self.fit(counts, curve.degree, spread, _CURVE_MISFIT * curve.line_rms_error)

    def _rounding_in_y(self, design: Design) -> float:
        """How far rounding may have moved a point from the line, in y and through x."""
        x, y = design.x, design.y
        rounding_x, rounding_y = (
            relative * (abs(float(origin)) + max(-values.low, values.high))
            for relative, origin, values in zip(
                self.scatter.rounding, self.scatter.origin, (x, y), strict=True
            )
        )
        rise = (y.high - y.low) * (rounding_x / (x.high - x.low)) if x.high > x.low else 0
        return float(rounding_y + rise) / 2

    def line_without(self, points: Mask) -> Polynomial:
        return self.fit(self.scatter.stands_for * ~points)

    def influential(self, far: Mask) -> Mask:
        """Of the points far out in x, the farthest ones, if the slope depends on them."""
        if not far.any():
            return far
        whole = self.line_without(self.nothing)
        for points in (far & (abs(self.x) > abs(self.x).max() / 2), far):
            rest = self.line_without(points)
            moves = far_points.moves_the_line(whole, rest)
            if far_points.stand_alone(self.x, points):
                if moves or far_points.carries_the_line(whole, rest):
                    return points
            elif moves and far_points.disagree(whole, rest):
                return points
        return self.nothing

    def with_leverage(self, outlying: Mask, influential: Mask) -> Mask:
        """Those outliers that have the leverage to move the line."""
        if not outlying.any():
            return outlying
        whole = self.line_without(influential)
        levers = outlying & far_points.has_leverage(whole)
        return levers & far_points.moves_the_line(whole, self.line_without(influential | levers))

    def outliers(
        self, excluded: Mask, curve: Curve | None = None, spread: Floats | float = 1.0
    ) -> Mask:
        counts = self.counts * ~excluded
        if counts.sum() < FEWEST_PAIRS:
            return self.nothing
        margin = _FAN_MARGIN if np.ndim(spread) else 1
        fit = partial(self.fit_of, curve, spread=spread)
        return far_points.outliers(fit, counts, self.n, margin) & ~excluded

    def trends(self, excluded: Mask) -> tuple[Curve | None, Fan | None, Floats | float]:
        counts = self.counts * ~excluded
        s = self.summary
        timed = not s.independent and is_calendar(s.estimates, s.dates_x)
        curve = find_curve(lambda degree: self.fit(counts, degree), self.x if timed else None)
        found = find_fan(self.x, self.fit_of(curve, counts))
        if found is None:
            return curve, None, 1.0
        fan, spread = found
        # Noise at the wide end of a fan can look like a bend, unless it is given less weight.
        if curve and not find_curve(lambda degree: self.fit(counts, degree, spread)):
            curve = None
        return curve, fan, spread

    def flag_outliers(self, points: Mask, influential: Mask) -> Flagged | None:
        if not points.any():
            return None
        rest = self.line_without(points | influential)
        worst = rest.residuals[points][abs(rest.residuals[points]).argmax()]
        size = worst * np.inf if rest.exact else worst / rest.residual_sd
        return self._flag(points, abs(rest.residuals), float(size))

    def flag_influential(self, points: Mask) -> Flagged | None:
        if not points.any():
            return None
        z_x, _ = self.scatter.z_scores(self.summary)
        whole, rest = self.line_without(self.nothing), self.line_without(points)
        return self._flag(points, abs(z_x), far_points.share_of_spread(whole, rest))

    def _flag(self, points: Mask, extremity: Floats, size: float) -> Flagged:
        from sdline.line.shape.patterns import Flagged

        order = np.flatnonzero(points)[np.argsort(-extremity[points], kind="stable")]
        slope = self._exact_slope_without(order) if self.scatter.sampled else None
        estimated = self.scatter.sampled and slope is None
        if slope is None:
            slope = self.line_without(points).slope
        z_x, z_y = self.scatter.z_scores(self.summary)
        files, (places, rows) = self.scatter.files, divmod(self.scatter.rows[order], ROWS_PER_FILE)
        return Flagged(
            rows=tuple(rows.tolist()),
            files=tuple(files[place] for place in places if files),
            z_scores=tuple(zip(z_x[order].tolist(), z_y[order].tolist(), strict=True)),
            precisions=tuple(np.broadcast_to(self.scatter.precisions, z_x.shape)[order].tolist()),
            pairs=int(self.scatter.counts[order].sum()),
            size=size,
            slope_without=None if np.isnan(slope) else slope,
            estimated=estimated,
        )

    def _exact_slope_without(self, points: np.ndarray) -> float | None:
        """From the moments of every row, where the sample is sure to hold all such points."""
        if (self.scatter.stands_for[points] != self.scatter.counts[points]).any():
            return None
        weights = self.scatter.weights
        whole = rest = self.summary.exact_moments()
        for at in points.tolist():
            x = self.scatter.origin[0] + Fraction(self.x[at])
            y = self.scatter.origin[1] + Fraction(self.y[at])
            rest = rest.merge(Moments.point(x, y, -weights[at]))
        least = Fraction(_LEAST_LEFT)
        if rest.sxx < least * whole.sxx or rest.syy < least**2 * whole.syy:
            return None
        return float(rest.sxy / rest.sxx)
