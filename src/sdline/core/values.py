"""One value of x or y, exactly: a number of any Python or NumPy kind, or a date as days."""

import datetime as dt
import operator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from sdline.core import validation
from sdline.core.errors import SdlineError

EPOCH = dt.datetime(1970, 1, 1)
TICKS_PER_DAY = {"D": 1, "s": 86_400, "ms": 86_400_000, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}


def is_date(value: Any) -> bool:
    return isinstance(value, dt.date) or type(value).__name__ == "datetime64"


def is_duration(value: Any) -> bool:
    return isinstance(value, dt.timedelta) or type(value).__name__ == "timedelta64"


def exact_value(name: str, value: Any, *, typed: bool = False, dates: bool = False) -> Fraction:
    """A float counts as stored or, if `typed`, as the short decimal that it prints as.

    >>> exact_value("x", 0.1, typed=True), exact_value("x", dt.date(1970, 1, 3), dates=True)
    (Fraction(1, 10), Fraction(2, 1))
    """
    if type(value).__name__ == "ndarray":
        value = value[()]  # with no dimensions, it holds one value
    if is_date(value) or is_duration(value):
        if value != value:
            raise SdlineError(f"{name} is missing (NaT); give a value.", about=name)
        if is_date(value) and not dates:
            raise SdlineError(f"{name} is the date {value}, but a number is needed.", about=name)
        return days(value)
    if dates and isinstance(value, str):
        raise SdlineError(f"{name} is the text {value!r}; give it as a datetime.date.", about=name)
    number = validation.finite(name, value)
    if isinstance(value, Fraction | Decimal):
        return Fraction(value)
    if hasattr(value, "__index__"):
        return Fraction(operator.index(value))
    return Fraction(repr(number) if typed else number)


def days(moment: Any) -> Fraction:
    """Days since 1970-01-01, or the length of a duration. A time with a zone counts in UTC."""
    nanoseconds = getattr(moment, "nanosecond", getattr(moment, "nanoseconds", 0))  # pandas
    if hasattr(moment, "astype"):  # NumPy
        unit = "ns" if moment.dtype.str.endswith("[ns]") else "us"
        ticks = moment.astype(f"{moment.dtype.kind}8[{unit}]").astype("int64")
        return Fraction(int(ticks), TICKS_PER_DAY[unit])
    if isinstance(moment, dt.datetime):
        moment = moment - EPOCH.replace(tzinfo=moment.tzinfo and dt.UTC)
    elif isinstance(moment, dt.date):
        moment = moment - EPOCH.date()
    microseconds = (moment.days * 86_400 + moment.seconds) * 10**6 + moment.microseconds
    return Fraction(microseconds * 1000 + nanoseconds, TICKS_PER_DAY["ns"])
