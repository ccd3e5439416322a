"""Times one pass of the file reader against a bare Polars scan, on made-up files.

Run: python benchmarks/files.py [ROWS]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from sdline.sources.files import read_table


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def one_pass(path: Path) -> int:
    return sum(map(len, read_table(path, ["x", "y"]).batches()))


def main(rows: int) -> None:
    random = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "site": "s" + pl.Series(random.integers(0, 1000, rows)).cast(pl.String),
            "x": random.normal(50, 10, rows).round(3),
            "y": random.normal(5, 10, rows).round(4),
        }
    )
    european = {"separator": ";", "decimal_comma": True}
    kinds = {
        "CSV": (frame.write_csv, pl.scan_csv),
        "CSV, decimal commas": (
            partial(frame.write_csv, **european),
            partial(pl.scan_csv, **european),
        ),
        "CSV, three decimals after each comma": (
            partial(frame.with_columns(pl.col("y") + 100).write_csv, float_precision=3, **european),
            partial(pl.scan_csv, **european),
        ),
        "Parquet": (frame.write_parquet, pl.scan_parquet),
    }
    print(f"| {rows:,} rows | Reader (s) | Polars, with r (s) |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        for kind, (write, scan) in kinds.items():
            write(path)
            reader = best_seconds(partial(one_pass, path))
            bare = best_seconds(scan(path).select(pl.corr("x", "y")).collect)
            print(f"| {kind} | {reader:.2f} | {bare:.2f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
