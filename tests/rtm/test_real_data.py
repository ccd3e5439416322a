import numpy as np
import polars as pl
import pytest

from sdline import rtm
from tests.cases import load


def placebo(folder, method):
    """False alarms, and the median half-width in SDs of after."""
    alarms, widths = 0, []
    for case in load("placebo"):
        rows = pl.read_csv(folder / case["file"], infer_schema_length=None)
        rows = rows.select(case["before"], case["after"])
        rows = rows.drop_nulls() if method == "line" else rows
        for selection in case["select"]:
            side, share = selection.strip("-%").split()
            found = rtm.effect(*rows.columns, data=rows, method=method, **{side: int(share) / 100})
            low, high = found.effect_ci
            alarms += not low <= 0 <= high
            widths.append((high - low) / 2 / rows.drop_nulls()[case["after"]].std())
    assert len(widths) == 36
    return alarms, np.median(widths)


def test_the_default_seldom_finds_an_effect_where_there_was_no_treatment(reference_data):
    alarms, half_width = placebo(reference_data, None)
    assert alarms <= 3
    assert half_width <= 0.18


def test_the_straight_line_often_does(reference_data):
    assert placebo(reference_data, "line")[0] == 15


def test_acupuncture(reference_data, cli):
    path = reference_data / "prepost/acupuncture.csv"
    found = cli(
        "rtm", "effect", path, "-x", "pk1", "-y", "pk5", "--treated", "group", "--json"
    ).json
    assert found["design"] == "ancova"
    assert found["effect"] == pytest.approx(-4.587, abs=5e-4)


def test_efron_and_morris(reference_data):
    path = reference_data / "classic/EfronMorris.csv"
    found, later = (
        rtm.shrink(successes="r", trials=45, data=path),
        pl.read_csv(path)["p"].to_numpy(),
    )
    assert ((found.shrunk - later) ** 2).sum() < ((found.raw - later) ** 2).sum() / 2


def test_shrunk_averages_predict_the_next_season_better(reference_data):
    rows = pl.read_csv(reference_data / "prepost/mlb_batting_2023_2024.csv")
    found = rtm.shrink(successes="h_2023", trials="ab_2023", data=rows)
    later = rows["avg_2024"].to_numpy()
    assert np.nansum((found.shrunk - later) ** 2) < np.nansum((found.raw - later) ** 2)
