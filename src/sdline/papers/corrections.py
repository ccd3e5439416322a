"""r corrected for range restriction (Thorndike, 1949) and for unreliability (Spearman, 1904)."""

import math
from dataclasses import dataclass
from itertools import product

from sdline.core import validation
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.reliability import check_against_r
from sdline.core.typed import Typed, parse_number
from sdline.relations.intervals import Interval, of_typed
from sdline.relations.parsing import typed_number

_SELECTED_ON_X = Finding(
    "corrected",
    "The correction for range restriction assumes that cases were selected on x alone, and "
    "that the line and the spread about it hold beyond the selected range.",
)
_TRUE_SCORES = Finding(
    "corrected",
    "The r corrected for unreliability describes true scores. Do not use it to predict "
    "observed scores or to allow for regression to the mean.",
)
_ABOVE_ONE = Finding(
    "above_one",
    "The corrected r exceeds 1 in size, so a reliability is too low, the two measures "
    "share errors, or sampling error is large.",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Correction:
    name: str
    label: str
    r: float
    range: Interval
    """What the rounding of its inputs allows. It is not a confidence interval."""
    findings: tuple[Finding, ...]


def unrestricted_r(r: float, sd_ratio: float) -> float:
    """Thorndike's case 2, where `sd_ratio` is the SD of x before selection over that after it.

    >>> round(unrestricted_r(-0.4, 10 / 6), 6)
    -0.588235
    """
    return r * sd_ratio / math.hypot(math.sqrt(1 - r**2), r * sd_ratio)


def disattenuated_r(r: float, reliability_x: float, reliability_y: float) -> float:
    return r / math.sqrt(reliability_x) / math.sqrt(reliability_y)


def range_restriction(r: tuple[float, Interval], sd_x: Typed, population_sd_x: str) -> Correction:
    population = typed_number("population_sd_x", population_sd_x)
    ratio = validation.positive("population_sd_x", population.value) / sd_x.value
    validation.between("population_sd_x over the table's SD", ratio, 1e-6, 1e6)
    # Both corrections are monotonic in each input, so their ranges are found at the corners.
    corners = [
        unrestricted_r(end, wide / narrow)
        for end, wide, narrow in product(r[1], of_typed(population), of_typed(sd_x))
    ]
    return Correction(
        name="r_unrestricted",
        label=f"range restriction (SD of x {sd_x.text} here, {population.text} before selection)",
        r=unrestricted_r(r[0], ratio),
        range=(min(corners), max(corners)),
        findings=(_SELECTED_ON_X,),
    )


def attenuation(
    r: tuple[float, Interval], n: int | None, reliability_x: str, reliability_y: str
) -> Correction:
    x = _reliability("reliability_x", reliability_x)
    y = _reliability("reliability_y", reliability_y)
    remedy = "A reliability is too low, or the two measures share errors."
    check_against_r((x.value, y.value), r[0], n, "reliability_x", remedy)
    ends = [(1.0, 1.0) if each.exact == 1 else of_typed(each) for each in (x, y)]
    corners = [disattenuated_r(*corner) for corner in product(r[1], *ends)]
    corrected = disattenuated_r(r[0], x.value, y.value)
    findings = (_TRUE_SCORES, _ABOVE_ONE) if abs(corrected) > 1 else (_TRUE_SCORES,)
    return Correction(
        name="r_disattenuated",
        label=f"unreliability (reliabilities {x.text} and {y.text})",
        r=corrected,
        range=(min(corners), max(corners)),
        findings=findings,
    )


def _reliability(name: str, text: str) -> Typed:
    typed = parse_number(name, text)
    if not 0 < typed.exact <= 1:
        raise SdlineError(f"{name} is {text}; it must be above 0 and at most 1.", about=name)
    return typed
