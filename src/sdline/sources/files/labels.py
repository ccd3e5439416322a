"""A column of labels, such as groups. They stay as typed: 007 is not 7."""

import re

import polars as pl

from sdline.core.errors import SdlineError
from sdline.sources.files.grid import Grid
from sdline.sources.files.missing import Codes
from sdline.sources.files.spelling import STORED

# Fewer than for numbers, since None, Unknown and - may be the names of groups.
_MISSING = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "."}


class LabelReader:
    def __init__(self, grid: Grid, at: int, codes: Codes, *, verbatim: bool) -> None:
        self._name, self._codes = grid.layout.header.names[at], codes
        self._as_stored = not grid.has_margins and not codes.texts
        absent = set() if verbatim or not grid.has_margins else set(_MISSING)
        seen = {row[at] for row in grid.layout.sample} - {""}
        if len(seen) > 8 and all(re.fullmatch("[A-Z]{2}", label) for label in seen):
            absent.discard("NA")  # Namibia, among the codes of countries
        self._absent = ["", *absent, *codes.texts]

    def read(self, labels: pl.Series) -> pl.Series:
        if labels.dtype.is_nested():
            raise SdlineError(f"{self._name} holds lists or records, not labels.")
        if labels.dtype != pl.String:
            coded = self._codes.among(labels)
            labels = labels.fill_nan(None) if labels.dtype.is_float() else labels
            return labels if coded is None else labels.set(coded, None)
        if self._as_stored:
            return labels
        distinct = labels.unique().drop_nulls()
        tidy = distinct.str.strip_chars().str.strip_prefix(STORED)
        tidy = tidy.set(tidy.is_in(self._absent), None)
        return labels if tidy.equals(distinct) else labels.replace(distinct, tidy)
