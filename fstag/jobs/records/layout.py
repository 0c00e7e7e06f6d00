"""The cells and tables of a text, and the caption that each cell stands beside or under."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import combinations
from math import comb
from typing import NamedTuple

import regex

from fstag.core.words import Offsets

# What parts the cells of a row: a bar, as the document readers write it, a tab or a wide gap.
_CELL_BREAK = regex.compile(r"(?<!\S)\|(?!\S)|\t|(?<=\S) {3,}+")
_LONGEST_CAPTION = 40  # characters
_INLINE_CAPTION = regex.compile(rf"[^:：]{{1,{_LONGEST_CAPTION}}}+(?::\s++|：\s*+)(?=\S)")
_COLONS = (":", "：")
_FIGURE = regex.compile(r"(?<!\S)-?(?:\p{Sc} ?)?-?\d[\d.,]*+(?<=\d)(?:%| ?\p{Sc}(?! ?\d))?(?!\S)")
_DIGIT = regex.compile(r"\d")
# A table's first row comes within this many lines of its headings.
_MOST_LINES_BETWEEN = 6
# A row with empty cells is set out in columns only if the table is no wider, and there are no more ways, than this.
_MOST_COLUMNS, _MOST_ALIGNMENTS = 20, 200

Line = Sequence[Offsets]  # its cells


class Cell(NamedTuple):
    """A cell, or a line that has none. If it begins with its own caption, as `Due: 3 May` does, it is the rest."""

    start: int
    end: int
    caption: str = ""


@dataclass
class Table:
    """A line of headings, which are empty if there are none, and the numbers of the lines that are its rows."""

    headings: Line
    rows: list[int] = field(default_factory=list)
    columns: list[list[Cell]] = field(default_factory=list)


class Layout:
    def __init__(self, text: str) -> None:
        self.text = text
        self.extents = [line.span() for line in regex.finditer(r"(?m)^.*", text)]
        self.lines = [_split(text, extent) for extent in self.extents]
        self.tables = self._find_tables()
        in_columns: dict[int, Cell] = {}
        for table in self.tables:
            table.columns = self._columns(table)
            in_columns |= {cell.end: cell for column in table.columns for cell in column}
        self.cells = [
            in_columns.get(cell.end, cell) for number in range(len(self.lines)) for cell in self._cells(number)
        ]

    def line_number(self, position: int) -> int:
        return bisect_right(self.extents, position, key=lambda extent: extent[0]) - 1

    def is_row(self, number: int) -> bool:
        return len(self.lines[number]) > 1

    def cell_at(self, position: int) -> Cell | None:
        """None within a caption that begins a cell, and between cells."""
        index = bisect_right(self.cells, position, key=lambda cell: cell.start) - 1
        return self.cells[index] if index >= 0 and position < self.cells[index].end else None

    def has_digit(self, extent: Offsets) -> bool:
        return _DIGIT.search(self.text, *extent) is not None

    def _cells(self, number: int) -> Iterator[Cell]:
        """A caption begins its cell, or is the cell before. For a line's first cell, it may be the one above."""
        line, above = self.lines[number], self.lines[number - 1] if number else ()
        is_answered = len(above) == 2 and not self._has_colon(above[1])
        befores = [above[0] if above and not is_answered else None, *line]
        for (start, end), before in zip(line, befores, strict=False):
            if inline := _INLINE_CAPTION.match(self.text, start, end):
                yield Cell(inline.end(), end, inline[0])
            elif before and self._may_be_caption(before) and not self._has_colon((start, end)):
                yield Cell(start, end, self.text[slice(*before)])
            else:
                yield Cell(start, end)

    def _find_tables(self) -> list[Table]:
        tables: list[Table] = []
        last = 0  # the number of the last table's last line
        for number, line in enumerate(self.lines):
            if len(line) < 2:
                continue
            are_headings = self._may_be_headings(line)
            if tables and (number == last + 1 or not are_headings) and self._fits(tables[-1], line, number - last):
                tables[-1].rows.append(number)
                last = number
            elif are_headings:
                tables.append(Table(line))
                last = number
            elif len(line) > 2 and all(_FIGURE.fullmatch(self.text, *cell) for cell in line[-2:]):
                tables.append(Table([(line[0][0], line[0][0])] * len(line), [number]))
                last = number
        return [table for table in tables if table.rows]

    def _fits(self, table: Table, line: Line, distance: int) -> bool:
        """A row as wide as the table belongs to it even on the next page."""
        width = len(table.headings)
        if any(self._has_colon(cell) or _INLINE_CAPTION.match(self.text, *cell) for cell in line[:-1]):
            return False
        if width == 2:  # two cells are more often a caption and its value
            is_likely = self._has_colon(table.headings[0]) or bool(table.rows) or self.has_digit(line[0])
            return len(line) == 2 and distance == 1 and is_likely
        if len(line) == width:
            return distance <= _MOST_LINES_BETWEEN or len(table.rows) > 1
        follows = distance == 1 if table.rows else distance <= _MOST_LINES_BETWEEN
        return follows and max(2, width / 2) < len(line) < width

    def _columns(self, table: Table) -> list[list[Cell]]:
        """Empty cells leave no trace, so a short row's cells go where the full rows have their like."""
        width, rows = len(table.headings), [self.lines[number] for number in table.rows]
        full = [row for row in rows if len(row) == width]
        shapes = [{self._shape(cell) for cell in column} for column in zip(*full, strict=True)]
        columns: list[list[Cell]] = [[] for _ in range(width)]
        for row in rows:
            for cell, place in zip(row, _places(list(map(self._shape, row)), shapes), strict=False):
                columns[place].append(Cell(*cell, self.text[slice(*table.headings[place])]))
        return columns

    def _shape(self, cell: Offsets) -> frozenset[str]:
        """The kinds of character in a cell, and whether it is a single letter, as a flag is."""
        words = self.text[slice(*cell)]
        kinds = ("9" if c.isdigit() else "a" if c.isalpha() else c for c in words)
        return frozenset(["letter"] if len(words) == 1 and words.isalpha() else kinds)

    def _may_be_headings(self, line: Line) -> bool:
        is_plain = all(self._may_be_caption(cell) and not self.has_digit(cell) for cell in line)
        return is_plain and len(set(map(self._has_colon, line))) == 1

    def _may_be_caption(self, cell: Offsets) -> bool:
        return cell[1] - cell[0] <= _LONGEST_CAPTION and not _INLINE_CAPTION.match(self.text, *cell)

    def _has_colon(self, cell: Offsets) -> bool:
        return self.text.endswith(_COLONS, *cell)


def _split(text: str, line: Offsets) -> Line:
    edges = [line[0], *(edge for found in _CELL_BREAK.finditer(text, *line) for edge in found.span()), line[1]]
    if len(edges) == 2:
        edges[1:1] = [edge for start in _last_figures(text, line) for edge in (start, start)]
    parts = ((start, text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [(at + len(part) - len(part.lstrip()), at + len(part.rstrip())) for at, part in parts if part.strip()]


def _last_figures(text: str, line: Offsets) -> list[int]:
    """Where each figure begins in a row that has only blanks between its cells, as `Desk lamp 3 £20.00 £60.00` has."""
    figures, end = [], line[1]
    for figure in reversed(list(_FIGURE.finditer(text, *line))):
        if text[figure.end() : end].strip():
            break
        figures.append(figure)
        end = figure.start()
    amounts = [figure[0] for figure in figures if not figure[0].endswith("%")]
    is_row = len(amounts) > 1 and not all(map(str.isdigit, amounts))  # whole numbers may be parts of a phone number
    return [figure.start() for figure in reversed(figures)] if is_row else []


def _places(row: Sequence[frozenset[str]], columns: Sequence[set[frozenset[str]]]) -> Sequence[int]:
    """The column of each of a row's cells, from the shapes of both. Empty if two ways are as good."""
    if len(row) == len(columns):
        return range(len(row))
    if not 0 < len(columns) <= _MOST_COLUMNS or comb(len(columns), len(row)) > _MOST_ALIGNMENTS:
        return ()
    likeness = [[max(len(own & other) / len(own | other) for other in column) for column in columns] for own in row]
    ways = combinations(range(len(columns)), len(row))
    fits = {way: sum(of_cell[place] for of_cell, place in zip(likeness, way, strict=True)) for way in ways}
    best, second = nlargest(2, fits, key=fits.__getitem__)
    return best if fits[best] > fits[second] else ()
