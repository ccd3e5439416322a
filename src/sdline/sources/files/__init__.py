"""The one file reader. Polars is imported only when the rows of a file are read."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sdline.core.errors import require
from sdline.sources.files.options import (
    NO_OPTIONS,
    ROW,
    InMemory,
    ReadOptions,
    Source,
    is_file_source,
)

if TYPE_CHECKING:
    from sdline.sources.files.opening import input_paths, reusable
    from sdline.sources.files.reading import Cells, Preview, list_columns, preview, read_table
    from sdline.sources.files.table import FileTable

_LOADED_ON_USE = {
    **dict.fromkeys(["input_paths", "reusable"], "opening"),
    **dict.fromkeys(["Cells", "Preview", "list_columns", "preview", "read_table"], "reading"),
    "FileTable": "table",
}
__all__ = [
    "NO_OPTIONS",
    "ROW",
    "Cells",
    "FileTable",
    "InMemory",
    "Preview",
    "ReadOptions",
    "Source",
    "input_paths",
    "is_file_source",
    "list_columns",
    "preview",
    "read_table",
    "reusable",
]


def __getattr__(name: str) -> Any:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in ("read_table", "FileTable"):
        require("polars", "Reading a file as a stream")
    return getattr(import_module(f"{__name__}.{_LOADED_ON_USE[name]}"), name)
