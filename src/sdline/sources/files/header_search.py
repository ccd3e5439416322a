"""Which of a file's first rows is the header."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from sdline.sources.files.names import folded
from sdline.sources.files.spelling import Kind, as_typed, kind_of
from sdline.sources.files.splitting import Record

COMMENT = r"^(?:#(?:$|[\s#]|[^0-9])|//|%\s)"
GARBLED_NUMBER = r"[<>~≤≥]?\s*[-.\d]"
MOST_HEADER_ROWS = 4
MOST_DESCRIBING_ROWS = 15
UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|.*[/°%²³^$€£µ].*|[kcmn]?(?:m|g|l|s|pa|wh?|j|v|hz|mol)|deg ?[cf]?|in|ft|lbs?"
    r"|(?:sec|second|min|minute|hr|hour|day|week|month|yr|year|unit|point|met[er]{2}|gram)s?"
    r"|inches|feet|pounds|mmhg|ppm|ppb|usd|eur|gbp|percent|count|bpm|mph|kcal|h"
)


def filled(cells: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(cell for cell in cells if cell)


def is_comment(record: Record) -> bool:
    return bool(re.match(COMMENT, record.cells[0])) and kind_of(record.cells[0]) != "missing"


def value_positions(record: Record) -> list[int]:
    return [at for at, cell in enumerate(record.cells) if kind_of(cell) in ("number", "date")]


def commonest_width(records: Sequence[Record]) -> int:
    return Counter(len(record.cells) for record in records).most_common(1)[0][0] if records else 0


def commonest_kind(cells: Iterable[str]) -> Kind:
    """By majority, so that a bad cell does not hide a column of numbers."""
    counts = Counter(map(kind_of, cells))
    choices: tuple[Kind, ...] = ("number", "date", "text")
    kind = max(choices, key=counts.__getitem__)
    return kind if counts[kind] else "missing"


def column_kinds(rows: Sequence[Sequence[str]], width: int) -> list[Kind]:
    return [commonest_kind(row[at] for row in rows if at < len(row)) for at in range(width)]


class HeaderSearch:
    """The search for the header among the rows that are not blank."""

    def __init__(self, rows: list[Record], spaced: bool) -> None:
        self.rows, self.spaced = rows, spaced
        bearing = [row for row in rows if not is_comment(row) and value_positions(row)]
        self.width = commonest_width(bearing or rows)
        usual = [row.cells for row in bearing if len(row.cells) == self.width]
        kinds = column_kinds(usual, self.width)
        self.numeric = [at for at, kind in enumerate(kinds) if kind in ("number", "date")]

    def titles(self, row: Record) -> list[str]:
        """A row's cells, less a comment sign or a lead-in such as `Data:`."""
        cells = [as_typed(cell) for cell in row.cells]
        if self.spaced and len(cells) > self.width and re.fullmatch(r"[#%/;!]+|.*:", cells[0]):
            return cells[1:]
        return [re.sub(r"^#+\s*(?=\w)(?!of )", "", cells[0]), *cells[1:]]

    def is_data(self, row: Record) -> bool:
        kinds = [kind_of(row.cells[at]) for at in self.numeric if at < len(row.cells)]
        if self.spaced and len(row.cells) < self.width:
            return False
        return "text" not in kinds and any(k != "missing" for k in kinds) and not is_comment(row)

    def words_over_numbers(self, row: Record) -> int:
        """How many numeric columns the row could name, or 0 if it is no header."""
        cells = self.titles(row)
        if 1 < len(cells) == self.width - 1 and (self.spaced or self.numeric[-1] == len(cells)):
            cells = ["", *cells]
        elif self.spaced and len(cells) != self.width:
            return 0
        named = [at for at in self.numeric if at or cells[0]]
        over = [cells[at] for at in named if at < len(cells) and cells[at]]
        words = sum(kind_of(cell) == "text" for cell in over)
        return words if len(over) > 0.6 * len(named) else 0

    def is_numbered_header(self, at: int) -> bool:
        """Years, or 0, 1, 2, over columns that hold something else."""

        def whole(row: Record) -> list[int]:
            cells = [row.cells[i] for i in self.numeric if i < len(row.cells) and row.cells[i]]
            return (
                [int(c) for c in cells] if all(re.fullmatch("[0-9]{1,4}", c) for c in cells) else []
            )

        def are_years(numbers: list[int]) -> bool:
            return bool(numbers) and all(1800 <= number <= 2100 for number in numbers)

        top, below = whole(self.rows[at]), [whole(row) for row in self.rows[at + 1 : at + 6]]
        if len(top) < 2 or not below:
            return False
        if are_years(top) and len(set(top)) == len(top):
            first = self.numeric[0]
            under = [
                as_typed(c) for r in self.rows[at + 1 : at + 3] for c in r.cells[first : first + 1]
            ]
            return not any(re.match(r"(?:1[5-9]|2[0-4])\d\d\b", cell) for cell in under)
        counting = top[0] <= 1 and all(b == a + 1 for a, b in pairwise(top))
        return counting and len(top) > 2 and not any(below)

    def by_shape(self) -> int | None:
        """The row of words that stands over the first run of numbers."""
        rows = self.rows
        if not self.numeric:
            plain = [at for at, row in enumerate(rows) if not is_comment(row)][:20]
            return max(plain, key=lambda at: len(filled(rows[at].cells)), default=None)
        run = start = 0
        for at, row in enumerate(rows):
            if not self.is_data(row):
                run = 0
                continue
            if not run and (found := self._header_among(range(start, at))) is not None:
                return found
            if not run and self.is_numbered_header(at):
                return at
            start = at + 1
            run += 1
            if run >= 3 and all(
                len(value_positions(r)) >= len(self.numeric) for r in rows[at - 2 : start]
            ):
                return None
        return None

    def _header_among(self, above: range) -> int | None:
        words = {at: count for at in above if (count := self.words_over_numbers(self.rows[at]))}
        if not words:
            return None
        nearest = [at for at in reversed(words) if at > max(words) - MOST_HEADER_ROWS]

        def merit(at: int) -> tuple[bool, int, bool]:
            row = self.rows[at]
            like_names = not all(cell[0].isdigit() for cell in filled(row.cells))
            return not is_comment(row), words[at], like_names

        best = max(nearest, key=merit)
        cells = self.rows[best].cells
        units = [bool(UNIT.fullmatch(cell)) for cell in filled(cells)]
        directly_under = best - 1 in words and self.rows[best - 1].row == self.rows[best].row - 1
        return best - 1 if directly_under and sum(units) > len(units) / 2 - 0.1 else best

    def holds(self, at: int, wanted: set[str]) -> bool:
        row = self.rows[at]
        return wanted <= {folded(cell) for cell in (*self.titles(row), row.cells[0])}

    def by_names(self, wanted: set[str]) -> int | None:
        """The first row that holds the names and has numbers under it. Prose may hold them too."""
        for at, row in enumerate(self.rows):
            if self.holds(at, wanted):
                below = self.rows[at + 1 : at + 1 + MOST_DESCRIBING_ROWS]
                size = len(self.titles(row))
                data = [r for r in below if value_positions(r) and not is_comment(r)]
                if any(not self.spaced or len(r.cells) >= size for r in data):
                    return at
        return None
