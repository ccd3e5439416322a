"""Whether the rounding of the givens can explain a fault: the same route, run on intervals."""

from collections.abc import Callable, Iterable
from functools import partial

from sdline.solver import degrees
from sdline.solver.derivation import Derivation, Fault
from sdline.solver.expressions import EITHER_SIGN, Functions
from sdline.solver.quantities import QUANTITIES
from sdline.solver.relations import Form
from sdline.solver.rounding import intervals
from sdline.solver.rounding.intervals import Interval

_FLOAT_ERROR = 1e-12  # givens that were computed in floats are not right to their last digit


def _df(search: Callable[[float, float], float], size: Interval, p: Interval) -> Interval:
    fewest, most = search(size[1], p[1]), search(size[0], p[0])
    if fewest == intervals.INF:
        raise intervals.NoValueError
    return fewest, most


_FUNCTIONS: Functions = {
    **intervals.FUNCTIONS,
    "number": lambda value: (float(value), float(value)),
    "df_from_t": partial(_df, degrees.from_t),
    "df_from_r_squared": partial(_df, degrees.from_r_squared),
}


def span(found: Derivation, name: str) -> Interval:
    """A range that holds every value which the givens' digits allow."""
    return _spans(found, [name])[name]


def within_rounding(found: Derivation, fault: Fault) -> bool:
    spans = _spans(found, fault.names)
    try:
        low, high = _span_of(found, fault.form, spans)
    except intervals.NoValueError:
        return False
    bounds = QUANTITIES[fault.form.target].bounds
    least, most = (bounds.low, bounds.high) if fault.held is None else spans[fault.form.target]
    return not (high < least or low > most)


def _spans(found: Derivation, names: Iterable[str]) -> dict[str, Interval]:
    spans: dict[str, Interval] = {}
    for name in found.chain(names):
        if given := found.givens.get(name):
            value, margin = float(given.value), float(given.margin)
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
