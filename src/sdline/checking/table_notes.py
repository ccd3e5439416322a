"""What a table's title and notes say about its numbers."""

import re
from typing import NamedTuple

from sdline.checking.readings import RESAMPLED

RATIO = r"(?<!log[- ])(?:odds|hazard|risk|rate)[- ]ratio|relative risk|exponentiated"
RATIO_HEADING = rf"{RATIO}|(?-i:\b(?:a?OR|a?HR|I?RR|RRR)s?\b)|exp ?\("
ONE_SIDED = r"\b(?:one|1)[- ]?(?:tail|side)"


class Exemption(NamedTuple):
    """Words of a title, a heading or a note, and the columns that are then no part of a t test."""

    words: str
    columns: tuple[str, ...]
    what: str


EXEMPTIONS = (
    Exemption(
        rf"{RATIO_HEADING}|{RESAMPLED}|odds|profile|logistic|logit|probit|\bcox\b|poisson|binomial",
        ("low", "high"),
        "the interval",
    ),
    Exemption(
        rf"{ONE_SIDED}|bonferroni|holm\b|\bFDR\b|false discovery|hochberg|tukey"
        r"|multiple (?:compar|test)|(?:adjusted|corrected|permutation|bootstrap\w*) p\b",
        ("p",),
        "p, which is one-sided or corrected",
    ),
    Exemption(r"wald|χ|chi-?sq", ("df",), "df, which is a χ² test's"),
)
_LEGEND = re.compile(
    r"(?<![*\w])(\*{1,4})[.:]? ?(?:(?:indicates|denotes|means|=) ?)?"
    r"(?:(?:\*p\*|p)(?:[- ]values?)? ?[<≤] ?"
    r"|(?:correlation is )?significan(?:t|ce) at (?:the )?(?:p ?< ?)?)"
    r"(0?[.,]\d+(?!\d| ?%)|(?:10|5|1) ?%)",
    re.I,
)
_LISTED_LEGEND = re.compile(
    r"((?:\*{1,3}[, ]+(?:and )?){2,3})[a-z ]*significan[a-z ]*"
    r"((?:(?:10|5|1)\b ?%?[, ]*(?:and )?){2,3})"
)
_IN_BRACKETS = re.compile(
    r"(?i)\b(?:(?P<SE>st(?:andar)?d\.? err\w+|s\.?e\.?s?(?!\w))"
    r"|(?P<t>[tz][- ]?(?:stat|value|ratio))"
    r"|(?P<other>deviation|p[- ]?values?\b(?! ?[<≤:])|interval|CIs?\b|wald|marginal eff|elasticit))"
)
_SOURCE_OF_T = re.compile(
    r"(?i)\b[tz][- ]?(?:stat|value|ratio).*\b(?:based on|from|using|(?:comput|calculat)ed with)\b"
    r"(?:(?!\b(?:and|with)\b)[^,])*?\b(?:st\w+\.? err|s\.?e\.?s?\b)"
)


def legend(prose: str) -> dict[int, str]:
    """The level that each number of stars stands for. Empty if the notes disagree.

    >>> legend("Note. *p < .05; ** P < 0.01.")
    {1: '.05', 2: '0.01'}
    """
    pairs = _LEGEND.findall(prose)
    if listing := _LISTED_LEGEND.search(prose):
        marks, percents = re.findall(r"\*+", listing[1]), re.findall(r"\d+", listing[2])
        if len(marks) == len(percents):
            pairs = [(mark, f"{p}%") for mark, p in zip(marks, percents, strict=True)]
    found = {
        (len(stars), f"{int(level[:-1]) / 100:.2f}" if "%" in level else level.replace(",", "."))
        for stars, level in pairs
    }
    stars_follow = re.search(r"(?im)p ?< ?[\d.,]+ ?\*+[ .]*$", prose)
    return dict(sorted(found)) if len(dict(found)) == len(found) and not stars_follow else {}


def in_brackets(prose: str) -> str | None:
    """Whether the brackets after a regression's estimates are said to hold "SE" or "t".

    >>> in_brackets("t-statistics, from robust standard errors, are in parentheses.")
    't'
    """
    if re.search(r"(?i)descriptive|summary stat|\bmeans\b(?! p)", prose):
        return None  # its stars compare groups, and not an estimate with 0
    unwrapped = re.sub(r"(?<=[a-z,]) *\n|\n(?= *[a-z])", " ", prose)
    sentences = re.split(r"[;\n]|(?<=[a-z]{4})\. ", unwrapped)
    telling = (each for each in sentences if re.search(r"(?i)parenthes|bracket|\bb/(se|t)\b", each))
    named: set[str | None] = set()
    for sentence in telling:
        kinds = [each.lastgroup for each in _IN_BRACKETS.finditer(sentence)]
        named |= {"t"} if kinds == ["t", "SE"] and _SOURCE_OF_T.search(sentence) else {*kinds}
    named |= {"t"} if re.search(r"\bb/t\b", prose) else set()
    return named.pop() if named in ({"SE"}, {"t"}) else None
