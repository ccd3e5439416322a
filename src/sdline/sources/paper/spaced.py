"""Cells from text in which only spaces part them, as when a table is copied from a PDF.

Blank cells leave no trace there, so the values are placed by counting: a layout is accepted only
if it alone accounts for every value of every row.
"""

import re
from dataclasses import dataclass
from itertools import combinations, product

from sdline.core.errors import SdlineError
from sdline.sources.paper import cells

_STUB = re.compile(r"(?:(?:study )?(?:variable|measure|scale|construct|factor)s?)?", re.I)
_HEADING = re.compile(rf"(?:{cells.STATISTIC})(?= |$)|\S+", re.I)
_RANGE = re.compile(r"-?[\d.]+-[\d.]+|[\d.]+%")
_REMEDY = "Put tabs or commas between the cells, blank ones included."
# After a number: a footnote's letter, "ns", an interval or a p-value.
_ASIDE = re.compile(
    rf"([.,]\d+[{cells.STARS}]*) (?:n\.?s\.?|[a-f]|[(\[][^()\[\]]*(?:[<;]|, |p ?=)[^()\[\]]*[)\]])"
    r"(?= |$)"
)
_MOST_UNKNOWN_WORDS = 4
_RULE = re.compile(r"[-─━=_ ]{4,}")


@dataclass(frozen=True, slots=True)
class _Row:
    label: str
    values: list[str]


def split(lines: list[str]) -> list[list[str]]:
    """The table as cells. A title or a note becomes a row of one cell."""
    refusal = None
    # Some journals set a space after a minus sign, and others use that sign for the diagonal.
    closed_up = [re.sub(r"−\s(?=[.,]?\d)", "−", line) for line in lines]
    for spelled in dict.fromkeys(map(tuple, (lines, closed_up))):
        tidy = [line for line in map(cells.tidy, spelled) if line and not _RULE.fullmatch(line)]
        for at in range(min(len(tidy), 20)):
            try:
                if grid := _under_header(tidy, at):
                    return grid
            except SdlineError as error:  # what looked like the header may be a title
                refusal = refusal or error
    if refusal:
        raise refusal
    return [[line] for line in lines]


def _under_header(lines: list[str], at: int) -> list[list[str]] | None:
    line, body = lines[at], lines[at + 1 :]
    if at and line.startswith("1") and "mean" in map(cells.role, lines[at - 1].split()):
        spanned = re.split(r"(?i)\b(?:inter)?correlations?\b", lines[at - 1])
        line = line.join(spanned) if len(spanned) == 2 else line  # a header of two lines
    stub, headings = _headings(line, [_row(text, paired=True).label for text in body])
    numbers = [number for number in map(_column_number, headings) if number]
    if not numbers or numbers[0] > 2 or numbers != list(range(numbers[0], numbers[-1] + 1)):
        return None
    if len(numbers) == 1 and not any(map(cells.role, headings)):
        return None
    paired = "mean_sd" in map(cells.role, headings)
    rows = _unwrapped([_row(text, paired=paired) for text in body])
    headings, placed = _place(headings, rows, trusted=bool(_STUB.fullmatch(stub)))
    return [*([text] for text in lines[:at]), [stub, *headings], *placed]


def _column_number(heading: str) -> int | None:
    number, rest = cells.numbered(heading)
    return None if rest else number


def _headings(line: str, labels: list[str]) -> tuple[str, list[str]]:
    """The words over the names, and the headings, in which a variable's name is its number."""
    if not re.search(r"\b1\W* \W?2\b", line):
        variables = [label for label in labels if label and not cells.role(label)]
        numbers = {
            name.casefold(): str(place)
            for place, label in reversed(list(enumerate(variables, 1)))
            for name in (label, *cells.short_names(cells.numbered(label)[1]))
            if name == label or not (cells.role(name) or name.isdigit())
        }
        pattern = "|".join(map(re.escape, sorted(numbers, key=len, reverse=True))) or "$^"
        line = re.sub(rf"(?<!\S)(?:{pattern})(?!\S)", lambda m: numbers[m[0]], line.casefold())
    words = _HEADING.findall(line)
    known = [at for at, word in enumerate(words) if cells.role(word) or _column_number(word)]
    first = known[0] if known else len(words)
    return " ".join(words[:first]), words[first:]


def _row(line: str, *, paired: bool) -> _Row:
    line = re.sub(rf" (?=[{cells.STARS}]+(?: |$))", "", line)
    line = _ASIDE.sub(r"\1", line)
    line = re.sub(r" ?(±|\+/-) ?", "±", line)
    if paired:
        line = re.sub(r"(?<=\d) (?=\([\d.,]+\))", "", line, count=1)
    words = line.split()
    start = len(words)
    while start > 1 and _is_cell(words[start - 1]):
        start -= 1
    if not any(letter.isalpha() for letter in "".join(words[:start])) and start < len(words):
        start += any(letter.isalpha() for letter in words[start])  # a variable named "X"
    return _Row(" ".join(words[:start]), words[start:])


def _unwrapped(rows: list[_Row]) -> list[_Row]:
    """With a numbered name that ran on to a second line put back together."""
    joined: list[_Row] = []
    for row in rows:
        starts = cells.numbered(row.label)[0] or cells.role(row.label) or _is_note(row)
        waiting = joined and cells.numbered(joined[-1].label)[0] and not joined[-1].values
        if waiting and row.values and not starts:
            joined[-1] = _Row(f"{joined[-1].label} {row.label}", row.values)
        else:
            joined.append(row)
    return joined


def _is_cell(word: str) -> bool:
    if re.fullmatch(r"\(\d\d?\)", word):  # a variable's number, after its name
        return False
    return cells.is_value(word) or cells.is_dash(word) or bool(_RANGE.fullmatch(word))


def _readings(words: list[str]) -> list[list[str]]:
    """An unknown word may head a column, or be part of its neighbour's heading."""
    unknown = [
        at for at, word in enumerate(words) if not (cells.role(word) or _column_number(word))
    ]
    if len(unknown) > _MOST_UNKNOWN_WORDS:
        return []
    return [
        [word for at, word in enumerate(words) if at not in joined]
        for count in range(len(unknown) + 1)
        for joined in combinations(unknown, count)
    ]


def _place(
    words: list[str], rows: list[_Row], *, trusted: bool
) -> tuple[list[str], list[list[str]]]:
    """The headings, and the rows' cells under them."""
    numbered = sum(cells.numbered(row.label)[0] is not None for row in rows) > 1
    last = max((at for at, row in enumerate(rows) if row.values), default=0)
    numbers: dict[int, int] = {}
    for at, row in enumerate(rows):
        printed = cells.numbered(row.label)[0]
        if numbered and printed is not None and (row.values or printed not in numbers.values()):
            numbers[at] = printed
        elif not numbered and at <= last and not cells.role(row.label) and not _is_note(row):
            numbers[at] = len(numbers) + 1
    layouts = {}
    for headings, side, diagonal in product(
        _readings(words), ("lower", "upper", "full"), (True, False)
    ):
        layout = {
            at: _fill(headings, rows[at], number, side, diagonal, trusted)
            for at, number in numbers.items()
        }
        filled = [row for row in layout.values() if row]
        if len(filled) == len(layout) and not _hides_diagonal(headings, filled):
            meanings = tuple(cells.role(word) or _column_number(word) for word in headings)
            layouts[meanings, *map(tuple, filled)] = headings, layout
    if len(layouts) != 1:
        raise SdlineError(
            "Only spaces part this table's cells, and its rows do not show which column each "
            f"number is in. {_REMEDY}"
        )
    ((headings, layout),) = layouts.values()
    return headings, [
        layout.get(at) or _statistic_row(headings, row, len(numbers)) for at, row in enumerate(rows)
    ]


def _hides_diagonal(headings: list[str], rows: list[list[str]]) -> bool:
    """Whether the diagonal's marks have all landed one place off it."""
    columns = {_column_number(heading): at for at, heading in enumerate(headings, 1)}
    for shift in (-1, 1):
        beside = [
            row[columns[own + shift]] for own, row in enumerate(rows, 1) if own + shift in columns
        ]
        own_cells = (row[columns[own]] for own, row in enumerate(rows, 1) if own in columns)
        if beside and all(map(cells.is_diagonal_mark, beside)) and not any(own_cells):
            return True
    return False


def _is_note(row: _Row) -> bool:
    return bool(re.match(rf"notes?\b|[{cells.STARS}]", row.label, re.I)) or "=" in row.label


def _fill(
    headings: list[str], row: _Row, own: int, side: str, diagonal: bool, trusted: bool
) -> list[str] | None:
    """The row's cells under one layout, or None if they do not fit it."""
    numbers = [_column_number(heading) for heading in headings]

    def printed(number: int) -> bool:
        return diagonal if number == own else side in ("full", "lower" if number < own else "upper")

    every = [at for at, number in enumerate(numbers) if number is None or printed(number)]
    correlations = [at for at in every if numbers[at]]
    label, values = row.label, row.values
    if len(values) == len(every) + 1 and values[0].isdigit():
        label, values = f"{label} {values[0]}", values[1:]  # a name such as "Stress at wave 2"
    columns = next((each for each in (every, correlations) if len(each) == len(values)), None)
    if columns is None:
        return None
    placed = dict(zip(columns, values, strict=True))
    for at in correlations:
        found = cells.value(placed[at])
        if numbers[at] == own:
            reliability = trusted and found and not found.starred and 0 < found.first.exact < 1
            if not (cells.is_diagonal_mark(placed[at]) or reliability):
                return None
        elif found and (found.enclosed or abs(found.first.exact) >= 1) and side != "full":
            return None
    return [label, *(placed.get(at, "") for at in range(len(headings)))]


def _statistic_row(headings: list[str], row: _Row, count: int) -> list[str]:
    """A row of means or SDs goes under the correlations; anything else stays one cell."""
    role = cells.role(row.label)
    if role is None:
        return [" ".join([row.label, *row.values])]
    values = row.values
    if role == "mean_sd":
        values = re.findall(r"\S+ ?\([^)]*\)|\S+", " ".join(values))
    columns = [at for at, heading in enumerate(headings) if _column_number(heading)]
    if len(values) != len(columns):
        if values and role in ("mean", "sd", "mean_sd"):
            raise SdlineError(
                f"The row {row.label!r} has {len(values)} values for {count} variables under "
                f"{len(columns)} columns. {_REMEDY}"
            )
        return [row.label]
    placed = dict(zip(columns, values, strict=True))
    return [row.label, *(placed.get(at, "") for at in range(len(headings)))]
