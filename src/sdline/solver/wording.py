"""A solution in words: what was asked, a warning where one applies, and the working."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

from sdline.line.words import in_sds
from sdline.relations.conflicts import listed
from sdline.relations.parsing import Assumption
from sdline.relations.quantities import FIVE, INTERVALS, USUAL_RESULTS, ends
from sdline.relations.steps import quantity_of
from sdline.relations.working import restyled, unit_of, usual_digits
from sdline.solver import line_equations, topics, transformed
from sdline.solver.asking import LINES, TOPICS
from sdline.views import numbers
from sdline.views.document import Block, Document, Facts, Heading, Paragraph, Table, Working
from sdline.views.numbers import number

if TYPE_CHECKING:
    from sdline.solver.marking import Mark
    from sdline.solver.solution import Solution

_SIDES = {"less": "in the lower tail", "greater": "in the upper tail", "both": "for two tails"}
_IN_A_SUMMARY = ("n", *FIVE, *USUAL_RESULTS)
_PREDICTED_FROM = {"predicted_y": "x", "predicted_x": "y"}


def describe(s: Solution, *, steps: bool) -> Document:
    blocks: Document = [Paragraph(f.lead) for f in s.findings if isinstance(f, Assumption)]
    blocks += [Paragraph(conflict.message, lead=True) for conflict in s.conflicts]
    if not s.conflicts:
        done = s.changes or s.edits
        blocks += [Paragraph(f"After {listed(done)}:")] if done else []
        answer = [*_several(s), *s.further.words, *_asked(s), *_the_rest(s), *_alternatives(s)]
        answer += [*_curve(s), *_over_or_under(s)]
        answer += _also(s) if answer else ()
        nothing = "What is asked cannot be found" if s.find else "Nothing more follows"
        blocks += answer or [Paragraph(f"{nothing} from these givens.")]
        if warnings := [Paragraph(s.said(trap)) for trap in _traps(s, steps=steps)]:
            blocks += [Heading("Take care"), *warnings] if steps else warnings
        blocks += topics.tables_of_working(s) if steps else ()
    further = restyled(s.further.steps, s.style, s.labels)
    if steps and (worked := [*line_equations.working_with_lines(s), *further]):
        blocks.append(Working(worked))
    return blocks


def shown(s: Solution, name: str, value: Any) -> str:
    """A value with its unit."""
    if value is None:
        return numbers.UNDEFINED
    if name.startswith("share_"):
        return f"{s.number(value)} ({s.percent(value)})"
    if name in INTERVALS:
        text = " to ".join(map(s.number, value)) if s.style.digits else numbers.interval(value)
    elif name == "n":
        text = number(value)
    else:
        text = s.number(value, usual_digits(name, value, s.values))
    return numbers.with_unit(text, unit_of(ends(name)[0], s.labels))


def _exactly(s: Solution, name: str) -> str:
    """The value, after its fraction if it has one."""
    text = shown(s, name, s.values[name])
    return f"{numbers.fraction(s.fractions[name])} ≈ {text}" if name in s.fractions else text


def _meaning(s: Solution, name: str) -> str:
    x, y = s.labels.name_x, s.labels.name_y
    meaning = INTERVALS[name][0] if name in INTERVALS else quantity_of(name).meaning
    meaning = s.style.said(meaning).format(x=x, y=y)
    if name in INTERVALS:
        return meaning.replace("interval", f"{numbers.percent(s.level, 6)} interval", 1)
    if name.startswith("critical_") or name in ("p_one_sided", "spearman_p"):
        level = f" at the {numbers.percent(s.alpha, 6)} level" * name.startswith("critical_")
        return f"{meaning}{level}, {_SIDES[s.test.tail]}"
    limits = [
        f"{side} {numbers.with_unit(number(s.values[limit], 10), s.labels.unit_y)}"
        if limit in s.givens
        else f"{side} {shown(s, limit, s.values[limit])}"
        for side, limit in (("above", "y_above"), ("below", "y_below"))
        if name.startswith("share_") and limit in s.values
    ]
    return f"{meaning} with {y} {listed(limits)}" if limits else meaning


def _facts(s: Solution, names: Sequence[str]) -> Document:
    """A symbol is followed by its meaning. Words need none."""
    rows = []
    for name in (name for name in names if name in s.values):
        symbol, meaning = s.style.symbol(name).text, _meaning(s, name)
        rows.append(
            (meaning.removeprefix("the "), f"{symbol} = " * _is_sign(symbol) + _exactly(s, name))
        )
    return [Facts(rows)] if rows else []


def _is_sign(symbol: str) -> bool:
    return "(" in symbol or (" " not in symbol and len(symbol) < 5)


def _several(s: Solution) -> Document:
    """A row for each value that was asked about."""
    columns = s.several
    v = next((name for name in s.givens if name in columns), "")
    names = [name for name in dict.fromkeys((v, *s.asked)) if name in columns]
    if len(names) < 2:
        return []
    header = [
        getattr(s.labels, f"name_{n}", None) or _meaning(s, n).removeprefix("the ") for n in names
    ]
    cells = [[_as_given(s, v, value) for value in columns[v]]]
    cells += [[shown(s, name, value) for value in columns[name]] for name in names[1:]]
    for name in (name for name in names if name in _PREDICTED_FROM or name == v):
        variable = getattr(s.labels, f"name_{name.removeprefix('predicted_')}", "")
        if transformed.scale_of(variable):
            header.append(transformed.inner(variable))
            cells.append([topics.undone(s, variable, value) for value in columns[name]])
    return [Table(header, list(zip(*cells, strict=True)), labels=0)]


def _curve(s: Solution) -> Document:
    curve = transformed.constants(s.labels.name_x, s.labels.name_y, s.values)
    if not curve or not {"line", "meaning", "intercept", "slope"} & {*s.asked}:
        return []
    x, y = map(transformed.inner, (s.labels.name_x, s.labels.name_y))
    texts = {part: s.number(value) for part, value in curve.items()}
    if "power" in curve:
        term = f"{x}^{texts['power']}"
    elif "rate" in s.model or (not s.model and s.labels.name_y.startswith("ln")):
        term = f"e^({texts['rate']} {x})"
    else:
        term = f"{texts['base']}^{x}"
    letters = [
        f"{letter}\xa0=\xa0{texts[part]}" for part, letter in s.model.items() if part in texts
    ]
    so = f", so {listed(letters)}" if letters else ""
    text = f"Without logs, the line is {y} = {texts['factor']} × {term}{so}."
    return [Paragraph(text, lead=bool(letters))]


def _over_or_under(s: Solution) -> Document:
    if s.find or not s.values.get("residual") or "residual" not in (*s.asked, *s.givens):
        return []
    side, way = ("above", "under") if s.residual > 0 else ("below", "over")
    return [Paragraph(f"The point is {side} the line, which {way}estimates it.")]


def _also(s: Solution) -> Document:
    texts = [
        line_equations.equation(s, name) or ""
        if name in LINES
        else f"{s.style.symbol(name).text} = {shown(s, name, s.values[name])}"
        for name in s.also
        if name not in s.several
    ]
    unbroken = "; ".join(texts).replace(" = ", "\xa0=\xa0")
    return [Paragraph(f"Also: {unbroken}.")] if texts else []


def _as_given(s: Solution, v: str, value: float) -> str:
    if v not in s.givens or float(f"{value:.10g}") != value:
        return shown(s, v, value)
    return numbers.with_unit(number(value, 10), unit_of(v, s.labels))


def _asked(s: Solution) -> Iterator[Block]:
    yield from (Paragraph(_verdict(s, mark), lead=True) for mark in s.marks)
    marks = {mark.name for mark in s.marks if mark.correct is not None}

    def kind(name: str) -> str:
        alone = name in (*marks, *TOPICS, *_PREDICTED_FROM) or topics.describe(s, name)
        return "lines" if name in LINES else name if alone else "values"

    for which, group in groupby(s.asked, kind):
        names = list(group)
        if which == "lines":
            yield from line_equations.describe(s, names)
            yield from (block for name in names for block in _half_a_line(s, name))
        elif which == "values" and sum(name in s.values for name in names) > 2:
            yield from _facts(s, names)
        else:
            for name in names:
                variable = getattr(s.labels, f"name_{name.removeprefix('predicted_')}", "")
                if name in s.values and (name not in marks or transformed.scale_of(variable)):
                    yield from _value(s, name)
                yield from topics.describe(s, name)


def _half_a_line(s: Solution, name: str) -> Iterator[Block]:
    """Where only one coefficient follows. A note says what would give the other."""
    known = [each for each in TOPICS[name] if each in s.values]
    if len(known) == 1 and not s.alternatives:
        yield from _value(s, known[0]) if known[0] not in s.asked else ()
        [missing] = {*TOPICS[name]} - {*known}
        yield Paragraph(f"The equation also needs {_meaning(s, missing)}, which is not fixed.")


def _value(s: Solution, name: str) -> Iterator[Block]:
    symbol, meaning, value = s.style.symbol(name).text, _meaning(s, name), _exactly(s, name)
    u = _PREDICTED_FROM.get(name, "")
    if u in s.values:
        given = f"{getattr(s.labels, f'name_{u}')} is {_as_given(s, u, s.values[u])}"
        yield Paragraph(f"Where {given}, {meaning} is {value}.", lead=True)
        yield from topics.in_original_units(
            s, getattr(s.labels, f"name_{name[-1]}"), s.values[name]
        )
    elif _is_sign(symbol):
        yield Paragraph(f"{symbol} = {value}: {meaning}.", lead=True)
    else:
        yield Paragraph(f"T{meaning[1:]} is {value}.", lead=True)
    if name.startswith("rms_") and s.values[name] and s.n and s.ddof:
        true = shown(s, name, s.values[name] * (1 - 1 / s.n) ** 0.5)
        yield Paragraph(f"That divides by n − 1, as the SDs do. The residuals' r.m.s. is {true}.")
    z = f"predicted_z_{name[-1]}"
    if (
        u
        and not s.find
        and z not in s.asked
        and s.values.get(f"z_{u}")
        and z in (step.quantity for step in s.steps)
    ):
        names = (getattr(s.labels, f"name_{each}") for each in (u, name[-1]))
        yield Paragraph(in_sds(s.values[f"z_{u}"], s.values[z], *names))


def _verdict(s: Solution, mark: Mark) -> str:
    if mark.correct is None:
        return f"{mark.answer} is not marked, since these givens do not fix one answer."
    if mark.expected is None:
        return f"{'Right' if mark.correct else 'Not right'}: {mark.message}"
    truth = s.number(mark.expected) if mark.symbol else shown(s, mark.name, mark.expected)
    symbol = mark.symbol or s.style.symbol(mark.name).text
    variable = getattr(s.labels, f"name_{mark.name.removeprefix('predicted_')}", "")
    if (transformed.scale_of(variable) or mark.name in ("x", "y")) and not mark.symbol:
        symbol = variable
    elif mark.name in TOPICS["line"] and transformed.scale_of(s.labels.name_y):
        symbol = mark.symbol or s.said(f"the {mark.name}")  # a and b may be the curve's
    if mark.correct:
        return f"Right: {symbol} = {truth}. {mark.message}".strip()
    return f"Not right: {symbol} is {truth}, not {mark.answer}. {mark.message}"


def _the_rest(s: Solution) -> Document:
    if not s.all:
        return []
    rest = [name for name in s.answers if name not in s.asked]
    if s.summary is None or s.style.course.name or s.style.digits:
        lines = [name for name in LINES if name not in s.asked]
        return [*line_equations.describe(s, lines, labelled=True), *_facts(s, rest)]
    return _facts(s, [name for name in rest if name not in _IN_A_SUMMARY]) + s.summary.describe()


def _alternatives(s: Solution) -> Document:
    def cell(name: str, values: Mapping[str, Any]) -> str:
        return shown(s, name, values[name]) if name in values else "unknown"

    cases = s.alternatives
    names = [name for name in s.answers if any(name in values for values in cases)]
    columns = dict.fromkeys(tuple(cell(name, values) for name in names) for values in cases)
    rows = list(zip((s.style.symbol(name).text for name in names), *columns, strict=True))
    header = ("", "either", *["or"] * (len(columns) - 1))
    return [Table(header, rows)] if rows else []


def _traps(s: Solution, *, steps: bool) -> Iterator[str]:
    """Those that could lead to a wrong number. The working of everything adds the classic rest."""
    x, y = s.labels.name_x, s.labels.name_y
    if not 0 < (s.r_squared or 0) < 1:
        return
    if "predicted_y" in s.givens and "x" in s.answers and "x" in s.values:
        yield (
            f"This is the {x} whose predicted {y} is {number(s.predicted_y)}. It is not the best "
            f"guess at {x} for a case with that {y}: for that, give it as y."
        )
    other_line = steps and s.all
    backward = "predicted_x" in s.answers and s.predicted_x is not None
    is_tempting = backward and "slope_x_on_y" not in s.stated and "slope" in s.stated
    if backward and "y" in s.givens and s.style.course.lines == ("y_on_x",):
        for _, _, value in islice(topics.solved_lines(s), 1):
            yield (
                f"This uses the line of {x} on {y}. Rearranging the line of {y} on {x} gives "
                f"{s.number(value)}, but that line is made to predict {y}, and not {x}."
            )
    elif s.slope and s.slope_x_on_y and (is_tempting or other_line):
        yield (
            f"1/slope, which is {number(1 / s.slope)}, is not the slope of {x} on {y}, which is "
            f"{number(s.slope_x_on_y)}. Predicting {x} takes a line of its own, because "
            "predictions move toward the average in both directions."
        )
    if s.slope_x_on_y and other_line:
        yield (
            f"r × sd_x / sd_y, which is {number(s.slope_x_on_y)}, is {x} per {y}. Drawn with {x} "
            f"across, a line with that slope is the wrong line: the line of {x} on {y} is drawn "
            f"with slope {number(1 / s.slope_x_on_y)}."
        )
    if other_line and any(name.startswith("predicted_") for name in s.answers):
        yield (
            "Regression to the mean needs no cause: it follows from r not being ±1. It runs "
            f"backward in time too, since an extreme {y} predicts a less extreme {x}. And it does "
            f"not shrink the spread: the predictions vary less than {y} does, but the cases "
            "scatter about them and make up the rest."
        )
