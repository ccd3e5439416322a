"""What controls with a given first score do the second time: its centre and its spread."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sdline.core import distributions, formulas
from sdline.core.formulas import Value
from sdline.line.summary import Summary
from sdline.rtm.pairs import Pairs
from sdline.rtm.rows import Floats

FEWEST_ROWS, FEWEST_SCORES = 10, 3
_NORMAL_DF = 10**4
_FARTHEST_Z, _CERTAIN_Z = 1e3, 40
_KNOTS = 200
_FLAT_BEYOND = 2  # a parabola would run away where there are few controls
_ROUNDS, _DAMPING, _SETTLED = 60, 0.7, 1e-6
# Set on real repeated measurements; benchmarks/change.py measures the result. A normal residual's
# size carries 1.75 of information about the log of its SD, and a real one less.
_INFORMATION = 1.25
_PRIOR = np.diag([0, 0.7**-2, 0.2**-2])


class Norm(NamedTuple):
    """At each first score."""

    centre: Floats
    scatter: Value
    leverage: Floats
    """The variance of `centre`, over that of one control."""
    df: Value

    def band(self, level: float) -> tuple[Floats, Floats]:
        se = formulas.prediction_se(self.scatter, self.leverage)
        return formulas.around(self.centre, distributions.t_critical(level, self.df), se)


def even_norm(controls: Summary, x: Floats) -> Norm:
    """Crawford and Garthwaite's: one spread at every first score."""
    assert controls.n is not None
    centre = formulas.height(controls.slope, x - controls.mean_x, controls.mean_y)
    z = formulas.z_score(x, controls.mean_x, controls.sd_x)
    leverage = formulas.leverage(z, controls.n, controls.ddof)
    return Norm(centre, controls.residual_sd, leverage, controls.n - 2)


class VaryingSpread:
    """A weighted line, about which log SD is a quadratic in the first score's normal score.

    The log SD is fitted to the residuals' sizes (Davidian and Carroll), and is shrunk toward a
    constant, so that few controls give nearly one spread. Its uncertainty sets the degrees of
    freedom. Beyond the controls' range it stays as it is at the end.
    """

    def __init__(self, pairs: Pairs) -> None:
        x, y = pairs
        scores, counts = np.unique(x, return_counts=True)
        shares = (np.cumsum(counts) - counts / 2) / len(x)
        # A thinned table serves as well, if it keeps the tails.
        wanted = 1 / (1 + np.exp(np.linspace(-1, 1, _KNOTS) * np.log(4 * len(x))))
        knots = np.unique(np.searchsorted(shares, wanted).clip(0, len(scores) - 1))
        self._table = scores[knots], [*map(distributions.normal_quantile, shares[knots].tolist())]
        self.range = float(scores[0]), float(scores[-1])
        self._x, self._y = (x.mean(), x.std()), (y.mean(), y.std())
        terms, design, z_y = self._terms(x), self._design(x), formulas.z_score(y, *self._y)
        self._shape_variance = np.linalg.inv(_INFORMATION * terms.T @ terms + _PRIOR)
        self._shape = np.zeros(3)
        for _ in range(_ROUNDS):
            spread = np.exp(terms @ self._shape)
            weighted = design / spread[:, None]
            self._line_variance = np.linalg.pinv(weighted.T @ weighted)
            self._line = self._line_variance @ weighted.T @ (z_y / spread)
            free = np.maximum(1 - _quadratic(weighted, self._line_variance), 1e-9)
            sizes = abs(z_y - design @ self._line) / spread / np.sqrt(free)
            self._scale = float(np.sqrt(np.mean(sizes**2)))
            pull = _INFORMATION * terms.T @ (sizes / sizes.mean() - 1) - _PRIOR @ self._shape
            step = (_DAMPING * self._shape_variance @ pull).clip(-0.5, 0.5) * [0, 1, 1]
            if abs(step).max() < _SETTLED:
                break
            self._shape += step

    @property
    def slope(self) -> float:
        return float(self._line[1] * self._y[1] / self._x[1])

    def at(self, x: Floats) -> Norm:
        terms, design = self._terms(x), self._design(x)
        spread = np.exp(terms @ self._shape)
        return Norm(
            centre=self._y[0] + self._y[1] * (design @ self._line),
            scatter=self._y[1] * self._scale * spread,
            leverage=_quadratic(design, self._line_variance) / spread**2,
            df=np.maximum(1, 1 / (2 * _quadratic(terms, self._shape_variance))),
        )

    def _terms(self, x: Floats) -> Floats:
        score = np.interp(x, *self._table)
        return np.column_stack([np.ones(len(x)), score, np.minimum(score**2, _FLAT_BEYOND**2) - 1])

    def _design(self, x: Floats) -> Floats:
        return np.column_stack([np.ones(len(x)), formulas.z_score(x, *self._x)])


def varying_spread(pairs: Pairs | None) -> VaryingSpread | None:
    """None where the rows are too few to show how the spread varies."""
    if pairs is None or len(pairs.x) < FEWEST_ROWS or len(np.unique(pairs.x)) < FEWEST_SCORES:
        return None
    return VaryingSpread(pairs)


def share_intervals(test: Mapping[str, Value], level: float) -> Floats:
    """The noncentral t gives an interval for each true z, and so for the share below it."""
    z = (test["y"] - test["predicted"]) / test["residual_SD"]
    z, root, df, side = np.broadcast_arrays(
        np.clip(z, -_FARTHEST_Z, _FARTHEST_Z)[:, None],
        np.sqrt(test["leverage"])[:, None],
        np.reshape(test["df"], (-1, 1)),
        [-1, 1],
    )
    margin = distributions.normal_critical(level) * np.sqrt(root**2 + z**2 / (2 * df))
    ends = z + side * margin
    # The noncentral t is slow where it is not needed: it is normal, or the share is 0 or 1.
    is_inner = side * z < 0
    exact = (abs(z) - 2 * margin * is_inner < _CERTAIN_Z) & (df <= _NORMAL_DF)
    below = (1 - side[exact] * level) / 2
    ends[exact] = distributions.noncentrality((z / root)[exact], df[exact], below) * root[exact]
    shares: Floats = distributions.normal_cdf(ends)
    return shares


def _quadratic(rows: Floats, matrix: Value) -> Floats:
    found: Floats = ((rows @ matrix) * rows).sum(axis=1)
    return found
