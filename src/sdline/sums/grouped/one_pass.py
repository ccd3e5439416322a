"""A block of rows reduced to moments for each slot, in one pass.

A slot's rows are added in their own order, `RUN` at a time, and the runs are then added pairwise,
so that rounding does not grow with the group. NumPy here and Numba in `compiled` keep to that
order, and so agree to the last bit, on any number of threads.
"""

from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdline.core.blocks import Block
from sdline.core.columns import Floats, Indices, split_integers
from sdline.core.errors import SdlineError
from sdline.core.moments import Moments
from sdline.core.threads import in_threads, thread_count
from sdline.sums.grouped.moments import Codes, Reduced, from_sums, merge_parts, runs, terms

RUN = 512
ROWS, ORIGIN_X, ORIGIN_Y = 5, 6, 7
"""The columns of a slot's line of the table, after its five sums."""

_MOST_SPANS = 8
_SPAN_ROWS = 2**16
_ROWS_TO_REPAY_A_MERGE = 200  # rows per group in a span; with fewer, merging costs more
_PIECE = 2**15


class RunningSums(NamedTuple):
    table: Floats
    """A line for each slot: the sums of its unfinished run, its complete rows and its origin."""
    weights: Floats
    dropped: Indices
    example_rows: Indices
    """One more than the position of some row of the slot; 0 if it has none."""

    @classmethod
    def empty(cls, size: int) -> "RunningSums":
        room = np.zeros(size * 8 + 8)
        start = -room.ctypes.data % 64 // 8  # so that each slot fills one line of the cache
        table = room[start : start + size * 8].reshape(size, 8)
        return cls(table, np.zeros(size), np.zeros(size, np.int64), np.zeros(size, np.int64))


def reduce_groups(block: Block, codes: Codes, compiled: bool) -> Reduced:
    """With few slots, threads take a span of rows each. With many, each takes some of the slots."""
    total = len(codes.values)
    count = min(total // max(_ROWS_TO_REPAY_A_MERGE * codes.size, _SPAN_ROWS), _MOST_SPANS) // 2 * 2
    if not count:
        return _reduce_span(block, codes, slice(0, total), compiled, thread_count())
    cuts = [total * at // count for at in range(count + 1)]
    spans = [slice(*ends) for ends in pairwise(cuts)]
    parts = in_threads(lambda span: _reduce_span(block, codes, span, compiled, 1), spans)
    rows = np.concatenate([part.first_rows for part in parts])
    merged = merge_parts([part[:2] for part in parts], codes.take(rows))
    return merged._replace(first_rows=rows[merged.first_rows])


def _reduce_span(block: Block, codes: Codes, span: slice, compiled: bool, threads: int) -> Reduced:
    running = RunningSums.empty(codes.size)
    if compiled:
        from sdline.sums.grouped.compiled import add_rows

        shares = pairwise(codes.size * share // threads for share in range(threads + 1))
        logs = in_threads(lambda own: add_rows(running, block, codes, span, own), list(shares))
        finished = np.concatenate(logs)
    else:
        finished = _add_rows(running, block, codes, span)
    slots = finished[:, ROWS].astype(np.int64)
    order, starts = runs(Codes(slots, codes.size))
    with np.errstate(all="ignore"):
        sums = np.add.reduceat(np.ascontiguousarray(finished[order, :ROWS].T), starts, axis=1)
        running.table[slots[order[starts]], :ROWS] += sums.T
    return _reduced(running, weighted=block.weights is not None)


def _reduced(running: RunningSums, weighted: bool) -> Reduced:
    used = np.flatnonzero(running.example_rows != 0)
    fields = np.empty((len(Moments._fields), len(used)))

    @np.errstate(all="ignore")
    def fill(piece: slice) -> None:
        *sums, n, origin_x, origin_y = running.table.take(used[piece], axis=0).T
        n = running.weights[used[piece]] if weighted else n
        for field, values in zip(fields, from_sums(n, (origin_x, origin_y), sums), strict=True):
            field[piece] = values

    in_threads(fill, [slice(start, start + _PIECE) for start in range(0, len(used), _PIECE)])
    return Reduced(Moments(*fields), running.dropped[used], running.example_rows[used] - 1)


def refuse_bad_values(block: Block) -> None:
    """Names the first such row of the whole block, whichever thread met one first."""
    block.take(slice(None)).refuse_bad_values()


@np.errstate(all="ignore")
def _add_rows(running: RunningSums, block: Block, codes: Codes, span: slice) -> Floats:
    """Returns a line for each finished run: its five sums, then its slot."""
    piece, codes = block.take(span), codes.take(span)
    try:
        piece.refuse_bad_values()
    except SdlineError:
        refuse_bad_values(block)
    keep, counts, _ = piece.complete()
    slots = codes.slots()
    running.example_rows[slots[::-1]] = np.arange(span.stop, span.start, -1)
    left_out: Any = 1
    if piece.weights is not None:
        left_out = piece.pairs_in(piece.weights.less(Fraction(0))[~keep]).astype(np.int64)
        np.add.at(running.weights, slots[keep], np.asarray(counts, float))
    np.add.at(running.dropped, slots[~keep], left_out)

    order, starts = runs(Codes(slots[keep], codes.size))
    rows, lengths = np.flatnonzero(keep)[order], np.diff(starts, append=len(order))
    used = slots[rows[starts]]
    gaps = []
    for place, column in ((ORIGIN_X, piece.x), (ORIGIN_Y, piece.y)):
        values = column.values[rows]
        origins = running.table[used, place] = values[starts].astype(float)
        gaps.append(gaps_from(values, np.repeat(origins, lengths)))
    running.table[used, ROWS], running.example_rows[used] = lengths, span.start + rows[starts] + 1

    run_counts = lengths // RUN + 1  # the last is unfinished, and may be empty
    last_runs = np.cumsum(run_counts) - 1
    run_of_row = np.arange(len(rows)) + np.repeat(
        (last_runs - lengths // RUN) * RUN - starts, lengths
    )
    run_of_row //= RUN
    sums = np.empty((int(run_counts.sum()), ROWS + 1))
    for place, term in enumerate(terms(1.0 if counts is None else counts[order], *gaps)):
        sums[:, place] = np.bincount(run_of_row, term, len(sums))
    sums[:, ROWS] = np.repeat(used, run_counts)
    running.table[used, :ROWS] = sums[last_runs, :ROWS]
    return np.delete(sums, last_runs, axis=0)


def gaps_from(values: NDArray[Any], origins: Floats) -> Any:
    if values.dtype.kind in "iu" and values.itemsize == 8:
        high, low = split_integers(values)
        return (high - origins) + low
    return values.astype(float, copy=False) - origins
