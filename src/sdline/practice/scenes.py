"""What a story needs: who was measured, on what, and which numbers would be plausible."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from random import Random
from typing import Self

from sdline.core import formulas
from sdline.core.courses import Course

_SIGNIFICANT = 10  # more digits than any hand-friendly number has


def typed(value: Fraction | int) -> str:
    """A terminating decimal, as the solver is given it.

    >>> typed(Fraction(-5, 8)), typed(1200)
    ('-0.625', '1200')
    """
    return f"{float(value):.{_SIGNIFICANT}f}".rstrip("0").rstrip(".")


def shown(value: Fraction | int) -> str:
    return typed(value).replace("-", "−")


def singular(unit: str) -> str:
    """
    >>> singular("hours"), singular("ms")
    ('hour', 'ms')
    """
    return unit.removesuffix("s") if len(unit) > len("ms") else unit


def as_printed(value: Fraction, digits: int) -> Fraction:
    """Rounded to so many significant digits."""
    return Fraction(f"{float(value):.{digits - 1}e}")


def is_short(value: Fraction, digits: int = 3) -> bool:
    """Whether `value` ends within so many significant digits."""
    return as_printed(value, digits) == value


def pick(rng: Random, choices: str) -> Fraction:
    return rng.choice(_fractions(choices))


@cache
def _fractions(choices: str) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, choices.split()))


@dataclass(frozen=True, slots=True)
class Conversion:
    """A new unit, in which a value is add + times × the old."""

    unit: str
    rule: str
    times: str
    add: str = "0"


@dataclass(frozen=True, slots=True)
class Measure:
    """`means` and `sds` list the choices. Any mean ± 3 SDs is a possible value."""

    name: str
    unit: str
    means: str
    sds: str
    conversion: Conversion | None = None
    most: int | None = None
    """The top of the scale, where it has one."""

    def amount(self, value: Fraction) -> str:
        return f"{shown(value)} {singular(self.unit) if abs(value) == 1 else self.unit}"

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})"


@dataclass(frozen=True, slots=True)
class Setting:
    opening: str
    one: str
    """One of those measured, with its article."""
    many: str
    x: Measure
    y: Measure
    correlations: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Scene:
    """A setting with its numbers drawn."""

    setting: Setting
    mean_x: Fraction
    sd_x: Fraction
    mean_y: Fraction
    sd_y: Fraction
    r: Fraction
    course: Course

    @classmethod
    def draw(cls, setting: Setting, rng: Random, course: Course) -> Self:
        """Numbers whose slopes and intercept are short enough to work by hand."""
        while True:
            scene = cls(
                setting=setting,
                mean_x=pick(rng, setting.x.means),
                sd_x=pick(rng, setting.x.sds),
                mean_y=pick(rng, setting.y.means),
                sd_y=pick(rng, setting.y.sds),
                r=pick(rng, setting.correlations),
                course=course,
            )
            slopes = (scene.slope, scene.slope_x_on_y, scene.sd_y / scene.sd_x)
            if all(map(is_short, slopes)) and is_short(scene.intercept, 4):
                return scene

    def shifted(self, rng: Random) -> Self:
        """A second sample from much the same population."""
        other = self.draw(self.setting, rng, self.course)
        step = rng.choice((-1, 1)) * Fraction(1, 2)
        return replace(other, mean_x=self.x_at(step), mean_y=self.y_at(step * self.sign))

    @property
    def sign(self) -> int:
        return 1 if self.r > 0 else -1

    @property
    def slope(self) -> Fraction:
        return Fraction(formulas.slope(self.r, self.sd_x, self.sd_y))

    @property
    def intercept(self) -> Fraction:
        return Fraction(formulas.intercept(self.slope, self.mean_x, self.mean_y))

    @property
    def slope_x_on_y(self) -> Fraction:
        return Fraction(formulas.slope(self.r, self.sd_y, self.sd_x))

    def x_at(self, z: Fraction) -> Fraction:
        return self.mean_x + z * self.sd_x

    def y_at(self, z: Fraction) -> Fraction:
        return self.mean_y + z * self.sd_y

    def symbol(self, name: str) -> str:
        return self.course.symbols[name].text

    def size(self, n: int) -> dict[str, int]:
        """n as a given, with the divisor where that is not the solver's own."""
        return {"n": n} if self.course.ddof else {"n": n, "ddof": 0}

    @property
    def divisor(self) -> str:
        return f"SDs divide by {self.course.divisor}."

    def givens(self, names: str = "mean_x sd_x mean_y sd_y r") -> dict[str, Fraction]:
        return {name: getattr(self, name) for name in names.split()}


def some_z(rng: Random) -> Fraction:
    return pick(rng, "-2 -1.5 -1 -0.5 0.5 1 1.5 2")


def far_z(rng: Random) -> Fraction:
    """Far enough out for the three lines to part clearly."""
    return pick(rng, "-2 -1.5 1.5 2")


def nearest_half(z: Fraction) -> Fraction:
    """Values on a half SD are short, and look measured."""
    return Fraction(round(2 * z), 2)
