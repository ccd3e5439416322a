"""The multiple regression that means, SDs and correlations imply."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sdline.checking.wording import outward, span
from sdline.core import distributions, formulas
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.core.typed import Typed
from sdline.line import apa
from sdline.papers.matrix import Array, RoundedMatrix
from sdline.papers.variables import Variable
from sdline.relations.intervals import FUNCTIONS, INF, Interval, div, mul, of_typed, sqrt, sub
from sdline.views import numbers
from sdline.views.document import Document, Heading, Paragraph, Table
from sdline.views.numbers import number
from sdline.views.result import Result

_HIGH_INFLATION = 10
_TESTS = ("se", "t", "p")


@dataclass(frozen=True, slots=True, kw_only=True)
class Term:
    """A slope or the intercept. Its test needs n."""

    name: str
    estimate: float
    standardized: float | None = None
    range: tuple[float, float] | None = None
    """Bounds on what rounding allows: they hold the truth, but are wider than they need be."""
    se: float | None = None
    t: float | None = None
    p: float | None = None
    ci: tuple[float, float] | None = None
    ranges: dict[str, Interval] = field(default_factory=dict)
    """Such bounds for a slope's `standardized`, `se`, `t` and `p`."""


@dataclass(frozen=True, kw_only=True)
class MultipleRegression(Result):
    """One variable on several. Its frame has a row for each term, the intercept last."""

    name_y: str
    """The outcome."""
    terms: tuple[Term, ...]
    """A slope for each predictor."""
    constant: Term
    """The intercept, with its test."""
    r_squared: float
    """The share of the outcome's variance that the predictors account for."""
    n: int | None
    """The sample size. Without it, the tests and all that follows here are None."""
    level: float
    """The confidence level of the intervals."""
    adj_r_squared: float | None = None
    """R², adjusted for the number of predictors."""
    residual_sd: float | None = None
    """The SD of the residuals, on `df` degrees of freedom."""
    f: float | None = None
    """The F statistic for all the slopes together."""
    p: float | None = None
    """Of the F test that every slope is 0."""
    _ranges: dict[str, Interval] = field(default_factory=dict, repr=False)
    findings: tuple[Finding, ...] = ()
    provenance: Provenance = NO_PROVENANCE

    @property
    def slopes(self) -> dict[str, float]:
        """By the predictors' names."""
        return self._by_name("estimate")

    @property
    def intercept(self) -> float:
        """The predicted outcome where every predictor is 0."""
        return self.constant.estimate

    @property
    def df(self) -> int | None:
        """The residual degrees of freedom."""
        return self.n and self.n - len(self.terms) - 1

    @property
    def ranges(self) -> dict[str, Any]:
        """What rounding allows, under the names of the results."""
        keys = {"standardized": "standardized_slopes", **{k: f"slopes_{k}" for k in _TESTS}}
        by_term = {
            key: {term.name: term.ranges.get(name) for term in self.terms}
            for name, key in keys.items()
        }
        estimates = {"slopes": self._by_name("range"), "intercept": self.constant.range}
        return estimates | by_term | self._ranges

    def _by_name(self, part: str) -> dict[str, Any]:
        return {term.name: getattr(term, part) for term in self.terms}

    def quantities(self) -> dict[str, Any]:
        tests = ("se", "t", "p", "ci")
        overall = ("r_squared", "adj_r_squared", "residual_sd", "f", "df", "p", "level")
        return {
            "name_y": self.name_y,
            "n": self.n,
            "slopes": self.slopes,
            "standardized_slopes": self._by_name("standardized"),
            "intercept": self.intercept,
            **{f"slopes_{part}": self._by_name(part) for part in tests},
            **{f"intercept_{part}": getattr(self.constant, part) for part in tests},
            **{name: getattr(self, name) for name in overall},
            "ranges": self.ranges,
        }

    def describe(self, *, steps: bool = False) -> Document:
        terms = (*self.terms, self.constant)
        share = numbers.percent(self.r_squared)
        blocks: Document = [
            Paragraph(
                f"Together the predictors account for {share} of the variance of {self.name_y}.",
                lead=True,
            ),
            Table(
                ("", "estimate", "rounding allows", "standardized", "rounding allows"),
                [
                    (
                        term.name,
                        number(term.estimate),
                        _allowed(term.range) or "any value",
                        "" if term.standardized is None else numbers.fixed(term.standardized, 3),
                        _allowed(term.ranges.get("standardized")),
                    )
                    for term in terms
                ],
            ),
            Paragraph("Each slope compares cases that are alike on the other predictors."),
        ]
        fit = f"R² = {numbers.correlation(self.r_squared)}"
        labels = {"r_squared": "R²", "f": "F"}
        allows = " and ".join(f"{labels[name]} {span(ends)}" for name, ends in self._ranges.items())
        rounding: Document = [Paragraph(f"Rounding allows {allows}.")] if allows else []
        if self.n is None:
            return [*blocks, Paragraph(f"{fit}. Give n for standard errors and tests."), *rounding]
        if allows:
            rows = [(t.name, *(_allowed(t.ranges[name]) for name in _TESTS)) for t in self.terms]
            rounding.append(Table(("", "SE", "t", "p"), rows))
        return [
            *blocks,
            Heading(f"Tests, with n = {self.n:,}"),
            Table(
                ("", "SE", "t", "p", f"{numbers.percent(self.level, 6)} interval"),
                [_test_row(term) for term in terms],
            ),
            Paragraph(
                f"{fit}, adjusted {number(self.adj_r_squared)}. "
                f"Residual SD {number(self.residual_sd)}. F = {number(self.f)} on "
                f"{len(self.terms)} and {self.df:,} df, {numbers.p_value(self.p)}."
            ),
            *rounding,
        ]

    def apa(self) -> str:
        """One sentence in APA style."""
        opening = f"A multiple regression of {self.name_y} on {len(self.terms)} predictors"
        fit = f"R² = {apa.bounded(self.r_squared)}"
        if self.f is not None and self.p is not None:
            opening += f" (N = {self.n:,})"
            f = numbers.fixed(self.f, 2)
            fit += f", F({len(self.terms)}, {self.df}) = {f}, {apa.p_value(self.p)}"
        slopes = "; ".join(f"for {term.name}, {self._apa_term(term)}" for term in self.terms)
        return f"{opening} gave {fit}: {slopes}."

    def _apa_term(self, term: Term) -> str:
        beta = f"β = {numbers.fixed(term.standardized or 0, 2)}"
        if term.se is None or term.ci is None or term.t is None or term.p is None:
            return f"b = {numbers.fixed(term.estimate, apa.places_for(term.estimate))}, {beta}"
        test = f"t({self.df}) = {numbers.fixed(term.t, 2)}, {apa.p_value(term.p)}"
        return f"{apa.slope(term.estimate, term.se, term.ci, self.level)}, {beta}, {test}"

    def _frame(self) -> tuple[dict[str, list[Any]], None]:
        terms, fields = (
            (*self.terms, self.constant),
            ("estimate", "standardized", "se", "t", "p", "ci"),
        )
        return {
            "term": [term.name for term in terms],
            **{part: [getattr(term, part) for term in terms] for part in fields},
            "estimate_min": [term.range and term.range[0] for term in terms],
            "estimate_max": [term.range and term.range[1] for term in terms],
        }, None


def _allowed(ends: Interval | None) -> str:
    return " to ".join(outward(ends)) if ends else ""


def _test_row(term: Term) -> tuple[str, ...]:
    p = numbers.p_value(term.p).removeprefix("p ").removeprefix("= ")
    return term.name, number(term.se), number(term.t), p, numbers.interval(term.ci)


def regress(
    variables: list[Variable],
    matrix: RoundedMatrix,
    n: int | None,
    *,
    standardize: bool,
    level: float,
    notes: tuple[Finding, ...],
    provenance: Provenance,
) -> MultipleRegression:
    """The last variable on the others."""
    if matrix.singular:
        raise SdlineError(
            "As printed, one of these variables is a weighted sum of the others, or so nearly "
            "that rounding decides the regression. Leave one out, such as a total of the rest."
        )
    scales = [variable.scale(standardize=standardize) for variable in variables]
    means, sds = (np.array([scale[at].value for scale in scales]) for at in (0, 1))
    betas, inverse, slack = matrix.regress_last()
    slopes = formulas.slope(betas, sds[:-1], sds[-1])
    r_squared = float(betas @ matrix.printed[:-1, -1])
    estimates = [*slopes, means[-1] - slopes @ means[:-1]]
    ranges = _ranges(betas, slack[0] if slack else None, scales)
    tests: list[dict[str, Any]] = [{} for _ in estimates]
    overall: dict[str, Any] = {}
    if n is not None:
        df = n - len(variables)
        unexplained = (1 - r_squared) * (n - 1) / df
        residual_sd = float(sds[-1] * formulas.sqrt(unexplained))
        z = formulas.z_score(0, means[:-1], sds[:-1])
        errors = [
            *formulas.slope_se(residual_sd, sds[:-1], n, 1) * np.sqrt(np.diag(inverse)),
            formulas.mean_se(residual_sd, formulas.leverage(np.sqrt(z @ inverse @ z), n, 1)),
        ]
        tests = [
            _test(float(b), float(se), df, level) for b, se in zip(estimates, errors, strict=True)
        ]
        f = r_squared / len(betas) / ((1 - r_squared) / df)
        p = distributions.f_p(f, len(betas), df)
        overall = {"adj_r_squared": 1 - unexplained, "residual_sd": residual_sd, "f": f, "p": p}
    if slack:
        explained = matrix.r_squared_range(betas, slack[0])
        overall["_ranges"] = {"r_squared": explained}
        left = sub((1, 1), explained)
        if n is not None:
            overall["_ranges"]["f"] = mul(div(explained, left), (df / len(betas),) * 2)
        for at, (beta, room, inflation, give) in enumerate(
            np.column_stack([betas, slack[0], np.diag(inverse), slack[1]]).tolist()
        ):
            own = tests[at]["ranges"] = {"standardized": (beta - room, beta + room)}
            if n is not None:
                variance = mul(left, (max(inflation - give, 1) / df, (inflation + give) / df))
                own |= _test_ranges(own["standardized"], sqrt(variance), df)
                own["se"] = mul(own["se"], div(of_typed(scales[-1][1]), of_typed(scales[at][1])))
    names = [variable.name for variable in variables[:-1]]
    if len(set(names)) < len(names):
        names = [f"{variable.number}. {variable.name}" for variable in variables[:-1]]
    *terms, constant = (
        Term(name=name, estimate=float(estimate), standardized=beta, range=ends, **test)
        for name, estimate, beta, ends, test in zip(
            [*names, "intercept"], estimates, [*betas.tolist(), None], ranges, tests, strict=True
        )
    )
    overlapping = [n for n, v in zip(names, np.diag(inverse), strict=True) if v > _HIGH_INFLATION]
    if overlapping or slack is None:
        message = (
            f"The predictors {', '.join(overlapping or names)} overlap so much that small changes "
            "in the correlations, rounding included, move their slopes a long way."
        )
        notes = (*notes, Finding("collinear", message))
    return MultipleRegression(
        name_y=variables[-1].name,
        terms=tuple(terms),
        constant=constant,
        r_squared=r_squared,
        n=n,
        level=level,
        findings=notes,
        provenance=provenance,
        **overall,
    )


def _test(estimate: float, se: float, df: int, level: float) -> dict[str, Any]:
    t = estimate / se
    ci = formulas.around(estimate, float(distributions.t_critical(level, df)), se)
    return {"se": se, "t": t, "p": float(distributions.two_sided_p(t, df)), "ci": ci}


def _test_ranges(beta: Interval, se: Interval, df: int) -> dict[str, Interval]:
    t = div(beta, se) if se[0] > 0 else (-INF, INF)
    low, high = FUNCTIONS["two_sided_p"](t, (df, df))
    return {"se": se, "t": t, "p": (low, min(high, 1.0))}


def _ranges(
    betas: Array, slack: Array | None, scales: list[tuple[Typed, Typed]]
) -> list[tuple[float, float] | None]:
    if slack is None:
        return [None] * len(scales)
    *predictors, (intercept, sd_y) = [tuple(map(of_typed, scale)) for scale in scales]
    slopes = []
    for beta, room, (mean_x, sd_x) in zip(betas.tolist(), slack.tolist(), predictors, strict=True):
        slopes.append(mul((beta - room, beta + room), div(sd_y, sd_x)))
        intercept = sub(intercept, mul(slopes[-1], mean_x))
    return [*slopes, intercept]
