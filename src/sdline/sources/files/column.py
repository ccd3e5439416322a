"""One column's cells as numbers or dates, under one convention for the whole column."""

from __future__ import annotations

import functools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import WHOLE_FLOATS
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.sources.files import dates
from sdline.sources.files.decimal_marks import DecimalMark, ambiguous_cells
from sdline.sources.files.deferred import needs_full_reader, pl
from sdline.sources.files.grid import CommaFloat, Grid
from sdline.sources.files.header_detection import commonest_kind
from sdline.sources.files.missing import Codes
from sdline.sources.files.options import ReadOptions
from sdline.sources.files.spelling import (
    CURRENCY,
    MISSING,
    STORED,
    as_typed,
    kind_of,
    respell,
    respell_cell,
)

_BOOLEANS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_DATE_NAME = re.compile(r"(?i)date|datum|fecha|\bday\b|yyyymmdd")
_is_serial_day = re.compile(rf"{STORED}?[2-5]\d{{4}}(?:[.,]|$)").match
_is_currency = re.compile(CURRENCY).fullmatch


@dataclass
class Parsed:
    values: pl.Series
    """Null where missing or unreadable."""
    unreadable: pl.Series

    def filter(self, keep: pl.Series) -> Parsed:
        return Parsed(self.values.filter(keep), self.unreadable.filter(keep))

    @functools.cached_property
    def numbers(self) -> NDArray[Any]:
        """For NumPy, whose calls cost less than those of Polars."""
        if not self.values.dtype.is_numeric():
            return np.empty(0)
        values = self.values.drop_nulls() if self.values.has_nulls() else self.values
        return (values if values.dtype == pl.Int64 else values.cast(pl.Float64)).to_numpy()

    @functools.cached_property
    def ends(self) -> tuple[float, float] | None:
        """The least and the greatest number, if there are numbers."""
        numbers = self.numbers
        return (float(numbers.min()), float(numbers.max())) if len(numbers) else None

    @np.errstate(all="ignore")
    def sum_and_count(self) -> tuple[float, int]:
        return float(self.numbers.sum(dtype=float)), len(self.numbers)

    @property
    def size(self) -> float:
        return max(map(abs, self.ends or [0.0]))

    @property
    def exceeds_floats(self) -> bool:
        """Whether these are floats so large that they may have lost a whole number's digits."""
        return self.values.dtype.is_float() and self.size >= WHOLE_FLOATS


class PlainColumn(NamedTuple):
    values: NDArray[Any]
    missing: NDArray[np.bool_]
    """True for the unreadable cells too."""
    unreadable: NDArray[np.bool_]

    def masked(self) -> NDArray[Any]:
        """A full column does not wait for `numpy.ma` to load."""
        return np.ma.masked_array(self.values, self.missing) if self.missing.any() else self.values


class ColumnReader:
    def __init__(
        self,
        grid: Grid,
        at: int,
        codes: Codes,
        options: ReadOptions,
        are_minutes: Callable[[str], bool],
    ) -> None:
        self._are_minutes = are_minutes
        self._grid, self._at, self._codes = grid, at, codes
        self.name = grid.layout.header.names[at]
        whole_column = partial(grid.column, at, codes.texts, strip=False)
        self.decimal = DecimalMark(grid, at, options.decimal, whole_column)
        self.order = options.date_order
        self.in_minutes: bool | None = None
        """Whether 1:24 is minutes and seconds; None until a time of two parts is met."""
        self.unit: str | None = None
        self.findings: dict[str, Finding] = {}
        self._whole = True
        self._is_formatted = False
        self._clock_only: bool | None = None
        cells = (row[at] for row in grid.layout.sample)
        self._sample = [c for c in cells if kind_of(c) != "missing" and c not in codes.texts]
        self._kind = grid.layout.header.kinds[at]
        if self._sample or self._kind == "text":
            self._kind = commonest_kind(self._sample)
        self._is_boolean = bool(self._sample) and all(c.lower() in _BOOLEANS for c in self._sample)
        if self._kind == "number":
            numbers = [cell for cell in self._sample if kind_of(cell) == "number"]
            self._look_for_dates(numbers)
            self._look_for_unit(numbers)

    def _note(self, topic: str, message: str) -> None:
        """The first message on each topic is kept."""
        self.findings.setdefault(topic, Finding("spelling", message))

    def _look_for_dates(self, numbers: list[str]) -> None:
        if len(numbers) > 2 and all(
            re.fullmatch(r"(?:1[89]|20)\d{6}", cell) and dates.day_number(cell, "ymd") is not None
            for cell in numbers
        ):
            if _DATE_NAME.search(self.name):
                self._kind = "date"
            else:
                message = f"{self.name} was read as numbers. If {numbers[0]} is a date"
                self._note("compact dates", f"{message}, put 'date' in the column's name.")
        elif _DATE_NAME.search(self.name) and numbers and all(map(_is_serial_day, numbers)):
            message = f"{self.name} was read as numbers, but {as_typed(numbers[0])} looks like a"
            self._note("serial days", f"{message} spreadsheet's count of days from 1899-12-30.")

    def _look_for_unit(self, numbers: list[str]) -> None:
        if not all(re.fullmatch(rf"{STORED}?[-+.,0-9eE]+", cell) for cell in numbers):
            units = Counter(filter(None, (respell_cell(cell, "point").unit for cell in numbers)))
            for unit, count in units.most_common(1):
                if 2 * count > len(numbers) or unit == "%" or _is_currency(unit):
                    self.unit = unit

    def read_plain(self, cells: Sequence[str]) -> PlainColumn:
        """A whole column without Polars. Whatever `read` would have to weigh is refused."""
        absent = self._codes.texts
        present = [c for c in cells if kind_of(c) != "missing" and c not in absent]
        if self._is_boolean:
            found: dict[str, Any] = {c: _BOOLEANS.get(c.lower()) for c in present}
        elif self._kind == "date":
            found = self._plain_dates(present)
        elif self._kind == "number" or not present:
            found = self._plain_numbers(present)
        else:
            raise needs_full_reader(f"{self.name} starts with gaps or with text")
        texts = [found.get(cell) for cell in cells]
        unreadable = np.array([found.get(cell, "") is None for cell in cells], dtype=bool)
        missing = np.array([text is None for text in texts], dtype=bool)
        if self._kind == "date":
            return PlainColumn(np.array(texts, "datetime64"), missing, unreadable)
        values = np.array([float(text or 0) for text in texts])
        if (abs(values) >= WHOLE_FLOATS).any():
            raise needs_full_reader(f"{self.name} has numbers of more than 15 digits")
        missing |= (values[:, None] == self._codes.numbers).any(axis=1)
        whole = all(text.lstrip("-").isdigit() for text in found.values() if text)
        return PlainColumn(values.astype(np.int64) if whole else values, missing, unreadable)

    def _plain_numbers(self, cells: list[str]) -> dict[str, str | None]:
        self.decimal.judge(cells)
        if self.decimal.note:
            self._note("mark", self.decimal.note)
        if self.decimal.undecided:
            raise needs_full_reader(f"{self.name} mixes decimal points and commas")
        found = {}
        for cell in dict.fromkeys(cells):
            plain, unit, flag, accounting = respell_cell(cell, self.decimal.mark or "point")
            bare = unit is None and (self.unit is None or _is_currency(self.unit))
            is_plain = plain and (bare or unit == self.unit) and not (flag or accounting)
            if not is_plain and kind_of(cell) == "number":
                raise needs_full_reader(f"{self.name} has {cell!r}, spelled unlike its neighbours")
            found[cell] = plain if is_plain else None
        return found

    def _plain_dates(self, cells: list[str]) -> dict[str, Any]:
        parts = {cell: dates.split_moment(cell) for cell in cells}
        if any(part["fraction"] or dates.is_time_alone(part) for part in parts.values()):
            raise needs_full_reader(f"{self.name} has times without dates, or parts of a second")
        distinct = list(dict.fromkeys(part["date"] for part in parts.values()))
        order = self._date_order(distinct, [distinct])
        unit = "us" if any(part["clock"] for part in parts.values()) else "D"
        moments = {cell: dates.moment(part, order) for cell, part in parts.items()}
        return {
            cell: at and np.datetime64(at).astype(f"M8[{unit}]") for cell, at in moments.items()
        }

    def check_holds_numbers(self) -> None:
        if not self._is_boolean and {kind_of(cell) for cell in self._sample} == {"text"}:
            raise SdlineError(
                f"{self.name} holds text, such as {self._sample[0]!r:.40}, not numbers or dates. "
                "Choose another column.",
                about=self.name,
            )

    @property
    def expected(self) -> str:
        """What a cell must be, in words."""
        if self._kind == "date":
            return "a time" if self._clock_only else "a date"
        unit = f" in {self.unit}" if self.unit else ""
        return f"a number{unit}{' with a decimal comma' if self.decimal.mark == 'comma' else ''}"

    @property
    def plain_type(self) -> type[pl.DataType | CommaFloat]:
        """The type in which Polars can be trusted to parse the column, from what has been seen."""
        if self._kind != "number" or self._is_formatted or self.unit:
            return pl.String
        if self._whole:
            return pl.Int64
        if self.decimal.mark == "comma" and not self.decimal.undecided:
            return CommaFloat
        return pl.Float64 if self.decimal.mark == "point" else pl.String

    def read(self, cells: pl.Series) -> Parsed:
        if cells.dtype == pl.String:
            values, unreadable = self._from_text(cells.rechunk())
        else:
            values, unreadable = self._from_typed(cells.rechunk()), _all_false(len(cells))
        if (coded := self._codes.among(values)) is not None:
            values = _without(values, coded)
        read = Parsed(values, unreadable)
        return Parsed(values.fill_nan(None), unreadable) if math.isnan(read.size) else read

    def _from_typed(self, cells: pl.Series) -> pl.Series:
        dtype = cells.dtype
        if dtype in (pl.Boolean, pl.Null):
            return cells.cast(pl.Int64)
        if dtype == pl.Time:
            return cells.cast(pl.Int64).cast(pl.Duration("ns"))
        if not (dtype.is_numeric() or dtype.is_temporal()):
            raise SdlineError(f"{self.name} holds values of type {dtype}, not numbers or dates.")
        return cells

    def _present(self, cells: pl.Series) -> pl.Series:
        """Stripped, and null where missing."""
        cells = cells.str.strip_chars()
        return _without(cells, cells.str.contains(MISSING) | cells.is_in(self._codes.texts))

    def _from_text(self, cells: pl.Series) -> tuple[pl.Series, pl.Series]:
        special = self.unit or self._is_formatted or self._codes.texts or self.decimal.undecided
        if self.decimal.mark and self._kind == "number" and not special:
            plain = self._with_points(cells)
            values = plain.cast(pl.Float64, strict=False).fill_nan(None)
            # Most chunks hold only plain numbers and gaps, and need no more than this.
            if not self._present(cells.filter(values.is_null())).count():
                return self._keeping_digits(plain, values), _all_false(len(cells))
        cells = self._present(cells)
        if self._kind == "missing":
            self._kind = commonest_kind(cells.drop_nulls().head(100))
        if self._is_boolean:
            cells = cells.str.to_lowercase().replace(_BOOLEANS)
        values = self._dates(cells) if self._kind == "date" else self._numbers(cells)
        return values, values.is_null() & cells.is_not_null()

    def _with_points(self, cells: pl.Series) -> pl.Series:
        """Plain numbers as Python spells them."""
        plain = cells
        if self.decimal.mark == "comma":
            plain = _without(cells, cells.cast(pl.Binary).bin.contains(b"."))  # faster than text
            plain = plain.str.replace(",", ".", literal=True)
        if (stored := cells.str.starts_with(STORED).fill_null(False)).any():
            plain = cells.str.strip_prefix(STORED).zip_with(stored, plain)
        return plain

    def _numbers(self, cells: pl.Series) -> pl.Series:
        self.decimal.judge(cells)
        if self.decimal.note:
            self._note("mark", self.decimal.note)
        if self.decimal.undecided:
            cells = _without(cells, ambiguous_cells(cells))
        plain = self._with_points(cells)
        values = plain.cast(pl.Float64, strict=False)
        if len(others := (values.is_null() & cells.is_not_null()).arg_true()):
            respelled = self._respelled(cells.gather(others))
            self._is_formatted |= respelled.count() > len(cells) / 100
            plain = plain.clone().scatter(others, respelled)
            values = plain.cast(pl.Float64, strict=False)
        if self.unit and not _is_currency(self.unit):
            # Beside 45%, 0.45 may be a fraction; beside 1.7 m, 170 may be in another unit.
            bare = ~cells.str.replace("％", "%").str.contains(self.unit, literal=True)
            values = _without(
                values, bare & (values != 0) & ((values.abs() <= 1) | (self.unit != "%"))
            )
        return self._keeping_digits(plain, values)

    def _keeping_digits(self, plain: pl.Series, values: pl.Series) -> pl.Series:
        """Whole numbers as such, and numbers too large for floats as decimals."""
        too_large = (values.abs() >= WHOLE_FLOATS).any()
        if self._whole or too_large:
            plain = _without(plain, values.is_null())
            whole = plain.cast(pl.Int64, strict=False)
            if whole.null_count() == values.null_count():
                return whole
            self._whole = False
        if not too_large or plain.str.contains("[a-zA-Z]").any():
            return values
        places = cast(int | None, plain.str.extract(r"\.([0-9]*)").str.len_bytes().max())
        exact = plain.cast(pl.Decimal(38, min(places or 0, 38)), strict=False)
        return exact if exact.null_count() == values.null_count() else values

    def _respelled(self, cells: pl.Series) -> pl.Series:
        found = respell(cells, self.decimal.mark or "point").with_columns(cell=cells)
        units = found.drop_nulls("plain")["unit"].drop_nulls()
        if self.unit is None and len(units) and _is_currency(units[0]):
            self.unit = units[0]
        other_unit = found["unit"].is_not_null() & found["unit"].ne_missing(self.unit)
        plain = _without(found["plain"], other_unit)
        found = found.filter(plain.is_not_null())
        for topic, rows in (
            ("flagged values, which were kept", found.drop_nulls("flag")),
            ("negatives as accountants write them", found.filter("accounting")),
        ):
            for cell, value in rows.select("cell", "plain").head(1).rows():
                self._note(topic, f"{self.name} has {topic}: {cell} counts as {value}.")
        return plain

    def _dates(self, cells: pl.Series) -> pl.Series:
        parts = dates.split_moments(cells)
        distinct = parts["date"].drop_nulls().unique(maintain_order=True).to_list()
        if self._clock_only is None and distinct:
            self._clock_only = dates.are_times_alone(parts["date"])
        if self._clock_only:
            if self.in_minutes is None and cells.str.contains(dates.SHORT_TIME).any():
                self.in_minutes = self._are_minutes(self.name)
            units = "minutes and seconds" if self.in_minutes else "hours and minutes"
            if "clock" not in self.findings:
                for cell in cells.filter(cells.str.contains(r"^\d+:\d\d$")).head(1):
                    self._note("clock", f"{self.name} has {cell}, which was read as {units}.")
        column = self._grid.column(self._at, self._codes.texts)
        order = self._date_order(distinct, map(dates.distinct_dates, column))
        if self._clock_only:
            return dates.durations(parts, order, in_minutes=bool(self.in_minutes))
        return dates.moments(parts, order)

    def _date_order(self, distinct: list[str], column: Iterable[Iterable[str]]) -> dates.Order:
        """By these dates, or if they leave any doubt, by the rest of the column."""
        if self.order is None and dates.needs_order(distinct):
            self.order = dates.column_order(self.name, column)
        order = self.order or "ymd"
        first = distinct[0] if distinct else ""
        if dates.has_short_year(first) and dates.day_number(first, order) is not None:
            years = f"{dates.FIRST_SHORT_YEAR} to {dates.FIRST_SHORT_YEAR + 99}"
            self._note("years", f"{self.name} has two-digit years, which were read as {years}.")
        return order


@functools.lru_cache(maxsize=1)
def _all_false(length: int) -> pl.Series:
    return pl.Series([False]).new_from_index(0, length)


def _without(values: pl.Series, mask: pl.Series) -> pl.Series:
    if not mask.any():
        return values
    return pl.select(pl.when(~mask.fill_null(False)).then(values)).to_series()
