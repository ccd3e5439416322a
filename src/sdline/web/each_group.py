"""Each group's own warnings, and its prediction at one x."""

from dataclasses import dataclass
from typing import Any

from sdline.core.findings import Finding
from sdline.core.provenance import Provenance
from sdline.groups.result import GroupFits
from sdline.groups.words import MOST_ROWS, checked_names, key_text
from sdline.line.logs.model import LogModel
from sdline.line.typed_cases import read_cases, require_dates
from sdline.views import numbers
from sdline.views.combined import Combined
from sdline.views.document import Document, Paragraph, Table
from sdline.views.result import Result


@dataclass(frozen=True, slots=True)
class _Predictions(Result):
    blocks: Document
    findings: tuple[Finding, ...]
    provenance: Provenance

    def describe(self, *, steps: bool = False) -> Document:
        return self.blocks


def shape_warnings(fits: GroupFits) -> list[Finding]:
    """The result's text has these last, where the page would fold them away."""
    shapes = zip(checked_names(fits), fits.shapes[:MOST_ROWS], strict=False)
    return [
        Finding(each.kind, f"{name}: {each.message}")
        for name, shape in shapes
        for each in (shape.findings if shape else ())
    ]


def with_predictions(fits: GroupFits, at: str) -> Result:
    x, rows, findings = read_cases([f"x={at}"])["x"], [], []
    scales = fits.questions.scales
    name_x, name_y = (each.name for each in scales) if scales else (fits.name_x, fits.name_y)
    summaries = fits.summaries(range(min(len(fits), MOST_ROWS)))
    for name, summary in zip(map(key_text, fits.keys()), summaries, strict=False):
        if summary is None:
            rows.append((name, "no line", ""))
            continue
        require_dates({"x": x}, summary)
        model = LogModel(summary=summary, x=scales[0], y=scales[1]) if scales else summary
        found: Any = model.predict_y(x)
        write = numbers.date if summary.dates_y else numbers.number
        ends = found.prediction_interval
        rows.append((name, write(found.value), " to ".join(map(write, ends or ()))))
        findings += [Finding(note.kind, f"{name}: {note.message}") for note in found.findings]
    level = numbers.percent(fits.level, 6)
    header = (str(fits.by[0]), f"predicted {name_y}", f"{level} interval for one new case")
    line = "line of y on x, not its SD line," if fits.about_sd_lines else "line"
    lead = f"Where {name_x} is {at}, each group's own {line} predicts {name_y}:"
    blocks: Document = [Paragraph(lead, lead=True), Table(header, rows)]
    return Combined((_Predictions(blocks, tuple(findings), fits.provenance), fits))
