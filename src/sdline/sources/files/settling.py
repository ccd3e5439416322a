"""Settles a column's decimal mark or date order, from all of it if need be, or else refuses."""

import re

import polars as pl

from sdline.core.errors import SdlineError
from sdline.sources.files import dates
from sdline.sources.files.grid import Grid
from sdline.sources.files.marks import Evidence, Verdict, judge_open_column
from sdline.sources.files.spelling import Mark, plain_number

_FIRST_CELLS = 1000
_DECIMAL = re.compile(r"-?(?![1-9]\d{0,2}\.\d{3}$)\d*\.\d+").fullmatch


def settle_mark(grid: Grid, at: int, cells: pl.Series) -> tuple[Mark | None, str | None]:
    """By this column, then by the others, then by the custom of such files.

    `cells` are the first to hold a mark. Returns None if none of them is a number, and with the
    mark, anything that the user should be told.
    """
    name = grid.layout.header.names[at]
    if _is_plain(grid.layout.sample) and any(_DECIMAL(row[at]) for row in grid.layout.sample):
        return "point", None
    own = Evidence.of(cells.head(_FIRST_CELLS))
    if own.mark is None:
        own = Evidence.of(cells)
    if own.mark is None and own.open_cell is None:
        return None, None
    others = _evidence_of_other_columns(grid, at)
    cell = own.open_cell or ""
    ordinary = "." in cell and judge_open_column(own, others, grid.delimiter) == Verdict("point")
    if own.mark is None and not ordinary:
        for part in grid.column(at):
            if (own := own + Evidence.of(part)).mark:
                break
    if own.mark:
        if others.mark in (None, own.mark) or (others.point and others.comma):
            return own.mark, None
        return own.mark, (
            f"{name} was read with a decimal {own.mark}, though other columns have a decimal "
            f"{others.mark}. Check that its {own.mark}s do not separate thousands."
        )
    mark, by_custom = judge_open_column(own, others, grid.delimiter)
    if mark is None:
        raise SdlineError(
            f"{name} has {cell}, and nothing in the file shows which mark is decimal. Give "
            f"--decimal point to read it as {plain_number(cell, 'point')}, or --decimal comma "
            f"for {plain_number(cell, 'comma')}.",
            about="decimal",
        )
    if not by_custom:
        return mark, None
    other: Mark = "comma" if mark == "point" else "point"
    return mark, (
        f"{name} has {cell}, which was read as {plain_number(cell, mark)}. If it means "
        f"{plain_number(cell, other)}, give --decimal {other}."
    )


def _is_plain(sample: list[list[str]]) -> bool:
    """Whether no cell has a comma between digits, so that no column can disagree."""
    return not re.search(r"\d,\d", " ".join(map(" ".join, sample)))


def _evidence_of_other_columns(grid: Grid, at: int) -> Evidence:
    layout = grid.layout
    others = [i for i, kind in enumerate(layout.header.kinds) if kind == "number" and i != at]
    cells = {row[i] for row in layout.sample for i in others if not row[i].isdigit()}
    return Evidence.of(pl.Series(list(cells), dtype=pl.String))


def settle_order(grid: Grid, at: int) -> dates.Order:
    seen: dict[str, None] = {}
    for part in grid.column(at):
        found = dates.split_moments(part)["date"].drop_nulls().unique(maintain_order=True)
        seen |= dict.fromkeys(found)
        orders = dates.possible_orders(seen)
        if len(orders) == 1:
            return orders[0]
    open_dates = [date for date in seen if len({dates.day_number(date, o) for o in orders}) > 1]
    if not open_dates:
        return orders[0]
    choices = " or ".join(f"--date-order {order}" for order in orders)
    raise SdlineError(
        f"{grid.layout.header.names[at]} has {open_dates[0]}, and the column does not show the "
        f"order of day and month. Give {choices}.",
        about="date_order",
    )
