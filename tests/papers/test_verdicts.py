"""Stars against the legend, and what rounding allows in a multiple regression."""

import numpy as np
import pytest
from scipy import stats

from sdline import InMemory, SdlineError, read_table


def table(text):
    return read_table(InMemory("table", text.encode()))


# With n = 50, a two-sided p of .05 needs r = .279, a one-sided one .235, and .01 needs .361.
@pytest.mark.parametrize(
    ("cell", "note", "kinds"),
    [
        (".28*", "*p < .05. **p < .01.", []),
        (".28**", "*p < .05. **p < .01.", ["stars_unearned"]),
        (".25*", "* P < 0.05", ["stars_unearned"]),
        (".25*", "*p < .05 (one-tailed)", []),
        (".25*", "*p < .10, **p < .05", []),
        (".25*", "*. Correlation is significant at the 0.05 level (2-tailed).", ["stars_unearned"]),
        (".60*", "*p < .05. **p < .01.", ["stars_missing"]),
    ],
)
def test_stars(cell, note, kinds):
    read = table(f"Variable M SD 1 2\n1. A 3.0 1.0 —\n2. B 4.0 2.0 {cell} —\nNote. N = 50.\n{note}")
    assert [finding.kind for finding in read.findings] == kinds
    assert (read.verdict == "contradiction") == (kinds == ["stars_unearned"])
    assert "the stars against n" in " ".join(read.to_text().split())


def test_stars_wait_for_n():
    read = table("Variable M SD 1 2\n1. A 3.0 1.0 —\n2. B 4.0 2.0 .25* —\n*p < .05")
    assert "since n is not known" in " ".join(read.to_text().split())
    assert read.answer(n=50).verdict == "contradiction"


@pytest.mark.parametrize("seed", range(12))
def test_the_truth_lies_in_each_range(seed):
    rng = np.random.default_rng(seed)
    data = rng.normal(size=(40, 4)) @ (np.eye(4) + rng.uniform(-0.5, 0.5, (4, 4)))
    r, sds = np.corrcoef(data.T), data.std(axis=0, ddof=1)
    rows = (
        f"{i + 1}. V{i},{data[:, i].mean():.2f},{sds[i]:.2f},"
        + ",".join(f"{each:.2f}" for each in r[i])
        for i in range(4)
    )
    ranges = table("\n".join(["Variable,M,SD,1,2,3,4", *rows])).regress([1, 2, 3], 4, 40).ranges
    design = np.column_stack([data[:, :3], np.ones(40)])
    b, [sse], *_ = np.linalg.lstsq(design, data[:, 3])
    se = np.sqrt(sse / 36 * np.diag(np.linalg.inv(design.T @ design)))
    fit = 1 - sse / (39 * sds[3] ** 2)
    pairs = [(fit, ranges["r_squared"]), (fit / (1 - fit) * 12, ranges["f"])]
    for name, values in {
        "standardized_slopes": b * sds / sds[3],
        "slopes_se": se,
        "slopes_t": b / se,
        "slopes_p": 2 * stats.t.sf(abs(b / se), 36),
    }.items():
        pairs += zip(values, ranges[name].values(), strict=False)
    assert all(low <= value <= high for value, (low, high) in pairs)
    assert ranges["r_squared"][1] - ranges["r_squared"][0] < 0.08


TWO = "Variable M SD 1 2\n1. A 3.0 1.0 —\n2. B 4.0 2.0 .12** —\nNote. N = 60. **p < .01. "


def test_stars_on_repeated_measures_are_not_held_to_the_count_of_people():
    assert table(TWO).verdict == "contradiction"
    assert table(f"{TWO}Within-person correlations.").verdict == "no contradiction found"


@pytest.mark.parametrize("kind", ["Spearman", "Kendall", "Partial"])
def test_only_pearson_correlations_give_a_regression(kind):
    with pytest.raises(SdlineError, match="needs Pearson's"):
        table(f"{TWO}{kind} correlations.").pair("A", "B")
    assert table(f"{TWO}Spearman-Brown.").pair("A", "B").summary.slope == pytest.approx(0.24)
