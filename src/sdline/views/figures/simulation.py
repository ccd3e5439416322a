from typing import TYPE_CHECKING, Any

from sdline.practice.simulation import Simulation

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw(result: Simulation, ax: "Axes", **options: Any) -> "Axes":
    return result.summary.plot(ax, **options)
