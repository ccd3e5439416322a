"""The path over time, the parts of the change, the rows, and the effect by supposed mean."""

import numpy as np

from sdline.core import formulas
from sdline.core.errors import SdlineError
from sdline.rtm import drawing
from sdline.rtm.answer import Scale, interval_name
from sdline.rtm.drawing import EXPECTED, SELECTED, Bar, axis
from sdline.rtm.rows import Floats
from sdline.rtm.treatment.comparison import Step
from sdline.rtm.treatment.parts import Counterfactual, MarkedPairs, Parts
from sdline.rtm.treatment.unknown_mean import FARTHEST_SDS, UnknownMean
from sdline.rtm.treatment.words import MOST_WAVES, per, scale_of, untreated_parts, wave_name
from sdline.views import numbers
from sdline.views.figures import style
from sdline.views.figures.figure import Figure
from sdline.views.figures.marks import MOST_DOTS, Dots, Label, Line, Panel, Points
from sdline.views.figures.scales import Axis, Pair, span
from sdline.views.figures.style import INK, Stroke

_NEEDS = {
    "path": "rows for the untreated, and one start",
    "waves": f"staggered starts, in up to {MOST_WAVES} waves",
    "parts": "the population's mean, or a control group",
    "mean": "the treated group alone, without the population's r",
}
CAPTIONS = {
    "path": "The effect is the gap between the treated's path and the blue one, which they would "
    "have taken anyway. The band is the interval for each period; the verdict is on their mean.",
    "waves": "The top bar is the mean of the others, each weighted by its number of treated.",
    "parts": "The lower bars add up to the top one. Only the last is the treatment's doing.",
    "cloud": "The blue line is where each starting value leads with no treatment. The effect is "
    "the treated group's distance from it, not from the line of no change.",
    "lines": "The treated, one by one. The effect is the gap between the two heavy lines' ends.",
    "mean": "The farther the group started from the population's mean, the more of its change "
    "was bound to happen. The effect is clear only where the band misses 0.",
}
_NO_TELLING = "Without the population's mean, there is no telling how much of this is bounce."
_TWO_SCALES = "The effect is the treated's mean after, less that expected with no treatment."
_DEPENDS = "Whether there was an effect depends on the population's mean"
_NEVER = "No clear evidence of an effect, whatever the population's mean"
_MOST_LINES = 120
_MOST_TICKS, _MOST_DOTTED, _TICK_LETTERS = 12, 30, 55
_LABEL_HEIGHT = 0.06  # of the panel's
_TAIL = 0.005
_USUAL_SDS = 3


def gallery(result: Parts) -> list[str]:
    if not result.same_scale:
        return ["parts"] + ["cloud"] * (result.pairs is not None)
    needed = (result.estimate, result.by_mean, result.pairs, result.pairs)
    kinds = zip(("parts", "mean", "cloud", "lines"), needed, strict=True)
    path = ["path"] * (result.design == "several_periods")
    path += ["waves"] * (0 < len(result.by_wave) <= MOST_WAVES)
    return path + [kind for kind, need in kinds if need is not None]


def figure(result: Parts, kind: str, caption: str, path: list[Step] | None) -> Figure:
    possible, scale = gallery(result), scale_of(result)
    title = _title(result, scale)
    if path is not None:
        panel = _path(result, path, scale)
    elif kind == "parts" and result.estimate is not None:
        panel = drawing.parts_of_change(_bars(result), scale, result.level)
    elif kind == "waves" and kind in possible:
        named = {"All waves": result} | {wave_name(wave): wave for wave in result.by_wave}
        bars = [
            Bar(name, each.effect or 0, SELECTED if each is result else style.DOTS, each.effect_ci)
            for name, each in named.items()
        ]
        panel = drawing.parts_of_change(bars, scale, result.level, f"effect on {result.name_y}")
    elif kind == "mean" and result.by_mean is not None:
        panel = _by_mean(result, result.by_mean, scale)
        if result.population_mean is None:
            title = _DEPENDS if result.verdict == "depends_on_mean" else _NEVER
    elif kind in possible and result.pairs is not None:
        panel = (_cloud if kind == "cloud" else _lines)(result, result.pairs, scale)
        caption = _NO_TELLING if result.estimate is None else caption
    else:
        needs = _NEEDS.get(kind, "rows, not summaries") if result.same_scale else "one scale"
        needs = "one start" if result.by_wave and kind in ("cloud", "lines") else needs
        raise SdlineError(
            f"The figure {kind!r} needs {needs}. Choose from {', '.join(possible)}.", about="figure"
        )
    return Figure([panel], title, caption if result.same_scale else _TWO_SCALES)


def _title(result: Parts, scale: Scale) -> str:
    if result.effect is None:
        change = result.observed_change or 0
        moved = f"{'rose' if change > 0 else 'fell'} by {scale.amount(abs(change))}"
        return f"The treated {moved if change else 'did not change'} on average"
    size = "+" * (result.effect > 0) + scale.amount(result.effect) + per(result)
    if result.verdict == "no_evidence":
        return f"No clear evidence of an effect (estimate {size})"
    return f"The effect is about {size}{', if there was no trend' * result.assumes_no_trend}"


def _path(result: Parts, steps: list[Step], scale: Scale) -> Panel:
    times, last = np.arange(len(steps)), sum(step.expected is None for step in steps) - 1
    treated, untreated = np.array([(step.treated, step.untreated) for step in steps]).T
    later = [(step.expected, *step.expected_ci) for step in steps if step.expected_ci]
    expected, *band = np.array([(treated[last],) * 3, *later]).T
    longest = max(len(step.period) for step in steps)
    every = -(-len(steps) // min(max(_TICK_LETTERS // (longest + 2), 3), _MOST_TICKS))
    names = {float(at): steps[at].period for at in times if (at - last - 1) % every == 0}
    what = "" if result.name_y in ("after", steps[-1].period) else f" {result.name_y}"
    panel = Panel(
        Axis("", (-0.03 * len(steps), 1.42 * times[-1]), names=names),
        axis(f"mean{what}", result.unit, span(treated, untreated, *band)),
    )
    # With several periods after, the last one's values would be mistaken for the verdict's.
    ours, theirs = (f": {scale.bare(each[-1])}" * (len(later) == 1) for each in (treated, expected))
    panel.band(times[last:].astype(float), np.array(band), EXPECTED, 0.16, "band")
    lines = [
        (treated, Stroke(SELECTED, 2.6), f"treated{ours}", "treated"),
        (expected, Stroke(EXPECTED, 2.2, (4, 1.5)), f"expected{theirs or ' anyway'}", "expected"),
        (untreated, Stroke(style.DOTS, 1.5), "untreated", "untreated"),
    ]
    # Each name goes beside its line's end, moved down only as far as keeps them in order.
    height, (bottom, top) = np.inf, panel.y.ends
    room = _LABEL_HEIGHT * (top - bottom)
    for at, (values, stroke, name, id) in enumerate(sorted(lines, key=lambda line: -line[0][-1])):
        height = min(max(values[-1], bottom + (2.5 - at) * room), height - room)
        panel.add(Line(times[-len(values) :], values, stroke, id=id))
        panel.dot((times[-1], values[-1]), "", stroke.color, 8.5)
        panel.add(Label(1.01 * times[-1], height, name, stroke.color, style.TEXT_SIZE))
    if len(steps) <= _MOST_DOTTED:
        panel.add(Dots(times, treated, SELECTED, 5))
    panel.upright(last + 0.5, style.GUIDE, "treatment begins")
    return panel


def _bars(result: Parts) -> list[Bar]:
    effect = Bar("Effect", result.effect or 0, SELECTED, result.effect_ci)
    if result.observed_change is None:
        return [effect]
    anyway = untreated_parts(result)
    colors = (style.DOTS, EXPECTED)[-len(anyway) :]
    return [
        Bar("Observed change", result.observed_change, style.MUTED),
        *(Bar(name, part or 0, color) for (name, part), color in zip(anyway, colors, strict=True)),
        effect,
    ]


def _by_mean(result: Parts, line: UnknownMean, scale: Scale) -> Panel:
    centre, sd, level = line.mean_before, line.sd_before, result.level
    raised, lowered = line.significant(level)
    turns = [e for ends in raised + lowered for e in ends if abs(e - centre) < FARTHEST_SDS * sd]
    known = [] if result.population_mean is None else [result.population_mean]
    nearby = [turn + side * sd for turn in turns for side in (-1, 1)]
    across = span(centre - _USUAL_SDS * sd, centre + _USUAL_SDS * sd, *nearby, *known)
    means = np.union1d(np.linspace(*across, 101), turns)
    edges = np.array([line.at(mean).interval(level) for mean in means]).T
    panel = Panel(
        axis("supposed mean of the untreated population", result.unit, across),
        axis("effect of the treatment", result.unit, span(0, edges)),
    )
    panel.band(means, edges, style.PALE, 1, "band")
    panel.add(Line(means, edges, Stroke(style.PALE, 0.5)))
    for mean in known:
        effect = line.at(mean).value
        label = f"at the given mean,\n{numbers.beside(mean, sd)}: {scale.signed(effect)}"
        panel.dot((mean, effect), label, INK, 9, "diamond")
    for verb, ranges in (("raised", raised), ("lowered", lowered)):
        for start, end in ranges:
            if (inside := (means >= start) & (means <= end)).sum() > 1:
                panel.band(means[inside], edges[:, inside], SELECTED, 0.25, verb)
                middle = float(means[inside][[0, -1]].mean())
                edge = line.at(middle).interval(level)[verb == "raised"]
                panel.add(Label(middle, edge, f"clearly {verb}", SELECTED, style.TEXT_SIZE))
    for turn in turns:
        panel.dot((turn, 0), numbers.beside(turn, sd), SELECTED, 8.5)
    effects = [line.at(end).value for end in across]
    label = f"effect, with its {interval_name(level)}"
    panel.add(Line(across, effects, style.Y_ON_X, label, id="effect"))
    panel.level(0, style.SD_LINE, "no effect")
    panel.upright(centre, style.GUIDE, f"group's start {numbers.beside(centre, sd)}")
    return panel


def _view(values: Floats, *needed: float) -> Pair:
    """All of the values, unless a few far ones would leave no room for the others."""
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL])
    room = high - low or np.inf
    return span(max(values.min(), low - room), min(values.max(), high + room), *needed)


def _means(result: Parts) -> list[float]:
    means = (result.mean_before, result.mean_after, result.expected_after)
    return [mean for mean in means if mean is not None]


def _cloud(result: Parts, pairs: MarkedPairs, scale: Scale) -> Panel:
    x, y, treated, start = pairs.before, pairs.after, pairs.treated, result.mean_before
    across, up = _view(x, start), _view(y, *_means(result)[not result.same_scale :])
    hidden = int(np.sum((x != x.clip(*across)) | (y != y.clip(*up))))
    facts = [f"{treated.sum():,} treated (orange)"]
    facts += [f"{(~treated).sum():,} untreated (grey)"] * (not treated.all())
    facts += ["darker is denser"] * bool(max(treated.sum(), (~treated).sum()) > MOST_DOTS)
    facts += [f"{hidden:,} out of view"] * bool(hidden)
    panel = Panel(
        axis(result.name_x, result.unit * result.same_scale, across, ", ".join(facts)),
        axis(result.name_y, result.unit, up),
    )
    for rows, color, id in ((~treated, style.DOTS, "untreated"), (treated, SELECTED, "treated")):
        panel.add(Points(x[rows], y[rows], color=color, id=id))
    since = f"{scale.bare(start)} to " * result.same_scale
    label = f"treated: {since}{scale.bare(result.mean_after)}"
    panel.dot((start, result.mean_after), label, INK, 9, "diamond", "observed")
    if (expected := result.expected_after) is not None:
        label = f"expected: {scale.bare(expected)}"
        panel.dot((start, expected), label, EXPECTED, 13, id="expected")
        if result.same_scale:
            panel.add(Line(start, [start, expected], drawing.BOUNCE, arrow=True))
    if result.counterfactual is not None:
        _add_counterfactual(panel, result.counterfactual, start)
    if result.same_scale:
        drawing.no_change(panel)
    if result.zone is not None:
        drawing.shade_zone(panel, result.zone, scale.size)
    return panel


def _add_counterfactual(panel: Panel, counterfactual: Counterfactual, mean_before: float) -> None:
    across, x, y = np.array(panel.x.ends), counterfactual.before, counterfactual.after
    if len(x) == 2:  # a straight line, which runs right across
        heights = formulas.height((y[1] - y[0]) / (x[1] - x[0]), across - x[0], y[0])
        panel.add(Line(across, heights, style.Y_ON_X, drawing.NO_TREATMENT, id="bounce"))
        return
    # Named at the end that is farther from the treated, where there is more room.
    share = 0.85 if mean_before < across.mean() else 0.15
    at = np.clip(np.interp(share, [0, 1], across), x[0], x[-1])
    height = np.clip(np.interp(at, x, y), *panel.y.ends)
    panel.add(Line(x, y, style.Y_ON_X, id="bounce"))
    panel.add(Label(at, height, "expected with\nno treatment", EXPECTED, style.TEXT_SIZE))


def _lines(result: Parts, pairs: MarkedPairs, scale: Scale) -> Panel:
    rows = np.flatnonzero(pairs.treated)
    count = f"the {len(rows):,} treated"
    if len(rows) > _MOST_LINES:
        rows = np.random.default_rng(0).choice(rows, _MOST_LINES, replace=False)
        count = f"{_MOST_LINES}, picked at random from {count}"
    values = np.column_stack([pairs.before[rows], pairs.after[rows]])
    panel = Panel(
        Axis(
            f"A line for each of {count}", (-0.3, 1.6), names={0: result.name_x, 1: result.name_y}
        ),
        Axis(result.unit, span(values, *_means(result))),
    )
    opacity = float(np.interp(len(rows), [10, _MOST_LINES], [0.5, 0.2]))
    panel.add(Line([0, 1], values, Stroke(SELECTED, opacity=opacity), id="treated"))
    panel.add(Dots([0, 1] * len(rows), values.ravel(), SELECTED, 3.5, opacity=opacity))
    before, after, expected = result.mean_before, result.mean_after, result.expected_after
    panel.add(Line([0, 1], [before, after], Stroke(INK, 3), id="observed"))
    panel.dot((1, after), f"mean {scale.bare(after)}", INK, 9, "diamond")
    if expected is not None:
        panel.add(Line([0, 1], [before, expected], Stroke(EXPECTED, 3, (4, 1.5)), id="bounce"))
        label = f"expected with no\ntreatment: {scale.bare(expected)}"
        panel.dot((1, expected), label, EXPECTED, 13)
    panel.dot((0, before), f"mean\n{scale.bare(before)}", INK, 9, "diamond")
    for end in result.zone or ():
        if 0 < panel.y.share(end) < 1:
            panel.level(end, drawing.CUT_OFF, f"cut-off {numbers.beside(end, scale.size)}")
    return panel
