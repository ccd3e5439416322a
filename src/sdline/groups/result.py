"""`GroupFits`: the groups' statistics as a frame, as records, in words and as a figure."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.groups.equal_slopes import EqualSlopes, SharedSdLine
from sdline.groups.statistics import GroupStatistics
from sdline.groups.table import (
    CHECKED,
    COLUMNS,
    FLAT,
    OVERALL,
    ROBUST,
    flat_columns,
    frame_of,
    key_names,
)
from sdline.line.cautions import cautions
from sdline.line.summary import Summary
from sdline.views.document import Document
from sdline.views.plain import plain
from sdline.views.result import Result, title_of

if TYPE_CHECKING:
    from sdline.views.figures.figure import Figure

_GROUPS_PER_BATCH = 1000


class GroupFits(GroupStatistics):
    """What `fit_groups` returns: a line for each group, in the order of the keys.

    `to_frame()` gives a row for each group, and `fits[key]` one group's `Summary`. `pooled`,
    `within` and `between` are the lines of all groups together. Each name in the objects of
    `to_dict()` is an attribute: `slope` has an entry for each group, and `within_slope` is one
    number.
    """

    if not TYPE_CHECKING:  # which would otherwise accept any misspelled name

        def __getattr__(self, name: str) -> Any:
            if name in COLUMNS:
                return self.columns[name]
            if name in OVERALL:
                line, part = name.split("_")
                return getattr(getattr(self, line), part, None)
            if name in EqualSlopes._fields:
                return getattr(self.comparison, name)
            if name in SharedSdLine._fields:
                return getattr(self.shared_sd_line, name)
            if name in CHECKED and name in self._checked:
                return self._checked[name]
            if not (name.startswith("_") or hasattr(type(self), name)):
                for further in (self._weighted, self._answered):
                    if name in further:
                        return further[name]
            if not name.startswith("_") and name in (names := key_names(self.by)):
                return self.key_columns()[names.index(name)]
            return object.__getattribute__(self, name)  # fails again, with Python's own message

    def __dir__(self) -> list[str]:
        further = *EqualSlopes._fields, *SharedSdLine._fields, *self._weighted, *self._answered
        return [*{*super().__dir__(), *COLUMNS, *OVERALL, *further}]

    @cached_property
    def _weighted(self) -> dict[str, Any]:
        if self.weights is None:
            return {}
        own = self.weights.quantities(self.columns["residual_sd"])
        return own | {"weighting": np.full(len(self), own["weighting"], object)}

    @cached_property
    def _checked(self) -> dict[str, Any]:
        each: list[Any] = [plain(shape.quantities()) if shape else {} for shape in self.shapes]
        names = [name for name in CHECKED if "_files" not in name or any(name in s for s in each)]
        return {name: np.fromiter((s.get(name) for s in each), object) for name in names if each}

    @cached_property
    def _answered(self) -> dict[str, list[Any]]:
        names = {name: None for each in self.answers for name in each.values}
        return {name: [each.values.get(name) for each in self.answers] for name in names}

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Those of the whole table. Each group's own are in `to_dict()`."""
        from sdline.groups.words import reversal

        return (*self.notes, *reversal(self))

    def to_frame(self, columns: Sequence[str] | None = None, *, library: str | None = None) -> Any:
        """A row per group: its keys, then `columns` or else all.

        Only those are computed, and the robust columns take most of the time. `library` is
        "pandas", "polars" or "pyarrow". By default it is that of the data, or else Polars.
        """
        library = library or self.provenance.library or "polars"
        if columns is None:
            flat = self.columns.flat(*COLUMNS) | self._further
        else:
            flat = {}
            for name in [columns] if isinstance(columns, str) else columns:
                flat |= self._flat(name)
        return frame_of(self._grouped.keys, flat, library)

    @cached_property
    def _further(self) -> dict[str, Any]:
        return self._weighted | flat_columns(self._answered)

    def _flat(self, name: str) -> dict[str, Any]:
        if name in COLUMNS or name in FLAT:
            return self.columns.flat(name)
        ends = [end for end in (name, f"{name}_low", f"{name}_high") if end in self._further]
        if not ends:
            raise SdlineError.unknown("column", name, [*COLUMNS, *self._further])
        return {end: self._further[end] for end in ends}

    def to_dict(self) -> list[dict[str, Any]]:  # type: ignore[override]
        """One flat object per group, ready for JSON."""
        return [record for batch in self.record_batches() for record in batch]

    def record_batches(self) -> Iterator[list[dict[str, Any]]]:
        """`to_dict()` in pieces, for more groups than memory would hold as objects."""
        keys = dict(zip(map(str, key_names(self.by)), self.key_columns(), strict=True))
        arrays = dict(self.columns) | self._weighted | self._checked
        lines = {name: getattr(self, name) for name in OVERALL}
        lines |= self.comparison._asdict()
        lines |= plain(self.shared_sd_line._asdict()) if self.about_sd_lines else {}
        lines |= {"read_from": self.read_from} if self.read_from else {}
        for start in range(0, len(self), _GROUPS_PER_BATCH):
            batch = slice(start, start + _GROUPS_PER_BATCH)
            part = {name: list(map(_plain_key, column[batch])) for name, column in keys.items()}
            part |= {name: _plain_column(values, batch) for name, values in arrays.items()}
            part |= {name: plain(values[batch]) for name, values in self._answered.items()}
            rows = [dict(zip(part, row, strict=True)) for row in zip(*part.values(), strict=True)]
            for at, row in enumerate(rows, start):
                robust = {name: row.pop(column) for column, name in ROBUST.items()}
                row["robust"] = robust if robust["method"] else None
                own = self.answers[at].findings if self.answers else ()
                shape = self.shapes[at] if self.shapes else None
                seen = shape.findings if shape else ()
                findings = (*self._findings_of(row), *own, *seen, *self.findings)
                row.update(lines, findings=[finding.to_dict() for finding in findings])
            yield rows

    def _findings_of(self, row: dict[str, Any]) -> Iterator[Finding]:
        if row["reason"]:
            return iter([Finding("not_fitted", row["reason"])])
        summaries = {name: row[name] for name in ("n", "mean_x", "mean_y", "sd_x", "sd_y", "r")}
        like_a_summary = SimpleNamespace(**summaries, name_x=self.name_x, name_y=self.name_y)
        return cautions(cast("Summary", like_a_summary))

    def describe(self, *, steps: bool = False) -> Document:
        from sdline.groups.words import describe

        return describe(self, steps=steps)

    @property
    def report_title(self) -> str:
        """The heading of its report."""
        return title_of(self.name_x, self.name_y)

    def figure(self, *others: Result, **options: Any) -> "Figure":
        from sdline.groups.figure import figure

        return figure(self, **options)

    def gallery(self) -> list[str]:
        from sdline.groups.figure import gallery

        return gallery(self)

    def __repr__(self) -> str:
        by = ", ".join(map(str, self.by))
        return f"<GroupFits: {self.name_y} on {self.name_x} in {len(self):,} groups by {by}>"


def _plain_column(values: Any, batch: slice) -> list[Any]:
    """As `views.plain` would give it, but at array speed."""
    if isinstance(values, tuple):
        ends = zip(*(_plain_column(end, batch) for end in values), strict=True)
        return [None if None in both else list(both) for both in ends]
    values = values[batch]
    if values.dtype.kind == "f":
        values = np.where(np.isfinite(values), (values + 0.0).astype(object), np.array(None))
    items: list[Any] = values.tolist()
    return items


def _plain_key(key: Any) -> Any:
    """Dates, decimals and whatever else JSON has no type for become text."""
    if isinstance(key, np.generic) and key.dtype.kind not in "Mm":
        key = key.item()
    if key is None or isinstance(key, str | int) or (isinstance(key, float) and math.isfinite(key)):
        return key
    if isinstance(key, list | tuple):
        return [_plain_key(part) for part in key]
    return key.isoformat() if hasattr(key, "isoformat") else str(key)
