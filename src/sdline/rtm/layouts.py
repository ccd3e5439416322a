"""What a file's first rows suggest about its columns, so that a user can be asked."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sdline.sources.files import Preview

UNITS = r"id$|unit|name|state|country|site|store|school|subject|patient|student|ward|branch"
PERIODS = r"year|time|period|date|month|week|quarter|wave|visit|term|session"
_MEAN_AND_SD = re.compile(r"[-−]?[\d.,]+ ?(\((SD\W*)?[\d.,]+\)|(±|\+/-) ?[\d.,]+)")


def holds_summaries(rows: Iterable[Iterable[str]]) -> bool:
    """Whether a table's cells are a paper's means and SDs, rather than measurements.

    >>> holds_summaries([["Drug", "24.1 (5.2)", "15.3 ± 6.1"]]), holds_summaries([["24.1", "(5)"]])
    (True, False)
    """
    return sum(bool(_MEAN_AND_SD.match(cell.strip())) for row in rows for cell in row) > 1


def periods_in_rows(read: "Preview") -> str | None:
    """The column of periods, if the first rows suggest that each unit has several rows."""
    cells = read.cells
    repeating = {name for name, column in cells.items() if len(set(column)) < len(column)}
    units = {name for at, name in enumerate(cells) if not at or re.search(UNITS, name, re.I)}
    periods = (n for n in cells if read.columns[n] == "date" or re.fullmatch(PERIODS, n, re.I))
    return next((name for name in periods if repeating & {name, *units}), None)


def two_valued(read: "Preview") -> list[str]:
    """Columns that may say who was treated, by their first rows."""
    return [name for name, cells in read.cells.items() if len(set(cells)) <= 2 < len(cells)]
