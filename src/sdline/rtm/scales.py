"""Whether before and after are on one scale, without which their difference is not a change."""

from typing import NamedTuple

from sdline.core.findings import Finding
from sdline.line.summary import Summary
from sdline.rtm.givens import Population
from sdline.views.numbers import number

# A group picked from a narrow band may have an SD ratio of 10, and a cure may move a mean by 5
# SDs. Neither does both.
_SD_RATIO, _SDS_APART = 4, 3
_RESCALED_SD, _RESCALED_MEAN = 10, 3


class Summaries(NamedTuple):
    mean_x: float
    sd_x: float
    mean_y: float
    sd_y: float


def no_change(reason: str) -> Finding:
    return Finding("different_scales", f"{reason} So nothing here is called a change.")


def different_scales(
    of: Summaries | Summary | Population, unit_x: str | None = "", unit_y: str | None = ""
) -> str:
    """A sentence that says why they are not one measure; empty if they may be.

    Where both units are stated, they settle it.

    >>> different_scales(Population(mean_x=1100, sd_x=200, mean_y=3, sd_y=0.5, r=0.4))
    'Before and after look like different scales (means 1100 and 3, SDs 200 and 0.5).'
    """
    if unit_x and unit_y:
        first, second = ("".join(u.lower().split()).rstrip("s.") for u in (unit_x, unit_y))
        differ = f"Before and after are on different scales ({unit_x} and {unit_y})."
        return "" if first == second else differ
    (narrow, near), (wide, far) = sorted([(of.sd_x, of.mean_x), (of.sd_y, of.mean_y)])
    apart = wide > _SD_RATIO * narrow and abs(far - near) > _SDS_APART * wide
    rescaled = wide > _RESCALED_SD * narrow and abs(far) > _RESCALED_MEAN * abs(near)
    if not (apart or rescaled):
        return ""
    means = f"{number(of.mean_x)} and {number(of.mean_y)}"
    sds = f"{number(of.sd_x)} and {number(of.sd_y)}"
    return f"Before and after look like different scales (means {means}, SDs {sds})."
