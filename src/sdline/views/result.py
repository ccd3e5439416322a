"""What every answer can do: turn into plain data, print itself and draw itself."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.views.document import Document
from sdline.views.plain import plain

if TYPE_CHECKING:
    from os import PathLike

    from matplotlib.axes import Axes

    from sdline.views.figures.figure import Figure

REPORT_TITLE = "Regression report"


class Result:
    """What every answer can do: print itself, give its values, draw itself and save a report.

    Each key of `to_dict()` is also an attribute, and `findings` holds any warnings.

    >>> import sdline
    >>> answer = sdline.solve(sd_x=4, sd_y=2, r=0.5)
    >>> answer.slope, answer.to_dict()["slope"]
    (0.25, 0.25)
    """

    # A subclass gives `findings`, `quantities()` and `describe()`, and for a figure also
    # `figure()` and `gallery()`.

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def findings(self) -> tuple[Finding, ...]:
            """What to know before trusting the answer."""

    else:  # hidden from the type checker, which would otherwise accept any misspelled name

        def __getattr__(self, name: str) -> Any:
            """Every key of `to_dict()` is an attribute."""
            is_key = not (name.startswith("_") or hasattr(type(self), name))
            if is_key and name in (values := self.quantities()):
                return values[name]
            return object.__getattribute__(self, name)  # fails again, with Python's own message

    def __copy__(self) -> Self:
        """An answer never changes. Unlike a pickle or a deep copy, this keeps its points."""
        return self

    def __dir__(self) -> list[str]:
        """With the keys of `to_dict()`, so that a notebook completes them."""
        return [*{*super().__dir__(), *self.quantities()}]

    @property
    def provenance(self) -> Provenance:
        """Where the rows came from."""
        return NO_PROVENANCE

    @property
    def read_from(self) -> str | None:
        """For an answer from a file, what was read: the file, sheet, rows, filter and columns."""
        return self.provenance.read_from

    def quantities(self) -> Mapping[str, Any]:
        """The values of `to_dict()`, before they are turned into JSON's types."""
        return {}

    def describe(self, *, steps: bool = False) -> Document:
        """The answer in words, without its findings. With `steps`, its working too."""
        raise NotImplementedError

    @property
    def report_title(self) -> str:
        """The heading of its report."""
        return REPORT_TITLE

    def to_dict(self) -> dict[str, Any]:
        """Every value by its name, at full precision and ready for JSON. Undefined is None."""
        read = {"read_from": self.read_from} if self.read_from else {}
        values: dict[str, Any] = plain({**self.quantities(), **read, "findings": self.findings})
        return values

    def to_frame(self, *, library: str | None = None) -> Any:
        """The values as a frame: one row, or a row for each case where there are many.

        `library` is "pandas", "polars" or "pyarrow": by default that of the data, or else Polars.
        """
        from sdline.views.frames import frame_of

        columns, index = self._frame()
        return frame_of(columns, library or self.provenance.library or "polars", index)

    def _frame(self) -> tuple[Mapping[str, Any], Any]:
        """The frame's columns, and the caller's pandas labels for its rows, if there are any."""
        return {name: [value] for name, value in self.quantities().items()}, None

    def to_text(self, format: str = "text", *, steps: bool = False) -> str:
        """The answer as "text", "markdown", "latex", "html" or "json". `steps` adds the working."""
        from sdline.views.render import render

        return render(self, format, steps=steps)

    def figure(self, *others: "Result", **options: Any) -> "Figure":
        """This answer's figure, which a notebook shows and `to_svg()` writes, with no matplotlib.

        `others` are predictions or checks of shape to mark on it. `options` are those of `plot`.
        """
        raise SdlineError("This answer has no figure.")

    def gallery(self) -> list[str]:
        """The kinds of figure that a report shows. There may be none."""
        return []

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw this answer's figure on matplotlib's axes `ax`, or on new ones, and return the axes.

        `kind=` picks one of the figures that `gallery()` names. The manual's page on figures has
        the other options.
        """
        from sdline.views.plotting import plot

        return plot(self, ax, **options)

    def save_report(self, path: "str | PathLike[str]") -> None:
        """Write to `path` one self-contained HTML page: the answer, its figures and its working."""
        from sdline.views.report import save_report

        save_report(self, path)

    def __str__(self) -> str:
        """`to_text()`, with any sign that standard output cannot encode spelled out."""
        from sdline.views.spelling import spelled_for

        return spelled_for(getattr(sys.stdout, "encoding", None) or "utf-8", self.to_text())

    def _repr_html_(self) -> str:
        return self.to_text("html")


def title_of(name_x: str, name_y: str) -> str:
    return REPORT_TITLE if name_x == "x" else f"{name_y} and {name_x}"
