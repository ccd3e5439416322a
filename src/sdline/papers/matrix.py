"""What rounding leaves open about a matrix of correlations."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]
_NOISE = 1e-12


@dataclass(frozen=True, slots=True)
class RoundedMatrix:
    printed: Array
    slack: Array
    """How far each true correlation may be from the printed one."""

    def part(self, places: list[int]) -> "RoundedMatrix":
        chosen = np.ix_(places, places)
        return RoundedMatrix(self.printed[chosen], self.slack[chosen])

    @property
    def singular(self) -> bool:
        """Whether, as printed, some weighted sum of the variables has no positive variance."""
        return bool(np.linalg.eigvalsh(self.printed)[0] < _NOISE)

    @property
    def impossible(self) -> bool:
        """Whether some weighted sum has a negative variance however the rounding fell."""
        variances, weights = np.linalg.eigh(self.printed)
        sizes = np.abs(weights[:, 0])
        return bool(variances[0] + sizes @ self.slack @ sizes < -_NOISE)

    def culprits(self) -> list[int]:
        """Variables whose correlations are impossible together, none of which can be spared."""
        if not self.impossible:
            return []
        kept = list(range(len(self.printed)))
        for place in reversed(kept.copy()):
            fewer = [other for other in kept if other != place]
            if fewer and self.part(fewer).impossible:
                kept = fewer
        return kept

    def regress_last(self) -> tuple[Array, Array, tuple[Array, Array] | None]:
        """The last variable's standardized slopes, the predictors' inverse, and their slack.

        That is the Bauer–Skeel bound for the slopes and for the inverse's diagonal. It is None
        where rounding could move them without limit.
        """
        inverse = np.linalg.inv(self.printed[:-1, :-1])
        slopes = inverse @ self.printed[:-1, -1]
        feedback = np.abs(inverse) @ self.slack[:-1, :-1]
        if np.abs(np.linalg.eigvals(feedback)).max() >= 1:
            return slopes, inverse, None
        push = np.abs(inverse) @ self.slack[:-1, -1] + feedback @ np.abs(slopes)
        pushes = np.column_stack([push, feedback @ np.abs(inverse)])
        room = np.linalg.solve(np.eye(len(slopes)) - feedback, pushes)
        return slopes, inverse, (room[:, 0], np.diag(room[:, 1:]))

    def r_squared_range(self, slopes: Array, room: Array) -> tuple[float, float]:
        """1 − R² is the least variance of y − b·x over all b: at `slopes`, or within `room`."""
        r_squared = slopes @ self.printed[:-1, -1]
        near, far = np.append(np.abs(slopes), 1), np.append(np.abs(slopes) + room, 1)
        low, high = r_squared - near @ self.slack @ near, r_squared + far @ self.slack @ far
        return max(0.0, float(low)), min(1.0, float(high))
