"""Why some givens cannot all be right, in words."""

import math
import re
from dataclasses import dataclass

from sdline.relations.arithmetic import quoted, quoted_apart
from sdline.relations.conflicts import Conflict, listed
from sdline.relations.derivation import Derivation, Fault, Source, nearest_possible
from sdline.relations.quantities import QUANTITIES
from sdline.relations.steps import Step


@dataclass(eq=False)
class Clash(Exception):
    """Raised inside the solver, and reported as a `Conflict`."""

    sources: tuple[Source, ...]
    why: str
    steps: tuple[Step, ...] = ()
    coarse: bool = False
    """Whether the givens' rounding is wide enough to explain it."""
    fractional_n: bool = False
    """Whether the fault is only that n would not be whole."""
    needs_ddof_0: bool = False
    """Whether it would go if the SDs divided by n."""

    def conflict(self) -> Conflict:
        both = "both" if len(self.sources) == 2 else "all"
        verdict = f"cannot {both} be right" if len(self.sources) > 1 else "cannot be right"
        names = tuple(dict.fromkeys(source.name for source in self.sources))
        subject = re.sub("^the ", "The ", listed(self.sources))
        return Conflict(names, f"{subject} {verdict}: {self.why}.", self.needs_ddof_0)


def clash_of(found: Derivation, fault: Fault, *, coarse: bool = False) -> Clash:
    steps = found.steps(fault.names)
    if fault.value is not None and fault.form.target != "sign_r":
        steps += (found.step(fault.form, fault.value),)
    why = _why(found, fault)
    if coarse:
        why += ". If the givens are rounded, that could explain it: type more digits"
    return Clash(found.sources(fault.names), why, steps, coarse)


def _why(found: Derivation, fault: Fault) -> str:
    form, value, held = fault.form, fault.value, fault.held
    name = form.target
    opposed = {"slope", "slope_x_on_y"} <= set(form.inputs) and name == "r_squared"
    negative = value is not None and value < 0
    is_signed_by_p = "p_one_sided" in found.givens and "sign_r" in found.chain(fault.names)
    if is_signed_by_p and any(each.form.target == "sign_r" for each in found.faults):
        return "a one-sided p is below 0.5 just when the data lean the way that H₁ says"
    if name == "sign_r" or (negative and (opposed or name == "sd_ratio")):
        return "their signs are opposite, but every slope, the covariance and t have the sign of r"
    if value is None and "p" in form.inputs:
        return "no sample is large enough to give so small a p"
    if value is None:
        return (
            f"no value of {name} fits them, as it would need the square root of a negative number"
        )
    if held is not None:
        if name == "r_squared" and form.inputs == ("n",):
            return "two points always lie on one line, so r would be 1 or −1"
        if name == "intercept" and "r_squared" in form.inputs:
            return "their slopes make r² 1, so the two lines would have to be the same line"
        said = "not" if name in found.givens else "and also"
        one, other = quoted_apart(value, held), quoted_apart(held, value)
        is_doubled = name == "p" and "p_one_sided" in found.givens
        return f"{'the two-sided ' * is_doubled}{called(name)} would be {one}, {said} {other}"
    bound = nearest_possible(name, value)
    shown = quoted(value) if bound is None else quoted_apart(value, bound)
    if negative and name in ("sd_x", "sd_y") and "r" in form.inputs and not form.two_valued:
        return f"{name} would be {shown}, because a slope must have the sign of r"
    return f"{called(name)} would be {shown}, but it must {range_of(name)}"


def called(name: str) -> str:
    quantity = QUANTITIES[name]
    return (
        quantity.meaning.format(x="x", y="y") if quantity.helper else name.replace("_squared", "²")
    )


def range_of(name: str) -> str:
    """What a quantity must do, such as "lie between −1 and 1"."""
    bounds = QUANTITIES[name].bounds
    low = quoted(bounds.low)
    if bounds.high == math.inf:
        return f"be above {low}" if bounds.open else f"be {low} or more"
    return f"lie {'strictly ' * bounds.open}between {low} and {quoted(bounds.high)}"
