"""`fit`: from points, wherever they are, to a `Summary`."""

from typing import Any

from sdline.core import validation
from sdline.core.summary import Summary
from sdline.sources.frames import block_of
from sdline.sources.reduction import summarize


def fit(
    x: Any = None,
    y: Any = None,
    *,
    data: Any = None,
    weights: Any = None,
    ddof: int = 1,
    level: float = 0.95,
    name_x: str | None = None,
    name_y: str | None = None,
    unit_x: str | None = None,
    unit_y: str | None = None,
) -> Summary:
    """Summarize pairs, given as two runs of values or as two columns of `data`.

    A pair with a missing value is left out and counted in `dropped`. Weights count identical rows.

    >>> s = fit([1, 2, 4, 7, None], [5, 8, 14, 23, 40])
    >>> s.y_on_x.slope, s.r, s.n, s.dropped
    (3.0, 1.0, 4, 1)
    """
    ddof, level = validation.ddof(ddof), validation.level(level)
    block = block_of(x, y, weights, data)
    return summarize(
        lambda: [block],
        ddof,
        level=level,
        name_x=name_x or block.x.name,
        name_y=name_y or block.y.name,
        unit_x=unit_x or block.x.unit,
        unit_y=unit_y or block.y.unit,
        dates_x=block.x.dates,
        dates_y=block.y.dates,
        cloud=block,
    )
