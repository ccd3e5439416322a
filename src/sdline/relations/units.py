"""Units typed with a value, as in 68in, $40 or 2.5 kg per cm. None is ever converted."""

import re
from collections.abc import Iterable
from typing import TypeAlias

from sdline.core.errors import SdlineError
from sdline.relations.quantities import OF_CHANGE, QUANTITIES, ends

Units: TypeAlias = tuple[str, str]
"""That of x and that of y. One that is not stated is empty."""
NO_UNITS: Units = ("", "")

# A word that is not here could be a multiplier or a variable. The first spelling is the one shown.
_SPELLINGS = (
    "mm millimetres millimeters, cm centimetres centimeters, m metres meters, "
    "km kilometres kilometers, in inch inches, ft foot feet, yd yards, miles mi, "
    "mg milligrams, g grams, kg kilograms kilos kgs, tonnes, tons, oz ounces, lb lbs, "
    "ml millilitres milliliters, litres liters l, gallons, mph, mpg, mmHg, bpm, kcal, "
    "ms milliseconds, seconds secs s, minutes mins, hours hrs h, days, weeks, months, years yrs, "
    "°C, °F, degrees °, points, marks, dollars $, cents, pounds £, pence, euros €, rupees ₹"
)
_SHOWN = {
    form.lower(): group.split()[0]
    for group in _SPELLINGS.split(", ")
    for word in group.split()
    for form in (word, word.removesuffix("s") if len(word) > 2 else word)
}
_UNIT = rf"(?:{'|'.join(map(re.escape, sorted(_SHOWN, key=len, reverse=True)))})"
_PER = "(?:/| per )"
_MULTIPLIER = r"(?:hundred|thousand|lakh|million|crore|billion|trillion)s?|k|mn|bn"
# A capital M is as likely a multiplier as metres.
_WITH_UNIT = (
    r"(?P<sign>[-+−–]?)(?P<currency>[$£€₹])? ?(?P<number>[^$£€₹]*[\d.])"
    rf"(?(currency)|(?! ?(?-i:M)\b) ?(?P<unit>{_UNIT}))(?:{_PER}(?P<per>{_UNIT}))?"
)
_AFTER_NUMBER = (
    r"[ \0](?!in[ \0](?!and |[^ \0=]+[ \0]?=)[^\0])"  # "in" may be the English word
    rf"(?:{_MULTIPLIER}|{_UNIT}(?:{_PER}{_UNIT})?)(?![\w/^-]|[ \0]?[=<>≤≥])"
)


def unit_after(text: str, end: int) -> str:
    """The unit or multiplier that follows a number in a sentence, with the gap before it."""
    has_word = re.match(r"\d[ \0][^ \0=]+(?![^ \0])", text[end - 1 :])  # spares a slow compilation
    found = has_word and re.match(_AFTER_NUMBER, text[end:], re.I)
    return found[0] if found else ""


def axes_of(name: str) -> tuple[int, int | None] | None:
    """The places of the variable whose unit a quantity has, and of any that it is per."""
    quantity = QUANTITIES.get(ends(name)[0])
    if quantity is None or sum(power > 0 for power in quantity.units) != 1:
        return None
    top = quantity.units.index(max(quantity.units))
    return top, 1 - top if quantity.units[1 - top] else None


def split_unit(name: str, text: str) -> tuple[str, Units]:
    """The number, and the units that it states. Text with no known unit comes back as it is.

    >>> split_unit("slope", "2.5 lbs per inch"), split_unit("y", "-$40"), split_unit("x", "3k")
    (('2.5', ('in', 'lb')), ('-40', ('', 'dollars')), ('3k', ('', '')))
    """
    axes = None if re.fullmatch(r"[-+\d.e]*", text) else axes_of(name)
    found = axes and re.fullmatch(_WITH_UNIT, text, re.I)
    if not (axes and found):
        return text, NO_UNITS
    end = found.end("number")
    if re.match(r"(?i)[a-z]\b", text[end:]):  # 5m may be 5 million
        raise SdlineError(
            f"{name} is {text!r}. If {text[end]} is a unit, put a space before it, as in "
            f"'{text[:end]} {text[end:]}'. Otherwise type the number in digits alone.",
            about=name,
        )
    (top, bottom), units = axes, ["", ""]
    units[top], per = _shown(found["currency"] or found["unit"]), found["per"] or ""
    if bottom is not None:
        units[bottom] = _shown(per)
    elif per:
        units[top] += f"/{per}"
    return found["sign"] + found["number"], (units[0], units[1])


def shared_units(typed: Iterable[tuple[str, Units]], stated: Units = NO_UNITS) -> Units:
    """The one unit of x and the one of y, from each given's name and units. Refuses a mixture."""
    typed = list(typed)
    if all(units == NO_UNITS for _, units in typed):
        return stated
    is_paired = any(name.removesuffix("_low") in OF_CHANGE for name, _ in typed)
    first: dict[int, tuple[str, str]] = {}
    for name, units in (("", stated), *typed):
        for at, unit in enumerate(units):
            if unit:
                whose = name or f"the unit named for {'xy'[at]}"
                other, its = first.setdefault(0 if is_paired else at, (whose, unit))
                if _shown(its) != _shown(unit):
                    raise SdlineError(
                        f"{whose} ({unit}) and {other} ({its}) are in different units. Convert "
                        "one to the other's.",
                        about=name or None,
                    )
    x, y = (first.get(0 if is_paired else at, NO_UNITS)[1] for at in (0, 1))
    return x, y


def _shown(unit: str) -> str:
    return "/".join(_SHOWN.get(part.lower(), part) for part in re.split(_PER, unit.strip()))
