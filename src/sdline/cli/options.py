"""The options that every command shares, and the one way in which an answer is handed over."""

import shlex
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from cyclopts import Group, Parameter

from sdline.cli.overwriting import COMMAND_LINE, check_outputs
from sdline.core import validation
from sdline.core.typed import parse_number
from sdline.core.writing import ANYTHING, REPORT, SUMMARY, TABLE, PathLike, cannot_write
from sdline.views.formats.text import printable
from sdline.views.render import json_pieces, render
from sdline.views.result import Result

if TYPE_CHECKING:
    from sdline.checking.many_reports import CheckedReports
    from sdline.groups.result import GroupFits
    from sdline.rtm import Cases, Shrunk

    Tabular: TypeAlias = Cases | Shrunk | GroupFits | CheckedReports

Level: TypeAlias = Annotated[str, Parameter(help="The confidence level, as 0.95 or 95%.")]


def parse_level(text: str) -> float:
    return validation.level(parse_number("level", text).value)


class OptionGroup:
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@Parameter(name="*", group=Group("Names and units"))
@dataclass(frozen=True, kw_only=True)
class Labels(OptionGroup):
    name_x: str | None = None
    """What to call x."""
    name_y: str | None = None
    """What to call y."""
    unit_x: str | None = None
    """The unit of x, such as cm."""
    unit_y: str | None = None
    """The unit of y."""


_Signed: TypeAlias = Annotated[str | None, Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group=Group("Further questions"))
@dataclass(frozen=True, kw_only=True)
class Further(OptionGroup):
    error_ratio: _Signed = None
    """Deming's line, for this variance of y's error over that of x's. 1 gives the major axis."""
    test_slope: _Signed = None
    """Test the slope, and the SD line's, against this value, such as 1 or 3/4."""
    tail: str | None = None
    """Test for no correlation, or against --test-slope. H1's side is less, greater or both."""
    calibrate: _Signed = None
    """Find the x behind this reading of y, or behind readings of one unknown, as 8.6,9.1."""


@Parameter(name="*", group=Group("Output"))
@dataclass(frozen=True, kw_only=True)
class Output:
    json: bool = False
    """Print every value at full precision, as JSON."""
    format: Literal["text", "markdown", "latex", "html", "json"] = "text"
    """How to print the answer."""
    steps: bool = False
    """Show the working."""
    plot: Path | None = None
    """Save the figure, as .png, .svg or .pdf."""
    report: Path | None = None
    """Save a self-contained HTML report."""

    @property
    def is_json(self) -> bool:
        return self.json or self.format == "json"

    def check(
        self,
        inputs: Iterable[PathLike] = (),
        *,
        summary: PathLike | None = None,
        table: PathLike | None = None,
    ) -> None:
        """Refuse bad output paths, these two among them, before any work is done."""
        outputs = [(self.plot, ANYTHING), (self.report, REPORT), (summary, SUMMARY), (table, TABLE)]
        check_outputs(outputs, inputs)
        if self.plot is not None:
            from sdline.views.plotting import check_plot_path

            check_plot_path(self.plot)

    def emit(self, result: Result, in_full: Result | None = None, /, **plot_options: Any) -> None:
        """The files are made from the result `in_full`, where what is printed is briefer."""
        text = (
            json_pieces(result) if self.is_json else [render(result, self.format, steps=self.steps)]
        )
        saved = self._write(in_full or result, plot_options)
        show(chain(text, "\n"))
        announce(*saved)

    def emit_instead(self, text: Iterable[str], result: Result, **plot_options: Any) -> None:
        """Print data or a sentence in place of the answer. Its findings go to standard error."""
        saved = self._write(result, plot_options)
        show(text)
        tell_findings(result)
        announce(*saved)

    def emit_with_table(self, result: "Tabular", table: PathLike | None, **drawing: Any) -> None:
        """`table` is a file for the result's rows. With `-` they are printed as CSV instead."""
        from sdline.views.csv_output import frame_csv, write_frame

        if str(table) == "-":
            self.emit_instead(frame_csv(result.to_frame()), result, **drawing)
            return
        if table is not None:
            write_frame(result.to_frame(), table)
        self.emit(result, **drawing)
        announce(table)

    def _write(self, result: Result, plot_options: dict[str, Any]) -> list[Path | None]:
        if self.plot is not None:
            from sdline.views.plotting import save_plot

            save_plot(result, self.plot, **plot_options)
        if self.report is not None:
            from sdline.sources.engines import hide_password
            from sdline.views.report import save_report

            command = shlex.join(["sdline", *map(hide_password, COMMAND_LINE.get())])
            save_report(result, self.report, command=command, first_figure=plot_options)
        return [self.plot, self.report]


def show(text: Iterable[str]) -> None:
    try:
        sys.stdout.writelines(text)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot_write("to standard output", error) from None


def tell_findings(result: Result) -> None:
    """What was read, and the notes, for output that has no place for them."""
    if result.read_from:
        print(printable(f"Read {result.read_from}."), file=sys.stderr)
    for finding in result.findings:
        print(printable(f"Note: {finding.message}"), file=sys.stderr)


def announce(*saved: PathLike | None) -> None:
    for path in filter(None, saved):
        print(f"Saved {path}", file=sys.stderr)


NO_LABELS = Labels()
NOTHING_FURTHER = Further()
PLAIN_OUTPUT = Output()
