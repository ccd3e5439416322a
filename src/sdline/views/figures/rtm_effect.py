"""Did it work? The figures of an effect, by kind."""

from typing import Any

from matplotlib.axes import Axes

from sdline.core.errors import SdlineError
from sdline.rtm.parts import Effect
from sdline.views.answers.rtm_effect import part_names, scale_of
from sdline.views.answers.rtm_phrases import Scale
from sdline.views.figures.parts import style
from sdline.views.figures.rtm_canvas import EXPECTED, SELECTED, check_kind
from sdline.views.figures.rtm_mean import draw_by_mean
from sdline.views.figures.rtm_rows import draw_cloud, draw_lines
from sdline.views.figures.rtm_split import Bar, draw_split

_NEEDS = {
    "parts": "the population's mean, or a control group",
    "cloud": "rows, not summaries",
    "lines": "rows, not summaries",
    "mean": "the treated group alone",
}
_CAPTIONS = {
    "parts": "The three lower bars add up to the top one. Only the last is the treatment's doing.",
    "cloud": "The blue line is where each starting value leads with no treatment. The effect is "
    "the treated group's distance from it, not from the line of no change.",
    "lines": "The treated, one by one. The effect is the gap between the two heavy lines' ends.",
    "mean": "The farther the group started from the population's mean, the more of its change "
    "was bound to happen. The effect is clear only where the band misses 0.",
}


def _kinds(result: Effect) -> list[str]:
    """Those that this result can draw, the default first."""
    needed = (result.estimate, result.by_mean, result.pairs, result.pairs)
    kinds = zip(("parts", "mean", "cloud", "lines"), needed, strict=True)
    return [kind for kind, need in kinds if need is not None]


def gallery(result: Effect) -> list[dict[str, Any]]:
    return [{"kind": kind} for kind in _kinds(result)]


def caption(result: Effect, *, kind: str | None = None) -> str:
    if result.estimate is None and kind in ("cloud", "lines"):
        return "Without the population's mean, there is no telling how much of this is bounce."
    return _CAPTIONS[kind or _kinds(result)[0]]


def draw(result: Effect, ax: Axes, *, kind: str | None = None) -> Axes:
    possible, scale = _kinds(result), scale_of(result)
    kind = kind or possible[0]
    check_kind(kind, _NEEDS)
    if kind not in possible:
        raise SdlineError(
            f"The figure {kind!r} needs {_NEEDS[kind]}. Choose from {', '.join(possible)}.",
            about="figure",
        )
    if kind == "parts":
        draw_split(ax, _bars(result), scale, result.level, _title(result, scale))
    elif kind == "mean":
        assert result.by_mean is not None
        draw_by_mean(result, result.by_mean, ax, scale, _title(result, scale))
    else:
        assert result.pairs is not None
        drawing = draw_cloud if kind == "cloud" else draw_lines
        drawing(result, result.pairs, ax, scale, _title(result, scale))
    return ax


def _title(result: Effect, scale: Scale) -> str:
    change = result.observed_change
    moved = f"The treated {'rose' if change > 0 else 'fell'} by {scale.amount(abs(change))}"
    moved = moved if change else "The treated did not change"
    if result.effect is None:
        return f"{moved} on average"
    if result.verdict == "no_evidence":
        return f"{moved}, with no clear evidence of an effect"
    return f"{moved}; the effect is about {scale.signed(result.effect)}"


def _bars(result: Effect) -> list[Bar]:
    trend, bounce = part_names(result)
    return [
        Bar("Observed change", result.observed_change, style.MUTED),
        Bar(trend, result.trend or 0, style.DOTS),
        Bar(bounce, result.rtm_change or 0, EXPECTED),
        Bar("Effect", result.effect or 0, SELECTED, result.effect_ci),
    ]
