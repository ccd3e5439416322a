"""Which of a summary's figures `--plot` saves."""

from dataclasses import dataclass
from typing import Any, Literal

from cyclopts import Parameter

from sdline.cli.options import Output
from sdline.core.errors import SdlineError

Kind = Literal["lines", "z", "averages", "directions", "wrong", "bands", "residuals"]


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Drawing:
    figure: Kind | None = None
    """Which figure --plot saves. By default, the three lines; z draws them in z-scores."""

    def options(self, output: Output) -> dict[str, Any]:
        """For `output.emit`. Call it before any work is done."""
        if self.figure is None:
            return {}
        if output.plot is None:
            raise SdlineError(f"--figure {self.figure} needs a file to go in. Add --plot FILE.png.")
        return {"kind": self.figure}


PLAIN_DRAWING = Drawing()
