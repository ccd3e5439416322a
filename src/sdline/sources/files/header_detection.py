"""Which of a file's first rows is the header, and which rows under it belong to it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise, takewhile

from sdline.sources.files.alignment import Alignment, word_spans
from sdline.sources.files.names import folded
from sdline.sources.files.spelling import STORED, Kind, as_typed, kind_of
from sdline.sources.files.splitting import SPACES, WIDE_SPACES, Record, is_spaced, split_lines
from sdline.sources.files.totals import is_maximum_label

COMMENT = r"^(?:#(?:$|[^0-9])|//|[%;!]+(?:$|\s))"
GARBLED_NUMBER = r"[<>~≤≥]?\s*[-.\d]"
MOST_HEADER_ROWS = 4
MOST_DESCRIBING_ROWS = 15
UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|.*[/°%²³^$€£µ].*|[kcmn]?(?:m|g|l|s|pa|wh?|j|v|hz|mol)|deg ?[cf]?|in|ft|lbs?"
    r"|(?:sec|second|min|minute|hr|hour|day|week|month|yr|year|unit|point|met[er]{2}|gram)s?"
    r"|inches|feet|pounds|mmhg|ppm|ppb|usd|eur|gbp|percent|count|bpm|mph|kcal|h"
)
_YEAR, _MONTH = r"(1[89]\d\d|20\d\d|2100)", "(?:0[1-9]|1[0-2])"
COMMENT_OR_RULE = f"{COMMENT}|^[-=_`]{{3}}"
PERIOD = re.compile(rf"{_YEAR}(?:[.,]{_MONTH}|(?:{_MONTH}(?:[0-3]\d)?)?(?:\.0)?)")
_DOTTED_MONTH = re.compile(rf"{STORED}?(?:{_YEAR}[.,](?:{_MONTH}|[1-4])|0?(?:1[0-2]|\d)\.{_YEAR})")
_COMMENT_SIGN = r"\s*(?:#+(?!\d| of )|//+|[%;!]+(?=\s))"
_RUN_OF_NUMBERS = re.compile(r"(?=-|.*[ .])(?:-?[\d.]*\d)(?:(?: -?|-)[\d.]*\d)+").fullmatch
_LEAD_IN = r"(?:[\s\w]*:|!? *(?i:fields))\s"
_SEPARATED_TITLES = (r"\s*,\s*", r"\s*\t\s*|\s\s+", r"\s+(?![\s(\[])", r"\s*[;|]\s*")


def filled(cells: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(cell for cell in cells if cell)


def words_of(cells: Iterable[str | None]) -> str:
    """A row's text in a form that does not depend on how it was split."""
    return " ".join(re.findall(r"-?\w+", folded(" ".join(filled(cells)))))


def is_comment(record: Record) -> bool:
    return bool(re.match(COMMENT, record.cells[0])) and kind_of(record.cells[0]) != "missing"


def value_positions(record: Record) -> list[int]:
    return [at for at, cell in enumerate(record.cells) if kind_of(cell) in ("number", "date")]


def has_values(record: Record) -> bool:
    return any(kind_of(c) in ("number", "date") for c in record.cells) and not is_comment(record)


def heads_table_in_comments(rows: Sequence[Record]) -> bool:
    """Whether the first of these rows stands over numbers that are themselves in a comment."""
    commented = len(rows) > 2 and all(map(is_comment, rows))
    return (
        commented
        and len(re.findall(r"\d+", rows[1].line)) > 1
        and not re.search(r"[^\W\d]{2}", rows[1].line)
    )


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


def _full_width(rows: Sequence[Record]) -> int:
    """In fixed-width text most rows may have fewer words than columns, if cells touch."""

    def count(row: Record) -> int:
        return len(value_positions(row))

    width = commonest_width(rows)
    usual = next(row for row in rows if len(row.cells) == width)
    widest = max((row for row in rows if len(row.cells) > width), key=count, default=usual)
    ends, all_ends = ({end for _, end in word_spans(row.line)} for row in (usual, widest))
    gained = count(widest) - count(usual)
    fits = ends < all_ends and max(ends) == max(all_ends) and gained >= len(all_ends - ends)
    return len(widest.cells) if fits else width


class HeaderSearch:
    """The search for the header among the rows that are not blank."""

    def __init__(self, rows: list[Record], delimiter: str | None, names: set[str]) -> None:
        self.rows, self.delimiter, self.names = rows, delimiter, names
        self.spaced = is_spaced(delimiter)
        self.value_rows = value_rows = [row for row in rows if has_values(row)]
        aligned = self.spaced and value_rows
        self.width = _full_width(value_rows) if aligned else commonest_width(value_rows or rows)
        self._usual = [row for row in value_rows if len(row.cells) == self.width]
        self.kinds = column_kinds([row.cells for row in self._usual], self.width)
        self.numeric = [at for at, kind in enumerate(self.kinds) if kind in ("number", "date")]

    @cached_property
    def _alignment(self) -> Alignment:
        return Alignment(self._usual if self.spaced else [], self.delimiter or "", self.kinds)

    def cells(self, row: Record) -> list[str]:
        if not self.spaced or len(row.cells) >= self.width:
            return row.cells
        placed = self._alignment.by_position(row.line) or []
        return placed if len(filled(placed)) > 1 and placed[-1] else []

    def titles(self, row: Record) -> list[str]:
        """A row's names, less a comment sign or a lead-in such as `Data:`.

        A header in a comment or between spaces need not be split as the rows are. It is split
        by what stands over each column, or else in a way that gives each column one name.
        """
        cells = [as_typed(cell) for cell in row.cells]
        sign = re.match(_COMMENT_SIGN, row.line)
        if not self.spaced:
            cells[0] = re.sub(r"^#+\s*(?=\w)(?!of )", "", cells[0])
            stray_sign = cells[0] in ("#", "fields") and len(cells) > self.width
            stray_sign &= self.delimiter == "\t"
            if not sign or (len(cells) > 1 and not stray_sign and self._has_names(cells)):
                return cells
        line = " " * sign.end() + row.line[sign.end() :] if sign else row.line
        placed = self._alignment.titles(line, in_comment=bool(sign))
        if sign and self._alignment.starts_late(line):
            return placed or [""]  # were its words to equal the columns in number, it is by chance
        gap = WIDE_SPACES if self.delimiter == WIDE_SPACES else SPACES
        words = next(split_lines([line], gap)).cells
        ways = [[title.rstrip(",") for title in way] for way in (placed or [], words)]
        for text in (line.strip(), re.sub(f"^{_LEAD_IN}", "", line.strip()).strip()):
            ways += [re.split(gap, text) for gap in _SEPARATED_TITLES]
        fitting = [way for way in ways if len(way) == self.width]
        named = [way for way in fitting if self.names and self._has_names(way)]
        return (named or [*fitting, words or [""]] if self.spaced else [*named, cells])[0]

    def joined_titles(self, at: int, titles: list[str]) -> list[str]:
        """The titles, completed from the line above or below where that gives a wanted name."""
        header, missing = self.rows[at], self.names - set(map(folded, titles))
        for row in self.rows[max(0, at - 1) : at + 2]:
            if not missing or abs(row.row - header.row) != 1 or self.is_data(row):
                continue
            line = re.sub(f"^{_COMMENT_SIGN}", lambda sign: " " * len(sign[0]), row.line)
            placed = self._alignment.titles(line, in_comment=True) if self.spaced else row.cells
            others = [*map(as_typed, placed or ()), *[""] * len(titles)]
            pairs = list(zip(titles, others, strict=False))
            joined = [" ".join(pair if row.row > header.row else pair[::-1]) for pair in pairs]
            if missing & set(map(folded, joined + others * self.spaced)):
                return [
                    next((way for way in (both, other) if folded(way) in missing), title)
                    for both, (title, other) in zip(joined, pairs, strict=True)
                ]
        return titles

    def _has_names(self, titles: list[str]) -> bool:
        return self.names <= set(map(folded, titles))

    def holds_names(self, row: Record) -> bool:
        return self._has_names([*self.titles(row), row.cells[0]])

    def is_data(self, row: Record) -> bool:
        cells = [] if is_comment(row) else self.cells(row)
        kinds = {kind_of(cells[at]) for at in self.numeric if at < len(cells)}
        return "text" not in kinds and bool(kinds - {"missing"})

    def words_over_numbers(self, row: Record) -> int:
        """How many numeric columns the row could name, or 0 if it is no header."""
        cells = self.titles(row)
        if 1 < len(cells) == self.width - 1 and (self.spaced or self.numeric[-1] == len(cells)):
            cells = ["", *cells]
        elif self.spaced and len(cells) != self.width:
            return 0
        named = [at for at in self.numeric if at or cells[0]]
        over = [cells[at] for at in named if at < len(cells) and cells[at]]
        words = sum(kind_of(cell) == "text" and not _RUN_OF_NUMBERS(cell) for cell in over)
        return words if len(over) > 0.6 * len(named) else 0

    def has_dates_over_numbers(self, row: Record) -> bool:
        over = [c for c, kind in zip(self.cells(row), self.kinds, strict=False) if kind == "number"]
        return sum(kind_of(cell) == "date" for cell in over) > max(1, len(filled(over)) / 2)

    def _are_dotted_months(self, cells: list[str]) -> bool:
        """As 2024.01 and 2024.02 are, or 01.2024, or the quarters 2024.1 and 2024.2."""
        texts = filled(cells[i] for i in self.numeric if i < len(cells))
        years = [int(m[1] or m[2]) for m in map(_DOTTED_MONTH.fullmatch, texts) if m]
        close = all(abs(b - a) < 2 for a, b in pairwise(years))
        return close and len(years) == len(texts) and len(set(texts)) > 1

    def _is_unlike(self, top: list[int], rows: list[list[str]], labelled: bool) -> bool:
        """Doses, weeks or 0, 1 run along a header, and are nothing like the numbers below."""
        cells = [
            [as_typed(row[at]) for at in self.numeric] for row in rows if len(row) == self.width
        ]
        if top == [0, 1] and cells and all("." in cell for row in cells for cell in row):
            return True
        plain = [row for row in cells if all(re.fullmatch(r"-?\d+(?:[.,]\d+)?", c) for c in row)]
        numbers = ([float(cell.replace(",", ".")) for cell in row] for row in plain)
        ranges = [(min(column), max(column)) for column in zip(*numbers, strict=True)]
        if not labelled or len(plain) < 3 or len(top) != len(ranges):
            return False
        gaps = [(max(a - n, n - b), b - a) for n, (a, b) in zip(top, ranges, strict=True)]
        counts = all(b - a == 1 for a, b in pairwise(top))
        far = [gap > spread for gap, spread in gaps]
        return all(far) or (counts and any(far) and min(gaps)[0] > 0)

    def is_numbered_header(self, at: int) -> bool | None:
        """Whether a row of years, months or 1, 2, 3 names the columns; None if it may be data."""

        def numbers(cells: list[str]) -> list[int]:
            texts = filled(cells[i] for i in self.numeric if i < len(cells))
            texts = tuple(re.sub(r"\s*[*†‡]+$| [a-z]{1,3}$", "", text) for text in texts)
            whole = all(re.fullmatch(r"[0-9]{1,8}(?:\.0)?", text) for text in texts)
            return [int(float(text)) for text in texts if whole]

        def steps(values: list[int]) -> set[int]:
            return {b - a for a, b in pairwise(values)}

        if self.has_dates_over_numbers(self.rows[at]):
            return True
        first, *rest = (self.cells(row) or [""] for row in self.rows[at : at + 6])
        rest = [cells for cells in rest if cells != first]
        if rest and self._are_dotted_months(first):
            lead = filled(as_typed(c[self.numeric[0]]) for c in rest if len(c) > self.numeric[0])
            if any(map(self._are_dotted_months, rest)):
                return False
            near = any(re.match(r"[1-3][,. ]?\d{3}\b", cell) for cell in lead)
            return None if near else True
        top, below = numbers(first), [row for row in map(numbers, rest) if row]
        if len(set(top)) < max(2, len(top)) or not rest:
            return False
        step, labelled = steps(top), self.kinds[0] == "text"
        ordered, regular = min(step) * max(step) > 0, len(step) == 1
        if ordered and not first[0] and all(cells[0] for cells in rest):
            return True if len(top) > 2 or PERIOD.fullmatch(str(top[0])) else None
        if below and all(steps(row) == step for row in below):
            return False
        if step == {1} and top[0] <= 1 and len(top) > 2:
            evidence = len(top) + labelled
            return True if evidence > 5 or not below else None if evidence > 3 else False
        if not all(PERIOD.fullmatch(str(number)) for number in top):
            return None if ordered and self._is_unlike(top, rest, labelled) else False
        column = [row[0] for row in below]
        lead = filled(cells[self.numeric[0]] for cells in rest if len(cells) > self.numeric[0])
        size = len(str(top[0]))
        if not any(re.match(rf"[1-3][,. ]?\d{{{size - 1}}}\b", as_typed(cell)) for cell in lead):
            return True
        if not ordered or (len(below) > 1 and len(steps([top[0], *column])) == 1):
            return False
        if regular and len(top) > 2:
            return True
        all_years = below and all(PERIOD.fullmatch(str(n)) for row in below for n in row)
        # A year and the next are a rare chance among numbers that are spread this widely.
        gaps = [abs(gap) for row in below for gap in steps(row)]
        if (
            step <= {1, -1}
            and not all_years
            and 1950 <= top[0] <= 2050
            and min(gaps, default=9) > 2
        ):
            return True
        is_closest = max(map(abs, step)) < min([10, *gaps])
        return False if all_years and step - {1, -1, 5, 10} and not is_closest else None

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
        words = {
            at: words[at] for at in words if not heads_table_in_comments(self.rows[at : at + 3])
        } or words
        if not words:
            return None
        nearest = [at for at in reversed(words) if at > max(words) - MOST_HEADER_ROWS]

        def score(at: int) -> tuple[bool, int, bool, int]:
            row = self.rows[at]
            like_names = any(cell[0].isalpha() for cell in filled(row.cells))
            return not is_comment(row), words[at], like_names, len(set(self.titles(row)))

        best = max(nearest, key=score)
        cells = self.rows[best].cells
        units = [bool(UNIT.fullmatch(cell)) for cell in filled(cells)]
        directly_under = best - 1 in words and self.rows[best - 1].row == self.rows[best].row - 1
        return best - 1 if directly_under and sum(units) > len(units) / 2 - 0.1 else best


def last_header_row(
    search: HeaderSearch, at: int, titles: list[str], kinds: Sequence[Kind]
) -> Record:
    """Such rows have words where the data have numbers, or a label that says what they are."""
    last, below = search.rows[at], search.rows[at + 1 :]
    numeric = [i for i, kind in enumerate(kinds) if kind in ("number", "date")]
    for index, row in enumerate(below[: MOST_HEADER_ROWS + 1], at + 1):
        over = row.cells if search.spaced else [row.cells[i] for i in numeric if i < len(row.cells)]
        words = [cell for cell in over if kind_of(cell) == "text"]
        garbled = not any(map(UNIT.fullmatch, words)) and (
            any(re.match(GARBLED_NUMBER, word) for word in words)
            or len(set(words)) == 1 < len(words)
        )
        lone_name = search.spaced and len(words) <= kinds.count("text") < len(row.cells)
        nameless = kinds[0] == "text" and not row.cells[0]
        # Years under a title that spans their columns
        spanned = not (row.cells[0] and titles[0]) or len(set(titles)) < len(titles)
        ends_in_period = PERIOD.fullmatch(as_typed(row.cells[-1]))
        periods = spanned and ends_in_period and search.is_numbered_header(index)
        if (
            periods
            or _codes_columns(row, kinds)
            or search.has_dates_over_numbers(row)
            or is_maximum_label(row.cells[0])
            or (row.cells[0].casefold() == "range" and not value_positions(row))
        ):
            last = row
        elif value_positions(row) or lone_name or index - at >= MOST_HEADER_ROWS:
            break
        elif words and (nameless or not garbled):
            last = row
        elif not any(cell.startswith("{") for r in below[1:2] for cell in r.cells):
            break  # Qualtrics follows its questions, which may start with digits, by a row of JSON
    if 0 in numeric and not search.spaced:
        last = max([last, *_describing_rows(below)], key=lambda row: row.row)
    return last


def _codes_columns(row: Record, kinds: Sequence[Kind]) -> bool:
    """Whether the row numbers the columns, as `(1) (2)`, or gives their formats, as `5s 14n`."""
    cells = filled(row.cells)
    counting = [str(n) for n in range(1, len(cells) + 1)]
    return len(cells) > 1 and (
        list(cells) == [f"({n})" for n in counting]
        or (row.cells == counting and kinds[0] == "text")
        or (all(re.fullmatch(r"\d+[sdn]", c) for c in cells) and any("n" in c for c in cells))
    )


def _describing_rows(below: list[Record]) -> list[Record]:
    """Statistical offices list each series' unit, code and release where the dates will stand."""
    labelled = takewhile(
        lambda row: kind_of(row.cells[0]) == "text" and not re.search(r"\d", row.cells[0]),
        below[:MOST_DESCRIBING_ROWS],
    )
    return [row for row in labelled if "number" not in map(kind_of, row.cells)]
