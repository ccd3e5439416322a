from typing import Any

from matplotlib.axes import Axes

from sdline.sources.paper.pair import Pair
from sdline.views.figures import summary


def draw(result: Pair, ax: Axes, **options: Any) -> Axes:
    return summary.draw(result.summary, ax, **options)


def gallery(result: Pair) -> list[dict[str, Any]]:
    return summary.gallery(result.summary)


size, caption = summary.size, summary.caption
