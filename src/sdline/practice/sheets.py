"""`worksheet`: seeded problem sets, in as many versions as a class needs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, cycle, islice, repeat
from random import Random
from string import ascii_uppercase
from typing import Any

from sdline.core import validation
from sdline.core.courses import Course, course_named
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.writing import PathLike
from sdline.practice import gift, grids
from sdline.practice.answers import Answer, answers, brief, explained
from sdline.practice.kinds import Kind, choose
from sdline.practice.pages import WRITERS, Item, Page, articles
from sdline.practice.problems import MADE_UP, Discussion, Problem, labelled
from sdline.practice.rosters import names_of
from sdline.practice.scenes import Setting
from sdline.practice.seeds import settle_seed
from sdline.views.document import Document, Facts, Heading, Paragraph, Table
from sdline.views.render import lay_out
from sdline.views.result import Result

FORMATS = (*WRITERS, "gift", "json")
DEFAULT_COUNT = 8
DEFAULT_TITLE = "Regression practice"
MOST_PROBLEMS = 2000  # over all versions
_TRIES_FOR_NEW_NUMBERS = 20


@dataclass(frozen=True, slots=True)
class Version:
    label: str
    """A, B and so on; empty where there is only one version."""
    problems: tuple[Problem, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class _ProblemSet(Result):
    """What a sheet and its key share."""

    title: str
    """The heading of each version."""
    seed: int
    """The same seed and options give the same problems."""
    kinds: tuple[str, ...]
    """The kind of each problem, the same in every version."""
    versions: tuple[Version, ...]
    """Each has a `label` and its `problems`."""
    course: str | None = None
    """The course whose notation and divisor the problems use."""
    names: tuple[str, ...] = ()
    """The learners, who get the versions in turn."""
    findings: tuple[Finding, ...] = ()

    def quantities(self) -> dict[str, Any]:
        problems = [place | problem.to_dict() for place, problem in self._placed()]
        roster = [{"name": name, "version": v.label} for name, v in self._handed_out() if name]
        about = {"title": self.title, "seed": self.seed, "course": self.course}
        return about | {"roster": roster, "problems": problems}

    def describe(self, *, steps: bool = False) -> Document:
        return [block for page in self._pages() for block in page.blocks()]

    def to_text(self, format: str = "markdown", *, steps: bool = False) -> str:
        """A whole document, as "markdown", "html", "latex", "gift", "text" or "json"."""
        if format not in FORMATS:
            raise SdlineError.unknown("format", format, FORMATS)
        if format in WRITERS:
            return WRITERS[format]([*self._pages()], isinstance(self, Worksheet))
        return "\n\n".join(self._gift()) if format == "gift" else Result.to_text(self, format)

    def _pages(self) -> Iterator[Page]:
        raise NotImplementedError

    def _gift(self) -> Iterator[str]:
        raise NotImplementedError

    def _placed(self) -> Iterator[tuple[dict[str, Any], Problem]]:
        for version in self.versions:
            for at, (kind, problem) in enumerate(zip(self.kinds, version.problems, strict=True), 1):
                yield {"version": version.label, "number": at, "kind": kind}, problem

    def _handed_out(self) -> list[tuple[str, Version]]:
        """Each sheet's learner, if there is a roster, and its version."""
        names = [*self.names, *[""] * (len(self.versions) - len(self.names))]
        return [*zip(names, cycle(self.versions))]

    def _heading(self, version: Version) -> str:
        return f"{self.title}, version {version.label}" if version.label else self.title

    def _repr_html_(self) -> str:
        return articles([*self._pages()], False)

    def __repr__(self) -> str:
        sizes = f"{len(self.kinds)} problems in {len(self.versions)} version(s)"
        return f"<{type(self).__name__}: {sizes}, seed {self.seed}>"


@dataclass(frozen=True, kw_only=True, repr=False)
class Worksheet(_ProblemSet):
    """Problems without their answers. Its frame has a row for each problem, in plain text."""

    @cached_property
    def key(self) -> "Key":
        """The answers, with their working."""
        solved = tuple(tuple(map(answers, version.problems)) for version in self.versions)
        return Key(**vars(self), answers=solved)

    @property
    def grid(self) -> "AnswerGrid":
        """The answers alone, in a row for each version or learner."""
        rows = []
        for (name, version), solved in zip(self._handed_out(), cycle(self.key.answers)):
            cells = {
                f"{number}{label}": brief(answer, bare=True)
                for number, parts in enumerate(solved, 1)
                for label, answer in labelled(parts)
                if not isinstance(answer.part, Discussion)
            }
            rows.append(({"name": name} if self.names else {}) | {"version": version.label} | cells)
        return AnswerGrid(title=self.title, seed=self.seed, rows=tuple(rows))

    def _pages(self) -> Iterator[Page]:
        advice = f"Show your working, and give at least three significant digits. {MADE_UP}"
        for name, version in self._handed_out():
            items = [Item(at, each, each.asked()) for at, each in enumerate(version.problems, 1)]
            yield Page(self._heading(version), [Paragraph(advice)], items, name)

    def _gift(self) -> Iterator[str]:
        return self.key._gift()

    def _frame(self) -> tuple[dict[str, list[Any]], None]:
        def text(each: Problem) -> str:
            return lay_out([*chain(each.statement(), each.listed_points(), *each.asked())], "text")

        return _columns(place | {"text": text(each)} for place, each in self._placed())


@dataclass(frozen=True, kw_only=True, repr=False)
class Key(_ProblemSet):
    """A worksheet's answers, with the solver's working. Its frame has a row for each part."""

    answers: tuple[tuple[tuple[Answer, ...], ...], ...]
    """By version, problem and part."""

    def quantities(self) -> dict[str, Any]:
        values = super().quantities()
        for problem, parts in zip(values["problems"], chain(*self.answers), strict=True):
            problem["parts"] = parts
        return values

    def _pages(self) -> Iterator[Page]:
        for version, solved in zip(self.versions, self.answers, strict=True):
            in_brief, problems = [], []
            for number, (problem, parts) in enumerate(
                zip(version.problems, solved, strict=True), 1
            ):
                briefs = (f"({label}) {brief(answer)}" for label, answer in labelled(parts))
                in_brief.append((f"Problem {number}", "; ".join(briefs)))
                working = [
                    asked + explained(answer, answer.new_steps)
                    for asked, answer in zip(problem.asked(lead=True), parts, strict=True)
                ]
                problems.append(Item(number, problem, working))
            seed = Paragraph(f"Seed {self.seed}. {MADE_UP}")
            names = [name for name, own in self._handed_out() if name and own is version]
            learners = [Paragraph(f"For {'; '.join(names)}.")] * bool(names)
            opening: Document = [*learners, seed, Heading("Answers"), Facts(in_brief)]
            yield Page(f"Key: {self._heading(version)}", opening, problems)

    def _gift(self) -> Iterator[str]:
        yield f"// {MADE_UP} Seed {self.seed}. This file holds the answers."
        for (place, problem), parts in zip(self._placed(), chain(*self.answers), strict=True):
            version, number, kind = place.values()
            if number == 1:
                yield gift.category(self.title, version)
            for label, answer in labelled(parts):
                yield from gift.questions(f"{version}{number:02}({label}) {kind}", problem, answer)

    def _frame(self) -> tuple[dict[str, list[Any]], None]:
        return _columns(
            place | {"part": label} | answer.row()
            for (place, _), parts in zip(self._placed(), chain(*self.answers), strict=True)
            for label, answer in labelled(parts)
        )


@dataclass(frozen=True, kw_only=True)
class AnswerGrid(Result):
    """The answers of all versions in one table, for marking a pile of sheets."""

    title: str
    """The worksheet's."""
    seed: int
    """The worksheet's."""
    rows: tuple[dict[str, str], ...] = field(repr=False)
    """Any `name`, the `version`, and each answer as printed, under `1a`, `1b` and so on."""
    findings: tuple[Finding, ...] = ()

    def quantities(self) -> dict[str, Any]:
        return {"title": self.title, "seed": self.seed, "rows": self.rows}

    def describe(self, *, steps: bool = False) -> Document:
        labels = 1 + ("name" in self.rows[0])
        header = [name.title() if name.isalpha() else name for name in self.rows[0]]
        about = f"Seed {self.seed}. Units, working and answers in words are in the key. {MADE_UP}"
        table = Table(header, [[*row.values()] for row in self.rows], labels)
        return [Heading(f"Answers: {self.title}"), Paragraph(about), table]

    def to_text(self, format: str = "markdown", *, steps: bool = False) -> str:
        """As "markdown", "text" or "json", or a landscape document in "html" or "latex"."""
        if format in grids.WRITERS:
            *opening, table = self.describe()
            assert isinstance(table, Table)
            return grids.WRITERS[format](opening, table)
        return Result.to_text(self, format)

    def _repr_html_(self) -> str:
        return Result.to_text(self, "html")

    def _frame(self) -> tuple[dict[str, list[Any]], None]:
        return _columns(self.rows)


def _columns(rows: Iterable[dict[str, Any]]) -> tuple[dict[str, list[Any]], None]:
    first, *others = rows
    return {name: [row[name] for row in (first, *others)] for name in first}, None


def worksheet(
    kinds: str | Iterable[str] = (),
    *,
    count: int | None = None,
    versions: int | None = None,
    seed: int | None = None,
    title: str = DEFAULT_TITLE,
    course: str | None = None,
    names: Iterable[str] = (),
    roster: PathLike | None = None,
) -> Worksheet:
    """A set of practice problems, whose `key` has the worked answers.

    - `kinds` names kinds of problem, topics or "all", and gives one of each unless there is a
      `count`. By default there are eight, the basic line among them.
    - `course` ("freedman", "ap", "alevel", "ib" or "cbse") sets the mix, notation and divisor.
    - The `versions` share their kinds, settings and `title`, and differ in their numbers.
    - Each learner in `names`, or in the file `roster`, gets a sheet: by default a version each.
    - The same `seed` and options give the same problems. By default it is a fresh one.

    >>> sheet = worksheet("line, percentile", versions=3, seed=1)
    >>> sheet.kinds, [version.label for version in sheet.versions]
    (('line', 'percentile'), ['A', 'B', 'C'])
    """
    named = choose([kinds] if isinstance(kinds, str) else kinds)
    count = validation.count("count", (len(named) or DEFAULT_COUNT) if count is None else count, 1)
    chosen = course_named(course)
    learners, findings = names_of(names, roster)
    versions = validation.count(
        "versions", (len(learners) or 1) if versions is None else versions, 1
    )
    if (total := count * max(versions, len(learners))) > MOST_PROBLEMS:
        sheets = "names" if len(learners) >= versions else "versions"
        raise SdlineError(
            f"count × {sheets} is {total:,}; the limit is {MOST_PROBLEMS:,} problems.",
            about="count",
        )
    seed = settle_seed(seed)
    rng = Random(seed)
    slots = [] if named else chosen.mix.split()
    plan = _deal_kinds(named or choose(slots), count, rng, [choose([slot]) for slot in slots])
    settings = _deal_settings(plan, rng)
    written: set[tuple[object, ...]] = set()
    drawn = [
        tuple(_write(*pair, chosen, rng, written) for pair in zip(plan, settings, strict=True))
        for _ in range(versions)
    ]
    labels = map(_label, range(versions)) if versions > 1 else [""]
    return Worksheet(
        title=title,
        seed=seed,
        course=chosen.name or None,
        names=learners,
        findings=findings,
        kinds=tuple(kind.name for kind in plan),
        versions=tuple(map(Version, labels, drawn)),
    )


def _deal_kinds(kinds: list[Kind], count: int, rng: Random, slots: list[list[Kind]]) -> list[Kind]:
    """One from each slot, and then from all `kinds`, with the easiest first on the sheet.

    No kind comes twice before each has come once, and topics come as evenly as that allows.
    """
    dealt: Counter[Kind] = Counter()
    topics: Counter[str] = Counter()
    for among in islice(chain(slots, repeat(kinds)), count):
        kind = min(among, key=lambda kind: (dealt[kind], topics[kind.topic], rng.random()))
        dealt[kind] += 1
        topics[kind.topic] += 1
    return sorted(dealt.elements(), key=kinds.index)


def _deal_settings(plan: list[Kind], rng: Random) -> list[Setting]:
    used: Counter[str] = Counter()
    settings = []
    for kind in plan:
        settings.append(min(kind.settings, key=lambda one: (used[one.opening], rng.random())))
        used[settings[-1].opening] += 1
    return settings


def _write(
    kind: Kind, setting: Setting, course: Course, rng: Random, written: set[tuple[object, ...]]
) -> Problem:
    """A problem unlike those `written` so far, for as long as the setting has new numbers."""
    for _ in range(_TRIES_FOR_NEW_NUMBERS):
        problem = kind.problem(setting, rng, course)
        prompts = (part.prompt for part in problem.parts)
        wording = (problem.text, problem.table, problem.points, *prompts)
        if wording not in written:
            break
    written.add(wording)
    return problem


def _label(at: int) -> str:
    """
    >>> _label(0), _label(25), _label(26)
    ('A', 'Z', 'AA')
    """
    before, last = divmod(at, len(ascii_uppercase))
    return (_label(before - 1) if before else "") + ascii_uppercase[last]
