"""Rows among the data that are not data: comments, repeated headers, notes and further tables."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

from sdline.sources.files.header_search import COMMENT, filled
from sdline.sources.files.layout import Layout
from sdline.sources.files.spelling import kind_of

Aside: TypeAlias = Literal["rule", "comment", "header", "note", "table"]

_RULE = re.compile(r"[-=_+|: ]*[-=_]{3}[-=_+|: ]*")
_PROSE = re.compile(r"^[*†‡©(\[]|\w:(?:\s|$)|://|\w\w+\W+\w+\W+\w\w")
_WORDS = re.compile(r"[^\W\d]{3}")


def judge_row(
    cells: Sequence[str | None],
    layout: Layout,
    used: Sequence[int],
    *,
    after_gap: bool,
    trailing: bool,
    misfit: bool,
) -> Aside | None:
    """What an unusual row is. None means that it is data, to be read or refused as such."""
    texts = filled(cells)
    kinds = layout.header.kinds
    if texts in layout.above or " ".join(texts) in map(" ".join, layout.above):
        return "header"
    if _RULE.fullmatch("".join(texts)) and len(texts[0]) > 2:
        return "rule"
    found = [kind_of(cells[at] or "") for at in used]
    has_value = "number" in found or "date" in found
    first = next(at for at, cell in enumerate(cells) if cell)
    out_of_place = kinds[first] in ("number", "date") and kind_of(texts[0]) == "text"
    hashed = texts[0].startswith("#") and kind_of(texts[0]) != "missing"
    if first == 0 and (
        (hashed and out_of_place) or (re.match(COMMENT, texts[0]) and kind_of(texts[0]) == "text")
    ):
        return (
            "comment" if out_of_place or misfit or not has_value or texts[0][1:2] == " " else None
        )
    words = [text for text in texts if kind_of(text) == "text"]
    if not words:
        return None
    prose = bool(_PROSE.search(" ".join(words) if misfit else texts[0]))
    if not has_value:
        if (
            after_gap
            and len(words) == len(texts) > 1
            and "text" in found
            and not (trailing or prose)
        ):
            return "table"
        lone = len(texts) == 1 and bool(_WORDS.search(texts[0]))
        if lone and (out_of_place or misfit or prose or after_gap):
            return "note"
        if prose and (trailing or misfit) and ("text" in found or misfit or after_gap):
            return "note"
    wordy = bool(_WORDS.search(texts[0])) and (out_of_place or misfit or "text" in found)
    if trailing and wordy and (after_gap or (prose and (out_of_place or misfit))):
        return "note"
    if trailing and out_of_place and len(texts[0].split()) > 1 and _WORDS.match(texts[0]):
        return "note"
    return None
