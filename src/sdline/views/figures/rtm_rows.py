"""The figures of an effect that show its rows: the cloud, and a line for each treated unit."""

import numpy as np
from matplotlib.axes import Axes

from sdline.core import formulas
from sdline.rtm.parts import Bounce, Effect, Pairs
from sdline.rtm.rows import Flags, Floats
from sdline.views import numbers
from sdline.views.answers.rtm_phrases import Scale
from sdline.views.figures.parts import style
from sdline.views.figures.parts.dots import MOST_DOTS, draw_points
from sdline.views.figures.parts.frame import span
from sdline.views.figures.parts.labels import Pair
from sdline.views.figures.rtm_canvas import EXPECTED, SELECTED, Canvas, axis_name

_MOST_LINES = 120
_TAIL = 0.005


def _view(values: Floats, *needed: float) -> Pair:
    """All of the values, unless a few far ones would leave no room for the others."""
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL])
    room = high - low or np.inf  # a longer tail would squeeze the others out of sight
    return span([max(values.min(), low - room), min(values.max(), high + room), *needed])


def _means(result: Effect) -> list[float]:
    means = (result.mean_before, result.mean_after, result.expected_after)
    return [mean for mean in means if mean is not None]


def _outside(values: Floats, view: Pair) -> Flags:
    return np.asarray((values < view[0]) | (values > view[1]))


def _cut_offs(result: Effect, scale: Scale) -> list[str]:
    return [
        numbers.beside(end, scale.size) if np.isfinite(end) else "" for end in result.zone or ()
    ]


def draw_cloud(result: Effect, pairs: Pairs, ax: Axes, scale: Scale, title: str) -> None:
    canvas, treated = Canvas(ax), pairs.treated
    across, up = _view(pairs.before, result.mean_before), _view(pairs.after, *_means(result))
    hidden = int(np.sum(_outside(pairs.before, across) | _outside(pairs.after, up)))
    dense = int(max(treated.sum(), (~treated).sum())) > MOST_DOTS
    facts = [f"{treated.sum():,} treated (orange)"]
    facts += [f"{(~treated).sum():,} untreated (grey)"] * (not treated.all())
    facts += ["darker is denser"] * dense + [f"{hidden:,} out of view"] * bool(hidden)
    x_label, y_label = (axis_name(name, result.unit) for name in (result.name_x, result.name_y))
    canvas.dress(across, up, x_label, y_label, title)
    ax.set_xlabel(f"{ax.get_xlabel()}\n{', '.join(facts)}", parse_math=False)

    for rows, color, gid in ((~treated, style.DOTS, "untreated"), (treated, SELECTED, "treated")):
        if rows.any():
            x, y = pairs.before[rows], pairs.after[rows]
            draw_points(ax, x, y, color=color, gid=gid)
            canvas.labels.avoid_dots(x, y)
    observed = (result.mean_before, result.mean_after)
    label = f"treated: {scale.bare(result.mean_before)} to {scale.bare(result.mean_after)}"
    canvas.dot(observed, label, style.INK, marker="D", markersize=9, zorder=5.6, gid="observed")
    if result.expected_after is not None:
        expected = (result.mean_before, result.expected_after)
        label = f"expected: {scale.bare(result.expected_after)}"
        canvas.dot(expected, label, EXPECTED, markersize=13, gid="expected")
        canvas.bounce((result.mean_before, result.mean_before), expected)
    if result.bounce is not None:
        _draw_bounce(canvas, result.bounce, result.mean_before)
    canvas.no_change()
    if result.zone is not None:
        canvas.zone(result.zone, _cut_offs(result, scale))


def _draw_bounce(canvas: Canvas, bounce: Bounce, mean_before: float) -> None:
    across, x, y = canvas.ax.get_xlim(), bounce.before, bounce.after
    if len(x) == 2:  # a straight line, which runs right across
        slope = (y[1] - y[0]) / (x[1] - x[0])
        start, end = ((at, formulas.height(slope, at - x[0], y[0])) for at in across)
        canvas.line(start, end, "expected with no treatment", gid="bounce", **style.Y_ON_X)
        return
    canvas.path(x, y, gid="bounce", **style.Y_ON_X)
    # Named at the end that is farther from the treated, where there is more room.
    share = 0.85 if mean_before < np.mean(across) else 0.15
    at = float(np.clip(np.interp(share, [0, 1], across), x[0], x[-1]))
    point = (at, float(np.clip(np.interp(at, x, y), *canvas.ax.get_ylim())))
    canvas.labels.beside("expected with\nno treatment", point, EXPECTED, style.TEXT_SIZE)


def draw_lines(result: Effect, pairs: Pairs, ax: Axes, scale: Scale, title: str) -> None:
    canvas, rows = Canvas(ax), np.flatnonzero(pairs.treated)
    count = f"the {len(rows):,} treated"
    if len(rows) > _MOST_LINES:
        rows = np.random.default_rng(0).choice(rows, _MOST_LINES, replace=False)
        count = f"{_MOST_LINES}, picked at random from {count}"
    values = np.array([pairs.before[rows], pairs.after[rows]])
    up = span([values.min(), values.max(), *_means(result)])
    canvas.dress((-0.3, 1.6), up, f"A line for each of {count}", result.unit, title)
    width = style.room(ax)[0] / 2.2
    names = [style.fitted(name, width) for name in (result.name_x, result.name_y)]
    canvas.name_ticks(ax.xaxis, [0, 1], names, style.TEXT_SIZE)

    alpha = float(np.interp(len(rows), [10, _MOST_LINES], [0.5, 0.2]))
    ax.plot([0, 1], values, "o-", color=SELECTED, alpha=alpha, linewidth=1, markersize=3.5, mew=0)
    for side in (0, 1):
        canvas.labels.avoid_path([side, side], [values.min(), values.max()])
    for line in values.T[:: len(rows) // 30 + 1]:
        canvas.labels.avoid_path([0, 1], line)
    before, after, expected = result.mean_before, result.mean_after, result.expected_after
    canvas.path([0, 1], [before, after], color=style.INK, linewidth=3, gid="observed")
    canvas.dot(
        (1, after), f"mean {scale.bare(after)}", style.INK, marker="D", markersize=9, zorder=5.6
    )
    if expected is not None:
        look = style.Y_ON_X | {"linestyle": (0, (4, 1.5)), "linewidth": 3}
        canvas.path([0, 1], [before, expected], gid="bounce", **look)
        label = f"expected with no\ntreatment: {scale.bare(expected)}"
        canvas.dot((1, expected), label, EXPECTED, markersize=13)
    canvas.dot((0, before), f"mean\n{scale.bare(before)}", style.INK, marker="D", markersize=9)
    for end, name in zip(result.zone or (), _cut_offs(result, scale), strict=True):
        if up[0] < end < up[1]:
            canvas.level(end, f"cut-off {name}", color=style.MUTED, linewidth=1)
