from typing import Any

from matplotlib.axes import Axes

from sdline.practice.simulation import Simulation
from sdline.views import plotting
from sdline.views.figures.parts import style


def draw(result: Simulation, ax: Axes, **options: Any) -> Axes:
    result.summary.plot(ax, **options)
    style.entitle(ax, f"Made-up points. {ax.get_title('left')}")
    return ax


def gallery(result: Simulation) -> list[dict[str, Any]]:
    return plotting.gallery(result.summary)


def caption(result: Simulation, **options: Any) -> str:
    return plotting.caption(result.summary, **options)
