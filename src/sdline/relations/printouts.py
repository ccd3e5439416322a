"""A regression as software prints it: R, statsmodels, Minitab, Excel, JMP, SPSS, and books."""

import re
from dataclasses import dataclass
from itertools import takewhile

from sdline.core.errors import SdlineError
from sdline.core.typed import PLAIN_SIGNS

_LONGEST, _WIDEST = 20_000, 500
_NUMBER = r"[-+]?(?:\d{1,3}(?:,\d{3})+\b|\d+)?(?:\.\d+|(?<=\d)\.?)(?:[eE][-+]?\d+)?"
_CELL = re.compile(rf"(?<!\S)\(?((?:< ?)?{_NUMBER}|[?*_]+|-+|NA)[*,)]*(?!\S)")
_CONSTANT = re.compile(r'\s*(?:1\s+)?"?\(?(?:intercept|constant|const|_cons)\)?"?(?!\S)', re.I)
_HEADINGS = {
    "se": r"se[ _]?coef\w*|s\.?e\.?\(coef\w*\)"
    r"|st(?:andar)?d\.? ?(?:err|dev)\w*\.?|st\.? ?dev|s\.?e\.?",
    "coef": r"coef\w*\.?|estimate|b",
    "p": r"pr?(?:ob)? ?\(?> ?\|t\|\)?|p(?:[- ]?value)?|prob\w*|sig\.?",
    "t": r"t(?:[- ]?(?:value|ratio|stat\w*))?",
    "ci": r"[\d.]+% (?:ci|conf\. interval)",
    "low": r"lower(?: ?[\d.]+%)?|\[0\.\d+",
    "high": r"upper(?: ?[\d.]+%)?|0\.\d+\]",
    "beta": r"beta",
    "other": r"vif|df|alternative",
}
_HEADING = re.compile(
    "|".join(rf"(?<![\w(])(?P<{name}>{words})(?!\w)" for name, words in _HEADINGS.items()), re.I
)
_IS = r"[ \t]*[=:]?[ \t]*"
_STATISTICS = {
    "residual_sd": r"(?:residual standard error|root mean square error|root mse|^\s*standard error"
    rf"|error standard deviation|\bs(?= ?=)){_IS}({_NUMBER})",
    "r_squared": rf"(?<!adjusted )(?<!adj )(?<!adj\. )\bR[- ]?(?:sq(?:uared?)?|²|\^?2){_IS}"
    rf"({_NUMBER} ?%?)",
    "n": rf"(?:observations(?: \(or sum wgts\))?|number of obs|sample size){_IS}(\d+)",
    "df": r"(\d+) degrees of freedom",
    "f": rf"F-statistic{_IS}({_NUMBER})",
}
_ANOVA = re.compile(
    r"^\s*(regression|model|residual error|residuals?|error|(?:c\. )?total)[ \t]+(\d.*)",
    re.I | re.M,
)
_RESPONSE = re.compile(
    r"formula = ([^~\n]+?) ~|analysis: (.+?) versus"
    r"|(?:dependent|dep\.|response) variable(?: is)?:? +(\S+)"
    r"|equation(?: is)?\s+([^=\n]+?) =",
    re.I,
)
_NOT_ORDINARY = (
    r"(?i)\bz[- ]value|deviance|glm\(|weighted residuals|odds ratio"
    r"|covariance type: +(?!nonrobust)\w|\b(?:WLS|GLS\w*) regression"
)
_LEVEL = re.compile(
    r"(?i)\b(\d\d(?:\.\d)?) ?% ?(?:CI|conf)|lower (\d\d(?:\.\d)?)%|\[(0\.[01]\d*)\s+0\.9\d*]"
)
_TYPED_BESIDE = re.compile(r"(?:(?!s ?=|r-?sq|r2)\w[\w.]* ?= ?[-\d.,/%]+ *)+", re.I)


@dataclass(frozen=True, slots=True)
class Printout:
    values: dict[str, str]
    """By name, as printed."""
    name_x: str
    name_y: str | None
    beside: list[str]
    """Lines of givens that were typed with it, such as x=34."""

    def without_bounds(self) -> dict[str, str]:
        """Less the interval, which has its own level, and a p such as <2e-16 or 0.000."""
        values = (
            (name, text) for name, text in self.values.items() if name not in ("slope_ci", "level")
        )
        return {n: text for n, text in values if text[0] != "<" and (n != "p" or float(text))}


def read_printout(text: str) -> Printout | None:
    """None unless the text holds a table of coefficients.

    >>> read_printout("Predictor Coef SE Coef\\nConstant 7.1 2.0\\nAge -0.52 0.11").values
    {'intercept': '7.1', 'intercept_se': '2.0', 'slope': '-0.52', 'slope_se': '0.11'}
    """
    if len(text) > _LONGEST or max(map(len, text.splitlines()), default=0) > _WIDEST:
        return None
    text = re.sub(r"(?m)^[ \t]*(?:##|#>)", "", text.translate(PLAIN_SIGNS)).replace("\xa0", " ")
    if re.search(r"(?im)^\"?intercept\"?,", text):  # a sheet that was saved as CSV
        text = text.replace(",", "\t").replace('"', "")
    text = re.sub(r"(?<![>\w])\||\|(?!t\||\)|(?<=t\|))", " ", text)
    lines = [line for line in text.splitlines() if re.search(r"\w", line)]
    lines = _from_short_form(lines)
    at = next((i for i, line in enumerate(lines) if _is_constant(line)), None)
    if at is None:
        if re.search(r"Pr\(>\|t\|\)|SE Coef|t Stat", text):
            raise SdlineError(
                "This regression table has no row for the intercept. Paste the whole table, with "
                "its line breaks; a line through the origin is not taken."
            )
        return None
    above = list(takewhile(_is_row, reversed(lines[:at])))
    rows = above or list(takewhile(_is_row, lines[at + 1 :]))
    header = lines[at - len(above) - 1] if at > len(above) else ""
    _refuse_other_models(text, rows)
    intercept, slope = _row(lines[at], header, constant=True), _row(rows[0], header, constant=False)
    values = {
        "intercept": intercept.get("coef"),
        "intercept_se": intercept.get("se"),
        "slope": slope.get("coef"),
        "slope_se": slope.get("se"),
        "t": slope.get("t"),
        "p": slope.get("p"),
    }
    if "low" in slope and "high" in slope and (level := level_in(header)):
        values["slope_ci"] = f"{slope['low']},{slope['high']}"
        values["level"] = level
    others = [line for line in lines if line not in (header, lines[at], *rows)]
    values |= _statistics("\n".join(others))
    response = _RESPONSE.search(text)
    return Printout(
        {name: value for name, value in values.items() if value},
        _split(rows[0], header)[0],
        next(filter(None, response.groups())).strip() if response else None,
        [line.strip() for line in others if _TYPED_BESIDE.fullmatch(line.strip())],
    )


def level_in(text: str) -> str | None:
    """The first confidence level that headings or notes state.

    >>> level_in("B  SE  99.0% Confidence Interval"), level_in("P>|t|  [0.05  0.95]")
    ('99%', '90%')
    """
    if not (level := _LEVEL.search(text)):
        return None
    return f"{100 - 200 * float(level[3]) if level[3] else float(level[1] or level[2]):g}%"


def _from_short_form(lines: list[str]) -> list[str]:
    """R prints a model that is not summarised with its names across, and its values below."""
    for names, values in zip(map(str.split, lines), map(str.split, lines[1:]), strict=False):
        if names[0] == "(Intercept)" and len(names) == len(values) and _CELL.match(values[0]):
            return [*map(" ".join, zip(names, values, strict=True)), *lines]
    return lines


def _is_constant(line: str) -> bool:
    name = _CONSTANT.match(line)
    return bool(name and _CELL.match(line[name.end() :].lstrip()) and "=" not in line)


def _is_row(line: str) -> bool:
    is_other = any(re.search(pattern, line, re.I) for pattern in _STATISTICS.values())
    is_other |= bool(
        re.search(r"=|signif|omnibus|%|\[0\.|^\s*notes?\b", line, re.I) or _ANOVA.match(line)
    )
    name, cells = _split(line, "")
    return bool(not is_other and re.search(r"[^\W\d]", name) and cells)


def _split(line: str, header: str) -> tuple[str, list[re.Match[str]]]:
    """A row's name, and the numbers that end it."""
    line = re.sub(r"[≠<>] 0(?=\s)", "  ?", line) if "lternative" in header else line
    line = re.sub(r"(?<=\d) +(?:\*{1,3}|\.)\s*$", "", line)  # R's stars
    cells = list(_CELL.finditer(line))
    end, start = len(line), len(cells)
    while start and not line[cells[start - 1].end() : end].strip():
        start -= 1
        end = cells[start].start()
    cells = cells[start:]
    # A name may end in a number, as Excel's "X Variable 1" does.
    if len(cells) > 1 and re.fullmatch(r"\d", cells[0][0]) and line[end - 2 : end].strip():
        gap = line[cells[0].end() : cells[1].start()]
        named = re.search(r"(?i)(variable|test|exam|quiz|midterm|day|week|round) $", line[:end])
        if line[end - 1] == " " and (gap != " " or named):
            end = cells.pop(0).end()
    return line[:end].strip(), cells


def _row(line: str, header: str, *, constant: bool) -> dict[str, str]:
    name, cells = _split(line, header)
    columns: list[tuple[str, int]] = []
    for heading in _HEADING.finditer(header):
        kinds = ("low", "high") if heading.lastgroup == "ci" else (heading.lastgroup or "",)
        columns += [(kind, heading.end()) for kind in kinds]
    if not any(kind == "coef" for kind, _ in columns):
        columns = [(kind, 0) for kind in ("coef", "se", "t", "p")]
    if constant:
        columns = [column for column in columns if column[0] != "beta"]
    kinds_in_order = [kind for kind, _ in columns]
    if len(cells) > len(columns):
        raise SdlineError(
            f"The row for {name} has {len(cells)} numbers, under {len(columns)} headings that are "
            "known. Type the values by name, like slope=1.5 slope_se=0.38."
        )
    if len(cells) < len(columns) and columns[0][1]:  # a book has blanked some out
        if "\t" in line and "\t" in header:
            places = {header.count("\t", 0, end): kind for kind, end in columns}
            placed = [places.get(line.count("\t", 0, cell.end()), "") for cell in cells]
        else:
            placed = [min(columns, key=lambda c: abs(c[1] - cell.end()))[0] for cell in cells]
        aligned = "\t" in line or "  " in line.strip()
        if aligned and len(set(placed)) == len(placed) and all(placed):
            kinds_in_order = placed
    pairs = reversed(list(zip(kinds_in_order, cells, strict=False)))  # Excel repeats its limits
    return {kind: _rounded(cell[1]) for kind, cell in pairs if re.search(r"\d", cell[1])}


def _rounded(number: str) -> str:
    """A point after a whole number marks it as rounded, like all that a program prints."""
    number = number.replace(",", "").replace(" ", "")
    return number + "." if re.fullmatch(r"[-+]?\d+", number) else number


def _statistics(text: str) -> dict[str, str | None]:
    found = {name: re.search(words, text, re.I | re.M) for name, words in _STATISTICS.items()}
    values = {name: match[1] for name, match in found.items() if match}
    if below := re.search(rf"(?m)^\s*S\s+R-sq\b.*\n\s*({_NUMBER})\s+({_NUMBER}%)", text):  # Minitab
        values |= {"residual_sd": below[1], "r_squared": below[2]}
    sums_first = re.search(r"(?i)\b(?:SS|sum of squares)\s+df\b", text)
    for source, row in _ANOVA.findall(text):
        cells = [cell[1] for cell in _CELL.finditer(row)][:2]
        df, squares = [*(cells[::-1] if sums_first else cells), "", ""][:2]
        kind = source.lower()
        name = "sst" if "total" in kind else "ssr" if kind in ("regression", "model") else "sse"
        if df.isdigit() and re.search(r"\d", squares) and "%" not in row:
            values[name] = squares
        if df.isdigit() and name != "ssr":
            values.setdefault("n", str(int(df) + (1 if name == "sst" else 2)))
    if "n" in values:
        values.pop("df", None)
    return {name: text if name in ("n", "df") else _rounded(text) for name, text in values.items()}


def _refuse_other_models(text: str, rows: list[str]) -> None:
    if not rows:
        raise SdlineError("This regression table has no row for the slope. Paste the whole table.")
    if len(rows) > 1:
        names = ", ".join(_split(row, "")[0] for row in rows[:5])
        raise SdlineError(
            f"This regression has {len(rows)} predictors ({names}); sdline takes one."
        )
    if several := re.search(
        r"on ([2-9]|\d\d+) and \d+ DF|(?m:^\s*Regression\s+([2-9])\s+\d)", text
    ):
        count = several[1] or several[2]
        if several[1] or not re.search(r"(?i)squares\s+df\b", text):
            raise SdlineError(f"This regression has {count} predictors; sdline takes one.")
    if re.search(_NOT_ORDINARY, text):
        raise SdlineError("This output is not from an ordinary least-squares line.")
