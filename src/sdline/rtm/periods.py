"""A long table, with a row for each unit and period, as arrays of units by periods."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.core.provenance import Provenance
from sdline.rtm.rows import (
    Floats,
    Indices,
    Labels,
    Rows,
    columns_of,
    label_text,
    name_key,
    read_rows,
)
from sdline.rtm.time_order import (
    Timeline,
    in_brief,
    period_text,
    timeline,
    two_columns_advice,
    unclear_order,
    within_year,
)
from sdline.sources.files.labels import SimilarLabels
from sdline.sources.files.options import NO_OPTIONS, ReadOptions, is_file_source
from sdline.sources.files.summary_units import summary_units

MOST_CELLS = 30_000_000
MOST_PERIODS = 100_000
_MOST_NAMES = 3  # a longer list holds the periods themselves


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Periods:
    """Units are in order of first appearance, and periods run from the oldest."""

    rows: Rows
    """The long table itself, with its `names`, `units`, further `labels` and `refuse`."""
    row_at: Indices
    """For each unit and period, its place in `rows`, or -1."""
    numbers: dict[str, Floats]
    """By role, units by periods, with NaN in the gaps."""
    ids: tuple[str, ...]
    periods: tuple[str, ...]
    timeline: Timeline | None
    findings: tuple[Finding, ...]
    provenance: Provenance

    def grid(self, of_rows: NDArray[Any], gap: Any) -> NDArray[Any]:
        """Any value for each of `rows`, such as who was treated, as units by periods."""
        return _grid(of_rows, self.row_at, gap)

    def place_of(self, moment: Any) -> int | None:
        """The first period that begins at or after `moment`, which may be past the last."""
        text, folded = period_text(moment).casefold(), [*map(str.casefold, self.periods)]
        if text in folded:
            return folded.index(text)
        if self.timeline and (place := self.timeline.place_of(moment)) is not None:
            return bisect_left(self.timeline.places, place)
        return None

    def start_at(self, start: Any) -> int:
        """The place of the first period treated. At least one comes before it."""
        text, name = period_text(start), self.rows.names["time"]
        if (at := self.place_of(start)) is None:
            raise SdlineError(
                f"{option('start', text)} is not among the periods of {name}: "
                f"{in_brief(self.periods)}. Type it as they are typed.",
                about="start",
            )
        if not 0 < at < len(self.periods):
            raise SdlineError(
                f"{option('start', text)} leaves no period {'after' if at else 'before'}: {name} "
                f"runs from {self.periods[0]} to {self.periods[-1]}. Give the first one treated.",
                about="start",
            )
        if self.starts_within(start, at) and self._is_finer(start):
            raise SdlineError(
                f"{option('start', text)} falls inside {self.periods[at - 1]}. Give the first "
                f"period with any treatment, such as {self.periods[at - 1]} or {self.periods[at]}.",
                about="start",
            )
        return at

    def _is_finer(self, moment: Any) -> bool:
        """As a day is, where the periods are months or years."""
        line = self.timeline
        return bool(line and len(line.place_of(moment) or ()) > max(map(len, line.places)))

    def starts_within(self, start: Any, at: int) -> bool:
        """Whether `start` may fall inside the period before `at`, as a day does in a month."""
        line = self.timeline
        if period_text(start) in self.periods or not (line and (place := line.place_of(start))):
            return False
        after_month_end = len(place) < 3 and line.places[at - 1][2:] >= (28,)
        is_open = self._is_finer(start) or not (line.wording or after_month_end)
        return place < line.places[at] and is_open


def read_periods(
    id: Any,
    time: Any,
    numbers: Mapping[str, Any],
    labels: Mapping[str, Any],
    data: Any,
    reading: ReadOptions = NO_OPTIONS,
) -> Periods:
    """Each is a run of values or names a column of `data`. A label that is None is passed over.

    >>> table = {"week": ["week 10", "week 2"] * 2, "n": [1, 2, 3, None]}
    >>> found = read_periods(list("aabb"), "week", {"value": "n"}, {}, table)
    >>> found.ids, found.periods, found.numbers["value"].tolist(), found.start_at(5)
    (('a', 'b'), ('week 2', 'week 10'), [[2.0, 1.0], [nan, 3.0]], 1)
    """
    for role, given, what in (("id", id, "unit"), ("time", time, "period")):
        if given is None:
            raise SdlineError(
                f"A long table needs {option(role)}, the column that names each row's {what}.",
                about=role,
            )
    if isinstance(id, str) and isinstance(time, str) and id == time:
        raise SdlineError(f"The unit and the period are both {id}. Name two columns.", about="id")
    is_run = isinstance(time, Sized) and len(time) > _MOST_NAMES
    time, *further = [time] if is_run else columns_of(time, data)
    if further[1:]:
        raise SdlineError(
            f"{option('time')} takes one column, or two such as a year and a month.", about="time"
        )
    keys = {"id": id, "time": time, "time 2": further[0] if further else None}
    rows = read_rows(numbers, {**labels, **keys}, data, reading)
    rows = _with_one_time(rows) if further else rows
    units, ids, _ = _named(rows, "id", label_text)
    times, texts, known = _named(rows, "time", period_text)
    kept = np.flatnonzero((units >= 0) & (times >= 0))
    if not len(kept):
        raise SdlineError(f"No row has both {rows.names['id']} and {rows.names['time']}.")
    if len(texts) > MOST_PERIODS or len(ids) * len(texts) > MOST_CELLS:
        raise SdlineError(
            f"{len(ids):,} units by {len(texts):,} periods is too large: the limits are "
            f"{MOST_CELLS:,} cells and {MOST_PERIODS:,} periods. Units must share their periods, "
            f"so round {rows.names['time']} to months or years.",
            about="time",
        )
    units, times = units[kept], times[kept]
    if respelled := _respelled(ids, units, times):
        units, ids = respelled
        slips = [f for f in rows.findings if isinstance(f, SimilarLabels)]
        settled = [slip for slip in slips if slip.column == rows.names["id"]]
        rows = replace(rows, findings=tuple(f for f in rows.findings if f not in settled))
    ranks, line, notes = _in_time_order(rows, known, texts, (units, times), reading)
    if further and line and line.wording is None:
        _refuse_fiscal_years(line, texts, _as_listed(units, times, len(texts)))
    firsts = np.unique(ranks, return_index=True)[1].tolist()
    periods, times = tuple(texts[at] for at in firsts), ranks[times]
    row_at = np.full((len(ids), len(periods)), -1)
    row_at[units, times] = kept
    if (repeated := row_at[units, times] != kept).any():
        at = int(repeated.argmax())
        both = sorted(rows.positions[[kept[at], row_at[units[at], times[at]]]])
        raise SdlineError(
            f"Rows {both[0]} and {both[1]} are both {rows.names['id']} {ids[units[at]]!r} in "
            f"{rows.names['time']} {periods[times[at]]}, but each unit needs one row a period. "
            f"Combine such rows, or pick among them with {option('where')}."
            + f" {two_columns_advice()}"
            * (not further),
            about="id",
        )
    grids = {role: _grid(values, row_at, np.nan) for role, values in rows.numbers.items()}
    # The reader does this too, but not for a frame, a very long file or units that are numbered.
    if not reading.keep_totals and (summaries := summary_units([*grids.values()])[0]).any():
        message = f"Left out {in_brief([*compress(ids, summaries)])}, summing up the other units."
        message += f" {option('keep_totals', True)} counts such rows as data." * is_file_source(
            data
        )
        notes.append(Finding("total_row", message))
        ids, row_at = [*compress(ids, ~summaries)], row_at[~summaries]
        grids = {role: grid[~summaries] for role, grid in grids.items()}
    return Periods(
        rows=rows,
        row_at=row_at,
        numbers=grids,
        ids=tuple(ids),
        periods=periods,
        timeline=line and replace(line, places=[line.places[at] for at in firsts]),
        findings=(*rows.findings, *notes),
        provenance=replace(rows.provenance, index=None),
    )


def _with_one_time(rows: Rows) -> Rows:
    """The year and its part, given in either order, as one column that is named for the part."""

    def has_years(role: str) -> bool:
        return any(re.search(r"\d{4}", period_text(each)) for each in rows.labels[role].values)

    year, part = sorted(("time", "time 2"), key=has_years, reverse=True)
    if not has_years(year) or has_years(part):
        raise SdlineError(
            f"Of {rows.names[year]} and {rows.names[part]}, just one must hold years in full, such "
            "as 2024.",
            about="time",
        )
    years, parts, name = rows.labels[year], rows.labels[part], rows.names[part]
    pairs, codes = np.unique(years.codes * len(parts.values) + parts.codes, return_inverse=True)
    texts = [
        within_year(label_text(years.values[y]), label_text(parts.values[p]), name)
        for y, p in zip(*np.divmod(pairs, len(parts.values)), strict=True)
    ]
    joined = {"time": Labels(texts, codes)}
    return replace(rows, labels=rows.labels | joined, names=rows.names | {"time": name})


def _refuse_fiscal_years(line: Timeline, texts: list[str], listed: Indices | None) -> None:
    """Rows that run from December to January of one year would be misplaced by the calendar."""
    for earlier, later in pairwise([] if listed is None else listed.argsort()):
        year, *month = line.places[earlier]
        if month >= [10] and line.places[later] == (year,):
            raise SdlineError(
                f"The rows run from {texts[earlier]} to {texts[later]}, so the years may not begin "
                f"in January. Give {option('time')} one column of dates.",
                about="time",
            )


def _respelled(ids: list[str], units: Indices, times: Indices) -> tuple[Indices, list[str]] | None:
    """Names that differ only in case or spaces are one unit's, unless they share a period."""
    keys = list(map(name_key, ids))
    if len(set(keys)) == len(keys):
        return None
    code_of = {key: code for code, key in enumerate(dict.fromkeys(keys))}
    codes = np.array([code_of[key] for key in keys])
    if len(np.unique(codes[units] * (times.max() + 1) + times)) < len(units):
        return None
    return codes[units], [ids[at] for at in np.unique(codes, return_index=True)[1]]


def _grid(of_rows: NDArray[Any], row_at: Indices, gap: Any) -> NDArray[Any]:
    return np.append(of_rows, gap)[row_at]


def _named(rows: Rows, role: str, text_of: Any) -> tuple[Indices, list[str], Indices]:
    """Each row's code, or -1; each code's text; and its place among the column's values."""
    labels = rows.labels[role]
    texts = list(map(text_of, labels.values))
    code_of = {text: code for code, text in enumerate(dict.fromkeys(filter(None, texts)))}
    of_values = np.array([code_of.get(text, -1) for text in texts], np.int64)
    codes = of_values[labels.codes]
    has_value = np.logical_or.reduce([~np.isnan(values) for values in rows.numbers.values()])
    if (lost := (codes < 0) & has_value).any():
        more = f" and {lost.sum() - 1:,} more" * int(lost.sum() > 1)
        raise SdlineError(
            f"{rows.names[role]} is missing in row {rows.positions[lost.argmax()]}{more}. Every "
            "value needs its unit and its period: fill it in, or remove the row.",
            about=role,
        )
    distinct, firsts = np.unique(of_values, return_index=True)
    return codes, list(code_of), firsts[distinct >= 0]


def _in_time_order(
    rows: Rows,
    known: Indices,
    texts: list[str],
    cells: tuple[Indices, Indices],
    reading: ReadOptions,
) -> tuple[Indices, Timeline | None, list[Finding]]:
    """Each label's rank in time. Two spellings of one moment share theirs."""
    name, labels = rows.names["time"], rows.labels["time"]
    line = timeline(name, [labels.values[at] for at in known], reading.date_order)
    ranks = None if line is None else _ranks(line.places)
    if labels.ranks is not None:
        own = _ranks(labels.ranks[known].tolist())
        if ranks is None or (own == ranks).all():
            return own, line, []
        return own, None, [_order_note(name, texts, own, "in the order of its categories")]
    if line and ranks is not None and (line.wording is None or max(line.places)[0] > 100):
        return ranks, line, []
    listed = _as_listed(*cells, len(texts))
    if listed is not None and len(texts) > 1:
        # Rows that were sorted as text say nothing about time.
        in_rows = [texts[at] for at in np.argsort(listed)]
        listed = None if in_rows in (sorted(texts), sorted(texts, key=str.casefold)) else listed
    if ranks is None:
        if listed is None:
            raise unclear_order(name, texts)
        return listed, None, [_order_note(name, texts, listed, "in the order of the rows")]
    assert line is not None
    if listed is None or len(texts) < 3 or len(set((listed - ranks) % len(texts))) > 1:
        return ranks, line, []
    if (listed == ranks).all():
        return ranks, line, []
    # The rows go round the end of a year or a century, as in 11, 12, 1, 2; or were stacked so.
    numbers = np.sort([place[0] for place in line.places])
    turn = ranks[listed.argmin()]
    if numbers[turn] - numbers[turn - 1] > np.median(np.diff(numbers)) and numbers[0] <= 1:
        return listed, None, [_order_note(name, texts, listed, "in the order of the rows")]
    how = f"by their numbers, though each unit's rows begin at {texts[listed.argmin()]}"
    return ranks, line, [_order_note(name, texts, ranks, how)]


def _ranks(places: Sequence[Any]) -> Indices:
    rank_of = {place: rank for rank, place in enumerate(sorted(set(places)))}
    return np.array([rank_of[place] for place in places])


def _as_listed(units: Indices, times: Indices, count: int) -> Indices | None:
    """The ranks of the periods, if all units' rows keep to one order and leave none of it open."""
    order = np.argsort(units, kind="stable")
    units, times = units[order], times[order]
    follows = (units[1:] == units[:-1]) & (times[1:] != times[:-1])
    earlier, later = np.divmod(np.unique((times[:-1] * count + times[1:])[follows]), count)
    waiting, ranks = np.bincount(later.astype(np.intp), minlength=count), np.zeros(count, np.int64)
    starts, ready = np.searchsorted(earlier, np.arange(count + 1)), np.flatnonzero(waiting == 0)
    for rank in range(count):  # a topological sort
        if len(ready) != 1:
            return None
        ranks[ready], freed = rank, later[starts[ready[0]] : starts[ready[0] + 1]]
        waiting[freed] -= 1
        ready = freed[waiting[freed] == 0]
    return ranks


def _order_note(name: str, texts: list[str], ranks: Indices, how: str) -> Finding:
    listed = in_brief([texts[at] for at in ranks.argsort()])
    return Finding(
        "period_order",
        f"The periods of {name} are taken {how}: {listed}. "
        "If that is not their order in time, give dates instead.",
    )
