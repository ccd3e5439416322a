"""What the page sends: a tab's inputs, read as they were declared."""

import base64
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sdline.core import validation
from sdline.core.errors import SdlineError
from sdline.core.percentages import value_of
from sdline.core.typed import parse_number
from sdline.sources import files
from sdline.sources.files import InMemory, ReadOptions
from sdline.web import columns
from sdline.web.inputs import (
    CONSTANT,
    NO_COLUMN,
    Column,
    Count,
    Input,
    Items,
    Lines,
    Menu,
    Number,
    Part,
    Percent,
    Source,
    Tick,
    Use,
    inputs_of,
)
from sdline.web.recent import reusing

_LONGEST_FIELD, _LONGEST_LINES = 2000, 30_000
_ROWS_IN_PREVIEW = 6


@dataclass(frozen=True, slots=True)
class Request:
    """Data arrives as bytes: no field is ever taken as a path."""

    fields: Mapping[str, str] = field(default_factory=dict)
    file: InMemory | None = None
    report: bool = False
    """Whether the answer is wanted as a file to save."""
    working: bool = True
    """Whether the working is unfolded. It takes longer to write than the answer."""
    room: tuple[float, float] = (620, 400)
    """For the figure, in points."""

    @classmethod
    def parse(cls, body: bytes) -> "Request":
        try:
            sent = json.loads(body)
            fields = {name: text for name, text in sent["fields"].items() if text.strip()}
            file = sent.get("file") or None
            "".join([*fields, *fields.values(), file["name"] if file else ""]).encode()  # is text
            upload = file and InMemory(file["name"][:200], base64.b64decode(file["data"]))
            width, height = (
                min(max(int(side), 150), 1500) for side in sent.get("room", (620, 400))
            )
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError):
            raise SdlineError("The request is not one that the page sends. Reload it.") from None
        wishes = bool(sent.get("report")), bool(sent.get("working", True))
        return cls(fields, upload, *wishes, (width, height))


class Form:
    """The inputs that are in force, and their values. No other can reach an answer."""

    def __init__(self, parts: Sequence[Part], request: Request) -> None:
        self.request, self.parts = request, parts
        self.inputs: dict[str, Input] = {}
        self.fields: dict[str, str] = {}
        self.upload: InMemory | None = None
        self.offered: dict[str, Any] = {}
        """The menus, which reach the page even if the answer is a refusal."""
        for each in inputs_of(parts, self.fields):
            self.inputs[each.name] = each
            text = request.fields.get(each.name, each.default)
            if isinstance(each, Source):
                pasted = InMemory("the pasted text", text.encode()) if text else None
                self.upload = request.file or pasted
                self.fields["loaded"] = "on" * bool(self.upload or "file" in request.fields)
            elif text:
                self.fields[each.name] = (
                    text.strip("\n") if isinstance(each, Lines) else text.strip()
                )

    def check(self) -> None:
        for name, each in self.inputs.items():
            text = self.fields.get(name, "")
            most = _LONGEST_LINES if isinstance(each, Lines) else _LONGEST_FIELD
            if len(text) > most:
                raise SdlineError(f"This is over {most:,} characters long.", about=name)
            choices = each.choices if isinstance(each, Menu) and each.use == "own" else {}
            if text and choices and text not in choices:
                raise SdlineError("The link holds no such choice. Pick one of these.", about=name)
        if self.text("loaded") and self.upload is None:
            name = self.request.fields["file"][:200]
            raise SdlineError(
                f"The data is missing: this link was made from {name}, which a link does not "
                "carry. Add the same data here, and the link's settings will apply.",
                about="cells",
            )

    def text(self, name: str) -> str | None:
        return self.fields.get(name)

    def value(self, name: str) -> Any:
        """As its kind of input means it, or None if it is empty."""
        if (text := self.text(name)) is None:
            return None
        match self.inputs[name]:
            case Number():
                return value_of(name, parse_number(name, text))
            case Count():
                return validation.count(name, parse_number(name, text).value, 0)
            case Percent():
                return _share(name, text)
            case Items():
                return [item.strip() for item in text.split(";") if item.strip()]
            case Tick():
                return True
        return text

    def givens(self) -> dict[str, Any]:
        """As typed, since their digits matter."""
        return self.used_as("given")

    def options(self) -> dict[str, Any]:
        """Keywords for the library's function, with the data and its columns if there are any."""
        if self.upload is None:
            return self.used_as("option")
        self.choose_columns()
        return self.used_as("option") | {"data": self.upload, "reading": self.reading()}

    def reading(self) -> ReadOptions:
        return ReadOptions(**self.used_as("reading"))

    def used_as(self, use: Use) -> dict[str, Any]:
        used = (name for name, each in self.inputs.items() if each.use == use)
        return {name: self.value(name) for name in used if name in self.fields}

    def choose(self, name: str, choices: Mapping[str, str], default: str = "") -> str | None:
        """Offer a menu of values and their labels, and return the value that is chosen."""
        chosen = text if (text := self.fields.pop(name, None)) in choices else default
        self.offered[name] = {"options": list(choices.items()), "chosen": chosen}
        if chosen:
            self.fields[name] = chosen
        return chosen or None

    @cached_property
    def read(self) -> "files.Preview":
        """How the upload is understood. A workbook's sheets are offered even if this one fails."""
        assert self.upload is not None
        try:
            read = reusing(files.preview, self.upload, self.reading(), rows=_ROWS_IN_PREVIEW)
        except SdlineError:
            with suppress(SdlineError):
                self._offer_sheets(files.preview(self.upload, ReadOptions(header_row=0), rows=0))
            raise
        self._offer_sheets(read)
        return read

    def _offer_sheets(self, read: "files.Preview") -> None:
        if read.sheets:
            chosen = self.text("sheet") or read.sheet  # a link may give it by its position
            names = dict.fromkeys([*read.sheets, chosen])
            self.offered["sheet"] = {"options": [(name, name) for name in names], "chosen": chosen}

    def choose_columns(self) -> None:
        menus = [each for each in self.inputs.values() if isinstance(each, Column)]
        guesses = columns.guesses(self.read, menus, self.fields)
        for menu in menus:
            names = columns.numbers_first(self.read) if menu.numeric else self.read.columns
            guess = guesses.get(menu.name, "")
            none = {NO_COLUMN if guess else "": "none"} if menu.guess is None else {}
            constant = {CONSTANT: "the same for all"} if menu.may_be_constant else {}
            choices = none | {name: name for name in names} | constant
            if self.choose(menu.name, choices, guess) == NO_COLUMN:
                del self.fields[menu.name]

    def input_for(self, name: str | None) -> Input | None:
        """The input that the library means by `name`."""
        shown = self.inputs.values()
        return self.inputs.get(name or "") or next((i for i in shown if name in i.also), None)


def _share(name: str, text: str) -> float:
    number = parse_number(name, text).value
    if "%" not in text and 0 < number < 1:
        raise SdlineError(
            f"{text} could be a share or a percentage. Type {100 * number:g}% or {text}%.",
            about=name,
        )
    share = number if "%" in text else number / 100
    if not 0 < share < 1:
        raise SdlineError(f"Type a percentage between 0 and 100, not {text}.", about=name)
    return share
