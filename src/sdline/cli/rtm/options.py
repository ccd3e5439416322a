"""The kinds of option that the `rtm` commands share, and how each command calls its function."""

import inspect
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from cyclopts import Group, Parameter

from sdline.cli.figure_options import Drawing
from sdline.cli.options import parse_level
from sdline.core.errors import SdlineError
from sdline.core.percentages import is_percentage, value_of
from sdline.core.typed import parse_number, split_pairs
from sdline.rtm.answer import Answer, PerUnit
from sdline.sources import files


class _Number(str):
    """Text that must be a number."""


class _NumberOrColumn(str):
    """Text that names a column unless it is a number."""


Argument: TypeAlias = Annotated[str, Parameter(allow_leading_hyphen=True)]
Number: TypeAlias = Annotated[_Number | None, Parameter(allow_leading_hyphen=True, metavar="STR")]
Size: TypeAlias = Annotated[_NumberOrColumn | None, Parameter(metavar="STR")]
Columns: TypeAlias = Annotated[list[str] | None, Parameter(json_list=False)]
Before: TypeAlias = Annotated[str | None, Parameter(name=["--before", "-x"])]
After: TypeAlias = Annotated[str | None, Parameter(name=["--after", "-y"])]
TablePath: TypeAlias = Annotated[
    str | None,
    Parameter(
        name=["--output", "-o"],
        group=Group("Output"),
        allow_leading_hyphen=True,
        help="Save a row for each unit as .csv, .tsv, .parquet or .json; - prints CSV.",
    ),
]


@Parameter(name="*", group=Group("Who was selected, by the first measurement"))
@dataclass(frozen=True, kw_only=True)
class Picking:
    below: Number = None
    """Those at or below this cut-off."""
    above: Number = None
    """Those at or above this cut-off. With --below, the band between the two."""
    lowest: Number = None
    """The lowest, as a share such as 10% or a count such as 10."""
    highest: Number = None
    """The highest, likewise."""


NO_PICKING = Picking()


def ask(function: Callable[..., Answer], arguments: dict[str, Any], words: str) -> None:
    """Call `function` with a command's `arguments`, of which `words` names the bare ones."""
    options, takes = dict(arguments), inspect.signature(function).parameters
    sources, givens = _files_and_pairs(options.pop(words))
    output, table = options.pop("output"), options.pop("table", None)
    drawing = Drawing(figure=options.pop("figure", None)).options(output)
    if table is not None and not sources:
        raise SdlineError("--output is about a file, but none is named.")
    output.check([*sources, *files.input_paths(sources)] if sources else [], table=table)
    options |= {name: text for name, text in vars(options.pop("labels")).items() if name in takes}
    options |= vars(options.pop("picking", NO_PICKING)) | {"level": parse_level(options["level"])}
    options |= {"reading": options["reading"].options(), "data": sources or None}
    given = {name: _parsed(name, value) for name, value in options.items() if value is not None}
    answer = function(givens=givens, **given)
    if isinstance(answer, PerUnit):
        output.emit_with_table(answer, table, **drawing)
    else:
        output.emit(answer, **drawing)


def columns(typed: list[str] | None) -> str | list[str] | None:
    """A comma parts two columns, unless a space follows it, as in "Score, spring"."""
    if typed is None:
        return None
    names = typed if len(typed) > 1 else re.split(r",(?=\S)", typed[0])
    return names if len(names) > 1 else names[0]


def _files_and_pairs(words: tuple[str, ...]) -> tuple[list[str], list[tuple[str, str]]]:
    sources: list[str] = []
    typed: list[str] = []
    for before, word, after in zip(("", *words), words, (*words[1:], ""), strict=False):
        if word.startswith("--") and not os.path.lexists(word):
            raise SdlineError(f"There is no option {word.partition('=')[0]}. See --help.")
        paired = "=" in word or before.endswith("=") or after.startswith("=")
        is_path = "=" in word and ("/" in word.partition("=")[0] or os.path.lexists(word))
        (typed if paired and not is_path else sources).append(word)
    return sources, split_pairs(typed)


def _parsed(name: str, value: Any) -> Any:
    if not isinstance(value, _Number | _NumberOrColumn):
        return value
    if name in ("lowest", "highest") and is_percentage(value):
        return str(value)  # or 100% would be a count of 1
    try:
        return value_of(name, parse_number(name, value))
    except SdlineError:
        if isinstance(value, _Number):
            raise
        return str(value)
