"""Moments: what a block of points is reduced to, and the algebra that merges and maps them.

The fields are floats, or fractions where the sums are exact, or arrays with an entry
per group. Merging and mapping are done in fractions, so they add no error of their own.
"""

from fractions import Fraction
from typing import NamedTuple, Self, TypeAlias

from sdline.core import formulas
from sdline.core.errors import ContradictionError, SdlineError
from sdline.core.formulas import Value

Interval: TypeAlias = tuple[float, float]

ROUNDING = 2.0**-48
"""A bound on the relative error of a sum of squares that was accumulated in floats."""

_DIGITS_TO_SPARE = 10**7


class Moments(NamedTuple):
    """A count, two means and the centred sums of squares and products.

    A mean is kept as origin + offset: far from zero, one float cannot hold it.
    """

    n: Value
    origin_x: Value
    origin_y: Value
    offset_x: Value
    offset_y: Value
    sxx: Value
    sxy: Value
    syy: Value
    noise_x: Value = 0
    """How far sxx may be from the truth. It matters only once points are taken away."""
    noise_y: Value = 0

    @classmethod
    def from_sums(
        cls, n: Value, origin: tuple[Value, Value], sums: tuple[Value, ...], rounding: float = 0
    ) -> Self:
        """From Σu, Σv, Σu², Σuv and Σv², where (u, v) is a point less the origin."""
        u, v, uu, uv, vv = sums
        offset_x, offset_y = u / n, v / n
        sxx, sxy, syy = uu - u * offset_x, uv - u * offset_y, vv - v * offset_y
        return cls(n, *origin, offset_x, offset_y, sxx, sxy, syy, rounding * uu, rounding * vv)

    @classmethod
    def point(cls, x: Fraction, y: Fraction, count: Value = 1) -> "Moments":
        """`count` copies of one point. A negative count takes them away when merged."""
        return cls(count, x, y, 0, 0, 0, 0, 0).exact()

    @property
    def mean_x(self) -> Value:
        return self.origin_x + self.offset_x

    @property
    def mean_y(self) -> Value:
        return self.origin_y + self.offset_y

    @property
    def sse(self) -> Value:
        return self.syy - self.sxy * (self.sxy / self.sxx)

    def exact(self) -> "Moments":
        """The same numbers as fractions. n is not whole where it is a sum of precisions."""
        n = int(self.n)
        return Moments(n if n == self.n else Fraction(self.n), *map(Fraction, self[1:]))

    def reweighted(self, total: Value) -> "Moments":
        """With every point's weight multiplied by the one factor that makes n this `total`."""
        return Moments(total, *self[1:5], *(each * total / self.n for each in self[5:]))

    def merge(self, other: "Moments") -> "Moments":
        """Both samples as one."""
        counts = self.n, other.n, self.n + other.n
        gap_x = (other.origin_x - self.origin_x) + (other.offset_x - self.offset_x)
        gap_y = (other.origin_y - self.origin_y) + (other.offset_y - self.offset_y)
        # Measured from the first mean, so that equal means pool to just that value.
        return Moments(
            counts[2],
            self.origin_x,
            self.origin_y,
            self.offset_x + formulas.pooled_mean(0, gap_x, *counts),
            self.offset_y + formulas.pooled_mean(0, gap_y, *counts),
            formulas.pooled_sum(self.sxx, other.sxx, gap_x * gap_x, *counts),
            formulas.pooled_sum(self.sxy, other.sxy, gap_x * gap_y, *counts),
            formulas.pooled_sum(self.syy, other.syy, gap_y * gap_y, *counts),
            self.noise_x + other.noise_x,
            self.noise_y + other.noise_y,
        )

    def swap(self) -> "Moments":
        n, origin_x, origin_y, offset_x, offset_y, sxx, sxy, syy, noise_x, noise_y = self
        return Moments(n, origin_y, origin_x, offset_y, offset_x, syy, sxy, sxx, noise_y, noise_x)

    def map_x(self, add: Value, times: Value) -> "Moments":
        """The moments of (add + times·x, y)."""
        return self._replace(
            origin_x=add + times * self.origin_x,
            offset_x=times * self.offset_x,
            sxx=times**2 * self.sxx,
            sxy=times * self.sxy,
            noise_x=times**2 * self.noise_x,
        )

    def map_y(self, add: Value, times: Value) -> "Moments":
        return self.swap().map_x(add, times).swap()

    def plus_line(self, slope: Value, intercept: Value) -> "Moments":
        """The moments of (x, y + intercept + slope·x), where y is the residual of a close fit.

        The rounding in x's sums moves the points only along the line. So the noise that is kept
        is that across it, which is the residuals' own.
        """
        return self._replace(
            origin_y=self.origin_y + intercept + slope * self.origin_x,
            offset_y=self.offset_y + slope * self.offset_x,
            sxy=self.sxy + slope * self.sxx,
            syy=self.syy + slope * (2 * self.sxy + slope * self.sxx),
            noise_x=Fraction(float(self.noise_y / slope**2)),
        )

    def without(self, x: Fraction, y: Fraction) -> "Moments":
        """Exact moments less one point, refused where the rest is impossible or lost in noise."""
        rest = self.merge(Moments.point(x, y, -1))
        point = f"({float(x):.15g}, {float(y):.15g})"
        spreads = [(rest.sxx, rest.noise_x), (rest.syy, rest.noise_y)]
        if rest.sxx > 0:
            sse_noise = 2 * (rest.noise_y + rest.noise_x * (rest.sxy / rest.sxx) ** 2)
            if abs(rest.sse) <= sse_noise:  # the rest lie on a line
                rest = rest._replace(syy=rest.syy - rest.sse)
            else:
                spreads.append((rest.sse, sse_noise))
        two_off_a_line = rest.n == 2 and rest.sxx > 0 and rest.sse != 0
        if two_off_a_line or any(spread < -noise for spread, noise in spreads):
            raise ContradictionError(
                f"The point {point} cannot be in this sample: no data would give the summaries "
                "left without it. Check the point and the summaries."
            )
        if any(spread < noise * _DIGITS_TO_SPARE for spread, noise in spreads):
            raise SdlineError(
                f"The point {point} holds nearly all of the spread, and the summaries have too "
                "few digits to say what is left. Fit the other points afresh."
            )
        return rest


class Estimates(NamedTuple):
    """The few numbers that need care. All else is derived from them in plain floats.

    For one sample these are floats; for groups, arrays. NaN stands for undefined.
    """

    n: Value
    ddof: Value
    mean_x: Value
    mean_y: Value
    sd_x: Value
    sd_y: Value
    r: Value
    rms_ratio: Value
    slope: Value
    intercept: Value
    slope_x_on_y: Value
    intercept_x_on_y: Value

    @classmethod
    def of(cls, moments: Moments, ddof: int) -> Self:
        """In the moments' own number type. Both x and y must vary."""
        n, sxx, sxy, syy = moments.n, moments.sxx, moments.sxy, moments.syy
        mean_x, mean_y = moments.mean_x, moments.mean_y
        slope, slope_x_on_y = sxy / sxx, sxy / syy
        return cls(
            n,
            ddof,
            mean_x,
            mean_y,
            formulas.sd(sxx, n, ddof),
            formulas.sd(syy, n, ddof),
            formulas.correlation(sxy, sxx, syy),
            formulas.sqrt(moments.sse / syy),
            slope,
            formulas.intercept(slope, mean_x, mean_y),
            slope_x_on_y,
            formulas.intercept(slope_x_on_y, mean_y, mean_x),
        )

    @classmethod
    def rounded(cls, moments: Moments, ddof: int) -> "Estimates":
        """In floats, for one sample in which x varies. Constant y gives the flat line."""
        n, nan = moments.n, float("nan")
        if moments.syy == 0:
            mean_x, mean_y, sd_x = moments.mean_x, moments.mean_y, formulas.sd(moments.sxx, n, ddof)
            estimates = cls(n, ddof, mean_x, mean_y, sd_x, 0.0, nan, 0.0, 0.0, mean_y, nan, nan)
        else:
            estimates = cls.of(moments, ddof)
        if type(moments.sxx) is float:
            return estimates
        return cls(n, ddof, *map(representable, cls._fields[2:], estimates[2:]))

    def scaled(self, times_x: Value, times_y: Value) -> "Estimates":
        """With x and y multiplied by positive factors."""
        return self._replace(
            mean_x=self.mean_x * times_x,
            mean_y=self.mean_y * times_y,
            sd_x=self.sd_x * times_x,
            sd_y=self.sd_y * times_y,
            slope=self.slope * (times_y / times_x),
            intercept=self.intercept * times_y,
            slope_x_on_y=self.slope_x_on_y * (times_x / times_y),
            intercept_x_on_y=self.intercept_x_on_y * times_x,
        )


def representable(name: str, value: Value) -> float:
    try:
        number = float(value)
        if number or not value or name == "rms_ratio":
            return number
    except OverflowError:
        pass
    raise SdlineError(
        f"{name} is beyond what a float can hold (sizes from 1e-308 to 1e308). "
        "Change the units of x or y."
    )
