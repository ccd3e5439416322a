"""From the cases that a problem allows to its solution: the values, the steps and the notes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from fractions import Fraction
from typing import Any, TypeVar

from sdline.core.findings import Finding
from sdline.line.defaults import USUAL_SDS
from sdline.line.summary import Summary
from sdline.relations.arithmetic import decimal, quoted, subtract
from sdline.relations.conflicts import Conflict
from sdline.relations.derivation import Derivation, same
from sdline.relations.parsing import Assumption
from sdline.relations.quantities import FIVE, NORMAL_CLOUD, SETTINGS, VOCABULARY, ends
from sdline.relations.steps import Step, distinct
from sdline.relations.style import to_type
from sdline.relations.working import Labels
from sdline.solver import advice, topics
from sdline.solver.cases import Case
from sdline.solver.problem import Problem, is_of_one_case
from sdline.solver.solution import Solution, reported

_Said = TypeVar("_Said", Finding, Conflict)
_DIGITS_OF_RECURRING = 50  # of the 60 that the solver keeps
_LARGEST_DENOMINATOR, _LARGEST_NUMERATOR = 999, 10_000
_NORMAL_CLOUD = Finding(
    "normal_cloud",
    "Percentiles and shares assume a normal cloud: oval, with the same spread in every strip.",
)


def solution_of(
    problem: Problem, cases: list[Case], start: Solution, leading_to: Sequence[str]
) -> Solution:
    """`start` holds what was known before the problem was solved.

    `leading_to` is what a further question, such as a calibration, needs from the working.
    """
    typed, labels = start.givens, start.labels
    first = cases[0].found
    common = {
        name: value
        for name, value in first.values.items()
        if all(
            name in c.found.values and same(name, value, c.found.values[name]) for c in cases[1:]
        )
    }
    values = reported(common)
    alternatives = tuple(
        {name: value for name, value in reported(case.found.values).items() if name not in values}
        for case in (cases if len(cases) > 1 else ())
    )
    known = [name for name in VOCABULARY if name in values or any(name in a for a in alternatives)]
    given = [g.name for g in problem.givens if not g.steps] if problem.done else typed
    style = replace(start.style, ddof=values["ddof"], n=values.get("n"))
    style = style.lettered(labels.name_x, labels.name_y)
    start = replace(start, style=style)
    usual = (*advice.usual_answers(given, known), *cases[0].choices)
    stated = {*typed, *start.stated}
    implied = advice.asked_by(stated, known, first, style.course, changed=bool(problem.done))
    if "level" in typed and "slope_ci" in known and "slope_ci" not in typed and "x" not in known:
        implied.append("slope_ci")
    if leading_to:
        implied = [name for name in implied if is_of_one_case(name)]
    is_open = not (problem.find or implied or leading_to)
    asked = problem.find or tuple(dict.fromkeys(usual if is_open else implied))
    needed = [each for name in asked for each in topics.needed_for(start, name)]
    if not problem.find:
        needed = [name for name in needed if name in known]
    answers = tuple(dict.fromkeys((*needed, *(usual if start.all else ()))))
    summary = None if problem.clashes else _summary(values, labels)
    if summary is not None:
        values = _with_summary(values, summary)
        summary = summary.over(None if problem.done else start.typed_sample)
    steps = [step for clash in problem.clashes for step in clash.steps] or _steps(
        cases, (*answers, *leading_to), (*advice.on_the_way(style.course), "slope")
    )
    is_whole = start.is_narrowed or start.all or leading_to or is_open
    incomplete = summary is None and not problem.clashes
    gains = advice.unlocks(typed, [case.found for case in cases]) if incomplete else {}
    solution = replace(
        start,
        values=values,
        answers=answers,
        steps=tuple(
            replace(step, case=style.said(step.case)).naming(
                *(("x", "y") if step.stage else (labels.name_x, labels.name_y)), style.said
            )
            for step in sorted(distinct(steps), key=lambda step: not step.stage)
        ),
        summary=summary,
        conflicts=tuple(_said(start, clash.conflict()) for clash in problem.clashes),
        asked=asked,
        also=()
        if is_whole or problem.clashes
        else advice.also(stated, values, (*answers, *asked), style.course),
        fractions={} if style.digits else _fractions(problem, first, common.keys() & answers),
        alternatives=alternatives,
        unlocks=gains,
        find=problem.find,
        changes=tuple(problem.done),
    )
    findings = [*problem.findings, *(finding for case in cases for finding in case.findings)]
    findings += _cautions(solution)
    if not (problem.clashes or cases[0].too_rounded):
        findings += _shortfalls(solution, problem, cases, known)
        if (is_open or start.all) and not {*_summaries_needed(values)} <= {*known}:
            findings.append(advice.hint(gains, [case.found for case in cases]))
    findings.sort(key=lambda each: each.kind != "extrapolation")  # the page shows only the first
    return replace(solution, findings=tuple(_said(start, each) for each in dict.fromkeys(findings)))


def _said(solution: Solution, each: _Said) -> _Said:
    if isinstance(each, Assumption):  # it quotes what was typed
        return each
    return replace(each, message=solution.said(each.message))


def _fractions(problem: Problem, found: Derivation, names: Iterable[str]) -> dict[str, Fraction]:
    fractions = {}
    for name in names:
        value = found.values[name]
        if len(value.as_tuple().digits) < _DIGITS_OF_RECURRING or abs(value.adjusted()) > 3:
            continue
        near = Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
        is_simple = 10**10 % near.denominator and abs(near.numerator) < _LARGEST_NUMERATOR
        if is_simple and not subtract(decimal(near), value):
            sources = {source.name for source in found.sources([name])}
            if sources.isdisjoint(problem.rounded):
                fractions[name] = near
    return fractions


def _summaries_needed(values: Mapping[str, Any]) -> Sequence[str]:
    """A constant y has no r."""
    return FIVE[:4] if values.get("sd_y") == 0 else FIVE


def _summary(values: Mapping[str, Any], labels: Labels) -> Summary | None:
    if not all(name in values for name in _summaries_needed(values)):
        return None
    numbers: dict[str, Any] = {name: values.get(name) for name in (*FIVE, "n", *SETTINGS)}
    return Summary(**numbers, **asdict(labels))


def _with_summary(values: dict[str, Any], summary: Summary) -> dict[str, Any]:
    """With what only a summary gives: p on an exact line, and the intervals for x at a given y."""
    if not summary.n:
        return values
    more = summary.quantities()
    if summary.r is not None and "y" in values and "x" not in values:
        more |= summary.predict_x(values["y"]).quantities()
    return {name: value for name, value in more.items() if value is not None} | values


def _steps(cases: Sequence[Case], answers: Sequence[str], first: Sequence[str]) -> list[Step]:
    """In a teacher's order: what is needed of `first`, then the sample's results, then a case's."""
    ordered = sorted(answers, key=lambda name: is_of_one_case(name) or name.startswith("critical"))
    wanted = [end for name in ordered for end in ends(name)]
    routes = []
    for found in (case.found for case in cases):
        chain = found.chain(name for name in wanted if name in found.values)
        routes.append(found.steps(name for name in (*first, *wanted) if name in chain))
    steps = []
    for case, route in zip(cases, routes, strict=True):
        for step in route:
            shared = all(step in other for other in routes if other is not route)
            steps.append(step if shared else replace(step, case=case.label))
    return steps


def _cautions(solution: Solution) -> Iterator[Finding]:
    values = solution.values
    if solution.summary is not None:
        yield from solution.summary.findings
    v = "x" if "z_x" in values else "y"
    name, points = getattr(solution.labels, f"name_{v}"), getattr(solution.sample, f"{v}s", None)
    if points and v in values:
        low, high = float(min(points)), float(max(points))
        if not low <= values[v] <= high:
            yield Finding(
                "extrapolation",
                f"{name} = {quoted(values[v])} is outside the data, which run from {quoted(low)} "
                f"to {quoted(high)}. This is extrapolation, and the line may not hold there.",
            )
    elif abs(values.get(f"z_{v}", 0)) > USUAL_SDS:
        yield Finding(
            "extrapolation",
            f"This value of {name} lies more than {USUAL_SDS} "
            "SDs from the average, where the line may not hold.",
        )
    if any(name in NORMAL_CLOUD for name in (*solution.givens, *solution.answers)):
        yield _NORMAL_CLOUD


def _shortfalls(
    solution: Solution, problem: Problem, cases: Sequence[Case], known: Sequence[str]
) -> Iterator[Finding]:
    if any(name in each for each in solution.alternatives for name in solution.answers):
        name = cases[0].choices[0]
        either = dict.fromkeys(
            quoted(c.found.values[name]) for c in cases if name in c.found.values
        )
        settle = (
            "The sign of a slope, or r itself,"
            if name in ("r", "sd_line_slope")
            else f"Giving {to_type(name)}"
        )
        message = f"These givens allow {name} = {' or '.join(either)}. {settle} would settle it."
        yield Finding("two_answers", message)
    founds = [case.found for case in cases]
    for name in problem.find:
        if name in (*known, *solution.values) or topics.describe(solution, name):
            continue
        if reason := topics.lacking(solution, name):
            yield reason
            continue
        missing = [n for n in topics.needed_for(solution, name) if n not in known][-1:]
        yield from (topics.lacking(solution, n) or advice.lacking(n, founds) for n in missing)
