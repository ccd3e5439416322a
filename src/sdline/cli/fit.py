"""`sdline fit`: the three lines from a file's columns, or from a database's."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

import sdline
from sdline.cli.figure_options import PLAIN_DRAWING, Drawing
from sdline.cli.file_options import PLAIN_READING, Reading
from sdline.cli.fit_progress import progress_bar
from sdline.cli.options import (
    NO_LABELS,
    NOTHING_FURTHER,
    PLAIN_OUTPUT,
    Further,
    Labels,
    Level,
    Output,
    announce,
    parse_level,
)
from sdline.core.errors import SdlineError
from sdline.core.options import as_flag
from sdline.core.writing import TABLE, PathLike, ending, whole_file
from sdline.line.analysis import analyse
from sdline.line.weighting import refuse_weights
from sdline.sources import engines, files
from sdline.views.formats.text import printable
from sdline.views.render import json_pieces

_CASE = re.compile(r"[xy]=")


def fit(
    *file: str,
    x: Annotated[str | None, Parameter(name=["-x", "--x"])] = None,
    y: Annotated[str | None, Parameter(name=["-y", "--y"])] = None,
    by: list[str] | None = None,
    counts: str | None = None,
    precision: str | None = None,
    new_precision: float | None = None,
    cluster: str | None = None,
    independent: bool = False,
    weights: Annotated[str | None, Parameter(show=False)] = None,
    table: str | None = None,
    predict: list[str] | None = None,
    log_x: bool = False,
    log_y: bool = False,
    no_checks: bool = False,
    ddof: int = 1,
    level: Level = "0.95",
    further: Further = NOTHING_FURTHER,
    apa: Annotated[bool, Parameter(group=Group("Output"))] = False,
    save: Annotated[Path | None, Parameter(group=Group("Output"))] = None,
    rows_to: Annotated[
        str | None, Parameter(name=["--output", "-o"], group=Group("Output"))
    ] = None,
    output: Output = PLAIN_OUTPUT,
    drawing: Drawing = PLAIN_DRAWING,
    labels: Labels = NO_LABELS,
    reading: Reading = PLAIN_READING,
) -> None:
    """Fit the three lines to two columns of a file, and check that a line belongs.

    For example:
      sdline fit examples/tortoises.csv -x length -y mass --plot lines.png
      sdline fit examples/tortoises.csv -x length -y mass --predict x=34
      sdline fit examples/tortoises.csv -x length -y mass --by island -o fits.csv
      sdline fit postgresql://localhost/zoo --table tortoises -x length -y mass

    Parameters
    ----------
    file
        Files with the same columns, a glob, - for standard input, or a database URL.
    x
        The column that goes across. Not needed if only two columns hold numbers.
    y
        The column that goes up.
    by
        Fit each group of this column's values. May be repeated.
    counts
        A column that counts identical rows.
    precision
        A column of inverse variances, such as the sample size behind each row.
    new_precision
        With --precision, that of a predicted case or of a reading to calibrate.
    cluster
        A column that labels rows that may be alike, such as a school's pupils.
    independent
        The rows are independent, whatever their order, so allow for no autocorrelation.
    table
        The table to read from a database.
    predict
        x=34 predicts y there, and y=13 predicts x from the other line. May be repeated.
    log_x
        Fit the logarithm of x, and answer in the original units.
    log_y
        Fit the logarithm of y, and answer in the original units.
    no_checks
        Do not look for curves, outliers, influential points or a fan.
    ddof
        1 for SDs that divide by n − 1; 0 for n.
    apa
        Print one sentence in APA style in place of the answer.
    save
        Save the summary as JSON, for sdline pool or Summary.load.
    rows_to
        With --by, save the table of groups as .csv, .tsv, .parquet or .json; - prints CSV.
    """
    refuse_weights({"weights": weights})
    sources = [name for name in file if not _CASE.match(name) or os.path.lexists(name)]
    cases = [*(name for name in file if name not in sources), *(predict or ())]
    if by:
        alone = {"--predict": cases, "--apa": apa, "--save": save, "--figure": drawing.figure}
        _refuse_any(alone, "is for one line. Leave out --by; --where picks one group.")
    else:
        _refuse_any({"--output": rows_to}, "saves a table of groups. Add --by, or use --save.")
    if apa:
        others = {"--predict": cases, "--json": output.json, "--steps": output.steps}
        others |= {as_flag(name, None): True for name in further.given()}
        _refuse_any(others | {"--format": output.format != "text"}, "does not go with --apa.")
    figure = {} if by else drawing.options(output)
    settings: dict[str, Any] = {"ddof": ddof, "level": parse_level(level), "checks": not no_checks}
    settings |= {"log_x": log_x, "log_y": log_y}
    settings |= {"counts": counts, "precision": precision, "new_precision": new_precision}
    settings |= {"cluster": cluster, "independent": independent}
    settings |= {"reading": reading.options(), **labels.given(), **further.given()}
    output.check(_inputs(sources, table), summary=save, table=rows_to)
    data = engines.open_table(sources[0], table) if engines.is_database_url(sources[0]) else sources
    if by:
        _fit_groups(x, y, by, data, settings | drawing.given(), rows_to, output)
        return

    with progress_bar():
        answer, summary = analyse(x, y, data, predict=cases, **settings)
    if save is not None:
        summary.save(save)
    if apa:
        from sdline.line.apa import sentence

        output.emit_instead([printable(sentence(summary)), "\n"], answer, **figure)
    else:
        output.emit(answer, **figure)
    announce(save)


def _refuse_any(options: dict[str, Any], reason: str) -> None:
    for name, given in options.items():
        if given:
            raise SdlineError(f"{name} {reason}")


def _inputs(sources: list[str], table: str | None) -> Sequence[PathLike]:
    """The folders and files, or the one database URL."""
    if not sources:
        raise SdlineError("Name a file, as in: sdline fit examples/tortoises.csv -x length -y mass")
    if not any(map(engines.is_database_url, sources)):
        _refuse_any({"--table": table}, "is for a database URL. For a workbook, use --sheet.")
        return [*sources, *files.input_paths(sources)]
    if len(sources) > 1:
        raise SdlineError("A database URL must be the only source. Fit each with --save, and pool.")
    return sources


def _fit_groups(
    x: str | None,
    y: str | None,
    by: list[str],
    data: Any,
    settings: dict[str, Any],
    rows_to: str | None,
    output: Output,
) -> None:
    with progress_bar():
        groups = sdline.fit_groups(x, y, by=by, data=data, **settings)
    if rows_to is None or ending(rows_to) != ".json":
        output.emit_with_table(groups, rows_to)
        return
    with whole_file(rows_to, TABLE) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(json_pieces(groups, indent=None))  # what --json prints
        file.write("\n")
    output.emit(groups)
    announce(rows_to)
