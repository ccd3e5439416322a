"""One self-contained page: the answer, its figures, the findings, the working and the command."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from sdline.core.version import __version__
from sdline.core.writing import REPORT, PathLike, write_text
from sdline.views.document import Block, Document, Facts, Notes, Working
from sdline.views.formats import html
from sdline.views.render import what_was_read

if TYPE_CHECKING:
    from sdline.views.result import Result

_STYLE = """
h1 { font-size: 1.6em; margin-bottom: 0.6em; }
h2, .working-section h3 { margin: 1.6em 0 0.5em; font-size: 1.2em; }
figure svg { display: block; }
figcaption { font-size: 0.92em; }
pre { padding: 0.7em 0.9em; border: 1px solid var(--rule); border-radius: 4px; }
footer { margin-top: 2em; color: var(--quiet); font-size: 0.85em; }
@page { margin: 16mm; }
@media print {
  figure { margin: 1em 0; }
  figure svg { max-height: 88mm; width: auto; }
}
"""


def report_html(
    result: Result,
    command: str | None = None,
    *,
    lead: Sequence[Block] = (),
    first_figure: Mapping[str, Any] | None = None,
    asked: Facts | None = None,
) -> str:
    """The page that `save_report` writes, as a string.

    >>> import sdline
    >>> report_html(sdline.solve(sd_x=4, sd_y=2, r=0.5))[:15]
    '<!doctype html>'

    Parameters
    ----------
    result
        Any answer.
    command
        A command line that gives the answer again, to print at the end.
    lead
        Paragraphs or tables to put before the answer.
    first_figure
        The options of the figure to show first, such as `{"kind": "z"}`.
    asked
        The inputs that gave the answer, to list at the end.
    """
    blocks = [*lead, *(b for b in result.describe(steps=True) if b not in lead)]
    blocks += what_was_read(result)
    answer: Document = [block for block in blocks if not isinstance(block, Working)]
    working: Document = [block for block in blocks if isinstance(block, Working) and block.steps]
    title = result.report_title
    parts = [f"<h1>{escape(title)}</h1>", html.lay_out(answer)]
    drawings: dict[str, Mapping[str, Any]] = {kind: {} for kind in result.gallery()}
    if first_figure and drawings:
        first = first_figure.get("kind") or next(iter(drawings))
        drawings = {first: {}} | drawings | {first: first_figure}
    figures = [result.figure(**{**options, "kind": kind}) for kind, options in drawings.items()]
    if result.findings and figures:
        notes = f"{len(result.findings)} note{'s' * (len(result.findings) > 1)}"
        parts.append(f'<p class="note">Read this with the <a href="#notes">{notes}</a> below.</p>')
    for number, figure in enumerate(figures, 1):
        caption = escape(figure.caption)
        parts += ["<figure>", figure.to_svg(f"figure{number}-")]
        parts += [f"<figcaption>{caption}</figcaption>" if caption else "", "</figure>"]
    if result.findings:
        parts += ['<h2 id="notes">Findings</h2>', html.lay_out([Notes(result.findings)])]
    if working:
        parts.append(f'<section class="working-section">{html.lay_out(working)}</section>')
    if command:
        parts += ["<h2>To reproduce this</h2>", f"<pre><code>{escape(command)}</code></pre>"]
    if asked:
        parts += ["<h2>What was asked</h2>", html.lay_out([asked])]
    parts.append(f"<footer>Made with sdline {__version__}.</footer>")
    return html.page(title, "\n".join(parts), _STYLE)


def save_report(
    result: Result,
    path: PathLike,
    command: str | None = None,
    *,
    first_figure: Mapping[str, Any] | None = None,
) -> None:
    write_text(path, report_html(result, command, first_figure=first_figure), REPORT)
