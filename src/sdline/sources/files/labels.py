"""A column of labels, such as groups. They stay as typed: 007 is not 7."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.sources.files.deferred import pl
from sdline.sources.files.grid import Grid
from sdline.sources.files.missing import Codes
from sdline.sources.files.names import folded
from sdline.sources.files.spelling import STORED, as_text

# Fewer than for numbers, since None, Unknown and - may be the names of groups.
_MISSING = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "."}
_MOST_COMPARED = 5000
_LONG_FILE = 1_000_000
"""Past this, exact labels are not searched for likely slips."""


_PLAIN_NUMBER = r"^(?:0|-?[1-9][0-9]*|-?(?:0|[1-9][0-9]*)\.(?:0|[0-9]*[1-9]))$"
_FLOAT_DIGITS, _INTEGER_DIGITS = 15, 18


@dataclass(frozen=True, slots=True)
class SimilarLabels(Finding):
    column: str


class LabelReader:
    def __init__(self, grid: Grid, at: int, codes: Codes) -> None:
        self._name, self._codes = grid.layout.header.names[at], codes
        self._exact = grid.labels_are_exact
        self._compared = not self._exact or grid.estimated_rows <= _LONG_FILE
        absent = set(_MISSING) if grid.may_hold_notes else set()
        seen = {row[at] for row in grid.layout.sample} - {""}
        if len(seen) > 8 and all(re.fullmatch("[A-Z]{2}", label) for label in seen):
            absent.discard("NA")  # Namibia, among the codes of countries
        self._seen: set[str] = set()
        self._garbled: str | None = None
        self._absent = [*([] if self._exact else [""]), *absent, *codes.texts]

    def read(self, labels: pl.Series) -> pl.Series:
        if labels.dtype.is_nested():
            raise SdlineError(f"{self._name} holds lists or records, not labels.")
        if labels.dtype == pl.Duration:
            return as_text(labels)
        if labels.dtype != pl.String:
            coded = self._codes.among(labels)
            labels = labels.fill_nan(None) if labels.dtype.is_float() else labels
            return labels if coded is None else labels.set(coded, None)
        if not (self._compared or self._absent):
            return labels
        tidy = distinct = labels.unique().drop_nulls()
        if not self._exact:
            tidy = tidy.str.strip_chars_end("\0").str.strip_chars().str.strip_prefix(STORED)
            tidy = tidy.str.normalize("NFC").str.replace_all("\u00a0", " ")  # these look the same
        tidy = tidy.set(tidy.is_in(self._absent), None)
        self._garbled = self._garbled or next(iter(tidy.filter(tidy.str.contains("\ufffd"))), None)
        if len(self._seen) + len(tidy) <= _MOST_COMPARED:
            self._seen.update(tidy.drop_nulls())
        return labels if tidy.equals(distinct) else labels.replace(distinct, tidy)

    def read_plain(self, cells: Sequence[str]) -> list[str | None]:
        """A whole column of text, without Polars."""
        tidy = (unicodedata.normalize("NFC", c.rstrip("\0").strip()) for c in cells)
        spaced = (label.replace("\u00a0", " ") for label in tidy)
        labels = [None if label in self._absent else label for label in spaced]
        distinct = [label for label in dict.fromkeys(labels) if label]
        self._garbled = next((label for label in distinct if "\ufffd" in label), None)
        self._seen.update(distinct if len(distinct) <= _MOST_COMPARED else ())
        return labels

    def findings(self) -> list[Finding]:
        """Labels such as `north` and `North.` stay apart, but are likely slips."""
        first_spellings: dict[str, str] = {}
        if self._garbled:
            message = (
                f"{self._name} has {self._garbled!r}, with a byte that is not in the encoding."
            )
            return [Finding("spelling", message)]
        for label in sorted(self._seen):
            other = first_spellings.setdefault(folded(label).rstrip(".,;"), label)
            if other != label and len(label) > 1:
                message = (
                    f"{self._name} has both {other!r} and {label!r}, which count as different."
                )
                return [SimilarLabels("similar_labels", message, self._name)]
        return []


def labels_as_numbers(labels: pl.Series) -> pl.Series:
    """Labels such as 1, 2 and 10 as numbers, but only if nothing is lost, as it would be in 007."""
    if labels.dtype != pl.String or not labels.count():
        return labels
    if not labels.str.contains(_PLAIN_NUMBER).all():
        return labels
    whole = not labels.str.contains(".", literal=True).any()
    if (labels.str.len_bytes() > (_INTEGER_DIGITS if whole else _FLOAT_DIGITS)).any():
        return labels
    numbers = labels.cast(pl.Int64 if whole else pl.Float64)
    return numbers if numbers.n_unique() == labels.n_unique() else labels


def plain_labels_as_numbers(labels: list[Any]) -> list[Any]:
    """`labels_as_numbers` without Polars."""
    texts = set(labels) - {None}
    if not all(isinstance(text, str) and re.match(_PLAIN_NUMBER, text) for text in texts):
        return labels
    kind, most = (float, _FLOAT_DIGITS) if "." in "".join(texts) else (int, _INTEGER_DIGITS)
    if any(len(text) > most for text in texts) or len({*map(kind, texts)}) < len(texts):
        return labels
    return [None if label is None else kind(label) for label in labels]
