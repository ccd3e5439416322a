"""From a result to its figure: as SVG for a page, in a file, or on matplotlib's axes."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sdline.core.errors import SdlineError, require
from sdline.core.writing import PathLike, whole_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from sdline.views.figures.figure import Figure
    from sdline.views.result import Result

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def _figure(result: Result, size: tuple[float, float] | None = None, **options: Any) -> Figure:
    figure = result.figure(**options)
    return replace(figure, size=size or figure.size)


def plot(result: Result, ax: Axes | None = None, **options: Any) -> Axes:
    require("matplotlib", "Drawing on axes")
    from sdline.views.figures.matplotlib_painter import paint

    figure = _figure(result, **options)
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=figure.size, layout="constrained")
    paint(figure, ax)
    return ax


def svg(result: Result, *, prefix: str = "", **options: Any) -> str:
    """A result's figure as an `<svg>` element, to put in a page.

    `prefix` keeps its ids apart from those of other figures. `options` are those of `plot`, and
    `size=(width, height)` in inches.

    >>> import sdline
    >>> svg(sdline.solve(r=0.5), kind="z")[:4]
    '<svg'
    """
    return _figure(result, **options).to_svg(prefix)


def check_plot_path(path: PathLike) -> None:
    if Path(path).suffix.lower() not in PLOT_SUFFIXES:
        raise SdlineError(f"Cannot save a figure as {path}. End its name in .png, .svg or .pdf.")


def save_plot(result: Result, path: PathLike, **options: Any) -> None:
    check_plot_path(path)
    format = Path(path).suffix.lower()[1:]
    if format == "svg":
        content = f'<?xml version="1.0" encoding="utf-8"?>\n{svg(result, **options)}'.encode()
    else:
        require("matplotlib", "Any figure but an SVG")
        from sdline.views.figures.matplotlib_painter import image

        content = image(_figure(result, **options), format)
    with whole_file(path) as draft:
        draft.write_bytes(content)
