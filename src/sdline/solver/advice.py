"""Which results a reader is after, and which further given would bring more of them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations, islice

from sdline.core.courses import Course
from sdline.core.findings import Finding
from sdline.relations.conflicts import listed
from sdline.relations.derivation import Derivation, general_routes, would_follow
from sdline.relations.quantities import (
    ANOVA,
    BEYOND_THE_TABLE,
    FIVE,
    NORMAL_CLOUD,
    OF_CHANGE,
    SETTINGS,
    USUAL_RESULTS,
    VOCABULARY,
    ends,
)
from sdline.relations.relation import band_of
from sdline.relations.routes import ROUTES
from sdline.relations.style import to_type
from sdline.solver.asking import LINES, TOPICS, runs_back

_FROM_X = ("x", "z_x", "predicted_z_y", "predicted_y", "sd_line_y")
_AT_X = ("mean_ci", "prediction_interval")
_FROM_Y = ("y", "z_y", "predicted_z_x", "predicted_x")
_USUAL_GIVENS = (*FIVE, "n", "x", "y", "y_above")
_NEVER_SPARE = (*SETTINGS, *NORMAL_CLOUD, *BEYOND_THE_TABLE, "sst", "mse", "mean_change")
_RAW_SUMS = ("sum_x", "sum_y", "sum_xx", "sum_yy", "sum_xy")
_OF_ONE_VARIABLE = ("mean_{0}", "s{0}{0}", "var_{0}", "sd_{0}")
_NEVER_OFFERED = ("sst", "ssr", "mse", "f", "drawn_slope_x_on_y", "drawn_intercept_x_on_y")
_MOST_HINTS = 3


def asked_by(
    given: Collection[str],
    known: Collection[str],
    found: Derivation,
    course: Course,
    *,
    changed: bool,
) -> list[str]:
    """The names and topics that a question with these givens is after, where it does not say.

    After a change to the sample, even what was given is news.
    """

    def has(*names: str) -> bool:
        return any(name in given for name in names)

    def new(*names: str) -> list[str]:
        return [name for name in names if name in known and (changed or name not in given)]

    def lines(*names: str) -> list[str]:
        """Each as an equation, or else its slope."""
        whole = (name for name in names if new(*TOPICS[name]))
        parts = ([name] if {*TOPICS[name]} <= {*known} else new(*TOPICS[name]) for name in whole)
        return [name for some in parts for name in some]

    taught = [name for name, line in LINES.items() if line in course.lines]
    case = [name for name in _of_the_case(given, course) if name in known and name not in given]
    for v in "xy":
        if f"predicted_{v}" in case and not has("z_x", "z_y") and f"predicted_z_{v}" in case:
            case.remove(f"predicted_z_{v}")
    if runs_back(known, given) and not case:
        return ["solved_line"]
    used = found.chain(name for name in case if name in found.values)
    if has("sxy", *_RAW_SUMS):
        if "sxy" not in known:  # the sums of one variable
            return new("n", *(name.format(v) for v in "xy" for name in _OF_ONE_VARIABLE))
        first = new(*on_the_way(course)) if has(*_RAW_SUMS) else []
        first = new(*_RAW_SUMS) + first if changed and "sum_xy" in found.givens else first
        usual = [name for name in taught if name != "sd_line"] if course.name else ["line"]
        usual += ["line_x_on_y"] * ("predicted_x" in case and "line_x_on_y" not in usual)
        sought = new("sd_x", "sd_y") if has("r", "slope") and not has(*_RAW_SUMS) else []
        return [*case, *new("n") * (not changed), *first, *sought, *new("r"), *lines(*usual)]
    # An SD is no news beside its variance, nor r beside r² alone while its sign is open.
    plain = [f"sd_{v}" for v in "xy" if has(f"var_{v}", f"s{v}{v}")]
    missing = [
        name for name in new("n", "mean_x", "mean_y", "r", "sd_x", "sd_y") if name not in plain
    ]
    if has("sst", "ssr", "sse", "mse", "f") and not has("slope_se", "slope", "r"):
        return case + new("n", "r_squared", *ANOVA, "residual_sd", "p")
    if has("slope_se", "t", "p", *ends("slope_ci")) and not case:
        line = ["line"] * ({"slope", "intercept", "slope_se"} <= {*given})
        margin = ["margin_of_error"] * (has("slope_ci") or (has("level") and "slope_ci" in known))
        return (
            line + new(*["n"] * (not line), "r", "slope", "slope_se", "t", "p", "slope_ci") + margin
        )
    if case:
        followed = [name for name in LINES if TOPICS[name][0] in used]
        is_sought = has("slope_x_on_y") or not has("slope") or has("mean_x", "mean_y", "sd_x")
        return (
            case + missing * (is_sought and not changed and not has("slope_se")) + lines(*followed)
        )
    if changed or has("cov"):
        return missing + lines(*(taught if course.name else ["line"]))
    if has("slope", "slope_x_on_y") and not missing:
        if "slope" in found.givens and "r" not in known and not lines("line"):
            return [*["line"] * bool(found.givens["slope"].steps), "meaning"]
        return lines("line")
    results = [name for name in _main_results(given, known) if name not in _NEVER_OFFERED]
    return missing or lines(*taught) or results * ({*results} != {"r_squared"})


def also(
    given: Collection[str], known: Collection[str], answers: Collection[str], course: Course
) -> tuple[str, ...]:
    """What the other parts of such a question tend to ask for."""

    def has(*names: str) -> bool:
        return any(name in given for name in names)

    from_sds = has("sd_x", "sd_y", "var_x", "var_y", "cov")
    spread = ["residual_sd"] * (not from_sds)  # from SDs, it would rest on their divisor
    if from_sds and has("r", "r_squared") and ("n" not in known or course.ddof == 0):
        spread = ["rms_error_x" if "predicted_x" in answers else "rms_error"]
    meant = {"spread": spread, "r_squared": ["r_squared"] * ("slope" in known)}
    meant |= {f"sd_{v}": [f"sd_{v}"] * has(f"sum_{v}{v}") for v in "xy"}
    wants_both = course.lines == ("y_on_x", "x_on_y") or (not course.name and has("sum_yy", "syy"))
    backward = "predicted_x" in answers
    wanted = [
        ("line", not backward or "predicted_y" in answers or wants_both),
        ("line_x_on_y", backward or has("slope_x_on_y") or wants_both),
        ("slope", has("slope_x_on_y") and "intercept" not in known),
        ("slope_x_on_y", wants_both and "intercept_x_on_y" not in known),
        ("predicted_y", "share_in_strip" in answers),
        *((name, sum(map(has, _RAW_SUMS)) == len(_RAW_SUMS) - 1) for name in _RAW_SUMS),
        *((name, has("var_x", "var_y")) for name in ("var_x", "var_y")),
        *((each, True) for name in course.also for each in meant.get(name, [name])),
        ("slope_ci", has("level") and not has("x")),
        ("slope_se", has("sse", "residual_sd", "slope_ci")),
    ]
    parts = {name: {*TOPICS.get(name, [name])} for name, is_wanted in wanted if is_wanted}
    follows = {name: part for name, part in parts.items() if part <= {*known}}
    news = [name for name, part in follows.items() if not part <= {*given, *answers}]
    # These were given, but only inside the lists or the equations, or in pieces.
    read_off = ["n"] if has("xs") else []
    if {"line", "slope", "slope_x_on_y"} <= {*given}:
        read_off += ["slope", "slope_x_on_y"]
    read_off = [name for name in read_off if name in known]
    if "line" in follows and "line" not in news and not has("line"):
        read_off.append("line")
    return (*(name for name in read_off if name not in answers), *news)


def on_the_way(course: Course) -> tuple[str, ...]:
    """What a course first works out from raw sums."""
    return ROUTES[course.route if course.name else "centred_sums"].on_the_way


def _of_the_case(given: Collection[str], course: Course) -> Iterator[str]:
    if "y_above" in given or "y_below" in given:
        yield from ("share_in_strip", "share_overall")
        return
    if "share_in_strip" in given or "share_overall" in given:
        yield from ("y_above", "y_below")
    if "residual" in given:
        yield from ("y", "x", "predicted_y")
    teaches_both = course.lines == ("y_on_x", "x_on_y")
    has_x = any(name in given for name in ("x", "z_x", "percentile_x"))
    for u, v in ("xy", "yx"):
        if f"percentile_{u}" in given:
            yield from (f"predicted_percentile_{v}", f"predicted_{v}")
        elif u in given or f"z_{u}" in given:
            # Two values are one case, except where a question is about both regressions.
            if u == "y" and has_x and not (teaches_both or "slope_x_on_y" in given):
                yield "residual"
            else:
                yield from (f"predicted_{v}", f"predicted_z_{v}")
        if f"predicted_{v}" in given or f"sd_line_{v}" in given:
            yield u
        if f"predicted_z_{v}" in given or f"predicted_percentile_{v}" in given:
            yield from (f"percentile_{u}" if f"predicted_percentile_{v}" in given else f"z_{u}", u)
    if "level" in given:
        yield from _AT_X


def usual_answers(given: Collection[str], known: Collection[str]) -> tuple[str, ...]:
    """What is worth showing of all that is `known`, in the order in which a teacher would."""
    spare = (name for name in known if name not in (*given, *_NEVER_SPARE))
    return _main_results(given, known) or tuple(spare)


def _main_results(given: Collection[str], known: Collection[str]) -> tuple[str, ...]:
    from_x = any(name in known for name in _FROM_X)
    names = ["n", *FIVE, *_FROM_X]
    if "y" in known and "predicted_y" in known:
        names += ["y", "residual"]
    elif not from_x or "z_y" in given:
        names += _FROM_Y
    if any(name in given for name in OF_CHANGE if name != "sd_change"):
        names.append("sd_change")
    if any(name in given for name in ("sst", "ssr", "mse", "f", "xs")) and "slope_se" not in given:
        names += ANOVA
    for u, v in ("xy", "yx"):
        pair = (f"percentile_{u}", f"predicted_percentile_{v}")
        names += [f"z_{u}", f"predicted_z_{v}", *pair] if any(n in given for n in pair) else []
    names += ["y_above", "y_below", "share_overall", "share_in_strip"]
    names += [*USUAL_RESULTS, *_AT_X]
    return tuple(name for name in dict.fromkeys(names) if name in known and name not in given)


def _follows(cases: Sequence[Derivation], more: Sequence[str]) -> dict[str, Decimal]:
    """What is known in every case once `more` are given too."""
    first, *others = (would_follow(found, more, found.band or band_of(more)) for found in cases)
    return {name: value for name, value in first.items() if all(name in each for each in others)}


def unlocks(given: Collection[str], cases: Sequence[Derivation]) -> dict[str, tuple[str, ...]]:
    """For each summary that is missing, the usual results that it would add."""
    known = cases[0].values
    gains = {}
    for name in (name for name in (*FIVE, "n") if name not in known):
        results = _main_results(given, _follows(cases, [name]))
        new = tuple(each for each in results if each not in (*known, name))
        if not general_routes(frozenset([name]), None).keys() >= set(new):  # r alone gives r²
            gains[name] = new
    return gains


def hint(gains: Mapping[str, tuple[str, ...]], cases: Sequence[Derivation]) -> Finding:
    """What one more given would do, where some of the five summaries are missing."""
    offers = [
        f"{to_type(name)} would add {listed([*new[:3], 'more'] if len(new) > 4 else new)}"
        for name, new in sorted(gains.items(), key=lambda gain: -len(gain[1]))[:_MOST_HINTS]
    ]
    if offers:
        return Finding("incomplete", f"One more given would unlock more: {'; '.join(offers)}.")
    missing = [name for name in FIVE if name not in cases[0].values]
    reached = _follows(cases, missing)
    lines = "All three lines" if "sd_line_slope" in reached else "The line of y on x"
    needed = listed(to_type(name) for name in missing if name in reached)
    return Finding("incomplete", f"{lines} would follow with {needed} as well.")


def lacking(name: str, cases: Sequence[Derivation]) -> Finding:
    """Each usual given that would yield `name`; or else a smallest set of them, and rarer ones."""
    known, wanted = frozenset(cases[0].values), ends(name)[0]
    usual = [each for each in _USUAL_GIVENS if each not in known]
    defined = _follows(cases, usual)

    def in_general(more: Sequence[str]) -> bool:
        return wanted in {*more, *general_routes(known | set(more), cases[0].band or band_of(more))}

    def yields(more: Sequence[str]) -> bool:
        return in_general(more) and wanted in _follows(cases, more)

    if wanted not in defined and in_general(usual):
        return Finding("undefined", f"{name} is undefined for these values.")
    usual = [each for each in usual if each != name and each in defined]
    keys: list[Sequence[str]] = [[each] for each in usual if wanted in _follows(cases, [each])]
    if not keys:
        sets = (more for size in range(2, len(usual) + 1) for more in combinations(usual, size))
        # Suggest no quantity that is already forced to 0, as the residual SD is where r is 1.
        offered = (each for each in VOCABULARY if each not in (*known, name, *_NEVER_OFFERED))
        rare = ([each] for each in offered if defined.get(each))
        keys += islice(filter(yields, sets), 1) if yields(usual) else ()
        keys += islice(filter(yields, rare), _MOST_HINTS - 1)
    ways = ", or with ".join(listed(map(to_type, more)) for more in keys)
    remedy = f" It would with {ways}{'.' * (ways[-1] != '…')}" if keys else ""
    return Finding("incomplete", f"{name} does not follow from these givens.{remedy}")
