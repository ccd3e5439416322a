"""One axis of a figure: where a z-score falls on it, and how its ticks and name read."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, Self

from matplotlib import dates, ticker
from matplotlib.axis import XAxis, YAxis

from sdline.core.summary import Summary
from sdline.views import numbers

_FARTHEST_MEAN = 1e7  # in SDs from zero; beyond it, ticks would be too long to read
_CALENDAR = (-680_000, 2_900_000)  # days that matplotlib can write as dates
_SHORTEST_DAYS = 1e-6


@dataclass(frozen=True, slots=True)
class Scale:
    label: str
    centre: float = 0.0
    sd: float = 1.0
    dates: bool = False

    @classmethod
    def of(cls, summary: Summary, axis: Literal["x", "y"], *, standard: bool = False) -> Self:
        """In original units, less a round number if the values are very far from zero."""
        name, unit, mean, sd, is_date = (
            getattr(summary, f"{field}_{axis}") for field in ("name", "unit", "mean", "sd", "dates")
        )
        if standard:
            return cls(f"{name} (SDs from average)")
        sd = sd or (1.0 if is_date else abs(mean) / 10 or 1.0)
        if is_date and sd > _SHORTEST_DAYS and _CALENDAR[0] + 9 * sd < mean < _CALENDAR[1] - 9 * sd:
            return cls(name, mean, sd, dates=True)
        if abs(mean) > _FARTHEST_MEAN * sd:
            places = -math.ceil(math.log10(sd)) - 1
            exact = getattr(summary.exact_moments(), f"mean_{axis}")
            origin = round(exact, places)
            size = str(abs(origin)) if places <= 0 and abs(mean) < 1e21 else abs(float(origin))
            name += f" {numbers.MINUS if origin > 0 else '+'} {size}"
            mean = float(exact - Fraction(origin))
        unit = {"day": "days", "SD": "SDs"}.get(unit, unit)
        return cls(f"{name} ({unit})" if unit and unit not in name.split() else name, mean, sd)

    def at(self, z: Any) -> Any:
        return self.centre + z * self.sd

    def z(self, position: Any) -> Any:
        return (position - self.centre) / self.sd

    def mark(self, axis: XAxis | YAxis, low: float, high: float, length: float) -> None:
        """Put ticks on an axis `length` points long, as many as there is room to read."""
        if self.dates and _CALENDAR[0] < low < high < _CALENDAR[1]:
            most = max(3, min(8, int(length / 55)))
            locator = dates.AutoDateLocator(minticks=max(1, most // 2 - 1), maxticks=most + 1)  # type: ignore[no-untyped-call]
            axis.set_major_locator(locator)
            axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
            return
        digits = numbers.digits_for(max(abs(low), abs(high)), high - low)
        widest = len(numbers.number(max(-low, high), digits - 2, whole=False)) + 1
        each = 27 if axis.axis_name == "y" else max(36, 7 * widest + 12)
        bins = max(2, min(9, int(length / each)))
        axis.set_major_locator(ticker.MaxNLocator(bins, steps=[1, 2, 5, 10]))
        nothing = (high - low) * 1e-9
        axis.set_major_formatter(lambda at, _: numbers.number(at * (abs(at) > nothing), digits))
