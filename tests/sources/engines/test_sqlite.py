"""SQLite's cells give the answer of the same values in a file, whatever their column declares."""

import csv
import sqlite3
from contextlib import closing
from functools import cache

import pytest

import sdline

Y = [2, 1, 4, 3, 7, 5]
DECLARED = ["", "INTEGER", "REAL", "TEXT", "BOOLEAN", "DATE", "DATETIME", "DECIMAL(9,2)", "MONEY"]
NUMBERS = {
    "mixed": [1, 1.5, 2, "2.25", " 4 ", 7],
    "truths": ["true", "false", "TRUE", "false", "true", None],
    "beyond truths": [0, 1, 2, 1, 0, 5],
    "gaps": [1, "", "n/a", 4, 9, 11],
    "huge": [2**60 + k for k in (0, 1, 3, 4, 8, 9)],
    "dates": ["2024-01-05", "2024/1/9", "13 Feb 2024", "2024-03-01 12:00", None, "2024-05-01"],
    "day first": ["1/2/2024", "13/2/2024", "1/3/2024", "5/3/2024", "6/4/2024", "1/5/2024"],
    "zones": [f"2024-01-01T10:00:00.25+0{hours}:00" for hours in (0, 1, 2, 3, 5, 8)],
    "unix times": [1_700_000_000 + 86_400 * k for k in (0, 1, 3, 4, 8, 9)],
}
KEYS = {
    "fractions": [1, 1, 1, 1.5, 1.5, 1.5],
    "text and numbers": [1, 1, "a", "a", 2.5, 2.5],
    "truths": ["true", "true", 0, 0, 2, 2],
    "spaces": ["a", "a", "a ", "a ", " a", " a"],
    "empty and null": ["", "", None, None, "a", "a"],
    "odd dates": ["2024-01-01", "2024-01-01", "soon", "soon", None, None],
    "huge": [2**60, 2**60, 2**60 + 1, 2**60 + 1, 0.5, 0.5],
}


@pytest.fixture
def stored(tmp_path):
    """Store a column c. Returns the arguments that fit the table, and a file of what it holds."""

    def store(cells, declared=""):
        with closing(sqlite3.connect(tmp_path / "a.db")) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(f"CREATE TABLE t (c {declared}, i INTEGER, y INTEGER, unused BLOB)")
            rows = zip(cells, range(6), Y, strict=True)
            connection.executemany("INSERT INTO t VALUES (?, ?, ?, x'ff')", rows)
            held = connection.execute("SELECT c, i, y FROM t").fetchall()
        with (tmp_path / "a.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["c", "i", "y"], *held])
        return ("fit", f"sqlite://{tmp_path}/a.db", "--table", "t"), tmp_path / "a.csv"

    return store


@cache
def fit_of(content):
    return sdline.fit("c", "y", data=sdline.InMemory("a.csv", content))


@pytest.mark.parametrize("declared", DECLARED)
@pytest.mark.parametrize("kind", NUMBERS)
def test_numbers_as_in_a_file(cli, stored, kind, declared):
    if (kind, declared) == ("huge", "REAL"):
        pytest.skip("SQLite itself rounds them to one value")
    database, path = stored(NUMBERS[kind], declared)
    table, file = cli(*database, "-x", "c", "-y", "y", "--json").json, fit_of(path.read_bytes())
    for name in ("n", "dropped", "mean_x", "slope", "r"):
        assert table[name] == pytest.approx(getattr(file, name), rel=1e-12), name


@pytest.mark.parametrize("declared", ["", "INTEGER", "BOOLEAN", "DATE"])
@pytest.mark.parametrize("kind", KEYS)
def test_keys_stay_apart(cli, stored, kind, declared):
    table, _ = stored(KEYS[kind], declared)
    groups = cli(*table, "-x", "i", "-y", "y", "--by", "c", "--json").json
    means = [1, 4] if kind == "fractions" else [0.5, 2.5, 4.5]
    assert sorted(group["mean_x"] for group in groups) == means


@pytest.mark.parametrize(
    ("cells", "declared", "named"),
    [
        ([1, 0, 1, "true", 0, 1], "BOOLEAN", "true"),
        ([1, 2, 3, "12abc", 5, 6], "INTEGER", "12abc"),
        ([1, 2, 3, b"4", 5, 6], "REAL", "x'34'"),
        ([f"2024-02-{day}" for day in (10, 11, 12, 30, 14, 15)], "DATE", "2024-02-30"),
        ([*NUMBERS["dates"][:5], 1_700_000_000], "DATE", "1700000000"),
        ([f"{day}/2/2024" for day in range(1, 7)], "DATE", "1/2/2024"),
    ],
)
def test_a_refusal_names_the_cell(cli, stored, cells, declared, named):
    ran = cli(*stored(cells, declared)[0], "-x", "c", "-y", "y")
    assert ran.status == 2
    assert named in ran.err


def test_the_options_that_a_refusal_names_apply(cli, stored):
    table = stored([f"{day}/2/2024" for day in range(1, 7)], "DATE")[0]
    ran = cli(*table, "-x", "c", "-y", "y", "--date-order", "dmy", "--json")
    assert ran.json["mean_x"] == 19754 + 2.5  # 1 February 2024 is day 19,754


def test_an_ibis_table_is_read_in_the_same_way(stored, tmp_path):
    import ibis

    stored(KEYS["fractions"], "INTEGER")
    table = ibis.sqlite.connect(tmp_path / "a.db").table("t")
    fits = sdline.fit_groups("i", "y", by="c", data=table.filter(table.i > 0))
    assert fits.to_frame(["n"]).rows() == [(1, 2), (1.5, 3)]
    assert sdline.fit("c", "y", data=table, counts="i").mean_x == pytest.approx(21 / 15)


def test_a_condition_may_test_a_column_that_is_not_fitted(cli, stored):
    table, _ = stored(["a", "b", "a", "b", "a", "b"])
    found = cli(*table, "-x", "i", "-y", "y", "--where", "C=a", "--json").json
    assert (found["n"], found["slope"]) == (3, 1.25)  # (0, 2), (2, 4), (4, 7)
    assert "unused" in cli(*table, "-x", "i", "-y", "y", "--where", "d=a").err
