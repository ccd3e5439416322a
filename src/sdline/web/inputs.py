"""What a tab's form is made of. An input is declared once, and its HTML, its place in a link, its
name in messages and its way to the library all follow from that."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from html import escape
from typing import Literal, TypeAlias

Use: TypeAlias = Literal["given", "option", "reading", "own"]
"""Who gets the value: `Form.givens`, `Form.options`, `Form.reading`, or the tab's own code."""
CONSTANT = "(constant)"
NO_COLUMN = "(none)"
"""Turns down a guessed column. An empty value could not, since it is no choice at all."""


@dataclass(frozen=True)
class Input:
    """A box of text. `name` is the library's name for the parameter, and the link's."""

    name: str
    label: str
    use: Use = "option"
    _: KW_ONLY
    default: str = ""
    example: str = ""
    """Shown in the box while it is empty."""
    wide: bool = False
    also: tuple[str, ...] = ()
    """Other names by which the library's messages mean this input."""
    clears: tuple[str, ...] = ()
    """The inputs that lose their meaning when this one changes."""

    @property
    def short(self) -> str:
        """Its name in a message."""
        return self.label.partition(",")[0]

    def shown(self, value: str) -> str:
        """A value as the user sees it."""
        return value

    def html(self) -> str:
        return self._labelled(f'<input {self._attributes()} autocapitalize="off">')

    def _attributes(self) -> str:
        example = f"e.g. {self.example}" if self.example else ""
        return (
            f'data-name="{self.name}" data-default="{escape(self.default)}" '
            f'data-example="{escape(example)}" data-clears="{" ".join(self.clears)}" '
            'spellcheck="false"'
        )

    def _labelled(self, control: str, wide: bool = False) -> str:
        look = "field wide" if wide or self.wide else "field"
        return f'<label class="{look}"><span>{escape(self.label)}</span>{control}</label>'


class Number(Input):
    pass


class Count(Input):
    """A whole number."""


class Percent(Input):
    """Typed out of 100, and handed on as a share."""


class Items(Input):
    """Several, with semicolons between them."""


class Hidden(Input):
    """Set by buttons and by dragging."""

    def html(self) -> str:
        return f'<input type="hidden" {self._attributes()}>'


@dataclass(frozen=True, kw_only=True)
class Lines(Input):
    wraps: bool = False

    def html(self) -> str:
        wrap = "soft" if self.wraps else "off"
        area = f'<textarea {self._attributes()} rows="4" wrap="{wrap}"></textarea>'
        return self._labelled(area, wide=True)


class Source(Lines):
    """A file or pasted cells. The condition `loaded=on` holds once there is either."""

    def html(self) -> str:
        return (
            '<label class="drop wide"><input type="file"><b data-file></b>'
            "<span>Drop a file, or <u>choose one</u></span></label>" + super().html()
        )


class Tick(Input):
    def shown(self, value: str) -> str:
        return "yes"

    def html(self) -> str:
        box = f'<input type="checkbox" {self._attributes()}>'
        return f'<label class="field tick wide">{box}<span>{escape(self.label)}</span></label>'


@dataclass(frozen=True, kw_only=True)
class Slider(Input):
    ends: tuple[float, float]
    step: float

    def html(self) -> str:
        scale = f'min="{self.ends[0]}" max="{self.ends[1]}" step="{self.step}"'
        slider = f'<input type="range" {scale} {self._attributes()}><output></output>'
        return self._labelled(slider, wide=True)


@dataclass(frozen=True, kw_only=True)
class Menu(Input):
    """Without `choices`, it is filled by `Form.choose`."""

    choices: Mapping[str, str] = field(default_factory=dict)
    kept: bool = False
    """Whether it outlasts Clear, an example and new data, as the kind of question does."""

    def shown(self, value: str) -> str:
        return self.choices.get(value, value)

    def html(self) -> str:
        options = "".join(
            f'<option value="{escape(value)}">{escape(text)}</option>'
            for value, text in self.choices.items()
        )
        traits = " data-offered" * (not self.choices) + " data-kept" * self.kept
        return self._labelled(f"<select {self._attributes()}{traits}>{options}</select>")


@dataclass(frozen=True, kw_only=True)
class Column(Menu):
    """One of the data's columns."""

    guess: str | None = None
    """A pattern for the likely column's name. Without one, none is chosen until the user does."""
    numeric: bool = True
    may_be_constant: bool = False
    """Whether `CONSTANT` may be chosen in place of a column."""


@dataclass(frozen=True, kw_only=True)
class Radio(Menu):
    """Choices that are all in view."""

    afresh: bool = False
    """Whether a change empties the form."""

    def html(self) -> str:
        traits = " data-kept" * self.kept + " data-afresh" * self.afresh
        buttons = "".join(
            f'<label><input type="radio" value="{value}" {self._attributes()}{traits}>'
            f"<span>{escape(text)}</span></label>"
            for value, text in self.choices.items()
        )
        legend = f"<legend>{escape(self.label)}</legend>"
        return f'<fieldset class="field wide">{legend}{buttons}</fieldset>'


@dataclass(frozen=True)
class Help:
    text: str

    def html(self) -> str:
        return f'<p class="help wide">{escape(self.text)}</p>'


@dataclass(frozen=True)
class Button:
    """It gives some inputs new values, as one step that Back undoes."""

    label: str
    values: Mapping[str, str]
    does: Literal["set", "start", "save"] = "set"
    """`start` empties the form first. `save` changes nothing, and downloads what is answered."""
    main: bool = False
    point: str = ""
    """A mark's id and a place in it, where a click on that point of the figure does the same."""

    def html(self) -> str:
        traits = ' class="main"' * self.main + f' data-point="{self.point}"' * bool(self.point)
        values = escape(json.dumps(dict(self.values)))
        return (
            f'<button type="button" data-{self.does}="{values}"{traits}>'
            f"{escape(self.label)}</button>"
        )


class Group:
    def __init__(self, *parts: "Part") -> None:
        self.parts = parts

    def html(self) -> str:
        return "\n".join(part.html() for part in self.parts)


class Row(Group):
    def html(self) -> str:
        return f'<div class="buttons wide">{super().html()}</div>'


class When(Group):
    """In force only while a condition holds: "a=1|2 b=" needs a to be 1 or 2, and b to be empty.

    It speaks of earlier inputs. One that is not in force counts as empty, and * is any value.
    """

    def __init__(self, condition: str, *parts: "Part") -> None:
        self.condition, self.parts = condition, parts

    def holds(self, values: Mapping[str, str]) -> bool:
        terms = (term.split("=") for term in self.condition.split())
        return all(
            values.get(name) if allowed == "*" else values.get(name, "") in allowed.split("|")
            for name, allowed in terms
        )

    def html(self) -> str:
        return f'<div data-when="{self.condition}">{super().html()}</div>'


class Fold(Group):
    """Inputs that most people leave alone. Its title counts any that are set."""

    def __init__(self, title: str, *parts: "Part") -> None:
        self.title, self.parts = title, parts

    def html(self) -> str:
        title = f"<summary>{escape(self.title)} <i></i></summary>"
        return f'<details class="wide">{title}<div class="fields">{super().html()}</div></details>'


Part: TypeAlias = Input | Help | Button | Group


def inputs_of(parts: Sequence[Part], values: Mapping[str, str] | None = None) -> Iterator[Input]:
    """All, or those in force under `values`, which may be filled in as the inputs are yielded."""
    for part in parts:
        if isinstance(part, Input):
            yield part
        elif isinstance(part, Group) and (
            values is None or not isinstance(part, When) or part.holds(values)
        ):
            yield from inputs_of(part.parts, values)


def givens(**labels: str) -> list[Input]:
    return [Input(name, label, "given") for name, label in labels.items()]


def examples(by_condition: Mapping[str, Mapping[str, str]]) -> Row:
    """Try an example, with the values for each kind of question, and Clear."""
    tries = (
        When(condition, Button("Try an example", values, "start"))
        for condition, values in by_condition.items()
    )
    return Row(*tries, Button("Clear", {}, "start"))
