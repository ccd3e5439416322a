"""`fit_groups` against its peers: n, both means, both SDs and r for each group, as a frame.

Run with OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE unset. Times are the best of a few, in ms.
Our groups come back sorted by key; the peers' come back in any order.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import duckdb
import numpy as np
import polars as pl

import sdline

SUMMARIES = ["n", "mean_x", "mean_y", "sd_x", "sd_y", "r"]
TARGET = 2
KEYS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "integer": lambda ids: ids,
    "scattered integer": lambda ids: ids * 2_654_435_761,
    "text": lambda ids: "g" + ids.cast(pl.String),
    "long text": lambda ids: "customer-account-" + ids.cast(pl.String).str.zfill(10),
}
CASES = [
    *((key, 10**power, "normal") for key in ("integer", "text") for power in (1, 3, 5, 6)),
    ("scattered integer", 10**3, "normal"),
    ("long text", 10**3, "normal"),
    ("integer", 10**3, "exact lines in integers"),
    ("integer", 10**3, "exact lines in floats"),
    ("integer", 10**3, "close fit in floats"),
]
SLOWER_CASES = [
    ("scattered integer", 10**6, "normal"),
    ("long text", 10**6, "normal"),
    ("integer", 10**6, "scores 1 to 5"),
]
FIRST_CALL = """
import time, numpy as np, polars as pl, sdline
rng = np.random.default_rng(0)
x, y, key = rng.random({rows}), rng.random({rows}), rng.integers(1000, size={rows})
start = time.perf_counter()
sdline.fit_groups(x, y, by=key).to_frame({columns})
print(round(1000 * (time.perf_counter() - start)))
"""


def made_up(rows: int, key: str, groups: int, values: str) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    x = (
        rng.normal(50, 10, rows)
        if values.endswith(("normal", "floats"))
        else rng.integers(1, 6, rows)
    )
    if values.startswith("exact"):
        y = 3 * x + 2
    elif values.startswith("close"):
        y = 3 * x + 2 + rng.normal(0, 1e-3, rows)
    else:
        y = 0.5 * x + rng.normal(0, 5, rows) if values == "normal" else rng.integers(1, 6, rows)
    keys = KEYS[key](pl.Series(rng.integers(groups, size=rows)))
    return pl.DataFrame({"key": keys, "x": x, "y": y})


def with_polars(frame: pl.DataFrame, engine: Any, r: pl.Expr) -> pl.DataFrame:
    both = pl.col("x", "y")
    summaries = pl.len(), both.mean().name.prefix("mean_"), both.std().name.prefix("sd_")
    return frame.lazy().group_by("key").agg(*summaries, r=r).collect(engine=engine)


def peers(frame: pl.DataFrame) -> dict[str, Callable[[], Any]]:
    database = duckdb.connect()
    database.execute("create table points as select * from frame")
    query = """select key, count(*), avg(x), avg(y), stddev(x), stddev(y), corr(x, y)
               from points group by key"""
    found: dict[str, Callable[[], Any]] = {
        "Polars streaming": partial(with_polars, frame, "streaming", pl.corr("x", "y")),
        "Polars in memory": partial(with_polars, frame, "in-memory", pl.corr("x", "y")),
        "DuckDB": lambda: database.sql(query).to_arrow_table(),
    }
    if find_spec("polars_ds"):
        import polars_ds

        found["polars-ds"] = partial(with_polars, frame, "streaming", polars_ds.corr("x", "y"))
    return found


def ours(frame: Any, columns: list[str] | None = SUMMARIES) -> Any:
    return sdline.fit_groups("x", "y", by="key", data=frame).to_frame(columns)


def best(work: Callable[[], Any], repeats: int) -> float:
    times: list[float] = []
    while len(times) < repeats and sum(times) < 700:
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return min(times)


def row(frame: pl.DataFrame) -> list[str]:
    answer = ours(frame)
    expected = with_polars(frame, "streaming", pl.corr("x", "y")).sort("key")
    assert answer["key"].equals(expected["key"])
    np.testing.assert_allclose(answer["mean_y"], expected["mean_y"], rtol=1e-9)

    others = peers(frame)
    times = {name: best(work, 1) for name, work in others.items()}
    fastest = min(times, key=times.__getitem__)
    theirs = min(times[fastest], best(others[fastest], 5))
    own, whole = best(partial(ours, frame), 6), best(partial(ours, frame, None), 1)
    ratio = f"{theirs / own:.1f}×" + (" (short of target)" if theirs < TARGET * own else "")
    return [f"{own:.0f}", f"{theirs:.0f} {fastest}", ratio, f"{whole:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**7)
    parser.add_argument("--all", action="store_true", help="add cases that take a further minute")
    arguments = parser.parse_args()
    rows = arguments.rows
    print(f"{rows:,} rows in a Polars frame\n")
    print("| keys | groups | values | sdline | fastest peer | ratio | sdline, every column |")
    print("|---|---:|---|---:|---|---|---:|")
    for key, groups, values in CASES + SLOWER_CASES * arguments.all:
        cells = [key, f"{groups:,}", values, *row(made_up(rows, key, groups, values))]
        print(f"| {' | '.join(cells)} |", flush=True)
    script = FIRST_CALL.format(rows=rows, columns=SUMMARIES)
    first = subprocess.check_output([sys.executable, "-c", script], text=True).strip()
    print(f"\nFirst call in a fresh process (1,000 integer keys, kernels cached): {first} ms")


if __name__ == "__main__":
    main()
