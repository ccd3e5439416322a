"""A key's answers and their working, all of which come from the solver."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sdline.core.courses import Course
from sdline.practice.problems import (
    Choice,
    Discussion,
    Doubt,
    Givens,
    Part,
    Problem,
    Question,
    equation_text,
    prompt_of,
)
from sdline.practice.scenes import singular, typed
from sdline.relations.steps import Step, distinct
from sdline.relations.working import usual_digits, working
from sdline.solver.solution import Solution
from sdline.solver.solving import solve
from sdline.solver.wording import shown
from sdline.views import numbers
from sdline.views.document import Document, Equation, Paragraph

_LONGEST_CHAIN = 100


@dataclass(frozen=True, slots=True)
class Answer:
    part: Part
    course: Course
    solution: Solution | None = None
    """None for a discussion or a choice."""
    new_steps: tuple[Step, ...] = ()
    """The solution's steps, less those that earlier parts of the problem have shown."""

    @property
    def own_steps(self) -> tuple[Step, ...]:
        """The new steps, or the last again if an earlier part has already reached this answer."""
        return self.new_steps or (self.solution.steps[-1:] if self.solution else ())

    @property
    def value(self) -> float | bool | None:
        """The number asked for or, for a doubt, whether the givens can all be right."""
        if self.solution is None or is_line(self.part):
            return None
        if isinstance(self.part, Question):
            value: float = self.solution.values[self.part.find]
            return value
        return not self.solution.conflicts

    def to_dict(self) -> dict[str, Any]:
        part = self.part
        if isinstance(part, Discussion):
            return {"prompt": part.prompt, "answer": part.model_answer}
        if isinstance(part, Choice):
            return prompt_of(part) | {"answer": part.right[1]}
        return {
            "prompt": part.prompt,
            "givens": _as_typed(part.givens),
            "find": part.find if isinstance(part, Question) else None,
            "answer": brief(self) if is_line(part) else self.value,
            "steps": self.solution and self.solution.steps,
        }

    def row(self) -> dict[str, str | float | None]:
        """For a frame: `answer` is the number, if there is one, and `text` what the key prints."""
        part = self.part
        number = self.value if isinstance(part, Question) else None
        text = part.model_answer if isinstance(part, Discussion) else brief(self)
        return {"prompt": part.prompt, "answer": number, "text": text}


def is_line(part: Part) -> bool:
    return isinstance(part, Question) and part.find == "line"


def answers(problem: Problem) -> tuple[Answer, ...]:
    done: list[Answer] = []
    earlier: tuple[Step, ...] = ()
    for part in problem.parts:
        if isinstance(part, Discussion | Choice):
            done.append(Answer(part, problem.scene.course))
            continue
        solution = solved(problem, part)
        so_far = distinct([*earlier, *solution.steps])
        new = solution.steps if isinstance(part, Doubt) else so_far[len(earlier) :]
        done.append(Answer(part, problem.scene.course, solution, new))
        earlier = so_far
    return tuple(done)


def solved(
    problem: Problem, part: Question | Doubt, answer: Mapping[str, str] | None = None
) -> Solution:
    setting = problem.scene.setting
    labels: dict[str, Any] = {"unit_x": setting.x.unit, "unit_y": setting.y.unit}
    labels |= {**problem.new_units, "course": problem.scene.course.name}
    if isinstance(part, Doubt):
        return solve(_as_typed(part.givens), find="r", **labels)
    find = ("slope", "intercept") if is_line(part) else part.find
    return solve(_as_typed(part.givens), find=find, answer=answer, changes=part.changes, **labels)


def _as_typed(givens: Givens) -> dict[str, Any]:
    return {
        name: value if isinstance(value, str | tuple) else typed(value)
        for name, value in givens.items()
    }


def brief(answer: Answer, *, bare: bool = False) -> str:
    """The answer alone. A `bare` one has no unit, and for a choice only its letter."""
    part, solution, value = answer.part, answer.solution, answer.value
    if isinstance(part, Choice):
        return part.right[0] if bare else ": ".join(part.right).removesuffix(".")
    if solution is not None and is_line(part):
        slope, intercept = map(numbers.number, (solution.slope, solution.intercept))
        return equation_text(answer.course, slope, intercept)
    if solution is None or value is None:
        return "in words"
    if not isinstance(part, Question):
        return "yes" if value else "no"
    if part.find.startswith("share_"):
        return numbers.percent(value)
    if "percentile" in part.find:
        return "percentile " * (not bare) + numbers.number(value, 3)
    if bare:
        return numbers.number(value, usual_digits(part.find, value, solution.values), whole=False)
    return _per_one(shown(solution, part.find, value), solution)


def explained(answer: Answer, steps: Sequence[Step]) -> Document:
    """The given steps of the working, and then the answer."""
    part, solution = answer.part, answer.solution
    if isinstance(part, Discussion):
        return [Paragraph(part.model_answer)]
    if isinstance(part, Choice):
        return [Paragraph(f"Answer: {part.right[1].removesuffix('.')}. {part.hint}")]
    assert solution is not None
    blocks: Document = []
    if (sample := solution.sample) is not None:
        if any("sum_yy" in step.inputs or "sum_xy" in step.inputs for step in steps):
            blocks.append(sample.table_of_sums())
        if any(step.quantity == "sum_zz" for step in steps):
            blocks.append(sample.table_of_z_scores(solution.values))
    for step in working(steps, solution.values, solution.labels, solution.style).steps:
        repeats_prompt = len(steps) == 1 and isinstance(part, Question)
        blocks.append(Paragraph(step.reason if repeats_prompt else f"{step.title}. {step.reason}"))
        blocks += [
            Equation(_per_one(line.text, solution), _per_one(line.latex, solution))
            for line in _chained(step.equations)
        ]
    if isinstance(part, Doubt):
        why = " ".join(conflict.message for conflict in solution.conflicts)
        remark = why or f"These numbers give r = {numbers.correlation(solution.r)}."
    else:
        remark = part.remark
    return [*blocks, Paragraph(f"Answer: {brief(answer)}. {remark}".strip())]


def hints(answer: Answer) -> tuple[Document, ...]:
    """The idea, then the formulas, then the working up to the answer."""
    part, solution = answer.part, answer.solution
    if isinstance(part, Doubt):
        return ([Paragraph("What would r² have to be? It must lie between 0 and 1.")],)
    if isinstance(part, Discussion | Choice):
        return ([Paragraph(part.hint)],)
    assert solution is not None
    steps = working(answer.own_steps, solution.values, solution.labels, solution.style).steps
    plan: Document = [Paragraph(f"{step.title}. {step.reason}") for step in steps]
    formulas: Document = [step.equations[0] for step in steps if len(step.equations) == 2]
    so_far = explained(answer, answer.own_steps[:-1])[:-1]
    return tuple(filter(None, (plan, formulas, so_far)))


def _chained(lines: Sequence[Equation]) -> Sequence[Equation]:
    """A short formula and its numbers on one line, which halves the paper that a key takes."""
    if len(lines) != 2 or sum(len(line.text) for line in lines) > _LONGEST_CHAIN:
        return lines
    formula, filled = lines
    if formula.text.partition(" = ")[0] != filled.text.partition(" = ")[0]:
        return lines
    text, latex = (whole.partition(" = ")[2] for whole in (filled.text, filled.latex))
    return [Equation(f"{formula.text} = {text}", f"{formula.latex} = {latex}")]


def _per_one(text: str, solution: Solution) -> str:
    """1 hour and points per hour, not 1 hours and points per hours."""
    for unit in (solution.labels.unit_x, solution.labels.unit_y):
        one = rf"(per |(?<![\d.])1 |(?<![\d.])1\\text\{{ ){re.escape(unit)}"
        text = re.sub(one, rf"\g<1>{singular(unit)}", text)
    return text
