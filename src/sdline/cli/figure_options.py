"""Which of a summary's figures `--plot` saves."""

from dataclasses import dataclass
from typing import Any, Literal

from cyclopts import Group, Parameter

from sdline.cli.options import OptionGroup, Output
from sdline.core.errors import SdlineError

Kind = Literal["lines", "scatter", "z", "averages", "directions", "wrong", "bands", "residuals"]


@Parameter(name="*", group=Group("Output"))
@dataclass(frozen=True, kw_only=True)
class Drawing(OptionGroup):
    figure: Kind | None = None
    """Which figure --plot saves, or --report puts first. By default, the three lines."""
    lines: str | None = None
    """Which of y-on-x,x-on-y,sd --plot draws. With fit --by, sd compares the groups' SD lines."""

    def options(self, output: Output) -> dict[str, Any]:
        """For `output.emit`. Call it before any work is done."""
        given = self.given()
        if not given:
            return {}
        if not (output.plot or output.report):
            name, value = next(iter(given.items()))
            raise SdlineError(f"--{name} {value} needs a file to go in. Add --plot FILE.png.")
        kind = given.pop("figure", "lines")
        return {"kind": kind, **given}


PLAIN_DRAWING = Drawing()
