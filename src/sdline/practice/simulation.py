"""`simulate`: made-up points that have given means, SDs and r."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sdline.core import formulas, validation
from sdline.core.columns import Floats
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.line.defaults import LABELS
from sdline.line.summary import Summary
from sdline.practice.bounds import Bounds, checked, confined, rounded_within
from sdline.practice.seeds import settle_seed
from sdline.practice.shapes import SHAPES
from sdline.views.csv_output import csv_text
from sdline.views.document import Document, Paragraph
from sdline.views.result import Result

if TYPE_CHECKING:
    from sdline.views.figures.figure import Figure

DEFAULT_N = 100
MOST_POINTS = 10_000_000
_FEWEST_FOR_A_SHAPE = 10
_SMALLEST_SD = 1e-10  # as a share of the mean: below it, floats cannot tell the points apart well
_LARGEST = 1e300
_MOST_DECIMALS = 15
_ROWS_PER_CHUNK = 50_000
_STANDARD = {"mean_x": 0, "sd_x": 1, "mean_y": 0, "sd_y": 1}


@dataclass(frozen=True, kw_only=True, eq=False)
class Simulation(Result):
    """Made-up points. Their frame has a row for each, with the columns x and y."""

    x: Floats = field(repr=False)
    """The points' x values."""
    y: Floats = field(repr=False)
    """The points' y values."""
    target: Summary
    """The summaries that were asked for. `summary` has the points' own."""
    shape: str
    """The name of the cloud's shape."""
    population: bool
    """Whether the points are a random sample, whose summaries differ from the target."""
    seed: int
    """The same seed gives the same points."""
    findings: tuple[Finding, ...] = ()

    @cached_property
    def summary(self) -> Summary:
        """The fit of the points, which it keeps for figures and checks of shape."""
        from sdline.line.fitting import fit

        labels = {name: getattr(self.target, name) for name in LABELS}
        return fit(self.x, self.y, ddof=self.target.ddof, **labels)

    def quantities(self) -> dict[str, Any]:
        drawn = {"shape": self.shape, "population": self.population, "seed": self.seed}
        return self.summary.quantities() | drawn | {"x": self.x, "y": self.y}

    def describe(self, *, steps: bool = False) -> Document:
        _, shaped = SHAPES[self.shape]
        drawn = ", drawn from a population with the given summaries" * self.population
        caption = f"{len(self.x):,} made-up points {shaped}{drawn} (seed {self.seed})."
        return [Paragraph(caption), *self.summary.describe(steps=steps)]

    def _frame(self) -> tuple[dict[str, Floats], None]:
        return {"x": self.x, "y": self.y}, None

    @property
    def report_title(self) -> str:
        return f"Made-up points: {self.summary.report_title}"

    def figure(self, *others: Result, **options: Any) -> "Figure":
        figure = self.summary.figure(*others, **options)
        return replace(figure, title=f"Made-up points. {figure.title}")

    def gallery(self) -> list[str]:
        return self.summary.gallery()


def simulate(
    summary: Summary | None = None,
    /,
    *,
    mean_x: float | None = None,
    sd_x: float | None = None,
    mean_y: float | None = None,
    sd_y: float | None = None,
    r: float | None = None,
    n: int | None = None,
    ddof: int | None = None,
    shape: str = "normal",
    population: bool = False,
    seed: int | None = None,
    decimals: int | None = None,
    min_x: float | None = None,
    max_x: float | None = None,
    min_y: float | None = None,
    max_y: float | None = None,
    name_x: str | None = None,
    name_y: str | None = None,
    unit_x: str | None = None,
    unit_y: str | None = None,
) -> Simulation:
    """Make up `n` points whose means, SDs and r are exactly those given.

    - The keywords override the `summary`. Without either, means are 0, SDs are 1 and n is 100.
      SDs divide by n − `ddof`.
    - `shape` is "normal", "curved", "outlier", "fan" or "clusters".
    - `population` draws a random sample from such a population, so that its own summaries differ.
    - With `min_x`, `max_x`, `min_y` or `max_y`, the points keep to those bounds, and their
      summaries are still exact. Rounding them to `decimals` moves the summaries a little.
    - The same `seed` gives the same points. By default it is a fresh one.
    - `name_x`, `name_y`, `unit_x` and `unit_y` label the variables.

    >>> cloud = simulate(mean_x=30, sd_x=4, mean_y=9, sd_y=2.5, r=0.85, n=20, shape="curved")
    >>> len(cloud.x), round(cloud.summary.r, 12), round(cloud.summary.sd_y, 12)
    (20, 0.85, 2.5)
    """
    numbers = {"mean_x": mean_x, "sd_x": sd_x, "mean_y": mean_y, "sd_y": sd_y, "r": r}
    labels = dict(zip(LABELS, (name_x, name_y, unit_x, unit_y), strict=True))
    target = _target(summary, numbers | {"n": n, "ddof": ddof} | labels)
    size, correlation = target.n or DEFAULT_N, target.r or 0.0
    _check_shape(shape, size, correlation)
    ends = {"x": (min_x, max_x), "y": (min_y, max_y)}
    bounded = any(end is not None for pair in ends.values() for end in pair)
    if bounded and population:
        raise SdlineError(
            f"Bounds need exact summaries. Leave out {option('population', True)} or the bounds.",
            about="population",
        )
    bounds_x, bounds_y = (checked(axis, *pair, target) for axis, pair in ends.items())
    seed = settle_seed(seed)

    draw, _ = SHAPES[shape]
    z_x, residual = draw(np.random.default_rng(seed), size, correlation)
    if not population:
        z_x = _standardized(z_x, target.ddof)
    z_y = formulas.predicted_z(correlation, z_x)
    if abs(correlation) < 1:
        if not population:
            residual = _uncorrelated(residual, z_x, target.ddof)
        z_y += formulas.rms_ratio(correlation) * residual
    x, y = target.mean_x + target.sd_x * z_x, target.mean_y + target.sd_y * z_y
    if bounded:
        x, y = confined(x, y, (bounds_x, bounds_y), target)
    cloud = Simulation(x=x, y=y, target=target, shape=shape, population=population, seed=seed)
    return cloud if decimals is None else _rounded(cloud, decimals, (bounds_x, bounds_y))


def csv_chunks(cloud: Simulation) -> Iterator[str]:
    """The CSV in pieces, so that ten million rows are never all held as text."""
    target = cloud.target
    labels = ((target.name_x, target.unit_x), (target.name_y, target.unit_y))
    yield csv_text([f"{name} ({unit})" if unit else name for name, unit in labels], [])
    for start in range(0, len(cloud.x), _ROWS_PER_CHUNK):
        rows = slice(start, start + _ROWS_PER_CHUNK)
        pairs = zip(cloud.x[rows].tolist(), cloud.y[rows].tolist(), strict=True)
        yield "".join(f"{x!r},{y!r}\n" for x, y in pairs).replace(".0,", ",").replace(".0\n", "\n")


def _target(summary: Summary | None, keywords: dict[str, Any]) -> Summary:
    if not isinstance(summary, Summary | None):
        raise SdlineError("simulate takes a Summary or keywords, as in simulate(r=0.6, n=50).")
    given = {name: value for name, value in keywords.items() if value is not None}
    if summary is None and "r" not in given:
        raise SdlineError("r is missing. Give it as in r=0.6.", about="r")
    known = _STANDARD if summary is None else {name: getattr(summary, name) for name in keywords}
    fields: dict[str, Any] = known | given
    if fields.get("n") is None:
        fields["n"] = DEFAULT_N
    target = Summary(**fields)
    for axis, mean, sd in (("x", target.mean_x, target.sd_x), ("y", target.mean_y, target.sd_y)):
        if 0 < sd < _SMALLEST_SD * abs(mean) or max(sd, abs(mean)) > _LARGEST:
            raise SdlineError(
                f"sd_{axis} is {sd:g} and mean_{axis} is {mean:g}: floating-point numbers cannot "
                f"hold such points. Change the origin or the units of {axis}.",
                about=f"sd_{axis}",
            )
    return target


def _check_shape(shape: str, n: int, r: float) -> None:
    if shape not in SHAPES:
        raise SdlineError.unknown("shape", shape, SHAPES)
    if n > MOST_POINTS:
        raise SdlineError(f"n is {n:,}; the limit is {MOST_POINTS:,} points.", about="n")
    if shape == "normal":
        return
    if abs(r) == 1:
        raise SdlineError(
            f"r is {r:g}, so all points lie on one line and cannot take the shape {shape!r}. "
            "Use an r nearer 0.",
            about="r",
        )
    if n < _FEWEST_FOR_A_SHAPE:
        raise SdlineError(
            f"n is {n}; the shape {shape!r} needs {_FEWEST_FOR_A_SHAPE} points or more.", about="n"
        )


def _standardized(values: Floats, ddof: int) -> Floats:
    z: Floats = formulas.z_score(values, values.mean(), values.std(ddof=ddof))
    return z


def _uncorrelated(values: Floats, z_x: Floats, ddof: int) -> Floats:
    """What is left of `values` after their own line on x, in standard units."""
    for _ in range(2):  # the second pass removes the rounding error of the first
        values = _standardized(values - z_x * np.sum(values * z_x) / np.sum(z_x**2), ddof)
    return values


def _rounded(cloud: Simulation, decimals: int, bounds: tuple[Bounds, Bounds]) -> Simulation:
    decimals = validation.count("decimals", decimals, 0)
    validation.between("decimals", decimals, 0, _MOST_DECIMALS)
    with np.errstate(over="ignore"):
        x, y = map(rounded_within, (cloud.x, cloud.y), (decimals, decimals), bounds)
    for axis, values, sd in (("x", x, cloud.target.sd_x), ("y", y, cloud.target.sd_y)):
        if not np.isfinite(values).all() or (sd and values.min() == values.max()):
            raise SdlineError(
                f"decimals is {decimals}, which does not suit sd_{axis} = {sd:g}. Leave it out.",
                about="decimals",
            )
    note = Finding("rounded", "The points are rounded, so their summaries are no longer exact.")
    return replace(cloud, x=x, y=y, findings=() if cloud.population else (note,))
