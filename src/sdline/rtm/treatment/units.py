"""Each unit's periods before and after, and whether it was treated, from a wide or a long table."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.moments import Interval
from sdline.core.options import option
from sdline.rtm.periods import Periods, read_periods
from sdline.rtm.rows import Flags, Floats, Indices, Rows, label_text, read_pairs
from sdline.rtm.selection import Selection
from sdline.rtm.time_order import in_brief, period_text, timeline
from sdline.rtm.treatment.arms import Arms, named_arms, read_arms
from sdline.rtm.treatment.counts import count_columns
from sdline.sources.files.options import ReadOptions

_OVERSHOOT = 1.25
_NEVER = ("", "-", "0", "no", "never", "none", "not yet")
_UNIT_WORD = re.compile(
    r"(?!(?:id|name|code|key|no|number)$)([^\W\d_]{2,}?)(?:[ _.]?(?:id|name|code))?"
)
_PERIOD_WORD = re.compile(r"(?<![a-z])(day|week|month|quarter|season|term|year)(?![a-z])")
_NO_NOTES: tuple[Finding, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Who:
    """The ways to say who was treated, of which at most one is given."""

    column: Any = None
    treated_value: Any = None
    control_value: Any = None
    names: Any = None
    selection: Selection | None = None


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Units:
    """A row for each period, oldest first, and a column for each unit, with NaN in the gaps."""

    before: Floats
    after: Floats
    names_before: tuple[str, ...]
    names_after: tuple[str, ...]
    arms: Arms
    zone: Interval | None
    """The cut-offs on the last period before, if a selection gave them."""
    picked: str
    """That selection, in words."""
    ids: tuple[str, ...]
    """Empty if the units have no names."""
    rows: Rows
    """As read; or for counts in a long table, each unit's totals."""
    name_x: str
    name_y: str
    unit_x: str
    unit: str
    per: tuple[str, str] | None
    """What a long table calls a unit and a period."""
    findings: tuple[Finding, ...]

    @property
    def is_long(self) -> bool:
        return self.per is not None


def read_wide(
    before: Sequence[Any],
    after: Sequence[Any],
    id: Any,
    counting: Mapping[str, Any],
    who: Who,
    data: Any,
    reading: ReadOptions,
) -> Units:
    """`counting` holds the options for counts of events, if they are that."""
    if counting and len(before) + len(after) > 2:
        raise SdlineError(
            "Counts take one column before and one after. Add up each side's periods, or give a "
            f"long table with {option('time')}.",
            about="before",
        )
    roles_before = [*(f"before {at}" for at in range(1, len(before))), "before"]
    roles_after = ["after", *(f"after {at + 1}" for at in range(1, len(after)))]
    given = dict(zip(roles_before + roles_after, [*before, *after], strict=True))
    named = [each for each in given.values() if isinstance(each, str | int)]
    if len(given) > 2 and (twice := [each for each in named if named.count(each) > 1]):
        raise SdlineError(f"{twice[0]} is named twice. Give each period once.", about="before")
    pair = given.pop("before"), given.pop("after")
    given |= count_columns(counting) if counting else {}
    rows = read_pairs(*pair, data, reading, {"treated": who.column, "id": id}, **given)
    zone, picked, notes = None, "", _NO_NOTES
    ids = tuple(map(label_text, rows.labels.get("id", ())))
    if who.column is not None:
        arms = _column_arms(rows, who)
    elif who.names is not None:
        arms = named_arms(rows.names["id"], ids, who.names)
    else:
        first = rows.numbers["before"]
        arms, zone, picked, notes = _selected(first, rows.names["before"], who.selection)
    return Units(
        before=np.array([rows.numbers[role] for role in roles_before]),
        after=np.array([rows.numbers[role] for role in roles_after]),
        names_before=tuple(rows.names[role] for role in roles_before),
        names_after=tuple(rows.names[role] for role in roles_after),
        arms=arms,
        zone=zone,
        picked=picked,
        ids=ids,
        rows=rows,
        name_x=rows.names["before"],
        name_y=rows.names["after"] if len(after) == 1 else "after",
        unit_x=rows.units["before"],
        unit=rows.units["after"],
        per=None,
        findings=(*rows.findings, *notes),
    )


def read_long(
    id: Any,
    time: Any,
    value: Any,
    start: Any,
    counting: Mapping[str, Any],
    who: Who,
    data: Any,
    reading: ReadOptions,
) -> list[Units]:
    """One for each wave of starts, or for that which `start` names."""
    if value is None:
        raise SdlineError(
            f"A long table needs {option('value')}, the column of measurements.", about="value"
        )
    for role in counting.keys() & {"exposure_after", "predicted_after"}:
        raise SdlineError(f"{option(role)} has no use with a long table. Leave it out.", about=role)
    if "predicted" in counting:  # each row has its own, so one column serves both sides
        count_columns({**counting, "predicted_after": 1})
    elif counting:
        count_columns(counting)
    sizes = {role: given for role, given in counting.items() if not isinstance(given, Real)}
    numbers = {"value": value, **sizes}
    table = read_periods(id, time, numbers, {"treated": who.column}, data, reading)
    rows, values = table.rows, np.ascontiguousarray(table.numbers["value"].T)
    at = None if start is None else table.start_at(start)
    if at is not None and table.starts_within(start, at):  # dates may be moments, not spans
        message = (
            f"{option('start', period_text(start))} may fall inside {table.periods[at - 1]}, which "
            f"counts as before. If that period was partly treated, start there, or leave it out."
        )
        table = replace(table, findings=(*table.findings, Finding("start_within", message)))
    arms, zone, picked, notes, begins = None, None, "", _NO_NOTES, None
    if who.column is not None:
        arms, begins, notes = _marked(table, _start_arms(table, who) or _column_arms(rows, who), at)
    count = len(table.periods)
    if begins is None and at is None and count != 2:
        raise SdlineError(
            f"Say when the treatment began with {option('start')}: the first period treated, among "
            f"{in_brief(table.periods)}. Or give a {option('treated')} column that shows when.",
            about="start",
        )
    starts = [at or 1] if begins is None else sorted(set(begins.tolist()) - {0, count})
    if counting and at is None and len(starts) > 1:
        raise SdlineError(
            f"The starts are staggered, and counts take one wave at a time. Choose its "
            f"{option('start')}: {in_brief([table.periods[each] for each in starts])}.",
            about="start",
        )
    if who.names is not None:
        arms = named_arms(rows.names["id"], table.ids, who.names)
    waves = []
    for first, end in pairwise([*starts, count]):
        name_x = f"{rows.names['value']} in {table.periods[first - 1]}"
        if arms is None:
            arms, zone, picked, notes = _selected(values[first - 1], name_x, who.selection)
        if begins is not None:
            arms = replace(arms, treated=begins == first, control=begins > first)
        if at not in (None, first):
            continue
        if at and len(starts) > 1:
            message = (
                f"The starts are staggered. This is the wave of {table.periods[first]} alone, "
                f"against all who were not yet treated, up to {table.periods[end - 1]}."
            )
            notes = (*notes, Finding("one_wave", message))
        waves.append(
            Units(
                before=values[:first],
                after=values[first:end],
                names_before=table.periods[:first],
                names_after=table.periods[first:end],
                arms=arms,
                zone=zone,
                picked=picked,
                ids=table.ids,
                rows=_totals(table, first, end, counting) if counting else rows,
                name_x=name_x,
                name_y=rows.names["value"],
                unit_x=rows.units["value"],
                unit=rows.units["value"],
                per=_nouns(rows.names["id"], rows.names["time"]),
                findings=(*table.findings, *notes),
            )
        )
    return waves


def _nouns(id: str, time: str) -> tuple[str, str]:
    """
    >>> _nouns("Store ID", "fiscal_year"), _nouns("id", "Date")
    (('store', 'year'), ('unit', 'period'))
    """
    unit, period = _UNIT_WORD.fullmatch(id.lower()), _PERIOD_WORD.search(time.lower())
    return unit[1] if unit else "unit", period[1] if period else "period"


def _totals(table: Periods, start: int, end: int, counting: Mapping[str, Any]) -> Rows:
    """A row for each unit, with its counts and their exposures added up on each side of `start`."""
    rows, counts = table.rows, table.numbers["value"]
    role = "predicted" if "predicted" in counting else "exposure"
    rows.refuse_uncounted("value")
    if role in table.numbers:
        rows.refuse(role, rows.numbers[role] < 0, "It cannot be negative.")
    size = table.numbers.get(role, counting[role])
    known = ~np.isnan(counts + size)
    numbers, names = {}, dict[str, str]()
    for side, sized, part in (
        ("before", role, np.s_[:, :start]),
        ("after", f"{role}_after", np.s_[:, start:end]),
    ):
        numbers[side], numbers[sized] = (
            np.where(known, each, 0)[part].sum(axis=1) for each in (counts, size)
        )
        names |= {side: f"{rows.names['value']} {side}", sized: rows.names.get(role, role)}
    if "overdispersion" in table.numbers:
        numbers["overdispersion"] = np.fmax.reduce(table.numbers["overdispersion"], axis=1)
        names["overdispersion"] = rows.names["overdispersion"]
    positions = rows.positions[table.row_at.max(axis=1)]
    return replace(
        rows, numbers=numbers, labels={}, names=names, positions=positions, findings=table.findings
    )


def _column_arms(rows: Rows, who: Who) -> Arms:
    marks = rows.labels["treated"]
    return read_arms(rows.names["treated"], marks, who.treated_value, who.control_value)


def _start_arms(table: Periods, who: Who) -> Arms | None:
    """Whether each row is under treatment, if the column holds its unit's first period treated."""
    marks, count = table.rows.labels["treated"], len(table.periods)
    if who.treated_value is not None:
        return None
    name = table.rows.names["treated"]
    starts = {at: m for at, m in enumerate(marks.values) if period_text(m).casefold() not in _NEVER}
    if any(re.fullmatch(r"\d{1,3}", period_text(mark)) for mark in starts.values()):
        return None  # small numbers may as well be arms or doses
    if (line := table.timeline) and (own := timeline(name, [*starts.values()], line.date_order)):
        table = replace(table, timeline=replace(line, date_order=own.date_order))
    places = np.full(len(marks.values), count)
    for at, mark in starts.items():
        if (place := table.place_of(mark)) is None:
            return None
        if 0 < place < count and table.starts_within(mark, place):
            raise SdlineError(
                f"{name} has {period_text(mark)}, which may fall inside "
                f"{table.periods[place - 1]}. Give each start as the first period with any "
                f"treatment, typed as in {table.rows.names['time']}.",
                about="treated",
            )
        places[at] = place
    if not any(0 < place < count for place in places):
        return None
    # A unit's start may be typed in only one of its rows.
    begins = table.grid(places[marks.codes], count).min(axis=1, keepdims=True)
    on = np.zeros(len(marks) + 1, bool)  # the last takes the gaps
    on[table.row_at] = np.arange(count) >= begins
    return Arms(treated=on[:-1], control=~on[:-1])


def _marked(
    table: Periods, marks: Arms, start: int | None
) -> tuple[Arms, Indices | None, tuple[Finding, ...]]:
    """From a column that is the same in all a unit's rows, or that turns on at its start.

    If it turns on, each unit's start is given too: past the end for the never treated, and 0 for
    those who cannot be compared.
    """
    on, off = table.grid(marks.treated, False), table.grid(marks.control, False)
    treated, name, periods = np.asarray(on.any(axis=1)), table.rows.names["treated"], table.periods
    arms = replace(marks, treated=treated, control=off.any(axis=1) & ~treated)
    on, off, places = on[treated], off[treated], np.arange(len(periods))
    first = on.argmax(axis=1)
    # With gaps, a unit began somewhere after its last period off, up to its first on.
    last_off = np.where(off & (places < first[:, None]), places, -1).max(axis=1)
    if (last_off < 0).all():
        return arms, None, ()
    own, starts = np.zeros_like(first), []
    while (waiting := (own == 0) & (last_off >= 0)).any():
        at = int(first[waiting].min())
        if start is not None and last_off[waiting & (last_off < at)].max() < start < at:
            at = start
        own[(own == 0) & (last_off < at) & (at <= first)] = at
        starts.append(at)
    if start is not None and start not in starts:
        raise SdlineError(
            f"{name} turns on in {in_brief([periods[at] for at in starts])}, but {option('start')} "
            f"says {periods[start]}. Leave out {option('start')}, or correct one of them.",
            about="start",
        )
    begins = np.where(arms.control, len(periods), 0)
    begins[treated] = own
    stopped = int((off & (places > first[:, None])).any(axis=1).sum())
    note = (
        f"{name} turns off again for {stopped:,} of the treated. They still count as treated, so "
        "the effect is a mean over their periods both on and off."
    )
    return arms, begins, (Finding("treatment_ended", note),) if stopped else ()


def _selected(
    before: Floats, name: str, selection: Selection | None
) -> tuple[Arms, Interval | None, str, tuple[Finding, ...]]:
    """With no selection, all were treated."""
    if selection is None:
        everyone: Flags = np.ones(len(before), bool)
        return Arms(treated=everyone, control=~everyone), None, "", ()
    known = before[~np.isnan(before)]
    if not len(known):
        raise SdlineError(f"{name} is missing for every unit, so none can be selected by it.")
    low, high = zone = selection.zone_of_values(known)
    inside, wanted = (low <= before) & (before <= high), selection.count_of(len(known))
    count, notes = int(inside.sum()), []
    if wanted and count == len(known):
        raise SdlineError(
            "So many rows tie at the cut-off that all are selected. Give "
            f"{option('treated')} instead."
        )
    if not count:
        raise SdlineError(
            f"No row is selected: {name} runs from {known.min():g} to {known.max():g}. Check the "
            "cut-off."
        )
    if wanted and count > wanted * (1 if selection.is_count else _OVERSHOOT):
        message = f"Ties at the cut-off are selected, so the group is {count:,}, not {wanted:,}."
        notes.append(Finding("ties", message))
    end = " lowest" if low == -math.inf else " highest" if high == math.inf else ""
    picked = f"{'the ' * bool(end)}{count:,}{end} of {len(known):,}, by {name}"
    return Arms(treated=inside, control=~inside), zone, picked, tuple(notes)
