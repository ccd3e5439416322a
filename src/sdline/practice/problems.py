"""A problem as it is set. It holds no answers: those come from the solver, in `answers`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from random import Random
from string import ascii_lowercase, ascii_uppercase
from typing import Any, Self, TypeAlias, TypeVar

from sdline.core.courses import Course
from sdline.practice.scenes import Scene, shown
from sdline.solver.editing import NO_CHANGES, Changes
from sdline.views.document import Document, Facts, Paragraph, Table

MADE_UP = "The settings and numbers are made up."
T = TypeVar("T")
_WORDS = ("prompt", "remark", "model_answer", "options", "hint")  # the fields that a learner reads

Givens: TypeAlias = Mapping[str, Fraction | int | str | tuple[str, ...]]
Grid: TypeAlias = tuple[tuple[str, ...], ...]
"""A table: its header, then its rows."""
Options: TypeAlias = Mapping[str, str]
"""Answers to choose among, each with what is wrong with it. The right one has nothing."""


@dataclass(frozen=True, slots=True)
class Question:
    """Asks for the quantity `find`, or the equation of the "line", from `givens`."""

    prompt: str
    find: str
    givens: Givens
    remark: str = ""
    """What the key should point out beside the answer."""
    changes: Changes = NO_CHANGES
    """What is done to the sample before the question is answered."""


@dataclass(frozen=True, slots=True)
class Doubt:
    """Asks whether any data could have `givens`."""

    prompt: str
    givens: Givens


@dataclass(frozen=True, slots=True)
class Discussion:
    """Asks for a sentence or two."""

    prompt: str
    model_answer: str
    options: Options
    """For a learner who has no teacher to read their own words."""
    hint: str


@dataclass(frozen=True, slots=True)
class Choice:
    """Asks which of the printed options is right."""

    prompt: str
    options: Options
    hint: str = ""
    """How to tell."""

    @property
    def right(self) -> tuple[str, str]:
        """The letter and the option."""
        return next(row for row in self.lettered() if not self.options[row[1]])

    def lettered(self) -> list[tuple[str, str]]:
        return [*zip(ascii_uppercase, self.options, strict=False)]


Part: TypeAlias = Question | Doubt | Discussion | Choice


@dataclass(frozen=True, slots=True)
class Problem:
    scene: Scene
    facts: str
    """What the learner is told, after the setting's own opening."""
    parts: tuple[Part, ...]
    table: Grid = ()
    new_units: Mapping[str, str] = field(default_factory=dict)
    """`unit_x` or `unit_y`, where the answers are not in the setting's own."""
    points: tuple[tuple[Fraction, Fraction], ...] = ()
    """Shown as a scatterplot."""

    @property
    def text(self) -> str:
        return f"{self.scene.setting.opening} {self.facts}"

    def to_dict(self) -> dict[str, Any]:
        parts = [prompt_of(part) for part in self.parts]
        points = [(float(x), float(y)) for x, y in self.points]
        return {"text": self.text, "table": self.table, "points": points, "parts": parts}

    def worded(self) -> Self:
        """In the terms of its course."""
        say = self.scene.course.worded

        def reworded(value: Any) -> Any:
            if isinstance(value, Mapping):
                return {say(option): say(slip) for option, slip in value.items()}
            return say(value) if isinstance(value, str) else tuple(map(reworded, value))

        parts = []
        for part in self.parts:
            words = {name: reworded(getattr(part, name)) for name in _WORDS if hasattr(part, name)}
            parts.append(replace(part, **words))
        return replace(self, facts=say(self.facts), table=reworded(self.table), parts=tuple(parts))

    def statement(self) -> Document:
        """The text and the table, without the parts."""
        if not self.table:
            return [Paragraph(self.text)]
        header, *rows = self.table
        return [Paragraph(self.text), Table(header, rows, labels=int(rows[0][0][0].isalpha()))]

    def listed_points(self) -> Document:
        """In place of the scatterplot, where no figure can go."""
        header = (self.scene.setting.x.heading, self.scene.setting.y.heading)
        rows = [(shown(x), shown(y)) for x, y in sorted(self.points)]
        return [Table(header, rows, labels=0)] if rows else []

    def asked(self, *, lead: bool = False) -> list[Document]:
        """Each part, with any options."""
        return [
            [Paragraph(f"({label}) {part.prompt}", lead)]
            + ([Facts(part.lettered())] if isinstance(part, Choice) else [])
            for label, part in labelled(self.parts)
        ]


def prompt_of(part: Part) -> dict[str, Any]:
    choices = {"choices": [*part.options]} if isinstance(part, Choice) else {}
    return {"prompt": part.prompt, **choices}


def shuffled(options: Options, rng: Random) -> Options:
    return dict(rng.sample([*options.items()], len(options)))


def labelled(parts: Iterable[T]) -> Iterator[tuple[str, T]]:
    return zip(ascii_lowercase, parts, strict=False)


def variables(scene: Scene) -> str:
    x, y = scene.setting.x, scene.setting.y
    if x.unit == y.unit:
        return f"Let x be the {x.name} and y the {y.name}, both in {x.unit}."
    return f"Let x be the {x.name} in {x.unit} and y the {y.name} in {y.unit}."


def summary_table(scene: Scene, names: str = "mean_x sd_x mean_y sd_y") -> Grid:
    """The means and SDs, with a question mark for any that is not among `names`."""
    known = {name: shown(value) for name, value in scene.givens(names).items()}
    # Where a course has no symbol but words, the header has said them.
    in_symbols = scene.course.name and " " not in scene.symbol("sd_x")

    def cell(name: str) -> str:
        return f"{scene.symbol(name)} = " * bool(in_symbols) + known.get(name, "?")

    return (
        ("", "Mean", "SD"),
        *(
            (f"{axis}: {measure.heading}", cell(f"mean_{axis}"), cell(f"sd_{axis}"))
            for axis, measure in (("x", scene.setting.x), ("y", scene.setting.y))
        ),
    )


def summarized(scene: Scene, *parts: Part, also: str = "") -> Problem:
    """A problem that gives all five summaries."""
    facts = f"The correlation is r = {shown(scene.r)}. {also}".strip()
    return Problem(scene, facts, parts, summary_table(scene))


def with_x(scene: Scene, x: Fraction) -> str:
    """Such as "a tortoise whose shell length is 34 cm"."""
    setting = scene.setting
    return f"{setting.one} whose {setting.x.name} is {setting.x.amount(x)}"


def with_both(scene: Scene, x: Fraction, y: Fraction) -> str:
    measure = scene.setting.y
    return f"{with_x(scene, x)} and whose {measure.name} is {measure.amount(y)}"


def predict_y(scene: Scene, x: Fraction, givens: Givens, remark: str = "") -> Question:
    prompt = f"Predict the {scene.setting.y.name} for {with_x(scene, x)}."
    return Question(prompt, "predicted_y", {**givens, "x": x}, remark)


def predict_x(scene: Scene, y: Fraction, givens: Givens, remark: str = "") -> Question:
    s = scene.setting
    prompt = f"Estimate the {s.x.name} for {s.one} whose {s.y.name} is {s.y.amount(y)}."
    return Question(prompt, "predicted_x", {**givens, "y": y}, remark)


def find_slope(givens: Givens) -> Question:
    return Question("Find the slope of the regression line of y on x.", "slope", givens)


def find_intercept(givens: Givens) -> Question:
    return Question("Find the intercept of the regression line of y on x.", "intercept", givens)


def find_line(scene: Scene, givens: Givens) -> Question:
    # y = ax + b and y = a + bx are easily confused. A form in words or about the means is not.
    form = f", as {scene.course.line}" if len(scene.symbol("slope")) == 1 else ""
    return Question(f"Write the equation of the regression line of y on x{form}.", "line", givens)


def find_r(givens: Givens, remark: str = "") -> Question:
    return Question("Find the correlation r.", "r", givens, remark)


def line_text(scene: Scene) -> str:
    return equation_text(scene.course, shown(scene.slope), shown(scene.intercept))


def equation_text(course: Course, slope: str, intercept: str) -> str:
    """The line of y on x, as the course writes it.

    >>> from sdline.core.courses import COURSES
    >>> equation_text(COURSES["ap"], "−6.4", "282"), equation_text(COURSES["ib"], "−1", "−3")
    ('ŷ = 282 − 6.4x', 'y = −x − 3')
    """
    term = f"{slope[:-1] if slope.lstrip('−') == '1' else slope}x"
    terms = [intercept, term][:: -1 if course.slope_first else 1] if intercept != "0" else [term]
    return f"{course.symbols['predicted_y'].text} = {' + '.join(terms).replace('+ −', '− ')}"
