"""Columns from sequences, frames or files, row for row, with NaN where a number is missing."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import Column
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.rtm.givens import LARGEST, SMALLEST
from sdline.sources import keys
from sdline.sources.files.options import ReadOptions
from sdline.sources.forking import fork_safe
from sdline.sources.routing import collect

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.int64]

_MISSING_LABELS = ("None", "nan", "<NA>", "NaT")


@dataclass(frozen=True, slots=True, eq=False)
class Labels:
    """Row i holds `values[codes[i]]`, so work on the few distinct values serves every row."""

    values: list[Any]
    """In order of first appearance, with None for what is missing."""
    codes: Indices
    ranks: Indices | None = None
    """Each value's place, where the column is of ordered categories."""

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Any]:
        return map(self.values.__getitem__, self.codes.tolist())


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Rows:
    """Each mapping is keyed by the column's role, such as "before"."""

    numbers: dict[str, Floats]
    labels: dict[str, Labels]
    names: dict[str, str]
    units: dict[str, str]
    positions: Indices
    """Where the user finds each row: a file's row, or a position counted from 0."""
    findings: tuple[Finding, ...] = ()
    provenance: Provenance = NO_PROVENANCE

    def complete(self, *roles: str) -> Flags:
        present = [~np.isnan(self.numbers[role]) for role in roles or self.numbers]
        found: Flags = np.logical_and.reduce(present)
        return found

    def ids(self, kept: Flags, remedy: str = "combine each unit's rows first") -> tuple[str, ...]:
        """What to call each kept row: its label, or else its pandas index, or its row number."""
        index, positions = self.provenance.index, self.positions.tolist()
        index = [] if index is None or list(index) == positions else list(index)
        given = self.labels.get("label") or index
        texts = map(label_text, given) if given else [""] * len(kept)
        rows = zip(texts, positions, kept.tolist(), strict=True)
        ids = tuple(text or f"row {at}" for text, at, keep in rows if keep)
        if "label" in self.labels and len(set(ids)) < len(ids):
            ((label, count),) = Counter(ids).most_common(1)
            raise SdlineError(
                f"{self.names['label']} is {label!r} in {count:,} rows, but each unit needs one "
                f"row. Pick one period with {option('where')}, or {remedy}. "
                f"If the rows are different units, give a {option('label')} that tells them "
                "apart, or none.",
                about="label",
            )
        return ids

    def provenance_of(self, kept: Flags) -> Provenance:
        index = self.provenance.index
        return replace(self.provenance, index=None if index is None else index[kept])

    def refuse(self, role: str, bad: Flags, remedy: str) -> None:
        if bad.any():
            at = int(bad.argmax())
            raise SdlineError(
                f"{self.names[role]} is {self.numbers[role][at]:.15g} in row "
                f"{self.positions[at]}. {remedy}",
                about=role,
            )

    def refuse_uncounted(self, role: str) -> None:
        counts = self.numbers[role]
        bad = (counts < 0) | (counts > np.floor(counts)) | (counts > 1e15)
        self.refuse(role, bad, "A count must be a whole number from 0 to 1e15.")


def label_text(label: Any) -> str:
    """Empty where missing.

    >>> [label_text(label) for label in (1.0, True, " a ", None, float("nan"))]
    ['1', 'True', 'a', '', '']
    """
    if isinstance(label, str):
        return label.strip()
    text = str(label).strip()
    return "" if text in _MISSING_LABELS else text.removesuffix(".0")


def name_key(text: str) -> str:
    """The same for two spellings of one name."""
    return " ".join(text.casefold().split()).removesuffix(".0")


def left_out(count: int, reason: str = "a missing value", row: str = "row") -> tuple[Finding, ...]:
    rows = f"1 {row} was" if count == 1 else f"{count:,} {row}s were"
    return (Finding("dropped", f"{rows} left out for {reason}."),) if count else ()


def columns_of(given: Any, data: Any) -> list[Any]:
    """A list of names, or of runs of values, is several periods. Anything else is one."""
    if not isinstance(given, list | tuple) or not given:
        return [given]
    are_names = data is not None and all(isinstance(each, str | Integral) for each in given)
    # With data, a long list of whole numbers is a column's values rather than positions.
    if are_names and not isinstance(given[0], str):
        are_names = len(set(given)) == len(given) <= _width(data)
    return list(given) if are_names or all(np.ndim(each) == 1 for each in given[:2]) else [given]


def _width(data: Any) -> float:
    return len(data) if isinstance(data, Mapping) else getattr(data, "shape", [math.inf])[-1]


@fork_safe
def read_rows(
    numbers: Mapping[str, Any], labels: Mapping[str, Any], data: Any, reading: ReadOptions
) -> Rows:
    """Each is a run of values or names a column of `data`. Only a file can fill in a None."""
    labels = {role: given for role, given in labels.items() if given is not None}
    source = collect(data, numbers, labels, reading)
    names = {role: column.name for role, column in source.numbers.items()} | source.label_names
    floats = {role: _floats(column, source.rows) for role, column in source.numbers.items()}
    count = len(next(iter(floats.values())))
    return Rows(
        numbers=floats,
        labels={role: _labels(names[role], values) for role, values in source.labels.items()},
        names=names,
        units=dict.fromkeys(names, "") | {role: c.unit for role, c in source.numbers.items()},
        positions=np.arange(count) if source.rows is None else source.rows,
        findings=source.findings,
        provenance=source.provenance,
    )


def read_pairs(
    before: Any,
    after: Any,
    data: Any,
    reading: ReadOptions,
    labels: Mapping[str, Any],
    **further: Any,
) -> Rows:
    numbers = {"before": before, "after": after}
    numbers |= {role: given for role, given in further.items() if given is not None}
    rows = read_rows(numbers, labels, data, reading)
    if isinstance(before, str | int) and isinstance(after, str | int) and before == after:
        raise SdlineError(f"Before and after are both {before}. Name two columns.", about="after")
    if not rows.complete("before", "after").any():
        raise SdlineError(f"No row has both {rows.names['before']} and {rows.names['after']}.")
    return rows


def _floats(column: Column, positions: Indices | None) -> Floats:
    name = column.name
    if column.dates:
        raise SdlineError(f"{name} holds dates. Give a column of measurements.", about=name)
    column.refuse_infinity(positions)
    floats = column.less(Fraction(0))
    size = np.fmax.reduce(np.abs(floats), initial=0)
    if size and not SMALLEST <= size <= LARGEST:
        raise SdlineError(
            f"{name} reaches {size:.3g}; sizes run from {SMALLEST:g} to {LARGEST:g}. "
            "Change its units.",
            about=name,
        )
    return floats


def _labels(name: str, values: Any) -> Labels:
    try:
        column = keys.key_column(name, values)
        coded = keys.encode({name: column})
    except SdlineError:
        raise SdlineError(
            f"{name} is {values!r:.60}, not one value a row. To name a column, pass data= too.",
            about=name,
        ) from None
    slots = coded.slots()
    first = np.full(coded.size, len(slots))
    np.minimum.at(first, slots, np.arange(len(slots)))
    used = np.argsort(first, kind="stable")[: np.count_nonzero(first < len(slots))]
    code_of = np.zeros(coded.size, np.int64)
    code_of[used] = np.arange(len(used))
    distinct = keys.listed(keys.take_keys({name: column}, first[used])[name])
    dtype = getattr(column, "dtype", None)
    is_ordered = getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"
    return Labels(distinct, code_of[slots], used if is_ordered else None)
