"""Dates and times in their common spellings."""

import datetime as dt
import re
from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias

import polars as pl

Order: TypeAlias = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[Order, ...] = ("dmy", "mdy", "ymd")
FIRST_SHORT_YEAR = 1969
"""Two-digit years run from here, as in POSIX."""

_MONTH_NAMES = (
    "january januar janvier janv enero janeiro gennaio januari",
    "february februar février févr febrero fevereiro febbraio februari",
    "march märz mars marzo março maart",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet juil julio julho luglio",
    "august août agosto augustus",
    "september sept septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dezembro dicembre",
)
_MONTHS = {
    spelling: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in {name, name[:3]} - {"jui"}
}
_MOMENT = (
    r"(?i)^(?P<date>.*?)(?:(?:^|T|,?\s+|:)(?P<clock>[0-9]+:[0-5][0-9](?::[0-5][0-9])?)"
    r"(?P<fraction>[.,][0-9]+)?\s*(?P<half>[ap]\.?m\.?)?"
    r"\s*(?P<zone>Z|UTC|GMT|[+-][0-9]{2}(?::?[0-9]{2})?)?)?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_THREE_NUMBERS = re.compile(r"(\d{1,4})([-/.]) ?(\d{1,2})\2 ?(\d{1,4})\.?", re.A)
_DAY, _YEAR = r"(?P<d>\d{1,2})(?:st|nd|rd|th)?", r"(?P<y>\d{4})"
_ANY_YEAR, _NAME, _GAP = r"(?P<y>\d{4}|\d\d)", r"(?P<m>[a-zà-ü]{3,10})", r"(?:[-/., ]| de | of )"
_FORMS = [
    re.compile(form, re.A)
    for form in (
        rf"{_DAY}{_GAP}*{_NAME}{_GAP}*{_ANY_YEAR}",
        rf"{_NAME}{_GAP}*{_DAY}{_GAP}+{_ANY_YEAR}",
        rf"{_YEAR}{_GAP}*{_NAME}(?:{_GAP}*{_DAY})?",
        rf"{_NAME}{_GAP}*{_YEAR}",
        rf"{_YEAR}(?:[-/]|-?m)(?P<m>\d\d?)",
        rf"(?P<m>\d\d?)[-/]{_YEAR}",
        rf"{_YEAR}[- ]?q(?P<q>[1-4])",
        rf"q(?P<q>[1-4])[- /]?{_YEAR}",
        rf"{_YEAR}年(?P<m>\d\d?)月{_DAY}日",
        rf"{_YEAR}(?P<m>\d\d)(?P<d>\d\d)",
    )
]
_MICROSECONDS_PER_DAY = 86_400 * 10**6
_EPOCH = dt.date(1970, 1, 1).toordinal()


def day_number(text: str, order: Order) -> int | None:
    """Days since 1970-01-01. A month or a quarter counts as its first day.

    >>> day_number("2/1/1970", "dmy"), day_number("Feb 1st, 1970", "dmy")
    (1, 31)
    """
    text = _WEEKDAY.sub("", text.strip().lower())
    if numbers := _THREE_NUMBERS.fullmatch(text):
        parts = dict(
            zip("ymd" if len(numbers[1]) == 4 else order, numbers.group(1, 3, 4), strict=True)
        )
    elif found := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None):
        parts = found.groupdict()
    else:
        return None
    if len(parts["y"]) not in (2, 4):
        return None
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year = FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR) % 100
    name = parts.get("m") or str(3 * int(parts["q"]) - 2)
    month = int(name) if name.isdigit() else _MONTHS.get(name, 0)
    try:
        return dt.date(year, month, int(parts.get("d") or 1)).toordinal() - _EPOCH
    except ValueError:
        return None


def looks_like_date(cell: str) -> bool:
    parts = re.match(_MOMENT, cell)
    if parts is None or not any(map(str.isdigit, cell)):
        return False
    return not parts["date"] or any(day_number(parts["date"], o) is not None for o in ORDERS)


def split_moments(cells: pl.Series) -> pl.DataFrame:
    return cells.str.extract_groups(_MOMENT).struct.unnest()


def needs_order(dates: Iterable[str]) -> list[str]:
    """Those of the dates whose meaning depends on the order."""
    return [d for d in dates if len({day_number(d, order) for order in ORDERS}) > 1]


def possible_orders(dates: Iterable[str]) -> list[Order]:
    """The orders under which the most of these dates exist.

    >>> possible_orders(["1/2/2024", "13/2/2024"]), possible_orders(["1/2/2024"])
    (['dmy'], ['dmy', 'mdy'])
    """
    dates = list(dates)
    days = {o: [n for d in dates if (n := day_number(d, o)) is not None] for o in ORDERS}
    most = max(map(len, days.values()))
    orders = [order for order in ORDERS if len(days[order]) == most]
    if len(orders) > 1 and "ymd" in orders:
        # 15/03/24 with the year first is rare. Believe it only if it brings the dates closer.
        spans = {
            order: max(days[order], default=0) - min(days[order], default=0) for order in orders
        }
        if spans.pop("ymd") >= min(spans.values()):
            orders.remove("ymd")
    return orders


def has_short_year(date: str) -> bool:
    return bool(date) and not re.search(r"\d{4}", date)


def moments(parts: pl.DataFrame, order: Order, *, clock_only: bool) -> pl.Series:
    """Dates, times in UTC, or durations; null where unreadable."""
    days = _each(parts["date"], lambda date: day_number(date, order))
    if not clock_only and parts["clock"].null_count() == len(parts):
        return days.cast(pl.Date)
    clock = parts["clock"] + parts["half"].str.head(1).str.to_lowercase().fill_null(" ")
    seconds = _each(clock, lambda text: _seconds(text, of_day=not clock_only))
    fraction = parts["fraction"].str.slice(1, 6).str.pad_end(6, "0").cast(pl.Int64).fill_null(0)
    # 1:23.4 is minutes and seconds, which only a duration can be.
    lap = parts["fraction"].is_not_null() & (parts["clock"].str.count_matches(":") == 1)
    seconds = (seconds // 60).zip_with(lap.fill_null(False), seconds)
    micro = (seconds - _each(parts["zone"], _offset).fill_null(0)) * 10**6 + fraction
    if clock_only:
        return micro.set(parts["date"].ne_missing(""), None).cast(pl.Duration("us"))
    micro = micro.set(parts["clock"].is_null(), 0)
    return (days * _MICROSECONDS_PER_DAY + micro).cast(pl.Datetime("us"))


def _each(texts: pl.Series, read: Callable[[str], int | None]) -> pl.Series:
    """Python reads each distinct text once; even a long log has few distinct days and clocks."""
    distinct = texts.drop_nulls().unique()
    values = pl.Series([read(text) for text in distinct], dtype=pl.Int64)
    return texts.replace_strict(distinct, values, default=None, return_dtype=pl.Int64)


def _seconds(text: str, *, of_day: bool) -> int | None:
    half = text[-1].strip()
    hours, minutes, seconds = [*map(int, text[:-1].split(":")), 0][:3]
    if hours > (12 if half else 24 if of_day else 10**6):
        return None
    if half:
        hours = hours % 12 + 12 * (half == "p")
    return 3600 * hours + 60 * minutes + seconds


def _offset(zone: str) -> int:
    if zone[0] not in "+-":
        return 0
    digits = zone[1:].replace(":", "")
    return int(f"{zone[0]}1") * (3600 * int(digits[:2]) + 60 * int(digits[2:] or 0))
