"""Cells from text in which only spaces part them, as when a table is copied from a PDF.

Blank cells leave no trace there, so the values are placed by counting: a layout is accepted only
if it alone accounts for every value of every row.
"""

import math
import re
from collections.abc import Iterator
from itertools import accumulate, chain, groupby, product, takewhile

from sdline.core.errors import SdlineError
from sdline.papers import cells, labels
from sdline.papers.labels import Row

_HEADING = re.compile(rf"(?:{cells.STATISTIC})(?= |$)|\([^()]* [^()]*\)|\S+", re.I)
_RANGE = re.compile(r"[(\[]?-?[\d.]+--?[\d.]+[)\]]?|[\d.]+%")
_REMEDY = "Put tabs or commas between the cells, blank ones included."
# After a number: a footnote's letter, "ns", an interval or a p-value.
_ASIDE = re.compile(
    rf"([.,]\d+[{cells.STARS}]*) (?:n\.?s\.?|[a-f]|[(\[][^()\[\]]*(?:[<;]|, |p ?=)[^()\[\]]*[)\]])"
    r"(?= |$)"
)
_MOST_READINGS = 256
_MATRIX_CELL = re.compile(r"-?\d*\.\d\S*|NA")
_RULE = re.compile(r"[-─━=_+ ]{4,}")


def split(lines: list[str]) -> list[Row]:
    """The table as cells. A title or a note becomes a row of one cell."""
    refusal = None
    # Some journals set a space after a minus sign, and others use that sign for the diagonal.
    closed_up = [re.sub(r"−\s(?=[.,]?\d)", "−", line) for line in lines]
    for spelled in dict.fromkeys(map(tuple, (lines, closed_up))):
        tidy = [cells.tidy(re.sub("[|`]", " ", line)) for line in spelled]
        tidy = _joined_blocks([line for line in tidy if line and not _RULE.fullmatch(line)])
        for at in range(min(len(tidy), 20)):
            try:
                if grid := _under_header(tidy, at):
                    return grid
            except SdlineError as error:  # what looked like the header may be a title
                refusal = refusal or error
    if refusal:
        raise refusal
    return [[line] for line in lines]


def _joined_blocks(lines: list[str]) -> list[str]:
    """R and Stata print a wide matrix as blocks of columns, each with a header and the rows' names.

    They are joined only if the headers, taken together, name each row once and in order. Panels
    for several groups never do.
    """
    parsed = list(map(_matrix_row, lines))
    filled = [at for at, (name, values) in enumerate(parsed) if name and values]
    if not filled or not filled[0]:
        return lines
    first, last = filled[0] - 1, filled[-1] + 1
    rows: dict[str, list[str]] = {parsed[at][0]: [] for at in filled}
    unheaded, blocks = list(rows), 0
    for name, values in parsed[first:last]:
        if name and values:
            rows[name] += values
        elif name:  # a line without a name holds p-values
            spelled = list(accumulate(unheaded, "{} {}".format))
            width = spelled.index(name) + 1 if name in spelled else len(name.split())
            shortened = name not in rows and labels.abbreviate(name.split(), unheaded[:width])
            if name in spelled or (shortened and width <= len(unheaded)):
                unheaded, blocks = unheaded[width:], blocks + 1
            elif name not in rows:  # a triangle's rows are blank in its later blocks
                return lines
    if unheaded or blocks < 2:
        return lines
    header = " ".join(str(number) for number in range(1, len(rows) + 1))
    body = (f"{at}. {name} {' '.join(values)}" for at, (name, values) in enumerate(rows.items(), 1))
    return [*lines[:first], header, *body, *lines[last:]]


def _matrix_row(line: str) -> tuple[str, list[str]]:
    words = line.split()
    start = len(words) - len(list(takewhile(_MATRIX_CELL.fullmatch, reversed(words))))
    return " ".join(words[:start]), words[start:]


def _under_header(lines: list[str], at: int) -> list[Row] | None:
    if re.search(r"\.\d\d", lines[at]) or labels.TITLE.match(lines[at]):
        return None
    headers = [lines[at]]
    above = lines[at - 1] if at and not labels.TITLE.match(lines[at - 1]) else ""
    has_means = cells.has_means(_HEADING.findall(lines[at]))
    if (_roles(above) or labels.CORNER.match(above)) and not has_means:
        left, *right = re.split(r"(?i)\b(?:inter)?correlations?\b", above, maxsplit=1)
        headers.append(" ".join([left, lines[at], *right]))  # a header of two lines
    paired = "mean_sd" in _roles(headers[-1])
    rows = labels.unwrap([_row(line, paired=paired) for line in lines[at + 1 :]], lines[at])
    readings = [
        (headings, numbers, certain or not re.search(r"\b1\b", header))
        for numbers, certain in _choices_of_rows(rows, lines[at])
        for header in headers
        for headings in _readings(_numbered(header, [rows[each][0] for each in numbers]))
    ]
    if not readings:
        return None
    announced = labels.PRINTED_DIAGONAL.search(" ".join(lines))
    layouts: dict[object, tuple[list[str], dict[int, Row]]] = {}
    for blanks, diagonal in product((False, True), (True, False)):
        if layouts and (diagonal or announced):
            break
        for (headings, numbers, certain), side in product(readings, ("lower", "upper", "full")):
            meanings = list(map(_meaning, headings))
            if filled := _fill(meanings, rows, numbers, side, diagonal, certain, blanks):
                used = [
                    (each, to) for to, each in enumerate(meanings, 1) if each not in cells.UNUSED
                ]
                said = tuple((each, row[to]) for each, to in used for row in filled.values())
                layouts[said] = headings, filled
    if len(layouts) != 1:
        raise SdlineError(
            "Only spaces part this table's cells, and its rows do not show which column each "
            f"number is in. {_REMEDY}"
        )
    ((headings, filled),) = layouts.values()
    body = [filled.get(place) or _other_row(headings, row) for place, row in enumerate(rows)]
    return [*([line] for line in lines[: at + 1]), ["", *headings], *body]


def _roles(line: str) -> set[cells.Role]:
    return set(filter(None, map(cells.role, _HEADING.findall(line))))


def _meaning(heading: str) -> int | cells.Role | None:
    return cells.column_number(heading) or cells.role(heading)


def _row(line: str, *, paired: bool) -> Row:
    line = re.sub(rf" (?=[{cells.STARS}]+(?: |$))| {labels.COEFFICIENT}(?= -?[.\d-])", "", line)
    line = _ASIDE.sub(r"\1", re.sub(r"(?<=\d) to (?=-?\d)", "-", line))
    line = re.sub(r" ?(±|\+/-) ?", "±", line)
    if paired:
        line = re.sub(r"(?<!\S)(-?[\d.,]+) (?=\([\d.,]+\))", r"\1", line, count=1)
    words = line.split()
    start = len(words)
    while start and _is_cell(words[start - 1]):
        start -= 1
    if not start and (words[0].isalpha() or cells.column_number(words[0])):
        start = 1
    if start and not any(map(str.isalpha, "".join(words[:start]))) and start < len(words):
        start += any(map(str.isalpha, words[start]))  # a variable named "X"
    return [" ".join(words[:start]), *words[start:]]


def _is_cell(word: str) -> bool:
    if re.fullmatch(r"\(\d\d?\)", word):  # a variable's number, after its name
        return False
    return cells.is_value(word) or cells.is_dash(word) or bool(_RANGE.fullmatch(word))


def _choices_of_rows(rows: list[Row], header: str) -> Iterator[tuple[dict[int, int], bool]]:
    """The variables' numbers by row, and whether it is certain which row is the first."""
    printed = {at: n for at, row in enumerate(rows) if (n := cells.numbered(row[0])[0]) is not None}
    if len(printed) > 1:
        first_rows = {number: at for at, number in reversed(printed.items())}
        yield {at: n for at, n in printed.items() if rows[at][1:] or first_rows[n] == at}, True
        return
    named = [
        at
        for at, (label, *_) in enumerate(rows)
        if label and not labels.is_note(label)
        if cells.role(label) is None or (label in header.split() and label.upper() not in "M SD N")
    ]
    if filled := [at for at in named if rows[at][1:]]:
        # A row with no values is a subheading, or a triangle's empty first or last row.
        before, after = (
            [at for at in named if at < filled[0]],
            [at for at in named if at > filled[-1]],
        )
        for first, last in product({(), tuple(before[-1:])}, {(), tuple(after[:1])}):
            places = enumerate((*first, *filled, *last), 1)
            if first or not before or rows[before[-1]][0] not in header:
                yield {at: number for number, at in places}, bool(first or not before)


def _numbered(line: str, names: list[str]) -> str:
    """The header, with each variable's number in place of its name or abbreviation."""
    if re.search(r"\b1\W* \W?2\b", line):
        return line
    numbers = {
        name.casefold(): str(place)
        for place, label in reversed(list(enumerate(names, 1)))
        for name in (label, *labels.short_names(cells.numbered(label)[1]))
        if name == label or not (cells.role(name) or name.isdigit())
    }
    pattern = "|".join(map(re.escape, sorted(numbers, key=len, reverse=True)))
    named, found = re.subn(rf"(?<!\S)(?:{pattern})(?!\S)", lambda m: numbers[m[0]], line.casefold())
    words = line.split()
    for at in range(len(words) - len(names) + 1) if found != len(names) else ():
        if labels.abbreviate(words[at:], names):
            named = " ".join(
                [*words[:at], *sorted({*numbers.values()}, key=int), *words[at + len(names) :]]
            )
    return named


def _readings(header: str) -> list[list[str]]:
    """Words such as "Loading range" may head one column or several, and unknown ones none."""
    words = _HEADING.findall(labels.CORNER.sub("", header))
    numbers = list(filter(None, map(cells.column_number, words)))
    if not numbers or numbers[0] > 2 or numbers != list(range(numbers[0], numbers[-1] + 1)):
        return []
    if len(numbers) == 1 and not any(map(cells.role, words)):
        return []
    choices = []
    for loose, group in groupby(words, lambda word: _meaning(word) in (None, "other")):
        run = list(group)
        # Intervals in brackets were removed from the rows, so a CI heading may have no column.
        known = any(cells.role(word) and word.lower() != "95% ci" for word in run)
        least = int(known) if loose else len(run)
        choices.append([run[:count] for count in range(least, len(run) + 1)])
    if math.prod(map(len, choices)) > _MOST_READINGS:
        return []
    return [list(chain(*choice)) for choice in product(*choices)]


def _fill(
    meanings: list[int | cells.Role | None],
    rows: list[Row],
    numbers: dict[int, int],
    side: str,
    diagonal: bool,
    certain: bool,
    blanks: bool,
) -> dict[int, Row] | None:
    """The variables' rows under one layout, or None if any does not fit it.

    With `blanks`, a variable may lack its reliability and the like, or all its statistics.
    """
    columns = {each: at for at, each in enumerate(meanings, 1) if isinstance(each, int)}
    missing = set(numbers.values()) ^ set(columns)
    last = max(numbers.values())
    spare = {"upper": {1}, "lower": {last} if rows[max(numbers)][1:] else set()}.get(side, {last})
    if missing - spare:
        return None
    filled, counted = {}, meanings[0] in (None, "n", "other")
    for place, own in numbers.items():
        label, *values = rows[place]
        hidden = {
            at
            for n, at in columns.items()
            if side == ("upper" if n < own else "lower") and n != own
        }
        hidden |= set() if diagonal else {columns.get(own, 0)}
        every = [at for at in range(1, len(meanings) + 1) if at not in hidden]
        if len(values) == len(every) + 1 and values[0].isdigit() and not counted:
            label, values = f"{label} {values[0]}", values[1:]  # a name such as "Stress at wave 2"
        unscaled = [at for at in every if meanings[at - 1] not in ("reliability", "validity")]
        bare = [at for at in every if at in columns.values()]
        choices = (every, unscaled, bare) if blanks else (every,)
        chosen = next((each for each in choices if len(each) == len(values)), None)
        if chosen is None:
            return None
        row = [
            label if cells.numbered(label)[0] == own else f"{own}. {label}",
            *[""] * len(meanings),
        ]
        for at, text in zip(chosen, values, strict=True):
            if "mean_sd" in meanings and meanings[at - 1] != "mean_sd" and "(" in text[1:]:
                return None  # a diagonal's brackets were taken for those of the SD
            if not _suits(text, meanings[at - 1], own, side, certain):
                return None
            row[at] = text
        filled[place] = row
    for shift in () if diagonal else (-1, 1):  # the diagonal's marks, all one place off it
        beside = [
            filled[at][columns[n + shift]] for at, n in numbers.items() if n + shift in columns
        ]
        if beside and all(map(cells.is_diagonal_mark, beside)):
            return None
    return filled


def _suits(text: str, meaning: int | str | None, own: int, side: str, certain: bool) -> bool:
    """Whether such a cell can stand in that column, in the row of the variable numbered `own`."""
    if (found := cells.value(text)) is None:
        return cells.is_dash(text) or meaning in cells.UNUSED or text.endswith("%")
    if meaning == own:
        bare = not found.stars and (0 if certain else cells.LEAST_DIAGONAL) < found.first.exact < 1
        return bare or cells.is_diagonal_mark(text)
    if isinstance(meaning, int):  # R prints a correlation of 0.996 as 1.00
        return side == "full" or not (found.enclosed or abs(found.first.exact) > 1)
    return meaning == "mean_sd" or not found.second


def _other_row(headings: list[str], row: Row) -> Row:
    """A row of means or SDs goes under the correlations; anything else stays one cell."""
    label, *values = row
    if (role := cells.role(label)) is None:
        return [" ".join(row)]
    if role == "mean_sd":
        values = re.findall(r"\S+ ?\([^)]*\)|\S+", " ".join(values))
    columns = [at for at, heading in enumerate(headings) if cells.column_number(heading)]
    if len(values) != len(columns):
        if values and role in ("mean", "sd", "mean_sd"):
            raise SdlineError(
                f"The row {label!r} has {len(values)} values for {len(columns)} columns. {_REMEDY}"
            )
        return [label]
    placed = dict(zip(columns, values, strict=True))
    return [label, *(placed.get(at, "") for at in range(len(headings)))]
