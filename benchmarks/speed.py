"""Time `fit` beside its peers, in one run, and mark the rows that miss their target.

    python benchmarks/speed.py [--quick] [--only warm|fresh|files|memory]

Every peer computes two means, two SDs and r, from the container that suits it best, with no
conversion on its clock. Each answer is checked against the others. The data is made up.
"""

import argparse
import compileall
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.stats import linregress

import sdline

FIVE_SQL = "avg(x), avg(y), stddev(x), stddev(y), corr(x, y)"
FIVE_POLARS = (
    "pl.col('x', 'y').mean(), pl.col('x', 'y').std().name.prefix('sd'), "
    "pl.corr('x', 'y').alias('r')"
)
FIVE = (
    pl.col("x", "y").mean(),
    pl.col("x", "y").std().name.prefix("sd"),
    pl.corr("x", "y").alias("r"),
)
ROWS_AT_A_TIME = 10**6


def pairs(n: int, seed: int = 0) -> tuple[Any, Any]:
    generator = np.random.default_rng(seed)
    x, y = generator.normal(30, 4, n), generator.normal(-6, 1.3, n)
    for start in range(0, n, ROWS_AT_A_TIME):
        y[start : start + ROWS_AT_A_TIME] += 0.5 * x[start : start + ROWS_AT_A_TIME]
    return x, y


def race(runners: dict[str, Callable[[], float]], seconds: float, rounds: int) -> dict[str, float]:
    """Best times. The runners take turns, so that a busy moment does not fall on one alone."""
    best, slopes = dict.fromkeys(runners, math.inf), {}
    for _ in range(rounds):
        for name, run in runners.items():
            if best[name] < math.inf and best[name] > max(seconds, 8 * min(best.values())):
                continue  # slow, and out of the running
            until = time.perf_counter() + seconds / rounds
            while True:
                start = time.perf_counter()
                slopes[name] = run()
                best[name] = min(best[name], time.perf_counter() - start)
                if time.perf_counter() > until:
                    break
    for name, slope in slopes.items():
        if not math.isclose(slope, next(iter(slopes.values())), rel_tol=1e-3):
            raise SystemExit(f"{name} disagrees: {slopes}")
    return best


def slope_of(five: Any) -> float:
    _, _, sd_x, sd_y, r = five
    return float(r * sd_y / sd_x)


def peers(x: Any, y: Any, *, missing: bool = False, lean: bool = False) -> dict[str, Any]:
    """`lean` leaves out those that would copy the columns."""
    frame = pl.DataFrame({"x": x, "y": y}, nan_to_null=missing)
    table, connection = frame.to_arrow(), duckdb.connect()
    connection.register("pairs", table)
    lazy = frame.lazy().drop_nulls() if missing else frame.lazy()
    where = "where x is not null and y is not null" if missing else ""

    def complete() -> tuple[Any, Any]:
        keep = ~(np.isnan(x) | np.isnan(y)) if missing else slice(None)
        return x[keep], y[keep]

    def with_numpy() -> float:
        a, b = complete()
        u, v = a - a.mean(), b - b.mean()
        return float(u @ v / (u @ u) + 0 * (v @ v))

    runners = {
        "Polars": lambda: slope_of((frame.drop_nulls() if missing else frame).select(FIVE).row(0)),
        "Polars streaming": lambda: slope_of(lazy.select(FIVE).collect(engine="streaming").row(0)),
        "DuckDB": lambda: slope_of(
            connection.sql(f"select {FIVE_SQL} from pairs {where}").fetchall()[0]
        ),
    }
    if not lean:
        runners |= {"linregress": lambda: linregress(*complete()).slope, "NumPy": with_numpy}
    if find_spec("polars_ds") and not lean:
        import polars_ds

        five = [*FIVE[:2], polars_ds.corr("x", "y").alias("r")]
        runners["polars-ds"] = lambda: slope_of(lazy.select(five).collect().row(0))
    return runners


def fitter(x: Any, y: Any, data: Any = None) -> Callable[[], Any]:
    return lambda: sdline.fit(x, y, data=data).y_on_x.slope


def containers(x: Any, y: Any, *, missing: bool = False, lean: bool = False) -> dict[str, Any]:
    arrow = [pa.array(v, from_pandas=missing) for v in (x, y)]
    chunks = [
        pa.chunked_array([v[at : at + 2**17] for at in range(0, len(v), 2**17)]) for v in arrow
    ]
    runners = {
        "NumPy": fitter(x, y),
        "pandas": fitter(*(pd.Series(v, copy=False) for v in (x, y))),
        "Polars": fitter(*map(pl.from_arrow, arrow)),
        "Arrow chunks": fitter(*chunks),
    }
    return {f"from {name}": run for name, run in runners.items()}


def clock(seconds: float) -> str:
    size, unit = next((s, u) for s, u in ((1, "s"), (1e-3, "ms"), (0, "µs")) if seconds >= s)
    return f"{seconds / (size or 1e-6):.3g} {unit}"


def show(work: str, ours: float, peer: str, theirs: float, target: float | None) -> None:
    ratio = theirs / ours
    verdict = "" if target is None else f"{target:.2g}× " + ("met" if ratio >= target else "MISSED")
    verdict += " (we lose)" if ratio < 1 else ""
    cells = work, clock(ours), peer, clock(theirs), f"{ratio:.2f}×", verdict.strip()
    print("| {:<50} | {:>8} | {:<22} | {:>8} | {:>7} | {} |".format(*cells), flush=True)


def compare(work: str, ours: dict[str, Any], others: dict[str, Any], target: float | None) -> None:
    for run in ours.values():
        run()  # first calls are timed apart
    times = race(ours | others, seconds=0.1, rounds=4)
    fastest = min(others, key=times.__getitem__)
    for name in ours:
        show(f"{work} {name}".strip(), times[name], fastest, times[fastest], target)


def short_frames(n: int) -> None:
    """Here Polars starts from the same frame, and so has to convert one that is not its own."""
    for missing in (False, True):
        x, y = pairs(n)
        if missing:
            x[::97] = y[::101] = np.nan
        own = pl.DataFrame({"x": x, "y": y}, nan_to_null=True)
        for name, frame, convert in (
            ("Polars", own, lambda same: same),
            ("pandas", own.to_pandas(), pl.from_pandas),
            ("Arrow", own.to_arrow(), pl.from_arrow),
        ):

            def theirs(frame: Any = frame, convert: Any = convert, drop: bool = missing) -> float:
                pairs = convert(frame)
                return slope_of((pairs.drop_nulls() if drop else pairs).select(FIVE).row(0))

            times = race({"ours": fitter("x", "y", frame), "theirs": theirs}, 0.1, 4)
            work = f"{n:,} pairs{', 2% missing,' * missing} in a frame of {name}"
            show(work, times["ours"], "Polars", times["theirs"], 1)


def warm(quick: bool) -> None:
    for n in (100, 1000, 10_000):
        x, y = pairs(n)
        others = peers(x, y)
        ours = {"ours": fitter(x, y)}
        times = race(ours | {name: others[name] for name in ("Polars", "linregress")}, 0.2, 8)
        for peer, target in (("Polars", 1), ("linregress", 4)):
            show(f"{n:,} pairs", times["ours"], peer, times[peer], target)
        short_frames(n)
    x, y = pairs(10**5)
    compare("100,000 pairs", {"": fitter(x, y)}, peers(x, y), None)

    for millions in (1, 10) if quick else (1, 20, 100):
        x, y = pairs(millions * 10**6)
        work, lean = f"{millions} million", millions > 20
        compare(work, containers(x, y), peers(x, y, lean=lean), 3)
        if not lean:
            for kind, (a, b) in other_kinds(x, y):
                compare(f"{work}, {kind}", {"": fitter(a, b)}, peers(a, b), None)
        x[::97] = y[::101] = np.nan
        ours = containers(x, y, missing=True)
        compare(f"{work}, 2% missing,", ours, peers(x, y, missing=True, lean=lean), 3)


def other_kinds(x: Any, y: Any) -> Iterator[tuple[str, tuple[Any, Any]]]:
    yield "float32", (x.astype(np.float32), y.astype(np.float32))
    whole = (x * 1000).astype(np.int64)
    yield "int64", (whole, (y * 1000).astype(np.int64))
    steps = np.arange(len(x))
    yield "close fit (residuals)", (steps, 3 * steps + y - y.mean())
    yield "line but for rounding (residuals)", (x, 0.3 * x + 1)
    yield "exact line (exact sums)", (whole, 3 * whole + 2)


def python(code: str, **environment: str) -> Callable[[], float]:
    """A whole process, whose last line of output is the slope."""
    command = [sys.executable, "-c", code]
    return lambda: float(subprocess.check_output(command, env=os.environ | environment).split()[-1])


def fresh(quick: bool) -> None:
    make = (
        "import numpy as np; g = np.random.default_rng(0); x = g.random({0}); y = g.random({0}); "
    )
    make += "y += x; "
    for n, target in ((1000, 2), (10**6, 1), (10**7 if quick else 5 * 10**7, 1)):
        ours = make.format(n) + "import sdline; print(sdline.fit(x, y).y_on_x.slope)"
        theirs = make.format(n) + "from scipy.stats import linregress as f; print(f(x, y).slope)"
        times = race({"ours": python(ours), "theirs": python(theirs)}, 0, 2 if quick else 3)
        show(f"fresh process, {n:,} pairs", times["ours"], "linregress", times["theirs"], target)


def first_calls() -> None:
    code = (
        "import time, numpy as np, sdline; x, y = np.random.default_rng(0).random((2, 10**6))\n"
        "for _ in range(3): t = time.perf_counter(); sdline.fit(x, x + y); "
        "print(time.perf_counter() - t)"
    )
    with tempfile.TemporaryDirectory() as cache:
        for state in ("nothing compiled yet", "compiled code cached"):
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            times = subprocess.check_output([sys.executable, "-c", code], env=environment).split()
            first, second, third = (clock(float(text)) for text in times)
            print(
                f"1 million pairs, {state}: first call {first} (imports, NumPy), "
                f"second {second} (loads Numba), third {third}."
            )


def write_files(folder: Path, millions: int, suffixes: tuple[str, ...]) -> list[Path]:
    paths = [folder / f"{millions}{suffix}" for suffix in suffixes]
    schema = pa.schema({"x": pa.float64(), "y": pa.float64()})
    for path in paths:
        parts = (pl.DataFrame(pairs(ROWS_AT_A_TIME, seed), ["x", "y"]) for seed in range(millions))
        if path.suffix == ".csv":
            with path.open("wb") as file:
                for at, part in enumerate(parts):
                    part.write_csv(file, include_header=at == 0, float_precision=6)
        else:
            with pq.ParquetWriter(path, schema, use_dictionary=False) as writer:
                for part in parts:
                    writer.write_table(part.to_arrow())
    return paths


def command(path: Path) -> list[str]:
    return [sys.executable, "-m", "sdline", "fit", str(path), "-x", "x", "-y", "y"]


def short_file(folder: Path) -> None:
    path = folder / "short.csv"
    pl.DataFrame(pairs(60), ["x", "y"]).write_csv(path, float_precision=2)
    script = python(
        "import pandas as pd; from scipy.stats import linregress; "
        f"d = pd.read_csv({str(path)!r}); print(linregress(d.x, d.y).slope)"
    )
    for work, more in (("", ()), (", with a report", ("--report", str(folder / "report.html")))):
        times = race({"ours": fit_command(path, *more), "theirs": script}, 0, 7)
        target = None if more else 4
        show(f"sdline fit, 60 rows{work}", times["ours"], "pandas, SciPy", times["theirs"], target)


def fit_command(path: Path, *options: str) -> Callable[[], float]:
    """The plain answer is timed, and its slope is taken from the JSON beforehand."""
    slope = json.loads(subprocess.check_output([*command(path), "--json"]))["slope"]

    def run() -> float:
        subprocess.run([*command(path), *options], check=True, capture_output=True)
        return slope

    return run


def files(quick: bool, folder: Path) -> None:
    short_file(folder)
    for path in write_files(folder, 10, (".csv", ".parquet")):
        kind, name = path.suffix[1:], repr(str(path))
        finish = "; print(s[4] * s[3] / s[2])"
        runners = {
            "ours": fit_command(path),
            "pandas and SciPy": python(
                "import pandas as pd; from scipy.stats import linregress; "
                f"d = pd.read_{kind}({name}); print(linregress(d.x, d.y).slope)"
            ),
            "Polars one-liner": python(
                f"import polars as pl; s = pl.scan_{kind}({name}).select({FIVE_POLARS})"
                f".collect(engine='streaming').row(0){finish}"
            ),
            "DuckDB one-liner": python(
                f'import duckdb; s = duckdb.sql("select {FIVE_SQL} from {name}")'
                f".fetchall()[0]{finish}"
            ),
        }
        times = race(runners, 0, 1 if quick else 3)
        bare = min(("Polars one-liner", "DuckDB one-liner"), key=times.__getitem__)
        for peer, target in (("pandas and SciPy", 2), (bare, 0.8)):
            show(f"sdline fit, 10 million rows of {kind}", times["ours"], peer, times[peer], target)
        path.unlink()


def memory(quick: bool, folder: Path) -> None:
    # A child's peak counts what it inherits from this large process, so a small one starts it.
    measure = (
        "import resource, subprocess, sys, time; t = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
        "print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    for millions in (5, 20) if quick else (10, 30, 100):
        for suffix in (".csv", ".parquet"):
            (path,) = write_files(folder, millions, (suffix,))
            output = subprocess.check_output([sys.executable, "-c", measure, *command(path)])
            seconds, peak = map(float, output.split())
            megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
            print(f"{millions} million rows of {suffix[1:]}: {clock(seconds)}, {megabytes:.0f} MB.")
            path.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="smaller sizes and fewer rounds")
    parser.add_argument("--only", choices=["warm", "fresh", "files", "memory"])
    options = parser.parse_args()
    compileall.compile_dir(sdline.__path__[0], quiet=1)  # as installing did for the peers
    print("| Work | sdline | Peer | Its time | Ratio | Target |\n|---|--:|---|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        if options.only in (None, "warm"):
            warm(options.quick)
        if options.only in (None, "files"):
            files(options.quick, Path(folder))
        if options.only in (None, "fresh"):
            fresh(options.quick)
            print()
            first_calls()
        if options.only in (None, "memory"):
            print("\nTime and peak memory of sdline fit:")
            memory(options.quick, Path(folder))


if __name__ == "__main__":
    main()
