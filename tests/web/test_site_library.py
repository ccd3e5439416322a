"""The library itself under Pyodide, where NumPy's indices have 32 bits, against this Python."""

import gzip
import json
import re
import subprocess
from functools import partial

import pytest

from tests.test_without_compiled_libraries import ANSWERED, PROGRAM
from tests.web.profiles import LITTLE_OPTIMISING
from tools import build_site

RUN = """
import { loadPyodide } from "pyodide";
const [stdLibURL, folder, program] = process.argv.slice(1);
const pyodide = await loadPyodide({ stdLibURL });
pyodide.mountNodeFS("/packages", folder);
pyodide.pyimport("sys").path.append("/packages");
try {
  pyodide.runPython(program);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
"""
GROUPS, UNITS = "np.arange(200) % 7", "id=np.arange(200) // 4, time=np.arange(200) % 4"
FURTHER = [
    "sdline.fit(x, y, counts=1 + np.arange(200) % 3)",
    "sdline.fit(x.round().astype('i8') + 10**15, y.round().astype('i8'))",
    "sdline.fit(np.arange(200), y.cumsum())",
    "sdline.fit(np.arange(200).astype('M8[D]'), y)",
    f"sdline.fit_groups(x + 1e12, y, by={GROUPS}, counts=1 + {GROUPS})",
    f"sdline.fit_groups(x, y, by=[{GROUPS}, x > 30])[0, True]",
    "sdline.fit_groups(long % 11, long % 7, by=long % 300)",
    "sdline.fit_groups(x.round(), 2 * x.round(), by=x > 30)",
    "sdline.fit(x, y, error_ratio=2, test_slope=0.5, calibrate=[9, 10])",
    "sdline.make_table({'a': x, 'b': y, 'c': x * y})",
    "rtm.effect(x, y, treated=x + y[::-1] < 36)",
    "rtm.effect([x[::-1] + x, x], y, treated=x < 27)",
    "rtm.shrink(counts=x.round(), id=np.arange(200) // 2, time=['spring', 'fall'] * 100)",
    f"rtm.effect(value=x, {UNITS}, start=3, treated=np.arange(200) < 60)",
    "rtm.effect(x.round(), y.round(), exposure=x[::-1], treated=x > 33)",
    "rtm.effect(x[:20], y[:20], population=rtm.Population(mean_x=25, sd_x=4, r=0.6))",
    "rtm.shrink(y, reliability=0.6)",
    f"sdline.fit(x, y, cluster={GROUPS})",
    "sdline.fit(long % 11, long % 7 + long % 11, cluster=long // 1000)",
    f"sdline.fit(x, y, counts=1 + {GROUPS}, cluster=np.arange(200) // 10).predict_y(30)",
    "sdline.fit(x, y, precision=x**2, new_precision=900).predict_y([30, 34])",
    "sdline.check_shape(sdline.fit(x, y + x**3, precision=1 / x))",
    f"sdline.fit_groups(x, y + x**3 * ({GROUPS} == 2), by={GROUPS})",
    "sdline.fit_groups(np.arange(200), y.cumsum(), by=np.arange(200) // 100)",
    f"sdline.fit_groups(x, y, by={GROUPS}, error_ratio=1, test_slope=0.5)",
    "sdline.fit(x, y, error_ratio=1, tail='less', test_slope=1)",
    "sdline.solve(**five, x=34, y_above=11, course='freedman', digits=3, all=True)",
    "rtm.effect(x, y, treated=x[::-1] < 30, randomised=True)",
    "rtm.effect(x, [y, y + x[::-1] / 9], above=33, method='line')",
    f"rtm.effect(value=x, {UNITS}, start=3, treated_units=[1, 5, 9, 30])",
    "rtm.effect(x.round(), y.round(), predicted=x[::-1], predicted_after=9, overdispersion=0.2)",
    "rtm.effect(givens=five | dict(n=40), population_mean=26)",
    "rtm.expect(x, y, above=25, below=29, baselines=2, group_size=12)",
    "rtm.change(x[x > 29], y[x > 29], error_sd=1, selected=True, population_sd=4)",
    "rtm.change(x, y, reliability=0.8, unselected=True)",
    "rtm.case((x, y), 34, 7)",
    "rtm.case((x, y), x[:9], y[::-1][:9], even_spread=True)",
    "rtm.shrink(y, se=x / 30)",
    "rtm.shrink(counts=x.round(), exposure=x[::-1])",
    f"rtm.shrink(y, {UNITS})",
    f"rtm.shrink(successes=x.round(), trials=60, {UNITS})",
]


def words(text, close=float):
    """Lines may wrap apart, and sums taken in another order may differ in their last digits."""
    parts = re.split(r"(\d+(?:\.\d+)?)|\s+", text)
    return [close(float(p)) if re.fullmatch(r"\d+(?:\.\d+)?", p) else p for p in parts if p]


@pytest.mark.site
def test_answers_are_the_same(site_folder, tmp_path):
    for bundle in site_folder.rglob("*.bin"):
        with gzip.open(bundle) as stream:
            for name, size in json.loads(stream.readline()).items():
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_bytes(stream.read(size))
    calls = ANSWERED + FURTHER
    (stdlib,) = site_folder.rglob("python_stdlib.zip")
    command = ["node", LITTLE_OPTIMISING, "--input-type=module", "-e", RUN]
    program = f"{PROGRAM}\nimport json\nprint(json.dumps({{c: outcome(c) for c in {calls}}}))"
    command += [stdlib, tmp_path, program]
    ran = subprocess.run(command, cwd=build_site.fetch(), capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    exec(PROGRAM, here := {})
    found, expected = json.loads(ran.stdout), {call: here["outcome"](call) for call in calls}
    assert not [text for text in expected.values() if text.startswith("refused")]
    for call in calls:
        assert words(found[call]) == words(expected[call], partial(pytest.approx, rel=1e-13)), call
