"""A file with one report per row, each checked on its own."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from sdline.checking.one_report import REPORT_TITLE, Check, check_overall, check_test
from sdline.checking.overall_test import overall_test
from sdline.checking.readings import ANY_TEST, AS_RATIO, ONE_PREDICTOR
from sdline.checking.wording import outward
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.relations.intervals import Interval
from sdline.relations.parsing import BETA_AS_SLOPE, refuse_ambiguous_se
from sdline.relations.spellings import NAMES, name_of
from sdline.sources.files import NO_OPTIONS, ReadOptions, Source
from sdline.sources.forking import fork_safe
from sdline.views.document import Document, Facts, Paragraph, Table
from sdline.views.result import Result

UNREADABLE, NOT_TESTED = "unreadable", "not tested"
_SHOWN = ("r", "slope", "p")
_R_SQUARED = re.compile(r"(?i)R ?(?:²|\^?2|-sq\w*)[^\d\n]{0,20}(?:\d*\.\d|\d+ ?%)")
_SAID_ONCE = (ANY_TEST, ONE_PREDICTOR, BETA_AS_SLOPE, AS_RATIO)


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckedRow:
    """One row of the file, with its check or the reason why it could not be read."""

    row: int
    cells: dict[str, str | None]
    """Every column, as typed."""
    result: Check | None = None
    error: str | None = None

    @property
    def verdict(self) -> str:
        if self.result is None:
            return UNREADABLE
        return self.result.verdict if self.result._tested else NOT_TESTED

    @property
    def ranges(self) -> dict[str, Interval]:
        return self.result.ranges if self.result else {}

    @property
    def message(self) -> str:
        if self.result is None:
            return self.error or ""
        conflicts = [conflict.message for conflict in self.result.conflicts]
        notes = (f.message for f in self.result.findings if f not in _SAID_ONCE)
        return " ".join([*conflicts, *notes])

    def to_dict(self) -> dict[str, Any]:
        nothing: dict[str, Any] = {"conflicts": [], "ranges": {}, "findings": []}
        answer = {"row": self.row, "verdict": self.verdict, "error": self.error, "read_from": None}
        answer |= self.result.to_dict() | {"verdict": self.verdict} if self.result else nothing
        return {_unused_name(name, answer): text for name, text in self.cells.items()} | answer


def _unused_name(column: str, taken: Container[str]) -> str:
    """A file's own column gives way to a result of the same name."""
    return f"input_{column}" if column in taken else column


@dataclass(frozen=True, kw_only=True)
class CheckedReports(Result):
    """A check of each row of a file. Its frame has a row for each, with the verdict and ranges."""

    rows: tuple[CheckedRow, ...]
    """In the file's order. Each has its `row`, `cells`, `verdict`, `ranges` and `message`."""
    checked: tuple[str, ...]
    """The columns that were taken as givens."""
    carried: tuple[str, ...]
    """The others, such as a study's name."""
    findings: tuple[Finding, ...] = ()
    provenance: Provenance = NO_PROVENANCE
    report_title = REPORT_TITLE

    def count(self, verdict: str) -> int:
        """How many rows have this verdict, such as "contradiction" or "unreadable"."""
        return sum(row.verdict == verdict for row in self.rows)

    def to_dict(self) -> list[dict[str, Any]]:  # type: ignore[override]
        """An object for each row. Each also has what was read, and the notes on the file."""
        notes = [finding.to_dict() for finding in self.findings]
        return [
            row | {"read_from": self.read_from, "findings": row["findings"] + notes}
            for row in (each.to_dict() for each in self.rows)
        ]

    @property
    def is_answered(self) -> bool:
        """Whether every row was read, and one was tested or gave a range, as r and n give p."""
        checks = (row.result for row in self.rows if row.result)
        return not self.count(UNREADABLE) and (
            self.count(NOT_TESTED) < len(self.rows)
            or any(len(each.givens) != 1 and ANY_TEST not in each.findings for each in checks)
        )

    @property
    def tally(self) -> str:
        """The counts of the verdicts, in words."""
        unreadable, untested, wrong = map(self.count, (UNREADABLE, NOT_TESTED, "contradiction"))
        read = len(self.rows) - unreadable - untested
        found = f"Contradictions in {wrong:,} of" if wrong else "No contradiction found in"
        words = f"{found} {read:,} report{'s' * (read != 1)}." if read else "Nothing was tested."
        if untested:
            words += f" In {untested:,}{' more' * bool(read)}, no number follows from the others."
        if unreadable:
            words += f" {'Another ' * bool(read or untested)}{unreadable:,} could not be read."
        return words

    def describe(self, *, steps: bool = False) -> Document:
        label = self.carried[:1]
        shown = [name for name in _SHOWN if any(name in row.ranges for row in self.rows)]
        rows = [
            (
                str(row.row),
                *(row.cells.get(column) or "" for column in label),
                row.verdict,
                *(" to ".join(outward(row.ranges[n])) if n in row.ranges else "" for n in shown),
            )
            for row in self.rows
        ]
        columns = f"Read: {', '.join(self.checked)}."
        if others := [column for column in self.carried if column != "term"]:
            columns += f" Not checked: {', '.join(others)}."
        messages = [(f"row {row.row}", row.message) for row in self.rows if row.message]
        found = [f for row in self.rows if row.result for f in row.result.findings]
        assumed = [each.lead for each in _SAID_ONCE if each in found]
        if ANY_TEST in found and ONE_PREDICTOR in found:
            assumed[:2] = ["Assuming one predictor where that fits, and otherwise any t test:"]
        return [
            *map(Paragraph, assumed),
            Paragraph(self.tally, lead=True),
            Paragraph(columns),
            Table(("row", *label, "verdict", *shown), rows, labels=2 + len(label)),
            *([Facts(messages)] if messages else []),
        ]

    def _frame(self) -> tuple[dict[str, list[Any]], None]:
        """A row for each report: the cells as typed, the verdict, and both ends of each range."""
        from sdline.views.frames import range_columns

        ranges = [row.ranges for row in self.rows]
        found = set().union(*ranges)
        answer: dict[str, list[Any]] = {
            "row": [row.row for row in self.rows],
            "verdict": [row.verdict for row in self.rows],
            "message": [row.message for row in self.rows],
        }
        answer |= range_columns((name for name in NAMES if name in found), ranges)
        typed = {
            _unused_name(column, answer): [row.cells[column] for row in self.rows]
            for column in self.rows[0].cells
        }
        return typed | answer, None


@fork_safe
def check_file(
    source: Source, *, reading: ReadOptions = NO_OPTIONS, **shared: Any
) -> CheckedReports:
    """Check each row of a paper's regression table, or of a file with columns named as givens.

    `source` is a path, or `InMemory` for text, and is read as `reading` says. `shared` holds givens
    for every row that lacks its own, such as `ddof=1`. A row that cannot be read is marked so, and
    does not stop the rest.

    >>> from sdline import InMemory
    >>> reports = check_file(InMemory("reports.csv", b"r,n,p\\n.28,50,.049\\n.28,50,.010"))
    >>> [row.verdict for row in reports.rows]
    ['no contradiction found', 'contradiction']
    """
    from sdline.checking.report_rows import ReportRows
    from sdline.sources.frames import refuse_frame

    refuse_frame(source, "Numbers in memory have lost their printed digits: give check() text.")
    table = ReportRows(source, reading)
    defaults = {name_of(name): value for name, value in shared.items()}
    refuse_ambiguous_se({name: name_of(name) for name in shared} | table.quantities)
    printed = table.printed
    overall = printed and overall_test(printed.prose)
    if printed:
        is_whole = overall and overall.predictors == printed.predictors
        defaults = ({"df": overall.df} if overall and is_whole else {}) | printed.shared | defaults
    rows = []
    for record in table.records:
        row, cells = record.row, table.cells(record)
        try:
            givens = defaults | table.givens(record)
            result = check_test([*givens.items()], one_predictor=table.one_predictor)
            rows.append(CheckedRow(row=row, cells=cells, result=result))
        except SdlineError as error:
            rows.append(CheckedRow(row=row, cells=cells, error=str(error)))
    if overall:
        cells = dict.fromkeys(table.columns) | {"term": "the whole model"}
        rows.append(CheckedRow(row=rows[-1].row + 1, cells=cells, result=check_overall(overall)))
    carried = [column for column in table.columns if column not in table.quantities]
    if printed and not overall and re.search(r"\b(?:R[²^2]|R-sq|F\b).*\d", printed.prose):
        carried.append("R² and F, which need a single F(k, df)")
    elif printed and overall and len(_R_SQUARED.findall(printed.prose)) > overall.squares:
        carried.append("R², which needs the form R² = .51 and the model's ordinary F")
    findings: tuple[Finding, ...] = table.findings
    if printed and not {"n", "df"} & {*defaults, *table.quantities.values()}:
        findings += (Finding("no_n", "Without df or a usable n, a p that is too large may pass."),)
    return CheckedReports(
        rows=tuple(rows),
        checked=tuple(table.quantities),
        carried=(*carried, *(printed.skipped if printed else ())),
        findings=findings,
        provenance=Provenance(table.read_from),
    )
