"""Made-up points as a two-column CSV, at full precision."""

import csv
import io
from collections.abc import Iterator

from sdline.practice.simulation import Simulation

_ROWS_PER_CHUNK = 50_000


def _heading(name: str, unit: str) -> str:
    text = f"{name} ({unit})" if unit else name
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def csv_chunks(cloud: Simulation) -> Iterator[str]:
    """The CSV in pieces, so that ten million rows are never all held as text."""
    labels, header = cloud.target, io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(
        [_heading(labels.name_x, labels.unit_x), _heading(labels.name_y, labels.unit_y)]
    )
    yield header.getvalue()
    for start in range(0, len(cloud.x), _ROWS_PER_CHUNK):
        rows = slice(start, start + _ROWS_PER_CHUNK)
        pairs = zip(cloud.x[rows].tolist(), cloud.y[rows].tolist(), strict=True)
        yield "".join(f"{x!r},{y!r}\n" for x, y in pairs).replace(".0,", ",").replace(".0\n", "\n")
