"""Under Pyodide there is no Numba, Polars, SciPy or matplotlib. Answers must be the same."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ABSENT = ["matplotlib", "numba", "polars", "scipy"]
PROGRAM = """
import numpy as np, sdline
from sdline import rtm
from sdline.views.report import report_html

five = dict(mean_x=30, sd_x=4, mean_y=9, sd_y=2.5, r=0.85)
cloud = sdline.simulate(**five, n=200, seed=1)
x, y, long = cloud.x, cloud.y, np.arange(3e5)

def outcome(call):
    try:
        result = eval(call)
        return result.to_text(steps=True) + str("<svg" in report_html(result))
    except sdline.SdlineError as error:
        return f"refused: {error}"
"""
ANSWERED = [
    "sdline.solve(**five, n=40, x=34)",
    "sdline.solve(r=0.5, p=0.01)",
    "sdline.solve('x 2 4 5 7\\ny 11 14 13 19', find='spearman,residuals', tail='less')",
    "sdline.check('r(58) = .31, p = .016')",
    "sdline.fit(x, y)",
    "sdline.fit(x, y, precision=x * x, cluster=[at % 7 for at in range(len(x))]).predict_y(30)",
    "sdline.fit(data=sdline.InMemory('a.csv', b'x,y,k\\n1,2,a\\n2,5,b\\n3,4,c'), cluster='k')",
    "sdline.fit_groups(x, y, by=x > x.mean(), precision=x * x)",
    "sdline.fit(long, long % 7 + long)",
    "sdline.fit(x, y).predict_y([30, 34])",
    "sdline.check_shape(sdline.fit(x, y + x**3))",
    "sdline.fit_logs(x, y, log_x=True)",
    "sdline.fit_groups(x, y, by=['a', 'b'] * 100)",
    "sdline.fit_groups(x, y, by=['a', 'b'] * 100, lines='sd', test_slope=1)",
    "sdline.worksheet(count=3, seed=1).key",
    "rtm.expect(rtm.Population(mean_x=60, sd_x=15, r=0.6), lowest='10%')",
    "rtm.effect(x, y, lowest='20%')",
    "rtm.effect([x[::-1], x], y, lowest='20%')",
    "rtm.change(x, y)",
    "rtm.expect(x, y, lowest=0.2)",
    "rtm.shrink(successes=x.round(), trials=y.round() + 50)",
    "rtm.shrink(counts=x.round(), id=np.arange(200) // 2, time=['Dec 2023', 'Jan 2024'] * 100)",
    "sdline.fit(data=sdline.InMemory('a.csv', b'x,y\\n1,2\\n2,5\\n3,4'))",
]
REFUSED = {
    "sdline.fit(x, y).to_frame()": "polars",
    "sdline.fit(x, y).plot()": "matplotlib",
}


@pytest.fixture(scope="module")
def without_them():
    script = f"""
import json, sys
sys.modules.update(dict.fromkeys({ABSENT}))
{PROGRAM}
print(json.dumps({{call: outcome(call) for call in sys.argv[1:]}}))
"""
    command = [sys.executable, "-c", script, *ANSWERED, *REFUSED]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def test_answers_are_the_same(without_them):
    with_them = {}
    exec(PROGRAM, with_them)
    for call in ANSWERED:
        assert without_them[call] == with_them["outcome"](call), call
        assert not without_them[call].startswith("refused"), call


@pytest.mark.parametrize(("call", "library"), REFUSED.items())
def test_what_needs_a_library_names_it(without_them, call, library):
    assert f"needs {library}, which is not installed" in without_them[call]


def test_pyodide_is_asked_for_none_of_them():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    needs = [Requirement(line) for line in project["dependencies"]]
    for platform, expected in (("emscripten", ABSENT), ("linux", []), ("win32", [])):
        here = {"sys_platform": platform}
        assert [n.name for n in needs if n.marker and not n.marker.evaluate(here)] == expected
