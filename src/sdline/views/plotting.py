"""From a result to its figure: on given axes, in a file, or as SVG for a page."""

import io
import re
import threading
import warnings
from collections import Counter
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sdline.core.errors import SdlineError
from sdline.core.result import Result
from sdline.core.writing import PathLike, whole_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
SIZE = (7.5, 5.5)

_FIXED_MARGINS = (0.85, 0.62, 0.2, 0.4)  # left, bottom, right and top, in inches
_UNDATED: dict[str, dict[str, None]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
}
_ID = re.compile(r'( id="|href="#|url\(#)([^")]*)')
_DRAWING = threading.Lock()  # matplotlib's settings and fonts are shared between threads


def _module_name(result: Result) -> str:
    return f"sdline.views.figures.{result.view}"


def _module(result: Result) -> Any:
    if find_spec(_module_name(result)) is None:
        raise SdlineError("This answer has no figure.")
    return import_module(_module_name(result))


def gallery(result: Result) -> list[dict[str, Any]]:
    """The options of each figure that is worth showing for this result. There may be none."""
    if find_spec(_module_name(result)) is None:
        return []
    module = _module(result)
    return list(module.gallery(result)) if hasattr(module, "gallery") else [{}]


def has_figure(result: Result) -> bool:
    return bool(gallery(result))


def size_of(result: Result, **options: Any) -> tuple[float, float]:
    module = _module(result)
    width, height = module.size(result, **options) if hasattr(module, "size") else SIZE
    return width, height


def caption(result: Result, **options: Any) -> str:
    module = _module(result)
    return str(module.caption(result, **options)) if hasattr(module, "caption") else ""


def plot(result: Result, ax: "Axes | None" = None, **options: Any) -> "Axes":
    module = _module(result)
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=size_of(result, **options), layout="constrained")
    drawn: Axes = module.draw(result, ax, **options)
    return drawn


def figure_of(result: Result, size: tuple[float, float] | None = None, **options: Any) -> "Figure":
    """A new figure that pyplot knows nothing of.

    Fixed `limits` fix the margins too, so that the frame stays still from one figure to the next.
    """
    from matplotlib.figure import Figure

    width, height = size or size_of(result, **options)
    if options.get("limits") is None:
        figure = Figure(figsize=(width, height), layout="constrained")
    else:
        figure = Figure(figsize=(width, height))
        left, bottom, right, top = _FIXED_MARGINS
        figure.subplots_adjust(left / width, bottom / height, 1 - right / width, 1 - top / height)
    plot(result, figure.add_subplot(), **options)
    return figure


def _image(result: Result, format: str, **options: Any) -> bytes:
    from matplotlib import rc_context

    image = io.BytesIO()
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "sdline", "pdf.fonttype": 42}
    with _DRAWING, rc_context(settings), warnings.catch_warnings():
        if format == "svg":  # its text stays text, set in the reader's own fonts
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = figure_of(result, **options)
        figure.savefig(image, format=format, dpi=150, metadata=_UNDATED[format])
    return image.getvalue()


def svg(result: Result, *, prefix: str = "", **options: Any) -> str:
    """An `<svg>` element to put in a page. `prefix` keeps its ids apart from other figures'."""
    text = _image(result, "svg", **options).decode()
    seen = Counter[str]()

    def renamed(name: re.Match[str]) -> str:
        if name[1] != ' id="':
            return name[1] + prefix + name[2]
        seen[name[2]] += 1  # each panel of a figure has its own frame, points and lines
        return name[1] + prefix + name[2] + (f"-{seen[name[2]]}" if seen[name[2]] > 1 else "")

    return re.sub(r"<[^>]*>", lambda tag: _ID.sub(renamed, tag[0]), text[text.index("<svg") :])


def check_plot_path(path: PathLike) -> None:
    if Path(path).suffix.lower() not in PLOT_SUFFIXES:
        raise SdlineError(f"Cannot save a figure as {path}. End its name in .png, .svg or .pdf.")


def save_plot(result: Result, path: PathLike, **options: Any) -> None:
    check_plot_path(path)
    image = _image(result, Path(path).suffix.lower()[1:], **options)
    with whole_file(path) as draft:
        draft.write_bytes(image)
