"""CR2 errors and Satterthwaite's df (Bell and McCaffrey, 2002), as in R's clubSandwich.

Each cluster's residuals are multiplied by (MM')^(−1/2), where M is its rows of I less the hat
matrix. With X the cluster's rows of (1, u), W their weights and U = [X, WX], that MM' is I + UCU'
for one 4 × 4 matrix C. So all that is needed of a cluster is K = U'U and U'e, whatever its size.
"""

from typing import Any, NamedTuple

import numpy as np

from sdline.core.columns import Floats

_PIECE = 2**12  # clusters at a time
_SINGULAR = 1e-12


class Clusters(NamedTuple):
    """For the error of any mix c of the line's height at the mean of x and its rise per SD."""

    name: str
    count: int  # type: ignore[assignment]
    unit: float
    """Of y, in which `variance` is measured."""
    variance: Floats
    trace: Floats
    squares: Floats
    """The df are `trace`, a form in c of degree 2, squared, over this form of degree 4."""

    def error(self, height: Any, rise: Any) -> tuple[Any, Any]:
        size = np.hypot(height, rise)
        c = np.array([height / size, rise / size])
        cc = np.einsum("i...,j...->...ij", c, c)
        variance, trace = (np.einsum("...ij,ij", cc, form) for form in (self.variance, self.trace))
        df = trace**2 / np.einsum("...ij,...kl,ijkl", cc, cc, self.squares)
        return self.unit * size * np.sqrt(np.maximum(variance, 0)), df


def cr2_forms(sums: Floats) -> tuple[Floats, Floats, Floats]:
    """`variance`, `trace` and `squares`, for the coefficients of 1 and u.

    `sums[k, g]` holds the products of (1, u, e) over cluster g, times the weights to the power k.
    """
    _, weighted, squared = sums[..., :2, :2].sum(axis=1)
    bread, zero = np.linalg.inv(weighted), np.zeros((2, 2))
    c = np.block([[bread @ squared @ bread, -bread], [-bread, zero]])
    target = np.vstack([zero, bread])  # U times this turns y into the coefficients
    variance, trace = np.zeros((2, 2, 2))
    squares, before = np.zeros((2, 2, 2, 2)), np.zeros((1, 4, 2, 4, 2))
    for start in range(0, sums.shape[1], _PIECE):
        own = sums[:, start : start + _PIECE]
        xx = own[..., :2, :2]
        k = np.block([[xx[0], xx[1]], [xx[1], xx[2]]])
        root = _function_of(k, lambda size: np.sqrt(np.maximum(size, 0)))
        adjusted = target + c @ root @ _function_of(root @ c @ root, _adjustment) @ root @ target
        scores = np.einsum("ga,gai->gi", np.hstack([*own[:2, :, :2, 2]]), adjusted)
        variance += scores.T @ scores
        # Given unit errors, two clusters' scores have the covariance z'Cz. Each cluster is paired
        # only with those before it: to pair all, and take its own term away, would cancel.
        z = k @ adjusted
        cz = c @ z
        own_variance = np.swapaxes(adjusted, 1, 2) @ z + np.swapaxes(z, 1, 2) @ cz
        trace += own_variance.sum(axis=0)
        squares += np.tensordot(own_variance, own_variance, (0, 0))
        so_far = np.concatenate([before, _outer(z)]).cumsum(axis=0)
        squares += 2 * np.einsum("aibkajbl->ijkl", np.tensordot(_outer(cz), so_far[:-1], (0, 0)))
        before = so_far[-1:]
    return variance, trace, squares


def _outer(each: Floats) -> Floats:
    return each[:, :, :, None, None] * each[:, None, None]


def _function_of(symmetric: Floats, function: Any) -> Floats:
    sizes, axes = np.linalg.eigh(symmetric)
    return np.asarray((axes * function(sizes)[:, None]) @ np.swapaxes(axes, 1, 2))


def _adjustment(size: Floats) -> Floats:
    """((1 + s)^(−1/2) − 1) / s. Where 1 + s is 0, so is its generalized inverse."""
    root = np.sqrt(np.maximum(1 + size, _SINGULAR))
    return np.where(1 + size > _SINGULAR, -1 / (root * (1 + root)), 1)
