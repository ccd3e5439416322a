import sys
from typing import Annotated, Any, Literal, TypeAlias

from cyclopts import Parameter

from sdline.cli.figure_options import PLAIN_DRAWING, Drawing
from sdline.cli.options import NO_LABELS, PLAIN_OUTPUT, Labels, Output
from sdline.core.percentages import value_of
from sdline.core.typed import parse_givens, split_pairs
from sdline.practice import simulation

Seed: TypeAlias = Annotated[
    int | None, Parameter(help="The same seed gives the same output. By default, a fresh one.")
]

_GIVENS = ("mean_x", "sd_x", "mean_y", "sd_y", "r", "n", "ddof", "min_x", "max_x", "min_y", "max_y")


def say_seed(seed: int) -> None:
    print(f"Used seed {seed}. Add --seed {seed} to get the same again.", file=sys.stderr)


def simulate(
    *givens: str,
    n: Annotated[int | None, Parameter(name=["--n", "-n"])] = None,
    shape: Literal["normal", "curved", "outlier", "fan", "clusters"] = "normal",
    population: bool = False,
    decimals: int | None = None,
    min_x: str | None = None,
    max_x: str | None = None,
    min_y: str | None = None,
    max_y: str | None = None,
    seed: Seed = None,
    labels: Labels = NO_LABELS,
    drawing: Drawing = PLAIN_DRAWING,
    output: Output = PLAIN_OUTPUT,
) -> None:
    """Make up points that have exactly the given means, SDs and r.

    They are printed as CSV. With --format or --steps, their fit is printed instead.

    For example:
      sdline simulate mean_x=30 sd_x=4 mean_y=9 sd_y=2.5 r=0.85 > points.csv
      sdline simulate r=0.7 --shape curved --seed 1 --plot curved.png
      sdline simulate mean_y=72 sd_y=15 r=0.6 --min-y 0 --max-y 100

    Parameters
    ----------
    givens
        NAME=VALUE for r, and optionally mean_x and mean_y (0), sd_x and sd_y (1), n (100), ddof.
    n
        The number of points, as n= gives it.
    shape
        Every shape has the same five summaries.
    population
        Draw a random sample from a population with these summaries, so that its own differ.
    decimals
        Round the points, which moves their summaries a little.
    min_x
        The least that x can be. The summaries stay exact.
    max_x
        The most that x can be.
    min_y
        The least that y can be.
    max_y
        The most that y can be.
    """
    output.check()
    drawn = drawing.options(output)
    flags = {"n": n, "min_x": min_x, "max_x": max_x, "min_y": min_y, "max_y": max_y}
    pairs = split_pairs(givens) + [(k, str(v)) for k, v in flags.items() if v is not None]
    numbers: dict[str, Any] = {
        name: value_of(name, typed) for name, typed in parse_givens(pairs, _GIVENS).items()
    }
    cloud = simulation.simulate(
        **numbers,
        **labels.given(),
        shape=shape,
        population=population,
        decimals=decimals,
        seed=seed,
    )
    if output.json or output.steps or output.format != "text":
        output.emit(cloud, **drawn)
    else:
        output.emit_instead(simulation.csv_chunks(cloud), cloud, **drawn)
    if seed is None:
        say_seed(cloud.seed)
