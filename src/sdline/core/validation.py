"""Checks of single numbers, shared by everything that takes typed summaries."""

import math
from typing import Any

from sdline.core.errors import SdlineError
from sdline.core.percentages import is_percentage, value_of
from sdline.core.typed import parse_number

_LARGEST_COUNT = 2**63 - 1


def finite(name: str, value: Any) -> float:
    """A number, or a percentage such as "10%", which is read as suits the `name`."""
    if is_percentage(value):
        return value_of(name, parse_number(name, value))
    try:
        if isinstance(value, str | bytes | bool):
            raise TypeError
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        raise SdlineError(f"{name} is {value!r}; give it as a number.", about=name) from None
    if not math.isfinite(number):
        raise SdlineError(f"{name} is {number}; give a finite number.", about=name)
    return number


def positive(name: str, value: Any) -> float:
    number = finite(name, value)
    if number <= 0:
        raise SdlineError(f"{name} is {number:.15g}; it must be above 0.", about=name)
    return number


def between(name: str, value: Any, low: float, high: float) -> float:
    number = finite(name, value)
    if not low <= number <= high:
        shown = repr(number).removesuffix(".0")  # in full, since 1 + 2e-16 must not read as 1
        raise SdlineError(
            f"{name} is {shown}; it must lie between {low:g} and {high:g}.", about=name
        )
    return number


def count(name: str, value: Any, least: int) -> int:
    number = finite(name, value)
    if number < least or not number.is_integer():
        raise SdlineError(
            f"{name} is {number:.15g}; it must be a whole number, {least} or more.", about=name
        )
    if number > _LARGEST_COUNT:
        raise SdlineError(f"{name} is {number:g}; the limit is about 9e18.", about=name)
    return int(value)


def ddof(value: Any) -> int:
    if isinstance(value, bool) or value not in (0, 1):
        raise SdlineError(
            f"ddof is {value}; give 1 for SDs that divide by n − 1, or 0 for n.", about="ddof"
        )
    return int(value)


def level(value: Any) -> float:
    number = finite("level", value)
    if not 0 < number < 1:
        raise SdlineError(
            f"level is {number:g}; give a share between 0 and 1, such as 0.95.", about="level"
        )
    return number
