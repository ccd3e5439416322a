"""The kernels of the hash table. Importing this loads Numba.

A key is held as two words. Text of up to 15 bytes fits in them, with its length in the last byte.
Longer text is held as its hash and its length, and is compared in full wherever those match.
Layouts: https://arrow.apache.org/docs/format/Columnar.html
"""

from functools import partial
from typing import Any

import numpy as np

from sdline.sources.groups.memory import byte_at, int_at, prefetch, word_at
from sdline.sources.reducers.compiling import kernel

WORDS, RECORDS, VIEWS, OFFSETS_32, OFFSETS_64 = range(5)
_WIDTHS = (8, 32, 16, 4, 8)

SLOT, CODE = 4, 3
"""A slot holds a key's two words, the address of its text and one more than its code."""
SEEN, ADDRESS, POSITION = 4, 2, 3
"""A record holds a key's two words, the address of its text and the row where it was seen."""
BATCH = 256

_INLINE, _SHORT = 12, 15
_LONG = -(2**63)  # the sign bit of the second word
_NULL = 2**62
_HALF = 2**32 - 1
_MASKS = (255 * np.tri(16, k=-1, dtype=np.uint8)).view(np.int64)  # keep so many of 16 bytes
_inlined = partial(kernel, forceinline=True)
_ODD, _OTHER_ODD = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D


@_inlined
def _stir(word: int) -> Any:
    product = word * _ODD
    return product ^ np.int64(np.uint64(product) >> np.uint64(29))


@_inlined
def _mix(first: int, second: int) -> Any:
    return _stir(_stir(first) + second) * _OTHER_ODD


@_inlined
def _words(address: int, length: int, readable: int) -> tuple[int, int]:
    """Of the text at `address`, from which `readable` bytes are known to exist."""
    if length > _SHORT:
        hashed = word_at(address + length - 8)
        at = 0
        while at < length - 8:
            hashed = _stir(hashed) + word_at(address + at)
            at += 8
        return hashed, _LONG | length
    first = second = 0
    if readable > _SHORT:
        first, second = word_at(address), word_at(address + 8)
    elif length > 8:
        first, second = word_at(address), word_at(address + length - 8) >> 8 * (16 - length)
    else:
        for at in range(length):
            first |= byte_at(address + at) << 8 * at
    return first & _MASKS[length, 0], second & _MASKS[length, 1] | length << 56


@_inlined
def _same_text(one: int, other: int, length: int) -> Any:
    at = 0
    while at < length - 8:
        if word_at(one + at) != word_at(other + at):
            return False
        at += 8
    return word_at(one + length - 8) == word_at(other + length - 8)


@_inlined
def _offsets(layout: int, keys: int, row: int) -> tuple[int, int]:
    if layout == OFFSETS_32:
        return int_at(keys + 4 * row), int_at(keys + 4 * row + 4)
    return word_at(keys + 8 * row), word_at(keys + 8 * row + 8)


@kernel
def _read_plain(place: Any, text: Any, start: int, size: int, batch: Any) -> Any:
    """`_read` in loops with no branch, for the commonest keys. False where these are not such."""
    layout, keys, offset, validity = place
    row, longest = offset + start, 0
    if validity or layout == RECORDS:
        return False
    if layout == WORDS:
        for at in range(size):
            batch[0, at], batch[1, at] = word_at(keys + 8 * (row + at)), 0
        return True
    if layout == VIEWS:
        if int_at(keys + 16 * row) > _INLINE:
            return False
        for at in range(size):
            head, tail = word_at(keys + 16 * (row + at)), word_at(keys + 16 * (row + at) + 8)
            length = head & _HALF
            batch[0, at] = head >> 32 & _HALF | tail << 32
            batch[1, at] = tail >> 32 & _HALF | length << 56
            longest = max(longest, length)
        return longest <= _INLINE
    begin, (low, high) = text[0], _offsets(layout, keys, row)
    if high - low > _SHORT or begin + _offsets(layout, keys, row + size - 1)[1] + 16 > text[1]:
        return False
    for at in range(size):
        low, high = _offsets(layout, keys, row + at)
        length = high - low
        batch[0, at] = word_at(begin + low) & _MASKS[length & _SHORT, 0]
        batch[1, at] = word_at(begin + low + 8) & _MASKS[length & _SHORT, 1] | length << 56
        longest = max(longest, length)
    return longest <= _SHORT


@kernel
def _read(place: Any, text: Any, start: int, size: int, position: int, batch: Any) -> None:
    """Fill `batch` with the records of `size` keys."""
    layout, keys, offset, validity = place
    begin, end = text[0], text[min(1, len(text) - 1)]
    for at in range(size):
        row, address, seen_at = offset + start + at, 0, position + start + at
        if validity and not byte_at(validity + (row >> 3)) >> (row & 7) & 1:
            first, second = 0, _NULL
        elif layout == VIEWS:
            view = keys + 16 * row
            length = int_at(view)
            if length <= _INLINE:  # and padded with zeros
                first, second = word_at(view + 4), int_at(view + 12) | length << 56
            else:
                address = text[int_at(view + 8)] + int_at(view + 12)
                first, second = _words(address, length, length)
        elif layout == RECORDS:
            record = keys + 8 * SEEN * row
            first, second = word_at(record), word_at(record + 8)
            address, seen_at = word_at(record + 8 * ADDRESS), word_at(record + 8 * POSITION)
        else:
            low, high = _offsets(layout, keys, row)
            address = begin + low
            first, second = _words(address, high - low, end - address)
        batch[0, at], batch[1, at] = first, second
        batch[ADDRESS, at], batch[POSITION, at] = address, seen_at


@kernel
def look_up(
    slots: Any, seen: Any, count: int, place: Any, text: Any, position: int, codes: Any
) -> tuple[int, int]:
    """Code keys until they end or the table is full. Returns the rows done and the keys known."""
    batch, homes = np.empty((SEEN, BATCH), np.int64), np.empty(BATCH, np.uint64)
    last, shift = np.uint64(len(slots) - 1), np.uint64(64 - round(np.log2(len(slots))))
    table, (layout, keys, offset, _) = np.int64(slots.ctypes.data), place
    width = _WIDTHS[layout]
    for start in range(0, len(codes), BATCH):
        if count + BATCH > len(seen):
            return start, count
        size = min(BATCH, len(codes) - start)
        plain = _read_plain(place, text, start, size, batch)
        if not plain:
            _read(place, text, start, size, position, batch)
        for at in range(size):
            homes[at] = np.uint64(_mix(batch[0, at], batch[1, at])) >> shift
        if count > 2**13:
            for at in range(size):
                prefetch(table + 8 * SLOT * np.int64(homes[at]))
            for at in range(0 if plain else size):
                if batch[1, at] < 0:
                    prefetch(slots[homes[at], ADDRESS])
                    prefetch(slots[homes[at], ADDRESS] + (batch[1, at] ^ _LONG) - 1)
        coming = keys + width * (offset + start + BATCH)
        for at in range(size):
            prefetch(coming + width * at)  # so that memory works while the table is searched
            first, second, slot = batch[0, at], batch[1, at], homes[at]
            while True:
                code = slots[slot, CODE] - 1
                if code < 0:
                    code, count = count, count + 1
                    for field in range(SEEN):
                        slots[slot, field] = seen[code, field] = batch[field, at]
                    slots[slot, CODE] = count
                    if plain:
                        seen[code, POSITION] = position + start + at
                    break
                if (slots[slot, 0] ^ first) | (slots[slot, 1] ^ second) == 0 and (
                    second >= 0
                    or _same_text(batch[ADDRESS, at], slots[slot, ADDRESS], second ^ _LONG)
                ):
                    break
                slot = (slot + np.uint64(1)) & last
            codes[np.uint64(start + at)] = code
    return len(codes), count


@kernel
def recode(codes: Any, new_codes: Any) -> None:
    for row in range(len(codes)):
        codes[row] = new_codes[np.uint64(codes[row])]


@kernel
def _text_of(seen: Any, code: int) -> tuple[Any, Any]:
    """Its address and length. Short text lies in the record itself."""
    second = seen[code, 1]
    if second < 0:
        return seen[code, ADDRESS], second ^ _LONG
    return np.int64(seen.ctypes.data) + 8 * SEEN * code, 0 if second == _NULL else second >> 56


@kernel
def next_digits(seen: Any, members: Any, ties: Any, depth: int) -> tuple[Any, int]:
    """Numbers that sort as the texts do, by tie and then by the next bytes that tell any apart.

    Members of a tie agree in their first `depth` bytes. Also returns the depth now reached.
    """
    shared = _HALF
    for at in range(1, len(members)):
        if ties[at] == ties[at - 1]:
            one, length = _text_of(seen, members[at - 1])
            other, other_length = _text_of(seen, members[at])
            same, most = depth, min(shared, length, other_length)
            while same < most and byte_at(one + same) == byte_at(other + same):
                same += 1
            shared = same
    width = (62 - int(np.log2(ties[-1] + 1))) // 9  # nine bits hold a byte, or the text's end
    digits = np.empty(len(members), np.int64)
    for at in range(len(members)):
        address, length = _text_of(seen, members[at])
        digit = ties[at]
        for place in range(shared, shared + width):
            digit = digit << 9 | (byte_at(address + place) + 1 if place < length else 0)
        digits[at] = _NULL if seen[members[at], 1] == _NULL else digit
    return digits, shared + width
