"""The textbook problems, through the library and through the command."""

import pytest

import sdline
from tests.cases import load

PROBLEMS = load("problems")


def as_tokens(given):
    listed = {name: v if isinstance(v, list) else [v] for name, v in given.items()}
    return [f"{name}={value}" for name, values in listed.items() for value in values]


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["id"])
def test_problem(problem, cli):
    ran = cli("solve", *as_tokens(problem["given"]), "--json")
    solution = sdline.solve(**problem["given"])
    assert ran.json == solution.to_dict()
    assert ran.status == ("conflict" in problem) == bool(solution.conflicts)
    for name, expected in problem.get("expect", {}).items():
        assert ran.json[name] == pytest.approx(expected, rel=1e-9, abs=1e-12), name


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["id"])
def test_every_format_shows_the_working(problem):
    solution = sdline.solve(**problem["given"])
    for format in ("text", "markdown", "latex", "html"):
        assert "Working" in solution.to_text(format, steps=True)
