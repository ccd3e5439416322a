"""Robust errors where rows come in clusters, from a few sums over each cluster."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from sdline.core.blocks import Block
from sdline.core.columns import Floats, Indices
from sdline.core.errors import SdlineError
from sdline.line.robust.cr2 import Clusters, cr2_forms
from sdline.line.robust.errors import METHODS, Errors
from sdline.line.robust.of_fit import about_the_means
from sdline.line.robust.row_sums import LEAST_LEFT, PRODUCTS, Standardized
from sdline.sources.keys import encode, hashable, key_column, listed, take_keys

if TYPE_CHECKING:
    from sdline.line.summary import Summary

_PIECE_ROWS = 2**18
_DF_PER_CLUSTER = 1.5


@np.errstate(all="ignore")
def clustered(summary: Summary, name: str, labelled: Iterable[tuple[Block, Any]]) -> Summary:
    """The fit of these rows, with errors that allow for each one's cluster."""
    units = Standardized(summary.estimates)
    sums, labels = _sums(summary, units, name, labelled)
    if len(labels) < 2:
        raise SdlineError(
            f"{name} is {labels[0]!r:.60} in every row. Errors by cluster need at least 2 "
            "clusters, and are better with dozens.",
            about="cluster",
        )
    if (left := _without_each(sums)[0]).min() <= LEAST_LEFT * units.n[0] or np.isnan(left).any():
        raise SdlineError(
            f"Outside the cluster where {name} is {labels[left.argmin()]!r:.60}, {summary.name_x} "
            "is constant. That cluster alone sets the slope, so the others cannot give its error.",
            about="cluster",
        )
    errors = [_errors(summary, name, sums)]
    if summary.r is not None:
        r, rms_ratio = units.r[0], units.rms_ratio[0]
        turn = np.array([[1, 0, 0], [0, r, rms_ratio], [0, rms_ratio, -r]])
        errors.append(_errors(summary.swap(), name, turn @ sums @ turn))
    return summary.over(summary.cloud, *errors)


def _sums(
    summary: Summary, units: Standardized, name: str, labelled: Iterable[tuple[Block, Any]]
) -> tuple[Floats, list[Any]]:
    """As `cr2_forms` takes them, in the units of `Standardized`, and each cluster's label."""
    places: dict[Any, int] = {}
    powers = 3 if summary.precision_weights else 1
    sums = np.zeros((powers, len(PRODUCTS), 0))
    for block, labels in labelled:
        slots, in_slots = _slots(name, labels)
        for start, piece in block.pieces(_PIECE_ROWS):
            keep, x, y, counts, precisions = about_the_means(summary, piece)
            rows = start + np.flatnonzero(keep)
            used, first, local = np.unique(slots[rows], return_index=True, return_inverse=True)
            own = [in_slots[slot] for slot in used.tolist()]
            if None in own:
                row = block.row_name(int(rows[first[own.index(None)]]))
                raise SdlineError(
                    f"{name} is missing in row {row}. Give every row its cluster, or leave out "
                    "those that have none.",
                    about="cluster",
                )
            clusters = np.array([places.setdefault(label, len(places)) for label in own], np.intp)
            if len(places) > sums.shape[2]:
                sums = np.pad(sums, ((0, 0), (0, 0), (0, max(len(own), sums.shape[2] // 2))))
            u = x / units.sd_x[0]
            terms = np.ones(len(u)), u, (y / units.sd_y[0] - units.r[0] * u) * units.per_rms[0]
            for place, (i, j) in enumerate(PRODUCTS):
                product = terms[i] * terms[j] * (1 if counts is None else counts)
                for power in range(powers):
                    product = product * precisions if power else product
                    sums[power, place, clusters] += np.bincount(local, product)
    square = np.moveaxis(sums[:, [[0, 1, 2], [1, 3, 4], [2, 4, 5]], : len(places)], 3, 1)
    return square, list(places)


def _slots(name: str, labels: Any) -> tuple[Indices, dict[int, Any]]:
    """A number for each row's label, and the label that has each number."""
    keys = {name: key_column(name, labels, "cluster")}
    codes = encode(keys)
    slots, example = codes.slots(), np.full(codes.size, -1)
    example[slots] = np.arange(len(slots))
    used = np.flatnonzero(example >= 0)
    named = map(hashable, listed(take_keys(keys, example[used])[name]))
    return slots, dict(zip(used.tolist(), named, strict=True))


def _without_each(sums: Floats) -> tuple[Floats, Floats, Floats]:
    """The centred sums of u², ue and e² over all the other clusters."""
    own = sums[len(sums) // 2]
    rest = own.sum(axis=0) - own
    uu, ue, ee = (
        rest[:, i, j] - rest[:, 0, i] * rest[:, 0, j] / rest[:, 0, 0] for i, j in PRODUCTS[3:]
    )
    return uu, ue, ee


def _errors(line: Summary, name: str, sums: Floats) -> Errors:
    """CR2 for the line. For r and the SD line, each cluster is left out in turn."""
    units, count = Standardized(line.estimates), sums.shape[1]
    r, rms_ratio, rms_error = units.r[0], units.rms_ratio[0], units.rms_ratio[0] * units.sd_y[0]
    per_sd = np.array([1, line.sd_x / units.sd_x[0]])  # u divides by n, and an SD may not
    in_sds = np.outer(per_sd, per_sd)
    variance, trace, squares = cr2_forms(np.broadcast_to(sums, (3, *sums.shape[1:])))
    forms = variance * in_sds, trace * in_sds, squares * np.multiply.outer(in_sds, in_sds)
    clusters = Clusters(name, count, rms_error, *forms)
    rise_se, df = clusters.error(0, 1)

    uu, ue, ee = _without_each(sums)
    sse = np.maximum(ee - ue * ue / uu, LEAST_LEFT * units.n[0])
    ratio = r / rms_ratio
    fisher_z = np.arcsinh((ratio + ue / uu) * np.sqrt(uu / sse)) - np.arcsinh(ratio)
    growth = rms_ratio * (rms_ratio * (ee - uu) + 2 * r * ue) / uu
    log_sd_ratio = np.log1p(np.maximum(growth, LEAST_LEFT - 1)) / 2
    fisher_z_se, log_sd_ratio_se = (
        np.sqrt(np.nansum(change**2) * (count - 1) / count) for change in (fisher_z, log_sd_ratio)
    )
    # Where a few clusters move the SD line most, as under heavy tails, its df are theirs.
    few = _DF_PER_CLUSTER * np.nansum(log_sd_ratio**2) ** 2 / np.nansum(log_sd_ratio**4)
    correlation = np.nan_to_num(variance[0, 1] / np.sqrt(variance[0, 0] * variance[1, 1]))
    found = rise_se / line.sd_x, df, *clusters.error(1, 0), fisher_z_se, df, log_sd_ratio_se
    return Errors(*found, np.fmin(df, few), correlation, np.float64(METHODS.index("CR2")), clusters)
