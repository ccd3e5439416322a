"""How long a solve takes in the library, and how long the command takes to start and answer."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import sdline

FIVE = {"mean_x": 30, "sd_x": 4, "mean_y": 9, "sd_y": 2.5, "r": 0.85}
SUMS = {"sum_x": 14.2, "sum_y": 49.6, "sum_xx": 26.3, "sum_yy": 333.86, "sum_xy": 91.73}
PROBLEMS: dict[str, dict[str, Any]] = {
    "five summaries and x": FIVE | {"x": 34},
    "r from a slope": {"slope": 0.32, "sd_x": 5, "sd_y": 2},
    "raw sums, n and x": SUMS | {"n": 10, "x": 2},
    "two equations": {"line": ["8x-10y+66=0", "40x-18y=214"], "var_x": 9},
    "both signs of r": {"r_squared": 0.64, "sd_x": 2, "sd_y": 3},
    "a repeated, rounded given": FIVE | {"slope": 0.53},
    "a conflict": {"sd_x": "5.0", "sd_y": "2.0", "slope": "0.60"},
    "n from t and p": {"t": 2.0207, "p": 0.0489},
    "solved numerically": {"n": 20, "slope": 0.8, "sd_y": 2.5, "sd_change": 2.0},
}


def median_ms(work: Callable[[], object], repeats: int) -> float:
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def as_text(givens: dict[str, Any]) -> str:
    return sdline.solve(givens).to_text(steps=True)


def python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def main() -> None:
    print("| Problem | Solved, with steps (ms) | And printed (ms) |\n|---|---|---|")
    for name, givens in PROBLEMS.items():
        solved, printed = (median_ms(partial(f, givens), 21) for f in (sdline.solve, as_text))
        print(f"| {name} | {solved:.1f} | {printed:.1f} |")
    typed = [f"{name}={value}" for name, value in FIVE.items()]
    command = median_ms(partial(python, "-m", "sdline", "solve", *typed, "x=34"), 9)
    scipy = median_ms(partial(python, "-c", "import scipy.stats"), 9)
    print(f"\nsdline solve: {command:.0f} ms; import scipy.stats: {scipy:.0f} ms")


if __name__ == "__main__":
    main()
