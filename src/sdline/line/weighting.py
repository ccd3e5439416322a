"""What a fit's weights mean: counts of identical rows, or precisions (inverse variances).

Precisions are scaled to average 1. The formulas for unweighted rows then give weighted least
squares, and every spread about the line is that of a row of average precision.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from sdline.core import validation
from sdline.core.errors import SdlineError
from sdline.core.options import option

if TYPE_CHECKING:
    from sdline.core.blocks import Block
    from sdline.line.summary import Summary


class Weights(NamedTuple):
    name: str
    """Of the column."""
    precision: bool
    mean: Any = 1.0
    """The average precision. For groups, an array of each one's own."""

    @classmethod
    def of(cls, block: Block) -> Weights | None:
        return block.weights and cls(block.weights.name, block.precision)

    def quantities(self, residual_sd: Any) -> dict[str, Any]:
        """`sigma` is R's: the residual SD of a row whose precision is 1."""
        if not self.precision:
            return {"weighting": "counts"}
        sigma = None if residual_sd is None else residual_sd * self.mean**0.5
        return {"weighting": "precision", "mean_precision": self.mean, "sigma": sigma}

    def sentence(self) -> str:
        if self.precision:
            return f"Rows are weighted by {self.name}, taken as inverse variances."
        return f"Each row stands for as many identical rows as {self.name} says."


def pair_roles(x: Any, y: Any, counts: Any, precision: Any) -> dict[str, Any]:
    if counts is not None and precision is not None:
        raise SdlineError(
            f"Give {option('counts')} or {option('precision')}, not both.", about="precision"
        )
    weights = {"counts": counts, "precision": precision}
    return {"x": x, "y": y} | {role: w for role, w in weights.items() if w is not None}


def refuse_weights(options: Any) -> None:
    """Other programs give the word either meaning, and the two differ vastly in their p."""
    if options.pop("weights", None) is not None:
        raise SdlineError(
            f"{option('weights')} could mean two things. Use {option('counts')} for numbers of "
            f"identical rows, or {option('precision')} for inverse variances, as in R's lm.",
            about="weights",
        )


class NewCase(NamedTuple):
    """What is assumed of a case that is yet to be measured."""

    variance: Any = 1.0
    """As a multiple of the residual SD's square."""
    assumption: str = ""


def new_case(s: Summary, z_x: Any, given: Any, noun: str = "new case") -> NewCase:
    """Its precision is `given`; or the rows' at `z_x`, if theirs depends on x; or their average."""
    weights = s.precision_weights
    if weights is None:
        if given is not None:
            raise SdlineError(
                f"{option('new_precision')} is for a fit with {option('precision')}.",
                about="new_precision",
            )
        return NewCase()
    if given is not None:
        precision = validation.positive("new_precision", given)
        return NewCase(weights.mean / precision, f"The {noun} has a precision of {precision:.4g}.")
    relative, which = _precision_at(s, z_x), f"the precision of the rows at its {s.name_x}"
    if relative is None:
        relative, which = 1.0, "the rows' average precision"
    value = "" if getattr(relative, "ndim", 0) else f", {relative * weights.mean:,.4g}"
    advice = f"{option('new_precision')} gives its own."
    return NewCase(1 / relative, f"The {noun} is taken to have {which}{value}; {advice}")


def _precision_at(s: Summary, z_x: Any) -> Any:
    """None unless precision is a function of x, as 1/x² is, or is set for each repeated x."""
    import numpy as np

    from sdline.line.sampling import scatter_of

    if s.cloud is None:
        return None
    points = scatter_of(s)
    with np.errstate(all="ignore"):
        z, first, place = np.unique(points.z_scores(s)[0], return_index=True, return_inverse=True)
    each = np.broadcast_to(points.precisions, place.shape)
    steps = np.diff(each[first])
    one_way = (steps >= 0).all() or (steps <= 0).all()
    if not (steps.any() and (each[first][place] == each).all()):
        return None
    if not (one_way or 2 * len(z) <= len(each)):
        return None
    with np.errstate(all="ignore"):
        return np.interp(z_x, z, each[first] ** -0.5) ** -2  # the SD is linear between rows
