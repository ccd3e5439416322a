"""The rows of a file of reports, as typed.

A reader of data refuses a ragged row and leaves out one of words. Here each must get its answer.
"""

import re

from sdline.checking.coefficient_tables import coefficient_table
from sdline.checking.readings import IN_ANY_MODEL
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import advice
from sdline.relations.quantities import INTERVALS
from sdline.relations.spellings import column_name
from sdline.sources import files
from sdline.sources.files import ReadOptions, Source
from sdline.sources.files.decimal_marks import Evidence
from sdline.sources.files.header_detection import filled, is_comment
from sdline.sources.files.names import Header
from sdline.sources.files.read_from import read_from, refuse_absent_rows, row_range
from sdline.sources.files.spelling import VALID, Mark, kind_of
from sdline.sources.files.splitting import Record
from sdline.sources.files.where import Condition, as_float

MOST_ROWS = 100_000
_LATEST_HEADER = 50
_DIGITS = re.compile(r"[.,]?\d(?:[\d.,]*\d)?")
_RULE = re.compile(r"[-=_`~ ]+")
_THOUSANDS_GAP = re.compile(r"(?<=\d)\s(?=\d{3}\b)")
_IS_VALID = {mark: re.compile(pattern).match for mark, pattern in VALID.items()}


class ReportRows:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self._missing = {str(code) for code in options.missing}
        file = files.Cells(source, options)
        lines = file.lines
        self.printed = coefficient_table(lines or [], [])
        if not self.printed and not options.header_row:
            self.printed = coefficient_table([], file.rows)
        numbered = self.printed.rows if self.printed else enumerate(file.rows, 1)
        rows = [Record(row, cells) for row, cells in numbered if any(cells)]
        top = rows[0] if self.printed else _header(rows, options.header_row)
        header = Header(top.cells, ["text"] * len(top.cells))
        self.columns = header.names
        body = [row for row in rows if row.row > top.row and row.cells != top.cells]
        self.quantities = _quantities(top.cells, self.columns, body)
        names = {*self.quantities.values()}
        is_simple = names - IN_ANY_MODEL or {"f", "r_squared"} <= names
        says_slope = "slope" in " ".join(self.quantities).lower()
        self.one_predictor = False if self.printed else True if is_simple or says_slope else None

        def is_note(record: Record) -> bool:
            lone = len(filled(record.cells)) == 1 and kind_of(record.cells[0]) == "text"
            set_off = lone and not self.printed and len(top.cells) > 1
            set_off = set_off and not any(file.rows[record.row - 2])
            kinds = map(kind_of, self._texts(record).values())
            rule = _RULE.fullmatch("".join(record.cells)) is not None
            return rule or set_off or (is_comment(record) and "number" not in kinds)

        notes = {record.row for record in body if is_note(record)}
        message = f"Left out as notes: row(s) {', '.join(map(str, sorted(notes)[:10]))}."
        self.findings = (Finding("rows_left_out", message),) if notes else ()
        self.records = [record for record in body if record.row not in notes]
        refuse_absent_rows({*options.drop_rows} - {r.row for r in self.records}, file.name)
        self.records = [r for r in self.records if r.row not in options.drop_rows]
        for text in options.where:
            self._keep(Condition.parse(text, header), options)
        if not 0 < len(self.records) <= MOST_ROWS:
            raise SdlineError(
                f"There are {len(self.records):,} reports to check; give 1 to {MOST_ROWS:,}."
            )
        used = row_range(len({r.row for r in self.records}), body[0].row, body[-1].row)
        self.read_from = read_from([(file.name, file.sheet)], used, options=options)
        # Between spaces a blank cell leaves no trace, so a short row cannot be placed.
        self._spaced = lines is not None and not re.search("[,;|\t]", lines[top.row - 1])
        texts = [t.lstrip("<>=≤≥ ") for r in self.records for t in self._texts(r).values()]
        mark = options.decimal or Evidence.of(texts).mark or "point"
        self._marks: tuple[Mark, ...] = (mark,) if options.decimal else (mark, "point", "comma")

    def cells(self, record: Record) -> dict[str, str | None]:
        padded = [*record.cells, *[""] * len(self.columns)]
        return {column: text or None for column, text in zip(self.columns, padded, strict=False)}

    def givens(self, record: Record) -> dict[str, str]:
        """With decimal points and no thousands separators."""
        count, width = len(record.cells), len(self.columns)
        if self.printed and count < width:
            raise SdlineError("Its numbers do not fit the headings. Keep blank cells, with tabs.")
        if any(record.cells[width:]) or (self._spaced and count < width):
            raise SdlineError(
                f"The row has {count} cells for {width} columns. Quote any cell that holds the "
                "delimiter, and mark empty ones NA."
            )
        return {name: self._respelled(name, text) for name, text in self._texts(record).items()}

    def _texts(self, record: Record) -> dict[str, str]:
        return {
            self.quantities[column]: text
            for column, text in zip(self.columns, record.cells, strict=False)
            if column in self.quantities and kind_of(text) != "missing"
            if text not in self._missing
        }

    def _respelled(self, name: str, text: str) -> str:
        def plain(digits: re.Match[str]) -> str:
            for mark in self._marks[: 1 if name in INTERVALS else None]:
                if _IS_VALID[mark](digits[0]):
                    return digits[0].replace("," if mark == "point" else ".", "").replace(",", ".")
            return digits[0]

        return _DIGITS.sub(plain, _THOUSANDS_GAP.sub("", text))

    def _keep(self, condition: Condition, options: ReadOptions) -> None:
        column = self.columns[condition.at]
        texts = [self.cells(record)[column] for record in self.records]
        if condition.orders:
            meets = condition.on_plain_values([*map(as_float, texts)], options.decimal)
        else:
            meets = condition.on_plain_labels(texts)
        self.records = [record for record, keep in zip(self.records, meets, strict=True) if keep]


def _header(rows: list[Record], stated: int | None) -> Record:
    """The first row that names two quantities, or else one, and is no note or row of numbers."""
    choices = rows[:_LATEST_HEADER] if stated is None else [r for r in rows if r.row == stated]

    def named(record: Record) -> int:
        if any(re.fullmatch(r"[=<]|\W*\d*\.\d+\W*|\d+\.", text) for text in record.cells):
            return 0
        return min(len({*filter(None, map(column_name, record.cells))}), 2)

    top = max(choices, key=named, default=None)
    if top is None or not named(top):
        way = advice("use sdline table", page="choose that above", python="use read_table")
        raise SdlineError(
            "No column is named as a quantity. Each number needs a column, headed b, SE, t, p, r, "
            "n or the like. For numbers in brackets, add a note such as 'Standard errors in "
            "parentheses' that names one kind, SE or t, and leave out any other kind. For a table "
            f"of correlations, {way}."
        )
    return top


def _quantities(titles: list[str], columns: list[str], body: list[Record]) -> dict[str, str]:
    """The name of the given in each column that holds one."""
    equations = any("=" in text for record in body for text in record.cells)
    names = {
        column: name
        for title, column in zip(titles, columns, strict=True)
        if (name := column_name(title)) and (name != "line" or equations)
    }
    if twice := [c for c, name in names.items() if list(names.values()).count(name) > 1]:
        raise SdlineError(f"The columns {' and '.join(twice)} name the same quantity. Rename one.")
    return names
