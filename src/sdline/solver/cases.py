"""From givens to the cases that they allow: usually one, two where only ±r follows, or none."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING, TypeAlias

from sdline.core.findings import Finding
from sdline.relations.arithmetic import ROOTS_FROM_ZERO, quoted, quoted_apart
from sdline.relations.derivation import (
    Derivation,
    Fault,
    Premise,
    derive,
    leaving_open,
    nearest_possible,
    same,
)
from sdline.relations.expressions import EITHER_SIGN
from sdline.relations.relation import Band, Form
from sdline.relations.steps import Step, title_for
from sdline.solver import rounding, short_givens
from sdline.solver.conflicts import Clash, clash_of
from sdline.solver.identifiability import jointly_fixed

if TYPE_CHECKING:
    from sdline.solver.numeric_solver import Root

_Way: TypeAlias = tuple[Mapping[str, Premise], Mapping[Form, int]]
_SLIGHT_EXCESS = 0.01  # an r that rounding leaves this far past ±1 is taken as ±1


@dataclass(frozen=True, slots=True)
class Case:
    """One set of values that agrees with every given."""

    found: Derivation
    findings: tuple[Finding, ...] = ()
    choices: tuple[str, ...] = ()
    """The quantities in which it was split from the other cases."""
    too_rounded: bool = False
    """Whether n is left out, since rounding leaves it unbounded."""

    @property
    def label(self) -> str:
        """Such as "r = 0.8"."""
        values = self.found.values
        return ", ".join(f"{n} = {quoted(values[n])}" for n in self.choices if n in values)


def cases_of(
    givens: Mapping[str, Premise],
    band: Band | None,
    roots: Mapping[Form, int] | None = None,
    *,
    numerically: bool = True,
    excess: float = _SLIGHT_EXCESS,
) -> list[Case]:
    """Raises `Clash` if there are none. An r that is past ±1 by `excess` or less is taken as ±1."""
    found = derive(givens, band, roots)
    if extremes := short_givens.rounded_to_extremes(found):
        rest = short_givens.leaving_out(givens, extremes)
        return _near(extremes, cases_of(rest, band, roots, numerically=numerically, excess=excess))
    case = _reconciled(found, excess)
    found = case.found
    if case.too_rounded:
        return [case]
    if found.undecided:
        form = found.undecided[0]
        name, ways = form.target, [(found.givens, {**found.roots, form: s}) for s in (1, -1)]
    elif numerically and (wanted := jointly_fixed(found)):
        from sdline.solver import numeric_solver  # only this needs NumPy

        solutions = numeric_solver.roots(found, wanted)
        if not solutions:
            notes = case.findings + ((_unsolved(wanted[0]),) if solutions is None else ())
            return [replace(case, findings=notes)]
        name = solutions[0].name
        ways = [
            ({**found.givens, name: _premise_at(found, root)}, {**found.roots})
            for root in solutions
        ]
    else:
        return [case]

    def attempt(way: _Way, excess: float) -> list[Case] | Clash:
        try:
            return cases_of(way[0], band, way[1], numerically=numerically, excess=excess)
        except Clash as clash:
            return clash

    outcomes = [attempt(way, excess) for way in ways]
    if not all(isinstance(outcome, Clash) for outcome in outcomes):
        # Only a proof may rule out one answer of two, or the other would pass for certain.
        outcomes = [
            attempt(way, math.inf) if isinstance(outcome, Clash) and outcome.coarse else outcome
            for way, outcome in zip(ways, outcomes, strict=True)
        ]
    branches = [outcome for outcome in outcomes if not isinstance(outcome, Clash)]
    clashes = [outcome for outcome in outcomes if isinstance(outcome, Clash)]
    if not branches and not found.undecided:
        # A failed numerical search is no proof, so it gives a note and not a contradiction.
        return [replace(case, findings=(*case.findings, _unsolved(name)))]
    if not branches:
        sources = dict.fromkeys(source for clash in clashes for source in clash.sources)
        raise replace(max(clashes, key=lambda clash: clash.coarse), sources=tuple(sources))
    if any(clash.coarse for clash in clashes):
        case = replace(case, findings=(*case.findings, _in_doubt(name)))
    values = [branch[0].found.values.get(name) for branch in branches]
    if len(set(values)) == 1:
        branches = branches[:1]
    choice = (name,) if len(branches) > 1 else ()
    return [
        replace(each, findings=case.findings + each.findings, choices=choice + each.choices)
        for branch in branches
        for each in branch
    ]


def _near(extremes: list[Premise], cases: list[Case]) -> list[Case]:
    """Those cases that round to the givens which were left out."""
    clashes = [short_givens.clash_with(case.found, extremes) for case in cases]
    kept = [case for case, clash in zip(cases, clashes, strict=True) if clash is None]
    if not kept:
        raise next(filter(None, clashes))
    return kept if len(kept) > 1 else [replace(kept[0], choices=())]


def _reconciled(found: Derivation, excess: float) -> Case:
    """With what rounding explains tidied away: repeated givens, a broken n, an r just past 1."""
    rounding.refuse_wide_gaps(found)
    findings: list[Finding] = []
    while True:
        n = found.values.get("n")
        if n is not None and n != n.to_integral_value():
            if (settled := _with_whole_n(found, findings)) is None:
                return Case(leaving_open(found, "n"), tuple(findings), too_rounded=True)
            found = settled
        elif not found.faults:
            break
        elif (leaner := rounding.without_a_repeat(found)) is not None:
            found = leaner
        elif impossible := [fault for fault in found.faults if fault.held is None]:
            found = _at_bound(found, impossible[0], excess, findings)
        elif wide := [f for f in found.faults if not rounding.within_rounding(found, f)]:
            raise rounding.wide_gap(found, wide[0])
        else:
            break
    return Case(found, tuple(findings))


def _with_whole_n(found: Derivation, findings: list[Finding]) -> Derivation | None:
    """None where rounding leaves n no upper limit."""
    raw = found.values["n"]
    whole, margin = raw.to_integral_value(), Decimal(0)
    if not same("n", raw, whole):
        low, high = rounding.span(found, "n")
        least = math.ceil(max(low, 3 if "p" in found.givens else 2))
        if high == math.inf:
            message = f"Rounding in the givens allows any n from {least} up. Give n itself."
            findings.append(Finding("rounding", message))
            return None
        most = math.floor(high)
        if least > most:
            why = f"n would be {quoted_apart(raw, whole)}, which is not a whole number"
            raise Clash(found.sources(["n"]), why, found.steps(["n"]), fractional_n=True)
        whole = Decimal(min(max(int(whole), least), most))
        margin = max(whole - least, Decimal(most) - whole)
        doubt = f" Rounding in the givens allows anything from {least} to {most}."
        message = f"n comes to {quoted_apart(raw, whole)}, and is taken as {whole}."
        if least < most or "slope_se" not in found.givens:  # a program's n was whole all along
            findings.append(Finding("rounding", message + doubt * (least < most)))
    behind = found.chain(["n"])
    if "slope_se" in found.givens and "slope_se" in behind:
        # A book's output with no n is worked from as printed: rounding n moves none of it.
        kept = {n: replace(g, firm=g.firm or n in behind) for n, g in found.givens.items()}
        found = replace(found, givens=kept)
    return _settled(found, "n", whole, found.steps(["n"]), ["n"], margin)


def _at_bound(
    found: Derivation, fault: Fault, excess: float, findings: list[Finding]
) -> Derivation:
    """With an impossible value moved to its limit, if it is only just past it."""
    name, value = fault.form.target, fault.value
    if value is None and fault.form.two_valued:
        return _at_double_root(found, fault, findings)
    bound = None if value is None else nearest_possible(name, value)
    if value is None or bound is None:
        raise clash_of(found, fault, coarse=True)
    if not same(name, value, bound):
        if abs(value - bound) > excess or (name not in ("r", "r_squared") and excess < math.inf):
            raise clash_of(found, fault, coarse=True)
        message = (
            f"{name} comes to {quoted_apart(value, bound)}, and is taken as {quoted(bound)}, "
            "which the givens' last digits allow."
        )
        findings.append(Finding("rounding", message))
    steps = (*found.steps(fault.form.inputs), found.step(fault.form, value))
    return _settled(found, name, bound, steps, fault.form.inputs, Decimal(0))


def _at_double_root(found: Derivation, fault: Fault, findings: list[Finding]) -> Derivation:
    """Where rounding has pushed a square just below 0, as that of a mean of 0, it is 0."""
    form = fault.form
    value = form.expr.evaluate(found.values | {EITHER_SIGN: Decimal(1)}, ROOTS_FROM_ZERO)
    if nearest_possible(form.target, value) != value:
        raise clash_of(found, fault, coarse=True)
    low, high = rounding.span_by(found, form)
    step = replace(
        found.step(form, value),
        formula=None,
        root=0,
        reason="The square in its formula comes to just below 0, and is taken as 0.",
    )
    message = f"{form.target} is taken as {quoted(value)}: the givens' rounding leaves a square "
    findings.append(Finding("rounding", message + "just below 0."))
    steps = (*found.steps(form.inputs), step)
    return _settled(found, form.target, value, steps, form.inputs, Decimal(high - low))


def _settled(
    found: Derivation,
    name: str,
    value: Decimal,
    steps: tuple[Step, ...],
    behind: Sequence[str],
    margin: Decimal,
) -> Derivation:
    if not math.isclose(steps[-1].value, value, rel_tol=1e-9):
        steps = (*steps[:-1], replace(steps[-1], settled_at=float(value)))
    given = Premise(name, value, margin, found.sources(behind), steps, firm=True)
    return derive({**found.givens, name: given}, found.band, found.roots)


def _premise_at(found: Derivation, root: "Root") -> Premise:
    step = Step(
        quantity=root.name,
        value=root.value,
        formula=None,
        inputs={name: float(found.values[name]) for name in root.inputs},
        rule="solve together",
        title=title_for(root.name),
        reason="No one formula gives it, so the equations for these givens are solved together, "
        "numerically.",
    )
    steps = (*found.steps(root.inputs), step)
    value, margin = Decimal(repr(root.value)), Decimal(root.margin)
    return Premise(root.name, value, margin, found.sources(root.inputs), steps, firm=True)


def _in_doubt(name: str) -> Finding:
    return Finding(
        "two_answers",
        f"A second value of {name} fails so narrowly that it may fit the unrounded givens. "
        "Type more digits to rule it out.",
    )


def _unsolved(name: str) -> Finding:
    return Finding(
        "unsolved",
        f"These givens should fix {name}, but no value was found that fits them all. They may "
        "contradict each other: check them before relying on the rest.",
    )
