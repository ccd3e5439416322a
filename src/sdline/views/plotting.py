"""From a result to its figure, on given axes or in a file."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sdline.core.errors import SdlineError
from sdline.core.result import Result
from sdline.core.writing import PathLike, whole_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_SIZE = (7.5, 5.5)


def plot(result: Result, ax: "Axes | None" = None, **options: Any) -> "Axes":
    module = f"sdline.views.figures.{result.view}"
    if find_spec(module) is None:
        raise SdlineError("This answer has no figure.")
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=_SIZE, layout="constrained")
    drawn: Axes = import_module(module).draw(result, ax, **options)
    return drawn


def check_plot_path(path: PathLike) -> None:
    if Path(path).suffix.lower() not in PLOT_SUFFIXES:
        raise SdlineError(f"Cannot save a figure as {path}. End its name in .png, .svg or .pdf.")


def save_plot(result: Result, path: PathLike, **options: Any) -> None:
    from matplotlib.figure import Figure

    check_plot_path(path)
    figure = Figure(figsize=_SIZE, layout="constrained")
    plot(result, figure.add_subplot(), **options)
    with whole_file(path) as draft:
        figure.savefig(draft, dpi=150)
