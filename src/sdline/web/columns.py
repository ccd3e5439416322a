"""The data's columns: which to offer first, and the first rows as they were read."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING

from sdline.core.errors import SdlineError
from sdline.web.inputs import CONSTANT, Column

if TYPE_CHECKING:
    from sdline.sources.files import Preview

_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|index|code|key|zip)\W*$)|[a-z]I[Dd]$|^(#|Unnamed: 0)$"
    r"|(?i:^(subject|participant|patient|student|pupil|person|case|row|rownames|obs)([\W_]number)?$)"
)


def numbers_first(read: Preview) -> list[str]:
    """A column of text may be numbers with one bad cell, which the reader can then point at."""
    return sorted(read.columns, key=lambda name: read.columns[name] == "text")


def guesses(read: Preview, menus: Sequence[Column], chosen: Mapping[str, str]) -> dict[str, str]:
    """For each menu that needs a column: one with a likely name, or else the next measurement."""
    numeric = [name for name, kind in read.columns.items() if kind != "text"]
    if not numeric:
        raise SdlineError("No column holds numbers. Check the data.", about="cells")
    taken = {chosen.get(menu.name) for menu in menus}
    wanting = [m for m in menus if m.guess is not None and chosen.get(m.name) not in read.columns]
    found: dict[str, str] = {}
    for by_name in (True, False):
        for menu in wanting:
            free = [name for name in numbers_first(read) if name not in {*taken, *found.values()}]
            if by_name:
                free = [name for name in free if name in numeric or not menu.numeric]
                free = [name for name in free if menu.guess and re.search(menu.guess, name, re.I)]
            first = chosen.get("before") or found.get("before") if menu.name == "after" else None
            free.sort(key=lambda name: _unlikeliness(read, name, menu, first))
            if free and menu.name not in found:
                found[menu.name] = free[0]
    found = {menu.name: CONSTANT for menu in wanting if menu.may_be_constant} | found
    if len(found) < len(wanting):
        raise SdlineError(
            f"This needs more columns than the {len(read.columns)} that were read.", about="cells"
        )
    return {"label": names_of_rows(read)} | found


def names_of_rows(read: Preview) -> str:
    """The first column of text that differs in each of the first rows, if there is one."""
    return next(
        (
            n
            for n, cells in read.cells.items()
            if read.columns[n] == "text" and len(set(cells)) == len(cells)
        ),
        "",
    )


def _unlikeliness(read: Preview, name: str, menu: Column, like: str | None) -> tuple[bool, ...]:
    """Rows that count up by 1 may be weeks or years, which can go across but measure nothing.

    A column is likelier if it is named `like` another but for its digits, as sales_2024 is.
    """
    kind, at = read.columns[name], list(read.columns).index(name)
    cells = [row[at] for row in read.rows]
    counts_up = len(cells) > 2 and all(
        a.isdecimal() and b.isdecimal() and float(b) == float(a) + 1 for a, b in pairwise(cells)
    )
    orders_rows = (counts_up or kind == "date") and menu.name != "x"
    is_flag = menu.name in ("before", "after") and len(cells) > 2 and set(cells) <= {"0", "1"}
    unlike = like is not None and re.sub(r"\d", "", like) != re.sub(r"\d", "", name)
    is_identifier = bool(_IDENTIFIER.search(name))
    return (kind == "text") == menu.numeric, is_identifier, orders_rows, is_flag, unlike


def preview(read: Preview, roles: Mapping[str, str]) -> str:
    """`roles` says what each column in use stands for."""

    def row(cells: Sequence[str], tag: str) -> str:
        marked = (
            f"<{tag}{' class=used' * (name in roles)}>{escape(cell[:200])}</{tag}>"
            for name, cell in zip(read.columns, cells, strict=True)
        )
        return f"<tr>{''.join(marked)}</tr>"

    uses = "".join(f"<td>{escape(roles.get(name, ''))}</td>" for name in read.columns)
    place = f"Sheet “{escape(read.sheet)}”. " if read.sheet else ""
    names = f"Names from row {read.header_row}." if read.header_row else "No names were found."
    return (
        f'<p class="help">{place}{names} The first rows:</p>'
        f"<div><table><thead><tr>{uses}</tr>{row(list(read.columns), 'th')}</thead>"
        f"<tbody>{''.join(row(cells, 'td') for cells in read.rows)}</tbody></table></div>"
    )
