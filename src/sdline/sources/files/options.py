"""What to read, and the choices that settle an ambiguous file. Importing this is cheap."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.core.writing import PathLike

ROW = "__row__"
"""The column that numbers each row as an editor or a spreadsheet does, from 1."""


@dataclass(frozen=True, slots=True)
class InMemory:
    """A file that is already in memory, such as an upload. It serves wherever a path does."""

    name: str
    """What answers and messages call it. The format is judged from the bytes."""
    data: bytes = field(repr=False)
    """The file's contents."""


Source: TypeAlias = PathLike | InMemory | Sequence[PathLike | InMemory]


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    """How to read a file, for `reading=`. Each choice is also an option of the command.

    Most files need none. Where a file is ambiguous, the error names the one to give.

    >>> import sdline
    >>> file = sdline.InMemory("a.csv", b"x,y\\n1,3\\n2,5\\n3,-99\\n4,9\\n")
    >>> sdline.fit("x", "y", data=file, reading=sdline.ReadOptions(missing=-99)).slope
    2.0
    """

    sheet: str | int | None = None
    """A workbook's sheet, by name or by position from 1."""
    encoding: str | None = None
    """The text's encoding, if it is not UTF-8, UTF-16 or Windows-1252."""
    missing: Sequence[str | float] = ()
    """Codes that mean missing, beside the usual spellings."""
    where: Sequence[str] = ()
    """Conditions such as `site=north` or `year>=1990`, all of which a row must meet."""
    drop_rows: Sequence[int] = ()
    """Rows to leave out, numbered as findings number them. Text such as "4,17" will do."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where the file leaves it open."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year, where the file leaves it open."""
    delimiter: str | None = None
    """What separates the columns: one character, or `tab` or `space`."""
    header_row: int | None = None
    """The row that holds the column names, from 1; 0 if there is none."""
    keep_totals: bool = False
    """Count rows labelled Total, Average and the like as data."""
    stacked: Literal["pool", "first"] | None = None
    """Where one table seems to stand under another: read them as one, or only the first."""

    def __post_init__(self) -> None:
        for name in ("missing", "where"):
            given = getattr(self, name)
            single = isinstance(given, str | int | float)
            object.__setattr__(self, name, (given,) if single else tuple(given))
        object.__setattr__(self, "drop_rows", _row_numbers(self.drop_rows))


def _row_numbers(given: Any) -> tuple[int, ...]:
    is_run = isinstance(given, Iterable) and not isinstance(given, str)
    rows = re.split(r"(?:[,;\s]|and)+", " ".join(map(str, given)) if is_run else str(given))
    for row in filter(None, rows):
        if not re.fullmatch("[1-9][0-9]{0,14}", row):
            raise SdlineError(
                f"{option('drop_rows')} has {row!r:.40}, which is not a row's number. Type them "
                "like 4,17, counting from 1 as the findings do.",
                about="drop_rows",
            )
    return tuple(sorted({int(row) for row in rows if row}))


NO_OPTIONS = ReadOptions()


class Shown(str):
    """An option's value, already spelled as both the command and Python take it."""

    __repr__ = str.__str__


def is_file_source(obj: object) -> bool:
    """Whether `obj` is a path, a glob, `-`, an `InMemory`, or a list of those."""
    items = obj if isinstance(obj, list | tuple) and obj else [obj]
    return all(isinstance(item, str | os.PathLike | InMemory) for item in items)
