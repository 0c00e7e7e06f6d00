"""What CSV files, workbooks and data frames share: a header, named columns and rows of cells."""

import base64
import datetime
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count, takewhile

from fstag.core.errors import InputError, excerpt
from fstag.core.rows import TOKEN_KEYS
from fstag.io.parsing import WrittenNumber

TEXT_COLUMNS = ("text", "utterance", "sentence", "message", "example", *TOKEN_KEYS)
HEADER_ROWS = 20  # the header is among this many first rows

_ENCODE = json.JSONEncoder(ensure_ascii=False).encode

Cells = Sequence[object]
PlacedCells = tuple[str, Cells]


class NoTextColumn(InputError):
    """A table without a header that names the column of texts."""

    @classmethod
    def among(cls, names: Sequence[str], top: Iterable[str]) -> "NoTextColumn":
        first = next((line.strip() for line in top if line.strip(",; \t\r\n")), "")
        if not first:
            return cls("it is empty")
        return cls(
            f"no column is called {names[0]!r}; the first row is {excerpt(first, 200)}. Name the column of texts with "
            "column= (--column), or for examples with text_column= (--support-column)"
        )


@dataclass(frozen=True)
class Table:
    """Rows under a header.

    Args:
        rows: Gives each row with its place and one cell per column, each time that it is called.
        titles: What stands above the header.
        separator: What parts the cells, if the table is written as text.
    """

    columns: tuple[str, ...]
    text_column: str
    rows: Callable[[], Iterator[PlacedCells]]
    titles: tuple[str, ...] = ()
    separator: str = ","

    def column_named(self, names: Iterable[str]) -> str | None:
        position = find_column(self.columns, names)
        return None if position is None else self.columns[position]


def text_names(column: str | None) -> Sequence[str]:
    return TEXT_COLUMNS if column is None else (column,)


def find_column(header: Sequence[str], names: Iterable[str]) -> int | None:
    """The position of the first of `names` that the header has: as spelled, or else in another letter case."""
    written = [cell.strip() for cell in header]
    folded = [cell.casefold() for cell in written]
    for name in names:
        if name in written:
            return written.index(name)
        if name.strip().casefold() in folded:
            return folded.index(name.strip().casefold())
    return None


def find_header(top: Sequence[Sequence[str]], names: Sequence[str]) -> int | None:
    """The position of the first row that names a text column, if the rows above it can be titles."""
    for position, row in enumerate(top[:HEADER_ROWS]):
        if find_column(row, names) is not None:
            return None if _is_data(row, top[:position]) else position
        if any("](" in cell for cell in row):  # an example, which is no title
            return None
    return None


def name_columns(
    header: Sequence[str], names: Sequence[str], numbers: Iterable[int] = ()
) -> tuple[tuple[str, ...], str]:
    """A name of its own for every column, and the name of the text's column.

    Args:
        numbers: The columns' positions from 1, if some between them were left out.
    """
    written = [cell.strip() for cell in header]
    text_column = written[find_column(written, names) or 0]
    if written.count(text_column) > 1:
        raise InputError(f"two columns are called {excerpt(text_column)}; rename one")
    reserved, used = set(written), set[str]()
    columns = []
    for number, name in zip(numbers or count(1), written, strict=False):
        if not name or name in used:
            name = unused_name(f"{name or 'column'}_{number}", reserved)
            reserved.add(name)
        used.add(name)
        columns.append(name)
    return tuple(columns), text_column


def unused_name(name: str, taken: set[str]) -> str:
    return name if name not in taken else next(f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in taken)


def used_width(cells: Cells) -> int:
    """The number of cells, less the empty ones with which a spreadsheet pads a row."""
    return max((number for number, cell in enumerate(cells, 1) if cell_text(cell).strip()), default=0)


def padded(cells: Cells, width: int, empty: object) -> list[object]:
    return [*cells[:width], *[empty] * (width - len(cells))]


def cell_text(cell: object) -> str:
    """A cell of a workbook, a frame or a JSON record, as a CSV file would hold it."""
    match cell:
        case str():
            return cell
        case None:
            return ""
        case bool() | list() | dict():
            return to_json(cell)
        case bytes():
            return base64.b64encode(cell).decode()
        case datetime.datetime() if cell.time() == datetime.time.min and cell.tzinfo is None:
            return cell.date().isoformat()
    return str(cell)


def to_json(value: object) -> str:
    """As `json.dumps` writes it, but a number that came with its digits written out keeps them."""
    if isinstance(value, WrittenNumber | Decimal):
        return str(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_ENCODE(cell_text(key))}: {to_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(to_json, value)) + "]"
    return _ENCODE(value if value is None or isinstance(value, str | int | float) else cell_text(value))


def _is_data(row: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    """Whether the row only happens to hold a word such as "text", below a header that names no text column."""
    adjoining = list(takewhile(bool, map(_filled, reversed(above))))
    if _filled(row) == 1:
        return len(adjoining) > 1
    has_id = row[0].strip().isdecimal() and any(_filled(other) > 1 for other in above)
    return has_id or any(filled >= _filled(row) for filled in adjoining)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
