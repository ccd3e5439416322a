"""Several panels inside one axes, so that a figure of many parts still takes `ax=`."""

from matplotlib.axes import Axes

from sdline.views.figures.parts import style

_GAP_ACROSS = 16.0  # in points


def panels(ax: Axes, count: int, columns: int, gap_down: float = 0) -> list[Axes]:
    """In reading order. `ax` itself becomes a blank holder."""
    rows = -(-count // columns)
    across, down = (
        gap / side for gap, side in zip((_GAP_ACROSS, gap_down), style.room(ax), strict=True)
    )
    across, down = min(across, 0.3 / columns), min(down, 0.4 / rows)
    width, height = (1 + across) / columns, (1 + down) / rows
    ax.set(xticks=[], yticks=[], frame_on=False)
    return [
        ax.inset_axes(
            (
                at % columns * width,
                (rows - 1 - at // columns) * height,
                width - across,
                height - down,
            )
        )
        for at in range(count)
    ]


def share_y_with_left(ax: Axes) -> None:
    """Leave the y axis to be read off the first panel of the row."""
    ax.tick_params(labelleft=False)
    ax.set_ylabel("")
    ax.yaxis.get_offset_text().set_visible(False)
