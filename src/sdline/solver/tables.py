"""A small table as a book prints it: two rows, two columns, points, or a grid of frequencies."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, pairwise

from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.core.typed import PLAIN_SIGNS, parse_number

NUMBER = r"[-+]?[$£€₹]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?(?:/\d+)?%?"
THOUSANDS = r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"
UNKNOWN = "?"
"""Stands for the one value that a question leaves to be found from a mean."""
GAP = re.compile(r"NA|[Nn]/[Aa]|[Nn]a[Nn]")
_GROUPED = re.compile(f"-?[$£€₹]?{THOUSANDS}")
_CLASS = re.compile(r"(-?[\d.]+)-(-?[\d.]+)")
_VALUE = re.compile("|".join([NUMBER, _CLASS.pattern, re.escape(UNKNOWN), GAP.pattern]))
_POINT = re.compile(rf"\( ?({NUMBER}) ?, ?({NUMBER}) ?\)[ ,;]*(?:and )?")
_RULED = re.compile(r"\t|\||&|;|:(?= )| {2,}")
_COUNTS = re.compile(r"(?i)f|freq\w*|counts?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_TOTAL = re.compile(r"(?i)totals?|sum|Σ|all")
_NO_CASE = re.compile(rf"{_TOTAL.pattern}|means?|averages?|s\.?d\.?")
_FEWEST_BEFORE_TOTALS = 4
_ROW_NUMBERS = re.compile(
    r"(?i)|#|i|no\.?|s\.? ?no\.?|id|obs\w*|student|subject|pair|pupil|candidate|competitor|entry"
)


@dataclass(frozen=True, slots=True)
class Column:
    label: str
    values: Sequence[str]


@dataclass(frozen=True, slots=True)
class Data:
    first: Column
    second: Column
    counts: Column | None = None
    notes: Sequence[str] = ()
    others: Sequence[Column] = ()
    """Further lists of the table, which names may choose instead."""
    is_table: bool = False


def values_in(text: str) -> list[str]:
    """Where spaces separate the values, a comma inside one marks its thousands.

    >>> values_in("[2,4,5]"), values_in("1,200 950 2,400"), values_in("1,200, 1,350, 990")
    (['2', '4', '5'], ['1200', '950', '2400'], ['1200', '1350', '990'])
    """
    parts = re.split(r"[,;]?\s+|;", text.translate(PLAIN_SIGNS).strip("[]{}() \n,;"))
    mixed = "," in text and re.search(r"\d+ \d+/\d+", text)
    if mixed:
        raise SdlineError(f"{mixed[0]!r} could be one number or two. Type it as a decimal.")
    if len(parts) > 2 and all("," not in p or _GROUPED.fullmatch(p) for p in parts):
        return [part.replace(",", "") for part in parts]
    is_spaced = (len(parts) > 2 or ";" in text.strip(" ;")) and not re.search(r",\s", text)
    doubtful = (
        is_spaced and all(p.count(",") < 2 for p in parts) and re.search(r"[^\s;]+,[^\s;]+", text)
    ) or re.match(r"\d\d?,\d{3}(?=(?:,\d\d?,\d{3})+$)", ",".join(parts) * (len(parts) == 1))
    if doubtful:
        raise SdlineError(
            f"{doubtful[0]!r} could be one number or two. Use a decimal point and no thousands "
            "separator, and put a space between values."
        )
    values = [value for part in parts for value in part.split(",")]
    if odd := next((value for value in values[1:] if re.fullmatch(r"0\d\d", value)), None):
        raise SdlineError(f"A list holds {odd!r}. Type its numbers with no thousands separator.")
    return values


def without_thousands_commas(text: str) -> str:
    return re.sub(rf"(?<![\d.,]){THOUSANDS}(?!,?\d)", lambda n: n[0].replace(",", ""), text)


def exact(name: str, text: str) -> Fraction:
    """A value of a list. A class, such as 10-20, stands at its midpoint."""
    if limits := _CLASS.fullmatch(text):
        return (exact(name, limits[1]) + exact(name, limits[2])) / 2
    return parse_number(name, re.sub(r"[$£€₹]|%$", "", text)).exact


def _is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell))


def read_points(text: str) -> tuple[Data | None, str]:
    """Points such as (1, 2), (3, 5), and the rest of the text."""
    plain = text.translate(PLAIN_SIGNS)
    points = _POINT.findall(plain)
    if len(points) < 2 or re.search(r"(?i)ci ?[=:]? ?\(|F ?\(", text):
        return None, text
    xs, ys = zip(*points, strict=True)
    rest = re.sub(r"(?i)\b(?:points|data) ?[=:]|[{}\[\]]", " ", _POINT.sub(" ", plain))
    return Data(Column("x", xs), Column("y", ys)), rest


def read_table(text: str) -> tuple[Data | None, str]:
    """The table among some lines, and the lines that hold other givens."""
    lines = [line for line in text.splitlines() if re.search(r"\w", line) and line[:4] != "sep="]
    givens = [line for line in lines if re.search(r"[=<>≤≥]", line)]
    rows = [_cells(line) for line in lines if line not in givens]
    rows = [row for row in rows if any(row)]
    numeric = [row for row in rows if any(map(_is_value, row))]
    if len(numeric) < 2 and not _orders(rows):
        return None, text
    filled = _without_totals(_without_empty_columns(rows))
    whole = max(filled, key=lambda row: len(_labelled(row).values))
    filled = [[cell or "NA" for cell in row] if _has_gap(row, whole) else row for row in filled]
    data = _orders(rows) or _grid(rows, ruled="\t" in text) or _across(filled) or _down(filled)
    return (replace(data, is_table=True), "\n".join(givens)) if data else (None, text)


def _without_empty_columns(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """In a whole table, a column of remarks after the first numbers counts as empty."""
    used = {at for row in rows for at, cell in enumerate(row) if cell}
    numeric = {at for row in rows for at, cell in enumerate(row) if _is_value(cell)}
    if len(rows) > 3 and len({*map(len, rows)}) == 1 and len(numeric) > 1:
        used = {at for at in used if at in numeric or at < min(numeric)}
    return [[cell for at, cell in enumerate(row) if at in used] for row in rows]


def _without_totals(rows: list[list[str]]) -> list[list[str]]:
    """Less the last cell of each row, where the first row calls it a total or a mean."""
    if len(rows) < 2 or not _NO_CASE.fullmatch(rows[0][-1].split(" ")[-1]):
        return rows
    kept = [rows[0][:-1]] if any(map(_is_value, rows[0])) else []
    is_across = kept or (len(rows) == 3 and all(_labelled(row).label for row in rows[1:]))
    return kept + [row[:-1] for row in rows[1:]] if is_across and len(rows[1]) > 4 else rows


def _cells(line: str) -> list[str]:
    """A label of several words stays one cell, if the line's own ruling does not say otherwise."""
    line = line.translate(PLAIN_SIGNS).replace("\xa0", " ")
    if re.search('",|,"', line):
        line = "\t".join(next(csv.reader([line])))
    line = line.replace('"', "")
    line = re.sub(r"(?<=\d)(?: - | to )(?=\d)", "-", line) if _RULED.search(line) else line
    line = line.strip().removesuffix("\\\\").strip(" |")
    cells: list[str] = []
    for part in _RULED.split(line) if re.search(r"[\s|;&]", line) else line.split(","):
        words = part.replace(", ", " ,").split()
        if part != line and words and not any(map(_is_value, words[-2:-1] + words[:1])):
            cells.append(part.strip())  # such as "Judge 1"
            continue
        if (
            len(words) > 1
            and part == line
            and re.search(r"[^\W\d],|,[^\W\d]", part)
            and ", " not in part
        ):
            cells += part.split(",")
            continue
        words = [word if re.fullmatch(",[a-zA-Z]", word) else _plain(word) for word in words]
        for is_value, group in groupby(words, lambda word: _is_value(word) or word in ("-", "--")):
            run = list(group)
            cells += run if is_value else [" ".join(run)]
        cells += [""] * (not words)
    return [value for cell in cells for value in _unpacked(cell.strip())]


def _plain(word: str) -> str:
    bare = word.strip(",")
    return bare.replace(",", "") if _GROUPED.fullmatch(bare) else bare


def _unpacked(cell: str) -> list[str]:
    """A row may be typed as a label and then a list, such as x: 2,4,5."""
    if _GROUPED.fullmatch(cell):
        return [cell.replace(",", "")]
    if packed := re.fullmatch(rf"(.*? )?({NUMBER}(?:,{NUMBER}){{2,}})", cell):
        return [*filter(None, [(packed[1] or "").strip()]), *values_in(packed[2])]
    return [cell.rstrip(":")]


def _labelled(row: Sequence[str]) -> Column:
    start = len(row)
    while start and _is_value(row[start - 1]):
        start -= 1
    return Column(" ".join(row[:start]).strip(), row[start:])


def _orders(rows: Sequence[Sequence[str]]) -> Data | None:
    """Two judges' orders of the same lettered items, as ranks."""
    found = [re.fullmatch(r"(.*?)((?: [A-Z]\b){4,})", " " + " ".join(row)) for row in rows]
    orders = [(match[1].strip(), match[2].split()) for match in found if match]
    if len(orders) != 2 or len({*orders[0][1]}) != len(orders[0][1]):
        return None
    items = sorted(orders[0][1])
    if sorted(orders[1][1]) != items:
        return None
    first, second = (
        Column(label, [str(order.index(item) + 1) for item in items]) for label, order in orders
    )
    return Data(first, second, notes=[f"Each row is read as an order of {', '.join(items)}."])


def _across(rows: Sequence[Sequence[str]]) -> Data | None:
    """A row for each variable. A list that was pasted one value to a line is joined up again."""
    if sum(len(row) == 1 for row in rows) == len(rows):
        cells = [row[0] for row in rows]
        starts = [at for at, cell in enumerate(cells) if not _is_value(cell)]
        rows = [cells[a:b] for a, b in pairwise([*starts, len(cells)])]
    fewest = 2 if len(rows) == 2 and all(_labelled(row).label for row in rows) else 3
    lists = [column for column in map(_labelled, rows) if len(column.values) >= fewest]
    labels = [column.label for column in lists]
    if len(lists) == 4 and labels[:2] == labels[2:] and labels[0] != labels[1]:  # it ran on
        lists = [replace(a, values=[*a.values, *b.values]) for a, b in (lists[::2], lists[1::2])]
    if len(lists) > 3 or (len(lists) == 3 and not all(labels[1:])):
        return None
    lists = _with_numbered_labels(lists)
    longest = max((len(column.values) for column in lists), default=0)
    for row in rows:
        label = row[: len(row) - len(_labelled(row).values)]
        if any(map(_is_value, label[1:-1])) and sum(map(_is_value, row)) + 1 == longest:
            raise SdlineError(f"A row of the table holds {label[-1]!r}, which is not a number.")
    if len(lists) < 2:
        return None
    return _data(lists)


def _with_numbered_labels(lists: list[Column]) -> list[Column]:
    """In "Judge 1 3 5 2" above "Judge 2 4 1 2", the first numbers belong to the labels."""
    pair = lists[-2:]
    is_twin = len(pair) == 2 and pair[0].label and pair[0].label == pair[1].label
    if is_twin and [column.values[0] for column in pair] == ["1", "2"]:
        return lists[:-2] + [Column(f"{c.label} {c.values[0]}", c.values[1:]) for c in pair]
    return lists


def _numbers_the_cases(first: Column, *others: Column) -> bool:
    """1, 2, 3 and so on, unless these are the ranks that one of three judges gave."""
    are_ranks = all({*each.values} <= {*first.values} for each in others)
    counts_up = [*first.values] == [str(i + 1) for i in range(len(first.values))]
    return counts_up and bool(_ROW_NUMBERS.fullmatch(first.label) or not are_ranks)


def _down(rows: Sequence[Sequence[str]]) -> Data | None:
    """A column for each variable, perhaps after one that names the cases."""
    rows = [row for row in rows if not (_NO_CASE.fullmatch(row[0]) and _is_value(row[-1]))]
    body = [row for row in rows if len(_labelled(row).values) > 1]
    if len(body) < 2:
        return None
    top = rows.index(body[0])
    width = len(_labelled(body[0]).values)
    years = [all(map(_YEAR.fullmatch, _labelled(row).values)) for row in body]
    if years[0] and not any(years[1:]) and len(body) > 2:  # they head the columns
        top, body = top + 1, body[1:]
    elif (
        top
        and len(rows[top - 1]) <= len(body[0]) + _is_value(rows[top - 1][0])
        and _is_broken(rows[top - 1], body[0])
    ):
        top -= 1
    for row in rows[top:]:
        if len(_labelled(row).values) != width:
            if not any(map(_is_value, row)) and rows.index(row) > rows.index(body[-1]):
                continue  # a caption below
            raise SdlineError(
                f"The table's row {' '.join(row)!r} does not hold {width} numbers like the first."
            )
    labels = list(rows[top - 1]) if top else []
    if len(labels) == 1:
        labels = re.findall(r"[^\s,(]+(?:,? ?\([^)]*\))*", labels[0])
    named = len(body[0]) - width
    labels = labels[-width:] if width <= len(labels) <= width + named else [""] * width
    values = zip(*(_labelled(row).values for row in body), strict=True)
    columns = [Column(label, column) for label, column in zip(labels, values, strict=True)]
    return _data(columns)


def _has_gap(row: Sequence[str], whole: Sequence[str]) -> bool:
    """Whether a row of numbers has empty cells only where a `whole` row has numbers."""
    pairs = zip(row, whole, strict=False)
    is_like = len(row) == len(whole) and all(cell or _is_value(other) for cell, other in pairs)
    return is_like and any(map(_is_value, row))


def _is_broken(above: Sequence[str], first: Sequence[str]) -> bool:
    """Whether the row above the first whole one is a case with a bad cell, and not a heading."""
    has_numbers = any(_is_value(a) and _is_value(b) for a, b in zip(above, first, strict=False))
    return has_numbers and not re.match("(?i)table|exercise|question", above[0])


def _data(columns: Sequence[Column]) -> Data:
    if len(columns) == 2 or (len(columns) == 3 and _COUNTS.fullmatch(columns[2].label)):
        return Data(columns[0], columns[1], *columns[2:])  # type: ignore[arg-type]
    if len(columns) == 3 and _numbers_the_cases(*columns):
        note = f"{columns[0].label or 'The first list'} is taken to number the cases."
        return Data(columns[1], columns[2], notes=[note], others=columns[:1])
    return Data(columns[0], columns[1], others=columns[2:])


def chosen(data: Data, is_named: Callable[[Column], bool]) -> Data:
    """Of a table with more than two lists, the two that the question names."""
    if not data.others:
        return data
    columns = [data.first, data.second, *data.others]
    named = [column for column in columns if is_named(column)]
    if len(named) == 2 and not any(_COUNTS.fullmatch(column.label) for column in columns):
        return Data(named[0], named[1], is_table=True)
    if data.notes and not is_named(data.others[0]):  # the spare list numbers the cases
        return data
    raise SdlineError(
        f"The table holds {len(columns)} lists of numbers. Choose two by their headings, with "
        f"{option('name_x')} and {option('name_y')}, or call a third f if it holds frequencies."
    )


def whole_cases(data: Data) -> Data:
    """Less the pairs with a gap, and a table's last pair if it can only be the totals."""
    columns = [column for column in (data.first, data.second, data.counts) if column]
    if len({len(column.values) for column in columns}) > 1:
        return data
    every = list(zip(*(column.values for column in columns), strict=True))
    cases = [case for case in every if not any(map(GAP.fullmatch, case))]
    notes = [f"Pairs with a gap are left out: {len(every) - len(cases)}."] * (cases != every)
    if data.is_table and len(cases) > _FEWEST_BEFORE_TOTALS and not data.counts:
        plain = all(re.fullmatch(NUMBER, value) for case in cases for value in case)
        lists = [[exact("xs", value) for value in c] for c in zip(*cases, strict=True) if plain]
        if lists and all(min(each) >= 0 and sum(each[:-1]) == each[-1] for each in lists):
            notes.append(
                f"The last pair, {' and '.join(cases.pop())}, is left out as the totals of the "
                "rest. If it is a case, move it."
            )
    kept = (Column(c.label, [case[at] for case in cases]) for at, c in enumerate(columns))
    return replace(Data(*kept), notes=[*data.notes, *notes])  # type: ignore[arg-type]


def _grid(rows: Sequence[Sequence[str]], *, ruled: bool) -> Data | None:
    """Values or classes along the top and down the side, and a frequency in each cell."""
    top = next((at for at, row in enumerate(rows) if sum(map(_is_value, row)) > 1), len(rows))
    if len(rows) - top < 3:
        return None
    header, *body = rows[top:]
    has_totals = bool(_TOTAL.fullmatch(header[-1]))
    heading = _labelled(header[: len(header) - has_totals])
    across = heading.values
    footer = body.pop() if _TOTAL.fullmatch(body[-1][0]) else None
    widest = max(map(len, body))
    has_totals = has_totals or (widest == len(across) + 2 and footer is not None)
    if widest != len(across) + 1 + has_totals or not all(_is_value(row[0]) for row in body):
        return None
    counts = []
    for row in body:
        blanks = [""] * (widest - len(row)) * (ruled and not has_totals)  # at the end of a line
        cells = [cell.strip("-") or "0" for cell in (*row[1:], *blanks)]
        if len(cells) < widest - 1 or not all(map(str.isdigit, cells)):
            raise SdlineError(
                f"The row for {row[0]} needs {widest - 1} whole frequencies. Type 0 or - for none."
            )
        counts.append([int(cell) for cell in cells[: len(across)]])
        _check_total(f"row for {row[0]}", sum(counts[-1]), cells[len(across) :])
    for at, column in enumerate(zip(*counts, strict=True)):
        _check_total(f"column for {across[at]}", sum(column), (footer or [])[at + 1 : at + 2])
    filled = [
        (value, row[0], str(count))
        for row, row_counts in zip(body, counts, strict=True)
        for value, count in zip(across, row_counts, strict=True)
        if count
    ]
    if not filled:
        raise SdlineError("Every frequency in the table is 0.")
    above = [cell for row in rows[:top][-1:] for cell in row if cell and not _TOTAL.fullmatch(cell)]
    side, along = _grid_labels(heading.label, above)
    tops, sides, frequencies = zip(*filled, strict=True)
    note = f"{along or 'x'} is read along the top of the table, and {side or 'y'} down its side."
    return Data(Column(along, tops), Column(side, sides), Column("f", frequencies), [note])


def _check_total(where: str, total: int, printed: Sequence[str]) -> None:
    if printed and printed[0] != str(total):
        raise SdlineError(f"The {where} adds up to {total}, but its total is {printed[0]}.")


def _grid_labels(corner: str, above: Sequence[str]) -> tuple[str, str]:
    """Of the side and of the top. A corner holds both as side\\top, or the side's alone."""
    both = [label.strip() for label in re.split(r"[\\/]", corner)]
    if len(both) == 2:
        labels = [label.strip("↓→ ") for label in both]
        return (labels[1], labels[0]) if "→" in both[0] else (labels[0], labels[1])
    side, along = corner or (above[0] if len(above) > 1 else ""), above[-1] if above else ""
    other = {"x": "y", "y": "x"}
    return side or other.get(along.lower(), ""), along or other.get(side.lower(), "")
