"""The Check tab: whether a paper's numbers agree, and the regressions in its table."""

from typing import Any

import sdline
from sdline.checking.coefficient_tables import is_table
from sdline.core.errors import SdlineError
from sdline.views.document import Notes, Paragraph
from sdline.web import made_up
from sdline.web.form import Form
from sdline.web.inputs import (
    Count,
    Fold,
    Help,
    Input,
    Lines,
    Menu,
    Radio,
    Tick,
    When,
    examples,
    givens,
)
from sdline.web.reply import Reply
from sdline.web.shared_inputs import LEVEL, READING, SOURCE

TITLE = "Check"
WELCOME = "Do a paper's numbers agree? Paste a sentence from its results, or its table."
_HAVE = {"numbers": "A paper's numbers", "table": "A table of correlations"}
_FURTHER_XS = ("x2", "x3", "x4", "x5", "x6")
FORM = (
    Radio("have", "What you have", "own", choices=_HAVE, default="numbers", kept=True, afresh=True),
    When(
        "have=numbers",
        Lines(
            "sentence",
            "A sentence from the paper, or a regression table",
            "own",
            example="r(58) = .31, p = .016",
            wraps=True,
        ),
        Help("Or type the numbers with their printed digits: 0.80 says more than 0.8."),
        *givens(r="Correlation r", n="Sample size n", p="p", t="t"),
        *givens(slope="Slope", slope_se="Slope's SE", sd_x="SD of x", sd_y="SD of y"),
    ),
    When(
        "have=table",
        SOURCE,
        When(
            "loaded=on",
            Menu("x", "x, the predictor", "own"),
            Menu("y", "y, the outcome", "own"),
            Count("n", "Sample size n"),
            Tick("standardize", "In z-scores"),
        ),
    ),
    examples(
        {
            "have=numbers": {"sentence": "Sleep was related to mood, r(48) = .28, p = .003."},
            "have=table": {"cells": made_up.PAPER, "x": "1", "y": "3", "n": "50"},
        }
    ),
    When(
        "loaded=on",
        Fold(
            "Adjust for other variables",
            *(Menu(name, f"Predictor {name[1]}", "own") for name in _FURTHER_XS),
        ),
        Fold(
            "Two groups in one table",
            Menu(
                "triangle",
                "Triangle",
                "own",
                choices={"": "one group", "lower": "lower", "upper": "upper"},
            ),
            Count("means", "Set of means", "own", example="2"),
        ),
        Fold(
            "Corrections and level",
            Input("reliability_x", "Reliability of x"),
            Input("reliability_y", "Reliability of y"),
            Input("population_sd_x", "SD of x before selection"),
            LEVEL,
            Tick("disattenuate", "Use the table's reliabilities"),
        ),
        READING,
    ),
)


def reply(form: Form) -> Reply:
    return _table(form) if form.text("have") == "table" else _numbers(form)


def _numbers(form: Form) -> Reply:
    sentence = form.text("sentence") or ""
    known: list[Any] = [*form.givens().items(), *filter(None, [sentence])]
    if not known:
        return Reply()
    try:
        if is_table(sentence):
            pasted = sdline.InMemory("the pasted table", sentence.encode())
            reports = sdline.check_file(pasted, **form.givens())
            return Reply(result=reports, table=reports)
        checked = sdline.check(known)
    except SdlineError as error:
        error.about = error.about if form.text(error.about or "") or not sentence else "sentence"
        raise
    clashing = (name for conflict in checked.conflicts for name in conflict.givens)
    return Reply(result=checked, marked=[n if form.text(n) else "sentence" for n in clashing])


def _table(form: Form) -> Reply:
    if form.upload is None:
        return Reply()
    choices = {name: form.value(name) for name in ("triangle", "means")}
    table = sdline.read_table(form.upload, **choices, reading=form.reading())
    names = {"": "choose…"} | {str(v.number): f"{v.number}. {v.name}" for v in table.variables}
    x, y = form.choose("x", names), form.choose("y", names)
    others = [form.choose(name, names | {"": "none"}) for name in _FURTHER_XS]
    if not (x and y):
        table = table.with_n(form.value("n"))
        *read, _ = table.describe()  # its last words are for the command
        choose = Paragraph("Choose x and y to get their lines.")
        notes = [Notes(table.findings)] * bool(table.findings)
        return Reply(lead=[*read, *notes, choose])
    return Reply(result=table.answer([x, *filter(None, others)], y, **form.used_as("option")))
