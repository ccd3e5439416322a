"""An axis and its ticks: numbers, dates or names, as many as there is room to read."""

import datetime as dt
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from sdline.core.values import EPOCH
from sdline.views import numbers
from sdline.views.figures.style import SMALL_SIZE
from sdline.views.figures.text import extent, fitted

Pair: TypeAlias = tuple[float, float]

CALENDAR = (-680_000, 2_900_000)
"""The days since 1970 that can be written as dates."""

_MARGIN = 0.07
_MOST_STEPS = 9
_OVERHANG = 7  # how far a tick's label may reach past the end of its axis
_DAY = 86_400
_CLOCK_STEPS = [  # in seconds
    *(0.01, 0.02, 0.05, 0.1, 0.2, 0.5),
    *(unit * count for unit in (1, 60) for count in (1, 2, 5, 10, 15, 30)),
    *(3600 * hours for hours in (1, 2, 3, 6, 12, 24, 48, 96, 168, 336)),
]
_MONTH_STEPS = [1, 2, 3, 6, *(12 * count * 10**power for power in range(4) for count in (1, 2, 5))]
_number = lru_cache(maxsize=1024)(numbers.number)  # the same ticks are tried for each margin


@dataclass(frozen=True, slots=True)
class Axis:
    label: str
    ends: Pair
    dates: bool = False
    """Whether values count days since 1970-01-01."""
    names: Mapping[float, str] | None = None
    """Names at given places, instead of numbers."""
    note: str = ""
    """A further line under the label."""

    @property
    def calendar(self) -> bool:
        return self.dates and CALENDAR[0] < self.ends[0] < self.ends[1] < CALENDAR[1]

    def share(self, values: Any) -> Any:
        """0 at the low end, and 1 at the high end."""
        return (values - self.ends[0]) / (self.ends[1] - self.ends[0])


def axis_label(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit and unit not in name.split() else name


def span(*values: Any) -> Pair:
    """From the least to the greatest of some numbers and arrays, with a margin."""
    low, high = float(min(map(np.min, values))), float(max(map(np.max, values)))
    margin = (high - low) * _MARGIN or max(1, abs(low) / 1e9)
    return low - margin, high + margin


def ticks(axis: Axis, length: float, *, across: bool) -> dict[float, str]:
    """Places and their labels, for an axis `length` points long that runs across or up."""
    if axis.names is not None:
        width, lines = (length / (len(axis.names) + 0.2), 2) if across else (math.inf, 1)
        return {at: fitted(name, width, lines=lines) for at, name in axis.names.items()}
    best: dict[float, str] = {}
    for step, places in (_calendar_steps if axis.calendar else _round_steps)(*axis.ends):
        labels = tick_labels(axis, places)
        # Leaving out one date may lengthen the next, which then has to name the year.
        while across and (cut := [at for at in places if _juts(axis, at, labels[at], length)]):
            places.remove(cut[0])
            labels = tick_labels(axis, places)
        if len(places) < min(len(best), 2):
            break
        needed = max((extent(text, SMALL_SIZE)[not across] for text in labels.values()), default=0)
        spare = step / (axis.ends[1] - axis.ends[0]) * length - needed
        if spare > 4:
            best = labels
        if spare > (22 if across else 12):
            break
    return best


def _juts(axis: Axis, at: float, label: str, length: float) -> bool:
    room = length * min(axis.share(at), 1 - axis.share(at)) + _OVERHANG
    return bool(extent(label, SMALL_SIZE)[0] / 2 > room)


def tick_labels(axis: Axis, places: Sequence[float]) -> dict[float, str]:
    low, high = axis.ends
    if axis.calendar and all(CALENDAR[0] < at < CALENDAR[1] for at in places):
        return dict(zip(places, _date_labels(places), strict=True))
    digits, nothing = numbers.digits_for(max(-low, high), high - low), (high - low) * 1e-9
    return {at: _number(at * (abs(at) > nothing), digits) for at in places}


def _multiples(step: float, low: float, high: float) -> range:
    return range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)


def _round_steps(low: float, high: float) -> Iterator[tuple[float, list[float]]]:
    """Ever longer steps, each with its ticks."""
    unit = 10.0 ** math.floor(math.log10(high - low) - 1)
    for step in (unit * count for count in (1, 2, 5, 10, 20, 50)):
        if (high - low) / step <= _MOST_STEPS:
            yield step, sorted({count * step for count in _multiples(step, low, high)})


def _calendar_steps(low: float, high: float) -> Iterator[tuple[float, list[float]]]:
    for step in (seconds / _DAY for seconds in _CLOCK_STEPS):
        if (high - low) / step <= _MOST_STEPS:
            yield step, [count * step for count in _multiples(step, low, high)]
    first, last = (12 * end.year + end.month - 1 for end in map(_moment, (low, high)))
    for step in _MONTH_STEPS:
        if (last - first) / step <= _MOST_STEPS:
            months = (divmod(count * step, 12) for count in _multiples(step, first, last))
            days = ((dt.datetime(year, month + 1, 1) - EPOCH).days for year, month in months)
            yield 30.4 * step, [day for day in days if day >= low]


def _moment(days: float) -> dt.datetime:
    return EPOCH + dt.timedelta(milliseconds=round(days * _DAY * 1000))


def _date_labels(places: Sequence[float]) -> Iterator[str]:
    """As coarse as the dates allow. A second line names the day or the year, where that changes."""
    moments, said = [_moment(at) for at in places], ""
    forms = [
        (any(m.microsecond for m in moments), "{0:%H:%M:%S}.{1:02}", "{0:%Y-%m-%d}"),
        (any(m.second for m in moments), "{0:%H:%M:%S}", "{0:%Y-%m-%d}"),
        (any(m.hour or m.minute for m in moments), "{0:%H:%M}", "{0:%Y-%m-%d}"),
        (any(m.day > 1 for m in moments), "{0.day} {0:%b}", "{0.year}"),
        (any(m.month > 1 for m in moments), "{0:%b}", "{0.year}"),
        (True, "{0.year}", ""),
    ]
    fine, coarse = next(form[1:] for form in forms if form[0])
    for moment in moments:
        before, said = said, coarse.format(moment)
        yield fine.format(moment, moment.microsecond // 10_000) + f"\n{said}" * (said != before)
