"""Operations on a sample, with their working: new units, pooling, and editing a point.

They act on whatever is known, so a slope can change its units without the means or the SDs.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

from sdline.core import formulas
from sdline.core.errors import SdlineError
from sdline.core.formulas import Value
from sdline.relations.arithmetic import DECIMALS
from sdline.relations.conflicts import listed
from sdline.relations.derivation import Derivation, Premise, Source, general_routes
from sdline.relations.expressions import Expr, symbol
from sdline.relations.quantities import FIVE, QUANTITIES, SETTINGS
from sdline.relations.steps import Step, distinct, quantity_of

_CARRIED = (
    *("n", *FIVE, "slope", "intercept", "slope_x_on_y", "intercept_x_on_y", "sd_line_slope"),
    *("r_squared", "cov", "sxx", "syy", "sxy", "rms_error", "rms_error_x", "sse", "residual_sd"),
    *("slope_se", "t"),
)
_CENTRED = {"sxx": ("x", "x"), "syy": ("y", "y"), "sxy": ("x", "y")}
_MOMENTS = ("n", "mean_x", "mean_y", *_CENTRED)
_MIRRORED = (
    *(("mean_x", "mean_y"), ("sd_x", "sd_y"), ("slope", "slope_x_on_y"), ("sxx", "syy")),
    *(("intercept", "intercept_x_on_y"), ("rms_error", "rms_error_x")),
)


@dataclass(slots=True)
class _Workings:
    """Formulas over tagged names, such as mean_x_old, that give the new sample's givens."""

    source: Source
    samples: Mapping[str, Derivation]
    """By tag."""
    values: dict[str, Decimal] = field(default_factory=dict)
    givens: dict[str, Premise] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for tag, sample in self.samples.items():
            self.values |= {f"{name}_{tag}": value for name, value in sample.values.items()}
        first = next(iter(self.samples.values()))
        self.givens = {name: first.givens[name] for name in SETTINGS}

    def work_out(self, name: str, formula: Expr, reason: str) -> None:
        """Add `name` to the new givens, if the formula's inputs are known."""
        inputs = list(dict.fromkeys(formula.names()))
        if not all(used in self.values for used in inputs):
            return
        steps: list[Step] = []
        sources: list[Source] = []
        for used in inputs:
            base, _, tag = used.rpartition("_")
            if tag in self.samples:
                stage = f"Sample {tag}" if tag.isdigit() else "Before the change"
                for step in self.samples[tag].steps([base]):
                    when = "In an earlier change" if step.is_update else stage
                    steps.append(step if step.stage else replace(step, stage=when))
                sources += self.samples[tag].sources([base])
            elif used in self.givens:
                steps += self.givens[used].steps
        value = self.values[name] = formula.evaluate(self.values, DECIMALS)
        if reason:
            step = Step(
                quantity=name,
                value=float(value),
                formula=formula,
                inputs={used: float(self.values[used]) for used in inputs},
                rule=self.source.name,
                title=f"Update {quantity_of(name).meaning}",
                reason=reason,
                is_update=True,
            )
            steps.append(step)
        behind = tuple(dict.fromkeys([*sources, self.source]))
        self.givens[name] = Premise(name, value, Decimal(0), behind, distinct(steps))

    def carry(self, updates: Iterable[tuple[str, Expr, str]]) -> dict[str, Premise]:
        """Work out each that does not already follow from those before it."""
        for name, formula, reason in updates:
            if name not in general_routes(frozenset(self.givens), None):
                self.work_out(name, formula, reason)
        return self.givens

    def require(self, purpose: str) -> None:
        for tag, sample in self.samples.items():
            which = f" of sample {tag}" * tag.isdigit()
            if "n" not in sample.values:
                raise SdlineError(f"{purpose} needs the number of pairs{which}. Give n.", about="n")
        if not any(all(f"mean_{v}" in s.values for s in self.samples.values()) for v in "xy"):
            missing = [n for n in FIVE if any(n not in s.values for s in self.samples.values())]
            raise SdlineError(
                f"{purpose} needs the summaries. Give {listed(missing)}.", about="mean_x"
            )


def rescaled(
    old: Derivation, v: str, times: Decimal, add: Decimal, source: Source
) -> dict[str, Premise]:
    """With the variable `v` replaced by add + times × v."""
    work = _Workings(source, {"old": old}, {"times": times, "add": add})
    c, d = symbol("times"), symbol("add")
    own, other = (
        ("intercept", "intercept_x_on_y") if v == "y" else ("intercept_x_on_y", "intercept")
    )

    def changed(name: str) -> tuple[str, Expr, str]:
        before, quantity = symbol(f"{name}_old"), QUANTITIES[name]
        power, signed = quantity.units["xy".index(v)], quantity.bounds.low < 0
        if name in (f"mean_{v}", own):
            moved = c * before + d if add else c * before
            return name, moved, "A location changes just as each value does."
        if name == other and add:
            slope = symbol(f"{name.replace('intercept', 'slope')}_old")
            return name, before - slope * d / c, f"The zero of {{{v}}} has moved along the line."
        if name in ("r", "t") and times < 0:
            return name, -before, "A negative factor reverses the direction, but not the strength."
        if name in ("r", "t"):
            return name, before, f"{name} has no units, so it does not change."
        if not power:
            return name, before, ""
        factor = c**2 if power == 2 else c if signed or times > 0 else abs(c)
        kind = "slope" if "slope" in name else "spread"
        reason = f"A {kind} takes the factor of its units, and ignores a shift."
        return name, before / factor if power < 0 else factor * before, reason

    return work.carry(map(changed, _CARRIED))


def swapped(old: Derivation, source: Source) -> dict[str, Premise]:
    mirror = dict(_MIRRORED) | {b: a for a, b in _MIRRORED}
    mirror |= {name: name for name in ("n", "r", "r_squared", "cov", "sxy", "t")}
    names = (name for name in _CARRIED if name in mirror)
    work = _Workings(source, {"old": old})
    reason = "{x} and {y} change places."
    return work.carry((n, symbol(f"{mirror[n]}_old"), reason * (mirror[n] != n)) for n in names)


def standardized(old: Derivation, source: Source) -> dict[str, Premise]:
    work = _Workings(source, {"old": old})
    reason = "z-scores have a mean of 0 and an SD of 1."
    fixed = [(name, Expr("number", int(name.startswith("sd"))), reason) for name in FIVE[:4]]
    kept = [(name, symbol(f"{name}_old"), "") for name in ("n", "r", "r_squared", "t")]
    if old.values.get("sd_y") == 0:
        raise SdlineError("y is constant (sd_y is 0), so it has no z-scores.", about="sd_y")
    return work.carry(fixed + kept)


def pooled(first: Derivation, second: Derivation, source: Source) -> dict[str, Premise]:
    work = _Workings(source, {"1": first, "2": second})
    work.require("Pooling")
    reasons = (
        "The pooled sample holds the pairs of both.",
        "Each mean counts as often as it has pairs.",
        "The variation within the samples adds up, and the gap between their means adds more.",
    )
    return _merged(work, "1", {name: symbol(f"{name}_2") for name in _MOMENTS}, reasons)


def with_point(
    old: Derivation, point: tuple[Decimal, Decimal], source: Source, *, removed: bool
) -> dict[str, Premise]:
    work = _Workings(source, {"old": old}, {"x_point": point[0], "y_point": point[1]})
    work.require("Removing a point" if removed else "Adding a point")
    if removed and old.values["n"] == 2:
        raise SdlineError("n is 2, so removing a point leaves no line. Check n.", about="n")
    verb, count = ("leaves", -1) if removed else ("joins", 1)
    reasons = (
        f"One pair {verb} the sample.",
        f"The point {verb} the total, which is n times the mean.",
        "The point's deviations count, with an allowance for the shift in the means.",
    )
    if any(f"sum_{letters}" in old.givens for letters in ("xx", "yy", "xy")):
        work.work_out("n", (symbol("n_old") + count).tidied(), reasons[0])
        return _with_sums(work, {"point": count}, f"The point {verb} each sum.")
    alone = (count, symbol("x_point"), symbol("y_point"), 0, 0, 0)
    return _merged(work, "old", dict(zip(_MOMENTS, alone, strict=True)), reasons)


def _merged(
    work: _Workings, tag: str, second: Mapping[str, Value], reasons: tuple[str, str, str]
) -> dict[str, Premise]:
    """The sample with this tag, pooled with a second. The reasons are for n, a mean and a sum."""
    first = {name: symbol(f"{name}_{tag}") for name in _MOMENTS}
    counts = first["n"], second["n"], symbol("n")
    work.work_out("n", (first["n"] + second["n"]).tidied(), reasons[0])
    gaps = {v: second[f"mean_{v}"] - first[f"mean_{v}"] for v in "xy"}
    for name in ("mean_x", "mean_y"):
        mean = formulas.pooled_mean(first[name], second[name], *counts)
        work.work_out(name, mean.tidied(), reasons[1])
    for name, (u, v) in _CENTRED.items():
        total = formulas.pooled_sum(first[name], second[name], _product(gaps, u, v), *counts)
        work.work_out(name, total.tidied(), reasons[2])
    return work.givens


def corrected(
    old: Derivation, wrong: tuple[Decimal, Decimal], right: tuple[Decimal, Decimal], source: Source
) -> dict[str, Premise]:
    names = ("x_wrong", "y_wrong", "x_right", "y_right")
    work = _Workings(source, {"old": old}, dict(zip(names, (*wrong, *right), strict=True)))
    work.require("Correcting a point")
    work.work_out("n", symbol("n_old"), "")
    reason = "Take out the wrong value, and put in the right one."
    return _with_sums(work, {"wrong": -1, "right": 1}, reason)


def _with_sums(work: _Workings, signs: Mapping[str, int], reason: str) -> dict[str, Premise]:
    """Each raw sum, with the point of each tag put in (1) or taken out (−1)."""
    for letters in ("x", "y", "xx", "yy", "xy"):
        total = symbol(f"sum_{letters}_old")
        for tag, sign in signs.items():
            point = {v: symbol(f"{v}_{tag}") for v in "xy"}
            term = point.get(letters) or _product(point, letters[0], letters[-1])
            total = total + term if sign > 0 else total - term
        work.work_out(f"sum_{letters}", total, reason)
    return work.givens


def _product(factors: Mapping[str, Expr], u: str, v: str) -> Expr:
    return factors[u] ** 2 if u == v else factors[u] * factors[v]
