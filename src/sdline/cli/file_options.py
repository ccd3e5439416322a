"""The options of every command that reads a file."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from cyclopts import Group, Parameter

from sdline.cli.options import OptionGroup
from sdline.sources.files.options import ReadOptions

_Repeated: TypeAlias = Annotated[
    list[str] | None, Parameter(allow_leading_hyphen=True, json_list=False)
]


@Parameter(name="*", group=Group("Reading the file"))
@dataclass(frozen=True, kw_only=True)
class Reading(OptionGroup):
    where: _Repeated = None
    """Keep the rows that meet a condition, such as site=north or 'year>=1990'. May be repeated."""
    drop_rows: _Repeated = None
    """Leave out these rows, such as 4,17, numbered as the findings number them."""
    missing: _Repeated = None
    """A code that means missing, such as -200. May be repeated."""
    sheet: str | None = None
    """The sheet of a workbook, by name or by position from 1."""
    encoding: str | None = None
    """The text's encoding, if it is not UTF-8, UTF-16 or Windows-1252."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where the file leaves it open."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year, where the file leaves it open."""
    delimiter: str | None = None
    """What separates the columns: one character, or tab or space."""
    header_row: int | None = None
    """The row that holds the column names, from 1; 0 if there is none."""
    keep_totals: bool = False
    """Count rows labelled Total, Average and the like as data."""
    stacked: Literal["pool", "first"] | None = None
    """Where one table seems to stand under another: read them as one, or only the first."""

    def options(self) -> ReadOptions:
        return ReadOptions(**self.given())


PLAIN_READING = Reading()
