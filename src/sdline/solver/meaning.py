"""What a line's numbers mean, and what a test concludes, in the sentences that teachers ask for."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from sdline.relations.working import Labels, unit_of
from sdline.solver.significance import Test
from sdline.solver.transformed import inner
from sdline.views.numbers import number, percent, with_unit

Shown: TypeAlias = Callable[[float], str]
_STRENGTHS = ((1, "perfect"), (0.7, "strong"), (0.4, "moderate"), (0, "weak"))
_TESTED = {"r": "correlation", "slope": "linear relationship", "spearman": "rank correlation"}


def of_slope(slope: float, labels: Labels, number: Shown = number) -> str:
    """
    >>> of_slope(-2.5, Labels(name_x="age", name_y="price", unit_x="years", unit_y="dollars"))
    'For each increase of 1 year in age, the predicted price falls by 2.5 dollars.'
    """
    x, y = labels.name_x, labels.name_y
    if not slope:
        return f"The predicted {y} is the same whatever {x} is."
    one = unit_of("slope", Labels(unit_x=labels.unit_x, unit_y="y")).removeprefix("y per ")
    change = (
        f"{'rises' if slope > 0 else 'falls'} by {with_unit(number(abs(slope)), labels.unit_y)}"
    )
    return f"For each increase of {with_unit('1', one)} in {x}, the predicted {y} {change}."


def of_intercept(
    intercept: float, labels: Labels, number: Shown = number, *, reached: bool | None
) -> str:
    """`reached` says whether the data reach x = 0, where that is known."""
    zero, height = with_unit("0", labels.unit_x), with_unit(number(intercept), labels.unit_y)
    caveat = {
        True: "",
        False: ", but that is outside the data, so it may mean nothing in practice",
        None: ", which means something only if the data reach that far",
    }[reached]
    return f"Where {labels.name_x} is {zero}, the predicted {labels.name_y} is {height}{caveat}."


def of_curve(constants: Mapping[str, float], labels: Labels, number: Shown) -> Iterator[str]:
    """Of y = ab^x or y = ax^n."""
    x, y = inner(labels.name_x), inner(labels.name_y)
    is_power = "power" in constants
    step = f"Each time that {x} doubles" if is_power else f"For each increase of 1 in {x}"
    times = 2 ** constants["power"] if is_power else constants["base"]
    change = f"a {'rise' if times > 1 else 'fall'} of {percent(abs(times - 1))}"
    yield f"{step}, the predicted {y} is multiplied by {number(times)}, {change}."
    yield f"Where {x} is {int(is_power)}, the predicted {y} is {number(constants['factor'])}."


def of_r(r: float, labels: Labels, correlation: Shown) -> str:
    between = f"linear association between {labels.name_x} and {labels.name_y}"
    return f"With r = {correlation(r)}, there is {_strength(r)} {between}."


def of_spearman(rs: float, labels: Labels, correlation: Shown) -> str:
    between = f"association between the ranks of {labels.name_x} and {labels.name_y}"
    return f"With rs = {correlation(rs)}, there is {_strength(rs)} {between}."


def _strength(r: float) -> str:
    """Books draw the lines between weak, moderate and strong in different places."""
    strength = next(word for least, word in _STRENGTHS if abs(r) >= least)
    return f"a {strength} {'positive' if r > 0 else 'negative'}" if r else "no"


def of_r_squared(percentage: str, labels: Labels) -> str:
    return (
        f"{percentage} of the variation in {labels.name_y} is accounted for by its linear "
        f"relationship with {labels.name_x}."
    )


def of_residual_sd(residual_sd: float, labels: Labels, number: Shown) -> str:
    size = with_unit(number(residual_sd), labels.unit_y)
    return f"The actual {labels.name_y} is typically about {size} from what the line predicts."


def conclusion(test: Test, alpha: float, labels: Labels, *, rejected: bool) -> str:
    """
    >>> conclusion(Test("less"), 0.05, Labels(), rejected=True)
    'Reject H₀: at the 5% level, there is evidence of a negative correlation between x and y.'
    """
    x, y, tail = labels.name_x, labels.name_y, test.tail
    direction = {"less": "negative ", "greater": "positive ", "both": ""}[tail]
    verdict, enough = ("Reject", "") if rejected else ("Do not reject", "not enough ")
    claim = f"of a {direction}{_TESTED[test.of]} between {x} and {y}"
    if test.null_slope:
        way = {"less": "is below", "greater": "is above", "both": "differs from"}[tail]
        claim = f"that the slope of {y} on {x} {way} {number(test.null_slope, 10)}"
    return f"{verdict} H₀: at the {percent(alpha, 6)} level, there is {enough}evidence {claim}."
