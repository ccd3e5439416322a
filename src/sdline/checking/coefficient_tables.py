"""A paper's table of regression coefficients, rewritten with one number in each cell."""

import re
from dataclasses import dataclass

from sdline.checking.model_columns import Row, bracketed_estimates, repeated_headings
from sdline.checking.readings import IN_ANY_MODEL, RESAMPLED
from sdline.checking.table_notes import EXEMPTIONS, RATIO, RATIO_HEADING, legend
from sdline.core.errors import SdlineError
from sdline.core.typed import PLAIN_SIGNS
from sdline.relations.conflicts import listed
from sdline.relations.printouts import level_in, read_printout
from sdline.relations.sentences import without_typography
from sdline.relations.spellings import column_name

_LATEST_HEADER, _MOST_LINES, _WIDEST = 50, 2000, 2000
_HEADINGS = {
    "ci": r"(?:\d\d(?:\.0)? ?% ?)?(?:CI|conf(?:idence|\.) intervals?)(?: for b)?",
    "low": r"(?:\d\d% CI )?(?:LL(?:CI)?|lower(?: bound| limit| \d\d%)?)|\[0\.[01]\d*",
    "high": r"(?:\d\d% CI )?(?:UL(?:CI)?|upper(?: bound| limit| \d\d%)?)|0\.9\d*\]",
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
_LATEX = r"\\multicolumn{\d+}{.*?}|\\\\(?:\[.*?])?|\\[a-z]+|[${}^\\]"
_OVER_B_AND_SE = re.compile(r"(?i)unstandardi[sz]ed coef\w*(?:\t(?=\t))?")
_CONSTANT = re.compile(r"(?i)\W*(?:\d )?\(?(?:intercept|const(?:ant)?|_cons)\b")
_OF_THE_MODEL = re.compile(
    r"(?i)\W*(?:notes?\b(?-i:(?! [a-z]))|signif\w*(?:[.:]| at\b| level| code)|observations"
    r"|N\W*\d++(?!\.\d)|(?:adj\w*\.? ?|Δ ?|total )?(?:R(?:[²^2]|-sq)|F\W*\d))"
)
_OTHER_TEST = re.compile(r"(?i)χ|\bchi[- ]?(?:2|²|sq)|\bvariance\b")
_NOTE = re.compile(
    r"(?i)\W*(?:notes?\b|signif)|.*(?:[=:]\s+-?[\d.]+[,;. ]|\bp ?< ?0?\.\d+[,;.]|\bF ?\(\d)"
)
_CELL = re.compile(r"[(\[] ?-?\d*\.\d+ ?[)\]]|\d\*+ *$")
_ONE_N = re.compile(r"(?im)(?:\bN ?=|^observations) ?((?>\d[\d,]*\d))\b(?! ?(?:-|to)| +\d)")
_FEWER_DF = re.compile(r"(?i)cluster|multi-?level|mixed|satterthwaite|kenward|imput")


@dataclass(frozen=True, slots=True)
class CoefficientTable:
    rows: list[Row]
    """The header, and then the coefficients."""
    prose: str
    """The title and the notes."""
    predictors: int
    skipped: list[str]
    """What the rows leave out, such as the columns with other headings."""
    shared: dict[str, str]
    """What the headings give for every row."""


def is_table(text: str) -> bool:
    """Whether text has rows to check one by one, unlike a sentence or a one-predictor printout."""
    lines = text.splitlines()
    table = coefficient_table(lines, [])
    if table and (table.predictors > 1 or re.search(r"β|\d\** ?[(\[][-−–]?[\d.]+", text)):
        return True
    if len(re.findall(r"(?m)^[ \t|&$]*[(\[] ?-?\d*\.\d+[)\],;]", text)) > 1:  # below estimates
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
    for grid in ([*map(_cells, lines)], cells):
        rows = [*enumerate(grid, 1)]
        headers = {at: _columns(row) for at, row in enumerate(grid[:_LATEST_HEADER]) if row}
        sizes = {at: sum(map(len, columns)) for at, columns in headers.items() if columns}
        if pairs := bracketed_estimates(rows, has_headings=bool(sizes)):
            return _flattened(pairs, 0)
        if sizes:
            at = max(sizes, key=sizes.__getitem__)  # a header may have an upper row
            return _flattened(_one_model_in_each(_with_lower_heading(rows, at), at), at)
    return None


def _with_lower_heading(rows: list[Row], at: int) -> list[Row]:
    """SPSS has one heading over B and its SE, which only the row below tells apart."""
    (row, titles), lower = rows[at], " ".join(rows[at + 1][1] if rows[at + 1 :] else [])
    if not re.search(rf"(?i)\bB +{_HEADINGS['SE']}", lower):
        return rows
    gap = "\t" if len(titles) > 1 else " "
    titles = _OVER_B_AND_SE.sub(f"B{gap}SE", "\t".join(titles)).split("\t")
    return [*rows[:at], (row, titles), *rows[at + 1 :]]


def _one_model_in_each(rows: list[Row], at: int) -> list[Row]:
    columns = _columns(rows[at][1])
    names = [name for column in columns for name in column]
    if len(set(names)) == len(names):
        return rows
    first = next(place for place, column in enumerate(columns) if column)
    own = columns[first:]
    width = next((place for place, column in enumerate(own) if place and column == own[0]), 0)
    if not (first and width and own[width:] == own[:-width]):
        raise SdlineError(
            "The headings repeat, as for several models. Give one model at a time, or give each "
            "the same columns, parted by tabs."
        )
    return repeated_headings(rows, at, first, width)


def _cells(line: str) -> list[str]:
    """Without Markdown's or LaTeX's markup. A line that is parted by spaces is one cell."""
    line = line.replace(r"\beta", "β").replace("∗", "*")
    line = re.sub(r"Pr?\(?> ?\|[tz]\|\)?", "p", re.sub(_LATEX, "", line))
    line = re.sub(r"(?<![\w*)])([*_]{1,2})(\w[^*_|\t]*|-?[.\d]+)\1(?![\w*])", r"\2", line)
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


def _flattened(numbered: list[Row], at: int) -> CoefficientTable:
    rows = [cells for _, cells in numbered]
    header, is_spaced = " ".join(rows[at]), len(rows[at]) == 1
    columns = [
        [part for name in column for part in _COLUMNS.get(name, (name,))]
        for column in _columns(rows[at])
    ]
    for left, title in enumerate(rows[at][1:]):  # CI in a merged cell, over LL and UL
        if not title and not is_spaced and columns[left] == ["low", "high"]:
            columns[left : left + 2] = ["low"], ["high"]
    names = [name for column in columns for name in column]
    prose: dict[int, str] = {}
    body: dict[int, tuple[str, dict[str, str] | None]] = {}
    for place, row in enumerate(rows):
        text = " ".join(row).translate(PLAIN_SIGNS)
        if place > at and re.search(r"\d", text[1:]) and not _OF_THE_MODEL.match(f"{text} "):
            label, values = _spaced(text, names) if is_spaced else _delimited(row, columns)
            is_numbers = values and not re.search(r"[=:]|\bp ?<", text[max(len(label) - 1, 0) :])
            is_misfit = values is None and len(re.findall(r"[.,]\d", text)) > 1
            if is_numbers or ((values or is_misfit) and not _NOTE.match(f"{text} ")):
                body[place] = label, values
                continue
        if place != at:
            prose[place] = text
    notes = "\n".join(prose.values())
    coefficients = [rows[place] for place, (_, values) in body.items() if values]
    skipped = [] if is_spaced else _unread(rows[at], columns, coefficients)
    passed_over = [
        numbered[place][0]
        for place, text in prose.items()
        if place > at and not _OF_THE_MODEL.match(text)
        if _CELL.search(text) or (place < max(body, default=0) and re.search(r"\.\d", text))
    ]
    if passed_over:
        skipped.append(f"row{'s' * (len(passed_over) > 1)} {listed(passed_over)}")
    levels = legend(notes)
    marks = {place: _marks(rows[place], label, columns) for place, (label, v) in body.items() if v}
    stars = {"*" * count: level for count, level in levels.items()}
    if "p" in names and any(marks.values()):
        skipped.append("the stars, since p has a column")
    elif unexplained := sorted({*marks.values()} - {"", *stars}):
        which = f"marks {listed(unexplained)}" if levels else "stars"
        skipped.append(f"the {which}, which no note such as *p < .05 explains")
    names += ["p"] * ("p" not in names and bool(levels))
    has_negative = any(v and v.get("b", v.get("β", "")).startswith("-") for _, v in body.values())
    ratio = RATIO if has_negative else RATIO_HEADING  # HR may be a heart rate
    if re.search(ratio, notes, re.I) and not re.search(RATIO_HEADING, header, re.I):
        raise SdlineError(
            "The estimates seem to be ratios, such as odds ratios, which are tested on a log "
            "scale. Give their logarithms, without the words about ratios."
        )
    for words, exempt, what in EXEMPTIONS:
        if exempt[0] in names and re.search(words, f"{header}\n{notes}", re.I):
            names = [name for name in names if name not in exempt]
            skipped.append(what)
    titles = {"low": "slope_ci_low", "high": "slope_ci_high"}
    found = [(numbered[at][0], ["term", *(titles.get(name, name) for name in names)])]
    for place, (label, values) in body.items():
        if values and re.search(rf"{RESAMPLED}|^indirect\b", label, re.I):
            values = values | {"low": "", "high": ""}
            skipped += [f"the interval of {label}"] * ("low" in names)
        if values and marks[place] in stars and _OTHER_TEST.search(label):
            skipped.append(f"the stars of {label}")
        elif values and marks[place] in stars:
            values.setdefault("p", f"<{stars[marks[place]]}")
        if values and "t" in values and re.search(r"(?i)absolute (?:value|[tz]\b)", notes):
            sign = "-" * values.get("b", values.get("β", "")).startswith("-")
            values["t"] = sign + values["t"].lstrip("-")
        own = [values.get(name, "") for name in names] if values else []
        found.append((numbered[place][0], [label, *own]))
    df = re.search(r"\bt ?\((\d+)\)", header)
    shared = {"df": df[1]} if df else {}
    if level := level_in(f"{header} {notes}"):
        shared["level"] = level
    sizes = set(_ONE_N.findall(notes))
    if sizes and _FEWER_DF.search(notes):
        skipped.append("n, which does not give df in such a model")
    elif len(sizes) == 1 and not re.search(r"(?i)\bz\b", header):
        shared["n"] = sizes.pop()
    predictors = sum(bool(v and not _CONSTANT.match(label)) for label, v in body.values())
    return CoefficientTable(found, notes, predictors, skipped, shared)


def _unread(titles: list[str], columns: list[list[str]], rows: list[list[str]]) -> list[str]:
    """The columns beside the coefficients that have a heading or numbers, and name no quantity."""
    first = next(at for at, names in enumerate(columns) if names)
    return [
        title or f"column {at + 1}, which has no heading"
        for at, title in enumerate(titles)
        if at and not columns[at]
        if title or (at > first and any(_NUMBER.search(row[at]) for row in rows))
    ]


def _marks(row: list[str], label: str, columns: list[list[str]]) -> str:
    """The estimate's stars, and not those in a name such as x1*x2 or in a column such as ΔR²."""
    own = row[0][len(label) :]
    if len(row) > 1:
        cells = zip(row, columns, strict=False)
        own = " ".join(text for text, names in cells if names or not re.search(r"\w", text))
    return max(re.findall(r"(?<=[\d)\]]) *(\*+|[†‡]|\+(?!\S))", own), key=len, default="")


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
    constant = _CONSTANT.match(text)
    if constant and len(_numbers(text[constant.end() :])) < len(names):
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
