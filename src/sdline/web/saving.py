"""What the page saves of an answer: its report, or its table."""

from sdline.views.document import Facts, Paragraph
from sdline.web import made_up
from sdline.web.form import Form
from sdline.web.inputs import Hidden
from sdline.web.reply import Reply


def download(form: Form, reply: Reply, kind: str | None) -> tuple[str, str]:
    """A file's name and text. `kind` is the figure in view."""
    from sdline.views.csv_output import frame_csv
    from sdline.views.report import report_html

    assert reply.result is not None
    if reply.table is not None and form.request.fields.get("save") == "table":
        return "sdline-table.csv", "".join(frame_csv(reply.table.to_frame()))
    lead, asked = reply.lead, []
    if form.upload:
        asked.append(("Data", form.upload.name))
        if form.upload.data.startswith((made_up.HEADING.encode(), made_up.PAPER.encode())):
            lead = [Paragraph("These data are made up."), *lead]
    for name, each in form.inputs.items():
        if (text := form.text(name)) and not isinstance(each, Hidden):
            asked.append((each.label, each.shown(text)))
    report = report_html(reply.result, lead=lead, first_figure={"kind": kind}, asked=Facts(asked))
    return "sdline-report.html", report
