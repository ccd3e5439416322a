"""`Change`, with its words and its figure."""

from dataclasses import dataclass, replace
from typing import ClassVar

from sdline.core.formulas import Value
from sdline.core.moments import Interval
from sdline.core.options import option
from sdline.line.summary import Summary
from sdline.rtm.answer import Answer, Part, Scale, interval_name
from sdline.rtm.drawing import EXPECTED, SELECTED
from sdline.rtm.estimate import Estimate
from sdline.views import numbers
from sdline.views.document import Document, Facts, Paragraph, Table
from sdline.views.figures import style
from sdline.views.figures.figure import Figure
from sdline.views.figures.text import short
from sdline.views.numbers import beside, correlation, number, p_value

_SLOPES = Scale(0.1)
_LONGEST_NAME = 26


@dataclass(frozen=True, kw_only=True, repr=False)
class Change(Answer):
    """The slope of change on baseline, as it looks and with measurement error allowed for."""

    _KEYS = """n mean_x mean_y sd_x sd_y r dropped r_change_baseline r_from_arithmetic crude_slope
        crude_slope_ci crude_p pitman_t pitman_p oldham_r variance_ratio variance_ratio_ci
        reliability slope_from_error blomqvist_slope blomqvist_se blomqvist_ci blomqvist_p
        selected cut_off cut_off_side level"""
    _CAPTIONS: ClassVar = {
        "change": "The baseline is part of the change, so its error tilts this cloud downward. "
        "Judge the observed slope against the slope that this alone would give, not against a "
        "flat line."
    }

    summary: Summary
    """Of before (x) and after (y). From rows, its `cloud` holds them."""
    sd_change: float
    """The SD of after minus before."""
    r_change_baseline: float
    """The correlation of the change with the baseline."""
    r_from_arithmetic: float
    """What that correlation would be, at this r, if the spread had not changed."""
    crude: Estimate
    """The slope of change on baseline, as it looks."""
    reliability: float | None
    """Of the baseline, before any selection."""
    plausible_reliabilities: tuple[float, ...]
    """Round values to try where it is unknown, less those that r rules out."""
    selected: bool
    """Whether the group was picked for its baseline, which rules out the test of spread."""
    cut_off: float | None
    """The entry threshold that the rows show, if they show one."""
    cut_off_side: str | None
    """Whether the group lies "above" or "below" it."""
    spread_test: Estimate | None
    """Pitman and Morgan's, of sd_y/sd_x − sd_x/sd_y."""
    oldham_r: float | None
    """The correlation of the change with the mean of before and after."""
    variance_ratio: float
    """The variance after, over that before."""
    variance_ratio_ci: Interval | None
    """That ratio's interval."""

    n = Part[int]("summary.n")
    """The number of complete pairs."""
    mean_x = Part[float]("summary.mean_x")
    """The mean before."""
    mean_y = Part[float]("summary.mean_y")
    """The mean after."""
    sd_x = Part[float]("summary.sd_x")
    """The SD before."""
    sd_y = Part[float]("summary.sd_y")
    """The SD after."""
    r = Part[float]("summary.r")
    """The correlation of before with after."""
    dropped = Part[int | None]("summary.dropped")
    """The number of rows left out."""
    crude_slope = Part[float]("crude.value")
    """The slope of change on baseline, as it looks."""
    crude_slope_ci = Part[Interval]("crude.interval")
    """The crude slope's interval."""
    crude_p = Part[float]("crude.p")
    """The crude slope's p, against 0."""
    pitman_t = Part[float | None]("spread_test.t")
    """The t of the test of spread."""
    pitman_p = Part[float | None]("spread_test.p")
    """The p of the test of spread."""
    blomqvist_slope = Part[float | None]("blomqvist.value")
    """The slope, allowing for error."""
    blomqvist_se = Part[float | None]("blomqvist.se")
    """That slope's standard error."""
    blomqvist_ci = Part[Interval | None]("blomqvist.interval")
    """That slope's interval."""
    blomqvist_p = Part[float | None]("blomqvist.p")
    """That slope's p, against 0."""

    @property
    def blomqvist(self) -> Estimate | None:
        """The slope of true change on true baseline, where the reliability is known."""
        return None if self.reliability is None else self.slope_at(self.reliability)

    @property
    def slope_from_error(self) -> float | None:
        """The crude slope that measurement error alone would give."""
        return None if self.reliability is None else self.reliability - 1

    def slope_at(self, reliability: float) -> Estimate:
        """Blomqvist's slope at any reliability; at 1, the crude slope."""
        slope = true_slope(self.summary.slope, reliability)
        return Estimate(slope, self.crude.se / reliability, self.crude.df)

    def _words(self) -> Document:
        blocks: Document = [Paragraph(_picked(self) + _verdict(self), lead=True), _facts(self)]
        if self.reliability is None:
            slopes = {each: self.slope_at(each) for each in self.plausible_reliabilities}
            header = ["Reliability", "From error alone", "True slope", interval_name(self.level)]
            rows = [
                [
                    number(reliability),
                    _SLOPES.signed(reliability - 1),
                    _SLOPES.signed(slope.value),
                    _SLOPES.interval(slope.interval(self.level)),
                ]
                for reliability, slope in slopes.items()
            ]
            needed = (
                "Error in the baseline pulls the slope down. Blomqvist's correction needs the "
                f"baseline's reliability before any selection: give {option('reliability')} or "
                f"{option('error_sd')}."
            )
            blocks += [Paragraph(needed), Table(header, rows, labels=0)]
        assumed = (
            "The test of spread is left out, since picking by the baseline narrows it."
            if self.selected
            else "The test of spread assumes a normal cloud that was not picked for its baseline. "
            "Spread also grows when people simply respond differently."
        )
        return [*blocks, Paragraph(f"Blomqvist's slope treats the reliability as known. {assumed}")]

    def _draw(self, kind: str, caption: str) -> Figure:
        return _figure(self, caption)


def true_slope(slope: Value, reliability: Value) -> Value:
    return slope / reliability - 1


def _picked(c: Change) -> str:
    if c.cut_off is None:
        return ""
    return (
        f"This group seems to have been picked for starting at about {beside(c.cut_off, c.sd_x)} "
        f"or {c.cut_off_side}, which alone makes the second values more varied. "
    )


def _verdict(c: Change) -> str:
    if any(finding.kind == "low_reliability" for finding in c.findings):
        return (
            "Whether change depends on the baseline turns on its reliability, and the one given "
            f"is probably too low for an r of {correlation(c.r)}."
        )
    if c.blomqvist is not None:
        if c.blomqvist.p >= 1 - c.level:
            return (
                "Once measurement error is allowed for, there is no clear evidence that change "
                "depends on the baseline."
            )
        return (
            "Change does appear to depend on the baseline: allowing for measurement error, each "
            f"point higher at the start goes with a change {_SLOPES.bare(abs(c.blomqvist.value))} "
            f"points {'higher' if c.blomqvist.value > 0 else 'lower'}."
        )
    if c.crude.interval(c.level)[0] > 0:
        return "Those who start higher gain more, which measurement error cannot explain."
    if c.spread_test is None:
        return "Whether change depends on the baseline turns on how reliable the baseline is."
    if c.spread_test.p >= 1 - c.level:
        return (
            "There is no clear evidence that change depends on the baseline beyond what "
            "arithmetic alone would give."
        )
    if c.spread_test.value < 0:
        return "The values drew together by more than chance, so change may depend on the baseline."
    return (
        "The second values vary more than the first. Either people did not all change alike, or "
        "the group was picked for its baseline, which alone does that."
    )


def _facts(c: Change) -> Facts:
    name = interval_name(c.level)
    rows = [
        ("Correlation of change with baseline", correlation(c.r_change_baseline)),
        ("Arithmetic alone would give", f"{correlation(c.r_from_arithmetic)}, with equal SDs"),
    ][: 1 if c.selected else 2]
    if c.spread_test is not None:
        ratio = number(c.variance_ratio)
        test = f"t = {number(c.spread_test.t)}, {p_value(c.spread_test.p)}"
        rows += [
            (
                "Variance after / before",
                f"{ratio} ({name} {numbers.interval(c.variance_ratio_ci)})",
            ),
            ("Test of spread (Pitman-Morgan)", test),
        ]
    rows.append(("Slope of change on baseline", _SLOPES.signed(c.crude.value)))
    if c.blomqvist is not None and c.reliability is not None:
        ends = _SLOPES.interval(c.blomqvist.interval(c.level))
        error = f"{_SLOPES.signed(c.reliability - 1)}, at reliability {number(c.reliability)}"
        true = f"{_SLOPES.signed(c.blomqvist.value)} ({name} {ends})"
        rows += [("Measurement error alone would give", error), ("True slope (Blomqvist)", true)]
    return Facts(rows)


def _figure(result: Change, caption: str) -> Figure:
    from sdline.line.figures.frame import Frame, points_of

    line, crude = result.summary, result.crude.value
    before = "before" if line.name_x == "x" else short(line.name_x, _LONGEST_NAME)
    after = "after" if line.name_y == "y" else short(line.name_y, _LONGEST_NAME)
    changes = Summary(
        mean_x=line.mean_x,
        sd_x=line.sd_x,
        mean_y=line.mean_y - line.mean_x,
        sd_y=result.sd_change,
        r=max(-1, min(1, result.r_change_baseline)),
        name_x=before,
        name_y=f"change: {after} minus {before}",
        unit_x=line.unit_x,
        unit_y=line.unit_y,
    )
    if (scatter := points_of(line)) is not None:
        x, y = scatter.origin
        scatter = replace(scatter, origin=(x, y - x), y=scatter.y - scatter.x)
    frame = Frame(changes, scatter=scatter, names_lines=False)

    def add(name: str, slope: float, stroke: style.Stroke, id: str) -> str:
        text = Scale(1).signed(slope)
        frame.line((1, slope * line.sd_x / changes.sd_y), stroke, f"{name}: {text}", id)
        return text

    observed = add("observed", crude, style.Stroke(SELECTED, 2.4), "observed")
    title = f"Change on baseline: slope {observed}"
    artefact = style.X_ON_Y._replace(color=EXPECTED)
    if result.reliability is not None and result.blomqvist is not None:
        add("error alone", result.reliability - 1, artefact, "artefact")
        true = add("corrected", result.blomqvist.value, style.Stroke(style.GREEN, 2.4), "true")
        title += f"; allowing for error, {true}"
    elif not result.selected and line.r is not None:
        alone = add("arithmetic alone", line.r - 1, artefact, "artefact")
        title += f"; arithmetic alone gives {alone}"
    frame.cloud()
    zero = frame.units_y.at(-changes.mean_y / changes.sd_y)
    frame.level(zero, style.SD_LINE, "no change", "no-change")
    frame.explain_ellipse()
    return Figure([frame], title, caption)
