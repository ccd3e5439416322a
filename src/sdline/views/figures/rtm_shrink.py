"""Raw to shrunk: unit by unit for those at the ends, or as a cloud of them all."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from sdline.rtm.shrinkage import Shrunk
from sdline.views import numbers, plotting
from sdline.views.answers.rtm_phrases import interval_name
from sdline.views.figures.parts import style
from sdline.views.figures.parts.dots import MOST_DOTS, draw_points
from sdline.views.figures.parts.frame import span
from sdline.views.figures.rtm_canvas import EXPECTED, SELECTED, Canvas, Look, check_kind, short

_MOST_UNITS = 24
_SHRUNK_ENDS, _RAW_ENDS = 8, 2
_LONGEST_ID = 26
_CAPTIONS = {
    "units": "Each raw value is pulled toward the overall mean, and the noisiest are pulled most.",
    "cloud": "Precise values stay near the diagonal. Noisy ones fall back toward the overall mean.",
}


def gallery(result: Shrunk) -> list[dict[str, Any]]:
    return [{"kind": "units"}] + [{"kind": "cloud"}] * (len(result.raw) > _MOST_UNITS)


def caption(result: Shrunk, *, kind: str | None = None) -> str:
    return _CAPTIONS[kind or "units"]


def size(result: Shrunk, *, kind: str | None = None) -> tuple[float, float]:
    width, height = plotting.SIZE
    return width, height if kind == "cloud" else min(height, 2.4 + 0.3 * len(result.raw))


def draw(result: Shrunk, ax: Axes, *, kind: str | None = None) -> Axes:
    check_kind(kind or "units", _CAPTIONS)
    (_draw_cloud if kind == "cloud" else _draw_units)(result, ax)
    return ax


def _overall(result: Shrunk) -> str:
    return f"overall mean {numbers.beside(result.prior_mean, result.prior_sd)}"


def _shown(result: Shrunk) -> NDArray[np.intp]:
    """From the highest down: every unit, or the extremes both after shrinking and before."""
    order = np.argsort(-result.shrunk, kind="stable")
    if len(order) <= _MOST_UNITS:
        return order
    raw = np.argsort(result.raw, kind="stable")
    ends = [order[:_SHRUNK_ENDS], order[-_SHRUNK_ENDS:], raw[:_RAW_ENDS], raw[-_RAW_ENDS:]]
    return order[np.isin(order, np.concatenate(ends))]


def _draw_units(result: Shrunk, ax: Axes) -> None:
    canvas, units, count = Canvas(ax), _shown(result), len(result.raw)
    raw, shrunk, low, high = (
        values[units] for values in (result.raw, result.shrunk, result.low, result.high)
    )
    rows = -np.arange(len(units), dtype=float)
    title = "From raw to likely true value"
    title += f": the extremes of {count:,}" * (len(units) < count)
    if count == 1:
        title += ": " + " to ".join(numbers.beside(v[0], result.prior_sd) for v in (raw, shrunk))
    across = span([*raw, *low, *high, result.prior_mean])
    canvas.dress(across, (rows[-1] - 0.7, 0.7), short(result.name), "", title)
    names = [short(result.ids[at], _LONGEST_ID) for at in units] if count > 1 else [""]
    canvas.name_ticks(ax.yaxis, rows, names, style.SMALL_SIZE)
    ax.spines["left"].set_visible(False)
    ranks = np.array([np.sum(result.shrunk > value) for value in shrunk])
    for row in rows[:-1][np.diff(ranks) > 1] if len(units) < count else ():
        ax.axhline(row - 0.5, **style.GUIDE)  # units are left out here

    band: Look = {"color": EXPECTED, "alpha": 0.2, "linewidth": 7}
    hollow: Look = {"marker": "o", "linestyle": "", "mfc": "white", "mec": SELECTED, "mew": 1.6}
    solid: Look = {"marker": "o", "linestyle": "", "color": EXPECTED, "markersize": 7}
    mean: Look = {"color": style.INK, "linewidth": 1}
    ax.hlines(rows, low, high, gid="intervals", **band)
    ax.hlines(rows, raw, shrunk, color=SELECTED, linewidth=1.4)
    ax.plot(raw, rows, gid="raw", **hollow)
    ax.plot(shrunk, rows, gid="shrunk", **solid)
    ax.axvline(result.prior_mean, zorder=1, **mean)
    key = {
        "raw": hollow,
        "shrunk": solid,
        interval_name(result.level): band,
        _overall(result): mean,
    }
    ax.legend(
        [Line2D([], [], **look) for look in key.values()],
        list(key),
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=len(key),
        frameon=False,
        fontsize=style.SMALL_SIZE,
        borderaxespad=0,
        handlelength=1.2,
        columnspacing=1.2,
    )
    ax.set_title(ax.get_title("left"), loc="left", y=1, pad=24, fontsize=style.TITLE_SIZE)


def _draw_cloud(result: Shrunk, ax: Axes) -> None:
    canvas, raw, shrunk = Canvas(ax), result.raw, result.shrunk
    name, dense = short(result.name), len(raw) > MOST_DOTS
    title = f"From raw to likely true value, for {len(raw):,}" + " (darker is denser)" * dense
    across, up = (span([v.min(), v.max(), result.prior_mean]) for v in (raw, shrunk))
    canvas.dress(across, up, f"raw {name}", f"shrunk {name}", title)
    draw_points(ax, raw, shrunk, color=EXPECTED)
    canvas.labels.avoid_dots(raw, shrunk)
    canvas.line(across[:1] * 2, across[1:] * 2, "no shrinking", **style.SD_LINE)
    canvas.level(result.prior_mean, _overall(result), color=style.MUTED, linewidth=1)
    for at in dict.fromkeys((shrunk.argmax(), shrunk.argmin(), raw.argmax(), raw.argmin())):
        canvas.labels.beside(short(result.ids[at], _LONGEST_ID), (raw[at], shrunk[at]))
