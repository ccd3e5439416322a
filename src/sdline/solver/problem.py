"""A problem as it was posed: its givens, any changes to the sample, and the cases that result."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from sdline.core import options
from sdline.core.errors import ContradictionError, SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.relations.arithmetic import quoted_apart, subtract
from sdline.relations.conflicts import smallest_clash
from sdline.relations.derivation import Derivation, Premise, Source, derive, same
from sdline.relations.parsing import Pairs, read_givens
from sdline.relations.quantities import NORMAL_CLOUD, SETTINGS, ends
from sdline.relations.relation import Band, band_of
from sdline.relations.units import Units
from sdline.solver.cases import Case, cases_of
from sdline.solver.conflicts import Clash
from sdline.solver.editing import Changes, Operation
from sdline.solver.premises import premises_of
from sdline.solver.rounding import rounding_notes
from sdline.solver.short_givens import too_coarse

_DEFAULTS = (Premise("ddof", Decimal(1)), Premise("level", Decimal("0.95")))
_MOST_SETS_TRIED = 600
_FROM_THE_MEANS = ("mean_", "sum_", "intercept_ci", "prediction_interval")
_OF_ONE_CASE = (
    *("x", "y", "z_", "predicted_", "sd_line_x", "sd_line_y", "residual", "mean_ci", "prediction_"),
    *NORMAL_CLOUD,
)


@dataclass(slots=True)
class Problem:
    givens: list[Premise]
    find: tuple[str, ...] = ()
    findings: list[Finding] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    """The changes made so far, in words."""
    rounded: Collection[str] = ()
    """The names that were typed as decimals, and so may not be exact."""
    summarised: bool = False
    """Whether the answer goes on to print the summary."""
    unchanged: Derivation | None = None
    """What followed before the first change."""

    @property
    def band(self) -> Band | None:
        return band_of([*(given.name for given in self.givens), *self.find])

    def cases(self) -> list[Case]:
        """What the givens allow. Any that clash are set aside in `clashes`."""
        self._align_change()
        while True:
            try:
                cases = cases_of(_by_name(self.givens), self.band)
                if any(note.kind == "unsolved" for case in cases for note in case.findings):
                    self._check_ranges()
                return self._with_notes(cases)
            except Clash as clash:
                least = self._smallest(clash)
                if {source.name for source in least.sources} == {"xs", "line"}:
                    remedy = f"To try it on them, give it as {option('compare_line')}"
                    least.why = f"it is not their least-squares line. {remedy}"
                elif self._mended_by_ddof_0():
                    least.needs_ddof_0 = True
                    least.why += f". If the SDs divide by n, give {options.given('ddof', 0)}"
                elif self._mended_by_rounding_whole_numbers(least):
                    check = options.advice("sdline check", page="the Check tab")
                    least.why += f". Whole numbers count as exact: if rounded, use {check}"
                self.clashes.append(least)
                self.givens = [
                    given
                    for given in self.givens
                    if given.name in SETTINGS or not set(given.sources) & set(least.sources)
                ]

    def keep_as_printed(self, names: Collection[str]) -> list[Premise]:
        """Let none of a program's numbers overrule another, and take out those that add nothing.

        The program worked them out from the rest, so they are only reported. The intercept's
        standard error gives the mean of x, but not its sign, so it waits to be needed.
        """
        spare = ["intercept_se", *("t", "f", "p", "sse", "ssr", "sst") * ("slope_se" in names)]
        if coarse := too_coarse(given for given in self.givens if given.name in names):
            self.givens.remove(coarse)
            spare.remove("t")
            message = f"{coarse.name} is printed with too few digits to work from, so t is used."
            self.findings.append(Finding("rounding", message))
        if any(name.startswith(_FROM_THE_MEANS) for name in self.find):
            spare = spare[1:]
        self.givens = [replace(g, firm=True) if g.name in names else g for g in self.givens]
        aside = [given for given in self.givens if given.name in names and given.name in spare]
        self.givens = [given for given in self.givens if given not in aside]
        return aside

    def apply(
        self, changes: Changes, first: Iterable[tuple[Source, str, Operation]], units: Units
    ) -> None:
        """Change the sample. What is given about one case is taken to describe the new sample."""
        ddof = [given for given in self.givens if given.name == "ddof"]

        def solved(pairs: Pairs) -> Derivation:
            givens = premises_of(read_givens(pairs, whole_is_exact=True, units=units))
            shared = [] if any(given.name == "ddof" for given in givens) else ddof
            other = Problem(shared + givens)
            found = other._only_case()
            if other.clashes:
                raise ContradictionError(
                    f"In the pooled sample, {other.clashes[0].conflict().message}"
                )
            return found

        operations = [*first, *changes.operations(solved)]
        if not operations:
            return
        of_case = [given for given in self.givens if is_of_one_case(given.name)]
        self.givens = [given for given in self.givens if given not in of_case]
        for source, phrase, operation in operations:
            before = self._only_case()
            if self.clashes:
                return
            self.unchanged = self.unchanged or before
            self.givens = list(operation(before, source=source).values())
            self.done.append(phrase)
        self.givens += of_case

    def _with_notes(self, cases: list[Case]) -> list[Case]:
        """Each typed value that a case does not use is owned up to, under that case's name."""
        notes = [
            (*case.findings, *rounding_notes(self.givens, case.found, summarised=self.summarised))
            for case in cases
        ]
        return [
            replace(
                case,
                findings=tuple(
                    note
                    if all(note in others for others in notes)
                    else replace(note, message=f"If {case.label}: {note.message}")
                    for note in own
                ),
            )
            for case, own in zip(cases, notes, strict=True)
        ]

    def _only_case(self) -> Derivation:
        first, *others = self.cases()
        if others:
            raise SdlineError(
                f"These givens leave {first.choices[0]} open between two values, so the sample "
                f"cannot be changed. Give {first.choices[0]} itself.",
                about=first.choices[0],
            )
        self.findings += first.findings
        return first.found

    def _sources(self) -> list[Source]:
        givens = (given for given in self.givens if given.name not in SETTINGS)
        return list(dict.fromkeys(source for given in givens for source in given.sources))

    def _smallest(self, clash: Clash) -> Clash:
        def as_sure(sources: Sequence[Source]) -> Clash | None:
            other = self._clash_among(sources)
            if other is None or (other.fractional_n and not clash.fractional_n):
                return None  # keep a typed n in the conflict: it makes the clearer message
            return other if clash.coarse or not other.coarse else None

        least, _ = smallest_clash(
            self._sources(),
            clash.sources,
            lambda some: bool(as_sure(some)),
            most_tried=_MOST_SETS_TRIED,
        )
        return (set(least) != set(clash.sources) and as_sure(least)) or clash

    def _clash_among(self, sources: Sequence[Source]) -> Clash | None:
        chosen = [g for g in self.givens if g.name in SETTINGS or set(g.sources) <= set(sources)]
        try:
            cases_of(_by_name(chosen), self.band, numerically=False)
        except Clash as clash:
            return clash
        return None

    def _mended_by_ddof_0(self) -> bool:
        if any(given.name == "ddof" for given in self.givens):
            return False
        other = Problem([Premise("ddof", Decimal(0)), *self.givens], self.find)
        return other._clash_among(self._sources()) is None

    def _mended_by_rounding_whole_numbers(self, clash: Clash) -> bool:
        loosened = [
            replace(given, half_unit=_if_rounded(abs(given.value)))
            if given.value == given.value.to_integral_value()
            and not (given.half_unit or given.name in ("n", *SETTINGS))
            else given
            for given in self.givens
        ]
        other = Problem(loosened, self.find)
        return other._clash_among(clash.sources) is None and bool(self._clash_among(clash.sources))

    def _check_ranges(self) -> None:
        """Where no solution turns up, narrowing the givens' ranges may prove that there is none."""
        if self.done:
            return
        from sdline.checking.one_report import check

        sources = dict.fromkeys(source for given in self.givens for source in given.sources)
        try:
            conflicts = check([(source.name, source.text) for source in sources]).conflicts
        except SdlineError:
            return  # a given that only `solve` takes
        for conflict in conflicts:
            behind = tuple(source for source in self._sources() if source.name in conflict.givens)
            raise Clash(behind, "no data have these values together, even allowing for rounding")

    def _align_change(self) -> None:
        """Papers often work with before minus after, or print the size of t alone."""
        given = {given.name: given for given in self.givens}
        groups = [n for n in (("mean_change",), ends("change_ci"), ("paired_t",)) if n[0] in given]
        if not groups:
            return
        signed = [name for names in groups for name in names]
        others = {each.name: each for each in (*_DEFAULTS, *self.givens) if each.name not in signed}
        direction = derive(others, self.band).values.get("mean_change")
        for names in groups:
            total = sum((given[name].value for name in names), Decimal(0))
            direction = direction or total
            if total * direction < 0:
                for name, other in zip(names, reversed(names), strict=True):
                    flipped = replace(
                        given[other], name=name, value=given[other].value.copy_negate()
                    )
                    self.givens[self.givens.index(given[name])] = flipped
                name = names[0].removesuffix("_low")
                message = f"{name} is taken with the other sign, since a change here is y minus x."
                self.findings.append(Finding("sign", message))


def _if_rounded(whole: Decimal) -> Decimal:
    """How far a whole number may be out, if it was rounded to a unit or to three digits."""
    return max(min(Decimal("0.5"), whole / 40), whole / 200)


def is_of_one_case(name: str) -> bool:
    return name.startswith(_OF_ONE_CASE) and name != "residual_sd"


def _by_name(givens: Iterable[Premise]) -> dict[str, Premise]:
    named: dict[str, Premise] = {}
    for given in givens:
        first = named.setdefault(given.name, given)
        gap = abs(subtract(first.value, given.value))
        if gap > max(first.half_unit + given.margin, first.margin + given.half_unit) and not same(
            given.name, first.value, given.value
        ):
            whose = "the line's {} is" if given.sources[0].name == "line" else "{} would be"
            why = f"{whose.format(given.name)} {quoted_apart(given.value, first.value)}"
            raise Clash(first.sources + given.sources, why, given.steps)
    return {default.name: default for default in _DEFAULTS} | named
