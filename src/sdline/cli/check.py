"""`sdline check`: do a report's numbers fit together, allowing for rounding?"""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sdline import checking
from sdline.checking.coefficient_tables import is_table
from sdline.cli.file_options import PLAIN_READING, Reading
from sdline.cli.options import PLAIN_OUTPUT, Output, announce, tell_findings
from sdline.core.errors import SdlineError
from sdline.relations.parsing import spelled_pairs
from sdline.sources import files
from sdline.sources.files import InMemory, Source


def check(
    *givens: str,
    level: str | None = None,
    save: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    reading: Reading = PLAIN_READING,
    output: Output = PLAIN_OUTPUT,
) -> int:
    """Check a report's numbers against each other, allowing for rounding.

    Type each number with its printed digits: 0.80 says more than 0.8.
    Quote a bound, since the shell takes < for its own.
    Exit status 1 means a contradiction.

    For example:
      sdline check r=.28 n=50 'p<.05'
      sdline check r=0.85 sd_x=4.0 sd_y=2.5 slope=0.63
      sdline check 'r(58) = .31, p = .016'
      sdline check reports.csv --output results.csv

    Parameters
    ----------
    givens
        NAME=VALUE pairs, a sentence, a program's regression output, a paper's regression table,
        or a file with one report per row; - reads standard input.
    level
        The confidence level of any intervals, as 0.95 or 95%. The default is 0.95.
    save
        For a file: save a row of results for each report, as .csv, .tsv, .parquet or .json.
    """
    file = givens[0] if givens and _is_file(givens) else None
    pairs: list[str | tuple[str, str | None]] = [*givens[1 if file else 0 :], ("level", level)]
    source: Source | None = file
    if file and (text := _one_report_in(file)):
        source, pairs = None, [text, *pairs]
    elif not file and givens and "\n" in givens[0] and is_table(givens[0]):
        source, pairs = InMemory("the pasted table", givens[0].encode()), pairs[1:]
    if source:
        output.check([file, *files.input_paths(file)] if file else [], table=save)
        return _check_file(source, dict(spelled_pairs(pairs)[0]), save, reading, output)
    if save:
        raise SdlineError("--output is for a file of reports. For one report, use --json.")
    output.check()
    result = checking.check(pairs)
    output.emit(result)
    return 1 if result.conflicts else 0


def _is_file(tokens: tuple[str, ...]) -> bool:
    continues = len(tokens) > 1 and re.match("[=<>≤≥]", tokens[1])
    # A path may hold =, as data/site=a.csv does, and a sentence may hold a full stop.
    # Path.exists would fail on a sentence that is too long to be a name.
    states = re.match(r"[^/\\.]*[=<>≤≥]", tokens[0]) or (
        re.search(r"\s.*[=<>≤≥]", tokens[0]) and not os.path.exists(tokens[0])  # noqa: PTH110
    )
    return not (continues or states or "\n" in tokens[0])


def _one_report_in(file: str) -> str | None:
    """The text of a short file that holds a sentence or a program's output, and not rows."""
    from sdline.relations.printouts import read_printout
    from sdline.sources.files.opening import raw_files
    from sdline.sources.files.text import TextFile

    if file != "-" and not Path(file).is_file():
        return None
    try:
        text = "".join(TextFile(raw_files(file)[0], None).head)
    except SdlineError:
        return None  # a workbook, or a fault that the reader of reports will name
    if is_table(text):
        return None
    is_sentence = "=" in text.partition("\n")[0]
    return text if is_sentence or "LinReg" in text or read_printout(text) else None


def _check_file(
    file: Source, shared: dict[str, str], save: Path | None, reading: Reading, output: Output
) -> int:
    from sdline.checking.many_reports import check_file
    from sdline.views.csv_output import write_frame

    result = check_file(file, reading=reading.options(), **shared)
    if save is not None and str(save) != "-" and output == PLAIN_OUTPUT:
        write_frame(result.to_frame(), save)
        tell_findings(result)
        announce(save)
    else:
        output.emit_with_table(result, save)
        if output.is_json and str(save) != "-":
            tell_findings(result)
    if save is not None:
        print(result.tally, file=sys.stderr)
    return 1 if result.count("contradiction") else 0 if result.is_answered else 2
