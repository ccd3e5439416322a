"""A table of means, SDs and correlations, made from rows of data."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from sdline.core.blocks import Block
from sdline.core.columns import Column
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.line import apa
from sdline.line.fitting import summary_of
from sdline.line.summary import Summary
from sdline.papers.variables import frame_columns
from sdline.sources import files
from sdline.sources.engines import is_engine
from sdline.sources.files import NO_OPTIONS, ReadOptions
from sdline.sources.forking import fork_safe
from sdline.sources.frames import any_column, is_frame, pick
from sdline.sources.routing import collect
from sdline.sums.reduction import sample_moments
from sdline.views import numbers
from sdline.views.document import Document, Paragraph, Table
from sdline.views.result import Result

_MOST_COLUMNS = 50
_STARS = (0.05, 0.01, 0.001)


@dataclass(frozen=True, kw_only=True)
class DataTable(Result):
    """Means, SDs and correlations of data. Its frame has a row for each variable."""

    names: tuple[str, ...]
    """The variables, in the order of the rows."""
    pairs: dict[tuple[int, int], Summary]
    """By the places of the two variables, the smaller first. All rest on the same rows."""
    n: int
    """The number of complete rows."""
    dropped: int
    """The number of rows left out for a missing value."""
    findings: tuple[Finding, ...] = ()
    provenance: Provenance = NO_PROVENANCE

    def scale(self, place: int) -> tuple[float, float]:
        """A variable's mean and SD."""
        pair = self.pairs[0, place or 1]
        return (pair.mean_y, pair.sd_y) if place else (pair.mean_x, pair.sd_x)

    def quantities(self) -> dict[str, Any]:
        places = range(len(self.names))
        return {
            "n": self.n,
            "dropped": self.dropped,
            "variables": [
                {"number": at + 1, "name": name, "mean": self.scale(at)[0], "sd": self.scale(at)[1]}
                for at, name in enumerate(self.names)
            ],
            "correlations": [
                [1.0 if a == b else self.pairs[min(a, b), max(a, b)].r for b in places]
                for a in places
            ],
        }

    def describe(self, *, steps: bool = False) -> Document:
        count, rows = len(self.names), []
        for place, name in enumerate(self.names):
            mean, sd = self.scale(place)
            scale = (numbers.fixed(value, apa.places_for(sd)) for value in (mean, sd))
            lower = [*(_starred(self.pairs[other, place]) for other in range(place)), "—"]
            rows.append([f"{place + 1}. {name}", *scale, *lower, *[""] * (count - len(lower))])
        dropped = f" ({self.dropped:,} left out for a missing value)" * bool(self.dropped)
        return [
            Table(["Variable", "M", "SD", *(str(place + 1) for place in range(count))], rows),
            Paragraph(
                f"Note. N = {self.n:,}{dropped}. *p < .05. **p < .01. ***p < .001 (two-sided)."
            ),
        ]

    def _frame(self) -> tuple[dict[str, list[Any]], None]:
        return frame_columns(self.to_dict()), None


def _starred(pair: Summary) -> str:
    return apa.bounded(pair.r or 0) + "*" * sum((pair.p or 0) < level for level in _STARS)


@fork_safe
def make_table(
    data: Any, columns: Sequence[Hashable] = (), *, reading: ReadOptions = NO_OPTIONS
) -> DataTable:
    """Write a table of means, SDs and correlations from rows of data, as a journal prints it.

    `data` is a frame, a dict or a file, which is read as `reading` says. `columns` defaults to all
    that hold numbers. A row with any of them missing is left out, since correlations that rest on
    different rows can form a matrix that no data could produce.

    >>> make_table({"a": [1, 2, 3, 4], "b": [1, 3, 2, None], "site": list("nnss")}).correlations
    [[1.0, 0.5], [0.5, 1.0]]
    """
    names = [columns] if isinstance(columns, str) else list(columns)
    if not names and files.is_file_source(data):
        data = files.reusable(data)
        names = [
            name for name, kind in files.list_columns(data, reading).items() if kind == "number"
        ]
    elif not names and is_frame(data) and not is_engine(data):
        names = list(_numeric_columns(data))
    how = option("columns")
    if not 2 <= len(set(names)) == len(names) <= _MOST_COLUMNS:
        raise SdlineError(
            f"A table needs 2 to {_MOST_COLUMNS} different columns of numbers, not "
            f"{len(set(names))}. Name each once, with {how}.",
            about="columns",
        )
    found = collect(data, {f"column {at}": name for at, name in enumerate(names, 1)}, {}, reading)
    complete = np.all([*map(_present, found.numbers.values())], axis=0)
    if (n := int(complete.sum())) < 3:
        raise SdlineError(
            f"Only {n} rows have all {len(names)} columns; a table needs 3. "
            f"Name fewer columns, each with {how}."
        )
    kept = [column.take(complete) for column in found.numbers.values()]
    for whole, column in zip(found.numbers.values(), kept, strict=True):
        whole.refuse_infinity(found.rows)
        if column.dates or column.values.min() == column.values.max():
            fault = "holds dates" if column.dates else "is constant"
            raise SdlineError(f"{column.name!r} {fault}. Name the other columns, each with {how}.")
    return DataTable(
        # Durations are counted in days, which the table would not otherwise show.
        names=tuple(c.name + " (days)" * (c.unit == "day" and "day" not in c.name) for c in kept),
        pairs={(a, b): _fit(Block(kept[a], kept[b])) for a, b in combinations(range(len(kept)), 2)},
        n=n,
        dropped=len(complete) - n,
        findings=found.findings,
        provenance=found.provenance,
    )


def _numeric_columns(frame: Any) -> Iterator[Hashable]:
    """PyArrow lists its names as `column_names`, pandas and Polars as `columns`."""
    for name in getattr(frame, "column_names", getattr(frame, "columns", frame)):
        values = pick(frame, name)
        with suppress(SdlineError):  # text
            column = any_column(str(name), values)
            if column.unit != "day" and _present(column).any():
                yield name


def _present(column: Column) -> Any:
    return ~np.isnan(column.less(Fraction(0)))


def _fit(block: Block) -> Summary:
    return summary_of(sample_moments(lambda: (block,)), 1, **block.labels())
