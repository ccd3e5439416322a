"""The % of a mean, an SD or a value is its unit, as in a file. That of a share means hundredths."""

import re
from typing import Any

from sdline.core.errors import SdlineError
from sdline.core.typed import Typed, parse_number

_HAS_UNITS = re.compile(r"(\w+_)?(mean|sd|min|max)(_\w+)?|x|y|se|each|below|above|cut|under")


def value_of(name: str, typed: Typed) -> float:
    """
    >>> [value_of(name, parse_number(name, "72%")) for name in ("mean_y", "below", "r", "lowest")]
    [72.0, 72.0, 0.72, 0.72]
    """
    return float(100 * typed.exact) if typed.percent and _HAS_UNITS.fullmatch(name) else typed.value


def in_unit(name: str, value: Any, unit: str) -> Any:
    """For a value of a fitted variable. Bare numbers there may be percentages or shares."""
    if isinstance(value, list) and any(map(is_percentage, value)):
        return [in_unit(name, each, unit) for each in value]
    if not is_percentage(value):
        return value
    share = parse_number(name, value).exact
    if unit != "%":
        raise SdlineError(
            f"{name} is {value}, but the data have no % sign. Type {float(100 * share):.15g} or "
            f"{float(share):.15g}, whichever they would hold.",
            about=name,
        )
    return 100 * share


def is_percentage(value: Any) -> bool:
    return isinstance(value, str) and value.rstrip().endswith("%")
