"""How numbers and missing values are spelled in cells."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from sdline.core.typed import PLAIN_SIGNS
from sdline.sources.files.dates import looks_like_date
from sdline.sources.files.deferred import pl

Mark: TypeAlias = Literal["point", "comma"]
Kind: TypeAlias = Literal["number", "date", "text", "missing"]

STORED = "\ufdd0"
"""Starts a workbook's own number, whose point is a decimal point whatever the text cells use."""

MISSING = (
    r"(?i)^(?:|#?n/?a|n\.\s?[ad]\.?|n/?d|-?nan|nat|null|none|nil|missing|unknown|not available"
    r"|no data|<na>|\(?blank\)?|\((?:null|na)\)|\\n|k\.\s?a\.|[-−–—_]+|\.+|…|\*+|\?+"
    r"|:(?: [a-z]{1,3})?|#(?:div/0!|value!|ref!|num!|null!|name\?|nv)|[$€£]\s*-|-\s*[$€£])$"
)
CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|[RACS])?\$|[€£¥₹₩₽₺₪₫₱฿¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK"
    r"|PLN|BRL|kr\.?|zł|Kč|Rs\.?"
)
_MEASURE = r"[kmµ]?g|[kcm]?m|lbs?|oz|in|ft|mi|m?s|min|h|m?[lL]|°\s?[CF]?|mmHg|mph|kWh|years|days"
_FLAG = r"[*#†‡]+|\s[bdepu]{1,3}"  # the letters are Eurostat's, as in `12.3 p` for provisional
_PARTS = (
    rf"^(?P<open>\()?\s*+(?P<sign>[+-])?\s*+(?P<before>{CURRENCY}|%)?\s*+(?P<inner>[-+(])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9.])?)(?P<power>[eE][+-]?[0-9]+|[dD][+-][0-9]+|)"
    rf"\s*(?P<after>{CURRENCY}|%|‰|{_MEASURE})?(?P<close>[-)])?\s*(?P<flag>{_FLAG})?$"
)
_GROUPS = "|".join(rf"[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+" for gap in ("G", " ", "'"))
_VALID = rf"^(?:[0-9]*|{_GROUPS}|[1-9][0-9]?(?:,[0-9]{{2}})+G[0-9]{{3}})(?:D[0-9]*)?$"
VALID: dict[Mark, str] = {
    "point": _VALID.replace("G", ",").replace("D", r"\."),
    "comma": _VALID.replace("(?:,", "(?:G").replace("G", r"\.").replace("D", ","),
}
_AS_IN_PYTHON: dict[Mark, dict[str, str]] = {
    "point": {",": "", " ": "", "'": "", "d": "e", "D": "e"},
    "comma": {".": "", " ": "", "'": "", "d": "e", "D": "e", ",": "."},
}
_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
SHAPE = ["outline", "leading_zero"]
_LOOKALIKES = {chr(code): plain for code, plain in PLAIN_SIGNS.items()}
_LOOKALIKES |= dict.fromkeys("\u00a0\u2007\u2009\u202f", " ") | {"’": "'", "％": "%"}
_LOOKALIKES |= dict.fromkeys("\u200b\u200e\u200f\ufeff", "")
_LOOKALIKES |= dict(zip("０１２３４５６７８９．，", "0123456789.,", strict=True))
_TIDY = str.maketrans(_LOOKALIKES)
_TEXT_PREFIX = """^(?:'|=")"""  # how people make a spreadsheet keep a number as text

_is_missing = re.compile(MISSING).match
_parts = re.compile(_PARTS).match
_is_valid = re.compile("|".join(VALID.values())).match
_is_infinite = re.compile(r"(?i)[+-]?inf(?:inity)?$").match


@functools.lru_cache(maxsize=2**14)
def kind_of(cell: str) -> Kind:
    """What a cell could be, with either decimal mark.

    >>> [kind_of(cell) for cell in ["−1.234,5 €", "5 Jan 2024", "n/a", "1,2,3"]]
    ['number', 'date', 'missing', 'text']
    """
    if _is_missing(cell):
        return "missing"
    if len(cell) > 100:
        return "text"
    parts = split_number(cell)
    if (parts and _is_valid(parts["digits"])) or cell.startswith(STORED) or _is_infinite(cell):
        return "number"
    return "date" if looks_like_date(cell) else "text"


def split_number(cell: str) -> re.Match[str] | None:
    if len(cell) > 1000:  # the pattern's time grows as the square of a run of spaces
        return None
    return _parts(re.sub(f'{_TEXT_PREFIX}(.*?)"?$', r"\1", cell.translate(_TIDY)))


def with_shapes(cells: pl.Series) -> pl.DataFrame:
    """Each `cell`, and the `SHAPE` that it shares with those that differ only in their digits.

    A rule of spelling need see only one cell of each shape, and a long column has few shapes.
    """
    cells = cells.fill_null("")
    # As one text, the digits are replaced three times as fast as Polars would do it.
    text = cells.str.replace_all("\0", "?", literal=True).str.join("\0").item()
    text = text.encode().translate(_AS_ZEROS).decode()
    outlines = pl.Series([text]).str.split("\0")[0].head(len(cells))
    leading_zero = cells.str.contains("^[^0-9]*0")  # 0,123 cannot be thousands
    return pl.DataFrame({"cell": cells, "outline": outlines, "leading_zero": leading_zero})


def by_shape(cells: pl.Series, rule: Callable[[str], Sequence[Any]], **types: Any) -> pl.DataFrame:
    """For each cell, what `rule` says of the first cell of its shape, in columns of these types."""
    frame = with_shapes(cells).with_row_index()
    first_alike = frame.select(pl.first("index").over(SHAPE)).to_series()
    examples = first_alike.unique(maintain_order=True)
    rows = [rule(cell) for cell in frame["cell"].gather(examples)]
    return pl.DataFrame(rows, types, orient="row")[examples.search_sorted(first_alike)]


class Respelled(NamedTuple):
    plain: str | None = None
    """The number as Python spells it."""
    unit: str | None = None
    flag: str | None = None
    accounting: bool = False


def respell_cell(cell: str, mark: Mark) -> Respelled:
    if (parts := split_number(cell)) is None:
        return Respelled()
    opened, sign, before, inner, digits, power, after, close, flag = parts.groups()
    sound = (
        re.match(VALID[mark], digits)
        and (bool(opened) or inner == "(") == (close == ")")
        and sum(map(bool, (opened, sign, inner, close == "-"))) <= 1
        and not (before and after)
    )
    size = (digits + power).translate(str.maketrans(_AS_IN_PYTHON[mark]))
    plain = "-" * bool(close or "-" in (sign, inner)) + size
    return Respelled(plain if sound else None, before or after, flag, bool(close))


def respell(cells: pl.Series, mark: Mark) -> pl.DataFrame:
    """`respell_cell` for a whole column.

    >>> respell(pl.Series(["(1.234,50 €)", "7*", "1.5"]), "comma").rows()
    [('-1234.50', '€', None, True), ('7', None, '*', False), (None, None, None, False)]
    """

    def rule(cell: str) -> tuple[Any, ...]:
        parts = split_number(cell)
        start, end = (parts.start("digits"), parts.end("power")) if parts else (0, 0)
        return *respell_cell(cell, mark), start, end - start

    cells = cells.str.replace_many(_LOOKALIKES)
    found = by_shape(cells, rule, plain=str, unit=str, flag=str, accounting=bool, at=int, n=int)
    sign = found["plain"].str.head(found["plain"].str.starts_with("-").cast(int))
    size = cells.str.replace(_TEXT_PREFIX, "").str.slice(found["at"], found["n"])
    return found.drop("at", "n").with_columns(
        plain=sign + size.str.replace_many(_AS_IN_PYTHON[mark])
    )


def plain_number(text: str, mark: Mark) -> str | None:
    """One cell as Python spells it, without its unit."""
    return respell_cell(text.strip(), mark).plain


def as_typed(cell: str) -> str:
    return cell.removeprefix(STORED)


def as_text(cells: pl.Series) -> pl.Series:
    """Polars neither casts a duration to text nor writes one to CSV."""
    if cells.dtype != pl.Duration:
        return cells.cast(pl.String)
    distinct = cells.drop_nulls().unique()
    texts = pl.Series(map(str, distinct), dtype=pl.String)
    return cells.replace_strict(distinct, texts, default=None, return_dtype=pl.String)
