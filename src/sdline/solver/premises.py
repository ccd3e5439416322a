"""From the givens as they were read to the values that the solver starts from."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import advice
from sdline.relations.arithmetic import DECIMALS, decimal, quoted
from sdline.relations.derivation import Derivation, Premise, Source
from sdline.relations.equations import Equation
from sdline.relations.expressions import Expr, symbol
from sdline.relations.parsing import Given, Parsed
from sdline.relations.quantities import BEYOND_THE_TABLE, FIVE, INTERVALS, QUANTITIES, ends
from sdline.relations.relation import q
from sdline.relations.steps import Step, distinct, title_for
from sdline.solver.conflicts import range_of


def premises_of(parsed: Parsed) -> list[Premise]:
    """Refuses a given that is impossible by itself, or that only `check` takes."""
    typed = {given.name: given for given in parsed.givens if not given.line}
    premises = []
    for given in parsed.givens:
        if given.line:
            source = Source("line", given.line.text)
            steps = tuple(_rearranging(given, given.line, decided=len(parsed.lines) == 2))
        else:
            _check_alone(given)
            source, steps = _source(given, typed), ()
        value = decimal(given.exact + 2 * (given.name == "df"))
        name = "n" if given.name == "df" else given.name
        premises.append(Premise(name, value, decimal(given.half_unit), (source,), steps))
    _check_together({name: decimal(given.exact) for name, given in typed.items()})
    return premises


def worked_out(
    name: str, formula: Expr | Decimal, reason: str, known: Iterable[Premise]
) -> Premise:
    """A value that no relation holds, with its step. One that has no formula is passed as it is."""
    named = set(formula.names()) if isinstance(formula, Expr) else None
    used = [each for each in known if named is None or each.name in named]
    values = {each.name: each.value for each in used}
    value = formula.evaluate(values, DECIMALS) if isinstance(formula, Expr) else formula
    step = Step(
        quantity=name,
        value=float(value),
        formula=formula if isinstance(formula, Expr) else None,
        inputs={each: float(number) for each, number in values.items()},
        rule=f"{name} from {', '.join(values)}",
        title=title_for(name),
        reason=reason,
    )
    sources = tuple(dict.fromkeys(source for each in used for source in each.sources))
    steps = distinct([*(earlier for each in used for earlier in each.steps), step])
    return Premise(name, value, Decimal(0), sources, steps, firm=True)


def with_premises(found: Derivation, *more: Premise) -> Derivation:
    """With values that no relation holds, and which so need no fresh derivation."""
    givens = {premise.name: replace(premise, firm=True) for premise in more}
    values = {name: premise.value for name, premise in givens.items()}
    return replace(found, givens={**found.givens, **givens}, values=found.values | values)


def with_r_from_z_scores(found: Derivation) -> Derivation:
    """The same r, with the working that goes with a table of the points' z-scores."""
    if "r" not in found.made_by:
        return found
    divisor = (q.n - q.ddof).fixing("ddof", int(found.values["ddof"]))
    reason = "Turn each value into a z-score, multiply those of each pair, and add up."
    total = worked_out("sum_zz", found.at(q.r * divisor), reason, premises_in(found, *FIVE[:4]))
    reason = "r is the average of these products, with the SDs' divisor."
    r = worked_out("r", q.sum_zz / divisor, reason, [total, *premises_in(found, "n")])
    made_by = {name: form for name, form in found.made_by.items() if name != "r"}
    sources = found.sources(["r"])
    return with_premises(
        replace(found, made_by=made_by), replace(r, value=found.values["r"], sources=sources)
    )


def premises_in(found: Derivation, *names: str) -> list[Premise]:
    return [Premise(name, found.values[name], steps=found.steps([name])) for name in names]


def _source(given: Given, typed: Mapping[str, Given]) -> Source:
    """The two ends of an interval are one source."""
    name = given.name.rpartition("_")[0]
    if name not in INTERVALS:
        return Source(given.name, given.text)
    both = [typed[end] for end in ends(name) if end in typed]
    if len(both) != 2 or both[0].exact > both[1].exact:
        raise SdlineError(
            f"{name} is {','.join(end.text for end in both)!r}; give its low end and then its "
            "high end, like 0.2,0.9.",
            about=name,
        )
    return Source(name, f"[{both[0].text}, {both[1].text}]")


def _check_alone(given: Given) -> None:
    name, text, value = given.name, given.text, given.exact
    if given.is_bound:
        check = advice("sdline check", page="the Check tab")
        raise SdlineError(
            f"{name} is '{text}', a bound. Give its value, or use {check}.", about=name
        )
    if name in BEYOND_THE_TABLE and name not in ("alpha", "spearman", "sum_d2"):
        raise SdlineError(f"{name} is worked out, not given. Leave it out.", about=name)
    bounds = QUANTITIES["n" if name == "df" else name].bounds
    at_an_end = value in (bounds.low, bounds.high)
    if name == "df" or (bounds.low <= value <= bounds.high and not (bounds.open and at_an_end)):
        return
    rule = f"it must {range_of(name)}"
    if (bounds.low, bounds.high) == (0, 1) and 1 < value <= 100:
        rule += f". For a percentage, type {text}%"
    if name == "sd_x" and at_an_end:
        rule = "x is then constant, so there is no line. Use an x that varies"
    raise SdlineError(f"{name} is {text}; {rule}.", about=name)


def _check_together(values: Mapping[str, Decimal]) -> None:
    if "y_above" in values and "y_below" in values and values["y_above"] >= values["y_below"]:
        raise SdlineError(
            f"y_above is {quoted(values['y_above'])} and y_below is {quoted(values['y_below'])}, "
            "so nothing lies between them. Make y_above the smaller.",
            about="y_above",
        )
    if values.get("sd_y") == 0 and values.get("r"):
        raise SdlineError(
            f"sd_y is 0, but a constant y has no correlation, and r is {quoted(values['r'])}. "
            "Give an sd_y above 0, or leave r out.",
            about="sd_y",
        )


def _rearranging(given: Given, line: Equation, *, decided: bool) -> Iterator[Step]:
    """The step from an equation to one of its coefficients, unless that can be read off."""
    variable = "x" if given.name.endswith("x_on_y") else "y"
    if line.subject == variable:
        return
    a, b, c = map(symbol, "ABC")
    own, other = (b, a) if variable == "y" else (a, b)
    is_slope = given.name.startswith("slope")
    formula = -other / own if is_slope else c / own
    coefficients = {"A": line.terms.x, "B": line.terms.y, "C": -line.terms.constant}
    text = line.text.replace("{", "{{").replace("}", "}}")
    reason = f"Write {text} as A·x + B·y = C, and solve it for {variable}."
    if is_slope:
        slope, intercept = (quoted(decimal(each)) for each in line.terms.line(variable))
        solved = f"{variable} = {slope}·{'y' if variable == 'x' else 'x'} + {intercept}"
        reason = f"{reason[:-1]}: {solved.replace('+ −', '− ')}."
    if decided and is_slope:
        reason += f" This is the line that predicts {{{variable}}}, as r² cannot be above 1."
    yield Step(
        quantity=given.name,
        value=float(given.exact),
        formula=formula,
        inputs={used: float(coefficients[used]) for used in formula.names()},
        rule="rearrange a line",
        title=title_for(given.name),
        reason=reason,
    )


def line_roles(parsed: Parsed) -> Iterator[Finding]:
    """Which line each equation was taken for, where its form does not say."""
    lines, (x, y) = parsed.lines, parsed.names
    if all(line.subject == variable for variable, line in lines.items()):
        return
    named = {"y": f"{y} on {x}", "x": f"{x} on {y}"}
    said = ", and ".join(f"{line.text} is the line of {named[v]}" for v, line in lines.items())
    if len(lines) == 1:
        message = f"This takes it that {said}. For the other line, type it as {x} = …"
        yield Finding("line_roles", message)
    elif 0 < math.prod(line.terms.line(v)[0] for v, line in lines.items()) < 1:
        yield Finding("line_roles", f"{said}: the other way round, r² would be above 1.")
