"""Units before and after shrinking, and the funnel."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sdline.core import distributions
from sdline.core.errors import SdlineError
from sdline.rtm.answer import interval_name
from sdline.rtm.drawing import EXPECTED, SELECTED
from sdline.rtm.rows import Floats
from sdline.rtm.shrinkage import priors
from sdline.views import numbers
from sdline.views.figures import style
from sdline.views.figures.figure import SIZE, Figure
from sdline.views.figures.marks import MOST_DOTS, Dots, Heading, Label, Line, Panel, Points
from sdline.views.figures.scales import Axis, span
from sdline.views.figures.text import short
from sdline.views.numbers import number

if TYPE_CHECKING:
    from sdline.rtm.shrinkage.result import Shrunk

_FUNNEL_LEVELS = (0.998, 0.95)
MOST_UNITS = 24
_SHRUNK_ENDS, _RAW_ENDS = 8, 2
_LONGEST_ID = 26
_TITLE = "From raw to likely true value"


def _overall(result: "Shrunk") -> str:
    return f"overall mean {numbers.beside(result.prior_mean, result.prior_sd)}"


def _shown(result: "Shrunk") -> NDArray[np.intp]:
    """From the highest down: every unit, or the extremes both after shrinking and before."""
    order = np.argsort(-result.columns["shrunk"], kind="stable")
    if len(order) <= MOST_UNITS:
        return order
    raw = np.argsort(result.raw, kind="stable")
    ends = [order[:_SHRUNK_ENDS], order[-_SHRUNK_ENDS:], raw[:_RAW_ENDS], raw[-_RAW_ENDS:]]
    return order[np.isin(order, np.concatenate(ends))]


def each_unit(result: "Shrunk") -> Figure:
    units, count = _shown(result), result.n
    raw, shrunk, intervals = (result.columns[key][units] for key in ("raw", "shrunk", "shrunk_ci"))
    rows = -np.arange(len(units), dtype=float)
    names = {
        -1.0 * row: short(result.ids[at], _LONGEST_ID) * (count > 1) for row, at in enumerate(units)
    }
    panel = Panel(
        Axis(short(result.name), span(raw, intervals, result.prior_mean)),
        Axis("", (rows[-1] - 0.7, 1 + 0.06 * len(rows)), names=names),
    )
    ranks = result.columns["rank"][units]
    for row in rows[:-1][np.diff(ranks) > 1] if len(units) < count else ():
        panel.level(row - 0.5, style.GUIDE)  # units are left out here
    panel.add(
        Line(result.prior_mean, [panel.y.ends[0], 0.6], style.Stroke(style.INK)),
        Line(intervals, rows[:, None], style.Stroke(EXPECTED, 7, opacity=0.2), id="intervals"),
        Line(np.column_stack([raw, shrunk]), rows[:, None], style.Stroke(SELECTED, 1.4)),
        Dots(raw, rows, style.WHITE, 7, edge=style.Stroke(SELECTED, 1.6), id="raw"),
        Dots(shrunk, rows, EXPECTED, 7, id="shrunk"),
    )
    key = {
        "○ raw": SELECTED,
        "● shrunk": EXPECTED,
        f"▬ {interval_name(result.level)}": style.LIGHT_BLUE,
        f"| {_overall(result)}": style.INK,
    }
    panel.add(*(Heading(0.7, text, color, style.TEXT_SIZE) for text, color in key.items()))
    title = _TITLE + f": the extremes of {count:,}" * (len(units) < count)
    if count == 1:
        title += ": " + " to ".join(numbers.beside(v[0], result.prior_sd) for v in (raw, shrunk))
    return Figure([panel], title, size=(SIZE[0], min(SIZE[1], 2.4 + 0.3 * count)))


def cloud(result: "Shrunk") -> Figure:
    raw, shrunk, name = result.columns["raw"], result.columns["shrunk"], short(result.name)
    across, up = span(raw, result.prior_mean), span(shrunk, result.prior_mean)
    panel = Panel(Axis(f"raw {name}", across), Axis(f"shrunk {name}", up))
    panel.add(Points(raw, shrunk, color=EXPECTED, id="points"))
    panel.add(Line(across, across, style.SD_LINE, "no shrinking"))
    panel.level(result.prior_mean, style.Stroke(style.MUTED), _overall(result))
    for at in dict.fromkeys((shrunk.argmax(), shrunk.argmin(), raw.argmax(), raw.argmin())):
        panel.add(Label(raw[at], shrunk[at], short(result.ids[at], _LONGEST_ID)))
    dense = " (darker is denser)" * (len(raw) > MOST_DOTS)
    return Figure([panel], f"{_TITLE}, for {len(raw):,}{dense}")


def funnel(result: "Shrunk") -> Figure:
    """Spiegelhalter's funnel plot (2005), with the sizes on a log scale."""
    if result.worth is None:
        raise SdlineError("A funnel needs each unit's trials, exposure or standard error.")
    model, mean, raw = priors.MODELS[result.method], result.prior_mean, result.columns["raw"]
    is_scores = result.method == "normal"
    power = -0.5 if is_scores else 1.0
    x = np.log10(result.worth)
    across = span(x, x.mean() - 0.3, x.mean() + 0.3)
    name = "standard error" if is_scores else short(result.size_name)
    name += ", discounted for extra noise" * (result.periods > 1 and not is_scores)
    grid = np.linspace(*across, 80)

    def limits(level: float, at: Floats) -> Floats:
        """Cornish and Fisher's, which allow for the skew of few events."""
        z, unit = distributions.normal_critical(level), model.unit_variance(mean + np.array([0.0]))
        skew = {"beta_binomial": 1 - 2 * mean, "gamma_poisson": 1}.get(result.method, 0)
        ends = mean + np.outer([-z, z], np.sqrt(unit / 10**at)) + skew * (z * z - 1) / 6 / 10**at
        # With under a few events expected, none at all is no z_score.
        few = mean * 10**at < z * z / 2, (1 - mean) * 10**at < z * z / 2
        ends = np.where(
            np.array(few) & np.isfinite(model.RANGE)[:, None], np.c_[[*model.RANGE]], ends
        )
        inside: Floats = np.clip(ends, *model.RANGE)
        return inside

    up = span(raw, mean, limits(_FUNNEL_LEVELS[0], grid[-1:]))
    panel = Panel(Axis(name, across, names=_log_ticks(across, power)), Axis(short(result.name), up))
    for level in _FUNNEL_LEVELS:
        panel.band(grid, np.clip(limits(level, grid), *up), EXPECTED, 0.12, f"funnel-{level}")
    low, high = limits(_FUNNEL_LEVELS[0], x)
    outside = (raw < low) | (raw > high)
    for which, color, name in ((~outside, style.DOTS, "inside"), (outside, SELECTED, "outside")):
        if which.any():
            panel.add(Points(x[which], raw[which], color=color, id=name))
    panel.level(mean, style.Stroke(EXPECTED, 1.6), _overall(result))
    for at in {int(result.shrunk.argmax()), int(result.shrunk.argmin()), int(raw.argmax())}:
        panel.add(Label(x[at], raw[at], short(result.ids[at], _LONGEST_ID)))
    title = f"{outside.sum():,} of {result.n:,} lie outside the 99.8% funnel; the inner one is 95%"
    return Figure([panel], title)


def _log_ticks(ends: tuple[float, float], power: float) -> dict[float, str]:
    """Round values of size ** `power`, at the logs of their sizes."""
    low, high = sorted(end * power for end in ends)
    decades = range(math.floor(low), math.ceil(high) + 1)
    for steps in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [s * 10.0**d for d in decades for s in steps if low <= d + math.log10(s) <= high]
        if len(ticks) <= 6:
            break
    return {math.log10(t) / power: number(t, 2) for t in ticks[:: len(ticks) // 7 + 1]}
