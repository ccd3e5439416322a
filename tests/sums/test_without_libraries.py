"""With an import blocked, the answers are those that are given with it."""

import json
import os
import subprocess
import sys

import pytest

from sdline.sums import acceleration

BLOCKING = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[1:]))
from sdline.sums import acceleration
acceleration._SAMPLE_ROWS_FIRST = acceleration._GROUPED_ROWS_FIRST = 0
with_numba = False
"""
START = """
import json, sys, numpy as np, sdline
rng = np.random.default_rng(0)
x, noise = rng.normal(size=(2, 20_000))
y, ids = x + noise + 1, rng.integers(4, size=len(x))
texts = [f"g{at}" for at in ids]
keys = [ids, ids * 2**40, ids / 3, ids > 1, ids.astype("M8[D]"), np.array(texts), texts]
keys += [np.ma.masked_equal(ids, 2), [ids, texts], [key if key != "g1" else None for key in texts]]
"""
ARRAYS = """
found = [sdline.fit(x, y), sdline.fit(x, 3 * x), sdline.fit([1, 2, 4], [2, 3, 9])]
found += [sdline.fit_groups(x, y, by=by) for by in keys]
found += [sdline.fit_groups(x, 3 * x, by=ids, counts=ids + 1), found[3][0]]
"""
FRAMES_AND_FILES = """
import pandas as pd, polars as pl, pyarrow as pa
keys = [pl.Series(texts), pl.Series(texts, dtype=pl.Categorical), pl.Series(ids * 2**40)]
keys += [pd.Series(texts), pd.Categorical(texts), pa.array(texts), pa.array(ids)]
found += [sdline.fit_groups(x, y, by=by) for by in keys]
frame = pl.DataFrame({"x": x, "y": y, "k": texts})
frame.write_csv("a.csv"), frame.write_parquet("a.parquet")
for data in (frame, "a.csv", "a.parquet"):
    found += [sdline.fit("x", "y", data=data), sdline.fit_groups("x", "y", by="k", data=data)]
"""
END = """
assert acceleration.for_one_sample() == acceleration.for_groups(len(x)) == with_numba
assert ("sdline.sums.grouped.compiled" in sys.modules) == with_numba
print(json.dumps([[each.to_text(), each.to_dict()] for each in found]))
"""


def printed(code, blocked, folder):
    command = [sys.executable, "-c", BLOCKING + START + code, *blocked]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.check_output(command, cwd=folder, env=env, text=True)


@pytest.fixture(scope="module")
def without_numba(tmp_path_factory):
    """A line for the arrays, and one for them with the frames and files."""
    code = ARRAYS + END + FRAMES_AND_FILES + END
    return printed(code, ["numba"], tmp_path_factory.mktemp("blocked")).splitlines()


def test_without_numba_no_digit_changes(without_numba, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("_SAMPLE_ROWS_FIRST", "_GROUPED_ROWS_FIRST"):
        monkeypatch.setattr(acceleration, name, 0)
    exec(
        START + ARRAYS + FRAMES_AND_FILES + END, {"acceleration": acceleration, "with_numba": True}
    )
    assert capsys.readouterr().out.splitlines() == without_numba[1:]


def test_lists_and_arrays_need_only_numpy(without_numba, tmp_path):
    def rounded(text):
        return json.loads(text, parse_float=lambda number: f"{float(number):.7g}")

    alone = printed(ARRAYS + END, ["numba", "polars", "scipy", "matplotlib", "pandas"], tmp_path)
    assert rounded(alone) == rounded(without_numba[0])


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_a_frame_says_that_it_needs_polars(library, tmp_path):
    code = f"""
try: sdline.fit_groups(x, y, by=ids).to_frame(library={library!r})
except sdline.SdlineError as error: print(error)
"""
    assert "polars" in printed(code, ["numba", "polars"], tmp_path).lower()
