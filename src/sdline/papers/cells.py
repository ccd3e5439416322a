"""What one cell of a printed table says: a number, a label or a column heading."""

import html
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from sdline.core.typed import PLAIN_SIGNS, Typed, parse_number

Role: TypeAlias = Literal["mean", "sd", "mean_sd", "reliability", "validity", "n", "other"]

UNUSED = (None, "validity", "other")
"""The roles of columns and rows that no answer rests on."""
LEAST_DIAGONAL = 0.6
"""A run of numbers that are all above this may be a diagonal of reliabilities or the like."""
STARS = "*∗⁎★✱＊†‡§#"
_SUPERSCRIPTS = re.compile(r"[ʰ-ʸˡ-ˣᴬ-ᶿ⁺ⁿ]|(?<=[\d*) ])[¹²³⁰⁴-⁹]+")
_TAGS = re.compile(r"<sup>[^<]*</sup>|</?(?:b|i|em|strong|sub)>")
_NUMBER = r"[+-]? ?(?:\d[\d,]*(?:\.\d+)?|[.,]\d+)(?:e[+-]?\d+)?"
_MARKS = rf"(?:[ ,^+{STARS}]|n\.?s\.?|[a-f]{{1,3}}(?![a-z\d]))*"
_VALUE = re.compile(
    rf"[$€£]?(?P<first>{_NUMBER})(?P<marks>{_MARKS})"
    rf"(?:(?:\(|±|\+/-) ?[$€£]?(?P<second>{_NUMBER}) ?\)?|[(\[][^()\[\]]*[)\]])?(?P<more>{_MARKS})"
)
_ENCLOSED = re.compile(rf"[(\[] ?(?:α ?= ?)?(?P<first>{_NUMBER}) ?[)\]]{_MARKS}")
_DASH = re.compile(r"[-―_.·…/x×]+|<?n/?a>?|n\.a\.")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_NUMBERED = re.compile(r"[(\[]?(?P<number>\d{1,3})(?:[.)\]:]+(?!\d)\s*|\s+|$)(?:- )?(?P<name>.*)")

_MEAN = r"(?:m|means?(?: scores?)?|x ?[\u0304\u0305]|x(?= ?±)|μ|average|avg|mw)"
_SD = r"(?:s\.? ?d\.?s?|s|σ|std?\.? ?dev(?:iation)?\.?|std\.?|(?:standard )?deviations?)"
_ROLES: dict[Role, str] = {
    "mean_sd": rf"{_MEAN} ?(?:\( ?±? ?{_SD} ?\)|(?:±|\+/-|/) ?{_SD})",
    "mean": rf"{_MEAN}(?: ?(?:/|or) ?%)?",
    "sd": rf"{_SD}|\({_SD}\)",
    "reliability": r"(?:cronbach['’]?s? |coefficient )?(?:α|alpha|alfa)|reliability"
    r"|(?:mcdonald['’]s )?ω",
    "validity": r"(?:√|sqrt)? ?\(?ave\)?|cr|msv|asv|maxr\(h\)|rho_?[ac]|composite reliability",
    "n": r"n",
    "other": r"min(?:imum)?\.?|max(?:imum)?\.?|range|skew(?:ness)?\.?|kurt(?:osis)?\.?|median|mdn"
    r"|se|sem|iqr|vif|(?:outer |factor )?loadings?|%|p|p[- ]value|sig\.?(?: \(.*\))?|95% ci"
    r"|(?:no\.? of |number of )?items|(?:possible|observed|actual) range",
}
STATISTIC = "|".join(f"(?:{pattern})" for pattern in _ROLES.values())
_GROUP = r"(?:total|overall|males?|females?|men|women|boys|girls|group \w+|sample \w+)"


def tidy(text: str) -> str:
    """With plain signs and spaces, and without footnote superscripts or Markdown's markup."""
    text = html.unescape(_TAGS.sub("", re.sub(r"<br ?/?>", " ", text)))
    text = unicodedata.normalize("NFKC", _SUPERSCRIPTS.sub("", text)).translate(PLAIN_SIGNS)
    text = re.sub(r"(?<=\d)·(?=\d)", ".", re.sub(r"\\(?=[\W_])|[\u200b\ufeff]", "", text))
    return " ".join(re.sub(r"^(\*{1,3}|_{1,2})([^*_]+)\1(?=\**$)", r"\2", text.strip()).split())


@dataclass(frozen=True, slots=True)
class Value:
    """A printed number. `second` is the one after it, as in `2.5 (0.6)` or `2.5 ± 0.6`."""

    first: Typed
    second: Typed | None = None
    stars: int = 0
    enclosed: bool = False


def is_dash(text: str) -> bool:
    return _DASH.fullmatch(text.casefold()) is not None


def is_value(text: str) -> bool:
    return _match(text) is not None


def _match(text: str) -> re.Match[str] | None:
    return _VALUE.fullmatch(text.casefold()) or _ENCLOSED.fullmatch(text.casefold())


def uses_decimal_comma(cells: Iterable[str]) -> bool:
    return not any("." in match["first"] for match in map(_match, cells) if match)


@lru_cache(maxsize=1024)  # each cell is tried under each possible layout
def value(text: str, *, decimal_comma: bool = False) -> Value | None:
    """
    >>> value("-.28 **").first.text, value("2.5 (0.60)").second.text
    ('-.28', '0.60')
    """
    if (match := _match(text)) is None:
        return None

    def typed(digits: str) -> Typed:
        digits = digits.replace(" ", "").rstrip(",")
        grouped = _THOUSANDS.fullmatch(digits) and not decimal_comma
        return parse_number("A cell of the table", digits.replace(",", "" if grouped else "."))

    second = match.groupdict().get("second")
    return Value(
        typed(match["first"]),
        typed(second) if second else None,
        stars=sum(map(text.count, STARS[:6])),
        enclosed=match.re is _ENCLOSED,
    )


def is_diagonal_mark(text: str) -> bool:
    """A dash, a 1 or a number in brackets: what only the diagonal holds."""
    found = value(text)
    return is_dash(text) or (found is not None and (found.enclosed or found.first.exact == 1))


@lru_cache(maxsize=1024)  # each row is tried under each possible header
def numbered(label: str) -> tuple[int | None, str]:
    """
    >>> numbered("2. Age"), numbered("(3)"), numbered("5-HT")
    ((2, 'Age'), (3, ''), (None, '5-HT'))
    """
    match = _NUMBERED.fullmatch(re.sub(r"^(\d+)\.0$", r"\1", label))
    return (int(match["number"]), match["name"]) if match else (None, label)


def column_number(heading: str) -> int | None:
    number, rest = numbered(heading)
    return None if rest else number


def without_footnote(heading: str) -> str:
    """Copying sets a footnote's letter down beside the capitals, as in "AVEa"."""
    return re.sub(r"(?<=[A-Z]{2})[a-z]$", "", heading)


@lru_cache(maxsize=1024)
def role(heading: str) -> Role | None:
    """Which statistic a column or a row holds, whichever group it is marked as belonging to.

    >>> role("x̄ (s)"), role("Std. Deviation"), role("M (women)"), role("Mean arterial pressure")
    ('mean_sd', 'sd', 'mean', None)
    """
    text = without_footnote(heading).casefold().strip(f"{STARS}_: ")
    for name, pattern in _ROLES.items():
        if re.fullmatch(rf"(?:{_GROUP} )?(?:{pattern})(?:[ _]?\(?{_GROUP}\)?| [a-f])?", text):
            return name
    return None


def has_means(headings: Iterable[str]) -> bool:
    return any(role(heading) in ("mean", "mean_sd") for heading in headings)
