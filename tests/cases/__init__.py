"""Reference values from exact arithmetic, R and NIST, kept as JSON beside this file."""

import json
from pathlib import Path


def load(name):
    return json.loads((Path(__file__).parent / f"{name}.json").read_text(encoding="utf-8"))
