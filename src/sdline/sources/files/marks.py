"""Whether a column's decimal mark is a point or a comma. `1,234` alone does not say."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import polars as pl

from sdline.sources.files.spelling import STORED, VALID, Mark, split_numbers
from sdline.sources.files.splitting import is_spaced


@dataclass(frozen=True)
class Evidence:
    point: int = 0
    """Cells that make sense only with a decimal point."""
    comma: int = 0
    open_cell: str | None = None
    """The first cell that could be read either way."""
    hundreds: bool = False
    """Whether there are cells such as 987, beside which 1,234 is likely a whole number."""
    ungrouped: bool = False
    """Whether there are cells such as 1987, which show that thousands are not separated."""
    stored: bool = False
    """Whether a workbook holds numbers with decimals of its own among these cells."""

    @classmethod
    def of(cls, cells: pl.Series) -> Self:
        digits = pl.col("digits")
        point, comma = (digits.str.contains(VALID[mark]) for mark in ("point", "comma"))
        either = point & comma & digits.str.contains("[.,]")
        decimal = either & pl.col("power").is_not_null()
        english = either & pl.col("before").is_in(["$", "£", "US$"]).fill_null(False)
        has_point = digits.str.contains(".", literal=True)
        found = split_numbers(cells).select(
            point=((point & ~comma) | (decimal & has_point) | english).sum(),
            comma=((comma & ~point) | (decimal & ~has_point)).sum(),
            open_cell=digits.filter(either).first(),
            hundreds=digits.str.contains("^[1-9][0-9]{2}$").any(),
            ungrouped=digits.str.contains("^[0-9]{4,}$").any(),
        )
        return cls(**found.row(0, named=True), stored=cells.str.starts_with(STORED).any())

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            self.point + other.point,
            self.comma + other.comma,
            self.open_cell or other.open_cell,
            self.hundreds or other.hundreds,
            self.ungrouped or other.ungrouped,
            self.stored or other.stored,
        )

    @property
    def mark(self) -> Mark | None:
        """By majority: the minority's cells are then reported as unreadable."""
        if not (self.point or self.comma):
            return None
        return "point" if self.point >= self.comma else "comma"


class Verdict(NamedTuple):
    mark: Mark | None
    """None if the user must say."""
    by_custom: bool = False
    """Whether it rests only on what such files usually mean, so that the user should be told."""


def judge_open_column(column: Evidence, others: Evidence, delimiter: str | None) -> Verdict:
    """For a column in which every mark is followed by exactly three digits."""
    if others.point and others.comma:
        return Verdict(None)
    if others.mark:
        return Verdict(others.mark)
    written: Mark = "point" if "." in (column.open_cell or ".") else "comma"
    if column.ungrouped:
        return Verdict(written)
    # A comma between cells rules out points between thousands, and programs align with spaces.
    if written == "point" and (delimiter == "," or is_spaced(delimiter)):
        return Verdict("point")
    usual: Mark = "comma" if delimiter == ";" else "point"
    if column.hundreds:
        return Verdict(usual if written != usual else None, by_custom=True)
    if written == "point" and column.stored:
        return Verdict("point", by_custom=True)
    # Semicolons are used because the comma is decimal.
    return Verdict("comma" if written == usual == "comma" else None, by_custom=True)
