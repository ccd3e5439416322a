"""The test of no correlation as it is taught: one tail or two, a critical value and a p-value."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from sdline.core import distributions
from sdline.core.errors import SdlineError
from sdline.core.formulas import Value, r_from_t, sqrt
from sdline.relations.arithmetic import quoted
from sdline.relations.derivation import Derivation, Premise, Source
from sdline.relations.expressions import Expr
from sdline.relations.relation import q
from sdline.solver import rank_distribution
from sdline.solver.premises import premises_in, with_premises, worked_out

Tail: TypeAlias = Literal["less", "greater", "both"]
_TAILS: dict[str, Tail] = {
    **dict.fromkeys(("less", "lower", "left", "negative", "<"), "less"),
    **dict.fromkeys(("greater", "upper", "right", "positive", ">"), "greater"),
    **dict.fromkeys(
        ("both", "two", "2", "two-sided", "two-tailed", "not-equal", "≠", "!="), "both"
    ),
}
_HYPOTHESIS = (
    r"\bH_?[01₀₁aAₐ][ \0]?:?[ \0]?(ρ|rho|r|p|β|beta|slope)[1₁]?[ \0]?([=<>≠≤≥]|!=)[ \0]?"
    r"([-−]?(?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+))(?![,./]?\d)"
    r"[,;.]?(?:[ \0](?:against|versus|vs\.?|and)\b)?"
)
_SMALLEST_ALPHA, _LARGEST_ALPHA = Decimal("1e-12"), Decimal("0.25")
_HALF = Decimal("0.5")
_MOST_PAIRS_TRIED = 10**7
_MOST_RANKS_BY_SERIES = 1290  # as in R; beyond it, t is as good


def read_tail(text: str) -> Tail:
    if tail := _TAILS.get(re.sub("[ _]", "-", str(text).strip().lower())):
        return tail
    raise SdlineError(
        f"tail is {text!r}. Give less or greater, for the side that H₁ takes, or both.",
        about="tail",
    )


def toward(tail: Tail, statistic: float) -> float:
    """How far a statistic lies from 0 in the direction that H₁ takes."""
    return {"both": abs(statistic), "greater": statistic, "less": -statistic}[tail]


def without_hypotheses(items: list[Any]) -> tuple[list[Any], Tail | None, float | None]:
    """The givens less any such as H1: ρ > 0; the side of H₁; and H₀'s slope, unless that is 0.

    >>> without_hypotheses(["n=9", "H0: ρ = 0, H1:", "ρ>0"])
    (['n=9'], 'greater', None)
    """
    text = "\0".join(item for item in items if isinstance(item, str))
    found = re.findall(_HYPOTHESIS, text) if "H" in text else []
    if not found:
        return items, None, None
    values = {float(value.replace(",", "").replace("−", "-")) for _, _, value in found}
    if len(values) > 1 or (any(values) and found[0][0] not in ("β", "beta", "slope")):
        raise SdlineError("Test a correlation against 0, or a slope against one value.")
    sides = {read_tail(sign) for _, sign, _ in found if sign not in ("=", "≤", "≥")}
    if len(sides) > 1:
        raise SdlineError("H₁ is given twice, with different signs. Keep one.", about="tail")
    rest = [part for part in re.sub(_HYPOTHESIS, "", text).split("\0") if part.strip()]
    rest += [item for item in items if not isinstance(item, str)]
    return rest, next(iter(sides), "both"), values.pop() or None


@dataclass(frozen=True, slots=True)
class Test:
    """What is tested, and how. The numbers are among a solution's values."""

    __test__ = False  # not one of pytest's

    tail: Tail = "both"
    of: Literal["r", "slope", "spearman"] = "r"
    has_ties: bool = False
    """Whether Spearman's p-value is only approximate."""
    null_slope: float = 0
    """The slope under H₀. Where it is not 0, the solution's t and p are not those of this test."""

    @property
    def tails(self) -> int:
        return 2 if self.tail == "both" else 1

    @property
    def tails_in_words(self) -> str:
        return "two tails" if self.tail == "both" else "one tail"

    def lean(self, values: Mapping[str, float | Decimal]) -> float | Decimal:
        """The correlation whose sign gives the side that the sample falls on."""
        return values.get("spearman" if self.of == "spearman" else "r", 0)

    def t_of_slope(self, slope: float | None, slope_se: float | None) -> float | None:
        return (slope - self.null_slope) / slope_se if slope is not None and slope_se else None

    def p_of(self, t: float, n: int) -> float:
        return self.tails * float(distributions.t_cdf(-toward(self.tail, t), n - 2))

    def two_sided(self, alpha: Value) -> Value:
        """The two-sided p of a t that is just significant."""
        return alpha if self.tail == "both" else 2 * alpha

    def critical_t(self, alpha: float, n: int) -> float:
        return float(self.signed(distributions.t_beyond(self.two_sided(alpha), n - 2)))

    def signed(self, size: Value) -> Value:
        """A critical value, on the side that H₁ takes."""
        return -size if self.tail == "less" else size

    def fewest_pairs(self, r: float, alpha: float) -> int | None:
        """The least n at which this r is significant."""
        lean = toward(self.tail, r)
        sizes = range(3, _MOST_PAIRS_TRIED)
        at = bisect_left(
            sizes, True, key=lambda n: lean >= abs(r_from_t(self.critical_t(alpha, n), n))
        )
        return sizes[at] if at < len(sizes) else None

    @property
    def p_name(self) -> str:
        return (
            "spearman_p" if self.of == "spearman" else "p" if self.tail == "both" else "p_one_sided"
        )

    @property
    def critical_name(self) -> str:
        return "critical_spearman" if self.of == "spearman" else "critical_r"


def significance_level(
    premises: list[Premise], tail: Tail | None
) -> tuple[list[Premise], Premise | None]:
    """The other givens, and alpha if it was given. In a test, a level of 5% can only be alpha."""
    named = {given.name: given for given in premises}
    alpha = named.get("alpha")
    if alpha is None and "level" in named and named["level"].value <= _LARGEST_ALPHA:
        alpha = named["level"] if tail or not any("_ci_" in name for name in named) else None
    if alpha is not None and not _SMALLEST_ALPHA <= alpha.value <= _LARGEST_ALPHA:
        raise SdlineError(
            f"alpha is {quoted(alpha.value)}; give a significance level, such as 0.05 or 1%.",
            about="alpha",
        )
    return [given for given in premises if given is not alpha], alpha and replace(
        alpha, name="alpha"
    )


def from_one_sided(p: Premise, test: Test) -> list[Premise]:
    """A p that was typed for the test's one tail, with the two-sided p and the sign of r."""
    one = replace(p, name="p_one_sided", sources=(Source("p_one_sided", p.sources[0].text),))
    lean = (_HALF - p.value).compare(0)
    formula = 2 * (q.p_one_sided if lean >= 0 else 1 - q.p_one_sided)
    both = worked_out("p", formula, "The two-sided p is twice the smaller tail.", [one])
    sign = Premise("sign_r", test.signed(lean), sources=one.sources, firm=True)
    return [one, replace(both, half_unit=2 * p.half_unit, firm=False), *[sign] * bool(lean)]


def with_test(found: Derivation, test: Test, alpha: Premise | None) -> Derivation:
    """With the significance level, the critical values and the one-sided p."""
    found = with_premises(found, alpha or Premise("alpha", 1 - found.values["level"]))
    for more in (_of_r(found, test), _of_ranks(found, test) if test.of == "spearman" else ()):
        found = with_premises(found, *more)
    return found


def _of_r(found: Derivation, test: Test) -> Iterator[Premise]:
    values, tail = found.values, test.tail
    if values.get("n", 0) > 2 and _SMALLEST_ALPHA <= values["alpha"] < _HALF:
        where = "split between the two tails" if tail == "both" else "in one tail"
        n, formula = premises_in(found, "n"), Expr("t_beyond", test.two_sided(q.alpha), q.n - 2)
        reason = f"This t leaves the significance level {where} of the t curve."
        t = worked_out("t_alpha", formula, reason, [*premises_in(found, "alpha"), *n])
        reason = "This is the r whose t is just the critical t."
        yield t
        yield worked_out("critical_r", test.signed(r_from_t(q.t_alpha, q.n)), reason, [t, *n])
    if tail == "both" or {"p", "p_one_sided"} <= {*found.givens}:
        return
    agrees = values.get("sign_r") == (1 if tail == "greater" else -1)
    if values.get("r_squared") == 1 and values.get("n", 0) > 2 and "sign_r" in values:
        yield Premise("p_one_sided", Decimal(not agrees))
    elif "p" in values and ("sign_r" in values or values["p"] == 1):
        reason = (
            "The data lean the way that H₁ says, so only that tail counts."
            if agrees
            else "The data do not lean the way that H₁ says, so the area on its side is the larger."
        )
        yield worked_out(
            "p_one_sided", q.p / 2 if agrees else 1 - q.p / 2, reason, premises_in(found, "p")
        )


def _of_ranks(found: Derivation, test: Test) -> Iterator[Premise]:
    values = found.values
    if values.get("n", 0) < 3:
        return
    n, alpha = int(values["n"]), float(values["alpha"])
    largest = rank_distribution.largest_sum_d2(n)
    if n > _MOST_RANKS_BY_SERIES:
        size = abs(r_from_t(test.critical_t(alpha, n), n))
    else:
        limit = rank_distribution.critical_sum_d2(alpha / test.tails, n)
        size = None if limit is None else 1 - 2 * limit / largest
    if size is not None:
        reason = (
            "If the two orders were unrelated, no more than that share of them would reach this."
        )
        critical = Decimal(test.signed(size))
        yield worked_out("critical_spearman", critical, reason, premises_in(found, "n", "alpha"))
    if "spearman" not in values:
        return
    rho = float(values["spearman"])
    if test.has_ties or n > _MOST_RANKS_BY_SERIES:
        reason = "The rank correlation is tested as r would be, by t, which is approximate."
        p = test.p_of(rho * sqrt((n - 2) / max(1 - rho**2, 1e-300)), n)
    else:
        reason = "This is the share of all orders of the ranks that are at least as extreme."
        # A rounded correlation stands for the nearest sum that ranks can have, which is even.
        sum_d2 = (1 - toward(test.tail, rho)) * largest / 2 + 0.999
        p = test.tails * rank_distribution.share_at_most(sum_d2, n)
    yield worked_out(
        "spearman_p", Decimal(min(p, 1.0)), reason, premises_in(found, "spearman", "n")
    )
