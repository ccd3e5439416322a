"""Surprises far below the rows from which a file's layout was judged."""

import datetime as dt

import polars as pl
import pytest

from sdline import SdlineError
from sdline.sources.files import delimited, row_filter, text, typed
from tests.sources.files.helpers import pairs, read, table
from tests.sources.files.test_formats import parquet

ROWS, LATE = 2400, 1300  # more rows follow LATE than the longest footer has
PAIRS = [(at, at % 97) for at in range(ROWS)]
LINES = [f"n{at % 5},{x},{y},{at % 3}" for at, (x, y) in enumerate(PAIRS)]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(text, "HEAD_BYTES", 2**10)
    monkeypatch.setattr(text, "BLOCK_BYTES", 7000)
    monkeypatch.setattr(text, "_END_BYTES", 2**8)
    monkeypatch.setattr(typed, "_CHUNK_ROWS", 400)


def with_late(*lines, end=""):
    return "\n".join(["who,x,y,z", *LINES[:LATE], *lines, *LINES[LATE:], end])


@pytest.mark.parametrize(
    "content",
    [
        with_late("n1,1,2.5,0"),
        with_late('"a, b",NA,"2",0'),
        with_late("n1,1,2,0").replace(",", " "),
        "x y\n" + "".join(f"{x:6} {y:6} \n" for x, y in [*PAIRS[:LATE], (1, 2), *PAIRS[LATE:]]),
    ],
    ids=["plain", "quoted", "spaced", "aligned"],
)
def test_a_clean_file_streams_through_polars(monkeypatch, content):
    by_python = []
    lines_of = delimited.lines_of
    monkeypatch.setattr(delimited, "lines_of", lambda t: by_python.append(len(t)) or lines_of(t))
    batches = list(table(content).batches())
    rows = [row for batch in batches for row in batch.select("x", "y").rows()]
    assert rows[:LATE] + rows[LATE + 1 :] == PAIRS
    assert max(map(len, batches)) < ROWS / 3
    assert sum(by_python) < 2000


@pytest.mark.parametrize(
    ("line", "pair"),
    [
        ("n1,31.6,2,0", (31.6, 2)),
        ("n1,−3,n/a,0", (-3, None)),
        ('n1,"1,5",2,0', (1.5, 2)),
        ("n1,9007199254740993,2,0", (2**53 + 1, 2)),
        ("n1,NaN,nan,0", (None, None)),
        ("n1,5", (5, None)),
        ('"two\nlines",5,6,0', (5, 6)),
        ('5" nail,5,6,0', (5, 6)),
        ("Max,5,6,0", (5, 6)),
    ],
)
def test_a_late_cell_is_read(line, pair):
    assert pairs(with_late(line)) == [*PAIRS[:LATE], pair, *PAIRS[LATE:]]


@pytest.mark.parametrize(
    "line",
    ["", ",,,", "who,x,y,z", "# paused,1,2,3", f"Total,{sum(range(LATE))},7,0", "Subtotal,1,2,3"],
)
def test_a_late_row_that_is_not_data_is_left_out(line):
    assert pairs(with_late(line)) == PAIRS


@pytest.mark.parametrize("end", ["Total,1,2,3", "\nSource: us\n", "Average,1,2,3" + "\n,,," * 9000])
def test_a_footer_is_left_out_and_reported(end):
    rows, findings = read(with_late(end=end))
    assert rows == PAIRS
    assert "Left out 1 row" in findings


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["n1,1,oops,0"], r"y has 1 cell .*: row 1302 \('oops'\)"),
        (["n1,1,oops,0"] * 2000, r"y has 2,000 cells .*row 1304 \('oops'\) and 1,997 more"),
        (["n1,1,234,5,0"], "do not fit its 4 columns: row 1302"),
        (["n1,1,234,5,0", "n1,1,2"], "do not fit its 4 columns: row 1302"),
    ],
)
def test_a_late_fault_is_refused_with_its_row(lines, message):
    with pytest.raises(SdlineError, match=message):
        pairs(with_late(*lines))


@pytest.mark.parametrize("heading", [["", "Second site"], ["", "Second site,,,"]], ids=str)
def test_a_late_heading_parts_two_tables(heading):
    with pytest.raises(SdlineError, match="headed by row 1303"):
        pairs(with_late(*heading))
    assert pairs(with_late(*heading), stacked="first") == PAIRS[:LATE]
    assert pairs(with_late(*heading), stacked="pool") == PAIRS


def test_in_a_very_long_file_a_total_is_found_by_its_size(monkeypatch):
    monkeypatch.setattr(row_filter, "_LONG_FILE", 0)
    assert pairs(with_late(f"Total,{sum(range(LATE))},7,0")) == PAIRS


def test_a_late_cell_settles_the_whole_column():
    assert pairs("x\ty\n" + "1,234\t1\n" * ROWS + "0,5\t1\n")[0] == (1.234, 1)
    assert pairs("x,y\n" + "1/2/2024,1\n" * ROWS + "1/13/2024,1\n")[0] == (dt.date(2024, 1, 2), 1)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_late_accent(encoding):
    rows, _ = read(with_late("René,1,2,0").encode(encoding), labels=["who"])
    assert rows[LATE] == (1, 2, "René")


@pytest.mark.parametrize("end", ["\n", "\r"])
@pytest.mark.parametrize("rows", [4, ROWS])
@pytest.mark.parametrize("place", [0, 0.5, 1])
@pytest.mark.parametrize("accents", ["all", "first", "last"])
def test_a_file_has_one_encoding(accents, place, rows, end):
    chosen = {"all": range(rows), "first": [0], "last": [rows - 1]}[accents]
    lines = [f"{'Zürich' if at in chosen else 'Bern'},{at},1".encode() for at in range(rows)]
    lines.insert(int(place * rows), b"Gen\xe8ve,0,1")
    data = end.encode().join([b"site,x,y", *lines, b""])
    with pytest.raises(SdlineError, match="--encoding utf-8"):
        pairs(data, where=["site=Zürich"])
    found, notes = read(data, where=["site=Zürich"], encoding="utf-8")
    assert found == [(at, 1) for at in chosen]
    assert "Gen\ufffdve" in notes


def test_typed_formats_stream_too():
    frame = pl.DataFrame(
        [*(("a", *p) for p in PAIRS), ("Total", 1, 2)], ["g", "x", "y"], orient="row"
    )
    assert pairs(parquet(frame)) == pairs(frame.write_ndjson()) == PAIRS
    assert len(list(table(parquet(frame)).batches())) > 3
