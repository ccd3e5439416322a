"""The cases to predict for, as typed: x=34, y=13 or x=2024-05-01."""

import datetime as dt
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from sdline.core.errors import SdlineError
from sdline.core.percentages import is_percentage
from sdline.core.typed import parse_number, split_pairs

if TYPE_CHECKING:
    from sdline.line.summary import Summary

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NAMED_MONTH = re.compile(r"(?i)[a-z]{3}.*\d{4}|\d{4}.*[a-z]{3}")


def read_cases(tokens: Iterable[str]) -> dict[str, Any]:
    """Under "x" and "y", the one value typed, or a list where there are several.

    >>> read_cases(["x=34", "y=2024-05-01"])
    {'x': Fraction(34, 1), 'y': datetime.datetime(2024, 5, 1, 0, 0)}
    """
    cases: dict[str, list[Any]] = {}
    for name, text in split_pairs(token if "=" in token else f"x={token}" for token in tokens):
        if name not in ("x", "y"):
            raise SdlineError(f"Cannot predict from {name!r}. Type x={text} or y={text}.")
        cases.setdefault(name, []).append(_value(name, text))
    return {name: values if len(values) > 1 else values[0] for name, values in cases.items()}


def require_dates(cases: Mapping[str, Any], summary: "Summary") -> None:
    """Nobody who types 2010 or 20100701 for a column of dates means a count of days."""
    for name, typed in cases.items():
        for value in typed if isinstance(typed, list) else [typed]:
            if getattr(summary, f"dates_{name}") and not isinstance(value, dt.date):
                year = int(value) if not is_percentage(value) and 1000 <= value < 3000 else 2024
                raise SdlineError(
                    f"{getattr(summary, f'name_{name}')} holds dates. Type a whole date, like "
                    f"{year}-07-01.",
                    about=name,
                )


def _value(name: str, text: str) -> Any:
    if is_percentage(text):
        return text  # its meaning depends on the unit of the data
    if _NAMED_MONTH.search(text):
        from sdline.sources.files import dates

        if (moment := dates.moment(dates.split_moment(text), "ymd")) is not None:
            return moment
    if not _ISO_DATE.match(text):
        return parse_number(name, text).exact
    try:
        return dt.datetime.fromisoformat(text)
    except ValueError:
        raise SdlineError(
            f"{name} is {text!r}, which is not a date. Type it like 2024-05-01.", about=name
        ) from None
