"""The answers that are more than one number: an equation, a test, a meaning, a table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.line.defaults import USUAL_SDS
from sdline.relations.conflicts import listed
from sdline.relations.working import swapped, unit_of, usual_digits
from sdline.solver import line_equations, meaning, transformed
from sdline.solver.asking import LINES, TOPICS
from sdline.solver.extra_statistics import SENTENCES, against_quoted, is_beyond
from sdline.solver.significance import toward
from sdline.views import numbers
from sdline.views.document import Block, Document, Facts, Paragraph
from sdline.views.numbers import number

if TYPE_CHECKING:
    from sdline.solver.solution import Solution

_FROM_POINTS = ("residuals", "compared_sse", "outliers")
_RANKS = ("spearman", "sum_d2", "spearman_p", "critical_spearman")
_SIGNS = {"less": "<", "greater": ">", "both": "≠"}
_PARAMETERS = {
    "r": ("ρ", "the correlation"),
    "slope": ("β", "the slope"),
    "spearman": ("ρₛ", "the rank correlation"),
}


def describe(s: Solution, name: str) -> Document:
    """A topic; or, for a quantity, what goes with its value. Empty if it does not follow."""
    if name in LINES:
        return line_equations.describe(s, [name])
    if name == "test":
        return list(_test(s))
    if name == "meaning":
        return [Paragraph(s.said(sentence)) for sentence in _meanings(s)]
    if name in SENTENCES:
        return [Paragraph(s.said(sentence)) for sentence in SENTENCES[name](s)]
    if name == "rms_error" and s.rms_error is None and s.r_squared is not None:
        share = s.number((1 - s.r_squared) ** 0.5)
        return [Paragraph(f"The r.m.s. error is √(1 − r²) = {share} SDs of {s.labels.name_y}.")]
    if name == "solved_line":
        return list(_solved_line(s))
    if s.sample is None:
        return []
    if name == "residuals":
        table = s.sample.table_of_errors(s.sample.residuals, "residual")
        return [
            Paragraph(f"The residuals about {line_equations.equation(s, 'line')}:", lead=True),
            table,
        ]
    if name == "compared_sse" and s.compared_errors:
        least = f"The least-squares line gives {s.number(s.sse)}, and no line gives less."
        return [Paragraph(least), s.sample.table_of_errors(s.compared_errors, "error")]
    if name == "spearman":
        from sdline.solver.ranks import about_ties

        return list(about_ties(s.sample))
    return []


def tables_of_working(s: Solution) -> Iterator[Block]:
    """The columns whose totals the steps start from."""
    if s.typed_sample is None:
        return
    used = {name for step in s.steps for name in step.inputs} | {*s.answers}
    if any(name.startswith("sum_") and name not in ("sum_d2", "sum_zz") for name in used):
        yield s.typed_sample.table_of_sums()
    if "sum_zz" in used:
        yield s.typed_sample.table_of_z_scores(s.values)
    if s.sample is not None and used.intersection(_RANKS):
        from sdline.solver.ranks import table_of_ranks

        yield table_of_ranks(s.sample)


def solved_lines(s: Solution) -> Iterator[tuple[str, str, float]]:
    """The variable that is sought, the one that is given, and where the line reaches that."""
    for line, (u, v) in (("line", "xy"), ("line_x_on_y", "yx")):
        slope, intercept = map(s.values.get, TOPICS[line])
        if slope and intercept is not None and v in s.givens and v in s.values:
            yield u, v, (s.values[v] - intercept) / slope


def _solved_line(s: Solution) -> Iterator[Block]:
    """Books often run a line backward, where they give too little for the other regression."""
    for u, v, value in solved_lines(s):
        sought, given = (getattr(s.labels, f"name_{each}") for each in (u, v))
        digits = 6 if transformed.scale_of(given) else 10
        height = numbers.with_unit(number(s.values[v], digits), unit_of(v, s.labels))
        place = numbers.with_unit(s.number(value), unit_of(u, s.labels))
        yield Paragraph(f"The line reaches {given} = {height} at {sought} = {place}.", lead=True)
        yield from in_original_units(s, sought, value)
        best = s.values.get(f"predicted_{u}")
        if best is not None and number(best, 3) == number(value, 3):
            continue
        gives = "these givens do not fix" if best is None else f"gives {undone(s, sought, best)}"
        yield Paragraph(
            f"Unless r is near ±1, that is a poor estimate of {transformed.inner(sought)} for such "
            f"a case. The best comes from the line of {sought} on {given}, which {gives}."
        )


def undone(s: Solution, name: str, value: float) -> str:
    """The value of the variable inside a name such as ln(y)."""
    scale = transformed.scale_of(name)
    try:
        return s.number(scale.back(value) if scale else value)
    except (OverflowError, ValueError):
        return numbers.UNDEFINED


def in_original_units(s: Solution, name: str, value: float) -> Iterator[Block]:
    if scale := transformed.scale_of(name):
        formula, back = scale.undone.format(number(value, 6)), undone(s, name, value)
        yield Paragraph(f"So {transformed.inner(name)} = {formula} = {back}.", lead=True)


def _meanings(s: Solution) -> Iterator[str]:
    correlation = s.number if s.style.digits else numbers.correlation
    reached = None
    if s.sample is not None:
        reached = min(s.sample.xs) <= 0 <= max(s.sample.xs)
    elif s.mean_x is not None and s.sd_x is not None and abs(s.mean_x) > USUAL_SDS * s.sd_x:
        reached = False
    if s.test.of == "spearman" and s.spearman is not None:
        yield meaning.of_spearman(s.spearman, s.labels, correlation)
        return
    curve = transformed.constants(s.labels.name_x, s.labels.name_y, s.values)
    if curve:
        yield from meaning.of_curve(curve, s.labels, s.number)
    elif s.slope is not None:
        yield meaning.of_slope(s.slope, s.labels, s.number)
    elif s.slope_x_on_y is not None:
        yield meaning.of_slope(s.slope_x_on_y, swapped(s.labels), s.number)
    if s.intercept is not None and not curve:
        yield meaning.of_intercept(s.intercept, s.labels, s.number, reached=reached)
    if s.r is not None:
        yield meaning.of_r(s.r, s.labels, correlation)
    if s.r_squared is not None:
        yield meaning.of_r_squared(s.percent(s.r_squared), s.labels)
    if s.residual_sd:
        yield meaning.of_residual_sd(s.residual_sd, s.labels, s.number)


def _own_test(s: Solution) -> tuple[float | None, float | None, bool | None]:
    """t, p, and whether H₀ is rejected at the solution's own level."""
    test = s.test
    t, p, critical = s.t, s.values.get(test.p_name), s.values.get(test.critical_name)
    if test.null_slope:
        t = test.t_of_slope(s.slope, s.slope_se)
        p = test.p_of(t, s.n) if t is not None and s.n else None
    if p is not None and test.of == "spearman":  # as from a book's table, which ignores ties
        return t, p, critical is not None and toward(test.tail, s.spearman) >= abs(critical) - 1e-12
    return t, p, None if p is None else p <= s.alpha


def is_rejected(s: Solution) -> bool | None:
    """A critical value that the question quotes outranks ours."""
    quoted = (is_beyond(s, value, limit) for _, value, limit in against_quoted(s).values())
    return next(quoted, _own_test(s)[2])


def _test(s: Solution) -> Iterator[Block]:
    test, (t, p, rejected) = s.test, _own_test(s)
    critical, tails = s.values.get(test.critical_name), test.tails_in_words
    values = {**s.values, "t": t}
    if p is None or rejected is None:
        if test.of == "r" and s.n is None and s.r and (least := test.fewest_pairs(s.r, s.alpha)):
            yield Paragraph(
                f"r = {number(s.r, 10)} is significant at the {numbers.percent(s.alpha, 6)} level, "
                f"for {tails}, if n is {least:,} or more.",
                lead=True,
            )
        return
    if rejected != is_rejected(s):
        ours = critical if "critical_r" in s.quoted else s.critical_t
        yield Paragraph(
            f"The given critical value is not that of the {numbers.percent(s.alpha, 6)} level and "
            f"{tails}{f', which is {s.number(ours)}' if ours else ''}. Check the level and the "
            "tails. Going by the given value:"
        )
        return
    conclusion = meaning.conclusion(test, s.alpha, s.labels, rejected=rejected)
    yield Paragraph(s.said(conclusion), lead=True)
    letter, parameter = _PARAMETERS[test.of]
    null = number(test.null_slope, 10)
    hypotheses = f"H₀: {letter} = {null} and H₁: {letter} {_SIGNS[test.tail]} {null}"
    rows = [("Hypotheses", f"{hypotheses}, for {s.said(parameter)} in the population")]
    statistics = {
        name: f"{s.style.symbol(name).text} = {s.number(value, usual_digits(name, value, {}))}"
        for name in {"r": ("r", "t"), "slope": ("t",), "spearman": ("spearman",)}[test.of]
        if (value := values.get(name)) is not None
    }
    if statistics:
        df = f" on {s.n - 2:,} df" if s.n and "t" in statistics else ""
        rows.append(("Statistic", ", ".join(statistics.values()) + df))
    if critical is not None:
        limits = {} if test.of == "slope" else {"rs" if test.of == "spearman" else "r": critical}
        if test.of != "spearman":
            limits["t"] = s.critical_t
        sign = "±" * (test.tail == "both")
        each = " or ".join(f"{name} = {sign}{s.number(limit)}" for name, limit in limits.items())
        rows.append(("Critical value", f"{each}, for n = {s.n:,} and {tails}"))
    elif test.of == "spearman":
        rows.append(("Critical value", f"none: {s.n} pairs are too few for this level"))
    if rejected == (p <= s.alpha):
        rough = ", roughly, as there are ties" if test.has_ties else ""
        rows.append(("p-value", f"{_p_beside(p, s.alpha)}, for {tails}{rough}"))
    yield Facts(rows)


def _p_beside(p: float, alpha: float) -> str:
    """With digits enough to be told from the significance level."""
    if p < 0.0001 < alpha:
        return numbers.p_value(p)
    digits = next((d for d in range(3, 12) if number(p, d) != number(alpha)), 3)
    return f"p = {number(p, digits)}"


def needed_for(s: Solution, name: str) -> tuple[str, ...]:
    """The quantities that the working of a topic leads to, or else the name itself."""
    if name == "test" and s.test.null_slope:
        return ("slope", "slope_se")
    if name == "test":
        return ("spearman",) * (s.test.of == "spearman") + (s.test.critical_name, s.test.p_name)
    if name == "by_critical_r" and s.test.of == "spearman":
        return ("spearman",)
    return TOPICS.get(name, (name,))


def lacking(s: Solution, name: str) -> Finding | None:
    """Why something that rests on the points, or on a test's options, is not answered."""
    changed = " of the sample as it was typed, with no change to it" * bool(s.typed_sample)
    if name in _FROM_POINTS and s.sample is None:
        remedy = f"needs the points{changed or ': give xs and ys'}"
    elif name == "compared_sse":
        remedy = f"needs a line: give {option('compare_line', 'y=2+3x')}"
    elif name == "p_one_sided" and s.test.tail == "both":
        remedy = f"needs its side: give {option('tail', 'less')} or {option('tail', 'greater')}"
    elif name in _RANKS[:2] or (name == "spearman_p" and s.spearman is None):
        if s.sample is not None:
            return Finding("undefined", f"{name} is undefined for these values.")
        remedy = (
            f"needs the points{changed or ', as xs and ys, or two of n, sum_d2=… and spearman=…'}"
        )
    elif name == "critical_spearman" and (s.n or 0) > 2:
        remedy = f"does not exist: {s.n} pairs are too few for this level"
    elif name in ("critical_r", "critical_spearman", "spearman_p", "critical_t", "df"):
        remedy = "needs n, of 3 or more"
    elif name == "p_one_sided":
        remedy = "needs the sign of the slope and p; or n, of 3 or more, with r or t"
    elif name == "meaning":
        remedy = f"needs one of {listed(TOPICS[name])}"
    else:
        return None
    return Finding("incomplete", f"{name} {remedy}.")
