"""The three lines, in original units or in z-scores, with predictions traced on them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from sdline.core.errors import SdlineError
from sdline.core.prediction import Prediction
from sdline.core.summary import Summary
from sdline.views import numbers
from sdline.views.figures.kinds.request import Request
from sdline.views.figures.kinds.residuals import ring_flagged
from sdline.views.figures.parts import style
from sdline.views.figures.parts.frame import Frame
from sdline.views.figures.parts.labels import Pair

_EXAMPLE_SDS = 2.0
_MOST_TRACED = 3

Case = tuple[str, float]
"""Which variable is predicted, and the other's z-score."""


def draw_lines(request: Request, ax: Axes) -> None:
    summary, predictions, limits = request.summary, request.predictions, request.limits
    cases = _cases(predictions)
    frame = Frame(summary, ax, limits=limits, include=_ends(summary, cases))
    frame.dress(frame.facts())
    frame.cloud()
    frame.y_on_x()
    frame.x_on_y()
    frame.sd_line()
    for prediction in predictions:
        for case, label in zip(_cases([prediction]), _in_units(prediction), strict=False):
            _trace(frame, case, label if len(cases) <= _MOST_TRACED else "")
    if request.shape is not None:
        ring_flagged(frame, request.shape)
    frame.averages()
    frame.explain_ellipse()


def draw_wrong_line(request: Request, ax: Axes) -> None:
    """The classic slip: the slope of x on y, which is x per y, drawn as if it were y per x."""
    summary = request.summary
    if summary.r is None:
        raise SdlineError(f"{summary.name_y} is constant, so there is no line of x on y.")
    frame = Frame(summary, ax, limits=request.limits)
    slope, x, y = numbers.number(summary.x_on_y.slope), frame.name_x, frame.name_y
    frame.dress(f"A tempting mistake: {slope} is {x} per {y}, not {y} per {x}")
    frame.cloud()
    ratio = np.clip(summary.sd_x / summary.sd_y, 1e-100, 1e100)
    look = {"color": style.PURPLE, "linewidth": 2.6, "linestyle": (0, (1, 1))}
    frame.line((1, summary.r * ratio**2), "WRONG: slope r·sd_x/sd_y", gid="wrong-line", **look)
    frame.y_on_x()
    frame.x_on_y()
    frame.averages("")


def draw_z_scores(request: Request, ax: Axes) -> None:
    summary, predictions, limits = request.summary, request.predictions, request.limits
    r = summary.standardize().r or 0.0  # refuses a constant y
    cases = _cases(predictions)[:1] or [("y", _EXAMPLE_SDS)]
    frame = Frame(summary, ax, standard=True, limits=limits, include=_ends(summary, cases))
    frame.dress(f"In z-scores: {frame.facts()}")
    for rule in (ax.axhline, ax.axvline):
        rule(0, color=style.DOTS, linewidth=0.5, zorder=1.5)
    frame.cloud()
    frame.y_on_x(": slope r")
    frame.x_on_y(": slope 1/r" if r else "")
    frame.sd_line(f": slope {numbers.number(np.sign(r))}")
    ((target, z),) = cases
    given, predicted = (numbers.number(value, 3, whole=False) for value in (z, r * z))
    _trace(frame, cases[0], f"{numbers.with_unit(given, 'SD')} out\npredicts {predicted}")
    if r and z:
        on_sd_line = _oriented(target, z, np.sign(r) * z)
        gap = zip(_oriented(target, z, r * z), on_sd_line, strict=True)
        frame.path(*gap, color=style.GREEN, linewidth=3, gid="regression-effect", zorder=4)
        frame.dot(*on_sd_line, "", "white", mec=style.INK, markersize=6)
    frame.averages("")


def _cases(predictions: Sequence[Prediction]) -> list[Case]:
    return [
        (prediction.target, float(z))
        for prediction in predictions
        for z in _known(prediction, prediction.z_given)
    ]


def _known(prediction: Prediction, values: object) -> list[float]:
    """The first few cases, passing over those with a missing value."""
    present = np.isfinite(np.atleast_1d(np.asarray(prediction.z_given, dtype=float)))
    return list(np.atleast_1d(np.asarray(values, dtype=float))[present][:50])


def _oriented(target: str, given: float, predicted: float) -> Pair:
    return (given, predicted) if target == "y" else (predicted, given)


def _ends(summary: Summary, cases: Sequence[Case]) -> list[Pair]:
    return [_oriented(target, z, (summary.r or 0) * z) for target, z in cases]


def _in_units(prediction: Prediction) -> list[str]:
    s = prediction.summary if prediction.target == "y" else prediction.summary.swap()

    def written(value: float, sd: float, unit: str, is_date: bool) -> str:
        short = unit if len(unit) <= 12 else ""
        return (
            numbers.date(value) if is_date else numbers.with_unit(numbers.beside(value, sd), short)
        )

    givens, values = _known(prediction, prediction.given), _known(prediction, prediction.value)
    return [
        f"{written(given, s.sd_x, s.unit_x, s.dates_x)} predicts\n"
        + written(value, s.sd_y, s.unit_y, s.dates_y)
        for given, value in zip(givens, values, strict=True)
    ]


def _trace(frame: Frame, case: Case, label: str) -> None:
    """From the given value's axis to the line, and on to the other axis."""
    ((z_x, z_y),) = _ends(frame.summary, [case])
    color = style.BLUE if case[0] == "y" else style.VERMILION
    if label:
        left, bottom = frame.span_x[0], frame.span_y[0]
        frame.path([z_x, z_x, left], [bottom, z_y, z_y], **style.GUIDE | {"color": color})
    frame.dot(z_x, z_y, label, color, gid="prediction" if label else None)
