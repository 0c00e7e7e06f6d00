"""Paragraphs and tables as lines of text, for the formats that are trees: HTML and .docx."""

import re
from dataclasses import dataclass, field

from fstag.core import limits
from fstag.io.documents.document import CELL_MARK, TABLE_NESTING

_BLANKS = re.compile(r"\s+")
_SOFT_HYPHEN = "\u00ad"
_ENDS_OF_PHRASES = tuple(",.:;!?-")


@dataclass
class _Row:
    cells: list[list[str]] = field(default_factory=lambda: [[]])  # the lines of each
    holds_table: bool = False


class Flow:
    """Takes a document's parts in their order. A table's row becomes one line, unless it only lays out the page."""

    def __init__(self) -> None:
        self._rows = [_Row()]  # the page, and then each row that is open
        self._pieces: list[str] = []
        self._characters = 0

    def add(self, text: str) -> None:
        self._characters += len(text.strip())
        limits.check_limit(self._characters, limits.TEXT_CHARACTERS, "or more characters in one document")
        self._pieces.append(text)

    def end_line(self, keep_empty: bool = False) -> None:
        line = _BLANKS.sub(" ", "".join(self._pieces)).replace(_SOFT_HYPHEN, "").strip()
        self._pieces.clear()
        if line or keep_empty:
            self._lines.append(line)

    def end_paragraph(self) -> None:
        self.end_line()
        self._lines.append("")

    def start_row(self) -> None:
        self.end_line()
        limits.check_limit(len(self._rows), TABLE_NESTING, "or more tables within each other")
        self._rows[-1].holds_table = True
        self._rows.append(_Row())

    def end_cell(self) -> None:
        self.end_line()
        self._rows[-1].cells.append([])

    def end_row(self) -> None:
        self.end_line()
        row = self._rows.pop()
        cells = [lines for lines in row.cells if any(lines)]
        is_layout = len(cells) < 2 or (row.holds_table and any(CELL_MARK in line for cell in cells for line in cell))
        if is_layout:
            self._lines.extend(line for lines in cells for line in lines)
        else:
            self._lines.append(CELL_MARK.join(map(_as_one_line, cells)))

    def text(self) -> str:
        while len(self._rows) > 1:
            self.end_row()
        self.end_line()
        text = "\n".join(line for lines in self._rows[0].cells for line in lines)
        return re.sub(r"\n{3,}", "\n\n", text).strip()

    @property
    def _lines(self) -> list[str]:
        return self._rows[-1].cells[-1]


def _as_one_line(lines: list[str]) -> str:
    """A comma keeps a name apart from the street on the next line."""
    *earlier, last = filter(None, lines)
    return "".join(line + (" " if line.endswith(_ENDS_OF_PHRASES) else ", ") for line in earlier) + last
