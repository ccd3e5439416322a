"""Time to draw and save figures, and their sizes. Run: python benchmarks/figures.py"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import sdline
from sdline.views import plotting


def best(work: Callable[[], object], times: int = 3) -> float:
    durations = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        durations.append(time.perf_counter() - start)
    return min(durations)


def main() -> None:
    five = sdline.Summary(mean_x=30, sd_x=4, mean_y=9, sd_y=2.5, r=0.85)
    x, noise = np.random.default_rng(0).normal(size=(2, 10_000_000))
    dense = sdline.fit(x, x + noise)
    print("| work | best of 3 | size |\n|---|---:|---:|")
    slider = partial(plotting.svg, five, limits=((15, 45), (0, 18)))
    print(
        f"| five summaries, fixed limits, SVG | {best(slider):.3f} s | {len(slider()) // 1000} kB |"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in ("lines.png", "lines.svg", "lines.pdf", "averages.svg", "residuals.svg"):
            path = Path(folder, name)
            seconds = best(partial(plotting.save_plot, dense, path, kind=path.stem))
            size = path.stat().st_size // 1000
            print(f"| 10 million points, {name} | {seconds:.2f} s | {size} kB |")
    print(f"| 10 million points, check_shape | {best(lambda: sdline.check_shape(dense)):.2f} s | |")


if __name__ == "__main__":
    main()
