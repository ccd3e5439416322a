"""The smallest sets of givens that cannot hold together, and what may have gone wrong."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from sdline.checking.narrowing import POSSIBLE, EmptyRange, contradict, ranges_of
from sdline.checking.reporting_errors import Slip, candidates
from sdline.checking.rules import plan_for
from sdline.checking.wording import span
from sdline.relations.conflicts import Conflict, listed, smallest_clash, without
from sdline.relations.parsing import Given
from sdline.relations.quantities import INTERVALS, SETTINGS

_MOST_SETS_TRIED = 2000
_MOST_SLIPS = 3
_BROKEN = {
    **dict.fromkeys(INTERVALS, ": an interval runs from low to high, around its estimate"),
    "zero_inside": ": the interval holds 0, so p cannot be that small",
    "zero_outside": ": the interval leaves out 0, so p cannot be that large",
}


@dataclass(frozen=True, kw_only=True)
class DiagnosedConflict(Conflict):
    slips: tuple[Slip, ...]
    """Common slips whose repair would remove the contradiction."""

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"slips": self.slips}


def find_conflicts(
    givens: list[Given], level: float, *, one_predictor: bool
) -> tuple[list[DiagnosedConflict], list[Given]]:
    """The conflicts among givens that contradict, and the givens left when each has lost one."""
    conflicts: list[DiagnosedConflict] = []
    kept = givens
    while True:
        clashing, suspects = smallest_clash(
            kept,
            kept,
            lambda some: contradict(some, level),
            most_tried=_MOST_SETS_TRIED,
            worth_trying=lambda some: _all_connected(frozenset(given.quantity for given in some)),
        )
        slips = _slips(givens, clashing, level)
        if not slips and (conflicts or not suspects):
            slips = _slips(clashing, clashing, level)
        slips = [slip for slip in slips if one_predictor or slip.kind in ("sign", "one_sided")]
        blamed = (suspects or clashing)[-1]  # the least basic
        message = _explained(clashing, blamed, level)
        if len(suspects) == 1 and len(kept) > len(clashing):
            message += f" Without {blamed.name}, no contradiction is found."
        if slips:
            # If no given follows from the others, a wrong guess at the slip can fit by chance.
            how = "Likely" if overlap(givens) or slips[0].kind == "sign" else "Possible"
            message += f" {how} slip: {'; or '.join(slip.message for slip in slips)}."
        names = tuple(dict.fromkeys("line" if g.line else g.name for g in clashing))
        conflicts.append(DiagnosedConflict(givens=names, message=message, slips=tuple(slips)))
        kept = without(kept, blamed)
        if suspects or not contradict(kept, level):
            return conflicts, kept


def overlap(givens: Iterable[Given]) -> bool:
    """Whether any of the givens follows from the others, so that it was put to a real test."""
    names = [given.quantity for given in givens if given.name != "ddof"]
    return len(set(names)) < len(names) or any(
        name in plan_for(frozenset(names) - {name}).reached for name in names
    )


@lru_cache(maxsize=8192)
def _all_connected(names: frozenset[str]) -> bool:
    """Whether each quantity meets the others in some rule; if not, fewer would clash as well."""
    whole = len(plan_for(names).narrowing)
    for name in names - set(SETTINGS):
        alone, rest = plan_for(frozenset([name])), plan_for(names - {name})
        apart = alone.reached & rest.reached <= set(SETTINGS)
        if apart and name != "p" and len({*alone.narrowing, *rest.narrowing}) == whole:
            return "p" in names and name == "n"
    return True


def _slips(givens: list[Given], clashing: list[Given], level: float) -> list[Slip]:
    """The slips whose repair leaves no contradiction."""

    def mends(slip: Slip) -> bool:
        if contradict(slip.applied_to(clashing), level):
            return False
        # Renaming a number so that no other given can test it removes any conflict: no evidence.
        repaired = slip.applied_to(givens)
        return (overlap(repaired) or not overlap(givens)) and not contradict(repaired, level)

    touching = (
        slip for slip in candidates(givens) if any(g.name in slip.repairs for g in clashing)
    )
    slips = list(islice(filter(mends, touching), _MOST_SLIPS))
    # Taking r for r² forgets its sign too, so it would fit wherever a lost sign does.
    return [slip for slip in slips if slip.kind == "sign"] or slips


def _explained(clashing: list[Given], blamed: Given, level: float) -> str:
    others = without(clashing, blamed)
    if not others:
        return f"{blamed} is impossible: {blamed.name} is always {span(POSSIBLE[blamed.quantity])}."
    if "beta" in (given.name for given in clashing) and len(clashing) == 2:
        return f"{listed(clashing)} cannot hold together: they must have the same sign."
    if blamed.line and [other.name for other in others] == [blamed.name]:
        return f"{others[0]} cannot go with the line {blamed.line.text}."
    is_narrowed = blamed.quantity in plan_for(frozenset(g.quantity for g in others)).reached
    allowed = ranges_of(others, level, every=not is_narrowed)
    ends = None if isinstance(allowed, EmptyRange) else allowed.get(blamed.quantity)
    if ends and (ends[0] > blamed.range[1] or ends[1] < blamed.range[0]):
        name = "|t|" if blamed.name == "f" else blamed.quantity
        verb = "allows" if len(others) == 1 else "allow"
        return f"{blamed} cannot go with {listed(others)}, which {verb} {name} {span(ends)}."
    clash = ranges_of(clashing, level, every=False)
    quantities = {given.quantity for given in clashing}
    why = ""
    if isinstance(clash, EmptyRange) and clash.name in _BROKEN:
        why = _BROKEN[clash.name]
    elif quantities & {"p", "slope_se"} and "n" not in quantities:
        why = " at any sample size"
    elif isinstance(clash, EmptyRange) and clash.name == "sign_r" and len(clashing) == 2:
        why = ": they must have the same sign"
    elif isinstance(clash, EmptyRange) and clash.derived and clash.name in ("r", "r_squared"):
        low, high = possible = POSSIBLE[clash.name]
        if clash.derived[0] > high or clash.derived[1] < low:
            why = f": they put {clash.name} {span(clash.derived)}, but it runs {span(possible)}"
    return f"{listed(clashing)} cannot hold together{why}."
