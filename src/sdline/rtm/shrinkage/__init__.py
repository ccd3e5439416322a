"""Who is really best or worst? Kelley's estimate, and empirical Bayes."""

import math
from collections.abc import Iterator
from itertools import compress
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from sdline.core import distributions, formulas, validation
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.rtm.givens import (
    Givens,
    Share,
    either,
    location,
    read_givens,
    refuse_file_options,
    require,
    spread,
)
from sdline.rtm.periods import read_periods
from sdline.rtm.rows import Flags, Floats, Rows, left_out, read_rows
from sdline.rtm.shrinkage import pooling, priors
from sdline.rtm.shrinkage.result import Method, Shrunk
from sdline.sources.files.options import NO_OPTIONS, ReadOptions

MOST_UNITS = 1_000_000
_LEAST_UNITS = 4
_FEW_UNITS = 10
_MOSTLY_NOISE = 0.25
_SIZE_Z = 3
_DRIFT = 0.3
"""How far a true value is taken to move in a period, in true SDs, where no history shows it."""
_ROLES: dict[tuple[str, ...], Method] = {
    ("scores", "reliability"): "kelley",
    ("scores", "se"): "normal",
    ("successes", "trials"): "beta_binomial",
    ("counts", "exposure"): "gamma_poisson",
}
_DISPERSION = (
    "A typical unit's variance over that of chance alone. Each unit's data above are already "
    "discounted by its own."
)


class _Estimates(NamedTuple):
    posterior: priors.Posterior
    next_period: tuple[Floats, priors.Ends]
    worth: Floats | None
    findings: list[Finding]


def shrink(
    scores: Any = None,
    data: Any = None,
    *,
    givens: Givens | None = None,
    reliability: Share | None = None,
    population_mean: float | None = None,
    population_sd: float | None = None,
    se: Any = None,
    successes: Any = None,
    trials: Any = None,
    counts: Any = None,
    exposure: Any = None,
    label: Any = None,
    id: Any = None,
    time: Any = None,
    level: Share = 0.95,
    reading: ReadOptions = NO_OPTIONS,
    name_x: str | None = None,
    unit_x: str | None = None,
) -> Shrunk:
    """Who is really best or worst? Pull each value toward the mean, as far as its noise calls for.

    Include every unit, not only the extremes. Each column is a run of values or is named in `data`.

    - Give `scores` with a `reliability` or with each one's standard error `se`; or `successes`
      with `trials`; or `counts` with any `exposure`. `se`, `trials` and `exposure` may be one
      number for all.
    - With a reliability, `population_mean` and `population_sd` default to the scores' own. Typed
      `givens` are one score as x, with those as mean_x and sd_x.
    - `label` or `id` names the units.
    - With `time`, there is a row for each unit and period. A unit's periods are pooled, and show
      how noisy the values really are, so scores then need no `se`.
    - `level` is the confidence level, and `reading` says how a file is read.
    - `name_x` and `unit_x` label the values.

    >>> found = shrink(130, reliability=0.9, population_mean=100, population_sd=15)
    >>> float(found.shrunk), round(float(found.shrunk_se), 6)
    (127.0, 4.5)
    """
    level = validation.level(level)
    typed = read_givens(givens or {}, ("x", "mean_x", "sd_x", "r", "reliability"))
    reliability = either("reliability", reliability, typed, "r", "reliability")
    mean = either("population_mean", population_mean, typed, "mean_x")
    sd = either("population_sd", population_sd, typed, "sd_x")
    options = {"scores": scores, "reliability": reliability, "se": se, "successes": successes}
    options |= {"trials": trials, "counts": counts, "exposure": exposure}
    if givens is not None and data is None and (scores is None or isinstance(scores, str)):
        names = {"label": label, "id": id, "time": time}
        refuse_file_options(reading, **options | {"reliability": None} | names)
        needed = {"x": typed.get("x"), "mean_x": mean, "sd_x": sd, "reliability": reliability}
        require({name: v for name, v in needed.items() if v is not None}, needed, "one score")
        options["scores"] = typed["x"]
    elif "x" in typed:
        raise SdlineError("Give one score as x, or a file of them, but not both.")
    if id is not None and label is not None:
        raise SdlineError(f"{option('id')} and {option('label')} both name the units. Keep one.")
    label = label if id is None else id
    method, columns, constants = _columns(options, data, several=time is not None)
    if method != "kelley" and not (mean is None and sd is None):
        raise SdlineError("The population's mean and SD are estimated from the units. Omit them.")
    periods = None if time is None else read_periods(label, time, columns, {}, data, reading)
    rows = periods.rows if periods else read_rows(columns, {"label": label}, data, reading)
    for role, constant in constants.items():
        rows.names[role] = role
        rows.numbers[role] = np.full(len(rows.positions), location(role, constant))
    value, size = rows.numbers
    usable = _usable(rows, method, value, size)
    values, sizes = rows.numbers[value], rows.numbers[size]
    if periods is None:
        ids, provenance, notes = None, rows.provenance_of(usable), rows.findings
        values, sizes = values[usable], sizes[usable]
    else:
        cells = periods.grid(usable, False)
        has_any = np.logical_or.reduce(cells, axis=1)
        ids, provenance = tuple(compress(periods.ids, has_any.tolist())), periods.provenance
        values, sizes = (
            periods.grid(np.where(usable, each, 0), 0)[has_any][:, cells.any(axis=0)]
            for each in (values, sizes)
        )
        notes = periods.findings
    if not 0 < len(values) <= MOST_UNITS:
        raise SdlineError(f"There are {len(values):,} complete units; give 1 to {MOST_UNITS:,}.")
    (work, errors, ends), ahead, worth, remarks = (
        _kelley(values, float(sizes[0]), mean, sd, level)
        if method == "kelley"
        else _empirical_bayes(
            method, values, sizes, level, sized=method != "normal" or se is not None
        )
    )
    raw, shrunk = work.values["raw"], work.values["shrunk"]
    dropped, per_size = int((~usable).sum()), trials is not None or exposure is not None
    return Shrunk(
        method=method,
        prior_mean=work.values["mean"],
        prior_sd=work.values["true_SD"],
        periods=1 if periods is None else values.shape[1],
        dispersion=work.values.get("dispersion"),
        ids=ids or rows.ids(usable, f"give {option('time')} to pool them"),
        columns={
            "raw": raw,
            "shrunk": shrunk,
            "shrunk_se": errors,
            "shrunk_ci": np.column_stack(ends),
            "kept": np.full_like(raw, work.values["kept"]),
            "raw_rank": _ranks(raw),
            "rank": _ranks(shrunk),
            "next_period": ahead[0],
            "next_period_ci": np.column_stack(ahead[1]),
        },
        worth=worth,
        dropped=dropped,
        name=name_x or rows.names[value] + (f" / {rows.names[size]}" if per_size else ""),
        unit=unit_x or ("" if per_size else rows.units[value]),
        size_name=rows.names[size],
        level=level,
        calculation=work,
        provenance=provenance,
        findings=(*notes, *left_out(dropped, "a missing value or a size of 0"), *remarks),
    )


def _columns(
    options: dict[str, Any], data: Any, *, several: bool
) -> tuple[Method, dict[str, Any], dict[str, Any]]:
    """The method that the options name; the columns to read; and any one size for all."""
    given = {role: value for role, value in options.items() if value is not None}
    if several and "reliability" in given:
        raise SdlineError(
            f"The periods show how reliable the scores are. Leave {option('reliability')} out.",
            about="reliability",
        )
    if "counts" in given:
        given.setdefault("exposure", 1.0)
    if several and "scores" in given:
        given.setdefault("se", 1.0)
    if (roles := tuple(given)) not in _ROLES:
        raise SdlineError(
            f"Cannot shrink from {' and '.join(roles) or 'nothing'}. Give {option('scores')} with "
            f"{option('reliability')} or {option('se')}, or {option('successes')} with "
            f"{option('trials')}, or {option('counts')} with {option('exposure')}."
        )
    method, (value, size) = _ROLES[roles], roles
    # Where the values' column is named by an integer, an integer size names a column too.
    by_number = data is not None and all(isinstance(given[role], Integral) for role in roles)
    is_one = data is None and isinstance(given[value], Real)
    columns = {value: [given[value]] if is_one else given[value]}
    if method != "kelley" and (by_number or not isinstance(given[size], Real)):
        return method, columns | {size: given[size]}, {}
    return method, columns, {size: given[size]}


def _usable(rows: Rows, method: Method, value: str, size: str) -> Flags:
    values, sizes = rows.numbers[value], rows.numbers[size]
    if method == "normal":
        rows.refuse(size, sizes < 1e-60, "A standard error must be above 0.")
    if value == "scores":
        return rows.complete()
    for role in (value, size) if method == "beta_binomial" else (value,):
        rows.refuse_uncounted(role)
    rows.refuse(size, sizes < 0, "An exposure cannot be negative.")
    if method == "beta_binomial":
        rows.refuse(value, values > sizes, "That is more than its trials.")
    rows.refuse(value, (values > 0) & (sizes == 0), "Its exposure is 0, so it must be 0 too.")
    return rows.complete() & (sizes > 0)


def _ranks(values: Floats) -> Any:
    return np.searchsorted(np.sort(-values), -values) + 1


def _kelley(
    scores: Floats, reliability: float, mean: float | None, sd: float | None, level: float
) -> _Estimates:
    validation.between("reliability", reliability, 0, 1)
    findings = []
    if mean is None or sd is None:
        if len(scores) < _LEAST_UNITS or np.ptp(scores) == 0:
            raise SdlineError(
                "Give the population's mean and SD (mean_x and sd_x): so few different scores "
                "cannot stand in for them.",
                about="mean_x" if mean is None else "sd_x",
            )
        message = (
            "These scores stand in for the population. If they were picked for being high or "
            "low, give the mean and SD of everyone instead."
        )
        findings.append(Finding("own_population", message))
    mean = location("population_mean", scores.mean() if mean is None else mean)
    sd = spread("population_sd", scores.std(ddof=1) if sd is None else sd)
    found = priors.kelley(scores, reliability, mean, sd, level)
    shrunk, retest = found.work.values["shrunk"], sd * math.sqrt(1 - reliability**2)
    ends = formulas.around(shrunk, distributions.normal_critical(level), retest)
    return _Estimates(found, (shrunk, ends), None, findings)


def _empirical_bayes(
    method: Method, values: Floats, sizes: Floats, level: float, *, sized: bool
) -> _Estimates:
    """`sizes` are trials, exposures or standard errors, with a column for each of any periods."""
    if len(values) < _LEAST_UNITS:
        raise SdlineError(
            f"There are {len(values)} complete units; at least {_LEAST_UNITS} are needed to "
            "estimate how much they really differ."
        )
    hits, trials = (each.reshape(len(values), -1).sum(axis=1) for each in (values, sizes))
    if method == "beta_binomial" and not ((hits > 0) & (hits < trials)).any():
        raise SdlineError(
            "Every unit has no successes or no failures, so luck cannot be told from real "
            "differences. More trials are needed."
        )
    if method == "gamma_poisson" and not values.any():
        raise SdlineError("Every count is 0, so there is nothing to rank.")
    model, safe = priors.MODELS[method], np.where(sizes > 0, sizes, np.inf)
    rates, worth = (values, safe**-2) if method == "normal" else (values / safe, sizes)
    pooled = None if values.ndim == 1 else pooling.pool(model, rates, worth, sized=sized)
    precision = worth if pooled is None else worth.sum(axis=1)
    if pooled is not None:
        raw, worth = pooled.raw, pooled.worth
        values, sizes = (raw, worth**-0.5) if method == "normal" else (raw * worth, worth)
    found = model(values, sizes).fit(level)
    work = found.work
    raw, mean, kept = (work.values[name] for name in ("raw", "mean", "kept"))
    if pooled is None:
        centre, drift = work.values["shrunk"], _DRIFT * work.values["true_SD"]
        unit = model.unit_variance(centre)
        if method != "normal":  # rates move in proportion to their size
            drift = unit * min(drift / model.unit_variance(mean), _DRIFT)
        variance = found.se**2 + unit / worth + drift**2
    else:
        centre, variance, sizes = pooling.forecast(pooled, mean, work.values["true_SD"], level)
        if sized:
            work.step("The noise that the periods show", _DISPERSION)
            work.state("dispersion", pooled.dispersion)
    ahead = centre, model.outcomes(centre, variance, sizes, level)
    return _Estimates(found, ahead, worth, list(_findings(raw, precision, mean, kept)))


def _findings(raw: Floats, precision: Floats, mean: float, kept: Floats) -> Iterator[Finding]:
    if len(raw) < _FEW_UNITS:
        yield Finding(
            "few_units",
            f"With {len(raw)} units, how much they really differ is known only roughly.",
        )
    if np.median(kept) < _MOSTLY_NOISE:
        yield Finding(
            "mostly_noise", "Most of the differences are luck, so the order means little."
        )
    # Weighted by precision, as the prior is, so that skewed small units do not raise the flag.
    size = np.log(precision) - np.average(np.log(precision), weights=kept)
    terms = kept * size * (raw - mean)
    if np.ptp(precision) and abs(terms.sum()) > _SIZE_Z * math.sqrt(terms @ terms):
        yield Finding(
            "size_related",
            f"Units with more data tend to be {'higher' if terms.sum() > 0 else 'lower'}, so one "
            "common mean does not suit the smallest. Consider shrinking like with like.",
        )
