"""`Shrunk`, with its words."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from sdline.core.options import option
from sdline.rtm.answer import PerUnit, Scale, interval_name
from sdline.rtm.rows import Floats
from sdline.rtm.shrinkage import figures
from sdline.views.document import Document, Paragraph, Table, Working
from sdline.views.figures.figure import Figure
from sdline.views.numbers import number, percent

Method = Literal["kelley", "normal", "beta_binomial", "gamma_poisson"]

_AT_EACH_END = 10
_INDEPENDENT = {"beta_binomial": "trials", "gamma_poisson": "events"}
_METHODS = {
    "kelley": "Kelley's estimate. It assumes normal true scores, all measured equally reliably.",
    "normal": "Empirical Bayes, with normal true values and known standard errors.",
    "beta_binomial": "Empirical Bayes, with independent trials and beta-distributed true rates.",
    "gamma_poisson": "Empirical Bayes, with Poisson counts and gamma-distributed true rates.",
}


class _Column:
    """One of the answer's columns, or its one value where there is one unit."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, answer: PerUnit | None, owner: type) -> Any:
        if answer is None:
            return self
        return answer.columns[self.name][0 if answer.n == 1 else ...]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Shrunk(PerUnit):
    """Each unit's likely true value: an array for many units, and a number for one."""

    _KEYS = "method prior_mean prior_sd periods dispersion dropped level n"
    _CAPTIONS: ClassVar = {
        "units": "Each raw value is pulled toward the overall mean, and the noisiest are pulled "
        "most.",
        "cloud": "Precise values stay near the diagonal. Noisy ones fall back toward the overall "
        "mean.",
        "funnel": "Luck alone would keep most units inside the funnel, which narrows as data grow.",
    }

    columns: Mapping[str, NDArray[Any]]
    """The values for each unit by name, in the order of the input's complete rows."""
    method: Method
    """The model: "kelley", "normal", "beta_binomial" or "gamma_poisson"."""
    prior_mean: float
    """The mean of the true values."""
    prior_sd: float
    """The SD of the true values, without the noise."""
    periods: int
    """How many periods were pooled."""
    dispersion: float | None
    """From several periods, a typical unit's variance over what chance or its SE alone gives."""
    worth: Floats | None = field(compare=False)
    """Each unit's trials, exposure or 1 / SE², less any discount for extra noise."""
    size_name: str
    """What the trials or the exposure are called."""
    name: str
    """What is measured."""
    unit: str
    """Its unit."""

    raw = _Column()
    """The observed value."""
    shrunk = _Column()
    """The likely true value."""
    shrunk_se = _Column()
    """The likely true value's standard error."""
    shrunk_ci = _Column()
    """The likely true value's interval."""
    kept = _Column()
    """The share of its distance from the prior mean that the raw value keeps."""
    next_period = _Column()
    """The raw value to expect next time, with as much data as last time."""
    next_period_ci = _Column()
    """The interval for that raw value."""

    @property
    def low(self) -> Any:
        """The lower end of `shrunk_ci`."""
        return self.shrunk_ci.T[0]

    @property
    def high(self) -> Any:
        """The upper end of `shrunk_ci`."""
        return self.shrunk_ci.T[1]

    @property
    def units(self) -> list[dict[str, Any]]:
        """A record for each unit. Rank 1 is the highest."""
        return self._records()

    def quantities(self) -> dict[str, Any]:
        own = "raw shrunk shrunk_se shrunk_ci next_period next_period_ci " * (self.n == 1) + "units"
        return super().quantities() | {name: getattr(self, name) for name in own.split()}

    def gallery(self) -> list[str]:
        return (
            ["units"]
            + ["cloud"] * (self.n > figures.MOST_UNITS)
            + ["funnel"] * (self.worth is not None)
        )

    def _words(self) -> Document:
        scale = Scale(5 * float(np.median(self.shrunk_se)) or self.prior_sd or 1, self.unit)
        method = _METHODS[self.method]
        if self.periods > 1:
            method = "Empirical Bayes, with the noise that each unit shows between its periods."
        if self.method != "kelley":
            method += " It needs all the units, not only the extremes."
        if self.n > 1:
            method += f" Next is the {interval_name(self.level)} for the next period's raw value"
            method += "." if self.periods > 1 else ", if nothing changes much."
        if self.periods == 1 and self.method != "kelley":
            method += (
                f" Several periods, with {option('time')}, show how noisy the data really are."
            )
        return [*(_one if self.n == 1 else _many)(self, scale), Paragraph(method)]

    def _working(self) -> Working:
        top = int(np.argmax(self.shrunk))
        return self.calculation.working(top, self.ids[top] if self.n > 1 else "")

    def _draw(self, kind: str, caption: str) -> Figure:
        draw = {"units": figures.each_unit, "cloud": figures.cloud, "funnel": figures.funnel}[kind]
        return replace(draw(self), caption=caption)


def _one(s: Shrunk, scale: Scale) -> Document:
    lead = (
        f"The best estimate of the true score is {scale.amount(s.shrunk)} "
        f"({interval_name(s.level)} {' to '.join(map(scale.bare, s.shrunk_ci))})."
    )
    story = (
        f"The observed {number(s.raw)} keeps {percent(s.kept)} of its distance from the mean "
        f"of {number(s.prior_mean)}. The rest is likely to be luck."
    )
    return [Paragraph(lead, lead=True), Paragraph(story)]


def _many(s: Shrunk, scale: Scale) -> Document:
    order, low, high = np.argsort(-s.shrunk, kind="stable").tolist(), s.low, s.high
    top, bottom = order[0], order[-1]
    lead = (
        f"Allowing for luck, the highest is {s.ids[top]} at about {scale.amount(s.shrunk[top])}, "
        f"and the lowest is {s.ids[bottom]} at about {scale.amount(s.shrunk[bottom])}."
    )
    if s.shrunk[top] == s.shrunk[bottom]:
        lead = f"Nothing tells these units apart: each is about {scale.amount(s.prior_mean)}."
    if s.periods == 1 and s.method in _INDEPENDENT:
        lead += (
            f" That takes {_INDEPENDENT[s.method]} to be independent; if they come in clusters, "
        )
        lead += "more is luck than shown."
    above, below = int((low > s.prior_mean).sum()), int((high < s.prior_mean).sum())
    story = (
        f"Across {len(order):,} units, the true values of {s.name} average about "
        f"{scale.bare(s.prior_mean)}, with an SD of {scale.bare(s.prior_sd)}. Clearly above that "
        f"average: {above:,}. Clearly below: {below:,}."
    )
    if s.periods > 1:
        story += f" {s.periods:,} periods are pooled"
        if s.dispersion is not None and s.dispersion >= 1.05:
            cause = "their standard errors" if s.method == "normal" else "chance"
            story += f"; values vary between them {number(s.dispersion, 2)} times as much as "
            story += f"{cause} would explain, and that is allowed for"
        story += "."
    cut = len(order) > 2 * _AT_EACH_END
    rows = [
        [
            s.ids[at],
            f"{s.columns['rank'][at]:,}",
            f"{s.columns['raw_rank'][at]:,}",
            scale.bare(s.raw[at]),
            scale.bare(s.shrunk[at]),
            f"{scale.bare(low[at])} to {scale.bare(high[at])}",
            percent(s.kept[at], 2),
            " to ".join(map(scale.bare, s.next_period_ci[at])),
        ]
        for at in (order[:_AT_EACH_END] + order[-_AT_EACH_END:] if cut else order)
    ]
    header = ["Unit", "Rank", "Raw rank", "Raw", "Shrunk", interval_name(s.level), "Kept", "Next"]
    blocks: Document = [Paragraph(lead, lead=True), Paragraph(story), Table(header, rows)]
    if cut:
        rows.insert(_AT_EACH_END, ["...", *[""] * (len(header) - 1)])
        ends = f"These are the {_AT_EACH_END} at each end. {s._where_the_rest_are()}"
        blocks.append(Paragraph(ends))
    return blocks
