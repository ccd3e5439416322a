import pytest

from sdline.sources.files import InMemory, preview


@pytest.mark.parametrize("delimiter", [",", "\t", ";", "|"])
@pytest.mark.parametrize("cell", ["24 (5.2)", "24 5.2", "3 to 7"])
def test_a_regular_delimiter_is_not_given_up_for_the_numbers_between_spaces(delimiter, cell):
    rows = [["arm", "pre", "post"], *([arm, cell, cell] for arm in "abcd")]
    text = "".join(delimiter.join(row) + "\n" for row in rows)
    found = preview(InMemory("a.txt", text.encode()))
    assert [list(found.columns), *found.rows] == rows
