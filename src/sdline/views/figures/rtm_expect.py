"""The bounce that a selected group makes with no treatment."""

import math
from typing import Any

from matplotlib.axes import Axes

from sdline.core.summary import Summary
from sdline.rtm.expectation import Expectation
from sdline.views import numbers
from sdline.views.answers.rtm_phrases import Scale
from sdline.views.figures.parts import style
from sdline.views.figures.rtm_canvas import EXPECTED, SELECTED, Canvas, check_kind, dressed_frame
from sdline.views.figures.rtm_split import Bar, draw_split

_CAPTIONS = {
    "cloud": "With no treatment, a group picked for its first value lands on the blue line, not "
    "on the line of no change. The arrow is the change to expect.",
    "parts": "The two lower bars add up to the top one. Neither needs any treatment.",
}


def gallery(result: Expectation) -> list[dict[str, Any]]:
    return [{"kind": "cloud"}] + [{"kind": "parts"}] * bool(result.trend)


def caption(result: Expectation, *, kind: str | None = None) -> str:
    return _CAPTIONS[kind or "cloud"]


def draw(result: Expectation, ax: Axes, *, kind: str | None = None) -> Axes:
    check_kind(kind or "cloud", _CAPTIONS)
    change = result.expected_change
    scale = Scale(result.population.sd_x / 2, result.unit)
    moves = f"{'rise' if change > 0 else 'fall'} by {scale.amount(abs(change))}"
    title = f"Untreated, this group's mean should {moves if change else 'stay put'}"
    if kind == "parts":
        bars = [
            Bar("Expected change", change, style.MUTED),
            Bar("General trend", result.trend, style.DOTS),
            Bar("Regression to the mean", result.rtm_change, EXPECTED, result.rtm_change_ci),
        ]
        draw_split(ax, bars, scale, result.level, title)
    else:
        _draw_cloud(result, ax, scale, title)
    return ax


def _draw_cloud(result: Expectation, ax: Axes, scale: Scale, title: str) -> None:
    everyone, sd_x = result.population, result.sd_baseline
    cloud = Summary(
        mean_x=everyone.mean_x,
        sd_x=sd_x,
        mean_y=everyone.mean_y,
        sd_y=everyone.sd_y,
        r=max(-1, min(1, result.slope * sd_x / everyone.sd_y)),
        name_x="before" + f", mean of {result.baselines} readings" * (result.baselines > 1),
        name_y="after",
        unit_x=result.unit,
        unit_y=result.unit,
    )

    def z(before: float, after: float) -> tuple[float, float]:
        return (before - cloud.mean_x) / sd_x, (after - cloud.mean_y) / cloud.sd_y

    start = z(result.mean_before, result.mean_before)
    end = z(result.mean_before, result.mean_after)
    frame = dressed_frame(cloud, ax, title, include=[start, end, (1.2 * start[0], 1.1 * start[1])])
    canvas = Canvas(ax, frame.labels)
    canvas.dot(frame.at(*end), f"goes to {scale.bare(result.mean_after)}", EXPECTED, gid="expected")
    canvas.dot(frame.at(*start), f"starts at {scale.bare(result.mean_before)}", SELECTED)
    canvas.bounce(frame.at(*start), frame.at(*end))
    frame.line((1, cloud.r or 0), "expected with no treatment", gid="bounce", **style.Y_ON_X)
    across, up = frame.at(*z(cloud.mean_x, cloud.mean_x))
    canvas.no_change(up - across)
    if result.zone is not None:
        low, high = (frame.x.at(z(cut, 0)[0]) for cut in result.zone)
        names = [numbers.beside(cut, sd_x) if math.isfinite(cut) else "" for cut in result.zone]
        canvas.zone((low, high), names)
    frame.explain_ellipse()
