"""A percentage means what the fitted column holds, and is refused where that is unclear."""

import pytest

import sdline

ROWS = [(40, 30), (60, 42), (80, 48)]  # mark = 13 + 0.45 × attendance


def table(sign):
    return "attendance,mark\n" + "".join(f"{x}{sign},{y}\n" for x, y in ROWS)


@pytest.fixture
def fit(cli, tmp_path):
    def run(sign, *arguments):
        (tmp_path / "a.csv").write_text(table(sign))
        return cli("fit", tmp_path / "a.csv", *arguments, "--json")

    return run


def test_a_case_is_in_the_columns_percentages(fit):
    assert fit("%", "x=70%").json["predicted_y"] == pytest.approx(44.5)
    assert fit("%", "x=70%", "x=20").json["predicted_y"] == pytest.approx([44.5, 22])


@pytest.mark.parametrize(
    "asked",
    [("x={}", "--log-x"), ("x={}", "--log-y"), ("-x", "2", "-y", "1", "--calibrate", "{}")],
)
def test_the_sign_changes_nothing_there_and_is_refused_beside_bare_numbers(fit, asked):
    signed, bare = ([word.format(value) for word in asked] for value in ("70%", "70"))
    assert fit("%", *signed).json == fit("%", *bare).json
    assert "Type 70 or 0.7" in fit("", *signed).err


def test_in_python():
    s = sdline.fit(data=sdline.InMemory("a.csv", table("%").encode()))
    assert s.predict_y("70%").value == pytest.approx(44.5)
    assert s.add_point("100%", 60).mean_x == 70
    typed = sdline.Summary(mean_x="72%", sd_x="8%", mean_y=9, sd_y=2, r="50%")
    assert (typed.mean_x, typed.sd_x, typed.r) == (72, 8, 0.5)
