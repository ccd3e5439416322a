"""Codes for long columns of text or of scattered numbers. Importing this loads Numba.

Each thread finds the distinct keys of its own rows in a hash table. The tables are then joined
and the keys sorted, so the codes do not depend on the threads.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import nanoarrow
import numpy as np
from numpy.typing import NDArray

from sdline.sources.groups import probing
from sdline.sources.groups.sums import Codes, Indices, aligned_zeros
from sdline.sources.reducers.threads import in_threads, thread_count

_LAYOUTS = {"vu": probing.VIEWS, "u": probing.OFFSETS_32, "U": probing.OFFSETS_64}
_PIECE_ROWS = 2**20
_FIRST_SLOTS, _SPARSE_SLOTS = 2**15, 2**17


class Chunk(NamedTuple):
    """Where a run of keys lies in memory."""

    length: int
    layout: int
    keys: int
    offset: int = 0
    validity: int = 0
    text: Indices = np.zeros(1, np.int64)
    """The addresses of the buffers that views point into, or the start and end of the only one."""


class _Table:
    def __init__(self) -> None:
        self.count = 0
        self.seen = np.empty((0, probing.SEEN), np.int64)
        self._resize(_FIRST_SLOTS)

    def _resize(self, slots: int) -> None:
        # A small table is kept sparse, since there a second probe costs more than the memory.
        room = slots // (8 if slots <= _SPARSE_SLOTS else 2) + probing.BATCH
        seen, self.seen = self.seen[: self.count], np.empty((room, probing.SEEN), np.int64)
        self.slots, self.count = aligned_zeros(slots, probing.SLOT, np.int64), 0
        self.add_seen(seen)

    def add_seen(self, seen: Indices) -> NDArray[np.int32]:
        """The codes of another table's keys."""
        codes = np.empty(len(seen), np.int32)
        self.add(Chunk(len(seen), probing.RECORDS, seen.ctypes.data), 0, 0, codes)
        return codes

    def add(self, chunk: Chunk, start: int, position: int, codes: NDArray[np.int32]) -> None:
        """Fill `codes`, for the keys from `start` in the chunk, which is `position` overall."""
        done = 0
        while True:
            place = (chunk.layout, chunk.keys, chunk.offset + start + done, chunk.validity)
            rows, self.count = probing.look_up(
                self.slots, self.seen, self.count, place, chunk.text, position + done, codes[done:]
            )
            done += rows
            if done == len(codes):
                return
            self._resize(4 * len(self.slots))


def text_codes(column: Any) -> Codes:
    """For text in Arrow's layout, which is read where it lies."""
    stream = nanoarrow.c_array_stream(column)
    layout = _LAYOUTS[stream.get_schema().format]
    arrays = list(stream)  # which own the memory, and so must outlive the search
    chunks = []
    for array in filter(len, arrays):
        validity, keys, *text = array.buffers
        if layout != probing.VIEWS:
            text.append(text[0] + array.view().buffer(2).size_bytes)
        validity = validity if array.null_count else 0
        addresses = np.array([*text, 0], np.int64)
        chunks.append(Chunk(len(array), layout, keys, array.offset, validity, addresses))
    return _codes(chunks, _text_order)


def _text_order(seen: Indices) -> Indices:
    """Sort by a few bytes at a time, going on only with the keys that are still tied."""
    order = np.arange(len(seen))
    tied, ties, depth = order.copy(), np.zeros(len(seen), np.int64), 0
    while len(tied):
        members = order[tied]
        digits, depth = probing.next_digits(seen, members, ties, depth)
        ranking = np.argsort(digits)
        order[tied], digits = members[ranking], digits[ranking]
        fresh = np.r_[True, digits[1:] != digits[:-1], True]
        still = ~(fresh[1:] & fresh[:-1])
        tied, ties = tied[still], np.cumsum(fresh[:-1][still]) - 1
    return order


def number_codes(values: NDArray[Any]) -> Codes:
    if values.dtype.kind == "f":
        words = np.add(values, 0.0, dtype=float)  # so that −0 is 0
    else:
        words = np.ascontiguousarray(values, np.uint64 if values.dtype.kind == "u" else np.int64)
    chunk = Chunk(len(words), probing.WORDS, words.ctypes.data)
    return _codes([chunk], lambda seen: np.argsort(values[seen[:, probing.POSITION]]))


def _codes(chunks: list[Chunk], order_of: Callable[[Indices], Indices]) -> Codes:
    total, threads = sum(chunk.length for chunk in chunks), thread_count()
    codes = np.empty(total, np.int32)
    lanes = list(pairwise(total * lane // threads for lane in range(threads + 1)))

    def search(lane: tuple[int, int]) -> _Table:
        table = _Table()
        for chunk, start, rows in _pieces(chunks, *lane):
            table.add(chunk, start, rows.start, codes[rows])
        return table

    first, *others = in_threads(search, lanes)
    joined: list[Any] = [slice(first.count)]
    joined += [first.add_seen(table.seen[: table.count]) for table in others]
    ranks = np.empty(first.count, np.int32)
    ranks[order_of(first.seen[: first.count])] = np.arange(first.count)
    in_threads(
        lambda at: probing.recode(codes[slice(*lanes[at])], ranks[joined[at]]), range(threads)
    )
    return Codes(codes, first.count)


def _pieces(chunks: list[Chunk], start: int, stop: int) -> Iterator[tuple[Chunk, int, slice]]:
    """The rows from `start` to `stop`: each piece's chunk, its start there, and its rows."""
    position = 0
    for chunk in chunks:
        end = min(stop, position + chunk.length)
        for at in range(max(start, position), end, _PIECE_ROWS):
            yield chunk, at - position, slice(at, min(at + _PIECE_ROWS, end))
        position += chunk.length
