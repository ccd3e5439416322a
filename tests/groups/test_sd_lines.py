"""A grouped answer about the SD lines. Expected values are from R's smatr 3.4-8:

sma(log(mass) ~ log(length) * island, slope.test = 3, multcomp = TRUE), then p.adjust(, "holm").
"""

import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import sdline
from sdline.core import distributions
from sdline.views.document import Table

TORTOISES = Path(__file__).parents[2] / "examples" / "tortoises.csv"


def tortoises(**options):
    return sdline.fit_groups(
        "length", "mass", TORTOISES, by="island", log_x=True, log_y=True, **options
    )


def made_up(*slopes, n=12, **options):
    x, noise = np.random.default_rng(0).normal(size=(2, len(slopes) * n))
    by = np.repeat(np.arange(len(slopes)), n)
    return sdline.fit_groups(x, np.take(slopes, by) * (x + noise / 4), by=by, **options)


def words(fits):
    return " ".join(fits.to_text().split())


def table(fits):
    (only,) = (block for block in fits.describe(steps=True) if isinstance(block, Table))
    return dict(zip(only.header, zip(*only.rows, strict=True), strict=True))


def test_the_comparison_is_smatrs():
    fits = tortoises(lines="sd")
    record = fits.to_dict()[0]
    assert record["equal_sd_line_slopes_lr"] == pytest.approx(8.345404, rel=1e-6)
    assert record["equal_sd_line_slopes_df"] == 2
    # smatr finds the limits to 1e-4.
    assert record["common_sd_line_slope_ci"] == pytest.approx([1.67522, 2.30076], abs=1e-4)
    assert tortoises(level=0.9).common_sd_line_slope_ci == pytest.approx(
        (1.71772, 2.24075), abs=1e-4
    )
    pairs = {tuple(pair["groups"]): pair["p"] for pair in record["sd_line_pairs"]}
    assert pairs == pytest.approx({(0, 1): 0.038227, (0, 2): 0.038227, (1, 2): 0.986129}, abs=1e-6)
    assert tortoises().to_dict()[0].items() < record.items()
    assert words(pickle.loads(pickle.dumps(fits))) == words(fits)


def test_the_table_and_the_figure_hold_the_sd_lines():
    fits = tortoises(lines="sd", test_slope=3)
    assert table(fits)["SD-line slope"] == ("2.574", "1.704", "1.709")
    assert table(fits)["p (slope ≠ 3)"] == ("0.18", "0.00011", "0.00012")
    assert "y on x" not in words(fits)
    for figure in (fits.figure(), tortoises().figure(lines="sd")):
        common, own = figure.panels[0].marks[-2:]
        drawn = [np.diff(line.y)[0] / np.diff(line.x)[0] for line in (common, own)]
        assert drawn == pytest.approx([1.955466, 2.574], abs=1e-3)


def test_the_command_names_the_switch_and_takes_it_without_a_plot(cli):
    asked = "fit", TORTOISES, "-x", "length", "-y", "mass", "--by", "island"
    assert "--lines sd" in " ".join(cli(*asked).out.split())
    assert "SD-line slope" in cli(*asked, "--lines", "sd").out


def test_falling_lines_mirror_rising_ones():
    rising, falling = made_up(1, 2, 3), made_up(-1, -2, -3)
    for name in ("common_sd_line_slope_ci", "robust_common_sd_line_slope_ci"):
        low, high = getattr(rising, name)
        assert getattr(falling, name) == pytest.approx((-high, -low))


def test_the_robust_interval_widens_for_heavy_tails():
    x, y = np.random.default_rng(1).standard_t(3, size=(2, 400))
    fits = sdline.fit_groups(x + y / 3, x - y / 3, by=np.arange(400) % 2)
    assert fits.robust_common_sd_line_slope_ci[0] < fits.common_sd_line_slope_ci[0]


def test_a_slope_of_the_other_sign_or_none_gets_no_p():
    fits = made_up(1, -1, 0, 5, lines="sd", test_slope=1)
    assert table(fits)["p (slope ≠ 1)"][1:] == ("other sign", "", "< 0.0001")
    for said in ("no common slope", "leaves out 1 group", "ignoring signs"):
        assert said in words(fits)


@pytest.mark.parametrize(
    ("slopes", "said"), [((1,), "in 1 group."), (range(1, 10), "compare at most 8 groups")]
)
def test_one_group_or_many(slopes, said):
    assert said in words(made_up(*slopes, lines="sd", checks=False))


def test_groups_take_one_kind_of_line():
    with pytest.raises(sdline.SdlineError, match="one kind of line"):
        made_up(1, 2, lines="sd,y-on-x")


def test_every_column_of_the_frame_can_be_named():
    fits = made_up(1, 2, test_slope=1, error_ratio=1)
    whole = fits.to_frame()
    assert fits.to_frame(whole.columns[1:]).equals(whole)
    assert fits.to_frame("deming_slope_ci").width == 3
    with pytest.raises(sdline.SdlineError, match="sd_line_test_p"):
        fits.to_frame("sd_line_test_q")


def test_a_wide_pooled_interval_gives_its_reason():
    x, noise = np.random.default_rng(0).normal(size=(2, 120))
    by = np.repeat([0, 1, 2], 40)
    fits = sdline.fit_groups(x + 3 * by, x + noise + 9 * (by == 1), by=by, checks=False)
    assert "as when they are sorted by group" in words(fits)


def test_printing_60_groups_needs_no_scipy(monkeypatch):
    monkeypatch.setattr(distributions, "_has_scipy", lambda: pytest.fail("SciPy would load"))
    assert "in 60 groups" in words(made_up(*range(1, 61)))


def test_a_group_with_only_rounding_for_scatter_is_left_out():
    x, noise = np.random.default_rng(0).normal(size=(2, 36))
    by = np.repeat([0, 1, 2], 12)
    y = np.where(by == 2, 0.1 * x, x + noise / 4)
    fits, rest = (sdline.fit_groups(x[:n], y[:n], by=by[:n], lines="sd") for n in (36, 24))
    for key in ("common_sd_line_slope", "equal_sd_line_slopes_p", "robust_equal_sd_line_slopes_p"):
        assert getattr(fits, key) == pytest.approx(getattr(rest, key))
    assert "leaves out 1 group" in words(fits)


@pytest.mark.parametrize("lines", ["sd", "y-on-x"])
def test_rows_with_no_key_are_not_compared_as_a_group(lines):
    # R drops them: the tests are those of the rows that have an island.
    data = pl.read_csv(TORTOISES, comment_prefix="#")
    x, y = [*data["length"], 10, 20, 30, 40, 50], [*data["mass"], 1, 90, 210, 290, 405]
    by = {"island": [*data["island"], *[None] * 5]}
    fits = sdline.fit_groups(x, y, by=by, lines=lines)
    keyed = sdline.fit_groups(x[:-5], y[:-5], by=data["island"], lines=lines)
    assert fits.comparison == pytest.approx(keyed.comparison)
    assert fits.equal_sd_line_slopes_df == 2
    assert fits.common_sd_line_slope_ci == pytest.approx(keyed.common_sd_line_slope_ci)
    assert fits[None].n == 5
    assert "The comparison leaves out 5 pairs with no island." in words(fits)
    assert "under 3 pairs" not in words(fits)


def test_names_written_only_on_their_first_rows_get_advice():
    fits = sdline.fit_groups(range(6), [1, 3, 2, 6, 4, 9], by=["a", None, None, "b", None, None])
    assert "fill it down" in words(fits)
    assert "fill it down" not in words(made_up(1, 2))
