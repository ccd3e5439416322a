"""What the givens' rounding can explain, which repeated given gives way, and the notes on it.

A fault's own route is run again on intervals, to see whether the givens' last digits close it.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from decimal import Decimal
from functools import partial

from sdline.core.findings import Finding
from sdline.relations import degrees_of_freedom, intervals
from sdline.relations.arithmetic import quoted, quoted_apart, subtract
from sdline.relations.conflicts import listed
from sdline.relations.derivation import ONE_DECIMAL, Derivation, Fault, Premise, derive, same
from sdline.relations.expressions import EITHER_SIGN, Functions
from sdline.relations.intervals import Interval
from sdline.relations.quantities import FIVE, QUANTITIES, SETTINGS, USUAL_RESULTS
from sdline.relations.relation import Form
from sdline.solver.conflicts import Clash, clash_of

SMALL_GAP = 0.05
"""The most that rounding to two digits can do, as a share of the value."""
_FROM_R = (*USUAL_RESULTS, "predicted_y", "predicted_x")
_EXTREMES = ("0", "1", "−1")
_FLOAT_ERROR = 1e-12  # givens that were computed in floats are not right to their last digit


def _df(search: Callable[[float, float], float], size: Interval, p: Interval) -> Interval:
    fewest, most = search(size[1], p[1]), search(size[0], p[0])
    if fewest == intervals.INF:
        raise intervals.NoValueError
    return fewest, most


_FUNCTIONS: Functions = {
    **intervals.FUNCTIONS,
    "number": lambda value: (float(value), float(value)),
    "df_from_t": partial(_df, degrees_of_freedom.from_t),
    "df_from_r_squared": partial(_df, degrees_of_freedom.from_r_squared),
}


def span(found: Derivation, name: str) -> Interval:
    """A range that holds every value which the givens' digits allow."""
    return _spans(found, [name], loose=found.givens)[name]


def span_by(found: Derivation, form: Form) -> Interval:
    """The same for a form that gave no value as the givens stand."""
    try:
        return _span_of(found, form, _spans(found, form.inputs, loose=found.givens))
    except intervals.NoValueError:
        return 0.0, 0.0


def reaches(found: Derivation, given: Premise) -> bool:
    """Whether the givens of `found`, each within its margin, can agree with one more."""
    low, high = _spans(found, [given.name])[given.name]
    slack = min(float(given.half_unit), SMALL_GAP * abs(float(given.value)))
    slack = max(slack, float(given.margin_as_result))
    return low - slack <= given.value <= high + slack


def left_open(found: Derivation) -> list[str]:
    """The summaries that rest on a division by something that rounding cannot tell from 0."""
    derived = [
        name
        for name in FIVE
        if name in found.made_by
        and not any(found.made_by[n].when_zero for n in found.chain([name]) if n in found.made_by)
    ]
    try:
        spans = _spans(found, derived)
    except intervals.NoValueError:
        return []
    unbounded = [
        name
        for name in derived
        if spans[name][1] - spans[name][0] >= (2 if name == "r" else math.inf)
    ]
    # One that was found numerically has only a first-order margin, which is never infinite.
    return unbounded + [
        name
        for name, given in found.givens.items()
        if given.firm and name in ("mean_x", "mean_y")
        if given.half_unit > max(abs(given.value), found.values.get(f"sd_{name[-1]}", math.inf))
    ]


def relative_gap(one: Decimal, other: Decimal) -> float:
    return float(abs(subtract(one, other)) / (max(abs(one), abs(other)) or 1))


def within_rounding(found: Derivation, fault: Fault) -> bool:
    """Whether the givens' margins close the gap. A small gap may take all their last digits."""
    value, held = fault.value, fault.held
    small = value is not None and held is not None and relative_gap(value, held) <= SMALL_GAP
    return _closes(found, fault, loose=found.givens if small else ())


def refuse_wide_gaps(found: Derivation) -> None:
    """Raise a `Clash` for a fault that rounding does not excuse; for choice, in a typed value."""
    all_five = all(name in found.givens for name in FIVE)

    def is_untyped(fault: Fault) -> bool:
        return fault.held is not None and fault.form.target not in found.givens

    for fault in sorted(found.faults, key=is_untyped):
        # The five summaries are kept, and each other given is judged by its own gap from them.
        deferred = all_five and is_untyped(fault) and _closes(found, fault, loose=found.givens)
        if deferred or within_rounding(found, fault):
            continue
        behind = found.replaceable(fault.names)
        if all(_is_the_basis(found, given, behind) for given in _enough(found, fault, behind)):
            raise wide_gap(found, fault)


def _enough(found: Derivation, fault: Fault, givens: Iterable[Premise]) -> list[Premise]:
    """Those whose last digit, taken in full, would close the gap by itself."""
    short = (given for given in givens if given.margin_as_result > given.margin)
    return [given for given in short if _closes(found, fault, loose=[given.name])]


def wide_gap(found: Derivation, fault: Fault) -> Clash:
    """The contradiction, and any short given whose rounding may be behind it."""
    clash = clash_of(found, fault)
    behind = [g for g in reversed([*found.givens.values()]) if g.name in found.chain(fault.names)]
    suspects = _enough(found, fault, behind)
    if not suspects and _closes(found, fault, loose=found.givens):
        suspects = [g for g in behind if g.has_one_figure and not g.firm]
    if suspects:
        clash.why += f". If {suspects[0].name} is rounded, type more digits"
    return clash


def _is_the_basis(found: Derivation, given: Premise, behind: Iterable[Premise]) -> bool:
    """Whoever types r = 0.7, or a slope of 0.5, has usually worked out the rest from it."""
    is_short = given.half_unit >= ONE_DECIMAL and abs(given.value) < 1
    has_result = any(other.name in _FROM_R and other is not given for other in behind)
    if not (given.name in ("r", "slope") and is_short and has_result):
        return False
    implied = without(found, given).values.get(given.name)
    return implied is not None and relative_gap(given.value, implied) > SMALL_GAP


def without(found: Derivation, *givens: Premise) -> Derivation:
    rest = {name: kept for name, kept in found.givens.items() if kept not in givens}
    return derive(rest, found.band, found.roots)


def _with_sign(found: Derivation) -> Derivation | None:
    """With the sign of r as a given, so that p or r², which have none, can stand in for r."""
    if "sign_r" in found.givens or not found.values.get("sign_r"):
        return None
    sign = Premise("sign_r", found.values["sign_r"], firm=True)
    return derive({**found.givens, "sign_r": sign}, found.band, found.roots)


def _closes(found: Derivation, fault: Fault, loose: Collection[str]) -> bool:
    spans = _spans(found, fault.names, loose)
    try:
        low, high = _span_of(found, fault.form, spans)
    except intervals.NoValueError:
        return False
    bounds = QUANTITIES[fault.form.target].bounds
    least, most = (bounds.low, bounds.high) if fault.held is None else spans[fault.form.target]
    return not (high < least or low > most)


def _spans(
    found: Derivation, names: Iterable[str], loose: Collection[str] = ()
) -> dict[str, Interval]:
    """The givens that are `loose` move by half a unit, and the others by their margins."""
    spans: dict[str, Interval] = {}
    for name in found.chain(names):
        if given := found.givens.get(name):
            value = float(given.value)
            margin = float(given.half_unit if name in loose else given.margin)
            low, high = intervals.widened(value - margin, value + margin, _FLOAT_ERROR)
        else:
            low, high = _span_of(found, found.made_by[name], spans)
        bounds = QUANTITIES[name].bounds
        spans[name] = max(low, bounds.low), min(high, bounds.high)
    return spans


def _span_of(found: Derivation, form: Form, spans: dict[str, Interval]) -> Interval:
    if form.when_zero is not None:
        behind = found.chain(form.when_zero.names())
        if any(found.givens[name].margin for name in behind if name in found.givens):
            return intervals.EVERYTHING  # the zero may be only a rounded one
    root = float(found.roots.get(form, 0))
    try:
        result: Interval = form.expr.evaluate(spans | {EITHER_SIGN: (root, root)}, _FUNCTIONS)
    except ZeroDivisionError:
        return intervals.EVERYTHING
    return result


def without_a_repeat(found: Derivation) -> Derivation | None:
    """Less one given that the others imply, for choice one that they match to its last digit.

    Across a wide gap, it is the one whose last digit moves least: b = 0.01 gives way to t = 0.47.
    """
    choices = []
    for given in found.replaceable(name for fault in found.faults for name in fault.names):
        leaner = without(found, given)
        if (implied := leaner.values.get(given.name)) is None:
            continue
        if _rounds_to(given, implied):
            return leaner
        if relative_gap(given.value, implied) <= SMALL_GAP:
            choices.append((0.0, not given.half_unit, leaner))
        elif reaches(leaner, given):
            choices.append((_in_half_units(given, implied), not given.half_unit, leaner))
    if all(moved for moved, *_ in choices) and (signed := _with_sign(found)):
        return without_a_repeat(signed)
    return min(choices, key=lambda choice: choice[:2])[2] if choices else None


def rounding_notes(
    givens: Iterable[Premise], found: Derivation, *, summarised: bool
) -> Iterator[Finding]:
    """For every given that is not the value which the answer uses, and for what rounding undoes."""
    printed = _as_printed(found) if summarised else found
    refined = []
    for given in givens:
        name, typed = given.name, quoted(given.value, 15)
        behind = printed if name in printed.values else found
        used = behind.values.get(name)
        if name in ("p", "sign_r") and "p_one_sided" in found.givens:
            continue  # they stand for that one, which is what was typed
        if name == "p_one_sided" and "p" in found.values:
            behind, half = found, found.values["p"] / 2
            used = half if 2 * given.value <= 1 else 1 - half
        if used is None and given.half_unit and name not in found.givens and typed in _EXTREMES:
            message = f"{name} is rounded to {typed}, which is too coarse to use. Type more digits."
            yield Finding("rounding", message)
        elif used is None:
            yield Finding("rounding", f"{name} is given as {typed}, but is undefined here.")
        elif same(name, used, given.value):
            continue
        elif _rounds_to(given, used):
            refined.append(f"{name} = {quoted_apart(used, given.value)} (typed as {typed})")
        else:
            shown = quoted_apart(used, given.value)
            others = [source for source in behind.sources([name]) if source not in given.sources]
            why = (
                "Rounding in the givens can explain the gap"
                if relative_gap(given.value, used) <= SMALL_GAP
                else f"Small changes in them move {name} that far: type more digits if you can"
            )
            yield Finding(
                "rounding",
                f"{name} is given as {typed}, but the answer uses {shown}, from "
                f"{listed(others or ['the other givens'])}. {why}.",
            )
    if unsure := left_open(found):
        message = (
            f"Trust {listed(unsure)} only if the givens are exact: rounding leaves it wide open."
        )
        yield Finding("rounding", message)
    if refined:
        yield Finding("recomputed", f"The answer uses {listed(refined)}, from the other givens.")


def _as_printed(found: Derivation) -> Derivation:
    """A summary prints its lines from its five numbers, even where no repeat could be dropped."""
    if not (found.faults and all(name in found.values for name in FIVE)):
        return found
    basics = {
        name: Premise(name, found.values[name], sources=found.sources([name]))
        for name in (*SETTINGS, "n", *FIVE, "x", "y")
        if name in found.values
    }
    return derive(basics, found.band)


def _rounds_to(given: Premise, value: Decimal) -> bool:
    gap = abs(subtract(value, given.value))
    return gap <= given.margin_as_result or same(given.name, value, given.value)


def _in_half_units(given: Premise, value: Decimal) -> float:
    gap = float(abs(subtract(value, given.value)))
    return gap / float(given.half_unit) if given.half_unit else math.inf
