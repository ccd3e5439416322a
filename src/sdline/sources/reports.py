"""A file with one report per row, each checked on its own."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.result import Result
from sdline.solver.rounding import Check, check
from sdline.solver.rounding.givens import NAMES, name_of
from sdline.sources import files
from sdline.sources.files import NO_OPTIONS, ROW, ReadOptions, Source

if TYPE_CHECKING:
    from sdline.sources.files import FileTable

MOST_ROWS = 100_000
_LATEST_HEADER = 20
UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckedRow:
    row: int
    cells: dict[str, str | None]
    """Every column, as typed."""
    result: Check | None = None
    error: str | None = None

    @property
    def verdict(self) -> str:
        return self.result.verdict if self.result else UNREADABLE

    @property
    def message(self) -> str:
        if self.result is None:
            return self.error or ""
        conflicts = [conflict.message for conflict in self.result.conflicts]
        return " ".join(conflicts + [finding.message for finding in self.result.findings])

    def to_dict(self) -> dict[str, Any]:
        nothing: dict[str, Any] = {"conflicts": [], "ranges": {}, "findings": []}
        answer = {"row": self.row, "verdict": self.verdict, "error": self.error}
        answer |= self.result.to_dict() if self.result else nothing
        return {unused_name(name, answer): text for name, text in self.cells.items()} | answer


def unused_name(column: str, taken: Any) -> str:
    """A file's own column gives way to a result of the same name."""
    return f"input_{column}" if column in taken else column


@dataclass(frozen=True, kw_only=True)
class CheckedReports(Result):
    view: ClassVar[str] = "check_file"

    rows: tuple[CheckedRow, ...]
    checked: tuple[str, ...]
    """The columns that were taken as givens."""
    carried: tuple[str, ...]
    """The others, such as a study's name."""
    findings: tuple[Finding, ...] = ()

    def count(self, verdict: str) -> int:
        return sum(row.verdict == verdict for row in self.rows)

    def to_dict(self) -> list[dict[str, Any]]:  # type: ignore[override]
        """An object for each row."""
        return [row.to_dict() for row in self.rows]

    def to_frame(self) -> Any:
        """A Polars frame: the cells as typed, the verdict, and both ends of each range."""
        import polars as pl

        ranges = [row.result.ranges if row.result else {} for row in self.rows]
        found = set().union(*ranges)
        answer: dict[str, list[Any]] = {
            "row": [row.row for row in self.rows],
            "verdict": [row.verdict for row in self.rows],
            "message": [row.message for row in self.rows],
        }
        for name in (name for name in NAMES if name in found):
            for at, end in enumerate(("min", "max")):
                answer[f"{name}_{end}"] = [r[name][at] if name in r else None for r in ranges]
        typed = {
            unused_name(column, answer): [row.cells[column] for row in self.rows]
            for column in self.rows[0].cells
        }
        return pl.DataFrame(typed | answer)


def check_file(
    source: Source, *, options: ReadOptions = NO_OPTIONS, **shared: Any
) -> CheckedReports:
    """Check each row of a file whose columns are named as givens are.

    `shared` holds givens for every row that lacks its own, such as `ddof=1`. A row that cannot
    be read is marked so, and does not stop the rest.
    """
    from sdline.sources.files.spelling import kind_of

    options = replace(options, keep_totals=True)  # a report may well be called "Total"
    table = files.read_text_table(source, _with_header(source, options))
    names = {column: name for column in table.labels if (name := _quantity(column))}
    if not names:
        raise SdlineError(
            f"No column is named as a quantity; there are {', '.join(table.labels[:12])}. "
            "Name them like r, n, slope, slope_se and p."
        )
    if len(set(names.values())) < len(names):
        twice = [c for c, name in names.items() if list(names.values()).count(name) > 1]
        raise SdlineError(f"The columns {' and '.join(twice)} name the same quantity. Rename one.")
    defaults = {name_of(name): value for name, value in shared.items()}
    frame = table.collect()
    if len(frame) > MOST_ROWS:
        raise SdlineError(f"The file has {len(frame):,} reports; the limit is {MOST_ROWS:,}.")
    respelled = _respelling(table)
    rows = []
    for cells in frame.iter_rows(named=True):
        row = cells.pop(ROW)
        own = {
            name: respelled(text)
            for column, name in names.items()
            if (text := (cells[column] or "").strip()) and kind_of(text) != "missing"
        }
        try:
            rows.append(CheckedRow(row=row, cells=cells, result=check(defaults | own)))
        except SdlineError as error:
            rows.append(CheckedRow(row=row, cells=cells, error=str(error)))
    return CheckedReports(
        rows=tuple(rows),
        checked=tuple(names),
        carried=tuple(column for column in table.labels if column not in names),
        findings=tuple(table.findings),
    )


def _with_header(source: Source, options: ReadOptions) -> ReadOptions:
    """The first line that names quantities is the header, even if a garbled row follows it."""
    one = not isinstance(source, list | tuple) and len(files.input_paths(source)) < 2
    if options.header_row is None and one and (lines := files.read_lines(source, options)):
        for row, line in enumerate(lines[:_LATEST_HEADER], 1):
            words = [word.strip('" ') for word in re.split(r"[,;\t|]", line)]
            if not line.startswith("#") and sum(bool(_quantity(word)) for word in words) > 1:
                return replace(options, header_row=row)
    return options


def _respelling(table: "FileTable") -> Callable[[str], str]:
    """The reader's `plain_number`, which is too slow for every cell, with the usual ones spared."""
    mark = "," if table.plain_number("1,234") == "1.234" else "."
    usual = re.compile(rf"[<>]?[-−]?\d*[{mark}]?\d+")
    unusual = cache(table.plain_number)
    return lambda text: text.replace(mark, ".") if usual.fullmatch(text) else unusual(text)


def _quantity(column: str) -> str | None:
    try:
        return name_of(column)
    except SdlineError:
        return None
