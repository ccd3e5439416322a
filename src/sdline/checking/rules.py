"""The solver's formulas in interval arithmetic, and which of them apply to some givens."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import itemgetter
from typing import TypeAlias

from sdline.checking import tighter_forms
from sdline.relations import intervals
from sdline.relations.expressions import EITHER_SIGN, Expr
from sdline.relations.intervals import FUNCTIONS, Interval
from sdline.relations.quantities import FIVE, OF_CHANGE, SETTINGS, ends
from sdline.relations.relation import Band, Form, band_of
from sdline.relations.table import RELATIONS, inference

Box: TypeAlias = dict[str, Interval]
_Function: TypeAlias = Callable[[Box], Interval]

# An input that stands twice in a form widens its interval, unless the form is known to be
# monotonic in it, when the input's two ends suffice. These are (target, input).
MONOTONIC = {
    ("t", "r"),
    ("r", "t"),
    ("abs_t", "r_squared"),
    ("r_squared", "abs_t"),
    ("t", "slope"),
    ("t", "slope_ci_low"),
    ("t", "slope_ci_high"),
    ("r_ci_low", "r"),
    ("r_ci_high", "r"),
}
_HUGE = 1e150

# Most reports hold only these. Nothing else can then narrow them, so the rest is derived last.
_USUAL = frozenset(
    (
        *(*FIVE, *SETTINGS, "n", "slope", "intercept", "r_squared", "sign_r", "sd_ratio"),
        *("rms_error", "residual_sd", "slope_se", "intercept_se", "t", "abs_t", "p"),
    )
)
BEFORE_AND_AFTER = frozenset(end for name in OF_CHANGE for end in ends(name))
_WITH_INTERVAL = _USUAL | {"t_critical", *ends("slope_ci")}


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    target: str
    inputs: frozenset[str]
    apply: _Function
    relation: int
    band: Band | None
    needs_three: bool
    """Whether it is about inference, which two points do not allow."""


@dataclass(frozen=True, slots=True)
class Plan:
    """Rules in an order in which each one's inputs are known."""

    narrowing: tuple[Rule, ...]
    users: dict[str, tuple[Rule, ...]]
    """The narrowing rules that take each quantity as an input."""
    deriving: tuple[Rule, ...]
    """Of quantities that follow from the others and tell nothing new about them."""
    reached: frozenset[str]


def _compiled(expr: Expr, either_sign: int) -> _Function:
    if expr.op == "symbol" and expr.args[0] != EITHER_SIGN:
        return itemgetter(expr.args[0])
    if expr.op in ("symbol", "number"):
        number = float(either_sign if expr.op == "symbol" else expr.args[0])
        return lambda _: (number, number)
    operation: Callable[..., Interval] = FUNCTIONS[expr.op]
    first, *others = (_compiled(arg, either_sign) for arg in expr.args)
    if not others:
        return lambda box: operation(first(box))
    second = others[0]
    return lambda box: operation(first(box), second(box))


def _at_both_ends(function: _Function, name: str, inputs: tuple[str, ...]) -> _Function:
    def apply(box: Box) -> Interval:
        whole = function(box)  # raises at a pole, across which nothing is monotonic
        point = {each: box[each] for each in inputs}
        at_ends = []
        for end in box[name]:
            point[name] = (min(max(end, -_HUGE), _HUGE),) * 2
            try:
                at_ends.append(function(point))
            except ZeroDivisionError:  # as with t at r = 1
                return whole
        return intervals.hull(*at_ends)

    return apply


def _either_root(plus: _Function, minus: _Function, target: str) -> _Function:
    def apply(box: Box) -> Interval:
        low, high = box.get(target, intervals.EVERYTHING)
        roots = plus(box), minus(box)
        possible = [root for root in roots if root[0] <= high and root[1] >= low] or [roots[0]]
        return intervals.hull(possible[0], possible[-1])

    return apply


def _function(form: Form) -> _Function:
    function = _compiled(form.expr, 1)
    if form.two_valued:
        return _either_root(function, _compiled(form.expr, -1), form.target)
    names = list(form.expr.names())
    for name in form.inputs:
        if names.count(name) > 1 and (form.target, name) in MONOTONIC:
            function = _at_both_ends(function, name, form.inputs)
    return function


@cache
def _rules() -> tuple[Rule, ...]:
    return tuple(
        Rule(
            form.target,
            form.needs,
            _function(form),
            number,
            relation.band,
            needs_three=relation in (*inference.RELATIONS, *tighter_forms.INFERENCE),
        )
        for number, relation in enumerate((*RELATIONS, *tighter_forms.RELATIONS))
        for form in relation.forms
    )


@cache
def _rules_within(names: frozenset[str]) -> tuple[Rule, ...]:
    return tuple(rule for rule in _rules() if rule.target in names and rule.inputs <= names)


def _in_order(rules: tuple[Rule, ...], known: set[str]) -> tuple[Rule, ...]:
    """Those that can be reached from `known`, which grows to hold their targets."""
    ordered: list[Rule] = []
    waiting = list(rules)
    while ready := [rule for rule in waiting if rule.inputs <= known]:
        waiting = [rule for rule in waiting if not rule.inputs <= known]
        known.update(rule.target for rule in ready)
        ordered += ready
    return tuple(ordered)


@lru_cache(maxsize=8192)
def plan_for(given: frozenset[str]) -> Plan:
    band = band_of(given) or "below"
    known = {*given, *SETTINGS}
    scope = next((names for names in (_USUAL, _WITH_INTERVAL) if given <= names), None)
    unasked = () if given & BEFORE_AND_AFTER else BEFORE_AND_AFTER | {"t_change"}
    every = tuple(r for r in _rules() if r.band in (None, band) and r.target not in unasked)
    narrowing = _in_order(_rules_within(scope) if scope else every, known)
    rest = tuple(rule for rule in every if scope and rule.target not in scope)
    users: dict[str, list[Rule]] = {name: [] for name in known}
    for rule in narrowing:
        for name in rule.inputs:
            users[name].append(rule)
    return Plan(
        narrowing,
        {name: tuple(rules) for name, rules in users.items()},
        _in_order(rest, set(known)),
        frozenset(known),
    )
