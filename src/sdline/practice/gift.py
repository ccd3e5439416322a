"""Moodle's GIFT format: each part is a question of its own, with the working as its feedback."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape

from sdline.practice import scatterplots
from sdline.practice.answers import Answer, explained, is_line
from sdline.practice.problems import MADE_UP, Choice, Doubt, Problem, Question
from sdline.relations.quantities import QUANTITIES
from sdline.views import numbers
from sdline.views.document import Block, Document, Equation, Paragraph
from sdline.views.formats import html
from sdline.views.formats.text import printable

_SPECIAL = re.compile(r"[\\~=#{}:]")
_SUBSCRIPTED = re.compile(r"\b([sSσz]|b(?=[xy]{2}))([xy]{1,2})(?![a-z])")
_DIGITS = 3
_TABLE_ERROR = 1  # percentage points: what a printed normal table can be out by


def category(title: str, version: str) -> str:
    """The line that files the questions after it. A single slash would open a subcategory."""
    name = " ".join(printable(title).split()).replace("/", "//")
    return f"$CATEGORY: {name}" + f"/Version {version}" * bool(version)


def questions(name: str, problem: Problem, answer: Answer) -> Iterator[str]:
    """One for a part, or two for an equation, since Moodle marks numbers and not equations."""
    part = answer.part
    if not (isinstance(part, Question) and is_line(part)):
        yield _question(name, problem, answer, answer)
        return
    for find in ("slope", "intercept"):
        term = answer.course.worded(find)
        one = replace(part, prompt=f"{part.prompt} Enter its {term}.", find=find)
        yield _question(f"{name} {term}", problem, replace(answer, part=one), answer)


def _question(name: str, problem: Problem, answer: Answer, worked: Answer) -> str:
    part, solution = answer.part, answer.solution
    if isinstance(part, Question):
        value, tolerance, how = _numerical(part, answer)
        marked = f"#{value}:{tolerance}"
    elif isinstance(part, Choice):
        options = (
            f"~{_escaped(escape(option))}#{_escaped(escape(slip))}"
            if slip
            else f"={_escaped(escape(option))}"
            for option, slip in part.options.items()
        )
        marked, how = " ".join(options), ""
    elif isinstance(part, Doubt):
        marked, how = ("TRUE" if answer.value else "FALSE"), "Choose True for yes, False for no."
    else:
        marked, how = "", ""
    asked = _inline(problem.statement())
    asked += _escaped(scatterplots.as_html(problem)) if problem.points else ""
    asked += _inline([Paragraph(f"{part.prompt} {how}".strip()), Paragraph(MADE_UP)])
    feedback = explained(worked, solution.steps if solution else ())
    return f"::{name}::[html]{asked} {{{marked}####{_inline(feedback)}}}"


def _numerical(part: Question, answer: Answer) -> tuple[str, str, str]:
    """The right value, how far off an answer may be, and what to tell the learner of that."""
    assert answer.solution is not None
    assert answer.value is not None
    value = answer.value * (100 if part.find.startswith("share_") else 1)
    if part.find.startswith("share_") or "percentile" in part.find:
        how = f"Give a number from 0 to 100, right to within {_TABLE_ERROR}."
        return _plain(value, 2), str(_TABLE_ERROR), how
    if part.find == "n":
        return _plain(value, 0), "0", ""
    # Three digits of a value far from 0 beside its SD would not tell the three lines apart.
    spread = {(1, 0): "sd_x", (0, 1): "sd_y"}.get(QUANTITIES[part.find].units, "")
    sizes = (abs(value), answer.solution.values.get(spread))
    digits = _DIGITS - (part.find == "p")  # a small slip in t is a large one in p
    places = max(1, digits - 1 - numbers.exponent(min(filter(None, sizes), default=1)))
    how = f"Round only at the end, to {places} or more decimal places, and leave out any unit."
    return _plain(value, places + 2), _plain(10**-places, places), how


def _plain(value: float, places: int) -> str:
    return numbers.fixed(value, places).replace(numbers.MINUS, "-")


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _inline(blocks: Document) -> str:
    """On one line, with equations as text, since Moodle's filters drop MathML."""

    def laid_out(block: Block) -> str:
        if isinstance(block, Equation):
            return f"<p>{escape(block.text)}</p>"
        return html.lay_out([block]).removeprefix('<div class="sdline">').removesuffix("</div>")

    markup = _SUBSCRIPTED.sub(r"\1<sub>\2</sub>", "".join(map(laid_out, blocks)))
    markup = markup.replace("<table", '<table cellpadding="4"')
    # Moodle imports only text/plain. For an ending that it does not know, such as .gift, it asks
    # PHP, which takes "<table " for a web page. GIFT's escaped line break serves as the space.
    return _escaped(markup.replace("\n", "")).replace("<table ", r"<table\n")
