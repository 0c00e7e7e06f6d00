"""CSV files and workbooks. A cell is read beside its column's name, and a row is redacted as a whole."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from fstag.core.errors import InputError
from fstag.io import delimited, tables
from fstag.io.delimited import Dialect
from fstag.jobs.redaction.hits import Part
from fstag.views.redacted.opened import Opened, Redactions, Settings
from fstag.views.redacted.texts import encoded

_SAMPLE_ROWS = 100

Grid = Sequence[Sequence[str]]


def open_delimited(text: str, settings: Settings, usual_separator: str, marked: bool) -> Opened:
    """A row in which nothing is replaced is copied as it was written.

    Args:
        marked: Begin the new file with the mark by which Excel knows UTF-8.
    """
    lines = io.StringIO(text, newline="").readlines()
    dialect, rows = _read(lines, usual_separator)
    columns, parts = grid_parts([cells for _, _, cells in rows], settings)

    def write(redactions: Redactions) -> bytes:
        written = [delimited.EXCEL_MARK] if marked else []
        for first, last, cells in rows:
            original, new = "".join(lines[first - 1 : last]), [next(redactions)["text"] for _ in cells]
            written.append(original if new == cells else _line(new, dialect) + original[len(original.rstrip("\r\n")) :])
        return encoded("".join(written))

    return Opened(parts, write, columns=columns)


def grid_parts(grid: Grid, settings: Settings, place: str = "") -> tuple[list[str], list[list[Part]]]:
    """The columns' names if only some are searched, and a part for each cell.

    The header is searched like any row, as a table may have none.
    """
    filled = [sum(bool(cell.strip()) for cell in row) for row in grid[: tables.HEADER_ROWS]]
    top = next((number for number, count in enumerate(filled) if 2 * count > max(filled)), 0)
    header = [cell.strip() for cell in grid[top]] if grid else []
    wanted = {name.casefold() for name in settings.columns}

    def parts(number: int, row: Sequence[str]) -> Iterator[Part]:
        for position, cell in enumerate(row):
            name = header[position] if number > top and position < len(header) else ""
            where = f"{place}row {number + 1}, {name or f'column {position + 1}'}"
            yield Part(
                cell, "column" if number == top else name or None, not wanted or name.casefold() in wanted, place=where
            )

    return list(filter(None, header)) if wanted else [], [list(parts(*numbered)) for numbered in enumerate(grid)]


def _read(lines: Sequence[str], usual_separator: str) -> tuple[Dialect, list[tuple[int, int, list[str]]]]:
    dialect = Dialect(max(usual_separator + delimited.SEPARATORS, key=lambda separator: _evenness(lines, separator)))
    try:
        return dialect, list(dialect.reader(lines))
    except InputError:
        if dialect.separator != "\t":
            raise
    plain = Dialect("\t", quoted=False)  # as databases write it
    return plain, list(plain.reader(lines))


def _evenness(lines: Sequence[str], separator: str) -> int:
    """How many of the first rows it cuts into the same number of cells, if that is most of them."""
    widths = Counter(len(cells) for _, _, cells in islice(Dialect(separator).reader(lines, strict=False), _SAMPLE_ROWS))
    most = max((count for width, count in widths.items() if width > 1), default=0)
    return most if 2 * most > widths.total() - widths[0] else 0


def _line(cells: Sequence[str], dialect: Dialect) -> str:
    if not dialect.quoted:
        return dialect.separator.join(cells)
    stream = io.StringIO(newline="")
    csv.writer(stream, delimiter=dialect.separator).writerow(cells)
    return stream.getvalue().removesuffix("\r\n")
