"""`practice_problem`: one problem at a time, with hints, marking and the worked answer."""

import re
from dataclasses import dataclass, field, replace
from random import Random
from typing import TYPE_CHECKING, Any

from sdline.core.courses import course_named
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.practice import scatterplots
from sdline.practice.answers import Answer, answers, explained, hints, is_line, solved
from sdline.practice.kinds import choose
from sdline.practice.problems import (
    MADE_UP,
    Choice,
    Discussion,
    Doubt,
    Problem,
    Question,
    labelled,
    shuffled,
)
from sdline.practice.seeds import settle_seed
from sdline.solver.marking import Mark
from sdline.views.document import Document, Heading, Paragraph
from sdline.views.result import Result

if TYPE_CHECKING:
    from sdline.views.figures.figure import Figure

# The number in "b = 0.5 kg per cm".
_NUMBER = re.compile(r"(?:[^=]*=)?\s*(.*?[\d.%])(?:\s*(?:[^\W\d_]|[°(])\D*)?")


@dataclass(frozen=True, slots=True, kw_only=True)
class PracticePart:
    label: str
    """a, b and so on."""
    prompt: str
    choices: tuple[str, ...]
    """The sentences to choose among. Empty where the answer is typed."""
    hints: tuple[Document, ...] = field(repr=False)
    """Each tells more than the last, and none gives the answer."""
    worked: Document = field(repr=False)
    """The working and the answer."""

    def to_dict(self) -> dict[str, Any]:
        return {"label": self.label, "prompt": self.prompt, "choices": self.choices}


@dataclass(frozen=True, kw_only=True, repr=False)
class PracticeProblem(Result):
    """One problem. Its text and JSON hold no answer, but `to_text(steps=True)` works them all."""

    seed: int
    """The same seed, kind and course give the same problem."""
    kind: str
    """The kind that was set."""
    parts: tuple[PracticePart, ...]
    """Each has a `label`, a `prompt`, any `choices`, `hints` and its `worked` answer."""
    _problem: Problem
    findings: tuple[Finding, ...] = ()

    @property
    def statement(self) -> Document:
        """The text and any table. Where `gallery()` is not empty, `figure()` goes with it."""
        return [*self._problem.statement(), Paragraph(MADE_UP)]

    def mark(self, part: str | int, answer: str | float) -> Mark:
        """The verdict on an answer to the part with this label, or at this place from 0.

        The answer is a number, an equation, or one of the part's choices or its letter from A.
        The verdict's `message` names the likely slip and keeps the right answer back.
        """
        places = {key: at for at, each in enumerate(self.parts) for key in (at, each.label)}
        if part not in places:
            raise SdlineError.unknown("part", part, [each.label for each in self.parts])
        asked, typed = self._problem.parts[places[part]], str(answer).strip()
        if not typed:
            raise SdlineError("The answer is empty.", about="answer")
        if isinstance(asked, Question):
            return _marked(self._problem, asked, typed)
        assert isinstance(asked, Choice)
        known = {
            spelling.casefold(): option
            for letter, option in asked.lettered()
            for spelling in (letter, option, option.replace("−", "-"))
        }
        if typed.casefold() not in known:
            last, _ = asked.lettered()[-1]
            raise SdlineError(f"Choose one of the answers, A to {last}.", about="answer")
        slip = asked.options[known[typed.casefold()]]
        return Mark(name="choice", answer=typed, correct=not slip, message=slip)

    def quantities(self) -> dict[str, Any]:
        told = self._problem.to_dict() | {"parts": self.parts}
        return {"seed": self.seed, "kind": self.kind, **told}

    def describe(self, *, steps: bool = False) -> Document:
        blocks = [*self.statement, *self._problem.listed_points()]
        for asked, part in zip(self._problem.asked(), self.parts, strict=True):
            blocks += [*asked, Heading("Worked answer"), *part.worked] if steps else asked
        return blocks

    def figure(self, *others: Result, **options: Any) -> "Figure":
        if not self._problem.points:
            return super().figure()
        return scatterplots.figure(self._problem)

    def gallery(self) -> list[str]:
        return ["scatter"] * bool(self._problem.points)

    def _frame(self) -> tuple[dict[str, list[str]], None]:
        return {name: [getattr(p, name) for p in self.parts] for name in ("label", "prompt")}, None

    def __repr__(self) -> str:
        return f"<PracticeProblem: {self.kind}, seed {self.seed}>"


def practice_problem(
    seed: int | None = None, kind: str | None = None, course: str | None = None
) -> PracticeProblem:
    """One problem to try, with hints, marking and its worked answer.

    It is of the `kind` or topic named, or else from the `course`'s mix. The same `seed` gives the
    same problem; by default it is a fresh one.

    >>> problem = practice_problem(7, "line")
    >>> problem.parts[0].prompt
    'Find the slope of the regression line of y on x.'
    >>> problem.mark("a", "1000").correct
    False
    """
    seed, chosen = settle_seed(seed), course_named(course)
    rng = Random(seed)
    picked = rng.choice(choose([kind or ""]) or choose([rng.choice(chosen.mix.split())]))
    # A generator of its own, so that the kind which was picked gives this problem again by name.
    rng = Random(f"{picked.name} {seed}")
    problem = picked.problem(rng.choice(picked.settings), rng, chosen)
    worked = answers(problem)
    problem = replace(problem, parts=tuple(_to_mark(answer, rng) for answer in worked))
    parts = (
        PracticePart(
            label=label,
            prompt=part.prompt,
            choices=tuple(part.options) if isinstance(part, Choice) else (),
            hints=hints(answer),
            worked=explained(answer, answer.own_steps),
        )
        for (label, part), answer in zip(labelled(problem.parts), worked, strict=True)
    )
    return PracticeProblem(seed=seed, kind=picked.name, parts=tuple(parts), _problem=problem)


def _to_mark(answer: Answer, rng: Random) -> Question | Choice:
    """An answer in words becomes a choice among sentences."""
    part = answer.part
    if isinstance(part, Discussion):
        return Choice(part.prompt, shuffled(part.options, rng))
    if isinstance(part, Doubt):
        slip = "Work out r² from these numbers: it must lie between 0 and 1."
        return Choice(
            part.prompt, {"Yes": slip * (not answer.value), "No": slip * bool(answer.value)}
        )
    return part


def _attempts(part: Question, typed: str) -> dict[str, str]:
    if is_line(part):
        return {"line": typed if "=" in typed else f"y = {typed}"}
    if number := _NUMBER.fullmatch(typed):
        typed = number[1]
    is_percentage = part.find.startswith("share_")
    return {part.find: typed.removesuffix("%") + "%" if is_percentage else typed}


def _marked(problem: Problem, part: Question, typed: str) -> Mark:
    try:
        marks = solved(problem, part, _attempts(part, typed)).marks
    except SdlineError as error:
        raise SdlineError(str(error), about="answer") from None
    mark = next((mark for mark in marks if not mark.correct), marks[0])
    message = mark.message
    if mark.slip == "other_divisor":  # the solver's advice is to change the divisor
        message = f"This seems to use the other divisor. Here, {problem.scene.divisor}"
    elif is_line(part) and not mark.correct:
        message = f"Check the {mark.name}. {message}"
    return replace(mark, message=problem.scene.course.worded(message))
