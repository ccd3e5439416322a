"""What `change`, `case` and `expect` learn from rows, and what they say of different scales."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import sdline
from sdline import rtm
from sdline.rtm.scales import different_scales

EXAMS = {"mean_x": 1100, "sd_x": 200, "mean_y": 3, "sd_y": 0.5, "r": 0.5}


def retest(n, seed=0, r=0.6):
    x, error = np.random.default_rng(seed).normal(size=(2, n))
    return x, r * x + np.sqrt(1 - r * r) * error


def fanning(n, seed):
    x, error = np.random.default_rng(seed).normal(size=(2, n))
    return 50 + 10 * x, 50 + 7 * x + 5 * np.exp(0.4 * x) * error


def command(*words):
    call = [sys.executable, "-m", "sdline", "rtm", *map(str, words)]
    return subprocess.run(call, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("mess", ["none", "rounded", "exceptions"])
def test_an_entry_threshold_is_found(side, mess):
    x, y = retest(1000)
    kept = side * x >= 0.5
    if mess == "exceptions":
        kept[np.flatnonzero((side * x < 0.3) & (side * x > -0.5))[:6]] = True
    x, y = (130 + 20 * v[kept] for v in (x, y))
    if mess == "rounded":
        x, y = (5 * np.round(v / 5) for v in (x, y))
    found = rtm.change(x, y)
    assert found.cut_off_side == ("above" if side > 0 else "below")
    assert found.cut_off == pytest.approx(130 + 10 * side, abs=1)
    assert found.pitman_p is None
    assert rtm.change(sdline.fit(x, y)).cut_off == pytest.approx(found.cut_off)
    assert rtm.change(x, y, unselected=True).pitman_p < 0.001


@pytest.mark.parametrize(
    "shape",
    [
        lambda x, y: (x, 2 * y + 1),
        lambda x, y: (np.exp(x), np.exp(y)),
        lambda x, y: (np.exp(x), 2 * np.exp(y) - 1),
        lambda x, y: (np.maximum(x, 0), np.maximum(y + 1, 0)),
        lambda x, y: (np.minimum(90 + 15 * x, 100), np.minimum(70 + 20 * y, 100)),
        lambda x, y: (np.floor(np.exp(x)), np.floor(np.exp(y + 1))),
    ],
)
def test_skew_and_natural_bounds_are_not_thresholds(shape):
    assert np.mean([rtm.change(*shape(*retest(150, seed))).selected for seed in range(200)]) <= 0.05


def test_a_found_threshold_stops_the_groups_sd_from_giving_a_reliability():
    x, y = retest(1000)
    with pytest.raises(sdline.SdlineError, match="population_sd"):
        rtm.change(x[x > 0.5], y[x > 0.5], error_sd=0.3)


@pytest.mark.parametrize("n", [30, 300])
def test_rows_flag_about_one_in_twenty_wherever_people_start(n):
    people = [
        np.array(sorted(zip(*fanning(150, 1000 + seed), strict=True))).T for seed in range(40)
    ]

    def rates(**how):
        said = [rtm.case(fanning(n, seed), *each, **how) for seed, each in enumerate(people)]
        return np.mean([each.columns["changed"].reshape(3, 50) for each in said], axis=(0, 2))

    assert rates() == pytest.approx([0.05] * 3, abs=0.02)
    low, _, high = rates(even_spread=True)
    assert high > 0.1 > 0.02 > low


def test_every_form_of_the_controls_rows_gives_one_answer(tmp_path):
    x, y = fanning(80, 1)
    frame, path = pd.DataFrame({"pre": x, "post": y}), tmp_path / "controls.csv"
    frame.to_csv(path, index=False)
    columns = {"control_before": "pre", "control_after": "post"}
    p = rtm.case((x, y), 65, 80).p
    others = [rtm.case(each, 65, 80, **columns).p for each in (frame, path)]
    others += [rtm.case(sdline.fit(x, y), 65, 80).p, rtm.case((x * 9 + 1e6, -y), 1e6 + 585, -80).p]
    ran = command("case", "--controls", path, "-x", "pre", "-y", "post", "x=65", "y=80", "--json")
    assert [*others, json.loads(ran.stdout)["p"]] == pytest.approx([p] * 5, rel=1e-5)
    summary = sdline.Summary(**{k: getattr(sdline.fit(x, y), k) for k in (*EXAMS, "n")})
    assert rtm.case((x, y), 65, 80, even_spread=True).p == pytest.approx(
        rtm.case(summary, 65, 80).p
    )
    assert not rtm.case((x[:9], y[:9]), 65, 80).spread_varies


def test_arrays_altered_after_the_fit_are_not_used():
    x, y = fanning(80, 1)
    controls = sdline.fit(x, y)
    y *= 10
    assert rtm.case(controls, 65, 80).p == rtm.case(controls, 65, 80, even_spread=True).p


def test_the_controls_file_is_not_overwritten(tmp_path):
    people, controls = tmp_path / "people.csv", tmp_path / "controls.csv"
    for path in (people, controls):
        pd.DataFrame(dict(zip("ab", fanning(30, 1), strict=True))).to_csv(path, index=False)
    kept = controls.read_text()
    ran = command("case", people, "--controls", controls, "-x", "a", "-y", "b", "-o", controls)
    assert (ran.returncode, controls.read_text()) == (2, kept)


def test_expect_reports_what_enough_selected_rows_did():
    x, y = np.exp(retest(400))
    frame, high = pd.DataFrame({"pre": x, "post": y}), x >= 3
    for found in (
        rtm.expect(x, y, above=3),
        rtm.expect("pre", "post", frame, above=3),
        rtm.expect(before="pre", after="post", data=frame, above=3),
    ):
        assert (found.basis, found.n_selected) == ("rows", high.sum())
        assert found.expected_change == pytest.approx((y - x)[high].mean())
        assert found.trend == pytest.approx((y - x).mean())
        assert found.share_leaving == pytest.approx(np.mean(y[high] < 3))


def test_expect_falls_back_on_the_line_and_then_on_the_normal_curve():
    x, y = retest(100)
    few = rtm.expect(x, y, lowest="4%")
    assert few.mean_after == pytest.approx(np.polyval(np.polyfit(x, y, 1), np.sort(x)[:4].mean()))
    none = rtm.expect(x, y, above=4)
    assert none.rtm_change == rtm.expect(none.population, above=4).rtm_change
    assert (few.basis, none.basis) == ("line", "normal")
    with pytest.raises(sdline.SdlineError, match="Every row"):
        rtm.expect(x, y, above=-9)


@pytest.mark.parametrize(
    ("numbers", "units", "differ"),
    [
        ((1100, 200, 3, 0.5), (), True),
        ((0.3, 0.2, 31, 22), (), True),
        ((14, 3, 70, 15), (), True),
        ((70, 10, 154, 22), ("kg", "lb"), True),
        ((70, 10, 69, 10), ("Points", "point"), False),
        ((1e5, 2e5, 50, 90), ("copies", "copies"), False),
        ((60, 12, 243, 254), (), True),
        ((165, 1, 135, 14), (), False),
        ((8, 1, 2, 1.5), (), False),
        ((165, 2, 135, 14), (), False),
    ],
)
def test_which_scales_differ(numbers, units, differ):
    population = rtm.Population(**dict(zip(EXAMS, (*numbers, 0.5), strict=True)))
    assert bool(different_scales(population, *units)) is differ


def test_no_change_is_spoken_of_across_scales():
    summary = sdline.Summary(**EXAMS, n=50)
    with pytest.raises(sdline.SdlineError, match="different scales"):
        rtm.change(summary)
    one, many = rtm.case(summary, 1400, 2.1), rtm.case(summary, [1400, 900], [2.1, 3])
    group = rtm.expect(rtm.Population(**EXAMS), group_mean=700)
    assert (one.reliable_change_index, group.rtm_change, group.expected_change) == (None,) * 3
    assert (group.mean_after, group.z_before, group.z_after) == (2.5, -2, -1)
    for result in (one, many, group):
        text = result.to_text(steps=True).split("Note:")[0] + result.figure().title
        assert not re.search(r"\b(change|rise|fall by|went from|Jacobson)", text)
