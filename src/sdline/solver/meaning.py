"""What a line's numbers mean, and what a test concludes, in the sentences that teachers ask for."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, TypeAlias

from sdline.relations.working import NO_LABELS, Labels, unit_of
from sdline.solver.transformed import inner
from sdline.views.numbers import correlation, number, percent, with_unit

Shown: TypeAlias = Callable[[float], str]
_STRENGTHS = ((1, "perfect"), (0.7, "strong"), (0.4, "moderate"), (0, "weak"))


def of_slope(slope: float, labels: Labels = NO_LABELS, number: Shown = number) -> str:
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
    intercept: float,
    labels: Labels = NO_LABELS,
    number: Shown = number,
    *,
    reached: bool | None = None,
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


def of_r(r: float, labels: Labels = NO_LABELS, correlation: Shown = correlation) -> str:
    between = f"linear association between {labels.name_x} and {labels.name_y}"
    return f"With r = {correlation(r)}, there is {_strength(r)} {between}."


def of_spearman(rs: float, labels: Labels = NO_LABELS, correlation: Shown = correlation) -> str:
    between = f"association between the ranks of {labels.name_x} and {labels.name_y}"
    return f"With rs = {correlation(rs)}, there is {_strength(rs)} {between}."


def _strength(r: float) -> str:
    """Books draw the lines between weak, moderate and strong in different places."""
    strength = next(word for least, word in _STRENGTHS if abs(r) >= least)
    return f"a {strength} {'positive' if r > 0 else 'negative'}" if r else "no"


def of_r_squared(r_squared: float, labels: Labels = NO_LABELS, percent: Shown = percent) -> str:
    return (
        f"{percent(r_squared)} of the variation in {labels.name_y} is accounted for by its linear "
        f"relationship with {labels.name_x}."
    )


def of_residual_sd(residual_sd: float, labels: Labels = NO_LABELS, number: Shown = number) -> str:
    size = with_unit(number(residual_sd), labels.unit_y)
    return f"The actual {labels.name_y} is typically about {size} from what the line predicts."


def conclusion(
    *,
    rejected: bool,
    alpha: float,
    tail: Literal["less", "greater", "both"] = "both",
    of: Literal["r", "slope", "spearman"] = "r",
    labels: Labels = NO_LABELS,
    null_slope: float = 0,
) -> str:
    """
    >>> conclusion(rejected=True, alpha=0.05, tail="less")
    'Reject H₀: at the 5% level, there is evidence of a negative correlation between x and y.'
    """
    direction = {"less": "negative ", "greater": "positive ", "both": ""}[tail]
    kind = {"r": "correlation", "slope": "linear relationship", "spearman": "rank correlation"}[of]
    verdict, enough = ("Reject", "") if rejected else ("Do not reject", "not enough ")
    claim = f"of a {direction}{kind} between {labels.name_x} and {labels.name_y}"
    if null_slope:
        way = {"less": "is below", "greater": "is above", "both": "differs from"}[tail]
        claim = (
            f"that the slope of {labels.name_y} on {labels.name_x} {way} {number(null_slope, 10)}"
        )
    return f"{verdict} H₀: at the {percent(alpha, 6)} level, there is {enough}evidence {claim}."
