"""From a workbook's bytes to its sheets, and to the table in one of them."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from fstag.core import limits
from fstag.core.errors import InputError, excerpt, located
from fstag.io import tables
from fstag.io.streams import ZIP_SIGNATURE
from fstag.io.tables import NoTextColumn, PlacedCells, Table
from fstag.io.workbook.grid import EMPTY, LONGEST_ROW_GAP, Cell, Grid, as_texts, used_columns, without_long_gaps
from fstag.io.workbook.layout import Layout, place_of
from fstag.io.workbook.writing import SHEET_ROWS

_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
# A format for an id, a postcode or a phone number, as in 00000 and 000\-00\-0000.
_DIGIT_MASK = re.compile(r"[-+ /(]*0(?:[-+ /()]*0)+")
_NO_CELLS: dict[int, Cell] = {}


def is_workbook(raw: bytes) -> bool:
    if not raw.startswith(ZIP_SIGNATURE):
        return False
    try:
        archive = zipfile.ZipFile(io.BytesIO(raw))
    except zipfile.BadZipFile as error:
        raise InputError(f"a damaged workbook or archive: {error}") from None
    limits.check_limit(sum(part.file_size for part in archive.infolist()), limits.FILE_BYTES, "bytes when unpacked")
    return "xl/workbook.xml" in archive.namelist()


def read_sheets(raw: bytes, sheet: str | None = None) -> dict[str, Grid]:
    """The sheet of that name, or else every sheet that is not hidden."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True)
            sheets = {
                stored.title: _grid(stored)
                for stored in book.worksheets
                if stored.title == sheet or (sheet is None and stored.sheet_state == "visible")
            }
    except Exception as error:  # openpyxl lets through whatever zipfile, zlib and the XML parser raise
        raise InputError(f"a damaged workbook: {error}") from None
    if not sheets:
        raise InputError(f"there is no sheet {excerpt(sheet)} among {excerpt(book.sheetnames, 200)}")
    return sheets


def read_table(sheets: dict[str, Grid], names: Sequence[str]) -> Table:
    return read_laid_out_table(sheets, names)[0]


def read_laid_out_table(sheets: dict[str, Grid], names: Sequence[str]) -> tuple[Table, Layout]:
    """The one sheet that has a text column."""
    tops = {title: as_texts(grid[: tables.HEADER_ROWS]) for title, grid in sheets.items()}
    headers = {title: at for title, top in tops.items() if (at := tables.find_header(top, names)) is not None}
    if not headers:
        raise NoTextColumn.among(names, (", ".join(filter(None, row)) for top in tops.values() for row in top))
    if len(headers) > 1:
        raise InputError(
            f"the sheets {excerpt(list(headers), 200)} all have a text column; choose one with --sheet, or for "
            "examples with sheet= (--support-sheet)"
        )
    ((title, position),) = headers.items()
    grid, header = sheets[title], position + 1
    numbers = used_columns(grid[position:])
    filled = (n for n, row in enumerate(grid[header:], header + 1) if row and any(c.is_filled for c in row.values()))
    row_numbers = without_long_gaps(filled, header, LONGEST_ROW_GAP)

    def values(row: int) -> list[object]:
        return [grid[row - 1].get(number, EMPTY).value for number in numbers]

    def rows() -> Iterator[PlacedCells]:
        return ((place_of(row), values(row)) for row in row_numbers)

    with located(place_of(header)):
        columns, text_column = tables.name_columns(list(map(tables.cell_text, values(header))), names, numbers)
    above = (" ".join(row).strip() for row in tops[title][:position])
    table = Table(columns, text_column, rows, tuple(filter(None, above)))
    return table, Layout(grid, header, dict(zip(columns, numbers, strict=True)))


def _grid(sheet: Any) -> Grid:
    """Through openpyxl's parser itself. Its read-only sheets pad every row, and hide links, notes and widths."""
    from openpyxl.cell.read_only import ReadOnlyCell

    @cache
    def mask_of(style: int) -> str | None:
        number_format = re.sub(r'[\\"]', "", ReadOnlyCell(sheet, 1, 1, None, style_id=style).number_format)
        return number_format if _DIGIT_MASK.fullmatch(number_format) else None

    def cell(parsed: dict[str, Any]) -> Cell:
        stored, style = parsed["value"], parsed["style_id"] or 0
        if isinstance(stored, str):
            stored = _ESCAPED.sub(lambda match: chr(int(match[1], 16)), stored)
        mask = mask_of(style) if type(stored) is int and stored >= 0 else None
        return Cell(_masked(stored, mask) if mask else stored, stored, parsed["data_type"], style)

    rows: dict[int, dict[int, Cell]] = defaultdict(dict)
    with sheet._get_source() as source:
        parser = _parser(sheet, source)
        for number, cells in parser.parse():
            rows[number].update((parsed["column"], cell(parsed)) for parsed in cells)
    for (row, column), part, value in _links_and_notes(sheet, parser):
        rows[row][column] = rows[row].get(column, EMPTY)._replace(**{part: value})
    last = max(rows, default=0)
    limits.check_limit(last, SHEET_ROWS, "rows")
    grid = Grid(rows.get(number, _NO_CELLS) for number in range(1, last + 1))
    grid.sheet, grid.row_settings = sheet, parser.row_dimensions
    grid.column_settings = list(parser.column_dimensions.values())
    return grid


def _parser(sheet: Any, source: Any) -> Any:
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        """Gives a formula's result, or the formula if no spreadsheet has computed it yet."""

        def parse_cell(self, element: Any) -> dict[str, Any]:
            cell: dict[str, Any] = dict(super().parse_cell(element))
            if cell["value"] is None and cell["data_type"] == "n" and element.find(FORMULA_TAG) is not None:
                formula = self.parse_formula(element)
                cell.update(value=getattr(formula, "text", formula), data_type="f")
            return cell

    book = sheet.parent
    return Parser(source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats)


def _links_and_notes(sheet: Any, parser: Any) -> Iterator[tuple[tuple[int, int], str, Any]]:
    """Each with its row and column. A link to a place in the workbook is left out, as that place may move."""
    from openpyxl.comments.comment_sheet import CommentSheet
    from openpyxl.packaging.relationship import get_dependents, get_rels_path
    from openpyxl.utils.cell import coordinate_to_tuple
    from openpyxl.xml.constants import COMMENTS_NS
    from openpyxl.xml.functions import fromstring

    archive, listing = sheet.parent._archive, get_rels_path(sheet._worksheet_path)
    if listing not in archive.namelist():
        return
    related = get_dependents(archive, listing)
    targets = {relation.Id: relation.Target for relation in related}
    for link in parser.hyperlinks.hyperlink:
        if link.id in targets:
            link.target = targets[link.id]
            yield coordinate_to_tuple(link.ref.partition(":")[0]), "link", link
    for relation in related.find(COMMENTS_NS):
        notes: Any = CommentSheet.from_tree(fromstring(archive.read(relation.Target)))
        for coordinate, note in notes.comments:
            yield coordinate_to_tuple(coordinate), "note", note


def _masked(number: int, mask: str) -> str:
    """As a spreadsheet shows it: with leading zeros, and with any extra digits in the first place."""
    places = mask.count("0")
    digits = str(number).zfill(places)
    return mask.replace("0", "{}").format(digits[: 1 - places], *digits[1 - places :])
