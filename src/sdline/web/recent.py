"""The page sends its data again at every key, so what was last made of the data is kept."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

_Made = TypeVar("_Made")


def reusing(function: Callable[..., _Made], /, *arguments: Any, **options: Any) -> _Made:
    """Call `function`, unless one of the last few calls was the same, to the last byte of data."""
    return cast("_Made", _call(function, *arguments, **options))


@lru_cache(maxsize=4)
def _call(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    return function(*arguments, **options)
