"""Where a period's label lies in time: 2019, Jan 2024, 2024Q1, week 10, 2019/20, a date."""

import datetime as dt
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from sdline.core.errors import SdlineError
from sdline.core.options import advice, option
from sdline.rtm.rows import label_text
from sdline.sources.files import dates

Place: TypeAlias = tuple[float, ...]
"""Sorts as time runs. A date's is its year, month, day and second, and a number's is itself."""

_NUMBER = re.compile(r"((?:(?<!\S)[-+])?\d+(?:\.\d+)?)(?:st|nd|rd|th)?")
_BACKWARDS = re.compile(r"\b(?:ago|before|prior|pre|earlier|lag|minus|bce?)\b|^t ?- ?#")
_ENDS = dict.fromkeys(("baseline", "before", "pre", "pretest", "false"), -math.inf)
_ENDS |= dict.fromkeys(("after", "post", "posttest", "followup", "true"), math.inf)
_SHORT_YEAR = re.compile(r"([^\W\d]{3,}\.?)[- '/]+(\d\d)")
_YEARS = range(1000, 3000)


@dataclass(frozen=True, slots=True)
class Timeline:
    places: list[Place]
    """One for each label."""
    wording: str | None
    """What the labels share, such as "week #"; None for dates."""
    date_order: dates.Order | None = None
    """None unless it was given or the labels show it, as 2024-06 does not."""

    def place_of(self, given: Any) -> Place | None:
        """Of a moment that need not be one of the labels."""
        text = period_text(given).casefold()
        wording, numbers = _split(text)
        if self.wording is not None and wording in (self.wording, "#"):
            return numbers if wording == "#" else _year_first(numbers)
        if wording == "#" and numbers[0] in _YEARS and numbers[0].is_integer():
            return numbers
        if self.wording is None or (self.wording == "#" and self.places[0][0] in _YEARS):
            found = _dates(
                "start",
                [_with_century(given) if isinstance(given, str) else given],
                self.date_order,
            )
            return None if found is None else found.places[0]
        return None


def period_text(label: Any) -> str:
    if isinstance(label, np.datetime64):
        label = label.astype("M8[us]").item()
    text = label_text(label)
    return re.sub(r"[ T]00:00:00(?:\.0+)?(?:Z|[-+]\d\d:?\d\d)?$", "", text)


def timeline(
    name: str, labels: Sequence[Any], date_order: dates.Order | None = None
) -> Timeline | None:
    """None unless the labels themselves settle their order.

    >>> timeline("t", ["week 10", "Baseline", "week 2"]).places
    [(10.0,), (-inf,), (2.0,)]
    >>> timeline("t", ["Q1 2024", "Q4 2023"]).places, timeline("t", ["spring", "autumn"])
    ([(2024,), (2023, 10)], None)
    """
    if all(isinstance(label, dt.timedelta) for label in labels):
        return Timeline([(label / dt.timedelta(days=1),) for label in labels], "#")
    texts = [period_text(each) for each in labels]
    return _dates(name, labels, date_order) or _short_years(texts, date_order) or _numbered(texts)


def _with_century(text: str) -> str:
    found = _SHORT_YEAR.fullmatch(text)
    return f"{found[1]} {dt.datetime.strptime(found[2], '%y').year}" if found else text


def _short_years(texts: list[str], order: dates.Order | None) -> Timeline | None:
    """Jan-24, as spreadsheets save a month. It is no day of January if the months run evenly."""
    if not all(map(_SHORT_YEAR.fullmatch, texts)):
        return None
    line = _dates("", list(map(_with_century, texts)), order)
    months = sorted({12 * place[0] + (*place, 1)[1] for place in line.places}) if line else []
    return line if len(set(np.diff(months))) == 1 else None


def _dates(name: str, labels: Sequence[Any], order: dates.Order | None) -> Timeline | None:
    """As the file reader takes them. A month or a quarter is its beginning."""
    texts = [period_text(getattr(label, "start_time", label)) for label in labels]
    if not all(map(dates.looks_like_date, texts)):
        return None
    parts = list(map(dates.split_moment, texts))
    if all(map(dates.is_time_alone, parts)):
        return None
    used = order or _date_order(name, parts)
    moments = [dates.moment(each, used) for each in parts]
    if any(len({dates.moment(each, other) for other in dates.ORDERS}) > 1 for each in parts):
        order = used
    return Timeline([_place(m) for m in moments if m], None, order) if all(moments) else None


def _date_order(name: str, parts: list[dict[str, str]]) -> dates.Order:
    try:
        return dates.column_order(name, [[each["date"] for each in parts]])
    except SdlineError:
        # Months that run over a new year begin on the 1st; they are not early days of January.
        for order in dates.ORDERS[:2]:
            days = {(m.year, m.day) if (m := dates.moment(p, order)) else (0, 0) for p in parts}
            if len(days) > 1 and all(day == 1 for _, day in days):
                return order
        raise


def _place(moment: dt.datetime) -> Place:
    """Without its last parts where they are the first of their kind, so that 2024 is 1 January."""
    seconds = 3600 * moment.hour + 60 * moment.minute + moment.second + moment.microsecond / 1e6
    parts = moment.year, moment.month, moment.day, seconds
    return parts[: 4 if seconds else 3 if moment.day > 1 else 2 if moment.month > 1 else 1]


def _split(text: str) -> tuple[str, Place]:
    """
    >>> _split("Weeks -2"), _split("2019/20")
    (('week #', (-2.0,)), ('#/#', (2019.0, 20.0)))
    """
    wording = re.sub(r"s\b", "", _NUMBER.sub("#", text.casefold()))
    return wording, tuple(map(float, _NUMBER.findall(text.casefold())))


def _year_first(numbers: Place) -> Place:
    return tuple(sorted(numbers, key=lambda number: number not in _YEARS))


def _numbered(texts: list[str]) -> Timeline | None:
    """Labels that differ only in their numbers, with perhaps a word for either end."""
    ends = [_ENDS.get(re.sub(r"[-_ ]", "", text.casefold())) for text in texts]
    split = [_split(text) for text, end in zip(texts, ends, strict=True) if end is None]
    wordings = {wording for wording, _ in split} or {"#"}
    wording = wordings.pop()
    if wordings or _BACKWARDS.search(wording) or len(set(ends) - {None}) + len(split) < len(ends):
        return None
    places = [_year_first(numbers) for _, numbers in split]
    varying = [field for field in zip(*sorted(places), strict=True) if len(set(field)) > 1]
    by_year = len(varying) == 2 and all(number in _YEARS for number in varying[0])
    if not (by_year or all(list(field) == sorted(field) for field in varying)):
        return None
    rest = iter(places)
    return Timeline([next(rest) if end is None else (end,) for end in ends], wording)


def within_year(year: str, part: str, name: str) -> str:
    """One label from two columns. A bare number is whatever its column's `name` says.

    >>> [within_year("2024", *each) for each in [("3", "Month"), ("3", "qtr"), ("3", "week")]]
    ['2024-03', '2024 Q3', '2024 week 3']
    """
    if not (year and part.isdecimal()):
        return year and part and f"{year} {part}"
    if re.search(r"(?i)quart|qtr|^q$", name):
        return f"{year} Q{part}"
    return f"{year}-{part:0>2}" if "month" in name.casefold() else f"{year} {name} {part}"


def two_columns_advice() -> str:
    return "If the year has its own column, " + advice(
        f"name both, as in {option('time', 'year,month')}.",
        python=f"name both, as in {option('time', ['year', 'month'])}.",
        page="join it to the periods, as in 2024-03.",
    )


def unclear_order(name: str, texts: Sequence[str]) -> SdlineError:
    return SdlineError(
        f"{name} holds {in_brief(texts)}, whose order in time is not clear. Give "
        f"{option('time')} a column of numbers or dates. {two_columns_advice()}",
        about="time",
    )


def in_brief(texts: Sequence[str]) -> str:
    shown = [text[:40] for text in texts]
    return ", ".join(shown if len(shown) <= 8 else [*shown[:5], "...", *shown[-2:]])
