"""The lines of all groups together: within them, between them, and pooled.

The pooled sums of squares are the sums of the other two, so the pooled slope is a weighted
average of their slopes, and can have the opposite sign to the slope within every group.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from sdline.core import formulas
from sdline.core.columns import Floats
from sdline.core.moments import ROUNDING, Estimates, Moments
from sdline.groups.estimates import Units
from sdline.sums.exact import exact_moments

_ROUNDING_SQUARED = Fraction(ROUNDING) ** 2


def moments_of_group(estimates: Estimates, group: int) -> Moments:
    """Fractions that give this row of the table again. Its x must vary."""
    b = Estimates(*(values[group].item() if np.ndim(values) else values for values in estimates))
    n, mean_x, mean_y, slope = int(b.n), Fraction(b.mean_x), Fraction(b.mean_y), Fraction(b.slope)
    if abs(b.intercept) < abs(b.mean_y):  # the smaller of the two has less rounding error
        mean_y = Fraction(b.intercept) + slope * mean_x
    sxx, syy = (formulas.sum_of_squares(Fraction(sd), n, b.ddof) for sd in (b.sd_x, b.sd_y))
    return _assemble(n, (mean_x, mean_y), sxx, slope, Fraction(b.rms_ratio) ** 2 * syy)


def _assemble(n: int, means: Any, sxx: Fraction, slope: Fraction, sse: Fraction) -> Moments:
    syy, noise = slope**2 * sxx + sse, Fraction(ROUNDING)
    return Moments(
        n, means[0], means[1], 0, 0, sxx, slope * sxx, syy, noise * sxx, noise * syy
    ).exact()


@np.errstate(all="ignore")
def within(estimates: Estimates, between: Moments, precisions: Any) -> Moments:
    """Of the points' deviations from their own groups' means, placed at the overall means.

    `precisions` are the groups' averages, as multiples of the average of all rows.
    """
    size = np.maximum(estimates.n - estimates.ddof, 0) * precisions
    (sd_x, unit_x), (sd_y, unit_y) = _near_one(estimates.sd_x), _near_one(estimates.sd_y)
    sxx, syy = size * sd_x**2, size * sd_y**2
    total_x, total_y, slope, sse = sxx.sum(), syy.sum(), 0.0, syy.sum()
    if total_x:
        slopes = np.nan_to_num(np.ldexp(estimates.slope, unit_x - unit_y), posinf=0, neginf=0)
        origin = slopes[sxx.argmax()]  # if all slopes are equal, their average is then exact
        slope = origin + (size * sd_x * (sd_x * (slopes - origin))).sum() / total_x
        if slope**2 * total_x < ROUNDING**2 * total_y:
            slope = 0.0
        own_residuals = syy * np.nan_to_num(estimates.rms_ratio, nan=1) ** 2
        sse = own_residuals.sum() + (size * (sd_x * (slopes - slope)) ** 2).sum()
    moments = _assemble(between.n, (0, 0), *map(Fraction, (total_x, slope, sse)))
    moments = moments.map_x(between.mean_x, Fraction(2) ** unit_x)
    return moments.map_y(between.mean_y, Fraction(2) ** unit_y)


def _near_one(sds: Floats) -> tuple[Floats, int]:
    """In a unit, a power of two, in which their squares neither overflow nor vanish."""
    sds = np.nan_to_num(sds)
    power = int(np.frexp(sds.max())[1])
    return np.ldexp(sds, -power), power


@np.errstate(all="ignore")
def between(
    moments: Moments, units: Units, estimates: Estimates, precisions: Any
) -> Moments | None:
    """Of the groups' means, each counted once for each of its points. None without any points."""
    used = np.flatnonzero(np.isfinite(estimates.mean_x))
    if not len(used):
        return None
    means, maps = [], []
    for origins, offsets, rounded, (start, scale) in (
        (moments.origin_x, moments.offset_x, estimates.mean_x, units[:2]),
        (moments.origin_y, moments.offset_y, estimates.mean_y, units[2:]),
    ):
        # Far from zero, the means' differences have more digits than the rounded means do.
        nearest = origins[used][abs(origins[used]).argmin()]
        gaps = (origins[used] - nearest) + offsets[used]
        if np.isfinite(gaps).all():
            means.append(gaps)
            maps.append((start + scale * Fraction(nearest), scale))
        else:
            means.append(rounded[used])
            maps.append((Fraction(0), 1))
    sizes = estimates.n[used].astype(np.int64)
    weights = sizes * precisions[used] if np.ndim(precisions) else sizes
    found = exact_moments(means[0], means[1], weights).reweighted(sizes.sum(dtype=object))
    return found.map_x(*maps[0]).map_y(*maps[1])


def clear_of_rounding(between: Moments, within: Moments) -> Moments:
    """Means that differ only by the rounding of their sums, as in a balanced design, are equal."""
    for _ in "xy":
        if between.sxx <= 2**12 * _ROUNDING_SQUARED * within.sxx:
            between = between._replace(sxx=Fraction(0), sxy=Fraction(0))
        between, within = between.swap(), within.swap()
    return between


def pooled(between: Moments, within: Moments) -> Moments:
    sxx, sxy, syy = (a + b for a, b in zip(between[5:8], within[5:8], strict=True))
    noise = Fraction(ROUNDING)
    return between._replace(sxx=sxx, sxy=sxy, syy=syy, noise_x=noise * sxx, noise_y=noise * syy)
