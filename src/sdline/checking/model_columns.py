"""A table with its models side by side, rewritten with a row for each coefficient."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from sdline.checking.table_notes import in_brackets
from sdline.core.typed import PLAIN_SIGNS

Row: TypeAlias = tuple[int, list[str]]
"""Its number in the original, and its cells."""

_NUMBER = r"(?:- ?)?[.,]?\d(?:[\d.,]*\d)?(?:[eE][-+]?\d+)?"
_MARKS = r"(?: ?[*†‡]+|\+)?"
_ESTIMATE = re.compile(rf"(?<!\S){_NUMBER}{_MARKS}(?![^\s(\[])")
_BRACKET = re.compile(rf"[(\[] ?({_NUMBER}) ?[)\]]({_MARKS})")
_PAIR = re.compile(rf"({_ESTIMATE.pattern}) *{_BRACKET.pattern}")
_BRACKETS_ALONE = re.compile(rf"[^\d(\[]*(?:{_BRACKET.pattern} *)+")
_MODEL_NUMBERS = re.compile(r"\D*(?:\(\d\d?\) *)+")


def bracketed_estimates(rows: list[Row], *, has_headings: bool) -> list[Row] | None:
    """From cells such as `0.42** (0.15)`, under a new header. A note must explain the brackets."""
    texts = [(row, " ".join(cells).translate(PLAIN_SIGNS).strip()) for row, cells in rows]
    texts = [(row, text) for row, text in texts if text and not _MODEL_NUMBERS.fullmatch(text)]
    below = {at for at, (_, text) in enumerate(texts) if _BRACKETS_ALONE.fullmatch(text)}
    meaning = in_brackets("\n".join(text for _, text in texts))
    if not meaning or (has_headings and not below):
        return None
    found: list[Row] = []
    for at, (row, text) in enumerate(texts):
        if at + 1 in below:
            found += ((row, cells) for cells in _paired(text, texts[at + 1][1]))
        elif pairs := [*_PAIR.finditer(text)]:
            term = text[: pairs[0].start()].strip()
            found += ((row, _coefficient(term, *pair.groups())) for pair in pairs)
        elif at not in below:
            found.append((row, [text, "", ""]))
    estimates = [cells for _, cells in found if any(cells[1:])]
    if meaning == "t" and not any(t.startswith("-") for *_, t in estimates):  # absolute values
        for cells in estimates:
            cells[2] = "-" * cells[1].startswith("-") + cells[2]
    return [(0, ["term", "b", meaning]), *found] if estimates else None


def _paired(line: str, next_line: str) -> Iterator[list[str]]:
    """A blank cell is blank on both lines, so the numbers pair off in order."""
    brackets = _BRACKET.findall(next_line)
    estimates = [*_ESTIMATE.finditer(line)][-len(brackets) :]
    term = line[: estimates[0].start()].strip() if estimates else line
    if len(estimates) < len(brackets) or re.search(r"\.\d+\W*$", term):
        yield [f"{line} {next_line}"]  # which fits no headings, and is reported
        return
    for estimate, bracket in zip(estimates, brackets, strict=True):
        yield _coefficient(term, estimate[0], *bracket)


def _coefficient(term: str, estimate: str, bracketed: str, marks: str) -> list[str]:
    """Spaces hide which column an estimate stood in, so it is named by its digits."""
    return [f"{term} [{estimate}{marks}]", estimate, bracketed]


def repeated_headings(rows: list[Row], at: int, first: int, width: int) -> list[Row]:
    """From a header at `at`, whose headings start in column `first` and repeat every `width`."""
    header = rows[at][1]
    found = [*rows[:at], (rows[at][0], header[: first + width])]
    for row, cells in rows[at + 1 :]:
        if len(cells) != len(header):
            found.append((row, cells))
            continue
        for model, start in enumerate(range(first, len(cells), width), 1):
            own = [*cells[start : start + width], *[""] * width][:width]
            if any(own) or model == 1:
                found.append((row, [*cells[: first - 1], f"{cells[first - 1]} ({model})", *own]))
    return found
