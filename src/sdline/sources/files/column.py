"""One column's cells as numbers or dates, under one convention for the whole column."""

import re
from collections import Counter
from typing import NamedTuple

import polars as pl

from sdline.core.columns import WHOLE_FLOATS
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.sources.files import dates
from sdline.sources.files.grid import Grid
from sdline.sources.files.header_search import column_kinds
from sdline.sources.files.marks import Evidence, judge_open_column
from sdline.sources.files.missing import Codes
from sdline.sources.files.options import ReadOptions
from sdline.sources.files.spelling import CURRENCY, MISSING, STORED, Mark, kind_of, respell

_TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_DATE_NAME = re.compile(r"(?i)date|datum|fecha|\bday\b|yyyymmdd")


class Read(NamedTuple):
    values: pl.Series
    """Null where missing or unreadable."""
    unreadable: pl.Series


class ColumnReader:
    def __init__(self, grid: Grid, at: int, options: ReadOptions) -> None:
        self._grid, self._at = grid, at
        self.name = grid.layout.header.names[at]
        self.kind = grid.layout.header.kinds[at]
        self.mark: Mark | None = options.decimal
        self.unit: str | None = None
        self.findings: dict[str, Finding] = {}
        self._order = options.date_order
        self._codes = Codes(options.missing)
        self._whole = True
        self._decorated = False
        self._clock_only: bool | None = None
        sample = [row[at] for row in grid.layout.sample if row[at] not in self._codes.texts]
        self._sample = [cell for cell in sample if kind_of(cell) != "missing"]
        if self._codes.texts and self._sample:
            self.kind = column_kinds([[cell] for cell in self._sample], 1)[0]
        self._truths = bool(self._sample) and all(c.lower() in _TRUTHS for c in self._sample)
        if self._truths:
            self.kind = "number"
        elif self.kind == "number":
            self._examine_sample()

    def _examine_sample(self) -> None:
        numbers = [cell for cell in self._sample if kind_of(cell) == "number"]
        if len(numbers) > 2 and all(re.fullmatch(r"(?:1[89]|20)\d{6}", c) for c in numbers):
            if all(dates.day_number(cell, "ymd") is not None for cell in numbers):
                if _DATE_NAME.search(self.name):
                    self.kind = "date"
                else:
                    self._note(
                        "dates",
                        f"{self.name} was read as numbers, though {numbers[0]} could be a date. If it is, name the column 'date'.",
                    )
        if not all(re.fullmatch(r"[-+.,0-9eE]+", cell) for cell in numbers):
            units = Counter(respell(pl.Series(numbers), "point")["unit"].drop_nulls())
            for unit, count in units.most_common(1):
                if 2 * count > len(numbers) or unit == "%" or re.fullmatch(CURRENCY, unit):
                    self.unit = unit

    def _note(self, kind: str, message: str) -> None:
        self.findings.setdefault(message[: len(self.name) + 14], Finding(kind, message))

    def check_holds_numbers(self) -> None:
        if not self._truths and {kind_of(cell) for cell in self._sample} == {"text"}:
            raise SdlineError(
                f"{self.name} holds text, such as {self._sample[0]!r:.40}, not numbers or dates. "
                "Choose another column.",
                about=self.name,
            )

    @property
    def expected(self) -> str:
        """What a cell must be, in words."""
        if self.kind == "date":
            return "a time" if self._clock_only else "a date"
        unit = f" in {self.unit}" if self.unit else ""
        return f"a number{unit}{' with a decimal comma' if self.mark == 'comma' else ''}"

    @property
    def plain_type(self) -> type[pl.DataType]:
        """The type in which Polars can be trusted to parse the column, from what has been seen."""
        if self.kind != "number" or self._decorated or self._truths or self.unit:
            return pl.String
        return pl.Int64 if self._whole else pl.Float64 if self.mark == "point" else pl.String

    def read(self, cells: pl.Series) -> Read:
        if cells.dtype == pl.String:
            values, unreadable = self._from_text(cells.str.strip_chars())
        else:
            values, unreadable = self._from_typed(cells), _none_of(cells)
        if (coded := self._codes.among(values)) is not None:
            values = _without(values, coded)
        return Read(values, unreadable)

    def _from_typed(self, cells: pl.Series) -> pl.Series:
        dtype = cells.dtype
        if dtype.is_float():
            return cells.fill_nan(None) if cells.is_nan().any() else cells
        if dtype in (pl.Boolean, pl.Null):
            return cells.cast(pl.Int64)
        if dtype == pl.Time:
            return cells.cast(pl.Int64).cast(pl.Duration("ns"))
        if not (dtype.is_numeric() or dtype.is_temporal()):
            raise SdlineError(f"{self.name} holds values of type {dtype}, not numbers or dates.")
        return cells

    def _from_text(self, cells: pl.Series) -> tuple[pl.Series, pl.Series]:
        absent = cells.str.contains(MISSING).fill_null(True)
        if self._codes.texts:
            absent |= cells.is_in(self._codes.texts).fill_null(True)
        cells = _without(cells, absent)
        if self.kind == "missing" and not absent.all():
            self.kind = column_kinds([[cell] for cell in cells.drop_nulls().head(100)], 1)[0]
        if self._truths:
            cells = cells.str.to_lowercase().replace(_TRUTHS)
        values = self._dates(cells) if self.kind == "date" else self._numbers(cells)
        return values, values.is_null() & ~absent

    def _numbers(self, cells: pl.Series) -> pl.Series:
        if self.mark is None and cells.str.contains("[.,]").any():
            self.mark = self._settle_mark(cells)
        plain = cells
        if self.mark == "comma":
            plain = _without(cells, cells.str.contains(".", literal=True))
            plain = plain.str.replace(",", ".", literal=True)
        stored = cells.str.starts_with(STORED).fill_null(False)
        if stored.any():
            plain = cells.str.strip_prefix(STORED).zip_with(stored, plain)
        values = plain.cast(pl.Float64, strict=False)
        bare = values.is_not_null()
        if len(others := (~bare & cells.is_not_null()).arg_true()):
            respelled = self._respelled(cells.gather(others))
            self._decorated |= respelled.count() > len(cells) / 100
            plain = _scattered(plain, others, respelled)
            bare = _scattered(
                bare, others, ~cells.gather(others).str.contains(self.unit or "", literal=True)
            )
            values = plain.cast(pl.Float64, strict=False)
        if self.unit and not re.fullmatch(CURRENCY, self.unit):
            # Beside 45%, 0.45 may be a fraction; beside 1.7 m, 170 may be in another unit.
            doubtful = bare & (values != 0) & ((values.abs() <= 1) | (self.unit != "%"))
            values = _without(values, doubtful)
        plain = _without(plain, values.is_null())
        whole = plain.cast(pl.Int64, strict=False)
        if whole.null_count() == values.null_count():
            return whole
        self._whole = False
        return _keeping_digits(plain, values)

    def _respelled(self, cells: pl.Series) -> pl.Series:
        found = respell(cells, self.mark or "point").with_columns(cell=cells)
        units = found.drop_nulls("plain")["unit"].drop_nulls()
        if self.unit is None and len(units) and re.fullmatch(CURRENCY, units[0]):
            self.unit = units[0]
        plain = _without(
            found["plain"], found["unit"].ne_missing(self.unit) & found["unit"].is_not_null()
        )
        found = found.filter(plain.is_not_null())
        for cell, value in (
            found.filter(pl.col("flag").is_not_null()).head(1)["cell", "plain"].rows()
        ):
            self._note(
                "flagged",
                f"{self.name} has flagged values, which were kept: {cell} counts as {value}.",
            )
        for cell, value in found.filter("bracketed").head(1)["cell", "plain"].rows():
            self._note(
                "spelling",
                f"{self.name} has brackets, read as in accounts: {cell} counts as {value}.",
            )
        return plain

    def _settle_mark(self, cells: pl.Series) -> Mark | None:
        """By this column, then by the other columns, then by the custom of such files."""
        own = Evidence.of(cells.filter(cells.str.contains("[0-9]")).head(20_000))
        if own.mark is None and own.open_cell is None:
            own = Evidence.of(cells)
            if own.mark is None and own.open_cell is None:
                return None
        if own.mark == "point":
            return "point"
        others = self._evidence_of_other_columns()
        if own.mark is None:
            verdict = judge_open_column(own, others, self._grid.delimiter)
            if verdict != ("point", False) or "," in (own.open_cell or ""):
                for part in self._grid.column(self._at):
                    if (own := own + Evidence.of(part)).mark:
                        break
        if own.mark:
            return own.mark
        mark, by_custom = judge_open_column(own, others, self._grid.delimiter)
        cell = own.open_cell or ""
        readings = {
            each: respell(pl.Series([cell]), each)["plain"][0] for each in ("point", "comma")
        }
        if mark is None:
            raise SdlineError(
                f"{self.name} has {cell}, and nothing in the file shows which mark is decimal. Give "
                f"--decimal point to read it as {readings['point']}, or --decimal comma for "
                f"{readings['comma']}.",
                about="decimal",
            )
        if by_custom:
            other: Mark = "comma" if mark == "point" else "point"
            self._note(
                "spelling",
                f"{self.name} has {cell}, which was read as {readings[mark]}. If it means {readings[other]}, give --decimal {other}.",
            )
        return mark

    def _evidence_of_other_columns(self) -> Evidence:
        layout = self._grid.layout
        others = [i for i, k in enumerate(layout.header.kinds) if k == "number" and i != self._at]
        return Evidence.of(
            pl.Series([row[i] for row in layout.sample for i in others], dtype=pl.String)
        )

    def _dates(self, cells: pl.Series) -> pl.Series:
        parts = dates.split_moments(cells)
        distinct = parts["date"].drop_nulls().unique(maintain_order=True).to_list()
        if self._clock_only is None and distinct:
            self._clock_only = bool(2 * (parts["date"] == "").sum() > parts["date"].count())
            if (
                self._clock_only
                and (short := cells.filter(cells.str.contains(r"^\d+:\d\d$"))).len()
            ):
                self._note(
                    "dates", f"{self.name} has {short[0]}, which was read as hours and minutes."
                )
        if self._order is None and dates.needs_order(distinct):
            self._order = self._settle_order()
        order = self._order or "ymd"
        for date in distinct[:1]:
            if dates.has_short_year(date) and dates.day_number(date, order) is not None:
                first = dates.FIRST_SHORT_YEAR
                self._note(
                    "dates",
                    f"{self.name} has two-digit years, which were read as {first} to {first + 99}.",
                )
        return dates.moments(parts, order, clock_only=bool(self._clock_only))

    def _settle_order(self) -> dates.Order:
        seen: dict[str, None] = {}
        for part in self._grid.column(self._at):
            seen |= dict.fromkeys(
                dates.split_moments(part)["date"].drop_nulls().unique(maintain_order=True)
            )
            orders = dates.possible_orders(seen)
            if len(orders) == 1:
                return orders[0]
        open_dates = [d for d in seen if len({dates.day_number(d, o) for o in orders}) > 1]
        if not open_dates:
            return orders[0]
        raise SdlineError(
            f"{self.name} has {open_dates[0]}, and the column does not show the order of day and "
            f"month. Give {' or '.join(f'--date-order {order}' for order in orders)}.",
            about="date_order",
        )


def _none_of(cells: pl.Series) -> pl.Series:
    return pl.repeat(False, len(cells), eager=True)


def _without(values: pl.Series, mask: pl.Series) -> pl.Series:
    if not mask.any():
        return values
    return pl.select(pl.when(~mask.fill_null(False)).then(values)).to_series()


def _scattered(values: pl.Series, at: pl.Series, new: pl.Series) -> pl.Series:
    return values.clone().scatter(at, new)


def exceeds_floats(values: pl.Series) -> bool:
    """Whether floats this large may have lost the last digits of whole numbers."""
    ends = (values.min(), values.max())
    return any(isinstance(end, float) and abs(end) >= WHOLE_FLOATS for end in ends)


def _keeping_digits(plain: pl.Series, values: pl.Series) -> pl.Series:
    if not exceeds_floats(values) or plain.str.contains("[a-zA-Z]").any():
        return values
    places = plain.str.extract(r"\.([0-9]*)").str.len_bytes().max()
    scale = places if isinstance(places, int) else 0
    exact = plain.cast(pl.Decimal(38, min(scale, 38)), strict=False)
    return exact if exact.null_count() == values.null_count() else values
