"""Did it work? The design follows from what the user has."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, get_args, overload

from sdline.core import validation
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.line.summary import Summary
from sdline.rtm.givens import (
    SAMPLE,
    Givens,
    Population,
    Share,
    location,
    pairs_of,
    read_givens,
    refuse_file_options,
    require_one_source,
    sample,
    spread,
    summary_of,
)
from sdline.rtm.rows import columns_of
from sdline.rtm.selection import selection_of
from sdline.rtm.treatment import comparison, figures, words
from sdline.rtm.treatment.counts import count_effect
from sdline.rtm.treatment.counts_result import CountEffect
from sdline.rtm.treatment.designs import Method, Plan, from_rows, refuse_unused
from sdline.rtm.treatment.groups import merged
from sdline.rtm.treatment.parts import Parts
from sdline.rtm.treatment.units import Who, read_long, read_wide
from sdline.rtm.treatment.waves import pool_waves
from sdline.sources.files.options import NO_OPTIONS, ReadOptions
from sdline.views.document import Document, Working
from sdline.views.figures.figure import Figure

_CONTROL = "control_"
_CHANGES = ("change =", "trend =", "regression =", "μ =")
_EXACT_FIT = 1e-6  # scatter, as a share of the SD, that rounding in the sums can leave
_OF_COUNTS = ("exposure", "exposure_after", "predicted", "predicted_after", "overdispersion")
_OF_ROWS = ("after", "earlier", "treated", "id", "time", "value", *_OF_COUNTS)
_OF_POPULATION: dict[str, Callable[[str, Any], float]] = {
    "population_mean": location,
    "population_mean_after": location,
    "population_sd": spread,
    "population_sd_after": spread,
    "population_r": partial(validation.between, low=-1, high=1),
}
_PARTNERS = (
    ("population_mean_after", "population_mean"),
    ("population_r", "population_mean"),
    ("population_r", "population_sd"),
    ("population_sd", "population_r"),
    ("population_sd_after", "population_sd"),
    ("earlier_after", "earlier"),
    ("treated_value", "treated"),
    ("control_value", "treated"),
    ("treated_units", "id"),
    ("start", "time"),
)


class Effect(Parts):
    """What a treatment did, apart from the general trend and regression to the mean.

    For the treated group, `observed_change` = `trend` + `rtm_change` + `effect`. Where the design
    is "unknown_mean" the three parts are None, and `by_mean` is the answer.
    """

    _CAPTIONS = figures.CAPTIONS

    @cached_property
    def path(self) -> list[comparison.Step] | None:
        """Each period's means, and the treated's with no treatment. It needs untreated rows."""
        return (
            comparison.path(self) if self.history and self.untreated and self.same_scale else None
        )

    def gallery(self) -> list[str]:
        return figures.gallery(self)

    def describe(self, *, steps: bool = False) -> Document:
        blocks = words.describe(self, steps=steps)
        return [*blocks, self._working()] if steps else blocks

    def _working(self) -> Working:
        steps = super()._working().steps
        if not self.same_scale:
            kept = (
                [e for e in step.equations if not e.text.startswith(_CHANGES)] for step in steps
            )
            steps = [replace(s, equations=e) for s, e in zip(steps, kept, strict=True) if e]
        return Working(steps)

    def _draw(self, kind: str, caption: str) -> Figure:
        return figures.figure(self, kind, caption, self.path if kind == "path" else None)


@overload
def effect(
    *columns: Any, exposure: None = None, predicted: None = None, **options: Any
) -> Effect: ...
@overload
def effect(*columns: Any, **options: Any) -> Effect | CountEffect: ...
def effect(  # type: ignore[misc]  # the overloads say only which result comes back
    before: Any = None,
    after: Any = None,
    data: Any = None,
    *,
    givens: Givens | None = None,
    id: Any = None,
    time: Any = None,
    value: Any = None,
    start: Any = None,
    treated: Any = None,
    treated_value: Any = None,
    control_value: Any = None,
    treated_units: Any = None,
    below: float | None = None,
    above: float | None = None,
    lowest: Share | None = None,
    highest: Share | None = None,
    randomised: bool = False,
    earlier: Any = None,
    earlier_after: Any = None,
    control: Summary | None = None,
    population: Population | None = None,
    population_mean: float | None = None,
    population_mean_after: float | None = None,
    population_sd: float | None = None,
    population_sd_after: float | None = None,
    population_r: float | None = None,
    exposure: Any = None,
    exposure_after: Any = None,
    predicted: Any = None,
    predicted_after: Any = None,
    overdispersion: Any = None,
    method: Method | None = None,
    level: Share = 0.95,
    reading: ReadOptions = NO_OPTIONS,
    name_x: str | None = None,
    name_y: str | None = None,
    unit_x: str | None = None,
    unit_y: str | None = None,
) -> Effect | CountEffect:
    """Did it work? Split the treated group's change into trend, regression to the mean and effect.

    Give the measurements in one of these ways:

    - `before` and `after`, as runs of values or as columns of `data` (a frame, a dict or files).
      Either may be a list of periods, oldest first. `earlier` and then `earlier_after` are older
      periods to put in front of `before`.
    - A long table, with its columns `id`, `time` and `value`, and the `start` of treatment.
      A `treated` column may show the start instead, and it may then differ from unit to unit.
      `time` may be two columns, as ["year", "month"].
    - The treated group's `Summary` as `before`, with any `control` group's; or both as typed
      `givens`, such as mean_x and control_mean_x.

    Say who was treated in one of these ways. With none, every row was.

    - A `treated` column, with `treated_value` and `control_value` if its own words do not say.
      `randomised` says that chance decided it.
    - The `id`s of the `treated_units`.
    - A rule on the last period before: the cut-offs `below` and `above`, or the `lowest` or
      `highest`, as a share such as "10%" or a count such as 10.

    The rest is optional:

    - The treated alone are judged by the `population` that they were picked from, or by as much
      of it as is known: `population_mean`, `population_sd` with `population_r`, and, if they
      moved, `population_mean_after` and `population_sd_after`.
    - Counts of events give a `CountEffect`. They take their `exposure` and any `exposure_after`;
      or a model's `predicted` and `predicted_after` counts, with its `overdispersion`.
    - `method` trusts that the periods before decided who was treated: "curves" allows for a bend,
      "line" is the textbook's straight line, and "ancova" fits parallel lines.
    - `level` is the confidence level, and `reading` says how a file is read.
    - `name_x`, `name_y`, `unit_x` and `unit_y` label before and after.

    >>> pupils = Summary(n=40, mean_x=150, sd_x=8, mean_y=140, sd_y=11, r=0.3)
    >>> found = effect(pupils, population_mean=130)
    >>> found.observed_change, round(found.rtm_change, 2), round(found.effect, 2), found.verdict
    (-10.0, -11.75, 1.75, 'no_evidence')
    """
    if id is not None and data is not None and isinstance(treated, list | tuple | set):
        refuse_unused("a list of names", treated_units=treated_units)
        treated, treated_units = None, treated
    given = dict(locals())
    who, plan = _who(given), _plan(given)
    counting = {name: given[name] for name in _OF_COUNTS if given[name] is not None}
    of_rows = {name: given[name] for name in _OF_ROWS}
    require_one_source(before if value is None else value, data, givens)
    if givens:
        refuse_file_options(reading, before=before, **of_rows)
        refuse_unused("typed summaries", control=control)
        before, control = _arms_of(pairs_of(givens))
    if isinstance(before, Summary | Population):
        refuse_unused("summaries", data=data, lowest=lowest, highest=highest, **of_rows)
        group = sample(before, "the treated group", 3 if control is None else 2).exact_moments()
        if control is None:
            found = plan.alone(group, who.selection.cutoffs if who.selection else None)
        else:
            refuse_unused("a control group", below=below, above=above)
            found = plan.two_groups(group, sample(control, "the controls", 2).exact_moments())
        return _finished(found, name_x, name_y, unit_y or unit_x)
    refuse_unused("rows", control=control)
    if time is None and value is None:
        periods = _periods_before(earlier, earlier_after, before, data), columns_of(after, data)
        waves = [read_wide(*periods, id, counting, who, data, reading)]
    else:
        refuse_unused("a long table", before=before, after=after, earlier=earlier)
        waves = read_long(id, time, value, start, counting, who, data, reading)
    units = waves[0]
    if not counting:
        found = pool_waves(waves, plan) if waves[1:] else from_rows(units, plan)
        return _finished(found, name_x, name_y, unit_y or unit_x)
    refuse_unused("counts", method=method, population=population, population_mean=population_mean)
    counted = count_effect(units.rows, units.arms, counting, plan.level, randomised=randomised)
    return replace(counted, name_x=name_x or counted.name_x, name_y=name_y or counted.name_y)


def _finished(found: Parts, name_x: str | None, name_y: str | None, unit: str | None) -> Effect:
    labels: dict[str, Any] = {"name_x": name_x, "name_y": name_y, "unit": unit}
    found = replace(found, **{key: text for key, text in labels.items() if text is not None})
    found = replace(found, findings=(*found.findings, *_no_scatter(found), *words.unsplit(found)))
    return Effect(**vars(found))


def _who(given: Mapping[str, Any]) -> Who:
    for name, needed in _PARTNERS:
        if given[name] is not None and given[needed] is None:
            raise SdlineError(f"{option(name)} needs {option(needed)} too.", about=name)
    picks = {name: given[name] for name in ("below", "above", "lowest", "highest")}
    selection = selection_of(**picks)
    ways = [option(name) for name in ("treated", "treated_units") if given[name] is not None]
    if len(ways := ways + ["a selection"] * (selection is not None)) > 1:
        raise SdlineError(f"{ways[0]} and {ways[1]} both say who was treated. Keep one.")
    if given["randomised"]:
        refuse_unused("a randomised trial", **picks)
    return Who(
        column=given["treated"],
        treated_value=given["treated_value"],
        control_value=given["control_value"],
        names=given["treated_units"],
        selection=selection,
    )


def _plan(given: Mapping[str, Any]) -> Plan:
    method, population = given["method"], given["population"]
    if method is not None and method not in get_args(Method):
        raise SdlineError.unknown("method", method, get_args(Method))
    if given["randomised"] and method != "ancova":
        refuse_unused("a randomised trial", method=method)
        method = "ancova"
    mean, mean_after, sd, sd_after, r = (
        None if given[name] is None else check(name, given[name])
        for name, check in _OF_POPULATION.items()
    )
    if population is not None:
        refuse_unused(option("population"), population_mean=mean)
        if not isinstance(population, Population):
            raise SdlineError(
                f"population is of type {type(population).__name__}. Give an rtm.Population, of "
                "everyone who was screened.",
                about="population",
            )
        mean = population.mean_x
        mean_after = None if population.mean_y == mean else population.mean_y
    elif mean is not None and sd is not None and r is not None:
        population = Population(mean_x=mean, sd_x=sd, r=r, mean_y=mean_after, sd_y=sd_after)
    return Plan(
        method=method,
        mean=mean,
        mean_after=mean_after,
        population=population,
        level=validation.level(given["level"]),
        unit_x=given["unit_x"],
        unit_y=given["unit_y"],
    )


def _periods_before(earlier: Any, earlier_after: Any, before: Any, data: Any) -> list[Any]:
    if earlier_after is before or (isinstance(earlier_after, str) and earlier_after == str(before)):
        earlier_after = None
    older = (columns_of(given, data) for given in (earlier, earlier_after) if given is not None)
    return [*chain.from_iterable(older), *columns_of(before, data)]


def _arms_of(pairs: Sequence[tuple[str, str]]) -> tuple[Summary, Summary | None]:
    """The treated group and, from names that start with control_, any control group."""
    theirs = [(name, text) for name, text in pairs if name.lower().startswith(_CONTROL)]
    ours = [(name.removeprefix("treated_"), t) for name, t in pairs if (name, t) not in theirs]
    treated = summary_of(read_givens(ours, SAMPLE), "the treated group")
    if not theirs:
        return treated, None
    givens = read_givens(((name[len(_CONTROL) :], text) for name, text in theirs), SAMPLE)
    return treated, summary_of({"ddof": treated.ddof} | givens, f"the controls ({_CONTROL}...)")


def _no_scatter(found: Parts) -> Iterator[Finding]:
    """An exact fit, as a few tied values can give by chance, leaves an interval of no width."""
    everyone = merged(found.treated, found.untreated) if found.untreated else found.treated
    if found.by_mean is not None:
        scatter = found.by_mean.residual_sd
    else:
        assert found.estimate is not None
        scatter = found.estimate.se * math.sqrt(everyone.n)
    if scatter > _EXACT_FIT * math.sqrt((everyone.sxx + everyone.syy) / everyone.n):
        return
    cause = "The values fit their line exactly, which leaves no scatter to judge an effect by."
    is_claimed = found.verdict != "no_evidence"
    if found.by_mean is not None and found.population_mean is not None:  # before any allowance
        is_claimed = found.by_mean.on_line(found.population_mean).p < 1 - found.level
    if is_claimed:
        raise SdlineError(f"{cause} More rows, or finer measurements, are needed.")
    yield Finding("no_scatter", f"{cause} So ignore the interval and the p-value.")
