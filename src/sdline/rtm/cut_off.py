"""Recognise a sample that was cut off at an entry threshold.

The first values stop dead at the threshold, and the second, which nothing holds back, trail past
it. A skewed variable has the same steep side both times, and a bounded one never passes its bound.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from sdline.core.distributions import normal_quantile
from sdline.rtm.rows import Floats

SUSPECT_SD_RATIO = 1.5
"""Where only summaries are known, a second SD this many times the first suggests a cut-off."""
_FEWEST_ROWS = 15
_EXCEPTIONS = np.linspace(0, 0.05, 6)  # the shares of rows that may have broken the threshold
_STRAY = 2.5  # a gap of this many usual spacings parts such a row from the rest
_INNER, _OUTER = 0.4, 0.85  # the quantiles at which the tail ends, and then the body
# These were set on real repeated measurements; benchmarks/change.py measures their errors.
_SHORTER, _SURE = 0.5, 3  # the first tail's log shortfall must exceed this, and this over √n
_WIDENS = 2  # the second tail must be this many times as long
_PASSING = 0.02  # and this share of the second values must pass the threshold


class CutOff(NamedTuple):
    side: Literal["above", "below"]
    """The side of `value` on which the group lies."""
    value: float


def find_cut_off(before: Floats, after: Floats) -> CutOff | None:
    """The threshold that complete pairs seem to have been picked by, if any.

    >>> x, error = np.random.default_rng(0).normal(size=(2, 1000))
    >>> y = 0.6 * x + 0.8 * error
    >>> find_cut_off(x, y), find_cut_off(x[x > 1], y[x > 1]).side
    (None, 'above')
    """
    if (n := len(before)) < _FEWEST_ROWS:
        return None
    inner, outer = int(_INNER * n), int(_OUTER * n)
    edges = np.unique(np.ceil(_EXCEPTIONS * n).astype(int))
    places = np.array([*edges, inner, outer])
    normal = np.array([normal_quantile((at + 0.6) / (n + 0.2)) for at in places.tolist()])
    ordered, found = (np.sort(before), np.sort(after)), []
    for sign in (1, -1):
        x, y = (sign * values[::sign] for values in ordered)
        # For each edge: the length of the tail, and the log of that over the length of the body.
        ends = np.array([_untied(x)[places], _untied(y)[places], normal])
        tails, bodies = ends[:, -2:-1] - ends[:, :-2], ends[:, -1:] - ends[:, -2:-1]
        if not (tails.all() and bodies.all()):
            continue
        shapes = np.log(tails / bodies)
        shorter = shapes[1:].min(axis=0) - shapes[0]
        passing = (np.searchsorted(y, x[edges]) - edges) / n
        cut = shorter > max(_SHORTER, _SURE / math.sqrt(n))
        cut &= (tails[1] > _WIDENS * tails[0]) & (passing > _PASSING)
        if cut.any():
            # Exceptions are strays: the threshold is where the values begin to crowd.
            spacing = tails[0, -1] / (inner - edges[-1])
            at = np.argmax(x[: edges[-1] + 1] - _STRAY * spacing * np.arange(edges[-1] + 1))
            found.append((shorter[cut].max(), sign, sign * float(x[at])))
    if not found:
        return None
    _, sign, value = max(found)
    return CutOff("above" if sign > 0 else "below", value)


def _untied(ordered: Floats) -> Floats:
    """Spread each run of equal values evenly over the step to which they were rounded."""
    values, first, counts = np.unique(ordered, return_index=True, return_counts=True)
    if len(values) in (1, len(ordered)):
        return ordered
    within = (np.arange(len(ordered)) - np.repeat(first, counts) + 0.5) / np.repeat(counts, counts)
    spread: Floats = ordered + np.diff(values).min() * (within - 0.5)
    return spread
