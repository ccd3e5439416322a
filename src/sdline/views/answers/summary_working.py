"""The working behind a summary's lines, which is the solver's own."""

from sdline.core.summary import Summary
from sdline.views.document import Document


def working(summary: Summary) -> Document:
    return []
