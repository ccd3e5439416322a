"""The one pass over the rows that robust errors need, for one sample or for many groups at once.

Rows arrive in the units of their own group's fit: u and v are x and y in SDs (over n) from their
means, and e is the residual in r.m.s. errors. Rows may come in any number of pieces.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import combinations_with_replacement
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import Floats, Indices, run_starts
from sdline.core.moments import Estimates

ESTIMATES = ("slope", "height", "fisher_z", "log_sd_ratio")
"""What is given an error. `height` is the line's, at the mean of x."""

PRODUCTS = list(combinations_with_replacement(range(3), 2))
"""The factors of 1, a, b, a², ab and b², as places in (1, a, b)."""

PIECE_ROWS = 2**14  # whose working stays in the processor's cache, and whose counts fit 16 bits
FEWEST_IN_A_SERIES = 10

_MOST_RUNS, _MOST_PERIODS = 24, 200
LEAST_LEFT = 1e-10  # of a sum of squares, once a point is out; less is rounding error
EXACT_LINE = 1e-12  # √(1 − r²)
_SAME_ROWS = 1e-6
_OFF_GRID = 0.004  # a mean square, in steps; months of unequal length stay below it
_LEAST_BY_ONE = 0.6  # of the steps from row to row
_LONG_STRETCH = 16  # rows; from here it pays to add up a cell's rows before they go into it


class Cells:
    """Sums over each group's consecutive stretches, of rows or of time. The first is a count."""

    def __init__(self, n: Floats, most: int, sums: int) -> None:
        self.sizes = np.where(n >= FEWEST_IN_A_SERIES, np.minimum(n, most), 1).astype(np.intp)
        self.starts = self.sizes.cumsum() - self.sizes
        self.sums = np.zeros((sums, self.sizes.sum()))

    def add(self, of_rows: Callable[[Any], Any], share: Floats, *values: Floats) -> None:
        """`share` is how far along its group each row lies, from 0 to 1.

        `of_rows` turns a value for each group into one for each row.
        """
        size = of_rows(self.sizes)
        cells = (share * size).astype(np.intp).clip(0, size - 1) + of_rows(self.starts)
        if np.count_nonzero(cells[1:] != cells[:-1]) < len(cells) // _LONG_STRETCH:
            starts = run_starts(cells)
            cells, values = cells[starts], tuple(np.add.reduceat(each, starts) for each in values)
        for total, each in zip(self.sums, values, strict=True):
            np.add.at(total, cells, each)


class _Piece:
    """Some rows in order of group: which groups are present, and where each one's rows lie."""

    def __init__(self, rows: int, groups: Indices | None) -> None:
        self.starts = np.zeros(1, np.intp) if groups is None else run_starts(groups)
        self.groups = self.starts if groups is None else groups[self.starts]
        self.ends = np.append(self.starts[1:], rows)
        self.lengths = self.ends - self.starts

    def of_rows(self, of_groups: NDArray[Any]) -> Any:
        return self.repeated(of_groups[self.groups])

    def repeated(self, of_present: NDArray[Any]) -> Any:
        """For each row, its group's value. One number serves a piece of one group."""
        return of_present[0] if len(of_present) == 1 else of_present.repeat(self.lengths)

    def sum(self, term: NDArray[Any]) -> Any:
        return np.add.reduceat(term, self.starts, dtype=np.uint16 if term.dtype == bool else float)

    def steps(self, values: Floats, last: Floats) -> Floats:
        """From the row before in the same group, whose value in `last` is brought up to date."""
        steps = np.empty(len(values))
        np.subtract(values[1:], values[:-1], out=steps[1:])
        before = last[self.groups]
        steps[self.starts] = np.where(np.isnan(before), 0, values[self.starts] - before)
        last[self.groups] = values[self.ends - 1]
        return steps


class Standardized:
    """What turns x and y into u, v and e. Each attribute has an entry for each group."""

    @np.errstate(all="ignore")
    def __init__(self, estimates: Estimates) -> None:
        self.n = n = np.atleast_1d(estimates.n).astype(float)
        self.r = np.nan_to_num(np.atleast_1d(estimates.r))
        self.rms_ratio = np.atleast_1d(estimates.rms_ratio).astype(float)
        over_n = np.sqrt((n - estimates.ddof) / n)
        self.sd_x = estimates.sd_x * over_n
        self.sd_y = np.where(estimates.sd_y > 0, estimates.sd_y * over_n, 1)
        self.per_rms = np.where(self.rms_ratio > EXACT_LINE, 1 / self.rms_ratio, 0)


class RowSums(Standardized):
    """Each of `totals` has an entry for each group. In a `calendar`, x is known to be a time."""

    def __init__(self, estimates: Estimates, calendar: Any) -> None:
        super().__init__(estimates)
        n, self._calendar = self.n, np.broadcast_to(calendar, self.n.shape)
        self.totals = defaultdict[str, Floats](lambda: np.zeros(len(n)))
        self.runs, self.periods = Cells(n, _MOST_RUNS, 3), Cells(n, _MOST_PERIODS, 2)
        self._last = np.full((4, len(n)), np.nan)

    @np.errstate(all="ignore")
    def add(
        self,
        x: Floats,
        y: Floats,
        counts: Any = None,
        precisions: Any = None,
        groups: Indices | None = None,
    ) -> None:
        """Complete pairs, as distances from their means.

        `precisions` are multiples of their group's average. `groups` must be in rising order.
        """
        columns: tuple[Any, ...] = x, y, counts, precisions, groups
        for start in range(0, len(x), PIECE_ROWS):
            piece = slice(start, start + PIECE_ROWS)
            pieces: list[Any] = [None if a is None else a[piece] for a in columns]
            self._add_piece(*pieces)

    def _add_piece(self, x: Floats, y: Floats, counts: Any, precisions: Any, groups: Any) -> None:
        """Each term is summed as soon as it is made, so that few arrays are alive at once."""
        piece, totals = _Piece(len(x), groups), self.totals
        present, of_rows = piece.groups, piece.of_rows
        weights = counts if precisions is None else precisions

        def add(name: str, term: NDArray[Any], weights: Any = counts) -> None:
            totals[name][present] += piece.sum(term if weights is None else term * weights)

        n, r = of_rows(self.n), of_rows(self.r)
        u, v = x / of_rows(self.sd_x), y / of_rows(self.sd_y)
        totals["n"][present] += piece.lengths if weights is None else piece.sum(weights)
        add("u", u, weights)
        add("v", v, weights)
        for name, first, second in (("uu", u, u), ("uv", u, v), ("vv", v, v)):
            add(name, first * second, weights)

        e = (v - r * u) * of_rows(self.per_rms)
        share = 1 / (n - 1) if precisions is None else precisions / (n - precisions)
        changes = _leave_one_out(u, e, share, r, of_rows(self.rms_ratio))
        add("slope_by_height", changes[0] * changes[1])
        for name, change in zip(ESTIMATES, changes, strict=True):
            add(name, np.square(change, out=change))
            add(f"{name}_fourth", np.square(change, out=change))

        # Evenly spaced values, in whatever order, have these ranks: 0.5, 1.5 and so on.
        rank = even_rank(u, n)
        add("off_grid", (rank - np.floor(rank) - 0.5) ** 2)
        if precisions is not None:  # neighbours are compared in units of their own spread
            root = np.sqrt(precisions)
            u, e = u * root, e * root
            add("scaled_u", u)
            add("scaled_e", e)
        dx, dy, du, de = map(piece.steps, (x, y, u, e), self._last)
        for name, found in directions(dx, dy).items():
            add(name, found, None)
        for name, first, second in (("du_du", du, du), ("du_de", du, de), ("de_de", de, de)):
            add(name, first * second, None)

        position = np.arange(0.5, len(x)) + piece.repeated(totals["rows"][present] - piece.starts)
        totals["rows"][present] += piece.lengths
        sums = (np.ones(len(x)), u, e) if counts is None else (counts * 1.0, counts * u, counts * e)
        self.runs.add(of_rows, position / n, *sums)
        if self.timed(present, self.n[present] - totals["rows"][present]).any():
            self.periods.add(of_rows, rank / n, *sums[::2])

    def add_to_cells(self, group: int, position: Floats, rank: Floats, *sums: Floats) -> None:
        """`sums` are the count, Σu and Σe of what lies at each place among the rows and in x."""
        self.runs.add(itemgetter(group), position / self.n[group], *sums)
        self.periods.add(itemgetter(group), rank / self.n[group], *sums[::2])

    def timed(self, groups: Any = slice(None), rows_to_come: Any = 0) -> NDArray[np.bool_]:
        """Whether x is a date, evenly spaced or a row's number, or `rows_to_come` may show it."""
        n, totals = self.n[groups], self.totals
        evenly_spaced = totals["off_grid"][groups] < _OFF_GRID * n
        counts_rows = totals["x_by_one"][groups] + rows_to_come > _LEAST_BY_ONE * n
        return np.asarray(self._calendar[groups] | evenly_spaced | counts_rows)

    @np.errstate(all="ignore")
    def are_of_the_fit(self) -> NDArray[np.bool_]:
        """Whether the rows still give each group's summaries. The caller may have changed them."""
        expected = {"n": 1, "u": 0, "v": 0, "uu": 1, "uv": self.r}
        expected["vv"] = self.r**2 + self.rms_ratio**2
        gaps = [abs(self.totals[name] / self.n - value) for name, value in expected.items()]
        return np.asarray(np.max(gaps, axis=0) < _SAME_ROWS)


def even_rank(u: Floats, n: Any) -> Floats:
    return np.asarray(u * np.sqrt((n * n - 1) / 12) + n / 2)


def directions(step_x: Floats, step_y: Floats) -> dict[str, Any]:
    """What shows a sorted column, or an x that counts the rows."""
    return {
        "x_rises": step_x > 0,
        "x_falls": step_x < 0,
        "y_rises": step_y > 0,
        "y_falls": step_y < 0,
        "x_by_one": abs(abs(step_x) - 1) < 1e-6,
    }


def _leave_one_out(u: Floats, e: Floats, share: Any, r: Any, rms_ratio: Any) -> tuple[Floats, ...]:
    """How far each row moves each of `ESTIMATES`. All but Fisher's z are over √(1 − r²).

    `share` is the row's weight over that of the other rows. For the line, the sum of a change's
    squares is HC3 (MacKinnon and White, 1985); the jackknife takes (n − 1) / n of it. A row without
    which x is constant says nothing, and adds 0.
    """
    sxx_left = 1 - u * u * share
    silent = np.flatnonzero(~(sxx_left > LEAST_LEFT))
    pull = share / sxx_left
    pull[silent] = 0
    height = pull * e
    slope = height * u
    sse_lost = height * e
    sse_left = (1 - sse_lost).clip(LEAST_LEFT, np.inf)  # faster than `maximum`
    # Fisher's z is asinh(r / √(1 − r²)), a form that keeps its digits in a close fit.
    ratio = r / rms_ratio
    fisher_z = np.arcsinh(ratio) - np.arcsinh((ratio - slope) * np.sqrt(sxx_left / sse_left))
    fisher_z[silent] = 0
    growth = rms_ratio * (rms_ratio * (pull * u * u - sse_lost) - 2 * r * slope)
    log_sd_ratio = np.log1p(growth.clip(LEAST_LEFT - 1, np.inf)) * (-0.5 / rms_ratio)
    return slope, height, fisher_z, log_sd_ratio
