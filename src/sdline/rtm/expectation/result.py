"""`Expectation`, with its words and its figures."""

from dataclasses import dataclass
from typing import ClassVar

from sdline.core.moments import Interval
from sdline.line.summary import Summary
from sdline.rtm import drawing
from sdline.rtm.answer import Answer, Part, Scale, interval_name, zone_phrase
from sdline.rtm.drawing import EXPECTED, SELECTED, Bar
from sdline.rtm.givens import Population
from sdline.rtm.selection import Selection
from sdline.views import numbers
from sdline.views.document import Document, Facts, Paragraph, Table
from sdline.views.figures import style
from sdline.views.figures.figure import Figure
from sdline.views.figures.marks import Line, Panel
from sdline.views.numbers import number, percent

MOST_BASELINES = 1000
ENOUGH_ROWS = 10
"""From this many selected rows, their own mean beats the line of all rows."""
_TINY_SHARE = 1e-300


@dataclass(frozen=True, kw_only=True, repr=False)
class Expectation(Answer):
    """What a selected group does when left alone. With no cut-off, the shares and SDs are None."""

    _KEYS = """mean_x sd_x r mean_y sd_y n expected_change share_selected mean_before mean_after
        trend rtm_change rtm_change_se rtm_change_ci share_leaving sd_before sd_after sd_change
        r_selected zone baselines sd_baseline slope rtm_change_by_baselines under baselines_needed
        group_size group_change_range basis n_selected same_scale z_before z_after level"""
    _CAPTIONS: ClassVar = {
        "cloud": "With no treatment, a group picked for its first value lands on the blue line, "
        "not on the line of no change. The arrow is the change to expect.",
        "parts": "The two lower bars add up to the top one. Neither needs any treatment.",
    }

    population: Population
    """Everyone who was screened."""
    selection: Selection | None
    """How the group was picked."""
    group_mean: float | None
    """The group's baseline mean, where it was given."""
    zone: Interval | None
    """The cut-offs; an open end is infinite."""
    share_selected: float | None
    """The share of everyone who is in the zone."""
    share_leaving: float | None
    """The share of the selected whose second measurement is outside the zone."""
    mean_before: float
    """The group's first mean."""
    mean_after: float
    """The group's second mean, with no treatment."""
    trend: float | None
    """The change in the whole population's mean."""
    rtm_change: float | None
    """The group's change beyond that: regression to the mean."""
    rtm_change_se: float | None
    """Its standard error, where the population's n is known."""
    rtm_change_ci: Interval | None
    """Its interval, where the population's n is known."""
    sd_before: float | None
    """The group's first SD."""
    sd_after: float | None
    """The group's second SD."""
    sd_change: float | None
    """The SD of the changes within the group."""
    r_selected: float | None
    """The correlation within the group, which is not the population's."""
    baselines: int
    """How many readings are averaged before the group is picked."""
    sd_baseline: float
    """The population's SD of the mean of those readings."""
    slope: float
    """Of after on that mean; the line passes through the population's two means."""
    rtm_change_by_baselines: dict[str, float]
    """`rtm_change` for "1" reading, "2" and so on."""
    under: float | None
    """The size within which `rtm_change` was to be brought."""
    baselines_needed: int | None
    """The fewest readings that do so; None if no number up to 1,000 does."""
    group_size: int | None
    """How many are selected, where that was given."""
    group_change_range: Interval | None
    """Where the mean change of that many untreated units falls, with the chance `level`."""
    basis: str
    """What `mean_after` rests on: the "normal" curve, a straight "line", or the selected "rows"."""
    n_selected: int | None = None
    """How many of the rows are in the zone, where the answer looked at rows."""
    same_scale: bool
    """Whether before and after may be one measure. If not, every change is None."""
    name: str
    """What is measured."""
    unit: str
    """Its unit."""

    mean_x = Part[float]("population.mean_x")
    """The population's first mean."""
    sd_x = Part[float]("population.sd_x")
    """The population's first SD."""
    mean_y = Part[float]("population.mean_y")
    """The population's second mean."""
    sd_y = Part[float]("population.sd_y")
    """The population's second SD."""
    r = Part[float]("population.r")
    """The population's correlation of before with after."""
    n = Part[int | None]("population.n")
    """The number of pairs behind those summaries."""

    @property
    def expected_change(self) -> float | None:
        """`trend` + `rtm_change`."""
        return (
            None if self.trend is None or self.rtm_change is None else self.trend + self.rtm_change
        )

    @property
    def z_before(self) -> float:
        """The group's first mean, in SDs from everyone's."""
        return (self.mean_before - self.mean_x) / self.sd_x

    @property
    def z_after(self) -> float:
        """The group's second mean, in SDs from everyone's."""
        return (self.mean_after - self.mean_y) / self.sd_y

    def gallery(self) -> list[str]:
        return ["cloud"] + ["parts"] * bool(self.trend)

    def _words(self) -> Document:
        scale, by_count = Scale(self.sd_x / 2, self.unit), self.rtm_change_by_baselines
        blocks: Document = [Paragraph(_headline(self, scale), lead=True), _facts(self, scale)]
        if self.under is not None:
            blocks.append(Paragraph(_baselines_needed(self)))
        if len(by_count) > 1 and self.rtm_change:
            row = ["Regression to the mean", *map(scale.signed, by_count.values())]
            blocks.append(Table(["Baseline readings averaged", *by_count], [row]))
        return [*blocks, Paragraph(_assumed(self))]

    def _draw(self, kind: str, caption: str) -> Figure:
        scale, change = Scale(self.sd_x / 2, self.unit), self.expected_change
        if change is None or self.trend is None or self.rtm_change is None:
            title = "Untreated, this group's second mean is nearer to everyone's, in SDs"
            if abs(self.z_after) >= abs(self.z_before):
                title = "Where this group's second mean should be, untreated"
            caption = "With no treatment, a group picked for its first value lands on the blue dot."
            return Figure([_cloud(self, Scale(self.sd_y / 2))], title, caption)
        moves = f"{'rise' if change > 0 else 'fall'} by {scale.amount(abs(change))}"
        title = f"Untreated, this group's mean should {moves if change else 'stay put'}"
        if kind == "cloud":
            of_rows = (
                "The blue dot is what the selected rows did, and the line is that of all rows."
            )
            return Figure(
                [_cloud(self, scale)], title, of_rows if self.basis == "rows" else caption
            )
        bars = [
            Bar("Expected change", change, style.MUTED),
            Bar("General trend", self.trend, style.DOTS),
            Bar("Regression to the mean", self.rtm_change, EXPECTED, self.rtm_change_ci),
        ]
        return Figure([drawing.parts_of_change(bars, scale, self.level)], title, caption)


def _assumed(e: Expectation) -> str:
    untreated = "nobody was treated, and that the rows are of everyone who was screened."
    if e.basis == "rows":
        return f"This is what the {e.n_selected:,} selected rows did. It assumes that {untreated}"
    if e.n_selected:
        return (
            f"With under {ENOUGH_ROWS} rows selected, their second mean comes from the line of all "
            f"{e.n:,}. This assumes that it is straight, that {untreated}"
        )
    shape = "a normal cloud" if e.basis == "normal" else "a straight-line relation"
    return (
        f"This assumes {shape}, and that the mean, SD and r describe everyone who was "
        "screened, not the selected group."
    )


def _headline(e: Expectation, scale: Scale) -> str:
    who = "this group"
    if e.selection and e.zone and e.group_mean is None:
        who = f"those who start at {zone_phrase(e.zone, scale.size)}"
        if share := e.selection.lowest or e.selection.highest:
            who = f"the {'lowest' if e.selection.lowest else 'highest'} {percent(share, 6)}"
    mean = f"the mean {e.name}".strip()
    if not e.same_scale:
        return (
            f"With no treatment, expect {who} to average {Scale(e.sd_y / 2).bare(e.mean_after)} "
            f"on the second measure, having averaged {scale.bare(e.mean_before)} on the first."
        )
    if not e.expected_change:
        return f"With no treatment, expect {mean} of {who} to stay at {scale.amount(e.mean_after)}."
    return (
        f"With no treatment, expect {mean} of {who} to "
        f"{'rise' if e.expected_change > 0 else 'fall'} by {scale.amount(abs(e.expected_change))}, "
        f"from {scale.bare(e.mean_before)} to {scale.bare(e.mean_after)}."
    )


def _facts(e: Expectation, scale: Scale) -> Facts:
    if e.rtm_change is None:
        before, after = map(Scale(1).signed, (e.z_before, e.z_after))
        bounce = f"from {before} to {after} SDs from everyone's mean"
    else:
        bounce = scale.signed(e.rtm_change)
    if e.rtm_change_ci is not None:
        bounce += f" ({interval_name(e.level)} {scale.interval(e.rtm_change_ci)})"
    rows = [("Regression to the mean", bounce)]
    if e.trend:
        rows.append(("General trend", scale.signed(e.trend)))
    if e.zone is not None and e.share_selected is not None:
        tiny = e.share_selected < _TINY_SHARE
        share = "almost nobody" if tiny else f"{percent(e.share_selected)} of everyone"
        rows.append(("Selected", f"{share}: {zone_phrase(e.zone, scale.size)}"))
    if e.share_leaving is not None:
        rows.append(("Leave that zone anyway", f"{percent(e.share_leaving)} of the selected"))
    if e.group_change_range is not None:
        ends = scale.interval(e.group_change_range)
        often = f"{percent(e.level, 6)} of the time"
        rows.append((f"A group of {e.group_size:,}", f"changes by {ends}, {often}"))
    return Facts(rows)


def _baselines_needed(e: Expectation) -> str:
    size = numbers.with_unit(number(e.under), e.unit)
    if e.baselines_needed is None:
        return f"Not even {MOST_BASELINES:,} baseline readings would bring it within {size}."
    if e.baselines_needed == 1:
        return f"One baseline reading already keeps it within {size}."
    return f"To bring it within {size}, select on the mean of {e.baselines_needed} readings."


def _cloud(result: Expectation, scale: Scale) -> Panel:
    from sdline.line.figures.frame import Frame

    everyone, sd_x = result.population, result.sd_baseline
    cloud = Summary(
        mean_x=everyone.mean_x,
        sd_x=sd_x,
        mean_y=everyone.mean_y,
        sd_y=everyone.sd_y,
        r=max(-1, min(1, result.slope * sd_x / everyone.sd_y)),
        name_x="before" + f", mean of {result.baselines} readings" * (result.baselines > 1),
        name_y="after",
        unit_x=result.unit * result.same_scale,
        unit_y=result.unit * result.same_scale,
    )

    def z(before: float, after: float) -> tuple[float, float]:
        return (before - cloud.mean_x) / sd_x, (after - cloud.mean_y) / cloud.sd_y

    end = z(result.mean_before, result.mean_after)
    start = z(result.mean_before, result.mean_before) if result.same_scale else end
    frame = Frame(cloud, include=[start, end, (1.2 * start[0], 1.1 * start[1])], names_lines=False)
    (x, before), (_, after) = frame.at(*start), frame.at(*end)
    frame.cloud()
    label = f"{'goes to' if result.same_scale else 'averages'} {scale.bare(result.mean_after)}"
    frame.dot((x, after), label, EXPECTED, 10, id="expected")
    if result.same_scale:
        frame.dot((x, before), f"starts at {scale.bare(result.mean_before)}", SELECTED, 10)
        frame.add(Line(x, [before, after], drawing.BOUNCE, arrow=True))
    frame.line((1, cloud.r or 0), style.Y_ON_X, drawing.NO_TREATMENT, "bounce")
    across, up = frame.at(*z(cloud.mean_x, cloud.mean_x))
    if result.same_scale:
        drawing.no_change(frame, up - across)
    if result.zone is not None:
        drawing.shade_zone(frame, result.zone, sd_x, origin=cloud.mean_x - across)
    frame.explain_ellipse()
    return frame
