"""Spearman's rank correlation: from the points, or from any two of n, Σd² and itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from sdline.core import formulas
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.formulas import Value
from sdline.relations.arithmetic import decimal, quoted, quoted_apart
from sdline.relations.derivation import Premise, same
from sdline.relations.expressions import symbol
from sdline.relations.relation import q
from sdline.solver.conflicts import Clash
from sdline.solver.premises import worked_out
from sdline.solver.sample import Sample
from sdline.views.document import Paragraph, Table
from sdline.views.numbers import correlation, number

_FROM_D2 = "The closer the two orders are, the smaller the squared differences in rank."


def _from_sum_d2(sum_d2: Value, n: Value) -> Value:
    return 1 - 6 * sum_d2 / (n * (n**2 - 1))


def _tallies(values: Sequence[Fraction], sample: Sample) -> Counter[Fraction]:
    tallies: Counter[Fraction] = Counter()
    for value, count in zip(values, sample.weights, strict=True):
        tallies[value] += count
    return tallies


def _ranks(values: Sequence[Fraction], sample: Sample) -> tuple[Fraction, ...]:
    """From 1 for the smallest. Tied values share the average of their ranks."""
    ranks, below = {}, 0
    for value, count in sorted(_tallies(values, sample).items()):
        ranks[value] = below + Fraction(count + 1, 2)
        below += count
    return tuple(ranks[value] for value in values)


@lru_cache(maxsize=1)
def _ranked(sample: Sample) -> Sample:
    return replace(sample, xs=_ranks(sample.xs, sample), ys=_ranks(sample.ys, sample))


def _sum_d2(ranked: Sample) -> Fraction:
    return ranked.total((a - b) ** 2 for a, b in zip(ranked.xs, ranked.ys, strict=True))


def tie_correction(sample: Sample) -> Fraction:
    """(m³ − m)/12 for each m values that are tied, in x and in y."""
    ties = (m for values in (sample.xs, sample.ys) for m in _tallies(values, sample).values())
    return Fraction(sum(m**3 - m for m in ties), 12)


@lru_cache(maxsize=1)  # the same sample is solved at each of several values of x
def premises_with_ranks(sample: Sample) -> tuple[Premise, ...]:
    sums = sample.premises()
    return *sums, *_of_ranks(sample, n=sums[0])


def _of_ranks(sample: Sample, n: Premise) -> list[Premise]:
    """Σd², and r on the ranks, which is what the formula in Σd² gives where there are no ties."""
    ranked = _ranked(sample)
    total = Premise("sum_d2", decimal(_sum_d2(ranked)), sources=n.sources, firm=True)
    if not tie_correction(sample):
        return [total, worked_out("spearman", _from_sum_d2(q.sum_d2, q.n), _FROM_D2, [total, n])]
    middle = Fraction(sample.n + 1, 2)
    columns = {"x": ranked.xs, "y": ranked.ys}
    sums = []
    for u, v in ("xy", "xx", "yy"):
        pairs = zip(columns[u], columns[v], strict=True)
        centred = ranked.total((a - middle) * (b - middle) for a, b in pairs)
        sums.append(Premise(f"s{u}{v}_ranks", decimal(centred), sources=n.sources))
    if not sums[2].value:
        return [total]
    formula = formulas.correlation(*(symbol(each.name) for each in sums))
    reason = "With ties, this is r for the ranks, and tied values share their average rank."
    return [total, worked_out("spearman", formula, reason, sums)]


def with_difference_corrected(premises: Sequence[Premise], wrong: int, right: int) -> list[Premise]:
    """With one difference in rank put right. Only n and the two rank statistics are kept."""
    known = {given.name: given for given in premises}
    if not {"n", "sum_d2"} <= {*known}:
        raise SdlineError("To correct a difference in rank, give two of n, sum_d2 and spearman.")
    old = replace(known["sum_d2"], name="sum_d2_old")
    if wrong**2 > old.value or max(wrong, right) >= known["n"].value:
        raise SdlineError(f"These ranks cannot differ by {wrong} and by {right}.")
    reason = f"Take out the wrong square, {wrong}², and put in the right one, {right}²."
    total = worked_out("sum_d2", symbol(old.name) - wrong**2 + right**2, reason, [old])
    return with_the_third([known["n"], total], [])


def with_the_third(premises: Sequence[Premise], findings: list[Finding]) -> list[Premise]:
    """With the third of n, Σd² and the rank correlation. Raises `Clash` if they cannot agree."""
    known = {given.name: given for given in premises if given.name in ("n", "sum_d2", "spearman")}
    if len(known) < 2:
        return list(premises)
    sources = tuple(source for given in known.values() for source in given.sources)
    if "sum_d2" not in known:
        formula = (1 - q.spearman) * q.n * (q.n**2 - 1) / 6
        return [*premises, worked_out("sum_d2", formula, _FROM_D2, known.values())]
    more = []
    if "n" not in known:
        if known["spearman"].value == 1 and not known["sum_d2"].value:
            return list(premises)  # any n would do
        known["n"] = _count(known["spearman"], known["sum_d2"])
        more.append(known["n"])
    found = worked_out("spearman", _from_sum_d2(q.sum_d2, q.n), _FROM_D2, known.values())
    typed = known.get("spearman")
    if typed is None and found.value < -1:
        why = f"spearman would be {quoted_apart(found.value, Decimal(-1))}, which is below −1"
        raise Clash(sources, why, found.steps)
    if typed is None:
        return [*premises, found]
    # Books cut a correlation short as often as they round it.
    if abs(typed.value - found.value) > 2 * typed.half_unit and not same(
        "r", typed.value, found.value
    ):
        shown = quoted_apart(found.value, typed.value)
        raise Clash(sources, f"with {quoted(known['n'].value)} pairs, spearman would be {shown}")
    if more:
        n, total = known["n"].value, known["sum_d2"].value
        beside = (_from_sum_d2(total, each) for each in (n - 1, n + 1) if each > 1)
        if any(abs(value - typed.value) < typed.half_unit for value in beside):
            message = f"n is taken as {quoted(n)}, but the digits of spearman allow others near it."
            findings.append(Finding("rounding", message))
    return [*premises, *more]


def _count(spearman: Premise, sum_d2: Premise) -> Premise:
    """The whole n that comes nearest. Since n³ − n lies just below n³, a cube root finds it."""
    product = 6 * sum_d2.value / (1 - spearman.value) if spearman.value < 1 else Decimal(0)
    n = max(2, round(product ** (1 / Decimal(3)) + Decimal("0.1")))
    reason = f"n(n² − 1) must be 6Σd²/(1 − r_s), which is {quoted(product)}; try whole numbers."
    return worked_out("n", Decimal(n), reason, [spearman, sum_d2])


def table_of_ranks(sample: Sample) -> Table:
    ranked = _ranked(sample)
    gaps = [a - b for a, b in zip(ranked.xs, ranked.ys, strict=True)]
    columns = {"rank of x": ranked.xs, "rank of y": ranked.ys, "d": gaps}
    return sample.table(columns, "d²", (gap**2 for gap in gaps))


def by_formula(sample: Sample) -> list[Fraction]:
    """From Σd², without and with the correction for ties."""
    total = _sum_d2(_ranked(sample))
    return [_from_sum_d2(total + more, sample.n) for more in (0, tie_correction(sample))]


def about_ties(sample: Sample) -> Iterator[Paragraph]:
    """What the formula in Σd² gives, since a book's answer may rest on it."""
    if correction := tie_correction(sample):
        total = _sum_d2(_ranked(sample))
        plain, corrected = (correlation(float(value)) for value in by_formula(sample))
        yield Paragraph(
            "There are ties, so this is r for the average ranks. The formula 1 − 6Σd²/(n(n² − 1)), "
            f"with Σd² = {number(float(total))}, gives {plain}. With (m³ − m)/12 added to Σd² for "
            f"each tie, {number(float(correction))} in all, it gives {corrected}."
        )
