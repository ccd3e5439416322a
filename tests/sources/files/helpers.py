import io

import openpyxl

from sdline import SdlineError
from sdline.sources.files import InMemory, ReadOptions, read_table
from tests.sources.files.plain import compare, read_in_full

_LONGEST_COMPARED = 100_000  # up to it, every case of the full reader also tests the plain one


def _given(content, x="x", y="y", labels=(), **options):
    data = content.encode() if isinstance(content, str) else content
    return len(data), (InMemory("t.csv", data), [x, y], labels, ReadOptions(**options))


def table(content, *columns, **options):
    size, given = _given(content, *columns, **options)
    if size < _LONGEST_COMPARED:
        compare(*given)
    return read_table(*given)


def collected(content, *columns, **options):
    """The table, and all its rows."""
    size, given = _given(content, *columns, **options)
    full = read_in_full(*given)
    if size < _LONGEST_COMPARED:
        compare(*given, full)
    if isinstance(full, SdlineError):
        raise full
    return full


def read(content, *columns, **options):
    """The rows without their numbers, and the findings as one text."""
    found, frame = collected(content, *columns, **options)
    rows = frame.select(*found.numbers, *found.labels).rows()
    return rows, " ".join(f"[{f.kind}] {f.message}" for f in found.findings)


def pairs(content, x="x", y="y", **options):
    return read(content, x, y, **options)[0]


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
