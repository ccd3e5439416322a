"""The robust errors of one fit, from its rows in memory or from what its pass over a file kept."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from sdline.core.blocks import Block
from sdline.line.robust.dependence import is_calendar
from sdline.line.robust.errors import Errors, errors_of
from sdline.line.robust.row_sums import PIECE_ROWS, RowSums
from sdline.line.sampling import Sample

if TYPE_CHECKING:
    from sdline.line.summary import Summary


@np.errstate(all="ignore")
def errors_of_fit(summary: Summary) -> Errors | None:
    """None without the fit's own points, or if the caller has changed them since."""
    cloud = summary.cloud
    if summary.moments is None or not isinstance(cloud, Block | Sample):
        return None
    if isinstance(cloud, Block):
        return errors_of_blocks(summary, [cloud])[0]
    sums, points = _no_rows_yet(summary), cloud.scatter()
    z_x, z_y = points.z_scores(summary)
    x, y = z_x * summary.sd_x, z_y * summary.sd_y
    sums.add(x, y, points.stands_for, points.precisions if np.ndim(points.precisions) else None)
    if points.sampled and cloud.streamed is not None:
        cloud.streamed.correct(sums, x, y, points.stands_for)
    return errors_of(sums, summary.independent).at(0)


@np.errstate(all="ignore")
def errors_of_blocks(
    summary: Summary, blocks: Iterable[Block], *, both_ways: bool = False
) -> list[Errors | None]:
    """From every row: those of y on x, and `both_ways`, of x on y too."""
    lines = [summary, summary.swap()] if both_ways and summary.r is not None else [summary]
    sums = [_no_rows_yet(line) for line in lines]
    for block in blocks:
        for _, piece in block.pieces(8 * PIECE_ROWS):
            _, x, y, *weights = about_the_means(summary, piece)
            for own, (across, up) in zip(sums, ((x, y), (y, x)), strict=False):
                own.add(across, up, *weights)
    return [
        errors_of(own, summary.independent).at(0) if own.are_of_the_fit().all() else None
        for own in sums
    ]


def _no_rows_yet(line: Summary) -> RowSums:
    return RowSums(line.estimates, is_calendar(line.estimates, line.dates_x))


def about_the_means(summary: Summary, block: Block) -> tuple[Any, ...]:
    """Which rows count; their x and y; and their counts and relative precisions, or None."""
    moments, (keep, weights, _) = summary.exact_moments(), block.complete()
    x, y = block.x.less(moments.mean_x), block.y.less(moments.mean_y)
    if not keep.all():
        x, y = x[keep], y[keep]
    if block.precision and summary.weights:
        return keep, x, y, None, weights / summary.weights.mean
    return keep, x, y, weights, None


def has_its_points(summary: Summary) -> bool:
    """Whether `cloud` still holds the rows that were fitted."""
    if isinstance(summary.cloud, Block) and summary._both_errors:
        return errors_of_fit(summary) is not None
    return summary.cloud is not None and summary._errors is not None


def exchanged(summary: Summary) -> Summary:
    """`swap`, with the points."""
    cloud, swapped, errors = summary.cloud, summary.swap(), summary._both_errors[1:]
    swapped = swapped._with(independent=summary.independent)
    if summary.moments is None or not isinstance(cloud, Block | Sample):
        return swapped.over(None, *errors)
    if isinstance(cloud, Sample):
        return swapped.over(cloud.exchanged(), *errors)
    return swapped.over(cloud._replace(x=cloud.y, y=cloud.x), *errors)
