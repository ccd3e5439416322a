"""What holds for every command."""

import re
import subprocess
import sys

import pytest

RTM = [f"rtm {name}" for name in ("expect", "effect", "case", "change", "shrink")]
COMMANDS = ["solve", "fit", "check", "table", "simulate", "worksheet", "pool", "serve", "rtm", *RTM]
FIVE = ["mean_x=30", "sd_x=4", "mean_y=9", "sd_y=2.5", "r=0.85", "x=34"]


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_examples(cli, command):
    ran = cli(*command.split(), "--help")
    assert ran.status == 0
    assert re.search(rf"^ +sdline {command}", ran.out, re.M)


@pytest.mark.parametrize("command", ["slove", *COMMANDS])
def test_a_mistyped_option_is_one_line(cli, command):
    ran = cli(*command.split(), "--jsno")
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(("more", "allowed"), [([], set()), (["n=40"], {"scipy"})])
def test_five_numbers_load_no_heavy_library(more, allowed):
    script = "import sys; from sdline.cli.app import run; run(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-X", "utf8", "-c", script, "solve", *FIVE, *more]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert "11.125" in printed
    assert {"polars", "matplotlib", "numba", "scipy", "pandas"} & set(printed.split()) == allowed
