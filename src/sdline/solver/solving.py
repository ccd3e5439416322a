"""`solve`: all that follows from whatever is known."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from sdline.core import options
from sdline.core.courses import Route, course_named
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.line.questions import NOTHING_ASKED, Asked
from sdline.line.summary import Summary
from sdline.relations.arithmetic import decimal
from sdline.relations.conflicts import listed
from sdline.relations.derivation import Premise, derive, general_routes
from sdline.relations.equations import read_equations
from sdline.relations.parsing import (
    Assumption,
    Pairs,
    Parsed,
    items_of,
    read_givens,
    typed_number,
)
from sdline.relations.quantities import P_VALUES, SETTINGS, TEST_RESULTS
from sdline.relations.routes import ROUTES, rerouted, route_named
from sdline.relations.steps import distinct
from sdline.relations.style import Style
from sdline.relations.working import Labels, swapped
from sdline.solver import asking, transformed
from sdline.solver.answering import solution_of
from sdline.solver.cases import Case
from sdline.solver.conflicts import Clash
from sdline.solver.editing import NO_CHANGES, Changes
from sdline.solver.premises import line_roles, premises_of, with_premises, with_r_from_z_scores
from sdline.solver.problem import Problem, is_of_one_case
from sdline.solver.question import Question, read_question
from sdline.solver.significance import (
    Tail,
    Test,
    from_one_sided,
    read_tail,
    significance_level,
    with_test,
    without_hypotheses,
)
from sdline.solver.solution import Solution
from sdline.solver.wording import shown

if TYPE_CHECKING:
    from sdline.solver.attempts import Attempt
    from sdline.solver.sample import Sample

_LEADING_TO = {
    "test_slope": ("slope", "slope_se"),
    "calibrate": ("slope", "intercept", "residual_sd"),
    "error_ratio": ("sd_x", "sd_y", "r"),
}
_WITH_A_DIVISOR = ("sd_", "var_", "cov", "rms_", "z_")
_BOTH_RANKED = re.compile(r"(?i)(?:.*\b(?:rank|judge).*(?:\n|$)){2}")
_MAY_BE_RESIDUAL_SD = re.compile("(?i)se|rmse|standard.error")
_FROM_CASE = (("x", "predicted_y"), ("y", "predicted_x"))
_RANKS = frozenset(("spearman", "sum_d2"))
_OF_POINTS = frozenset(("residuals", "residual", "outliers", *_RANKS))
_PROPOSED = Assumption(
    "assumed",
    "For the least-squares line and its residuals, leave the equation out.",
    "That is not the points' least-squares line, so it is tried on them:",
)
_BY_N = Assumption(
    "assumed",
    "If the SDs divide by n − 1, the givens contradict each other: add ddof=1 to see how.",
    "Assuming that the SDs divide by n, as the other givens need:",
)
_ONE_SIDED_P = Assumption(
    "assumed",
    "If p is two-sided, as software prints it, give half of it; or 1 less that half, if the data "
    "lean against H₁.",
    "Assuming that p is for the test's one tail:",
)
_TWO_SIDED_P = Assumption(
    "assumed",
    "As a one-sided p, it would contradict them.",
    "Assuming that p is two-sided, as the other givens need:",
)
_TESTS_ZERO_SLOPE = {
    name: Assumption(
        "assumed",
        f"If {symbol} is that of this test, leave it out.",
        f"Assuming that {symbol} {sides}tests a slope of 0, as software's does:",
    )
    for name, symbol, sides in (("t", "t", ""), ("f", "F", ""), ("p", "p", "is two-sided, and "))
}
_SAYS_TWO_SIDED = re.compile(r"(?i)\b(?:two|2)[- ](?:tail|sided)")
_P_OF_RANKS = Finding(
    "left_out", "The given p is left out: that of a rank correlation is worked out from it and n."
)
_OF_ZERO_SLOPE = frozenset(("t", "p", "p_one_sided"))
_OF_A_TEST = frozenset((*P_VALUES, "critical_r", "critical_spearman", "critical_t")) - {"p"}


def solve(
    givens: Pairs = (),
    /,
    *,
    find: str | Sequence[str] | None = (),
    answer: Pairs | None = (),
    changes: Changes = NO_CHANGES,
    course: str | None = None,
    route: str | None = None,
    all: bool = False,
    digits: int | str | None = None,
    tail: str | None = None,
    interpret: bool = False,
    compare_line: str | None = None,
    coded_x: str | None = None,
    coded_y: str | None = None,
    error_ratio: float | str | None = None,
    test_slope: float | str | None = None,
    calibrate: Any = None,
    name_x: str | None = None,
    name_y: str | None = None,
    unit_x: str | None = None,
    unit_y: str | None = None,
    **more: Any,
) -> Solution:
    """The answer to a question, and all else that follows from its givens.

    Give what is known as keywords, such as `mean_x=30, sd_x=4, r=0.85`. `givens` may hold the same
    as a mapping or as text: a sentence such as "b = 0.53, SE = 0.07, N = 50", equations, a small
    table, or a program's regression output. Givens that contradict each other raise no error, but
    are reported in the solution's `conflicts`.

    - `find` names the quantities or topics to answer with, such as "r" or "line". By default the
      text answers what such givens usually ask for, and `all` adds the rest.
    - `answer` holds a learner's values or equation, to be marked.
    - `changes` edits, pools or rescales the sample first.
    - `course` ("freedman", "ap", "alevel", "ib" or "cbse") sets the divisor, the notation, the
      lines and the `route` of the working ("z_scores", "sd_ratio", "centred_sums" or "covariance").
    - `digits` is the number of significant figures in the text.
    - `tail` ("less", "greater" or "both") asks for a test, and `interpret` for meanings in words.
    - `compare_line` is an equation to try on the points.
    - `coded_x` and `coded_y`, such as "(x-5)/10", say that the givens describe coded values.
    - `error_ratio`, `test_slope` and `calibrate` are as for `Summary.asking`.
    - `name_x`, `name_y`, `unit_x` and `unit_y` label the variables.

    >>> solve(slope=0.32, sd_x=5, sd_y=2).r
    0.8
    >>> [step.quantity for step in solve(slope=0.5, bxy="32/25", find="r").steps]
    ['r_squared', 'r']
    >>> solve(xs=[1, 2, 3], ys=[2, 4, 9], x=[4, 5]).predicted_y
    (12.0, 15.5)
    """
    names = {v: name for v, name in (("x", name_x), ("y", name_y)) if name}
    coded = {v: text for v, text in (("x", coded_x), ("y", coded_y)) if text}
    sought = asking.split(find)
    all, sought = all or "all" in sought, [name for name in sought if name != "all"]
    style = Style(course_named(course), digits=_figures(digits))
    items, hypothesis, null_slope = without_hypotheses(items_of(givens))
    items, quoted = asking.without_quoted([*items, *more.items()])
    items, unknowns = asking.without_unknowns(items)
    sought = [unknowns.get(name, name) for name in sought]
    tail, test_slope = tail or hypothesis, null_slope if test_slope is None else test_slope
    renamed = {} if coded else changes.new_variables()
    changes = NO_CHANGES if renamed else changes
    question = read_question(items, names, coded or renamed, sought, renamed, style.course.letters)
    stated = {"name_x": name_x, "name_y": name_y, "unit_x": unit_x, "unit_y": unit_y}
    stated = {key: text for key, text in stated.items() if text and key[-1] not in question.logs}
    labels = Labels(**question.labels | stated)  # type: ignore[arg-type]
    sought = ["line" if name in question.model.values() else name for name in sought]
    asked = [
        name for each in sought for name in asking.names_for(each, question.roles, style.course)
    ]
    if not asked and question.sample and _BOTH_RANKED.match(f"{labels.name_x}\n{labels.name_y}"):
        asked = ["spearman"]
    differences = changes.differences_in_rank()
    asked = asked or ["spearman"] * bool(differences)
    changes = changes.respelled(lambda formula: question.in_known_names(formula, ()))
    edited: list[str] = []
    needs_points = any(question.logs.values()) or not _OF_POINTS.isdisjoint(asked)
    if question.sample and question.has_only_points() and needs_points:
        question.sample, edited = changes.of_points(question.sample) or (question.sample, [])
        changes = NO_CHANGES if edited else changes
    _take_logs(question, labels, changes)
    side = read_tail(tail) if tail else None
    further = NOTHING_ASKED.also(
        {"error_ratio": error_ratio, "test_slope": test_slope, "calibrate": calibrate}
    )
    if test_slope is not None:  # then the tail is that of this test
        further = further.also({"tail": None if side == "both" else side})
        side = side or ("both" if style.course.name else None)
    null = 0 if test_slope is None else typed_number("test_slope", test_slope).value
    request = _Request(
        find=tuple(dict.fromkeys("test" if null and n in _OF_ZERO_SLOPE else n for n in asked)),
        spelled=sought,
        attempts=(),
        changes=NO_CHANGES if differences else changes,
        differences=differences,
        edited=edited,
        quoted=quoted,
        tail=side,
        null_slope=null,
        interpret=interpret,
        compare_line=compare_line,
        style=style,
        route=route_named(route) if route else None,
        all=bool(all),
        leading_to=[name for each in further.given for name in _LEADING_TO.get(each, ())],
        p_is_two_sided=bool(_SAYS_TWO_SIDED.search(" ".join(map(str, items)))),
    )
    if answer:
        from sdline.solver.attempts import read_attempts

        unmarked = partial(_answered, question, labels, request)
        attempts = read_attempts(answer, asked, question, labels, style.course, unmarked)
        answered = [name for name, _ in attempts]
        if null and not _OF_ZERO_SLOPE.isdisjoint(answered):
            message = "t and p are marked only for the test of a zero slope."
            raise SdlineError(message, about="answer")
        wanted = tuple(dict.fromkeys((*request.find, *answered)))
        request = replace(request, find=wanted, attempts=attempts)
    if "residual" in request.find:
        question.add_y_from_points()
    solution = _answered(question, labels, request)
    if solution.conflicts or not further.given:
        return solution
    return _with_further_answers(solution, further)


def _answered(question: Question, labels: Labels, request: "_Request") -> Solution:
    if question.several is not None:
        return _at_several(question, *question.several, labels, request)
    solution = _with_divisor(question, labels, request)
    return _as_proposed(solution, question, labels, request) or solution


def _take_logs(question: Question, labels: Labels, changes: Changes) -> None:
    for v in (v for v, is_due in question.logs.items() if is_due):
        if changes.has_any():
            raise SdlineError("With logs, the only changes are to the points of a plain table.")
        name = getattr(labels, f"name_{v}")
        if (scale := transformed.scale_of(name)) and question.sample:
            values = getattr(question.sample, f"{v}s")
            logs = (Fraction(scale.of(transformed.inner(name), float(each))) for each in values)
            question.sample = replace(question.sample, **{f"{v}s": tuple(logs)})  # type: ignore[arg-type]


def _as_proposed(
    s: Solution, question: Question, labels: Labels, request: "_Request"
) -> Solution | None:
    """A line that is typed beside points and is not theirs, where only its misses are sought."""
    pairs = [given for given in question.givens if isinstance(given, str) or given[1] is not None]
    if not (s.conflicts and question.sample and len(pairs) == 1 and pairs[0][0] == "line"):
        return None
    if request.compare_line or request.attempts or not {*request.find} <= {"residuals", "sse"}:
        return None
    question = replace(question, givens=[], findings=[*question.findings, _PROPOSED])
    return _solved(question, labels, replace(request, find=(), compare_line=str(pairs[0][1])))


def _with_further_answers(solution: Solution, further: Asked) -> Solution:
    s = solution.summary
    only_tests = {*further.given} <= {"test_slope", "tail"}
    if s is None and only_tests and solution.slope and solution.r:
        # A test of the slope, as from a program's output, needs neither the means nor the units.
        sd_y, level = solution.slope / solution.r, solution.level
        s = Summary(n=solution.n, mean_x=0, sd_x=1, mean_y=0, sd_y=sd_y, r=solution.r, level=level)
    if s is None:
        raise SdlineError(
            f"{option(next(iter(further.given)))} needs both means, both SDs and r, and not all "
            "of them follow."
        )
    if solution.alpha is not None and only_tests:
        s = s.at_level(1 - solution.alpha)
    answers = s.answering(further).answers
    if "test" in solution.asked and only_tests and not solution.all:
        answers = answers._replace(words=(), steps=answers.steps[:1])  # the test says it in full
    return replace(
        solution,
        further=answers,
        summary=solution.summary and solution.summary.answering(further),
        findings=(*solution.findings, *answers.findings),
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class _Request:
    """What is to be done with a question's givens."""

    find: tuple[str, ...]
    spelled: Sequence[str]
    """`find`, as it was typed."""
    attempts: "Sequence[tuple[str, Attempt]]"
    changes: Changes
    differences: Sequence[tuple[int, int]]
    """In rank, each as it was wrongly taken and as it should be."""
    edited: Sequence[str]
    """What was done to the typed points themselves, in words."""
    quoted: Mapping[str, float]
    tail: Tail | None
    null_slope: float
    interpret: bool
    compare_line: str | None
    style: Style
    route: Route | None
    all: bool
    leading_to: Sequence[str]
    p_is_two_sided: bool = False
    """Whether a given p is so, whatever the tail."""


def _figures(digits: int | str | None) -> int | None:
    if digits is not None and str(digits).strip() not in map(str, range(1, 16)):
        raise SdlineError(
            f"digits is {digits!r}; give a number of significant figures from 1 to 15.",
            about="digits",
        )
    return None if digits is None else int(digits)


def _with_divisor(question: Question, labels: Labels, request: _Request) -> Solution:
    """The solution, which says what the SDs divide by if that was left to us and matters."""
    s = _solved(question, labels, request)
    course = request.style.course
    if not course.name and any(conflict.needs_ddof_0 for conflict in s.conflicts):
        question = replace(
            question, givens=[*question.givens, ("ddof", 0)], findings=[*question.findings, _BY_N]
        )
        other = _solved(question, labels, request)
        return s if other.conflicts else other
    is_stated = any(re.search(r"(?i)ddof\W+[01]", str(given)) for given in question.givens)
    if is_stated or (course.name and course.ddof == s.ddof) or s.conflicts or not s.n:
        return s
    used = {name for step in s.steps for name in (step.quantity, *step.inputs)}
    if not any(name.startswith(_WITH_A_DIVISOR) for name in used) or not any(
        "n" in (step.quantity, *step.inputs) for step in s.steps
    ):
        return s
    ddof = 1 - s.ddof
    try:
        other = _solved(
            replace(question, givens=[*question.givens, ("ddof", ddof)]), labels, request
        )
    except SdlineError:
        return s
    changed = [
        f"{other.style.symbol(name).text} = {shown(other, name, other.values[name])}"
        for name in s.answers
        if name in s.values and name in other.values and not other.conflicts
        if shown(s, name, s.values[name]) != shown(s, name, other.values[name])
    ]
    if not changed:
        return s
    divisors = ("n", "n − 1")
    message = (
        f"SDs and variances here divide by {divisors[s.ddof]}. If your course divides by "
        f"{divisors[ddof]}, give {options.given('ddof', ddof)}: then {listed(changed[:2])}."
    )
    return replace(s, findings=(*s.findings, Finding("divisor", message)))


def _route(request: _Request, typed: Collection[str]) -> Route | None:
    """With no course, the shortest; but z-scores lead from five summaries to a prediction."""
    if request.route or request.style.course.name:
        return request.route or request.style.course.route
    in_z = not request.find or any("z_" in name for name in (*request.find, *typed))
    return "z_scores" if in_z and {"sd_x", "sd_y", "r"} <= {*typed} else None


def _parsed(question: Question, labels: Labels, request: _Request) -> tuple[Parsed, Labels]:
    """The givens, and the labels with any names and units that those supply."""
    changes = request.changes
    # The units that are named for a rescaled or decoded variable are not those of its givens.
    keeps_x, keeps_y = (
        getattr(changes, f"rescale_{v}") is None and v not in question.codings for v in "xy"
    )
    parsed = read_givens(
        question.givens,
        labels.name_x,
        labels.name_y,
        whole_is_exact=True,
        asked=request.spelled,
        course=request.style.course,
        units=(labels.unit_x * keeps_x, labels.unit_y * keeps_y),
    )
    for given in (given for given in parsed.givens if is_of_one_case(given.name)):
        if any(unit and changes.redefines(v) for v, unit in zip("xy", given.units, strict=True)):
            raise SdlineError(
                f"{given.name} describes the sample after its change. Type it with no unit.",
                about=given.name,
            )
    if request.tail and any(given.name == "p" and given.is_bound for given in parsed.givens):
        raise SdlineError(  # `check`, which takes bounds, would read it as two-sided
            "p is given as a bound. Give its value, or leave it out for the test to find. For a "
            "significance level, give alpha.",
            about="p",
        )
    return parsed, Labels(
        name_x=parsed.names[0],
        name_y=parsed.names[1],
        unit_x=parsed.units[0] if keeps_x else labels.unit_x,
        unit_y=parsed.units[1] if keeps_y else labels.unit_y,
    )


def _solved(question: Question, labels: Labels, request: _Request) -> Solution:
    parsed, labels = _parsed(question, labels, request)
    findings = [*question.findings, *parsed.findings, *line_roles(parsed)]
    premises, alpha = significance_level(premises_of(parsed), request.tail)
    problem = Problem(premises, request.find, findings, summarised=request.all)
    typed = _add_points_and_ranks(problem, question.sample, request.differences)
    own = {*typed} - {*question.as_printed}
    if request.null_slope:
        problem.findings += [note for name, note in _TESTS_ZERO_SLOPE.items() if name in own]
    elif "p" in own:
        _take_p_as_that_of(_test(request, typed, None), problem, request.p_is_two_sided)
    rounded = (given for given in (*premises, *problem.givens) if given.half_unit)
    problem.rounded = {"pool", *(source.name for given in rounded for source in given.sources)}
    stated = tuple(given.name for given in problem.givens)
    printed = problem.keep_as_printed(question.as_printed)
    if {*typed} <= {*SETTINGS}:
        raise SdlineError("Nothing is given. Type what is known, like mean_x=30 sd_x=4 r=0.85.")
    decodings = (coding.undoing(v) for v, coding in question.codings.items())
    problem.apply(request.changes, decodings, parsed.units)
    sample = None if problem.done else question.sample
    test = _test(request, {*typed, *({"slope_x_on_y"} & {*stated})}, sample)
    errors, more = _compared(question, sample, labels, request.compare_line)
    more += [] if problem.done else printed
    cases = problem.cases()
    if problem.clashes and "p_one_sided" in stated:
        assumed = replace(question, findings=[*question.findings, _TWO_SIDED_P])
        other = _solved(assumed, labels, replace(request, p_is_two_sided=True))
        if not other.conflicts:
            return other
    cases = _keeping_conclusion(problem, cases, test, alpha)
    if route := _route(request, typed):
        cases = [replace(case, found=rerouted(case.found, route)) for case in cases]
        if sample is not None and ROUTES[route].r_from_z_scores and not problem.clashes:
            cases = [replace(case, found=with_r_from_z_scores(case.found)) for case in cases]
    cases = [
        replace(case, found=with_test(with_premises(case.found, *more), test, alpha))
        for case in cases
    ]
    known = {name for case in cases for name in case.found.values}
    wanted = [*request.find, *_implied(request, typed, known, tested=alpha is not None)]
    if "test" in wanted and "r" in known and "n" not in known:  # the test says what n it needs
        wanted = [name for name in wanted if name != "n"]
    if "residual_sd" in known and any(
        _MAY_BE_RESIDUAL_SD.fullmatch(name) for name in request.spelled
    ):
        wanted = [n for n in wanted if n in known or n not in ("slope_se", "rms_error")]
        wanted.append("residual_sd")
    # A curve is a model, which a question runs backward as it would any formula.
    runs_back = "intercept" in known and {"x", "y"} & {*typed} == {"y"} and bool(question.logs)
    instead = {"p": test.p_name, "critical_r": test.critical_name}
    instead |= dict.fromkeys(("x", "predicted_x"), "solved_line") if runs_back else {}

    def meant(name: str) -> str:
        return instead.get(name) or asking.as_meant(name, known, typed)

    problem.find = tuple(dict.fromkeys(map(meant, wanted or ["x"] * runs_back)))
    start = Solution(
        values={},
        givens=typed,
        answers=(),
        steps=(),
        model=question.model,
        labels=_relabelled(labels, request.changes),
        test=test,
        style=request.style,
        all=request.all,
        stated=stated,
        is_narrowed=bool(request.find),
        typed_sample=question.sample,
        compared_errors=errors,
        quoted=request.quoted,
        edits=tuple(request.edited),
    )
    s = solution_of(problem, cases, start, request.leading_to)
    if not request.attempts:
        return s
    from sdline.solver.rivals import marked

    for _, attempt in request.attempts:
        question.check_units("answer", attempt.units, (s.labels.unit_x, s.labels.unit_y))
    founds = [case.found for case in cases]
    marks = (
        marked(s, meant(name), attempt, founds, problem.unchanged, is_coded=bool(question.codings))
        for name, attempt in request.attempts
    )
    return replace(s, marks=tuple(replace(each, message=s.said(each.message)) for each in marks))


def _take_p_as_that_of(test: Test, problem: Problem, is_two_sided: bool) -> None:
    """A typed p is that of the question's test, but the table holds only r's two-sided p."""
    names = [given.name for given in problem.givens]
    at = names.index("p")
    if test.of == "spearman":
        del problem.givens[at]
        problem.findings.append(_P_OF_RANKS)
    elif test.tail != "both" and not is_two_sided:
        problem.givens[at : at + 1] = from_one_sided(problem.givens[at], test)
        if "p" not in general_routes(frozenset(names) - {"p"}, None):  # nothing else tests it
            problem.findings.append(_ONE_SIDED_P)


def _keeping_conclusion(
    problem: Problem, cases: list[Case], test: Test, alpha: Premise | None
) -> list[Case]:
    """A given p, t or F is kept where one from rounded givens would fall across alpha from it."""
    values = cases[0].found.values
    limit = test.two_sided(alpha.value if alpha else 1 - values["level"])
    result = next((g for name in TEST_RESULTS for g in problem.givens if g.name == name), None)
    if result is None or not {"n", "p"} <= values.keys() or values.get(result.name) == result.value:
        return cases
    alone = derive({"n": Premise("n", values["n"]), result.name: result}, None)
    if (alone.values.get("p", limit) - limit) * (values["p"] - limit) >= 0:
        return cases
    givens = [replace(given, firm=True) if given is result else given for given in problem.givens]
    other = replace(problem, givens=givens, clashes=[])
    kept = other.cases()
    return cases if other.clashes else kept


def _add_points_and_ranks(
    problem: Problem, sample: "Sample | None", differences: Sequence[tuple[int, int]]
) -> tuple[str, ...]:
    """Add what the points and the ranks give, and return the names of what was typed."""
    typed = tuple(dict.fromkeys(s.name for given in problem.givens for s in given.sources))
    if differences and (sample is not None or _RANKS.isdisjoint(typed)):
        raise SdlineError("Give a point as x,y, like 3,40:3,4.", about="correct_point")
    if sample is None and _RANKS.isdisjoint(typed):
        return typed
    from sdline.solver import ranks

    if sample is not None:
        problem.givens[:0] = ranks.premises_with_ranks(sample)
        return ("xs", "ys", *typed)
    try:
        problem.givens = ranks.with_the_third(problem.givens, problem.findings)
        for wrong, right in differences:
            problem.givens = ranks.with_difference_corrected(problem.givens, wrong, right)
            problem.done.append(f"correcting a difference in rank from {wrong} to {right}")
    except Clash as clash:
        problem.clashes.append(clash)
    return typed


def _test(request: _Request, typed: Collection[str], sample: "Sample | None") -> Test:
    tail = request.tail or "both"
    if any("spearman" in name or name in _RANKS for name in (*request.find, *typed)):
        from sdline.solver.ranks import tie_correction

        return Test(tail, "spearman", has_ties=sample is not None and bool(tie_correction(sample)))
    is_of_slope = {"slope", "slope_se", "line"} & {*typed, *request.find}
    is_of_slope |= {"xs", "sxy"} & {*typed} if request.style.course.tests_slope else set()
    is_of_r = {"r", "slope_x_on_y"} & {*typed} or {"r", "critical_r"} & {*request.find}
    if request.null_slope or (is_of_slope and not is_of_r):
        return Test(tail, "slope", null_slope=request.null_slope)
    return Test(tail, "r")


def _compared(
    question: Question, sample: "Sample | None", labels: Labels, text: str | None
) -> tuple[tuple[Fraction, ...], list[Premise]]:
    """Each point's miss by a proposed line, and the sum of their squares."""
    if not text:
        return (), []
    if sample is None:
        raise SdlineError(
            f"{option('compare_line', text)} needs the points, as xs and ys, unchanged.",
            about="compare_line",
        )
    names = labels.name_x, labels.name_y
    try:
        [line], _ = read_equations(
            [question.in_known_names(transformed.as_one_word(text), names)], *names
        )
    except SdlineError as error:
        raise SdlineError(f"compare_{error}", about="compare_line") from None
    if not line.terms.y:
        raise SdlineError(f"compare_line is {text!r}, which predicts no y.", about="compare_line")
    errors = tuple(sample.errors(*line.terms.line("y")))
    return errors, [Premise("compared_sse", decimal(sample.total(error**2 for error in errors)))]


def _implied(
    request: _Request, typed: Collection[str], known: Collection[str], *, tested: bool
) -> list[str]:
    """What an option, or a given about ranks, asks for without `find`."""
    is_answered = not _OF_A_TEST.isdisjoint(request.find)
    implied = [
        *["compared_sse"] * bool(request.compare_line),
        *["test"] * bool((request.tail or tested) and not is_answered),
        *["meaning"] * request.interpret,
        *(f"by_{name}" for name in request.quoted),
    ]
    if "critical_r" in request.find and "r" in typed:  # it is wanted for the comparison
        implied.append("test")
    if request.find:
        # An x or y that nothing else uses can only have been given for its prediction.
        of_case = [name for name in (*typed, *request.find) if is_of_one_case(name)]
        is_idle = {*of_case} - {"xs", "ys"} in ({"x"}, {"y"}) and not request.attempts
        predictions = [name for v, name in _FROM_CASE if v in typed and name in known]
        return implied + predictions * is_idle
    if "test" in implied and not {"p", "r_squared", "spearman"} & {*known} and "n" in known:
        implied[implied.index("test")] = "critical_r"  # n alone asks for a table's entry
    if not _RANKS.isdisjoint(typed) and "r" not in known:
        implied = [name for name in ("n", "spearman") if name not in typed] + implied or ["sum_d2"]
    cases = (("x", "predicted_y"), ("y", "residual" if "x" in typed else "predicted_x"))
    return (
        [*(name for v, name in cases if v in typed and name in known), *implied] if implied else []
    )


def _at_several(
    question: Question, v: str, values: Sequence[Any], labels: Labels, request: _Request
) -> Solution:
    """The answer without a case, and beside it what each value adds."""
    if request.attempts:
        raise SdlineError(f"An answer is marked at one value of {v}. Give one.", about=v)
    each = [
        _with_divisor(replace(question, givens=[*question.givens, (v, value)]), labels, request)
        for value in values
    ]
    if clashing := next((one for one in each if one.conflicts), None):
        return clashing
    first = each[0]
    if any(one.labels != first.labels for one in each):
        raise SdlineError(f"Give every value of {v} in the same unit.", about=v)
    base = _solved(question, labels, request)
    several = {
        name: tuple(one.values.get(name) for one in each)
        for name in first.values
        if is_of_one_case(name) and name not in base.values
    }
    return replace(
        first,
        values={name: value for name, value in first.values.items() if name not in several},
        several=several,
        steps=distinct([step for one in each for step in one.steps]),
        findings=tuple(dict.fromkeys(finding for one in each for finding in one.findings)),
    )


def _relabelled(labels: Labels, changes: Changes) -> Labels:
    """Names and units follow their variables through a swap. After rescaling, units are the new."""
    x, y = map(transformed.written, (labels.name_x, labels.name_y))
    labels = replace(labels, name_x=x, name_y=y)
    if changes.swap:
        x = "x" if labels.name_y == "y" else labels.name_y
        y = "y" if labels.name_x == "x" else labels.name_x
        labels = replace(swapped(labels), name_x=x, name_y=y)
    return replace(labels, unit_x="SD", unit_y="SD") if changes.standardize else labels
