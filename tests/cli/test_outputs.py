"""No output loses data, and no failure passes for a contradiction. Many run in a real shell."""

import io
import json
import os
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import sdline
from sdline import SdlineError
from sdline.views.render import json_pieces
from sdline.views.spelling import spelled_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, /dev/full and bash")

ROWS = "g,x,y\na,1,2\na,2,5\na,3,5\nb,4,9\nb,5,8\nb,6,14\n"
FIVE = "mean_x=30 sd_x=4 mean_y=9 sd_y=2.5 r=-0.85"
XY = "-x x -y y"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    made = tmp_path_factory.mktemp("inputs")
    for name in ("a.csv", "b.csv", "bare"):
        (made / name).write_text(ROWS)
    for name in ("north.json", "south.json"):
        sdline.fit([1, 2, 4], [1, 3, len(name)]).save(made / name)
    frame = pl.read_csv(made / "a.csv")
    frame.write_json(made / "rows.json")
    (made / "parts").mkdir()
    for name in ("1", "2"):
        frame.write_parquet(made / f"parts/{name}.parquet")
    return made


@pytest.fixture(autouse=True)
def folder(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    Path("link.csv").symlink_to("a.csv")
    Path("link.html").symlink_to("b.csv")
    Path("hard.csv").hardlink_to("a.csv")
    Path("loop.json").symlink_to("loop.json")
    return tmp_path


def shell(line):
    script = f'sdline() {{ {shlex.quote(sys.executable)} -m sdline "$@"; }}; {line}'
    command = ["bash", "-o", "pipefail", "-c", script]
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=False
    )


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def assert_refused(cli):
    def outcome(line):
        """A command that redirects nothing needs the shell only to expand its words."""
        if line.startswith("sdline ") and not {*"<>|"} & {*line}:
            ran = cli(*shell(f"printf '%s\\n' {line}").stdout.splitlines()[1:])
            return ran.status, ran.out, ran.err
        ran = shell(line)
        return ran.returncode, ran.stdout, ran.stderr

    def check(line, said):
        before, (status, out, err) = files(), outcome(line)
        assert (status, out, err.count("\n")) == (2, "", 1), err
        assert said in err
        assert files() == before

    return check


@pytest.mark.parametrize(
    "line",
    [
        f"fit a.csv {XY} --by g --output link.csv",
        f"fit link.csv {XY} --by g --output hard.csv",
        f"fit '~/a.csv' {XY} --by g --output parts/../a.csv",
        f"fit '?.csv' {XY} --by g --output '~/b.csv'",
        f"fit - {XY} --by g --output a.csv < a.csv",
        f"fit /dev/stdin {XY} --by g --output a.csv < a.csv",
        f"fit /dev/fd/3 {XY} --by g --output a.csv 3< a.csv",
        f"fit /proc/self/fd/3 {XY} --save bare 3< bare",
        f"fit - {XY} --save /dev/stdin < bare",
        f"fit a.csv {XY} --save /dev/fd/3 3>> a.csv",
        f"fit a.csv {XY} >> a.csv",
        f"fit parts {XY} --by g --output parts/1.parquet",
        f"fit parts {XY} --by g --output parts/new.parquet",
        "check - --output a.csv < a.csv",
        "table - --from-data --report bare < bare",
        "rtm shrink - --count x --output a.csv < a.csv",
        "solve --load '~/north.json' --save north.json",
        f"solve {FIVE} n=9 --pool '~/north.json' --save north.json",
        "pool /dev/stdin south.json --save north.json < north.json",
    ],
)
def test_no_output_replaces_an_input(assert_refused, line):
    assert_refused(f"sdline {line}", "is an input file")


@pytest.mark.parametrize(
    ("url", "output"),
    [
        ("sqlite:///my db", "my db"),
        ("SQLITE://my%20db", "my db-wal"),
        ("sqlite:///$PWD/my db", "./my db-journal"),
        ("sqlite://$PWD/my db?mode=ro", "my db"),
        ("duckdb:///my db", "my db.wal"),
    ],
)
def test_no_output_replaces_a_database(assert_refused, url, output):
    database = sqlite3.connect("my db")
    database.executescript("CREATE TABLE t (x, y); INSERT INTO t VALUES (1, 2), (2, 5), (3, 5)")
    database.close()
    assert_refused(f'sdline fit "{url}" --table t {XY} --save "{output}"', "is an input file")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f"fit {XY} --report ?.csv", "ends in .html"),
        (f"fit {XY} --save ?.csv", "ends in .json"),
        (f"fit {XY} --by g --output ?.csv", "forgotten"),
        (f"fit {XY} --by g -o parts/*", "forgotten"),
        (f"fit {XY} --by g -o a.csv parts/1.parquet", "forgotten"),
        (f"fit {XY} --report ba* a.csv", "may hold data"),
        ("pool --save *th.json", "forgotten"),
        ("check --output ?.csv", "forgotten"),
        ("rtm shrink --count x --output ?.csv", "forgotten"),
        (f"fit a.csv {XY} --save rows.json", "may hold data"),
        (f"fit a.csv {XY} --report link.html", "is a link"),
        (f"solve {FIVE} --plot new.png --save new.xlsx", "ends in .json"),
        (f"solve {FIVE} --report new --save ./new", "two outputs"),
        (f"solve {FIVE} --save north.json >> north.json", "two outputs"),
        ("worksheet --output new.html --key k.csv", "ends in .html"),
        ("worksheet --output new.md --format html", "ends in .html"),
        ("worksheet --output a.csv", "ends in .md"),
        (f"fit a.csv {XY} --save new/", "is a folder"),
        (f"fit - {XY} --by g --output a.csv < <(cat a.csv)", "piped in"),
        (f"fit <(sort -r a.csv) {XY} --by g --output a.csv", "piped in"),
        ("rtm shrink - --count x --output a.csv < <(cat a.csv)", "piped in"),
    ],
)
def test_a_name_that_does_not_fit_is_refused(assert_refused, line, said):
    assert_refused(f"sdline {line}", said)


@pytest.mark.parametrize(
    "line",
    [
        f"fit {XY} --by g --output new.csv a.csv",
        f"fit {XY} --by g --output new.parquet parts/1.parquet",
        f"fit {XY} --by g --output new.json rows.json",
        f"fit {XY} --save new.json rows.json",
        f"fit {XY} --report new bare",
        f"fit a.csv {XY} --save tmp.Xk3fQ81zPw",
        f"fit a.csv {XY} --by g --output b.csv",
        f"solve {FIVE} --save /dev/null --report /dev/null",
        "pool north.json south.json --save both.json",
        "rtm shrink --count x --output new.tsv a.csv",
        f"rtm case n=12 {FIVE} {XY} --output new.csv a.csv",
        "check --output new.csv reports.csv",
        "worksheet --count 1 --format gift --output quiz.txt",
    ],
)
def test_a_command_can_be_run_again(cli, line):
    Path("reports.csv").write_text("r,n,p\n.28,50,.049\n")
    for _ in range(2):
        ran = cli(*line.split())
        assert ran.status == 0, ran.err


@pytest.mark.parametrize("name", ["a.csv", "bare", "rows.json", "link.html", "a\0", "~no-one/s"])
@pytest.mark.parametrize("saver", ["save", "save_report"])
def test_the_library_saves_over_no_data(name, saver):
    before = files()
    with pytest.raises(SdlineError):
        getattr(sdline.fit("x", "y", data="rows.json"), saver)(name)
    assert files() == before


def test_a_command_on_a_pipe_can_be_run_again():
    line = f"cat a.csv | sdline fit - {XY} --by g --output new.csv --report new.html"
    assert shell(f"{line} && {line}").returncode == 0


def test_a_replaced_file_keeps_its_links_and_its_mode():
    Path("north.json").chmod(0o640)
    Path("latest.json").symlink_to("north.json")
    sdline.fit([1, 2, 3, 4], [2, 4, 6, 9]).save("latest.json")
    assert sdline.Summary.load("north.json").n == 4
    assert Path("north.json").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "where", ["/dev/stdout >>", "- >>", "/dev/stderr 2>>", "/dev/fd/3 3>>", "/proc/self/fd/3 3>>"]
)
def test_an_open_file_is_added_to(where):
    Path("log.txt").write_text("earlier\n")
    assert shell(f"sdline solve {FIVE} --save {where} log.txt").returncode == 0
    log = Path("log.txt").read_text("utf-8")
    assert log.startswith("earlier\n")
    assert sdline.Summary.from_json(log[log.index("{") :]).r == -0.85


def test_saved_and_printed_text_do_not_overlap():
    line = f"sdline fit a.csv {XY} --save /dev/stdout"
    assert shell(f"{line} > log").returncode == 0
    assert Path("log").read_text("utf-8") == shell(line).stdout


@pytest.mark.parametrize(
    "name",
    ["x" * 300, "x/" * 3000 + "s", "loop.json", "~no-one/s", "a.csv/s", "no/s", "parts", "", "\0"],
    ids=range(9),
)
@pytest.mark.parametrize("line", [f"solve {FIVE} --save", "worksheet --output", "pool"])
def test_a_bad_path_is_one_line(cli, line, name):
    ran = cli(*line.split(), name)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("where", ["> /dev/full", ">&-"])
@pytest.mark.parametrize(
    "line", [f"solve {FIVE}", "simulate r=0.5", "worksheet --list-kinds", "-h"]
)
def test_an_answer_that_cannot_be_printed_is_one_line(assert_refused, line, where):
    assert_refused(f"sdline {line} {where}", "sdline: ")


@pytest.mark.parametrize("where", ["2> /dev/full", "2>&-", "<&- 2>&-"])
@pytest.mark.parametrize(
    ("line", "status"), [(f"solve {FIVE}", 0), ("solve r=x", 2), ("simulate r=0.5 n=3", 2)]
)
def test_without_standard_error_the_status_still_tells(line, status, where):
    ran = shell(f"sdline {line} {where}")
    assert ran.returncode == status
    assert not {"sdline:", "seed"} & set(ran.stdout.split())


@pytest.mark.parametrize("line", [f"solve {FIVE}", "--help"])
def test_a_reader_that_has_left_ends_the_command_quietly(line):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "sdline", *line.split()]
    ran = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (141, b"")


@pytest.mark.parametrize("error", ["KeyError('k')", "MemoryError", "BaseException('a\\nb')"])
def test_an_unforeseen_failure_is_one_line(assert_refused, error):
    script = f"from sdline.cli import app\ndef run(_): raise {error}\napp.run = run\napp.main()"
    assert_refused(shlex.join([sys.executable, "-Bc", script]), "Failed with")


@pytest.mark.parametrize("stop", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(stop):
    script = f"""
import signal
from sdline.core.writing import whole_file
signal.signal(signal.{stop}, signal.SIG_DFL)  # a run under nohup hands down an ignored SIGHUP
with whole_file("north.json") as draft:
    draft.write_text("half")
    signal.raise_signal(signal.{stop})
"""
    before = files()
    ran = subprocess.run([sys.executable, "-c", script], check=False)
    assert ran.returncode == 128 + getattr(signal, stop)
    assert files() == before


def test_an_ignored_hangup_lets_the_file_be_finished():
    script = """
import signal
from sdline.core.writing import whole_file
signal.signal(signal.SIGHUP, signal.SIG_IGN)
with whole_file("north.json") as draft:
    signal.raise_signal(signal.SIGHUP)
    draft.write_text("whole")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Path("north.json").read_text() == "whole"


def test_a_signal_leaves_no_copy_of_piped_data(folder):
    before = files()
    command = [sys.executable, "-m", "sdline", "fit", "-", *XY.split()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | {"TMPDIR": "."}) as run:
        run.stdin.write(b"1,2\n" * 2**18)  # more than a pipe holds, so the copy has begun
        run.terminate()
    assert run.returncode == 143
    assert files() == before


@pytest.mark.parametrize(
    "line", [f"fit {XY} --by g", "rtm shrink --count x", f"rtm case n=12 {FIVE} {XY}"]
)
def test_printed_rows_leave_their_notes_on_standard_error(cli, line):
    Path("t.csv").write_text(ROWS + "Total,21,43\n")
    ran = cli(*line.split(), "t.csv", "--output", "-")
    assert pl.read_csv(io.StringIO(ran.out)).height in (2, 6)
    assert "Total" in ran.err


@pytest.mark.parametrize("printed", ["--apa", "--by g --output -"])
def test_what_was_read_is_told_beside_a_sentence_or_rows(cli, printed):
    assert cli("fit", "a.csv", *XY.split(), *printed.split()).err.startswith("Read a.csv: rows 2")


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_results_print_on_any_console(encoding, monkeypatch):
    summary = sdline.fit([1, 2, 4, 5], [-1, -4, -5, -9])
    results = [summary, summary.predict_y(3), sdline.fit_groups("x", "y", by="g", data="a.csv")]
    results += [sdline.solve(sd_x=4, sd_y=2, r=-0.5), sdline.worksheet("all", seed=1).key]
    console = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", console)
    for result in results:
        print(result)
        assert "\\u" not in str(result).replace("\\underline", "")
    assert (console.encoding, console.errors) == (encoding, "strict")
    assert "r = -0.9" in str(summary)
    assert "r = −0.9" in summary.to_text()


@pytest.mark.parametrize(
    ("encoding", "text", "spelled"),
    [
        ("cp1252", "−2² ± 10⁻³ in Zürich", "-2² ± 10^-3 in Zürich"),
        ("ascii", "√2 + √(Σx²) − x̄", "sqrt 2 + sqrt(sum x^2) - x-bar"),
        ("ascii", "1½ 年", r"1\xbd \u5e74"),
    ],
)
def test_only_what_a_console_lacks_is_spelled_out(encoding, text, spelled):
    assert spelled_for(encoding, text) == spelled


@pytest.mark.parametrize("indent", [2, None])
@pytest.mark.parametrize("count", [1, 3, 7])
def test_json_in_pieces_is_the_json_of_the_whole(count, indent, monkeypatch):
    data = {"g": [f"é{i % count}" for i in range(20)], "x": range(20), "y": [1, 5, 2, 9] * 5}
    whole = sdline.fit_groups("x", "y", by="g", data=data).to_dict()
    monkeypatch.setattr("sdline.groups.result._GROUPS_PER_BATCH", 3)
    pieces = json_pieces(sdline.fit_groups("x", "y", by="g", data=data), indent)
    assert "".join(pieces) == json.dumps(whole, indent=indent, ensure_ascii=False)
