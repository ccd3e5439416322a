"""The effect against the population's mean, which the treated group alone cannot tell."""

import numpy as np
from matplotlib.axes import Axes

from sdline.rtm.parts import Effect
from sdline.rtm.unknown_mean import UnknownMean
from sdline.views import numbers
from sdline.views.answers.rtm_phrases import Scale, interval_name
from sdline.views.figures.parts import style
from sdline.views.figures.parts.frame import span
from sdline.views.figures.rtm_canvas import EXPECTED, SELECTED, Canvas, axis_name

_USUAL_SDS = 3
_FARTHEST_SDS = 10
_DEPENDS = "Whether there was an effect depends on the population's mean"
_NEVER = "No clear evidence of an effect, whatever the population's mean"


def draw_by_mean(result: Effect, line: UnknownMean, ax: Axes, scale: Scale, verdict: str) -> None:
    """`verdict` is the title where the mean was given."""
    canvas, centre, sd = Canvas(ax), line.mean_before, line.sd_before
    raised, lowered = line.significant(result.level)
    turns = [e for ends in raised + lowered for e in ends if abs(e - centre) < _FARTHEST_SDS * sd]
    known = [] if result.population_mean is None else [result.population_mean]
    nearby = [turn + side * sd for turn in turns for side in (-1, 1)]
    across = span([centre - _USUAL_SDS * sd, centre + _USUAL_SDS * sd, *nearby, *known])
    means = np.union1d(np.linspace(*across, 101), turns)
    low, high = np.array([line.at(mean).interval(result.level) for mean in means]).T
    canvas.dress(
        across,
        span([0, low.min(), high.max()]),
        axis_name("supposed mean of the untreated population", result.unit),
        axis_name("effect of the treatment", result.unit),
        verdict if known else _DEPENDS if raised or lowered else _NEVER,
    )

    ax.fill_between(means, low, high, color=style.PALE, linewidth=0, gid="band")
    for mean in known:
        effect = line.at(mean).value
        label = f"at the given mean,\n{numbers.beside(mean, sd)}: {scale.signed(effect)}"
        canvas.dot((mean, effect), label, style.INK, marker="D", markersize=9)
    for verb, ranges in (("raised", raised), ("lowered", lowered)):
        for start, end in ranges:
            inside = (means >= start) & (means <= end)
            if inside.sum() > 1:
                part = means[inside], low[inside], high[inside]
                ax.fill_between(*part, color=SELECTED, alpha=0.25, linewidth=0, gid=verb)
                middle = float(part[0][[0, -1]].mean())
                edge = line.at(middle).interval(result.level)[verb == "raised"]
                canvas.labels.beside(f"clearly {verb}", (middle, edge), SELECTED, style.TEXT_SIZE)
    for turn in turns:
        canvas.dot((turn, 0), numbers.beside(turn, sd), SELECTED, markersize=8)
    for edge_line in (low, high):
        canvas.labels.avoid_path(means, edge_line)
    start_point, end_point = ((mean, line.at(mean).value) for mean in across)
    label = f"effect, with its {interval_name(result.level)}"
    canvas.line(start_point, end_point, label, color=EXPECTED, linewidth=2.4, gid="effect")
    canvas.level(0, "no effect", **style.SD_LINE)
    canvas.upright(centre, f"group's start {numbers.beside(centre, sd)}", **style.GUIDE)
