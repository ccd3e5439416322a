"""The Data tab: a line through two columns of a dropped file or of pasted cells."""

import re
from typing import Any

import sdline
from sdline.core.errors import SdlineError
from sdline.sources.files import InMemory, ReadOptions
from sdline.views.combined import Combined
from sdline.views.document import Paragraph
from sdline.views.result import Result
from sdline.web import made_up
from sdline.web.form import Form
from sdline.web.inputs import (
    Button,
    Column,
    Fold,
    Hidden,
    Input,
    Menu,
    Number,
    Tick,
    When,
    examples,
)
from sdline.web.recent import reusing
from sdline.web.reply import Reply
from sdline.web.shared_inputs import LEVEL, NAMES, READING, SOURCE, WHICH_LINE

TITLE = "Data"
WELCOME = "Drop a spreadsheet or paste two columns, to fit the lines and see whether they belong."
FORM = (
    SOURCE,
    When(
        "loaded=on",
        Column("x", "x, across", guess="^x$"),
        Column("y", "y, up", guess="^y$"),
        Column("by", "Groups", numeric=False),
        When("by=*", Menu("lines", "Lines", choices={"": "y on x", "sd": "SD lines"})),
        Input("predict", "Predict y at x =", "own"),
        Hidden("as_rows", "Rows of data", "own"),
    ),
    examples({"": {"cells": made_up.TORTOISES, "unit_x": "cm", "unit_y": "kg"}}),
    When(
        "loaded=on",
        Fold(
            "The fit",
            Tick("log_x", "Logarithm of x"),
            Tick("log_y", "Logarithm of y"),
            Tick("independent", "The rows' order means nothing"),
            Column("counts", "Counts of identical rows"),
            Column("precision", "Precisions, 1/variance"),
            When("by=", Column("cluster", "Clusters, of related rows", numeric=False)),
            LEVEL,
            When("by=", Number("new_precision", "Precision of a new case")),
        ),
        WHICH_LINE,
        NAMES,
        READING,
    ),
)

_LARGEST_PAPER_TABLE = 20_000  # bytes
_LINES_OF_NOTES = 8
_MOST_BUTTONS = 8
_MEAN, _SD = re.compile(r"(?i)m|mean|average"), re.compile(r"(?i)s\.?d\.?|st\w*\.? ?dev\w*\.?")
_AS_ROWS = Button("Fit them as rows of data anyway", {"as_rows": "on"})


def reply(form: Form) -> Reply:
    if form.upload is None:
        return Reply()
    if not form.text("as_rows") and reusing(_is_a_papers_table, form.upload, form.reading()):
        said = "This looks like a paper's table of correlations, not a row for each case."
        return Reply(
            lead=[Paragraph(said, lead=True)],
            buttons=[
                Button("Open it in Check", {"tab": "check", "have": "table"}, main=True),
                _AS_ROWS,
            ],
        )
    options, at = form.options(), form.text("predict")
    if not form.text("as_rows") and _MEAN.fullmatch(options["x"]) and _SD.fullmatch(options["y"]):
        said = "These columns are means and SDs. A line needs the rows behind them, or their r."
        return Reply(lead=[Paragraph(said, lead=True)], buttons=[_AS_ROWS])
    try:
        return _groups(options, at) if "by" in options else _one_line(form, options, at)
    except SdlineError as error:
        if at and error.about in ("x", "y"):
            error.about = "predict"
        raise


def _one_line(form: Form, options: dict[str, Any], at: str | None) -> Reply:
    from sdline.line.analysis import analyse

    result, summary = reusing(analyse, **options)
    assert isinstance(result, Combined)
    buttons = _leaving_out(form, result)
    if not at:
        return Reply(result=result, buttons=buttons)
    from sdline.line.typed_cases import read_cases, require_dates

    cases = read_cases([f"x={at}"])
    require_dates(cases, summary)
    model: Any = result.parts[0]
    prediction = model.predict_y(cases["x"])
    result = Combined((*result.parts, prediction))
    return Reply(result=result, lead=prediction.describe(), buttons=buttons)


def _is_a_papers_table(upload: InMemory, reading: ReadOptions) -> bool:
    if len(upload.data) > _LARGEST_PAPER_TABLE:
        return False
    # A table of correlations is about as wide as it is long, even with rows for p and n.
    numbers = [len(re.findall(rb"\d[\d.]*", line)) for line in upload.data.splitlines()]
    if sum(map(bool, numbers)) > 4 * max(numbers, default=0) + _LINES_OF_NOTES:
        return False
    try:
        sdline.read_table(upload, reading=reading)
    except SdlineError as error:
        return error.about in ("triangle", "means")
    return True


def _groups(options: dict[str, Any], at: str | None) -> Reply:
    from sdline.web.each_group import shape_warnings, with_predictions

    fits = reusing(sdline.fit_groups, **options)
    return Reply(
        result=with_predictions(fits, at) if at else fits, table=fits, notes=shape_warnings(fits)
    )


def _leaving_out(form: Form, result: Result) -> list[Button]:
    """A button for each flagged point, which a click on its ring presses too."""
    dropped, values = form.reading().drop_rows, result.quantities()
    buttons = [
        Button(
            f"Leave out row {row}",
            {"drop_rows": ",".join(map(str, (*dropped, row)))},
            point=f"{kind} {place}",
        )
        for kind in ("outlier", "influential")
        for place, row in enumerate(values.get(f"{kind}_rows", ())[:_MOST_BUTTONS])
    ]
    rows = f"row {dropped[0]}" if len(dropped) == 1 else f"{len(dropped)} rows"
    return buttons + [Button(f"Put {rows} back", {"drop_rows": ""})] * bool(dropped)
