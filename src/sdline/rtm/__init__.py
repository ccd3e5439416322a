"""Before and after: tell a real effect from regression to the mean.

`expect`: how much change will appear with no treatment? `effect`: did it work? `case`: did this
one person change? `change`: does change depend on the baseline? `shrink`: who is really best or
worst? Throughout, x is before, y is after, and a change is after minus before.

>>> from sdline import rtm
>>> everyone = rtm.Population(mean_x=60, sd_x=15, r=0.6)
>>> round(rtm.expect(everyone, below=40).rtm_change, 2)
10.79
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sdline.rtm.baseline import change as change
    from sdline.rtm.baseline.result import Change as Change
    from sdline.rtm.expectation import expect as expect
    from sdline.rtm.expectation.result import Expectation as Expectation
    from sdline.rtm.givens import Population as Population
    from sdline.rtm.shrinkage import shrink as shrink
    from sdline.rtm.shrinkage.result import Shrunk as Shrunk
    from sdline.rtm.single_case import case as case
    from sdline.rtm.single_case.result import Case as Case
    from sdline.rtm.single_case.result import Cases as Cases
    from sdline.rtm.treatment import Effect as Effect
    from sdline.rtm.treatment import effect as effect
    from sdline.rtm.treatment.counts_result import CountEffect as CountEffect

# Each question is imported when it is asked, so that a command loads only its own.
_EXPORTS = {
    "baseline": "Change change",
    "expectation": "Expectation expect",
    "givens": "Population",
    "shrinkage": "Shrunk shrink",
    "single_case": "Case Cases case",
    "treatment": "CountEffect Effect effect",
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
