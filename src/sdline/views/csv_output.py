"""Tables as files. Text stays text in a spreadsheet, and a file is written whole or not at all."""

import csv
import io
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sdline.core.errors import SdlineError
from sdline.core.writing import PathLike, whole_file

if TYPE_CHECKING:
    import polars as pl

# A spreadsheet runs a cell that starts like this, unless it is a plain number (OWASP, "CSV
# Injection"). An apostrophe in front marks the cell as text.
_FORMULA = r"^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])"
_NUMBER = r"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"
_SUFFIXES = (".csv", ".tsv", ".parquet", ".json", ".jsonl")


def _inert(cell: object) -> object:
    runs = isinstance(cell, str) and re.match(_FORMULA, cell) and not re.fullmatch(_NUMBER, cell)
    return f"'{cell}" if runs else cell


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell, and floats keep every digit.

    >>> print(csv_text(["group", "slope"], [["=1+1", -0.5], ["b", None]]), end="")
    group,slope
    '=1+1,-0.5
    b,
    """
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def check_table_path(path: PathLike | None) -> None:
    """Refuse a name whose ending is no format that `write_frame` knows."""
    if _suffix(path) not in _SUFFIXES:
        raise SdlineError(f"Cannot tell the format of {path}. End it with {', '.join(_SUFFIXES)}.")


def write_frame(frame: "pl.DataFrame", path: PathLike | None = None) -> None:
    """Write in the format that the name ends with. None or `-` is CSV on standard output."""
    check_table_path(path)
    if path is None or str(path) == "-":
        sys.stdout.write(_for_spreadsheet(frame).write_csv())
        return
    with whole_file(path) as draft, draft.open("wb") as file:
        match _suffix(path):
            case ".parquet":
                frame.write_parquet(file)
            case ".json":
                frame.write_json(file)
            case ".jsonl":
                frame.write_ndjson(file)
            case suffix:
                _for_spreadsheet(frame).write_csv(file, separator="\t" if suffix == ".tsv" else ",")


def _suffix(path: PathLike | None) -> str:
    return (path is not None and Path(path).suffix.lower()) or ".csv"


def _for_spreadsheet(frame: "pl.DataFrame") -> "pl.DataFrame":
    """One value to a cell: an interval becomes NAME_low and NAME_high, and other lists, text."""
    import polars as pl

    columns = []
    for column in frame:
        if isinstance(column.dtype, pl.Array):
            column = column.arr.to_list()
        if isinstance(column.dtype, pl.List):
            if column.name.endswith(("_ci", "_interval")):
                for at, end in enumerate(("low", "high")):
                    bound = column.list.get(at, null_on_oob=True)
                    columns.append(bound.alias(f"{column.name}_{end}"))
                continue
            item = pl.element()
            if isinstance(column.dtype.inner, pl.Struct):
                item = item.struct.json_encode()
            column = column.list.eval(item.cast(pl.String)).list.join("; ")
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            text = column.cast(pl.String)
            runs = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
            column = ("'" + text).zip_with(runs, text).alias(column.name)
        columns.append(column)
    return pl.DataFrame([column.alias(str(_inert(column.name))) for column in columns])
