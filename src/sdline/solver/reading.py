"""Reads a question that is not simply NAME=VALUE, and settles which of its variables is x."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import in_python, option
from sdline.relations.arithmetic import decimal
from sdline.relations.equations import read_equations
from sdline.relations.parsing import Assumption, typed_with_unit, without_printouts
from sdline.relations.sentences import is_equation, read_statements, refuse_long
from sdline.relations.spellings import known_name, letters_of_line, without_formulas
from sdline.relations.units import split_unit
from sdline.solver import lists, own_letters, tables, transformed
from sdline.solver.asking import REGRESSION
from sdline.solver.coding import read_coding
from sdline.solver.question import Question
from sdline.solver.tables import Column, Data
from sdline.views.numbers import number

_LONGEST = 50_000
_MOST_CASES = 50
_SYMMETRIC = ("r", "r_squared", "n", "cov", "sxy", "t", "p", "critical_r", "spearman", "sum_d2")
_BETWEEN = re.compile(r"(?<![\d.])(-?[\d.]+) ?(?:<=?|≤) ?(\w+) ?(<=?|≤) ?(?=-?[\d.])")
_LIMIT = re.compile(r" ?(?:(>=?|≥)|<=?|≤) ?(.+)")
_ONE_POINT = re.compile(rf"^\( ?({tables.NUMBER}) ?, ?({tables.NUMBER}) ?\)$")
_IN_WORDS = {
    **dict.fromkeys(("actual", "observed"), "y"),
    "predicted": "predicted_y",
    "z": "z_x",
    "percentile": "percentile_x",
}
"""What a homework question means by these, where they name no variable."""
_OF_BOTH = {**dict.fromkeys(("mean", "avg", "ave", "average"), "mean"), "sd": "sd"}
_ROW = r"^(?![^\n]*[a-z] [a-z]+ [a-z])[^=<>\n\d]*\d[^=<>\n]*(?:\n|\Z)"  # numbers, and no prose
_ROWS_OF_NUMBERS = re.compile(f"(?m)(?:{_ROW}){{2}}")
_OF_POINTS = r"(?i)residuals|spearman|rank|^r_?s$"
_OF_TEST = ("alpha", "level", "ddof")
_BASE_10 = Assumption("assumed", "For natural logs, type ln.", "Taking logs to base 10:")
_SIGNS = r"-+−–*×·/="
_VARIABLES = {"x": "x", "y": "y", "original_x": "x", "original_y": "y"}
"""The last two are never a coding's letter, as x and y may be."""
_PLAIN_LETTERS = {"x": "x", "y": "y", "xs": "x", "ys": "y", "dx": "x", "dy": "y"}
_PLAIN_LETTERS |= {"xi": "x", "yi": "y"}
_LETTER_IN_LABEL = re.compile(r"(?:, ?| )([a-zA-Z])(?= ?\(|$)|\(([a-zA-Z])\)|^([a-zA-Z])(?= ?[(,])")
_UNIT_LETTERS = ("m", "g", "s", "h", "l", "L", "N", "K", "V", "A", "W", "J", "C", "F")


class Reader:
    def __init__(
        self,
        items: Sequence[str | tuple[str, Any]],
        names: Mapping[str, str],
        coded: Mapping[str, str],
        find: Iterable[str],
        renamed: Collection[str],
        letters: Collection[str],
    ) -> None:
        if sum(len(item) for item in items if isinstance(item, str)) > _LONGEST:
            raise SdlineError(f"The givens run to over {_LONGEST:,} characters. For data, use fit.")
        if any(isinstance(item, str) and re.search(r"[\d.]{101}", item) for item in items):
            raise SdlineError("A number has over 100 characters; shorten it.")
        self.names, self.coded, self.find = names, dict(coded), list(find)
        self.renamed, self.letters = renamed, letters
        self.read = Question([])
        self.roles = self.read.roles
        self.roles |= {name.lower(): v for v, name in names.items()}
        self.read.log_letters |= {v for v, name in names.items() if transformed.scale_of(name)}
        self.texts = [item for item in items if isinstance(item, str)]
        self.pairs = [item for item in items if not isinstance(item, str)]
        read, printed = without_printouts(self.texts, bounds=False)
        self.texts = [item for item in read if isinstance(item, str)]
        output = dict(item for item in read if not isinstance(item, str))
        self.read.givens, self.read.as_printed = [*output.items()], output.keys()
        for v, name in zip("xy", printed or (), strict=False):
            self._call(v, name if name and name != "X Variable 1" else v)

    def question(self) -> Question:
        self.texts = [_BETWEEN.sub(r"\2>\1, \2\3", text) for text in self.texts]
        self.texts = lists.without_separators(self.texts)
        rest, model = transformed.without_model("\0".join(self.texts))
        if model:
            self.texts = [text for text in rest.split("\0") if text.strip()]
            self.roles.setdefault(model.y.lower(), "y")
        data, cases = self._take_lists()
        refuse_long(" ".join(self.texts))
        if any(_ROWS_OF_NUMBERS.search(text) for text in self.texts):
            raise SdlineError(
                "These numbers do not make a table of two rows or two columns. Fill every cell, "
                "and use a decimal point."
            )
        self.texts, shifts = own_letters.without_assumed_means(self.texts)
        if any(map(is_equation, self.texts)):
            self.texts = [_ONE_POINT.sub(r"x=\1 y=\2", text) for text in self.texts]
        if any("=" in text for text in self.texts):  # the shell may have split log y in two
            self.texts = transformed.as_one_word("\0".join(self.texts)).split("\0")
        self.pairs = [
            (n, transformed.as_one_word(v) if n == "line" and isinstance(v, str) else v)
            for n, v in self.pairs
        ]
        self.texts, letters = letters_of_line(self.texts)
        self.texts = _with_equations_whole(self.texts)
        self.pairs += [("line", text) for text in self.texts if is_equation(text)]
        self.texts = [text for text in self.texts if not is_equation(text)]
        self._take_statements(letters, [data.first.label, data.second.label] if data else [])
        self._share_summaries()
        asked = [REGRESSION.fullmatch(name) for name in self.find if known_name(name) is None]
        regressions = [(match[2].lower(), match[1].lower()) for match in asked if match]
        spellings = [name for name, _ in self.pairs]
        if data is not None:
            self._take_data(data, regressions)
        symbols = own_letters.symbols_among(spellings, self.roles)
        described = own_letters.in_likely_order(symbols.values())
        mentioned = [*spellings, *(column.label for column in cases)]
        logs = {v: log for v, text in self.coded.items() if (log := transformed.coding(str(text)))}
        self.coded = {v: text for v, text in self.coded.items() if v not in logs}
        self.roles |= {log[0].lower(): v for v, log in logs.items() if log[0]}
        self._read_codings(
            described, [*mentioned, *(name for both in regressions for name in both)]
        )
        self._name_letters(described, regressions, mentioned)
        for v, log in ((self._logs_of(model) if model else {}) | logs).items():
            self._code_by_log(v, *log)
        self.pairs = [
            (symbols[name].in_x_and_y(self.roles) if name in symbols else name, value)
            for name, value in self.pairs
        ]
        self._apply_shifts(shifts)
        if symbols and self.roles.get("n"):  # beside sums, n is the count
            del self.roles["n"]
        self.pairs = [self._as_meant(name, value) for name, value in self.pairs]
        self._take_cases(cases)
        self._decode_points()
        names = self._name("x"), self._name("y")
        if any(name.startswith("log10_") for name in names):
            self.read.findings.append(_BASE_10)
        for v, name in zip("xy", names, strict=True):
            if transformed.scale_of(name):  # log V is log Value, if V is Value's letter
                own = [alias for alias, role in self.roles.items() if role == v]
                self.roles |= {f"{name.partition('_')[0]}_{alias}": v for alias in own}
                self.roles.setdefault(transformed.inner(name).lower(), v)
        self.read.givens += [
            (name, self.read.in_known_names(value, names))
            if name == "line" and isinstance(value, str)
            else (name, value)
            for name, value in self.pairs
        ]
        return self.read

    def _call(self, v: str, name: str) -> None:
        self.roles.setdefault(name.lower(), v)
        if name.lower() not in ("x", "y", "xs", "ys", "xi", "yi"):
            self.read.labels.setdefault(f"name_{v}", name)

    def _take_lists(self) -> tuple[Data | None, list[Column]]:
        """The data, and any other lists, are taken out of the texts and pairs."""
        found: list[Data] = []
        self.texts = [_without_table(text, found) for text in self.texts]
        rows = [t for t in self.texts if "=" not in t and len(re.findall(tables.NUMBER, t)) > 1]
        has_lists = any(re.match("[xy]s ?=", text) for text in self.texts)
        if not (found or has_lists) and len(rows) > 1:  # a row, or a point, in each argument
            left = _without_table("\n".join(rows), found)
            self.texts = [t for t in self.texts if t not in rows] + [left] if found else self.texts
        columns, self.texts = lists.lists_in(self.texts)
        listed = [(pair, lists.as_list(*pair)) for pair in self.pairs]
        self.pairs = [pair for pair, column in listed if column is None]
        columns += [column for _, column in listed if column is not None]
        if not found and [column.label for column in columns] == ["d"]:  # differences in rank
            gaps = [tables.exact("d", value) for value in columns.pop().values]
            self.pairs.append(("sum_d2", str(sum(gap**2 for gap in gaps))))
            self.pairs += [] if self._has_n() else [("n", len(gaps))]
        if not found and (misses := lists.residuals_in(columns)):
            columns = []
            self._take_residuals(misses)
        if len(found) > 1:
            raise SdlineError("Two tables are given. Give one.")
        if found:
            return found[0], columns
        others = [*self.texts, *(name for name, value in self.pairs if value is not None)]
        return lists.data_among(columns, alone=not others)

    def _take_residuals(self, misses: Sequence[Fraction]) -> None:
        sse = sum((miss**2 for miss in misses), Fraction(0))
        self.pairs += [("sse", str(sse)), *[("n", len(misses))] * (not self._has_n())]
        each = ", ".join(number(float(miss), 10) for miss in misses)
        rms = number(float(sse / len(misses)) ** 0.5)
        self.read.findings.append(
            Assumption(
                "assumed",
                "The residual SD holds if these are all the residuals of a least-squares line.",
                f"The residuals, actual − predicted, are {each}. Their squares add up to "
                f"{number(float(sse), 10)}, and their r.m.s. is {rms}.",
            )
        )

    def _has_n(self) -> bool:
        texts = [*self.texts, *(f"{name}=" for name, value in self.pairs if value is not None)]
        return bool(re.search(r"(?i)\bn ?=", " ".join(texts)))

    def _take_statements(self, letters: Mapping[str, str], headings: Sequence[str]) -> None:
        # A name of several words, such as "shell length", would not survive as a sentence's.
        spaced = [text.partition("=") for text in self.texts]
        whole = [parts for parts in spaced if re.fullmatch(r"[^\W\d][\w ]* \w+ ?", parts[0])]
        lines = " ".join(str(value) for name, value in self.pairs if name == "line").lower()
        for name, _, value in whole:
            if name.strip().lower() in self.roles or name.strip().lower() in lines:
                self.pairs.append((name.strip(), value.strip()))
                self.texts.remove(f"{name}={value}")
        # The question's own t or N may have a unit, which the statistic or the count would not.
        own = [*headings, *self.names.values(), *(str(v) for n, v in self.pairs if n == "line")]
        variables = re.findall(r"[^\W\d_]+", " ".join(own))
        statements = read_statements(self.texts, {*self.letters, *variables})
        self.read.findings += statements.findings()
        pairs = [*statements.pairs, *((without_formulas(n), v) for n, v in self.pairs)]
        self.pairs = [
            (letters.get(name, name), value)
            for name, value in pairs
            if not (value is None and known_name(name))
        ]
        texts = [
            str(text)
            for name, value in self.pairs
            if name.lower() == "line"
            for text in (value if isinstance(value, list | tuple) else [value])
            if str(text).strip()
        ]
        for named in ((self._name("x"), self._name("y")), ("x", "y")):
            try:
                found = read_equations(texts, *named)[1]
            except SdlineError:
                continue
            for v, name in zip("xy", found, strict=True):
                if name != v:
                    self._call(v, name)
            break

    def _share_summaries(self) -> None:
        """A bare mean or SD is x's and then y's. If there is one, it is that of both."""
        said = {}
        for kind in ("mean", "sd"):
            bare = [pair for pair in self.pairs if _OF_BOTH.get(pair[0].lower()) == kind]
            named = {known_name(name) for name, _ in self.pairs}
            if len(bare) not in (1, 2) or named & {f"{kind}_x", f"{kind}_y"}:
                continue
            self.pairs = [pair for pair in self.pairs if pair not in bare]
            self.pairs += [(f"{kind}_x", bare[0][1]), (f"{kind}_y", bare[-1][1])]
            word = kind.replace("sd", "SD")
            said[kind] = (
                f"x and y have the same {word}" if len(bare) == 1 else f"x's {word} is first"
            )
        if said:
            remedy = "To say whose each is, type it like mean_x=68 or sd_y=3."
            lead = f"Assuming that {', and that '.join(said.values())}:"
            self.read.findings.append(Assumption("assumed", remedy, lead))

    def _as_meant(self, name: str, value: Any) -> tuple[str, Any]:
        """y > 80 asks for the share above 80."""
        name = name if self._role_of(name) else _IN_WORDS.get(name.lower(), name)
        limit = self._role_of(name) == "y" and _LIMIT.fullmatch(str(value))
        return ("y_above" if limit[1] else "y_below", limit[2]) if limit else (name, value)

    def _name(self, v: str) -> str:
        return self.names.get(v) or self.read.labels.get(f"name_{v}", v)

    def _take_data(self, data: Data, regressions: Sequence[tuple[str, str]]) -> None:
        known = _PLAIN_LETTERS | self.roles
        named = {*known, *(name for both in regressions for name in both)}
        data = tables.chosen(data, lambda column: not named.isdisjoint(_aliases(column)))
        data = tables.whole_cases(data)
        columns = [data.first, data.second]
        labels = [_label(transformed.heading(column.label)) for column in columns]
        if labels[0][0] == labels[1][0]:  # as with "Rank x" and "Rank y"
            labels = [
                (c.label, letter, "") for c, (_, letter, _) in zip(columns, labels, strict=True)
            ]
        aliases = [_aliases(column) for column in columns]
        votes = [
            (known[alias] == "x") == (place == 0)
            for place, both in enumerate(aliases)
            for alias in both
            if alias in known
        ]
        votes += [x in aliases[0] for x, y in regressions if {x, y} <= aliases[0] | aliases[1]]
        if votes and not votes[0]:
            columns, labels = columns[::-1], labels[::-1]
        for v, (name, letter, unit) in zip("xy", labels, strict=True):
            self._call(v, name or v)
            self.roles.setdefault(letter.lower() or v, v)
            self.read.labels |= {f"unit_{v}": unit} if unit else {}
            if multiple := re.search(r"\(([^()]*(?:00|'0)[^()]*)\)", name):
                self.read.unshown_units[v] = multiple[1]
        if not votes and labels[0][0] and labels[1][0]:
            self._say_roles()
        symbols = own_letters.symbols_among((name for name, _ in self.pairs), self.roles)
        means = {
            f"mean_{known_role}": value
            for name, value in self.pairs
            if name in symbols and symbols[name].template == "mean_{0}"
            if (known_role := (_PLAIN_LETTERS | self.roles).get(symbols[name].letters[0].lower()))
        }
        self.read.sample, notes = lists.sample_of(columns[0], columns[1], data.counts, means)
        self.read.findings += [Finding("read_as", note) for note in (*data.notes, *notes)]

    def _say_roles(self) -> None:
        if self.find and all(known_name(name) in _SYMMETRIC for name in self.find):
            return
        x, y = self._name("x"), self._name("y")
        typed = x if in_python() else shlex.quote(x)
        self.read.findings.append(
            Assumption(
                "assumed",
                f"To predict {x} from {y} instead, add {option('name_y', typed)}.",
                f"Taking {x} as x, and {y} as y:",
            )
        )

    def _read_codings(self, described: Sequence[str], asked: Sequence[str]) -> None:
        own = {letter.lower() for letter in described} | {*self.roles}
        for v, text in self.coded.items():
            coding = read_coding(v, str(text), None if v in self.renamed else own - {"x", "y"})
            # Sxx may stand for any variable's sum, unless the question is about the other letter.
            if v not in self.renamed and coding.coded in asked and coding.original not in asked:
                coding = read_coding(v, str(text), own)
            self.read.codings[v] = coding
            shown = self.read.labels.pop(f"name_{v}", "")
            if coding.coded:
                self.roles[coding.coded.lower()] = v
            self.roles[coding.original.lower()] = v
            self._call(v, coding.original if coding.coded or not shown else shown)

    def _logs_of(self, model: transformed.Model) -> dict[str, tuple[str, str, str]]:
        """The codings that make a straight line of it."""
        x = transformed.inner(self._name("x")).lower()
        x, self.read.model = model.parts([x, *(n for n, v in self.roles.items() if v == "x")])
        self._call("x", x)
        if not all(map(str.isalpha, self.read.model.values())):
            raise SdlineError(
                "Give a curve in letters, like y=ab^x, or as its line, like log y = 1.8 + 0.05x."
            )
        is_natural = "rate" in self.read.model or self._name("y").startswith("ln_")
        function = "ln" if is_natural else "log10"
        logs = {"y": ("", function, model.y * (self._name("y") == "y"))}
        return logs | ({"x": ("", function, "")} if "power" in self.read.model else {})

    def _code_by_log(self, v: str, coded: str, function: str, original: str) -> None:
        """A table holds the original values, unless it is headed by the log or by its letter."""
        name = self._name(v)
        if v in self.read.codings:
            raise SdlineError(f"{name} is coded twice. Keep one coding.", about=f"coded_{v}")
        if transformed.scale_of(name):
            self.read.logs[v] = False
            return
        is_coded = name == coded or (name.lower() == coded.lower() != original.lower())
        self.read.logs[v] = bool(self.read.sample) and not is_coded
        word = re.sub(r"\W+", "_", original if original not in ("", v) or is_coded else name)
        self.names = {each: text for each, text in self.names.items() if each != v}
        if unit := self.read.labels.pop(f"unit_{v}", None):
            self.read.unshown_units[v] = unit
        self.read.log_letters |= {coded} if self.read.sample else {coded, v}
        self.read.labels[f"name_{v}"] = f"{function}_{word or v}"
        self.roles[self._name(v).lower()] = v
        if not (self.read.logs[v] or is_coded):
            message = (
                f"The givens for {name} are taken to be of {transformed.written(self._name(v))}."
            )
            self.read.findings.append(Finding("read_as", message))

    def _name_letters(
        self, letters: Sequence[str], regressions: Sequence[tuple[str, str]], cases: Sequence[str]
    ) -> None:
        """Each letter of the sums is x or y. Where nothing says which, the answer says so."""
        for letter in letters:
            if letter.lower() in _PLAIN_LETTERS and letter.lower() not in self.roles:
                self._call(_PLAIN_LETTERS[letter.lower()], letter)
        new = [letter for letter in letters if letter.lower() not in self.roles]
        taken = {self.roles[letter.lower()] for letter in letters if letter not in new}
        taken |= {"x", "y"} if self.read.sample else set()
        free = [v for v in "xy" if v not in taken]
        if product := next((c + n for c in "abkm" for n in new if c + n in self.roles), None):
            raise SdlineError(
                f"{product} has a letter for its coefficient. Leave the equation out, and give "
                "what is known of it, like intercept=2.",
                about="line",
            )
        if len(new) > len(free):
            raise SdlineError(
                f"The givens speak of {len(letters)} variables ({', '.join(letters)}), or of one "
                "that has no data. Keep to two, and give a coding with "
                f"{option('coded_x', 'u=(x-5)/10')}.",
                about=new[-1],
            )
        stated = [x for x, _ in regressions if x in map(str.lower, new)]
        likely = stated or [name.lower() for name in cases if name in new]
        new.sort(key=lambda letter: [letter.lower()] != likely[:1])
        for v, letter in zip(free, new, strict=False):
            self._call(v, letter)
        if len(free) == 2 and new and not stated:
            self._say_roles()

    def _apply_shifts(self, shifts: Mapping[str, set[str]]) -> None:
        for letter, codings in shifts.items():
            v = self.roles[letter]
            if len(codings) > 1 or v in self.read.codings:
                raise SdlineError(f"The sums of {letter} are about more than one origin. Keep one.")
            self.read.codings[v] = read_coding(v, min(codings), described=())

    def _decode_points(self) -> None:
        """Residuals and ranks rest on the points, which decoding the sums would leave behind."""
        sample, codings = self.read.sample, self.read.codings
        if not (sample and codings and any(re.search(_OF_POINTS, name) for name in self.find)):
            return
        if any(
            name not in lists.CASES and known_name(name) not in _OF_TEST for name, _ in self.pairs
        ):
            return
        xs, ys = (
            tuple(codings[v].add + codings[v].times * each for each in column)
            if v in codings
            else column
            for v, column in (("x", sample.xs), ("y", sample.ys))
        )
        self.read.sample, self.read.codings = replace(sample, xs=xs, ys=ys), {}
        self.read.findings.append(Finding("read_as", "The points are decoded first."))

    def _role_of(self, name: str) -> str | None:
        """A variable's own letter outranks the vocabulary's, as t for time does. n never does."""
        own = map(transformed.inner, self.read.labels.values())
        if name in ("n", "r") and any(n.lower() == name != n for n in own):
            return None
        names = {self._name(v): v for v in "xy"}
        inside = {transformed.inner(n).lower(): names[n] for n in names if transformed.scale_of(n)}
        return (_VARIABLES | inside | self.roles).get(name.lower())

    def _take_cases(self, columns: Sequence[Column]) -> None:
        """Values of x or y, under any of their names."""
        values: dict[str, list[Any]] = {}
        columns = [*columns, *(_values_of(n, v) for n, v in self.pairs if self._role_of(n))]
        self.pairs = [pair for pair in self.pairs if not self._role_of(pair[0])]
        for column in columns:
            v = self._role_of(column.label) or known_name(column.label)
            if v not in lists.CASES:
                raise SdlineError(
                    f"{column.label} is a list, and only x, y and the data may be. Type one "
                    "number, with a decimal point and no thousands separator; or two lists, like "
                    "xs=2,4,5 ys=7,9,8.",
                    about=column.label,
                )
            _refuse_thousands(column)
            for value in column.values:
                self.read.check_units(column.label, split_unit(v, str(value).strip())[1])
            coding = self.read.codings.get(v)
            if coding and coding.is_code(column.label):
                exact = (typed_with_unit(v, value)[0].exact for value in column.values)
                column = replace(
                    column, values=[str(decimal(coding.add + coding.times * e)) for e in exact]
                )
            scale = transformed.scale_of(self._name(v))
            is_log = transformed.scale_of(column.label) or column.label in self.read.log_letters
            if scale and (column.label == transformed.inner(self._name(v)) or not is_log):
                plain = (typed_with_unit(v, each)[0].value for each in column.values)
                column = replace(column, values=[repr(scale.of(v, each)) for each in plain])
            values.setdefault(v, []).extend(value for value in column.values if str(value).strip())
        several = [v for v in values if len(values[v]) > 1]
        if len(several) > 1 or any(len(values[v]) > _MOST_CASES for v in several):
            raise SdlineError(
                f"Give up to {_MOST_CASES} values of x or of y, not several of both. If they are "
                "the data, type them as xs and ys.",
                about=several[-1],
            )
        self.pairs += [(v, one[0]) for v, one in values.items() if len(one) == 1]
        self.read.several = (several[0], values[several[0]]) if several else None


def _values_of(name: str, value: Any) -> Column:
    listed = lists.as_list("x", value)
    return Column(name, listed.values if listed else [value])


def _refuse_thousands(column: Column) -> None:
    both = ",".join(map(str, column.values))
    if re.fullmatch(r"\d{1,2},\d{3}(?:\.\d+)?", both) and isinstance(column.values[0], str):
        first, second = map(float, column.values)
        if second > 5 * first:
            raise SdlineError(
                f"{column.label} is {both!r}. Use a decimal point and no thousands separator; "
                f"for two values, give {column.label} twice.",
                about=column.label,
            )


def _without_table(text: str, found: list[Data]) -> str:
    data, rest = tables.read_points(text)
    if data is None and "\n" in text.strip():
        data, rest = tables.read_table(text)
    found += filter(None, [data])
    return rest


def _aliases(column: Column) -> set[str]:
    inside_log = transformed.inner(transformed.heading(column.label))
    return {name.lower() for name in (column.label, inside_log, *_label(column.label)[:2]) if name}


def _label(label: str) -> tuple[str, str, str]:
    """A heading's name, letter and unit.

    >>> _label("Height, h (cm)"), _label("Marks (x)"), _label("Mass (g)")
    (('Height', 'h', 'cm'), ('Marks', 'x', ''), ('Mass', '', 'g'))
    """
    letter = ""
    found = _LETTER_IN_LABEL.search(label)
    if found and _is_a_symbol(found):
        letter = next(filter(None, found.groups()))
        label = label[: found.start()] + label[found.end() :]
    unit = re.search(r"\((?:in )?([^()]+)\)", label)
    if unit and re.search(r"00|'0", unit[1]):  # "Sales (000)" is in thousands, of no named unit
        unit = None
    if unit and letter and label.strip() == unit[0] and unit[1].count(" ") > ("per " in label) * 3:
        return unit[1], letter, ""  # as in "x (third exam score)"
    name = (label.replace(unit[0], "") if unit else label).strip(" ,:")
    return " ".join(name.split()) or letter, letter, unit[1].strip() if unit else ""


def _is_a_symbol(letter: re.Match[str]) -> bool:
    """As the m of "Mass m (kg)" is, but not the g of "Mass (g)" or the C of "Vitamin C (mg)"."""
    if letter[0][0] != " " or letter[1] in "xyXY":
        return letter[2] not in _UNIT_LETTERS
    return letter[1].islower() and letter.string[letter.end() :].lstrip().startswith("(")


def _with_equations_whole(texts: Sequence[str]) -> list[str]:
    """Each equation as one text, though the shell split it or others share its line.

    >>> _with_equations_whole("5y = 9x - 22 20x = 9y + 350 x = 4".split())
    ['5y = 9x - 22', '20x = 9y + 350', 'x', '=', '4']
    """
    lines = [
        part
        for text in texts
        for part in (text.splitlines() if any(map(is_equation, text.splitlines())) else [text])
    ]
    words = [(at, word) for at, line in enumerate(lines) for word in _words(line)]
    runs: list[list[tuple[int, str]]] = []
    for place, (at, word) in enumerate(words):
        following = words[place + 1][1] if place + 1 < len(words) else ""
        if runs and _continues(" ".join(w for _, w in runs[-1]), word, following):
            runs[-1].append((at, word))
        else:
            runs.append([(at, word)])
    whole: list[str] = []
    last = None
    for run in runs:
        text = " ".join(word for _, word in run).rstrip(",;").removesuffix(".")
        if is_equation(text):
            whole.append(text)
            last = None
            continue
        for at, word in run:
            if at == last:
                whole[-1] += " " + word
            elif word != "and" or last is not None or not whole:
                whole.append(word)
                last = at
    return whole


def _words(line: str) -> list[str]:
    """A line that is already an equation, or is named as one, stays whole."""
    is_named = re.match(r"(?i)\s*line ?=", line)
    return [line.strip()] if is_named or is_equation(line) else line.split()


def _continues(run: str, word: str, following: str) -> bool:
    if run[-1] in ",;" or ("=" in word and "=" in run):
        return False
    starts_another = "=" in run and following.startswith("=")
    if run[-1] in _SIGNS + "(" or word[0] in _SIGNS + ")":
        return not (starts_another and word[0] != ")" and len(word) > 1)
    is_variable = re.fullmatch(r"[^\W\d][\w.]*[,;]?|\(.*", word) and word != "and"
    return bool((run[-1].isdigit() or run[-1] == ")") and is_variable and not starts_another)
