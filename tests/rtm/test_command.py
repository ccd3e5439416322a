import shlex
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from sdline.cli.app import _app

STORES = Path(__file__).parents[2] / "examples" / "stores.csv"
FILE = f"{shlex.quote(str(STORES))} --before spring --after autumn"
GROUP = "n=40 mean_x=150 sd_x=8 mean_y=140 sd_y=11 r=0.3"
CONTROLS = " ".join(f"control_{given}" for given in GROUP.replace("140", "146").split())
RATES = f"shrink {shlex.quote(str(STORES))} --label store"
ANSWERS = {
    "expect mean_x=60 sd_x=15 r=0.6 --below 40": ("rtm_change", 10.7888092168214),
    "expect mean=-60 sd=15 r=.6 --above -40 --baselines 2": ("rtm_change", -6.47603881997204),
    "expect mean_x = 60 sd_x=15 r=0.6 x=35": ("mean_after", 45),
    "expect mean_x=0 sd_x=1 sd_change=1 n=50 --highest 10%": ("share_selected", 0.1),
    f"effect {FILE} --lowest 10%": ("n_treated", 20),
    f"effect {FILE} --highest 0.2 --earlier winter": ("n_treated", 40),
    f"effect {GROUP} --population-mean 130": ("effect", 1.75),
    f"effect {GROUP}": ("mean_of_no_effect", 132.978723404255),
    f"effect {GROUP} {CONTROLS}": ("effect", -6),
    "case n=12 mean_x=100 sd_x=15 mean_y=102 sd_y=14 r=.5 x=130 y=92": ("p", 0.14771676811268),
    f"case {GROUP} {FILE} --label store": ("n", 200),
    "change n=30 mean_x=50 sd_x=10 mean_y=48 sd_y=8 r=.9 reliability=.9": ("blomqvist_slope", -0.2),
    f"change {FILE}": ("n", 200),
    "shrink x=130 mean_x=100 sd_x=15 --reliability 0.9": ("shrunk", 127),
    f"{RATES} --successes returns --trials orders": ("n", 200),
    f"{RATES} --count returns --exposure orders": ("n", 200),
    f"{RATES} --mean spring --se 7": ("n", 200),
    f"{RATES} --score spring --reliability 0.64 mean_x=60 sd_x=10": ("prior_sd", 8),
}
REFUSALS = {
    "expect mean_x=60 sd_x=15 r=0.6": "who is selected",
    "expect mean_x=60 sd_x=15 --below 40": "r, the correlation",
    "expect mean_x=60 sd_x=0 r=0.6 --below 40": "sd_x is 0",
    "expect mean_x=60 sd_x=15 r=0.6 --lowest 10": "a count, which needs n",
    "expect mean_x=60 sd_x=15 r=0.6 n=50 --lowest 100%": "such as 0.1 or 10%",
    "expect mean_x=60 sd_x=15 r=0.6 --below 40 --above 80": "No band",
    "expect mean_x=60 sd_x=15 r=0.6 --below 40 --lowest 10%": "Keep one",
    "expect mean_x=60 sd_x=15 r=0.6 --above 1e50": "Nobody is selected",
    "expect mean_x=60 sd_x=15 r=0.6 --lowset 10%": "--lowset",
    "expect mean_x=60 sd_x=15 r=-0.6 --below 40 --baselines 2": "0 or more",
    "effect": "Give a file or summaries",
    f"effect {FILE} --below -5": "No row is selected",
    f"effect {FILE} --lowest 99%": "Only 2 untreated",
    f"effect {FILE} --treated store": "unclear who was treated",
    f"effect {FILE} --treated store --lowest 10%": "Keep one",
    f"effect {FILE} --lowest 10% --population-mean 60": "no use",
    f"effect {FILE} {GROUP}": "not both",
    f"effect {GROUP} --before spring": "none is named",
    f"effect {GROUP} --lowest 10%": "no use",
    f"effect {GROUP} sd_change=3": "each fix r",
    f"effect {GROUP} control_n=3": "controls",
    "effect mean_x=150 sd_x=8 mean_y=140 sd_y=11 r=0.3": "n",
    f"case {GROUP} x=3": "the person: y",
    f"case {GROUP.replace('0.3', '1')} x=3 y=4": "no scatter",
    f"change {GROUP} --error-sd 9": "error_sd is 9",
    "shrink x=130 reliability=0.9": "mean_x, sd_x",
    f"{RATES} --successes orders --trials returns": "more than its trials",
}


def short(line):
    return line.replace(str(STORES), "stores")[:70]


@pytest.mark.parametrize("line", ANSWERS, ids=short)
def test_answers_in_every_format(cli, line):
    name, value = ANSWERS[line]
    assert cli("rtm", *shlex.split(line), "--json").json[name] == pytest.approx(value, rel=1e-9)
    for format in ("text", "markdown", "latex", "html"):
        ran = cli("rtm", *shlex.split(line), "--steps", "--format", format)
        assert (ran.status, ran.err) == (0, "")
        assert "Working" in ran.out
        assert "undefined" not in ran.out


@pytest.mark.parametrize("line", REFUSALS, ids=short)
def test_bad_input_gets_one_line_with_its_cause(cli, line):
    ran = cli("rtm", *shlex.split(line))
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert REFUSALS[line] in ran.err


def test_summaries_that_contradict_each_other(cli):
    ran = cli("rtm", "effect", "n=9", "mean_x=1", "mean_y=2", "sd_x=10", "sd_y=5", "sd_change=3")
    assert ran.status == 1


def test_a_table_is_saved_but_never_over_the_input(cli, tmp_path):
    source, saved = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("name,crashes\n=1+1,12\nb,3\nc,0\nd,5\ne,\n")
    line = ("rtm", "shrink", source, "--count", "crashes", "--label", "name", "--output")
    assert cli(*line, source).status == 2
    assert "1 row was left out" in cli(*line, saved).out
    table = pl.read_csv(saved)
    assert table["id"].to_list() == ["'=1+1", "b", "c", "d"]
    assert table["rank"].to_list() == [1, 3, 4, 2]
    assert cli(*line, "-").out == saved.read_text()


@pytest.mark.parametrize("question", ["expect", "effect", "case", "change", "shrink"])
def test_help_shows_examples(cli, question):
    assert f"sdline rtm {question} " in cli("rtm", question, "--help").out.split("For example:")[1]


def test_shares_at_their_limits_read_plainly(cli):
    far = cli("rtm", "expect", "mean_x=0", "sd_x=1", "r=0.6", "--above", 40).out
    assert "almost nobody: 40 or above" in far
    changed = " ".join(cli("rtm", "case", *GROUP.split(), "x=150", "y=900").out.split())
    assert "over 99.99% (95% interval over 99.99%)" in changed


def test_a_small_file_loads_only_what_its_question_needs():
    code = "import sys; from sdline.cli.app import run; run(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "rtm", *shlex.split(f"effect {FILE} --lowest 10%")]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "sdline.rtm.treatment" in loaded
    assert not loaded & {"scipy", "polars", "matplotlib", "sdline.rtm.shrinkage"}


def test_the_reference_lists_no_flag_that_the_help_hides():
    reference = _app(["rtm"]).generate_docs()
    assert "### sdline rtm effect" in reference
    assert "--no-json" not in reference
    assert "--empty-" not in reference
