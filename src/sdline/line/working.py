"""The working behind a summary's lines, from the same table of relations as `solve` uses."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

from sdline.core import formulas
from sdline.line.defaults import LABELS
from sdline.line.derived import t_critical
from sdline.line.questions.common import calculation_for, steps_of
from sdline.relations import working as writing
from sdline.relations.calculation import q
from sdline.relations.derivation import Premise, derive
from sdline.relations.quantities import FIVE, SETTINGS, USUAL_RESULTS, ends
from sdline.relations.style import Style
from sdline.views.document import Document, Equation, WorkedStep, Working
from sdline.views.numbers import number

if TYPE_CHECKING:
    from sdline.line.summary import Summary


def _weighting(summary: Summary) -> list[WorkedStep]:
    if not summary.precision_weights:
        return []
    mean = number(summary.precision_weights.mean)
    scaled = Equation(f"w = precision / {mean}", rf"w = \text{{precision}} / {mean}")
    note = (
        "The weights w then add up to n, and the means, SDs and r count each row w times. "
        "The rest is as for unweighted rows."
    )
    return [WorkedStep("Scale the precisions to average 1", [scaled], note)]


def _robust(summary: Summary) -> list[WorkedStep]:
    """The step from the textbook's working to the answer that is printed above it."""
    robust = summary.robust
    if robust is None or robust.t is None:
        return []
    work = calculation_for(summary, robust_se=robust.slope_se)
    work.values["t_critical"] = Fraction(t_critical(summary.level, robust.df))
    work.locate(robust.slope_se, "slope", "low_end", "high_end")
    work.step(
        "Allow for what the points show",
        "The errors, tests and intervals above are the textbook's. The answer leads with robust "
        f"ones ({robust.method}), which come from the rows. Here t and t* have "
        f"{number(robust.df)} df.",
    )
    work.find("t", q.slope / q.robust_se)
    ends = formulas.around(q.slope, q.t_critical, q.robust_se)
    for name, end in zip(("low_end", "high_end"), ends, strict=True):
        work.find(name, end)
    return steps_of(work)


def working(summary: Summary) -> Document:
    names = [*SETTINGS, "n", *FIVE]
    if summary.rms_error and abs(summary.r or 0) > 0.999999:
        # So near to 1, r no longer holds the digits of the spread about the line.
        names = [*SETTINGS, "n", "mean_x", "mean_y", "sd_x", "slope", "rms_error"]
    numbers = {name: getattr(summary, name) for name in names}
    givens = {n: Premise(n, Decimal(str(v))) for n, v in numbers.items() if v is not None}
    found = derive(givens, None)
    wanted = (end for name in (*FIVE, *USUAL_RESULTS) for end in ends(name))
    steps = found.steps(name for name in wanted if name in found.made_by)
    labels = writing.Labels(**{name: getattr(summary, name) for name in LABELS})
    style = Style(ddof=summary.ddof, n=summary.n)
    named = [step.naming(labels.name_x, labels.name_y, style.said) for step in steps]
    usual = writing.working(named, {"sd_x": summary.sd_x, "sd_y": summary.sd_y}, labels, style)
    return [
        Working(
            [
                *_weighting(summary),
                *usual.steps,
                *writing.restyled([*summary.answers.steps, *_robust(summary)], style, labels),
            ]
        )
    ]
