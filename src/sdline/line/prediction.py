"""Predictions from either regression line, for one value or many."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from sdline.core import distributions, formulas
from sdline.core.columns import column
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.percentages import in_unit
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.core.values import exact_value, is_date
from sdline.line.defaults import USUAL_SDS
from sdline.line.robust.of_fit import exchanged
from sdline.line.weighting import NewCase, new_case
from sdline.sources.frames import provenance_of
from sdline.views.document import Document
from sdline.views.plain import plain
from sdline.views.result import Result

if TYPE_CHECKING:
    from sdline.line.summary import Summary
    from sdline.views.figures.figure import Figure

_YEARS = 1000, 3000
INTERVALS = ("mean_ci", "robust_mean_ci", "prediction_interval")


@dataclass(frozen=True, kw_only=True, eq=False)
class Prediction(Result):
    """What `Summary.predict_y`, `predict_x` and `x_that_predicts` return.

    `value` is the prediction at `given`: floats for one case, arrays for many.

    The vocabulary's names are attributes too: `x`, `z_x`, `predicted_y`, `predicted_z_y` and
    `sd_line_y`, or their mirror images. For many cases an interval is an array of [low, high].
    """

    summary: Summary
    """The line behind it."""
    target: Literal["x", "y"]
    """The variable that is predicted."""
    given: Any
    """The value of the other variable."""
    value: Any
    """The predicted value."""
    z_given: Any
    """`given`, in SDs from its average."""
    z_predicted: Any
    """`value`, in SDs from its average: r times `z_given`."""
    on_sd_line: Any
    """What the SD line would give."""
    mean_ci: Any
    """The textbook's confidence interval for the average at `given`. None without n."""
    textbook_prediction_interval: Any
    """The interval for one new case, if the spread is even."""
    case: NewCase = NewCase()  # noqa: RUF009
    """Under precisions, what is assumed of that case."""
    findings: tuple[Finding, ...] = ()
    provenance: Provenance = NO_PROVENANCE

    @property
    def source(self) -> str:
        """The variable that is given."""
        return "x" if self.target == "y" else "y"

    @property
    def robust_mean_ci(self) -> Any:
        """The interval for the average, by the errors of `Summary.robust`. None without them."""
        return self._from_points[0]

    @property
    def prediction_interval(self) -> Any:
        """The interval for one new case: the textbook's, unless the points show a fan."""
        return self._from_points[1]

    @cached_property
    def _from_points(self) -> list[Any]:
        from sdline.line.robust.new_cases import around_new_case

        line = self.summary if self.target == "y" else exchanged(self.summary)
        if self.mean_ci is None or line.robust is None:
            return [None, self.textbook_prediction_interval]
        at = self.z_given, self.value
        textbook = np.transpose(self.textbook_prediction_interval)
        found = (
            line.robust.around_height(*at),
            around_new_case(line, line.robust, *at, textbook, self.case.variance),
        )
        if np.ndim(self.value):
            return [np.stack(ends, axis=-1) for ends in found]
        return [tuple(map(float, ends)) for ends in found]

    def __getstate__(self) -> dict[str, Any]:
        """A pickled summary has no points, so what needs them is worked out first."""
        return vars(self) | {"_from_points": self._from_points}

    def quantities(self) -> dict[str, Any]:
        target, source = self.target, self.source
        return {
            source: self.given,
            f"z_{source}": self.z_given,
            f"predicted_{target}": self.value,
            f"predicted_z_{target}": self.z_predicted,
            f"sd_line_{target}": self.on_sd_line,
            **{name: getattr(self, name) for name in INTERVALS},
        }

    def describe(self, *, steps: bool = False) -> Document:
        from sdline.line.prediction_words import describe

        return describe(self)

    @property
    def report_title(self) -> str:
        return self.summary.report_title

    def figure(self, *others: Result, **options: Any) -> Figure:
        return self.summary.figure(self, *others, **options)

    def gallery(self) -> list[str]:
        return self.summary.gallery()

    def _frame(self) -> tuple[dict[str, Any], Any]:
        return case_columns(self.quantities(), self.value), self.provenance.index

    def __float__(self) -> float:
        return float(self.value)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(self.value, dtype=dtype, copy=copy or None)


def case_columns(quantities: dict[str, Any], value: Any) -> dict[str, Any]:
    """A list for each quantity, whether `value` is for one case or for many."""
    return {
        name: values if np.ndim(value) and values is not None else [values] * np.size(value)
        for name, values in quantities.items()
    }


def provenance_of_cases(summary: Summary, asked: Any) -> Provenance:
    """The library and index of the values asked about, or else the library of the fit's data."""
    own = provenance_of([asked])
    return own if own.library else Provenance(library=summary.provenance.library)


def predict(summary: Summary, given: Any, target: Literal["x", "y"]) -> Prediction:
    if target == "x" and summary.r is None:
        raise SdlineError(f"{summary.name_y} is constant, so it cannot predict {summary.name_x}.")
    source, moments = "x" if target == "y" else "y", summary.exact_moments()
    mean, dates = getattr(moments, f"mean_{source}"), getattr(summary, f"dates_{source}")
    given = in_unit(source, given, getattr(summary, f"unit_{source}"))
    values, deviation = _deviations(source, given, mean, dates)
    if dates:
        _refuse_years(summary, source, given, np.atleast_1d(values))
    return _prediction(summary, target, values, deviation, given)


def _refuse_years(summary: Summary, source: str, given: Any, days: Any) -> None:
    """A number counts days from 1970, so the year 2010 would be taken for a day in 1975."""
    days = days[~np.isnan(days)]
    if not (len(days) and ((days >= _YEARS[0]) & (days < _YEARS[1])).all()):
        return
    if is_date(given) or (np.ndim(given) and column(source, given).dates):
        return
    mean, sd = getattr(summary, f"mean_{source}"), getattr(summary, f"sd_{source}")
    if (days % 1 == 0).all() or (abs(days - mean) > 2 * USUAL_SDS * sd).all():
        raise SdlineError(
            f"{getattr(summary, f'name_{source}')} holds dates, and {days[0]:g} looks like a year. "
            f"Give a whole date, like datetime.date({days[0] // 1:.0f}, 7, 1).",
            about=source,
        )


def _prediction(
    summary: Summary, target: Literal["x", "y"], values: Any, deviation: Any, asked: Any
) -> Prediction:
    """Far from zero, `deviation` from the mean has digits that the given `values` have lost."""
    source, s = ("x", summary) if target == "y" else ("y", exchanged(summary))
    moments = s.exact_moments()
    single = np.ndim(values) == 0
    with np.errstate(all="ignore"):
        value = _height(moments.sxy / moments.sxx, deviation, moments.mean_y)
        deviation = np.asarray(deviation, dtype=float)
        z = deviation / s.sd_x
        case = new_case(s, z, summary.questions.given.get("new_precision"))
        sd_slope, r = s.sd_line.slope, s.r
        answers = {
            "given": values,
            "value": value,
            "z_given": z,
            "z_predicted": None if r is None else formulas.predicted_z(r, z),
            "on_sd_line": sd_slope and formulas.height(sd_slope, deviation, s.mean_y),
            **_intervals(s, z, value, case.variance),
        }
    given = ~np.isnan(z)
    if not all(np.isfinite(np.asarray(a)[given]).all() for a in answers.values() if a is not None):
        raise SdlineError(f"{source} is too far out: its prediction would overflow.", about=source)
    if single:
        answers = {k: tuple(v) if isinstance(v, list) else v for k, v in plain(answers).items()}
    findings = _extrapolation(s, np.atleast_1d(values), np.atleast_1d(z))
    origin = provenance_of_cases(summary, asked)
    return Prediction(
        summary=summary, target=target, case=case, findings=findings, provenance=origin, **answers
    )


def invert(summary: Summary, predicted_y: Any) -> Prediction:
    moments = summary.exact_moments()
    if moments.sxy == 0:
        raise SdlineError(
            f"The slope is 0, so every {summary.name_x} predicts {summary.mean_y:.15g} and the "
            "line cannot be solved for x.",
            about="predicted_y",
        )
    predicted_y = in_unit("predicted_y", predicted_y, summary.unit_y)
    _, deviation = _deviations("predicted_y", predicted_y, moments.mean_y, summary.dates_y)
    run = moments.sxx / moments.sxy
    x = _height(run, deviation, moments.mean_x)
    if np.isinf(x).any():
        raise SdlineError("predicted_y is too far out: its x would overflow.", about="predicted_y")
    exact = isinstance(deviation, Fraction)
    return _prediction(summary, "y", x, deviation * (run if exact else float(run)), predicted_y)


def _deviations(name: str, given: Any, mean: Fraction, dates: bool) -> tuple[Any, Any]:
    """The values as floats, and their distances from the mean with no digits lost."""
    if isinstance(given, str) or not hasattr(given, "__len__") or getattr(given, "ndim", 1) == 0:
        exact = exact_value(name, given, typed=abs(mean) < 2**40, dates=dates)
        return float(exact), exact - mean
    values = column(name, given)
    if values.dates and not dates:
        raise SdlineError(f"{name} holds dates, but the line was fitted to numbers.", about=name)
    values.refuse_infinity()
    return values.less(Fraction(0)), values.less(mean)


def _height(slope: Fraction, deviation: Any, mean: Fraction) -> Any:
    if not isinstance(deviation, Fraction):
        return formulas.height(float(slope), deviation, float(mean))
    try:
        return float(formulas.height(slope, deviation, mean))
    except OverflowError:
        return np.inf


def _intervals(s: Summary, z: Any, value: Any, variance: Any) -> dict[str, Any]:
    of_case = partial(formulas.prediction_se, variance=variance)
    errors: dict[str, Any] = {"mean_ci": formulas.mean_se, "textbook_prediction_interval": of_case}
    if s.n is None or s.residual_sd is None:
        return dict.fromkeys(errors)
    quantile = distributions.t_critical(s.level, s.n - 2)
    leverage = formulas.leverage(z, s.n, s.ddof)
    return {
        name: np.stack(formulas.around(value, quantile, se(s.residual_sd, leverage)), axis=-1)
        for name, se in errors.items()
    }


def _extrapolation(s: Summary, values: Any, z: Any) -> tuple[Finding, ...]:
    if s.range_x is None:
        outside = abs(z) > USUAL_SDS
        where = f"more than {USUAL_SDS} SDs from the average"
    else:
        # The ends are rounded, so allow for that. Where it hides much, z still shows a far value:
        # no point of a sample lies more than √n SDs out.
        low, high = s.range_x
        outside = (values < low - 2 * math.ulp(low)) | (values > high + 2 * math.ulp(high))
        outside |= abs(z) > math.sqrt(s.n or math.inf)
        where = "outside the range of the data"
        if not s.dates_x and f"{low:.10g}" != f"{high:.10g}":
            where += f" ({low:.10g} to {high:.10g})"
    count = int(outside.sum())
    if not count:
        return ()
    which = f"This value of {s.name_x} lies"
    if len(values) > 1:
        which = f"{count:,} of the {len(values):,} values of {s.name_x} lie{'s' * (count == 1)}"
    return (Finding("extrapolation", f"{which} {where}, where the line may not hold."),)
