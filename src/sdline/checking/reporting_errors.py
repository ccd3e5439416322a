"""Common slips in reporting, each as the repair that would undo it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from sdline.relations import intervals
from sdline.relations.intervals import Interval
from sdline.relations.parsing import Given
from sdline.relations.quantities import QUANTITIES

_Report: TypeAlias = dict[str, Given]
_ONE = (1.0, 1.0)
_OTHER_LINE = {
    "slope": "slope_x_on_y",
    "intercept": "intercept_x_on_y",
    "rms_error": "rms_error_x",
}
_TESTS_OF_THE_LINE = ("slope_se", "intercept_se", "residual_sd", "slope_ci_low", "slope_ci_high")


@dataclass(frozen=True, slots=True)
class Slip:
    kind: str
    message: str
    repairs: _Report
    """What to put in place of each given that it touches."""

    def applied_to(self, givens: list[Given]) -> list[Given]:
        return [self.repairs.get(given.name, given) for given in givens]

    def to_dict(self) -> dict[str, str]:
        return {"kind": self.kind, "message": self.message}


def candidates(givens: list[Given]) -> Iterator[Slip]:
    """Every slip that the givens could hold, the likelier kinds first."""
    names = [given.name for given in givens]
    single = (given for given in givens if names.count(given.name) == 1)  # a line may repeat one
    report = {given.name: given for given in single if not given.is_bound or given.name == "p"}
    for kind in (_signs, _swaps, _inversions, _spreads, _squares, _others):
        yield from (slip for slip in kind(report) if slip.repairs)


def _renamed(report: _Report, names: dict[str, str]) -> _Report:
    return {old: report[old]._replace(name=new) for old, new in names.items() if old in report}


def _changed(report: _Report, change: Callable[[Interval], Interval], *names: str) -> _Report:
    if not all(name in report for name in names):
        return {}
    try:
        return {name: report[name]._replace(range=change(report[name].range)) for name in names}
    except ArithmeticError:
        return {}


def _times(factor: Interval) -> Callable[[Interval], Interval]:
    return lambda ends: intervals.mul(ends, factor)


def _signs(report: _Report) -> Iterator[Slip]:
    for name, given in reversed(report.items()):
        if QUANTITIES[given.quantity].bounds.low < 0:
            fault = "has lost a minus sign" if given.range[1] > 0 else "has the wrong sign"
            yield Slip("sign", f"{name} {fault}", _changed(report, intervals.neg, name))


def _swaps(report: _Report) -> Iterator[Slip]:
    def exchanged(*stems: str) -> _Report:
        pairs = [(f"{stem}_{a}", f"{stem}_{b}") for stem in stems for a, b in ("xy", "yx")]
        return _renamed(report, dict(pairs)) if all(old in report for old, _ in pairs) else {}

    whole = exchanged("mean", "sd")
    if whole:
        yield Slip("swapped", "x and y are swapped, so that the line is that of x on y", whole)
    elif "slope" in report and not any(name in report for name in _TESTS_OF_THE_LINE):
        names = _OTHER_LINE | {new: old for old, new in _OTHER_LINE.items()}
        message = "x and y are swapped, so that slope is that of x on y"
        yield Slip("swapped", message, _renamed(report, names))
        return
    yield Slip("swapped", "the SDs of x and y are swapped", exchanged("sd"))
    yield Slip("swapped", "the means of x and y are swapped", exchanged("mean"))
    if whole:
        message = "x and y are swapped in slope alone, which is that of x on y"
        yield Slip("swapped", message, _renamed(report, {"slope": "slope_x_on_y"}))


def _inversions(report: _Report) -> Iterator[Slip]:
    def line(new: str) -> _Report:
        names = {"slope": new, "intercept": new.replace("slope", "intercept")}
        return _renamed(report, names) if "slope" in report else {}

    def turned(name: str, new: str) -> _Report:
        repairs = _changed(report, lambda ends: intervals.div(_ONE, ends), name)
        return _renamed(repairs, {name: new})

    message = "the line of x on y was inverted to give slope"
    yield Slip("inverted", message, line("drawn_slope_x_on_y"))
    message = "the line of y on x was inverted to give slope_x_on_y"
    yield Slip("inverted", message, turned("slope_x_on_y", "slope"))
    yield Slip("inverted", "slope is inverted: it is 1 over the slope", turned("slope", "slope"))
    yield Slip("sd_line", "slope is the SD line's, with r left out", line("sd_line_slope"))


def _spreads(report: _Report) -> Iterator[Slip]:
    size = report.get("n") or report.get("df")
    for names in (("sd_x",), ("sd_y",), ("sd_x", "sd_y"), ("sd_change",)):
        subject = " and ".join(names) + (" is" if len(names) == 1 else " are each")
        if size:
            repairs = _changed(report, _times(intervals.sqrt(size.range)), *names)
            yield Slip("se_for_sd", f"{subject} a standard error (SE) reported as an SD", repairs)
        repairs = _changed(report, intervals.sqrt, *names)
        yield Slip("variance_for_sd", f"{subject} a variance reported as an SD", repairs)


def _squares(report: _Report) -> Iterator[Slip]:
    repairs = _changed(report, intervals.square, "r_squared")
    yield Slip("r_for_r_squared", "r was reported for r² (r_squared)", repairs)
    # Almost any small r, taken as r², would meet a bound on p.
    if any(name not in ("r", "n", "df") and not given.is_bound for name, given in report.items()):
        repairs = _renamed(_changed(report, intervals.size, "r"), {"r": "r_squared"})
        yield Slip("r_for_r_squared", "r² (r_squared) was reported for r", repairs)
    if (size := report.get("n") or report.get("df")) and (n := size.range[0]) > 2:
        shrink = (n - 2) / (n - 1)

        def unadjusted(ends: Interval) -> Interval:
            return 1 - (1 - ends[0]) * shrink, 1 - (1 - ends[1]) * shrink

        repairs = _changed(report, unadjusted, "r_squared")
        yield Slip("adjusted", "r_squared is the adjusted R²", repairs)


def _others(report: _Report) -> Iterator[Slip]:
    yield Slip("one_sided", "p is one-sided", _changed(report, _times((2.0, 2.0)), "p"))
    repairs = _changed(report, lambda ends: (1 - ends[0], 1 - ends[0]), "ddof")
    yield Slip("divisor", "the SDs have the other divisor, so ddof is wrong", repairs)
