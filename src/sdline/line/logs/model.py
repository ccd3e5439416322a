"""A line on a log scale, with its model and its predictions in the original units."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from sdline.core import validation
from sdline.core.columns import column
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.percentages import in_unit
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.line.defaults import LABELS
from sdline.line.fitting import FitOptions, fit_mapped
from sdline.line.logs.scales import Logs, Variable, logarithm
from sdline.line.prediction import INTERVALS, Prediction, case_columns, provenance_of_cases
from sdline.line.questions import Asked, Questions
from sdline.line.shown_with_checks import ShownWithChecks
from sdline.line.summary import Summary
from sdline.line.weighting import refuse_weights
from sdline.sources.forking import fork_safe
from sdline.views.document import Document
from sdline.views.result import Result, title_of

if TYPE_CHECKING:
    from sdline.line.shape.result import Shape
    from sdline.views.figures.figure import Figure


@dataclass(frozen=True, slots=True, kw_only=True)
class LogModel(ShownWithChecks):
    """What `fit_logs` returns: a line on a log scale, which predicts in the original units.

    The line's own numbers, such as `slope` and `r`, are attributes too.
    """

    summary: Summary
    """The straight line, between natural logarithms where they were asked for."""
    x: Variable
    """The name and unit of x, and whether it is on a log scale."""
    y: Variable
    """The same for y."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.summary.findings

    @property
    def provenance(self) -> Provenance:
        return self.summary.provenance

    @property
    def checked_shape(self) -> "Shape | None":
        return self.summary.checked_shape

    @property
    def residuals(self) -> Any:
        """The residuals of the straight line, so on the log scale if y is."""
        return self.summary.residuals

    def quantities(self) -> dict[str, Any]:
        return self.summary.quantities() | {"log_x": self.x.logged, "log_y": self.y.logged}

    def describe(self, *, steps: bool = False) -> Document:
        from sdline.line.logs.words import describe

        return describe(self, steps=steps)

    @property
    def report_title(self) -> str:
        return title_of(self.x.name, self.y.name)

    def figure(self, *others: Result, **options: Any) -> "Figure":
        from sdline.line.logs.figure import figure

        return figure(self, *others, **options)

    def gallery(self) -> list[str]:
        straight = [kind for kind in self.summary.gallery() if kind in ("lines", "residuals")]
        return ["model", *straight]

    def predict_y(self, x: Any) -> "LogPrediction":
        """The y at `x`, both in original units. With y on a log scale it is a geometric mean."""
        return self._predict(x, "y")

    def predict_x(self, y: Any) -> "LogPrediction":
        """The x at `y`, both in original units, from the line of x on y."""
        return self._predict(y, "x")

    def _predict(self, given: Any, target: Literal["x", "y"]) -> "LogPrediction":
        axis, source, predicted = ("x", self.x, self.y) if target == "y" else ("y", self.y, self.x)
        on_scale = asked = given = in_unit(axis, given, source.unit)
        if source.logged:
            single = isinstance(given, str) or np.ndim(given) == 0
            values = column(axis, [validation.positive(axis, given)] if single else given)
            given, on_scale = values.less(Fraction(0)), logarithm(values, None).values
            if single:
                given, on_scale = float(given[0]), float(on_scale[0])
        line: Prediction = getattr(self.summary, f"predict_{target}")(on_scale)
        value = predicted.restored(line.value)
        if np.isinf(value).any():
            raise SdlineError(f"{axis} is too far out: its prediction would overflow.", about=axis)
        outside = f"This asks about {source.name} beyond the data, where the model may not hold."
        return LogPrediction(
            model=self,
            provenance=provenance_of_cases(self.summary, asked),
            on_log_scale=line,
            given=given if source.logged else line.given,
            value=value if np.ndim(value) else float(value),
            findings=tuple(Finding(finding.kind, outside) for finding in line.findings),
        )


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class LogPrediction(Result):
    """What `LogModel.predict_y` and `predict_x` return.

    `value` and its intervals are in original units: floats for one case, arrays for many. The
    intervals are those of `Prediction`, under the same names.
    """

    model: LogModel
    """The model behind it."""
    on_log_scale: Prediction
    """The same prediction, on the scale of the straight line."""
    given: Any
    """The value that is given."""
    value: Any
    """The predicted value: on a log scale, a geometric mean."""
    findings: tuple[Finding, ...] = ()
    provenance: Provenance = NO_PROVENANCE

    def quantities(self) -> dict[str, Any]:
        restored = getattr(self.model, self.on_log_scale.target).restored
        return {
            self.on_log_scale.source: self.given,
            f"predicted_{self.on_log_scale.target}": self.value,
            **{name: restored(getattr(self.on_log_scale, name)) for name in INTERVALS},
        }

    def describe(self, *, steps: bool = False) -> Document:
        from sdline.line.logs.prediction_words import describe

        return describe(self)

    def figure(self, *others: Result, **options: Any) -> "Figure":
        return self.model.figure(self, *others, **options)

    def _frame(self) -> tuple[dict[str, Any], Any]:
        return case_columns(self.quantities(), self.value), self.provenance.index

    def gallery(self) -> list[str]:
        return ["model"]


@fork_safe
def fit_logs(
    x: Any = None,
    y: Any = None,
    data: Any = None,
    *,
    log_x: bool = False,
    log_y: bool = False,
    **options: Unpack[FitOptions],
) -> LogModel:
    """Fit a curve by fitting a line to the natural logarithms of x, of y or of both.

    `log_y` alone gives exponential growth or decay, `log_x` alone a fixed step in y for each
    doubling of x, and both a power law. A value on a log scale must be above 0. `x`, `y`, `data`
    and the other options are those of `fit`.

    >>> model = fit_logs([1, 2, 4, 8], [3, 12, 48, 192], log_x=True, log_y=True)
    >>> round(model.summary.slope, 9), round(model.predict_y(5).value, 9)
    (2.0, 75.0)
    """
    if not (log_x or log_y):
        raise SdlineError("No log scale was chosen. Pass log_x=True, log_y=True or both.")
    settings: dict[str, Any] = dict(options)
    refuse_weights(settings)
    labels = {key: settings.pop(key, None) for key in LABELS}
    questions = {key: settings.pop(key, None) for key in Questions.__annotations__}
    logs = Logs(log_x, log_y, labels)
    summary = fit_mapped(x, y, data, logs, **settings)
    asked = Asked(scales=logs.variables).also(questions)
    return LogModel(summary=summary.answering(asked), x=logs.variables[0], y=logs.variables[1])
