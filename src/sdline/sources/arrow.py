"""Columns in Arrow's layout, read where they lie: chunks are not joined, nor nulls filled."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any, cast

import nanoarrow
import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import Column, column

# The format strings of Arrow's C data interface, less any time zone: the ticks count in UTC.
_NUMBERS = {"g": "f8", "f": "f4", "l": "i8", "i": "i4", "s": "i2", "c": "i1"}
_NUMBERS |= {"L": "u8", "I": "u4", "S": "u2", "C": "u1"}
_TICKS = {"s": "s", "m": "ms", "u": "us", "n": "ns"}
_TIMES = {f"ts{letter}": f"M8[{unit}]" for letter, unit in _TICKS.items()}
_TIMES |= {f"tD{letter}": f"m8[{unit}]" for letter, unit in _TICKS.items()}
_DATE = "tdD"


class Chunked:
    """Stands in for a long array. A slice of it, or sorted positions in it, give a real one."""

    def __init__(
        self, cuts: Sequence[int], dtype: Any, read: Callable[[int, int, int], NDArray[Any]]
    ) -> None:
        """Chunk i runs from cuts[i] to cuts[i + 1], and `read(i, start, stop)` gives part of it."""
        self.cuts, self.dtype, self._read = cuts, np.dtype(dtype), read

    def __len__(self) -> int:
        return self.cuts[-1]

    def __getitem__(self, which: slice | NDArray[np.int64]) -> NDArray[Any]:
        cuts, parts = self.cuts, []
        if isinstance(which, slice):
            start, stop, _ = which.indices(cuts[-1])
            while start < stop:
                at = bisect_right(cuts, start) - 1
                end = min(stop, cuts[at + 1])
                parts.append(self._read(at, start - cuts[at], end - cuts[at]))
                start = end
        else:
            for at, inside in enumerate(np.split(which, np.searchsorted(which, cuts[1:-1]))):
                if len(inside):
                    parts.append(self._read(at, 0, cuts[at + 1] - cuts[at])[inside - cuts[at]])
        return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, self.dtype), *parts])


class Nulls(Chunked):
    """Which values are null, from each chunk's validity bitmap (None where it has no null)."""

    def __init__(
        self,
        cuts: Sequence[int],
        bitmaps: Sequence[NDArray[np.uint8] | None],
        firsts: Sequence[int],
    ) -> None:
        def read(at: int, start: int, stop: int) -> NDArray[np.bool_]:
            bitmap, first, count = bitmaps[at], firsts[at] + start, stop - start
            if bitmap is None:
                return np.zeros(count, dtype=bool)
            bits = np.unpackbits(~bitmap[first // 8 : (first + count + 7) // 8], bitorder="little")
            return bits[first % 8 : first % 8 + count].view(bool)

        super().__init__(cuts, bool, read)
        self._bitmaps, self._firsts = bitmaps, firsts

    def bitmap(self, span: slice) -> tuple[NDArray[np.uint8] | None, int] | None:
        """The bitmap that covers `span`, and the span's first bit. None if it crosses chunks."""
        at = bisect_right(self.cuts, span.start) - 1
        if span.stop > self.cuts[at + 1]:
            return None
        return self._bitmaps[at], self._firsts[at] + span.start - self.cuts[at]


def chunked_column(name: str, source: Any) -> Column | None:
    """A column of `Chunked` values, or None unless `source` holds plain numbers, dates or times."""
    stream = nanoarrow.c_array_stream(source)
    schema = stream.get_schema()
    code = schema.format.partition(":")[0]
    extension = schema.metadata is not None and b"ARROW:extension:name" in dict(schema.metadata)
    if extension or schema.dictionary is not None or code not in (*_NUMBERS, *_TIMES, _DATE):
        return None
    stored = "i4" if code == _DATE else _NUMBERS.get(code, "i8")
    meant = "M8[D]" if code == _DATE else _TIMES.get(code, stored)

    cuts, offsets, values, bitmaps = [0], [], [], []
    for chunk in stream:
        if len(chunk):
            view = chunk.view()
            cuts.append(cuts[-1] + len(chunk))
            offsets.append(chunk.offset)
            values.append(np.frombuffer(view.buffer(1), stored)[chunk.offset :])
            bitmaps.append(np.frombuffer(view.buffer(0), np.uint8) if view.null_count else None)

    has_nulls = any(bitmap is not None for bitmap in bitmaps)
    return column(name, np.empty(0, meant))._replace(
        values=cast("Any", Chunked(cuts, stored, lambda at, start, stop: values[at][start:stop])),
        missing=cast("Any", Nulls(cuts, bitmaps, offsets)) if has_nulls else None,
    )
