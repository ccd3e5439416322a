"""Marks that depend on the question: its test, its coding, its ties or its logarithms.

Each names the other values that an answer may stand for, some right and some wrong.
"""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import product

from sdline.relations.arithmetic import decimal
from sdline.relations.derivation import Derivation, Premise
from sdline.solver import ranks, topics, transformed
from sdline.solver.asking import TOPICS
from sdline.solver.attempts import Attempt
from sdline.solver.marking import ALLOWED, OUT_OF_RANGE, SENSIBLE, Mark, Rival, mark
from sdline.solver.premises import with_premises
from sdline.solver.rounding import relative_gap
from sdline.solver.significance import Tail, with_test
from sdline.solver.solution import Solution

_MOST_DRIFT = 0.1
_OTHER_BASE = {10: ("10^", "e^", math.e), math.e: ("e^", "10^", 10)}


def marked(
    s: Solution,
    name: str,
    attempt: Attempt,
    cases: list[Derivation],
    before: Derivation | None,
    *,
    is_coded: bool,
) -> Mark:
    """`before` is the sample as it was given, if it was then decoded or changed."""
    answer = attempt.typed
    if name == "test":
        rejected = topics.is_rejected(s)
        correct = None if rejected is None else rejected == bool(answer.exact)
        message = "H₀ is rejected." if rejected else "H₀ is not rejected."
        lean = s.test.lean(s.values)
        side, opposite = ("negative", "positive") if lean < 0 else ("positive", "negative")
        claimed = re.findall(r"(positive|negative)\w* (?:\w+ )?(?:corr|assoc)", answer.text.lower())
        if correct and rejected and lean and {*claimed} == {opposite}:
            correct, message = False, f"H₀ is rejected, but the correlation is {side}."
        message += " Only your conclusion is marked." * ("=" in answer.text)
        return Mark(name=name, answer=answer.text, correct=correct, message=message)
    for u, value in _read_off(s, name):
        name, cases = u, [with_premises(case, Premise(u, Decimal(value))) for case in cases]
    if name.startswith("critical_") and s.test.tail != "greater":  # tables print it with no sign
        size = abs(answer.exact)
        answer = replace(answer, exact=-size if s.test.tail == "less" else size)
    rivals = []
    if before and name in before.values:
        when = "the coded values: now decode" if is_coded else "the sample before its change"
        rivals.append(Rival(before.values[name], "not_converted", f"Yours is right for {when}."))
    rivals += _rivals(s, name, cases[0])
    symbol, undo = _without_logs(s, name, attempt.part)
    if undo is None:
        return mark(name, answer, cases, rivals)
    rounded = (Decimal(value) for value in _from_rounded_logs(s, name, undo))
    rivals += [Rival(value, "rounding", ALLOWED["rounding"], is_right=True) for value in rounded]
    logged = mark(name, answer, cases, rivals)
    rivals += _by_other_base(cases[0].values.get(name), base=undo(1))
    plain = replace(mark(name, answer, cases, rivals, undo), symbol=attempt.symbol or symbol)
    if plain.expected in (None, OUT_OF_RANGE):
        return logged
    if attempt.is_logged is None and (plain.slip != "wrong_base" or logged.correct):
        return min(logged, plain, key=lambda m: (not m.correct, abs(answer.value - m.expected)))  # type: ignore[operator]
    meant, other = (logged, plain) if attempt.is_logged else (plain, logged)
    if other.correct and not meant.correct:
        way = "on the line's scale: now undo the log" if meant is plain else "with its log undone"
        return replace(meant, slip="wrong_scale", message=f"Yours is right {way}.")
    return meant


def _read_off(s: Solution, name: str) -> Iterator[tuple[str, float]]:
    """Answers that are shown, but are not among the solver's values."""
    if name == "solved_line":
        yield from ((u, value) for u, _, value in topics.solved_lines(s))
    elif name == "n" and s.n is None and s.r and "test" in s.asked:
        yield from (("n", n) for n in [s.test.fewest_pairs(s.r, s.alpha)] if n)


def _rivals(s: Solution, name: str, found: Derivation) -> Iterator[Rival]:
    values, test = found.values, s.test
    if name in (test.p_name, test.critical_name) and name in values:
        side: Tail = "less" if test.lean(values) < 0 else "greater"
        other = replace(test, tail=side if test.tail == "both" else "both")
        theirs = with_test(found, other, found.givens["alpha"]).values
        message = f"Yours is for {other.tails_in_words}, and this test has {test.tails_in_words}."
        if value := theirs.get(other.p_name if name == test.p_name else name):
            yield Rival(value.copy_sign(values[name]), "wrong_tail", message)
    if name in TOPICS["line"] and f"{name}_x_on_y" in values and "sd_x" not in s.givens:
        x, y = s.labels.name_x, s.labels.name_y
        message = f"Yours is for the line of {x} on {y}. For {y} on {x}, divide sxy by sxx."
        yield Rival(values[f"{name}_x_on_y"], "wrong_line", message)
    if name in TOPICS["line"] and {*TOPICS["line"]} <= {*values}:
        swapped = values["intercept" if name == "slope" else "slope"]
        if relative_gap(swapped, values[name]) > _MOST_DRIFT:  # or it may be the truth, rounded
            yield Rival(swapped, "swapped", "The slope and the intercept seem to be swapped.")
    if name == "spearman" and name in values:
        yield Rival(1 - values[name], "one_minus_forgotten", "The formula's 1 − seems to be lost.")
    if name == "spearman" and "r" in values:
        yield Rival(values["r"], "not_ranked", "This is Pearson's r: rank the values first.")
    if name == "spearman" and s.sample is not None and test.has_ties:
        message = "Yours is from the formula in Σd², which is only approximate with ties."
        for each in ranks.by_formula(s.sample):
            yield Rival(decimal(each), "formula", message, is_right=True)


def _by_other_base(log: Decimal | None, base: float) -> Iterator[Rival]:
    """On the line's scale, what stands for the log undone with the wrong base."""
    if log is not None and base in _OTHER_BASE:
        right, wrong, other = _OTHER_BASE[base]
        message = f"This log is undone by {right}, and yours seems to use {wrong}."
        yield Rival(log * Decimal(math.log(other, base)), "wrong_base", message)


def _without_logs(s: Solution, name: str, part: str) -> tuple[str, Callable[[float], float] | None]:
    """What a quantity of a line in logs stands for in the original units, and how it follows."""
    if name.removeprefix("predicted_") in ("x", "y"):
        variable = getattr(s.labels, f"name_{name[-1]}")
        scale = transformed.scale_of(variable)
        return transformed.inner(variable), scale.back if scale else None
    ways = transformed.to_constants(s.labels.name_x, s.labels.name_y)
    parts = [p for p in ways if transformed.COEFFICIENTS[p] == name and part in ("", p)]
    return (f"the curve's {parts[0]}", ways[parts[0]]) if parts else ("", None)


def _from_rounded_logs(s: Solution, name: str, undo: Callable[[float], float]) -> Iterator[float]:
    """On the line's scale, what follows if the logs, the line or the curve's constants are rounded.

    Undoing a log magnifies such rounding, so it often shows in the third figure.
    """
    scale = transformed.scale_of(s.labels.name_y) or transformed.scale_of(s.labels.name_x)
    if scale is None or not s.slope or s.intercept is None:
        return
    lines = [(s.slope, s.intercept)]
    lines += s.sample.lines_if_rounded() if s.sample else []

    def ways(value: float) -> set[float]:
        logs = {value, *(float(rounding(Decimal(value))) for rounding in SENSIBLE)}
        plain = {rounding(Decimal(scale.back(log))) for log in logs for rounding in SENSIBLE}
        return logs | {scale.forward(float(each)) for each in plain}

    def result(slope: float, intercept: float) -> float:
        if name == "predicted_y":
            return intercept + slope * s.x  # type: ignore[no-any-return]
        return (s.y - intercept) / slope if name == "x" else slope if name == "slope" else intercept

    try:
        truth = undo(result(*lines[0]))
        exact = {result(*line) for line in lines}
        if name in ("predicted_y", "x"):
            exact |= {result(*each) for b, a in lines for each in product(ways(b) - {0}, ways(a))}
        elif name not in TOPICS["line"]:
            return
        near = exact | {float(rounding(Decimal(v))) for v in exact for rounding in SENSIBLE}
        yield from (v for v in near if abs(undo(v) - truth) <= _MOST_DRIFT * abs(truth))
    except (ArithmeticError, TypeError, ValueError):  # a value is unknown, or has no log
        return
