"""An observed change, split into general trend, regression to the mean and the rest."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

from sdline.core import formulas
from sdline.core.moments import Interval, Moments
from sdline.relations.calculation import Calculation, q
from sdline.rtm.answer import Answer, Part
from sdline.rtm.estimate import Bounded, Estimate, Spanning, exact_summaries
from sdline.rtm.rows import Flags, Floats
from sdline.rtm.scales import no_change
from sdline.rtm.treatment.history import History
from sdline.rtm.treatment.unknown_mean import UnknownMean
from sdline.views.numbers import number, p_value

Design = Literal[
    "several_periods",
    "staggered",
    "treated_extremes",
    "unequal_groups",
    "ancova",
    "known_population",
    "mee_chua",
    "unknown_mean",
]
_MOVES_RTM, _MOVES_SES = 0.25, 0.5  # a shift in the split matters if it is over both shares
_UNEVEN: dict[type, str] = {
    Spanning: " The interval is stretched to hold that of difference-in-differences too.",
    Bounded: " The interval stops where the slope would be one that no population has.",
}


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class MarkedPairs:
    """The complete rows: each unit's last value before, and its mean after."""

    before: Floats
    after: Floats
    treated: Flags


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Counterfactual:
    """The expected second measurement at each first one, untreated, as points on a curve."""

    before: Floats
    after: Floats


@dataclass(frozen=True, slots=True, kw_only=True)
class Alternative(Estimate):
    """The effect under one model of the counterfactual."""

    level: float

    @classmethod
    def of(cls, estimate: Estimate, level: float) -> Self:
        return cls(estimate.value, estimate.se, estimate.df, level=level)

    def to_dict(self) -> dict[str, Any]:
        return {"effect": self.value, "effect_ci": self.interval(self.level)}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Parts(Answer):
    """The numbers of an `Effect`, which each design fills in."""

    _KEYS = """design method verdict observed_change trend rtm_change effect effect_ci p level
        detectable_effect mean_before mean_after expected_after slope slopes_p population_mean zone
        dropped dropouts_treated dropouts_untreated effect_se t df n_treated n_untreated paired_t
        paired_p paired_ci did_effect did_ci did_p alternatives periods_before periods_after
        same_scale treated_units waves"""

    design: Design
    """What the data allow, such as "several_periods", "treated_extremes" or "ancova"."""
    treated: Moments
    """The treated group's sums."""
    mean_before: float
    """The treated group's first mean."""
    mean_after: float
    """The treated group's second mean."""
    observed_change: float | None
    """The second less the first; None, with its parts, where they are on different scales."""
    trend: float | None
    """The change that everyone shares."""
    rtm_change: float | None
    """Regression to the mean: what trend and effect leave."""
    estimate: Estimate | None
    """The effect, with its standard error."""
    paired: Estimate | None
    """The naive paired t-test; None for one treated unit."""
    did: Estimate | None = None
    """Difference-in-differences: the treated's change less the untreated's."""
    slope: float | None = None
    """Of the straight line of after on before."""
    counterfactual: Counterfactual | None = None
    """Where each first value leads with no treatment."""
    untreated: Moments | None = None
    """The untreated group's sums."""
    method: str | None = None
    """Where there is a choice: "curves", "line" or "ancova"."""
    alternatives: dict[str, Alternative] = field(default_factory=dict)
    """The effect under each model of the counterfactual."""
    by_mean: UnknownMean | None = None
    """For the treated alone, the effect as a function of the population's mean."""
    population_mean: float | None = None
    """The mean of everyone screened, where it was given."""
    assumes_no_trend: bool = False
    """Whether nothing showed the general trend, so that it was taken as 0."""
    history: History | None = None
    """Every period of the rows that were used."""
    slopes_p: float | None = None
    """For two arms, the test of equal slopes."""
    zone: Interval | None = None
    """The cut-offs, where the treated fill a zone; an open end is infinite."""
    pairs: MarkedPairs | None = None
    """The complete rows."""
    dropped: int | None = None
    """Rows left out for any reason."""
    dropouts_treated: int | None = None
    """Treated rows with a before but no after."""
    dropouts_untreated: int | None = None
    """Untreated rows with a before but no after."""
    arms: tuple[str, str] | None = None
    """What the data call the treated and the untreated."""
    picked: str = ""
    """The rule that picked the treated, in words."""
    treated_units: tuple[str, ...] | None = None
    """The names of those whom a rule picked, where the rows have names."""
    by_wave: "tuple[Parts, ...]" = ()
    """With staggered starts, the answer for each."""
    per: tuple[str, str] | None = None
    """What a long table calls a unit and a period."""
    name_x: str = "before"
    """What the first measurement is called."""
    name_y: str = "after"
    """What the second is called."""
    unit: str = ""
    """The unit of both."""

    effect = Part[float | None]("estimate.value")
    """The change that the treatment caused."""
    effect_se = Part[float | None]("estimate.se")
    """The effect's standard error."""
    effect_ci = Part[Interval | None]("estimate.interval")
    """The effect's interval."""
    t = Part[float | None]("estimate.t")
    """The effect's t, against 0."""
    df = Part[float | None]("estimate.df")
    """The degrees of freedom of that t."""
    p = Part[float | None]("estimate.p")
    """The effect's two-sided p."""
    detectable_effect = Part[float | None]("estimate.detectable")
    """A size found 80% of the time."""
    paired_t = Part[float | None]("paired.t")
    """The t of the naive paired test."""
    paired_p = Part[float | None]("paired.p")
    """The p of the naive paired test."""
    paired_ci = Part[Interval | None]("paired.interval")
    """The naive paired test's interval."""
    did_effect = Part[float | None]("did.value")
    """What difference-in-differences would claim."""
    did_ci = Part[Interval | None]("did.interval")
    """The interval of that claim."""
    did_p = Part[float | None]("did.p")
    """The p of that claim."""
    periods_before = Part[tuple[str, ...] | None]("history.names_before")
    """Their names, from rows."""
    periods_after = Part[tuple[str, ...] | None]("history.names_after")
    """Their names, from rows."""
    n_treated = Part[int]("treated.n")
    """The number of complete treated rows."""
    means_where_raised = Part[list[Interval] | None]("by_mean.where_raised")
    """The population means at which the effect is clearly above 0."""
    means_where_lowered = Part[list[Interval] | None]("by_mean.where_lowered")
    """The population means at which it is clearly below 0."""
    mean_of_no_effect = Part[float | None]("by_mean.mean_of_no_effect")
    """The one at which it is 0."""

    @property
    def n_untreated(self) -> int:
        """The number of complete untreated rows."""
        return self.untreated.n if self.untreated else 0

    @property
    def waves(self) -> list[dict[str, Any]] | None:
        """With staggered starts, a record for each wave."""
        keys = ("periods_after", "n_treated", "n_untreated", "effect", "effect_ci")
        return [{key: getattr(wave, key) for key in keys} for wave in self.by_wave] or None

    @cached_property
    def proportional_trend(self) -> float | None:
        """The treated's trend if all change by one percentage, where that would alter the split."""
        parts = self.by_wave or (self,)
        if self.design in ("ancova", "unequal_groups") or not (self.untreated and self.trend):
            return None
        trend = 0.0
        for part in parts:
            if part.pairs is None or min(part.pairs.before.min(), part.pairs.after.min()) < 0:
                return None
            size = part.mean_before / float(part.pairs.before.mean())
            trend += (part.trend or 0) * size * part.n_treated / self.n_treated
        least = max(_MOVES_RTM * abs(self.rtm_change or 0), _MOVES_SES * (self.effect_se or 0))
        return trend if abs(trend - self.trend) > least else None

    @property
    def same_scale(self) -> bool:
        """Whether before and after are one measure, so that their difference is a change."""
        return self.observed_change is not None

    @property
    def expected_after(self) -> float | None:
        """The treated group's mean after, had it not been treated."""
        return None if self.estimate is None else self.mean_after - self.estimate.value

    @property
    def verdict(self) -> Literal["raised", "lowered", "no_evidence", "depends_on_mean"]:
        """Which side of 0 the effect's interval lies on, if either."""
        if self.effect_ci is not None:
            low, high = self.effect_ci
            return "raised" if low > 0 else "lowered" if high < 0 else "no_evidence"
        is_clear = self.means_where_raised or self.means_where_lowered
        return "depends_on_mean" if is_clear else "no_evidence"

    def quantities(self) -> dict[str, Any]:
        alone = ("means_where_raised", "means_where_lowered", "mean_of_no_effect")
        return super().quantities() | {name: getattr(self, name) for name in alone if self.by_mean}


def on_scales(found: Parts, reason: str) -> Parts:
    """Given a `reason` why the scales differ, only the effect is left, on the scale of after."""
    if not reason:
        return found
    changes: dict[str, Any] = dict.fromkeys(
        ("observed_change", "trend", "rtm_change", "paired", "did")
    )
    return replace(found, **changes, findings=(no_change(reason), *found.findings))


def observe(treated: Moments) -> Calculation:
    """The first step of every design."""
    work = Calculation(mean_before=treated.mean_x, mean_after=treated.mean_y)
    work.step("The treated group's change")
    change = work.find("change", q.mean_after - q.mean_before)
    work.locate(abs(float(change)), "mean_before", "mean_after")
    return work


def split(
    design: Design, work: Calculation, treated: Moments, estimate: Estimate | None, level: float
) -> Parts:
    """The last steps of every design, once `work` has the effect and the trend."""
    trend = rtm_change = None
    if estimate is not None:
        df, critical = number(round(estimate.df, 1)), estimate.critical(level)
        work.values.setdefault("SE", estimate.se)
        work.values["critical_t"] = critical
        se = q.least_SE if "least_SE" in work.values else q.SE
        ends = estimate.interval(level)
        is_plain = ends == formulas.around(estimate.value, critical, estimate.se)
        how = "" if is_plain else _UNEVEN[type(estimate)]
        work.step("Test and interval", f"On {df} degrees of freedom, {p_value(estimate.p)}.{how}")
        shown = (q.effect / se, *formulas.around(q.effect, q.critical_t, se))
        for name, value, form in zip(("t", "low", "high"), (estimate.t, *ends), shown, strict=True):
            work.state(name, value, form if is_plain else None)
        work.step("What trend and effect leave is regression to the mean")
        rtm_change = float(work.find("regression", q.change - q.trend - q.effect))
        trend = float(work.values["trend"])
    change = float(work.values["change"])
    paired = None
    if treated.n > 1:
        sd_change = formulas.sd_change(*exact_summaries(treated))
        paired = Estimate(change, sd_change / math.sqrt(treated.n), treated.n - 1)
    return Parts(
        design=design,
        treated=treated,
        mean_before=float(treated.mean_x),
        mean_after=float(treated.mean_y),
        observed_change=change,
        trend=trend,
        rtm_change=rtm_change,
        estimate=estimate,
        paired=paired,
        level=level,
        calculation=work,
    )
