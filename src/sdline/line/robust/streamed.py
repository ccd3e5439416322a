"""What robust errors need from every row of a file, summed before its line is known.

Products of up to the fourth degree, of neighbours, and sums over stretches are taken about a rough
line. Each is linear or quadratic in (1, x, y), so it is carried over to the true line afterwards.
"""

from collections import Counter
from copy import copy
from typing import Any

import numpy as np

from sdline.core.columns import Floats
from sdline.line.robust.row_sums import PRODUCTS, RowSums, directions, even_rank

_POWERS = [[tuple(sorted(p + q)) for q in PRODUCTS] for p in PRODUCTS]
_FACTORS = {power: (i, j) for i, row in enumerate(_POWERS) for j, power in enumerate(row)}
_PLACES = np.array([[[*_FACTORS].index(power) for power in row] for row in _POWERS])
_MOST_STRETCHES = 2**12
_MOST_PARTS = 64
_MOST_CANCELLING = 1e12


class StreamedSums:
    """Of a = x and b = y − slope·x, each in a unit of about its own size."""

    def __init__(self, x: Floats, y: Floats, slope: float, calendar: bool) -> None:
        """From the first rows. With a `calendar`, stretches are of x and not of rows."""
        unit_a, unit_b = (float(abs(values).max()) or 1.0 for values in (x, y - slope * x))
        self._to_ab = np.array([[1 / unit_a, 0], [-slope / unit_b, 1 / unit_b]])
        self._calendar, self._exchanged = calendar, False
        self._products, self._steps = np.zeros((6, 6)), np.zeros((2, 2))
        self._counted = Counter[str]()
        self._stretches: list[Floats] = []  # count, Σa, Σb, Σposition
        self._last_pair = x[0], y[0]
        self._last = self._to_ab @ self._last_pair

    def add(self, x: Floats, y: Floats, counts: Any) -> None:
        """Complete pairs, as distances from one origin."""
        terms = np.empty((6, len(x)))
        terms[0] = 1
        _, a, b = terms[:3]
        (per_x, _), (along, per_y) = self._to_ab
        np.multiply(x, along, out=a)
        np.multiply(y, per_y, out=b)
        b += a
        np.multiply(x, per_x, out=a)
        for term, (first, second) in zip(terms[3:], PRODUCTS[3:], strict=True):
            np.multiply(terms[first], terms[second], out=term)
        weighted = terms if counts is None else terms * counts
        self._products += _gram(weighted, terms)
        self._add_stretches(weighted[:3], a)

        steps, first_step = terms[1:3, 1:] - terms[1:3, :-1], terms[1:3, 0] - self._last
        self._steps += np.vecdot(steps[:, None], steps) + np.outer(first_step, first_step)
        self._last = terms[1:3, -1].copy()
        counted = self._counted
        # Once both columns have run both ways, neither is sorted, and more counting is in vain.
        if not all(counted[f"{axis}_{way}"] for axis in "xy" for way in ("rises", "falls")) or (
            2 * counted["x_by_one"] > counted["rows"]
        ):
            moves = (np.diff(v, prepend=at) for v, at in zip((x, y), self._last_pair, strict=True))
            for name, found in directions(*moves).items():
                counted[name] += int(np.count_nonzero(found))
        self._last_pair = x[-1], y[-1]
        counted["rows"] += len(x)

    def _add_stretches(self, sums: Floats, a: Floats) -> None:
        before = self._counted["rows"]
        run = max((before + len(a)) // _MOST_STRETCHES, 1)
        if self._calendar and (a[1:] < a[:-1]).any():
            position = sums[0] * (before + len(a) / 2)
            self._stretches.append(_condensed(np.vstack([sums, position]), a))
        else:
            starts = np.arange(0, len(a), run)
            runs = np.add.reduceat(sums, starts, axis=1)
            self._stretches.append(np.vstack([runs, runs[0] * (before + starts + run / 2)]))
        if len(self._stretches) > _MOST_PARTS:
            held = np.hstack(self._stretches)
            self._stretches = [_condensed(held, held[1 if self._calendar else 3] / held[0])]

    def exchanged(self) -> "StreamedSums":
        """With x and y exchanged."""
        other = copy(self)
        other._to_ab, other._exchanged = self._to_ab[:, ::-1], not self._exchanged
        return other

    @np.errstate(all="ignore")
    def correct(self, sums: RowSums, x: Floats, y: Floats, weights: Floats) -> None:
        """Bring the `sums` of a sample, whose distances from the means these are, to all rows."""
        r, rms_ratio, n = sums.r[0], sums.rms_ratio[0], sums.n[0]
        to_u, to_v = np.diag([1 / sums.sd_x[0], 1 / sums.sd_y[0]])
        from_xy = np.array([to_u, (to_v - r * to_u) * sums.per_rms[0]])
        from_ab = from_xy @ np.linalg.inv(self._to_ab)
        u, e = np.column_stack([-from_ab @ self._products[0, 1:3] / n, from_ab])
        # A wild value can leave the rough line so far from the true one that the sums cancel.
        cancelling = abs(e) @ abs(self._products[:3, :3]) @ abs(e) / n
        for cells in (sums.runs, sums.periods):
            cells.sums[:] = 0
        if cancelling < _MOST_CANCELLING:
            self._replace_order(sums, u, e)
        if not cancelling**2 < _MOST_CANCELLING:
            return

        # To first order, a row moves each estimate by a mix of u·e and (e² − u²) / 2.
        exact = np.array([_product(u, e), (_product(e, e) - _product(u, u)) / 2, [*e, 0, 0, 0]])
        u_at, e_at = from_xy @ [x, y]
        sampled = np.array([u_at * e_at, (e_at**2 - u_at**2) / 2, e_at])
        whole, part = exact @ self._products @ exact.T, (sampled * weights) @ sampled.T
        mixes = {"slope": (1, 0, 0), "height": (0, 0, 1)}
        mixes |= {"fisher_z": (rms_ratio, -r, 0), "log_sd_ratio": (r, rms_ratio, 0)}
        totals = sums.totals
        for name, mix in mixes.items():
            ratio = (mix @ whole @ mix) / (mix @ part @ mix)
            if 0 < ratio < np.inf:  # or else the products overflowed, and the sample must do
                totals[name] *= ratio
                totals[f"{name}_fourth"] *= ratio**2
        if np.isfinite(missed := (whole[0, 2] - part[0, 2]) / n**2):
            totals["slope_by_height"] += missed

    def _replace_order(self, sums: RowSums, u: Floats, e: Floats) -> None:
        totals, from_ab = sums.totals, np.array([u[1:], e[1:]])
        steps = from_ab @ self._steps @ from_ab.T
        totals["du_du"][0], totals["du_de"][0], totals["de_de"][0] = steps[np.triu_indices(2)]
        other_axis = str.maketrans({"x": "y", "y": "x"} if self._exchanged else {})
        for name in ("rows", *directions(u, e)):
            totals[name][0] = self._counted[name[0].translate(other_axis) + name[1:]]
        stretches = np.hstack(self._stretches)
        means = stretches / stretches[0]
        rank = even_rank(u @ means[:3], sums.n[0])
        sums.add_to_cells(0, means[3], rank, stretches[0], u @ stretches[:3], e @ stretches[:3])


def _gram(left: Floats, right: Floats) -> Floats:
    """`left @ right.T`, of the six terms. Equal products, as of a·ab and b·aa, are taken once."""
    return np.take([left[i].dot(right[j]) for i, j in _FACTORS.values()], _PLACES)


def _product(first: Floats, second: Floats) -> Floats:
    """Of two linear forms in (1, a, b), as a form in the six terms."""
    return np.array([first[i] * second[j] + (i != j) * first[j] * second[i] for i, j in PRODUCTS])


def _condensed(stretches: Floats, key: Floats) -> Floats:
    """Those whose keys are close, added together."""
    share = np.nan_to_num((key - key.min()) / np.ptp(key))
    cells = (share * _MOST_STRETCHES).astype(np.intp)
    sums = np.array([np.bincount(cells, row) for row in stretches])
    return np.asarray(sums[:, sums[0] > 0])
