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

_PIECE_ROWS = 2**18
_FIRST_BITS = 14
_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio: Knuth's multiplicative hash


def text_codes(column: Any) -> Codes | None:
    """For a Polars column of text, by its hashes. None if two texts share one."""
    hashes = np.empty(len(column), np.uint64)
    spans = [slice(at, at + _PIECE_ROWS) for at in range(0, len(column), _PIECE_ROWS)]

    in_threads(lambda rows: np.copyto(hashes[rows], column[rows].hash().to_numpy()), spans)
    codes, examples = number_codes(hashes)
    labels = column.gather(examples).rechunk()
    ranks = np.empty(len(labels), np.int32)
    ranks[labels.arg_sort(nulls_last=True).to_numpy()] = np.arange(len(labels))

    def checked_and_ranked(rows: slice) -> bool:
        own = codes.values[rows]
        same: bool = labels.gather(own.view(np.uint32)).equals(column[rows])
        _recode(own, ranks)
        return same

    return codes if all(in_threads(checked_and_ranked, spans)) else None


def number_codes(values: NDArray[Any]) -> tuple[Codes, Indices]:
    """Also returns a row for each code."""
    wide = np.dtype(f"{values.dtype.kind}8")
    words, codes = as_one_of(values, wide).view(np.uint64), np.empty(len(values), np.int32)
    ends = np.linspace(0, len(values), thread_count() + 1).astype(int)
    shares = [slice(*both) for both in pairwise(ends)]
    found = in_threads(lambda rows: rows.start + _number_keys(words[rows], codes[rows]), shares)
    first_rows = np.concatenate(found)
    distinct, ranks = np.unique(values[first_rows], return_inverse=True)
    ranks_of = np.split(ranks.astype(np.int32), np.cumsum([len(rows) for rows in found]))
    in_threads(lambda at: _recode(codes[shares[at]], ranks_of[at]), range(len(shares)))
    examples = np.empty(len(distinct), np.int64)
    examples[ranks] = first_rows
    return Codes(codes, len(distinct)), examples


@kernel
def _number_keys(words: Any, codes: Any) -> Any:
    """Fill `codes` in order of first appearance, and return the first row of each."""
    first_rows = np.empty(len(words), np.int64)
    row, count, bits = 0, 0, _FIRST_BITS
    while row < len(words):
        table = np.zeros((2**bits, 2), np.uint64)
        for code in range(count):
            word = words[first_rows[code]]
            slot = _slot(table, word, bits)
            table[slot, 0], table[slot, 1] = word, code + 1
        while row < len(words) and count < len(table) // 4:
            slot = _slot(table, words[row], bits)
            if not table[slot, 1]:
                table[slot, 0], table[slot, 1], first_rows[count] = words[row], count + 1, row
                count += 1
            codes[row] = table[slot, 1] - np.uint64(1)
            row += 1
        bits += 2
    return first_rows[:count]


@kernel
def _slot(table: Any, word: Any, bits: int) -> Any:
    """Where a key is or belongs, by linear probing. A slot holds the key and its code plus 1."""
    mixed = word * _ODD
    slot = (mixed ^ mixed >> np.uint64(32)) * _ODD >> np.uint64(64 - bits)
    while table[slot, 0] != word and table[slot, 1]:
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
    return slot


@kernel
def _recode(codes: Any, new_codes: Any) -> None:
    for row in range(len(codes)):
        codes[row] = new_codes[np.uint64(codes[row])]
