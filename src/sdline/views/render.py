"""From a result to a document, and from a document to text in any format."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from sdline.core.errors import SdlineError
from sdline.views.document import Document, Notes, Paragraph, Working

if TYPE_CHECKING:
    from sdline.views.result import Result

FORMATS = ("text", "markdown", "latex", "html", "json")


def describe(result: "Result", *, steps: bool = False) -> Document:
    """The answer, then the findings, then the working."""
    blocks = result.describe(steps=steps)
    answer: Document = [block for block in blocks if not isinstance(block, Working)]
    notes: Document = [Notes(result.findings)] if result.findings else []
    working = [block for block in blocks if isinstance(block, Working)]
    return [*answer, *what_was_read(result), *notes, *working]


def what_was_read(result: "Result") -> Document:
    return [Paragraph(f"Read {result.read_from}.", one_line=True)] if result.read_from else []


def lay_out(document: Document, format: str) -> str:
    """A document in any of the formats but JSON. Only that format's module is loaded."""
    text: str = import_module(f"sdline.views.formats.{format}").lay_out(document)
    return text


def json_pieces(result: "Result", indent: int | None = 2) -> Iterator[str]:
    """`to_dict()` as JSON. A long list comes a batch at a time, and is never held whole."""
    import json

    encode = json.JSONEncoder(indent=indent, ensure_ascii=False, allow_nan=False).encode
    batches = getattr(result, "record_batches", None)
    if batches is None:
        yield encode(result.to_dict())
        return
    separator, closing = (",", "\n]") if indent else (", ", "]")
    before = "["
    for batch in batches():
        yield before + encode(batch)[1 : -len(closing)]
        before = separator
    yield "[]" if before == "[" else closing


def render(result: "Result", format: str = "text", *, steps: bool = False) -> str:
    if format not in FORMATS:
        raise SdlineError.unknown("format", format, FORMATS)
    if format == "json":
        return "".join(json_pieces(result))
    return lay_out(describe(result, steps=steps), format)
