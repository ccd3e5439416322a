"""The % of a mean, an SD or a value is its unit, as in a file. That of a share means hundredths."""

import re
from typing import Any

from sdline.core.typed import Typed, parse_number

_HAS_UNITS = re.compile(r"(\w+_)?(mean|sd|min|max)(_\w+)?|x|y|se|each|below|above|cut|under")


def value_of(name: str, typed: Typed) -> float:
    """
    >>> [value_of(name, parse_number(name, "72%")) for name in ("mean_y", "below", "r", "lowest")]
    [72.0, 72.0, 0.72, 0.72]
    """
    return float(100 * typed.exact) if typed.percent and _HAS_UNITS.fullmatch(name) else typed.value


def as_number(name: str, value: Any) -> Any:
    """For a keyword that may be given as "72%". Any other value is left as it is."""
    is_percentage = isinstance(value, str) and value.rstrip().endswith("%")
    return value_of(name, parse_number(name, value)) if is_percentage else value
