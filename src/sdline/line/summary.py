"""`Summary`: the six numbers that hold all that a straight line can say about two variables."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, Unpack

from sdline.core import formulas, validation
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.moments import ROUNDING, Estimates, Interval, Moments
from sdline.core.points import Cloud, Labels
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.line.defaults import LABELS
from sdline.line.equation import Line
from sdline.line.questions import NOTHING_ASKED, Answers, Asked, Questions
from sdline.line.shown_with_checks import ShownWithChecks
from sdline.line.weighting import Weights
from sdline.views.document import Document
from sdline.views.plain import plain
from sdline.views.result import Result, title_of

if TYPE_CHECKING:
    from os import PathLike

    from sdline.line.prediction import Prediction
    from sdline.line.robust.errors import Errors
    from sdline.line.robust.result import Robust
    from sdline.line.shape.result import Shape
    from sdline.views.figures.figure import Figure

T = TypeVar("T")

_SUMMARIES = ("n", "mean_x", "mean_y", "sd_x", "sd_y", "r", "ddof")


class SummaryFields(Labels, total=False):
    """What a `Summary` holds beside its numbers."""

    level: float
    dropped: int | None
    range_x: Interval | None
    range_y: Interval | None
    cloud: Cloud | None
    notes: tuple[Finding, ...]
    provenance: Provenance
    weights: Weights | None
    independent: bool


class _Derived(Generic[T]):
    """An attribute that is read, under its own name, from one of the summary's cached tables."""

    def __init__(self, table: str) -> None:
        self.table = table

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, summary: "Summary | None", owner: type) -> T:
        value: T = self if summary is None else getattr(summary, self.table)[self.name]  # type: ignore[assignment]
        return value


@dataclass(frozen=True, kw_only=True)
class Summary(ShownWithChecks):
    """Two means, two SDs and r, with the three lines and all else that follows from them.

    Make one from numbers that you know, or get one from data with `fit`. With `n` it has standard
    errors, tests and intervals too. Those that are attributes, such as `slope_ci`, are the
    textbook's; `robust` has the ones that are printed first. What is undefined is None.

    A summary never changes: methods such as `swap` return a new one, and `a + b` pools two samples.

    >>> s = Summary(mean_x=30, sd_x=4, mean_y=9, sd_y=2.5, r=0.85)
    >>> s.y_on_x.slope, s.x_on_y.slope, s.sd_line.slope
    (0.53125, 1.36, 0.625)
    """

    mean_x: float
    """The average of x."""
    sd_x: float
    """The SD of x."""
    mean_y: float
    """The average of y."""
    sd_y: float
    """The SD of y."""
    r: float | None
    """The correlation. None only where y is constant."""
    n: int | None = None
    """The number of pairs. Without it there is no inference."""
    ddof: int = 1
    """The SDs divide by n − ddof."""
    level: float = field(default=0.95, repr=False, compare=False)
    """The confidence level of the intervals."""
    name_x: str = field(default="x", repr=False)
    """What to call x."""
    name_y: str = field(default="y", repr=False)
    """What to call y."""
    unit_x: str = field(default="", repr=False)
    """The unit of x, such as "cm"."""
    unit_y: str = field(default="", repr=False)
    """The unit of y."""
    dates_x: bool = field(default=False, repr=False)
    """Whether x counts days since 1970-01-01."""
    dates_y: bool = field(default=False, repr=False)
    """Whether y counts days since 1970-01-01."""

    # Known only from data.
    dropped: int | None = field(default=None, init=False, repr=False, compare=False)
    """The pairs left out for a missing value."""
    range_x: Interval | None = field(default=None, init=False, repr=False, compare=False)
    """The least and the greatest x."""
    range_y: Interval | None = field(default=None, init=False, repr=False, compare=False)
    """The least and the greatest y."""
    cloud: Cloud | None = field(default=None, init=False, repr=False, compare=False)
    """The points, or a sample of them, for checks and figures."""
    notes: tuple[Finding, ...] = field(default=(), init=False, repr=False, compare=False)
    """Findings that came with the source, such as a file's total row."""
    provenance: Provenance = field(default=NO_PROVENANCE, init=False, repr=False, compare=False)
    moments: Moments | None = field(default=None, init=False, repr=False, compare=False)
    """The centred sums, which keep digits that the six numbers lose."""

    weights: Weights | None = field(default=None, init=False, repr=False, compare=False)
    """The column of counts or precisions, if the rows had one."""
    independent: bool = field(default=False, init=False, repr=False, compare=False)
    """Whether the rows were declared independent, so that `robust` ignores their order."""
    _both_errors: "tuple[Errors | None, ...]" = field(
        default=(), init=False, repr=False, compare=False
    )
    """Of y on x, and perhaps of x on y, where `cloud` alone cannot give them."""

    questions: Asked = field(default=NOTHING_ASKED, init=False, repr=False, compare=False)
    """What was asked of it: see `asking`."""

    slope = _Derived[float]("_lines")
    """The slope of the line of y on x: r·sd_y / sd_x."""
    intercept = _Derived[float]("_lines")
    """The y that is predicted where x is 0."""
    slope_x_on_y = _Derived[float | None]("_lines")
    """The slope of the line of x on y, in x per y."""
    intercept_x_on_y = _Derived[float | None]("_lines")
    """The x that is predicted where y is 0."""
    sd_line_slope = _Derived[float | None]("_lines")
    """sd_y / sd_x, with the sign of r."""
    sd_line_intercept = _Derived[float | None]("_lines")
    """The height of the SD line where x is 0."""
    r_squared = _Derived[float | None]("_lines")
    """The share of the variance that either line explains."""
    rms_error = _Derived[float]("_lines")
    """The r.m.s. error in predicting y: sd_y·√(1 − r²)."""
    rms_error_x = _Derived[float | None]("_lines")
    """The r.m.s. error in predicting x: sd_x·√(1 − r²)."""
    residual_sd = _Derived[float | None]("_inference")
    """√(sse / (n − 2)). Under precisions, it is that of a row of average precision."""
    sse = _Derived[float | None]("_inference")
    """The sum of the squared residuals."""
    slope_se = _Derived[float | None]("_inference")
    """The slope's standard error."""
    intercept_se = _Derived[float | None]("_inference")
    """The intercept's standard error."""
    t = _Derived[float | None]("_inference")
    """The t statistic that tests a slope of 0, on n − 2 degrees of freedom."""
    p = _Derived[float | None]("_inference")
    """The two-sided p-value for a slope of 0."""
    slope_ci = _Derived[Interval | None]("_inference")
    """The slope's confidence interval, at `level`."""
    intercept_ci = _Derived[Interval | None]("_inference")
    """The intercept's confidence interval."""
    r_ci = _Derived[Interval | None]("_inference")
    """Fisher's interval for r."""
    sd_line_slope_ci = _Derived[Interval | None]("_inference")
    """Pitman's interval for the SD line's slope."""
    sd_line_intercept_ci = _Derived[Interval | None]("_inference")
    """The interval for the SD line's intercept."""

    def __post_init__(self) -> None:
        checked = vars(self)
        for name in ("mean_x", "mean_y", "sd_x", "sd_y"):
            checked[name] = validation.finite(name, checked[name])
        for name, default in LABELS.items():
            checked[name] = default if checked[name] is None else str(checked[name])
        if self.sd_x == 0:
            raise _constant_x(self.name_x, self.mean_x)
        validation.positive("sd_x", self.sd_x)
        if self.sd_y == 0 and self.r in (None, 0):
            checked["r"] = None
        else:
            validation.positive("sd_y", self.sd_y)
            checked["r"] = validation.between("r", self.r, -1, 1)
        checked["n"] = None if self.n is None else validation.count("n", self.n, 2)
        checked["ddof"] = validation.ddof(self.ddof)
        checked["level"] = validation.level(self.level)
        if self.n == 2 and self.r not in (None, 1, -1):
            raise SdlineError(
                f"r is {self.r:g} with n = 2, but two points always have r = 1 or −1. Check n.",
                about="n",
            )
        checked["estimates"] = Estimates.rounded(self.exact_moments(), self.ddof)

    @classmethod
    def from_moments(
        cls,
        moments: Moments | None,
        ddof: int = 1,
        *,
        counted: bool = True,
        **known: Unpack[SummaryFields],
    ) -> Self:
        """The summary of centred sums, with any further attributes that are `known`.

        Unless it is `counted`, the summary has no n, and that of `moments` is a placeholder.
        """
        if moments is None or moments.n < 2:
            dropped = known.get("dropped")
            raise SdlineError(
                f"A line needs at least 2 complete pairs, but n is {moments.n if moments else 0}"
                + (f" after leaving out {dropped:,} with a missing value." if dropped else ".")
            )
        if moments.sxx == 0:
            raise _constant_x(known.get("name_x", "x"), float(moments.mean_x))
        estimates = Estimates.rounded(moments, ddof)
        summary = object.__new__(cls)
        vars(summary).update(
            known,
            n=moments.n if counted else None,
            ddof=ddof,
            mean_x=estimates.mean_x,
            mean_y=estimates.mean_y,
            sd_x=estimates.sd_x,
            sd_y=estimates.sd_y,
            r=estimates.r if estimates.sd_y else None,
            moments=moments,
            estimates=estimates,
        )
        return summary

    if TYPE_CHECKING:

        @property
        def estimates(self) -> Estimates:
            """The means, SDs, r and slopes, each rounded once from the exact moments."""

    def exact_moments(self) -> Moments:
        """The moments as fractions. Without n, those of a placeholder sample of two."""
        if self.moments is not None:
            return self.moments.exact()
        # A typed 0.85 means 85/100, so that a slope of −6.4 does not become −6.400000000000001.
        mean_x, mean_y, sd_x, sd_y, r = (
            Fraction(repr(value))
            for value in (self.mean_x, self.mean_y, self.sd_x, self.sd_y, self.r or 0.0)
        )
        n = self.n or 2
        sxx, syy = (formulas.sum_of_squares(sd, n, self.ddof) for sd in (sd_x, sd_y))
        sxy = formulas.slope(r, sd_x, sd_y) * sxx
        zero, noise = Fraction(0), Fraction(ROUNDING)
        return Moments(n, mean_x, mean_y, zero, zero, sxx, sxy, syy, noise * sxx, noise * syy)

    @property
    def precision_weights(self) -> Weights | None:
        """The `weights` if they are precisions, and None for counts or no weights."""
        return self.weights if self.weights and self.weights.precision else None

    @property
    def y_on_x(self) -> Line:
        """The line that predicts y from x."""
        slope, intercept = self.estimates.slope, self.estimates.intercept
        return Line(slope, intercept, slope, intercept)

    @property
    def x_on_y(self) -> Line:
        """The line that predicts x from y. Its `slope` is x per y; its `drawn_slope`, y per x."""
        names = ("slope", "intercept", "drawn_slope", "drawn_intercept")
        return Line(*(self._lines[f"{name}_x_on_y"] for name in names))

    @property
    def sd_line(self) -> Line:
        """The line that rises one SD of y per SD of x, with the sign of r."""
        slope, intercept = self.sd_line_slope, self.sd_line_intercept
        return Line(slope, intercept, slope, intercept)

    @property
    def residuals(self) -> Any:
        """Each y less its prediction from the line of y on x. None unless all the points are held.

        From memory there is one for each row, NaN where a value is missing, as a Series if the
        columns were. From a file there is one for each complete pair.
        """
        from sdline.line.residuals import residuals

        return residuals(self)

    @cached_property
    def _lines(self) -> dict[str, Any]:
        from sdline.line import derived

        values: dict[str, Any] = plain(derived.lines(self.estimates))
        return values

    @cached_property
    def _inference(self) -> dict[str, Any]:
        from sdline.line import derived

        if self.n is None:
            return dict.fromkeys(derived.INFERENCE)
        values = plain(derived.inference(self.estimates, derived.lines(self.estimates), self.level))
        return {
            name: (None if None in value else tuple(value)) if isinstance(value, list) else value
            for name, value in values.items()
        }

    @cached_property
    def robust(self) -> "Robust | None":
        """Intervals and a p that hold under uneven spread, heavy tails and autocorrelation.

        It is worked out on first use. None without the points, or if they have changed by then.
        """
        from sdline.line.robust.result import Robust

        return self._errors and Robust(self.estimates, self._errors, self.level)

    @cached_property
    def _errors(self) -> "Errors | None":
        from sdline.line.robust.of_fit import errors_of_fit

        return self._both_errors[0] if self._both_errors else errors_of_fit(self)

    @cached_property
    def checked_shape(self) -> "Shape | None":
        """What `check_shape` finds. None without the points, or if they have changed."""
        from sdline.line.robust.of_fit import has_its_points
        from sdline.line.shape.checking import check_shape

        return check_shape(self) if has_its_points(self) else None

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        from sdline.line.cautions import cautions

        return (*self.notes, *cautions(self), *self.answers.findings)

    def asking(self, **questions: Unpack[Questions]) -> Self:
        """The same summary, which also answers these, first in its text and among its keys.

        `error_ratio`, the variance of y's error over that of x's, gives Deming's line.
        `test_slope` tests the slopes against a value, and `tail` ("less" or "greater") makes a
        test one-sided. `calibrate` finds the x behind one or more readings of y. In a fit with
        precisions, `new_precision` is that of those readings, and of a predicted case.

        >>> s = Summary(n=20, mean_x=30, sd_x=4, mean_y=9, sd_y=2.5, r=0.85)
        >>> asked = s.asking(error_ratio=1, test_slope=0.5)
        >>> round(asked.deming_slope, 3), round(asked.test_p, 3)
        (0.579, 0.692)
        """
        return self.answering(self.questions.also(questions))

    def answering(self, questions: Asked) -> Self:
        """As `asking`, with `questions` in place of any that were asked before."""
        other = self._with(questions=questions)
        vars(other)["answers"] = questions.answers(other)  # now, so that a refusal comes at once
        return other

    @cached_property
    def answers(self) -> Answers:
        """The values, words and working that answer its `questions`."""
        return self.questions.answers(self)

    def quantities(self) -> dict[str, Any]:
        counted = () if self.dropped is None else ("dropped",)
        summaries = {name: getattr(self, name) for name in (*_SUMMARIES, *counted)}
        further = {"level": self.level, "robust": self.robust, **self.answers.values}
        further |= self.weights.quantities(self.residual_sd) if self.weights else {}
        return summaries | self._lines | self._inference | further

    def describe(self, *, steps: bool = False) -> Document:
        from sdline.line.words import describe

        return describe(self, steps=steps)

    @property
    def report_title(self) -> str:
        return title_of(self.name_x, self.name_y)

    def figure(self, *others: Result, **options: Any) -> "Figure":
        from sdline.line.figures.kinds import figure

        return figure(self, *others, **options)

    def gallery(self) -> list[str]:
        from sdline.line.figures.kinds import gallery

        return gallery(self)

    def predict_y(self, x: Any) -> "Prediction":
        """The average y at `x`, one value or many, from the line of y on x.

        >>> s = Summary(mean_x=30, sd_x=4, mean_y=9, sd_y=2.5, r=0.85)
        >>> s.predict_y(38).value, s.predict_y(38).predicted_z_y
        (13.25, 1.7)
        """
        from sdline.line.prediction import predict

        return predict(self, x, "y")

    def predict_x(self, y: Any) -> "Prediction":
        """The average x at `y`, from the line of x on y. It does not undo `predict_y`.

        >>> Summary(mean_x=30, sd_x=4, mean_y=9, sd_y=2.5, r=0.85).predict_x(13.25).value
        35.78
        """
        from sdline.line.prediction import predict

        return predict(self, y, "x")

    def x_that_predicts(self, predicted_y: Any) -> "Prediction":
        """Solve the line of y on x for x. To estimate x from an observed y, use `predict_x`.

        >>> Summary(mean_x=30, sd_x=4, mean_y=9, sd_y=2.5, r=0.85).x_that_predicts(13.25).x
        38.0
        """
        from sdline.line.prediction import invert

        return invert(self, predicted_y)

    def at_level(self, level: float | str) -> Self:
        """The same summary, with its intervals at another level, such as 0.9 or "90%"."""
        return self._with(level=validation.level(level))

    def named(
        self,
        name_x: str | None = None,
        name_y: str | None = None,
        *,
        unit_x: str | None = None,
        unit_y: str | None = None,
    ) -> Self:
        """The same summary under other names or unit labels. To convert units, see `rescale_x`."""
        labels = zip(LABELS, (name_x, name_y, unit_x, unit_y), strict=True)
        return self._with(**{key: str(label) for key, label in labels if label is not None})

    def noting(self, *findings: Finding) -> Self:
        """The same summary with further findings."""
        return self._with(notes=(*self.notes, *findings))

    def over(self, cloud: Cloud | None, *errors: "Errors | None") -> Self:
        """The same summary, with these points to draw beneath its lines.

        Any `errors`, of y on x and then of x on y, replace those that the points would give.
        """
        other = self._with(cloud=cloud, _both_errors=errors)
        vars(other).pop("_errors", None)
        return other

    def _with(self, **changes: Any) -> Self:
        other = object.__new__(type(self))
        vars(other).update(self._fields() | changes)
        return other

    def _fields(self) -> dict[str, Any]:
        cached = ("_lines", "_inference", "findings", "robust", "checked_shape", "answers")
        return {name: value for name, value in vars(self).items() if name not in cached}

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the numbers alone: not the rows behind them."""
        provenance = replace(self.provenance, index=None)
        from_points = {"_errors": self._errors, "answers": self.answers}
        return self._fields() | from_points | {"cloud": None, "provenance": provenance}

    def swap(self) -> "Summary":
        """The summary with x and y exchanged."""
        from sdline.line.operations import swap

        return swap(self)

    def standardize(self) -> "Summary":
        """The summary in z-scores, where the three slopes as drawn are r, 1/r and ±1."""
        from sdline.line.operations import standardize

        return standardize(self)

    def rescale_x(self, *, times: Any = 1, add: Any = 0, unit: str = "") -> "Summary":
        """The summary with x replaced by add + times·x, whose unit is `unit`.

        >>> celsius = Summary(mean_x=20, sd_x=5, mean_y=9, sd_y=2, r=0.5)
        >>> fahrenheit = celsius.rescale_x(times=1.8, add=32, unit="°F")
        >>> fahrenheit.mean_x, fahrenheit.sd_x, fahrenheit.r
        (68.0, 9.0, 0.5)
        """
        from sdline.line.operations import rescale

        return rescale(self, "x", add, times, unit)

    def rescale_y(self, *, times: Any = 1, add: Any = 0, unit: str = "") -> "Summary":
        """The summary with y replaced by add + times·y, whose unit is `unit`."""
        from sdline.line.operations import rescale

        return rescale(self, "y", add, times, unit)

    def add_point(self, x: Any, y: Any) -> "Summary":
        """The summary with one more point, (x, y). It needs n."""
        from sdline.line.operations import edit

        return edit(self, add=(x, y))

    def remove_point(self, x: Any, y: Any) -> "Summary":
        """The summary without the point (x, y). Refused if no data could give what is left."""
        from sdline.line.operations import edit

        return edit(self, remove=(x, y))

    def correct_point(self, wrong: tuple[Any, Any], right: tuple[Any, Any]) -> "Summary":
        """The summary with the point `wrong` replaced by `right`. Each is an (x, y)."""
        from sdline.line.operations import edit

        return edit(self, add=right, remove=wrong)

    def __add__(self, other: "Summary") -> "Summary":
        """The two samples pooled, exactly as if their rows had been fitted together."""
        from sdline.line.operations import pool

        return pool(self, other) if isinstance(other, Summary) else NotImplemented

    def __radd__(self, other: int) -> "Summary":
        """Lets `sum` pool a list, since it starts from 0."""
        return self if other == 0 else NotImplemented

    def to_json(self) -> str:
        """The summary in its saved form, which `from_json` reads back. It has no `robust`."""
        from sdline.line.storage import dumps

        return dumps(self)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Summary":
        """The summary that `to_json` wrote."""
        from sdline.line.storage import loads

        return loads(text)

    def save(self, path: "str | PathLike[str]") -> None:
        """Write the summary to a .json file, without its points. `load` reads it back."""
        from sdline.core.writing import SUMMARY, write_text

        write_text(path, self.to_json(), SUMMARY)

    @classmethod
    def load(cls, path: "str | PathLike[str]") -> "Summary":
        """The summary in a file that `save` wrote."""
        from sdline.line.storage import load

        return load(path)


def _constant_x(name: str, value: float) -> SdlineError:
    return SdlineError(
        f"{name} is constant at {value:.15g} (sd_x is 0), so there is no line. "
        "Use an x that varies.",
        about="sd_x",
    )
