"""Mark a learner's answer as a fair teacher would.

An answer is compared with the truth, with what each classic slip gives, and with what a right
method gives when its steps are rounded or read from a printed table.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache, partial
from itertools import islice, product
from typing import Any, NamedTuple

from sdline.core import options
from sdline.core.typed import Typed
from sdline.relations.arithmetic import DECIMALS, decimal, subtract
from sdline.relations.derivation import Derivation, derive, forms_for, same
from sdline.relations.expressions import EITHER_SIGN, Functions
from sdline.relations.quantities import QUANTITIES
from sdline.relations.relation import Form
from sdline.solver.learners_slips import SIGN_LOST, SLIPS

_CLOSE = Decimal("0.02")
_TOO_COARSE = Decimal("0.1")  # 1 is 0.53 to the nearest whole number, but is no answer
_HALF_A_POINT = Decimal("0.005")
_MOST_DRIFT = Decimal("0.05")
OUT_OF_RANGE = 1e308
_ROUNDABOUT = 3
_MOST_BRANCHES = 32
_WITHIN_SDS = {1: Decimal("0.68"), 2: Decimal("0.95"), 3: Decimal("0.997")}
ALLOWED = {
    "rounding": "Yours differs only because steps were rounded.",
    "table": "Yours is what a printed normal table gives.",
}

_Rounding = Callable[[Decimal], Decimal]


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark:
    """The verdict on one answer."""

    name: str
    answer: str
    correct: bool | None
    """None where the givens do not fix the quantity."""
    expected: float | None = None
    slip: str | None = None
    """The likely slip behind a wrong answer, such as "sd_line_used" or "other_divisor"."""
    allowed: str | None = None
    """Why a right answer is not quite `expected`: "rounding", a "table" or a "formula"."""
    message: str = ""
    """The slip or the allowance, in words."""
    symbol: str | None = None
    """What `expected` is, where it is `name` with a logarithm undone."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Rival(NamedTuple):
    """Another value that an answer may stand for."""

    value: Decimal
    kind: str
    message: str
    is_right: bool = False


def mark(
    name: str,
    answer: Typed,
    cases: Sequence[Derivation],
    rivals: Sequence[Rival] = (),
    undo: Callable[[float], float] | None = None,
) -> Mark:
    """Right means equal, to the digits typed, to the truth or to what a sound method gives.

    With `undo`, the answer is for that function of the quantity.
    """
    known = [case for case in cases if name in case.values]
    if not known:
        return Mark(name=name, answer=answer.text, correct=None)
    readings = product((each._replace(undo=undo) for each in _readings(name, answer)), known)
    reading, found = min(readings, key=lambda each: each[0].off(each[1].values[name]))
    truth, fits = found.values[name], reading.fits
    right = Mark(name=name, answer=answer.text, correct=True, expected=float(reading.seen(truth)))
    if not reading.off(truth):
        return right
    if not fits(truth) and (
        sound := next((r for r in rivals if r.is_right and fits(r.value)), None)
    ):
        return replace(right, allowed=sound.kind, message=sound.message)
    wrong = [*(rival[:3] for rival in rivals if not rival.is_right), *_slipped(found, name)]
    slips = [slip for slip in wrong if fits(slip[0]) and not same(name, slip[0], truth)]
    exact = [slip for slip in slips if not reading.off(slip[0])]
    # 11 is 10.6 rounded, but if the SD line gives exactly 11, that is the likelier story.
    if fits(truth) and not exact:
        return right
    kind, message = None, "No usual slip gives this; compare it with the working."
    is_half = reading.is_half_short(truth)
    if exact or (slips and not is_half):
        _, kind, message = (exact or slips)[0]
    elif allowed := _allowance(found, reading):
        return replace(right, allowed=allowed, message=ALLOWED[allowed])
    elif fits(-truth):
        kind, message = "sign_lost", SIGN_LOST
    elif name in ("r", "spearman") and abs(reading.value) > 1:
        kind = "out_of_range"
        message = (
            "A correlation lies between −1 and 1, and a change of units leaves its size alone."
        )
    elif is_half:
        kind, message = "half_rounded_down", "A final 5 rounds away from zero."
    elif reading.off(truth) <= _CLOSE * abs(reading.seen(truth)) or any(
        map(fits, _rounded_early(found, name))
    ):
        kind = "rounded_early"
        message = "This looks like rounding too early: keep more digits until the last step."
    return replace(right, correct=False, slip=kind, message=message)


class _Reading(NamedTuple):
    """What a typed answer may stand for."""

    name: str
    value: Decimal
    margin: Decimal
    undo: Callable[[float], float] | None = None

    def seen(self, value: Decimal) -> Decimal:
        """On the answer's scale."""
        try:
            seen = Decimal(repr(self.undo(float(value)))) if self.undo else value
            return seen if seen.is_finite() else Decimal(OUT_OF_RANGE)
        except (OverflowError, ValueError):
            return Decimal(OUT_OF_RANGE)

    def off(self, value: Decimal) -> Decimal:
        value = self.seen(value)
        is_same = same(self.name, value, self.value)
        return Decimal(0) if is_same else abs(subtract(value, self.value))

    def fits(self, value: Decimal) -> bool:
        whole_percent = _HALF_A_POINT * _whole(self.name) if self.value else 0
        limit = min(self.margin, max(_TOO_COARSE * abs(self.seen(value)), whole_percent))
        return self.off(value) <= limit and not self.is_half_short(value)

    def is_half_short(self, value: Decimal) -> bool:
        """As 16 is of 16.5."""
        size = abs(self.seen(value))
        return bool(self.margin) and not subtract(size - abs(self.value), self.margin)


def _whole(name: str) -> int:
    """What stands for 100% of a quantity that is a share; 0 for any other."""
    return 100 if "percentile" in name else int(name.startswith("share_") or name == "r_squared")


def _readings(name: str, answer: Typed) -> Iterator[_Reading]:
    value, margin = decimal(answer.exact), decimal(answer.half_unit)
    # Whole numbers and fractions do not show their precision, and 3 figures is the usual demand.
    to_3_figures = value == _to_figures(3, value) and "." not in answer.text
    if value and name != "n" and (to_3_figures or not margin):
        margin = max(margin, Decimal(5).scaleb(value.adjusted() - 3))
    yield _Reading(name, value, margin)
    if _whole(name) == 1 and not answer.percent and value != 1:
        yield _Reading(name, value / 100, margin / 100)
    elif _whole(name) == 100 and value < 1 and answer.text[-1].isdigit():
        yield _Reading(name, value * 100, margin * 100)


def _to_step(step: Decimal, value: Decimal) -> Decimal:
    return (value / step).to_integral_value(ROUND_HALF_UP) * step


def _to_figures(figures: int, value: Decimal) -> Decimal:
    return Context(prec=figures, rounding=ROUND_HALF_UP).plus(value)


def _to_places(places: int, value: Decimal) -> Decimal:
    """No careful worker rounds 0.034 to 0.03, so two figures are always kept."""
    return _to_step(Decimal(1).scaleb(min(-places, value.adjusted() - 1)), value)


SENSIBLE: tuple[_Rounding, ...] = (
    *(partial(_to_places, places) for places in (2, 3, 4)),
    *(partial(_to_figures, figures) for figures in (3, 4)),
)


def _tables() -> Iterator[Functions]:
    """The normal curve as printed: z to two places, z to the nearest 0.05, and 68-95-99.7."""
    area, quantile = DECIMALS["normal_cdf"], DECIMALS["normal_quantile"]

    def table(step: Decimal) -> Functions:
        return {
            **DECIMALS,
            "normal_cdf": lambda z: area(_to_step(step, z)),
            "normal_quantile": lambda share: _to_step(step, quantile(share)),
        }

    def by_rule(z: Decimal) -> Any:
        sds = int(abs(z).to_integral_value())
        is_whole = sds in _WITHIN_SDS and abs(abs(z) - sds) <= Decimal("0.025")
        return (1 + _WITHIN_SDS[sds].copy_sign(z)) / 2 if is_whole else area(z)

    for printed in map(table, (Decimal("0.01"), Decimal("0.05"))):
        yield from (printed, {**printed, "normal_cdf": area})
    yield {**DECIMALS, "normal_cdf": by_rule}


def _allowance(found: Derivation, reading: _Reading) -> str | None:
    """Why a sound method could give this answer, if one could."""
    name, values = reading.name, found.values
    # Rounding is forgiven only while it leaves the answer near, on the scale of its terms.
    size = max(abs(reading.seen(values[name])), Decimal(_whole(name)))
    if QUANTITIES[name].units in ((1, 0), (0, 1)) and not reading.undo:
        terms = found.made_by[name].inputs if name in found.made_by else ()
        alike = (term for term in terms if QUANTITIES[term].units == QUANTITIES[name].units)
        size = max([size, *(abs(values[term]) for term in alike)])
    if reading.off(values[name]) > _MOST_DRIFT * size + reading.margin:
        return None
    routes, fits = list(_usual_routes(found, name)), cache(reading.fits)
    if reading.is_half_short(values[name]):  # some detour would always land just below the half
        routes = [r for r in routes if all(found.made_by[n] is form for n, form in r.items())]
    ways: list[tuple[str, Functions]] = [("rounding", DECIMALS)]
    if _whole(name) or any("percentile" in used for used in found.chain([name])):
        ways = [*(("table", table) for table in _tables()), *ways]
    for rounding, (why, functions), route in product((None, *SENSIBLE), ways, routes):
        if any(map(fits, _worked(found, route, functions, rounding))):
            return why
    return None


def _worked(
    found: Derivation, route: Mapping[str, Form], functions: Functions, rounding: _Rounding | None
) -> Iterator[Decimal]:
    """The route's results when each step, and each square root, may be rounded or kept whole."""
    *_, last = route
    choices = [functions]
    if rounding is not None:
        choices.append({**functions, "sqrt": lambda value: rounding(functions["sqrt"](value))})

    def step(name: str, form: Form, values: dict[str, Decimal]) -> Iterator[dict[str, Decimal]]:
        values[EITHER_SIGN] = Decimal(found.roots.get(form, 0))
        try:
            results = [form.expr.evaluate(values, each) for each in choices]
        except ArithmeticError:
            return
        if rounding is not None and name != last:
            results = [rounding(results[-1]), *results]
        yield from (values | {name: result} for result in dict.fromkeys(results))

    branches = [{used: found.values[used] for form in route.values() for used in form.inputs}]
    for name, form in route.items():
        grown = (each for values in branches for each in step(name, form, values))
        branches = list(islice(grown, _MOST_BRANCHES))
    yield from (values[last] for values in branches)


def _usual_routes(found: Derivation, name: str) -> Iterator[dict[str, Form]]:
    """The solver's own route, and those that reach one of its steps by another direct way."""
    own = {each: found.made_by[each] for each in found.chain([name]) if each in found.made_by}
    seen = []
    for varied in reversed(own):
        for route in _routes(found, varied):
            is_direct = route[varied].cost < _ROUNDABOUT and len(route) <= len(own) + 2
            if is_direct or route[varied] is own[varied]:
                other = replace(found, made_by=found.made_by | route)
                whole = {n: other.made_by[n] for n in other.chain([name]) if n in other.made_by}
                if whole not in seen:
                    seen.append(whole)
                    yield whole


def _routes(found: Derivation, name: str) -> Iterator[dict[str, Form]]:
    """Each short way in which a learner might reach `name`."""
    longest = len(found.chain([name])) + 4
    for form in forms_for(name, found.band):
        usable = form.when_zero is None and (not form.two_valued or form in found.roots)
        if usable and all(used in found.values for used in form.inputs):
            before = found.chain(form.inputs)
            if name not in before and len(before) < longest:
                yield {**{n: found.made_by[n] for n in before if n in found.made_by}, name: form}


def _replayed(
    found: Derivation,
    route: Mapping[str, Form],
    instead: Mapping[str, Decimal],
    places: int | None = None,
) -> Iterator[Decimal]:
    """The route's result, if it has one, with values replaced or with each step rounded."""
    values = found.values | dict(instead)
    *_, last = route
    try:
        for name, form in route.items():
            if name not in instead:
                values[EITHER_SIGN] = Decimal(found.roots.get(form, 0))
                values[name] = form.expr.evaluate(values, DECIMALS)
            if places is not None and name != last:
                values[name] = values[name].quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    except ArithmeticError:
        return
    yield values[last]


def _slipped(found: Derivation, name: str) -> Iterator[tuple[Decimal, str, str]]:
    yield from _by_other_divisor(found, name)
    routes = list(_routes(found, name))
    rises = name.startswith("predicted") and found.values.get("r", 0) > 0
    for slip in SLIPS:
        taken, kind = str(slip.quantity), slip.kind
        if kind == "r_forgotten" and rises and taken.startswith(("slope", "predicted")):
            kind = "sd_line_used"  # with a positive r, the two give the same prediction
        try:
            instead = {taken: found.at(slip.instead)}
        except (KeyError, ArithmeticError):
            continue
        for route in routes:
            as_input = any(taken in form.inputs for form in route.values())
            if taken in route or (as_input and kind in ("sign_lost", "variance_for_sd")):
                for value in _replayed(found, route, instead):
                    yield value, kind, slip.message


def _by_other_divisor(found: Derivation, name: str) -> Iterator[tuple[Decimal, str, str]]:
    if "ddof" not in found.chain([name]):
        return
    other = 1 - found.values["ddof"]
    givens = {**found.givens, "ddof": replace(found.givens["ddof"], value=other)}
    if (value := derive(givens, found.band, found.roots).values.get(name)) is not None:
        theirs, ours = ("n − 1", "n") if other else ("n", "n − 1")
        message = (
            f"This seems to divide by {theirs}, where the SDs here divide by {ours}. If your "
            f"course divides by {theirs}, give {options.given('ddof', other)}."
        )
        yield value, "other_divisor", message


def _rounded_early(found: Derivation, name: str) -> Iterator[Decimal]:
    for route in _routes(found, name):
        for places in (1, 2, 3):
            yield from _replayed(found, route, {}, places)
