"""From a tab's form to the pieces of HTML that the page puts in place."""

from collections.abc import Callable
from typing import Any

from sdline.core.errors import SdlineError
from sdline.core.result import Result
from sdline.views import plotting, render
from sdline.views.document import Working
from sdline.views.report import report_html
from sdline.web import before_after, data, explore, solve
from sdline.web.form import Form, Reply

TABS: dict[str, Callable[[Form], Reply]] = {
    "solve": solve.reply,
    "explore": explore.reply,
    "data": data.reply,
    "rtm": before_after.reply,
}

_FIGURE_TITLES = {
    "lines": "The lines",
    "z": "In z-scores",
    "averages": "The graph of averages",
    "directions": "Which way each line misses",
    "wrong": "The tempting wrong line",
    "bands": "Confidence and prediction bands",
    "residuals": "The residuals",
    "parts": "The parts of the change",
    "cloud": "Before against after",
    "mean": "The effect against the unknown mean",
}
_PHONE_SIZE = (4.4, 4.4)  # inches: a smaller figure keeps its text legible when scaled to fit


def answer(tab: str, body: bytes, *, as_report: bool = False) -> dict[str, Any]:
    """A refusal is an answer too: it names the field to show it beside."""
    form = Form({})
    try:
        form = Form.parse(body)
        reply = TABS[tab](form)
        if as_report and reply.result is not None:
            return {"report": report_html(reply.result)}
        return _pieces(tab, form, reply) | {"menus": form.offered}
    except SdlineError as error:
        return {"error": {"message": str(error), "field": error.about}, "menus": form.offered}


def _pieces(tab: str, form: Form, reply: Reply) -> dict[str, Any]:
    blocks, figure = list(reply.lead), ""
    if reply.result is not None:
        blocks += [] if reply.brief else render.describe(reply.result, steps=True)
        options = reply.figure or _chosen_figure(form, reply.result)
        if options is not None:
            size = _PHONE_SIZE if form.text("narrow") else None
            figure = plotting.svg(reply.result, prefix=f"{tab}-", size=size, **options)
    working = [block for block in blocks if isinstance(block, Working) and block.steps]
    return {
        "answer": render.lay_out([b for b in blocks if not isinstance(b, Working)], "html"),
        "working": render.lay_out(list(working), "html") if working else "",
        "figure": figure,
        "hints": reply.hints,
        "reportable": reply.result is not None,
    }


def _chosen_figure(form: Form, result: Result) -> dict[str, Any] | None:
    figures = {options.get("kind", ""): options for options in plotting.gallery(result)}
    if "z" in figures:  # a report leaves these two out, but a teacher may want them
        figures |= {kind: figures["z"] | {"kind": kind} for kind in ("directions", "wrong")}
    if not figures:
        return None
    titles = {kind: _FIGURE_TITLES.get(kind, kind) for kind in figures}
    return figures[form.choose("figure", titles, next(iter(figures))) or ""]
