"""Where the variables, their statistics and their correlations stand in a grid of cells."""

import re
from dataclasses import dataclass, replace
from itertools import chain, pairwise, product

from sdline.core.errors import SdlineError
from sdline.core.options import advice, option
from sdline.papers import cells, labels

MOST_VARIABLES = 200
_LATEST_HEADER = 20
_LOWEST_RELIABILITY = 0.4
_ROWS_PER_COLUMN = 6  # with rows for p and n, and notes; far more means raw data
_WORD = re.compile(r"(?!n[./]?[as]\b)[^\W\d]{2}", re.I)
_NAMED_NUMBERS = re.compile(r"[^\W\d].* \d*\.\d+\W+\d*\.\d")
_DECIMAL = re.compile(r"-?\d*\.\d\d")
_PANELS = "as in a table with a panel for each group. Give one panel at a time."
_SECOND_LABEL = re.compile(rf"{labels.COEFFICIENT}|correlation|r")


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


def for_raw_data() -> str:
    flag = option("from_data", True)
    way = advice(f"add {flag}", page="use the Data tab", python="use make_table")
    return f"For rows of raw data, {way}."


def find_layout(grid: list[list[str]]) -> Layout:
    grid = [row for row in ([cells.tidy(text) for text in row] for row in grid) if any(row)]
    width = max(map(len, grid), default=0) + 1
    grid = [row + [""] * (width - len(row)) for row in grid]
    margin = min((_label_place(row) for row in grid if sum(map(bool, row)) > 1), default=0)
    grid = [[" ".join(row[: margin + 1]).strip(), *row[margin + 1 :]] for row in grid]
    for at in range(min(len(grid) - 2, _LATEST_HEADER)):
        if layout := _under_header(grid, at):
            _refuse_panel_above([" ".join(row).split() for row in grid[: at + 1]])
            return layout
    raise SdlineError(
        "No table of correlations was found. It needs a row for each variable, under headings "
        "that repeat the variables' numbers or names. " + for_raw_data()
    )


def _refuse_panel_above(lines: list[list[str]]) -> None:
    """The last line is the header. Where spaces part it, it is also the line before, as typed."""
    for at, words in enumerate(lines[:-2]):
        between = " ".join(chain(*lines[at + 1 : -1]))
        if words[-2:] in (lines[-1][-2:], lines[-2][-2:]) and re.search(r"\.\d", between):
            raise SdlineError(f"The headings repeat, {_PANELS}")


def _label_place(row: list[str]) -> int:
    """The first filled cell, or the one before it if the name stands on the lines above."""
    at = next(at for at, text in enumerate(row) if text)
    return max(0, at - bool(_DECIMAL.match(row[at])))


def _under_header(grid: list[list[str]], at: int) -> Layout | None:
    has_upper_row = at and not labels.TITLE.match(grid[at - 1][0])
    body, above = grid[at + 1 :], grid[at - 1] if has_upper_row else [""] * len(grid[at])
    if _counts(body[0]):  # that row is the header
        return None
    start = _label_columns(body)
    header = _realigned(grid[at], above, body, start)
    headings = header[start:]
    if sum(map(bool, headings)) < 2 or any(map(_DECIMAL.match, headings)):
        return None
    for other in (above, body[0]):  # a header of two rows
        headings = [_heading(own, text) for own, text in zip(headings, other[start:], strict=True)]
    body = labels.unwrap(body, " ".join(headings)) if start == 1 else body
    labelled = [row for row in (_row(line, start) for line in body) if row.name]
    if any(re.fullmatch(r"-?\d*\.\d+", row.name) and not row.empty for row in labelled[:1]):
        return None  # the names are lost, and the first column of numbers stands in their place
    printed = {row.number for row in labelled if row.number is not None}
    if not any(number + 1 in printed for number in printed):  # names such as "6 min walk"
        labelled = [replace(row, number=None, name=row.label) for row in labelled]
    if len(labelled) > _ROWS_PER_COLUMN * len(headings):
        return None
    # Variables may be called M or N, as a mediator is; then a heading and a diagonal show it.
    statistic_rows = [row for row in labelled if _is_statistic(row, headings)]
    candidates = [row for row in labelled if row not in statistic_rows]
    # A row called SE may be self-esteem after all.
    doubtful = [row for row in statistic_rows if cells.role(row.name) in cells.UNUSED]
    with_doubtful = [row for row in labelled if row in candidates or row in doubtful]
    choices = [*_choices_of_rows(candidates), *_choices_of_rows(with_doubtful if doubtful else [])]
    matched = [
        (rows, max(_by_heading(headings, rows), _by_position(headings, rows), key=len))
        for rows in choices
    ]
    for rows, columns in sorted(matched, key=lambda each: -len(each[1])):
        certain = _is_certain(rows, labelled, headings)
        is_subheading = not certain and rows[0].empty and cells.has_means(headings)
        if columns and not is_subheading and _lines_up(rows, columns, certain=certain):
            among = labelled[labelled.index(rows[0]) : labelled.index(rows[-1])]
            _refuse_subrows(among, rows, headings)
            notes = [line for line in body if (row := _row(line, start)).empty and not row.number]
            parts = (chain(*grid[:at]), header[:start], chain(*notes))
            text = ". ".join(" ".join(filter(None, part)) for part in parts)
            others = [row for row in labelled if row not in rows]
            _refuse_misfits(headings, rows, columns, others)
            statistics = [row for row in others if row in statistic_rows]
            layout = _layout(headings, rows, columns, statistics, text)
            # A word in the corner, or in a row above the header, may head a column after all.
            loose = header[:start] if header == grid[at] else above[start:] * (_extent(above) > 2)
            _refuse_shifted_diagonal(
                layout, [word for word in loose if word and word not in headings]
            )
            return layout
    return None


def _refuse_subrows(among: list[_Row], variables: list[_Row], headings: list[str]) -> None:
    """With a row for each item or group, the mean beside a variable's name is only the first's."""
    for row in among if cells.has_means(headings) else ():
        text = " ".join(filter(None, [row.label, *row.cells]))
        if row not in variables and not cells.role(row.name) and _NAMED_NUMBERS.match(text):
            raise SdlineError(
                f"The row {text!r} has numbers but is no variable, so the means may be those of "
                "items or groups. Keep one row for each variable."
            )


def _realigned(header: list[str], above: list[str], body: list[list[str]], start: int) -> list[str]:
    """Copying loses a blank corner, and the cells that hang down from a header's upper row."""
    own = header[: _extent(header)]
    names = [row.name for line in labels.unwrap(body, "") if (row := _row(line, start)).name]
    names = [name for name in names[:4] if name in own or not cells.role(name)]
    if _counts(own) or any(labels.abbreviate(own, list(pair)) for pair in pairwise(names[:3])):
        upper = list(filter(None, above[start:]))
        if any(map(cells.role, upper)):  # the columns go in place of the heading that spans them
            spans = [at for at, text in enumerate(upper) if not cells.role(text)] or [len(upper)]
            spans = [at for at, text in enumerate(upper) if "correlation" in text.lower()] or spans
            if len(spans) > 1:
                return header
            own = [*upper[: spans[0]], *own, *upper[spans[0] + 1 :]]
    elif not cells.role(header[0]) or (
        re.fullmatch(r"(?i)n|items", header[0]) and max(map(_extent, body)) <= len(own)
    ):
        return header
    return [*[""] * start, *own, *[""] * len(header)][: len(header)]


def _counts(row: list[str]) -> bool:
    return list(map(cells.column_number, row[:2])) in ([1, 2], [2, 3])


def _extent(row: list[str]) -> int:
    return max((at for at, text in enumerate(row, 1) if text), default=0)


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
    parts = line[: 1 if _SECOND_LABEL.fullmatch(line[1].casefold()) else start]
    number, name = cells.numbered(label := " ".join(parts).strip())
    return _Row(number, name or (f"Variable {number}" if number else ""), label, line[start:])


def _is_statistic(row: _Row, headings: list[str]) -> bool:
    if row.number is not None or cells.role(row.name) is None:
        return False
    own = [text for text, heading in zip(row.cells, headings, strict=True) if heading == row.name]
    if own and cells.role(row.name) in cells.UNUSED:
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
            raise SdlineError(f"The variables' numbers repeat, {_PANELS}")
        return [numbered]
    if not filled:
        return []
    first, last = rows.index(filled[0]), rows.index(filled[-1])
    choices = [filled, rows[max(first - 1, 0) : first] + filled, filled + rows[last + 1 : last + 2]]
    return [choice for choice in choices if len(choice) > 1]


def _by_heading(headings: list[str], rows: list[_Row]) -> dict[int, int]:
    """Each column of correlations, to the place of its variable among the rows."""
    by_number = {row.number or place + 1: place for place, row in enumerate(rows)}
    spellings: dict[str, list[int]] = {}
    for place, row in enumerate(rows):
        for spelling in labels.short_names(row.name):
            spellings.setdefault(labels.letters(spelling), []).append(place)
    columns: dict[int, int] = {}
    numbers = {at: cells.numbered(heading)[0] for at, heading in enumerate(headings)}
    if sum(number in by_number for number in numbers.values()) >= max(len(rows) - 1, 1):
        if any(number not in by_number for number in numbers.values() if number and number < 90):
            return {}
        columns = {at: by_number[number] for at, number in numbers.items() if number in by_number}
    else:
        for at, heading in enumerate(headings):
            if heading and len(set(places := spellings.get(labels.letters(heading), []))) == 1:
                columns[at] = places[0]
    if len(set(columns.values())) < len(columns):
        raise SdlineError(f"A variable heads two columns, {_PANELS}")
    missing = set(range(len(rows))) - set(columns.values())
    return columns if missing in (set(), {0}, {len(rows) - 1}) else {}


def _by_position(headings: list[str], rows: list[_Row]) -> dict[int, int]:
    """A run of headings that abbreviate the names, or that stand over one unbroken diagonal."""
    starts = [
        start
        for start in range(len(headings) - len(rows) + 1)
        if labels.abbreviate(headings[start:], [row.label for row in rows])
        or all(
            cells.is_diagonal_mark(row.cells[at])
            and headings[at]
            and not (cells.is_value(headings[at]) or cells.role(headings[at]) in ("mean", "sd"))
            for at, row in enumerate(rows, start)
        )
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
    if any(found.stars for found in numbers):
        return False
    marks = [text for text in diagonal[1:] if text[:1] not in "([" and cells.is_diagonal_mark(text)]
    if rows[0].empty and rows[0].number is None and 0 < len(marks) == len(diagonal) - 1:
        return False  # a variable would have its mark too, so this row is a subheading
    if numbers and not certain:
        if min(found.first.value for found in numbers) > cells.LEAST_DIAGONAL:
            raise SdlineError(
                f"It is unclear whether {rows[0].name!r} is the first variable, and so whether the "
                "diagonal is printed. Number the variables."
            )
        return False
    if negative and (len(negative) < len(numbers) or max(f.first.value for f in negative) > -0.5):
        return False
    return any(
        cells.is_value(row.cells[at])
        for place, row in enumerate(rows)
        for at, other in columns.items()
        if other != place
    )


def _refuse_misfits(
    headings: list[str], rows: list[_Row], columns: dict[int, int], others: list[_Row]
) -> None:
    """Each sign that a cell, a heading or a row has been left out of its place."""
    if len(rows) > MOST_VARIABLES:
        raise SdlineError(f"The table has {len(rows)} variables; the limit is {MOST_VARIABLES}.")
    end = _extent(headings)
    numeric_start = 0 in columns or cells.role(headings[0]) in ("mean", "mean_sd")
    misfits = [
        row
        for row in rows
        if any(map(cells.is_value, row.cells[end:]))
        or (len(columns) == len(rows) and any(map(cells.is_dash, row.cells[end:])))
        or (numeric_start and _WORD.match(row.cells[0]) and not cells.is_value(row.cells[0]))
        or any(map(_DECIMAL.match, row.name.split()))
    ]
    # A column next to the matrix is a missed variable if it has a mean or a row's name.
    beside = {min(columns) - 1, max(columns) + 1} & set(range(end))
    for at, row in product((at for at in beside if not cells.role(headings[at])), others):
        has_mean = cells.role(row.name) in ("mean", "sd", "mean_sd") and row.cells[at]
        if has_mean or (
            not labels.is_note(row.label) and labels.abbreviate([headings[at]], [row.name])
        ):
            misfits.append(row)
    if misfits:
        raise SdlineError(
            f"The row of {misfits[0].name!r} does not fit the headings, so its cells may have "
            "shifted. Give each column a heading, and quote names that hold a comma."
        )


def _refuse_shifted_diagonal(layout: Layout, loose_words: list[str]) -> None:
    """A triangle that is one column out still looks like a triangle, but its diagonal does not."""
    diagonal = [text for (row, column), text in layout.matrix.items() if row == column]
    beside = [text for (row, column), text in layout.matrix.items() if abs(row - column) == 1]
    marks = list(map(cells.is_diagonal_mark, diagonal))
    has_ones = any(re.fullmatch(r"1(\.0*)?", text) for text in beside) and not all(marks)
    bare = [] if any(marks) else [v.first.value for v in map(cells.value, diagonal) if v]
    if labels.PRINTED_DIAGONAL.search(layout.prose) or "diagonal" in layout.prose.lower():
        bare = []
    unknown = [
        w for w in loose_words if not (labels.CORNER.search(w) or "correlation" in w.lower())
    ]
    if has_ones or not any(map(cells.is_value, beside)):
        sign = "The cells next to the diagonal are blank or 1"
    elif any(abs(value) < _LOWEST_RELIABILITY for value in bare):
        sign = "The diagonal holds small numbers that no note explains"
    elif unknown and (bare or unknown[0] in layout.names):
        sign = f"{unknown[0]!r} may head a column of numbers"
    else:
        return
    raise SdlineError(
        f"{sign}, so the columns may have shifted. Give each column a heading in one row, with "
        "'Variable' over the names, and keep each row's blank cells."
    )


def _layout(
    headings: list[str],
    rows: list[_Row],
    columns: dict[int, int],
    statistic_rows: list[_Row],
    prose: str,
) -> Layout:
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
    unused = [heading for heading, _ in lines if cells.role(heading) in cells.UNUSED]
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
