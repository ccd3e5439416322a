"""`sdline table`: regressions from a paper's table, and such a table from data."""

from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from sdline.cli.figure_options import PLAIN_DRAWING, Drawing
from sdline.cli.file_options import PLAIN_READING, Reading
from sdline.cli.options import (
    NO_LABELS,
    NOTHING_FURTHER,
    PLAIN_OUTPUT,
    Further,
    Labels,
    Level,
    Output,
    parse_level,
)
from sdline.core.errors import SdlineError
from sdline.core.options import as_flag, spelled
from sdline.papers.reading import read_table
from sdline.papers.table import PaperTable
from sdline.sources import files
from sdline.views.document import Paragraph
from sdline.views.formats.text import printable
from sdline.views.render import lay_out


@Parameter(name="*", group=Group("Corrections to r"))
@dataclass(frozen=True, kw_only=True)
class Corrections:
    population_sd_x: str | None = None
    """Correct for range restriction: the SD of x before selection."""
    disattenuate: bool = False
    """Correct for unreliability, with the table's own reliabilities."""
    reliability_x: str | None = None
    """Correct for unreliability, with this reliability of x."""
    reliability_y: str | None = None
    """Correct for unreliability, with this reliability of y."""


_NO_CORRECTIONS = Corrections()


def table(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    x: Annotated[list[str] | None, Parameter(name=["-x", "--x"])] = None,
    y: Annotated[str | None, Parameter(name=["-y", "--y"])] = None,
    n: Annotated[int | None, Parameter(name=["-n", "--n"])] = None,
    triangle: Literal["lower", "upper"] | None = None,
    means: int | None = None,
    standardize: bool = False,
    apa: bool = False,
    from_data: bool = False,
    level: Level = "0.95",
    corrections: Corrections = _NO_CORRECTIONS,
    further: Further = NOTHING_FURTHER,
    labels: Labels = NO_LABELS,
    drawing: Drawing = PLAIN_DRAWING,
    reading: Reading = PLAIN_READING,
    output: Output = PLAIN_OUTPUT,
) -> int:
    """Regressions from a paper's table of means, SDs and correlations.

    For example:
      sdline table examples/paper-table.txt
      sdline table examples/paper-table.txt -x sleep -y exam --apa
      sdline table examples/paper-table.txt -x 1 -x 2 -y 4 -n 120
      sdline table examples/tortoises.csv --from-data --format markdown

    Parameters
    ----------
    file
        A CSV file, a workbook or pasted text; - reads standard input.
    x
        The predictor, by number or name. Repeat it for a multiple regression.
    y
        The outcome, by number or name.
    n
        The sample size, for standard errors and tests.
    triangle
        Which side of the diagonal to use, where the two differ.
    means
        Which set of means and SDs to use, from 1, where there are several.
    standardize
        Answer in z-scores, which needs no means or SDs.
    apa
        Print one sentence in APA style.
    from_data
        FILE holds rows of data: write its table, for the columns named by -x or for all.
    """
    output.check(files.input_paths(file))
    figure = drawing.options(output)
    xs = x or []
    corrected = corrections != _NO_CORRECTIONS or further != NOTHING_FURTHER
    if from_data and (corrected or labels.given()):
        raise SdlineError(
            "Corrections, questions, names and units apply to one pair. Leave out --from-data."
        )
    more = output.is_json or output.plot or output.report or output.steps
    if apa and (from_data or not xs or more or corrected):
        raise SdlineError(
            "--apa prints one sentence alone. Give it -x and -y, and no other output."
        )
    if from_data:
        from sdline.papers.from_data import make_table

        with spelled(lambda name, value: as_flag("x" if name == "columns" else name, value)):
            output.emit(make_table(file, [*xs, *([y] if y else [])], reading=reading.options()))
        return 0
    read = read_table(file, triangle=triangle, means=means, reading=reading.options())
    asked = vars(corrections) | vars(further) | labels.given()
    answer = read.answer(xs, y, n, standardize=standardize, level=parse_level(level), **asked)
    if isinstance(answer, PaperTable):
        output.emit(answer)
        return 1 if answer.verdict == "contradiction" else 0
    if not apa:
        output.emit(answer, **figure)
    elif output.format == "text":
        output.emit_instead([printable(answer.apa()), "\n"], answer)
    else:
        output.emit_instead([lay_out([Paragraph(answer.apa())], output.format), "\n"], answer)
    return 0
