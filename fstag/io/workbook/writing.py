"""Writing a workbook. Text stays text, even `007` and `=1+1`, and numbers and dates stay what they are."""

import datetime
import io
import math
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from decimal import Decimal
from functools import cache
from typing import IO, Any

from fstag.core.errors import InputError, located
from fstag.io import tables
from fstag.io.tables import Cells
from fstag.io.workbook.grid import EMPTY, Cell
from fstag.io.workbook.layout import Layout

CELL_CHARACTERS = 32_767
SHEET_ROWS = 1_048_576
_DIGITS = 15  # of a workbook's numbers
_FIRST_YEAR = 1900
_TITLE_CHARACTERS = 28  # of the 31 that a sheet's name may have, as openpyxl numbers names that are alike
_NOT_IN_TITLE = re.compile(r"[\\*?:/\[\]'\x00-\x1f]")
_COLUMN_WIDTH, _WIDE_COLUMN_WIDTH = 20, 50
_STYLE_PARTS = ("number_format", "font", "fill", "border", "alignment")
_TRUE = ("1", "true")
# The format spells a character that XML cannot hold as _x001B_, and so the underscore of such a spelling too.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_table(stream: IO[bytes], columns: Sequence[str], rows: Iterable[Cells]) -> None:
    with Book.written_to(stream) as book:
        sheet = book.add_sheet("fstag", columns)
        for cells in rows:
            sheet.append(cells)


def check_size(rows: int = 0, characters: int = 0) -> None:
    if rows > SHEET_ROWS:
        raise InputError(f"a workbook holds {SHEET_ROWS:,} rows, and this needs {rows:,}; write a .csv file")
    if characters > CELL_CHARACTERS:
        raise InputError(
            f"a workbook's cell holds {CELL_CHARACTERS:,} characters, and one needs {characters:,}; write a .csv file"
        )


class Book:
    """Sheets that are filled side by side. Their rows wait in files without a name, which no crash leaves behind.

    Args:
        layout: Of the workbook that the rows came from. Columns of the same name look as they did there.
        styles_only: Take over nothing that can hold or hide data: no link, note, formula, hidden row or hidden column.
    """

    def __init__(self, layout: Layout | None, styles_only: bool, cleanup: ExitStack) -> None:
        from openpyxl import Workbook

        self.layout, self.styles_only, self._cleanup = layout, styles_only, cleanup
        self._book: Any = Workbook(write_only=True)
        if layout is not None:
            self._book.loaded_theme = layout.grid.sheet.parent.loaded_theme

    @classmethod
    @contextmanager
    def written_to(cls, stream: IO[bytes], layout: Layout | None = None, styles_only: bool = False) -> Iterator["Book"]:
        with ExitStack() as cleanup:
            book = cls(layout, styles_only, cleanup)
            yield book
            stream.write(book._packed())

    def add_sheet(self, title: str, columns: Sequence[str], wide: Iterable[str] = ()) -> "SheetWriter":
        from openpyxl.worksheet._writer import WorksheetWriter

        sheet = self._book.create_sheet(_NOT_IN_TITLE.sub("_", title)[:_TITLE_CHARACTERS])
        writer = SheetWriter(self, sheet, columns, set(wide))
        sheet._writer = WorksheetWriter(sheet, self._cleanup.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
        sheet._writer.write_top()
        self._cleanup.callback(_close, sheet)
        writer.append_header()
        return writer

    def _packed(self) -> bytes:
        """A zip file is written with seeks, which a pipe or a compressed stream lacks."""
        from openpyxl.writer.excel import ExcelWriter

        class Writer(ExcelWriter):
            def write_worksheet(self, sheet: Any) -> None:
                sheet.close()
                sheet._drawing, sheet._rels = None, sheet._writer._rels
                sheet._writer.out.seek(0)
                entry = zipfile.ZipInfo(sheet.path[1:])
                entry.compress_type = zipfile.ZIP_DEFLATED
                with archive.open(entry, "w") as part:
                    shutil.copyfileobj(sheet._writer.out, part)
                self.manifest.append(sheet)

        packed = io.BytesIO()
        archive = zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED)
        Writer(self._book, archive).save()
        return packed.getvalue()


class SheetWriter:
    """One of a `Book`'s sheets."""

    def __init__(self, book: Book, sheet: Any, columns: Sequence[str], wide: set[str]) -> None:
        from openpyxl.cell.cell import Cell as WrittenCell
        from openpyxl.utils import get_column_letter

        self._layout, self._styles_only = book.layout, book.styles_only
        self._sheet, self._columns, self._rows = sheet, columns, 0
        self._new_cell: Callable[[], Any] = lambda: WrittenCell(sheet, row=1, column=1)
        self._style = cache(self._copied_style)
        self._last_letter = get_column_letter(len(columns))
        known = self._layout.columns if self._layout else {}
        self._columns_stay = all(list(columns[number - 1 : number]) == [name] for name, number in known.items())
        sheet.freeze_panes = "A2"
        for number, name in enumerate(columns, 1):
            settings = self._layout.column_settings(name) if self._layout and name in known else {}
            dimension = sheet.column_dimensions[get_column_letter(number)]
            dimension.width = float(settings.get("width", _WIDE_COLUMN_WIDTH if name in wide else _COLUMN_WIDTH))
            dimension.hidden = settings.get("hidden") in _TRUE and not self._styles_only

    def append_header(self) -> None:
        from openpyxl.styles import Font

        cells = self._cells(self._columns, self._layout.header if self._layout else None)
        for cell in filter(None, cells):
            if cell.font == self._new_cell().font:
                cell.font = copy(cell.font) + Font(bold=True)
        self._append(cells)

    def append(self, cells: Cells, place: str = "", is_whole_row: bool = True) -> None:
        """
        Args:
            place: Of the input's row that the cells came from.
            is_whole_row: Whether this stands for that row, and so is hidden if that was.
        """
        row = self._layout.row_at(place) if self._layout and place else None
        if self._layout and row and is_whole_row and (settings := self._layout.row_settings(row)):
            dimension = self._sheet.row_dimensions[self._rows + 1]
            dimension.hidden = settings.get("hidden") in _TRUE and not self._styles_only
            dimension.height = float(settings["ht"]) if "ht" in settings else None
        with located(place or f"row {self._rows + 1} of the workbook"):
            self._append(self._cells(cells, row))

    def _append(self, cells: list[Any]) -> None:
        self._rows += 1
        check_size(rows=self._rows)
        self._sheet.append(cells)
        self._sheet.auto_filter.ref = f"A1:{self._last_letter}{self._rows}"

    def _cells(self, values: Cells, row: int | None) -> list[Any]:
        if self._layout is None or row is None:
            return [self._cell(value, EMPTY, False) for value in values]
        stays = self._columns_stay and row == self._rows + 1
        sources = (self._layout.cell(row, column) for column in self._columns)
        return [self._cell(value, source, stays) for value, source in zip(values, sources, strict=True)]

    def _cell(self, value: object, source: Cell, stays_in_place: bool) -> Any:
        if source is EMPTY and value in (None, ""):
            return None
        cell = self._new_cell()
        # A formula is written as one only where its references still lead to the same cells.
        runs = stays_in_place and not self._styles_only and not re.search(r"[!\[]", str(source.stored))
        is_as_stored = value is source.value and source.kind != "s" and (source.kind != "f" or runs)
        if is_as_stored:
            cell.value = source.stored
        elif value is None or _is_native(value):
            cell.value = value
        else:
            _set_text(cell, tables.cell_text(value))
        if source.style:
            cell._style = copy(self._style(source.style))
        if not self._styles_only:
            cell._hyperlink, cell.comment = copy(source.link), source.note
        return cell

    def _copied_style(self, number: int) -> Any:
        from openpyxl.cell.read_only import ReadOnlyCell

        assert self._layout is not None
        source, cell = ReadOnlyCell(self._layout.grid.sheet, 1, 1, None, style_id=number), self._new_cell()
        for part in _STYLE_PARTS:
            setattr(cell, part, copy(getattr(source, part)))
        return cell._style


def _set_text(cell: Any, text: str) -> None:
    """Past openpyxl's setter, which would cut the text where its escapes make it longer than a cell."""
    check_size(characters=len(text))
    cell._value = _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text) or None
    cell.data_type, cell.number_format = "s", "@"


def _is_native(value: object) -> bool:
    """Whether a workbook can hold the value as a number or a date, with nothing lost."""
    if isinstance(value, int):
        return abs(value) < 10**_DIGITS
    if type(value) is float:
        return math.isfinite(value)
    if isinstance(value, float | Decimal):  # its digits were written out, and all of them count
        return math.isfinite(value) and Decimal(str(value)) == Decimal(f"{float(value):.{_DIGITS}g}")
    is_timely = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    return is_timely and not getattr(value, "tzinfo", None) and getattr(value, "year", _FIRST_YEAR) >= _FIRST_YEAR


def _close(sheet: Any) -> None:
    """After an error, or its XML writer complains when it is collected."""
    with suppress(Exception):
        sheet.close()
