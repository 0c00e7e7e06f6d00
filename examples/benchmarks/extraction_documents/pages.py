"""A page as lines of cells, drawn to PDF and read back through fstag's own reader, with its marks."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from fstag.core.examples import Example, Span
from fstag.io.documents import pdf
from fstag.io.documents.document import Document

_MARGIN, _TYPE_SIZE, _LINE_HEIGHT = 45, 9, 13
# The value of words that go on with the span of the line before.
CONTINUED = object()


class Words(NamedTuple):
    """Some text, and if it is to be extracted, its label and its right value."""

    text: str
    label: str | None = None
    value: Any = None


class Cell(NamedTuple):
    """`place` is a share of the line's width: where the cell begins, or where it ends if it is set flush right."""

    parts: Sequence[Words]
    place: float = 0.0
    flush_right: bool = False


Line = list[Cell]


def cell(*parts: Words | str, place: float = 0.0, flush_right: bool = False) -> Cell:
    return Cell([Words(part) if isinstance(part, str) else part for part in parts], place, flush_right)


def to_pdf(lines: Sequence[Line], font: str = "Helvetica") -> bytes:
    file, (width, height) = io.BytesIO(), A4
    canvas = Canvas(file, A4, invariant=True)
    canvas.setFont(font, _TYPE_SIZE)
    for number, line in enumerate(lines):
        for parts, place, flush_right in line:
            draw = canvas.drawRightString if flush_right else canvas.drawString
            x, y = _MARGIN + place * (width - 2 * _MARGIN), height - _MARGIN - number * _LINE_HEIGHT
            draw(x, y, "".join(part.text for part in parts))
    canvas.save()
    return file.getvalue()


def read_back(lines: Sequence[Line], font: str) -> Example:
    """The text that fstag reads from the PDF, marked as a user would mark it."""
    (document,) = pdf.read(to_pdf(lines, font), "page")
    assert isinstance(document, Document)
    text, spans = document.text, []
    places = (place for place, character in enumerate(text) if not character.isspace() and character != "|")
    for words, label, value in (part for line in lines for each in line for part in each.parts):
        drawn = "".join(words.split())
        found = [next(places) for _ in drawn]
        if "".join(text[place] for place in found) != drawn:
            raise ValueError(f"{words!r} is not where it was drawn, in:\n{text}")
        if label and found:
            spans.append(Span(spans.pop().start if value is CONTINUED else found[0], found[-1] + 1, label))
    return Example(text, tuple(spans))
