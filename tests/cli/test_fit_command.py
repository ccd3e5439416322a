import io
import json
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy.stats import linregress

import sdline
from sdline.cli import fit_progress
from sdline.sources.files import InMemory, ReadOptions
from tests.cases import load

ROWS = "length (cm),mass,site,count\n1,2,a,1\n2,1,a,2\n3,4,a,1\n4,3,b,3\n5,7,b,1\n6,5,b,1\n7,,b,1\n"
COLUMNS = ("-x", "length (cm)", "-y", "mass")
PEER = linregress([1, 2, 3, 4, 5, 6], [2, 1, 4, 3, 7, 5])
CLASSIC = [case for case in load("files") if case["file"].startswith("classic/")]


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text(ROWS)
    return "rows.csv"


@pytest.mark.parametrize("case", CLASSIC, ids=lambda case: f"{case['file']}-{case['y']}")
def test_classic_files(case, reference_data, cli):
    path, where = reference_data / case["file"], case.get("where", {})
    conditions = [f"{name}={value}" for name, value in where.items()]
    weights = case.get("weights")
    reading = ReadOptions(where=conditions)
    summary = sdline.fit(case["x"], case["y"], data=path, counts=weights, reading=reading)
    options = [f"--where={condition}" for condition in conditions]
    options += ["--counts", weights] if weights else []
    printed = cli("fit", path, "-x", case["x"], "-y", case["y"], "--json", *options).json
    digits = 1e-12 if "Norris" in case["file"] else 1e-9
    for answer in (summary.to_dict(), printed):
        for name, expected in case["expect"].items():
            assert answer[name] == pytest.approx(expected, rel=digits, abs=0), name


def test_an_upload_keeps_its_units_rows_and_count_of_dropped():
    upload = InMemory("rows.csv", b"length,mass\ncm,kg\n1,2\n2,1\n5,\n3,4\n")
    summary = sdline.fit("length", "mass", data=upload, name_y="m")
    assert summary.slope == pytest.approx(1)
    assert (summary.dropped, summary.unit_x, summary.name_y) == (1, "cm", "m")
    assert summary.cloud.points().rows.tolist() == [3, 4, 6]


def test_a_second_pass_does_not_sample_rows_twice():
    summary = sdline.fit(data=InMemory("flat.csv", b"x,y\n-2,4\n-1,1\n0,0\n1,1\n2,4\n"))
    assert (summary.r, len(summary.cloud.points().x)) == (0, 5)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_long_file_agrees_with_scipy(suffix, tmp_path):
    generator = np.random.default_rng(0)
    steps = np.arange(600_000)
    y = generator.normal(steps, 1e5)
    path = tmp_path / f"long.{suffix}"
    getattr(pl.DataFrame({"x": 10**15 + steps, "y": y}), f"write_{suffix}")(path)
    summary, peer = sdline.fit("x", "y", data=path), linregress(steps, y)
    assert (summary.slope, summary.slope_se) == pytest.approx((peer.slope, peer.stderr), rel=1e-11)
    assert summary.cloud.points().sampled


def test_an_infinity_is_refused_with_the_files_row():
    with pytest.raises(sdline.SdlineError, match=r"row 3\b"):
        sdline.fit("x", "y", data=InMemory("a.csv", b"x,y\n1,2\n2,inf\n3,5\n"))


def test_predictions_go_both_ways(cli, file):
    answer = cli("fit", file, *COLUMNS, "--predict", "x=10", "y=4", "--json").json
    back = linregress([2, 1, 4, 3, 7, 5], [1, 2, 3, 4, 5, 6])
    assert answer["predicted_y"] == pytest.approx(PEER.intercept + 10 * PEER.slope)
    assert answer["predicted_x"] == pytest.approx(back.intercept + 4 * back.slope)
    assert np.mean(answer["mean_ci"]) == pytest.approx(answer["predicted_y"])
    assert "extrapolation" in [finding["kind"] for finding in answer["findings"]]
    several = cli("fit", file, *COLUMNS, "x=2", "x=7/2", "--json").json["predicted_y"]
    assert several == pytest.approx([PEER.intercept + x * PEER.slope for x in (2, 3.5)])


def test_a_date_is_predicted_from(cli, tmp_path):
    path = tmp_path / "days.csv"
    path.write_text("day,y\n2024-01-01,1\n2024-01-02,3\n2024-01-04,7\n")
    answer = cli("fit", path, "-x", "day", "-y", "y", "x=2024-01-03", "--json").json
    assert (answer["slope"], answer["predicted_y"]) == (2, 5)


def test_weights_ddof_and_saving(cli, file):
    ran = cli("fit", file, *COLUMNS, "--counts", "count", "--ddof", "0", "--save", "s.json")
    saved = sdline.Summary.load("s.json")
    assert (ran.status, saved.n) == (0, 9)
    assert saved.sd_x == pytest.approx(np.std([1, 2, 2, 3, 4, 4, 4, 5, 6]))


def test_apa(cli, file):
    (sentence,) = cli("fit", file, *COLUMNS, "--apa").out.splitlines()
    se = cli("fit", file, *COLUMNS, "--json").json["robust"]["slope_se"]
    assert f"b = {PEER.slope:.2f}, SE = {se:.2f}" in sentence


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(ROWS.encode())))
    assert cli("fit", "-", *COLUMNS, "--json").json["slope"] == pytest.approx(PEER.slope)


@pytest.mark.parametrize("name", ["fits.csv", "fits.parquet", "fits.json"])
def test_a_table_of_groups_is_saved(cli, file, name):
    assert cli("fit", file, *COLUMNS, "--by", "site", "--output", name).status == 0
    table = getattr(pl, f"read_{name.partition('.')[2]}")(name)
    assert table["site"].to_list() == ["a", "b"]
    assert table["slope"].to_list() == pytest.approx([1, 1])


def test_the_shape_is_checked_by_default_and_logs_mend_a_curve(cli, tmp_path):
    path, x = tmp_path / "growth.csv", np.arange(1, 41)
    y = np.exp(0.1 * x + np.random.default_rng(0).normal(0, 0.02, 40))
    pl.DataFrame({"x": x, "y": y}).write_csv(path)

    def kinds(*options):
        return [
            finding["kind"] for finding in cli("fit", path, "--json", *options).json["findings"]
        ]

    assert "curved" in kinds()
    assert "curved" not in kinds("--no-checks") + kinds("--log-y")


def test_a_database_table(cli, file):
    connection = duckdb.connect("zoo.db")
    connection.execute("create table t (a real, b real)")
    connection.executemany("insert into t values (?, ?)", [(1, 2), (2, 1), (3, 4)])
    connection.commit()
    connection.close()
    answer = cli("fit", "duckdb://zoo.db", "--table", "t", "-x", "a", "-y", "b", "--json").json
    assert answer["slope"] == pytest.approx(1)
    assert [finding["kind"] for finding in answer["findings"]] == ["unchecked"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-x", "lenght (cm)", "-y", "mass"], "Did you mean"),
        ([*COLUMNS, "--cuonts", "count"], "--counts"),
        ([*COLUMNS, "--save", "rows.csv"], "is an input file"),
        ([*COLUMNS, "--by", "site", "--output", "rows.csv"], "is an input file"),
        ([*COLUMNS, "--by", "site", "--output", "fits.doc"], "Cannot save a table"),
        ([*COLUMNS, "--by", "site", "x=3"], "is for one line"),
        ([*COLUMNS, "--output", "fits.csv"], "Add --by"),
        ([*COLUMNS, "--predict", "z=3"], "Type x=3"),
        ([*COLUMNS, "x=2024-13-01"], "not a date"),
        ([*COLUMNS, "--table", "t"], "database URL"),
        ([*COLUMNS, "--apa", "--json"], "does not go with"),
        ([*COLUMNS, "--ddof", "2"], "ddof is 2"),
    ],
)
def test_bad_input_gets_one_line(cli, file, arguments, message):
    ran = cli("fit", file, *arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(cli, file, monkeypatch, terminal):
    monkeypatch.setattr(fit_progress, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr("sdline.sources.files.opening._SMALL", 0)  # as if it were long
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    ran = cli("fit", file, *COLUMNS, "--json")
    assert json.loads(ran.out)["n"] == 6
    assert ("7 rows" in ran.err) == terminal


def test_a_frame_needs_its_columns_named():
    with pytest.raises(sdline.SdlineError, match="Name the columns"):
        sdline.fit(data=pl.DataFrame({"a": [1, 2], "b": [3, 5]}))


@pytest.mark.parametrize(("tail", "loaded"), [("", "[]"), ("Total,10,23\n", "['polars']")])
def test_a_small_plain_file_waits_for_no_heavy_library(tmp_path, tail, loaded):
    path = tmp_path / "a.csv"
    path.write_text(f"g,x,y\na,1,2\na,2,5\nb,3,7\nb,4,9\n{tail}")
    script = (
        "import sys; from sdline.cli.app import run; run(sys.argv[1:]); "
        "print(sorted({'polars', 'scipy', 'numba'} & {*sys.modules}))"
    )
    command = [sys.executable, "-c", script, "fit", path, "-x", "x", "-y", "y"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "y is higher by 2.3 on average" in printed
    assert printed.splitlines()[-1] == loaded


def test_a_plain_answer_loads_nothing_that_only_other_answers_use():
    path = Path(__file__).parents[2] / "examples" / "tortoises.csv"
    script = "import sys; from sdline.cli.app import run; run(sys.argv[1:]); print(*sys.modules)"
    command = [
        sys.executable,
        "-X",
        "utf8",
        "-c",
        script,
        "fit",
        path,
        "-x",
        "length",
        "-y",
        "mass",
    ]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert "The checks found no curve" in printed
    unused = ["logs", "prediction", "typed_cases", "operations", "working", "figures", "storage"]
    unused += ["shape.patterns", "shape.finding_words", "shape.straightening"]
    assert not {"numpy.polynomial", *(f"sdline.line.{name}" for name in unused)} & {
        *printed.split()
    }
