import csv
import io

import numpy as np
import pytest
from scipy import stats

import sdline
from sdline.practice.shapes import SHAPES

FIVE = {"mean_x": 30, "sd_x": 4, "mean_y": 9, "sd_y": 2.5, "r": 0.85}
TYPED = [f"{name}={value}" for name, value in FIVE.items()]


def five_of(x, y, ddof=1):
    return [
        np.mean(x),
        np.std(x, ddof=ddof),
        np.mean(y),
        np.std(y, ddof=ddof),
        np.corrcoef(x, y)[0, 1],
    ]


def residuals(cloud):
    return cloud.y - np.polyval(np.polyfit(cloud.x, cloud.y, 1), cloud.x)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("r", [-0.999, -0.4, 0, 0.85])
@pytest.mark.parametrize(("n", "ddof"), [(10, 1), (11, 0), (500, 1)])
def test_every_shape_has_exactly_the_five_numbers(shape, r, n, ddof):
    asked = FIVE | {"r": r}
    cloud = sdline.simulate(**asked, n=n, ddof=ddof, shape=shape, seed=n)
    assert len(cloud.x) == n
    assert five_of(cloud.x, cloud.y, ddof) == pytest.approx(list(asked.values()), abs=1e-12)


@pytest.mark.parametrize(("n", "r"), [(2, 1), (2, -1), (3, 0.5), (20, -1)])
def test_smallest_and_straightest_clouds(n, r):
    cloud = sdline.simulate(r=r, n=n, seed=1)
    assert five_of(cloud.x, cloud.y) == pytest.approx([0, 1, 0, 1, r], abs=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_population_has_the_five_numbers_and_its_samples_vary(shape):
    large = sdline.simulate(**FIVE, n=100_000, shape=shape, population=True, seed=2)
    assert five_of(large.x, large.y) == pytest.approx(list(FIVE.values()), rel=0.01)
    small = sdline.simulate(**FIVE, n=20, shape=shape, population=True, seed=2)
    assert small.summary.r != pytest.approx(0.85, abs=1e-6)


def test_shapes_are_what_they_say():
    curved, outlier, fan, clusters = (
        sdline.simulate(r=0.6, n=200, shape=shape, seed=3)
        for shape in ("curved", "outlier", "fan", "clusters")
    )
    assert stats.pearsonr(curved.x**2, residuals(curved)).statistic < -0.9
    assert np.sum(np.abs(stats.zscore(residuals(outlier))) > 2) == 1
    assert residuals(fan)[fan.x > 0].std() > 2 * residuals(fan)[fan.x < 0].std()
    assert np.mean(np.abs(clusters.x) < 0.25) < 0.03


def test_a_summary_can_stand_for_the_keywords():
    cloud = sdline.simulate(sdline.Summary(**FIVE, name_x="length"), n=12, r=0.2)
    assert five_of(cloud.x, cloud.y) == pytest.approx([30, 4, 9, 2.5, 0.2])
    assert cloud.summary.name_x == "length"


def test_command_prints_a_csv_that_keeps_the_numbers(cli):
    ran = cli("simulate", *TYPED, "n=25", "--seed", 4)
    header, *rows = csv.reader(io.StringIO(ran.out))
    assert (header, len(rows), ran.err) == (["x", "y"], 25, "")
    assert five_of(*np.array(rows, float).T) == pytest.approx(list(FIVE.values()), abs=1e-12)


def test_a_fresh_seed_is_told_and_repeats_the_points(cli):
    first = cli("simulate", "r=0.5")
    seed = int(first.err.split()[2].rstrip("."))
    assert cli("simulate", "r=0.5", "--seed", seed).out == first.out
    assert cli("simulate", "r=0.5", "--seed", seed + 1).out != first.out


def test_names_stay_text_in_a_spreadsheet(cli):
    out = cli("simulate", "r=0", "--name-x", "=1+1", "--name-y", "a,b", "--unit-y", "kg").out
    assert next(csv.reader(io.StringIO(out))) == ["'=1+1", "a,b (kg)"]


def test_rounding_is_noted(cli):
    ran = cli("simulate", *TYPED, "--decimals", 0, "--seed", 1)
    assert "." not in ran.out
    assert "no longer exact" in ran.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("", "r is missing"),
        ("r=1.2", "between -1 and 1"),
        ("r=0.5 n=2", "two points"),
        ("r=0.5 n=0", "whole number"),
        ("r=0.5 n=1e12", "limit"),
        ("r=0.5 n=5 --shape fan", "10 points"),
        ("r=1 --shape curved", "one line"),
        ("r=0.5 --seed -1", "seed is -1"),
        ("r=0.5 mean_x=1e20", "cannot hold"),
        ("r=0.5 sd_x=0.001 --decimals 0", "decimals is 0"),
    ],
)
def test_refusals(cli, arguments, said):
    ran = cli("simulate", *arguments.split())
    assert (ran.status, ran.out) == (2, "")
    assert said in ran.err
