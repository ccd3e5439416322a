"""The answer grid on paper: landscape, and in type as large as its page allows."""

from collections.abc import Iterator

from sdline.practice.pages import preamble
from sdline.views.document import Document, Table
from sdline.views.formats import html, latex

# What A4 and US Letter have in common, in landscape and inside the margins, in points.
_WIDTH, _HEIGHT = 730, 470
_LARGEST_TYPE, _SMALLEST_TYPE = 10, 6
_CHARACTER, _GAP, _ROW = 0.58, 0.7, 1.5  # in units of the type's size
_STYLE = """
@page { size: landscape; margin: 10mm; }
.sheet main { max-width: none; }
h3, .sdline p { margin: 0 0 4pt; font-size: 9pt; }
.sdline table { font-size: %spt; line-height: 1.2; }
.sdline tr > :is(td, th) { min-width: 0; padding: 0.15em 0.3em; white-space: nowrap; }
.sdline tr:nth-child(even) { background: #eceff2; print-color-adjust: exact; }
.sdline td + td { border-left: 0.5pt solid #c5ccd6; }
.wide { margin: 0; }
.wide + .wide { margin-top: 1em; break-inside: avoid; }
"""


def _pieces(table: Table) -> tuple[list[Table], float]:
    """The table in pieces that each fit a page, and the size of type. A class needs only one."""
    cells = [table.header, *table.rows]
    widths = [_GAP + _CHARACTER * max(map(len, column)) for column in zip(*cells, strict=True)]
    fitting = min(_WIDTH / sum(widths), _HEIGHT / _ROW / len(cells))
    size = round(max(_SMALLEST_TYPE, min(_LARGEST_TYPE, fitting)) - 0.049, 1)
    rows = int(_HEIGHT / _ROW / size) - 1

    def across() -> Iterator[list[int]]:
        labels = columns = [*range(table.labels)]
        for at in range(table.labels, len(widths)):
            if columns != labels and size * sum(widths[c] for c in [*columns, at]) > _WIDTH:
                yield columns
                columns = labels
            columns = [*columns, at]
        yield columns

    pieces = [
        Table(
            [table.header[at] for at in columns],
            [[row[at] for at in columns] for row in table.rows[start : start + rows]],
            table.labels,
        )
        for start in range(0, len(table.rows), rows)
        for columns in across()
    ]
    return pieces, size


def _html(opening: Document, table: Table) -> str:
    pieces, size = _pieces(table)
    return html.page("Answers", html.lay_out([*opening, *pieces]), _STYLE % size).rstrip()


def _latex(opening: Document, table: Table) -> str:
    pieces, size = _pieces(table)
    names = "".join(row[0] for row in table.rows)
    chunks = [
        preamble("landscape,margin=1cm", names),
        r"\pagestyle{empty}" + latex.lay_out(opening),
        rf"\fontsize{{{size}}}{{{size * _ROW:.1f}}}\selectfont",
        rf"\setlength{{\tabcolsep}}{{{size * _GAP / 2:.2f}pt}}",
        latex.lay_out([*pieces]),
        r"\end{document}",
    ]
    return "\n\n".join(chunks)


WRITERS = {"html": _html, "latex": _latex}
