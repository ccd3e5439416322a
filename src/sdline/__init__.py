"""Both regression lines and the SD line, from five summaries or from data.

>>> import sdline
>>> tortoises = sdline.Summary(mean_x=30, sd_x=4, mean_y=9, sd_y=2.5, r=0.85)
>>> tortoises.y_on_x.slope, tortoises.predict_y(34).value
(0.53125, 11.125)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sdline.core.errors import ContradictionError, SdlineError
from sdline.core.findings import Finding
from sdline.core.line import Line
from sdline.core.summary import Summary

if TYPE_CHECKING:
    from sdline import rtm
    from sdline.practice.sheets import worksheet
    from sdline.practice.simulation import simulate
    from sdline.shape.checking import check_shape
    from sdline.shape.logs import fit_logs
    from sdline.solver.rounding import check
    from sdline.solver.solving import solve
    from sdline.sources.fitting import fit
    from sdline.sources.groups.fitting import fit_groups
    from sdline.sources.paper.from_data import make_table
    from sdline.sources.paper.reading import read_table
    from sdline.sources.reports import check_file

# Loaded on first use, so that five typed numbers never wait for a dataframe library.
_HOMES = {
    "worksheet": "sdline.practice.sheets",
    "rtm": "sdline.rtm",
    "check_shape": "sdline.shape.checking",
    "fit_logs": "sdline.shape.logs",
    "check": "sdline.solver.rounding",
    "check_file": "sdline.sources.reports",
    "make_table": "sdline.sources.paper.from_data",
    "read_table": "sdline.sources.paper.reading",
    "simulate": "sdline.practice.simulation",
    "fit_groups": "sdline.sources.groups.fitting",
    "fit": "sdline.sources.fitting",
    "solve": "sdline.solver.solving",
}

__all__ = [
    "ContradictionError",
    "Finding",
    "Line",
    "SdlineError",
    "Summary",
    "check",
    "check_file",
    "check_shape",
    "fit",
    "fit_groups",
    "fit_logs",
    "make_table",
    "read_table",
    "rtm",
    "simulate",
    "solve",
    "worksheet",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sdline' has no attribute {name!r}")
    home = import_module(_HOMES[name])
    found = home if home.__name__ == f"sdline.{name}" else getattr(home, name)
    globals()[name] = found
    return found


def __dir__() -> list[str]:
    return __all__
