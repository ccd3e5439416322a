"""How a group was picked from its first measurement: by cut-offs, or as a share or a count."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sdline.core import validation
from sdline.core.distributions import normal_quantile
from sdline.core.errors import SdlineError
from sdline.core.moments import Interval
from sdline.rtm.givens import location
from sdline.rtm.rows import Floats

_ROUNDING = 1e-14  # 7% of 100 is 7.000000000000001


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """`above` with `below` is the band between them. A value at a cut-off is selected.

    `lowest` and `highest` are shares if under 1, and otherwise counts.
    """

    below: float | None = None
    above: float | None = None
    lowest: float | None = None
    highest: float | None = None

    def zone_of_normal(self, mean: float, sd: float) -> Interval:
        if self.lowest is not None:
            return -math.inf, mean + sd * normal_quantile(self.lowest)
        if self.highest is not None:
            return mean - sd * normal_quantile(self.highest), math.inf
        return self.cutoffs

    def zone_of_values(self, values: Floats) -> Interval:
        """
        >>> Selection(lowest=0.3).zone_of_values(np.arange(1.0, 11))
        (-inf, 3.0)
        """
        if not (count := self.count_of(len(values))):
            return self.cutoffs
        at = count - 1 if self.lowest else len(values) - count
        cutoff = float(np.partition(values, at)[at])
        return (-math.inf, cutoff) if self.lowest else (cutoff, math.inf)

    @property
    def is_count(self) -> bool:
        return (self.lowest or self.highest or 0) >= 1

    def count_of(self, n: int) -> int:
        """How many of `n` are wanted, apart from ties; 0 for cut-offs."""
        size, name = self.lowest or self.highest or 0, "lowest" if self.lowest else "highest"
        if self.is_count and size >= n:
            raise SdlineError(
                f"{name} is {size:g}, but there are only {n:,} to pick from. Pick fewer, or add "
                "% for a share.",
                about=name,
            )
        return int(size) if self.is_count else math.ceil(size * n * (1 - _ROUNDING))

    def as_share(self, n: int | None) -> "Selection":
        if not self.is_count:
            return self
        name = "lowest" if self.lowest else "highest"
        if n is None:
            raise SdlineError(
                f"{name} is a count, which needs n. Give that, or a share such as 10%.", about=name
            )
        return replace(self, **{name: self.count_of(n) / n})

    @property
    def cutoffs(self) -> Interval:
        return (
            -math.inf if self.above is None else self.above,
            math.inf if self.below is None else self.below,
        )


def selection_of(below: Any, above: Any, lowest: Any, highest: Any) -> Selection | None:
    cutoffs = {"below": below, "above": above}
    shares = {"lowest": lowest, "highest": highest}
    given = {name: location(name, value) for name, value in cutoffs.items() if value is not None}
    given |= {name: _size(name, value) for name, value in shares.items() if value is not None}
    if len(given) > 1 and given.keys() & shares:
        raise SdlineError(f"{' and '.join(given)} are different selections. Keep one.")
    if len(given) > 1 and given["above"] >= given["below"]:
        raise SdlineError(
            f"No band lies above {given['above']:g} and below {given['below']:g}. Exchange them, "
            "or take each tail on its own.",
            about="above",
        )
    return Selection(**given) if given else None


def _size(name: str, value: Any) -> float:
    size = validation.finite(name, value)
    is_percent = isinstance(value, str)
    if not (0 < size < 1 or (size >= 1 and size.is_integer() and not is_percent)):
        raise SdlineError(
            f"{name} is {value if is_percent else format(size, 'g')}; give a share between 0 and "
            "1, such as 0.1 or 10%, or a count, such as 10.",
            about=name,
        )
    return size
