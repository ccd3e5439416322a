"""Each unit's values over time, made ready for a regression: gaps filled, old periods averaged."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from sdline.rtm.rows import Flags, Floats
from sdline.rtm.treatment.regression import Regressions

MOST_TERMS = 12
_UNITS_PER_TERM = 5
_FEWEST_TO_REGRESS = 10


@dataclass(frozen=True, kw_only=True, eq=False)
class History:
    """A row for each period, oldest first, and a column for each unit."""

    before: Floats
    """With no gaps."""
    after: Floats
    """With NaN in the gaps."""
    treated: Flags
    kept: Flags
    """Which of the table's units these are."""
    names_before: tuple[str, ...]
    names_after: tuple[str, ...]

    @property
    def is_several(self) -> bool:
        return len(self.before) + len(self.after) > 2

    @cached_property
    def regressions(self) -> Regressions:
        return Regressions(self.terms(), self.mean_after(), self.treated)

    def mean_after(self) -> Floats:
        """Each unit's. A gap is allowed for by how the untreated stood in that period."""
        if not np.isnan(self.after).any():
            return np.asarray(self.after.mean(axis=0))
        usual = np.nanmean((self.after - self.before[-1])[:, ~self.treated], axis=1)
        return np.asarray(np.nanmean(self.after - usual[:, None], axis=0) + usual.mean())

    def terms(self) -> Floats:
        """The periods before. If they are too many for the units, older ones go in longer runs."""
        count = len(self.before)
        most = min(max(int((~self.treated).sum()) // _UNITS_PER_TERM, 2), MOST_TERMS)
        if count <= most:
            return self.before
        ages = np.maximum(np.geomspace(1, count, most).round(), np.arange(1, most + 1))
        edges = [count - int(age) for age in ages[::-1]]
        return np.array([self.before[a:b].mean(axis=0) for a, b in pairwise([*edges, count])])


def fill_gaps(values: Floats) -> Floats:
    """Each gap is predicted from the unit's nearest value on either side, and its mean.

    The prediction is a regression among the units that have that period. A value copied from next
    door would be as extreme as its source, and so hide regression to the mean.
    """
    known = ~np.isnan(values)
    if known.all():
        return values
    count, levels = len(values), np.nanmean(values, axis=1)
    own = np.where(known, values - levels[:, None], 0)
    totals, counts = own.sum(axis=0), known.sum(axis=0)
    places = np.arange(count)[:, None]
    latest = np.maximum.accumulate(np.where(known, places, -1))
    soonest = np.minimum.accumulate(np.where(known, places, count)[::-1])[::-1]
    filled, units = values.copy(), np.arange(values.shape[1])
    for at in np.flatnonzero(~known.all(axis=1)):
        others = counts - known[at]
        mean = (totals - own[at]) / np.maximum(others, 1)
        design = [np.ones_like(mean), mean]
        for nearest, side in ((latest, at - 1), (soonest, at + 1)):
            if 0 <= side < count:
                is_there = (nearest[side] >= 0) & (nearest[side] < count)
                design.append(np.where(is_there, own[nearest[side] % count, units], mean))
        terms, taught = np.array(design).T, known[at] & (others > 0)
        if taught.sum() >= _FEWEST_TO_REGRESS:
            terms[:, 0] = mean.std() or 1  # on the others' scale, so that none is lost to rounding
            guess = terms @ np.linalg.lstsq(terms[taught], own[at, taught], rcond=1e-9)[0]
        else:
            guess = mean + (np.mean((own[at] - mean)[taught]) if taught.any() else 0)
        filled[at, ~known[at]] = levels[at] + guess[~known[at]]
    return filled
