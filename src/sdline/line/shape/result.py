"""`Shape`: what the checks found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sdline.core.findings import Finding
from sdline.core.provenance import Provenance
from sdline.line.defaults import FEWEST_PAIRS
from sdline.views.document import Document, Paragraph
from sdline.views.result import Result

if TYPE_CHECKING:
    from sdline.line.shape.patterns import Curve, Fan, Flagged
    from sdline.line.summary import Summary
    from sdline.views.figures.figure import Figure


@dataclass(frozen=True, slots=True, kw_only=True)
class Shape(Result):
    """Whether a straight line suits the points: what `check_shape` returns.

    Each of the four patterns is None unless it was found, and `findings` has a sentence for each
    that was. `plot()` draws the residuals, with any flagged rows ringed.
    """

    summary: Summary
    """The line that was checked."""
    pairs_checked: int
    """0 where there are too few pairs to check."""
    sampled: bool = False
    """Whether only a sample and the most extreme rows were checked."""
    curve: Curve | None = None
    """A bend that one slope cannot describe, with its `rms_error` and the `line_rms_error`."""
    outliers: Flagged | None = None
    """Points far from the line through the others: their `rows`, and the `slope_without` them."""
    influential: Flagged | None = None
    """Points far out in x that steer the line: their `rows`, and the `slope_without` them."""
    fan: Fan | None = None
    """A spread that changes with x. Its `thirds` are the r.m.s. residuals in each third of x."""
    straightened_by: tuple[str, ...] = ()
    """Under a curve, the axes whose logarithms straighten these points, if any do."""
    findings: tuple[Finding, ...] = ()

    @property
    def provenance(self) -> Provenance:
        return Provenance(library=self.summary.provenance.library)

    def quantities(self) -> dict[str, Any]:
        values: dict[str, Any] = {"pairs_checked": self.pairs_checked, "sampled": self.sampled}
        for kind, flagged in (("outlier", self.outliers), ("influential", self.influential)):
            values[f"{kind}_rows"] = flagged.rows if flagged else ()
            if flagged and flagged.files:
                values[f"{kind}_files"] = flagged.files
            values[f"slope_without_{kind}"] = flagged and flagged.slope_without
        return values

    def describe(self, *, steps: bool = False) -> Document:
        if not self.pairs_checked:
            return [Paragraph(f"The cloud's shape is not checked with under {FEWEST_PAIRS} pairs.")]
        sentences = []
        if not self.findings:
            sentences.append("The checks found no curve, outlier, influential point or fan.")
        if self.sampled:
            sentences.append(
                f"The cloud's shape was checked on a random sample of {self.pairs_checked:,} "
                "pairs, and on the most extreme rows."
            )
        return [Paragraph(" ".join(sentences))] if sentences else []

    @property
    def report_title(self) -> str:
        return self.summary.report_title

    def figure(self, *others: Result, **options: Any) -> Figure:
        return self.summary.figure(self, *others, **{"kind": "residuals"} | options)

    def gallery(self) -> list[str]:
        return ["residuals"]
