"""A solution's figure: its lines if the five numbers follow, or its z-scores if only r does."""

from typing import Any

from matplotlib.axes import Axes

from sdline.core.errors import SdlineError
from sdline.core.summary import Summary
from sdline.solver.solution import Solution
from sdline.views.figures import summary


def draw(result: Solution, ax: Axes, **options: Any) -> Axes:
    if result.summary is not None:
        case = {"x": result.x, "y": result.y if result.x is None else None}
        return summary.draw(result.summary, ax, **case | options)
    if not gallery(result) or options.get("kind", "z") != "z":
        raise SdlineError(
            "This figure needs both means, both SDs and r, and they do not follow from the givens. "
            "With r alone, the figure in z-scores can be drawn."
        )
    standard = Summary(mean_x=0, sd_x=1, mean_y=0, sd_y=1, r=result.r)
    standard = standard.named(result.labels.name_x, result.labels.name_y)
    case = {"x": result.z_x, "y": result.z_y if result.z_x is None else None, "kind": "z"}
    return summary.draw(standard, ax, **case | options)


def gallery(result: Solution) -> list[dict[str, Any]]:
    if result.summary is not None:
        return summary.gallery(result.summary)
    return [{"kind": "z"}] * (result.r is not None and abs(result.r) <= 1 and not result.conflicts)


def size(result: Solution, **options: Any) -> tuple[float, float]:
    return summary.size(result, **{"kind": "lines" if result.summary else "z"} | options)


caption = summary.caption
