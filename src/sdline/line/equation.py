"""`Line`: a slope and an intercept, in the line's own direction and as drawn."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Line:
    """A line through the point of averages, such as `Summary.x_on_y`. What is undefined is None."""

    slope: float | None
    """In the line's own direction: for the line of x on y, x per y."""
    intercept: float | None
    """What the line predicts where the other variable is 0."""
    drawn_slope: float | None
    """As drawn with x across, so always y per x. A vertical line has none."""
    drawn_intercept: float | None
    """The y at which it crosses x = 0. A vertical line has none."""
