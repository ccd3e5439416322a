"""A paper's table of regression coefficients, rewritten with one number in each cell."""

import re
from dataclasses import dataclass

from sdline.checking.readings import IN_ANY_MODEL, RESAMPLED
from sdline.core.errors import SdlineError
from sdline.core.typed import PLAIN_SIGNS
from sdline.relations.printouts import read_printout
from sdline.relations.sentences import without_typography
from sdline.relations.spellings import column_name

_LATEST_HEADER, _MOST_LINES, _WIDEST = 50, 2000, 2000
_HEADINGS = {
    "ci": r"(?:\d\d(?:\.0)? ?% ?)?(?:CI|conf(?:idence|\.) intervals?)(?: for b)?",
    "low": r"(?:\d\d% CI )?(?:LL(?:CI)?|lower(?: bound| limit| 95%)?)|\[0\.025",
    "high": r"(?:\d\d% CI )?(?:UL(?:CI)?|upper(?: bound| limit| 95%)?)|0\.975\]",
    "SE": r"(?:robust )?(?:S\.?E\.?|st(?:andar)?d\.? ?err\w*\.?)(?: ?(?:b|coef|\(b\)))?",
    "β": r"(?:st(?:andardi[sz]e)?d\.? )?(?:β|beta)|st(?:andardi[sz]e)?d\.? (?:b|coef\w*|estimate)",
    "b": r"(?:unstandardi[sz]ed )?(?:b|estimates?|coef\w*\.?)",
    "p": r"p(?:[- ]?values?)?|sig\.?|prob\.?",
    "t": r"[tz](?:[- ]?(?:value|ratio|stat\w*))?(?: ?\(\d+\))?",
    "df": "df",
    "n": "n",
}
_COLUMNS = {"ci": ("low", "high")}
_HEADING = re.compile(
    "|".join(rf"(?<![\w%])(?P<{name}>{words})(?![\w²])" for name, words in _HEADINGS.items()), re.I
)
_NUMBER = re.compile(
    r"(?<![\w.])(?:[<>≤≥] ?)?(?:- ?)?"
    r"(?:[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d*\.\d+|\d+,\d+(?![.\d])|\d+)(?:[eE][-+]?\d+)?"
)
_BETWEEN_ENDS = re.compile(r"(?<=\d)(?:-(?=[-.\d])| - (?=[-.\d]+ ?(?:[)\]]|$)))")
_CONSTANT = re.compile(r"(?i)\W*(?:\d )?\(?(?:intercept|const(?:ant)?|_cons)\b")
_OF_THE_MODEL = re.compile(
    r"(?i)\W*(?:notes?\b|signif|observations|(?:adj\w*\.? ?|Δ ?|total )?(?:R[²^2-]|[FN]\W*\d))"
    r"|.*(?:[=:]\s+-?[\d.]+[,;. ]|\bp ?< ?0?\.\d+[,;.]|\bF ?\(\d)"
)
_RATIO = r"(?<!log[- ])(?:odds|hazard|risk|rate) ratio|exponentiated"
_RATIO_HEADING = rf"{_RATIO}|(?-i:\b(?:a?OR|a?HR|I?RR)\b)|exp ?\("
ONE_SIDED = r"\b(?:one|1)[- ]?(?:tail|side)"
# Words of a title, a heading or a note, and the columns that are then no part of a t test.
_EXEMPTIONS = (
    (
        rf"{_RATIO_HEADING}|{RESAMPLED}|odds|profile|logistic|logit|probit|\bcox\b|poisson|binomial",
        ("low", "high"),
        "the interval",
    ),
    (
        rf"{ONE_SIDED}|bonferroni|holm\b|\bFDR\b|false discovery|hochberg|tukey"
        r"|multiple (?:compar|test)|(?:adjusted|corrected|permutation|bootstrap\w*) p\b",
        ("p",),
        "p, which is one-sided or corrected",
    ),
    (r"wald|χ|chi-?sq", ("df",), "df, which is a χ² test's"),
)
_FEWER_DF = re.compile(r"(?i)cluster|multi-?level|mixed|satterthwaite|kenward|imput")
_LEGEND = re.compile(
    r"(?<![*\w])(\*{1,4})[.:]? ?(?:(?:\*p\*|p)(?:[- ]values?)? ?[<≤] ?"
    r"|(?:correlation is )?significant at (?:the )?(?:p ?< ?)?)(0?[.,]\d+)",
    re.I,
)
_LISTED_LEGEND = re.compile(
    r"((?:\*{1,3}[, ]+(?:and )?){2,3})[a-z ]*significan[a-z ]*"
    r"((?:(?:10|5|1)\b ?%?[, ]*(?:and )?){2,3})"
)


@dataclass(frozen=True, slots=True)
class CoefficientTable:
    grid: list[list[str]]
    """Row for row with the original. Titles, subheadings and notes are blank."""
    header_row: int
    prose: str
    """The title and the notes."""
    predictors: int
    skipped: list[str]
    """The headings of the columns that are not in the grid."""
    shared: dict[str, str]
    """What the headings give for every row."""


def legend(prose: str) -> dict[int, str]:
    """The level that each number of stars stands for. Empty if the notes disagree.

    >>> legend("Note. *p < .05; ** P < 0.01.")
    {1: '.05', 2: '0.01'}
    """
    if listing := _LISTED_LEGEND.search(prose):
        marks, percents = re.findall(r"\*+", listing[1]), re.findall(r"\d+", listing[2])
        if len(marks) == len(percents):
            return dict(
                sorted(
                    (len(m), f"{int(p) / 100:.2f}") for m, p in zip(marks, percents, strict=True)
                )
            )
    found = {(len(stars), level.replace(",", ".")) for stars, level in _LEGEND.findall(prose)}
    stars_follow = re.search(r"(?im)p ?< ?[\d.,]+ ?\*+[ .]*$", prose)
    return dict(sorted(found)) if len(dict(found)) == len(found) and not stars_follow else {}


def is_table(text: str) -> bool:
    """Whether text has rows to check one by one, unlike a sentence or a one-predictor printout."""
    lines = text.splitlines()
    table = coefficient_table(lines, [])
    if table and (table.predictors > 1 or re.search(r"β|\d\** ?[(\[][-−–]?[\d.]+", text)):
        return True
    if len(re.findall(r"(?m)^\s*\(-?\d*\.\d+\)", text)) > 1:  # SEs on lines of their own
        return True
    try:
        if "LinReg" in text or read_printout(text):
            return False
    except SdlineError:
        if not table:
            raise
    rows = [line for line in lines if "=" not in line and re.search(r"\d\W*[\s,;|]\W*\d", line)]
    return bool(table) or len(rows) > 1 or (len(lines) > 1 and "=" not in text)


def coefficient_table(lines: list[str], cells: list[list[str]]) -> CoefficientTable | None:
    """From the `lines` of a text that is laid out for reading, or else from a file's `cells`."""
    if len(lines or cells) > _MOST_LINES or any(len(line) > _WIDEST for line in lines):
        return None
    for rows in ([*map(_cells, lines)], cells):
        headers = {at: _columns(row) for at, row in enumerate(rows[:_LATEST_HEADER]) if row}
        sizes = {at: sum(map(len, columns)) for at, columns in headers.items() if columns}
        if sizes:
            at = max(sizes, key=sizes.__getitem__)  # a header may have an upper row
            return _flattened(rows, at, headers[at])
    return None


def _cells(line: str) -> list[str]:
    """Without Markdown's or LaTeX's markup. A line that is parted by spaces is one cell."""
    line = line.replace(r"\beta", "β").replace("∗", "*")
    line = re.sub(r"Pr?\(?> ?\|[tz]\|\)?", "p", re.sub(r"\\(?:\\|[a-z]+)|[${}^\\]", "", line))
    line = re.sub(r"(?<![\w*])([*_]{1,2})(\w[^*_|\t]*|-?[.\d]+)\1(?![\w*])", r"\2", line)
    line = line.strip().strip("|") if line.lstrip().startswith("|") else line
    return [" ".join(cell.split()) for cell in re.split(r"\t|\|| & |^ *& ", line)]


def _columns(titles: list[str]) -> list[list[str]]:
    """What each heading names, if these are a regression's and not a file of simple ones."""
    if len(titles) == 1:
        first = _HEADING.search(titles[0])
        if not first or re.search(r"[=<]|\w[,;]\w|[,;].*[,;]", titles[0]):
            return []
        titles = [titles[0][: first.start()], titles[0][first.start() :]]
    columns = [
        []
        if re.search(r"\w", _HEADING.sub("", title))
        else [match.lastgroup or "" for match in _HEADING.finditer(title)]
        for title in titles
    ]
    names = {name for column in columns for name in column}
    typed = {column_name(title) for title, own in zip(titles, columns, strict=True) if not own}
    is_labelled = re.search(r"(?i)predictor|variable|term|parameter|model|^$", titles[0])
    if is_labelled and "n" not in names:  # one model has one n
        typed.discard("r")  # the zero-order r
    elif all(column_name(title) for title, own in zip(titles, columns, strict=True) if own):
        return []  # a file of reports, whose other columns are carried along
    is_simple = typed - {None, "f", "r_squared"} - (IN_ANY_MODEL - {"slope", "slope_se"})
    return columns if names & {"b", "β"} and len(names) > 1 and not is_simple else []


def _flattened(rows: list[list[str]], at: int, columns: list[list[str]]) -> CoefficientTable:
    header, is_spaced = " ".join(rows[at]), len(rows[at]) == 1
    columns = [
        [part for name in column for part in _COLUMNS.get(name, (name,))] for column in columns
    ]
    for left, title in enumerate(rows[at][1:]):  # CI in a merged cell, over LL and UL
        if not title and not is_spaced and columns[left] == ["low", "high"]:
            columns[left : left + 2] = ["low"], ["high"]
    names = [name for column in columns for name in column]
    if len(set(names)) < len(names):
        raise SdlineError("The headings repeat, as for several models. Give one model at a time.")
    grid, prose = [list[str]() for _ in rows], []
    body: dict[int, tuple[str, dict[str, str] | None]] = {}
    for place, row in enumerate(rows):
        text = " ".join(row).translate(PLAIN_SIGNS)
        if place > at and re.search(r"\d", text[1:]) and not _OF_THE_MODEL.match(f"{text} "):
            label, values = _spaced(text, names) if is_spaced else _delimited(row, columns)
            if values or (values is None and len(re.findall(r"[.,]\d", text)) > 1):
                body[place] = label, values
                continue
        prose += [text] * (place != at)
    notes = "\n".join(prose)
    skipped = [] if is_spaced else [t for t, c in zip(rows[at], columns, strict=True) if not c][1:]
    levels = legend(notes)
    names += ["p"] * ("p" not in names and bool(levels))
    if re.search(_RATIO, notes, re.I) and not re.search(_RATIO_HEADING, header, re.I):
        raise SdlineError(
            "The estimates seem to be ratios, such as odds ratios, which are tested on a log "
            "scale. Give their logarithms, without the words about ratios."
        )
    for words, exempt, what in _EXEMPTIONS:
        if exempt[0] in names and re.search(words, f"{header}\n{notes}", re.I):
            names = [name for name in names if name not in exempt]
            skipped.append(what)
    titles = {"low": "slope_ci_low", "high": "slope_ci_high"}
    grid[at] = ["term", *(titles.get(name, name) for name in names)]
    for place, (label, values) in body.items():
        stars = max(map(len, re.findall(r"(?<=[\d)\]]) ?(\*+)", " ".join(rows[place]))), default=0)
        if values and re.search(rf"{RESAMPLED}|^indirect\b", label, re.I):
            values = values | {"low": "", "high": ""}
            skipped += [f"the interval of {label}"] * ("low" in names)
        if values and stars in levels:
            values.setdefault("p", f"<{levels[stars]}")
        if values and "t" in values and re.search(r"(?i)absolute (?:value|[tz]\b)", notes):
            sign = "-" * values.get("b", values.get("β", "")).startswith("-")
            values["t"] = sign + values["t"].lstrip("-")
        grid[place] = [label, *(values.get(name, "") for name in names)] if values else [label]
    df = re.search(r"\bt ?\((\d+)\)", header)
    shared = {"df": df[1]} if df else {}
    if level := re.search(r"(?i)\b(\d\d(?:\.\d)?) ?% ?(?:CI|conf)", f"{header} {notes}"):
        shared["level"] = f"{level[1]}%"
    sizes = set(re.findall(r"(?im)(?:\bN ?=|^observations) ?(\d[\d,]*\d)\b(?! ?(?:-|to))", notes))
    if sizes and _FEWER_DF.search(notes):
        skipped.append("n, which does not give df in such a model")
    elif len(sizes) == 1 and not re.search(r"(?i)\bz\b", header):
        shared["n"] = sizes.pop()
    predictors = sum(bool(v and not _CONSTANT.match(label)) for label, v in body.values())
    return CoefficientTable(grid, at + 1, notes, predictors, [*filter(None, skipped)], shared)


def _numbers(text: str) -> list[re.Match[str]]:
    plain = _BETWEEN_ENDS.sub(lambda dash: " " * len(dash[0]), text.translate(PLAIN_SIGNS))
    return [*_NUMBER.finditer(plain)]


def _delimited(row: list[str], columns: list[list[str]]) -> tuple[str, dict[str, str] | None]:
    """The row's label, and its numbers by name; None for numbers that do not fit the headings."""
    label = " ".join(row[: next(at for at, names in enumerate(columns) if names)]).strip()
    if any(row[len(columns) :]) or len(row) < len(columns):
        return label, None
    values: dict[str, str] = {}
    for text, names in zip(row, columns, strict=True):
        numbers = [each[0] for each in _numbers(without_typography(text))]
        if names and numbers and (len(numbers) != len(names) or re.match(r"\W*[^\W\d]{2}", text)):
            return label, None
        if names in (["b"], ["β"]) and re.fullmatch(r"\([\d.,]+\)\W*|[\d.,]+-", text):
            return label, None  # accountants' ways to write a negative number
        values |= zip(names, numbers, strict=False)
    return label, values


def _spaced(text: str, names: list[str]) -> tuple[str, dict[str, str] | None]:
    """Spaces hide blank cells, so only the constant may lack one: its β."""
    numbers = _numbers(text)
    if _CONSTANT.match(text) and len(numbers) < len(names):
        names = [name for name in names if name != "β"]
    own = numbers[-len(names) :]
    label = text[: own[0].start()].strip() if own else text
    # A name may end in a whole number, which then passes for the estimate of a short row.
    is_name = own and own[0][0].isdigit() and any("." in each[0] for each in own[1:2])
    after = re.sub(r"\bto\b|(?<=\d)[eE]", "", text[len(label) :])
    if len(own) < len(names) or is_name or re.search(r"[^\W\d]{2}", after):
        return text, None
    if re.search(r"\.\d+\W*$", label):
        return text, None
    return label, dict(zip(names, (each[0] for each in own), strict=True))
