"""From each group's float moments to its `Estimates`, by finer sums where floats fall short."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sdline.core import formulas
from sdline.core.columns import Column, Indices
from sdline.core.errors import SdlineError
from sdline.core.moments import Estimates, Moments
from sdline.core.threads import in_threads
from sdline.groups.close_fits import close_fits
from sdline.groups.rows import Rows
from sdline.sums.exact import ExactSums
from sdline.sums.grouped.moments import take
from sdline.sums.residuals import is_close_fit
from sdline.sums.two_pass import SHORT_ROWS, keeps_line, keeps_spread

_PIECE = 2**15  # groups whose working stays in the processor's cache


class Units(NamedTuple):
    """How stored values become true ones, as in `Column`: dates are stored as ticks, for one."""

    origin_x: Fraction | int = 0
    scale_x: Fraction | int = 1
    origin_y: Fraction | int = 0
    scale_y: Fraction | int = 1

    @classmethod
    def of(cls, x: Column, y: Column) -> Self:
        return cls(x.origin, x.scale, y.origin, y.scale)

    def exactly(self, moments: Moments) -> Moments:
        return moments.exact().map_x(*self[:2]).map_y(*self[2:])

    def roughly(self, moments: Moments) -> Moments:
        if self == Units():
            return moments
        return moments.map_x(*map(float, self[:2])).map_y(*map(float, self[2:]))

    def scaled(self, b: Estimates) -> Estimates:
        """In true units, where both origins are 0."""
        return b.scaled(float(self.scale_x), float(self.scale_y))


@dataclass(frozen=True, slots=True, eq=False)
class Corrections:
    """What replaces the floats' answer in some groups."""

    patches: list[tuple[Indices, Estimates]] = field(default_factory=list)
    refusals: dict[int, str] = field(default_factory=dict)
    """Why a group whose x varies still has no line."""


def _pieces(size: int) -> list[slice]:
    return [slice(start, start + _PIECE) for start in range(0, size, _PIECE)]


def imprecise_groups(moments: Moments, units: Units) -> Indices:
    """The groups whose float moments cannot be trusted."""

    @np.errstate(all="ignore")
    def among(piece: slice) -> Any:
        m = units.roughly(take(moments, piece))
        line = keeps_line(m)
        suspect = np.flatnonzero(~(keeps_spread(m) & line))
        # Two points, or a constant column, leave no residuals to lose: the SDs are all that count.
        m = take(m, suspect)
        flat_x, flat_y = (noise[piece][suspect] == 0 for noise in moments[-2:])
        uncorrelated = m._replace(sxx=m.sxx + flat_x, sxy=0, syy=m.syy + flat_y)
        precise = keeps_spread(uncorrelated) & (flat_x | flat_y | ((m.n == 2) & line[suspect]))
        return piece.start + suspect[~precise]

    return np.concatenate([np.zeros(0, np.int64), *in_threads(among, _pieces(len(moments.n)))])


@np.errstate(all="ignore")
def corrections(
    moments: Moments, rows: Rows, units: Units, ddof: int, precision: bool
) -> Corrections:
    """For the groups that need them, by the cheapest method that keeps their digits."""
    found, groups = Corrections(), imprecise_groups(moments, units)
    if len(groups) and not precision and rows.whole():
        left = []
        for piece in (groups[span] for span in _pieces(len(groups))):
            sums = ExactSums(len(piece))
            done = sums.recover(take(moments, piece))
            _correct(found, piece, moments.n[piece], sums, done, units, ddof)
            left.append(piece[~done])
        groups = np.concatenate(left)
    close = groups[is_close_fit(take(moments, groups))]
    if moments.n[close].sum() > SHORT_ROWS and units.origin_x == units.origin_y == 0:
        estimates, good = close_fits(take(moments, close), rows, close, ddof)
        found.patches.append((close[good], units.scaled(estimates_at(estimates, good))))
        groups = np.setdiff1d(groups, close[good], assume_unique=True)
    if len(groups):
        sums = ExactSums(len(groups))
        for block, places in rows.of_groups(groups):
            keep, counts, _ = block.complete()
            sums.add(block.x.values[keep], block.y.values[keep], counts, places[keep])
        _correct(found, groups, moments.n[groups], sums, np.ones(len(groups), bool), units, ddof)
    return found


def _correct(
    found: Corrections,
    groups: Indices,
    n: Any,
    sums: ExactSums,
    ready: Any,
    units: Units,
    ddof: int,
) -> None:
    as_arrays = ready & sums.in_range() & (units.origin_x == units.origin_y == 0)
    for span in _pieces(len(groups)):
        piece = span.start + np.flatnonzero(as_arrays[span])
        found.patches.append((groups[piece], units.scaled(sums.estimates(piece, n[piece], ddof))))
    for place in np.flatnonzero(ready & ~as_arrays):
        moments = units.exactly(sums.moments(int(place))).reweighted(int(n[place]))
        estimates = Estimates(moments.n, ddof, *[np.nan] * (len(Estimates._fields) - 2))
        try:
            if moments.sxx:
                estimates = Estimates.rounded(moments, ddof)
            else:
                sd_y = formulas.sd(moments.syy, moments.n, ddof) if moments.syy else 0
                means = {"mean_x": float(moments.mean_x), "mean_y": float(moments.mean_y)}
                estimates = estimates._replace(**means, sd_x=0.0, sd_y=float(min(sd_y, 2**1023)))
        except SdlineError as error:
            found.refusals[int(groups[place])] = str(error)
        found.patches.append((groups[place : place + 1], estimates))


@np.errstate(all="ignore")
def estimates_of(moments: Moments, units: Units, ddof: int, corrected: Corrections) -> Estimates:
    """In arrays, with NaN for what a group does not define."""
    n = moments.n
    fields: NDArray[Any] = np.empty((len(Estimates._fields) - 2, len(n)))

    @np.errstate(all="ignore")
    def fill(piece: slice) -> None:
        _store(fields, piece, Estimates.of(units.roughly(take(moments, piece)), ddof))

    in_threads(fill, _pieces(len(n)))
    for groups, patch in corrected.patches:
        _store(fields, groups, patch)
    estimates = Estimates(n, ddof, *fields)
    special = np.flatnonzero((n <= 2) | (estimates.sd_x == 0) | (estimates.sd_y == 0))
    _store(fields, special, _degenerate(Estimates(n[special], ddof, *fields[:, special])))
    return estimates


def estimates_at(estimates: Estimates, groups: Indices) -> Estimates:
    return Estimates(*(each[groups] if np.ndim(each) else each for each in estimates))


def _store(fields: NDArray[Any], groups: Any, estimates: Estimates) -> None:
    for row, values in zip(fields, estimates[2:], strict=True):
        row[groups] = values


def _degenerate(b: Estimates) -> Estimates:
    """The conventions of `Summary` for two points and for constant y; no line for the rest."""
    flat, lineless = b.sd_y == 0, ~(b.sd_x > 0) | (b.n < 2)

    def line(values: Any, if_flat: Any) -> Any:
        return np.where(lineless, np.nan, np.where(flat, if_flat, values))

    return b._replace(
        mean_x=np.where(b.n > 0, b.mean_x, np.nan),
        mean_y=np.where(b.n > 0, b.mean_y, np.nan),
        sd_x=np.where(b.n > b.ddof, b.sd_x, np.nan),
        sd_y=np.where(b.n > b.ddof, b.sd_y, np.nan),
        r=line(np.sign(b.r), np.nan),
        rms_ratio=line(0, 0),
        slope=line(b.slope, 0),
        intercept=line(b.intercept, b.mean_y),
        slope_x_on_y=line(b.slope_x_on_y, np.nan),
        intercept_x_on_y=line(b.intercept_x_on_y, np.nan),
    )
