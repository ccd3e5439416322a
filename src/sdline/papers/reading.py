"""From a file or pasted text to a `PaperTable`."""

import csv
import re
from collections.abc import Iterator
from itertools import chain
from typing import Literal, TypeAlias

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.core.provenance import Provenance
from sdline.core.typed import Typed
from sdline.papers import cells, space_separated
from sdline.papers.layout import Layout, find_layout, for_raw_data
from sdline.papers.stars import Stars
from sdline.papers.table import PaperTable, Triangle
from sdline.papers.variables import Variable
from sdline.sources import files
from sdline.sources.files import NO_OPTIONS, ReadOptions, Source
from sdline.sources.files.read_from import read_from, row_range
from sdline.sources.forking import fork_safe
from sdline.sources.frames import refuse_frame

Side: TypeAlias = Literal["lower", "upper"]
_Values: TypeAlias = dict[int, Typed]

_MOST_LINES = 2000
_LONGEST_CELL = 2000
_CONSOLE_MARK = re.compile(r"^\s*#(?:#|\w*>|(?= |$))")
_NO_ROW = re.compile(r"\W*Notes?\b|\s*\[-?[\d.]+, ")  # a note, or a line of intervals
_RELIABILITY = re.compile(
    r"reliabilit|cronbach|consistenc|omega|ω|(?:alpha|α)(?! ?[=<]| level)", re.I
)
_AVE = re.compile(
    r"(?<![a-z])AVEs?(?![a-z])|variances? extracted|square.root|√|fornell|discriminant|validity",
    re.I,
)
_ENGLISH = re.compile(
    r"\b(?:the|and|are|for|with|among|means?|correlations?|statistics|significant|tailed|male)\b",
    re.I,
)
_WORDS = re.compile(r"[^\W\d]{3}[^\W\d]*|[\u2e80-\ud7ff]")  # Chinese and Japanese have no spaces
_NOT_CORRELATIONS = re.compile(r"squared (?:\S+ )?correlations|HTMT|heterotrait", re.I)
_SAMPLE_SIZE = re.compile(
    r"\bn(s?)\*? ?= ?(\d{1,3}(?:[, ]\d{3})+|\d+)( ?(?:-|to|and) ?\d|\.\d)?", re.I
)


@fork_safe
def read_table(
    source: Source,
    *,
    triangle: Side | None = None,
    means: int | None = None,
    reading: ReadOptions = NO_OPTIONS,
) -> PaperTable:
    """Read a table of means, SDs and correlations from a file, a workbook or pasted text.

    `source` is a path, or `InMemory` for text, and is read as `reading` says. Where one table holds
    two groups, `triangle` picks the "lower" or "upper" correlations, and `means` picks set 1 or 2
    of the means and SDs.

    >>> from sdline.sources.files import InMemory
    >>> pasted = "Variable M SD 1 2\\n1. Length 30.0 4.0 —\\n2. Mass 9.0 2.5 .85** —"
    >>> read_table(InMemory("pasted", pasted.encode())).pair("length", "mass").summary.slope
    0.53125
    """
    refuse_frame(source, "To write the table for raw data, use make_table.")
    if triangle not in (None, "lower", "upper"):
        raise SdlineError.unknown("triangle", triangle, ("lower", "upper"))
    if reading.where or reading.drop_rows:
        chooser = option("where" if reading.where else "drop_rows")
        raise SdlineError(f"{chooser} chooses rows of raw data. {for_raw_data()}")
    grid, what_was_read = _grid(source, reading)
    layout = find_layout(grid)
    texts = [*layout.matrix.values(), *(t for _, line in layout.statistics for t in line.values())]
    comma = reading.decimal == "comma" if reading.decimal else cells.uses_decimal_comma(texts)
    _refuse_brackets(layout)
    triangles = _triangles(layout, comma)
    if "both" in triangles and (other := _NOT_CORRELATIONS.search(layout.prose)):
        raise SdlineError(
            f"The table's text speaks of {other[0]!r}, so its cells may not be correlations. If "
            "they are, remove those words."
        )
    if triangle and len(triangles) > 1:
        triangles = {triangle: triangles[triangle]}
    for each in triangles.values() if len(triangles) == 1 else ():
        _refuse_non_correlations(each, layout.names)
    sets = list(_means_and_sds(layout, comma))
    if means is not None and means not in range(1, len(sets) + 1):
        raise SdlineError(
            f"means is {means}, but the table has {len(sets)} set(s) of means and SDs.",
            about="means",
        )
    mean, sd = sets[means - 1] if means else sets[0] if len(sets) == 1 else ({}, {})
    reliability = _reliabilities(layout, comma)
    variables = tuple(
        Variable(
            number=number,
            name=name,
            mean=mean.get(place),
            sd=sd.get(place),
            reliability=reliability.get(place),
        )
        for place, (number, name) in enumerate(zip(layout.numbers, layout.names, strict=True))
    )
    notes = list(_unread(layout))
    if triangle in triangles and len(sets) == 1:
        notes.append(
            Finding(
                "two_groups",
                f"The correlations are those of the {triangle} triangle, but the table has one "
                "set of means and SDs. Check that they describe the same group.",
            )
        )
    return PaperTable(
        variables=variables,
        triangles=triangles,
        n=None if "both" not in triangles else _stated_n(layout, comma),
        stars=_stars(layout, comma, [*triangles]),
        sets_of_means=1 if means else len(sets),
        unused=tuple(layout.unused),
        notes=tuple(notes),
        provenance=Provenance(what_was_read),
    )


def _grid(source: Source, reading: ReadOptions) -> tuple[list[list[str]], str]:
    """The cells, and what was read. The title and the notes count, since they may give n."""
    file = files.Cells(source, reading)
    if file.lines is None:
        rows = grid = file.rows
    else:
        _refuse_oversize([[line] for line in file.lines], 10 * _LONGEST_CELL)
        lines = _without_console(file.lines)
        rows, grid = [[line] for line in lines], _split(lines, reading.delimiter)
    _refuse_oversize(grid, _LONGEST_CELL)
    used = [at for at, row in enumerate(rows, 1) if "".join(row).strip()] or [1]
    return grid, read_from([(file.name, file.sheet)], row_range(len(rows), used[0], used[-1]))


def _refuse_oversize(grid: list[list[str]], longest: int) -> None:
    if len(grid) > _MOST_LINES or any(len(text) > longest for row in grid for text in row):
        raise SdlineError(
            f"This is too large for a paper's table (the limit is {_MOST_LINES:,} lines). "
            + for_raw_data()
        )


def _without_console(lines: list[str]) -> list[str]:
    """Without R's marks before each line, or the n and p that it prints below the correlations."""
    marked = sum(bool(_CONSOLE_MARK.match(line)) for line in lines) > 2
    text = "\n".join(_CONSOLE_MARK.sub("", line) if marked else line for line in lines)
    text = re.sub(r"\[,(\d+)\]|\[(\d+),\]", r"(\1\2)", text)  # a matrix without names
    text = re.sub(r"Sample Size(\s+)\[1\]|\(obs=", r"\1N =", text)
    return re.split(r"(?m)^ *(?:Sample Size|Probability values \(.*|P) *$", text)[0].split("\n")


def _split(lines: list[str], delimiter: str | None) -> list[list[str]]:
    """Pasted tables come with any separator, and with titles and notes that have none."""
    named = {"tab": "\t", "space": " "}.get(delimiter or "", delimiter)
    rows = [line for line in lines if not (_NO_ROW.match(line))]
    numeric = sum(bool(re.search(r"[.,]\d", line)) for line in rows)
    for separator in named or "\t|&;,":
        mark = r",(?! ?\d)|[^\d\s.(±−–-]\d*,|,\d+\." if separator == "," else re.escape(separator)
        cut = [line for line in rows if re.search(mark, line) and line.count(separator) > 1]
        if separator == " " or not (named or len(cut) >= max(3, numeric / 2)):
            continue
        if separator in "|&":  # Markdown or LaTeX
            lines = [re.sub(r"\\(?:\\|end).*|\\[a-z]+|[${}^]", "", line).strip() for line in lines]
            ruled = [*cut[:1], *(line for line in cut if re.search(r"\| *[-−]?\.?\d", line))]
            if all(line.lstrip()[0] == "|" for line in ruled):
                lines = [line.removeprefix("|") for line in lines]
            lines = [line for line in lines if not re.fullmatch(r"[-|:+= ]*", line)]
            return [re.split(rf"(?<!\\)\{separator}", line) for line in lines]
        try:
            ended = (f"{line}\n" for line in lines)  # a quoted name may run over several
            return list(csv.reader(ended, delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise SdlineError(f"The table cannot be split into cells: {error}.") from None
    return space_separated.split(lines)


def _refuse_brackets(layout: Layout) -> None:
    """Some journals print −0.18 as (0.18). A whole triangle in brackets is a second group."""
    sides = [
        [text for (row, column), text in layout.matrix.items() if (row - column) * sign > 0]
        for sign in (1, -1)
    ]
    sides = [list(filter(cells.is_value, side)) for side in sides]
    enclosed = [[text for text in side if text[0] in "(["] for side in sides]
    doubtful = [] if enclosed in ([sides[0], []], [[], sides[1]]) and all(sides) else enclosed
    means = [t for role, line in layout.statistics if role == "mean" for t in line.values()]
    for text in chain(*doubtful, (t for t in means if cells.is_value(t) and t[0] in "([")):
        raise SdlineError(
            f"The cell {text} is in brackets, which may stand for a minus sign. Type it with its "
            "sign, and without them."
        )


def _triangles(layout: Layout, comma: bool) -> dict[str, Triangle]:
    """The correlations, under "both"; or under "lower" and "upper" where the two differ."""
    lower: Triangle = {}
    upper: Triangle = {}
    for (row, column), text in layout.matrix.items():
        found = cells.value(text, decimal_comma=comma)
        if row != column and found:
            (lower if row > column else upper)[min(row, column), max(row, column)] = found.first
    if lower and upper and 2 * min(len(lower), len(upper)) <= max(len(lower), len(upper)):
        raise SdlineError(
            "The table has a few numbers on the other side of its diagonal, so its cells may "
            "have shifted. Check that each row keeps its blank cells."
        )
    if any(lower[pair].exact != upper[pair].exact for pair in lower.keys() & upper.keys()):
        return {"lower": lower, "upper": upper}
    return {"both": upper | lower}


def _stars(layout: Layout, comma: bool, sides: list[str]) -> Stars:
    counts = {
        (min(row, column), max(row, column)): found.stars
        for (row, column), text in layout.matrix.items()
        if row != column and {"both", "lower" if row > column else "upper"} & {*sides}
        if (found := cells.value(text, decimal_comma=comma)) and found.stars
    }
    return Stars(counts, layout.prose)


def _unread(layout: Layout) -> Iterator[Finding]:
    scales = (line for role, line in layout.statistics if role in ("mean", "sd", "mean_sd"))
    texts = [text for (row, column), text in layout.matrix.items() if row != column]
    texts += [text for line in scales for text in line.values()]
    if unread := [t for t in texts if t and not (cells.is_value(t) or cells.is_dash(t))]:
        yield Finding(
            "unreadable",
            f"{len(unread)} cell(s), such as {unread[0]!r}, hold no number and count as blank.",
        )


def _refuse_non_correlations(triangle: Triangle, names: list[str]) -> None:
    for (first, second), r in triangle.items():
        if abs(r.exact) > 1:
            raise SdlineError(
                f"The cell for {names[first]!r} and {names[second]!r} is {r.text}, which is not a "
                "correlation. Check its decimal point, and that the cells have not shifted."
            )


def _lines(layout: Layout, role: cells.Role, comma: bool) -> list[dict[int, cells.Value]]:
    lines = [
        {
            at: found
            for at, text in texts.items()
            if (found := cells.value(text, decimal_comma=comma))
        }
        for own_role, texts in layout.statistics
        if own_role == role
    ]
    return [line for line in lines if line]


def _firsts(line: dict[int, cells.Value]) -> _Values:
    return {place: found.first for place, found in line.items()}


def _means_and_sds(layout: Layout, comma: bool) -> Iterator[tuple[_Values, _Values]]:
    for line in _lines(layout, "mean_sd", comma):
        yield _firsts(line), {place: found.second for place, found in line.items() if found.second}
    means, sds = (list(map(_firsts, _lines(layout, role, comma))) for role in ("mean", "sd"))
    if means and sds and len(means) != len(sds):
        raise SdlineError(
            f"The table has {len(means)} sets of means and {len(sds)} of SDs, so they cannot be "
            "paired. Remove the sets that you do not need."
        )
    yield from zip(means or [{}] * len(sds), sds or [{}] * len(means), strict=True)


def _reliabilities(layout: Layout, comma: bool) -> _Values:
    """From a column or a row of their own, or else from a diagonal that is marked as theirs."""
    diagonal = {
        row: found
        for (row, column), text in layout.matrix.items()
        if row == column and (found := cells.value(text.lstrip("-"), decimal_comma=comma))
    }
    sentences = re.split(r"[.;] ", layout.prose)
    said = " ".join(each for each in sentences if re.search("(?i)diagonal|parenthes|bracket", each))
    if _RELIABILITY.search(said):
        marked = not _AVE.search(said)
    else:
        # Reliabilities are usually in brackets, or negative in a spreadsheet. Assume so
        # only if no sentence may say otherwise, as one in another language may.
        enclosed = any(layout.matrix[row, row][0] in "([-" for row in diagonal)
        marked = bool(enclosed or _RELIABILITY.search(layout.prose)) and not (
            said
            or any(len(_WORDS.findall(s)) > 2 and not _ENGLISH.search(s) for s in sentences)
            or _AVE.search(" ".join([layout.prose, *layout.unused]))
            or any(found.first.exact > 1 for found in diagonal.values())
        )
    line = next(iter(_lines(layout, "reliability", comma)), diagonal if marked else {})
    return {place: typed for place, typed in _firsts(line).items() if 0 < typed.exact < 1}


def _stated_n(layout: Layout, comma: bool) -> int | None:
    """The sample size, if the title, the notes and any column of n agree on a single one."""
    stated = _SAMPLE_SIZE.findall(layout.prose)
    sizes = {int(re.sub(r"\D", "", digits)) for _, digits, _ in stated}
    sizes |= {int(v.first.exact) for line in _lines(layout, "n", comma) for v in line.values()}
    varies = any(plural or more for plural, _, more in stated)
    return sizes.pop() if len(sizes) == 1 and not varies and min(sizes) > 2 else None
