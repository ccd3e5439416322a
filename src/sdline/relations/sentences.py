"""Givens as they are typed or pasted: `r=.28`, `p<.05`, an equation, or a paper's sentence."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.typed import PLAIN_SIGNS
from sdline.relations import equations
from sdline.relations.quantities import INTERVALS
from sdline.relations.spellings import known_name, name_of, without_formulas
from sdline.relations.units import axes_of, unit_after

_LONGEST = 5000
_BREAK = "\0"  # between two arguments
_GAP = "[ \0]?"
_WORD = r"[^ \0,;()\[\]=<>≤≥]"
_SIGN = "[-+−–]"
_NUMBER = rf"{_SIGN}?{_GAP}\.?\d{_WORD}*"
_CI = rf"(?:(?P<level>[\d.]{{1,6}}){_GAP}%{_GAP})?(?:CI|confidence{_GAP}interval)\b"
_END = rf"{_SIGN}?[ ]?(?:\d+\.?\d*|\.\d+)(?:e{_SIGN}?\d+)?"
_STATEMENT = re.compile(
    rf"""(?<!{_WORD})(?:
        {_CI} {_GAP}[=:,]?{_GAP}[\[(]?{_GAP}
        (?P<low>{_END}) {_GAP}(?:[,;–—-]|to){_GAP} (?P<high>{_END}) (?![,]?\d) (?:{_GAP}[\])])?
      | (?P<name>{_WORD}+) (?:{_GAP}\((?P<df>[\d, \0]+)\))?
        {_GAP}(?:(?:={_GAP})?(?P<bound>[<>]=?|[≤≥])|=){_GAP}
        (?P<value>
            [\[(][^\])]*[\])]
          | (?:{_SIGN}{_GAP})?{_WORD}+
            (?:(?:[,;]|[ ]/|[ ]to|(?<=/))(?!{_GAP}[\d.]+{_GAP}%{_GAP}c)[ ]?{_NUMBER})* (?:[ ]%)?
        )
    )""",
    re.I | re.X,
)
_POWER_OF_TEN = re.compile(r"(?<=\d) ?[×x*·] ?10(?:\^|(?=[-−–⁻]))([-−–⁻]?[\d⁰¹²³⁴-⁹]{1,3})")
_ITALICS = re.compile(r"(?<![\w*])([*_])([^\W\d_]{1,2}[²2]?)\1(?![^\W\d])")
_OTHER_STATISTIC = re.compile(
    r"\b(?:adj|adjust(?:ed|ing|ment)|partial|semipartial|standardi[sz]ed|paired|independent|welch|spearman"
    r"|kendall|corrected|controll(?:ing|ed for)|bonferroni"
    r"|(?:one|1)[- \0](?:tailed|sided))\b",
    re.I,
)
_NAMELESS = re.compile(r"(?<![\w.])\.?\d(?:[\d.,]*\d)?%?")
_UNUSED = ("M", "SD", "Mdn", "IQR", "d", "g", "η2", "ηp2", "η2p", "ΔR2", "χ2", "Wald")
_RATIOS = ("OR", "aOR", "AOR", "HR", "aHR", "RR", "IRR")
_NOT_SIGNIFICANT = re.compile(r"\bn\.? ?s\b|\bno[nt][- ]?significant", re.I)
_FLATTENED_DF = re.compile(r"\b([Ft])(\d+(?:, ?\d+)?)(?= ?=)")  # a subscript, as a PDF copies it
_SUBSCRIPT_DF = re.compile("₍[₀-₉, ]+₎")
_ESTIMATES = ("r", "r_squared", "slope", "intercept", "sd_line_slope")


@dataclass(slots=True)
class Statements:
    pairs: list[tuple[str, str]] = field(default_factory=list)
    """Each name as it was spelled, with its text, which may start with a sign such as <."""
    left_out: list[str] = field(default_factory=list)
    """Numbers that stand among a sentence's words with no name."""
    unused: list[str] = field(default_factory=list)
    """Statements that cannot be put to use, such as M = 3.2."""

    def findings(self) -> list[Finding]:
        reasons = {"having no name": self.left_out, "as nothing is worked out from it": self.unused}
        return [
            Finding("left_out", f"Left out, {why}: {', '.join(texts)}.")
            for why, texts in reasons.items()
            if texts
        ]


def read_statements(arguments: Iterable[str], letters: Collection[str] = ()) -> Statements:
    """`letters` have a use here, though in a paper they would not.

    >>> read_statements(["r(48)=.28,", "p", "<", ".05"]).pairs
    [('df', '48'), ('r', '.28'), ('p', '<.05')]
    >>> read_statements(["It rose (b = 0.5, 95% CI [0.1, 0.9])."]).pairs
    [('b', '0.5'), ('level', '95%'), ('slope_ci', '0.1,0.9')]
    """
    read = Statements()
    text = without_typography(_without_equations(arguments, read))
    done, estimates = 0, list[str]()
    for match in _STATEMENT.finditer(text):
        words, unit = text[done : match.start()], ""
        if match["name"]:
            words, name = _with_its_words(words, match["name"])
            if name.lower() == "se" and estimates[-1:] == ["intercept"] and _BREAK not in words:
                name = "intercept_se"
            if name in _RATIOS and name not in letters:
                raise SdlineError(
                    f"{name} is a ratio, which is tested on a log scale. Leave it out, with its "
                    "interval, or give its logarithm as b."
                )
            known = known_name(name)
            if not known and re.fullmatch(r"(?i)coef\w*\.?", name):
                raise SdlineError(f"Write b for a regression's {name}, or r for a correlation.")
            known = "slope" if known == "beta" else known
            alone = text[match.start() - 1] == text[match.end()] == _BREAK
            if name in _UNUSED and not alone and name not in letters:
                read.unused.append(match[0].replace(_BREAK, " ").removesuffix("."))
                pairs = []
            else:
                has_unit = not known or axes_of(known) or name in letters
                unit = unit_after(text, match.end()) if has_unit else ""
                pairs = _pairs(name, match, unit)
            estimates += [known] if known in _ESTIMATES else []
        else:
            pairs = _interval(match, estimates)
        _pass_over(words, read)
        for pair in pairs:
            if pair[0] not in ("df", "level") or pair not in read.pairs:
                read.pairs.append(pair)
        done = match.end() + len(unit)
    _pass_over(text[done:], read)
    return read


def without_typography(text: str) -> str:
    """Without italics, powers of ten or subscripts for the degrees of freedom."""
    text = _POWER_OF_TEN.sub(
        lambda power: "e" + unicodedata.normalize("NFKC", power[1]).translate(PLAIN_SIGNS),
        _ITALICS.sub(r"\2", text),
    )
    text = _SUBSCRIPT_DF.sub(lambda df: unicodedata.normalize("NFKC", df[0]), text)
    return _FLATTENED_DF.sub(r"\1(\2)", text)


def refuse_long(text: str) -> None:
    if len(text) > _LONGEST:
        raise SdlineError(
            f"The givens run to over {_LONGEST} characters. Give one result at a time."
        )


def _without_equations(arguments: Iterable[str], read: Statements) -> str:
    """The arguments as one text, less their equations, whose spaces and signs mean other things."""
    joined = _BREAK.join(without_formulas(" ".join(argument.split())) for argument in arguments)
    refuse_long(joined)
    rest = []
    for argument in re.sub(f"{_BREAK}?={_BREAK}?", "=", joined).split(_BREAK):
        clauses = []
        for clause in re.split("(?<=[,;]) ", argument):
            bare = clause.rstrip(",;").removesuffix(".")
            if named := re.fullmatch("line ?= ?(.+)", bare, re.I):
                read.pairs.append(("line", named[1]))
            elif is_equation(bare):
                read.pairs.append(("line", bare))
            else:
                clauses.append(clause)
        rest.append(" ".join(clauses))
    return _BREAK.join(["", *rest, ""])


def is_equation(text: str) -> bool:
    """`mass = 2 + 3 length` is one, and `the slope was b = 2 kg` is not."""
    left, _, right = text.partition("=")
    is_sum = re.search(rf"\w ?{_SIGN} ?[\w.(]", left)  # as in 8x - 10y = 66
    if not (left.strip() and (is_sum or re.search("[^\\W\\d]", right))):
        return False
    is_name = known_name(left.split()[-1]) not in (None, "x", "y", "predicted_x", "predicted_y")
    is_name = is_name and not is_sum
    if is_name and len(left.split()[-1]) > 1:
        return False
    try:
        [equation], names = equations.read_equations([text])
    except SdlineError:
        return False
    if is_name and not (equation.terms.constant and equation.subject):  # t = 3 + 2h is a line
        return False
    plain = (
        names == ("x", "y")
        or (is_sum and len("".join(names)) == 2)
        or re.search(rf"[\d)] ?{_SIGN}|{_SIGN} ?[\d.]+$", right)
    )
    return bool(plain and equation.terms.x and equation.terms.y)


def _with_its_words(before: str, name: str) -> tuple[str, str]:
    """A name may have several words, as "mean x" has. "The mean of x" must not pass for x."""
    name = unicodedata.normalize("NFKC", name)
    phrase = re.search(rf"(?:{_WORD}{{1,30}} ){{0,4}}$", before[-200:])
    words = phrase[0].split() if phrase else []
    for start in range(len(words)):
        longer = " ".join([*words[start:], name])
        if known_name(longer):
            return before[: len(name) - len(longer)], longer
    if words and name.lower() in ("x", "y"):
        name_of(" ".join([*words, name]))
    return before, name


def _pairs(name: str, match: re.Match[str], unit: str) -> list[tuple[str, str]]:
    value = (match["value"] + unit).replace(_BREAK, " ").removesuffix(".")
    pairs = [(name, (match["bound"] or "") + value)]
    if match["df"] is None:
        return pairs
    df = re.sub("[ \0]", "", match["df"])
    if name.lower() not in ("r", "t", "f", "rs", "r_s"):
        name = name_of(name)
        raise SdlineError(f"{name} takes no degrees of freedom. Give n instead.", about=name)
    if name.lower() == "f" and "," in df:
        predictors, _, df = df.partition(",")
        if predictors != "1":
            raise SdlineError(
                f"F({predictors}, {df}) tests several predictors; sdline takes one.", about="f"
            )
    return [("df", df), *pairs]


def _interval(match: re.Match[str], estimates: list[str]) -> list[tuple[str, str]]:
    """An interval is that of the estimate printed last."""
    name = f"{estimates[-1]}_ci" if estimates else ""
    text = f"{match['low']},{match['high']}"
    if name not in INTERVALS:
        raise SdlineError(
            f"The interval {text} follows no slope or r. Put its estimate before it, as in "
            "b = 0.5, or leave it out."
        )
    return [*([("level", f"{match['level']}%")] if match["level"] else []), (name, text)]


def _pass_over(words: str, read: Statements) -> None:
    """The words between two statements, unless leaving them out could change what is meant."""
    if other := _OTHER_STATISTIC.search(words):
        raise SdlineError(
            f"{other[0].replace(_BREAK, ' ')!r} marks a statistic other than a simple "
            "regression's own. Leave out that word and its number."
        )
    if unknown := re.search(rf"{_SIGN}{_GAP}[\d.]*([abkm] ?[xy])(?:\0|$)", words):
        raise SdlineError(
            f"{unknown[1]} has a letter for its coefficient. Leave the equation out, and give "
            "what is known of it, like intercept=2.",
            about="line",
        )
    parts = words.split(_BREAK)
    lone = [part for part in parts[1:-1] if re.fullmatch(r"\S*\w\S*", part)]
    broken = [part for part in parts if re.search(r"[=<>≤≥+±]|^[\W_]*\d", part)]
    if stray := lone + broken:
        text = stray[0].strip(" ,;")
        remedy = (
            "Type an equation like y = 1200 + 35.5x, with no thousands separator."
            if re.fullmatch(rf"{_SIGN} ?[\d.]+ ?[^\W\d].*", text)
            else "Type it like r=0.85."
        )
        if second := re.match(r"[(±] ?(\d*\.\d+)\)?(?!\w)", text):
            text, remedy = second[0], f"Name it, as in SE = {second[1]}."
        raise SdlineError(f"{text!r} is not NAME=VALUE. {remedy}", about=text)
    if vague := _NOT_SIGNIFICANT.search(words):
        read.unused.append(f"{vague[0]!r} (to check it, give its level, as in p > .05)")
    read.left_out += _NAMELESS.findall(words)
