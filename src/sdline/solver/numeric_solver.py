"""Solve for what the givens fix only jointly, from many starting points at once.

A value counts only if all solutions agree on it, or on a few alternatives. Arrays hold a row for
each name and a column for each start.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.typing import NDArray

from sdline.core import distributions
from sdline.relations.derivation import Derivation, general_routes
from sdline.relations.expressions import OPERATORS, Expr, Functions, symbol
from sdline.relations.quantities import QUANTITIES, SETTINGS
from sdline.relations.relation import Band
from sdline.solver.identifiability import FREE, span_of, span_of_givens

Array: TypeAlias = NDArray[np.float64]

_FIRST_STARTS, _MOST_STARTS = 400, 2000
_ROUNDS = 80
_PATIENCE, _STALLED = 10, 0.99
_MOST_STEPS = 60_000  # over all the starts of one search, which bounds its time
_MOST_ALTERNATIVES = 4
_FEWEST_SOLUTIONS = 8
_ENOUGH_SOLUTIONS = 80  # with fewer, a second answer could well have been missed
_PAST_ONE = 1.01  # rounded givens may put a true r of ±1 just beyond it
_STEEPEST = 1e100
_NUDGE = 1e-6
_SOLVED = 1e-13
_FEWEST_DF, _MOST_DF, _CURVE_DEGREE = 0.5, 1e12, 128
_SMALLEST_P = 1e-100  # the t beyond it would overflow
_SCATTER = np.random.default_rng(0).standard_normal((_MOST_STARTS, len(FREE)))
_FROM_SDS = {
    **{f"mean_{v}": symbol(f"sd_{v}") * symbol(f"mean_{v}") for v in "xy"},
    **{n: symbol(f"mean_{n[0]}") + symbol(f"sd_{n[0]}") * symbol(n) for n in FREE if n[0] in "xy"},
}
"""A mean is sought in SDs from 0, and any other location in SDs from its mean."""


@lru_cache(maxsize=16)
def _t_curve(p: float) -> Chebyshev:
    """log t against log df, scaled by df / (1 + df) so that it stays bounded."""

    def scaled(log_dfs: Array) -> Any:
        dfs = np.exp(log_dfs)
        return np.log([distributions.t_beyond(p, df) for df in dfs]) * dfs / (1 + dfs)

    return Chebyshev.interpolate(scaled, _CURVE_DEGREE, np.log([_FEWEST_DF, _MOST_DF]))


def _t_beyond(p: float, df: Array) -> Any:
    """Interpolated, to about 12 digits, since a search takes it at a million values of df."""
    df = np.where(df < _FEWEST_DF, np.nan, np.minimum(df, _MOST_DF))
    return np.exp(_t_curve(p)(np.log(df)) * (1 + df) / df)


def _steering(model: "_Model", p: float) -> "_Model":
    """With a quicker stand-in for the p-value, which equals `p` just where the true one does."""
    if not _SMALLEST_P < p < 1:
        return model
    stand_in = {"two_sided_p": lambda t, df: p * (_t_beyond(p, df) / t) ** 2}
    return replace(model, functions={**model.functions, **stand_in})


_ARRAYS: Functions = {
    **OPERATORS,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
    "tanh": np.tanh,
    "normal_cdf": distributions.normal_cdf,
    "normal_quantile": distributions.normal_quantile,
    "two_sided_p": distributions.two_sided_p,
    "t_beyond": _t_beyond,
}


@dataclass(frozen=True, slots=True)
class Root:
    """A value of the quantity `name` at which the givens `inputs` all hold."""

    name: str
    value: float
    margin: float
    inputs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Model:
    band: Band | None
    settings: Mapping[str, float]
    functions: Functions
    largest_r: float = 1

    def at(self, points: Array, names: Sequence[str]) -> Array:
        """`points` has a row for each of the free numbers, on a scale with no bounds."""
        places = _plan(tuple(names), self.band)[0]
        return self._from({FREE[at]: self._bounded(at, points[at]) for at in places}, names)

    def nudged(self, points: Array, names: Sequence[str], step: float) -> Array:
        """With a middle axis: a step in each free number that the names depend on."""
        places = _plan(tuple(names), self.band)[0]
        free = {}
        for row, at in enumerate(places):
            free[FREE[at]] = rows = np.empty((len(places), *points.shape[1:]))
            rows[:] = self._bounded(at, points[at])
            rows[row] = self._bounded(at, points[at] + step)
        return self._from(free, names)

    def gradients(self, points: Array, names: Sequence[str]) -> Array:
        up, down = (self.nudged(points, names, step) for step in (_NUDGE, -_NUDGE))
        return (up - down) / (2 * _NUDGE)

    def _bounded(self, at: int, number: Array) -> Any:
        """An SD, r or n; or else a location, in SDs."""
        match FREE[at]:
            case "sd_x" | "sd_y":
                return np.exp(number)
            case "r":
                return self.largest_r * np.tanh(number)
            case "n":
                return 2 + np.exp(number)
        return np.sinh(number)

    def _from(self, free: Mapping[str, Array], names: Sequence[str]) -> Array:
        values: dict[str, Any] = {**self.settings, **free}
        for name, formula in _plan(tuple(names), self.band)[1]:
            values[name] = formula.evaluate(values, self.functions)
        return np.array([values[name] for name in names])


@lru_cache(maxsize=256)
def _plan(names: tuple[str, ...], band: Band | None) -> tuple[list[int], list[tuple[str, Expr]]]:
    """The places of the free numbers that `names` depend on, and the formulas that lead on."""
    routes = general_routes(frozenset(FREE), band)
    formulas = _FROM_SDS | {name: form.expr for name, form in routes.items()}
    needed = set(names)
    for name, formula in reversed(formulas.items()):
        needed.update(formula.names() if name in needed else ())
    places = [at for at, name in enumerate(FREE) if name in needed]
    return places, [step for step in formulas.items() if step[0] in needed]


@np.errstate(all="ignore")
def roots(found: Derivation, wanted: Sequence[str]) -> list[Root] | None:
    """Every value of the first of `wanted` that has only a few; None if nothing solves them."""
    equations = span_of_givens(found).independent
    # A raw sum of squares that only gives a mean is left to the table, which allows for the
    # rounding that puts the square of a mean of 0 just below 0. Here that root would be lost.
    for square in ("sum_xx", "sum_yy") if "n" in found.values else ():
        fewer, fixed = span_of(tuple(name for name in equations if name != square), found.band)
        if any(name in fixed for name in wanted):
            equations, wanted = fewer, [name for name in wanted if name in fixed]
    settings = {name: float(found.values[name]) for name in SETTINGS}
    model = _Model(found.band, settings, _ARRAYS, _PAST_ONE if "r" in wanted else 1)
    known = {name: float(value) for name, value in found.values.items()}
    targets = {name: known[name] for name in equations}
    points = np.empty((len(FREE), 0))
    for starts in np.hsplit(_starts(known), [_FIRST_STARTS]):
        more = _solutions(_steering(model, targets.get("p", 0)), targets, starts)
        points = np.hstack([points, more])
        if "sign_r" in known:
            points = points[:, np.sign(points[FREE.index("r")]) == known["sign_r"]]
        if points.shape[1] >= _ENOUGH_SOLUTIONS:
            break
    if points.shape[1] < _FEWEST_SOLUTIONS:
        return None
    margins = np.array([float(found.givens[name].margin) for name in equations])
    for name in sorted(wanted, key=lambda name: name not in ("n", "r")):
        values = model.at(points, [name])[0]
        order = np.argsort(values)
        steepness = np.linalg.norm(model.gradients(points, [name])[0], axis=0)
        noise = (1e-7 * abs(values) + 1e-10 * steepness)[order]
        groups = np.split(order, np.flatnonzero(np.diff(values[order]) > noise[1:]) + 1)
        if len(groups) <= _MOST_ALTERNATIVES and np.isfinite(noise).all():
            middles = (group[len(group) // 2] for group in groups)
            every = [_root(model, points[:, at], name, equations, margins) for at in middles]
            if name != "r":
                return every
            possible = (root for root in every if abs(root.value) <= 1 + root.margin)
            return [replace(root, value=min(max(root.value, -1), 1)) for root in possible] or None
    return []


def _root(model: _Model, point: Array, name: str, equations: Sequence[str], margins: Array) -> Root:
    rows = np.nan_to_num(model.gradients(point, [name, *equations]), posinf=0, neginf=0)
    sizes = np.clip(np.linalg.norm(rows, axis=1), 1 / _STEEPEST, _STEEPEST)
    shares = np.linalg.lstsq((rows[1:] / sizes[1:, None]).T, rows[0] / sizes[0], rcond=None)[0]
    # Twice the first-order effect of the givens' rounding, to allow for curvature.
    margin = 2 * sizes[0] * (abs(shares) @ (margins / sizes[1:]) + 1e-11)
    value = float(model.at(point, [name])[0])
    short = round(value, 6 - math.floor(math.log10(sizes[0])))
    inputs = tuple(used for used, share in zip(equations, shares, strict=True) if abs(share) > 1e-7)
    return Root(name, short if abs(short - value) < 1e-11 * sizes[0] else value, margin, inputs)


def _starts(known: Mapping[str, float]) -> Array:
    """Seeded points, spread widely round the sizes that the known values suggest."""
    logs = {
        name: math.log(abs(value)) for name, value in known.items() if 0 < abs(value) < math.inf
    }
    powers = np.array([QUANTITIES[name].units for name in logs], dtype=float)
    log_sds = np.linalg.lstsq(powers, np.array(list(logs.values())), rcond=None)[0]
    centre = np.array([*(log_sds - 1), 0, 3, 0, 0, 0, 0, 0, 0])
    spread = np.array([2, 2, 1.2, 1.5, 2.5, 2.5, 1.2, 1.2, 1, 1])
    starts: Array = centre + spread * _SCATTER
    for name, free in (("sd_x", np.log), ("sd_y", np.log), ("r", np.arctanh)):
        if name in known:
            starts[:, FREE.index(name)] = free(known[name])
    return starts.T.copy()


def _solutions(model: _Model, targets: Mapping[str, float], points: Array) -> Array:
    """Levenberg-Marquardt from every start at once; the points that solve every equation."""
    names, wanted = list(targets), np.array(list(targets.values()))[:, None]
    scale = np.where(wanted == 0, 1, abs(wanted))

    def misses(values: Array) -> Any:
        """On the arcsinh scale, which treats a miss by a factor of 1000 gently."""
        return np.arcsinh(values / scale) - np.arcsinh(wanted / scale)

    def slopes(values: Array) -> Any:
        return 1 / np.hypot(scale, values)

    free = _plan(tuple(names), model.band)[0]
    diagonal = np.arange(len(names))
    damping = np.full(points.shape[1], 1e-1)
    values = model.at(points, names)
    work_left = _MOST_STEPS
    earlier = np.full_like(damping, np.inf)
    for done in range(_ROUNDS):
        miss = misses(values)
        if done % _PATIENCE == 0:  # a start that is drifting away toward no solution is given up
            size = (miss**2).sum(0)
            damping[size > _STALLED * earlier], earlier = np.inf, size
        active = np.flatnonzero((damping < 1e6) & (abs(miss).max(0) > _SOLVED / 100))
        work_left -= len(active)
        if not len(active) or work_left < 0:
            break
        trial, here, miss = points[:, active], values[:, active], miss[:, active]
        # Forward differences take half the work of central ones, and are enough to steer by.
        rows = model.nudged(trial, names, _NUDGE / 100) - here[:, None]
        rows *= slopes(here)[:, None] / (_NUDGE / 100)
        rows[~(abs(rows) < _STEEPEST)] = 0  # a diverging start takes no further step
        normal, size = np.einsum("iks,jks->ijs", rows, rows), (miss**2).sum(0)
        normal[diagonal, diagonal] += damping[active] * size + 1e-14 * normal.trace() + 1e-300
        trial[free] -= np.einsum("iks,is->ks", rows, _solve_each(normal, miss))
        there = model.at(trial, names)
        better = (misses(there) ** 2).sum(0) < size
        points[:, active[better]], values[:, active[better]] = trial[:, better], there[:, better]
        damping[active] *= np.where(better, 0.5, 8)
    steepness = np.linalg.norm(model.gradients(points, names), axis=1) * slopes(values)
    solved: Array = points[:, (abs(misses(values)) <= _SOLVED * np.maximum(1, steepness)).all(0)]
    return solved


def _solve_each(matrices: Array, sides: Array) -> Any:
    return np.linalg.solve(matrices.T, sides.T[..., None])[..., 0].T
