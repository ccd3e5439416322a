from sdline.core.combined import Combined
from sdline.views.document import Document
from sdline.views.render import blocks_of


def describe(result: Combined, *, steps: bool = False) -> Document:
    return [block for part in result.parts for block in blocks_of(part, steps=steps)]
