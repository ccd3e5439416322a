"""The library's messages in the page's terms: they name its inputs, and point at them."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from sdline.core.errors import SdlineError
from sdline.core.options import as_flag
from sdline.sources.files.options import Shown
from sdline.web.form import Form
from sdline.web.inputs import Button, Input, Items, Menu, Tick, inputs_of
from sdline.web.shared_inputs import SAVE_TABLE

_ONLY_EXAMPLES = ("where", "drop_rows", "x", "y")
"""A value that a message gives for one of these is not simply to be filled in."""
_QUOTED = re.compile(r"“(.*?)”(?![”\w])")


def spell(form: Form, name: str, value: object) -> str:
    """A parameter as “Label”, or with a value as “Label: value”."""
    if name == "output":
        return f"“{SAVE_TABLE.label}”"
    anywhere = (i for i in inputs_of(form.parts) if name == i.name or name in i.also)
    if (each := form.input_for(name) or next(anywhere, None)) is None:
        return f"the command's {as_flag(name, value)}"
    if value is None or value is True:
        return f"“{each.short}”"
    if isinstance(value, Shown):  # in quotes for a shell, which a box does not need
        value = re.sub(r"^(['\"])(.*)\1$", r"\2", value)
    return f"“{each.short}: {each.shown(str(value))}”"


def _named_in(form: Form, message: str) -> Iterator[tuple[Input, str]]:
    """Undoes `spell`. It goes by the text alone, which may come from an earlier request."""
    for quoted in _QUOTED.findall(message):
        label, _, shown = quoted.partition(": ")
        for each in form.inputs.values():
            if each.short == label:
                choices = each.choices if isinstance(each, Menu) else {}
                yield each, next((v for v, text in choices.items() if text == shown), shown)


def advice(form: Form, message: str) -> list[Button]:
    """A button for each setting that the message suggests."""
    buttons = {}
    for each, value in _named_in(form, message):
        if isinstance(each, Tick) and not form.text(each.name):
            buttons[each.short] = {each.name: "on"}
        elif value and each.name not in _ONLY_EXAMPLES:
            held = form.text(each.name) if isinstance(each, Items) else None
            text = f"{held}; {value}" if held else value
            buttons[f"{each.short}: {each.shown(value)}"] = {each.name: text}
    return [Button(label, values) for label, values in buttons.items()]


def refusal(form: Form, error: SdlineError) -> dict[str, Any]:
    """The message, and the input to show it beside."""
    message, about = str(error), error.about
    if (each := form.input_for(about)) and message.startswith(f"{about} is "):
        message = each.short + message.removeprefix(about or "")
    # An unknown name is about itself, so the box at fault is the one that holds it.
    holders = (
        form.inputs[name]
        for name, text in form.fields.items()
        if about and about in text and name in form.inputs
    )
    named = (each for each, _ in _named_in(form, message))
    spoken = (
        each
        for each in form.inputs.values()
        if form.text(each.name) and f"the {each.short.lower()}." in message
    )
    each = each or next(chain(named, holders, spoken), form.inputs.get("cells"))
    return {"message": message, "field": each and each.name}
