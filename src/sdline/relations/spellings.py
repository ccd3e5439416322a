"""The names and symbols that textbooks print, beyond the spellings that every command takes."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from sdline.core.courses import NO_COURSE, Course
from sdline.core.errors import SdlineError
from sdline.core.typed import canonical_name, name_among
from sdline.relations.quantities import BEYOND_THE_TABLE, INTERVALS, VOCABULARY, ends

# Papers also print a regression's residual degrees of freedom, and β.
NAMES = (*VOCABULARY, *(end for name in INTERVALS for end in ends(name)), "df", "beta", "line")

# In lower case, and without underscores, spaces, hyphens or full stops.
_IN_BOOKS = {
    "sxx": "sxx ssxx ssx",
    "syy": "syy ssyy ssy",
    "sxy": "sxy ssxy sp spxy",
    "sst": "tss ssto sstot sstotal",
    "ssr": "ess ssm ssreg ssregression ssmodel msr",
    "sse": "rss ssres ssresid ssresidual sserror",
    "mse": "msres mserror",
    "residual_sd": "s sest",
    "slope": "m gradient β1 beta1",
    "intercept": "c β0 beta0 yintercept",
    "slope_se": "sb sb1 seb seb1",
    "intercept_se": "sb0 seb0",
    "var_x": "σx2 σ2x sx2 s2x varx variancex",
    "var_y": "σy2 σ2y sy2 s2y vary variancey",
    "sum_x": "sumx",
    "sum_y": "sumy",
    "sum_xx": "sumxx sumx2",
    "sum_yy": "sumyy sumy2",
    "sum_xy": "sumxy",
    "mean_x": "μx meanx avex avgx xavg",
    "mean_y": "μy meany avey avgy yavg",
    "r": "ρ pmcc",
    "rms_error": "rms rmserror",
    "r_squared": "rsquare",
    "alpha": "α significance",
    "spearman": "rs ρs",
    "sum_d2": "σd2 ∑d2 sumd2",
    "se_change": "changese",
    "change_ci": "cichange",
    "paired_p": "ppaired",
}
_MEANINGS = {other: name for name, others in _IN_BOOKS.items() for other in others.split()}
_FILLERS = str.maketrans("", "", "_ -.^{}")
_MINUS = r" ?[-−–] ?"
_HAT = r"(?:ŷ|y\u0302|y_?hat)"
_MEAN_Y = r"(?:ȳ|y[\u0304\u0305]|y_?bar)"


def _deviation(group: int) -> str:
    return rf"\( ?([a-z]){_MINUS}\{group}(?:[\u0304\u0305¯]|_?bar) ?\)"


_SQUARE = r" ?(?:²|\^?2)"
_FORMULAS = (
    (r"∑|\\sum\b ?", "Σ"),
    (r"Σ +(?=[^\W\d]|\()", "Σ"),
    (r"(?<=[a-z])(?:ᵢ|_i\b)", ""),
    (r"ȳ", "y\u0304"),
    (rf"Σ\(y{_MINUS}{_HAT}\){_SQUARE}", "sse"),
    (rf"Σ\({_HAT}{_MINUS}{_MEAN_Y}\){_SQUARE}", "SSreg"),
    (rf"Σ{_deviation(1)}{_SQUARE}", r"S\1\1"),
    (rf"Σ{_deviation(1)} ?{_deviation(2)}", r"S\1\2"),
    (r"Σ\(([a-z]{1,2}(?:²|\^2)?)\)(?= ?=)", r"Σ\1"),
    (r"\bcov ?\([a-z], ?[a-z]\)", "cov"),
    (r"\b(?:var|V) ?\(([a-z])\)", r"var_\1"),
    (r"\b(?:SD|S\.D\.) ?\(([a-z])\)", r"sd_\1"),
    (r"\b(?:mean|E) ?\(([a-z])\)", r"mean_\1"),
    (r"\b(SS?|SE|[rb])\(([a-z]{1,2}|b1)\)", r"\1\2"),
    (r"\b([rρb])\(([xy]), ?([xy])\)", lambda m: "r" if m[1] != "b" else f"b{m[2]}{m[3]}"),
)
_HAS_FORMULA = re.compile(r"[Σ∑\\ȳ]|[^\W\d] ?\([^\W\d]")
_FORM_OF_LINE = re.compile(
    r"\b[yŷ] ?= ?(?:([abm])[ *]?x ?\+ ?([abc])|([ab]) ?\+ ?([ab])[ *]?x)\b,?"
)


def name_of(spelling: str) -> str:
    """The vocabulary's name for a spelling, or a refusal with the nearest match.

    >>> [name_of(spelling) for spelling in ("SS_xx", "S", "σx²", "Σd²", "xbar")]
    ['sxx', 'residual_sd', 'var_x', 'sum_d2', 'mean_x']
    """
    return known_name(spelling) or canonical_name(unicodedata.normalize("NFC", spelling), NAMES)


@lru_cache(maxsize=256)
def known_name(spelling: str) -> str | None:
    plain = unicodedata.normalize("NFKC", spelling).translate(_FILLERS)
    is_sum = plain[:1] == "Σ" and plain.lower() != "σd2"  # in lower case, Σ is an SD's σ
    word = plain if plain in ("M", "C") else plain.lower()  # M is a paper's mean
    return (not is_sum and _MEANINGS.get(word)) or name_among(
        unicodedata.normalize("NFC", spelling), NAMES
    )


def column_name(title: str) -> str | None:
    """For a table of reports, where a column called s or alpha may hold anything."""
    name = known_name(title)
    return (
        None if title.strip().lower() in ("s", "m", "c", "sp") or name in BEYOND_THE_TABLE else name
    )


def without_formulas(text: str) -> str:
    """With each formula that stands for a name replaced by that name.

    >>> without_formulas("∑(x − x̄)² = 90, Cov(x, y) = 12")
    'Sxx = 90, cov = 12'
    """
    for formula, name in _FORMULAS if _HAS_FORMULA.search(text) else ():
        # Σ must not match σ, its own lower case.
        text = re.sub(formula.replace("Σ", "(?-i:Σ)"), name, text, flags=re.I)
    return text


def letters_of_line(texts: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """The texts less a form such as y = ax + b, and the names that it gives its letters.

    >>> letters_of_line(["y=ax+b", "a=2"])
    (['', 'a=2'], {'a': 'slope', 'b': 'intercept'})
    """
    rest, letters = [], {}
    for text in texts:
        if form := _FORM_OF_LINE.search(text):
            letters = {form[1] or form[4]: "slope", form[2] or form[3]: "intercept"}
        rest.append(_FORM_OF_LINE.sub("", text))
    return rest, letters


def divides_by_n(spellings: Iterable[str], course: Course = NO_COURSE) -> bool:
    """Books keep σ for the divisor n, and those that use it keep s for n − 1."""
    spellings = [spelling.strip() for spelling in spellings]
    sigmas = [s for s in spellings if re.fullmatch(r"(?:σ|[Ss]igma)[_²2^]*[a-zA-Z][²2^]*", s)]
    others = [s for s in spellings if re.fullmatch("(?i)s[_²2^]*[xy][²2^]*", s)]
    if sigmas and others:
        raise SdlineError(
            f"{sigmas[0]} divides by n and {others[0]} by n − 1. Give both SDs in one way, or add "
            "ddof=0 or ddof=1 if they share a divisor.",
            about=known_name(sigmas[0]),
        )
    return bool(sigmas) or not (course.ddof or (others and "σ" in course.symbols["sd_x"].text))
