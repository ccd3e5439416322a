import gc
import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from sdline.cli.app import run

os.environ["MPLBACKEND"] = "agg"
# As the command does. Idle BLAS threads would spin on the cores of the other workers.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(200_000)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _usual_width():
    """Text is wrapped to the terminal, and pytest's workers are told of a narrow one."""
    os.environ["COLUMNS"] = "200"


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public data, which is not part of the project."""
    folder = os.environ.get("SDLINE_REFERENCE_DATA")
    if not folder:
        pytest.skip("SDLINE_REFERENCE_DATA is not set")
    return Path(folder)


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command in this process: cli("solve", "r=0.5").status, .out, .err or .json."""

    def invoke(*arguments):
        status = run([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return invoke
