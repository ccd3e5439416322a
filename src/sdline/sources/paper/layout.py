"""Where the variables, their statistics and their correlations stand in a grid of cells."""

import re
from dataclasses import dataclass, replace

from sdline.core.errors import SdlineError
from sdline.sources.paper import cells

MOST_VARIABLES = 200
_LATEST_HEADER = 20
_ROWS_PER_COLUMN = 6  # with rows for p and n, and notes; far more means raw data
_WORD = re.compile(r"(?!n[./]?[as]\b)[^\W\d]{2}", re.I)
_SECOND_LABEL = re.compile(r"pearson(?:['’]s)?(?: correlation| r)?|correlation(?: coefficient)?|r")


@dataclass(frozen=True, slots=True)
class Layout:
    """Texts by variable. Variables count from 0, in the order of the rows."""

    numbers: list[int]
    names: list[str]
    matrix: dict[tuple[int, int], str]
    statistics: list[tuple[cells.Role, dict[int, str]]]
    """Each column or row of means, SDs and the like, in reading order."""
    unused: list[str]
    """Headings of the columns and rows that were left alone."""
    prose: str
    """The title and the notes."""


@dataclass(frozen=True, slots=True, eq=False)
class _Row:
    number: int | None
    name: str
    label: str
    cells: list[str]

    @property
    def empty(self) -> bool:
        return not any(cells.is_value(text) or cells.is_dash(text) for text in self.cells)


def find_layout(grid: list[list[str]]) -> Layout:
    grid = [row for row in ([cells.tidy(text) for text in row] for row in grid) if any(row)]
    width = max(map(len, grid), default=0) + 1
    grid = [row + [""] * (width - len(row)) for row in grid]
    margin = min((_indent(row) for row in grid if sum(map(bool, row)) > 1), default=0)
    grid = [[" ".join(row[: margin + 1]).strip(), *row[margin + 1 :]] for row in grid]
    for at in range(min(len(grid) - 2, _LATEST_HEADER)):
        if layout := _under_header(grid, at):
            return layout
    raise SdlineError(
        "No table of correlations was found. It needs a row for each variable, under headings "
        "that repeat the variables' numbers or names. For rows of raw data, add --from-data."
    )


def _indent(row: list[str]) -> int:
    return next(at for at, text in enumerate(row) if text)


def _under_header(grid: list[list[str]], at: int) -> Layout | None:
    header, body = grid[at], grid[at + 1 :]
    start = _label_columns(body)
    if cells.role(header[0]) in ("mean", "mean_sd") or header[:2] == ["1", "2"]:
        header = [""] * start + header[:-start]  # the blank corner was lost in copying
    headings = header[start:]
    if sum(map(bool, headings)) < 2:
        return None
    for other in (*grid[max(at - 1, 0) : at], body[0]):  # a header of two rows
        headings = [_heading(own, text) for own, text in zip(headings, other[start:], strict=True)]
    labelled = [row for row in (_row(line, start) for line in body) if row.name]
    printed = {row.number for row in labelled if row.number is not None}
    if not any(number + 1 in printed for number in printed):  # names such as "6 min walk"
        labelled = [replace(row, number=None, name=row.label) for row in labelled]
    if len(labelled) > _ROWS_PER_COLUMN * len(headings):
        return None
    # Variables may be called M or N, as a mediator is; then a heading and a diagonal show it.
    statistic_rows = [row for row in labelled if _is_statistic(row, headings)]
    candidates = [row for row in labelled if row not in statistic_rows]
    # A row called SE may be self-esteem after all.
    doubtful = [row for row in statistic_rows if cells.role(row.name) == "other"]
    with_doubtful = [row for row in labelled if row in candidates or row in doubtful]
    for rows in (
        *_choices_of_rows(candidates),
        *_choices_of_rows(with_doubtful if doubtful else []),
    ):
        columns = _by_heading(headings, rows) or _by_diagonal(headings, rows)
        if columns and _lines_up(rows, columns, certain=_is_certain(rows, labelled, headings)):
            notes = [line for line in body if not (any(line[start:]) or _row(line, start).number)]
            prose = [*grid[:at], header[:start], *notes]
            text = " ".join(text for line in prose for text in line if text)
            return _layout(
                headings, rows, columns, [r for r in statistic_rows if r not in rows], text
            )
    return None


def _heading(own: str, other: str) -> str:
    """From a header's two rows, as with "Standard" over "deviation"."""
    choices = (own, f"{other} {own}".strip(), f"{own} {other}".strip())
    return next(filter(cells.role, choices), own)


def _label_columns(body: list[list[str]]) -> int:
    """Two where the numbers have a column of their own, or each variable has rows for r and p."""
    own_numbers = [row for row in body if cells.numbered(row[0])[1] == "" and row[0]]
    named = [row for row in own_numbers if row[1] and not cells.is_value(row[1])]
    second = [row for row in body if _SECOND_LABEL.fullmatch(row[1].casefold())]
    return 2 if len(second) > 1 or 1 < len(named) == len(own_numbers) else 1


def _row(line: list[str], start: int) -> _Row:
    labels = line[:start]
    if start == 2 and _SECOND_LABEL.fullmatch(labels[1].casefold()):
        labels = labels[:1]
    number, name = cells.numbered(label := " ".join(labels).strip())
    return _Row(number, name or (f"Variable {number}" if number else ""), label, line[start:])


def _is_statistic(row: _Row, headings: list[str]) -> bool:
    if row.number is not None or cells.role(row.name) is None:
        return False
    own = [text for text, heading in zip(row.cells, headings, strict=True) if heading == row.name]
    if own and cells.role(row.name) == "other":
        return False
    return not any(cells.is_value(text) and cells.is_diagonal_mark(text) for text in own)


def _choices_of_rows(rows: list[_Row]) -> list[list[_Row]]:
    """The rows that may be the variables. An empty one is a subheading, or a triangle's tip."""
    numbered: list[_Row] = []
    for row in rows:
        footnote = row.empty and any(row.number == other.number for other in numbered)
        if row.number is not None and not footnote:
            numbered.append(row)
    filled = [row for row in rows if not row.empty]
    if len(numbered) > 1 and 2 * len(numbered) > len(filled):
        if len({row.number for row in numbered}) < len(numbered):
            if all(row.name.startswith("Variable ") for row in numbered):
                return []
            raise SdlineError(
                "The variables' numbers repeat, as in a table with a panel for each group. "
                "Give one panel at a time."
            )
        return [numbered]
    if not filled:
        return []
    first, last = rows.index(filled[0]), rows.index(filled[-1])
    choices = [filled, rows[max(first - 1, 0) : first] + filled, filled + rows[last + 1 : last + 2]]
    return [choice for choice in choices if len(choice) > 1]


def _key(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _by_heading(headings: list[str], rows: list[_Row]) -> dict[int, int]:
    """Each column of correlations, to the place of its variable among the rows."""
    by_number = {row.number or place + 1: place for place, row in enumerate(rows)}
    spellings: dict[str, list[int]] = {}
    for place, row in enumerate(rows):
        for spelling in cells.short_names(row.name):
            spellings.setdefault(_key(spelling), []).append(place)
    columns: dict[int, int] = {}
    numbers = {at: cells.numbered(heading)[0] for at, heading in enumerate(headings)}
    if sum(number in by_number for number in numbers.values()) >= max(len(rows) - 1, 1):
        if any(number not in by_number for number in numbers.values() if number and number < 90):
            return {}
        columns = {at: by_number[number] for at, number in numbers.items() if number in by_number}
    else:
        for at, heading in enumerate(headings):
            if heading and len(set(places := spellings.get(_key(heading), []))) == 1:
                columns[at] = places[0]
    if len(set(columns.values())) < len(columns):
        raise SdlineError(
            "A variable heads two columns, as in a table with a panel for each group. "
            "Give one panel at a time."
        )
    missing = set(range(len(rows))) - set(columns.values())
    return columns if missing in (set(), {0}, {len(rows) - 1}) else {}


def _by_diagonal(headings: list[str], rows: list[_Row]) -> dict[int, int]:
    """Where the headings are abbreviations, one unbroken diagonal still shows the columns."""
    starts = [
        start
        for start in range(len(headings) - len(rows) + 1)
        if all(cells.is_diagonal_mark(row.cells[start + place]) for place, row in enumerate(rows))
        and all(text and not cells.is_value(text) for text in headings[start : start + len(rows)])
    ]
    return {starts[0] + place: place for place in range(len(rows))} if len(starts) == 1 else {}


def _is_certain(rows: list[_Row], labelled: list[_Row], headings: list[str]) -> bool:
    """Whether the labels alone say which column is a row's own."""
    by_name = not any(cells.numbered(heading)[0] for heading in headings)
    return (
        rows[0].number is not None
        or by_name
        or (labelled[: len(rows)] == rows and not rows[0].empty)
    )


def _lines_up(rows: list[_Row], columns: dict[int, int], *, certain: bool) -> bool:
    diagonal = [rows[place].cells[at] for at, place in columns.items()]
    bare = [cells.value(text) for text in diagonal if text and not cells.is_diagonal_mark(text)]
    numbers = [found for found in bare if found]
    # A spreadsheet turns (0.70) into −0.7, but it does so to the whole diagonal.
    negative = [found for found in numbers if found.first.exact < 0]
    if any(found.starred for found in numbers) or (numbers and not certain):
        return False
    if negative and (len(negative) < len(numbers) or max(f.first.value for f in negative) > -0.5):
        return False
    return any(
        cells.is_value(row.cells[at])
        for place, row in enumerate(rows)
        for at, other in columns.items()
        if other != place
    )


def _layout(
    headings: list[str],
    rows: list[_Row],
    columns: dict[int, int],
    statistic_rows: list[_Row],
    prose: str,
) -> Layout:
    if len(rows) > MOST_VARIABLES:
        raise SdlineError(f"The table has {len(rows)} variables; the limit is {MOST_VARIABLES}.")
    end = max(at for at, heading in enumerate(headings) if heading) + 1
    numeric_start = 0 in columns or cells.role(headings[0]) in ("mean", "mean_sd")
    for row in rows:
        spilt_name = (
            numeric_start and _WORD.match(row.cells[0]) and not cells.is_value(row.cells[0])
        )
        if spilt_name or any(map(cells.is_value, row.cells[end:])):
            raise SdlineError(
                f"The row of {row.name!r} does not fit the headings, so its cells may have "
                "shifted. Give each column a heading, and quote names that hold a comma."
            )
    lines = [
        (heading, {place: row.cells[at] for place, row in enumerate(rows)})
        for at, heading in enumerate(headings)
        if heading and at not in columns
    ]
    lines += [
        (row.name, {place: row.cells[at] for at, place in columns.items()})
        for row in statistic_rows
    ]
    roles = [(cells.role(heading) or "other", texts) for heading, texts in lines]
    unused = [heading for heading, _ in lines if cells.role(heading) in (None, "other")]
    return Layout(
        numbers=[row.number or place + 1 for place, row in enumerate(rows)],
        names=[row.name for row in rows],
        matrix={
            (place, other): row.cells[at]
            for place, row in enumerate(rows)
            for at, other in columns.items()
        },
        statistics=roles,
        unused=list(dict.fromkeys(unused)),
        prose=prose,
    )
