"""Small multiples: a panel per group on common axes, each with a line of all groups behind it."""

from dataclasses import replace

import numpy as np

from sdline.core.errors import SdlineError
from sdline.groups.statistics import GroupStatistics, means_sd_lines
from sdline.groups.words import key_text
from sdline.line.figures.frame import Frame, Units
from sdline.line.summary import Summary
from sdline.views import numbers
from sdline.views.figures import style
from sdline.views.figures.figure import Figure
from sdline.views.figures.marks import MOST_DOTS, Line
from sdline.views.figures.scales import Axis, span

_MOST_PANELS = 16
_ALL_GROUPS = style.SD_LINE._replace(color=style.MUTED, width=1.1)
_OWN_SD_LINE = style.Stroke(style.INK, 2.0)


def _places(fits: GroupStatistics) -> list[int]:
    """The largest groups that have a line, in the order of their keys."""
    fitted = np.flatnonzero(~np.isnan(fits.estimates.slope))
    largest = np.argsort(-fits.estimates.n[fitted], kind="stable")[:_MOST_PANELS]
    return sorted(fitted[largest].tolist())


def gallery(fits: GroupStatistics) -> list[str]:
    return ["groups"] * bool(_places(fits))


def figure(fits: GroupStatistics, *, kind: str = "groups", lines: str | None = None) -> Figure:
    sd_lines = fits.about_sd_lines if lines is None else means_sd_lines(lines)
    places, pooled = _places(fits), fits.pooled
    if kind != "groups":
        raise SdlineError.unknown("figure", kind, ["groups"])
    if not places or pooled is None:
        raise SdlineError("No group has a line, so there is nothing to draw.")
    x, y, count = Units.of(pooled, "x"), Units.of(pooled, "y"), len(places)
    frames = [_on_common_axes(s, pooled, x, y) for s in fits.summaries(places) if s is not None]
    across = Axis(x.label, span(*(each.units_x.at(each.z_x) for each in frames)), x.dates)
    up = Axis(y.label, span(*(each.units_y.at(each.z_y) for each in frames)), y.dates)
    keys = zip(*fits.key_columns(np.array(places)), strict=True)
    common = fits.comparison.common_sd_line_slope if sd_lines else None
    note = "" if sd_lines else "Dashed: all groups together"
    if common:
        note = f"Dashed: the common slope, {numbers.number(common, 3, whole=False)}"
    for key, frame in zip(keys, frames, strict=True):
        own, z = frame.summary, np.array([frame.z_x.min(), frame.z_x.max()])
        slope = numbers.number(own.sd_line_slope if sd_lines else own.slope, 3, whole=False)
        frame.heading = key_text(key), f"slope {slope}, n = {own.n:,}"
        frame.set_axes(replace(across, note=note), up)
        frame.cloud(most_dots=max(MOST_DOTS // count, 600))
        if not sd_lines:
            ends = np.array(across.ends)
            frame.add(Line(ends, y.at((pooled.r or 0) * x.z(ends)), _ALL_GROUPS))
            frame.add(Line(*frame.at(z, (own.r or 0) * z), style.Y_ON_X, id="y-on-x"))
        elif own.r:
            if common:
                frame.line((1, common * own.sd_x / own.sd_y), _ALL_GROUPS)
            frame.add(Line(*frame.at(z, np.sign(own.r) * z), _OWN_SD_LINE, id="sd-line"))
    title = "SD lines" if sd_lines else f"{frames[0].name_y} on {frames[0].name_x}"
    title += f" by {', '.join(map(str, fits.by))}"
    if count < len(fits):
        title = f"The {count} largest of {len(fits):,} groups: {title}"
    columns = count if count < 4 else 2 if count == 4 else 3 if count < 10 else 4
    size = min(4.5 + 1.5 * columns, 10), 1.6 + 2.3 * -(-count // columns)
    return Figure(frames, title, size=size, columns=columns)


def _on_common_axes(summary: Summary, pooled: Summary, x: Units, y: Units) -> Frame:
    frame, own, whole = Frame(summary), summary.exact_moments(), pooled.exact_moments()
    frame.units_x = replace(x, centre=x.centre + float(own.mean_x - whole.mean_x), sd=summary.sd_x)
    centre = y.centre + float(own.mean_y - whole.mean_y)
    frame.units_y = replace(y, centre=centre, sd=summary.sd_y or y.sd)
    return frame
