"""Whether a column's decimal mark is a point or a comma. `1,234` alone does not say.

A wrong choice scales such cells by 1,000, so a few odd cells never overturn what the rest show.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.core.threads import one_ahead
from sdline.sources.files.deferred import has_polars, pl
from sdline.sources.files.grid import Grid
from sdline.sources.files.spelling import (
    SHAPE,
    STORED,
    VALID,
    Mark,
    by_shape,
    plain_number,
    split_number,
    with_shapes,
)
from sdline.sources.files.splitting import is_spaced

_OTHER: dict[Mark, Mark] = {"point": "comma", "comma": "point"}
_HOLDS: dict[Mark, str] = {"point": "[.．]", "comma": "[,，]"}
_AMBIGUOUS = "^[1-9][0-9]{0,2}[.,][0-9]{3}$"
_BARE_WITH_COMMA = "^-?[1-9][0-9]{0,2},[0-9]{3}$"
_ENGLISH = ["$", "£", "US$"]
_is_decimal = re.compile(r"-?(?![1-9]\d{0,2}\.\d{3}$)\d*\.\d+").fullmatch


Cells: TypeAlias = "pl.Series | list[str]"


def ambiguous_cells(cells: pl.Series) -> pl.Series:
    def is_ambiguous(cell: str) -> tuple[bool]:
        return (bool((parts := split_number(cell)) and re.match(_AMBIGUOUS, parts["digits"])),)

    return by_shape(cells, is_ambiguous, ambiguous=bool).to_series()


@dataclass(frozen=True)
class Evidence:
    point: int = 0
    """Cells that make sense only with a decimal point."""
    comma: int = 0
    ambiguous: int = 0
    """Cells such as 1,234."""
    with_point: str = ""
    """The first of them that has a point, and below, a comma."""
    with_comma: str = ""
    least: float = math.inf
    """The least ambiguous cell, if its mark is decimal."""
    largest: float = 0
    """The largest of the other cells, and below, of those that are whole."""
    largest_whole: float = 0
    grouped: bool = False
    """Whether a cell such as 1,234.5 or $1,234 shows what separates thousands."""
    stored: bool = False
    """Whether a workbook holds numbers with decimals of its own among these cells."""

    @classmethod
    def of(cls, cells: Cells) -> Evidence:
        if isinstance(cells, list):
            return sum((cls._of_cell(*counted) for counted in Counter(cells).items()), cls())
        # A column of three decimals is read whole, so its commonest cells are counted more cheaply.
        is_bare = cells.str.contains(_BARE_WITH_COMMA).fill_null(False)
        is_bare.scatter(is_bare.arg_true().head(1), False)  # the first may be the one to quote
        # The first cell of a shape counts for all of them, and two more give their range of sizes.
        others = cells.filter(~is_bare).str.strip_chars()
        groups = with_shapes(others).group_by(SHAPE, maintain_order=True)
        cell = pl.col("cell")
        found = groups.agg(pl.len(), first=cell.first(), least=cell.min(), largest=cell.max())
        counted = found.select("first", "len").rows()
        counted += [(each, 0) for each in {*found["least"], *found["largest"]}]
        negative = cells.str.starts_with("-")
        for bare in filter(len, (cells.filter(is_bare & sign) for sign in (negative, ~negative))):
            lengths = bare.str.len_bytes()
            counted.append((bare.filter(lengths == lengths.min()).min(), len(bare)))
        return sum((cls._of_cell(*each) for each in counted), cls())

    @classmethod
    def _of_cell(cls, cell: str, copies: int) -> Self:
        if (parts := split_number(cell)) is None:
            return cls(stored=cell.startswith(STORED))
        digits = parts["digits"]
        point, comma = (bool(re.match(VALID[mark], digits)) for mark in ("point", "comma"))
        either, has_point = bool(re.match(_AMBIGUOUS, digits)), "." in digits
        decimal, english = either and bool(parts["power"]), either and parts["before"] in _ENGLISH
        bare = re.sub("[ ']", "", digits).replace(",", ".")
        size = float(bare) if bare.count(".") < 2 else None
        if either and not decimal and not english:
            return cls(0, 0, copies, digits * has_point, digits * (not has_point), float(bare))
        return cls(
            point=copies * ((point and not comma) or (decimal and has_point) or english),
            comma=copies * ((comma and not point) or (decimal and not has_point)),
            largest=size or 0,
            largest_whole=0 if "." in bare else size or 0,
            grouped=english or ((point or comma) and size is None),
        )

    def __add__(self, other: Evidence) -> Evidence:
        return Evidence(
            self.point + other.point,
            self.comma + other.comma,
            self.ambiguous + other.ambiguous,
            self.with_point or other.with_point,
            self.with_comma or other.with_comma,
            min(self.least, other.least),
            max(self.largest, other.largest),
            max(self.largest_whole, other.largest_whole),
            self.grouped or other.grouped,
            self.stored or other.stored,
        )

    @property
    def mark(self) -> Mark | None:
        """By majority: the minority's cells are then reported as unreadable."""
        if not (self.point or self.comma):
            return None
        return "point" if self.point >= self.comma else "comma"

    @property
    def written(self) -> Mark:
        """The mark in the ambiguous cells."""
        return "comma" if self.with_comma else "point"

    def shown(self, mark: Mark | None = None) -> str:
        """The first ambiguous cells, as typed or as read with a mark."""
        cells = filter(None, (self.with_point, self.with_comma))
        return " and ".join(str(plain_number(cell, mark)) if mark else cell for cell in cells)

    def outweighs(self, ambiguous: int) -> bool:
        """Whether the cells that show a mark agree, and are too many to be slips."""
        enough = self.point + self.comma > min(ambiguous / 2, 4 + ambiguous / 20)
        return enough and not (self.point and self.comma)

    def suggests_thousands(self, size: float) -> bool:
        """Whether a cell of this size is nearer by ratio to 1,234 as 1234 than as 1.234."""
        return size >= max(100, self.least * math.sqrt(1000))


class Verdict(NamedTuple):
    mark: Mark | None
    """None if the user must say."""
    by_convention: bool = False
    """Whether it rests only on what such files usually mean, so that the user should be told."""


def _by_context(own: Evidence, others: Evidence, grid: Grid) -> Verdict:
    """What the other columns, or else the delimiter, say of the ambiguous cells."""
    written, large = own.written, own.suggests_thousands(own.largest_whole)
    usual: Mark = "comma" if grid.delimiter == ";" else "point"
    shown = others.outweighs(min(own.ambiguous, len(grid.layout.sample)))
    # A comma between cells rules out points between thousands, and programs align with spaces.
    if written == "point" and (grid.delimiter == "," or is_spaced(grid.delimiter)):
        return Verdict(None if shown and others.comma else "point")
    if shown:
        return Verdict(others.mark)
    if large:
        doubted = written == usual or (others.comma if written == "comma" else others.point)
        return Verdict(None if doubted else usual, by_convention=True)
    # Semicolons are used because the comma is decimal.
    likely = written == usual and (written == "comma" or others.mark == "point")
    return Verdict(written if likely or (written == "point" and own.stored) else None, True)


def _judge(own: Evidence, others: Evidence, grid: Grid) -> Verdict:
    if not own.ambiguous or (own.grouped and not (own.point and own.comma)):
        return Verdict(own.mark)
    if own.with_point and own.with_comma:
        return Verdict(None)
    context = _by_context(own, others, grid)
    if own.mark is None:
        return context
    backed = own.outweighs(own.ambiguous) or context.mark == own.mark
    if own.mark == own.written:
        return Verdict(own.mark) if backed or context.mark is None else context
    if not backed:
        return Verdict(own.written)  # which refuses the few cells that disagree
    fits = own.suggests_thousands(own.largest) and not (own.point and own.comma)
    return Verdict(own.mark if fits else None)


class DecimalMark:
    """One column's mark, found as its cells arrive."""

    def __init__(
        self, grid: Grid, at: int, stated: Mark | None, column: Callable[[], Iterator[pl.Series]]
    ) -> None:
        self._grid, self._at, self._column = grid, at, column
        self._name = grid.layout.header.names[at]
        self.mark, self._judged = stated, stated is not None
        self.note: str | None = None
        self.conflict: str | None = None
        """Advice, if cells such as 1,234 conflict with others."""
        self.undecided = False
        """Whether the conflict leaves such cells unreadable."""

    def _has_new_mark(self, cells: Cells) -> bool:
        """Whether these cells hold a mark whose meaning has not been judged."""
        marks = "|".join(pattern for mark, pattern in _HOLDS.items() if mark != self.mark)
        if isinstance(cells, list):
            return not self._judged and any(re.search(marks, cell) for cell in cells)
        typed = ~cells.str.starts_with(STORED)
        return not self._judged and (typed & cells.str.contains(marks)).any()

    def judge(self, cells: Cells) -> None:
        """By these cells, or if they leave any doubt, by the whole column, which a list is."""
        if self.mark is None and self._sample_has_points():
            self.mark = "point"
        if not self._has_new_mark(cells):
            return
        own = Evidence.of(cells)
        if not (own.ambiguous or own.mark):
            return
        others = self._other_columns()
        if not self._suffices(own, others):
            own = Evidence()
            for part in [cells] if isinstance(cells, list) else one_ahead(self._column()):
                if self._suffices(own := own + Evidence.of(part), others):
                    break
            else:
                self._judged = True
        self._judged |= own.grouped
        self._adopt(own, others)

    def _suffices(self, own: Evidence, others: Evidence) -> bool:
        """Whether part of the column will do. It never makes thousands of 1,234 by itself."""
        mark, by_convention = _judge(own, others, self._grid)
        literal = not own.ambiguous or mark == own.written
        return own.grouped or (bool(mark) and literal and not by_convention and self.mark is None)

    def _adopt(self, own: Evidence, others: Evidence) -> None:
        verdict = _judge(own, others, self._grid)
        cell, name = own.shown(), self._name
        if verdict.mark is None and own.mark is None:
            raise SdlineError(
                f"{name} has {cell}, and the file does not settle which mark is decimal. Give "
                f"{option('decimal', 'point')} to read it as {own.shown('point')}, or "
                f"{option('decimal', 'comma')} for {own.shown('comma')}.",
                about="decimal",
            )
        mark = self.mark = self.mark or verdict.mark or own.mark or "point"
        other = _OTHER[mark]
        self.undecided = verdict.mark != mark
        if cell and own.mark and not verdict.mark == own.mark == mark:
            self.conflict = (
                f"Correct the file, or give {option('decimal', own.mark)} to read {cell} as "
                f"{own.shown(own.mark)}."
            )
        if verdict.by_convention:
            self.note = (
                f"{name} has {cell}, which was read as {own.shown(mark)}. If it means "
                f"{own.shown(other)}, give {option('decimal', other)}."
            )
        elif own.mark and others.mark == other and not (others.point and others.comma):
            self.note = (
                f"{name} was read with a decimal {mark}, though other columns have a decimal "
                f"{other}. Check that its {mark}s do not separate thousands."
            )

    def _sample_has_points(self) -> bool:
        """The usual file, which need not wait for the evidence to be gathered."""
        sample = self._grid.layout.sample
        if self._grid.delimiter == ";" or not any(_is_decimal(row[self._at]) for row in sample):
            return False
        return not re.search(r"\d,\d", " ".join(map(" ".join, sample)))

    def _other_columns(self) -> Evidence:
        layout = self._grid.layout
        kinds = layout.header.kinds
        others = [at for at, kind in enumerate(kinds) if kind == "number" and at != self._at]
        cells = [row[at] for row in layout.sample for at in others if not row[at].isdigit()]
        return Evidence.of(pl.Series(cells, dtype=pl.String) if has_polars() else cells)
