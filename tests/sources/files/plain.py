"""The plain reader beside the full one."""

from contextlib import contextmanager
from unittest import mock

import numpy as np

from sdline.core.errors import SdlineError
from sdline.sources import routing
from sdline.sources.files import NO_OPTIONS, ROW, deferred, read_table


@contextmanager
def without_polars():
    """The reader acts as if there were none, and fails if it touches Polars all the same."""
    with (
        mock.patch.object(deferred, "_find_spec", return_value=None),
        mock.patch.dict(vars(deferred.pl), clear=True),
    ):
        yield


def _exact(column, present):
    """Python compares its integers, floats and fractions exactly."""
    values = column.values[present]
    as_stored = column.unrounded is None and (column.origin, column.scale) == (0, 1)
    if as_stored or not np.isfinite(values).all():
        return values.tolist()
    return column.fractions(present)


def _everything(numbers, labels, rows, findings, read_from):
    columns = []
    for column in numbers:
        present = ~np.isnan(column.values) & (True if column.missing is None else ~column.missing)
        exact = _exact(column, present)
        columns.append((column.name, column.unit, column.dates, present.tolist(), exact))
    return {
        "numbers": columns,
        "labels": [list(each) for each in labels],
        "rows": list(rows),
        "findings": sorted((f.kind, f.message) for f in findings),
        "read_from": read_from,
    }


def read_in_full(*given):
    """The full reader's table with its rows, or its refusal."""
    try:
        table = read_table(*given)
        return table, table.collect()
    except SdlineError as error:
        return error


def compare(source, numbers=(None, None), labels=(), options=NO_OPTIONS, full=None):
    """Returns "equal", "refused" or "both refuse". Anything else fails.

    `full` is what `read_in_full` gave, if that is known already.
    """
    full = full or read_in_full(source, numbers, labels, options)
    try:
        with without_polars():
            roles = dict(enumerate(numbers)), dict(enumerate(labels))
            plain = routing.collect(source, *roles, options)
    except SdlineError as error:
        plain = error
    if isinstance(plain, SdlineError):
        if isinstance(full, SdlineError):
            return "both refuse"
        assert "installed version" in str(plain)
        return "refused"
    assert not isinstance(full, SdlineError), full
    table, frame = full
    assert _everything(
        plain.numbers.values(),
        plain.labels.values(),
        plain.rows,
        plain.findings,
        plain.provenance.read_from,
    ) == _everything(
        routing.number_columns(table, frame),
        [frame[name] for name in table.labels],
        frame[ROW],
        table.findings,
        table.read_from,
    )
    return "equal"
