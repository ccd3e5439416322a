"""The % of a mean, an SD or a value is its unit. That of r, a share or a level is a fraction."""

import json

import pytest

from sdline import rtm
from sdline.web.answering import answer

GROUP = "n=40 mean_x=70% sd_x=8% mean_y=62% sd_y=11%"


@pytest.mark.parametrize(
    ("amounts", "percentages", "fractions"),
    [
        (
            "expect mean_x=60% sd_x=15% --below 40% --under 4%",
            "r=60% --level 90%",
            "r=.6 --level .9",
        ),
        ("expect mean=60% sd=15% sd_change=12%", "--lowest 10%", "--lowest .1"),
        ("expect mean_x=60% sd_x=15% --group-mean 35%", "r=60%", "r=.6"),
        (
            f"effect {GROUP} r=.3 --population-mean 50% --population-mean-after 51% --above 65% "
            "--population-sd 15% --population-sd-after 16%",
            "--population-r 60%",
            "--population-r .6",
        ),
        (f"case {GROUP} r=.5 x=80% y=52%", "reliability=80%", "reliability=.8"),
        (f"change {GROUP} --error-sd 3% --population-sd 12%", "r=50%", "r=.5"),
        ("shrink x=90% mean_x=60% sd_x=15%", "--reliability 90%", "--reliability .9"),
        ("shrink examples/stores.csv --mean spring --se 7%", "", ""),
    ],
)
def test_the_command(cli, amounts, percentages, fractions):
    plain = cli("rtm", *f"{amounts.replace('%', '')} {fractions} --json".split()).json
    assert cli("rtm", *f"{amounts} {percentages} --json".split()).json == plain


def test_a_cut_off_is_on_the_scale_of_a_files_percentages(cli, tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text("a,b\n" + "".join(f"{x}%,{x + x % 7}%\n" for x in range(31, 81)))
    assert cli("rtm", "effect", path, "--below", "40%", "--json").json["n_treated"] == 10


def test_the_library():
    everyone = rtm.Population(mean_x="60%", sd_x="15%", r="60%")
    assert everyone == rtm.Population(mean_x=60, sd_x=15, r=0.6)
    assert rtm.expect(everyone, group_mean="35%").mean_after == pytest.approx(45)
    assert rtm.expect(everyone, below="40%", under="4%").baselines_needed == 4


def test_the_page():
    fields = {"question": "expect", "rule": "below", "mean_x": "60%", "sd_x": "15%", "cut": "40%"}
    reply = answer("rtm", json.dumps({"fields": fields | {"r": "60%"}}).encode())
    assert "from 33.03 to 43.82" in reply["answer"]
