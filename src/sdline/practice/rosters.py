"""The learners' names, from a list or from a class list as a teacher or a gradebook saves it."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.core.writing import PathLike
from sdline.sources import files

_WHO = "(?:student|pupil|learner|candidate)"
_HEADINGS = {  # in lower case, with only their letters
    "first": re.compile(f"{_WHO}?(?:legal)?(?:firstnames?|first|givennames?|forenames?)"),
    "last": re.compile(f"{_WHO}?(?:legal)?(?:lastname|last|surname|familyname)"),
    "whole": re.compile(f"{_WHO}?s?(?:full)?names?(?:of(?:the)?{_WHO})?(?:lastfirst)?"),
    "who": re.compile(f"{_WHO}s?"),
}
_NAME_COLUMNS = ("first last", "whole last", "whole", "who", "first", "last")  # the best first
_NOT_A_LEARNER = re.compile(  # the last three are rows that Canvas adds
    r"(?i)\W*((class|overall|group) )?(total|average|mean|median)?\W*"
    r"|points possible|student, test|test student"
)
_LONGEST_NAME = 80


def names_of(
    names: Iterable[str], roster: PathLike | None
) -> tuple[tuple[str, ...], tuple[Finding, ...]]:
    """The names, and for a file a note of what was read."""
    listed = _tidy(names.splitlines() if isinstance(names, str) else names, "names")
    if roster is None:
        return listed, ()
    if listed:
        raise SdlineError(f"Give {option('names')} or {option('roster')}, not both.", about="names")
    file = files.Cells(roster)
    rows = _rows(file)
    read = _tidy(_under_headings(rows) or _only_column(rows, file.name), "roster")
    found = tuple(name for name in read if not _NOT_A_LEARNER.fullmatch(name))
    if not found:
        raise SdlineError(f"{file.name} holds no names.", about="roster")
    note = f"Names in {file.name}: {len(found)}, from {found[0]!r} to {found[-1]!r}."
    return found, (Finding("roster", note),)


def _tidy(names: Iterable[str], about: str) -> tuple[str, ...]:
    tidy = tuple(filter(None, (" ".join(normalize("NFC", str(name)).split()) for name in names)))
    for name in tidy:
        if len(name) > _LONGEST_NAME:
            raise SdlineError(
                f"The name {name[:30]!r}… has over {_LONGEST_NAME} characters. Give one to a line.",
                about=about,
            )
    return tidy


def _rows(file: "files.Cells") -> list[list[str]]:
    """Unlike a table of numbers, a roster is never split at spaces."""
    if file.lines is None:
        return file.rows
    from sdline.sources.files.delimited import text_cells

    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in file.lines or ()))
    return text_cells([f"{line}\n" for line in file.lines], files.ReadOptions(delimiter=delimiter))


def _under_headings(rows: list[list[str]]) -> list[str] | None:
    for at, row in enumerate(rows):
        headings = [re.sub(r"[\W_]", "", cell.lower()) for cell in row]
        found = {
            part: column
            for part, pattern in _HEADINGS.items()
            for column, heading in reversed([*enumerate(headings)])
            if pattern.fullmatch(heading)
        }
        for parts in map(str.split, _NAME_COLUMNS):
            if set(parts) <= found.keys():
                below = (r for r in rows[at + 1 :] if r != row)
                names = [" ".join(r[found[p]] for p in parts if found[p] < len(r)) for r in below]
                return names or [""]
    return None


def _is_name(cell: str) -> bool:
    return "@" not in cell and any(map(str.isalpha, cell))


def _only_column(rows: list[list[str]], source: str) -> list[str]:
    """With no heading, each row is one name, perhaps as "Surname, Given name"."""
    rows = [[cell for cell in row if _is_name(cell)] for row in rows]
    filled = [row for row in rows if row]
    if len(filled) == 1 and len(filled[0]) > 2:  # all on one line
        return filled[0]
    if len(rows) > 3 and rows[0] and not rows[1] and rows[2] and rows[3]:  # a title
        rows = rows[2:]
    if any(len(row) > 2 for row in rows):
        raise SdlineError(
            f"{source} has several columns of text, and none is headed Name, or First name and "
            "Last name. Add that heading.",
            about="roster",
        )
    return [", ".join(re.sub(r"^(\d+[.)]|[-*•])\s+", "", cell) for cell in row) for row in rows]
