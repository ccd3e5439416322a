"""Output files are written whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from sdline.core.errors import SdlineError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which replaces `path` if the block succeeds."""
    target = Path(path).expanduser()
    try:
        if target.exists() and not (target.is_file() or target.is_dir()):
            yield target  # a device or a pipe must be written to, never replaced
            return
        target = target.resolve()
        draft = target.with_name(f".sdline-{os.urandom(6).hex()}{Path(path).suffix}")
        try:
            draft.touch()
            if target.is_file():
                shutil.copymode(target, draft)
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SdlineError(f"Cannot write {path}: {error.strerror or error}.") from None


def write_text(path: PathLike, text: str) -> None:
    with whole_file(path) as draft:
        draft.write_text(text, encoding="utf-8")


def refuse_overwriting(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike]) -> None:
    """Refuse an output that is one of the inputs, or that another output also names."""
    read = [Path(path) for path in inputs if os.path.isfile(path)]  # noqa: PTH113  (never raises)
    written: set[Path] = set()
    for output in filter(None, outputs):
        target = Path(output).expanduser().resolve()
        if target.exists() and any(target.samefile(path) for path in read):
            raise SdlineError(f"{output} is an input file. Choose another name for the output.")
        if target in written:
            raise SdlineError(f"{output} is named for two outputs. Give each its own file.")
        written.add(target)
