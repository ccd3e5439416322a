"""`CountEffect`, with its words and its figures."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from sdline.core import formulas
from sdline.core.distributions import normal_critical
from sdline.core.moments import Interval
from sdline.rtm.answer import Answer, Scale, interval_name
from sdline.rtm.drawing import EXPECTED, NO_TREATMENT, SELECTED, Bar, bar_chart
from sdline.rtm.rows import Flags, Floats
from sdline.rtm.treatment.counts_model import Ratio
from sdline.views.document import Document, Facts, Paragraph
from sdline.views.figures import style
from sdline.views.figures.figure import Figure
from sdline.views.figures.marks import Line, Panel, Points
from sdline.views.figures.scales import Axis, span
from sdline.views.figures.text import short
from sdline.views.numbers import fixed, number, p_value, percent

_METHODS = {
    "predicted": "Empirical Bayes, from the given predictions. It assumes that they suit these "
    "sites, that only the count before decided which were treated, and that true rates change "
    "much as the predictions do.",
    "untreated_sites": "Empirical Bayes. The untreated sites show the trend, how much of a site's "
    "lead lasts, and how noisy counts are. It assumes that the treatment left them alone.",
}
_HAUER_DIFFERS = (
    " Hauer's interval, as in the Highway Safety Manual, leaves out 1. But it shrinks when few "
    "events follow, and so claims a fall too often."
)
_UNEQUAL = (
    " More than the count before decided which sites were treated, so the data cannot settle how "
    "much of their lead was luck. If none was, the ratio is {}; the interval allows for both."
)


class Sites(NamedTuple):
    """The complete rows. Where predictions were given, they stand for the exposures."""

    before: Floats
    after: Floats
    exposure: Floats
    exposure_after: Floats
    treated: Flags
    expected: Floats
    """Each site's count after, with no treatment."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CountEffect(Answer):
    """Events after treatment, over those expected without it.

    Counts are totals over the treated sites. As in `Effect`, changes are means for one site, and
    `observed_change` = `trend` + `rtm_change` + `effect`.
    """

    _KEYS = """design method verdict ratio ratio_ci ratio_se hauer_ci p level count_before
        count_after expected_count naive_ratio naive_p observed_change trend rtm_change effect
        effect_ci mean_before mean_after expected_after n_treated n_untreated dropped"""
    _CAPTIONS: ClassVar = {
        "counts": "The effect is the gap between the last two bars. The whisker is an interval.",
        "sites": "Sites under the line had fewer events than expected with no treatment.",
    }

    design: Literal["counts"] = "counts"
    """Always "counts"."""
    method: Literal["untreated_sites", "predicted"]
    """Where the expected count comes from: "untreated_sites" or "predicted"."""
    ratio: float
    """Observed over expected events; 0.7 is 30% fewer. From predictions, it is Hauer's index."""
    ratio_se: float | None
    """The ratio's standard error; None with no events after. The interval does not rest on it."""
    sites: Sites = field(compare=False)
    """Each site's counts, exposures and expected count."""
    ratios: tuple[Ratio, ...]
    """The comparisons that the interval spans; the first is empirical Bayes."""
    unregressed: float
    """The count before, carried forward by exposure and trend alone."""
    dropped: int
    """Rows left out for any reason."""
    name_x: str
    """What the count before is called."""
    name_y: str
    """What the count after is called."""

    @cached_property
    def ratio_ci(self) -> Interval:
        """The ratio's interval."""
        lows, highs = zip(*(each.interval(self.level) for each in self.ratios), strict=True)
        return min(*lows, self.ratio), max(highs)

    @property
    def hauer_ci(self) -> Interval | None:
        """From predictions, the textbook's interval: the index plus or minus its errors."""
        if self.method != "predicted" or self.ratio_se is None:
            return None
        return formulas.around(self.ratio, normal_critical(self.level), self.ratio_se)

    @property
    def p(self) -> float:
        """Two-sided, against a ratio of 1."""
        agree = len({each.observed > each.expected for each in self.ratios}) == 1
        return max(each.p for each in self.ratios) if agree else 1.0

    @property
    def verdict(self) -> Literal["raised", "lowered", "no_evidence"]:
        """Which side of 1 the ratio's interval lies on, if either."""
        low, high = self.ratio_ci
        return "raised" if low > 1 else "lowered" if high < 1 else "no_evidence"

    @property
    def n_treated(self) -> int:
        """The number of complete treated sites."""
        return int(self.sites.treated.sum())

    @property
    def n_untreated(self) -> int:
        """The number of untreated sites that were used."""
        return len(self.sites.treated) - self.n_treated

    @property
    def count_before(self) -> int:
        """The treated sites' events before."""
        return int(self.sites.before[self.sites.treated].sum())

    @property
    def count_after(self) -> int:
        """The treated sites' events after."""
        return int(self.ratios[0].observed)

    @property
    def expected_count(self) -> float:
        """Their events after, had they not been treated."""
        return self.ratios[0].expected

    @property
    def _naive(self) -> Ratio | None:
        carried = self.sites.before * self.sites.exposure_after / self.sites.exposure
        total = float(carried[self.sites.treated].sum())
        return Ratio(self.count_after, total, 1 / self.count_before) if total else None

    @property
    def naive_ratio(self) -> float | None:
        """After over before, allowing only for exposure; None with no events before."""
        return None if self._naive is None else self.count_after / self._naive.expected

    @property
    def naive_p(self) -> float | None:
        """The p of that comparison, as two Poisson counts."""
        return None if self._naive is None else self._naive.p

    @property
    def mean_before(self) -> float:
        """Events for each treated site, before."""
        return self.count_before / self.n_treated

    @property
    def mean_after(self) -> float:
        """Events for each treated site, after."""
        return self.count_after / self.n_treated

    @property
    def expected_after(self) -> float:
        """The mean after, had the sites not been treated."""
        return self.expected_count / self.n_treated

    @property
    def observed_change(self) -> float:
        """The mean after less the mean before."""
        return self.mean_after - self.mean_before

    @property
    def trend(self) -> float:
        """The part of that change which comes from exposure and the general trend."""
        return self.unregressed / self.n_treated - self.mean_before

    @property
    def rtm_change(self) -> float:
        """The part that is regression to the mean."""
        return self.expected_after - self.unregressed / self.n_treated

    @property
    def effect(self) -> float:
        """The part that the treatment caused."""
        return self.mean_after - self.expected_after

    @property
    def effect_ci(self) -> Interval:
        """The ratio's interval, as events for each site."""
        low, high = (self.expected_after * (end - 1) for end in self.ratio_ci)
        return low, high

    def _words(self) -> Document:
        change = f"about {percent(abs(self.ratio - 1), 2)}"
        if self.ratio >= 2 or not self.count_after:
            change = f"a factor of about {number(self.ratio, 2)}" if self.ratio else "up to 100%"
        lead = (
            "There is no clear evidence that the treatment changed the number of events"
            if self.verdict == "no_evidence"
            else f"The treatment appears to have {self.verdict} the number of events by {change}"
        )
        story = (
            f"The treated {'site' if self.n_treated == 1 else 'sites'} had {self.count_before:,} "
            f"before and {self.count_after:,} after. With no treatment, about "
            f"{_count(self.expected_count)} would have been expected."
        )
        if self.verdict == "no_evidence":
            story += " That does not show that there was no effect: see the interval."
        scale = Scale(max(self.expected_count, 10))
        parts = {
            "Trend and exposure": self.trend,
            "Regression to the mean": self.rtm_change,
            "Effect of the treatment": self.effect,
        }
        facts = [(name, scale.signed(part * self.n_treated)) for name, part in parts.items()]
        facts.append(("Treated sites", f"{self.n_treated:,}"))
        facts += [("Untreated sites", f"{self.n_untreated:,}")] * bool(self.n_untreated)
        method = _METHODS[self.method]
        if self.hauer_ci is not None and self.ratio_se is not None:
            low, high = self.hauer_ci
            ends = f"{interval_name(self.level)} {_ratio(low)} to {_ratio(high)}"
            index = f"{number(self.ratio, 3)}, SE {number(self.ratio_se, 3)}, {ends}"
            facts.append(("Hauer's index", index))
            method += _HAUER_DIFFERS * (high < 1 and self.verdict == "no_evidence")
        if self.naive_ratio is not None:
            is_clear = (self.naive_p or 0) < 1 - self.level
            claim = "would claim" if is_clear else "would find no clear change, at"
            claim += f" a ratio of {_ratio(self.naive_ratio)} ({p_value(self.naive_p)})"
            facts.append(("A naive comparison", claim))
        for other in self.ratios[1:] if self.n_untreated else ():
            method += _UNEQUAL.format(_ratio(other.observed / other.expected))
        lead += f": {self._ratio_phrase()}, {p_value(self.p)}."
        return [Paragraph(lead, lead=True), Paragraph(story), Facts(facts), Paragraph(method)]

    def _ratio_phrase(self) -> str:
        ends = " to ".join(map(_ratio, self.ratio_ci))
        return f"ratio {_ratio(self.ratio)} ({interval_name(self.level)} {ends})"

    def _draw(self, kind: str, caption: str) -> Figure:
        panel = _bars(self) if kind == "counts" else _sites(self)
        return Figure([panel], f"Observed over expected: {self._ratio_phrase()}", caption=caption)


def _count(value: float) -> str:
    return Scale(value or 1).bare(value)


def _ratio(value: float) -> str:
    """Never rounded to 1, since its side of 1 is the verdict."""
    if not 0.1 <= value < 10:
        return number(value, 2)
    texts = (fixed(value, places) for places in range(2, 9))
    return next((text for text in texts if text.rstrip("0").rstrip(".") != "1"), "1")


def _bars(found: CountEffect) -> Panel:
    before, after, expected = found.count_before, found.count_after, found.expected_count
    # An interval for the expected count, which leaves out the count after if the effect is clear.
    low, high = found.ratio_ci
    reach = (after / high, after / low) if after and low else None
    bars = [
        Bar(f"Before: {before:,}", before, style.DOTS),
        Bar(f"With trend and exposure: {_count(found.unregressed)}", found.unregressed, style.DOTS),
        Bar(f"With regression too, {NO_TREATMENT}: {_count(expected)}", expected, EXPECTED, reach),
        Bar(f"After: {after:,}", after, SELECTED),
    ]
    longest = max(bar.value for bar in bars)
    end = min(max([longest, *(reach or ())]), 2 * longest)
    return bar_chart(bars, Axis("events at the treated sites", (0, 1.05 * end)))


def _sites(found: CountEffect) -> Panel:
    expected, after, treated = found.sites.expected, found.sites.after, found.sites.treated
    across = span(0, expected)
    panel = Panel(Axis(NO_TREATMENT, across), Axis(short(found.name_y), span(0, expected, after)))
    if found.n_untreated:
        panel.add(Points(expected[~treated], after[~treated], id="untreated"))
    panel.add(Points(expected[treated], after[treated], color=SELECTED, id="treated"))
    ends = np.array([0, across[1]])
    panel.add(Line(ends, ends, style.Stroke(EXPECTED, 2.2), "no effect"))
    panel.add(Line(ends, found.ratio * ends, style.Stroke(SELECTED, 2.2), "treated"))
    return panel
