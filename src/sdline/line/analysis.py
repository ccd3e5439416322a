"""A fit with its checks and predictions, as the command and the page both give it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

from sdline.core.findings import Finding
from sdline.line.fitting import FitOptions, fit
from sdline.line.summary import Summary
from sdline.views.combined import Combined
from sdline.views.result import Result

if TYPE_CHECKING:
    from sdline.line.logs.model import LogModel

_UNCHECKED = Finding(
    "unchecked", "The rows stay in the database, so they were not checked for curves or far points."
)


def analyse(
    x: Any,
    y: Any,
    data: Any,
    *,
    log_x: bool = False,
    log_y: bool = False,
    checks: bool = True,
    predict: Iterable[str] = (),
    **options: Unpack[FitOptions],
) -> tuple[Result, Summary]:
    """The whole answer, and the line in it. `predict` holds cases as typed, such as "x=34"."""
    cases: dict[str, Any] = {}
    if predict:
        from sdline.line.typed_cases import read_cases, require_dates

        cases = read_cases(predict)
    model: Summary | LogModel
    if log_x or log_y:
        from sdline.line.logs.model import fit_logs

        model = fit_logs(x, y, data, log_x=log_x, log_y=log_y, **options)
        summary = model.summary
    else:
        model = summary = fit(x, y, data, **options)
    if cases:
        require_dates(cases, summary)
    if checks and summary.cloud is None:
        model = summary = summary.noting(_UNCHECKED)
    parts: list[Result] = [model]
    if checks and summary.checked_shape is not None:
        parts.append(summary.checked_shape)
    # The prediction of y comes last, so that where both are asked for, JSON holds its intervals.
    if "y" in cases:
        parts.append(model.predict_x(cases["y"]))
    if "x" in cases:
        parts.append(model.predict_y(cases["x"]))
    return Combined(tuple(parts)), summary
