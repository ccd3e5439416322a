"""A short file, or standard input, as if its text had been pasted."""

import sys

from sdline.core.errors import SdlineError
from sdline.sources.files import InMemory, Source

_MOST_BYTES = 100_000


def pasted_text(file: str) -> str:
    from sdline.sources.files.opening import raw_files
    from sdline.sources.files.text import TextFile

    source: Source = file
    if file == "-" and sys.stdin and not sys.stdin.isatty():  # a pipe may have no end
        source = InMemory("standard input", sys.stdin.buffer.read(_MOST_BYTES + 1))
    raw, *others = raw_files(source)
    if others:
        raise SdlineError(f"{file} names {1 + len(others)} files. Give one.")
    if len(raw.start(_MOST_BYTES + 1)) > _MOST_BYTES:
        raise SdlineError(f"{raw.name} has over {_MOST_BYTES:,} bytes. For data, use sdline fit.")
    return "".join(TextFile(raw, None).head)
