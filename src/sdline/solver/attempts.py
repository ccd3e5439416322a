"""A learner's answers as they were typed: values by name, or a line in any arrangement."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sdline.core.courses import Course
from sdline.core.errors import SdlineError
from sdline.core.typed import Typed
from sdline.relations.equations import read_equations
from sdline.relations.parsing import Pairs, items_of, typed_with_unit
from sdline.relations.quantities import INTERVALS
from sdline.relations.sentences import read_statements
from sdline.relations.working import Labels
from sdline.solver.asking import LINES, TOPICS, names_for


def read_attempts(
    answer: Pairs, asked: Collection[str], roles: Mapping[str, str], labels: Labels, course: Course
) -> dict[str, Typed]:
    """By the vocabulary's names. An equation answers for its slope and its intercept."""
    attempts: dict[str, Typed] = {}
    for spelling, value in _pairs(answer):
        name = names_for(spelling, roles, course)[0]
        if name in LINES:
            which = asked if name == "line" else [name]
            attempts |= _coefficients(str(value), labels.name_x, labels.name_y, which)
        elif name in (*INTERVALS, *TOPICS, "ci"):
            raise SdlineError(
                f"An answer is one number, and {name} is not. Answer for its parts.", about=name
            )
        else:
            attempts[name], _ = typed_with_unit(name, value)
    return attempts


def _pairs(answer: Pairs) -> Iterator[tuple[str, Any]]:
    items = [("line", item) if _is_rearranged_line(item) else item for item in items_of(answer)]
    yield from read_statements(item for item in items if isinstance(item, str)).pairs
    pairs = (item for item in items if not isinstance(item, str))
    yield from (pair for pair in pairs if pair[1] is not None and str(pair[1]).strip())


def _is_rearranged_line(answer: object) -> bool:
    """Whether a number stands left of the equals sign, as it cannot in NAME=VALUE.

    >>> [_is_rearranged_line(each) for each in ("mass - 9 = 2 length", "r^2 = 0.5", "b1=2")]
    [True, False, False]
    """
    return isinstance(answer, str) and bool(re.match(r"[^=]*(?<![\w^])\d[^=]*=[^=]+$", answer))


def _coefficients(
    equation: str, name_x: str = "x", name_y: str = "y", find: Collection[str] = ()
) -> dict[str, Typed]:
    """The slope and the intercept of an answer that is a line, each as fine as its digits.

    It is the line of x on y if `find` asks for that, or else if x stands alone on the left.

    >>> {name: each.text for name, each in _coefficients("y - 9 = 0.53(x - 30)").items()}
    {'slope': '0.53', 'intercept': '-6.9'}
    """
    [line], _ = read_equations([equation], name_x, name_y)
    asked = {name.endswith("_x_on_y") for name in find if name.startswith(("line", "slope"))}
    of_x = asked.pop() if len(asked) == 1 else line.subject == "x"
    if not (line.terms.x if of_x else line.terms.y):
        missing = name_x if of_x else name_y
        raise SdlineError(f"The answer {equation!r} has no {missing} in it.", about="answer")
    prefix = "sd_line_" * ("sd_line" in find and not asked and not of_x)
    # The 7 of y = 2x − 7 may be rounded, but not the point of y = 9 + 2(x − 30).
    both = line.coefficients("x" if of_x else "y", whole_is_exact="(" in line.tokens)
    return {
        f"{prefix}{name}{'_x_on_y' * of_x}": Typed(
            f"{float(value):.10g}", value, max(abs(end - value) for end in (value, *ends))
        )
        for name, (value, *ends) in zip(("slope", "intercept"), both, strict=True)
    }
