"""The rows that an engine returns for many groups, as `GroupFits`."""

from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl

from sdline.core import formulas
from sdline.core.columns import nearest_floats
from sdline.core.errors import SdlineError
from sdline.core.moments import Estimates, Moments
from sdline.groups.estimates import Corrections, Units
from sdline.groups.result import GroupFits
from sdline.groups.rows import Grouped
from sdline.groups.statistics import GroupFields
from sdline.line.weighting import Weights
from sdline.sources.engines.pairs import Pairs
from sdline.sources.engines.results import SCALED, exact_moments, labels, run, scaled_moments
from sdline.sources.keys import encode
from sdline.sums.two_pass import keeps_line


@np.errstate(all="ignore")
def groups_of(pairs: Pairs, by: list[str], known: GroupFields) -> GroupFits:
    rows = run(pairs)
    rows = rows[np.argsort(encode({key: rows[key] for key in pairs.keys}).slots())]

    def floats(name: str) -> Any:
        return rows[name].cast(pl.Float64).to_numpy()

    def in_true_units(name: str) -> tuple[Any, Any]:
        x, y = floats(f"{name}_x"), floats(f"{name}_y")
        return x * float(pairs.x.scale), y * float(pairs.y.scale)

    scaled, sse = scaled_moments({name: floats(name) for name in SCALED})
    (origin_x, origin_y), (unit_x, unit_y) = in_true_units("origin"), in_true_units("unit")
    # Still in units of size 1, since true sums of squares may be beyond a float.
    placed = scaled._replace(
        origin_x=origin_x / unit_x,
        origin_y=origin_y / unit_y,
        offset_x=scaled.mean_x,
        offset_y=scaled.mean_y,
    )
    b, unexplained = Estimates.of(placed, known["ddof"]), sse / scaled.syy
    r = np.where(1 - unexplained == 1, np.sign(b.r), np.clip(b.r, -1, 1))
    estimates = b._replace(r=r, rms_ratio=formulas.sqrt(unexplained)).scaled(unit_x, unit_y)
    for at in np.flatnonzero(~keeps_line(placed) & (placed.sxy != 0) & (placed.n > 1)):
        with suppress(SdlineError):  # a line beyond a float's range stays undefined
            exact = Estimates.rounded(
                exact_moments(rows.row(int(at), named=True), pairs), estimates.ddof
            )
            for field, value in zip(estimates[2:], exact[2:], strict=True):
                field[at] = value

    # The lines across groups need each mean to more digits than one float has.
    means = [floats("origin_x"), floats("origin_y")]
    for axis, mean in (("x", scaled.mean_x), ("y", scaled.mean_y)):
        means.append(_beyond_float(rows[f"origin_{axis}"]) + mean * floats(f"unit_{axis}"))
    keys = {name: rows[key].alias(name) for name, key in zip(by, pairs.keys, strict=True)}
    moments = Moments._make([placed.n, *map(np.nan_to_num, means), *np.zeros((5, len(rows)))])
    (low_x, low_y), (high_x, high_y) = in_true_units("low"), in_true_units("high")
    known = {**labels(pairs), **known}
    if pairs.weights is not None:
        mean = floats("mean_precision") if pairs.precision else 1.0
        known["weights"] = Weights(pairs.weights, pairs.precision, mean)
    return GroupFits(
        _grouped=Grouped(keys, moments, floats("dropped").astype(np.int64)),
        _units=Units(scale_x=pairs.x.scale, scale_y=pairs.y.scale),
        _corrections=Corrections([(np.arange(len(rows)), estimates)]),
        _ranges=np.column_stack([low_x, high_x, low_y, high_y]),
        **known,
    )


def _beyond_float(origins: pl.Series) -> Any:
    """What a cast to float leaves out of huge integers and of decimals, which come as text."""
    if origins.dtype.is_float():
        return 0
    if origins.dtype in (pl.Int64, pl.UInt64):
        return nearest_floats(origins.fill_null(0).to_numpy())[1]
    both = zip(origins, origins.cast(pl.Float64), strict=True)
    return np.array([float(Fraction(exact or 0) - Fraction(near or 0)) for exact, near in both])
