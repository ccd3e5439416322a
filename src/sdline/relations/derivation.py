"""Run the table forward from the givens, reaching each quantity by its shortest route."""

import heapq
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache, lru_cache

from sdline.relations.arithmetic import DECIMALS, STAND_INS, NoRootError, subtract
from sdline.relations.expressions import EITHER_SIGN, Expr
from sdline.relations.quantities import (
    FIVE,
    NORMAL_CLOUD,
    P_VALUES,
    QUANTITIES,
    SETTINGS,
    TEST_RESULTS,
)
from sdline.relations.relation import Band, Form
from sdline.relations.steps import Step, distinct, title_for
from sdline.relations.table import RELATIONS, SEARCHES, SPECIAL_CASES

ONE_DECIMAL = Decimal("0.05")
"""The half unit of a number with one decimal."""
_SAME = Decimal("1e-9")
_FLOAT_DIGITS, _FLOAT_NOISE = 13, 1e-13
_MOST_ROUNDING = Decimal("0.025")
_TWO_VALUED_COST = 20  # a route through ± is taken only where there is no other
_LIMITS = {name: (Decimal(q.bounds.low), Decimal(q.bounds.high)) for name, q in QUANTITIES.items()}
_ZERO_WITH_SD_Y = ("sd_y", "var_y", "syy", "sst", "sd_ratio")
_DIVIDED_BY_R = ("drawn_slope_x_on_y", "drawn_intercept_x_on_y")
_NEED_Y_TO_VARY = frozenset(
    name
    for name in QUANTITIES
    if name
    in ("r", "r_squared", "t", "abs_t", "f", "p", "sign_r", "rms_error_x", "z_y", "predicted_x")
    or any(part in name for part in ("x_on_y", "sd_line", "predicted_z", "r_ci"))
)


@dataclass(frozen=True, slots=True)
class Source:
    """One thing that the user gave."""

    name: str
    text: str

    def __str__(self) -> str:
        if not self.text:
            return "the data"
        if self.name == "line":
            return f"the line {self.text}"
        is_option = self.name.startswith(("coded_", "rescale_")) or self.name.endswith("_point")
        return f"{self.name.replace('_', ' ') if is_option else self.name} = {self.text}"


@dataclass(frozen=True, slots=True)
class Premise:
    """A value that a derivation starts from: a given, or one that was settled on the way."""

    name: str
    value: Decimal
    half_unit: Decimal = Decimal(0)
    """Half a unit in its last typed place; 0 where it is exact."""
    sources: tuple[Source, ...] = ()
    steps: tuple[Step, ...] = ()
    """How it came from its sources, unless it was typed as it stands."""
    firm: bool = False
    """Whether it is kept even where other givens repeat it."""

    @property
    def has_one_figure(self) -> bool:
        """Whether it is rounded to one significant figure, or to none."""
        return self.half_unit * 20 > abs(self.value)

    @property
    def margin(self) -> Decimal:
        """How far it may be from the truth. Nobody who works from 0.2 has 0.24 in mind."""
        quantity = QUANTITIES[self.name]
        location = quantity.bounds.low < 0 and quantity.units in ((1, 0), (0, 1))
        is_printed = self.half_unit < ONE_DECIMAL  # as 0.03 is, which may well stand for 0.034
        if self.firm or location or is_printed or not self.value:  # no relative cap applies
            return self.half_unit
        return min(self.half_unit, abs(self.value) * _MOST_ROUNDING)

    @property
    def margin_as_result(self) -> Decimal:
        """Where the others imply it: r² = 0.01 may stand for 0.014. An SD is taken at its word."""
        return self.margin if self.name in ("sd_x", "sd_y") else self.half_unit


@dataclass(frozen=True, slots=True)
class _Table:
    forms: tuple[Form, ...]
    stated: tuple[Form, ...]
    users: Mapping[str, list[tuple[int, Form]]]
    """For each quantity, the forms that take it, each with its place in the table."""


@cache
def _table(band: Band | None) -> _Table:
    relations = [r for r in (*RELATIONS, *SPECIAL_CASES) if r.band in (None, band)]
    forms = tuple(form for relation in (*relations, *SEARCHES) for form in relation.forms)
    users: dict[str, list[tuple[int, Form]]] = {name: [] for name in QUANTITIES}
    for place, form in enumerate(forms):
        for name in form.inputs:
            users[name].append((place, form))
    return _Table(forms, tuple(relation.forms[0] for relation in relations), users)


def forms_for(name: str, band: Band | None) -> list[Form]:
    return [form for form in _table(band).forms if form.target == name]


def _routes(
    known: Iterable[str], band: Band | None, works: Callable[[Form], bool]
) -> dict[str, Form]:
    """The cheapest form that `works` for each quantity, in the order found (Knuth, 1977)."""
    table = _table(band)
    reached = set(known)
    costs = dict.fromkeys(reached, 0.0)
    ready: list[tuple[float, int, Form]] = []
    made_by = {}

    def offer(forms: Iterable[tuple[int, Form]]) -> None:
        for place, form in forms:
            if form.target not in reached and form.needs <= reached:
                behind = sum(map(costs.__getitem__, form.inputs))
                cost = form.cost + _TWO_VALUED_COST * form.two_valued + behind
                heapq.heappush(ready, (cost, place, form))

    offer(enumerate(table.forms))
    while ready:
        cost, _, form = heapq.heappop(ready)
        if (name := form.target) not in reached and works(form):
            made_by[name], costs[name] = form, cost
            reached.add(name)
            offer(table.users[name])
    return made_by


@lru_cache(maxsize=4096)
def general_routes(known: frozenset[str], band: Band | None) -> Mapping[str, Form]:
    """What follows from these names whatever their values, zeros aside."""
    return _routes(known | set(SETTINGS), band, lambda f: not f.two_valued and f.when_zero is None)


@dataclass(frozen=True, slots=True)
class Fault:
    """A form whose value is impossible, or is not the value `held` from elsewhere."""

    form: Form
    value: Decimal | None
    """None where the form has no real root."""
    held: Decimal | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.form.inputs, *(() if self.held is None else (self.form.target,)))


@dataclass(slots=True)
class Derivation:
    givens: Mapping[str, Premise]
    band: Band | None
    roots: Mapping[Form, int]
    """The sign taken in each two-valued form."""
    values: dict[str, Decimal] = field(default_factory=dict)
    made_by: dict[str, Form] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    undecided: list[Form] = field(default_factory=list)
    """Two-valued forms that would give something new."""

    def chain(self, names: Iterable[str]) -> list[str]:
        """All that `names` rest on, and themselves, each after its own inputs."""
        ordered: dict[str, None] = {}

        def visit(name: str) -> None:
            if name not in ordered:
                for used in self.made_by[name].inputs if name in self.made_by else ():
                    visit(used)
                ordered[name] = None

        for name in names:
            visit(name)
        return list(ordered)

    def sources(self, names: Iterable[str]) -> tuple[Source, ...]:
        behind = set(self.chain(names)) - set(SETTINGS)
        givens = (given for name, given in self.givens.items() if name in behind)
        return tuple(dict.fromkeys(source for given in givens for source in given.sources))

    def kept_summaries(self) -> list[str]:
        """All five, if they are given; but an r like 0.02 gives way, as does any to a firm test."""
        if not all(name in self.givens for name in FIVE):
            return []
        r = self.givens["r"]
        is_short = r.has_one_figure and r.half_unit < ONE_DECIMAL
        is_tested = any(given.firm for name, given in self.givens.items() if name in TEST_RESULTS)
        return [name for name in FIVE if name != "r" or not (is_short or is_tested)]

    def replaceable(self, names: Iterable[str]) -> list[Premise]:
        """The givens behind `names` that the others could overrule, the least basic first."""
        behind = self.chain(names)
        kept = {"n", *SETTINGS, *self.kept_summaries()}
        givens = reversed(list(self.givens.values()))
        return [g for g in givens if g.name in behind and g.name not in kept and not g.firm]

    def steps(self, names: Iterable[str]) -> tuple[Step, ...]:
        steps: list[Step] = []
        chain = self.chain(names)
        openings = (name for name, given in self.givens.items() if name in chain and not given.firm)
        for name in dict.fromkeys((*openings, *chain)):
            if name in self.givens:
                steps += self.givens[name].steps
            elif name != "sign_r":  # the sign of r is obvious, so it gets no step
                steps.append(self.step(self.made_by[name], self.values[name]))
        return distinct(steps)

    def step(self, form: Form, value: Decimal) -> Step:
        formula = _with_divisor(form, int(self.values["ddof"]))
        return Step(
            quantity=form.target,
            value=float(value),
            formula=formula,
            inputs={n: float(self.values[n]) for n in formula.names() if n != EITHER_SIGN},
            rule=form.rule,
            title=title_for(form.target),
            reason=form.reason,
            root=self.roots.get(form, 0),
        )

    def at(self, expr: Expr, root: int = 0) -> Decimal:
        values = self.values | {EITHER_SIGN: Decimal(root)} if root else self.values
        value: Decimal = expr.evaluate(values, DECIMALS)
        return value


@cache
def _with_divisor(form: Form, ddof: int) -> Expr:
    return form.expr.fixing("ddof", ddof)


def derive(
    givens: Mapping[str, Premise], band: Band | None, roots: Mapping[Form, int] | None = None
) -> Derivation:
    """Everything that follows one form at a time, with every relation then checked."""
    start = Derivation(givens, band, roots or {})
    found = _run(start, frozenset())
    correlated = any(name in _NEED_Y_TO_VARY and given.value for name, given in givens.items())
    if any(found.values.get(name) == 0 for name in _ZERO_WITH_SD_Y) and not correlated:
        kept = {name: given for name, given in givens.items() if name not in _NEED_Y_TO_VARY}
        return _run(replace(start, givens=kept), _NEED_Y_TO_VARY)
    if found.values.get("r") == 0 and not found.made_by.keys().isdisjoint(_DIVIDED_BY_R):
        return _run(start, _DIVIDED_BY_R)  # rounding had left r² just above 0 by another route
    return found


def leaving_open(found: Derivation, name: str) -> Derivation:
    """What follows from the same givens without a value for `name`."""
    return _run(found, (name,))


def would_follow(found: Derivation, more: Collection[str], band: Band | None) -> dict[str, Decimal]:
    """All that is known once `more` are given too, at ordinary values: r = 0 gives no SD."""
    undefined = _NEED_Y_TO_VARY if found.values.get("sd_y") == 0 else frozenset()
    values, already = dict(found.values), set(found.values if band == found.band else ())
    for place, name in enumerate(name for name in more if name not in (*values, *undefined)):
        sign = values.get("sign_r", 1) if QUANTITIES[name].bounds.low < 0 else 1
        values[name] = Decimal(37) if name == "n" else sign * Decimal(13 + place**2) / 101

    def works(form: Form) -> bool:
        if form.needs <= already or form.two_valued or form.target in undefined:
            return False
        try:
            if form.when_zero is not None and form.when_zero.evaluate(values, STAND_INS):
                return False
            value = form.expr.evaluate(values, STAND_INS)
        except ArithmeticError:
            return False
        # Where the intercept is mean_y, mean_x may well be 0, and then it gives no slope.
        if not value and form.expr.op == "div" and str(form.expr.args[1]) in more:
            return False
        values[form.target] = value
        return True

    _routes(values, band, works)
    return values


def _run(start: Derivation, undefined: Collection[str]) -> Derivation:
    values = {name: given.value for name, given in start.givens.items()}
    found = Derivation(start.givens, start.band, start.roots, values)
    impossible = set(undefined)

    def works(form: Form) -> bool:
        if form.target in impossible:
            return False
        if form.two_valued and form not in found.roots:
            found.undecided.append(form)
            return False
        value = _value(found, form)
        if value is None:
            return False
        possible = nearest_possible(form.target, value)
        if possible is None or (possible is not value and subtract(value, possible)):
            found.faults.append(Fault(form, value))
            impossible.add(form.target)
            return False
        values[form.target] = possible
        return True

    found.made_by = _routes(values, found.band, works)
    directionless = ("sd_line_slope",) if values.get("r_squared") == 0 else ()
    still_open = (f for f in found.undecided if f.target not in (*values, *directionless))
    found.undecided = sorted(still_open, key=lambda form: form.target != "r")
    known = set(values)
    for form in _table(found.band).stated:
        checkable = form.target in known and form.needs <= known
        if checkable and found.made_by.get(form.target) is not form:
            value, held = _value(found, form), values[form.target]
            if value is not None and not same(form.target, value, held):
                found.faults.append(Fault(form, value, held))
    return found


def _value(found: Derivation, form: Form) -> Decimal | None:
    try:
        if form.when_zero is not None and found.at(form.when_zero):
            return None
        return found.at(form.expr, found.roots[form] if form.two_valued else 0)
    except NoRootError:
        # Elsewhere a missing root only means that n is too small for an interval.
        if form.two_valued or (form.target not in found.values and "n" not in form.inputs):
            found.faults.append(Fault(form, None))
    except ArithmeticError:
        pass
    return None


def nearest_possible(name: str, value: Decimal) -> Decimal | None:
    """`value` or the bound that it passes, or None if that bound is itself impossible."""
    low, high = _LIMITS[name]
    if low < value < high:
        return value
    # A percentile far out in a tail is 0 or 100 only because its digits run out.
    closed = not QUANTITIES[name].bounds.open or name in NORMAL_CLOUD
    return min(max(value, low), high) if closed else None


def same(name: str, one: Decimal, other: Decimal) -> bool:
    """Equal but for the error of arithmetic."""
    if one == other:
        return True
    gap = subtract(one, other).copy_abs()
    if not gap or DECIMALS["div"](gap, max(one.copy_abs(), other.copy_abs())) <= _SAME:
        return True
    # Floats leave a z of 4.632358954849204e-16 where 0 is meant; a typed 4.6e-16 is meant as it is.
    is_noise = all(not v or len(v.as_tuple().digits) >= _FLOAT_DIGITS for v in (one, other))
    return (
        is_noise
        and gap <= _FLOAT_NOISE
        and QUANTITIES[name].units == (0, 0)
        and name not in P_VALUES
    )
