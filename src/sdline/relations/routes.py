"""The routes by which courses teach a line, as the formulas that each prefers."""

import re
from dataclasses import replace
from typing import NamedTuple

from sdline.core.courses import Route
from sdline.core.errors import SdlineError
from sdline.relations.derivation import Derivation, forms_for, same


class _Route(NamedTuple):
    formulas: tuple[str, ...]
    """Each is a quantity and its inputs, the earliest first. {v} is predicted from {u}."""
    on_the_way: tuple[str, ...]
    """What it works out from raw sums, before r."""
    r_from_z_scores: bool = False
    """Whether, with the points at hand, r is the average product of their z-scores."""


_SUMMARIES = ("mean_x", "mean_y", "sd_x", "sd_y")
_BY_VARIANCE = ("var_{v} s{v}{v} n ddof", "sd_{v} var_{v}", "r cov sd_x sd_y")
_BY_SD_RATIO = "{slope} r sd_x sd_y"
_BY_EQUATION = ("{intercept} {slope} mean_x mean_y", "predicted_{v} {intercept} {slope} {u}")
ROUTES: dict[Route, _Route] = {
    "z_scores": _Route(
        (
            "r cov sd_x sd_y",
            _BY_SD_RATIO,
            "predicted_z_{v} r z_{u}",
            "predicted_{v} mean_{v} predicted_z_{v} sd_{v}",
        ),
        _SUMMARIES,
        r_from_z_scores=True,
    ),
    "sd_ratio": _Route((_BY_SD_RATIO, *_BY_EQUATION), _SUMMARIES, r_from_z_scores=True),
    "centred_sums": _Route(
        ("r sxy sxx syy", "{slope} sxy s{u}{u}", *_BY_EQUATION), ("sxx", "syy", "sxy")
    ),
    "covariance": _Route(
        (*_BY_VARIANCE, "{slope} cov var_{u}", "predicted_{v} {slope} {u} mean_x mean_y"),
        ("mean_x", "mean_y", "cov", "slope", "slope_x_on_y"),
    ),
}
_DIRECTIONS = (
    {"v": "y", "u": "x", "slope": "slope", "intercept": "intercept"},
    {"v": "x", "u": "y", "slope": "slope_x_on_y", "intercept": "intercept_x_on_y"},
)
_RESULTS = frozenset(("r", "r_squared", "slope", "slope_x_on_y"))


def route_named(name: str) -> Route:
    tidy = re.sub("[- ]", "_", str(name).lower())
    for route in ROUTES:
        if tidy in (route, route.partition("_")[0]):
            return route
    raise SdlineError(str(SdlineError.unknown("route", name, ROUTES)), about="route")


def rerouted(found: Derivation, route: Route) -> Derivation:
    """The same values, reached by the route's formulas wherever the givens lead that way."""
    found = replace(found, made_by=dict(found.made_by))
    formulas = (each.format(**way) for each in ROUTES[route].formulas for way in _DIRECTIONS)
    for target, *inputs in map(str.split, formulas):
        if target not in found.made_by or not all(name in found.values for name in inputs):
            continue
        # Nobody works back from r to Sxy, only to go forward again to the slope.
        others = (name for name in inputs if name not in _RESULTS and "intercept" not in name)
        behind = _RESULTS.intersection(found.chain(others)) - {"r" * ("predicted" in target)}
        if behind or target in found.chain(inputs):
            continue
        for form in forms_for(target, found.band):
            if form.needs == {*inputs} and not form.two_valued and form.when_zero is None:
                try:
                    if same(target, found.at(form.expr), found.values[target]):
                        found.made_by[target] = form
                except ArithmeticError:
                    pass
    return found
