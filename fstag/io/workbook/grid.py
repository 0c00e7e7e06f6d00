"""A sheet as it is stored: only the cells that exist, so that one in a far corner costs no more than any other."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from fstag.core import limits
from fstag.io.tables import cell_text

SHEET_CELLS = 50_000_000
# More empty columns or rows than these, side by side, are left out.
LONGEST_COLUMN_GAP, LONGEST_ROW_GAP = 20, 1_000


class Cell(NamedTuple):
    """
    Args:
        value: What fstag reads. For 12345678 in the format `000-00-0000` that is the text "012-34-5678".
        stored: What the workbook holds, here the number.
        kind: openpyxl's letter for the type of `stored`, such as "f" for a formula that has no result yet.
        style: The number of its style in the workbook.
        link: openpyxl's `Hyperlink`.
        note: openpyxl's `Comment`.
    """

    value: object = None
    stored: object = None
    kind: str = "n"
    style: int = 0
    link: Any = None
    note: Any = None

    @property
    def is_filled(self) -> bool:
        return bool(cell_text(self.value).strip())


EMPTY = Cell()
GridRow = Mapping[int, Cell]  # by the column's number, from 1


class Grid(list[GridRow]):
    """A sheet's rows from its first.

    Attributes:
        sheet: openpyxl's, which knows the styles.
        row_settings: The attributes of each row that has any, such as "hidden", by its number.
        column_settings: The same for ranges of columns, each from "min" to "max".
    """

    sheet: Any
    row_settings: Mapping[str, Mapping[str, str]]
    column_settings: Sequence[Mapping[str, str]]


def as_texts(rows: Sequence[GridRow]) -> list[list[str]]:
    columns = used_columns(rows)
    return [[cell_text(row.get(column, EMPTY).value) for column in columns] if row else [] for row in rows]


def used_columns(rows: Sequence[GridRow]) -> list[int]:
    filled = {column for row in rows for column, cell in row.items() if cell.is_filled}
    columns = without_long_gaps(filled, 0, LONGEST_COLUMN_GAP)
    limits.check_limit(len(columns) * sum(map(bool, rows)), SHEET_CELLS, "cells in a sheet's rows and columns")
    return columns


def without_long_gaps(filled: Iterable[int], start: int, longest_gap: int) -> list[int]:
    """The numbers after `start` up to the last of `filled`, less the long stretches that have none of those."""
    numbers: list[int] = []
    for before, number in pairwise([start, *sorted(filled)]):
        numbers += range(before + 1, number + 1) if number - before <= longest_gap + 1 else [number]
    return numbers
