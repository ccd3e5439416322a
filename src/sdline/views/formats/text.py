"""Plain text for a terminal."""

import re
import shutil
import textwrap
import unicodedata
from collections.abc import Sequence

from sdline.views.document import (
    Block,
    Document,
    Equation,
    Facts,
    Heading,
    Notes,
    Paragraph,
    Table,
    Working,
)

_WIDEST = 88
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """A column's name must not be able to move the cursor or break a line."""
    return _CONTROL.sub(" ", text)


def lay_out(document: Document) -> str:
    text = ""
    for before, block in zip([None, *document], document, strict=False):
        gap = "" if before is None else "\n" if isinstance(before, Heading) else "\n\n"
        text += gap + "\n".join(_lines(block))
    return text


def _lines(block: Block) -> list[str]:
    match block:
        case Paragraph(text, one_line=True):
            return [printable(text)]
        case Heading(text) | Paragraph(text):
            return _wrap(text)
        case Equation(text):
            return [f"  {printable(text)}"]
        case Facts(rows):
            indent = max((_width(label) for label, _ in rows), default=0)
            return [
                line
                for label, value in rows
                for line in _wrap(value, f"  {_pad(printable(label), indent)}  ")
            ]
        case Table(header, rows, labels):
            return _columns([header, *rows] if any(header) else rows, labels)
        case Notes(findings):
            return [line for finding in findings for line in _wrap(finding.message, "Note: ")]
        case Working(steps):
            lines = ["Working"]
            for number, step in enumerate(steps, 1):
                lines += [""] * (number > 1) + _wrap(step.title, f"{number:>3}. ")
                lines += [f"       {printable(equation.text)}" for equation in step.equations]
                lines += _wrap(step.reason, " " * 5) if step.reason else []
            return lines


def _wrap(text: str, first: str = "") -> list[str]:
    width = min(_WIDEST, shutil.get_terminal_size((_WIDEST + 1, 24)).columns - 1)
    lines = textwrap.wrap(
        printable(text),
        max(width - _width(first), 30),
        break_long_words=False,
        break_on_hyphens=False,
    ) or [""]
    lines = [line.replace("\xa0", " ") for line in lines]  # so that a search finds what is shown
    return [(first + lines[0]).rstrip(), *(" " * _width(first) + line for line in lines[1:])]


def _columns(rows: Sequence[Sequence[str]], labels: int) -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    return [
        "".join(
            "  " + _pad(cell, width, right=at >= labels)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
        if not unicodedata.combining(char)
    )


def _pad(text: str, width: int, *, right: bool = False) -> str:
    spaces = " " * (width - _width(text))
    return spaces + text if right else text + spaces
