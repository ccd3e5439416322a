import json
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from scipy.stats import linregress

import sdline
from sdline.core.options import as_flag, spelled
from sdline.groups.streamed import RowsInFile
from sdline.sources.files import ROW, ReadOptions


@pytest.fixture
def made_up():
    """y rises with x within each site, but the sites with larger x lie lower."""
    rng = np.random.default_rng(0)
    site = rng.choice(4, 300, p=[0.4, 0.3, 0.2, 0.1])
    x = 5 * site + rng.normal(size=300)
    return pd.DataFrame({"site": site, "x": x, "y": x - 9 * site + rng.normal(size=300)})


@pytest.fixture(params=["frame", "file"])
def source(request, made_up, tmp_path):
    made_up.to_csv(tmp_path / "sites.csv", index=False)
    return made_up if request.param == "frame" else tmp_path / "sites.csv"


@pytest.mark.parametrize("ddof", [0, 1])
def test_each_row_is_that_groups_own_fit(made_up, source, ddof):
    fits = sdline.fit_groups("x", "y", by="site", data=source, ddof=ddof, level=0.9)
    for row, (site, own) in zip(fits.to_dict(), made_up.groupby("site"), strict=True):
        assert row["site"] == site
        assert row["p"] == pytest.approx(linregress(own.x, own.y).pvalue, rel=1e-9)
        alone = sdline.fit(own.x, own.y, ddof=ddof, level=0.9)
        expected, group = dict(alone.quantities()), fits[site]
        robust = expected.pop("robust").to_dict()
        assert row["robust"]["method"] == robust.pop("method")
        for name, value in robust.items():
            assert row["robust"][name] == pytest.approx(value, rel=1e-9), name
            assert group.robust.to_dict()[name] == pytest.approx(value, rel=1e-9), name
        for name, value in expected.items():
            assert row[name] == pytest.approx(value, rel=1e-10), name
            assert group.quantities()[name] == pytest.approx(value, rel=1e-10), name
        assert group.range_x == pytest.approx(alone.range_x)
        np.testing.assert_allclose(np.sort(group.cloud.points().y), np.sort(own.y))


def test_overall_lines_match_statsmodels(made_up, source):
    fits = sdline.fit_groups("x", "y", by="site", data=source)
    covariance = smf.ols("y ~ x + C(site)", made_up).fit()
    assert fits.within.slope == pytest.approx(covariance.params["x"])
    assert fits.within_slope_ci == pytest.approx(tuple(covariance.conf_int().loc["x"]))
    means = smf.ols("y ~ x", made_up.groupby("site").transform("mean")).fit()
    assert (fits.between.intercept, fits.between.slope) == pytest.approx(tuple(means.params))
    pooled = smf.ols("y ~ x", made_up).fit()
    assert (fits.pooled.slope, fits.pooled.slope_se) == pytest.approx(
        (pooled.params["x"], pooled.bse["x"])
    )
    assert fits.within.p is fits.between.p is None
    (finding,) = fits.findings
    assert finding.kind == "reversal"
    assert "rises with x, as it does in every group" in finding.message
    assert not sdline.fit_groups(made_up.x, made_up.x + made_up.site, by=made_up.site).findings


def test_a_pickle_keeps_the_numbers_and_leaves_the_rows(made_up):
    data = pl.concat([pl.from_pandas(made_up)] * 30, rechunk=False)
    fits = sdline.fit_groups("x", "y", by="site", data=data)
    saved = pickle.dumps(fits)
    assert len(saved) < 8 * len(data)
    assert pickle.loads(saved).to_dict() == fits.to_dict()
    assert pickle.loads(saved)[2].slope == fits[2].slope


def test_overall_lines_far_from_zero():
    x, y, by = np.array([0, 1, 3, 4, 8, 9, 12]), [2, 1, 4, 3, 7, 5, 9], list("aaabbbb")
    near = sdline.fit_groups(x, y, by=by)
    for far in (sdline.fit_groups(x + start, y, by=by) for start in (1e15, 2**62)):
        for line in ("pooled", "within", "between"):
            assert getattr(far, line).slope == pytest.approx(getattr(near, line).slope, rel=1e-12)


def test_a_balanced_design_has_no_line_between_groups():
    fits = sdline.fit_groups([0.1, 0.2, 0.7, 0.7, 0.1, 0.2], [1, 2, 4, 9, 5, 7], by=list("aaabbb"))
    assert fits.between is None
    assert fits.within.slope == pytest.approx(fits.pooled.slope)


def test_penguins(cli, reference_data):
    path = reference_data / "classic" / "penguins.csv"
    ran = cli(
        "fit", path, "-x", "bill_length_mm", "-y", "bill_depth_mm", "--by", "species", "--json"
    )
    assert [(row["species"], row["n"], row["dropped"]) for row in ran.json] == [
        ("Adelie", 151, 1),
        ("Chinstrap", 68, 0),
        ("Gentoo", 123, 1),
    ]
    for row in ran.json:
        assert row["pooled_slope"] < 0 < row["slope"]
        assert [finding["kind"] for finding in row["findings"]] == ["reversal"]


def test_groups_without_a_line_keep_their_rows(either_path):
    x, y = [1, 2, 3, 5, 5, 9, None, None, 1], [1, 2, 4, 1, 2, 3, 4, 5, 1]
    fits = sdline.fit_groups(x, y, by=list("aaabbcdde"), counts=[1, 1, 1, 1, 1, 1, 3, None, 0])
    assert fits.to_frame(["n", "dropped", "mean_x", "sd_x", "slope"]).rows() == [
        ("a", 3, 0, 2, 1, 1.5),
        ("b", 2, 0, 5, 0, None),
        ("c", 1, 0, 9, None, None),
        ("d", 0, 4, None, None, None),
        ("e", 0, 0, None, None, None),
    ]
    assert "Not fitted: b. x is constant" in str(fits)
    with pytest.raises(sdline.SdlineError, match="n is 1"):
        fits["c"]


@pytest.mark.parametrize("values", [[], [None, None], [1, 1]])
def test_nothing_to_fit(values, either_path):
    fits = sdline.fit_groups(values, values, by=np.zeros(len(values)))
    assert len(fits.to_frame()) == len(fits.to_dict()) == len(set(values))
    assert fits.pooled is fits.within is fits.between is None
    assert str(fits).startswith("y on x")


def test_chosen_columns(made_up):
    fits = sdline.fit_groups("x", "y", by="site", data=made_up)
    frame = fits.to_frame(["r", "slope_ci"])
    assert list(frame) == ["site", "r", "slope_ci_low", "slope_ci_high"]
    frame.loc[0, ["site", "r"]] = 9
    assert fits.to_dict()[0]["site"] == 0 < fits.to_dict()[0]["r"] < 1
    with pytest.raises(sdline.SdlineError, match="Did you mean 'slope'"):
        fits.to_frame(["slop"])


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        (["10", "2", ""], [2, 10, None]),
        (["10", "0.5"], [0.5, 10]),
        (["007", "7"], ["007", "7"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["1", "1.0"], ["1", "1.0"]),
    ],
)
def test_labels_in_a_file_are_numbers_only_if_nothing_is_lost(labels, keys, tmp_path):
    lines = [f"{label},{x},{x * (at + 1)}" for at, label in enumerate(labels) for x in (1, 2, 4)]
    (path := tmp_path / "labels.csv").write_text("\n".join(["k,x,y", *lines]))
    fits = sdline.fit_groups("x", "y", by="k", data=path)
    assert fits.keys() == keys
    for row in fits.to_dict():
        label = "" if row["k"] is None else str(row["k"]).removesuffix(".0" * (row["k"] == 10))
        assert row["slope"] == labels.index(label) + 1


def test_reading_options(made_up, tmp_path):
    made_up.to_csv(path := tmp_path / "sites.csv", index=False)
    fits = sdline.fit_groups("x", "y", by="site", data=path, reading=ReadOptions(where=("x>9",)))
    assert fits.pooled.n == (made_up.x > 9).sum()


class Batches:
    """Stands in for a long file, whose x is stored differently from batch to batch."""

    files = ()
    numbers, labels, units, estimated_rows = ("x", "y"), ("k",), {}, 0
    read_from = "batches"

    def __init__(self, count, rows):
        self.count, self.rows = count, rows

    def batches(self):
        for at in range(self.count):
            rng = np.random.default_rng(at)
            x, key = rng.integers(100, size=self.rows), rng.integers(3000, size=self.rows)
            y = np.where(key % 2, 3 * x + 1, rng.normal(size=self.rows))
            frame = pl.DataFrame({"x": x, "y": y, "k": key}).with_row_index(ROW)
            yield frame.cast({"x": [pl.Float64, pl.Int64, pl.Decimal(20, 2)][at % 3]})


def test_batches_give_what_one_frame_gives(monkeypatch, either_path):
    table = Batches(40, 2500)
    table.findings = ()
    monkeypatch.setattr("sdline.sources.files.read_table", lambda *_: table, raising=False)
    streamed = sdline.fit_groups("x", "y", by="k", data="long.csv").to_frame()
    whole = pl.concat(batch.cast({"x": pl.Int64}) for batch in table.batches())
    expected = sdline.fit_groups("x", "y", by="k", data=whole).to_frame()
    for name in ("k", "n", "slope", "intercept", "r", "rms_error"):
        np.testing.assert_allclose(streamed[name], expected[name], rtol=1e-9)
    assert set(streamed.filter(pl.col("k") % 2 == 1).select("slope", "r", "sse").rows()) == {
        (3, 1, 0)
    }


def test_memory_does_not_grow_with_the_rows(monkeypatch, use_numba):
    use_numba(False)
    monkeypatch.setattr("sdline.groups.streamed._FEW_ENTRIES", 0)
    peaks = []
    for count in (6, 24):
        tracemalloc.start()
        RowsInFile(Batches(count, 2000)).group()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_the_command_saves_the_table(cli, made_up, tmp_path):
    made_up.to_csv(path := tmp_path / "sites.csv", index=False)
    command = "fit", path, "-x", "x", "-y", "y", "--by", "site"
    slopes = [row["slope"] for row in cli(*command, "--json").json]
    for name, read in (("a.csv", pl.read_csv), ("a.parquet", pl.read_parquet)):
        assert cli(*command, "--output", tmp_path / name).status == 0
        assert read(tmp_path / name)["slope"].to_list() == slopes
    cli(*command, "--output", tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text()) == cli(*command, "--json").json


def test_a_long_table_is_cut_and_keys_stay_text():
    key = [f"<img>{at % 100}" for at in range(300)]
    page = sdline.fit_groups(range(300), np.arange(300) ** 2, by=key).to_text("html", steps=True)
    assert "the first 60 of 100 groups" in page
    assert "<img>" not in page


def test_every_name_in_the_records_is_an_attribute():
    data = {"site": list("aaaabbbb"), "x": [1, 2, 3, 5] * 2, "y": [2, 4, 7, 8, 9, 8, 6, 1]}
    fits = sdline.fit_groups("x", "y", by="site", data=data)
    records = fits.to_dict()
    for name in records[0].keys() - {"findings", "robust"}:
        value = np.broadcast_to(np.transpose(getattr(fits, name)), (2,) * (1 + ("_ci" in name)))
        assert value.tolist() == [record[name] for record in records], name
    assert fits.robust.p.tolist() == [record["robust"]["p"] for record in records]
    assert not hasattr(fits, "slop")


def test_only_the_command_is_told_of_its_flag():
    fits = sdline.fit_groups(range(200), range(200), by=np.arange(200) // 2)
    assert "use .to_frame()." in " ".join(fits.to_text().split())
    with spelled(as_flag):
        assert "use --output FILE, or" in " ".join(fits.to_text().split())


def test_a_loop_over_the_groups_gives_each_its_own_rows():
    rng = np.random.default_rng(3)
    (x, y), key = rng.normal(size=(2, 900)), 3 * rng.integers(-9, 20, 900)
    fits = sdline.fit_groups(x, y, by=key)
    for each in fits:
        points = fits[each].cloud.points()
        assert np.array_equal(points.rows, np.flatnonzero(key == each))
        assert np.array_equal(points.y, y[key == each])


def test_robust_errors_taken_in_parts_are_those_taken_at_once(monkeypatch):
    rng = np.random.default_rng(4)
    (x, y), key = rng.normal(size=(2, 2000)).cumsum(axis=1), rng.integers(50, size=2000)
    at_once = sdline.fit_groups(x, y, by=key).robust.errors
    monkeypatch.setattr("sdline.groups.statistics._GROUPS_AT_A_TIME", 7)
    in_parts = sdline.fit_groups(x, y, by=key).robust.errors
    np.testing.assert_allclose(in_parts[:-1], at_once[:-1], rtol=1e-12)
