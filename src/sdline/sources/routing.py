"""The one router: whatever is given as `data` is a file, a table in an engine, or in memory.

Callers ask for columns by role, such as "x" or "before". As in seaborn, each is a run of values or
the name of a column of `data`. Only a file can fill in a None.
"""

import os
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

from sdline.core.blocks import Block
from sdline.core.columns import Column
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.sources import files
from sdline.sources.engines import is_engine, is_sqlite
from sdline.sources.files.deferred import SHORT_RUN, has_polars, without_polars
from sdline.sources.files.options import NO_OPTIONS, ReadOptions, is_file_source
from sdline.sources.frames import any_column, column_view, is_frame, named_values, provenance_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from sdline.sources.engines.pairs import Pairs
    from sdline.sources.files.plain import PlainTable

_NO_LABELS: Mapping[str, Any] = {}


class EngineColumns(NamedTuple):
    """Columns that stay in a database, in Spark or in a lazy frame, named by role."""

    table: Any
    numbers: dict[str, str]
    labels: dict[str, str]

    def pairs(self) -> "Pairs":
        from sdline.sources.engines.pairs import pairs_of

        x, y, counts, precision = map(self.numbers.get, ("x", "y", "counts", "precision"))
        weights, by = counts if precision is None else precision, [*self.labels.values()]
        return replace(pairs_of(self.table, x, y, weights, by), precision=precision is not None)


@dataclass(slots=True, eq=False)
class MemoryColumns:
    """Columns of one length, by role. Labels are as the caller gave them."""

    numbers: dict[str, Column]
    labels: dict[str, Any] = field(default_factory=dict)
    label_names: dict[str, str] = field(default_factory=dict)
    provenance: Provenance = NO_PROVENANCE
    rows: "NDArray[np.int64] | None" = None
    """A file's row numbers."""
    findings: tuple[Finding, ...] = ()

    def block(self) -> Block:
        """Of x, y and any weights."""
        x, y, *weights = self.numbers.values()
        return Block(x, y, next(iter(weights), None), self.rows, "precision" in self.numbers)


def route(
    data: Any,
    numbers: Mapping[str, Any],
    labels: Mapping[str, Any] = _NO_LABELS,
    reading: ReadOptions = NO_OPTIONS,
) -> "files.FileTable | EngineColumns | MemoryColumns":
    """Nothing is copied or read yet. A column in memory may lie in chunks: see `Block.take`.

    A plain table is read at once, and comes as columns in memory, where there is no Polars or it
    is not worth loading.
    """
    if data is not None and is_sqlite(data):
        from sdline.sources.engines.sqlite import as_file

        data = as_file(data, {**numbers, **labels}, reading.where)
        reading = replace(reading, keep_totals=True)
    if data is not None and is_file_source(data):
        _refuse_data_first(numbers, data)
        return _from_files(
            data, _names(numbers, "a file", optional=True), _names(labels, "a file"), reading
        )
    if reading is not NO_OPTIONS and reading != NO_OPTIONS:
        raise SdlineError(
            f"Reading options, such as {option('where')}, apply only to files. Leave them out."
        )
    if data is not None and is_engine(data):
        return EngineColumns(data, _names(numbers, "an engine"), _names(labels, "an engine"))
    return _in_memory(data, numbers, labels)


def _from_files(
    data: Any, numbers: dict[str, Any], labels: dict[str, Any], reading: ReadOptions
) -> "files.FileTable | MemoryColumns":
    from sdline.sources.files.opening import is_small
    from sdline.sources.files.reading import read_plain_table

    asked = data, [*numbers.values()], [*labels.values()], reading
    table = None if has_polars() else read_plain_table(*asked)
    if table is None and SHORT_RUN.get():
        with without_polars():
            table = read_plain_table(*asked) if is_small(data) else None
    if table is None:
        return files.read_table(*asked)
    label_names = dict(zip(labels, table.labels, strict=True))
    return MemoryColumns(
        dict(zip(numbers, number_columns(table, table.columns), strict=True)),
        {role: table.columns[name].tolist() for role, name in label_names.items()},
        label_names,
        Provenance(table.read_from),
        table.rows,
        table.findings,
    )


def collect(
    data: Any,
    numbers: Mapping[str, Any],
    labels: Mapping[str, Any] = _NO_LABELS,
    reading: ReadOptions = NO_OPTIONS,
) -> MemoryColumns:
    """Whole columns, for the answers that need every row at once."""
    source = route(data, numbers, labels, reading)
    if isinstance(source, EngineColumns):
        raise SdlineError(
            f"data is a {type(data).__name__}, but this answer needs the rows. Collect the "
            "columns into a frame first."
        )
    if isinstance(source, MemoryColumns):
        source.numbers = {role: c.take(slice(None)) for role, c in source.numbers.items()}
        return source
    frame = source.collect()
    label_names = dict(zip(labels, source.labels, strict=True))
    return MemoryColumns(
        dict(zip(numbers, number_columns(source, frame), strict=True)),
        {role: frame[name] for role, name in label_names.items()},
        label_names,
        Provenance(source.read_from),
        frame[files.ROW].to_numpy(),
        source.findings,
    )


def number_columns(table: "files.FileTable | PlainTable", batch: Any) -> list[Column]:
    """Those of one of the table's batches, with the units that the file gives."""
    columns = (any_column(name, batch[name]) for name in table.numbers)
    return [c._replace(unit=c.unit or table.units.get(c.name, "")) for c in columns]


def _names(given: Mapping[str, Any], kind: str, *, optional: bool = False) -> dict[str, Any]:
    for role, name in given.items():
        if not (isinstance(name, str | Integral) or (optional and name is None)):
            raise SdlineError(f"With {kind} as data, give {role} as a column's name.", about=role)
    return {role: None if name is None else str(name) for role, name in given.items()}


def _refuse_data_first(numbers: Mapping[str, Any], data: Any) -> None:
    """As in fit(frame, "x", "y"), where the last name lands in `data`."""
    first, *others = numbers.values()
    is_path = isinstance(first, str | os.PathLike) and os.path.isfile(first)  # noqa: PTH113
    if is_frame(first) or is_engine(first) or (is_path and not os.path.exists(str(data))):  # noqa: PTH110
        names = ", ".join(map(repr, [*others[:1], data]))
        given = repr(os.fspath(first)) if is_path else "frame"
        raise SdlineError(f"Name the columns first, and then the data: ({names}, data={given}).")


def _in_memory(data: Any, numbers: Mapping[str, Any], labels: Mapping[str, Any]) -> MemoryColumns:
    found, given = MemoryColumns({}), []
    sizes: list[tuple[str, int]] = []
    for role, values in numbers.items():
        if values is None and data is None:
            raise SdlineError(f"{role} is missing. Give its values or its column.", about=role)
        name, values = named_values(role, values, data)
        if data is None and name in dict(sizes):  # two Series may each be a year's "score"
            name = f"{name} ({role})"
        column = found.numbers[role] = column_view(name, values)
        given.append(values)
        sizes.append((name, len(column.values)))
    for role, values in labels.items():
        name, values = named_values(role, values, data)
        if is_frame(values) or isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise SdlineError(
                f"{role} is {values!r:.60}, not a key for each row. To name a column, pass "
                "data= too.",
                about=role,
            )
        values = values if isinstance(values, Sized) else list(values)
        found.labels[role], found.label_names[role] = values, name
        given.append(values)
        sizes.append((name, len(values)))
    for name, size in sizes:
        if size != sizes[0][1]:
            raise SdlineError(
                f"{sizes[0][0]} and {name} differ in length: {sizes[0][1]:,} and {size:,} values. "
                "Give one of each per row."
            )
    found.provenance = provenance_of(given)
    return found
