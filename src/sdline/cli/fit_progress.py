"""A progress bar on standard error, for a terminal and for a run that is long enough to need it."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sdline.sources.streaming import watching

PATIENCE_SECONDS = 0.7


@contextmanager
def progress_bar() -> Iterator[None]:
    """Follows any file that is read inside the block, and leaves no trace however that ends."""
    started = time.monotonic()
    bar: Any = None

    def show(rows: int, expected: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started >= PATIENCE_SECONDS:
            bar = stack.enter_context(_bar())
            bar.add_task("Reading")
        if bar is not None:
            total = max(expected, rows + 1) if expected else None  # it is only an estimate
            bar.update(bar.task_ids[0], completed=rows, total=total)

    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.enter_context(watching(show))
        yield


def _bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    return Progress(
        TextColumn("{task.description}"),
        BarColumn(),
        TextColumn("{task.completed:,} rows"),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
