"""Narrow every quantity's interval by every rule, until little changes or one is left empty.

Each rule keeps every value that the true data could have, so an empty interval proves a
contradiction. The converse does not hold, which is why no report is ever called consistent.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from sdline.checking.rules import Box, Plan, Rule, plan_for
from sdline.relations import intervals
from sdline.relations.intervals import INF, Interval, NoValueError
from sdline.relations.parsing import Given
from sdline.relations.quantities import INTERVALS, QUANTITIES, ends

POSSIBLE = {name: (float(q.bounds.low), float(q.bounds.high)) for name, q in QUANTITIES.items()}
_ENDS = {name: ends(name) for name in INTERVALS}
_WORTH_PASSING_ON = 0.999  # a range must shrink below this share of its width to count
_MOST_ROUNDS = 30
_SLICES_OF_N = (4.0, 5.0, 7.0, 11.0, 22.0)


@dataclass(frozen=True, slots=True)
class EmptyRange:
    """The quantity left with no value, or the rule that failed, and what was last derived."""

    name: str
    derived: Interval | None


def possible_boxes(givens: Iterable[Given], level: float) -> Iterator[Box | EmptyRange]:
    """The outcome for each SD divisor and each sign of r that the givens leave open."""
    box: Box = {"level": (level, level)}
    for given in givens:
        low, high = box.get(given.quantity) or POSSIBLE[given.quantity]
        box[given.quantity] = low, high = max(low, given.range[0]), min(high, given.range[1])
        if low > high:
            yield EmptyRange(given.quantity, given.range)
            return
    if clash := _misplaced_interval(box, level):
        yield clash
        return
    if "p" in box or ("slope_se" in box and "slope_ci_low" in box):
        box.setdefault("n", (3.0, INF))  # they may conflict for every n, so try its whole range
    fewest, most = box.get("n", (0, 0))
    if fewest < most and "p" in box and box.keys() & _ENDS["slope_ci"]:
        # One n must serve both the interval and p, which a single wide range would forget.
        starts = [fewest, *(start for start in _SLICES_OF_N if fewest < start <= most), most + 1]
        for start, end in pairwise(starts):
            yield from _outcomes(box | {"n": (start, end - 1)})
    else:
        yield from _outcomes(box)


def _outcomes(box: Box) -> Iterator[Box | EmptyRange]:
    if box.get("n") == (2, 2):
        box["r_squared"] = low, high = 1.0, box.get("r_squared", (1.0, 1.0))[1]
        if low > high:
            yield EmptyRange("r_squared", (1.0, 1.0))
            return
    plan = plan_for(frozenset(box))
    if clash := _narrow(box, plan, plan.narrowing):
        yield clash
        return
    for branch in _branches(box, plan, "ddof", (1.0, 0.0)):
        if isinstance(branch, EmptyRange) or "r_squared" not in branch:
            yield branch
        else:
            yield from _branches(
                branch, plan_for(frozenset(branch) | {"sign_r"}), "sign_r", (1, -1)
            )


def _misplaced_interval(box: Box, level: float) -> EmptyRange | None:
    """Whatever n is, an interval holds its estimate, and holds 0 just when p is above 1 − level."""
    for name, (low, high) in _ENDS.items():
        if low in box and high in box:
            least, most = box.get(name.removesuffix("_ci")) or intervals.EVERYTHING
            if max(box[low][0], least) > min(box[high][1], most):
                return EmptyRange(name, None)
    if "p" in box and "slope_ci_low" in box and "slope_ci_high" in box:
        lower, upper = box["slope_ci_low"], box["slope_ci_high"]
        alpha = round(1 - level, 12)
        if lower[1] < 0 < upper[0] and box["p"][1] <= alpha:
            return EmptyRange("zero_inside", None)
        if (lower[0] > 0 or upper[1] < 0) and box["p"][0] >= alpha:
            return EmptyRange("zero_outside", None)
    return None


def contradict(givens: Iterable[Given], level: float) -> bool:
    return all(isinstance(outcome, EmptyRange) for outcome in possible_boxes(givens, level))


def ranges_of(givens: Iterable[Given], level: float, *, every: bool = True) -> Box | EmptyRange:
    """Bounds on `every` quantity that follows, or only on those that bear on the givens."""
    outcomes = list(possible_boxes(givens, level))
    boxes = [outcome for outcome in outcomes if not isinstance(outcome, EmptyRange)]
    if not boxes:
        return outcomes[0]
    if every:
        for box in boxes:
            _derive(box)
    merged = boxes[0]
    for box in boxes[1:]:
        merged = {
            name: intervals.hull(held, box[name]) for name, held in merged.items() if name in box
        }
    return merged


def _branches(
    box: Box, plan: Plan, name: str, values: tuple[float, float]
) -> Iterator[Box | EmptyRange]:
    low, high = box.get(name, intervals.EVERYTHING)
    if low == high:
        yield box
        return
    for value in values:
        branch = box | {name: (value, value)}
        yield _narrow(branch, plan, plan.users[name]) or branch


def _narrow(box: Box, plan: Plan, first: tuple[Rule, ...]) -> EmptyRange | None:
    queue, queued, users = deque(first), set(first), plan.users
    two_points = box.get("n") == (2, 2)
    for _ in range(_MOST_ROUNDS * len(plan.narrowing)):
        if not queue:
            break
        rule = queue.popleft()
        queued.remove(rule)
        if two_points and rule.needs_three:
            continue
        target = rule.target
        try:
            low, high = rule.apply(box)
        except (ZeroDivisionError, KeyError):  # it says nothing here, or an input is still unknown
            continue
        except NoValueError:
            return EmptyRange(target, None)
        held = box.get(target)
        old_low, old_high = held or POSSIBLE[target]
        if held and low <= old_low and high >= old_high:
            continue
        if not -INF < high >= low < INF:  # the arithmetic overflowed
            continue
        if target == "n":
            low, high = float(math.ceil(max(low, 0))), high if high == INF else high // 1
            two_points = high == 2
        if low > old_high or high < old_low or low > high:
            return EmptyRange(target, (low, high))
        box[target] = low, high = max(low, old_low), min(high, old_high)
        if not held or _much_narrower(low, high, old_low, old_high):
            for user in users[target]:
                if user not in queued and user.relation != rule.relation:
                    queued.add(user)
                    queue.append(user)
    return None


def _much_narrower(low: float, high: float, old_low: float, old_high: float) -> bool:
    if high - low == INF:
        return not (
            math.isclose(low, old_low, rel_tol=1e-3) and math.isclose(high, old_high, rel_tol=1e-3)
        )
    return high - low < _WORTH_PASSING_ON * (old_high - old_low)


def _derive(box: Box) -> None:
    two_points = box.get("n") == (2, 2)
    for rule in plan_for(frozenset(box)).deriving:
        if two_points and rule.needs_three:
            continue
        try:
            low, high = rule.apply(box)
        except (ArithmeticError, KeyError):
            continue
        old_low, old_high = box.get(rule.target) or POSSIBLE[rule.target]
        if old_low <= high >= low <= old_high and low < INF and high > -INF:
            box[rule.target] = max(low, old_low), min(high, old_high)
