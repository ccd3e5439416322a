"""The patterns that the checks can find. It is imported only once one is found."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Curve:
    """The polynomial that fits best, with its r.m.s. error and the line's."""

    degree: int
    rms_error: float
    line_rms_error: float


@dataclass(frozen=True, slots=True)
class Fan:
    """The r.m.s. residual in the lowest, middle and highest third of x; NaN if a third is empty."""

    thirds: tuple[float, float, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class Flagged:
    """Some points, the most extreme first."""

    rows: tuple[int, ...]
    files: tuple[str, ...] = ()
    """Each row's file, where there are several."""
    z_scores: tuple[tuple[float, float], ...]
    precisions: tuple[float, ...]
    """As multiples of the average."""
    pairs: int
    """More than the rows, where these have counts."""
    size: float
    """For outliers, the worst's distance from the others' line, in their residual SDs; it is
    negative below the line. For influential points, their share of the spread in x."""
    slope_without: float | None
    """None where x is constant without them."""
    estimated: bool
    """Whether `slope_without` comes from a sample."""
