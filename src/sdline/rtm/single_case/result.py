"""`Case` and `Cases`, with their words and their figures."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core import distributions
from sdline.core.formulas import Value
from sdline.core.moments import Interval
from sdline.core.options import option
from sdline.line.summary import Summary
from sdline.rtm import drawing
from sdline.rtm.answer import Answer, PerUnit, Scale, interval_name
from sdline.rtm.drawing import EXPECTED, SELECTED, axis
from sdline.rtm.rows import Floats
from sdline.rtm.single_case.norms import (
    FEWEST_ROWS,
    Norm,
    VaryingSpread,
    even_norm,
    share_intervals,
)
from sdline.views.document import Document, Facts, Paragraph, Table, Working
from sdline.views.figures import style
from sdline.views.figures.figure import Figure
from sdline.views.figures.marks import Label, Line, Panel, Points
from sdline.views.figures.scales import span
from sdline.views.figures.text import short
from sdline.views.numbers import beside, fixed, number, p_value, percent

_RARE = 1e-4
_MOST_ROWS = 30
_USUAL_SDS = 2.5
_MOST_NAMED = 6
_LONGEST_ID = 20
_CAPTIONS = {
    "band": "Untreated controls with the same first score fall inside the band. A score is judged "
    "from the blue line, which allows for practice and for regression to the mean."
}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class _Norms(Answer):
    controls: Summary
    """The untreated people who were tested twice."""
    spread: VaryingSpread | None = field(compare=False)
    """How their spread varies with the first score; None where it is taken to be even."""
    same_scale: bool
    """Whether the two scores may be one measure. If not, there is no Jacobson-Truax index."""

    @property
    def spread_varies(self) -> bool:
        """Whether the test lets the spread vary with the first score."""
        return self.spread is not None

    def norm(self, x: Floats) -> Norm:
        """What controls with these first scores do the second time."""
        return self.spread.at(x) if self.spread else even_norm(self.controls, x)


@dataclass(frozen=True, kw_only=True, repr=False)
class Case(_Norms):
    """One person's second score, against that of controls with the same first score."""

    _KEYS = """changed reliable_change x y predicted_y residual prediction_se prediction_interval t
        df p share_below share_below_ci reliable_change_index reliability spread_varies
        same_scale level"""
    _CAPTIONS = _CAPTIONS

    changed: bool
    """Whether the test finds more change than retesting alone explains."""
    reliable_change: bool | None = None
    """Whether the Jacobson-Truax index is beyond its threshold."""
    x: float
    """The first score."""
    y: float
    """The second score."""
    predicted_y: float
    """The mean second score of controls with this first score."""
    residual: float
    """`y` less `predicted_y`."""
    prediction_se: float
    """How far one more control would stray from `predicted_y`."""
    prediction_interval: Interval
    """The second scores that would be unremarkable."""
    t: float
    """Crawford and Garthwaite's statistic."""
    df: float
    """Its degrees of freedom."""
    p: float
    """Its two-sided p."""
    share_below: float
    """Of controls with this first score, the share whose second is lower than this person's."""
    share_below_ci: Interval
    """That share's interval."""
    reliable_change_index: float | None = None
    """Jacobson and Truax's. It allows for neither practice nor regression to the mean."""
    reliability: float
    """The reliability that the index uses."""

    def _scores(self) -> tuple[str, str]:
        return beside(self.x, self.controls.sd_x), beside(self.y, self.controls.sd_y)

    def _words(self) -> Document:
        scale = Scale(self.controls.sd_y, self.controls.unit_y)
        x, y = self._scores()
        side = "higher" if self.residual > 0 else "lower"
        lead = (
            f"This person's second score is clearly {side} than {_alone(self)}."
            if self.changed
            else "There is no clear evidence that this person changed more than retesting alone "
            "would explain."
            if self.same_scale
            else f"This person's second score is not clearly different from what {_alone(self)}."
        )
        low, high = map(scale.bare, self.prediction_interval)
        scored = f"went from {x} to {y}" if self.same_scale else f"scored {x} and then {y}"
        story = (
            f"They {scored}. Untreated people who start at {x} average "
            f"{scale.amount(self.predicted_y)} the second time, and a score from {low} to {high} "
            "would be unremarkable."
        )
        share = _share(self.share_below)
        if not math.isnan(self.share_below_ci[0]):
            ends = " to ".join(dict.fromkeys(map(_share, self.share_below_ci)))
            share += f" ({interval_name(self.level)} {ends})"
        df = f"{self.df:,.{1 if self.spread and self.df < 100 else 0}f}"
        facts = [
            ("Test", f"t = {number(self.t)} on {df} df, {p_value(self.p)}"),
            ("Comparable people who score lower", share),
        ]
        if self.reliable_change_index is not None:
            index = f"{number(self.reliable_change_index, 3, whole=False)}, "
            index += "beyond" if self.reliable_change else "within"
            index += f" its threshold of ±{number(distributions.normal_critical(self.level), 3)}"
            if self.reliable_change != self.changed:
                index += ", which disagrees with the test"
            facts.append(("Jacobson-Truax index", index))
        return [Paragraph(lead, lead=True), Paragraph(story), Facts(facts), _assumptions(self)]

    def _draw(self, kind: str, caption: str) -> Figure:
        (x, y), expected = self._scores(), beside(self.predicted_y, self.controls.sd_y)
        panel = _band(self, [self.x], [self.y])
        panel.dot((self.x, self.y), f"this person: {x} to {y}", SELECTED, 10, "diamond", "observed")
        panel.dot((self.x, self.predicted_y), f"expected: {expected}", EXPECTED, 11, id="expected")
        panel.add(Line(self.x, [self.y, self.predicted_y], style.Stroke(style.INK, 1.2)))
        _name_lines(panel, self)
        what = "change" if self.same_scale else "score"
        title = f"This {what} is {'outside' if self.changed else 'within'} the controls' range"
        return Figure([panel], f"{title} ({p_value(self.p)})", caption)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Cases(_Norms, PerUnit):
    """Many people, each tested as a `Case` is."""

    _KEYS = "n dropped n_changed spread_varies same_scale level"
    _CAPTIONS = _CAPTIONS

    _tests: Mapping[str, NDArray[Any]]

    @cached_property
    def columns(self) -> dict[str, NDArray[Any]]:
        """The values of `Case` by name, for each person in the order of the complete rows."""
        # These intervals take far longer than all the rest, and the words do without them.
        values = {
            **self._tests,
            "share_below_ci": share_intervals(self.calculation.values, self.level),
        }
        return {name: values[name] for name in Case._KEYS.split() if name in values}

    @property
    def n_changed(self) -> int:
        """How many changed more than retesting alone explains."""
        return int(self._tests["changed"].sum())

    @property
    def people(self) -> list[dict[str, Any]]:
        """A record for each person."""
        return self._records()

    def quantities(self) -> dict[str, Any]:
        return super().quantities() | {"people": self.people}

    def _most_unusual(self, count: int) -> list[int]:
        order = np.lexsort((-abs(self._tests["t"]), self._tests["p"]))
        places: list[int] = order[:count].tolist()
        return places

    def _shown(self) -> Sequence[int]:
        return self._most_unusual(_MOST_ROWS) if self.n > _MOST_ROWS else range(self.n)

    def _by_chance(self) -> str:
        return number(self.n * (1 - self.level), 2, whole=False)

    def _words(self) -> Document:
        scale, each = Scale(self.controls.sd_y), self._tests
        verdicts = np.where(each["residual"] > 0, "higher", "lower")
        verdicts = np.where(each["changed"], verdicts, "unclear")
        higher, lower = (np.sum(verdicts == side) for side in ("higher", "lower"))
        lead = (
            f"Of {self.n:,}, {higher:,} scored clearly higher and {lower:,} clearly lower than "
            f"{_alone(self)}. Chance would flag about {self._by_chance()} in all."
        )
        header = ["Who", "Verdict", "Before", "After", "Expected", "p", "Score lower"]
        header += ["J-T index"] * self.same_scale
        rows = [
            [
                self.ids[at],
                str(verdicts[at]),
                beside(each["x"][at], self.controls.sd_x),
                beside(each["y"][at], scale.size),
                scale.bare(each["predicted_y"][at]),
                p_value(each["p"][at]).removeprefix("p ").removeprefix("= "),
                _share(each["share_below"][at]),
                *([fixed(each["reliable_change_index"][at], 2)] if self.same_scale else []),
            ]
            for at in self._shown()
        ]
        blocks: Document = [Paragraph(lead, lead=True), Table(header, rows, labels=2)]
        if self.n > _MOST_ROWS:
            cut = f"These are the {_MOST_ROWS} most unusual. {self._where_the_rest_are()}"
            blocks.append(Paragraph(cut))
        return [*blocks, _assumptions(self)]

    def _working(self) -> Working:
        at = self._shown()[0]
        return self.calculation.working(at, self.ids[at])

    def _draw(self, kind: str, caption: str) -> Figure:
        x, y, changed = (self._tests[name] for name in ("x", "y", "changed"))
        panel = _band(self, x, y)
        panel.add(Points(x[~changed], y[~changed], color=style.DOTS, id="unchanged"))
        panel.add(Points(x[changed], y[changed], color=SELECTED, id="changed"))
        _name_lines(panel, self)
        for at in self._most_unusual(_MOST_NAMED):
            if changed[at] or self.n <= _MOST_NAMED:
                color = SELECTED if changed[at] else style.MUTED
                panel.add(Label(x[at], y[at], short(self.ids[at], _LONGEST_ID), color))
        title = f"Outside the controls' band: {self.n_changed:,} of {self.n:,}"
        return Figure([panel], f"{title} (chance alone gives about {self._by_chance()})", caption)


def _share(value: float) -> str:
    if _RARE <= value <= 1 - _RARE:
        return percent(value)
    return f"under {percent(_RARE)}" if value < _RARE else f"over {percent(1 - _RARE)}"


def _assumptions(result: _Norms) -> Paragraph:
    text = (
        "The test is Crawford and Garthwaite's. It allows for practice, regression to the mean and "
        "the number of controls, and assumes that they were untreated, were retested after a like "
        "gap, and scatter normally about their line, by as much at every first score. Real scores "
        "often scatter more at one end, where too many people are then flagged"
    )
    if result.spread is not None:
        text = (
            f"The test allows for practice, regression to the mean, the number of controls "
            f"({result.controls.n:,}), and a spread that varies with the first score. It assumes "
            "that they were untreated, were retested after a like gap, and scatter normally about "
            "a line"
        )
    elif result.controls.cloud is None:
        text += f": give the rows of {FEWEST_ROWS} or more as {option('controls')} to allow for it"
    index = " The Jacobson-Truax index allows for none of this." * result.same_scale
    return Paragraph(f"{text}.{index}")


def _alone(result: _Norms) -> str:
    return "retesting alone would give" if result.same_scale else "the first score predicts"


def _band(result: _Norms, befores: Value, afters: Value) -> Panel:
    controls = result.controls
    usual = controls.mean_x + controls.sd_x * _USUAL_SDS * np.array([-1, 1])
    across = span(usual.clip(*result.spread.range) if result.spread else usual, befores)
    x = np.linspace(*across, 61)
    edges = np.array(result.norm(x).band(controls.level))
    x_name = "first score" if controls.name_x == "x" else controls.name_x
    y_name = "second score" if controls.name_y == "y" else controls.name_y
    up = span(edges, afters)
    panel = Panel(axis(x_name, controls.unit_x, across), axis(y_name, controls.unit_y, up))
    panel.band(x, edges, EXPECTED, 0.12, "band")
    panel.add(Line(x, edges, style.Stroke(EXPECTED, 0.7)))
    return panel


def _name_lines(panel: Panel, result: _Norms) -> None:
    left, right = panel.x.ends
    x, level = np.array([left, right, left + 0.2 * (right - left)]), result.controls.level
    norm = result.norm(x)
    panel.add(Line(x[:2], norm.centre[:2], style.Y_ON_X, drawing.NO_TREATMENT, id="bounce"))
    if result.same_scale:
        drawing.no_change(panel)
    label = f"{percent(level, 6)} of controls"
    panel.add(Label(x[2], norm.band(level)[1][2], label, EXPECTED, style.TEXT_SIZE))
