"""Summaries as 0.1.0 saved them, with the values that it gave for each."""

import json
from pathlib import Path

import pytest

from sdline import Summary

CASES = json.loads((Path(__file__).parent / "cases" / "saved-by-0.1.0.json").read_bytes())


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_it_opens_whole_with_the_same_values(case):
    summary = Summary.from_json(json.dumps(case["saved"]))
    found = summary.to_dict()
    for name, value in case["values"].items():
        assert found[name] == (value and pytest.approx(value, rel=1e-12, abs=0)), name
    assert json.loads(summary.to_json()) == case["saved"]
