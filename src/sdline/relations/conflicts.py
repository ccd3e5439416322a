"""Givens that no data could have together: the search for the smallest set of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Conflict:
    """A smallest set of givens that cannot hold together."""

    givens: tuple[str, ...]
    """Their names."""
    message: str
    """Why not, in words."""
    needs_ddof_0: bool = field(default=False, repr=False)
    """Whether they would agree if the SDs divided by n."""

    def to_dict(self) -> dict[str, Any]:
        return {"givens": list(self.givens), "message": self.message}


def listed(items: Iterable[object]) -> str:
    """
    >>> listed(["r", "n", "t"]), listed(["r"])
    ('r, n and t', 'r')
    """
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def smallest_clash(
    givens: Sequence[T],
    clashing: Sequence[T],
    clashes: Callable[[list[T]], bool],
    *,
    most_tried: int,
    worth_trying: Callable[[list[T]], bool] = bool,
) -> tuple[list[T], list[T]]:
    """The fewest givens that clash, starting from some that do; and those in every such set."""
    least = list(clashing)
    for given in reversed(clashing):
        if clashes(fewer := without(least, given)):
            least = fewer
    suspects = [given for given in least if not clashes(without(givens, given))]
    others = [given for given in givens if given not in suspects]
    smaller = (
        [given for given in givens if given in suspects or given in added]
        for size in range(max(2, len(suspects)), len(least))
        for added in combinations(others, size - len(suspects))
    )
    found = filter(clashes, filter(worth_trying, islice(smaller, most_tried)))
    return next(found, least), suspects


def without(givens: Iterable[T], left_out: T) -> list[T]:
    return [given for given in givens if given != left_out]
