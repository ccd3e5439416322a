"""From givens to the cases that they allow: usually one, two where only ±r follows, or none."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from sdline.core.findings import Finding
from sdline.solver import agreement, together
from sdline.solver.arithmetic import quoted, quoted_apart, subtract
from sdline.solver.conflicts import Clash, clash_of, listed
from sdline.solver.derivation import Derivation, Fault, derive, leaving_open, nearest_possible, same
from sdline.solver.givens import Given
from sdline.solver.quantities import FIVE
from sdline.solver.relations import Band, Form
from sdline.solver.steps import Step, title_for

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


def cases_of(
    givens: Mapping[str, Given],
    band: Band | None,
    roots: Mapping[Form, int] | None = None,
    *,
    numerically: bool = True,
) -> list[Case]:
    """Raises `Clash` if there are none."""
    case = _reconciled(derive(givens, band, roots))
    found = case.found
    if case.too_rounded:
        return [case]
    if found.undecided:
        form = found.undecided[0]
        name, ways = form.target, [(found.givens, {**found.roots, form: s}) for s in (1, -1)]
    elif numerically and (wanted := together.unfound(found)):
        solutions = together.roots(found, wanted)
        if not solutions:
            notes = case.findings + ((_unsolved(wanted[0]),) if solutions is None else ())
            return [replace(case, findings=notes)]
        name = solutions[0].name
        ways = [
            ({**found.givens, name: _pinned(found, root)}, {**found.roots}) for root in solutions
        ]
    else:
        return [case]

    branches, clashes = [], []
    for more, signs in ways:
        try:
            branches.append(cases_of(more, band, signs, numerically=numerically))
        except Clash as clash:
            clashes.append(clash)
    if not branches and not found.undecided:
        # The numerical search proves nothing by failing, so it accuses no one.
        return [replace(case, findings=(*case.findings, _unsolved(name)))]
    if not branches:
        sources = dict.fromkeys(source for clash in clashes for source in clash.sources)
        raise replace(clashes[0], sources=tuple(sources))
    branches = [branch for branch in branches if not branch[0].too_rounded] or branches[:1]
    values = [branch[0].found.values.get(name) for branch in branches]
    if len(set(values)) == 1:
        branches = branches[:1]
    choice = (name,) if len(branches) > 1 else ()
    return [
        replace(each, findings=case.findings + each.findings, choices=choice + each.choices)
        for branch in branches
        for each in branch
    ]


def _reconciled(found: Derivation) -> Case:
    """With what rounding explains tidied away: repeated givens, a broken n, an r just past 1."""
    for fault in found.faults:
        if not agreement.within_rounding(found, fault):
            raise clash_of(found, fault)
    findings: list[Finding] = []
    while True:
        n = found.values.get("n")
        if n is not None and n != n.to_integral_value():
            if (settled := _with_whole_n(found, findings)) is None:
                return Case(leaving_open(found, "n"), tuple(findings), too_rounded=True)
            found = settled
        elif not found.faults:
            break
        elif (leaner := _without_a_repeat(found, findings)) is not None:
            found = leaner
        elif impossible := [fault for fault in found.faults if fault.held is None]:
            found = _at_bound(found, impossible[0], findings)
        else:
            break
    return Case(found, tuple(findings))


def _without_a_repeat(found: Derivation, findings: list[Finding]) -> Derivation | None:
    """Less one given that the others imply, for choice one that they match to its last digit."""
    involved = set(found.chain(name for fault in found.faults for name in fault.names))
    keep = FIVE if all(name in found.givens for name in FIVE) else ()
    loose = None
    for name, given in reversed(list(found.givens.items())):
        if name not in involved or given.firm or name in (*keep, "n", "ddof", "level"):
            continue
        rest = {other: kept for other, kept in found.givens.items() if other != name}
        leaner = derive(rest, found.band, found.roots)
        if leaner.values.keys() >= found.values.keys():
            value = leaner.values[name]
            if same(name, value, given.value) or abs(subtract(value, given.value)) <= given.margin:
                return leaner
            loose = loose or (given, leaner)
    if loose is None:
        return None
    given, leaner = loose
    used = quoted_apart(leaner.values[given.name], given.value)
    message = (
        f"{given.name} is given as {quoted(given.value, 15)}, but "
        f"{listed(leaner.sources([given.name]))} would make it {used}. Rounding in the givens "
        f"can explain the gap, and the answer uses {used}."
    )
    findings.append(Finding("rounding", message))
    return leaner


def _with_whole_n(found: Derivation, findings: list[Finding]) -> Derivation | None:
    """None where rounding leaves n no upper limit."""
    raw = found.values["n"]
    whole, margin = raw.to_integral_value(), Decimal(0)
    if not same("n", raw, whole):
        low, high = agreement.span(found, "n")
        least = math.ceil(max(low, 3 if "p" in found.givens else 2))
        if high == math.inf:
            message = f"Rounding in the givens allows any n from {least} up. Give n itself."
            findings.append(Finding("rounding", message))
            return None
        most = math.floor(high)
        if least > most:
            why = f"n would be {quoted_apart(raw, whole)}, which is not a whole number"
            raise Clash(found.sources(["n"]), why, found.steps(["n"]))
        whole = Decimal(min(max(int(whole), least), most))
        margin = max(whole - least, Decimal(most) - whole)
        doubt = f" Rounding in the givens allows anything from {least} to {most}."
        message = f"n comes to {quoted_apart(raw, whole)}, and is taken as {whole}."
        findings.append(Finding("rounding", message + doubt * (least < most)))
    return _settled(found, "n", whole, found.steps(["n"]), ["n"], margin)


def _at_bound(found: Derivation, fault: Fault, findings: list[Finding]) -> Derivation:
    """With an impossible value moved to its limit, if it is only just past it."""
    name, value = fault.form.target, fault.value
    bound = None if value is None else nearest_possible(name, value)
    if value is None or bound is None:
        raise clash_of(found, fault, coarse=True)
    if not same(name, value, bound):
        if name not in ("r", "r_squared") or abs(value - bound) > _SLIGHT_EXCESS:
            raise clash_of(found, fault, coarse=True)
        message = (
            f"{name} comes to {quoted_apart(value, bound)}. Rounding in the givens can explain "
            f"that, and it is taken as {quoted(bound)}."
        )
        findings.append(Finding("rounding", message))
    steps = (*found.steps(fault.form.inputs), found.step(fault.form, value))
    return _settled(found, name, bound, steps, fault.form.inputs, Decimal(0))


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
    given = Given(name, value, margin, found.sources(behind), steps, firm=True)
    return derive({**found.givens, name: given}, found.band, found.roots)


def _pinned(found: Derivation, root: together.Root) -> Given:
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
    return Given(root.name, value, margin, found.sources(root.inputs), steps, firm=True)


def _unsolved(name: str) -> Finding:
    return Finding(
        "unsolved",
        f"These givens should fix {name}, but no value was found that fits them all. They may "
        "contradict each other: check them before relying on the rest.",
    )
