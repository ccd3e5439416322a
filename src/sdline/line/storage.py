"""A summary's saved form: JSON with a format version, described in docs/library.md."""

import json
import math
from fractions import Fraction
from pathlib import Path
from typing import Any

from sdline.core import validation
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.moments import Moments
from sdline.core.writing import PathLike, cause_of
from sdline.line.defaults import LABELS
from sdline.line.summary import Summary
from sdline.line.weighting import Weights
from sdline.views.plain import plain

FORMAT = "sdline-summary"
VERSION = 2
"""Only for precisions, which a reader of version 1 would take for unweighted rows."""

_LARGEST_FILE = 2**20
_NUMBERS = ("n", "mean_x", "mean_y", "sd_x", "sd_y", "r")
_SETTINGS = ("ddof", "level", *LABELS, "dates_x", "dates_y")
_FROM_DATA = ("dropped", "range_x", "range_y", "notes")


def dumps(summary: Summary) -> str:
    saved = {name: getattr(summary, name) for name in (*_NUMBERS, *_SETTINGS, *_FROM_DATA)}
    if summary.moments is not None:
        # As text, because other programs round long JSON numbers. Floats stay floats, so that
        # the loaded summary repeats the same arithmetic to the last digit.
        saved["moments"] = {
            name: value if isinstance(value, float) else str(value)
            for name, value in summary.moments._asdict().items()
        }
    if summary.weights:
        saved["weights"] = summary.weights._asdict()
    header = {"format": FORMAT, "version": VERSION if summary.precision_weights else 1}
    return json.dumps(header | plain(saved), indent=2, ensure_ascii=False) + "\n"


def load(path: PathLike) -> Summary:
    try:
        with Path(path).expanduser().open("rb") as file:
            saved = file.read(_LARGEST_FILE)
    except (OSError, ValueError, RuntimeError) as error:  # the last two: a NUL, an unknown ~user
        raise SdlineError(f"Cannot read {path}: {cause_of(error)}.") from None
    return loads(saved, str(path))


def loads(text: str | bytes, source: str = "The text") -> Summary:
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError):
        saved = None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise SdlineError(f"{source} is not a saved summary. Name a file that sdline saved.")
    if isinstance(saved.get("version"), int) and saved["version"] > VERSION:
        raise SdlineError(
            f"{source} has format version {saved['version']}, and this sdline reads up to "
            f"version {VERSION}. Upgrade sdline."
        )
    try:
        return _summary(saved)
    except KeyError as error:
        raise SdlineError(f"{source} is damaged: {error} is missing. Save it again.") from None
    except (ValueError, TypeError, AttributeError, ArithmeticError) as error:
        raise SdlineError(f"{source} is damaged: {str(error).rstrip('.')}.") from None


def _summary(saved: dict[str, Any]) -> Summary:
    if saved["version"] not in (1, VERSION):
        raise ValueError(f"its version is {saved['version']!r}, not a number that sdline writes")
    typed = Summary(**{name: saved[name] for name in (*_NUMBERS, *_SETTINGS)})
    settings = {name: getattr(typed, name) for name in _SETTINGS}
    notes = tuple(Finding(str(note["kind"]), str(note["message"])) for note in saved["notes"])
    weights = None
    if "weights" in saved or saved["version"] == VERSION:
        name, precision, mean = (saved["weights"][key] for key in Weights._fields)
        weights = Weights(str(name), bool(precision), validation.positive("a weight", mean))
    if "moments" not in saved:
        return typed._with(notes=notes, weights=weights)
    n, *sums = (_number(saved["moments"][name]) for name in Moments._fields)
    dropped = saved["dropped"]
    summary = Summary.from_moments(
        Moments(int(n), *sums),
        counted=typed.n is not None,
        dropped=None if dropped is None else validation.count("dropped", dropped, 0),
        range_x=_range(saved["range_x"]),
        range_y=_range(saved["range_y"]),
        notes=notes,
        weights=weights,
        **settings,
    )
    for name in _NUMBERS:
        if not math.isclose(getattr(summary, name) or 0, saved[name] or 0, rel_tol=1e-12):
            raise ValueError(f"{name} does not match the moments. If you edited it, delete them")
    return summary


def _number(saved: float | str) -> float | Fraction:
    if isinstance(saved, str):
        return Fraction(*map(int, saved.split("/")))
    return validation.finite("a moment", saved)


def _range(saved: list[float] | None) -> tuple[float, float] | None:
    if saved is None:
        return None
    low, high = saved
    return validation.finite("a range", low), validation.finite("a range", high)
