"""The examples in the README and under docs/ run, and print what they show."""

import doctest
import io
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
FENCE = re.compile(r"^```(pycon|console)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(
    r"^\$ (?P<line>(?:.*\\\n)*.*?)(?: <<'?EOF'?\n(?P<stdin>(?:.*\n)*?)EOF)?\n"
    r"(?P<shown>(?:(?!\$ ).*\n)*)",
    re.M,
)


def run_console(block, cli, monkeypatch):
    for command in COMMAND.finditer(block):
        words = shlex.split(command["line"].replace("\\\n", " "), comments=True)
        assert words[0] == "sdline", f"only sdline runs in a console block: {words}"
        typed = io.BytesIO((command["stdin"] or "").encode())
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(typed, encoding="utf-8"))
        saved = words[-1] if words[-2:-1] == [">"] else None
        ran = cli(*words[1 : -2 if saved else None])
        if saved:
            Path(saved).write_text(ran.out, encoding="utf-8")
        printed = ran.err if saved else ran.out + ran.err
        if command["shown"].strip():
            matches = doctest.OutputChecker().check_output(command["shown"], printed, FLAGS)
            assert matches, f"{command['line']} printed:\n{printed}"
        else:
            assert ran.status == 0, printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    text, names = page.read_text(encoding="utf-8"), {}
    for kind, block in FENCE.findall(text):
        if kind == "console":
            run_console(block, cli, monkeypatch)
            continue
        test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
        report = io.StringIO()
        outcome = doctest.DocTestRunner(optionflags=FLAGS).run(
            test, out=report.write, clear_globs=False
        )
        assert not outcome.failed, report.getvalue()
        names = test.globs
    for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", text):
        assert (page.parent / target).exists(), f"broken link: {target}"
