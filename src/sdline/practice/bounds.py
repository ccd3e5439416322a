"""Keep made-up points between bounds, such as marks from 0 to 100, with their summaries exact."""

import math
from typing import NamedTuple

import numpy as np

from sdline.core import formulas, validation
from sdline.core.columns import Floats
from sdline.core.errors import SdlineError
from sdline.line.summary import Summary

_MIRRORED_ROUNDS = 60
_MOST_ROUNDS = 20_000
_MOST_WORK = 6e8  # rounds times points
_CLOSE = 1e-13  # in SDs


class Bounds(NamedTuple):
    low: float
    high: float


def checked(axis: str, low: float | None, high: float | None, target: Summary) -> Bounds:
    """Refuse bounds that no n values with this mean and SD could keep to."""
    low, high = (
        open_end if end is None else validation.finite(name, end)
        for name, end, open_end in (
            (f"min_{axis}", low, -math.inf),
            (f"max_{axis}", high, math.inf),
        )
    )
    mean, sd = getattr(target, f"mean_{axis}"), getattr(target, f"sd_{axis}")
    n = target.n or 0
    where = " and ".join(
        f"{name}_{axis} = {end:g}"
        for name, end in (("min", low), ("max", high))
        if math.isfinite(end)
    )
    if not low <= mean <= high:
        raise SdlineError(
            f"mean_{axis} is {mean:g}, which is not possible with {where}.", about=f"mean_{axis}"
        )
    # The widest spread has all values but one on a bound, and as many as can be on the far one.
    near, far = sorted((mean - low, high - mean))
    widest = 0.0
    if math.isinf(near):
        widest = math.inf
    elif near:
        at_far = int(n * near / (near + far))
        reach = far if at_far else 0
        last = (n - at_far - 1) * near - at_far * reach
        squares = at_far * reach * reach + (n - at_far - 1) * near * near + last * last
        widest = formulas.sd(squares, n, target.ddof)
    if sd > widest * (1 + _CLOSE):
        raise SdlineError(
            f"sd_{axis} is {sd:g}, but {n:,} values with mean {mean:g} and {where} can have an SD "
            f"of at most {widest:.4g}.",
            about=f"sd_{axis}",
        )
    return Bounds(low, high)


def confined(x: Floats, y: Floats, bounds: tuple[Bounds, Bounds], target: Summary) -> Floats:
    """Alternately bring the points inside, and restore their summaries by the least movement.

    A stray point is first mirrored in its bound, so that none piles up there. Where the bounds are
    too tight for that, it is put on the bound.
    """
    points, (low, high) = np.stack([x, y]), np.transpose(bounds)[..., None]
    if (points >= low).all() and (points <= high).all():
        return points
    means, sds = np.array([[target.mean_x, target.mean_y], [target.sd_x, target.sd_y]])[..., None]
    r = target.r or 0.0
    mix = math.sqrt(len(x) - target.ddof) * np.array([[1, 0], [r, formulas.rms_ratio(r)]])
    scale = np.where(sds > 0, sds, 1)
    z, z_low, z_high = (formulas.z_score(each, means, scale) for each in (points, low, high))
    z_low[sds == 0], z_high[sds == 0] = -np.inf, np.inf
    strays = []
    for done in range(min(_MOST_ROUNDS, int(_MOST_WORK / len(x)))):
        inside = np.clip(z, z_low, z_high)
        strays.append(np.abs(inside - z).max())
        if strays[-1] <= _CLOSE and done:
            return np.asarray(np.clip(means + sds * z, low, high))
        if done > 2 * _MIRRORED_ROUNDS and strays[-1] > 0.999 * strays[-_MIRRORED_ROUNDS]:
            break
        z = 2 * inside - z if done < _MIRRORED_ROUNDS else inside
        # The orthogonal Procrustes problem gives the nearest points that have these summaries.
        left, _, right = np.linalg.svd(mix.T @ (z - z.mean(axis=1, keepdims=True)), False)
        z = mix @ left @ right
    raise SdlineError(
        f"No {len(x):,} points were found that have r = {r:g} and these means and SDs within the "
        "bounds. Widen the bounds, or use smaller SDs or an r nearer 0.",
        about="r",
    )


def rounded_within(values: Floats, decimals: int, bounds: Bounds) -> Floats:
    """A value that rounding would take past a bound goes the other way."""
    rounded, step = np.round(values, decimals), 10.0**-decimals
    rounded += step * (rounded < bounds.low) - step * (rounded > bounds.high)
    return np.round(rounded, decimals) + 0.0
