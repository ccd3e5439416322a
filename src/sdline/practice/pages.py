"""A sheet or a key as one file, with a title and a new page for each version."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from html import escape as escape_html
from typing import NamedTuple

from sdline.practice import scatterplots
from sdline.practice.problems import Problem
from sdline.views.document import Document, Heading, Paragraph
from sdline.views.formats import html, latex, markdown, text

_SIGN = re.compile(" ([=+−×]) ")
_FENCE = "```text\n{}\n```"
_STYLE = """
h1 { font-size: 1.5em; }
article + article { margin-top: 4rem; break-before: page; }
.name { display: flex; gap: 2em; color: var(--quiet); }
.name span { flex: 1; border-bottom: 1px solid var(--quiet); }
.name span:first-child { flex: 2.5; }
.name b { margin-left: 0.6em; color: var(--ink); }
figure { margin: 0.5em 0; }
.part .facts td:first-child { min-width: 0; padding-left: 1.6em; }
.problem { break-inside: avoid; }
.problem .part { margin-bottom: 1em; }
.worked .equation { margin: 0 0 0 0.8em; break-before: avoid; }
.worked math { font-size: 1em; }
.worked p:has(strong) { margin-top: 1.2em; break-after: avoid; }
.facts td:first-child { white-space: nowrap; }
@page { margin: 15mm; }
@media print {
  article + article { margin-top: 0; }
  .problem .part:not(:has(table)) { margin-bottom: 16mm; }
}
"""
_ONE_BLOCK = r"\begin{minipage}{\linewidth}\raggedright\setlength{\parskip}{0.5em}"
_PREAMBLE = r"""\documentclass[10pt,fleqn]{article}
\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage{amsmath}
\usepackage[%s]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\raggedright
\raggedbottom"""


class Item(NamedTuple):
    number: int
    problem: Problem
    parts: list[Document]
    """Each part as it is asked, or with its working."""

    def statement(self) -> Document:
        return [Heading(f"Problem {self.number}"), *self.problem.statement()]

    def rest(self) -> Document:
        return [block for part in self.parts for block in part]


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    opening: Document
    items: list[Item]
    name: str = ""
    """The learner's, from a roster."""

    def named_opening(self) -> Document:
        return [Paragraph(f"Name: {self.name}"), *self.opening] if self.name else self.opening

    def blocks(self) -> Document:
        blocks: Document = [Heading(self.title), *self.named_opening()]
        for item in self.items:
            blocks += item.statement() + item.problem.listed_points() + item.rest()
        return blocks


def _unbroken(blocks: Document) -> Document:
    """So that r = 0.6 or 3x − 2y = 7 is never split between two lines."""
    return [
        replace(block, text=_SIGN.sub("\u00a0\\1\u00a0", block.text))
        if isinstance(block, Paragraph)
        else block
        for block in blocks
    ]


def _plain(page: Page, lay_out: Callable[[Document], str], fence: str = "{}") -> str:
    """All but the title, with each scatterplot drawn in characters and set in `fence`."""
    chunks = [lay_out(page.named_opening())]
    for item in page.items:
        chunks.append(lay_out(item.statement()))
        chunks += [fence.format(scatterplots.as_text(item.problem))] if item.problem.points else []
        chunks.append(lay_out(item.rest()))
    return "\n\n".join(chunks)


def _text(pages: list[Page], to_fill_in: bool) -> str:
    return "\n\n".join(
        f"{text.lay_out([Heading(page.title)])}\n{_plain(page, text.lay_out)}" for page in pages
    )


def _markdown(pages: list[Page], to_fill_in: bool) -> str:
    return "\n\n---\n\n".join(
        f"## {markdown.escape(page.title)}\n\n{_plain(page, markdown.lay_out, _FENCE)}"
        for page in pages
    )


def articles(pages: list[Page], to_fill_in: bool) -> str:
    """HTML without the file round it."""
    lines = []
    for page in pages:
        name = f"<b>{escape_html(text.printable(page.name))}</b>" if page.name else ""
        lines += ["<article>", f"<h1>{escape_html(page.title)}</h1>"]
        lines += [f'<p class="name"><span>Name{name}</span><span>Date</span></p>'] * to_fill_in
        lines.append(html.lay_out(page.opening))
        for item in page.items:
            lines.append(f'<section class="{"problem" if to_fill_in else "worked"}">')
            lines.append(html.lay_out(_unbroken(item.statement())))
            lines += [scatterplots.as_html(item.problem)] if item.problem.points else []
            lines += [f'<div class="part">{html.lay_out(_unbroken(p))}</div>' for p in item.parts]
            lines.append("</section>")
        lines.append("</article>")
    return "\n".join(lines)


def _html(pages: list[Page], to_fill_in: bool) -> str:
    return html.page(pages[0].title, articles(pages, to_fill_in), _STYLE).rstrip()


def beyond_pdflatex(names: str) -> list[str]:
    """The letters that pdflatex may lack: it has most of those up to Latin Extended-A."""
    return sorted({char for char in names if char > "\u017f" and char.isalpha()})


def preamble(geometry: str, names: str) -> str:
    """One name that pdflatex cannot set must not stop the sheets of a whole class."""
    lines = [_PREAMBLE % geometry]
    for char in sorted(char for char in set(names) if char > "\xff"):
        base = unicodedata.normalize("NFKD", char)[0]
        lines.append(
            rf"\ifPDFTeX\ifcsname u8:\detokenize{{{char}}}\endcsname\else\DeclareUnicodeCharacter"
            rf"{{{ord(char):04X}}}{{{base if base.isascii() and base.isalpha() else '?'}}}\fi\fi"
        )
    return "\n".join([*lines, r"\begin{document}"])


def _latex(pages: list[Page], to_fill_in: bool) -> str:
    chunks = [preamble("margin=2cm", "".join(page.name for page in pages))]
    for page in pages:
        name = rf"\textbf{{{latex.escape(page.name)}}} " if page.name else ""
        chunks.append(rf"\setcounter{{page}}{{1}}\section*{{{latex.escape(page.title)}}}")
        chunks += [rf"Name {name}\hrulefill\hrulefill\quad Date \hrulefill"] * to_fill_in
        chunks.append(latex.lay_out(page.opening) + r"\par\bigskip")
        for item in page.items:
            chunks += [_ONE_BLOCK] * to_fill_in + [latex.lay_out(_unbroken(item.statement()))]
            chunks += [scatterplots.as_latex(item.problem)] if item.problem.points else []
            for part in item.parts:
                room = to_fill_in and len(part) == 1  # a choice needs none
                chunks.append(latex.lay_out(_unbroken(part)) + r"\par\vspace*{14mm}" * room)
            chunks += [r"\end{minipage}"] * to_fill_in
        chunks.append(r"\clearpage")
    return "\n\n".join([*chunks, r"\end{document}"])


WRITERS = {"markdown": _markdown, "html": _html, "latex": _latex, "text": _text}
"""Each takes the pages, and whether to leave room for a learner's name and working."""
