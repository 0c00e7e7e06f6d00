"""CSV and TSV, read and written. A file's dialect is decided once, from the whole file."""

import csv
import importlib.util
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from types import ModuleType
from typing import TextIO

from fstag.core import limits
from fstag.core.errors import InputError, located
from fstag.io import tables
from fstag.io.tables import Cells, NoTextColumn, PlacedCells, Table

Lines = Callable[[], Iterable[str]]  # gives a file's lines, with their ends, each time that it is called

EXCEL_MARK = "\ufeff"  # Excel reads a file as UTF-8 only if it begins with this
SEPARATORS = ",;\t|"
_ONE_COLUMN = "\0"  # no text file holds it
_HEADER_LINES = 100  # a header's cells may hold line breaks
# A signed number or a phone number, with or without an extension. With no other letters, it can call no function.
_SIGNED = r"[-+][-\d.,()/ \u00a0]*+(?:[eE][-+]?\d+|(?i:x|ext\.?) ?\d+)?%?"
_FORMULA = re.compile(rf"'*+(?!{_SIGNED}\Z)[=+\-@\t\r]")


def _own_parser() -> ModuleType:
    """A second instance of csv's parser. Its limit on a cell's size is a setting of the module, shared by its users."""
    spec = importlib.util.find_spec("_csv")
    assert spec is not None and spec.loader is not None
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(limits.FILE_BYTES)
    return parser


_PARSER = _own_parser()


@dataclass(frozen=True)
class Dialect:
    """How a file is written.

    Args:
        header_line: The number of lines above the header.
        quoted: Whether double quotes enclose cells. In many TSV files they are plain characters.
        spaced: Whether a blank follows each separator, as in `id, text`.
    """

    separator: str
    header_line: int = 0
    quoted: bool = True
    spaced: bool = False

    def reader(self, lines: Iterable[str], strict: bool = True) -> Iterator[tuple[int, int, list[str]]]:
        """Each row from the header on, with the numbers of its first and last lines."""
        reader = _PARSER.reader(
            islice(lines, self.header_line, None),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )
        first = self.header_line + 1
        try:
            for cells in reader:
                last = self.header_line + reader.line_num
                yield first, last, cells
                first = last + 1
        except _PARSER.Error as error:
            raise InputError(f"line {first}: broken CSV ({error}); check its quotes") from None


def find_dialect(lines: Iterable[str], names: Sequence[str]) -> Dialect | None:
    """By the separator that gives the first header, and then the widest. None if no line names a text column."""
    top = list(islice(lines, _HEADER_LINES))
    headers = []
    for separator in SEPARATORS:
        rows = list(islice(Dialect(separator, spaced=True).reader(top, strict=False), tables.HEADER_ROWS))
        position = tables.find_header([cells for _, _, cells in rows], names)
        if position is not None:
            first, _, cells = rows[position]
            headers.append((first - 1, len(cells), separator))
    if not headers:
        return None
    header_line, width, separator = min(headers, key=lambda header: (header[0], -header[1]))
    if width == 1:
        return Dialect(_ONE_COLUMN, header_line)
    return Dialect(separator, header_line, spaced=top[header_line].count(f"{separator} ") >= width - 1)


def read_table(lines: Lines, names: Sequence[str], named_tsv: bool = False) -> Table:
    """Go through the file, so that a broken row is refused before any is used."""
    found = find_dialect(lines(), names)
    if found is None:
        raise NoTextColumn.among(names, islice(lines(), _HEADER_LINES))
    dialect = found
    if found.separator == "\t" or (named_tsv and found.separator == _ONE_COLUMN):
        dialect = replace(found, quoted=_quotes_enclose_cells(lines, found))

    everything = dialect.reader(lines())
    _, last_line, header = next(everything)
    width = tables.used_width(header)
    for first, last, cells in everything:
        if len(cells) > width:
            width = max(width, tables.used_width(cells))
        if width > len(header):
            raise InputError(
                f"line {first}: {len(cells)} cells under {len(header)} columns; put a text that holds "
                f"{dialect.separator!r} in double quotes"
            )
        if cells:  # blank lines at the end of the file are no rows
            last_line = last
    with located(f"line {dialect.header_line + 1}"):
        columns, text_column = tables.name_columns([unguard_formula(name) for name in header[:width]], names)

    def rows() -> Iterator[PlacedCells]:
        for first, _, cells in islice(dialect.reader(lines()), 1, None):
            if first <= last_line:
                yield f"line {first}", tables.padded([unguard_formula(cell) for cell in cells], width, "")

    above = (line.strip(SEPARATORS + ' "\r\n') for line in islice(lines(), dialect.header_line))
    titles = tuple(title for title in above if title and title != "sep=")
    return Table(columns, text_column, rows, titles, "," if dialect.separator == _ONE_COLUMN else dialect.separator)


def split_line(line: str, separator: str) -> list[str]:
    return next(Dialect(separator).reader([line], strict=False))[2]


def write_table(stream: TextIO, columns: Sequence[str], rows: Iterable[Cells], separator: str = ",") -> None:
    stream.write(_line(columns, separator))
    for cells in rows:
        stream.write(_line(cells, separator))


def guard_formula(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula, unless it is a number or a phone number."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _line(cells: Cells, separator: str) -> str:
    """Not csv.writer, which leaves a lone carriage return unquoted unless lines end in one."""
    texts = [guard_formula(tables.cell_text(cell)) for cell in cells]
    special = {separator, '"', "\r", "\n"}
    written = [text if special.isdisjoint(text) else '"' + text.replace('"', '""') + '"' for text in texts]
    return (separator.join(written) or '""') + "\n"


def _quotes_enclose_cells(lines: Lines, dialect: Dialect) -> bool:
    """Spreadsheets quote cells in a TSV file, and databases do not. There, two stray quotes must not join rows."""
    joined = None
    with suppress(InputError):
        rows = dialect.reader(lines())
        width = len(next(rows)[2])
        joined = [range(first, last + 1) for first, last, _ in rows if last > first]
    if not joined:
        return joined is not None
    if width == 1:
        raise InputError(
            f"lines {joined[0][0]} to {joined[0][-1]} may be one quoted cell or several rows; name the file .csv if "
            "they are one cell, or .txt if they are rows"
        )
    inside = {number for numbers in joined for number in numbers}
    whole_rows = (line.count("\t") == width - 1 for n, line in enumerate(lines(), 1) if n in inside and line.strip())
    return not all(whole_rows)
