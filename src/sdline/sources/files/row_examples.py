"""A count of rows, with the numbers and text of the first few."""

from dataclasses import dataclass, field

import polars as pl

from sdline.sources.files.spelling import STORED

_MOST_SHOWN = 3
_LONGEST_TEXT = 40


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass
class Examples:
    count: int = 0
    first: list[tuple[int, str]] = field(default_factory=list)

    def add(self, row: int, text: str) -> None:
        self.count += 1
        if len(self.first) < _MOST_SHOWN:
            self.first.append((row, text.replace(STORED, "")))

    def add_all(self, rows_and_texts: pl.DataFrame) -> None:
        for row, text in rows_and_texts.head(_MOST_SHOWN).iter_rows():
            self.add(row, text)
        self.count += max(0, len(rows_and_texts) - _MOST_SHOWN)

    def __str__(self) -> str:
        shown = ", ".join(f"row {row} ({_short(text)!r})" for row, text in self.first)
        more = self.count - len(self.first)
        return f"{shown} and {more:,} more" if more else shown


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"
