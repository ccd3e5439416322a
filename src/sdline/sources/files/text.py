"""A text file as UTF-8, in blocks of whole lines."""

import codecs
import functools
import io
import math
import re
from collections.abc import Iterator
from typing import IO, Literal, TypeAlias

import numpy as np

from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.sources.files import limits
from sdline.sources.files.opening import RawFile

Place: TypeAlias = Literal["first", "middle", "last"]
HEAD_BYTES = 2**18
BLOCK_BYTES = 2**22
_END_BYTES = 2**13
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_ACCENTED = "[\xa0-\u024f\u1e00-\u1eff]"
_SURELY_UTF8 = (
    f"[a-z]{_ACCENTED}|{_ACCENTED}[a-z]|[A-Z]{_ACCENTED}[A-Z]"
    "|[\u0386-\u03ce]{3}|[\u0410-\u044f]{3}|[\u05d0-\u06ff]{3}"  # Greek; Cyrillic; Hebrew, Arabic
    "|[\u0800-\uffff]{2}"  # the scripts of Asia
    "|^[0-9]?[°£±]|[\u2000-\u2bff\ufeff\U0001f000-\U0001faff]"  # signs
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def lines_of(block: bytes) -> list[str]:
    """Lines with their ends. Unlike `splitlines`, this agrees with an editor's numbering."""
    text = block.decode("utf-8-sig")
    return _LINE.findall(text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a"))


def count_byte(block: bytes, byte: str) -> int:
    if byte.encode() not in block:
        return 0
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(byte)))


def _may_end_in_quotes(block: bytes) -> bool:
    """Whether the last quote starts a cell. To count quotes would be misled by one inch mark."""
    end = block.rfind(b'"') + 1
    before, quote, _ = block[max(0, end - 2**16) : end].replace(b'""', b"").rpartition(b'"')
    return bool(quote) and before.rstrip(b" ")[-1:] in b"\n,;|\t:~^"


def _holds_utf8(block: bytes) -> bool:
    """In a whole word that reads as one, since other encodings are often valid UTF-8 by chance."""
    if block.decode(errors="ignore").isascii():
        return False
    words = re.finditer(r"\w?[^\x00-\x7f][^\s,;|]*", block.decode(errors="surrogateescape"))
    whole = (word[0] for word in words if not re.search("[\udc80-\udcff]", word[0]))
    return any(re.search(_SURELY_UTF8, word) for word in whole)


class TextFile:
    def __init__(self, raw: RawFile, encoding: str | None) -> None:
        self.raw = raw
        start = raw.start(HEAD_BYTES)
        if len(start) == HEAD_BYTES:  # end on a whole character, in UTF-16 too
            end = max(start.rfind(b"\n"), start.rfind(b"\r"))
            start = start[: end + end % 2] if end > 0 else start
        self._stated = encoding is not None
        # ASCII says nothing, so the first other byte decides, wherever it is.
        self._encoding = _known(encoding) if encoding else None
        if not (encoding or start.isascii()):
            self._encoding = self._detect(start)
        # These are split into lines as bytes, which Latin-1 carries unchanged.
        self._by_bytes = self._encoding in (None, "utf-8", "cp1252")
        self._as_stored = self._by_bytes and not re.search(rb"\r(?!\n|$)", start)
        with self.raw.open() as stream:
            source = self._source(stream)
            head = self._read(source, HEAD_BYTES)
            for _ in range(20):  # a very wide table still shows a few rows
                head += self._read(source, 1) if head.count(b"\n") < 20 else b""
        self.head = lines_of(head)
        first_lines = "".join(self.head[:100])
        if 20 * len(_CONTROL.findall(first_lines)) > len(first_lines):
            raise self._not_text()
        if not any(map(str.strip, self.head)):
            raise SdlineError(f"{raw.name} is empty.")

    def _detect(self, data: bytes) -> str:
        import charset_normalizer

        # The first that fits is taken: the library's own ranking finds minus signs and asterisks
        # among digits so unlike prose that it would prefer them garbled.
        fitting = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
        names = {name for match in fitting for name in match.could_be_from_charset}
        if not names:
            raise self._not_text()
        return codecs.lookup(min(names, key=_ENCODINGS.index)).name

    def _as_utf8(self, block: bytes) -> bytes:
        """The whole file has one encoding. Only if the user names UTF-8 may a byte break it."""
        if block.isascii():
            return block
        self._encoding = self._encoding or self._detect(block)
        if self._encoding == "utf-8":
            text = block.decode(errors="replace")
            if "\ufffd" not in text or (mended := text.encode()) == block:
                return block
            if self._stated and not self._is_partly_utf8:
                raise self._not_text()
            if self._stated:
                return mended
        elif self._stated or not _holds_utf8(block):
            return block.decode(self._encoding).encode()
        raise SdlineError(
            f"{self.raw.name} seems partly UTF-8 and partly not. Save it in one encoding, or give "
            f"{option('encoding', 'utf-8')} or {option('encoding', 'cp1252')} to read all of it "
            "that way.",
            about="encoding",
        )

    @functools.cached_property
    def _is_partly_utf8(self) -> bool:
        with self.raw.open() as stream:
            return any(map(_holds_utf8, iter(lambda: stream.read(BLOCK_BYTES), b"")))

    def lines(self) -> list[str]:
        self.raw.check_unpacked(self.raw.estimated_size())
        return [line for block, _ in self.blocks(0) for line in lines_of(block)]

    def blocks(self, skip_lines: int) -> Iterator[tuple[bytes, Place]]:
        """The blocks at both ends are short, as oddities sit there."""
        with self.raw.open() as stream:
            source = self._source(stream)
            for _ in range(skip_lines):
                self._read(source, 0)
            place: Place = "first"
            long = self.raw.estimated_size() > BLOCK_BYTES
            block = self._read_records(source, _END_BYTES if long else HEAD_BYTES)
            if not skip_lines:
                block = block.removeprefix(codecs.BOM_UTF8)
            while following := self._read_records(source, BLOCK_BYTES):
                yield block, place
                block, place = following, "middle"
            cut = block.rfind(b"\n", 0, max(0, len(block) - _END_BYTES)) + 1
            if place == "middle" and cut and not _may_end_in_quotes(block[:cut]):
                yield block[:cut], place
                block = block[cut:]
            yield block, "last"

    def _source(self, stream: IO[bytes]) -> IO[bytes] | IO[str]:
        if self._as_stored:
            return stream
        return io.TextIOWrapper(stream, "latin-1" if self._by_bytes else self._encoding)

    def _read_records(self, source: IO[bytes] | IO[str], size: int) -> bytes:
        """Read on past the end of a quoted cell that holds line breaks."""
        block = self._read(source, size)
        more: list[bytes] = []
        open_quote, room = _may_end_in_quotes(block), limits.LONGEST_LINE
        while open_quote and room > 0 and (line := self._read(source, 0)):
            more.append(line)
            room -= len(line)
            open_quote = b'"' not in line.replace(b'""', b"") or _may_end_in_quotes(line)
        return block + b"".join(more) if more else block

    def _read(self, source: IO[bytes] | IO[str], size: int) -> bytes:
        """`size` bytes, and the rest of the line."""
        carrier = "latin-1" if self._by_bytes else "utf-8"
        try:
            parts = source.read(size), source.readline(limits.LONGEST_LINE)
            if len(parts[1]) >= limits.LONGEST_LINE:
                raise SdlineError(
                    f"{self.raw.name} has a line longer than the limit of {limits.LONGEST_LINE:,} "
                    "bytes. Give a table with one row to a line."
                )
            block = b"".join(p.encode(carrier) if isinstance(p, str) else p for p in parts)
            return self._as_utf8(block) if self._by_bytes else block
        except UnicodeError:
            raise self._not_text() from None

    def _not_text(self) -> SdlineError:
        if self._stated:
            message = (
                f"{self.raw.name} is not {self._encoding} text. Give another {option('encoding')}."
            )
        else:
            message = (
                f"{self.raw.name} is binary, damaged or in an unusual encoding. Save it as CSV, "
                f"xlsx or Parquet, or give {option('encoding')}."
            )
        return SdlineError(message, about="encoding")


def _known(encoding: str) -> str:
    try:
        "x".encode(encoding)
    except (LookupError, ValueError):
        raise SdlineError(
            f"There is no encoding {encoding!r}. Try utf-8, cp1250, cp1251 or shift_jis.",
            about="encoding",
        ) from None
    return codecs.lookup(encoding).name
