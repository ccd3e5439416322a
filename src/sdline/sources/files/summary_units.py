"""In a table with a row for each unit and period, the units that only summarise the others.

They may have any name and stand anywhere, so arithmetic alone decides. It must agree in most
periods, and far more closely than a real unit would by chance.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import Floats
from sdline.sources.files.layout import Layout
from sdline.sources.files.totals import FEW_ROWS, Mask, rounding_slack

Codes = NDArray[np.intp]

MOST_SEARCHED_ROWS = 100_000
_FIRST_COLUMNS = 6
_ODDS = 10_000
_SINGLE_PRECISION = 2e-7


def key_columns(layout: Layout, numbers: Sequence[int]) -> tuple[list[int], list[int]]:
    """The columns that may name a row's unit, and those that may name its unit or its period."""
    names = layout.text_columns(numbers)
    return names, sorted({*names, *numbers, *range(len(layout.header.names))[:_FIRST_COLUMNS]})


def summary_rows(
    keys: dict[int, NDArray[Any]], names: Sequence[int], columns: Sequence[Floats]
) -> Iterator[tuple[int, Codes, Codes]]:
    """For each column of `names` that has summaries: its place, the sure rows and the doubtful.

    The periods are in whichever one or two of the other `keys` give each unit one row a period.
    """
    rows = np.flatnonzero(~np.isnan(columns).all(axis=0))
    coded = {at: _codes(key[rows]) for at, key in keys.items()}
    coded = {at: codes for at, codes in coded.items() if 2 <= len(rows) / _count(codes) < len(rows)}
    for name in (name for name in names if name in coded):
        units, others = coded[name], [codes for at, codes in coded.items() if at != name]
        pairs = (_codes(a * _count(b) + b) for a, b in combinations(others, 2))
        periods = next((p for each in (others, pairs) for p in each if _cross(units, p)), None)
        if periods is not None:
            tables = np.full((len(columns), _count(units), _count(periods)), np.nan)
            tables[:, units, periods] = [column[rows] for column in columns]
            sure, doubtful = summary_units(list(tables))
            if (sure | doubtful).any():
                yield name, rows[sure[units]], rows[doubtful[units]]


def _codes(key: NDArray[Any]) -> Codes:
    return np.unique(key, return_inverse=True)[1]


def _count(codes: Codes) -> int:
    return int(codes.max(initial=0)) + 1


def _cross(units: Codes, periods: Codes) -> bool:
    """Whether the rows fill much of a table of units by periods, with no cell filled twice."""
    is_dense = len(units) <= _count(units) * _count(periods) <= 4 * len(units)
    return is_dense and np.bincount(units * _count(periods) + periods).max() == 1


@np.errstate(all="ignore")
def summary_units(tables: Sequence[Floats]) -> tuple[Mask, Mask]:
    """The sure and the doubtful, by any of these tables of units by periods, with NaN in the gaps.

    One table is enough, since a total's sales are a sum although its margin is not.
    """
    sure, doubtful = np.zeros((2, len(tables[0])), dtype=bool)
    for table in tables:
        # A total would hide a mean, and a mean a total. The total is the largest unit.
        without_largest = table.copy()
        without_largest[np.nansum(abs(table), axis=1).argmax()] = np.nan
        of_all, of_the_rest = _means(table), _means(without_largest)
        means = of_all | of_the_rest
        sums, maybe_sums = _sums(np.where(means[:, None], np.nan, table))
        # Between two others lies an estimate within its limits, or a day's mean temperature.
        sure |= sums | (of_all & (len(table) > 3)) | (of_the_rest & (len(table) > 4))
        doubtful |= maybe_sums | means
    return sure, doubtful & ~sure


def _means(table: Floats) -> Mask:
    others = np.isfinite(table).sum(axis=0) - 1
    gaps = abs(table - (np.nansum(table, axis=0) - table) / others)
    slack = 2 * rounding_slack(table)  # its own rounding, and the others'
    agrees = (gaps <= slack) & (others > 1)
    if not _mostly(table, agrees).any():
        return np.zeros(len(table), dtype=bool)
    return _beats(_ODDS * len(table), table, agrees, _noise(table) / np.fmax(slack, _step(table)))


def _sums(table: Floats) -> tuple[Mask, Mask]:
    """Those that are totals, and those that may be, as revenue is the sum of cost and profit."""
    others = (abs(table) > 0).sum(axis=0) - 1
    gaps, slack = abs(2 * table - np.nansum(table, axis=0)), rounding_slack(table)
    agrees = (gaps <= 2 * np.sqrt(others + 1) * slack) & (others > 1)  # roundings add up as noise
    if not _mostly(table, agrees).any():
        return np.zeros(len(table), dtype=bool), np.zeros(len(table), dtype=bool)
    widest = np.where(agrees, gaps, 0).max(axis=1, keepdims=True)
    slack = np.fmax(slack, np.fmax(widest, _step(table) / 2))
    maybe = _beats(_ODDS, table, agrees, abs(table) / (4 * slack))
    if others.max() > FEW_ROWS:
        return maybe, maybe
    return maybe & (others.max() > 2) & _beats(_ODDS, table, agrees, _noise(table) / slack), maybe


def _mostly(table: Floats, agrees: Mask) -> Mask:
    return np.asarray(2 * agrees.sum(axis=1) > np.isfinite(table).sum(axis=1))


def _beats(odds: float, table: Floats, agrees: Mask, each: Floats) -> Mask:
    """Whether a unit's agreement is beyond these `odds`, given those against it in `each` period.

    A value that merely lasts from the period before is no further evidence. A period that
    disagrees might have been any of them, and that choice is paid for.
    """
    is_new = np.diff(table, axis=1, prepend=np.nan) != 0
    evidence = np.log(np.fmax(each, 1), where=agrees & is_new, out=np.zeros_like(table)).sum(axis=1)
    misses = (np.isfinite(table) & ~agrees).sum(axis=1)
    evidence -= misses * math.log(table.shape[1])
    return np.asarray(_mostly(table, agrees) & (evidence > math.log(odds)))


def _step(table: Floats) -> float:
    """The least gap between values. Those in steps of 1000, or of 1/3, often agree exactly."""
    values = np.unique(table[np.isfinite(table)])
    gaps = np.diff(values)
    return float(min(gaps[gaps > _SINGLE_PRECISION * abs(values[1:])], default=0))


def _noise(table: Floats) -> Floats:
    """How far a typical unit strays in each period from a steady gap, or share, whichever is less.

    Ages keep their gaps, and budgets their shares, so for them one match by chance recurs.
    """
    known = np.isfinite(table)
    levels = np.nansum(table, axis=0) / known.sum(axis=0)
    own, usual = (np.where(known, each, 0).sum(axis=1)[:, None] for each in (table, levels))
    fits = levels + (own - usual) / known.sum(axis=1)[:, None], levels * own / usual
    # NaN sorts last, so the median of each period is halfway through its known values.
    middle = known.sum(axis=0) // 2, np.arange(table.shape[1])
    return np.asarray(np.fmin(*(np.sort(abs(table - fit), axis=0)[middle] for fit in fits)))
