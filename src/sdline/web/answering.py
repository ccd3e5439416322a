"""From a tab's inputs to the pieces of HTML that the page puts in place."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any, Protocol, cast

from sdline.core.errors import SdlineError
from sdline.core.options import spelled
from sdline.views import render
from sdline.views.document import Document, Heading, Notes, Paragraph, Working
from sdline.views.result import Result
from sdline.web import columns, figures, messages, saving
from sdline.web.form import Form, Request
from sdline.web.inputs import Button, Column, Part, Row
from sdline.web.reply import Reply
from sdline.web.shared_inputs import SAVE_TABLE

TABS = {
    "solve": "solve",
    "explore": "explore",
    "practice": "practice",
    "data": "data",
    "check": "check",
    "rtm": "before_after",
}
"""Each tab's name in a link, and its module."""
_SAVE_REPORT = Button("Save a report", {}, "save")
_NOTES_IN_VIEW = 2
_MOST_SHEETS = 8
_SHORT = 330  # letters: more than this beside the answer would push the figure out of view


class Tab(Protocol):
    TITLE: str
    WELCOME: str
    """Shown while there is nothing to answer."""
    FORM: Sequence[Part]

    def reply(self, form: Form) -> Reply: ...


def tab_named(name: str) -> Tab:
    return cast("Tab", import_module(f"sdline.web.{TABS[name]}"))


def answer(
    tab: str, body: bytes, early: Callable[[dict[str, Any]], None] | None = None
) -> dict[str, Any]:
    """A refusal is an answer too: it names the input to show it beside.

    A result's figure takes longer than its words, so `early` gets all the rest before it is drawn.
    """
    try:
        form = Form(tab_named(tab).FORM, Request.parse(body))
    except SdlineError as error:
        return {"error": {"message": str(error), "field": None}}
    with spelled(partial(messages.spell, form), on_page=True):
        try:
            form.check()
            reply = tab_named(tab).reply(form)
            kind = figures.chosen(form, reply.result, reply.first_figure)
            if form.request.report and (reply.download or reply.result is not None):
                name, text = reply.download or saving.download(form, reply, kind)
                return {"report": text, "name": name}
            pieces = _words(form, reply, drawn=bool(kind or reply.figure))
            pieces |= {"preview": _preview(form), "menus": form.offered}
            figure = reply.figure
            if kind and reply.result is not None:
                if early:
                    early(pieces)
                figure = reply.result.figure(kind=kind)
            if figure is not None:
                room = figures.room_under(pieces["answer"] + pieces["actions"], form.request.room)
                pieces["figure"] = figures.fitted(figure, room).to_svg(f"{tab}-")
                pieces["caption"] = figure.caption
        except SdlineError as error:
            return {
                "error": messages.refusal(form, error),
                "actions": _row(messages.advice(form, str(error))),
                "preview": _preview(form),
                "menus": form.offered,
            }
        return pieces


def _words(form: Form, reply: Reply, *, drawn: bool) -> dict[str, Any]:
    result = reply.result
    blocks = [] if result is None else result.describe()
    head, gist, detail = _split([b for b in blocks if b not in reply.lead], folds=drawn)
    if reply.lead:
        head, gist = [], head + gist
    findings = (*(result.findings if result is not None else ()), *reply.notes)
    # What one more given would add is no warning, so it does not stand before the figure.
    gist += [Paragraph(each.message) for each in findings if each.kind == "incomplete"]
    findings = tuple(each for each in findings if each.kind != "incomplete")
    notes, more = findings[:_NOTES_IN_VIEW], findings[_NOTES_IN_VIEW:]
    said = _html([*reply.lead, *head, *[Notes(notes)] * bool(notes)]) + reply.html
    if more:
        title = f"{len(more)} more note{'s' * (len(more) > 1)}"
        said += f"<details><summary>{title}</summary>{_html([Notes(more)])}</details>"
    advice = messages.advice(form, " ".join(finding.message for finding in findings))
    source = [] if result is None else render.what_was_read(result)
    pieces = {
        "answer": said,
        "actions": _row([*reply.buttons, *advice]),
        "gist": _html(gist) + f'<div class="source">{_html(source)}</div>' * bool(source),
        "detail": _html(detail),
        "worked": result is not None,
        "marked": list(dict.fromkeys(reply.marked)),
        "hints": reply.hints,
        "tidied": reply.tidied,
        "saves": _row(
            [_SAVE_REPORT] * (result is not None) + [SAVE_TABLE] * (reply.table is not None)
        ),
    }
    if result is not None and form.request.working:
        working = _working(result, blocks)
        pieces["working"] = _html(working)
        pieces["copies"] = {
            kind: render.lay_out(head + working, kind) for kind in ("text", "latex")
        }
    return pieces


def _working(result: Result, answer: Document) -> Document:
    working = [b for b in result.describe(steps=True) if b not in answer]
    working = [b for b in working if not isinstance(b, Working) or b.steps]
    # The steps come ahead of any section of remarks on them.
    at = next((at for at, b in enumerate(working) if isinstance(b, Heading)), len(working))
    working[at:] = sorted(working[at:], key=lambda b: not isinstance(b, Working))
    return working or [Paragraph("This answer has no steps to show.")]


def _split(blocks: Document, *, folds: bool) -> tuple[Document, Document, Document]:
    """What stands over the figure, what stands under it, and what unfolds on request."""
    leads = [at for at, b in enumerate(blocks) if isinstance(b, Paragraph) and b.lead]
    end = leads[0] + 1 if leads else 1
    while end in leads:
        end += 1
    if any(isinstance(b, Paragraph) and len(b.text) < _SHORT for b in blocks[end : end + 1]):
        end += 1
    if any(isinstance(b, Paragraph) and b.text.endswith(":") for b in blocks[:end][-1:]):
        end += 1  # it introduces the next block
    if not folds:
        return blocks[:end], blocks[end:], []
    tables = (at for at, b in enumerate(blocks, 1) if not isinstance(b, Paragraph | Heading))
    fold = next((at for at in tables if at > end), len(blocks))
    return blocks[:end], blocks[end:fold], blocks[fold:]


def _html(document: Document) -> str:
    return render.lay_out(document, "html") if document else ""


def _row(buttons: Sequence[Button]) -> str:
    return Row(*buttons).html() if buttons else ""


def _preview(form: Form) -> str:
    """With buttons for the other sheets, which serve even if this one could not be read."""
    sheets = form.offered.get("sheet", {"options": ()})
    buttons = [
        Button(f"Sheet {name}", {"sheet": name, "header_row": "", "drop_rows": ""})
        for name, _ in sheets["options"][:_MOST_SHEETS]
        if name != sheets["chosen"]
    ]
    if (read := vars(form).get("read")) is None:
        return _row(buttons)
    row = read.header_row
    buttons.append(Button(f"The names are in row {row + 1}", {"header_row": str(row + 1)}))
    buttons += [Button("There are no names", {"header_row": "0"})] * bool(row)
    menus = (each for each in form.inputs.values() if isinstance(each, Column))
    roles = {form.fields[menu.name]: menu.short for menu in menus if form.text(menu.name)}
    return columns.preview(read, roles) + _row(buttons)
