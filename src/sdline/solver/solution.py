"""`Solution`: all that follows from the givens, with its working."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sdline.core.findings import Finding
from sdline.line.questions import Answers
from sdline.line.summary import Summary
from sdline.relations.conflicts import Conflict
from sdline.relations.quantities import P_VALUES, VOCABULARY
from sdline.relations.steps import Step
from sdline.relations.style import PLAIN, Style
from sdline.relations.working import NO_LABELS, Labels
from sdline.solver import extra_statistics, wording
from sdline.solver.significance import Test
from sdline.views import numbers
from sdline.views.document import Document
from sdline.views.result import REPORT_TITLE, Result

if TYPE_CHECKING:
    from fractions import Fraction

    from sdline.solver.marking import Mark
    from sdline.solver.sample import Sample
    from sdline.views.figures.figure import Figure

_TWO_SIDED = Test()


@dataclass(frozen=True, kw_only=True, repr=False)
class Solution(Result):
    """What `solve` returns: every quantity that follows from the givens, with the working.

    Each name that can be given or asked for is an attribute, such as `slope` or `predicted_y`. It
    is None where the givens do not fix it. `to_text(steps=True)` shows the working.
    """

    values: Mapping[str, Any]
    """What was given and what follows, by name."""
    givens: tuple[str, ...]
    """The names that were given."""
    answers: tuple[str, ...]
    """The names that the answer shows and the steps lead to."""
    steps: tuple[Step, ...]
    """The working. Each step has a `quantity`, `formula`, `inputs`, `value` and `reason`."""
    summary: Summary | None = None
    """The three lines, if both means, both SDs and r follow."""
    conflicts: tuple[Conflict, ...] = ()
    """Each is a smallest set of `givens` that cannot hold together, with a `message`."""
    alternatives: tuple[Mapping[str, Any], ...] = ()
    """Where the givens allow several answers, such as ±r: the values that differ, for each."""
    unlocks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each of a few further givens, what it would add."""
    find: tuple[str, ...] = ()
    """The names that were asked for."""
    asked: tuple[str, ...] = ()
    """The names and topics that the answer leads with: `find`, or what the givens ask for."""
    is_narrowed: bool = False
    """Whether `find` was the caller's own, and not what an option implies."""
    also: tuple[str, ...] = ()
    """What the other parts of such a question tend to ask for. It is shown with no working."""
    all: bool = False
    """Whether the other usual results follow the answer."""
    stated: tuple[str, ...] = ()
    """The quantities that were given, with an equation's coefficients."""
    fractions: "Mapping[str, Fraction]" = field(default_factory=dict)
    """Each answer that is a simple fraction of exact givens, and that a decimal would round."""
    style: Style = PLAIN
    """The course, the divisor and the digits that the answer is written for."""
    marks: "tuple[Mark, ...]" = ()
    """For each answer handed in: its `name`, whether it is `correct`, and any `slip`."""
    changes: tuple[str, ...] = ()
    """What was done to the sample before solving, such as a point added."""
    edits: tuple[str, ...] = ()
    """The same, where it was done to the typed points, which therefore still hold."""
    labels: Labels = NO_LABELS
    """The names and units of x and y."""
    findings: tuple[Finding, ...] = ()
    test: Test = _TWO_SIDED
    """What a test is of, and its tail."""
    typed_sample: "Sample | None" = None
    """The points, if they were given."""
    compared_errors: "tuple[Fraction, ...]" = ()
    """Each point's miss by the line that was proposed."""
    quoted: Mapping[str, float] = field(default_factory=dict)
    """What the question quotes beside the sample: a critical value, or a step in x."""
    model: Mapping[str, str] = field(default_factory=dict)
    """The letter of each constant, where a curve such as y = ab^x is stated."""
    several: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    """Where several values of x or of y were given: each quantity of one case, at all of them."""

    robust = None
    """Always None: the intervals are the textbook's. `fit` gives those that assume less."""
    robust_mean_ci = None
    """Always None, like `robust`."""
    further: Answers = Answers()  # noqa: RUF009
    """The answers for `error_ratio`, `test_slope` and `calibrate`, which are also attributes."""

    @property
    def sample(self) -> "Sample | None":
        """The points, if they were given and no change was made to them."""
        return None if self.changes or self.conflicts else self.typed_sample

    @property
    def residuals(self) -> tuple[float, ...] | None:
        """Each point's y less its predicted y, if the points were given."""
        return None if self.sample is None else tuple(map(float, self.sample.residuals))

    @property
    def sd_line_intercept_ci(self) -> tuple[float, float] | None:
        """The interval for the SD line's intercept, where all the summaries follow."""
        return None if self.summary is None else self.summary.sd_line_intercept_ci

    @cached_property
    def _extra_statistics(self) -> Mapping[str, Any]:
        return extra_statistics.values(self)

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("further", Answers()).values:
            return self.further.values[name]
        if name in VOCABULARY:
            return self.values.get(name, self.several.get(name))
        if name in extra_statistics.KEYS:
            return self._extra_statistics[name]
        raise AttributeError(f"A solution has no {name!r}")

    def __repr__(self) -> str:
        shown = {n: value for n in self.answers if (value := getattr(self, n)) is not None}
        shown |= {"conflicts": self.conflicts} if self.conflicts else {}
        return f"Solution({', '.join(f'{name}={value!r}' for name, value in shown.items())})"

    def quantities(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in VOCABULARY},
            **self._extra_statistics,
            **self.further.values,
            "sd_line_intercept_ci": self.sd_line_intercept_ci,
            "residuals": self.residuals,
            "robust": self.robust,
            "robust_mean_ci": self.robust_mean_ci,
            "alternatives": self.alternatives,
            "unlocks": self.unlocks,
            "marks": self.marks,
            "steps": self.steps,
            "conflicts": self.conflicts,
        }

    def describe(self, *, steps: bool = False) -> Document:
        return wording.describe(self, steps=steps)

    def number(self, value: float, usual: int = numbers.DIGITS) -> str:
        """A number as text, to the significant figures that were asked for, if any were."""
        digits = self.style.digits
        return numbers.significant(value, digits) if digits else numbers.number(value, usual)

    def percent(self, share: float) -> str:
        """A share as a percentage, likewise."""
        return f"{self.number(100 * share)}%" if self.style.digits else numbers.percent(share)

    def said(self, text: str) -> str:
        """A sentence in this solution's symbols and terms."""
        return self.style.said(text, (self.labels.name_x, self.labels.name_y))

    @property
    def report_title(self) -> str:
        return self.summary.report_title if self.summary else REPORT_TITLE

    def figure(self, *others: Result, **options: Any) -> "Figure":
        """The lines, with the case or strip in question; from r alone, in z-scores."""
        from sdline.solver.figure import figure

        return figure(self, **options)

    def gallery(self) -> list[str]:
        from sdline.solver.figure import gallery

        return gallery(self)


def reported(values: Mapping[str, Any]) -> dict[str, Any]:
    """Under the vocabulary's names, as floats, whole counts and pairs of ends."""
    floats = {name: float(value) + 0.0 for name, value in values.items()}
    # A square, such as the variance of values near 1e200 or 1e-200, may not fit in a float.
    held = {
        n: v
        for n, v in floats.items()
        if math.isfinite(v) and (v or n in P_VALUES or not values[n])
    }
    out: dict[str, Any] = {}
    for name in VOCABULARY:
        if name in held:
            out[name] = int(values[name]) if name in ("n", "ddof") else held[name]
        elif f"{name}_low" in held and f"{name}_high" in held:
            out[name] = (held[f"{name}_low"], held[f"{name}_high"])
    return out
