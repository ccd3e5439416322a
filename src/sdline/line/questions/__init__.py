"""Further questions about a line. Each is a function of a `Summary`, wherever that came from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.line.weighting import new_case
from sdline.views.document import Paragraph, WorkedStep

if TYPE_CHECKING:
    from sdline.line.logs.scales import Variable
    from sdline.line.summary import Summary


class Questions(TypedDict, total=False):
    """The keywords that ask them. See `Summary.asking`."""

    error_ratio: float | str | None
    test_slope: float | str | None
    tail: str | None
    calibrate: Any
    new_precision: float | None


class Answers(NamedTuple):
    """What the questions add to a summary's keys, text, working and findings."""

    values: Mapping[str, Any] = {}
    words: Sequence[Paragraph] = ()
    steps: Sequence[WorkedStep] = ()
    findings: Sequence[Finding] = ()

    def joined(self, more: Answers) -> Answers:
        lists: Any = ((*ours, *theirs) for ours, theirs in zip(self[1:], more[1:], strict=True))
        return Answers({**self.values, **more.values}, *lists)


class Asked(NamedTuple):
    """The questions that were put to a summary, by keyword."""

    given: Mapping[str, Any] = {}
    scales: tuple[Variable, Variable] | None = None
    """Where the line is on a log scale, x and y as they were before."""

    def also(self, questions: Mapping[str, Any]) -> Asked:
        for name in questions.keys() - Questions.__annotations__:
            raise SdlineError.unknown("option", name, Questions.__annotations__)
        given = {name: value for name, value in questions.items() if value is not None}
        return self._replace(given={**self.given, **given})

    def answers(self, summary: Summary) -> Answers:
        given, found = self.given, Answers()
        if "new_precision" in given:
            new_case(summary, 0, given["new_precision"])  # so that a refusal comes at once
        if "calibrate" in given:
            from sdline.line.questions.calibration import calibration

            found = found.joined(
                calibration(summary, given["calibrate"], self.scales, given.get("new_precision"))
            )
        if "error_ratio" in given:
            from sdline.line.questions.deming import deming

            found = found.joined(deming(summary, given["error_ratio"]))
        if "test_slope" in given or "tail" in given:
            from sdline.line.questions.slope_tests import slope_tests

            found = found.joined(slope_tests(summary, given.get("test_slope"), given.get("tail")))
        return found


NOTHING_ASKED = Asked()
