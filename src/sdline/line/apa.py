"""Results in the style of the American Psychological Association (Publication Manual, 7th ed.)."""

from typing import Any

from sdline.line.robust.errors import JACKKNIFE
from sdline.line.summary import Summary
from sdline.views import numbers

_ALPHA = 0.05


def places_for(*sizes: float | None) -> int:
    """Two decimals, or as many as give the smallest of `sizes` two digits."""
    return max([2, *(1 - numbers.exponent(size) for size in sizes if size)])


def bounded(value: float, places: int = 2) -> str:
    """A statistic that cannot exceed 1: no leading zero, and never rounded up to 1.

    >>> bounded(-0.618), bounded(0.9987)
    ('−.62', '.999')
    """
    while abs(value) < 1 and places < 15 and "1." in numbers.fixed(value, places):
        places += 1
    text = numbers.fixed(value, places)
    return text.replace("0.", ".", 1) if abs(value) < 1 else text


def p_value(p: float) -> str:
    """
    >>> p_value(0.0312), p_value(0.04996), p_value(0.0004)
    ('p = .031', 'p = .04996', 'p < .001')
    """
    if p < 0.001 or p > 0.999:
        return "p < .001" if p < 0.001 else "p > .999"
    places = 3
    while p < _ALPHA and float(numbers.fixed(p, places)) >= _ALPHA and places < 15:
        places += 1
    return f"p = {bounded(p, places)}"


def slope(b: float, se: float, ci: tuple[float, float], level: float) -> str:
    places = places_for(se)
    estimate, error, low, high = (numbers.fixed(value, places) for value in (b, se, *ci))
    return f"b = {estimate}, SE = {error}, {numbers.percent(level, 6)} CI [{low}, {high}]"


def sentence(summary: Summary) -> str:
    """One sentence that reports the regression of y on x.

    >>> print(sentence(Summary(mean_x=30, sd_x=4, mean_y=9, sd_y=2.5, r=0.85)))
    In a simple linear regression of y on x, the slope was b = 0.53, r = .85, R² = .72.
    """
    s = summary
    opening = f"In a simple linear regression of {s.name_y} on {s.name_x}"
    if weights := s.precision_weights:
        opening += f", weighted by {weights.name}"
    if s.n is not None:
        opening += f" (N = {s.n:,})"
    if s.r is None:
        return f"{opening}, the slope was b = 0, since {s.name_y} was constant."
    fit = f"r = {bounded(s.r)}, R² = {bounded(s.r**2)}"
    if s.n is None or s.t is None or s.p is None or s.slope_se is None or s.slope_ci is None:
        b = numbers.fixed(s.slope, places_for(s.slope))
        return f"{opening}, the slope was b = {b}, {fit}."
    reported: Any = s.robust or s
    df, method = s.n - 2, ""
    if s.robust:
        df = round(s.robust.df, 2)
        adjusted = ", adjusted for autocorrelation" * (s.robust.method != JACKKNIFE)
        method = f" (jackknife SE and df{adjusted})"
        if clusters := s.robust.errors.clusters:
            method = (
                f" (CR2 SE and Satterthwaite df, {clusters.count:,} clusters by {clusters.name})"
            )
    test = f"t({df:.15g}) = {numbers.fixed(reported.t, 2)}, {p_value(reported.p)}{method}"
    estimate = slope(s.slope, reported.slope_se, reported.slope_ci, s.level)
    return f"{opening}, the slope was {estimate}, {test}, {fit}."
