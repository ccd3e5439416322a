"""`fit_groups`: from points and their keys, wherever they are, to `GroupFits`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from sdline.core import validation
from sdline.core.blocks import Block
from sdline.core.columns import WHOLE_FLOATS
from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.core.provenance import Provenance
from sdline.groups.estimates import Units, corrections
from sdline.groups.result import GroupFits
from sdline.groups.rows import Grouped, Rows, from_zero, group_block
from sdline.groups.statistics import GroupFields, means_sd_lines
from sdline.line.fitting import NOT_IN_AN_ENGINE
from sdline.line.logs.scales import Logs
from sdline.line.questions import NOTHING_ASKED, Questions
from sdline.line.weighting import Weights, pair_roles, refuse_weights
from sdline.sources.engines import is_engine
from sdline.sources.files import NO_OPTIONS, ReadOptions, is_file_source
from sdline.sources.forking import fork_safe
from sdline.sources.frames import is_name, pick
from sdline.sources.keys import Keys, key_column
from sdline.sources.routing import EngineColumns, MemoryColumns, route
from sdline.sums import acceleration

if TYPE_CHECKING:
    from sdline.sources.files import FileTable


@fork_safe
def fit_groups(
    x: Any = None,
    y: Any = None,
    data: Any = None,
    *,
    by: Any,
    counts: Any = None,
    precision: Any = None,
    lines: str | None = None,
    log_x: bool = False,
    log_y: bool = False,
    independent: bool = False,
    checks: bool = True,
    ddof: int = 1,
    level: float | str = 0.95,
    name_x: str | None = None,
    name_y: str | None = None,
    unit_x: str | None = None,
    unit_y: str | None = None,
    reading: ReadOptions = NO_OPTIONS,
    **questions: Unpack[Questions],
) -> GroupFits:
    """Fit a line in each group, and the lines of all groups together.

    `by` is a key for each row, a column of `data`, or a list or dict of these. Missing keys form a
    group. A group that has no line keeps its row, with the reason.

    `x`, `y`, `data`, `counts`, `precision`, `independent`, `reading`, `ddof`, `level` and the names
    and units are those of `fit`. With `log_x` or `log_y`, the lines are those of the natural
    logarithms. With `checks`, each group's shape is checked when the answer is printed or made into
    records. The `questions` of `Summary.asking` are put to each group. With `lines="sd"`, the
    printed answer and the figure are about the SD lines (standardized major axes).

    >>> fits = fit_groups([1, 2, 3, 1, 2, 3], [2, 4, 6, 9, 8, 7], by=list("aaabbb"))
    >>> fits.to_frame(["n", "slope"]).rows()
    [('a', 3, 2.0), ('b', 3, -1.0)]
    >>> fits["b"].predict_y(2.5).value, fits.within.slope
    (7.5, 0.5)
    """
    labels = {"name_x": name_x, "name_y": name_y, "unit_x": unit_x, "unit_y": unit_y}
    logs = Logs(log_x, log_y, labels) if log_x or log_y else None
    named = {name: text for name, text in labels.items() if text is not None and not logs}
    known = cast("GroupFields", named)
    known |= {"ddof": validation.ddof(ddof), "level": validation.level(level)}
    refuse_weights(questions)
    if cast("dict[str, Any]", questions).pop("cluster", None) is not None:
        raise SdlineError(
            f"{option('cluster')} is for one line, so it does not go with {option('by')}. Fit each "
            "group on its own.",
            about="cluster",
        )
    known["independent"], known["about_sd_lines"] = independent, means_sd_lines(lines)
    known["checks"], known["questions"] = checks, NOTHING_ASKED.also(questions)
    no_keys = isinstance(by, Mapping) or (isinstance(by, list | tuple) and data is not None)
    if by is None or (no_keys and not by):
        raise SdlineError("by is empty. Give the columns that name the groups.", about="by")
    keys = _given_keys(by, data)
    roles = {f"by {name!r}": given for name, given in keys.items()}
    source = route(data, pair_roles(x, y, counts, precision), roles, reading)
    if isinstance(source, EngineColumns):
        from sdline.groups.from_engine import groups_of

        if logs:
            raise SdlineError(NOT_IN_AN_ENGINE)
        return groups_of(source.pairs(), [*source.labels.values()], known)
    if not isinstance(source, MemoryColumns):
        return _fit_file(source, precision is not None, logs, known)
    block = logs(source.block().take(slice(None))) if logs else source.block()
    block = block._replace(x=from_zero(block.x), y=from_zero(block.y))
    columns = zip(keys, source.labels.values(), strict=True)
    if source.rows is not None:  # a plain table, where there is no Polars
        from sdline.sources.files.labels import plain_labels_as_numbers

        known["notes"] = source.findings
        typed = map(plain_labels_as_numbers, source.labels.values())
        columns = zip(source.label_names.values(), typed, strict=True)
    keys = {name: key_column(name, values) for name, values in columns}
    grouped, rows = group_block(block, keys, acceleration.for_groups(len(block.x.values)))
    return _fits(grouped, rows, block, logs, known | {"provenance": source.provenance})


def _fit_file(
    table: "FileTable", precision: bool, logs: Logs | None, known: GroupFields
) -> GroupFits:
    from sdline.groups.streamed import RowsInFile

    rows = RowsInFile(table, precision, logs)
    grouped = rows.group()
    if grouped is None or rows.model is None:
        raise SdlineError("There are no rows, so there are no groups to fit.")
    known |= {"notes": table.findings, "provenance": Provenance(table.read_from)}
    return _fits(grouped, rows, rows.model, logs, known)


def _given_keys(by: Any, data: Any) -> Keys:
    """Under the name that each key is to have: its values, or the name of its column."""

    def is_column(item: Any) -> bool:
        return isinstance(item, list | range) or (
            hasattr(item, "__array__")
            and hasattr(item, "__len__")
            and not isinstance(item, str | bytes)
        )

    if isinstance(by, Mapping):
        return dict(by)
    # A list is of several keys, unless it is itself a key for each row.
    several = (
        isinstance(by, list | tuple)
        and len(by) > 0
        and (is_column(by[0]) or (data is not None and not _one_per_row(by, data)))
    )
    items = list(by) if several else [by]
    keys: Keys = {}
    for place, item in enumerate(items, 1):
        if data is not None and is_name(item):
            keys[item] = item
            continue
        name = getattr(item, "name", None)
        if not isinstance(name, str | int | tuple) or name == "" or name in keys:
            name = f"group_{place}" if len(items) > 1 else "group"
        keys[name] = item
    return keys


def _one_per_row(by: list[Any] | tuple[Any, ...], data: Any) -> bool:
    """As in pandas, a list that is as long as the frame is its keys, unless they name columns."""
    if is_file_source(data) or is_engine(data):
        return False
    try:
        pick(data, by[0])
    except SdlineError:
        column = next(iter(data.values())) if isinstance(data, Mapping) else data
        return len(by) == len(column) > 1
    return False


@np.errstate(all="ignore")
def _fits(
    grouped: Grouped, rows: Rows, model: Block, logs: Logs | None, known: GroupFields
) -> GroupFits:
    if logs:
        known["questions"] = known["questions"]._replace(scales=logs.variables)
    weights = known["weights"] = Weights.of(model)
    if weights and grouped.rows is not None:
        total = grouped.moments.n
        known["weights"] = weights._replace(mean=total / grouped.rows)
        some = grouped.moments._replace(n=np.where(total > 0, total, 1))
        grouped = Grouped(grouped.keys, some.reweighted(grouped.rows * 1.0), grouped.dropped)
    if np.max(grouped.moments.n, initial=0) >= WHOLE_FLOATS:
        raise SdlineError("The counts of a group add up to 2^53 or more. Give smaller counts.")
    units = Units.of(model.x, model.y)
    corrected = corrections(grouped.moments, rows, units, known["ddof"], model.precision)
    known = {**model.labels(), **known}
    return GroupFits(_grouped=grouped, _rows=rows, _units=units, _corrections=corrected, **known)
