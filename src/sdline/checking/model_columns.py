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
_STANDARDIZED = re.compile(r"(?i)\bstandardi[sz]ed (?:\w+ )?(?:coef|estimate)|\bbeta(?:s\b| coef)")


def bracketed_estimates(rows: list[Row], *, has_headings: bool) -> list[Row] | None:
    """From cells such as `0.42** (0.15)`, under a new header. A note must explain the brackets."""
    texts = [(row, " ".join(cells).translate(PLAIN_SIGNS).strip()) for row, cells in rows]
    texts = [(r, t) for r, t in texts if re.search(r"\w", t) and not _MODEL_NUMBERS.fullmatch(t)]
    below = {at for at, (_, text) in enumerate(texts) if _BRACKETS_ALONE.fullmatch(text)}
    whole = "\n".join(text for _, text in texts)
    meaning = in_brackets(whole)
    shapes = {each[0][0] for each in _BRACKET.finditer(whole) if "." in each[1]}
    if not meaning or len(shapes) > 1 or (has_headings and not below):
        return None
    found: list[Row] = []
    for at, (row, text) in enumerate(texts):
        if at + 1 in below:
            found += ((row, cells) for cells in _paired(text, texts[at + 1][1]))
        elif pairs := [*_PAIR.finditer(text)]:
            term = text[: pairs[0].start()].strip()
            if _has_more(_PAIR, text, pairs[0].start()):
                found.append((row, [text]))
            else:
                found += ((row, _coefficient(term, *pair.groups())) for pair in pairs)
        elif at not in below:
            found.append((row, [text, "", ""]))
    estimates = [cells for _, cells in found if any(cells[1:])]
    if meaning == "t" and not any(t.startswith("-") for *_, t in estimates):  # absolute values
        for cells in estimates:
            cells[2] = "-" * cells[1].startswith("-") + cells[2]
    # Stata's tables call z "t", so n sets no limit to df.
    header = ["term", "β" if _STANDARDIZED.search(whole) else "b", meaning.replace("t", "z")]
    return [(0, header), *found] if estimates else None


def _has_more(cell: re.Pattern[str], line: str, start: int) -> bool:
    """Whether a line has numbers other than such cells, which begin at `start`."""
    return bool(
        re.search(r"\.\d+\W*$", line[:start]) or re.search(r"\d", cell.sub("", line[start:]))
    )


def _paired(line: str, next_line: str) -> Iterator[list[str]]:
    """A blank cell is blank on both lines, so the numbers pair off in order."""
    brackets = _BRACKET.findall(next_line)
    estimates = [*_ESTIMATE.finditer(line)][-len(brackets) :]
    term = line[: estimates[0].start()].strip() if estimates else line
    if len(estimates) < len(brackets) or _has_more(_ESTIMATE, line, len(term)):
        yield [f"{line} {next_line}"]  # which fits no headings, and is reported
        return
    for estimate, bracket in zip(estimates, brackets, strict=True):
        yield _coefficient(term, estimate[0], *bracket)


def _coefficient(term: str, estimate: str, bracketed: str, marks: str) -> list[str]:
    """Spaces hide which column an estimate stood in, so it is named by its digits."""
    return [f"{term} [{estimate}{marks}]", estimate, bracketed + marks]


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
