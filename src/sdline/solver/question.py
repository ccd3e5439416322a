"""A question as it was printed, turned into givens in x and y: its tables, letters and codings."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sdline.core.findings import Finding
from sdline.relations.parsing import typed_with_unit
from sdline.relations.spellings import known_name
from sdline.relations.units import NO_UNITS, Units, shared_units

if TYPE_CHECKING:
    from sdline.solver.coding import Coding
    from sdline.solver.sample import Sample

_NOT_OF_SAMPLE = ("x", "y", "percentile_x", "percentile_y", "alpha", "level", "ddof")
_ONE_NUMBER = re.compile(r"[-+−]?[\d.]+(?:e-?\d+|/\d+|%)?")


@dataclass(slots=True)
class Question:
    givens: list[str | tuple[str, Any]]
    """For the one parser of givens, which takes x and y for the variables' names."""
    labels: dict[str, str] = field(default_factory=dict)
    """The names and units that the question itself supplies."""
    sample: "Sample | None" = None
    several: tuple[str, Sequence[str]] | None = None
    """x, y or a percentile, and its values, where more than one is asked about."""
    codings: "dict[str, Coding]" = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    """x or y, for each of the question's own names, in lower case."""
    as_printed: Collection[str] = ()
    """The givens of a program's output. Each has its own rounding, and none overrules another."""
    findings: list[Finding] = field(default_factory=list)
    model: dict[str, str] = field(default_factory=dict)
    """The letter of each constant, where a curve such as y = ab^x is stated."""
    logs: dict[str, bool] = field(default_factory=dict)
    """For each variable that is coded by a log, whether its logs are still to be taken."""
    log_letters: set[str] = field(default_factory=set)
    """Those that stand for a log, as Y does in Y = log N."""
    unshown_units: dict[str, str] = field(default_factory=dict)
    """Of x or y, where the answer prints none: under a log, or for a heading such as £1000s."""

    def check_units(self, name: str, typed: Units, shown: Units = NO_UNITS) -> None:
        x, y = (unit or self.unshown_units.get(v, "") for v, unit in zip("xy", shown, strict=True))
        shared_units([(name, typed)], (x, y))

    def has_only_points(self) -> bool:
        """Whether nothing but the points describes the sample."""
        names = (name for name, value in _as_pairs(self.givens) if value is not None)
        return not self.codings and all(known_name(name) in _NOT_OF_SAMPLE for name in names)

    def add_y_from_points(self) -> None:
        """Where x alone is given, and it is that of one point."""
        case = {known_name(n): v for n, v in _as_pairs(self.givens) if v is not None}
        if self.sample and "x" in case and "y" not in case and not self.codings:
            x = typed_with_unit("x", case["x"])[0].value
            points = zip(self.sample.xs, self.sample.ys, strict=True)
            if len(ys := {y for at, y in points if float(at) == x}) == 1:
                self.givens.append(("y", repr(float(ys.pop()))))

    def in_known_names(self, equation: str, names: Collection[str]) -> str:
        """With x or y for each letter that stands for a variable, but is not one of its `names`."""
        for alias, v in self.roles.items():
            if alias not in ("x", "y", *map(str.lower, names)):
                equation = re.sub(rf"(?i)(?<![^\W\d]){re.escape(alias)}(?![\w'])", v, equation)
        return equation


def read_question(
    items: Sequence[str | tuple[str, Any]],
    names: Mapping[str, str],
    coded: Mapping[str, str],
    find: Iterable[str],
    renamed: Collection[str],
    letters: Collection[str],
) -> Question:
    """`names` and `coded` hold what the caller has said of x and of y.

    The codings of the variables that are `renamed` have the new variable on the left. `letters`
    are those that a course gives to its coefficients.
    """
    pairs = list(_as_pairs(items))
    is_plain = all(
        known_name(name) and (value is None or _ONE_NUMBER.fullmatch(str(value)))
        for name, value in pairs
    )
    cases = [name for name, _ in pairs if name in ("x", "y", "X", "Y")]
    if is_plain and not coded and len(cases) == len({*cases}):
        return Question(list(items), roles={name.lower(): v for v, name in names.items()})
    from sdline.solver.reading import Reader  # its patterns take longer to load than most answers

    return Reader(items, names, coded, find, renamed, letters).question()


def _as_pairs(items: Iterable[str | tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    for item in items:
        yield item.partition("=")[::2] if isinstance(item, str) else item
