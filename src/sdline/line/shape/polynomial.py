"""A polynomial fitted to some of the points, against which all of them can be judged."""

from functools import cached_property

import numpy as np

from sdline.core import distributions
from sdline.core.columns import Floats

_LEAST_EIGENVALUE = 1e-11
ARITHMETIC_NOISE = 1e-12
_FULL_LEVERAGE = 1 - 1e-9
_MOST_AUTOCORRELATION = 0.9  # a smooth curve with little noise also has correlated residuals


class Scaled:
    """A variable, less its weighted mean, in units of half the range of the points in use."""

    def __init__(self, values: Floats, used: Floats, weights: Floats) -> None:
        self.low, self.high = used.min(), used.max()
        self.unit = float(self.high / 2 - self.low / 2 or abs(values - self.low).max() or 1)
        self._values, self._middle = values, self.low / 2 + self.high / 2
        self.used = (used - self._middle) / self.unit
        self._mean = weights @ self.used / weights.sum()
        self.used -= self._mean

    def of(self, values: Floats) -> Floats:
        return np.asarray((values - self._middle) / self.unit - self._mean)

    @property
    def everywhere(self) -> Floats:
        return self.of(self._values)


class Design:
    """What the polynomials of every degree share. Points whose count is 0 are not fitted.

    `spread` is each point's SD, up to a common factor.
    """

    def __init__(self, x: Floats, y: Floats, counts: Floats, spread: Floats | float = 1.0) -> None:
        self.counts, self.n, self.spread = counts, float(counts.sum()), spread
        # Excluded points are dropped outright: one may have overflowed, and 0 × inf is NaN.
        self.used = counts > 0
        weights = (counts / spread**2)[self.used]
        self.x, self.y = (Scaled(values, values[self.used], weights) for values in (x, y))
        self._terms = [np.sqrt(weights)]
        self._products = np.zeros((0, 0))
        self.response = self.y.used * self._terms[0]

    def has(self, counts: Floats, spread: Floats | float) -> bool:
        return np.array_equal(counts, self.counts) and np.array_equal(spread, self.spread)

    def terms(self, degree: int) -> tuple[list[Floats], Floats]:
        """The weighted terms at the points in use, and the sums of their products."""
        size, known = degree + 1, len(self._products)
        terms = _legendre(self.x.used, degree, self._terms)
        if size > known:
            products = np.empty((size, size))
            products[:known, :known] = self._products
            for row in range(known, size):
                for column in range(row + 1):
                    products[row, column] = products[column, row] = terms[row] @ terms[column]
            self._products = products
        return terms, self._products[:size, :size]


def _legendre(u: Floats, degree: int, terms: list[Floats]) -> list[Floats]:
    """Extends `terms`, multiples of Legendre's polynomials, by Bonnet's recurrence."""
    for k in range(len(terms), degree + 1):
        term = u * terms[-1]
        if k > 1:
            term *= (2 * k - 1) / k
            term -= (k - 1) / k * terms[-2]
        terms.append(term)
    return terms[: degree + 1]


def _less(values: Floats, coefficients: Floats, terms: list[Floats]) -> Floats:
    left: Floats = values - coefficients[0] * terms[0]
    for coefficient, term in zip(coefficients[1:], terms[1:], strict=True):
        left -= coefficient * term
    return left


class Polynomial:
    """Weighted least squares.

    The residual SD is never taken to be less than `noise`, so that rounding error in an exact
    line is not mistaken for a pattern.
    """

    def __init__(self, design: Design, degree: int, noise: float = 0.0) -> None:
        self._design, self._degree, self.counts, self.n = design, degree, design.counts, design.n
        terms, products = design.terms(degree)
        sizes, directions = np.linalg.eigh(products)
        kept = sizes > _LEAST_EIGENVALUE * sizes[-1]
        self._whitening = (directions[:, kept] / np.sqrt(sizes[kept])).T
        self.df = self.n - int(kept.sum())
        self._coefficients, residuals = np.zeros(degree + 1), design.response
        for _ in range(1 + (degree > 1)):  # a second round recovers what the first rounded away
            sums = np.array([term @ residuals for term in terms])
            self._coefficients += self._whitening.T @ (self._whitening @ sums)
            residuals = _less(design.response, self._coefficients, terms)
        self._sse = float(residuals @ residuals)
        self._floor = max(noise / design.y.unit, ARITHMETIC_NOISE)

    @cached_property
    def _terms(self) -> list[Floats]:
        """At every point, in units of its spread."""
        u = self._design.x.everywhere
        return _legendre(u, self._degree, [np.broadcast_to(1 / self._design.spread, u.shape)])

    @cached_property
    def _residuals(self) -> Floats:
        response = self._design.y.everywhere * self._terms[0]
        return _less(response, self._coefficients, self._terms)

    @property
    def residuals(self) -> Floats:
        return self._residuals * self._design.y.unit

    @property
    def rms_error(self) -> float:
        return float(np.sqrt(self._sse / self.n)) * self._design.y.unit

    @property
    def _sd(self) -> float:
        return max(float(np.sqrt(self._sse / max(self.df, 1))), self._floor)

    @property
    def residual_sd(self) -> float:
        return self._sd * self._design.y.unit

    @property
    def exact(self) -> bool:
        """Whether the points lie on it, but for rounding."""
        return self._sd <= self._floor

    @property
    def sd_x(self) -> float:
        _, products = self._design.terms(1)
        return float(np.sqrt(products[1, 1] / self.n)) * self._design.x.unit

    @property
    def slope(self) -> float:
        """Of a straight line. NaN where x is constant."""
        units = self._design.y.unit / self._design.x.unit
        return float(self._coefficients[1]) * units if self.sd_x else np.nan

    @property
    def slope_se(self) -> float:
        return self.residual_sd / (self.sd_x * self.n**0.5) if self.sd_x else np.inf

    @cached_property
    def leverage(self) -> Floats:
        whitened = self._whitening @ np.array(self._terms)
        return np.asarray(np.einsum("ij,ij->j", whitened, whitened))

    @cached_property
    def studentized(self) -> Floats:
        """The size of each point's residual from the fit without it, in its own SEs."""
        squares = self._residuals**2 / (1 - self.leverage)
        squares[self.leverage >= _FULL_LEVERAGE] = 0
        variance_without = np.maximum((self._sse - squares) / (self.df - 1), self._floor**2)
        t, unused = np.sqrt(squares / variance_without), np.flatnonzero(~self._design.used)
        t[unused] = abs(self._residuals[unused]) / (self._sd * np.sqrt(1 + self.leverage[unused]))
        t[np.isnan(t)] = np.inf
        return t

    def variance_inflation(self, x: Floats) -> float:
        """Bartlett's factor, from the lag-1 autocorrelation of the residuals in order of `x`."""
        used = self._design.used
        ordered = self._residuals[used][np.argsort(x[used], kind="stable")]
        lag_one = 1 - (np.diff(ordered) ** 2).sum() / (2 * ordered @ ordered)
        lag_one += (self.n - self.df) * (1 + lag_one) / self.df  # each fitted term biases it down
        lag_one = np.clip(np.nan_to_num(lag_one), 0, _MOST_AUTOCORRELATION)
        return float((1 + lag_one) / (1 - lag_one))

    def beats(
        self, simpler: "Polynomial", risk: float, least_share: float = 0, inflation: float = 1
    ) -> bool:
        """Whether it explains that share of a simpler fit's squared residuals, by the F test.

        `inflation` is the factor by which autocorrelation raises the variance.
        """
        added, gain = simpler.df - self.df, simpler._sse - self._sse
        if added < 1 or self.df < 2 or simpler.exact or gain <= least_share * simpler._sse:
            return False
        return distributions.f_p(gain / added / self._sd**2 / inflation, added, self.df) < risk
