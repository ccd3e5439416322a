"""What a fresh process loads, and that threads, forks and a missing cache change nothing."""

import os
import subprocess
import sys
import threading

import pytest

from sdline.core import threads

PAIRS = """
import sys, numpy as np, sdline
x, y = np.random.default_rng(0).random((2, 1_100_000))
y += x
"""


def printed(code, **environment):
    command = [sys.executable, "-c", PAIRS + code]
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


STEPS = """
def loaded(): print(sorted({"numba", "scipy", "polars", "narwhals"} & set(sys.modules)))
for _ in range(2000): sdline.fit(x[:1000], y[:1000]).y_on_x.slope
first = sdline.fit(x, y); loaded()

from numba.core import caching
def refuse(self): raise PermissionError("read-only")
caching._CacheLocator.ensure_cache_path = refuse
second = sdline.fit(x, y)
print("sdline.sums.compiled" in sys.modules, first.moments == second.moments)
from sdline.sums.compiled import _shifted_sums
print(first == second, _shifted_sums.stats.cache_path, len(_shifted_sums.signatures))

import multiprocessing
def slope(_): return sdline.fit(x, y).slope
if "fork" in multiprocessing.get_all_start_methods():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        slopes = [first.slope, second.slope, *pool.map(slope, range(4))]
    print(len(slopes), len(set(slopes)))
"""


@pytest.fixture(scope="module")
def steps():
    """What one process prints, as it fits, compiles with no cache to write to, and forks."""
    return printed(STEPS, NUMBA_NUM_THREADS="2")


def test_numba_waits_for_a_second_long_fit(steps):
    assert steps[:2] == ["[]", "True True"]


def test_the_thread_count_changes_no_digit():
    code = """
counts = np.arange(len(x)) % 3
for n in (10_000, 50_000, len(x)):
    print(sdline.fit(x[:n], y[:n]).moments)
print(sdline.fit(x, y, counts=counts).moments)
"""
    one, five = (printed(code, NUMBA_NUM_THREADS=n, OPENBLAS_NUM_THREADS=n) for n in "15")
    assert one == five


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_worker_fits_after_its_parent(steps):
    assert steps[3:] == ["6 1"]


def test_it_works_where_no_cache_can_be_written(steps):
    assert steps[2] == "True None 1"


@pytest.mark.parametrize("damage", ["cut", "garbage", "zeros", "swapped", "folder", "full"])
def test_a_damaged_cache_is_compiled_afresh(damage, tmp_path, monkeypatch):
    import numba

    from sdline.sums.compiling import kernel

    def double(value):
        return 2 * value

    def compilations():
        compiled = kernel(double)
        assert (compiled(2**60 + 1), compiled(0.25)) == (2**61 + 2, 0.5)
        return compiled.stats.cache_misses.total()

    def no_space(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert (compilations(), compilations()) == (2, 0)
    for pattern in ("*.nbc", "*.nbi"):
        paths = sorted(tmp_path.rglob(pattern))
        saved = [path.read_bytes() for path in paths]
        for path, own, other in zip(paths, saved, saved[::-1], strict=True):
            start = own.find(b"ELF") + 64  # zeros here leave a pickle sound, but not its code
            changed = {"cut": own[:40], "swapped": other if other != own else b""}
            changed["zeros"] = own[:start] + bytes(99) + own[start + 99 :]
            path.write_bytes(changed.get(damage, b"garbage" * 9))
            if damage == "folder":
                path.unlink()
                path.mkdir()
        if damage == "full":
            monkeypatch.setattr(os, "replace", no_space)
        assert compilations() == 2
        assert compilations() == (2 if damage in ("folder", "full") else 0)


def test_an_interruption_abandons_the_remaining_tasks(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 2)
    threads._pool.cache_clear()
    done, interrupted = [], threading.Event()

    def work(task):
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        interrupted.wait()
        done.append(task)

    with pytest.raises(KeyboardInterrupt):
        threads.in_threads(work, range(100))
    interrupted.set()
    threads._pool().shutdown()
    threads._pool.cache_clear()
    assert len(done) <= 1
