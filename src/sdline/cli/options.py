"""The options that every command shares, and the one way in which an answer is handed over."""

import shlex
import sys
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from cyclopts import Parameter

from sdline.core import validation
from sdline.core.result import Result
from sdline.core.typed import parse_number
from sdline.core.writing import PathLike, refuse_overwriting
from sdline.views.render import render

COMMAND_LINE: ContextVar[Sequence[str]] = ContextVar("command_line", default=())
"""The arguments of this run, which a report repeats."""

Level: TypeAlias = Annotated[str, Parameter(help="The confidence level, as 0.95 or 95%.")]


def parse_level(text: str) -> float:
    return validation.level(parse_number("level", text).value)


@Parameter(name="*", group="Names and units")
@dataclass(frozen=True, kw_only=True)
class Labels:
    name_x: str | None = None
    """What to call x."""
    name_y: str | None = None
    """What to call y."""
    unit_x: str | None = None
    """The unit of x, such as cm."""
    unit_y: str | None = None
    """The unit of y."""

    def given(self) -> dict[str, Any]:
        return {name: label for name, label in vars(self).items() if label is not None}


@Parameter(name="*", group="Output")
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

    def check(self, inputs: Iterable[PathLike] = (), also: Iterable[PathLike | None] = ()) -> None:
        """Refuse bad output paths before any work is done. `also` lists further outputs."""
        refuse_overwriting([self.plot, self.report, *also], inputs)
        if self.plot is not None:
            from sdline.views.plotting import check_plot_path

            check_plot_path(self.plot)

    def emit(self, result: Result, **plot_options: Any) -> None:
        text = render(result, "json" if self.json else self.format, steps=self.steps)
        saved = self._write(result, plot_options)
        print(text, flush=True)
        announce(*saved)

    def save(self, result: Result, **plot_options: Any) -> None:
        """The figure and the report alone, for a command that prints something else."""
        announce(*self._write(result, plot_options))

    def _write(self, result: Result, plot_options: dict[str, Any]) -> list[Path | None]:
        if self.plot is not None:
            from sdline.views.plotting import save_plot

            save_plot(result, self.plot, **plot_options)
        if self.report is not None:
            from sdline.sources.engines import hide_password
            from sdline.views.report import save_report

            command = shlex.join(["sdline", *map(hide_password, COMMAND_LINE.get())])
            save_report(result, self.report, command=command)
        return [self.plot, self.report]


def announce(*saved: PathLike | None) -> None:
    for path in filter(None, saved):
        print(f"Saved {path}", file=sys.stderr)


NO_LABELS = Labels()
PLAIN_OUTPUT = Output()
