"""Codes for long columns of scattered numbers or of text. Importing this loads Numba.

Each thread numbers the keys of its own rows. They are then sorted, so the codes do not depend on
the threads. For numbers, Polars' join and Numba's own dict take about four times the work. For
text, Polars' `Categorical` is as quick with few keys, but not with 100,000 or more.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import Indices
from sdline.core.threads import in_threads, thread_count
from sdline.sums.compiling import kernel
from sdline.sums.grouped.compiled import as_one_of
from sdline.sums.grouped.moments import Codes
from sdline.sums.grouped.prefetch import AHEAD, prefetch

_PIECE_ROWS = 2**18
_FIRST_BITS = 14
_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio: Knuth's multiplicative hash


def text_codes(column: Any) -> Codes | None:
    """For a Polars column of text, by its hashes. None if two texts share one."""
    hashes = np.empty(len(column), np.uint64)
    spans = [slice(at, at + _PIECE_ROWS) for at in range(0, len(column), _PIECE_ROWS)]
    in_threads(lambda rows: np.copyto(hashes[rows], column[rows].hash().to_numpy()), spans)
    shares = _Shares(hashes)
    found = hashes[shares.first_rows]
    labels = column[shares.first_rows[_numbered(found)[1]]].sort(nulls_last=True).rechunk()
    # With the sorted labels first, order of appearance is rank. Polars' `arg_sort` is far slower.
    ranks = _numbered(np.concatenate([labels.hash().to_numpy(), found]))[0][len(labels) :]
    codes = shares.ranked(ranks)
    same = in_threads(lambda rows: labels[codes[rows].view(np.uint32)].equals(column[rows]), spans)
    return Codes(codes, len(labels)) if all(same) else None


def number_codes(values: NDArray[Any]) -> Codes:
    shares = _Shares(as_one_of(values, np.dtype(f"{values.dtype.kind}8")).view(np.uint64))
    distinct, ranks = np.unique(values[shares.first_rows], return_inverse=True)
    return Codes(shares.ranked(ranks.astype(np.int32)), len(distinct))


class _Shares:
    """A share of the rows for each thread, with the keys numbered within each share."""

    def __init__(self, words: NDArray[np.uint64]) -> None:
        self._codes = np.empty(len(words), np.int32)
        ends = np.linspace(0, len(words), thread_count() + 1).astype(int)
        self._shares = [slice(*both) for both in pairwise(ends)]
        found = in_threads(
            lambda rows: rows.start + _numbered(words[rows], self._codes[rows])[1], self._shares
        )
        self._cuts = np.cumsum([len(rows) for rows in found])
        self.first_rows = np.concatenate(found)

    def ranked(self, ranks: NDArray[np.int32]) -> NDArray[np.int32]:
        """A rank for every row, given one for each of `first_rows`."""
        parts = zip(self._shares, np.split(ranks, self._cuts), strict=False)
        in_threads(lambda part: _recode(self._codes[part[0]], part[1]), list(parts))
        return self._codes


def _numbered(words: NDArray[np.uint64], into: Any = None) -> tuple[NDArray[np.int32], Indices]:
    """Codes in order of first appearance, and the first row of each."""
    codes = np.empty(len(words), np.int32) if into is None else into
    return codes, _number_keys(as_one_of(words, np.uint64), codes)


@kernel
def _number_keys(words: Any, codes: Any) -> Any:
    first_rows = np.empty(len(words), np.int64)
    row, count, bits = 0, 0, _FIRST_BITS
    while row < len(words):
        table = np.zeros((2**bits, 2), np.uint64)
        address, beyond_cache = np.int64(table.ctypes.data), bits > _FIRST_BITS
        for code in range(count):
            word = words[first_rows[code]]
            slot = _slot(table, word, bits)
            table[slot, 0], table[slot, 1] = word, code + 1
        while row < len(words) and count < len(table) // 4:
            if beyond_cache:
                soon = words[min(row + AHEAD, len(words) - 1)]
                prefetch(address + 16 * np.int64(_home(soon, bits)))
            slot = _slot(table, words[row], bits)
            if not table[slot, 1]:
                table[slot, 0], table[slot, 1], first_rows[count] = words[row], count + 1, row
                count += 1
            codes[row] = table[slot, 1] - np.uint64(1)
            row += 1
        bits += 2
    return first_rows[:count]


@kernel
def _home(word: Any, bits: int) -> Any:
    mixed = word * _ODD
    return (mixed ^ mixed >> np.uint64(32)) * _ODD >> np.uint64(64 - bits)


@kernel
def _slot(table: Any, word: Any, bits: int) -> Any:
    """Where a key is or belongs, by linear probing. A slot holds the key and its code plus 1."""
    slot = _home(word, bits)
    while table[slot, 0] != word and table[slot, 1]:
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
    return slot


@kernel
def _recode(codes: Any, new_codes: Any) -> None:
    for row in range(len(codes)):
        codes[row] = new_codes[np.uint64(codes[row])]
